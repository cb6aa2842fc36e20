"""Binary decision diagrams over independent chances, and their exact probabilities.

A diagram is the number of its top node. A later chance stands above all earlier ones, so adding one
to a diagram costs one node however long the chain that it ends.

>>> from abduce.logic.budget import Budget
>>> d = Diagrams(Meter(Budget()))
>>> rain, hose = d.chance(0.2), d.chance(0.5)
>>> round(d.probability(d.either(rain, d.both(rain, hose), hose)), 3)
0.6
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import reduce
from typing import Any, TypeVar

from abduce.logic.budget import Meter

NEVER, ALWAYS = 0, 1

T = TypeVar("T")


class Diagrams:
    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.priors: list[float | None] = []
        self._nodes = [(-1, NEVER, NEVER), (-1, ALWAYS, ALWAYS)]  # chance, if false, if true
        self._unique: dict[tuple[int, int, int], int] = {}
        self._done: tuple[dict[tuple[int, int], int], ...] = {}, {}
        self._opposites = {NEVER: ALWAYS, ALWAYS: NEVER}
        self._weighings: dict[object, list[Any]] = {}

    def chance(self, prior: float | None) -> int:
        """A new chance, independent of all others."""
        if prior in (0, 1):
            return ALWAYS if prior else NEVER
        self.priors.append(prior)
        return self._node(len(self.priors) - 1, NEVER, ALWAYS)

    def both(self, *diagrams: int) -> int:
        return reduce(lambda a, b: self._apply(NEVER, a, b), self._upwards(diagrams), ALWAYS)

    def either(self, *diagrams: int) -> int:
        return reduce(lambda a, b: self._apply(ALWAYS, a, b), self._upwards(diagrams), NEVER)

    def at_least(self, needed: int, weighted: Iterable[tuple[int, int]]) -> int:
        """Where the diagrams that hold weigh so much together. No weight may be below 0."""
        terms = sorted(weighted, key=lambda term: self._nodes[term[0]])
        left = sum(weight for _, weight in terms)
        sums = {min(0, needed): ALWAYS}  # where the terms so far give each total, capped
        for diagram, weight in terms:
            self.meter.check(len(sums))
            left -= weight
            earlier, sums = sums, {}
            sides = (weight, diagram), (0, self.opposite(diagram))
            for total, where in earlier.items():
                for gain, side in sides:
                    if (after := min(needed, total + gain)) + left >= needed:
                        sums[after] = self.either(sums.get(after, NEVER), self.both(where, side))
        return sums.get(needed, NEVER)

    def settle(
        self, component: Sequence[T], holds: dict[T, int], ways: Callable[[T], Iterable[int]]
    ) -> None:
        """Widen where each member holds by its ways, which read `holds`, until none adds more."""
        again = True
        while again:
            again = False
            for member in reversed(component):
                if (wider := self.either(holds[member], *ways(member))) != holds[member]:
                    holds[member], again = wider, len(component) > 1

    def opposite(self, diagram: int) -> int:
        opposites = self._opposites
        for number in sorted(self._beneath(diagram, opposites)):
            chance, low, high = self._nodes[number]
            opposites[number] = self._node(chance, opposites[low], opposites[high])
        return opposites[diagram]

    def unknown(self, *diagrams: int) -> list[int]:
        """The chances without a prior that the diagrams test."""
        if None not in self.priors:
            return []
        tested = {self._nodes[n][0] for d in diagrams for n in self._beneath(d, (NEVER, ALWAYS))}
        return sorted(chance for chance in tested if self.priors[chance] is None)

    def probability(
        self, diagram: int, given: int = ALWAYS, guesses: tuple[tuple[int, float], ...] = ()
    ) -> float:
        """P(diagram | given), which must be possible. A missing prior is as guessed, or 0.5."""
        joint = self.both(diagram, given)
        # Many observations can be less likely than a float can say.
        kind = float if self._weigh(given, guesses, float) > 1e-200 else Decimal
        return float(self._weigh(joint, guesses, kind) / self._weigh(given, guesses, kind))

    def _weigh(self, diagram: int, guesses: tuple[tuple[int, float], ...], kind: Any) -> Any:
        """Nodes come after their children and never change, so each is weighed only once."""
        weights = self._weighings.setdefault((guesses, kind), [kind(0), kind(1)])
        guessed = dict(guesses)
        for chance, low, high in self._nodes[len(weights) : diagram + 1]:
            prior = kind(self.priors[chance] or guessed.get(chance, 0.5))
            weights.append(prior * weights[high] + (1 - prior) * weights[low])
        return weights[diagram]

    def _upwards(self, diagrams: tuple[int, ...]) -> list[int]:
        return sorted(diagrams, key=self._nodes.__getitem__)

    def _beneath(self, diagram: int, known: Any) -> set[int]:
        found, stack = set(), [diagram]
        while stack:
            if (number := stack.pop()) not in found and number not in known:
                found.add(number)
                stack += self._nodes[number][1:]
        return found

    def _node(self, chance: int, low: int, high: int) -> int:
        if low == high:
            return low
        node = chance, low, high
        number = self._unique.setdefault(node, len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append(node)
        return number

    def _apply(self, decisive: int, left: int, right: int) -> int:
        """AND if NEVER is decisive, OR if ALWAYS is. It keeps its own stack: diagrams run deep."""
        nodes, done = self._nodes, self._done[decisive]
        results: list[int] = []
        work = [(left, right, -1)]
        while work:
            left, right, chance = work.pop()
            if chance >= 0:
                high = results.pop()
                results[-1] = done[left, right] = self._node(chance, results[-1], high)
                if not len(done) & 8191:
                    self.meter.check(max(len(nodes), len(done)))
                continue
            if left > right:
                left, right = right, left
            if left <= ALWAYS or left == right:
                results.append(decisive if left == decisive else right)
            elif (known := done.get((left, right))) is not None:
                results.append(known)
            else:
                (one, low, high), (other, other_low, other_high) = nodes[left], nodes[right]
                if one < other:
                    one, low, high = other, left, left
                elif other < one:
                    other_low = other_high = right
                work += (left, right, one), (high, other_high, -1), (low, other_low, -1)
        return results[0]
