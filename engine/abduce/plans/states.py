"""States as a plan changes them. A state's value is the set of worlds in which it holds."""

from __future__ import annotations

from collections import ChainMap

from abduce.logic.diagrams import ALWAYS, NEVER
from abduce.logic.theory import Clause, below, reachable
from abduce.logic.worlds import Worlds


class States:
    """A state holds by an effect, by its prior, or by a clause.

    To end it is to shut all three. For that, each of its clauses gets one more premise, a *gate*.
    """

    def __init__(self, worlds: Worlds) -> None:
        self._worlds, self._diagrams = worlds, worlds.diagrams
        self._gated: dict[str, list[Clause]] = {}
        self._index = ChainMap(self._gated, worlds.theory.by_head)
        self._made: dict[str, int] = {}  # states by effects, and gates
        self._prior_stands: dict[str, int] = {}

    def holds(self, symbols: list[str]) -> list[int]:
        def own(symbol: str) -> int:
            prior = self._worlds.assumed(symbol), self._prior_stands.get(symbol, ALWAYS)
            return self._diagrams.either(self._made.get(symbol, NEVER), self._diagrams.both(*prior))

        derived = self._worlds.derive(symbols, own, self._index)
        return [derived[symbol] for symbol in symbols]

    def begin(self, symbol: str, where: int) -> None:
        """An effect takes the place of the prior, and lets rules derive again from its state."""
        either = self._diagrams.either
        self._made[symbol] = either(self._made.get(symbol, NEVER), where)
        self._prior_stands[symbol] = NEVER
        for clause in filter(self._is_prior, self._gates(symbol)):
            self._made[clause.body[0]] = NEVER
        beneath = below(self._worlds.theory.by_head)
        for clause in (clause for clauses in self._gated.values() for clause in clauses):
            gate, *body = clause.body
            shut = self._made[gate] != ALWAYS and not self._is_prior(clause)
            if shut and clause.head != symbol and symbol in reachable(body, beneath):
                self._made[gate] = either(self._made[gate], where)

    def end(self, symbol: str, where: int) -> None:
        both, elsewhere = self._diagrams.both, self._diagrams.opposite(where)
        self._prior_stands[symbol] = both(self._prior_stands.get(symbol, ALWAYS), elsewhere)
        for source in (symbol, *(clause.body[0] for clause in self._gates(symbol))):
            self._made[source] = both(self._made.get(source, NEVER), elsewhere)

    def _gates(self, symbol: str) -> list[Clause]:
        if symbol not in self._gated:
            clauses = self._index.get(symbol, [])
            gates = [f"#still {n} {symbol}" for n in range(len(clauses))]
            self._made.update(dict.fromkeys(gates, ALWAYS))
            self._gated[symbol] = [
                Clause(symbol, (gate, *clause.body))
                for gate, clause in zip(gates, clauses, strict=True)
            ]
        return self._gated[symbol]

    def _is_prior(self, clause: Clause) -> bool:
        return any(s.startswith("#") and s in self._worlds.theory.assumptions for s in clause.body)
