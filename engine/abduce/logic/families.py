"""Families of sets as zero-suppressed decision diagrams: billions of explanations in one table.

A node holds the sets of its low child, and those of its high child with its variable added.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from typing import Any, TypeVar

from abduce.logic.budget import Meter
from abduce.logic.diagrams import ALWAYS, NEVER, Diagrams
from abduce.logic.nodes import ENDS, Node, Nodes, TooDeep, unwinding
from abduce.logic.theory import reachable
from abduce.logic.turns import Work

NO_SET, EMPTY_SET = 0, 1

T = TypeVar("T")


class Families(Nodes):
    """The minimal sets of the diagrams in one table."""

    def __init__(self, meter: Meter, nodes: Iterable[Node] = ENDS) -> None:
        super().__init__(meter, nodes)
        self._minimal = {NEVER: NO_SET, ALWAYS: EMPTY_SET}
        self._done: dict[int, int] = {}
        self._unions: dict[int, int] = {}
        self._avoided: dict[int, int] = {}

    def explanations(self, diagrams: Diagrams, goal: int, broken: int) -> Work[int]:
        """The minimal sets that reach the goal and break nothing. Both must be monotone."""
        either = yield from diagrams.in_turns(lambda: diagrams.either(goal, broken))

        def job() -> int:
            sets = self.minimal(diagrams, either)
            return unwinding(self._without, sets, self.minimal(diagrams, broken))

        return (yield from self.in_turns(job))

    def minimal(self, diagrams: Diagrams, diagram: int) -> int:
        """A variable is needed in the sets that suffice with it, but not without it (Rauzy 1993).

        In a monotone diagram, a minimal set of the high child that satisfies the low child is
        minimal there too. So a plain difference does the work of a test for supersets.
        """
        known = self._minimal
        for number in diagrams.beneath(diagram, known=known):
            variable, low, high = diagrams.nodes[number]
            needing = unwinding(self._without, known[high], known[low])
            known[number] = self._number((variable, known[low], needing))
        return known[diagram]

    def granted(self, family: int, variables: Iterable[int]) -> Work[int]:
        """The minimal sets once these hold. Those that had one get shorter, and oust others."""
        for variable in sorted(variables, reverse=True):
            self._check()
            lacking, having = self._split(family, variable)
            kept = yield from self.avoiding(lacking, having)
            family = yield from self.in_turns(partial(unwinding, self._union, kept, having))
        return family

    def has_subset(self, family: int, variables: Container[int]) -> bool:
        """Whether some set holds no other variables than these."""

        def onward(number: int) -> list[int]:
            variable, low, high = self.nodes[number]
            return [low, high] if variable in variables else [low]

        return EMPTY_SET in reachable([family], onward)

    def avoiding(self, family: int, minimal: int) -> Work[int]:
        """The sets that contain none of these minimal ones."""
        return self.in_turns(partial(unwinding, self._avoiding, family, minimal))

    def counts(self, last: int, ways: Sequence[int]) -> list[int]:
        """How many sets each node up to this one has, if each variable stands for so many ways."""
        counts = [0, 1]
        add = counts.append
        for variable, low, high in self.nodes[2 : last + 1]:
            add(counts[low] + ways[variable] * counts[high])
        return counts

    def cheapest(self, family: int, costs: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
        """Every set with its cost, cheapest first. Each takes one walk from a node to the end."""
        nodes = self.nodes
        least = [sum(costs) + 1, 0]
        for variable, low, high in nodes[2 : family + 1]:
            least.append(min(least[low], least[high] + costs[variable]))
        detours: list[tuple[int, int, Any]] = [(least[family], family, ())] if family else []
        while detours:
            cost, number, taken = heappop(detours)
            while number != EMPTY_SET:
                variable, low, high = nodes[number]
                paid = cost - least[number]
                if least[low] == least[number]:
                    heappush(
                        detours, (paid + costs[variable] + least[high], high, (variable, taken))
                    )
                    number = low
                else:
                    if low:
                        heappush(detours, (paid + least[low], low, taken))
                    number, taken = high, (variable, taken)
            members = []
            while taken:
                variable, taken = taken
                members.append(variable)
            yield cost, members

    def spread(
        self,
        family: int,
        values: Sequence[list[T]],
        nothing: list[T],
        product: Callable[[list[T], list[T]], list[T]],
    ) -> list[T]:
        """For every set, the product of its variables' values.

        Beginnings grow down from the top and endings up from the bottom. They meet at the nodes
        with more of the former, so that nearly every join gives a result.
        """
        nodes, counts = self.nodes, self.counts(family, list(map(len, values)))
        beginnings: dict[int, list[T]] = defaultdict(list, {family: [*nothing]})
        for number in reversed(self.beneath(family)):
            if number in beginnings and len(beginnings[number]) < counts[number]:
                variable, low, high = nodes[number]
                begun = beginnings.pop(number)
                beginnings[high] += product(begun, values[variable])
                beginnings[low] += begun if low else ()
                self.meter.check()
        endings = {NO_SET: [], EMPTY_SET: nothing}
        for number in self.beneath(*beginnings):
            variable, low, high = nodes[number]
            endings[number] = endings[low] + product(values[variable], endings[high])
        found: list[T] = []
        for number, begun in beginnings.items():
            found += product(begun, endings[number])
            self.meter.check()
        return found

    def _without(self, left: int, right: int, room: int) -> int:
        """The sets of one family that the other lacks."""
        nodes = self.nodes
        variable, low, high = nodes[left]
        other, other_low, other_high = nodes[right]
        while other > variable:
            other, other_low, other_high = nodes[right := other_low]
        if left == right:
            return NO_SET
        if not (left and right):
            return left
        if (result := self._done.get(key := left << 32 | right)) is not None:
            return result
        try:
            if not room:
                raise TooDeep
            if other == variable:
                high = self._without(high, other_high, room - 1)
            low = self._without(low, right, room - 1)
        except TooDeep as deep:
            deep.pending.append((left, right))
            raise
        self._done[key] = result = self._number((variable, low, high)) if high else low
        if not len(self._done) & 511:
            self._check()
        return result

    def _avoiding(self, left: int, right: int, room: int) -> int:
        """As the right is minimal, it has the empty set only if it has no other."""
        nodes = self.nodes
        variable, low, high = nodes[left]
        other, other_low, other_high = nodes[right]
        while other > variable:
            other, other_low, other_high = nodes[right := other_low]
        if not right:
            return left
        if right in (EMPTY_SET, left):
            return NO_SET
        if (result := self._avoided.get(key := left << 32 | right)) is not None:
            return result
        try:
            if not room:
                raise TooDeep
            if other < variable:
                other_low = right
            else:
                high = self._avoiding(high, other_high, room - 1)
            if other_low:
                high = high and self._avoiding(high, other_low, room - 1)
                low = low and self._avoiding(low, other_low, room - 1)
        except TooDeep as deep:
            deep.pending.append((left, right))
            raise
        node = variable, low, high
        result = left if node == nodes[left] else self._number(node) if high else low
        self._avoided[key] = result
        if not len(self._avoided) & 511:
            self._check()
        return result

    def _union(self, left: int, right: int, room: int) -> int:
        if left == right or not (left and right):
            return left or right
        if (result := self._unions.get(key := left << 32 | right)) is not None:
            return result
        variable, low, high = self.nodes[left]
        other, other_low, other_high = self.nodes[right]
        if variable < other:
            variable, low, high = other, left, NO_SET
        elif other < variable:
            other_low, other_high = right, NO_SET
        try:
            if not room:
                raise TooDeep
            low = self._union(low, other_low, room - 1)
            high = self._union(high, other_high, room - 1)
        except TooDeep as deep:
            deep.pending.append((left, right))
            raise
        self._unions[key] = result = self._number((variable, low, high))
        if not len(self._unions) & 511:
            self._check()
        return result

    def _split(self, family: int, chosen: int) -> tuple[int, int]:
        """The sets without a variable, and the rest of each set that has it."""
        nodes, numbered = self.nodes, self._number
        lacking, having = list(range(family + 1)), [NO_SET] * (family + 1)
        for number in reversed(self._above(family, chosen)):
            variable, low, high = nodes[number]
            if variable == chosen:
                lacking[number], having[number] = low, high
            elif having[low] or having[high]:
                for side in lacking, having:
                    rest = side[high]
                    side[number] = numbered((variable, side[low], rest)) if rest else side[low]
        return lacking[family], having[family]

    def _above(self, family: int, lowest: int) -> list[int]:
        """A family's nodes for this variable or a higher one, parents first."""
        reached, found = [False] * family + [True], []
        for number in range(family, EMPTY_SET, -1):
            if reached[number] and (node := self.nodes[number])[0] >= lowest:
                reached[node[1]] = reached[node[2]] = True
                found.append(number)
        return found

    def _check(self) -> None:
        self.meter.check(len(self._done) + len(self._unions) + len(self._avoided))
