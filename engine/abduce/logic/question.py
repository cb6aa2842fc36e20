"""An abduction problem, as both back ends take it, and the order of its answers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TypeAlias

from abduce.logic.theory import Assumption, Theory
from abduce.terms import Atom

NO_PRIOR = 0.5  # where an assumption without a prior stands in the order

Answer: TypeAlias = tuple[int, tuple[str, ...]]  # its cost, and its assumptions' names


@dataclass(frozen=True, eq=False)
class Question:
    theory: Theory
    assumptions: Mapping[str, Assumption]
    goal: tuple[str, ...]
    observed: tuple[str, ...] = ()  # facts towards the goal
    held: tuple[str, ...] = ()  # facts against the constraints; unless tolerant, the same ones
    forbidden: tuple[str, ...] = ()
    named: Mapping[str, Atom] = field(default_factory=dict)  # the atom of each symbol above

    @property
    def tolerant(self) -> bool:
        return self.held != self.observed

    @cached_property
    def symbols(self) -> Mapping[str, str]:
        """Each assumption's symbol, by its name."""
        return {assumption.name: symbol for symbol, assumption in self.assumptions.items()}

    @cached_property
    def costs(self) -> Mapping[str, int]:
        """Positive integers that add up to an answer's place in the order: likeliest first.

        The high bits are minus the logarithm of the prior. The low bits break ties, by position
        in the alphabet and then by a fixed jitter, so that no two answers cost the same and a
        search can stop at the k-th although billions are equally likely.
        """
        jitter = Random(0).getrandbits
        room = 2 * len(self.assumptions).bit_length() + 34
        return {
            symbol: (_surprise(self.assumptions[symbol].prior) << room) + (rank << 32) + jitter(32)
            for rank, (_, symbol) in enumerate(sorted(self.symbols.items()), 1)
        }


def _surprise(prior: float | None) -> int:
    prior = NO_PRIOR if prior is None else prior
    return round(-math.log(prior) * 2**44) if prior else 2**80
