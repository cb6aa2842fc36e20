"""Binding roles: a plan with whoever was seen in its parts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from abduce.logic.rules import Literal
from abduce.plans.unfolding import Branch, Node, Reading, Route
from abduce.terms import (
    Atom,
    Binding,
    Term,
    Var,
    args_of,
    instance,
    name_of,
    plain,
    renamed,
    substitute,
    text,
    unify,
    variables,
)

MOST_TRIES = 5_000  # in fitting observed actions to the steps of one plan

# Evidence in time order: a step of the plan, an action outside it, or an observed state.
History = tuple[Node | Atom | Literal, ...]


def branches(route: Route) -> list[Branch]:
    return [part for part in route if isinstance(part, Branch)]


def actions(route: Route) -> list[Node]:
    return [part for part in route if isinstance(part, Node)]


def enter(entered: Iterable[Branch], binding: dict[Var, Term]) -> bool:
    """Extend the binding so that each branch's head fits its call."""
    return all(unify(a, b, binding) for branch in entered for a, b in branch.equal)


def distinct(roles: Iterable[tuple[Term, ...]], binding: Binding) -> bool:
    return all(len({substitute(role, binding) for role in cast}) == len(cast) for cast in roles)


@dataclass(frozen=True, eq=False)
class Cast:
    root: Node
    route: Route
    binding: Binding
    done: History = ()
    doing: tuple[Node | Atom, ...] = ()
    unseen: frozenset[Node] = frozenset()  # steps known to have happened unseen
    failed: frozenset[Node] = frozenset()
    waiting: frozenset[Branch] = frozenset()  # each `without` whose time is not yet up

    @cached_property
    def steps(self) -> list[Node]:
        return actions(self.route)

    @cached_property
    def statuses(self) -> dict[Node, str]:
        """Steps before one that was seen must have happened unseen."""
        statuses: dict[Node, str] = {}
        begun: list[Node] = []
        seen = {entry for entry in (*self.done, *self.doing) if isinstance(entry, Node)}
        for step in reversed(self.steps):
            over = any(self.precedes(step, later) for later in begun)
            if step in self.unseen:
                statuses[step] = "assumed"
            elif step in seen:
                statuses[step] = "doing" if step in self.doing and not over else "observed"
            else:
                statuses[step] = "assumed" if over else "expected"
            if statuses[step] != "expected" and not over:
                begun.append(step)
        return statuses

    @property
    def unused(self) -> list[Atom]:
        """The actions in the evidence that are not its steps."""
        return [e for e in (*self.done, *self.doing) if not isinstance(e, Node | Literal)]

    @cached_property
    def share(self) -> float:
        """The prior of its choices."""
        return math.prod(branch.method.share for branch in branches(self.route))

    @property
    def conditions(self) -> list[Reading]:
        return [condition for branch in branches(self.route) for condition in branch.conditions]

    def count(self, label: Term) -> int | None:
        """Of the actions of the step with that label."""
        nodes = (part.node if isinstance(part, Branch) else part for part in self.route)
        node = next((n for n in nodes if isinstance(n, Node) and label in n.labels), None)
        return None if node is None else sum(step.within(node) for step in self.steps)

    @property
    def absences(self) -> list[Branch]:
        return [branch for branch in branches(self.route) if branch.method.absence]

    @cached_property
    def ordered(self) -> bool:
        return all(branch.method.after is None for branch in branches(self.route))

    def precedes(self, first: Node, second: Node) -> bool:
        return first.position < second.position if self.ordered else first.precedes(second)

    @cached_property
    def _placeholders(self) -> Binding:
        """Unbound variables of one name are told apart by a number."""
        atoms = [self.root.atom, *(step.atom for step in self.steps)]
        seen: Counter[str] = Counter()
        names: dict[Var, Term] = {}
        for variable in variables(*(instance(atom, self.binding) for atom in atoms)):
            seen[variable.name] += variable.name != "_"
            if seen[variable.name] > 1:
                names[variable] = Var(f"{variable.name}_{seen[variable.name]}")
        return names

    def show(self, atom: Atom) -> str:
        return text(renamed(instance(atom, self.binding), self._placeholders))

    @property
    def args(self) -> tuple[str | None, ...]:
        return arguments(self.root, self.binding)


def arguments(node: Node, binding: Binding) -> tuple[str | None, ...]:
    args = [substitute(arg, binding) for arg in args_of(node.atom)]
    return tuple(None if isinstance(arg, Var) else plain(arg) for arg in args)


@dataclass(frozen=True, slots=True)
class Fit:
    binding: Binding
    steps: tuple[Node | None, ...]  # the step that each observed action is, if any
    sure: bool  # False if the search for a better fit was cut short

    @property
    def score(self) -> tuple[int, bool]:
        """How many observed actions it uses, and whether they come in the order given."""
        steps = [step for step in self.steps if step]
        return len(steps), not any(b.precedes(a) for a, b in combinations(steps, 2))


def fit(
    route: Route, start: Binding, seen: Sequence[Atom], allowed: Callable[[Binding], bool]
) -> Fit | None:
    """Make as many observed actions as possible steps of the plan, each the earliest it can be.

    They keep their order unless more fit without. None if the plan cannot be cast at all.
    """
    steps, entered = actions(route), branches(route)
    roles = [branch.roles for branch in entered if branch.roles]
    binding = dict(start)
    if not (enter(entered, binding) and distinct(roles, binding) and allowed(binding)):
        return None
    steps = [step for step in steps if step.call.success is not False]
    options = [[s for s in steps if name_of(s.atom) == name_of(atom)] for atom in seen]
    most = (Counter(name_of(step.atom) for step in steps) & Counter(map(name_of, seen))).total()

    def search(best: Fit, in_order: bool) -> Fit:
        record = best.score[0]
        stack: list[tuple[int, Binding, tuple[Node | None, ...]]] = [(0, binding, ())]
        for _ in range(MOST_TRIES):
            if not stack or record == most:
                return best
            used, bound, taken = stack.pop()
            if used + sum(map(bool, options[len(taken) :])) <= record:
                continue
            if len(taken) == len(seen):
                if allowed(bound):
                    best, record = Fit(bound, taken, best.sure), used
                continue
            stack.append((used, bound, (*taken, None)))
            earlier = [step for step in taken if step] if in_order else []
            for step in reversed(options[len(taken)]):
                if any(map(step.precedes, earlier)):
                    continue
                extended = dict(bound)
                fits = step not in taken and unify(step.atom, seen[len(taken)], extended)
                if fits and distinct(roles, extended):
                    stack.append((used + 1, extended, (*taken, step)))
        return replace(best, sure=False)

    return search(search(Fit(binding, (None,) * len(seen), True), in_order=True), in_order=False)
