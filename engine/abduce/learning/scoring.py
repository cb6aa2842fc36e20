"""Scoring what is recognised against labels. See docs/learning.md."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from abduce.errors import Error, plural
from abduce.knowledge_base import KnowledgeBase
from abduce.learning.finding import Answer, Finder, answers
from abduce.learning.traces import Labels, Progress, Sources, Trace, Truth, listed, read_traces
from abduce.logic.explanations import check_top
from abduce.recognition.omissions import never_recorded

EDGES = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)  # of the bands of belief


class Row(NamedTuple):
    """`seen` and `ahead` are medians, at the step from which an occurrence stays recognised."""

    tactic: str
    labelled: int
    found: int
    precision: float | None
    recall: float | None
    f1: float | None
    seen: float | None  # the share of its labelled steps that have come
    ahead: float | None  # seconds until its last


class Band(NamedTuple):
    low: float
    high: float
    hypotheses: int
    belief: float  # the mean
    right: float  # the share that labels bear out


@dataclass(frozen=True)
class Score:
    tactics: tuple[Row, ...]
    overall: Row
    bands: tuple[Band, ...]
    calibration_error: float | None  # the mean gap between a band's `belief` and `right`
    brier: float | None
    top: float | None  # of episodes with one label, the share whose likeliest tactic is that
    notes: tuple[str, ...]


class _Claimed(NamedTuple):
    tactic: str
    belief: float
    right: bool


class _Wanted(NamedTuple):
    tactic: str
    seen: float | None = None  # None if it was not recognised
    ahead: float | None = None


def score(
    kb: KnowledgeBase,
    events: Sources,
    *,
    labels: Labels | None = None,
    min_belief: float = 0.5,
    width: int | None = None,
    progress: Progress = lambda _, traces: traces,
) -> Score:
    """Precision, recall, earliness and calibration, for the tactics that some label names."""
    if not 0 < min_belief <= 1:
        raise Error(f"the belief {min_belief:g} must be above 0, and 1 at most")
    check_top(width, "width")
    traces = read_traces(kb, events, labels)
    named = sorted({truth.tactic for trace in traces for truth in trace.truths})
    if not named:
        hint = "give each step a `tactic` field, or label whole files (--labels)"
        raise Error("no event has a label", hint=hint)
    records = [record for trace in traces for record in trace.records]
    scorer = _Scorer(kb, never_recorded(kb.index, records), min_belief, width)
    for trace in progress("scoring", [trace for trace in traces if trace.labelled]):
        scorer.take(trace)
    claimed = [
        c for c in scorer.claimed if c.tactic in named and c.belief >= min(EDGES[0], min_belief)
    ]
    bands = tuple(_bands(claimed))
    count = sum(band.hypotheses for band in bands)
    notes = []
    if scorer.cut:
        episodes = plural(scorer.cut, "episode")
        notes.append(f"likely readings were dropped in {episodes}; a greater width keeps more")
    if others := set(kb.tactics).difference(named):
        notes.append(f"not scored, as no label names them: {listed(others)}")
    if bare := [trace.name for trace in traces if not trace.labelled]:
        notes.append(f"left out for having no labels: {listed(bare)}")
    if missing := kb.missing_fields(records):
        notes.append(f"no event has {listed(missing)}, which the knowledge base reads")
    return Score(
        tuple(_row(name, [name], claimed, scorer.wanted, min_belief) for name in named),
        _row("all", named, claimed, scorer.wanted, min_belief),
        bands,
        sum(b.hypotheses * abs(b.belief - b.right) for b in bands) / count if count else None,
        fmean((c.belief - c.right) ** 2 for c in claimed) if claimed else None,
        fmean(scorer.tops) if scorer.tops else None,
        tuple(notes),
    )


class _Scorer:
    def __init__(
        self, kb: KnowledgeBase, unrecorded: frozenset[str], least: float, width: int | None
    ) -> None:
        self._index, self._finder = kb.index.lacking(unrecorded), Finder(kb, {}, unrecorded)
        self._least, self._width, self.cut = least, width, 0
        self.claimed: list[_Claimed] = []
        self.wanted: list[_Wanted] = []
        self.tops: list[bool] = []

    def take(self, trace: Trace) -> None:
        truths = [each for truth in trace.truths for each in self._occurrences(trace, truth)]
        owners: dict[tuple[str, int], Truth] = {
            (truth.tactic, event.index): truth for truth in truths for event in truth.events
        }
        given, cut = answers(self._index, trace, truths, self._width)
        self.cut += cut
        wholes = {truth.events[0].index: truth for truth in truths if truth.kind == "whole"}
        beliefs: dict[int, float] = {}  # by the first event of each truth
        for episode in trace.episodes:
            whole = next((wholes[n] for n in episode if n in wholes), None)
            final = self._whole(whole, given[episode[-1]]) if whole else given[episode[-1]]
            for answer in sorted(final, key=lambda answer: -answer.belief):
                if not answer.finished:
                    continue
                owner = _owner(answer, owners)
                right = owner is not None and owner.events[0].index not in beliefs
                self.claimed.append(_Claimed(answer.tactic, answer.belief, right))
                if owner and right:
                    beliefs[owner.events[0].index] = answer.belief
        # Where labels say which occurrences finish, the others are not expected to be found.
        marked = any(truth.says_finished for truth in truths)
        for truth in truths:
            if truth.says_finished or not marked or truth.kind == "whole":
                found = beliefs.get(truth.events[0].index, 0.0) >= self._least
                self.wanted.append(
                    self._timed(truth, given, owners) if found else _Wanted(truth.tactic)
                )

    def _occurrences(self, trace: Trace, truth: Truth) -> Iterator[Truth]:
        """Steps that carry only their tactic's name are grouped by their likeliest reading."""
        free = {event.index for event in truth.events}
        parsed = self._finder.parsed(trace, truth) if truth.kind == "steps" else []
        for found in sorted(parsed, key=lambda found: -found.belief):
            if free.issuperset(places := [event.index for event in found.events]):
                free.difference_update(places)
                yield truth._replace(events=list(found.events))
        if free:
            yield truth._replace(events=[e for e in truth.events if e.index in free])

    def _whole(self, truth: Truth, final: list[Answer]) -> list[Answer]:
        """Its label names no roles, and its tactic may be under way: each tactic answers once."""
        beliefs: dict[str, float] = {}
        for answer in final:
            beliefs[answer.tactic] = beliefs.get(answer.tactic, 0.0) + answer.belief
        self.tops.append(max(beliefs, key=beliefs.__getitem__, default=None) == truth.tactic)
        places = {truth.events[0].index}
        return [Answer(name, min(1.0, belief), places, True) for name, belief in beliefs.items()]

    def _timed(
        self, truth: Truth, given: dict[int, list[Answer]], owners: dict[tuple[str, int], Truth]
    ) -> _Wanted:
        events, needed = truth.events, len(truth.events)
        while needed > 1:
            then = given[events[needed - 2].index]
            if sum(a.belief for a in then if _owner(a, owners) is truth) < self._least:
                break
            needed -= 1
        start, end = events[needed - 1].time, events[-1].time
        ahead = None if start is None or end is None else end - start
        return _Wanted(truth.tactic, needed / len(events), ahead)


def _owner(answer: Answer, owners: dict[tuple[str, int], Truth]) -> Truth | None:
    """The labelled occurrence of its tactic that has at least half of its events."""
    truths = [owners[key] for n in sorted(answer.events) if (key := (answer.tactic, n)) in owners]
    counts = Counter(map(id, truths))
    best = max(truths, key=lambda truth: counts[id(truth)], default=None)
    return best if 2 * counts[id(best)] >= len(answer.events) else None


def _row(
    name: str, tactics: Sequence[str], claimed: list[_Claimed], wanted: list[_Wanted], least: float
) -> Row:
    found = [c.right for c in claimed if c.tactic in tactics and c.belief >= least]
    labelled = [w for w in wanted if w.tactic in tactics]
    precision = fmean(found) if found else None
    recall = fmean(w.seen is not None for w in labelled) if labelled else None
    f1 = 2 * precision * recall / (precision + recall) if precision and recall else recall and 0.0
    seen, ahead = _median(w.seen for w in labelled), _median(w.ahead for w in labelled)
    return Row(name, len(labelled), len(found), precision, recall, f1, seen, ahead)


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def _bands(claimed: list[_Claimed]) -> Iterator[Band]:
    for low, high in pairwise(EDGES):
        if inside := [c for c in claimed if low <= c.belief and (c.belief < high or high == 1)]:
            belief, right = fmean(c.belief for c in inside), fmean(c.right for c in inside)
            yield Band(low, high, len(inside), belief, right)
