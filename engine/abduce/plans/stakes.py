"""What a part of a tactic could be worth at most, without assessing any plan."""

from __future__ import annotations

from collections.abc import Iterable

from abduce.language.syntax import Action, Effect, Library
from abduce.plans.methods import Method, Task
from abduce.terms import Signature, signature, variables

UNBOUNDED = 1e30


class Stakes:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._derived = ("utility", 2) in library.program.predicates
        self._ranges: dict[Signature, tuple[float, float]] = {}  # the largest gain and loss
        for atom, value, _ in library.program.utilities:
            gain, loss = self._ranges.get(signature(atom), (0.0, 0.0))
            self._ranges[signature(atom)] = max(gain, value), max(loss, -value)
        self._tasks: dict[Task, tuple[float, float]] = {}
        self._required: dict[Task, frozenset[Signature]] = {}

    def pays(self, predicate: Signature) -> bool:
        """Whether such a state could have a utility."""
        return self._derived or predicate in self._ranges

    def required(self, task: Task) -> frozenset[Signature]:
        """The states that its actions require, or that its conditions read."""
        if task not in self._required:
            states = (s for name in task.actions for s in self._library.actions[name].requires)
            read = (
                p for method in task.reach for test in method.conditions for p in test.predicates
            )
            self._required[task] = frozenset([*(signature(s.atom) for s in states), *read])
        return self._required[task]

    def most(self, parts: Iterable[Task | Action | Method]) -> float:
        """What these bring can be of no greater size. Of a method, only its own effects count."""
        sizes = [self._task(p) if isinstance(p, Task) else self._once(p.effects) for p in parts]
        return max(sum(gain for gain, _ in sizes), sum(loss for _, loss in sizes))

    def _once(self, effects: Iterable[Effect]) -> tuple[float, float]:
        gains = losses = 0.0
        for (atom, holds), probability, _ in effects:
            gain, loss = self._ranges.get(signature(atom), (0.0, 0.0))
            if self._derived:
                gain = loss = UNBOUNDED
            gains, losses = gains + holds * probability * gain, losses + holds * probability * loss
        return gains, losses

    def _task(self, task: Task) -> tuple[float, float]:
        """A state comes about at most once, but one with a variable may do so for any number."""
        if task not in self._tasks:
            owners: list[Method | Action] = [
                *task.reach,
                *map(self._library.actions.__getitem__, task.actions),
            ]
            effects = {effect.state: effect for owner in owners for effect in owner.effects}
            self._tasks[task] = self._once(
                effect._replace(probability=UNBOUNDED if variables(state.atom) else 1.0)
                for state, effect in effects.items()
            )
        return self._tasks[task]
