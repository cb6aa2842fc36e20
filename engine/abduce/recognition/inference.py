"""Assuming an action that nobody saw, where the world demands one.

A passed to B, yet A has the ball: something gave it back. The candidates are the actions with that
effect whose requirements could hold, each as likely as it is common and easy to miss.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from abduce.language.syntax import Action
from abduce.logic.rules import Literal
from abduce.recognition.events import Event
from abduce.recognition.world import SURE, Known, World, atom_of
from abduce.terms import Term, Var, args_of, instance, name_of, plain, text, unify, variables

MISREPORTED = 0.001  # the weight of the events' being wrong instead


def unseen(event: Event, world: World) -> Event | None:
    """The action that must have come before this one, if one is likelier than all others."""
    for state in world.index.causes.changes(event).requires:
        known = world.states.get(state.atom)
        against = world.rivals(state.atom) if state.holds and world.exclusive else []
        if known and known.holds == state.holds:
            continue
        known = world.states.get(against[0]) if against else known
        if known is None or known.holds is None or known.chances or known.doubted:
            continue
        if None in known.event.args or (known.event.action and known.event.team != event.team):
            continue  # Whoever is unknown, or the other side, may have changed it as well.
        ways = list(_candidates(state, world))
        total = MISREPORTED + sum(weight for weight, _, _ in ways)
        for weight, action, args in ways:
            if weight >= SURE * total and name_of(action.head) not in world.index.unrecorded:
                return _between(
                    known, event, state, name_of(action.head), args, weight / total, world
                )
    return None


def _candidates(state: Literal, world: World) -> Iterator[tuple[float, Action, list[Term | None]]]:
    index = world.index
    for action, effect in index.causes.of_state.get((name_of(state.atom), state.holds), ()):
        binding: dict[Var, Term] = {}
        if not unify(effect.state.atom, state.atom, binding):
            continue
        for required, holds in action.requires:
            pattern = instance(required, binding)
            if holds and variables(pattern):
                true = (atom for atom, known in world.states.items() if known.holds)
                if len(fitting := [atom for atom in true if unify(pattern, atom, {})]) == 1:
                    unify(pattern, fitting[0], binding)
            elif (known := world.states.get(pattern)) and known.holds == (not holds):
                break
        else:
            name = name_of(action.head)
            missed = 1.0 if name in index.unrecorded else 1 - action.seen
            weight = index.background[name] * missed * action.succeeds * effect.probability
            yield weight, action, [binding.get(p) for p in variables(*args_of(action.head))]


def _between(
    known: Known,
    event: Event,
    state: Literal,
    action: str,
    args: list[Term | None],
    confidence: float,
    world: World,
) -> Event:
    """It starts where the event before it ended, and ends where the next one starts."""
    before = known.event
    record: dict[str, Any] = {
        "action": action,
        "args": (values := [a if a is None else plain(a) for a in args]),
        **dict(zip(world.index.reader.fields[action], values, strict=True)),
    }
    for field in {
        str(f).removeprefix("end_")
        for e in (before, event)
        for f in e.record
        if str(f).startswith("end_")
    } - {"time"}:
        ended = before.field(f"end_{field}")
        record[field] = before.field(field) if ended is None else ended
        record[f"end_{field}"] = event.field(field)
    since = before.field("end_time")
    since = since if isinstance(since, int | float) else before.time
    time = (
        None if since is None or event.time is None else (min(since, event.time) + event.time) / 2
    )
    record = dict(sorted(record.items())) | {"time": time, "team": event.record.get("team")}
    record |= {"confidence": round(confidence, 3), "inferred": True}
    why = f"{text(atom_of(event))} requires {state}, untrue after event {before.index + 1}"
    return Event(
        record, event.index, action, tuple(args), time, event.team, confidence=confidence, why=why
    )
