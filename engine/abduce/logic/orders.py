"""Orders for a diagram's variables, from the top down.

The order decides whether a diagram has thousands of nodes or billions, and no rule of thumb is
right for every theory. So there are several, and `race` finds out which one works.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from abduce.logic.theory import Index, components

_MOST_STEPS = 1_000_000  # for one order
_WIDEST = 64  # children that are ranked again after each is placed


def orders(index: Index, roots: Sequence[str], variables: Collection[str]) -> Iterator[list[str]]:
    """The likeliest to work comes first. Each is worked out only when it is asked for."""
    graph = _Graph(index, roots, variables)
    ways = [graph.by_influence, graph.cheapest_first, graph.shared_first]
    if len(variables) ** 2 > 100 * _MOST_STEPS:
        ways = []
    ways.insert(0 if graph.cyclic else len(ways), graph.by_distance)
    for way in ways:
        yield [graph.names[node] for node in way() if node in graph.names]


class _Graph:
    """Symbols, bodies and variables as numbers, each after those it needs. The last is the root."""

    def __init__(self, index: Index, roots: Sequence[str], variables: Collection[str]) -> None:
        def parts(node: Any) -> Sequence[Any]:
            if isinstance(node, tuple):
                return node
            if node not in index:
                return ()
            own = [frozenset([node])] if node in variables else []
            return own + [body if len(body) > 1 else body[0] for _, body, _ in index[node]]

        groups: list[list[Any]] = list(components([tuple(roots)], parts))
        nodes = [node for group in groups for node in reversed(group)]
        number = {node: n for n, node in enumerate(nodes)}
        self.cyclic = len(groups) < len(nodes)
        self.children = [[number[part] for part in parts(node)] for node in nodes]
        self.names: dict[int, str] = {
            n: min(node) if isinstance(node, frozenset) else node
            for n, node in enumerate(nodes)
            if isinstance(node, frozenset) or (node in variables and node not in index)
        }

    def by_distance(self) -> list[int]:
        """Breadth first, which sweeps across a network."""
        found = [len(self.children) - 1]
        met = set(found)
        for node in found:
            found += (fresh := [child for child in self.children[node] if child not in met])
            met.update(fresh)
        return found

    def by_influence(self) -> list[int]:
        """Each node shares its weight among its unplaced children (Minato et al. 1990)."""
        left = set(self.names)
        gates = [(node, children) for node, children in enumerate(self.children) if children]
        stride = 1 + len(left) * sum(len(children) for _, children in gates) // _MOST_STEPS
        found: list[int] = []
        while left:
            live, earlier, gates = set(left), gates, []
            for node, children in earlier:
                if children := [child for child in children if child in live]:
                    gates.append((node, children))
                    live.add(node)
            weights = [0.0] * (len(self.children) - 1) + [1.0]
            for node, children in reversed(gates):
                share = weights[node] / len(children)
                for child in children:
                    weights[child] += share
            found += sorted(left, key=weights.__getitem__, reverse=True)[:stride]
            left.difference_update(found[-stride:])
        return found

    def cheapest_first(self) -> list[int]:
        """Depth first, into the child that brings in the fewest new variables."""
        bits = {node: 1 << n for n, node in enumerate(self.names)}
        support = [bits.get(node, 0) for node in range(len(self.children))]
        for node, children in enumerate(self.children):
            for child in children:
                support[node] |= support[child]
        found, unplaced = [], -1

        def brings(child: int) -> int:
            return (support[child] & unplaced).bit_count()

        for node in self._depth_first(brings):
            found.append(node)
            unplaced ^= bits.get(node, 0)
        return found

    def shared_first(self) -> list[int]:
        """Depth first, into the child that most others use, and then into the smallest."""
        uses = Counter(child for children in self.children for child in children)
        sizes = [1.0] * len(self.children)
        for node, children in enumerate(self.children):
            sizes[node] = sum(sizes[child] for child in children) or 1
        return list(self._depth_first(lambda child: (-uses[child], sizes[child])))

    def _depth_first(self, rank: Callable[[int], Any]) -> Iterator[int]:
        met = set()
        path = [[len(self.children) - 1]]
        while path:
            if not (waiting := path[-1]):
                path.pop()
                continue
            if len(waiting) <= _WIDEST:
                waiting.sort(key=rank, reverse=True)
            if (node := waiting.pop()) not in met:
                met.add(node)
                yield node
                path.append(sorted(self.children[node], key=rank)[::-1])
