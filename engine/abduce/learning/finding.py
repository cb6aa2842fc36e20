"""Finding occurrences in traces, under one set of numbers. All that reads a recogniser is here."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from abduce.errors import Span
from abduce.knowledge_base import KnowledgeBase
from abduce.language.adjustments import Numbers, Place, overlaid
from abduce.learning.traces import Trace, Truth, naming
from abduce.plans.planner import Planner
from abduce.plans.verdicts import Test, Verdict
from abduce.recognition.events import Event, Record
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.index import Index
from abduce.recognition.matches import Match
from abduce.recognition.recogniser import Recogniser
from abduce.recognition.settings import Setup
from abduce.recognition.stories import tellings

NEGLIGIBLE = 1e-3  # a belief, beside that of the likeliest reading of the same labels
_STATES = 100  # reports before a labelled occurrence that its conditions can read
_RARE = 1e-6  # the background of labelled steps, which are known not to be stray

# How often a condition held at each event, and under None, how often it failed at any.
Verdicts: TypeAlias = Counter[tuple[Span, int | None]]


class Found(NamedTuple):
    """One match on some events. An event's `index` is its place in the trace."""

    belief: float
    match: Match
    events: tuple[Event, ...]
    finished: bool
    odds: float  # the logarithm of its odds against those events being stray

    @property
    def tactic(self) -> str:
        return self.match.unfolding.name


class Answer(NamedTuple):
    """A hypothesis, as far as a label can say whether it is right."""

    tactic: str
    belief: float
    events: set[int]
    finished: bool


class Finder:
    """It also counts the verdicts on each `where` in the last trace that it has been through."""

    def __init__(self, kb: KnowledgeBase, numbers: Numbers, unrecorded: frozenset[str]) -> None:
        self._kb, self._numbers = kb, numbers
        self.index = self._index({}, unrecorded)
        self.verdicts: Verdicts = Counter()
        self._event = 0
        self._alone: dict[tuple[str, str], Index] = {}
        for task in self.index.planner.compiled.tasks:
            for test in (test for method in task.methods for test in method.conditions):
                if test.chance < 1:  # Otherwise it is meant to be no evidence.
                    test.verdict = self._counting(test)  # type: ignore[method-assign]

    def _index(self, changes: Numbers, unrecorded: frozenset[str]) -> Index:
        library = overlaid(self._kb.library, {**self._numbers, **changes})
        return Index(Planner(library, self._kb.reasoner), unrecorded)

    def _counting(self, test: Test) -> Callable[..., Verdict]:
        decide, counts, span = test.verdict, self.verdicts, test.span

        def verdict(*args: Any) -> Verdict:
            if (result := decide(*args)) is not None:
                counts[span, self._event if result else None] += 1
            return result

        return verdict

    def _records(self, trace: Trace, places: range) -> Iterator[Record]:
        for self._event in places:
            yield trace.events[self._event].record

    def log_likelihood(self, trace: Trace) -> float:
        self.verdicts.clear()
        with naming(trace.name):
            return _watcher(self.index).log_likelihood(trace.records)

    def recognised(self, trace: Trace) -> list[Found]:
        """Whatever the labels say."""
        self.verdicts.clear()
        episodes = (self._records(trace, episode) for episode in trace.episodes)
        with naming(trace.name):
            return [found for found in _found(self.index, episodes) if found.belief >= NEGLIGIBLE]

    def parsed(self, trace: Trace, truth: Truth) -> list[Found]:
        """The ways in which labelled events are their tactic's steps; none if they cannot be."""
        episode = trace.episode_of(truth.events[0])
        before, within = (
            bisect_left(trace.states, event.index, key=lambda state: state.index)
            for event in (truth.events[0], truth.events[-1])
        )
        states = trace.states[max(0, before - _STATES) : within]
        events = [*truth.events, *(state for state in states if state.index in episode)]
        events.sort(key=lambda event: event.index)
        records: list[Record] = [event.record for event in events]
        end = max(event.time or 0.0 for event in (*events, trace.events[episode[-1]]))
        with naming(trace.name):
            found = list(_found(self._only(truth), [records]))
            if any(each.match.notes.standing for each in found):  # A `without` takes its time.
                found = list(_found(self._only(truth), [[*records, {"time": end}]]))
        if truth.kind == "whole":  # If one occurrence can account for all, none is stray.
            size = len(truth.events)
            found = [f for f in found if sum(not e.why for e in f.events) == size] or found
        total = sum(each.belief for each in found)
        scale = min(total, 1.0) if truth.kind == "steps" else total
        return [
            each._replace(belief=belief, events=tuple(events[e.index] for e in each.events))
            for each in found
            if (belief := each.belief / (scale or 1)) >= NEGLIGIBLE
        ]

    def _only(self, truth: Truth) -> Index:
        """An index in which its tactic has no rivals."""
        if (key := (truth.tactic, truth.kind)) not in self._alone:
            compiled = self.index.planner.compiled
            changes: dict[Place, float] = {
                ("prior", tactic.call.span): max(tactic.prior, 0.01) * (name == truth.tactic)
                for name, tactic in compiled.tactics.items()
            }
            if truth.kind != "whole":
                changes |= {
                    ("background", a.span): _RARE for a in compiled.library.actions.values()
                }
            index = self._alone[key] = self._index(changes, self.index.unrecorded)
            index.causes.stateful = (
                set()
            )  # Other events are left out, so what actions change is unknown.
            for lane in index.lanes:
                lane.overlapping = False  # A label gives an event to one occurrence.
        return self._alone[key]


def _watcher(index: Index, width: int | None = None) -> Recogniser:
    return Recogniser(index, unrecorded=index.unrecorded, width=width or Setup(index).width)


def _found(index: Index, episodes: Iterable[Iterable[Record]]) -> Iterator[Found]:
    """What has finished, and what is under way when its last episode ends."""
    watcher = _watcher(index)
    for records in episodes:
        settled = [h for record in records for h in _settled(watcher, record)]
        for hypothesis in (*settled, *_current(watcher)):
            for belief, (claim, match, finished, _) in hypothesis._played:
                if finished or match.notes.age + 1 >= match.unfolding.tactic.spans:
                    odds = claim.score + _log(match.weight)
                    yield Found(belief, match, claim.events, finished, odds)


def answers(
    index: Index, trace: Trace, truths: Iterable[Truth], width: int | None
) -> tuple[dict[int, list[Answer]], int]:
    """All hypotheses at the end of each episode, and after a labelled step, those about it.

    With them, the number of episodes in which the recogniser had no room for a likely reading.
    """
    asked = {event.index: truth for truth in truths for event in truth.events[:-1]}
    watcher, given, cut = _watcher(index, width), {}, 0
    with naming(trace.name):
        for episode in trace.episodes:
            settled: list[Answer] = []
            for n in episode:
                settled += map(_answer, _settled(watcher, trace.events[n].record))
                if n == episode[-1]:
                    given[n] = [*settled, *map(_answer, _current(watcher))]
                    cut += not watcher._timeline.present.exact
                elif n in asked:
                    given[n] = list(map(_answer, _current(watcher, asked[n])))
    return given, cut


def _answer(h: Hypothesis) -> Answer:
    return Answer(h.tactic, h.belief, {e.index for e in h._events if not e.why}, h.complete)


def _settled(watcher: Recogniser, record: Record) -> list[Hypothesis]:
    """Take in an event, and take out the occurrences that will not be weighed again."""
    watcher.observe(record)
    past = watcher._timeline.present.past
    settled, past[:] = past[:], []
    return settled


def _current(watcher: Recogniser, about: Truth | None = None) -> Iterator[Hypothesis]:
    """Unlike `hypotheses`, it spends no time on utilities."""
    present = watcher._timeline.present
    own = {event.index for event in about.events} if about else ()
    for pool in present.shares():
        shares = [s for s in pool if not about or any(e.index in own for e in s.claim.events)]
        for told in tellings(shares, present.world, about and [about.tactic]):
            yield Hypothesis(told, present.world, {})


def _log(weight: float) -> float:
    return math.log(weight) if weight else -math.inf
