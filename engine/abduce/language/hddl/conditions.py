"""Preconditions, constraints and effects, as far as .tac can say them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from abduce.language.hddl.forms import Form, left_out
from abduce.language.hddl.vocabulary import Scope
from abduce.terms import Struct, Term

_NUMERIC = ("increase", "decrease", "assign", "scale-up", "scale-down")
_AMOUNT = re.compile(r"[0-9]{1,15}(\.[0-9]{1,15})?").fullmatch


class Condition(NamedTuple):
    formula: Term
    form: Form
    types: tuple[str | None, ...] = ()  # for a state, those of its predicate's parameters


def joins(formula: Term, *names: str) -> bool:
    return isinstance(formula, Struct) and formula.name in names


def tests_type(form: Form) -> bool:
    """As in `(sortof ?x - truck)`."""
    dashed = any(item.word.startswith("-") for item in form.items)
    return dashed and form.head in ("sortof", "typeof", "sort", "type")


def conditions(form: Form, scope: Scope, holds: bool = True) -> list[Condition]:
    """The conjuncts, with `not` moved inwards, so that leaving one out only ever allows more."""
    match form.head:
        case "not":
            (inner,) = form.operands(1, "(not (at ?x ?y))")
            found = conditions(inner, scope, not holds)
            return [c._replace(form=form) if c.form is inner else c for c in found]
        case "imply":
            cause, result = form.operands(2, "(imply (wet ?x) (cold ?x))")
            return _joined(form, [(cause, not holds), (result, holds)], not holds, scope)
        case "and" | "or" | "" if form.head or not form.listed():
            parts = [(item, holds) for item in form.items[1:]]
            return _joined(form, parts, (form.head != "or") == holds, scope)
        case "=" if all(item.word for item in form.items):
            sides = tuple(map(scope.term, form.operands(2, "(= ?x ?y)")))
            return [Condition(Struct("=" if holds else "!=", sides), form)]
        case "=" | "<" | "<=" | ">" | ">=":
            reason = "a state is true or false, not a number"
        case "forall" | "exists":
            reason = ".tac has no quantified conditions"
        case _ if tests_type(form):
            reason = "a condition cannot test a type"
        case _:
            state = scope.state(form)
            types = scope.vocabulary.predicates[form.items[0]].types
            return [Condition(state if holds else Struct("not", (state,)), form, types)]
    scope.vocabulary.notes.append(left_out(form, reason))
    return []


def _joined(
    form: Form, parts: list[tuple[Form, bool]], every: bool, scope: Scope
) -> list[Condition]:
    notes = scope.vocabulary.notes
    before = len(notes)
    options = [conditions(part, scope, holds) for part, holds in parts]
    if every or len(options) == 1:
        return [condition for option in options for condition in option]
    if not all(options):
        if len(notes) > before:
            notes.append(left_out(form, "one of its alternatives is left out"))
        return []
    formulas = [tuple(condition.formula for condition in option) for option in options]
    members = tuple(Struct(",", each) if each[1:] else each[0] for each in formulas)
    return [Condition(Struct("or", members) if members else Struct("!=", (0, 0)), form)]


def requirements(form: Form, scope: Scope) -> Iterator[Term]:
    for formula, part, _ in conditions(form, scope):
        if joins(formula, "or", "=", "!="):
            reason = "an action can only require states and their negations"
            scope.vocabulary.notes.append(left_out(part, reason))
        else:
            yield formula


def effects(form: Form, scope: Scope) -> tuple[list[Term], float]:
    """The states that end and begin, and the action's cost."""
    notes = scope.vocabulary.notes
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
