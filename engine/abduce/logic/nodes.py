"""What both kinds of decision diagram share: a table of nodes, and recursion of any depth."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from itertools import count
from typing import TypeAlias

from abduce.logic.budget import Meter
from abduce.logic.turns import Pause, Turns, Work

Node: TypeAlias = tuple[int, int, int]  # a variable, and the nodes without it and with it

ENDS = (-1, 0, 0), (-1, 1, 1)
DEEPEST = 200  # frames of Python's stack that one operation may use
_TURN = 20_000  # steps


class TooDeep(Exception):
    """Unwinds the stack. Each frame adds its arguments, to be taken up again deepest first."""

    def __init__(self) -> None:
        self.pending: list[tuple[int, int]] = []


class Nodes:
    """Nodes 0 and 1 end every path. A node comes after its children, and has a higher variable."""

    def __init__(self, meter: Meter, nodes: Iterable[Node] = ENDS) -> None:
        self.meter = meter
        self.nodes = list(nodes)
        self._unique: dict[Node, int] = {}

    def beneath(self, *roots: int, known: Container[int] = (0, 1)) -> list[int]:
        """The nodes that the roots reach without passing a known one, children first."""
        nodes = self.nodes
        found: set[int] = set()
        level = {root for root in roots if root not in known}
        while level:
            found |= level
            below = {nodes[n][1] for n in level} | {nodes[n][2] for n in level}
            level = {n for n in below - found if n not in known}
        return sorted(found)

    def packed(self, *groups: Iterable[int]) -> tuple[list[Node], dict[int, int]]:
        """Only what the groups of roots reach, in their order, and each kept node's new number."""
        nodes, numbers = self.nodes[:2], {0: 0, 1: 1}
        for roots in groups:
            for old in self.beneath(*roots, known=numbers):
                variable, low, high = self.nodes[old]
                numbers[old] = len(nodes)
                nodes.append((variable, numbers[low], numbers[high]))
        return nodes, numbers

    def in_turns(self, job: Callable[[], int]) -> Work[int]:
        """Call a job until it is done, stopping it now and then. Its steps are remembered."""
        meter = self.meter
        self.meter = turns = Turns(meter)
        try:
            while True:
                turns.another(_TURN)
                try:
                    return job()
                except Pause:
                    yield
        finally:
            self.meter = meter

    def _number(self, node: Node) -> int:
        number = self._unique.get(node)
        if number is None:
            if not self._unique:  # Nodes that were handed in are indexed only if they need to be.
                self._unique = dict(zip(self.nodes, count()))
                return self._number(node)
            self._unique[node] = number = len(self.nodes)
            self.nodes.append(node)
        return number


def unwinding(operation: Callable[[int, int, int], int], left: int, right: int) -> int:
    """Run a recursive operation that remembers its results, and raises TooDeep with no room."""
    work = [(left, right)]
    while work:
        try:
            result = operation(*work.pop(), DEEPEST)
        except TooDeep as deep:
            work += reversed(deep.pending)
    return result
