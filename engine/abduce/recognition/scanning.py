"""Questions about a whole stream at once."""

from __future__ import annotations

from collections.abc import Sequence

from abduce.errors import Error
from abduce.logic.explanations import Ranking
from abduce.recognition.events import Record
from abduce.recognition.focus import Focus
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.index import Index
from abduce.recognition.present import Present
from abduce.recognition.settings import Settings, Setup, set_up
from abduce.recognition.timeline import Timeline


def scan(
    index: Index, records: Sequence[Record], least: float, focus: Focus, settings: Settings
) -> Ranking[Hypothesis]:
    if not 0 <= least <= 1:
        raise Error(f"the belief {least} is outside 0..1")
    present = Present(_suited(index, records, settings))
    present.keep, present.least = True, least
    present = _through(present, records)
    present.close()
    found = sorted(present.past, key=lambda h: (h.first_event, -h.belief))
    return Ranking(tuple(h for h in found if h.is_in(focus)), present.exact)


def log_likelihood(index: Index, records: Sequence[Record], settings: Settings) -> float:
    present = Present(_suited(index, records, settings))
    present.fit = 0.0
    return _through(present, records).log_likelihood()


def _suited(index: Index, records: Sequence[Record], settings: Settings) -> Setup:
    return set_up(index, {"unrecorded": index.never_recorded(records), **settings})


def _through(present: Present, records: Sequence[Record]) -> Present:
    timeline = Timeline(present)
    for record in records:
        timeline.observe(record)
    return timeline.present
