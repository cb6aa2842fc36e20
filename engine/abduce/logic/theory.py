"""Ground Horn theories.

A *symbol* is a ground atom as text. A *clause* derives its head from its body; one with the head
FALSE is a constraint. An *assumption* is a symbol that an explanation may hold.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar

from abduce.errors import Span
from abduce.terms import Atom

FALSE = "#false"  # Like every symbol of the engine's own, it starts with #.

T = TypeVar("T", bound=Hashable)


class Clause(NamedTuple):
    head: str
    body: tuple[str, ...]
    span: Span | None = None

    def __str__(self) -> str:
        body = ", ".join(self.body)
        if self.head == FALSE:
            return f":- {body or 'true'}."
        return f"{self.head} :- {body}." if body else f"{self.head}."


Index: TypeAlias = Mapping[str, Sequence[Clause]]  # clauses by their heads


class Assumption(NamedTuple):
    name: str  # as shown
    prior: float | None
    span: Span | None = None


FREE = Assumption("", None)  # stands for any whose name and prior do not matter yet


@dataclass(eq=False)
class Theory:
    """Once built, a theory does not change, so what follows from it is computed once."""

    clauses: list[Clause] = field(default_factory=list)
    assumptions: dict[str, Assumption] = field(default_factory=dict)
    exclusive: list[tuple[str, ...]] = field(default_factory=list)  # at most one of each holds
    atoms: dict[str, Atom] = field(default_factory=dict)  # the symbols that the author can name

    @cached_property
    def by_head(self) -> dict[str, list[Clause]]:
        return by_head(self.clauses)

    @cached_property
    def facts(self) -> Mapping[str, Clause | None]:
        """What holds with nothing assumed."""
        return closure(self.clauses)

    @cached_property
    def possible(self) -> Mapping[str, Clause | None]:
        """What holds with everything assumed."""
        return closure(self.clauses, self.assumptions)

    @cached_property
    def primes(self) -> list[Clause]:
        from abduce.logic.primes import primes

        return primes(self.clauses)

    @cached_property
    def _neighbours(self) -> dict[str, list[str]]:
        links: dict[str, list[str]] = defaultdict(list)
        for head, body, _ in self.clauses:
            uncertain = [s for s in (head, *body) if s != FALSE and s not in self.facts]
            for one, other in pairwise(uncertain):
                links[one].append(other)
                links[other].append(one)
        return dict(links)

    def connected(self, symbols: Iterable[str]) -> list[str]:
        """These symbols, and all that clauses link with them. Others are independent."""
        return reachable(symbols, lambda symbol: self._neighbours.get(symbol, ()))

    def constraints_on(self, symbols: Iterable[str]) -> list[Clause]:
        if FALSE not in self.by_head:
            return []
        near = set(self.connected(symbols))
        return [clause for clause in self.by_head[FALSE] if not near.isdisjoint(clause.body)]


def by_head(clauses: Iterable[Clause]) -> dict[str, list[Clause]]:
    index = defaultdict(list)
    for clause in clauses:
        index[clause.head].append(clause)
    return dict(index)


def closure(clauses: Sequence[Clause], given: Iterable[str] = ()) -> dict[str, Clause | None]:
    """Every symbol that follows, with the clause that first derived it, in linear time.

    The order is breadth first, so each symbol comes after its premises and has a shortest proof.
    """
    known: dict[str, Clause | None] = dict.fromkeys(given)
    if not known and all(clause.body for clause in clauses):
        return known
    missing = [len(clause.body) for clause in clauses]
    waiting = defaultdict(list)
    for number, clause in enumerate(clauses):
        for symbol in clause.body:
            waiting[symbol].append(number)
        if not clause.body:
            known.setdefault(clause.head, clause)
    queue = list(known)
    for symbol in queue:
        for number in waiting.get(symbol, ()):
            missing[number] -= 1
            if not missing[number] and (clause := clauses[number]).head not in known:
                known[clause.head] = clause
                queue.append(clause.head)
    return known


def below(index: Index) -> Callable[[str], list[str]]:
    """The dependency graph of clauses indexed by head."""
    return lambda head: [symbol for clause in index.get(head, ()) for symbol in clause.body]


def components(roots: Iterable[T], successors: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """The strongly connected components that the roots reach, each after those it reaches.

    Tarjan's algorithm, with a stack of its own so that a long chain cannot overflow Python's.
    """
    low: dict[T, float] = {}
    unplaced: list[T] = []
    for root in roots:
        if root in low:
            continue
        low[root] = 0
        unplaced.append(root)
        path = [(root, 0, iter(successors(root)))]
        while path:
            node, position, onward = path[-1]
            for other in onward:
                if other not in low:
                    low[other] = len(unplaced)
                    path.append((other, len(unplaced), iter(successors(other))))
                    unplaced.append(other)
                    break
                if low[other] < low[node]:
                    low[node] = low[other]
            else:
                path.pop()
                if low[node] < position:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                component = unplaced[position:]
                del unplaced[position:]
                for member in component:
                    low[member] = float("inf")
                yield component


def reachable(roots: Iterable[T], successors: Callable[[T], Iterable[T]]) -> list[T]:
    """The roots and all they reach; cycles aside, each comes after what it reaches."""
    found: list[T] = []
    met: set[T] = set()
    path: list[T] = []
    untried = [iter(roots)]
    while untried:
        for node in untried[-1]:
            if node not in met:
                met.add(node)
                if onward := successors(node):
                    path.append(node)
                    untried.append(iter(onward))
                    break
                found.append(node)
        else:
            untried.pop()
            if path:
                found.append(path.pop())
    return found


def needed(index: Index, roots: Iterable[str]) -> list[Clause]:
    """The clauses that the roots depend on."""
    return [clause for head in reachable(roots, below(index)) for clause in index.get(head, ())]
