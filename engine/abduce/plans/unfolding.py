"""The places in a tactic, unfolded as far as somebody has needed them.

A `Node` is one occurrence of a step, and a `Branch` is one method used there. What is left of a
tactic after an action is fixed by the action's node, so a node is also the residual clause: it
exists once, and whatever is worked out from it can be kept with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from abduce.language.syntax import Action
from abduce.logic.rules import Literal
from abduce.logic.theory import reachable
from abduce.plans.methods import Call, Method, Task
from abduce.terms import Binding, Term, Var, args_of, rename, renamed, text, variables


class Node:
    """Its atom is written in the variables of the whole tactic."""

    def __init__(self, call: Call, parent: Branch | None = None, index: int = 0) -> None:
        self.call, self.parent, self.index = call, parent, index
        self.names: Binding = parent.names if parent else {}
        self.atom = renamed(call.atom, self.names)
        self.labels = tuple(self.names[label] for label in call.labels)
        self.position: tuple[int, ...] = (*parent.position, index) if parent else ()
        self.root: Node = parent.node.root if parent else self

    @property
    def action(self) -> Action:
        assert isinstance(self.call.target, Action)
        return self.call.target

    @cached_property
    def branches(self) -> tuple[Branch, ...]:
        """Empty for an action."""
        target = self.call.target
        methods = target.methods if isinstance(target, Task) else []
        return tuple(Branch(self, method, n) for n, method in enumerate(methods))

    @cached_property
    def symbol(self) -> str:
        return f"{text(self.atom)}@{'.'.join(str(n + 1) for n in self.position)}"

    @cached_property
    def timed(self) -> bool:
        """Whether some `within` in it counts from the start of the step before."""

        def inside(call: Call) -> list[Call]:
            methods = call.target.methods if isinstance(call.target, Task) else []
            return [part for method in methods for part in method.calls]

        calls = reachable([self.call], inside)
        return any(deadline.label is None for call in calls for deadline in call.deadlines)

    def upwards(self) -> Iterator[Node]:
        """This node, and those that it is a part of."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent.node if node.parent else None

    def within(self, other: Node | Branch) -> bool:
        return self.position[: len(other.position)] == other.position

    @property
    def recursion(self) -> int:
        """How many of the nodes above it do the same task."""
        return sum(node.call.target is self.call.target for node in self.upwards()) - 1

    def remainder(self) -> list[Node | Leave]:
        """What is left to do after this action, in order. For a root, that is all of it."""
        left: list[Node | Leave] = [] if self.parent else [self]
        for node in self.upwards():
            if node.parent:
                left += node.parent.parts[node.index + 1 :]
        return left


class Branch:
    def __init__(self, node: Node, method: Method, index: int) -> None:
        self.node, self.method = node, method
        self.position = (*node.position, index)
        fresh: dict[Var, Term] = {v: Var(v.name, (v.scope, self)) for v in method.fresh}
        self.equal: list[tuple[Term, Term]] = []  # what must be equal for this method to apply
        if method.head is None:
            self.names: Binding = {**node.names, **fresh}
        else:
            self.names = fresh
            earlier: set[Var] = set()
            for parameter, argument in zip(args_of(method.head), args_of(node.atom), strict=True):
                if isinstance(parameter, Var) and parameter not in earlier:
                    fresh[parameter] = argument
                else:
                    self.equal.append((rename(parameter, fresh), argument))
                earlier.update(variables(parameter))
        self.roles = tuple(self.names[role] for role in method.roles)
        self.choice = method.choice and renamed(method.choice, self.names)
        self.conditions = tuple(
            c._replace(formula=rename(c.formula, self.names)) for c in method.conditions
        )
        self.effects = tuple(
            e._replace(state=Literal(renamed(e.state.atom, self.names), e.state.holds))
            for e in method.effects
        )

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return tuple(Node(call, self, n) for n, call in enumerate(self.method.calls))

    @cached_property
    def parts(self) -> tuple[Node | Leave, ...]:
        return *self.children, Leave(self)

    @cached_property
    def symbol(self) -> str:
        return f"{text(self.choice or 'only')}@{'.'.join(str(n + 1) for n in self.position)}"


class Leave(NamedTuple):
    branch: Branch


# A way through a tactic, or part of one: branches entered, actions, and branches left.
Route: TypeAlias = tuple[Branch | Node | Leave, ...]
