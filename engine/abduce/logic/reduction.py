"""Making a question small before it is searched.

The theory is conditioned on the observations, sliced to what the goal and the constraints can
reach, and contracted. Assumptions that always go together, or can always stand in for each other,
become one *unit*, which the search treats as a single assumption.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import inf, prod
from typing import NamedTuple

from abduce.logic.question import Question
from abduce.logic.theory import FALSE, Clause, below, by_head, closure, needed, reachable

GOAL = "#goal"
_WIDEST = 16  # comparing what surrounds each member of a body is quadratic in its length

_Bodies = dict[str, set[frozenset[str]]]


class Unit(NamedTuple):
    together: bool  # all of its parts, or else any one
    parts: tuple[str, ...]


@dataclass
class Reduced:
    index: dict[str, list[Clause]]  # no body is empty
    leaves: list[str]  # what the search may assume: units and single assumptions
    singles: dict[str, str]  # the question's assumption behind each that is not a unit
    units: dict[str, Unit] = field(default_factory=dict)  # each after its parts
    settled: bool = False  # the goal follows with nothing assumed

    def of_leaves(
        self,
        single: Callable[[str], int],
        together: Callable[[Iterable[int]], int],
        either: Callable[[Iterable[int]], int],
    ) -> list[int]:
        values = {leaf: single(symbol) for leaf, symbol in self.singles.items()}
        for name, unit in self.units.items():
            values[name] = (together if unit.together else either)(values[p] for p in unit.parts)
        return [values[leaf] for leaf in self.leaves]

    def ways(self) -> list[int]:
        """How many answers each leaf stands for."""
        return self.of_leaves(lambda _: 1, prod, sum)


def reduced(question: Question, merge: bool = True) -> Reduced:
    """The question must be consistent. Its answers are those of the result, with units spread."""
    clauses, given, singles = _one_theory(question)
    known = closure(clauses, given)
    if GOAL in known:
        return Reduced({}, [], {}, settled=True)
    clauses = conditioned(clauses, known)
    sliced = _slice(clauses, singles.keys() - known.keys(), [GOAL])
    leaves = {s for clause in sliced for s in clause.body if s in singles}
    roots = [GOAL, FALSE]
    if any(clause.head == FALSE for clause in clauses):
        sliced = _slice(clauses, leaves, roots)
    index, units = contracted(sliced, roots, leaves, (), merge)
    return Reduced(index, sorted(leaves), singles, units)


def conditioned(clauses: Iterable[Clause], known: Mapping[str, object]) -> list[Clause]:
    """What is left of the clauses once these symbols hold."""
    untouched = known.keys().isdisjoint
    return [
        clause
        if untouched(clause.body)
        else Clause(clause.head, tuple([s for s in clause.body if s not in known]))
        for clause in clauses
        if clause.head not in known and clause.head not in clause.body
    ]


def contracted(
    clauses: Iterable[Clause],
    roots: Sequence[str],
    leaves: set[str],
    fixed: Iterable[str],
    merge: bool = True,
) -> tuple[dict[str, list[Clause]], dict[str, Unit]]:
    """Fewer clauses, in which every symbol that is left holds exactly where it did.

    The roots and the `fixed` symbols stay. In `leaves`, units take the place of their parts.
    """
    bodies: _Bodies = defaultdict(set)
    for head, body, _ in clauses:
        bodies[head].add(frozenset(body))
    units: dict[str, Unit] = {}
    stay = {*roots, *fixed}
    size = inf
    while (left := _size(bodies)) < 0.97 * size:  # To go on for less would take quadratic time.
        size = left
        kept = stay | leaves
        bodies = _inlined(_without_aliases(bodies, kept), kept)
        if merge:
            bodies = _collapsed(bodies, roots, kept, leaves, units)
            for together in (True, False):
                bodies = _merge(bodies, leaves, units, together)
    index = {
        head: [Clause(head, body) for body in sorted(tuple(sorted(b)) for b in bodies[head])]
        for head in bodies
    }
    return {head: index[head] for head in reachable(roots, below(index)) if head in index}, units


def _one_theory(question: Question) -> tuple[list[Clause], list[str], dict[str, str]]:
    """Clauses, facts and assumptions from which both GOAL and FALSE follow as they should."""
    guard = [*question.theory.primes, *(Clause(FALSE, (s,)) for s in question.forbidden)]
    goal = Clause(GOAL, question.goal)
    if not question.tolerant:
        return [*guard, goal], [*question.observed], {s: s for s in question.assumptions}

    # Two copies that share only the assumptions. The primes rely on the constraints, so the copy
    # that sees the observations cannot use them.
    def twin(symbol: str) -> str:
        return symbol if symbol == FALSE else f"#guard {symbol}"

    singles = {f"#assume {s}": s for s in question.assumptions}
    clauses = [goal, *(clause for clause in question.theory.clauses if clause.head != FALSE)]
    clauses += [Clause(twin(head), tuple(map(twin, body))) for head, body, _ in guard]
    clauses += [Clause(head, (leaf,)) for leaf, s in singles.items() for head in (s, twin(s))]
    return clauses, [*question.observed, *map(twin, question.held)], singles


def _slice(clauses: list[Clause], leaves: Iterable[str], roots: list[str]) -> list[Clause]:
    """The clauses that the leaves can fire and that the roots depend on."""
    possible = set(closure(clauses, leaves))
    return needed(by_head(c for c in clauses if possible.issuperset(c.body)), roots)


def _size(bodies: _Bodies) -> int:
    return sum(map(len, chain.from_iterable(bodies.values())))


def _collapsed(
    bodies: _Bodies, roots: Sequence[str], kept: set[str], leaves: set[str], units: dict[str, Unit]
) -> _Bodies:
    """Make a unit of each symbol that has a tree of leaves to itself, in one pass however deep."""
    uses = _uses(bodies)
    private = {leaf for leaf in leaves if uses[leaf] == 1 and leaf not in bodies}
    left = dict(bodies)
    for head in reachable(roots, lambda s: [t for body in bodies.get(s, ()) for t in body]):
        if head in kept or not all(map(private.issuperset, bodies[head])):
            continue
        ways = []
        for body in sorted(map(sorted, left.pop(head))):
            ways.append(_unit(body, True, leaves, units) if len(body) > 1 else body[0])
        _unit(ways, False, leaves, units, head)
        private.update([head] if uses[head] == 1 else [])
    return left


def _unit(
    parts: list[str], together: bool, leaves: set[str], units: dict[str, Unit], name: str = ""
) -> str:
    name = name or f"#unit {len(units)}"
    units[name] = Unit(together, tuple(parts))
    leaves.difference_update(parts)
    leaves.add(name)
    return name


def _uses(bodies: _Bodies) -> Counter[str]:
    return Counter(chain.from_iterable(chain.from_iterable(bodies.values())))


def _only_bodies(bodies: _Bodies, kept: set[str]) -> dict[str, frozenset[str]]:
    return {h: next(iter(b)) for h, b in bodies.items() if len(b) == 1 and h not in kept}


def _without_aliases(bodies: _Bodies, kept: set[str]) -> _Bodies:
    """Remove derived symbols that are only another name for a symbol."""
    aliases = {head: body for head, body in _only_bodies(bodies, kept).items() if len(body) == 1}
    target: dict[str, str] = {}
    for symbol in reachable(aliases, lambda s: aliases.get(s, ())):
        target[symbol] = target[min(aliases[symbol])] if symbol in aliases else symbol
    return _renamed(bodies, target) if target else bodies


def _inlined(bodies: _Bodies, kept: set[str]) -> _Bodies:
    """Remove derived symbols that serve a single clause, where that adds no clauses."""
    only = _only_bodies(bodies, kept)
    uses = _uses(bodies)
    alone = {min(body) for options in bodies.values() for body in options if len(body) == 1}
    once = {head for head in bodies if uses[head] == 1 and head not in kept}
    conjunctions = {head for head in once & only.keys() if len(only[head]) > 1}
    disjunctions = (once & alone) - conjunctions
    contracted: _Bodies = {}
    for head in bodies.keys() - conjunctions - disjunctions:
        contracted[head] = set()
        options = list(bodies[head])
        for body in options:
            if not disjunctions.isdisjoint(body):
                options += bodies[min(body)]
                continue
            if not conjunctions.isdisjoint(body):
                parts = list(body)
                for part in parts:
                    parts += only[part] if part in conjunctions else ()
                body = frozenset(parts) - conjunctions
            if head not in body:
                contracted[head].add(body)
    return contracted


def _renamed(bodies: _Bodies, target: dict[str, str]) -> _Bodies:
    """The same clauses with each symbol's target in its place, and no tautology."""
    moved = {symbol for symbol, other in target.items() if other != symbol}
    renamed: _Bodies = {}
    for head, options in bodies.items():
        if head not in moved:
            every = (
                body if moved.isdisjoint(body) else frozenset([target.get(s, s) for s in body])
                for body in options
            )
            renamed[head] = {body for body in every if head not in body}
    return renamed


def _merge(bodies: _Bodies, leaves: set[str], units: dict[str, Unit], together: bool) -> _Bodies:
    """Make units of the leaves that stand in the same clauses, or in the same surroundings."""
    places: dict[str, set[tuple[str, frozenset[str]]]] = defaultdict(set)
    for head, options in bodies.items():
        for body in options:
            for symbol in leaves.intersection(body):
                if together:
                    places[symbol].add((head, body))
                elif len(body) <= _WIDEST:
                    places[symbol].add((head, body - {symbol}))
                else:
                    places[symbol].add((symbol, body))  # a place that no other leaf shares
    alike = defaultdict(list)
    for symbol, where in places.items():
        if symbol not in bodies:
            alike[frozenset(where)].append(symbol)
    target = {}
    for parts in sorted(sorted(group) for group in alike.values() if len(group) > 1):
        target.update(dict.fromkeys(parts, _unit(parts, together, leaves, units)))
    return _renamed(bodies, target) if target else bodies
