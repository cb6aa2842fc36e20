"""Which of some hypotheses are true, jointly, with yes-or-no evidence about sets of them.

Hypotheses of one group exclude each other, and groups are independent. A set is a bit mask.
Evidence about a set multiplies each world by a + b·[none of the set is true], so the posterior is
a signed sum of such indicators, and no world is ever listed.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from typing import Self

_SUREST = 1 - 1e-8  # Evidence against a certainty must leave something to divide by.


def mask(members: Iterable[int]) -> int:
    return sum(1 << n for n in set(members))


def positions(members: int) -> Iterator[int]:
    while members:
        yield (members & -members).bit_length() - 1
        members &= members - 1


class Odds:
    def __init__(self, beliefs: Sequence[float], groups: Sequence[Hashable]) -> None:
        @cache
        def prior(members: int) -> float:
            sums: dict[Hashable, float] = defaultdict(float)
            for n in positions(members):
                sums[groups[n]] += beliefs[n] * _SUREST
            return math.prod(max(0.0, 1 - total) for total in sums.values())

        self._prior, self._terms = prior, {0: 1.0}

    def none(self, members: int) -> float:
        return sum(weight * self._prior(members | more) for more, weight in self._terms.items())

    def some(self, members: int) -> float:
        return min(1.0, max(0.0, 1 - self.none(members)))

    def given(self, members: int, if_some: float, if_none: float) -> tuple[float, Self]:
        """The chance of evidence with these likelihoods, and the odds after it."""
        chance = if_some + (if_none - if_some) * self.none(members)
        if chance < 1e-9:
            return 0.0, self
        after = copy(self)
        after._terms = defaultdict(float)
        for more, weight in self._terms.items():
            after._terms[more] += weight * if_some / chance
            after._terms[more | members] += weight * (if_none - if_some) / chance
        return chance, after

    def expected(self, payoffs: Iterable[tuple[float, int]], otherwise: float) -> float:
        """The payoff of the first set that has a true member."""
        total, passed, left = 0.0, 0, 1.0
        for payoff, members in payoffs:
            passed |= members
            left, before = self.none(passed), left
            total += payoff * (before - left)
        return total + otherwise * left
