"""The logic layer of a knowledge base, before grounding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from abduce.errors import Error, Span
from abduce.logic.arithmetic import is_arithmetic
from abduce.logic.theory import reachable
from abduce.terms import Atom, Signature, Struct, Term, Var, signature, text, variables

HEAD_SUM = "#sum"  # the name of a variable that stands for a sum in a head


class Literal(NamedTuple):
    atom: Atom
    holds: bool = True

    def __str__(self) -> str:
        return text(self.atom) if self.holds else f"not {text(self.atom)}"


class Chance(NamedTuple):
    """What makes a rule need an assumption of its own, one for each ground instance."""

    prior: Term | None
    option: int = 0  # its place among the heads of one statement
    exclusive: bool = False  # at most one of those heads is assumed


class AtLeast(NamedTuple):
    needed: int
    atoms: tuple[Atom, ...]


class Rule(NamedTuple):
    """Arithmetic stands only in `tests`, never inside an atom."""

    head: Atom | None
    body: tuple[Atom, ...]
    span: Span
    chance: Chance | None = None
    tests: tuple[Struct, ...] = ()
    negated: tuple[Atom, ...] = ()
    counts: tuple[AtLeast, ...] = ()
    ground: bool = False  # no variables, tests or negation: it needs no grounder

    @property
    def positive(self) -> tuple[Atom, ...]:
        if not self.counts:
            return self.body
        return (*self.body, *(atom for count in self.counts for atom in count.atoms))

    def atoms(self) -> Iterator[Atom]:
        if self.head is not None:
            yield self.head
        yield from self.positive
        yield from self.negated


class AspRule(NamedTuple):
    """One rule of an `asp` block, in clingo's syntax."""

    head: str
    body: tuple[str, ...]
    span: Span
    derives: frozenset[Signature]
    reads: frozenset[Signature]
    looks: frozenset[tuple[str, int, int]]  # name, arity and position of each argument but `_`


class Utility(NamedTuple):
    atom: Atom
    value: float
    span: Span


@dataclass(eq=False)
class Program:
    rules: list[Rule] = field(default_factory=list)
    asp: list[AspRule] = field(default_factory=list)
    utilities: list[Utility] = field(default_factory=list)

    @cached_property
    def predicates(self) -> frozenset[Signature]:
        atoms = {atom for rule in self.rules for atom in rule.atoms()}
        return frozenset(map(signature, atoms))

    @cached_property
    def ground(self) -> bool:
        return all(rule.ground for rule in self.rules)

    @cached_property
    def negated(self) -> frozenset[Signature]:
        """The predicates that a `not` reads, directly or through rules."""
        return self._reach({signature(atom) for rule in self.rules for atom in rule.negated})

    @cached_property
    def constrained(self) -> frozenset[Signature]:
        """The predicates that a constraint or an `asp` block reads, directly or through rules."""
        read = {signature(a) for rule in self.rules if rule.head is None for a in rule.atoms()}
        return self._reach(read.union(*(rule.reads for rule in self.asp)))

    def above(self, predicates: set[Signature]) -> frozenset[Signature]:
        """These predicates, and all that depend on them."""
        return self._reach(predicates, upwards=True)

    def _reach(self, roots: set[Signature], upwards: bool = False) -> frozenset[Signature]:
        links: dict[Signature, set[Signature]] = {}
        for rule in self.rules if roots else ():
            if rule.head is not None:
                for atom in rule.atoms():
                    start, end = (atom, rule.head) if upwards else (rule.head, atom)
                    links.setdefault(signature(start), set()).add(signature(end))
        return frozenset(reachable(roots, lambda predicate: links.get(predicate, ())))


def bound_by(terms: Iterable[Term], tests: Iterable[Struct]) -> set[Var]:
    """The variables that have values once those in the terms do, as equations pass them on."""
    bound = set(variables(*terms))
    sides = [test.args for test in tests if test.name == "="]
    equations = [
        (variables(known), variables(unknown))
        for pair in sides
        for known, unknown in (pair, pair[::-1])
        if not is_arithmetic(unknown)
    ]
    size = -1
    while size < len(bound):
        size = len(bound)
        for known, unknown in equations:
            if bound.issuperset(known):
                bound.update(unknown)
    return bound


def probability(value: Term, span: Span) -> float:
    if not isinstance(value, int | float):
        raise Error(f"a probability must be a number, not `{text(value)}`", span.at(text(value)))
    if not 0 <= value <= 1:
        hint = f"for {value}%, write {value / 100:g}" if 1 < value <= 100 else None
        raise Error(f"the probability {value} is outside 0..1", span.at(str(value)), hint)
    return float(value)
