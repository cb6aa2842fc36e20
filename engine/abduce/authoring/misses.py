"""A tactic's nearest misses: the events that would be an occurrence but for the fewest faults.

The recogniser's own matches are advanced over the events, by a judge that notes what would have
ended a match and lets it go on. A beam keeps the matches with the least faults and gaps.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from abduce.authoring.faults import DISTANCES, Fault, of_guard, shown
from abduce.errors import Error, plural, suggest
from abduce.knowledge_base import KnowledgeBase
from abduce.plans.casting import actions
from abduce.plans.methods import Tactic
from abduce.plans.unfolding import Node
from abduce.plans.verdicts import Field, Verdict
from abduce.recognition.events import Event, Record
from abduce.recognition.guards import Check, Guard
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.index import Index
from abduce.recognition.matches import Match
from abduce.recognition.present import Present
from abduce.recognition.recogniser import LATENESS, WIDTH
from abduce.recognition.residuals import Move, Unfolding
from abduce.recognition.timeline import Timeline
from abduce.terms import Term, Var, instance, name_of, substitute, text, unify

FOUND = 0.5  # the belief at which `scan` lists an occurrence
FARTHEST = 6.0  # the distance past which events are no miss at all
GAP = 0.02  # the distance for each event that falls between two steps
UNKNOWN = 0.8  # and for each inferred event, and each unknown argument or condition
EFFORT = 30_000  # the beam's width times the events, if that leaves it a width of 24 to 500
AROUND = 5.0  # seconds by which a miss may lie beside the time that was asked about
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
    found: list[Hypothesis]  # the occurrences that `scan` lists
    nearest: list[Miss]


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
    index = kb.index.lacking(kb.index.never_recorded(records))
    read = [index.reader.event(record, number) for number, record in enumerate(records)]
    starts = _starts(read, at, period) - {h.first_event for h in found}
    search = _Search(index, tactic, starts, {h.last_event for h in found}, top, at)
    timeline = Timeline(search, LATENESS)
    for event in read:
        timeline.take(event)
    last = timeline.present
    assert isinstance(last, _Search)
    last.give_up(ended="the events end")
    here = [
        h
        for h in found
        if _covers(h.start, h.end, at) and (period is None or str(h.period) == str(period))
    ]
    tactics = index.planner.compiled.tactics
    exclusive = {name for name, other in tactics.items() if not other.overlapping}
    rivals = exclusive - {tactic} if tactic in exclusive else set()
    return Misses(here, [_miss(each, tactics[tactic], every, rivals) for each in last.nearest])


def _starts(events: Sequence[Event], at: float | None, period: object) -> set[int]:
    by_period: dict[str, list[int]] = {}
    now = None
    for event in events:
        now = now if event.period is None else event.period
        if at is None or (event.time is not None and event.time <= at + AROUND):
            by_period.setdefault(str(now), []).append(event.index)
    chosen = (some for name, some in by_period.items() if period is None or name == str(period))
    return {number for some in chosen for number in (some if at is None else some[-LEAD_IN:])}


def _covers(start: float | None, end: float | None, at: float | None) -> bool:
    if at is None or start is None or end is None:
        return at is None
    return start - AROUND <= at <= end + AROUND


class _Try(NamedTuple):
    distance: float
    match: Match
    events: tuple[Event, ...] = ()
    faults: tuple[Fault, ...] = ()

    def plus(self, faults: Collection[Fault]) -> _Try:
        distance = self.distance + sum(fault.distance for fault in faults)
        return self._replace(distance=distance, faults=(*self.faults, *faults))

    def gap(self, order: int) -> float:
        return GAP * (order - self.events[-1].order - 1) if self.events else 0.0


class _Search(Present):
    """A recogniser's present, with a beam beside it. Copies share its lists, so none changes."""

    def __init__(
        self, index: Index, name: str, starts: set[int], taken: set[int], top: int, at: float | None
    ) -> None:
        super().__init__(index, WIDTH, None)
        tactic = index.planner.compiled.tactics[name]
        unfolding = Unfolding(tactic, index.skips, index.planner.library.program.constrained)
        self._tactic, self._start = tactic, _Try(0.0, Match(unfolding.start, 1.0, {}))
        self._starts, self._taken, self._top, self._at = starts, taken, top, at
        self._beam = min(500, max(24, EFFORT // (len(starts) + 1)))
        self._open: list[_Try] = []
        self._waiting: list[_Try] = []  # on a closing `without`
        self.nearest: list[_Try] = []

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
        aged = (attempt._replace(match=attempt.match.aged()) for attempt in lasting)
        self._open = [a.plus(border * (a.match.notes.age >= self._tactic.spans)) for a in aged]
        super()._begin(event)

    def _step(self, event: Event) -> None:
        made = []
        for attempt in (*self._open, *[self._start] * (event.index in self._starts)):
            attempt = attempt._replace(distance=attempt.distance + attempt.gap(self.order))
            for move in attempt.match.residual.moves.get(event.action or "", ()):
                if after := self._advanced(attempt, move, event):
                    residual = after.match.residual
                    made += [after] * bool(residual.going_on)
                    ended = [self._advanced(after, ending, None) for ending in residual.endings]
                    for whole in filter(None, ended if residual.agenda else [after]):
                        self._finished(whole)
        # Of those that began together and have the same left to do, the nearest stands for all.
        alike: dict[object, _Try] = {}
        for attempt in sorted(made, key=lambda a: a.distance):
            residual, binding = attempt.match.residual, attempt.match.binding
            future = (
                *(n.call for n in residual.nodes),
                *(substitute(v, binding) for v in residual.live),
            )
            mirrored = tuple(branch.mirrors for branch in residual.open)
            alike.setdefault((attempt.events[0].index, future, mirrored), attempt)
        hopeful = (
            a
            for a in (*self._open, *alike.values())
            if a.distance + a.gap(self.order) < self._bound
        )
        self._open = sorted(hopeful, key=lambda a: a.distance + a.gap(self.order))
        for dropped in self._open[self._beam :]:
            self._unfinished(dropped, "nothing fits")
        self._open = self._open[: self._beam]

    def _advanced(self, attempt: _Try, move: Move, event: Event | None) -> _Try | None:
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
            if isinstance(
                mended := match.advanced(move, fewer, ordinal, self.index.values, judge), Match
            ):
                why = "has another role already" if after == "role" else "is not of its type"
                words = f"{text(args[n] or 0)} cannot be {text(move.patterns[n])}, as it {why}"
                faults.append(Fault("role", place, words))
                after = mended
                break
        if isinstance(after, str):
            return None
        unknown = len(after.notes.assumed) - len(match.notes.assumed)
        unknown += event.args.count(None) + bool(event.why) if event else 0
        attempt = _Try(attempt.distance + UNKNOWN * unknown, after, events, attempt.faults).plus(
            faults
        )
        return attempt if attempt.distance < self._bound else None

    def _finished(self, attempt: _Try) -> None:
        if attempt.match.notes.standing:
            self._waiting = sorted([*self._waiting, attempt], key=lambda a: a.distance)[
                : self._beam
            ]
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

    def _unfinished(self, attempt: _Try, why: str) -> None:
        residual, binding = attempt.match.residual, attempt.match.binding
        if residual.endings or attempt.distance + DISTANCES["unfinished"] >= self._bound:
            return
        moves = (move for some in residual.moves.values() for move in some)
        nearest = max(moves, key=lambda move: move.probability, default=None)
        step = nearest.step if nearest and nearest.step else residual.nodes[0]
        words = f"{why}, with no event for {text(instance(step.atom, binding))}"
        fault = Fault("unfinished", step.call.span, words, 1 - 1 / len(residual.nodes))
        self._keep(attempt.plus([fault]))

    def _keep(self, attempt: _Try) -> None:
        first, last = attempt.events[0], attempt.events[-1]
        if last.index in self._taken or not _covers(first.time, last.time, self._at):
            return
        kept: list[_Try] = []
        for other in sorted([*self.nearest, attempt], key=lambda a: a.distance):
            if all(set(other.events).isdisjoint(better.events) for better in kept):
                kept.append(other)
        self.nearest = kept[: self._top]


def _fitted(attempt: _Try, move: Move, event: Event) -> tuple[list[Term | None], list[Fault]]:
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


def _miss(attempt: _Try, tactic: Tactic, every: Sequence[Hypothesis], rivals: set[str]) -> Miss:
    steps = [move.step for move in attempt.match.moves() if move.step]
    seen = tuple(
        Seen(step.call.span.text.removesuffix("."), shown(e), e.record, e.index + 1, e.time)
        for step, e in zip(steps, attempt.events, strict=True)
    )
    return Miss(seen, attempt.faults or tuple(_doubts(attempt, tactic, every, rivals)))


def _doubts(
    attempt: _Try, tactic: Tactic, every: Sequence[Hypothesis], rivals: set[str]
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
