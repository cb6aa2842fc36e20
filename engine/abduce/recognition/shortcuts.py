"""Guards as plain functions, for those that are asked again and again."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from abduce.plans.expressions import Access
from abduce.plans.verdicts import Compiled, Field, Reading, Verdict
from abduce.recognition.guards import (
    SLACK,
    Absent,
    Check,
    Events,
    Guard,
    InTime,
    Read,
    Slot,
    value_of,
)
from abduce.terms import Var, name_of

if TYPE_CHECKING:
    from abduce.recognition.world import World

Ask: TypeAlias = Callable[[Events, "World"], Verdict]


@lru_cache(4096)
def asker(guard: Guard) -> Ask:
    """What gives the guard's verdict soonest."""
    if type(guard) is Check and "verdict" not in vars(guard.test):  # Fitting puts in its own.
        names: dict[str, Any] = {"value_of": value_of}
        for n, slot in enumerate(guard.slots):
            names |= {f"slot{n}": slot, f"field{n}": type(slot) is Read and slot.name}
        return compiled(guard).function(names)
    if type(guard) is InTime and guard.exact and len(guard.bounds) == 1:
        return _limit(guard)
    return (type(guard) is Absent and _absence(guard)) or guard.verdict


def compiled(check: Check) -> Compiled:
    slots = tuple(_access(slot, n) for n, slot in enumerate(check.slots))
    return check.test.compiled(Reading("events, world", slots, "world.facts"))


def _access(slot: Slot, n: int) -> Access | None:
    if slot is None or type(slot) in (Field, Var):
        return None
    value = f"value_of(slot{n}, events)"
    if type(slot) is Read and slot.about is None:
        return Access(value, f"events[{slot.event.event:d}].record.get(field{n})")
    return Access(value)


def _limit(limit: InTime) -> Ask:
    ((since, seconds),), step = limit.bounds, limit.step
    first = since.event

    def ask(events: Events, world: World) -> Verdict:
        start, seen = events[first].time, step < len(events)
        time = events[step].time if seen else world.now
        if start is None or time is None:
            return limit.verdict(events, world)
        return time <= start + seconds + SLACK and (seen or None)

    return ask


def _absence(absent: Absent) -> Ask | None:
    """For a `next`, or a `without` of one action and no time."""
    if absent.since is None or absent.window or len(absent.barred) != 1:
        return None
    (barred,), since = absent.barred, absent.since.event
    action = name_of(barred.atom)

    def ask(events: Events, world: World) -> bool:
        for event in world.since(action, events[since].order):
            if not event or barred.fits(event, events, world):
                return False
        return True

    return ask
