"""The numbers that belong to one question: priors, posteriors, importance and utilities."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import RLock
from typing import Any

from abduce.errors import CutShort, Error
from abduce.logic.budget import Budget, Meter, uncollected
from abduce.logic.compilation import Compilation, Compilations, Scope
from abduce.logic.diagrams import Diagrams
from abduce.logic.explanations import Names
from abduce.logic.measures import Condition, Event, Measure
from abduce.logic.proofs import Proof, prove
from abduce.logic.question import NO_PRIOR, Question
from abduce.logic.rules import Program
from abduce.logic.theory import FALSE, below, closure, reachable
from abduce.logic.turns import finish
from abduce.logic.utilities import Utilities
from abduce.logic.worlds import regardless


@dataclass(frozen=True, slots=True)
class Importance:
    """What one assumption means for a goal. All of it is given the observations.

    A measure is None where it has no value: the assumption is certain, or a divisor is 0.
    """

    assumption: str
    prior: float | None
    posterior: float  # P(assumption | goal)
    birnbaum: float | None  # P(goal | assumption) - P(goal | not assumption)
    criticality: float | None  # the share of P(goal) that goes if the assumption is ruled out
    achievement: float | None  # P(goal | assumption) / P(goal)
    reduction: float | None  # P(goal) / P(goal | not assumption)


class _Guard:
    """A lock that can be pickled with what it guards."""

    def __init__(self) -> None:
        self.lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Guard, ()


class Weighing:
    def __init__(
        self,
        question: Question,
        program: Program,
        denied: tuple[str, ...],
        budget: Budget,
        compilations: Compilations,
        watched: tuple[str, ...] = (),
    ) -> None:
        self._question, self._program, self._denied = question, program, denied
        self._compilations, self._watched = compilations, watched
        self._meter = Meter(budget)
        self._guard = _Guard()  # Remembered explanations are shared, and their diagrams grow.

    def _symbols(self, names: Names) -> list[str]:
        return [self._question.symbols[name] for name in names]

    def probability(self, names: Names) -> float | None:
        priors = [self._question.assumptions[symbol].prior for symbol in self._symbols(names)]
        return None if None in priors else math.prod(p for p in priors if p is not None) * 1.0

    def eu(self, names: Names) -> float | None:
        chance = self.probability(names)
        if chance is None or not self._utilities:
            return None if chance is None else 0.0
        theory = self._question.theory
        entailed = closure(theory.clauses, [*self._question.observed, *self._symbols(names)])
        atoms = (theory.atoms.get(s) or self._question.named.get(s) for s in entailed)
        return chance * math.fsum(self._utilities.of(a) or 0 for a in atoms if a is not None)

    def proof(self, names: Names) -> tuple[Proof, ...]:
        return prove(self._question, self._symbols(names))

    def posterior(self, names: Names) -> float | None:
        with self._guard.lock:
            self._meter.restart()
            try:
                if not self.possible:
                    return None
                return self._ratio(self._assuming(names, self._given), self._given)
            except CutShort:
                raise
            except Error:
                return None

    def without_goal(self, watched: Iterable[str] = ()) -> Weighing:
        """Explanations entail the goal, so they can be compared without its costly diagram."""
        question, budget = replace(self._question, goal=()), self._meter.budget
        return Weighing(
            question, self._program, self._denied, budget, self._compilations, tuple(watched)
        )

    def standing(self, names: Names) -> tuple[float, float]:
        """P(assumptions | given), with 0.5 for missing priors, and the most that it could be."""
        given, tied = self._measure(self._given), self._tied(names)
        assumptions = map(self._question.assumptions.__getitem__, self._symbols(names))
        priors = {name: NO_PRIOR if prior is None else prior for name, prior, _ in assumptions}
        apart = math.prod(prior for name, prior in priors.items() if name not in tied)
        chance = apart * self._measure(self._assuming(tied, self._given)).over(given)
        return chance, math.prod(priors.values()) * self._lift

    @cached_property
    def _lift(self) -> float:
        """The most by which the observations can multiply the probability of an explanation.

        What is observed false only speaks against independent assumptions (Harris's inequality).
        """
        given, compilation = self._measure(self._given), self._built[0]
        widest = Condition()
        if compilation.counts and not self._program.asp:
            widest = self._condition([*self._given.true - compilation.units.keys()])
        return self._measure(widest).over(given)

    def foresees(self, names: Names) -> list[float]:
        """The probability of each watched symbol, if these assumptions are true."""
        measure = self._measure(self._assuming(self._tied(names), self._given))
        return [yes for _, yes in measure.shares(map(self._event, self._watched))]

    def _tied(self, names: Names) -> Names:
        """Those in the compilation. The others are independent of all that is."""
        compilation, symbols = self._built[0], self._question.symbols
        inside = compilation.weighted, compilation.assumed
        return tuple(name for name in names if any(symbols[name] in some for some in inside))

    @property
    def possible(self) -> bool:
        """Whether the goal and the observations have any probability together."""
        return bool(self._measure(self._given).total)

    def goal_probability(self) -> float:
        self._check_evidence()
        return self._ratio(self._given, self._evidence)

    def marginals(self) -> dict[str, float]:
        """The probability of each watched symbol."""
        self._check_evidence()
        shares = self._shares(self._evidence, list(map(self._event, self._watched)))
        return {symbol: yes for symbol, (_, yes) in zip(self._watched, shares, strict=True)}

    def _check_evidence(self) -> None:
        if self._inputs or not self._measure(self._evidence).total:
            hint = (
                "`probability` conditions on observations, so something must be able to cause them"
            )
            culprit = "".join(f": nothing can make `{s}` true" for s in self._inputs[:1])
            raise Error(f"the evidence is impossible{culprit}", hint=hint)

    def posteriors(self) -> dict[str, float]:
        assumptions = self._question.assumptions
        shares = zip(self._bearing, self._beliefs(self._given), strict=True)
        found = {assumptions[symbol].name: yes for symbol, (_, yes) in shares}
        return dict(sorted(found.items(), key=lambda item: (-rounded(item[1]), item[0])))

    def importance(self) -> list[Importance]:
        """By falling criticality. Bayes's rule gives it all from two sets of posteriors."""
        after, before = self._beliefs(self._given), self._beliefs(self._evidence)
        chance = self._ratio(self._given, self._evidence)
        found = []
        for symbol, (no, yes), (was_no, was_yes) in zip(self._bearing, after, before, strict=True):
            name, prior, _ = self._question.assumptions[symbol]
            measures: Sequence[float | None] = [None] * 4
            if was_no and was_yes:
                lift, rest = yes / was_yes, no / was_no
                gap = 0.0 if math.isclose(lift, rest, rel_tol=1e-12) else lift - rest
                measures = chance * gap, gap * was_yes, lift, 1 / rest if rest else None
            found.append(Importance(name, prior, yes, *measures))
        return sorted(found, key=lambda i: (-rounded(i.criticality or 0), i.assumption))

    @cached_property
    def _utilities(self) -> Utilities:
        return Utilities(self._program, self._question.theory)

    @cached_property
    def _bearing(self) -> list[str]:
        """The assumptions that the goal or an observation depends on."""
        question = self._question
        roots = [*question.goal, *question.observed, *self._denied]
        beneath = reachable(roots, below(question.theory.by_head))
        return [symbol for symbol in beneath if symbol in question.assumptions]

    @cached_property
    def _inputs(self) -> list[str]:
        """Observations that nothing in the theory could cause. They are given, not evidence."""
        question = self._question
        theory, observed = question.theory, set(question.observed)

        def possible() -> Container[str]:
            return closure(theory.clauses, [*question.assumptions, *inputs])

        if observed <= question.assumptions.keys():
            return []
        sourced = theory.by_head.keys() | question.assumptions
        inputs = [symbol for symbol in question.observed if symbol not in sourced]
        known = possible()
        for symbol in reachable(question.observed, below(theory.by_head)):
            if symbol in observed and symbol not in known:
                inputs.append(symbol)
                known = possible()
        return inputs

    @cached_property
    def _built(self) -> tuple[Compilation, Diagrams, int]:
        """The compilation, this question's own diagrams, and where the `asp` blocks are content."""
        question, blocks = self._question, None
        if self._program.asp:
            from abduce.logic.asp import Translation

            blocks = Translation(question, self._program.asp, self._meter)
        read = tuple(blocks.read) if blocks else ()
        facts = frozenset(self._inputs)
        scope = Scope(question.goal, question.observed, self._denied, self._watched, read, facts)
        with uncollected():
            compilation = finish(self._compilations.covering(question, scope, self._meter))
        diagrams = compilation.diagrams(self._meter)
        return compilation, diagrams, blocks.allowed(compilation.holds, diagrams) if blocks else 1

    def _event(self, symbol: str) -> Event:
        compilation = self._built[0]
        return symbol if symbol in compilation.weighted else compilation.holds[symbol]

    def _own(self, symbol: str) -> Event:
        """That an assumption is itself true, whatever else may derive its symbol."""
        compilation = self._built[0]
        return symbol if symbol in compilation.weighted else compilation.assumed[symbol]

    def _condition(self, true: Sequence[str]) -> Condition:
        """Where these hold, and no denied symbol does, and no constraint is violated."""
        compilation, diagrams, allowed = self._built
        weighted, false = compilation.weighted, {*self._denied, FALSE}
        reached = compilation.joined(diagrams, set(true) - weighted, together=True)
        barred = compilation.joined(diagrams, false - weighted, together=False)
        diagram = diagrams.both(reached, diagrams.both(allowed, diagrams.opposite(barred)))
        return Condition(diagram, weighted.intersection(true), weighted & false)

    @cached_property
    def _evidence(self) -> Condition:
        return self._condition(self._question.observed)

    @cached_property
    def _given(self) -> Condition:
        return self._condition([*self._question.goal, *self._question.observed])

    def _assuming(self, names: Names, condition: Condition) -> Condition:
        events = list(map(self._own, self._symbols(names)))
        both = self._built[1].both
        diagram = both(condition.diagram, both(*(e for e in events if isinstance(e, int))))
        true = condition.true.union(e for e in events if isinstance(e, str))
        return Condition(diagram, true, condition.false)

    @cached_property
    def _priors(self) -> dict[str, float | None]:
        compilation, assumptions = self._built[0], self._question.assumptions
        singles = (compilation.weighted | compilation.variables.keys()) - compilation.units.keys()
        return {symbol: assumptions[symbol].prior for symbol in sorted(singles)}

    @cached_property
    def _unknown(self) -> list[str]:
        return [symbol for symbol, prior in self._priors.items() if prior is None]

    @cached_property
    def _measures(self) -> dict[Condition, Measure]:
        return {}

    def _measure(self, condition: Condition, guesses: Sequence[float] = ()) -> Measure:
        """A missing prior is as guessed, or 0.5."""
        if not guesses and condition in self._measures:
            return self._measures[condition]
        self._meter.check()
        priors = {s: NO_PRIOR if prior is None else prior for s, prior in self._priors.items()}
        priors.update(zip(self._unknown, guesses, strict=False))
        measure = Measure(*self._built[:2], priors, condition)
        if not guesses and condition in (self._given, self._evidence):
            self._measures[condition] = measure
        return measure

    def _regardless(self, compute: Callable[[list[float]], list[float]]) -> list[float]:
        return regardless([self._question.assumptions[s] for s in self._unknown], compute)

    def _ratio(self, joint: Condition, given: Condition) -> float:
        def compute(guesses: list[float]) -> list[float]:
            return [min(1.0, self._measure(joint, guesses).over(self._measure(given, guesses)))]

        return self._regardless(compute)[0]

    def _beliefs(self, given: Condition) -> list[tuple[float, float]]:
        """The shares of the assumptions that bear on the question."""
        if not self.possible:
            raise Error("the goal and the observations cannot hold together")
        return self._shares(given, list(map(self._own, self._bearing)))

    def _shares(self, given: Condition, events: list[Event]) -> list[tuple[float, float]]:
        """How likely each event is to be false, and true."""

        def compute(guesses: list[float]) -> list[float]:
            return [side for pair in self._measure(given, guesses).shares(events) for side in pair]

        sides = self._regardless(compute)
        return list(zip(sides[::2], sides[1::2], strict=True))


def rounded(value: float) -> float:
    """Numbers that differ only by rounding are ties."""
    return float(f"{value:.11e}")
