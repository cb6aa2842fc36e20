"""Drawing events from the model that beliefs come from.

An event that is a step of an occurrence carries its labels: `tactic`, `roles`, `occurrence`, and
`finishes` on the last one. The model says how often a condition holds, not what values fields take,
so sampled events have no other fields.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from random import Random
from statistics import median
from typing import Any

from abduce.errors import Error
from abduce.logic.rules import Literal
from abduce.recognition.events import Event
from abduce.recognition.guards import Absent, InTime, Judge
from abduce.recognition.index import Index
from abduce.recognition.matches import STILLNESS, Match
from abduce.recognition.residuals import Move
from abduce.recognition.values import ANY, PEOPLE, UNDECLARED
from abduce.recognition.world import World
from abduce.terms import Term, Var, name_of, plain, rename, substitute, text, variables

TRIES = 20  # to draw something that breaks no condition
TEAMS = ("us", "them")


def sample(index: Index, episodes: int, length: int, seed: int) -> Iterator[dict[str, Any]]:
    """So many episodes of `length` actions each, with the states that those are seen to change."""
    if episodes < 1 or length < 1:
        raise Error("a sample has at least one episode, of at least one event")
    sampler = _Sampler(index, Random(seed))
    for episode in range(1, episodes + 1):
        yield from ({**record, "episode": episode} for record in sampler.episode(length))


@dataclass(eq=False)
class _Occurrence:
    match: Match
    number: int
    team: int
    events: list[Event] = field(default_factory=list)
    move: Move | None = None  # to its next step that is seen
    guards: tuple[InTime | Absent, ...] = ()
    due: float = math.inf  # after how many more events


class _Sampler:
    def __init__(self, index: Index, rng: Random) -> None:
        self._index, self._rng, self._numbers = index, rng, count(1)
        self._starts = [match for lane in index.lanes for match in lane.start.matches]
        self._sided = any(lane.two_sided for lane in index.lanes)
        methods = [method for task in index.planner.compiled.tasks for method in task.methods]
        # The clock goes at the pace at which the model's guesses about stray events come true.
        paces = [d.seconds / 1.5 for m in methods for call in m.calls for d in call.deadlines]
        paces += [
            m.absence.seconds * index.background[name_of(call.atom)] / -math.log(STILLNESS)
            for m in methods
            if m.absence and m.absence.seconds
            for call, _ in m.absence.barred
        ]
        self._pace = median(paces or [1.0])

    def episode(self, length: int) -> Iterator[dict[str, Any]]:
        self._world = world = World(self._index)
        self._going: list[_Occurrence] = []
        world.now = world.began = 0.0
        records: list[dict[str, Any]] = []
        for order in range(length):
            due = min(self._going, key=lambda occurrence: occurrence.due, default=None)
            owner = due if due and due.due <= 0 else self._started()
            self._tick(owner)
            event = (owner and self._step(owner, order)) or self._stray(order)
            for occurrence in self._going:
                occurrence.due -= event not in occurrence.events
            if event.action:
                records += self._states_around(event)
                world.count_in(event)
        yield from records

    def _started(self) -> _Occurrence | None:
        priors = [match.unfolding.tactic.prior for match in self._starts]
        if self._rng.random() >= sum(priors):
            return None
        (start,) = self._rng.choices(self._starts, priors)
        occurrence = _Occurrence(start, next(self._numbers), self._rng.randrange(1 + self._sided))
        return occurrence if self._plan(occurrence) else None

    def _plan(self, occurrence: _Occurrence) -> bool:
        """Choose its next move, and say whether there is one."""
        match, ordinal = occurrence.match, len(occurrence.events)
        moves = [m for ms in (*match.residual.moves.values(), match.residual.endings) for m in ms]
        chances = [move.probability for move in moves]
        (move,) = self._rng.choices([*moves, None], [*chances, max(0.0, 1 - sum(chances))])
        ended = (
            move
            and not move.step
            and match.advanced(
                move, (), ordinal, self._index.values, self._judge(occurrence.events)
            )
        )
        if isinstance(ended, Match) or (ordinal and not match.residual.agenda):
            if ordinal:
                occurrence.events[-1].record["finishes"] = True
            occurrence.guards = ended.notes.standing if isinstance(ended, Match) else ()
            occurrence.due, occurrence.move = math.inf, None
            return bool(occurrence.guards and ordinal)
        if not (move and move.step):
            return False
        occurrence.move, occurrence.guards = move, match.waits(move, ordinal)
        occurrence.due = int(1 / (1 - self._rng.random())) - 1  # 1 / ((g + 1)(g + 2)) for g
        return True

    def _tick(self, owner: _Occurrence | None) -> None:
        """Move the clock, so that every step can still come in time."""
        world = self._world
        assert world.now is not None
        step = self._rng.expovariate(1 / self._pace)
        for occurrence in self._going:
            for guard in occurrence.guards:
                if isinstance(guard, InTime):
                    left = guard.deadline(occurrence.events) - world.now
                    step = min(
                        step, max(0.0, left) / (max(0, occurrence.due) + len(self._going) + 1)
                    )
        world.now = round(world.now + step, 6)
        for guard in owner.guards if owner else ():
            if owner and isinstance(guard, Absent):
                world.now = max(world.now, guard.due(owner.events, world) or 0.0)

    def _step(self, owner: _Occurrence, order: int) -> Event | None:
        move, values, match = owner.move, self._index.values, owner.match
        assert move and move.step
        self._going = [occurrence for occurrence in self._going if occurrence is not owner]
        kinds = dict(match.notes.kinds)
        for term, name in move.types:
            if isinstance(variable := substitute(term, match.binding), Var):
                kinds[variable] = kinds.get(variable, ANY) & values.types[name]
        patterns = [substitute(pattern, match.binding) for pattern in move.patterns]
        for pattern, allowed in zip(patterns, values.parameters[move.action], strict=True):
            kinds.update(
                {
                    v: kinds.get(v, ANY) & (allowed if v == pattern else ANY)
                    for v in variables(pattern)
                }
            )
        for _ in range(TRIES):
            drawn = {variable: self._value(kinds[variable]) for variable in variables(*patterns)}
            args = [rename(pattern, drawn) for pattern in patterns]
            event = self._event(
                move.action, args, move.success, owner.team ^ move.step.opponent, order
            )
            judge = self._judge([*owner.events, event])
            after = match.advanced(move, args, len(owner.events), values, judge)
            if isinstance(after, Match) and all(
                map(values.fit, args, values.parameters[move.action])
            ):
                owner.match, after.weight = after, 1.0
                owner.events.append(event)
                labels = {"tactic": after.unfolding.name, "occurrence": owner.number}
                for earlier in owner.events:
                    earlier.record.update(labels, roles=[_shown(arg) for arg in after.args])
                self._going += [owner] if self._plan(owner) else []
                return event
        return None

    def _stray(self, order: int) -> Event:
        background, values = self._index.background, self._index.values
        for _ in range(TRIES):
            (action,) = self._rng.choices(list(background), list(background.values()))
            args = [self._value(kinds) for kinds in values.parameters[action]]
            event = self._event(action, args, None, self._rng.randrange(1 + self._sided), order)
            trial = self._world.copy()
            trial.count_in(event)
            if not any(
                guard.verdict(o.events, trial) is False
                and guard.verdict(o.events, self._world) is not False
                for o in self._going
                for guard in o.guards
            ):
                return event
        return Event({}, order)

    def _event(
        self, action: str, args: list[Term], success: bool | None, team: int, order: int
    ) -> Event:
        if success is None:
            success = self._rng.random() < self._index.planner.library.actions[action].succeeds
        record = {"action": action, "args": list(map(_shown, args)), "time": self._world.now}
        record |= {"team": TEAMS[team]} if self._sided else {}
        record |= {} if success else {"success": False}
        return Event(
            record, order, action, tuple(args), self._world.now, team, success=success, order=order
        )

    def _states_around(self, event: Event) -> Iterator[dict[str, Any]]:
        """The world is made to suit each action, and is seen where an effect is uncertain."""
        world, changes = self._world, self._index.changes(event)
        for state in changes.requires:
            known = world.states.get(state.atom)
            if (known and known.holds != state.holds) or (state.holds and world.rivals(state.atom)):
                yield {"state": text(state.atom), "value": state.holds, "time": event.time}
        world.start(event)
        yield event.record
        world.finish(event)
        for (atom, holds), probability in changes.effects if event.success else ():
            if probability < 1:
                value = holds == (self._rng.random() < probability)
                seen = Event({}, event.index, state=Literal(atom, value))
                world.observe(seen)
                yield {"state": text(atom), "value": value, "time": event.time}

    def _value(self, kinds: int) -> Term:
        declared = [value for value, kind in self._index.values.kinds.items() if kind & kinds]
        others = (
            [*range(1, PEOPLE + 1)]
            if kinds & UNDECLARED and (kinds != ANY or len(declared) < PEOPLE)
            else []
        )
        return self._rng.choice([*declared, *others] or [0])

    def _judge(self, events: list[Event]) -> Judge:
        return lambda guard: guard.verdict(events, self._world)


def _shown(term: Term | None) -> Any:
    return term if term is None or isinstance(term, int | float) else plain(term)
