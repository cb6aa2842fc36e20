"""Questions about a whole stream at once."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress

from abduce.errors import Error
from abduce.logic.budget import uncollected
from abduce.logic.explanations import Ranking
from abduce.recognition.events import Record
from abduce.recognition.focus import Focus
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.index import Index
from abduce.recognition.omissions import never_recorded
from abduce.recognition.present import Present
from abduce.recognition.settings import Settings, Setup, set_up
from abduce.recognition.sieve import Sieve
from abduce.recognition.timeline import Timeline

BRIEF = 20_000  # events, which leave too little garbage to be worth collecting on the way


def scan(
    index: Index, records: Sequence[Record], least: float, focus: Focus, settings: Settings
) -> Ranking[Hypothesis]:
    if not 0 <= least <= 1:
        raise Error(f"the belief {least} is outside 0..1")
    setup = _suited(index, records, settings)
    with uncollected() if len(records) <= BRIEF else nullcontext():
        present = _straight(Sieve(setup, least), records) or _through(Sieve(setup, least), records)
    present.close()
    found = sorted(present.past, key=lambda h: (h.first_event, -h.belief))
    return Ranking(tuple(h for h in found if h.is_in(focus)), present.exact)


def log_likelihood(index: Index, records: Sequence[Record], settings: Settings) -> float:
    present = Present(_suited(index, records, settings))
    present.fit = 0.0
    return _through(present, records).log_likelihood()


def _suited(index: Index, records: Sequence[Record], settings: Settings) -> Setup:
    if "unrecorded" not in settings:
        settings = {**settings, "unrecorded": never_recorded(index, records)}
    return set_up(index, settings)


def _straight(present: Present, records: Sequence[Record]) -> Present | None:
    """None if it takes a timeline: to put an event right, or to say which one is refused."""
    read, world = present.index.reader.event, present.world
    with suppress(Error):
        for n, record in enumerate(records):
            event = read(record, n)
            late = world.now is not None and event.time is not None and event.time < world.now
            if event.status == "doing" or (late and event.period in (None, present.period)):
                return None
            present.take(event)
        return present
    return None


def _through(present: Present, records: Sequence[Record]) -> Present:
    timeline = Timeline(present)
    for record in records:
        timeline.observe(record)
    return timeline.present
