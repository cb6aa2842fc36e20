"""The numbers that belong to one question: priors, posteriors and utilities."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from functools import cached_property

from abduce.errors import CutShort, Error
from abduce.logic.budget import Budget, Meter
from abduce.logic.diagrams import ALWAYS, NEVER
from abduce.logic.explanations import Names
from abduce.logic.proofs import Proof, prove
from abduce.logic.question import Question
from abduce.logic.rules import Program
from abduce.logic.theory import FALSE, below, closure, reachable
from abduce.logic.utilities import Utilities
from abduce.logic.worlds import Worlds


class Weighing:
    def __init__(
        self, question: Question, program: Program, denied: tuple[str, ...], budget: Budget
    ) -> None:
        self._question, self._program, self._denied = question, program, denied
        self._meter = Meter(budget)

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
        self._meter.restart()
        try:
            if self._given == NEVER:
                return None
            return self._worlds.probability(self._assumed(names), self._given)
        except CutShort:
            raise
        except Error:
            return None

    def standing(self, names: Names) -> tuple[float, float]:
        """The posterior, with 0.5 for missing priors, and the most that its prior would allow."""
        weigh = self._worlds.diagrams.probability
        assumed = self._assumed(names)
        given = weigh(self._given)
        return weigh(assumed, self._given), weigh(assumed) / given if given else math.inf

    @property
    def possible(self) -> bool:
        """Whether the goal and the observations have any probability together."""
        return self._given != NEVER

    def goal_probability(self) -> float:
        goal, evidence = self._conditions(inputs=())
        if evidence == NEVER:
            hint = (
                "`probability` conditions on observations, so something must be able to cause them"
            )
            culprit = "".join(f": nothing can make `{s}` true" for s in self._inputs[:1])
            raise Error(f"the evidence is impossible{culprit}", hint=hint)
        return self._worlds.probability(goal, evidence)

    def posteriors(self) -> dict[str, float]:
        if not self.possible:
            raise Error("the goal and the observations cannot hold together")
        question = self._question
        roots = [*question.goal, *question.observed, *self._denied]
        found = {
            question.assumptions[s].name: self._worlds.probability(
                self._worlds.assumed(s), self._given
            )
            for s in reachable(roots, below(question.theory.by_head))
            if s in question.assumptions
        }
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))

    @cached_property
    def _utilities(self) -> Utilities:
        return Utilities(self._program, self._question.theory)

    @cached_property
    def _worlds(self) -> Worlds:
        return Worlds(self._question.theory, self._question.assumptions, self._meter)

    def _assumed(self, names: Names) -> int:
        return self._worlds.diagrams.both(*map(self._worlds.assumed, self._symbols(names)))

    @cached_property
    def _inputs(self) -> list[str]:
        """Observations that nothing in the theory could cause. They are given, not evidence."""
        question = self._question
        theory, observed = question.theory, set(question.observed)

        def possible() -> Container[str]:
            return closure(theory.clauses, [*question.assumptions, *inputs])

        sourced = theory.by_head.keys() | question.assumptions
        inputs = [symbol for symbol in question.observed if symbol not in sourced]
        known = possible()
        for symbol in reachable(question.observed, below(theory.by_head)):
            if symbol in observed and symbol not in known:
                inputs.append(symbol)
                known = possible()
        return inputs

    @cached_property
    def _given(self) -> int:
        return self._worlds.diagrams.both(*self._conditions(self._inputs))

    def _conditions(self, inputs: Iterable[str]) -> tuple[int, int]:
        """Where the goal holds, and where the observations and every constraint do."""
        question, worlds = self._question, self._worlds
        both, opposite = worlds.diagrams.both, worlds.diagrams.opposite
        blocks = None
        if self._program.asp:
            from abduce.logic.asp import Translation

            blocks = Translation(question, self._program.asp, self._meter)
        facts, read = set(inputs), blocks.read if blocks else []
        holds = worlds.derive(
            [*question.goal, *question.observed, *self._denied, FALSE, *read],
            lambda symbol: ALWAYS if symbol in facts else worlds.assumed(symbol),
        )
        allowed = blocks.allowed(holds, worlds.diagrams) if blocks else ALWAYS
        evidence = [holds[symbol] for symbol in question.observed]
        evidence += [opposite(holds[symbol]) for symbol in (*self._denied, FALSE)]
        return both(*(holds[symbol] for symbol in question.goal)), both(allowed, *evidence)
