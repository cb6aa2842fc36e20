"""From a written clause, with its `;`, `not` and arithmetic, to plain rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count

from abduce.errors import Error, Source, Span
from abduce.logic.arithmetic import FUNCTIONS, UNAMBIGUOUS, is_arithmetic, unknown_function
from abduce.logic.directives import OBSERVABLE, QUERY
from abduce.logic.rules import HEAD_SUM, AtLeast, Chance, Rule, bound_by
from abduce.terms import (
    COMPARISONS,
    OPERATORS,
    Atom,
    Struct,
    Term,
    Var,
    args_of,
    signature,
    subterms,
    text,
    variables,
)

AT_LEAST = "{}"
NUMERIC = {"is": "=", "=\\=": "!="}  # the comparisons that work out both sides, and what they mean
CONNECTIVES = frozenset({",", "or", "not", AT_LEAST, *NUMERIC, *COMPARISONS})
MOST_BRANCHES = 4096
_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

_PLAIN_CLAUSE = re.compile(r"(?:([\d.e-]+)\s*::\s*)?([a-z'][^.]*)\.")
_PLAIN_ATOM = re.compile(r"(\w[\w-]*)'?(?:\(([^)]*)\))?")
_PLAIN_VALUE = re.compile(r"[\w-]+")


def plain_rules(source: Source, start: int, end: int) -> Iterator[Rule]:
    """The clauses of one PLAIN token, which the grammar has checked already."""
    for found in _PLAIN_CLAUSE.finditer(source.text, start, end):
        head, *body = [
            Struct(name, tuple([int(a) if a[0] < "A" else a for a in _PLAIN_VALUE.findall(args)]))
            if args
            else name
            for name, args in _PLAIN_ATOM.findall(found[2])
        ]
        chance = Chance(float(found[1])) if found[1] else None
        yield Rule(head, tuple(body), Span(source, *found.span()), chance, ground=True)


def as_atom(term: Term, span: Span) -> Atom:
    hint: str | None
    match term:
        case Struct("evidence", (Struct("not", (denied,)),)):
            term = Struct("evidence", (denied, "false"))
    for part in subterms(term):
        if isinstance(part, Struct) and part.name == ".":
            hint = "only `where` and `define` read fields"
            place = span.at(str(part.args[1]))
            raise Error("a full stop needs white space after it", place, hint)
        if isinstance(part, Struct) and part.name in CONNECTIVES:
            word = "{" if part.name == AT_LEAST else part.name
            hint = "rules only derive atoms; to rule one out, write a constraint: `:- a, b.`"
            raise Error(
                f"expected an atom, not `{word}`", span.at(word), hint if word == "not" else None
            )
    if isinstance(term, Var):
        hint = f"start it with a small letter, or quote it: '{term.name}'"
        raise Error(f"expected an atom, but `{term.name}` is a variable", span.at(term.name), hint)
    if isinstance(term, Struct) and term.name in OPERATORS:
        hint = "a name with `-` in it goes in quotes" if term.name == "-" else None
        raise Error(f"expected an atom, not the sum `{text(term)}`", span.at(term.name), hint)
    if not isinstance(term, str | Struct):
        raise Error(f"expected an atom, not the number {term}", span.at(str(term)))
    return term


def rules(head: Atom | None, chance: Chance | None, body: Term | None, span: Span) -> list[Rule]:
    """One rule for each branch of the body."""
    branches = _branches(body or "true", True, span)
    if isinstance(head, Struct) and signature(head) in QUERY | OBSERVABLE:
        # A variable that the body leaves open stands for every instance that can hold.
        about = head.args[0]
        for branch in branches if isinstance(about, Struct) else ():
            branch += [] if set(variables(about)) <= set(variables(*branch)) else [about]
    return [_rule(head, chance, branch, span) for branch in branches]


def _branches(formula: Term, holds: bool, span: Span) -> list[list[Term]]:
    """Disjunctive normal form."""
    match formula:
        case "true" | "false" | "fail":
            return [[]] if (formula == "true") == holds else [[Struct("!=", (0, 0))]]
        case Struct("not", (inner,)):
            return _branches(inner, not holds, span)
        case Struct("," | "or" as joint, members):
            options = [_branches(member, holds, span) for member in members]
            if (joint == "or") == holds:
                return [branch for option in options for branch in option]
            product: list[list[Term]] = [[]]
            for option in options:
                if len(product) * len(option) > MOST_BRANCHES:
                    message = f"this body has more than {MOST_BRANCHES:,} branches"
                    raise Error(message, span, "give each `;` a rule of its own")
                product = [left + right for left in product for right in option]
            return product
        case Struct("between", (low, high, value)) if holds:
            return [[Struct("=", (value, Struct("..", (low, high))))]]
        case Struct("between", (low, high, value)):
            return [[Struct("<", (value, low))], [Struct(">", (value, high))]]
        case Struct(relation, sides) if relation in (*COMPARISONS, *NUMERIC):
            sides = tuple(_operand(side, relation, span) for side in sides)
            relation = NUMERIC.get(relation, relation)
            return [[Struct(relation if holds else _OPPOSITE[relation], sides)]]
    return [[formula if holds else Struct("not", (formula,))]]


def _operand(side: Term, relation: str, span: Span) -> Term:
    """Make a sum of a function's call. After `=`, such words as `floor` stay plain compounds."""
    if isinstance(side, str) and relation in NUMERIC:
        raise unknown_function(side, span)
    if not isinstance(side, Struct) or side.name in (".", *OPERATORS):
        return side
    if relation in ("=", "!=") and signature(side) not in UNAMBIGUOUS:
        return side
    if signature(side) not in FUNCTIONS:
        raise unknown_function(side, span)
    return Struct("+", (side, 0))


def _rule(head: Atom | None, chance: Chance | None, branch: list[Term], span: Span) -> Rule:
    body: list[Atom] = []
    tests: list[Struct] = []
    negated: list[Atom] = []
    counts: list[AtLeast] = []
    fresh = count()

    def lifted(term: Term, name: str) -> Term:
        if not isinstance(term, Struct):
            return term
        if term.name in OPERATORS:
            tests.append(Struct("=", (value := Var(name, ("sum", next(fresh))), term)))
            return value
        return Struct(term.name, tuple(lifted(arg, name) for arg in term.args))

    def atom(term: Term, sums: str = "_") -> Atom:
        return as_atom(lifted(as_atom(term, span), sums), span)

    for part in branch:
        match part:
            case Struct("not", (inner,)):
                negated.append(atom(inner))
            case Struct("{}", (int(needed), *members)):
                if any(isinstance(t, Struct) and t.name == ".." for t in subterms(*members)):
                    hint = "list the atoms, as in `2 { a(1); a(2); a(3) }`"
                    raise Error("a count cannot hold a range", span, hint)
                counts.append(AtLeast(needed, tuple(map(atom, members))))
            case Struct(relation, sides) if relation in COMPARISONS:
                as_atom(Struct("sides", sides), span)
                tests.append(part)
            case _:
                body.append(atom(part))
    head = None if head is None else atom(head, HEAD_SUM)
    rule = Rule(head, tuple(body), span, chance, tuple(tests), tuple(negated), tuple(counts))
    prior = [chance.prior] if chance and chance.prior is not None else []
    if not (tests or negated or variables(*rule.atoms(), *prior)):
        return rule._replace(ground=True)
    _check_safety(rule, prior)
    return rule


def _check_safety(rule: Rule, prior: list[Term]) -> None:
    # A head with a prior may be for anyone: its instances are made on demand.
    head = [] if rule.head is None else [rule.head]
    anyone = [a for h in head if rule.chance for a in args_of(h) if not is_arithmetic(a)]
    written = [v for v in variables(*anyone) if not isinstance(v.scope, tuple)]
    bound = bound_by([*rule.body, *written], rule.tests)
    named = [v for v in variables(*rule.negated) if v.name != "_"]
    counted = [atom for count_ in rule.counts for atom in count_.atoms]
    for variable in variables(*rule.tests, *head, *named, *counted, *prior):
        if variable not in bound and not isinstance(variable.scope, tuple):
            name = variable.name
            hint = f"bind it in a positive atom of the body, outside any sum: `thing({name})`"
            if not (rule.body or rule.tests or rule.negated or rule.counts):
                hint = f"a fact cannot have variables; if `{name}` is a name, quote it: '{name}'"
            raise Error(f"`{name}` is unsafe: nothing gives it a value", rule.span.at(name), hint)
