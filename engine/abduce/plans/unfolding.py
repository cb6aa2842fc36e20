"""The places in a tactic, unfolded as far as somebody has needed them.

A `Node` is one occurrence of a step, and a `Branch` is one method used there. Each exists once, so
whatever is worked out from it can be kept with it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from abduce.language.syntax import Action, Effect, Mirror
from abduce.logic.rules import Literal
from abduce.plans.methods import Call, Method, Task
from abduce.plans.verdicts import Field, Test
from abduce.terms import Atom, Binding, Term, Var, args_of, rename, renamed, text, variables


class Node:
    """Its atom is written in the variables of the whole tactic."""

    __slots__ = (
        "_ways",
        "atom",
        "call",
        "index",
        "labels",
        "names",
        "opponent",
        "parent",
        "position",
        "root",
    )

    def __init__(self, call: Call, parent: Branch | None = None, index: int = 0) -> None:
        self.call, self.parent, self.index = call, parent, index
        self.names: Binding = parent.names if parent else {}
        self.atom = renamed(call.atom, self.names)
        self.labels = tuple([self.names.get(label, label) for label in call.labels])
        self.position: tuple[int, ...] = (*parent.position, index) if parent else ()
        self.root: Node = parent.node.root if parent else self
        self.opponent: bool = call.opponent != bool(parent and parent.node.opponent)
        self._ways: dict[tuple[int, bool], Branch] = {}

    @property
    def action(self) -> Action:
        assert isinstance(self.call.target, Action)
        return self.call.target

    @property
    def is_action(self) -> bool:
        return isinstance(self.call.target, Action)

    def way(self, index: int, mirrored: bool = False) -> Branch:
        key = index, mirrored
        # Threads that race here must end up with one branch.
        return self._ways.get(key) or self._ways.setdefault(key, Branch(self, index, mirrored))

    @property
    def branches(self) -> list[Branch]:
        """Empty for an action. A mirror image is the same plan, so it is not among them."""
        target = self.call.target
        return list(map(self.way, range(len(target.methods)))) if isinstance(target, Task) else []

    @property
    def symbol(self) -> str:
        return _symbol(self.atom, self.position)

    def upwards(self) -> Iterator[Node]:
        """This node, and those that it is a part of."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent.node if node.parent else None

    def within(self, other: Node | Branch) -> bool:
        return self.position[: len(other.position)] == other.position

    def precedes(self, other: Node) -> bool:
        """Whether it must be over before the other begins."""
        if self.position >= other.position or other.within(self):
            return False
        last = next(n for n in other.upwards() if n.parent and self.within(n.parent.node))
        assert last.parent
        after = last.parent.method.after
        return after is None or self.position[len(last.position) - 1] in after[last.index]

    @property
    def recursion(self) -> int:
        """How many of the nodes above it do the same task."""
        return sum(node.call.target is self.call.target for node in self.upwards()) - 1


class Reading(NamedTuple):
    """A condition, and what it reads here."""

    test: Test
    slots: tuple[Term | Field, ...]


class Branch:
    __slots__ = (
        "children",
        "conditions",
        "equal",
        "method",
        "mirrors",
        "names",
        "node",
        "position",
        "roles",
    )

    def __init__(self, node: Node, index: int, mirrored: bool) -> None:
        assert isinstance(node.call.target, Task)
        self.node = node
        self.method: Method = node.call.target.methods[index]
        self.position = (*node.position, index)
        method = self.method
        self.mirrors: tuple[Mirror, ...] = node.parent.mirrors if node.parent else ()
        if mirrored and method.mirror:
            self.mirrors += (method.mirror,)
        fresh: dict[Var, Term] = {v: Var(v.name, (v.scope, self)) for v in method.fresh}
        self.equal: list[tuple[Term, Term]] = []  # what must be equal for this method to apply
        if method.head is None:
            self.names: Binding = {**node.names, **fresh} if fresh else node.names
        else:
            self.names = fresh
            earlier: set[Var] = set()
            for parameter, argument in zip(args_of(method.head), args_of(node.atom), strict=True):
                if isinstance(parameter, Var) and parameter not in earlier:
                    fresh[parameter] = argument
                    earlier.add(parameter)
                else:
                    self.equal.append((rename(parameter, fresh), argument))
                    earlier.update(variables(parameter))
        self.roles = tuple([self.names[role] for role in method.roles])
        self.conditions = tuple(map(self.reading, method.conditions))
        self.children = tuple([Node(call, self, n) for n, call in enumerate(method.calls)])

    def reading(self, test: Test) -> Reading:
        return Reading(test, tuple(map(self._slot, test.slots)))

    def _slot(self, slot: Var | Field) -> Term | Field:
        if isinstance(slot, Var):
            return self.names[slot]
        label, about = self.names[slot.label], None
        assert isinstance(label, Var)
        for mirror in self.mirrors:
            if slot.name in mirror.fields:
                about = mirror.about if about is None else None
        return Field(label, slot.part, slot.name, about)

    @property
    def choice(self) -> Atom | None:
        return self.method.choice and renamed(self.method.choice, self.names)

    @property
    def types(self) -> list[tuple[Term, str]]:
        return [(self.names[variable], name) for variable, name in self.method.types]

    @property
    def effects(self) -> list[Effect]:
        return [
            e._replace(state=Literal(renamed(e.state.atom, self.names), e.state.holds))
            for e in self.method.effects
        ]

    @property
    def symbol(self) -> str:
        return _symbol(self.choice or "only", self.position)


def _symbol(term: Term, position: tuple[int, ...]) -> str:
    return f"{text(term)}@{'.'.join(str(n + 1) for n in position)}"


class Leave(NamedTuple):
    branch: Branch


# A way through a tactic, or part of one: branches entered, actions, and branches left.
Route: TypeAlias = tuple[Branch | Node | Leave, ...]


def route_through(nodes: Iterable[Node], chosen: Collection[Branch]) -> Route:
    """In written order. A node none of whose branches is chosen is left out."""
    ways = {branch.node: branch for branch in chosen}
    route: list[Branch | Node | Leave] = []
    stack: list[Node | Leave] = [*reversed([*nodes])]
    while stack:
        part = stack.pop()
        if isinstance(part, Leave) or part.is_action:
            route.append(part)
        elif branch := ways.get(part):
            route.append(branch)
            stack += (Leave(branch), *reversed(branch.children))
    return tuple(route)
