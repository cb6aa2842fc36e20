"""Preconditions, constraints and effects, as far as .tac can say them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from abduce.language.hddl.forms import Form, Note
from abduce.language.hddl.vocabulary import Scope
from abduce.terms import Struct, Term

_NUMERIC = ("increase", "decrease", "assign", "scale-up", "scale-down")
_AMOUNT = re.compile(r"[0-9]{1,15}(\.[0-9]{1,15})?").fullmatch


class Condition(NamedTuple):
    formula: Term
    form: Form


def left_out(form: Form, reason: str) -> Note:
    return Note(form.span, f"left out {form.shown}: {reason}")


def joins(formula: Term, *names: str) -> bool:
    return isinstance(formula, Struct) and formula.name in names


def conditions(form: Form, scope: Scope, notes: list[Note], holds: bool = True) -> list[Condition]:
    """The conjuncts, with `not` moved inwards, so that leaving one out only ever allows more."""
    parts: list[tuple[Form, bool]]
    match form.head:
        case "not":
            return conditions(form.operands(1, "(not (at ?x ?y))")[0], scope, notes, not holds)
        case "imply":
            cause, result = form.operands(2, "(imply (wet ?x) (cold ?x))")
            parts, every = [(cause, not holds), (result, holds)], not holds
        case "and" | "or" | "" if form.head or not form.listed():
            parts, every = [(item, holds) for item in form.items[1:]], (form.head != "or") == holds
        case "forall" | "exists":
            notes.append(left_out(form, ".tac has no quantified conditions"))
            return []
        case "=" if all(item.word and not _AMOUNT(item.word) for item in form.items):
            sides = tuple(map(scope.term, form.operands(2, "(= ?x ?y)")))
            return [Condition(Struct("=" if holds else "!=", sides), form)]
        case "=" | "<" | "<=" | ">" | ">=":
            notes.append(left_out(form, "a state is true or false, not a number"))
            return []
        case _:
            state = scope.state(form)
            return [Condition(state if holds else Struct("not", (state,)), form)]
    before = len(notes)
    options = [conditions(item, scope, notes, sign) for item, sign in parts]
    if every or len(options) == 1:
        return [condition for option in options for condition in option]
    if not all(options):
        if len(notes) > before:
            notes.append(left_out(form, "one of its alternatives is left out"))
        return []
    members = [
        o[0].formula if len(o) == 1 else Struct(",", tuple(c[0] for c in o)) for o in options
    ]
    return [Condition(Struct("or", tuple(members)) if members else Struct("!=", (0, 0)), form)]


def requirements(form: Form, scope: Scope, notes: list[Note]) -> Iterator[Term]:
    for formula, part in conditions(form, scope, notes):
        if joins(formula, "or", "=", "!="):
            notes.append(left_out(part, "an action can only require states and their negations"))
        else:
            yield formula


def effects(form: Form, scope: Scope, notes: list[Note]) -> tuple[list[Term], float]:
    """The states that begin and end, and the action's cost."""
    begun: list[Term] = []
    ended: list[Term] = []
    cost = 0.0
    for part in form.members():
        match part.head, part.items[1:]:
            case "increase", [total, amount] if total.head == "total-cost" and _AMOUNT(amount.word):
                cost += float(amount.word)
            case head, _ if head in _NUMERIC and not all(item.word for item in part.items):
                notes.append(left_out(part, "of numbers, only a fixed cost is carried over"))
            case head, _ if head in ("forall", "when", "oneof", "probabilistic"):
                notes.append(left_out(part, f".tac has no `{head}` among effects"))
            case "not", _:
                ended.append(scope.state(part.operands(1, "(not (at ?x ?y))")[0]))
            case _:
                begun.append(scope.state(part))
    # HDDL deletes before it adds.
    return [*(Struct("not", (state,)) for state in ended if state not in begun), *begun], cost
