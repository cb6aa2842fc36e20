"""The worlds in which each symbol of a theory holds, as diagrams. All exact probability is here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from abduce.errors import Error
from abduce.logic.budget import Meter
from abduce.logic.diagrams import ALWAYS, NEVER, Diagrams
from abduce.logic.theory import Assumption, Clause, Theory, below, components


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
                self._assumed[member] = self.diagrams.both(turn, chance)
                turn = self.diagrams.both(turn, self.diagrams.opposite(chance))
        return self._assumed[symbol]

    def derive(
        self,
        symbols: Iterable[str],
        own: Callable[[str], int],
        index: Mapping[str, Sequence[Clause]] | None = None,
    ) -> dict[str, int]:
        """Where each symbol holds: where `own` says that it does, and where clauses derive it."""
        index = self.theory.by_head if index is None else index
        both = self.diagrams.both
        holds: dict[str, int] = {}
        beneath = below(index)

        def premises(symbol: str) -> list[str]:
            """Leaves last, so that a rule's chances stand next to each other in the diagrams."""
            return sorted(beneath(symbol), key=lambda premise: premise not in index)

        def ways(symbol: str) -> list[int]:
            return [both(*map(holds.__getitem__, c.body)) for c in index.get(symbol, ())]

        for component in components(symbols, premises):
            holds.update((symbol, own(symbol)) for symbol in component)
            self.diagrams.settle(component, holds, ways)
        return holds

    def probability(self, diagram: int, given: int = ALWAYS) -> float:
        """P(diagram | given). It is an error if a missing prior would change it."""
        weigh = self.diagrams.probability
        result = weigh(diagram, given)
        unknown = self.diagrams.unknown(self.diagrams.both(diagram, given), given)
        guesses = tuple((chance, 0.1 + 0.3 * (n * 0.618 % 1)) for n, chance in enumerate(unknown))

        def matters(count: int) -> bool:
            return abs(weigh(diagram, given, guesses[:count]) - result) > 1e-11 * result

        if guesses and matters(len(guesses)):
            count = next(n for n in range(1, len(guesses) + 1) if matters(n))
            name, _, span = self._without_prior[unknown[count - 1]]
            hint = f"give it one, as in `0.1::{name}.`"
            raise Error(f"this probability needs a prior for `{name}`", span, hint)
        return result
