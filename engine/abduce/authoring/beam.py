"""The search for near misses.

The recogniser's own matches are advanced over the events, by a judge that notes what would have
ended a match and lets it go on. A beam keeps the attempts with the least faults and gaps.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable
from functools import lru_cache
from heapq import nlargest, nsmallest
from typing import NamedTuple

from abduce.authoring.faults import DISTANCES, Fault, of_guard
from abduce.plans.casting import actions
from abduce.plans.unfolding import Node
from abduce.plans.verdicts import Field, Verdict
from abduce.recognition.events import Event
from abduce.recognition.guards import Check, Guard
from abduce.recognition.index import Index
from abduce.recognition.matches import Match
from abduce.recognition.present import Present
from abduce.recognition.residuals import Move, Residual, Unfolding
from abduce.recognition.settings import Setup
from abduce.terms import Term, Var, instance, substitute, text, unify

FARTHEST = 6.0  # the distance past which events are no miss at all
GAP = 0.02  # the distance for each event that falls between two steps
UNKNOWN = 0.8  # and for each inferred event, and each unknown argument or condition
EFFORT = 30_000  # the beam's width times the events, if that leaves it a width of 24 to 500
MOST_MOVES = 16  # that one attempt tries with one event
AROUND = 5.0  # seconds by which a miss may lie beside the time that was asked about


def covers(start: float | None, end: float | None, at: float | None) -> bool:
    if at is None or start is None or end is None:
        return at is None
    return start - AROUND <= at <= end + AROUND


class Attempt(NamedTuple):
    distance: float
    match: Match
    events: tuple[Event, ...] = ()
    faults: tuple[Fault, ...] = ()

    def plus(self, faults: Collection[Fault]) -> Attempt:
        distance = self.distance + sum(fault.distance for fault in faults)
        return self._replace(distance=distance, faults=(*self.faults, *faults))

    def by(self, order: int) -> float:
        """Its distance, if its next step is the event of that order."""
        return self.distance + (GAP * (order - self.events[-1].order - 1) if self.events else 0.0)

    def future(self) -> Hashable:
        residual, binding = self.match.residual, self.match.binding
        left = (*(n.call for n in residual.nodes), *(branch.mirrors for branch in residual.open))
        return self.events[0].index, left, *(substitute(v, binding) for v in residual.live)


class Beam(Present):
    """A recogniser's present, with a beam beside it. Copies share its lists, so none changes."""

    def __init__(
        self, index: Index, name: str, starts: set[int], taken: set[int], top: int, at: float | None
    ) -> None:
        super().__init__(Setup(index))  # It is here for its world, not for its beliefs.
        tactic = index.planner.compiled.tactics[name]
        unfolding = Unfolding(tactic, index.descents, index.planner.library.program.constrained)
        self._tactic, self._start = tactic, Attempt(0.0, Match(unfolding.start, 1.0, {}))
        self._starts, self._taken, self._top, self._at = starts, taken, top, at
        self._room = min(500, max(24, EFFORT // (len(starts) + 1)))
        self._open: list[Attempt] = []
        self._waiting: list[Attempt] = []  # on a closing `without`
        self.nearest: list[Attempt] = []

    @property
    def _bound(self) -> float:
        return self.nearest[-1].distance if len(self.nearest) == self._top else FARTHEST

    def _take(self, event: Event) -> None:
        if event.action in self._tactic.task.actions and event.confidence:
            event.order = self.order
            self._step(event)
        super()._take(event)
        self._resolve(final=False)

    def _begin(self, event: Event) -> None:
        going_on = self._open if event.period in (None, self.period) else []
        self.give_up(ended="the episode ends")
        words = f"a new episode begins at event {event.index + 1}"
        border = [
            Fault("episode", self._tactic.call.span.at(self._start.match.unfolding.name), words)
        ]
        lasting = (a for a in going_on if a.match.notes.age < self._tactic.spans)
        aged = (attempt._replace(match=attempt.match.aged(1)) for attempt in lasting)
        self._open = [a.plus(border * (a.match.notes.age >= self._tactic.spans)) for a in aged]
        super()._begin(event)

    def _step(self, event: Event) -> None:
        made = []
        for attempt in (*self._open, *[self._start] * (event.index in self._starts)):
            attempt = attempt._replace(distance=attempt.by(self.order))
            for move in _moves(attempt.match.residual, str(event.action)):
                if after := self._advanced(attempt, move, event):
                    residual = after.match.residual
                    made += [after] * bool(residual.going_on)
                    ended = [self._advanced(after, ending, None) for ending in residual.endings]
                    for whole in filter(None, ended if residual.agenda else [after]):
                        self._finished(whole)
        # Of those that began together and have the same left to do, the nearest stands for all.
        alike = {a.future(): a for a in sorted(made, key=lambda a: a.distance)[::-1]}
        tried = sorted((*self._open, *alike.values()), key=lambda a: a.by(self.order))
        self._open = [a for a in tried[: self._room] if a.by(self.order) < self._bound]

    def _advanced(self, attempt: Attempt, move: Move, event: Event | None) -> Attempt | None:
        match, ordinal = attempt.match, len(attempt.events)
        events = (*attempt.events, event) if event else attempt.events
        args, faults = _fitted(attempt, move, event) if event else ([], [])
        if attempt.plus(faults).distance >= self._bound:
            return None
        place = move.step.call.span if move.step else self._tactic.call.span

        def judge(guard: Guard) -> Verdict:
            if (verdict := guard.verdict(events, self.world)) is not False:
                return verdict
            told = {fault.part for fault in attempt.faults if fault.part}
            faults.extend(
                f for f in of_guard(guard, place, events, self.world) if f.part not in told
            )
            # A condition stays open while it reads a step to come, as more of it may be false.
            return None if isinstance(guard, Check) and Field in map(type, guard.slots) else True

        after = match.advanced(move, args, ordinal, self.index.values, judge)
        # One value at a time is left out, to find the one that a role or a type cannot take.
        for n in range(len(args)) if isinstance(after, str) else ():
            fewer = [*args[:n], None, *args[n + 1 :]]
            mended = match.advanced(move, fewer, ordinal, self.index.values, judge)
            if isinstance(mended, Match):
                why = "has another role already" if after == "role" else "is not of its type"
                words = f"{text(args[n] or 0)} cannot be {text(move.patterns[n])}, as it {why}"
                faults.append(Fault("role", place, words))
                after = mended
                break
        if isinstance(after, str):
            return None
        unknown = len(after.notes.assumed) - len(match.notes.assumed)
        unknown += event.args.count(None) + bool(event.why) if event else 0
        distance = attempt.distance + UNKNOWN * unknown
        attempt = Attempt(distance, after, events, attempt.faults).plus(faults)
        return attempt if attempt.distance < self._bound else None

    def _finished(self, attempt: Attempt) -> None:
        if attempt.match.notes.standing:
            waiting = [*self._waiting, attempt]
            self._waiting = nsmallest(self._room, waiting, key=lambda a: a.distance)
        else:
            self._keep(attempt)

    def _resolve(self, final: bool) -> None:
        waiting, self._waiting = self._waiting, []
        for attempt in waiting:
            events, guards = attempt.events, attempt.match.notes.standing
            verdicts = [guard.verdict(events, self.world) for guard in guards]
            if not final and False not in verdicts:
                self._waiting.append(attempt)
                continue
            unmet = (
                guard
                for guard, verdict in zip(guards, verdicts, strict=True)
                if verdict is False or (final and not verdict)
            )
            self._keep(
                attempt.plus([f for g in unmet for f in of_guard(g, g.span, events, self.world)])
            )

    def give_up(self, ended: str) -> None:
        self._resolve(final=True)
        for attempt in self._open:
            self._unfinished(attempt, ended)

    def _unfinished(self, attempt: Attempt, why: str) -> None:
        residual, binding = attempt.match.residual, attempt.match.binding
        if residual.endings or attempt.distance + DISTANCES["unfinished"] >= self._bound:
            return
        moves = (
            move for action in sorted(residual.actions) for move in _moves(residual, action)[:1]
        )
        nearest = max(moves, key=lambda move: move.probability, default=None)
        step = nearest.step if nearest and nearest.step else residual.nodes[0]
        words = f"{why}, with no event for {text(instance(step.atom, binding))}"
        fault = Fault("unfinished", step.call.span, words, 1 - 1 / len(residual.nodes))
        self._keep(attempt.plus([fault]))

    def _keep(self, attempt: Attempt) -> None:
        first, last = attempt.events[0], attempt.events[-1]
        if last.index in self._taken or not covers(first.time, last.time, self._at):
            return
        kept: list[Attempt] = []
        for other in sorted([*self.nearest, attempt], key=lambda a: a.distance):
            if all(set(other.events).isdisjoint(better.events) for better in kept):
                kept.append(other)
        self.nearest = kept[: self._top]


@lru_cache(4096)
def _moves(residual: Residual, action: str) -> list[Move]:
    """The likeliest first. In a recursion there are very many."""
    ways = (
        (opening, n) for opening in residual.openings(action) for n in range(len(opening.chances))
    )
    return [
        o.move(n) for o, n in nlargest(MOST_MOVES, ways, key=lambda way: way[0].chances[way[1]])
    ]


def _fitted(attempt: Attempt, move: Move, event: Event) -> tuple[list[Term | None], list[Fault]]:
    """The event's arguments, unknown where they disagree with the match, and what else is wrong."""
    step, match = move.step, attempt.match
    assert step
    span, faults = step.call.span, [_unseen(node) for node in actions(move.route)[:-1]]
    if move.success is (not event.success):
        faults.append(
            Fault("failed", span, f"the event {'succeeded' if event.success else 'failed'}")
        )
    if attempt.events and (step.opponent == match.notes.flipped) != (
        own := event.team == attempt.events[0].team
    ):
        faults.append(
            Fault("team", span, f"the event is {'the same' if own else 'the other'} team's")
        )
    args, binding = list(event.args), dict(match.binding)
    for n, (pattern, value) in enumerate(zip(move.patterns, event.args, strict=True)):
        wanted = substitute(pattern, binding)
        if value is not None and not unify(wanted, value, binding):
            args[n] = None
            role = f"{pattern.name} is" if isinstance(pattern, Var) else "it needs"
            faults.append(
                Fault("role", span, f"{role} {text(wanted)}, but the event has {text(value)}")
            )
    return args, faults


def _unseen(step: Node) -> Fault:
    return Fault("unseen", step.call.span, f"no event shows {text(step.atom)}")
