"""Counting, for each number of a knowledge base, the trials that bear on it and the hits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from abduce.errors import Span
from abduce.language.adjustments import Place
from abduce.language.syntax import Library
from abduce.learning.finding import Found, Verdicts
from abduce.learning.traces import Trace
from abduce.plans.casting import actions, branches
from abduce.recognition.events import Event, as_term
from abduce.recognition.index import Index
from abduce.recognition.matches import Match


class Traits(NamedTuple):
    """What a match has chosen, met and missed, whatever its events."""

    chosen: list[Span]  # alternatives
    conditions: list[Span]
    met: list[Span]  # those of them that are known to hold
    missed: list[Span]  # actions
    told: list[bool | None]  # what each seen step asks of its event's success
    plain: bool  # Nothing had to be assumed.


@lru_cache(1 << 14)
def traits(match: Match) -> Traits:
    seen = [move.step for move in match.moves() if move.step]
    entered = branches(route := match.route)
    unknown = {*match.notes.assumed, *(check.span for check, _ in match.notes.pending)}
    tested = [test.span for branch in entered for test in branch.method.conditions]
    missed = [step.action.span for step in actions(route) if step not in seen]
    return Traits(
        [branch.method.span for branch in entered if branch.method.choice],
        tested,
        [span for span in tested if span not in unknown],
        missed,
        [step.call.success for step in seen],
        not (missed or unknown),
    )


class Tally:
    """Counts are expected ones: an occurrence adds its belief."""

    def __init__(self, index: Index) -> None:
        self._actions = index.planner.library.actions
        self._tactics = index.planner.compiled.tactics
        self.hits: dict[Place, float] = defaultdict(float)
        self.trials: dict[Place, float] = defaultdict(float)
        self.chosen: dict[Span, float] = defaultdict(float)
        self.starts: dict[str, float] = defaultdict(float)
        self.events = 0  # with an action
        # Events at which nothing could start, for each overlapping tactic and for all the others.
        self.taken: dict[str | None, float] = defaultdict(float)

    def add(self, place: Place, hits: float, trials: float) -> None:
        self.hits[place] += hits
        self.trials[place] += trials

    def take(self, trace: Trace, found: Iterable[Found]) -> None:
        claimed, bound = defaultdict[int, float](float), defaultdict[int, float](float)
        for each in found:
            belief, trait = each.belief, traits(each.match)
            self.starts[each.tactic] += belief
            for span in trait.chosen:
                self.chosen[span] += belief
            # The last step that is seen says nothing: without it, the count would end earlier.
            for span in trait.missed:
                self.add(("seen", span), 0.0, belief)
            for event in each.events[:-1]:
                place = "seen", self._actions[event.action or ""].span
                self.add(place, belief * (not event.why), belief)
            real = [(e, told) for e, told in zip(each.events, trait.told, strict=True) if not e.why]
            overlapping = self._tactics[each.tactic].overlapping
            self.taken[each.tactic if overlapping else None] += belief * max(0, len(real) - 1)
            for event, told in () if overlapping else real:
                claimed[event.index] += belief
                bound[event.index] += belief * (told is not None)
        for event in self._acts(trace):
            span = self._actions[event.action or ""].span
            self.events += 1
            self.hits["background", span] += max(0.0, 1 - claimed.get(event.index, 0.0))
            free = max(0.0, 1 - bound.get(event.index, 0.0))
            self.add(("succeeds", span), free * event.success, free)

    def take_labelled(self, tactic: str, events: int) -> None:
        """An occurrence whose steps do not fit its tactic still says how common that is."""
        self.starts[tactic] += 1
        self.taken[tactic if self._tactics[tactic].overlapping else None] += events - 1

    def take_verdicts(self, verdicts: Verdicts, found: Iterable[Found]) -> None:
        """What no occurrence explains was met by chance."""
        explained: dict[tuple[Span, int | None], float] = defaultdict(float)
        for each in found:
            for key in product({*traits(each.match).conditions}, {e.index for e in each.events}):
                explained[key] += each.belief
        for (span, event), count in verdicts.items():
            stray = count * max(0.0, 1 - explained.get((span, event), 0.0))
            self.add(("stray", span), stray * (event is not None), stray)

    def evidence(self) -> Iterator[tuple[Place, float]]:
        """How many cases each number rests on."""
        yield from self.trials.items()
        for action in self._actions.values():
            yield ("background", action.span), self.hits["background", action.span]
        for name, tactic in self._tactics.items():
            yield ("prior", tactic.call.span), self.starts[name]
        for span, count in self.chosen.items():
            yield from (((key, span), count) for key in ("weights", "either"))

    @staticmethod
    def _acts(trace: Trace) -> Iterator[Event]:
        return (event for event in trace.events if event.action and event.confidence)


def untold(library: Library, traces: Iterable[Trace]) -> Iterator[Place]:
    """An action that never comes, or whose events never mention success, may just be unrecorded."""
    told = {
        (event.action, as_term(event.record.get("success")) is not None)
        for trace in traces
        for event in trace.events
    }
    for name, action in library.actions.items():
        if (name, True) not in told:
            yield "succeeds", action.span
            if (name, False) not in told:
                yield "background", action.span
