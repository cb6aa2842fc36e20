"""Putting the recent past right: late events, actions reported twice, and events that are refused.

All of them go back to a copy of the present as it was, and take the events since then again.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from copy import copy
from dataclasses import replace

from abduce.errors import Error
from abduce.recognition.events import Event, Record, as_term
from abduce.recognition.present import Present
from abduce.terms import Term

STRIDE = 32  # events between two copies
LONGEST = 1024  # events that are kept for the sake of lateness


class Timeline:
    def __init__(self, present: Present) -> None:
        self.present, self._lateness = present, present.setup.lateness
        self._count = 0
        self._log: list[Event] = []
        self._copies = [(0, present.copy())]  # each with the number of logged events before it
        # When recent periods and episodes began and ended. It is never changed in place.
        self._left: dict[tuple[Term | None, Term | None], tuple[float, float]] = {}

    def copy(self) -> Timeline:
        other = copy(self)
        other.present, other._log = self.present.copy(), self._log.copy()
        other.present.past = self.present.past.copy()
        other._copies = self._copies.copy()
        return other

    def observe(self, record: Record) -> None:
        """If it is refused, nothing has changed."""
        try:
            self.take(self.present.index.reader.event(record, self._count))
        except Error as error:
            span = error.span or getattr(record, "span", None)
            raise Error(f"event {self._count + 1}: {error.message}", span, error.hint) from None
        self._count += 1

    def take(self, event: Event) -> None:
        log, now = self._log, self.present.world.now
        late = now is not None and event.time is not None and event.time < now
        if self.present.doing and event.action and (begun := self._begun(event)):
            self._update(begun, event, late)
        elif late and (place := self._place(event)) is not None:
            self._rewrite(place, [event, *log[place:]])
        else:
            if self._left and self.present.is_new(event):
                self._refuse_straggler(event, late)
            try:
                self._append(event)
            except BaseException:
                self._replay(len(log), [])
                raise
        if len(self._copies) > 3:
            self._trim()

    def _update(self, begun: Event, event: Event, late: bool) -> None:
        """The stream is only weighed again if the `doing` is recent, and something has changed."""
        log, updated = self._log, _updated(begun, event)
        ending = Event({}, event.index, time=None if late else event.time)
        places = range(max(0, len(log) - STRIDE), len(log))
        place = next((n for n in places if log[n].order == begun.order), None)
        if event.status != "doing":
            ending.completes = updated if place is not None else replace(updated, status="done")
        if place is None or (event.status == "doing" and updated.args == begun.args):
            self._append(ending)
        else:
            self._rewrite(place, [updated, *log[place + 1 :], ending])

    def _refuse_straggler(self, event: Event, late: bool) -> None:
        """It must not pass for the start of an episode, and so end the present one."""
        present, time = self.present, event.time
        if event.period not in (None, present.period):
            _, last = self._left.get((event.period, None), (0, math.inf))
            what, again = (
                f"period {event.period}",
                time is not None and time >= last - self._lateness > 0,
            )
        else:
            first, _ = self._left.get((present.period, event.episode), (math.inf, 0))
            what, again = f"episode {event.episode}", late and time is not None and time > first
        if again:
            hint = "sort the events, or give each episode a name of its own"
            raise Error(f"it comes too late: {what} is over, and another has begun", hint=hint)

    def _append(self, event: Event) -> None:
        if len(self._log) - self._copies[-1][0] >= STRIDE:
            self._copies.append((len(self._log), self.present.copy()))
        present = self.present
        if present.order and present.world.now is not None and present.is_new(event):
            times = present.world.began or 0.0, present.world.now
            left = {(present.period, present.episode): times, (present.period, None): times}
            self._left = dict(list((self._left | left).items())[-STRIDE:])
        present.take(event)
        self._log.append(event)

    def _rewrite(self, place: int, events: list[Event]) -> None:
        before = self._log[place:]
        try:
            self._replay(place, events)
        except BaseException:
            self._replay(place, before)
            raise

    def _replay(self, place: int, events: Iterable[Event]) -> None:
        """Make these the events from that place in the log on."""
        self._copies = [(start, kept) for start, kept in self._copies if start <= place]
        start, kept = self._copies[-1]
        past, undone = self.present.past, self.present.settled - kept.settled
        del past[max(0, len(past) - undone) :]
        self.present = kept.copy()
        self.present.past = past
        again, self._log = [*self._log[start:place], *events], self._log[:start]
        for event in again:
            self._append(replace(event))  # Hypotheses that were given out keep theirs.

    def _trim(self) -> None:
        cut, now = self._copies[1][0], self.present.world.now
        old = self._log[:cut]
        recent = now is not None and (old[-1].time or 0) >= now - self._lateness > -self._lateness
        if len(self._log) > LONGEST or not recent:
            self._log = self._log[cut:]
            self._copies = [(start - cut, kept) for start, kept in self._copies[1:]]

    def _begun(self, event: Event) -> Event | None:
        """The `doing` that this event tells more of. One with both its times stands for itself."""
        for earlier in () if self.present.is_new(event) else reversed(self.present.doing):
            pairs = zip(earlier.args, event.args, strict=False)
            same = all(old is None or new is None or old == new for old, new in pairs)
            apart = (
                event.field("end_time") is not None
                and abs((event.time or 0) - (earlier.time or 0)) > self._lateness
            )
            if same and not apart and (earlier.action, earlier.team) == (event.action, event.team):
                return earlier
        return None

    def _place(self, event: Event) -> int | None:
        """Where an event behind the clock belongs. None if a new episode has its own clock."""
        present, log = self.present, self._log
        now, time = present.world.now, event.time
        assert now is not None and time is not None
        place = len(log)
        for n in reversed(range(len(log))):
            earlier = log[n].time
            if earlier is not None and earlier <= time:
                break
            if (
                event.episode is not None
                and event.episode == present.episode
                and log[n].order < present.world.first
            ):
                break
            place = place if earlier is None else n
        else:
            place = place if self._copies[0][1].order == 0 else -1
        if present.is_new(event):
            behind = next((e for e in reversed(log[:place]) if e.episode is not None), None)
            periods = event.period in (None, present.period)
            if not (
                periods
                and behind
                and behind.episode == event.episode
                and now - time <= self._lateness
            ):
                return None
        if place < 0 or now - time > self._lateness:
            raise Error(
                f"its time, {time:g}, is {now - time:g} s before the last one, {now:g}",
                hint=f"up to {self._lateness:g} s of lateness is put right; sort the events, "
                "or give a new `period` where the clock starts again",
            )
        return place


def _updated(begun: Event, event: Event) -> Event:
    """It keeps its start, and ends when it is reported done."""
    known = {field: value for field, value in event.record.items() if as_term(value) is not None}
    record = {**begun.record, **known, "status": event.status}
    args = tuple(
        old if new is None else new for old, new in zip(begun.args, event.args, strict=True)
    )
    if begun.time is not None:
        record["time"] = begun.time
        if event.status == "done" and event.time not in (None, begun.time):
            record.setdefault("end_time", event.time)
    status = "doing" if event.status == "doing" else "begun"
    return replace(
        begun,
        record=record,
        args=args,
        success=event.success,
        confidence=event.confidence,
        status=status,
    )
