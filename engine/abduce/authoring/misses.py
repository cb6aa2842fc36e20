"""A tactic's nearest misses: the events that would be an occurrence but for the fewest faults."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from abduce.authoring.beam import AROUND, Attempt, Beam, covers
from abduce.authoring.faults import Fault, shown
from abduce.errors import Error, plural, suggest
from abduce.knowledge_base import KnowledgeBase
from abduce.logic.explanations import Ranking
from abduce.plans.methods import Tactic
from abduce.recognition.events import Event, Record
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.omissions import never_recorded
from abduce.recognition.timeline import Timeline
from abduce.terms import name_of

FOUND = 0.5  # the belief at which `scan` lists an occurrence
LEAD_IN = 60  # events before that time, at which a miss may begin


class Seen(NamedTuple):
    step: str  # as the tactic has it
    action: str  # as the event has it
    event: Record
    number: int  # the event's place in the stream, from 1
    time: float | None


@dataclass(frozen=True, slots=True)
class Miss:
    steps: tuple[Seen, ...]
    faults: tuple[Fault, ...]


class Misses(NamedTuple):
    found: Ranking[Hypothesis]  # the occurrences that `scan` lists
    nearest: list[Miss]
    absent: list[str]  # the tactic's actions that no event has


def near_misses(
    kb: KnowledgeBase,
    tactic: str,
    events: Iterable[Record],
    *,
    top: int = 3,
    at: float | None = None,
    period: object = None,
) -> Misses:
    """The `top` nearest that share no event; with `at` or `period`, only those there."""
    if tactic not in kb.tactics:
        raise Error(f"`{tactic}` is not a tactic", hint=suggest(tactic, kb.tactics))
    records = list(events)
    every = kb.scan(records, min_belief=0)
    found = [h for h in every if h.tactic == tactic and h.belief >= FOUND]
    index = kb.index.lacking(never_recorded(kb.index, records))
    read = [index.reader.event(record, number) for number, record in enumerate(records)]
    starts = _starts(read, at, period) - {h.first_event for h in found}
    search = Beam(index, tactic, starts, {h.last_event for h in found}, top, at)
    timeline = Timeline(search)
    for event in read:
        timeline.take(event)
    last = timeline.present
    assert isinstance(last, Beam)
    last.give_up(ended="the events end")
    here = [
        h
        for h in found
        if covers(h.start, h.end, at) and (period is None or str(h.period) == str(period))
    ]
    tactics = index.planner.compiled.tactics
    exclusive = {name for name, other in tactics.items() if not other.overlapping}
    rivals = exclusive - {tactic} if tactic in exclusive else set()
    nearest = [_miss(attempt, tactics[tactic], every, rivals) for attempt in last.nearest]
    absent = sorted(tactics[tactic].task.actions - {event.action for event in read})
    return Misses(Ranking(tuple(here), every.complete), nearest, absent)


def _starts(events: Sequence[Event], at: float | None, period: object) -> set[int]:
    by_period: dict[str, list[int]] = {}
    now = None
    for event in events:
        now = now if event.period is None else event.period
        numbers = by_period.setdefault(str(now), [])
        if at is None or (event.time is not None and event.time <= at + AROUND):
            numbers.append(event.index)
    if period is not None and str(period) not in by_period:
        known = ", ".join(name for name in by_period if name != "None") or "none"
        raise Error(f"there is no period {period}", hint=f"the events have: {known}")
    chosen = (some for name, some in by_period.items() if period is None or name == str(period))
    return {number for some in chosen for number in (some if at is None else some[-LEAD_IN:])}


def _miss(attempt: Attempt, tactic: Tactic, every: Sequence[Hypothesis], rivals: set[str]) -> Miss:
    steps = [move.step for move in attempt.match.moves() if move.step]
    seen = tuple(
        Seen(step.call.span.text.removesuffix("."), shown(e), e.record, e.index + 1, e.time)
        for step, e in zip(steps, attempt.events, strict=True)
    )
    return Miss(seen, attempt.faults or tuple(_doubts(attempt, tactic, every, rivals)))


def _doubts(
    attempt: Attempt, tactic: Tactic, every: Sequence[Hypothesis], rivals: set[str]
) -> Iterator[Fault]:
    """Nothing bars these events, so it is their belief that falls short."""
    name, first, last = name_of(tactic.call.atom), attempt.events[0], attempt.events[-1]
    near = [h for h in every if h.first_event <= last.index and first.index <= h.last_event]
    own = (h.belief for h in near if h.tactic == name and h.last_event == last.index)
    belief = max(own, default=0)
    words = f"it fits, but its belief is {f'{belief:.2g}' if belief else 'next to 0'}"
    stronger = (h for h in near if h.tactic in rivals and h.belief >= max(belief, 0.1))
    between = last.order - first.order + 1 - len(attempt.events)
    unknown = dict.fromkeys(attempt.match.notes.assumed)
    if rival := max(stronger, key=lambda h: h.belief, default=None):
        words += f": {rival.tactic} takes its events, with {rival.belief:.2g}"
        words += "; tell the two apart, or make one `overlapping`"
    elif any(event.why or None in event.args for event in attempt.events):
        words += ": the events leave part of it unknown"
    elif between:
        words += f": its steps have {plural(between, 'other event')} between them"
    elif not unknown:
        words += f": raise its `prior` from {tactic.prior:.2g}, or add a `within` or a `where`"
    yield Fault("belief", tactic.call.span.at(name), words)
    for span in unknown:
        yield Fault("belief", span, "this counts for nothing, as a value that it reads is unknown")
