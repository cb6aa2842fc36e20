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

from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, TypeAlias, TypeVar

from abduce.logic.budget import Meter
from abduce.logic.nodes import ENDS, Node, Nodes, TooDeep, unwinding

NEVER, ALWAYS = 0, 1
TINY = 1e-200  # Many observations can be less likely than a float can say. Decimals then take over.

Odds: TypeAlias = tuple[Any, Any]  # the weights of false and of true, as floats or as decimals

T = TypeVar("T")


class Diagrams(Nodes):
    def __init__(
        self, meter: Meter, nodes: Iterable[Node] = ENDS, priors: Iterable[float | None] = ()
    ) -> None:
        super().__init__(meter, nodes)
        self.priors = list(priors)
        self._done: tuple[dict[int, int], ...] = {}, {}
        self._opposites = {NEVER: ALWAYS, ALWAYS: NEVER}
        self._weighings: dict[object, tuple[list[Odds], list[Any]]] = {}

    @property
    def steps(self) -> int:
        """The work done so far, all of which is remembered."""
        return len(self._done[NEVER]) + len(self._done[ALWAYS])

    def chance(self, prior: float | None) -> int:
        """A new chance, independent of all others."""
        if prior in (0, 1):
            return ALWAYS if prior else NEVER
        self.priors.append(prior)
        return self._number((len(self.priors) - 1, NEVER, ALWAYS))

    def split(self, newest: int, otherwise: int, then: int) -> int:
        """One of two diagrams, as decided by the chance that was made last."""
        if newest <= ALWAYS or otherwise == then:
            return then if newest else otherwise
        return self._number((self.nodes[newest][0], otherwise, then))

    def both(self, *diagrams: int) -> int:
        return self._fold(NEVER, diagrams)

    def either(self, *diagrams: int) -> int:
        return self._fold(ALWAYS, diagrams)

    def at_least(self, needed: int, weighted: Iterable[tuple[int, int]]) -> int:
        """Where the diagrams that hold weigh so much together. No weight may be below 0."""
        terms = sorted(weighted, key=lambda term: self.nodes[term[0]])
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
        for number in self.beneath(diagram, known=opposites):
            chance, low, high = self.nodes[number]
            opposites[number] = self._number((chance, opposites[low], opposites[high]))
        return opposites[diagram]

    def granted(self, diagram: int, chances: Collection[int]) -> int:
        """The diagram as it is when these chances have come up."""
        if not chances:
            return diagram
        nodes, lowest = self.nodes, min(chances)
        same = {n: n for n in range(max(diagram, ALWAYS) + 1) if nodes[n][0] < lowest}
        for number in self.beneath(diagram, known=same):
            chance, low, high = nodes[number]
            low, high = same[low], same[high]
            skipped = low == high or chance in chances
            same[number] = high if skipped else self._number((chance, low, high))
        return same[diagram]

    def unknown(self, *diagrams: int) -> list[int]:
        """The chances without a prior that the diagrams test."""
        if None not in self.priors:
            return []
        tested = {self.nodes[n][0] for n in self.beneath(*diagrams)}
        return sorted(chance for chance in tested if self.priors[chance] is None)

    def probability(
        self, diagram: int, given: int = ALWAYS, guesses: tuple[tuple[int, float], ...] = ()
    ) -> float:
        """P(diagram | given), which must be possible. A missing prior is as guessed, or 0.5."""
        joint = self.both(diagram, given)
        kind = float if self._weigh(given, guesses, float) > TINY else Decimal
        return float(self._weigh(joint, guesses, kind) / self._weigh(given, guesses, kind))

    def weigh(self, last: int, odds: Sequence[Odds], weights: list[Any]) -> list[Any]:
        """Extend the probabilities of the first nodes, two at least, up to this one."""
        add = weights.append
        for chance, low, high in self.nodes[len(weights) : last + 1]:
            no, yes = odds[chance]
            add(no * weights[low] + yes * weights[high])
        return weights

    def _weigh(self, diagram: int, guesses: tuple[tuple[int, float], ...], kind: Any) -> Any:
        """Nodes never change, so each is weighed only once."""
        if (guesses, kind) not in self._weighings:
            self._weighings[guesses, kind] = [], [kind(0), kind(1)]
        odds, weights = self._weighings[guesses, kind]
        guessed = dict(guesses)
        for chance in range(len(odds), len(self.priors)):
            prior = kind(self.priors[chance] or guessed.get(chance, 0.5))
            odds.append((1 - prior, prior))
        return self.weigh(diagram, odds, weights)[diagram]

    def _fold(self, decisive: int, diagrams: tuple[int, ...]) -> int:
        """AND if NEVER is decisive, OR if ALWAYS is. From the lowest up, so that few are copied."""
        result = neutral = 1 - decisive
        for diagram in sorted(diagrams, key=self.nodes.__getitem__):
            if result == neutral:
                result = diagram
            elif result != decisive and diagram != neutral:
                join = partial(self._join, decisive, self._done[decisive])
                result = unwinding(join, result, diagram)
        return result

    def _join(self, decisive: int, done: dict[int, int], left: int, right: int, room: int) -> int:
        if left > right:
            left, right = right, left
        if left < 2:
            return left if left == decisive else right
        if left == right:
            return left
        if (result := done.get(key := left << 32 | right)) is not None:
            return result
        nodes = self.nodes
        chance, low, high = nodes[left]
        other, other_low, other_high = nodes[right]
        if chance < other:
            chance, low, high = other, left, left
        elif other < chance:
            other_low = other_high = right
        try:
            if not room:
                raise TooDeep
            low = self._join(decisive, done, low, other_low, room - 1)
            high = self._join(decisive, done, high, other_high, room - 1)
        except TooDeep as deep:
            deep.pending.append((left, right))
            raise
        done[key] = result = low if low == high else self._number((chance, low, high))
        if not len(done) & 511:
            self.meter.check(self.steps)
        return result
