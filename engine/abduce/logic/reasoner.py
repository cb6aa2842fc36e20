"""Queries on one program. Theories, their primes and whole answers are kept between queries."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from abduce.errors import CutShort
from abduce.logic import directives
from abduce.logic.budget import Budget, Meter, uncollected
from abduce.logic.checks import Check, splitting
from abduce.logic.compilation import Compilations, Scope, Solutions, Stored
from abduce.logic.demand import Demand
from abduce.logic.explanations import Explanation, Explanations, Ranking
from abduce.logic.generator import Refuter
from abduce.logic.grounding import OBSERVED, UNOBSERVED, ground
from abduce.logic.memo import Memo
from abduce.logic.question import Question
from abduce.logic.rules import AspRule, Literal, Program
from abduce.logic.search import Found, Search
from abduce.logic.theory import FALSE, Assumption, Theory, closure
from abduce.logic.turns import alternately
from abduce.logic.weighing import Weighing, rounded
from abduce.terms import Atom, matches, signature, text

_STREAMED = 100  # how much of the size budget each explanation that was passed over has used

# Orders that the search cannot produce by itself, as keys. Ties keep the order of probability.
RANKS: dict[str, Callable[[Explanation], float]] = {
    "probability": lambda e: -(e.probability or 0),
    "posterior": lambda e: -(e.posterior or 0),
    "eu": lambda e: -round(e.eu or 0, 12),
    "size": lambda e: len(e.assumptions),
}


@dataclass(frozen=True, slots=True)
class Query:
    goal: tuple[Atom, ...]
    observed: frozenset[Literal] = frozenset()
    any_atom: bool = False
    tolerant: bool = False
    backend: str = "generator"

    def symbols(self, holds: bool) -> tuple[str, ...]:
        return tuple(sorted(text(atom) for atom, value in self.observed if value == holds))


def solver_for(
    question: Question,
    blocks: Sequence[AspRule],
    backend: str,
    meter: Meter,
    stored: Solutions | None = None,
) -> Callable[[int | None], Found]:
    """A function from `top` to that many best answers. An inconsistent question is an error."""
    refute = _consistent(question, blocks, meter)
    if backend == "asp":
        from abduce.logic.asp import Translation

        every = cache(Translation(question, blocks, meter).answers)
        return lambda top: (every()[0][:top], every()[1])
    search = Search(question, meter, refute, None if refute else stored)
    return lambda top: search.all() if top is None else search.best(top)


def _consistent(question: Question, blocks: Sequence[AspRule], meter: Meter) -> Refuter | None:
    """Raise a minimal conflict if there is one. Give the test that `asp` blocks add, if any."""
    theory = question.theory
    if not (blocks or question.forbidden or FALSE in theory.by_head):
        return None
    known = closure(theory.clauses, question.held) if question.held else theory.facts
    broken = FALSE in known or any(symbol in known for symbol in question.forbidden)
    if not (broken or blocks):
        return None
    from abduce.logic.asp import Translation

    translation = Translation(question, blocks, meter)
    refute = None if broken else translation.refuter()
    if refute is None:
        raise translation.conflict()
    return refute


class Reasoner:
    def __init__(self, program: Program, stored: Stored | None = None) -> None:
        self.program = program
        self.plain = stored.theory if stored else None  # the theory that most queries share
        self._demand = None if program.ground else Demand(program, everything=False)
        self._theories: Memo[Theory] = Memo(32)
        self._answers: Memo[tuple[int | None, Ranking[Explanation]]] = Memo(64)
        self.compilations = Compilations(stored)

    def theory(
        self,
        meter: Meter,
        facts: Collection[Atom] = (),
        wanted: Collection[Atom] = (),
        any_atom: bool = False,
        tolerant: bool = False,
    ) -> Theory:
        program, demand = self.program, self._demand
        if demand is None:
            return self._plain(meter)
        facts = frozenset(atom for atom in facts if signature(atom) in program.predicates)
        wanted = frozenset(atom for atom in wanted if signature(atom) in program.predicates)
        if not (any_atom or any(map(demand.is_open, facts | wanted))):
            # What is possible anyway grounds nothing new.
            plain, wanted = self._plain(meter), frozenset()
            if all(
                text(a) in plain.possible and signature(a) not in program.negated for a in facts
            ):
                return plain
        key = facts, wanted, any_atom, tolerant
        return self._theories.recall(key, lambda: ground(program, meter, *key))

    def _plain(self, meter: Meter) -> Theory:
        self.plain = self.plain or ground(self.program, meter)
        return self.plain

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has what a compiled file brought, and none of what queries left behind."""
        return Reasoner, (self.program, self.compilations.stored)

    @cached_property
    def evidence(self) -> frozenset[Literal]:
        """What the program's `evidence` statements observe. Every query adds it to its own."""
        if directives.EVIDENCE.isdisjoint(self.program.predicates):
            return frozenset()
        return frozenset(directives.evidence(self.program, self.theory(Meter(Budget()))))

    def question(self, query: Query, meter: Meter, also: Sequence[Atom] = ()) -> Question:
        true = [atom for atom, holds in query.observed if holds]
        named = [*query.goal, *(atom for atom, _ in query.observed), *also]
        theory = self.theory(meter, true, named, query.any_atom, query.tolerant)
        goal = tuple(dict.fromkeys(map(text, query.goal)))
        assumptions = self._any_atom(theory, goal) if query.any_atom else theory.assumptions
        observed = query.symbols(True)
        atoms = {text(atom): atom for atom in named}
        question = Question(
            theory, assumptions, goal, observed, observed, query.symbols(False), atoms
        )
        if not query.tolerant:
            return question
        if not observed:
            return replace(question, forbidden=())
        return replace(question, observed=(*observed, OBSERVED), held=(UNOBSERVED,), forbidden=())

    def _any_atom(self, theory: Theory, goal: tuple[str, ...]) -> dict[str, Assumption]:
        negated = self.program.negated
        atoms = {s for s, atom in theory.atoms.items() if signature(atom) not in negated} - {*goal}
        assumptions = {symbol: Assumption(symbol, None) for symbol in atoms}
        for symbol, assumption in theory.assumptions.items():
            if assumption.name not in goal:
                twin = symbol != assumption.name and assumption.name in atoms
                assumptions[symbol] = assumption._replace(name=assumption.name + "#1" * twin)
        return assumptions

    def check(self, observed: frozenset[Literal], meter: Meter, void: Sequence[Atom] = ()) -> None:
        """Raise a minimal conflict if there is one, leaving out the clauses for `void` atoms."""
        question = self.question(Query((), observed), meter)
        if void:
            theory = question.theory
            gone = {s for s, atom in theory.atoms.items() if any(matches(v, atom) for v in void)}
            clauses = [clause for clause in theory.clauses if clause.head not in gone]
            question = replace(question, theory=replace(theory, clauses=clauses))
        _consistent(question, self.program.asp, meter)

    def weighing(self, query: Query, budget: Budget, watched: Sequence[Atom] = ()) -> Weighing:
        meter = Meter(budget)
        question = self.question(query, meter, watched)
        _consistent(question, self.program.asp, meter)
        denied, symbols = query.symbols(False), tuple(map(text, watched))
        return Weighing(question, self.program, denied, budget, self.compilations, symbols)

    def checks(
        self, query: Query, among: Sequence[Atom], rivals: int, budget: Budget
    ) -> Ranking[Check]:
        """Which of these atoms, or else of the `observable` ones, or else of all, to look at."""
        found = self.explain(query, rivals, "posterior", budget)
        meter = Meter(budget)
        declared = directives.observables(self.program, self.theory(meter))
        atoms = among or list(declared)
        question = self.question(query, meter, atoms)
        costs = {text(atom): declared.get(atom, 1.0) for atom in atoms}
        theory, denied = question.theory, query.symbols(False)
        explanations = [explanation.assumptions for explanation in found]

        def best(costs: dict[str, float], budget: Budget) -> tuple[Check, ...]:
            known = {*question.goal, *question.observed, *denied}
            weighing = Weighing(question, self.program, denied, budget, self.compilations)
            return splitting(explanations, {s: costs[s] for s in costs if s not in known}, weighing)

        if costs:
            return Ranking(best(costs, budget), found.complete)
        near = theory.connected(question.goal)
        costs = {symbol: 1.0 for symbol in near if directives.is_plain(theory.atoms.get(symbol))}
        try:
            tenth = replace(budget, size=budget.size // 10 + 1)
            return Ranking(best(costs, tenth), found.complete)
        except CutShort:  # Derived atoms need diagrams, and assumptions do not.
            return Ranking(best({s: 1.0 for s in costs if s not in theory.by_head}, budget), False)

    def count(self, query: Query, budget: Budget) -> int:
        if query.backend != "generator":
            return len(self.explain(query, None, "probability", budget).whole("explanations"))
        question = self.question(query, meter := Meter(budget))
        refute = _consistent(question, self.program.asp, meter)

        def by_listing() -> Iterator[int | None]:
            yield from Search(question, meter).count_by_listing()

        def by_diagrams() -> Iterator[int | None]:
            scope = Scope.explaining(question)
            compilation = yield from self.compilations.covering(question, scope, meter)
            yield (yield from compilation.count(scope, meter))

        if refute or question.tolerant:
            return Search(question, meter, refute).count()
        with uncollected():
            return next(alternately(by_diagrams(), by_listing(), start=0.05))

    def explain(
        self, query: Query, top: int | None, rank: str | None, budget: Budget
    ) -> Ranking[Explanation]:
        key = query, rank, budget  # An explanation works out its numbers under its budget.
        if remembered := self._answers.get(key):
            asked, ranking = remembered
            if asked is None or len(ranking) < asked or (top is not None and top <= asked):
                return Ranking(ranking.items[:top])
        with uncollected():
            ranking = _Run(self, query, budget).ranking(top, rank)
        if ranking.complete:
            self._answers.put(key, (top, ranking))
        return ranking

    def stream(self, query: Query, budget: Budget) -> Iterator[Explanation]:
        return _Run(self, query, budget).stream()


class _Run:
    """One query under one budget."""

    def __init__(self, reasoner: Reasoner, query: Query, budget: Budget) -> None:
        self._meter = Meter(budget)
        question = reasoner.question(query, self._meter)
        program, compilations = reasoner.program, reasoner.compilations
        stored = compilations.solved(question, self._meter)
        self._solve = solver_for(question, program.asp, query.backend, self._meter, stored)
        self._denied = query.symbols(False)
        self._weighing = Weighing(question, program, self._denied, budget, compilations)

    def _by_probability(self, top: int | None) -> Ranking[Explanation]:
        answers, complete = self._solve(top)
        answers.reverse()  # Freed one at a time, because Ctrl-C would wait for millions at once.
        names = tuple(answers.pop()[1] for _ in range(len(answers)))
        return Ranking(Explanations(names, self._weighing), complete)

    def stream(self) -> Iterator[Explanation]:
        """By falling probability. Each round asks for four times as many as the one before."""
        given, top = 0, 4
        while True:
            found = self._by_probability(top)
            if not found.complete:
                self._meter.check(top)
                raise CutShort(f"the size budget ran out after {given:,} explanations")
            yield from found[given:]
            if len(found) < top:
                return
            given, top = top, 4 * top
            self._meter.restart()  # The caller's time is not the search's.

    def ranking(self, top: int | None, rank: str | None) -> Ranking[Explanation]:
        rank = rank or ("posterior" if self._denied else "probability")
        if rank == "probability":
            return self._by_probability(top)
        if rank == "posterior":
            return self._by_posterior(top)
        found = self._by_probability(None)
        keys: list[float] = []
        try:
            for explanation in found:
                keys.append(RANKS[rank](explanation))
                self._meter.check()
        except CutShort:
            found = replace(found, complete=False)
        places = sorted(range(len(keys)), key=keys.__getitem__)[:top]
        return replace(found, items=tuple(found.items[place] for place in places))

    def _by_posterior(self, top: int | None) -> Ranking[Explanation]:
        """A prior caps a posterior, so the search stops where priors get too small to matter."""
        best: list[tuple[float, int, Explanation]] = []
        likeliest = self._by_probability(top)
        try:
            weighing = self._weighing.without_goal()
            if len(likeliest) < min(2, top or 2) or not weighing.possible:
                return likeliest
            for place, explanation in enumerate(likeliest if top is None else self.stream()):
                posterior, cap = weighing.standing(explanation.assumptions)
                if top and len(best) >= top and rounded(cap) <= -best[top - 1][0]:
                    break
                best.append((-rounded(posterior), place, explanation))
                if top:
                    insort(best, best.pop())
                    del best[top:]
                self._meter.check(_STREAMED * (place - top) if top else 0)
        except CutShort:
            return Ranking(tuple(entry[2] for entry in sorted(best)) or likeliest.items, False)
        return Ranking(tuple(entry[2] for entry in sorted(best)), likeliest.complete)
