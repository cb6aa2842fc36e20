"""What a knowledge base says about questions: ProbLog's `query` and `evidence`, and `observable`.

They are written as facts or rules, so grounding finds their instances like any others.
"""

from __future__ import annotations

from collections.abc import Iterator

from abduce.errors import Error, Span, suggest
from abduce.logic.rules import Literal, Program
from abduce.logic.theory import Theory
from abduce.terms import Atom, Signature, Struct, Term, name_of, signature, text

QUERY = frozenset({("query", 1)})
EVIDENCE = frozenset({("evidence", 1), ("evidence", 2)})
OBSERVABLE = frozenset({("observable", 1), ("observable", 2)})
DIRECTIVES = QUERY | EVIDENCE | OBSERVABLE


def is_plain(atom: Atom | None) -> bool:
    """Whether it is the author's, and about the world."""
    return atom is not None and signature(atom) not in DIRECTIVES | {("utility", 2)}


def queries(program: Program, theory: Theory) -> list[Atom]:
    return [atom for atom, _, _ in _stated(program, theory, QUERY)]


def evidence(program: Program, theory: Theory) -> Iterator[Literal]:
    for atom, value, span in _stated(program, theory, EVIDENCE):
        if value not in (None, "true", "false"):
            raise Error(f"evidence is `true` or `false`, not `{text(value or 0)}`", span)
        yield Literal(atom, value != "false")


def observables(program: Program, theory: Theory) -> dict[Atom, float]:
    """What can be checked, and what that costs."""
    costs = {}
    for atom, value, span in _stated(program, theory, OBSERVABLE):
        cost = 1 if value is None else value
        if not (isinstance(cost, int | float) and cost > 0):
            raise Error(f"the cost of a check must be a number above 0, not `{text(cost)}`", span)
        costs[atom] = float(cost)
    return costs


def _stated(
    program: Program, theory: Theory, kinds: frozenset[Signature]
) -> Iterator[tuple[Atom, Term | None, Span | None]]:
    """Each instance's atom, its second argument if it has one, and its place."""
    if kinds.isdisjoint(program.predicates):
        return
    # The names are not reserved: a program may reason about `evidence(fingerprint)`.
    ordinary = {signature(a) for rule in program.rules for a in (*rule.positive, *rule.negated)}
    for symbol, clause in theory.possible.items():
        stated = theory.atoms.get(symbol)
        if not (isinstance(stated, Struct) and signature(stated) in kinds):
            continue
        atom, value = stated.args[0], (*stated.args, None)[1]
        span = clause.span if clause else theory.assumptions[symbol].span
        if isinstance(atom, str | Struct) and signature(atom) in program.predicates:
            if kinds == EVIDENCE and symbol not in theory.facts:
                raise Error(f"`{symbol}` depends on an assumption, but must be certain", span)
            yield atom, value, span
        elif signature(stated) not in ordinary:
            name = name_of(atom) if isinstance(atom, str | Struct) else text(atom)
            hint = suggest(name, (known for known, _ in program.predicates - DIRECTIVES))
            raise Error(f"`{text(atom)}` appears nowhere else in the knowledge base", span, hint)
