"""Part of a theory as diagrams, built once and then asked under many different observations.

Assumptions are merged into units first (see `reduction`), and each unit is one variable. What is
observed of a variable, or of anything inside a unit, changes only weights and no diagram.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from abduce.logic.budget import Meter
from abduce.logic.diagrams import ALWAYS, NEVER, Diagrams
from abduce.logic.families import EMPTY_SET, Families
from abduce.logic.nodes import ENDS, Node
from abduce.logic.question import Question
from abduce.logic.race import race
from abduce.logic.reduction import Reduced, Unit, conditioned, contracted
from abduce.logic.theory import (
    FALSE,
    FREE,
    Assumption,
    Clause,
    Theory,
    below,
    by_head,
    closure,
    needed,
    reachable,
)
from abduce.logic.turns import Work

_RECENT = 4


class Scope(NamedTuple):
    """What a compilation is made for."""

    goal: tuple[str, ...]
    true: tuple[str, ...] = ()
    false: tuple[str, ...] = ()
    watched: tuple[str, ...] = ()  # whose probabilities may be asked
    apart: tuple[str, ...] = ()  # that need diagrams to themselves
    facts: frozenset[str] = frozenset()  # that hold without a cause
    counting: bool = False  # priors play no part, so every assumption is a variable of its own

    @classmethod
    def explaining(cls, question: Question) -> Scope:
        goal, facts = question.goal, frozenset(question.observed)
        return cls(goal, false=question.forbidden, apart=goal, facts=facts, counting=True)

    @property
    def named(self) -> list[str]:
        symbols = *self.goal, *self.true, *self.false, *self.watched, *self.apart, FALSE
        return list(dict.fromkeys(symbols))


class Solutions(NamedTuple):
    reduced: Reduced  # its leaves are the family's variables, in order
    families: Families
    family: int  # as it is before the granted variables hold
    granted: Collection[int] = ()

    def shortened(self) -> Work[int]:
        """The family, given that the granted variables hold."""
        return self.families.granted(self.family, self.granted)


@dataclass(eq=False)
class Compilation:
    """It does not change, so queries and threads can share it. Each works on a copy of `nodes`."""

    facts: frozenset[str]
    weighs: bool  # its diagrams give probabilities
    counts: bool  # its diagrams give explanations
    nodes: Iterable[Node]
    priors: Sequence[float | None]  # None for the chances that are `variables`
    variables: Mapping[str, int]  # the chance of each unit or assumption that has one to itself
    units: Mapping[str, Unit]
    holds: Mapping[str, int]
    assumed: Mapping[str, int]  # where assumptions outside units are themselves true
    families: Iterable[Node] = ENDS
    solutions: Mapping[str, int] = field(default_factory=dict)  # each goal's explanations

    @cached_property
    def weighted(self) -> frozenset[str]:
        """The symbols that an observation settles by weights alone."""
        pure = (s for s in self.variables if self.holds.get(s) == self.assumed[s])
        return frozenset(pure).union(*(unit.parts for unit in self.units.values()))

    def covers(self, scope: Scope) -> bool:
        if scope.counting:
            fits = self.counts and self.facts <= scope.facts <= self.facts | self.weighted
        else:
            fits = self.weighs and self.facts == scope.facts
        return fits and all(
            symbol in self.holds or (symbol in self.weighted and symbol not in scope.apart)
            for symbol in scope.named
        )

    def diagrams(self, meter: Meter) -> Diagrams:
        return Diagrams(meter, self.nodes, self.priors)

    def joined(self, diagrams: Diagrams, symbols: Iterable[str], together: bool) -> int:
        """Where all of the symbols hold, or any."""
        members = sorted(set(symbols))
        if (known := self.holds.get(_joint(members, together))) is not None:
            return known
        return (diagrams.both if together else diagrams.either)(
            *map(self.holds.__getitem__, members)
        )

    def solved(self, scope: Scope, meter: Meter) -> Solutions | None:
        """The stored explanations, unless the observations may make some of them inconsistent."""
        found = self._stored(scope, meter)
        return found if found and not self._barred(scope, found.granted) else None

    def count(self, scope: Scope, meter: Meter) -> Work[int]:
        """How many explanations the goal has."""
        reduced, granted = self._observed(scope)

        def where(symbols: Iterable[str], together: bool) -> int:
            return diagrams.granted(self.joined(diagrams, symbols, together), granted)

        if found := self._stored(scope, meter):
            families, family = found.families, (yield from found.shortened())
            if barred := self._barred(scope, granted):
                diagrams = self.diagrams(meter)
                job = partial(families.minimal, diagrams, where(barred, False))
                family = yield from families.avoiding(family, (yield from families.in_turns(job)))
        else:
            families, diagrams = Families(meter), self.diagrams(meter)
            goal, broken = (
                where(scope.goal, True),
                where({FALSE, *scope.false} - self.weighted, False),
            )
            family = yield from families.explanations(diagrams, goal, broken)
        return families.counts(family, reduced.ways())[family]

    def _stored(self, scope: Scope, meter: Meter) -> Solutions | None:
        if scope.goal[1:] or scope.goal[0] not in self.solutions:
            return None
        reduced, granted = self._observed(scope)
        families, family = Families(meter, self.families), self.solutions[scope.goal[0]]
        if granted and families.has_subset(family, granted):
            return Solutions(reduced, families, EMPTY_SET)
        return Solutions(reduced, families, family, granted)

    def _barred(self, scope: Scope, granted: Collection[int]) -> set[str]:
        """The symbols that must not hold, and that a stored explanation may now entail."""
        symbols = {*scope.false, *[FALSE] * bool(granted)} - self.weighted
        return {symbol for symbol in symbols if self.holds[symbol] != NEVER}

    def _observed(self, scope: Scope) -> tuple[Reduced, set[int]]:
        """The units as the observations leave them, and the variables that hold already."""
        sure = set(scope.facts & self.weighted)
        units = {symbol: Unit(False, ()) for symbol in scope.false if symbol in self.weighted}
        for name, (together, parts) in self.units.items():
            left = tuple([part for part in parts if part not in sure]) if sure else parts
            if not left or (len(left) < len(parts) and not together):
                sure.add(name)
            units.setdefault(name, Unit(together, left))
        leaves = sorted(self.variables, key=self.variables.__getitem__)
        singles = {s: s for s in self.weighted.union(leaves) - units.keys()}
        granted = {self.variables[symbol] for symbol in sure & self.variables.keys()}
        return Reduced({}, leaves, singles, units), granted


class Stored(NamedTuple):
    """What a compiled file brings."""

    theory: Theory
    compilations: tuple[Compilation, ...]


class Compilations:
    """Those that a file brought, and the last few that queries needed."""

    def __init__(self, stored: Stored | None) -> None:
        self.stored = stored
        self._recent: tuple[tuple[Theory, Compilation], ...] = ()

    def find(self, question: Question, scope: Scope) -> Compilation | None:
        stored = [(self.stored.theory, c) for c in self.stored.compilations] if self.stored else []
        if question.assumptions is question.theory.assumptions:
            for theory, compilation in (*stored, *self._recent):
                if theory is question.theory and compilation.covers(scope):
                    return compilation
        return None

    def solved(self, question: Question, meter: Meter) -> Solutions | None:
        if not self.stored or question.tolerant:
            return None
        found = self.find(question, scope := Scope.explaining(question))
        return found.solved(scope, meter) if found else None

    def covering(self, question: Question, scope: Scope, meter: Meter) -> Work[Compilation]:
        # With no clause to follow, one is quicker to make than a large one is to weigh.
        costly = not question.theory.by_head.keys().isdisjoint(scope.named)
        if costly and (found := self.find(question, scope)):
            return found
        made = yield from compiled(question.theory, question.assumptions, scope, meter)
        if costly and question.assumptions is question.theory.assumptions:
            self._recent = (question.theory, made), *self._recent[: _RECENT - 1]
        return made


def _joint(members: Sequence[str], together: bool) -> str:
    return f"#{'all' if together else 'any'} of {'; '.join(members)}"


def compiled(
    theory: Theory, assumptions: Mapping[str, Assumption], scope: Scope, meter: Meter
) -> Work[Compilation]:
    reach = reachable(scope.named, below(theory.by_head))
    clauses = [clause for head in reach for clause in theory.by_head.get(head, ())]
    known = closure(clauses, scope.facts) if scope.facts else theory.facts
    own = {symbol: assumptions[symbol] for symbol in reach if symbol in assumptions}
    possible = set(closure(clauses, [*own, *scope.facts]))
    live = by_head(c for c in conditioned(clauses, known) if possible.issuperset(c.body))
    settled = {s: ALWAYS if s in known else NEVER for s in reach if s in known or s not in possible}

    # For a probability, rivals share their chances, and a prior of 0 or 1 is no chance at all.
    tied = {symbol for group in theory.exclusive for symbol in group}
    tied = {s for s, assumption in own.items() if s in tied or assumption.prior in (0, 1)}
    fixed = set() if scope.counting else tied
    leaves = own.keys() - fixed - settled.keys() - set(scope.apart)
    pure = leaves - live.keys()
    gates = [symbol for symbol in scope.named if symbol not in settled and symbol not in pure]
    index, units = contracted(needed(live, gates), gates, leaves, own.keys() - leaves)

    # Joining the goal and the observations can be most of the work, so it is part of the race.
    joints = []
    for symbols, together in ((*scope.goal, *scope.true), True), ((*scope.false, FALSE), False):
        members = sorted(set(symbols) - pure)
        open_ = tuple(symbol for symbol in members if symbol not in settled)
        if open_[1:] and (NEVER if together else ALWAYS) not in map(settled.get, members):
            joints.append(head := _joint(members, together))
            index[head] = [Clause(head, body) for body in ([open_] if together else zip(open_))]

    inside = {part for unit in units.values() for part in unit.parts}
    free = sorted((own.keys() | units.keys()) - fixed - inside)
    variables = dict.fromkeys(free, FREE)
    exclusive = [] if scope.counting else theory.exclusive
    mates = (s for group in exclusive if not fixed.isdisjoint(group) for s in group)
    variables |= {s: assumptions[s] for s in (*fixed, *mates) if s in assumptions}
    worlds, holds = yield from race(index, [*joints, *gates], variables, exclusive, meter)
    assumed = {symbol: worlds.assumed(symbol) for symbol in sorted(variables)}
    diagrams = worlds.diagrams
    return Compilation(
        scope.facts,
        weighs=not (scope.counting and tied),
        counts=scope.counting or not tied,
        nodes=diagrams.nodes,
        priors=diagrams.priors,
        variables={symbol: diagrams.nodes[assumed[symbol]][0] for symbol in free},
        units=units,
        holds={s: assumed[s] for s in free if s in units or s in pure} | holds | settled,
        assumed=assumed,
    )
