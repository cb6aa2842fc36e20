"""Tactics as Horn clauses over their roles: `head(Roles) :- choice, step, …, step`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from abduce.errors import Span
from abduce.language.syntax import (
    Action,
    Effect,
    Mirror,
)
from abduce.logic.theory import reachable
from abduce.plans.verdicts import Test
from abduce.terms import Atom, Var, name_of

IN_TIME = 0.5  # how often a stray event meets a `within` or a `during`
UNTIL = "#until"  # the field that is an event's `end_time`, or else its `time`


class Deadline(NamedTuple):
    seconds: float
    label: Var | None  # counted from this step's start, or else from the previous step's
    span: Span


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    atom: Atom
    target: Action | Task
    span: Span
    labels: tuple[Var, ...] = ()
    next: bool = False
    deadlines: tuple[Deadline, ...] = ()
    success: bool | None = True  # what its event's must be; None for either
    opponent: bool = False
    during: Var | None = None
    passable: bool = False  # It is `during` a step that another follows, so it may be missed.

    @property
    def actions(self) -> Collection[str]:
        return self.target.actions if isinstance(self.target, Task) else (name_of(self.atom),)


class Absence(NamedTuple):
    """No event may fit one of these calls and the conditions that go with it."""

    barred: tuple[tuple[Call, tuple[Test, ...]], ...]
    seconds: float | None


@dataclass(frozen=True, slots=True, eq=False)
class Method:
    """One clause. Without a head of its own, it sees the variables of the clause that calls it."""

    calls: tuple[Call, ...]
    span: Span
    head: Atom | None = None
    choice: Atom | None = None  # the assumption that sets it apart from its task's other methods
    share: float = 1.0
    fresh: tuple[Var, ...] = ()  # variables that are new each time it is used
    roles: tuple[Var, ...] = ()
    conditions: tuple[Test, ...] = ()
    effects: tuple[Effect, ...] = ()
    after: tuple[frozenset[int], ...] | None = None  # if not all in order: each call's forerunners
    types: tuple[tuple[Var, str], ...] = ()
    mirror: Mirror | None = None
    absence: Absence | None = None


@dataclass(eq=False)
class Task:
    head: Atom
    methods: list[Method] = field(default_factory=list)
    shortest: Method | None = None  # Taking it at every turn is sure to end.

    @cached_property
    def reach(self) -> list[Method]:
        """Its methods, and those of all tasks inside it."""

        def inside(task: Task) -> list[Task]:
            calls = (call for method in task.methods for call in method.calls)
            return [call.target for call in calls if isinstance(call.target, Task)]

        return [method for task in reachable([self], inside) for method in task.methods]

    @cached_property
    def actions(self) -> frozenset[str]:
        calls = (call for method in self.reach for call in method.calls)
        return frozenset(name_of(c.atom) for c in calls if isinstance(c.target, Action))


@dataclass(frozen=True, eq=False)
class Tactic:
    call: Call
    task: Task
    prior: float
    overlapping: bool
    spans: int
