"""Exact probabilities from a compilation: one pass up for a total, and one down for posteriors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from abduce.logic.compilation import Compilation
from abduce.logic.diagrams import ALWAYS, TINY, Diagrams, Odds

Event: TypeAlias = str | int  # a symbol that the compilation weights, or else a diagram


class Condition(NamedTuple):
    """The worlds in a diagram, with some weighted symbols true and some false."""

    diagram: int = ALWAYS
    true: frozenset[str] = frozenset()
    false: frozenset[str] = frozenset()


class Measure:
    """The probability of a condition, as `total`."""

    def __init__(
        self,
        compilation: Compilation,
        diagrams: Diagrams,
        priors: Mapping[str, float],
        condition: Condition,
    ) -> None:
        self._compilation, self._diagrams, self._condition = compilation, diagrams, condition
        self.total = self._weigh(priors, float)
        if self.total < TINY:
            self.total = self._weigh(priors, Decimal)

    def over(self, other: Measure) -> float:
        return float(Decimal(self.total) / Decimal(other.total))

    def _weigh(self, priors: Mapping[str, float], kind: Any) -> Any:
        """Each symbol's odds are conditioned on what is observed of it and inside it."""
        compilation, (diagram, true, false) = self._compilation, self._condition
        zero, one = kind(0), kind(1)
        scale = one
        odds = {symbol: (one - kind(prior), kind(prior)) for symbol, prior in priors.items()}

        def observe(symbol: str) -> Any:
            no, yes = odds[symbol]
            odds[symbol] = (zero, one) if symbol in true else (one, zero)
            return zero if symbol in true and symbol in false else yes if symbol in true else no

        seen = true | false
        for symbol in sorted(seen - compilation.units.keys()):
            scale *= observe(symbol)
        for name, (together, parts) in compilation.units.items():
            pairs = _sides(together, map(odds.__getitem__, parts))
            (odds[name],) = _sides(together, [_running(pairs, (zero, one))[-1]])
            if name in seen:
                scale *= observe(name)

        chances = [(one - kind(prior or 0), kind(prior or 0)) for prior in compilation.priors]
        for symbol, chance in compilation.variables.items():
            chances[chance] = odds[symbol]
        self._odds, self._chances = odds, chances
        self._weights = self._diagrams.weigh(diagram, chances, [zero, one])
        return scale * self._weights[diagram]

    def shares(self, events: Iterable[Event]) -> list[tuple[float, float]]:
        """How likely each event is to be false and to be true, given the condition."""
        diagrams, given = self._diagrams, self._condition.diagram
        whole = self._weights[given]
        masses = self._masses()

        def mass(event: Event) -> Odds:
            if isinstance(event, str):
                return masses[event]
            joint = diagrams.both(given, event)
            yes = diagrams.weigh(joint, self._chances, self._weights)[joint]
            return max(whole - yes, 0), yes

        return [(float(no / (no + yes)), float(yes / (no + yes))) for no, yes in map(mass, events)]

    def _masses(self) -> dict[str, Odds]:
        """The weight of the condition with each weighted symbol false, and with it true."""
        nodes, weights, chances = self._diagrams.nodes, self._weights, self._chances
        root, (zero, one) = self._condition.diagram, weights[:2]
        flow = [zero] * root + [one]  # the weight of the paths from the root to each node
        falses, trues = [zero] * len(chances), [zero] * len(chances)
        for number in range(root, 1, -1):
            if reaching := flow[number]:
                chance, low, high = nodes[number]
                no, yes = chances[chance]
                flow[low] += (no := no * reaching)
                flow[high] += (yes := yes * reaching)
                falses[chance] += no * weights[low]
                trues[chance] += yes * weights[high]

        masses = {}
        for symbol, chance in self._compilation.variables.items():
            untested = weights[root] - falses[chance] - trues[chance]
            untested = untested if untested > weights[root] / 10**13 else zero  # not just rounding
            no, yes = chances[chance]
            masses[symbol] = falses[chance] + no * untested, trues[chance] + yes * untested
        for name, (together, parts) in reversed(list(self._compilation.units.items())):
            ((broken, whole),) = _sides(together, [masses[name]])
            pairs = _sides(together, map(self._odds.__getitem__, parts))
            before, after = _running(pairs, (zero, one)), _running(pairs[::-1], (zero, one))[-2::-1]
            each = broken and broken / before[-1][0]
            split = [
                (each * no, whole + each * yes * _both(earlier, later)[0])
                for (no, yes), earlier, later in zip(pairs, before, after, strict=False)
            ]
            masses.update(zip(parts, _sides(together, split), strict=True))
        return masses


def _sides(together: bool, pairs: Iterable[Odds]) -> list[Odds]:
    """With false and true exchanged, any part of a unit is all of its parts."""
    return list(pairs) if together else [(yes, no) for no, yes in pairs]


def _running(pairs: Sequence[Odds], none: Odds) -> list[Odds]:
    return list(accumulate(pairs, _both, initial=none))


def _both(left: Odds, right: Odds) -> Odds:
    """Without a subtraction, which would lose a probability of 1e-20."""
    return left[0] + left[1] * right[0], left[1] * right[1]
