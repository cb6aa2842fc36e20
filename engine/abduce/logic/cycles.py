"""Taking the cycles out of clauses, as Gaussian elimination does with equations.

A symbol never helps to derive itself. So its clauses, less those that read it, can stand in for it
wherever its cycle reads it. Diagrams built that way are far smaller on the way than those of a
fixed point, whose rounds each describe the paths up to some length.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heapify, heappop, heappush

from abduce.logic.theory import Clause, Index, below, components

_GROWTH = 40  # new clauses for each clause of a cycle, at most. What is left stays a cycle.

_Terms = dict[frozenset[str], list[tuple[str, ...]]]  # bodies: the part on the cycle, and the rest


def unwound(index: Index, roots: Sequence[str], assumable: Collection[str]) -> Index:
    """Clauses in which each symbol holds where it did. An assumable one stays on its cycle."""
    cycles = [component for component in components(roots, below(index)) if component[1:]]
    if not cycles:
        return index
    result = dict(index)
    cycle_of = {symbol: cycle[0] for cycle in cycles for symbol in cycle}
    needed = {*roots} | {
        symbol
        for head, clauses in index.items()
        for clause in clauses
        for symbol in clause.body
        if cycle_of.get(symbol) != cycle_of.get(head)
    }
    for cycle in cycles:
        _Cycle(cycle, result).eliminate([s for s in cycle if s not in assumable], needed)
    return result


class _Cycle:
    def __init__(self, members: list[str], index: dict[str, Sequence[Clause]]) -> None:
        self._index = index
        self._terms: dict[str, _Terms] = {member: {} for member in members}
        self._readers: dict[str, dict[str, None]] = defaultdict(dict)
        self._room = _GROWTH * sum(len(index[member]) for member in members)
        for head in members:
            for _, body, _ in index[head]:
                inside = frozenset(s for s in body if s in self._terms)
                self._add(head, inside, tuple(s for s in body if s not in inside))

    def eliminate(self, members: list[str], needed: Collection[str]) -> None:
        """The cheapest first, but last those that are needed: the rest then need no diagram."""

        def rank(symbol: str) -> tuple[bool, int, str]:
            readers = self._readers[symbol].keys() & self._terms.keys()
            uses = sum(symbol in inside for head in readers for inside in self._terms[head])
            return symbol in needed, uses * len(self._terms[symbol]), symbol

        queue = list(map(rank, members))
        heapify(queue)
        while queue:
            queued = heappop(queue)
            if (now := rank(queued[2])) > queued:
                heappush(queue, now)
            elif now[1] <= self._room:
                self._room -= now[1]
                self._substitute(now[2])
        for symbol in list(self._terms):
            self._define(symbol)

    def _add(self, head: str, inside: frozenset[str], rest: tuple[str, ...]) -> None:
        if head not in inside:
            self._terms[head].setdefault(inside, []).append(rest)
            for symbol in inside:
                self._readers[symbol][head] = None

    def _substitute(self, symbol: str) -> None:
        ways = self._define(symbol)
        for head in self._readers.pop(symbol, ()):
            terms = self._terms.get(head, {})
            for inside in [inside for inside in terms if symbol in inside]:
                factor = self._factor(terms.pop(inside))
                for others, rest in ways:
                    self._add(head, (inside - {symbol}) | others, (*factor, *rest))

    def _define(self, symbol: str) -> list[tuple[frozenset[str], tuple[str, ...]]]:
        ways = [(inside, self._factor(rests)) for inside, rests in self._terms.pop(symbol).items()]
        self._index[symbol] = [Clause(symbol, (*sorted(inside), *rest)) for inside, rest in ways]
        return ways

    def _factor(self, bodies: list[tuple[str, ...]]) -> tuple[str, ...]:
        """At most one symbol, which holds where any of the bodies does."""
        if len(bodies) == 1 and len(bodies[0]) <= 1:
            return bodies[0]
        name = f"#via {len(self._index)}"
        self._index[name] = [Clause(name, body) for body in bodies]
        return (name,)
