"""Answering a question with the generator: all of its answers, or the best few."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial, reduce
from itertools import chain
from operator import itemgetter, or_
from typing import TypeVar

from abduce.errors import CutShort
from abduce.logic.budget import Meter
from abduce.logic.frontier import members
from abduce.logic.generator import Generator, Refuter
from abduce.logic.question import Answer, Question
from abduce.logic.reduction import reduced
from abduce.logic.theory import reachable

T = TypeVar("T")
Found = tuple[list[Answer], bool]  # best first, and whether the budget let the search finish

SAMPLE = 10_000  # how many answers a search for all gives when it is cut short
_COST = itemgetter(0)
_NOTHING: list[Answer] = [(0, ())]


class Search:
    def __init__(self, question: Question, meter: Meter, refute: Refuter | None = None) -> None:
        self._question, self._meter = question, meter
        self._reduced = reduced(question, merge=refute is None)
        singles = self._reduced.singles

        def refute_leaves(leaves: list[str]) -> list[str]:
            core = set(refute([singles[leaf] for leaf in leaves])) if refute else ()
            return [leaf for leaf in leaves if singles[leaf] in core]

        self._generator = Generator(self._reduced, meter, refute_leaves if refute else None)
        self._ranked: list[tuple[int, int]] = []
        self._cut = False

    def all(self) -> Found:
        if self._reduced.settled:
            return [*_NOTHING], True
        rows: list[int] = []
        try:
            for batch in self._generator.all():
                rows += batch
            if self._reduced.units:
                self._meter.check(self._count(rows))
            self._meter.check(len(rows))
            families = self._families(rows, None)
            spread = _fold(rows, families, _NOTHING, _product)
            return sorted(chain.from_iterable(spread), key=_COST), True
        except CutShort:
            costs = _fold(rows, list(self._costs.values()), 0, int.__add__)
            limit = min(SAMPLE, self._meter.budget.size)
            return self._best_of(sorted(zip(costs, rows, strict=True)), limit), False

    def count(self) -> int:
        if self._reduced.settled:
            return 1
        return self._count(list(chain.from_iterable(self._generator.all())))

    def best(self, top: int) -> Found:
        """A later call, for more, takes up the search where this one left it."""
        if self._reduced.settled:
            return [*_NOTHING], True
        limit = min(top, self._meter.budget.size)
        found = self._best_of(self._in_order(), limit)
        return found, not self._cut and not len(found) == limit < top

    def _in_order(self) -> Iterator[tuple[int, int]]:
        yield from self._ranked
        try:
            for entry in self._best_first:
                self._ranked.append(entry)
                yield entry
        except CutShort:
            self._cut = True

    @cached_property
    def _best_first(self) -> Iterator[tuple[int, int]]:
        return self._generator.best_first(self._costs)

    def _best_of(self, ranked: Iterable[tuple[int, int]], top: int) -> list[Answer]:
        """The cheapest answers in rows that come by rising cost of their own cheapest."""
        best: list[Answer] = []
        cache: dict[str, list[Answer]] = {}
        for cost, row in ranked:
            ahead = bisect(best, cost, key=_COST)
            if ahead < top:
                families = self._families([row], top, cache)
                product = partial(_best_product, top - ahead)
                spread = _balanced([families[n] for n in members(row)], product)
                best[ahead:] = sorted(best[ahead:] + spread, key=_COST)[: top - ahead]
            if ahead + 1 >= top:
                break
        return best

    @cached_property
    def _costs(self) -> dict[str, int]:
        """The cost of each leaf's cheapest answer, in the order of their bits."""
        costs = self._of_leaves(self._question.costs.__getitem__, sum, min)
        return dict(zip(self._reduced.leaves, costs, strict=True))

    def _count(self, rows: list[int]) -> int:
        return sum(_fold(rows, self._of_leaves(lambda _: 1, math.prod, sum), 1, int.__mul__))

    def _of_leaves(
        self,
        single: Callable[[str], int],
        together: Callable[[Iterable[int]], int],
        either: Callable[[Iterable[int]], int],
    ) -> list[int]:
        values = {leaf: single(symbol) for leaf, symbol in self._reduced.singles.items()}
        for name, unit in self._reduced.units.items():
            values[name] = (together if unit.together else either)(values[p] for p in unit.parts)
        return [values[leaf] for leaf in self._reduced.leaves]

    def _families(
        self, rows: list[int], top: int | None, cache: dict[str, list[Answer]] | None = None
    ) -> list[list[Answer]]:
        """What each leaf in the rows stands for: all its answers, or the `top` cheapest."""
        leaves, units = self._reduced.leaves, self._reduced.units
        known = {} if cache is None else cache
        product = _product if top is None else partial(_best_product, top)
        wanted = [leaves[n] for n in members(reduce(or_, rows, 0)) if leaves[n] not in known]
        for leaf in reachable(wanted, lambda s: units[s].parts if s in units else ()):
            if leaf not in units:
                symbol = self._reduced.singles[leaf]
                name = self._question.assumptions[symbol].name
                known[leaf] = [(self._question.costs[symbol], (name,))]
            elif units[leaf].together:
                known[leaf] = _balanced([*map(known.pop, units[leaf].parts)], product)
            else:
                union = chain.from_iterable(map(known.pop, units[leaf].parts))
                known[leaf] = sorted(union, key=_COST)[:top]
        return [known.get(leaf, []) for leaf in leaves]


def _product(left: list[Answer], right: list[Answer]) -> list[Answer]:
    return [(a + b, these + those) for a, these in left for b, those in right]


def _best_product(top: int, left: list[Answer], right: list[Answer]) -> list[Answer]:
    """In sorted families, the i-th with the j-th has i × j pairs at or ahead of it."""
    pairs = [
        (a + b, these + those)
        for i, (a, these) in enumerate(left[:top], 1)
        for b, those in right[: top // i]
    ]
    return sorted(pairs, key=_COST)[:top]


def _balanced(values: list[T], join: Callable[[T, T], T]) -> T:
    """Join halves, not one value at a time: joining copies, and a unit can have 100,000 parts."""
    half = len(values) // 2
    if not half:
        return values[0]
    return join(_balanced(values[:half], join), _balanced(values[half:], join))


def _fold(rows: list[int], values: list[T], empty: T, join: Callable[[T, T], T]) -> Iterable[T]:
    """Join the values of each row's bits. Rows share halves, so each half is joined only once."""
    if len(values) <= 1:
        return [values[0] if row else empty for row in rows]
    if not any(rows):
        return [empty] * len(rows)
    half = len(values) // 2
    sides = []
    for part, share in (
        (list(map(((1 << half) - 1).__and__, rows)), values[:half]),
        (list(map(half.__rrshift__, rows)), values[half:]),
    ):
        distinct = list(set(part))
        table = dict(zip(distinct, _fold(distinct, share, empty, join), strict=True))
        sides.append(map(table.__getitem__, part))
    return map(join, *sides)
