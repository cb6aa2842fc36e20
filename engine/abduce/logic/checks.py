"""What to look at next: the observation that says most about which explanation is the true one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import fsum, log2
from operator import mul

from abduce.logic.explanations import Names
from abduce.logic.weighing import Weighing


@dataclass(frozen=True, slots=True)
class Check:
    atom: str
    probability: float  # of finding it true
    gain: float  # the expected fall in the entropy of the explanations, in bits
    cost: float


def splitting(
    explanations: Sequence[Names], costs: Mapping[str, float], weighing: Weighing
) -> tuple[Check, ...]:
    """The checks that tell anything, by falling gain for their cost.

    The explanations are taken as rivals, each in proportion to its posterior. The gain is what a
    check's outcome shares with the choice among them, so a coin toss gains nothing, and a noisy
    sensor less than a sound one.
    """
    weighing = weighing.without_goal(costs)
    if not (explanations[1:] and weighing.possible):
        return ()
    standings = {names: weighing.standing(names)[0] for names in explanations}
    total = fsum(standings.values())
    shares = {names: standing / total for names, standing in standings.items() if standing}
    forecasts = zip(*map(weighing.foresees, shares), strict=True)
    checks = []
    for (atom, cost), chances in zip(costs.items(), forecasts, strict=False):
        chance = min(1.0, fsum(map(mul, shares.values(), chances)))
        gain = _entropy(chance) - fsum(map(mul, shares.values(), map(_entropy, chances)))
        if gain > 1e-12:
            checks.append(Check(atom, chance, gain, cost))
    return tuple(sorted(checks, key=lambda c: (-round(c.gain / c.cost, 12), c.atom)))


def _entropy(chance: float) -> float:
    return -sum(side * log2(side) for side in (chance, 1 - chance) if side > 0)
