"""Drawing events from the model that beliefs come from.

An event that is a step of an occurrence carries its labels: `tactic`, `roles`, `occurrence`, and
`finishes` on the last one. The model says how often a condition holds, not what values fields take,
so sampled events have no other fields.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random
from statistics import median
from typing import Any

from abduce.errors import Error
from abduce.logic.rules import Literal
from abduce.plans.methods import IN_TIME
from abduce.recognition.events import Event
from abduce.recognition.guards import Absent, InTime, Judge
from abduce.recognition.index import Index
from abduce.recognition.matches import STILLNESS, Match
from abduce.recognition.pools import LONGEST_WAIT
from abduce.recognition.present import Present
from abduce.recognition.residuals import Move
from abduce.recognition.settings import Setup
from abduce.recognition.values import ANY, PEOPLE, UNDECLARED, real
from abduce.recognition.world import World
from abduce.terms import Term, Var, args_of, name_of, plain, rename, substitute, text, variables

TRIES = 20  # to draw something that breaks no condition
TEAMS = ("us", "them")


def sample(index: Index, episodes: int, length: int, seed: int) -> Iterator[dict[str, Any]]:
    """So many episodes of `length` actions each, with the states that those are seen to change."""
    if episodes < 1 or length < 1:
        raise Error("a sample has at least one episode, of at least one event")
    rng, numbers, world = Random(seed), count(1), World(index)
    for episode in range(1, episodes + 1):
        records = _Episode(world, rng, numbers).records(length)
        yield from ({**record, "episode": episode} for record in records)


@dataclass(eq=False)
class _Occurrence:
    match: Match
    number: int
    team: int = 0
    events: list[Event] = field(default_factory=list)
    move: Move | None = None  # to its next step that is seen
    guards: tuple[InTime | Absent, ...] = ()
    due: int = 0  # after how many more events of the team that makes that step

    @property
    def actor(self) -> int | None:
        return self.team ^ self.move.step.opponent if self.move and self.move.step else None


class _Episode:
    def __init__(self, world: World, rng: Random, numbers: Iterator[int]) -> None:
        index = self._index = world.index
        self._world, self._rng, self._numbers = world, rng, numbers
        self._starts = [match for lane in index.lanes for match in lane.start.matches]
        self._teams = 1 + any(lane.two_sided for lane in index.lanes)
        world.begin(world.count, carried=False)
        self._world.now = self._world.began = self._now = 0.0
        self._going: list[_Occurrence] = []
        methods = [method for task in index.planner.compiled.tasks for method in task.methods]
        limits = [d.seconds for m in methods for call in m.calls for d in call.deadlines]
        waits = [m.absence.seconds for m in methods if m.absence and m.absence.seconds]
        # At this pace a team's next event meets the median limit as often as the model says.
        self._pace = median(limits or waits or [1.0]) / -math.log(1 - IN_TIME) / self._teams
        self._watcher = Present(Setup(index)) if waits else None

    def records(self, length: int) -> list[dict[str, Any]]:
        records: list[dict[str, Any]] = []
        event = None
        for _ in range(length):
            event = (event and self._interruption(event)) or self._next()
            if event is None:
                continue
            for occurrence in self._going:
                occurrence.due -= occurrence.actor == event.team and event not in occurrence.events
            self._going = list(filter(self._matters, self._going))
            records += self._with_states(event)
            self._world.count_in(event)
        return records

    def _matters(self, occurrence: _Occurrence) -> bool:
        """One that waits very long is given up, as a recogniser gives it up."""
        waited = self._world.count - occurrence.events[-1].order
        return waited < LONGEST_WAIT and occurrence.due < LONGEST_WAIT

    def _next(self) -> Event | None:
        team = self._rng.randrange(self._teams)
        due = (o for o in self._going if o.actor == team and o.due <= 0)
        owner = min(due, key=lambda occurrence: occurrence.due, default=None) or self._started(team)
        self._tick(self._rng.expovariate(1 / self._pace))
        return (owner and self._step(owner, team)) or self._stray(team)

    def _started(self, team: int) -> _Occurrence | None:
        priors = [match.unfolding.tactic.prior for match in self._starts]
        if self._rng.random() >= sum(priors):
            return None
        occurrence = _Occurrence(self._rng.choices(self._starts, priors)[0], next(self._numbers))
        if not self._plan(occurrence):
            return None
        occurrence.team = team ^ (occurrence.actor or 0)
        return occurrence

    def _plan(self, occurrence: _Occurrence) -> bool:
        """Choose its next move, and say whether anything is left of it."""
        match, events = occurrence.match, occurrence.events
        moves = [m for ms in (*match.residual.moves.values(), match.residual.endings) for m in ms]
        chances = [move.probability for move in moves]
        (move,) = self._rng.choices([*moves, None], [*chances, max(0.0, 1 - sum(chances))])
        if move and move.step:
            occurrence.move, occurrence.guards = move, match.waits(move, len(events))
            occurrence.due = int(1 / (1 - self._rng.random())) - 1  # g, by 1 / ((g + 1)(g + 2))
            return True
        end = (
            match.advanced(move, (), len(events), self._index.values, self._judge(events))
            if move
            else match
        )
        if isinstance(end, str) or end.residual.agenda or not events:
            return False
        events[-1].record["finishes"] = True
        occurrence.move, occurrence.guards = None, end.notes.standing
        return bool(occurrence.guards)

    def _tick(self, seconds: float) -> None:
        """Move the clock, but so that every step can still come in time."""
        for occurrence in self._going:
            for guard in occurrence.guards:
                if isinstance(guard, InTime):
                    left = max(0.0, guard.deadline(occurrence.events) - self._now)
                    seconds = min(seconds, left / (max(0, occurrence.due) + 2) / self._teams)
        self._world.now = self._now = round(self._now + seconds, 6)

    def _step(self, owner: _Occurrence, team: int) -> Event | None:
        move, values, match = owner.move, self._index.values, owner.match
        assert move
        self._going = [occurrence for occurrence in self._going if occurrence is not owner]
        for guard in (guard for guard in owner.guards if isinstance(guard, Absent)):
            self._world.now = self._now = max(self._now, guard.due(owner.events, self._world) or 0)
        kinds = dict(match.notes.kinds)
        for term, name in move.types:
            if isinstance(variable := substitute(term, match.binding), Var):
                kinds[variable] = kinds.get(variable, ANY) & values.types[name]
        patterns = [substitute(pattern, match.binding) for pattern in move.patterns]
        for _ in range(TRIES):
            args = self._drawn(move.action, patterns, kinds)
            event = self._event(move.action, args, move.success, team)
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

    def _stray(self, team: int) -> Event | None:
        background, actions = self._index.background, self._index.planner.library.actions
        for _ in range(TRIES):
            (action,) = self._rng.choices(list(background), list(background.values()))
            args = self._drawn(action, args_of(actions[action].head), {})
            if self._harmless(event := self._event(action, args, None, team)):
                return event
        return None

    def _interruption(self, last: Event) -> Event | None:
        """Where events only happen to reach a `without … for`, a stray one mostly spoils it."""
        if self._watcher is None:
            return None
        self._watcher.take(seen := self._index.reader.event(last.record, last.index))
        claims = [share.claim for shares in self._watcher.shares() for share in shares]
        for claim in claims:
            if claim.events[-1] is not seen or "tactic" in seen.record:
                continue
            for guard in (g for m in claim.bundle.standing for g in m.notes.standing if g.window):
                barred = self._rng.choice(guard.barred)
                action, patterns = name_of(barred.atom), args_of(real(barred.atom, claim.events))
                team = (claim.events[0].team == TEAMS[1]) ^ (not barred.own)
                event = self._event(action, self._drawn(action, patterns, {}), barred.success, team)
                if self._rng.random() > STILLNESS and self._harmless(event):
                    self._tick(self._rng.uniform(*guard.window or ()))
                    event.time = event.record["time"] = self._now
                    return event
        return None

    def _harmless(self, event: Event) -> bool:
        """Whether it breaks no `next` and no `without` of an occurrence."""
        trial = self._world.copy()
        trial.count_in(event)
        return not any(
            guard.verdict(o.events, trial) is False
            and guard.verdict(o.events, self._world) is not False
            for o in self._going
            for guard in o.guards
        )

    def _drawn(self, action: str, patterns: Sequence[Term], kinds: dict[Var, int]) -> list[Term]:
        values, drawn = self._index.values, {}
        allowed = dict(zip(patterns, values.parameters[action], strict=True))
        for variable in variables(*patterns):
            wanted = kinds.get(variable, ANY) & allowed.get(variable, ANY)
            declared = [
                value for value, kind in values.kinds.items() if kind & wanted and wanted != ANY
            ]
            others = range(1, PEOPLE + 1) if wanted & UNDECLARED or not declared else ()
            drawn[variable] = self._rng.choice([*declared, *others])
        return [rename(pattern, drawn) for pattern in patterns]

    def _event(self, action: str, args: list[Term], success: bool | None, team: int) -> Event:
        if success is None:
            success = self._rng.random() < self._index.planner.library.actions[action].succeeds
        record: dict[str, Any] = {"action": action, "args": [*map(_shown, args)], "time": self._now}
        record |= {"team": TEAMS[team]} if self._teams > 1 else {}
        record |= {} if success else {"success": False}
        order = self._world.count
        event = Event(
            record, order, action, tuple(args), self._now, team, success=success, order=order
        )
        event.parameters = self._index.reader.parameters[action]
        return event

    def _with_states(self, event: Event) -> Iterator[dict[str, Any]]:
        """The world is made to suit each action, and is seen where an effect is uncertain."""
        world, changes = self._world, self._index.causes.changes(event)
        for atom, holds in changes.requires:
            known = world.states.get(atom)
            if (known and known.holds != holds) or (holds and world.rivals(atom)):
                yield self._reported(Literal(atom, holds), event)
        world.start(event)
        yield event.record
        world.finish(event)
        for (atom, holds), probability in changes.effects if event.success else ():
            if probability < 1:
                yield self._reported(
                    Literal(atom, holds == (self._rng.random() < probability)), event
                )

    def _reported(self, state: Literal, event: Event) -> dict[str, Any]:
        self._world.observe(Event({}, event.index, state=state))
        return {"state": text(state.atom), "value": state.holds, "time": event.time}

    def _judge(self, events: list[Event]) -> Judge:
        return lambda guard: guard.verdict(events, self._world)


def _shown(term: Term | None) -> Any:
    return term if term is None or isinstance(term, int | float) else plain(term)
