"""Fitting a knowledge base to events, by expectation maximisation. See docs/learning.md."""

from __future__ import annotations

import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from abduce import files
from abduce.errors import Error, Source, Span, plural, suggest
from abduce.knowledge_base import KnowledgeBase
from abduce.language.adjustments import KEYS, Numbers, Place, overlaid, settings
from abduce.language.formatter import formatted
from abduce.language.syntax import Library
from abduce.learning import overlays
from abduce.learning.estimates import Anchor, anchors, authored, estimated, shortfall, unknowable
from abduce.learning.finding import Finder, Found, Verdicts
from abduce.learning.outcomes import Outcomes, sign_of
from abduce.learning.overlays import Change
from abduce.learning.tally import Tally, untold
from abduce.learning.traces import Labels, Progress, Sources, Trace, listed, read_traces, split
from abduce.recognition.omissions import never_recorded

ROUNDS = 6
SETTLED = 0.02  # A round is the last if it changes no tactic's count by more than this share.
SAMPLE = 5000  # events
DIGITS = 3


@dataclass(frozen=True, eq=False)
class Fit:
    """`before` and `after` are log likelihoods per held-out event, or None if there is none."""

    changes: tuple[Change, ...]
    adjustments: str  # the `adjust` blocks
    events: int
    held_out: int
    before: float | None
    after: float | None
    rounds: int
    notes: tuple[str, ...]
    _library: Library = field(repr=False)

    @cached_property
    def kb(self) -> KnowledgeBase:
        """With the fitted numbers."""
        return KnowledgeBase(self._library)

    def text(self, path: str | os.PathLike[str] | None = None) -> str:
        """The overlay, as a file at that path or in the working folder."""
        lines = [f"{overlays.HEADING} from {plural(self.events, 'event')}."]
        if self.before is not None:
            lines.append(
                f"% Log likelihood per event, on {self.held_out:,} more:"
                f" {self.before:.4f} before, {self.after:.4f} after."
            )
        lines += ["", *overlays.uses(self._library, Path(path) if path else None)]
        return formatted(Source("<fit>", "\n".join([*lines, "", self.adjustments])))

    def write(self, path: str | os.PathLike[str]) -> None:
        """It replaces an earlier overlay, but no other file."""
        overlays.check_target(Path(path))
        text = self.text(path)
        with files.written(path) as draft:
            draft.write_text(text, encoding="utf-8")


def fit(
    kb: KnowledgeBase,
    events: Sources,
    *,
    labels: Labels | None = None,
    outcomes: Mapping[str, str] = {},
    signs: Mapping[str, str] = {},
    keep: str | Iterable[str] = (),
    held_out: float = 0.2,
    rounds: int = ROUNDS,
    progress: Progress = lambda _, traces: traces,
) -> Fit:
    """Fit the numbers of a knowledge base to events: a list of them, files, or a list of those."""
    if rounds < 1:
        raise Error(f"a fit takes at least one round, not {rounds}")
    if not (isinstance(outcomes, Mapping) and isinstance(signs, Mapping)):
        raise Error('outcomes and signs map states to events, as in {"goal": "shot.goal"}')
    traces = read_traces(kb, events, labels)
    kept = set(_kept(kb.library, [keep] if isinstance(keep, str) else keep))
    fitter = _Fitter(kb, traces, kept)
    shown = {name: sign_of(sign, traces) for name, sign in {**signs, **outcomes}.items()}
    fitted, held = split(traces, held_out)
    following = fitter.run(fitted, rounds, lambda: Outcomes(kb.index, shown, outcomes), progress)
    for place, value, trials in following.estimated(fitter.first, kept):
        fitter.numbers[place], fitter.trials[place] = value, trials
    numbers = dict(_rounded(fitter.numbers, fitter.first))
    before, after = fitter.likelihoods(numbers, held, progress)
    return Fit(
        tuple(overlays.changes(kb.library, fitter.first, numbers, fitter.trials)),
        "\n".join(overlays.blocks(kb.library, fitter.first, numbers)) + "\n",
        _size(fitted),
        _size(held),
        before,
        after,
        fitter.rounds,
        tuple(fitter.notes()),
        overlaid(kb.library, numbers),
    )


class _Fitter:
    def __init__(self, kb: KnowledgeBase, traces: list[Trace], kept: set[Place]) -> None:
        self._kb, self._kept, self.first = kb, kept, authored(kb.index)
        records = [record for trace in traces for record in trace.records]
        self._unrecorded = never_recorded(kb.index, records)
        self._missing = kb.missing_fields(records)
        self._labelled = {truth.tactic for trace in traces for truth in trace.truths}
        self._bare = {trace.name for trace in traces if not trace.labelled}
        kept.update(unknowable(kb.index.lacking(self._unrecorded)))
        kept.update(untold(kb.library, traces))
        self.numbers: dict[Place, float] = {}
        self.trials: dict[Place, float] = {}
        self._starts: Mapping[str, float] | None = None
        self._plain: dict[str, list[Anchor]] = defaultdict(list)
        self._visited: set[Trace] = set()
        self.rounds, self._settled = 0, False
        self._explained: dict[Trace, Verdicts] = {}  # those in which labels leave nothing to find
        self._raised: list[str] = []
        self._misfits: list[str] = []

    def run(
        self, traces: list[Trace], most: int, outcomes: Callable[[], Outcomes], progress: Progress
    ) -> Outcomes:
        """Early rounds only have to come close, so a sample of the traces does for them."""
        sample = traces[:: max(1, _size(traces) // SAMPLE)]
        while True:
            self.rounds += 1
            last, following = self._settled or self.rounds == most, outcomes()
            these = traces if last else sample
            self._settled |= self._improve(progress(f"round {self.rounds}", these), following)
            if last or (self._settled and sample == traces):
                return following

    def _improve(self, traces: Iterable[Trace], following: Outcomes) -> bool:
        """One round. Says whether it changed so little that another is not worth it."""
        finder = Finder(self._kb, self.numbers, self._unrecorded)
        tally, self._misfits = Tally(finder.index), []
        for trace in traces:
            found, verdicts = self._recognised(trace, finder)
            for truth in trace.truths:
                found += (parsed := finder.parsed(trace, truth))
                if not parsed:
                    self._misfits.append(f"{trace.name}, `{truth.tactic}`")
                    tally.take_labelled(truth.tactic, len(truth.events))
            tally.take(trace, found)
            tally.take_verdicts(verdicts, found)
            following.take(trace, found)
        self.numbers = estimated(tally, finder.index, self.first, self._kept)
        self.trials = defaultdict(float, tally.evidence())
        self._hold_on()
        old, self._starts = self._starts, tally.starts
        return old is not None and all(
            abs(count - old.get(name, 0)) <= SETTLED * count + 0.5
            for name, count in tally.starts.items()
        )

    def _recognised(self, trace: Trace, finder: Finder) -> tuple[list[Found], Verdicts]:
        """Labels speak for the tactics that they name anywhere. Others are left to recognition."""
        if trace in self._explained:
            return [], self._explained[trace]
        found = finder.recognised(trace)
        if trace.labelled:
            taken = {event.index for truth in trace.truths for event in truth.events}
            found = [
                each
                for each in found
                if each.tactic not in self._labelled
                if each.match.unfolding.tactic.overlapping
                or taken.isdisjoint(event.index for event in each.events)
            ]
            self._explained |= {} if found else {trace: finder.verdicts.copy()}
        if trace not in self._visited:
            self._visited.add(trace)
            for tactic, anchor in anchors(found, finder.index, self.first | self.numbers):
                self._plain[tactic].append(anchor)
        return found, finder.verdicts

    def _hold_on(self) -> None:
        """Likelihood alone can explain a tactic away as chance. Its author says that it is none."""
        self._raised, numbers = [], self.first | self.numbers
        for name, plain in self._plain.items():
            place = "prior", self._kb.planner.compiled.tactics[name].call.span
            factor = shortfall(plain, self.first, numbers)
            if factor > 1 and place in self.numbers and name not in self._labelled:
                self.numbers[place] = max(numbers[place], min(0.5, numbers[place] * factor))
                self._raised.append(name)

    def likelihoods(
        self,
        numbers: Numbers,
        held: list[Trace],
        progress: Progress,
    ) -> tuple[float | None, float | None]:
        """Per event, of the actions and of the verdicts on conditions.

        A recogniser's own figure leaves out the verdicts, so it grows as a stray chance shrinks.
        """
        if not (size := _size(held)):
            return None, None
        finders = [Finder(self._kb, each, self._unrecorded) for each in ({}, numbers)]
        totals = [0.0, 0.0]
        verdicts: Counter[tuple[Span, bool]] = Counter()
        for trace in progress("held out", held):
            totals = [
                t + finder.log_likelihood(trace) for t, finder in zip(totals, finders, strict=True)
            ]
            for (span, event), count in finders[0].verdicts.items():
                verdicts[span, event is not None] += count
        for (span, verdict), count in verdicts.items():
            if (place := ("stray", span)) in numbers:
                for n, chance in enumerate((self.first[place], numbers[place])):
                    totals[n] += count * math.log(max(1e-6, chance if verdict else 1 - chance))
        return totals[0] / size, totals[1] / size

    def notes(self) -> Iterator[str]:
        if not self._settled:
            yield f"the counts had not settled by round {self.rounds}; more rounds may fit better"
        if self._unrecorded:
            yield f"what needs {listed(self._unrecorded)} is not fitted, as no event records it"
        if self._labelled and self._bare:
            yield f"there are no labels for {listed(self._bare)}, so recognition stands in"
        if self._missing:
            yield f"no event has {listed(self._missing)}, which the knowledge base reads"
        if self._misfits:
            count = plural(len(self._misfits), "labelled occurrence")
            yield f"{count} cannot be their tactic's steps; the first is in {self._misfits[0]}"
        if self._raised:
            yield f"to keep recognising {listed(self._raised)}, the prior is above the rate found"


def _kept(library: Library, words: Iterable[str]) -> Iterator[Place]:
    every = [({s.key, s.owner, f"{s.owner}.{s.key}"}, s) for s in settings(library)]
    for word in words:
        places = [place for names, setting in every if word in names for place in setting.places]
        if not places and word not in KEYS:
            hint = f"give a name, a key ({', '.join(KEYS)}) or NAME.KEY"
            known = [*KEYS, *(name for names, _ in every for name in names)]
            raise Error(f"there is no `{word}` to keep", hint=suggest(word, known, hint))
        yield from places


def _rounded(numbers: Numbers, first: Numbers) -> Iterator[tuple[Place, float]]:
    """Backgrounds go down, as they must not pass 1 together. Nothing is rounded to 0 or 1."""
    for place, value in numbers.items():
        size = abs(value) if place[0] == "utility" else min(value, abs(1 - value) * 10)
        digits = DIGITS - 1 - math.floor(math.log10(size or 1))
        if place[0] == "background":
            value = math.floor(value * 10**digits) / 10**digits
        value = round(value, digits)
        # A share means nothing without the others.
        if value != first[place] or place[0] in ("background", "weights", "either"):
            yield place, value


def _size(traces: Iterable[Trace]) -> int:
    return sum(event.action is not None for trace in traces for event in trace.events)
