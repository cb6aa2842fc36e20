"""The worlds in which each symbol of a theory holds, as diagrams."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from abduce.errors import Error
from abduce.logic.budget import Meter
from abduce.logic.diagrams import ALWAYS, NEVER, Diagrams
from abduce.logic.theory import Assumption, Index, Theory, below, components


class Worlds:
    def __init__(self, theory: Theory, assumptions: Mapping[str, Assumption], meter: Meter) -> None:
        self.diagrams = Diagrams(meter)
        self.theory, self._assumptions = theory, assumptions
        self._groups = {symbol: group for group in theory.exclusive for symbol in group}
        self._assumed: dict[str, int] = {}
        self._without_prior: dict[int, Assumption] = {}

    def assumed(self, symbol: str) -> int:
        """Where the assumption itself is true, whatever else may derive its symbol."""
        if symbol not in self._assumptions:
            return NEVER
        if symbol not in self._assumed:
            # Each of a group has its turn if none before it came up, which gives it its prior.
            turn, left = ALWAYS, 1.0
            for member in self._groups.get(symbol, (symbol,)):
                prior = self._assumptions[member].prior if member in self._assumptions else 0.0
                if prior is None:
                    self._without_prior[len(self.diagrams.priors)] = self._assumptions[member]
                    chance = self.diagrams.chance(None)
                else:
                    last = prior > 0 and prior >= left - 1e-12
                    chance = self.diagrams.chance(1 if last else prior and prior / left)
                    left -= prior
                self._assumed[member] = self.diagrams.split(chance, NEVER, turn)
                turn = self.diagrams.split(chance, turn, NEVER)
        return self._assumed[symbol]

    def derive(
        self,
        symbols: Iterable[str],
        own: Callable[[str], int],
        index: Index | None = None,
    ) -> dict[str, int]:
        """Where each symbol holds: where `own` says that it does, and where clauses derive it."""
        index = self.theory.by_head if index is None else index
        holds: dict[str, int] = {}
        for component in schedule(index, symbols):
            self.advance(component, own, index, holds)
        return holds

    def advance(
        self,
        component: Sequence[str],
        own: Callable[[str], int],
        index: Index,
        holds: dict[str, int],
    ) -> None:
        """Add the next component of a schedule. If interrupted, it can be called again."""

        def ways(symbol: str) -> list[int]:
            both = self.diagrams.both
            return [both(*map(holds.__getitem__, c.body)) for c in index.get(symbol, ())]

        holds.update((symbol, own(symbol)) for symbol in component if symbol not in holds)
        if component[0] in index:
            self.diagrams.settle(component, holds, ways)

    def probability(self, diagram: int, given: int = ALWAYS) -> float:
        """P(diagram | given). It is an error if a missing prior would change it."""
        unknown = self.diagrams.unknown(self.diagrams.both(diagram, given), given)
        return regardless(
            [self._without_prior[chance] for chance in unknown],
            lambda guesses: [
                self.diagrams.probability(diagram, given, (*zip(unknown, guesses, strict=False),))
            ],
        )[0]


def schedule(index: Index, symbols: Iterable[str]) -> Iterator[list[str]]:
    """Premises first, and of those the leaves last, so that a rule's chances stand together."""
    beneath = below(index)
    return components(symbols, lambda head: sorted(beneath(head), key=lambda s: s not in index))


def regardless(
    unknown: Sequence[Assumption], compute: Callable[[list[float]], list[float]]
) -> list[float]:
    """Numbers that must come out the same whatever is guessed for the first missing priors."""
    results = compute([])
    guesses = [0.1 + 0.3 * (n * 0.618 % 1) for n in range(len(unknown))]

    def matters(count: int) -> bool:
        pairs = zip(compute(guesses[:count]), results, strict=True)
        return not all(math.isclose(a, b, rel_tol=1e-10) for a, b in pairs)

    if guesses and matters(len(guesses)):
        name, _, span = unknown[bisect_left(range(1, len(guesses) + 1), True, key=matters)]
        hint = f"give it one, as in `0.1::{name}.`"
        raise Error(f"this probability needs a prior for `{name}`", span, hint)
    return results
