"""What a match asks of its events. A guard is the same whoever plays; its verdict is not."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from abduce.errors import Span
from abduce.plans.unfolding import Branch
from abduce.plans.verdicts import Field, Test, Verdict
from abduce.recognition.events import Event
from abduce.recognition.values import Someone, real
from abduce.terms import Atom, Term, Var, args_of, name_of, substitute, unify

if TYPE_CHECKING:
    from abduce.recognition.world import World

SLACK = 1e-9  # seconds, so that 5.1 is within 4 s of 1.1
Events: TypeAlias = Sequence[Event]
Bounds: TypeAlias = tuple[tuple[Someone, float], ...]  # no later than so long after each event


class Read(NamedTuple):
    """A field of one of the match's events."""

    event: Someone
    name: str
    about: float | None


# What a condition reads: a field or a term if it is settled, with None for an unknown value.
Slot: TypeAlias = Read | Field | Term | None


def value_of(slot: Slot, events: Events, other: Event | None = None) -> Any:
    """A `Field` is of the `other` event, if there is one."""
    if type(slot) is Read:
        value = events[slot.event.event].field(slot.name)
    elif type(slot) is Field:
        value = other.field(slot.name) if other else None
    else:
        return None if type(slot) is Var else real(slot, events)
    return (
        2 * slot.about - value
        if slot.about is not None and isinstance(value, int | float)
        else value
    )


class Check(NamedTuple):
    """A `where`."""

    test: Test
    slots: tuple[Slot, ...]

    @property
    def span(self) -> Span:
        return self.test.span

    def verdict(self, events: Events, world: World, other: Event | None = None) -> Verdict:
        return self.test.verdict([value_of(s, events, other) for s in self.slots], world.facts)


class InTime(NamedTuple):
    """A `within`, for a step that may be still to come."""

    step: int
    bounds: Bounds
    exact: bool  # False if it counts from a step that was missed
    span: Span
    field: str = "time"  # of the events that it counts from

    def deadline(self, events: Events) -> float:
        deadline = math.inf
        for since, seconds in self.bounds:
            event = events[since.event]
            time = event.time if self.field == "time" else event.field(self.field)
            if isinstance(time, (float, int)) and time + seconds < deadline:
                deadline = time + seconds
        return deadline

    def verdict(self, events: Events, world: World) -> Verdict:
        time = events[self.step].time if self.step < len(events) else None
        now, deadline = world.now if time is None else time, self.deadline(events)
        if now is not None and now > deadline + SLACK:
            return False
        return (self.exact and time is not None and deadline < math.inf) or None


class Barred(NamedTuple):
    atom: Atom  # A bare name bars the action whatever its arguments.
    success: bool | None
    own: bool  # by the team of the match's first event, or else by another
    checks: tuple[Check, ...] = ()

    def fits(self, event: Event, events: Events, world: World) -> Verdict:
        team = events[0].team
        sure = (event.team is None) == (team is None)
        if (sure and (event.team == team) != self.own) or self.success == (not event.success):
            return False
        binding: dict[Var, Term] = {}
        for pattern, value in zip(args_of(self.atom), event.args, strict=False):
            if value is None:
                sure &= type(pattern) is Var
            elif not unify(real(pattern, events), value, binding):
                return False
        for test, slots in self.checks:
            known = tuple(substitute(s, binding) if type(s) is Var else s for s in slots)
            if (verdict := Check(test, known).verdict(events, world, event)) is False:
                return False
            sure &= bool(verdict)
        return sure or None


class Absent(NamedTuple):
    """A `without`, or a `next`. It is unknown while its time is not yet up."""

    barred: tuple[Barred, ...]
    since: Someone | None  # None for the start of the episode
    until: int  # the event that ends the wait, which may be still to come
    span: Span
    window: tuple[float, float] | None = None  # of a `for`, in seconds after `since`
    branch: Branch | None = None

    def due(self, events: Events, world: World) -> float | None:
        start = world.began if self.since is None else events[self.since.event].time
        return None if start is None or self.window is None else start + self.window[1]

    def verdict(self, events: Events, world: World) -> Verdict:
        if any(self.breaches(events, world)):
            return False
        if self.window is None:
            return True
        over, due = self.until < len(events), self.due(events, world)
        now = events[self.until].time if over else world.now
        if due is None or now is None:
            return None
        return now >= due - SLACK or (False if over else None)

    def breaches(self, events: Events, world: World) -> Iterator[Verdict]:
        """For each event in its time, whether it is a barred one."""
        since = world.first - 1 if self.since is None else events[self.since.event].order
        due = self.due(events, world)
        for barred in self.barred:
            for event in world.since(name_of(barred.atom), since):
                yield event is None or (
                    self._covers(event, due) and barred.fits(event, events, world)
                )

    def _covers(self, event: Event, due: float | None) -> bool:
        if due is None or event.time is None or self.window is None:
            return True
        return due - self.window[1] + self.window[0] <= event.time <= due


class Clear(NamedTuple):
    """A `without` rests on no unknown value. Otherwise it is assumed, and this is unknown."""

    absent: Absent

    def verdict(self, events: Events, world: World) -> Verdict:
        return None not in self.absent.breaches(events, world) or None


class Consistent(NamedTuple):
    """The steps so far violate no constraint."""

    atoms: frozenset[Atom]

    def verdict(self, events: Events, world: World) -> Verdict:
        return world.planner.consistent([real(atom, events) for atom in self.atoms], frozenset())


Guard: TypeAlias = Check | InTime | Absent | Clear | Consistent
Judge: TypeAlias = Callable[[Guard], Verdict]
