"""The ways in which events can fall short of a tactic, in words and with the actual values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from abduce.errors import Error, Span
from abduce.language.formulas import conjuncts, duration
from abduce.language.syntax import Condition
from abduce.logic.arithmetic import compute
from abduce.plans.conditions import is_local
from abduce.plans.methods import UNTIL
from abduce.plans.verdicts import Field, Test
from abduce.recognition.events import Event
from abduce.recognition.guards import Absent, Check, Guard, InTime, Read, value_of
from abduce.recognition.world import World
from abduce.terms import COMPARISONS, Struct, Term, Var, name_of, number, subterms, text, variables

# How far each kind of fault takes events from a tactic. A number that is out adds up to 0.5.
DISTANCES = {
    "belief": 0.0,
    "condition": 0.5,
    "time": 0.5,
    "between": 1.0,
    "failed": 1.0,
    "episode": 1.0,
    "role": 1.5,
    "constraint": 1.5,
    "team": 2.0,
    "unseen": 2.0,
    "unfinished": 2.5,
}


class Fault(NamedTuple):
    kind: str  # a key of DISTANCES
    span: Span
    words: str | Callable[[], str]  # Few faults are ever shown, so costly words can wait.
    margin: float = 0.0  # by how much a number is out, from 0 to 1
    part: Test | None = None  # of a condition

    @property
    def message(self) -> str:
        return self.words if isinstance(self.words, str) else self.words()

    @property
    def distance(self) -> float:
        return DISTANCES[self.kind] + self.margin / 2


def of_guard(guard: Guard, step: Span, events: Sequence[Event], world: World) -> Iterator[Fault]:
    """Why its verdict is false, or for a `without … for` that is left waiting, not true."""
    if isinstance(guard, Check):
        yield from _of_condition(guard, events, world)
    elif isinstance(guard, InTime):
        yield _late(guard, events, world)
    elif isinstance(guard, Absent):
        yield _not_absent(guard, events, world)
    else:
        yield Fault("constraint", step, "with this step, the steps break a constraint")


def shown(event: Event) -> str:
    args = tuple(Var("_") if arg is None else arg for arg in event.args)
    atom = Struct(str(event.action), args) if args else str(event.action)
    return text(atom) + " (inferred)" * bool(event.why)


def _margin(one: float, other: float) -> float:
    return abs(one - other) / (abs(one - other) + min(abs(one), abs(other)) + 1)


def _late(guard: InTime, events: Sequence[Event], world: World) -> Fault:
    time = events[guard.step].time if guard.step < len(events) else world.now
    limit = guard.bounds[0][1]
    taken = (time or 0) - guard.deadline(events) + limit
    return Fault("time", guard.span, f"it took {duration(taken)}", _margin(taken, limit))


def _not_absent(guard: Absent, events: Sequence[Event], world: World) -> Fault:
    since = world.first - 1 if guard.since is None else events[guard.since.event].order
    due = guard.due(events, world)
    for barred in guard.barred:
        for event in reversed(list(world.since(name_of(barred.atom), since))):
            timely = event and (due is None or event.time is None or event.time <= due)
            if event and timely and barred.fits(event, events, world):
                what = f"{shown(event)} came in between, as event {event.index + 1}"
                return Fault("between", guard.span, what)
    now = events[guard.until].time if guard.until < len(events) else world.now
    if due is None or now is None or guard.window is None:
        return Fault("time", guard.span, "the events have no times to tell by")
    words = f"the wait was over {duration(due - now)} too soon"
    return Fault("time", guard.span, words, _margin(guard.window[1] + now - due, guard.window[1]))


@lru_cache(1024)
def _conjuncts(test: Test) -> list[Test]:
    """Those that share a variable of their own can only be judged together."""

    parts = conjuncts(test.formula)
    linked = [part for part in parts if any(map(is_local, variables(part)))]
    parts = [part for part in parts if part not in linked]
    parts += [Struct(",", tuple(linked))] if len(linked) > 1 else linked
    return [Test(Condition(part, test.chance, test.span)) for part in parts]


def _of_condition(check: Check, events: Sequence[Event], world: World) -> Iterator[Fault]:
    read = dict(zip(check.test.slots, (value_of(s, events) for s in check.slots), strict=True))
    mirrored = any(isinstance(slot, Read) and slot.about is not None for slot in check.slots)
    for part in _conjuncts(check.test):
        values = [read[slot] for slot in part.slots]
        if part.verdict(values.copy(), world.facts) is False:
            yield _false(part, {term: read[slot] for term, slot in _inputs(part).items()}, mirrored)


@lru_cache(1024)
def _inputs(test: Test) -> dict[Term, Var | Field]:
    """Each field and role that it reads, with its slot."""
    named = (
        t
        for t in subterms(test.formula)
        if (isinstance(t, Struct) and t.name == ".") or t in test.slots
    )
    return {term: Test(Condition(term, 1, test.span)).slots[0] for term in named}


def _false(part: Test, values: Mapping[Term, Any], mirrored: bool) -> Fault:
    sides: list[Term] = []
    if isinstance(part.formula, Struct) and part.formula.name in COMPARISONS:
        with suppress(Error):
            known = {term: value for term, value in values.items() if value is not None}
            sides = [compute(_replaced(side, known), part.span, True) for side in part.formula.args]

    def words() -> str:
        names = {term: Var(_written(term)) for term in values}
        said = f"`{text(_replaced(part.formula, names))}` is false"
        if sides and isinstance(part.formula, Struct) and not values.keys() & {*part.formula.args}:
            said += f": it is {_value(sides[0])} {part.formula.name} {_value(sides[1])}"
        given = ", ".join(f"{names[term].name} = {_value(v)}" for term, v in values.items())
        return said + f", with {given}" * bool(given) + " (mirrored)" * mirrored

    match sides:
        case [int() | float() as left, int() | float() as right]:
            return Fault("condition", part.span, words, _margin(left, right), part)
    return Fault("condition", part.span, words, 1.0, part)


def _replaced(term: Term, new: Mapping[Term, Term]) -> Term:
    if term in new or not isinstance(term, Struct):
        return new.get(term, term)
    return Struct(term.name, tuple(_replaced(arg, new) for arg in term.args))


def _written(term: Term) -> str:
    """A variable, or a field as it is read: `passes.last.x`."""
    path = term.args if isinstance(term, Struct) else (term,)
    return ".".join(
        p.name if isinstance(p, Var) else str(p).replace(UNTIL, "end_time") for p in path
    )


def _value(value: Term | None) -> str:
    return (
        "unknown"
        if value is None
        else text(number(round(value, 3)) if isinstance(value, float) else value)
    )
