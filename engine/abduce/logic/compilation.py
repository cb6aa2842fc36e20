"""Part of a theory as diagrams, built once and then asked under many different observations.

Assumptions are merged into units first (see `reduction`), and each unit is one variable. What is
observed of a variable, or of anything inside a unit, changes only weights and no diagram.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from abduce.logic.budget import Meter
from abduce.logic.diagrams import ALWAYS, NEVER, Diagrams
from abduce.logic.families import Families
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
from abduce.logic.turns import Turns, Work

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
    family: int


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
        """The stored explanations, if the observations only strike some out or shorten them."""
        reduced, granted = self._observed(scope)
        barred = not self.weighted.issuperset(scope.false)
        if granted or barred or scope.goal[1:] or scope.goal[0] not in self.solutions:
            return None
        family = self.solutions[scope.goal[0]]
        return Solutions(reduced, Families(meter, self.families), family)

    def count(self, scope: Scope, meter: Meter) -> Work[int]:
        """How many explanations the goal has."""
        if not (found := self.solved(scope, meter)):
            reduced, granted = self._observed(scope)
            diagrams = self.diagrams(meter)
            barred = {FALSE, *scope.false} - self.weighted
            goal = diagrams.granted(self.joined(diagrams, scope.goal, True), granted)
            broken = diagrams.granted(self.joined(diagrams, barred, False), granted)
            families = Families(turns := Turns(meter))
            family = yield from turns.taking(lambda: families.explanations(diagrams, goal, broken))
            found = Solutions(reduced, families, family)
        return found.families.counts(found.family, found.reduced.ways())[found.family]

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
        if found := self.find(question, scope):
            return found
        made = yield from compiled(question.theory, question.assumptions, scope, meter)
        if question.assumptions is question.theory.assumptions:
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
