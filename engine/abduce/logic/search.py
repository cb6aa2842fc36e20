"""All of a question's answers, or the best few.

There are two ways to them. The generator is quick where answers are few or cycles are tangled, and
diagrams are quick where answers are many and alike. Nothing simple tells which, so they take turns.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from heapq import nsmallest
from itertools import chain, islice
from operator import itemgetter, or_
from typing import TypeVar

from abduce.errors import CutShort
from abduce.logic.budget import Meter
from abduce.logic.compilation import Solutions
from abduce.logic.families import Families
from abduce.logic.frontier import members
from abduce.logic.generator import Generator, Refuter
from abduce.logic.question import Answer, Question
from abduce.logic.race import race
from abduce.logic.reduction import GOAL, reduced
from abduce.logic.theory import FALSE, FREE, reachable
from abduce.logic.turns import Work, alternately

T = TypeVar("T")
Found = tuple[list[Answer], bool]  # best first, and whether the budget let the search finish

SAMPLE = 10_000  # how many answers a search for all gives when it is cut short
_EVEN = 0.08  # seconds in which diagrams mostly finish, if they are the quicker way
_NO_WAY = 1 << 400  # the cost of a leaf that an observation has ruled out
_PART = 250_000
_GLIMPSE = 1000  # stored rows
_COST = itemgetter(0)
_NOTHING: list[Answer] = [(0, ())]


class Search:
    def __init__(
        self,
        question: Question,
        meter: Meter,
        refute: Refuter | None = None,
        stored: Solutions | None = None,
    ) -> None:
        self._question, self._meter, self._stored = question, meter, stored
        self._reduced = stored.reduced if stored else reduced(question, merge=refute is None)
        self._refute = refute
        self._rows: list[int] = []  # what the generator has found, in a search for all
        self._ranked: list[tuple[int, int]] = []
        self._waiting: list[tuple[int, int]] = []
        self._cut = False

    @cached_property
    def _generator(self) -> Generator:
        singles, refute = self._reduced.singles, self._refute

        def refute_leaves(leaves: list[str]) -> list[str]:
            core = set(refute([singles[leaf] for leaf in leaves])) if refute else ()
            return [leaf for leaf in leaves if singles[leaf] in core]

        return Generator(self._reduced, self._meter, refute_leaves if refute else None)

    def _solutions(self) -> Work[tuple[Families, int, list[int]]]:
        """The answers as a family, and the leaf that each of its variables stands for."""
        index, leaves = self._reduced.index, self._reduced.leaves
        if stored := self._stored:
            return stored.families, (yield from stored.shortened()), list(range(len(leaves)))
        variables = dict.fromkeys(leaves, FREE)
        worlds, holds = yield from race(index, [GOAL, FALSE], variables, [], self._meter)
        diagrams = worlds.diagrams
        order = sorted(range(len(leaves)), key=lambda n: diagrams.nodes[worlds.assumed(leaves[n])])
        families = Families(self._meter)
        family = yield from families.explanations(diagrams, holds[GOAL], holds[FALSE])
        return families, family, order

    def _either(
        self, listing: Iterator[T | None], diagrams: Iterator[T | None], start: float = 0
    ) -> Iterator[T]:
        """Only the generator can ask `asp` blocks about its candidates."""
        if self._refute or self._stored:
            return (item for item in (listing if self._refute else diagrams) if item is not None)
        index, leaves = self._reduced.index, self._reduced.leaves
        if len(index.keys() - leaves) <= 2 < len(index):
            start = 1.0  # Every atom may be assumed, so the generator wastes little.
        start -= ((len(index) + len(leaves)) / 15_000) ** 2  # Its rows have a bit for each symbol.
        return alternately(listing, diagrams, start, _EVEN)

    def all(self) -> Found:
        if self._reduced.settled:
            return [*_NOTHING], True
        try:
            return next(self._either(self._all_by_listing(), self._all_by_diagrams()))
        except CutShort:
            costs = _fold(self._rows, list(self._costs.values()), 0, int.__add__)
            return self._sample(nsmallest(SAMPLE, zip(costs, self._rows, strict=True)))

    def _sample(self, ranked: Iterable[tuple[int, int]]) -> Found:
        return self._best_of(ranked, min(SAMPLE, self._meter.budget.size)), False

    def _listed(self) -> Work[list[int]]:
        for batch in self._generator.all():
            self._rows += batch
            yield
        return self._rows

    def _all_by_listing(self) -> Iterator[Found | None]:
        rows = yield from self._listed()
        self._meter.check(self._count(rows) if self._reduced.units else len(rows))
        spread = _fold(rows, self._families(rows, None), _NOTHING, _product)
        yield _by_cost(list(chain.from_iterable(spread))), True

    def _all_by_diagrams(self) -> Iterator[Found | None]:
        families, family, order = solutions = yield from self._solutions()
        if self._size(*solutions) > self._meter.budget.size:
            yield self._sample(self._cheapest(*solutions))
        else:
            used = {order[families.nodes[n][0]] for n in families.beneath(family)}
            values = self._families([sum(1 << n for n in used)], None)
            spread = families.spread(family, [values[n] for n in order], _NOTHING, _product)
            yield _by_cost(spread), True

    def count(self) -> int:
        def by_diagrams() -> Iterator[int | None]:
            yield self._size(*(yield from self._solutions()))

        if self._reduced.settled:
            return 1
        return next(self._either(self.count_by_listing(), by_diagrams()))

    def count_by_listing(self) -> Iterator[int | None]:
        yield 1 if self._reduced.settled else self._count((yield from self._listed()))

    def _size(self, families: Families, family: int, order: list[int]) -> int:
        ways = self._reduced.ways()
        return families.counts(family, [ways[n] for n in order])[family]

    def _cheapest(
        self, families: Families, family: int, order: Sequence[int], free: Container[int] = ()
    ) -> Iterator[tuple[int, int]]:
        costs = [0 if n in free else cost for n, cost in enumerate(self._costs.values())]
        for cost, variables in families.cheapest(family, [costs[n] for n in order]):
            if cost >= _NO_WAY:
                return
            yield cost, sum(1 << order[n] for n in variables if order[n] not in free)

    def _glimpse(self, stored: Solutions) -> Iterator[tuple[int, int]]:
        """The first few rows, without shortening them all. A row's subsets come before it."""
        order, rows = range(len(self._reduced.leaves)), list[int]()
        every = self._cheapest(stored.families, stored.family, order, stored.granted)
        for cost, row in islice(every, _GLIMPSE):
            if all(map((~row).__and__, rows)):
                rows.append(row)
                yield cost, row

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
            yield from sorted(set(self._waiting).difference(self._ranked))

    @cached_property
    def _best_first(self) -> Iterator[tuple[int, int]]:
        def by_diagrams() -> Iterator[tuple[int, int] | None]:
            if self._stored and self._stored.granted:
                yield from self._glimpse(self._stored)
            solutions = yield from self._solutions()
            given = set(self._ranked)
            for entry in self._cheapest(*solutions):
                self._meter.check()
                yield from () if entry in given else [entry]

        def by_listing() -> Iterator[tuple[int, int] | None]:
            yield from self._generator.best_first(self._costs, self._waiting)

        return self._either(by_listing(), by_diagrams(), start=0.03)

    def _best_of(self, ranked: Iterable[tuple[int, int]], top: int) -> list[Answer]:
        """The cheapest answers in rows that come by rising cost of their own cheapest."""
        best: list[Answer] = []
        cache: dict[str, list[Answer]] = {}
        for cost, row in ranked:
            ahead = bisect(best, cost, key=_COST)
            if ahead < top:
                families = self._families([row], top, cache)
                product = partial(_best_product, top - ahead)
                spread = _balanced([families[n] for n in members(row)] or [_NOTHING], product)
                best[ahead:] = sorted(best[ahead:] + spread, key=_COST)[: top - ahead]
            if ahead + 1 >= top:
                break
        return best

    @cached_property
    def _costs(self) -> dict[str, int]:
        """The cost of each leaf's cheapest answer, in the order of their bits."""
        costs = self._reduced.of_leaves(
            self._question.costs.__getitem__, sum, partial(min, default=_NO_WAY)
        )
        return dict(zip(self._reduced.leaves, costs, strict=True))

    def _count(self, rows: list[int]) -> int:
        return sum(_fold(rows, self._reduced.ways(), 1, int.__mul__))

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


def _by_cost(answers: list[Answer]) -> list[Answer]:
    """Millions are sorted in parts, because Ctrl-C has to wait for a sort."""
    if len(answers) <= _PART:
        return sorted(answers, key=_COST)
    cuts = sorted(map(_COST, answers[::1009]))[:: _PART // 1009]
    parts: list[list[Answer]] = [[] for _ in range(len(cuts) + 1)]
    for answer in answers:
        parts[bisect(cuts, answer[0])].append(answer)
    return [answer for part in parts for answer in sorted(part, key=_COST)]


def _product(left: list[Answer], right: list[Answer]) -> list[Answer]:
    return [(a + b, these + those) for a, these in left for b, those in right]


def _best_product(top: int, left: list[Answer], right: list[Answer]) -> list[Answer]:
    """In sorted families, the i-th with the j-th has i × j pairs at or ahead of it."""
    costs = list(map(_COST, right))
    sums = sorted([a + b for i, (a, _) in enumerate(left[:top], 1) for b in costs[: top // i]])
    most = max(sums[:top], default=0)
    pairs = [
        (a + b, these + those)
        for a, these in left[:top]
        for b, those in right[: bisect(costs, most - a)]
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
