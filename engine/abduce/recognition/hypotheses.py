"""Hypotheses: the matches that tell one story, as users see them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from abduce.logic.explanations import Ranking
from abduce.logic.rules import Literal
from abduce.plans.casting import Cast, arguments
from abduce.plans.explanations import remaining
from abduce.plans.planner import Planner
from abduce.plans.unfolding import Node
from abduce.recognition.events import Event, Record, as_term
from abduce.recognition.matches import Match
from abduce.terms import name_of, plain

LIKELIEST = 32  # how many of a hypothesis's matches count towards its expected utility


@dataclass(frozen=True, slots=True)
class Step:
    action: str
    status: str  # observed, assumed (it must have happened unseen) or expected (still to come)
    event: Record | None
    args: tuple[str | None, ...]


class Hypothesis:
    """One tactic, with one binding of its arguments, is under way or has just finished.

    It is a snapshot: later events do not change it. Its plans are worked out when first asked for.
    """

    def __init__(
        self,
        matches: list[tuple[float, Match]],
        planner: Planner,
        states: Sequence[Event],
        context: Mapping[str, Any],
    ) -> None:
        self._matches, self._planner, self._states = matches, planner, states
        self._best = best = matches[0][1]
        self._context = context
        self.tactic: str = name_of(best.after.root.atom)
        self.belief: float = min(1.0, math.fsum(belief for belief, _ in matches))
        self.complete: bool = best.finished

    @property
    def args(self) -> tuple[str | None, ...]:
        return arguments(self._best.after.root, self._best.binding)

    @property
    def _events(self) -> list[Event]:
        return list(self._best.events.values())

    @property
    def first_event(self) -> int:
        """The place of its first event in the stream, from 0."""
        return self._events[0].index

    @property
    def team(self) -> Any:
        return self._events[0].record.get("team")

    @property
    def period(self) -> Any:
        return self._context.get("period")

    @property
    def episode(self) -> Any:
        return self._context.get("episode")

    @property
    def start(self) -> float | None:
        return self._events[0].time

    @property
    def end(self) -> float | None:
        return self._events[-1].time

    @property
    def names(self) -> dict[str, str]:
        """What its events call people: `player_name` names the value of `player`, and so on."""
        return {
            plain(known): str(name)
            for event in self._events
            for field, name in event.record.items()
            if str(field).endswith("_name") and as_term(name) is not None
            if (known := event.field(field.removesuffix("_name"))) is not None
        }

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Those of its likeliest plan."""
        cast = next(iter(self._plans(self._best)), None) or self._cast(self._best)
        records = {node: event.record for node, event in self._best.events.items()}
        return tuple(
            Step(cast.show(n.atom), cast.statuses[n], records.get(n), arguments(n, cast.binding))
            for n in cast.steps
        )

    @property
    def conditions(self) -> tuple[str, ...]:
        """Conditions and time limits that are assumed, as their values are unknown or to come."""
        spans = (*(condition.span for condition in self._best.pending), *self._best.untimed)
        return tuple(dict.fromkeys(span.text for span in spans))

    @cached_property
    def eu(self) -> float:
        """With the observed and assumed steps as done, averaged over its plans."""
        if not self._planner.has_utilities:
            return 0.0
        weighted = []
        for belief, match in self._matches[:LIKELIEST]:
            plans = self._plans(match)
            total = sum(cast.share for cast in plans) or 1.0
            weighted += [(belief * cast.share / total, self._planner.eu(cast)) for cast in plans]
        total = math.fsum(weight for weight, _ in weighted)
        return math.fsum(weight * eu for weight, eu in weighted) / total if total else 0.0

    @cached_property
    def remaining(self) -> Ranking[tuple[str, ...]]:
        """For each plan that takes the same events as the likeliest, what is left to assume."""
        plans = [self._plans(m) for _, m in self._matches if [*m.events.values()] == self._events]
        left = remaining([cast for casts in plans for cast in casts])
        return Ranking(tuple(dict.fromkeys(map(tuple, left))), all(p.complete for p in plans))

    def _cast(self, match: Match) -> Cast:
        timed: list[tuple[int, Node | Literal]] = [(e.index, n) for n, e in match.events.items()]
        timed += [(event.index, event.state) for event in self._states if event.state]
        history = tuple(entry for _, entry in sorted(timed, key=lambda pair: pair[0]))
        return Cast(match.after.root, match.route, match.binding, history)

    def _plans(self, match: Match) -> Ranking[Cast]:
        if match.finished:
            return Ranking((self._cast(match),))
        observed = frozenset(event.state for event in self._states if event.state)
        return self._planner.completions(match.after, self._cast(match), observed)

    def __repr__(self) -> str:
        state = "finished" if self.complete else "under way"
        return f"Hypothesis({self.tactic!r}, {self.args}, belief={self.belief:.3f}, {state})"


def stories(weighed: Iterable[tuple[float, Match]]) -> list[list[tuple[float, Match]]]:
    """Group the matches of one tactic and binding that share an event with their likeliest."""
    found: list[list[tuple[float, Match]]] = []
    told: dict[Hashable, dict[Event, list[tuple[float, Match]]]] = defaultdict(dict)
    for entry in sorted(weighed, key=lambda pair: -pair[0] * (1 + 1e-9 * pair[1].finished)):
        match = entry[1]
        by_event = told[match.story]
        story = next((by_event[e] for e in match.events.values() if e in by_event), None)
        if story is None:
            found.append(story := [])
            by_event.update(dict.fromkeys(match.events.values(), story))
        story.append(entry)
    return [_exclusive(story) if len(story) > 1 else story for story in found]


def _exclusive(story: list[tuple[float, Match]]) -> list[tuple[float, Match]]:
    """Beliefs add up only over matches that exclude each other, so keep those on one event.

    The first of them speaks for all: it is finished if most of their belief is.
    """
    using = defaultdict(list)
    for entry in story:
        for event in entry[1].events.values():
            using[event].append(entry)
    kept = max(using.values(), key=lambda entries: sum(belief for belief, _ in entries))
    finished = sum(belief if match.finished else -belief for belief, match in kept) >= -1e-12
    return sorted(kept, key=lambda entry: entry[1].finished != finished)
