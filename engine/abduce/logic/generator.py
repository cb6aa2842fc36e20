"""Eiter and Makino's generator ("On computing all abductive explanations", AAAI 2002).

A *body* is a set of symbols that entails the goal. Start from the goal's. Resolve a body with a
clause for one of its symbols, drop the resolvent if it is inconsistent, shrink it to a prime one,
and go on if it is new. Two changes make that quick:

- While a body holds a symbol that cannot be assumed, only that symbol is resolved on.
- Whole frontiers are tested and shrunk at once (see `frontier`).

Why nothing is lost: let E be an explanation and B another body that E entails. Then B has a symbol
outside E, and any that cannot be assumed is one. Resolving on it with the clause by which E derives
it gives a body that E entails by shorter proofs, and so does shrinking. This ends at E.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import heappop, heappush

from abduce.logic.budget import Meter
from abduce.logic.frontier import Chain, Columns, members, shrink, to_columns, to_rows
from abduce.logic.reduction import GOAL, Reduced
from abduce.logic.theory import FALSE, below, components, reachable

# A further test of consistency: it gives the part of a set of leaves that cannot hold, if any.
Refuter = Callable[[list[str]], list[str]]

_BATCH = 16_384


class Generator:
    """Yields explanations as rows: bit n stands for `symbols[n]`, and the leaves come first."""

    def __init__(self, reduced: Reduced, meter: Meter, refute: Refuter | None = None) -> None:
        self._index, self._meter, self._refute = reduced.index, meter, refute
        leaves = set(reduced.leaves)
        inner = [s for s in reachable([GOAL, FALSE], below(self._index)) if s not in leaves]
        self.symbols = [*reduced.leaves, *inner]
        self._number = number = {symbol: n for n, symbol in enumerate(self.symbols)}
        self._leaves = (1 << len(leaves)) - 1
        self._derived_leaves = self._row(leaves & self._index.keys())
        self._bodies = [[self._row(c.body) for c in self._index.get(s, ())] for s in self.symbols]
        self._to_goal = Chain(self._index, [GOAL], number)
        self._to_false = Chain(self._index, [FALSE], number)
        self._nogoods: list[list[int]] = []
        self._cleared: set[int] = {0}

    def _row(self, symbols: Iterable[str]) -> int:
        return sum(1 << self._number[symbol] for symbol in symbols)

    def all(self) -> Iterator[list[int]]:
        """Every explanation once, in batches. Depth first, so that some come early."""
        seen = {0}
        stack = [self._row([GOAL])]
        while stack:
            frontier = stack[-_BATCH:]
            del stack[-_BATCH:]
            for fresh in self._successors(frontier, seen):
                answers = [body for body in fresh if body <= self._leaves]
                yield answers
                ended = answers and not self._derived_leaves
                stack += [body for body in fresh if body > self._leaves] if ended else fresh

    def best_first(
        self, costs: Mapping[str, int], answers: list[tuple[int, int]]
    ) -> Iterator[tuple[int, int] | None]:
        """Every explanation once, with its cost, cheapest first. None marks the end of a round.

        Those found, but not yet known to be next, wait in `answers`.
        """
        weights = [costs.get(symbol, 0) for symbol in self.symbols]
        bound = self._lower_bound(weights)
        seen = {0}
        bodies = [(0, self._row([GOAL]))]
        while bodies:
            # Wider rounds share the cost of a sweep, and waste at most a part of the work.
            width = min(len(bodies), _BATCH // 8, 16 + len(seen) // 8)
            frontier = [heappop(bodies)[1] for _ in range(width)]
            for fresh in self._successors(frontier, seen):
                for body in fresh:
                    if body <= self._leaves:
                        heappush(answers, (sum(weights[n] for n in members(body)), body))
                    if body > self._leaves or body & self._derived_leaves:
                        heappush(bodies, (bound(body), body))
                        if not len(bodies) & 1023:
                            self._meter.check()
            while answers and (not bodies or answers[0][0] <= bodies[0][0]):
                yield heappop(answers)
            yield None

    def _successors(self, frontier: list[int], seen: set[int]) -> Iterator[set[int]]:
        """The new prime bodies that one resolution step gives."""
        batch: set[int] = set()
        by_symbol: dict[int, list[int]] = {}
        for body in frontier:
            if body > self._leaves:  # Its highest symbol is the one nearest the goal.
                by_symbol.setdefault(body.bit_length() - 1, []).append(body)
            else:
                for symbol in members(body & self._derived_leaves):
                    by_symbol.setdefault(symbol, []).append(body)
        for symbol, bodies in by_symbol.items():
            rests = list(map((1 << symbol).__xor__, bodies))
            for clause in self._bodies[symbol]:
                batch.update(map(clause.__or__, rests))
                if len(batch) >= 4 * _BATCH:
                    yield self._admit(batch, seen)
                    batch = set()
        yield self._admit(batch, seen)

    def _admit(self, resolvents: set[int], seen: set[int]) -> set[int]:
        self._meter.check(len(seen))
        rows = list(resolvents - seen)
        if not rows:
            return set()
        columns = to_columns(rows, len(self.symbols))
        if absurd := self._absurd(columns):
            columns = [column ^ (column & absurd) for column in columns]
        goal = self._number[GOAL]
        shrink(columns, lambda trial: self._to_goal.close(trial)[goal])
        fresh = set(to_rows(columns, len(rows))) - seen
        seen |= fresh
        return {body for body in fresh if self._cleared_by(body)} if self._refute else fresh

    def _absurd(self, columns: Columns) -> int:
        absurd = self._to_false.close(columns.copy())[self._number[FALSE]]
        for nogood in self._nogoods:
            violated = -1
            for symbol in nogood:
                violated &= columns[symbol]
            absurd |= violated
        return absurd

    def _cleared_by(self, body: int) -> bool:
        """Ask the refuter, and keep what it objects to for the next frontier."""
        assumed = body if body <= self._leaves else body & self._leaves & ~self._derived_leaves
        if self._refute and assumed not in self._cleared:
            self._meter.check()
            if core := self._refute([self.symbols[n] for n in members(assumed)]):
                nogood = sorted(self._number[symbol] for symbol in core)
                if nogood not in self._nogoods[-64:]:
                    self._nogoods.append(nogood)
                return False
            self._cleared.add(assumed)
        return True

    def _lower_bound(self, weights: list[int]) -> Callable[[int], int]:
        """A function that no explanation entailing a body costs less than.

        A leaf that nothing derives must be paid for. Any other symbol costs at least `least`, all
        of it among the leaves of its `support`; so symbols with disjoint supports add up.
        """
        pure = self._leaves ^ self._derived_leaves
        endless = sum(weights) + 1
        least = [weight or endless for weight in weights]
        support = [self._leaves & 1 << n for n in range(len(weights))]

        def bound(body: int) -> int:
            paid = body & pure
            total = sum([weights[n] for n in members(paid)])
            used = 0
            for n in sorted(members(body ^ paid), key=least.__getitem__, reverse=True):
                if not support[n] & used:
                    owed = least[n] - sum([weights[m] for m in members(support[n] & paid)])
                    if owed > 0:
                        total += owed
                        used |= support[n]
            return total

        for component in components([GOAL], below(self._index)):
            numbers = [self._number[symbol] for symbol in reversed(component)]
            reach = 0
            for n in numbers:
                reach |= support[n]
                for body in self._bodies[n]:
                    for m in members(body):
                        reach |= support[m]
            for n in numbers:
                support[n] = reach
            again = True
            while again:
                again = False
                for n in numbers:
                    cheapest = min(map(bound, self._bodies[n]), default=endless)
                    if cheapest < least[n]:
                        least[n], again = cheapest, len(numbers) > 1
        return bound
