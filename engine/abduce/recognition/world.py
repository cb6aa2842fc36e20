"""What the events have told about the world: the time, what was done lately, and what holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from abduce.logic.rules import Literal
from abduce.plans.planner import Planner
from abduce.plans.verdicts import Facts
from abduce.recognition.events import Event
from abduce.terms import Atom, Struct, Term, signature

if TYPE_CHECKING:
    from abduce.recognition.index import Index

MOST_STATES = 10_000  # the latest that are remembered
MOST_LOGGED = 1024  # events of one action that a `without` or a `next` can look back on
_MOST_CHANCES = 3  # uncertain effects remembered for one state
SURE = 0.5  # An event of a lower confidence bars no step, and changes no state.


@dataclass(slots=True)
class Known:
    """A state's last certain value, the event that told it, and later ones that may change it."""

    holds: bool | None
    event: Event
    chances: tuple[Event, ...] = ()
    doubted: bool = False  # An action that would have changed it has failed.


class World:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.now: float | None = None
        self.began: float | None = None  # the episode's first time
        self.first = 0  # and the order of its first event
        self.count = 0  # of actions
        self.ticks: dict[Term | None, int] = {}  # of each team's actions
        self.teams: tuple[Term | None, ...] = ()  # the last two that have acted
        self.deadline: float | None = None  # for the work on this event
        self.hurried = False
        self.inferred = False  # whether any event has been
        self.states: dict[Atom, Known] = {}
        self.exclusive: tuple[Atom, ...] = ()  # the states that hold and could rule out another
        self._log: dict[str, tuple[Event, ...]] = {}
        self._shared = False
        self._facts: Facts | None = None

    @property
    def planner(self) -> Planner:
        return self.index.planner

    def copy(self) -> World:
        self._shared = True
        other = copy(self)
        other.ticks, other._log = dict(self.ticks), dict(self._log)
        return other

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_facts": None}

    def snapshot(self) -> Mapping[Atom, Known]:
        """The states as they are now, whatever comes later."""
        self._shared = True
        return self.states

    def begin(self, order: int, carried: bool) -> None:
        """An episode. What actions left behind is no longer known; what was observed still is."""
        self.now = self.began = None
        self.first = order
        if not carried:
            self._log, self.ticks = {}, {}
        if self.states:
            self.states = {atom: k for atom, k in self.states.items() if k.event.state}
            self.exclusive = tuple(atom for atom in self.exclusive if atom in self.states)
            self._facts = None

    def since(self, action: str, order: int) -> Iterator[Event | None]:
        """Its events after that one, the latest first. None stands for those that are forgotten."""
        events = self._log.get(action, ())
        for event in reversed(events):
            if event.order <= order:
                return
            yield event
        if len(events) == MOST_LOGGED:
            yield None

    def facts(self) -> Facts:
        if self._facts is None:
            known = self.states.items()
            observed = (
                Literal(a, k.holds) for a, k in known if k.holds is not None and not k.chances
            )
            self._facts = self.planner.facts(frozenset(observed))
        return self._facts

    def observe(self, event: Event) -> None:
        assert event.state
        if event.confidence >= SURE:
            self._set(*event.state, event)

    def start(self, event: Event) -> None:
        """What an action requires must hold."""
        if event.confidence >= SURE:
            for atom, holds in self.index.causes.changes(event).requires:
                self._set(atom, holds, event)

    def count_in(self, event: Event) -> None:
        assert event.action
        self.count += 1
        self.inferred |= event.why is not None
        if event.team not in self.teams:
            self.teams = (*self.teams[-1:], event.team)
        self.ticks[event.team] = self.ticks.pop(event.team, 0) + 1  # The latest come last.
        if event.action in self.index.watched and event.confidence >= SURE:
            self._log[event.action] = (*self._log.get(event.action, ())[1 - MOST_LOGGED :], event)

    def finish(self, event: Event) -> None:
        for (atom, holds), probability in self.index.causes.changes(event).effects:
            old = self.states.get(atom)
            if not event.success:
                if old:
                    self._put(atom, Known(old.holds, old.event, old.chances, True))
            elif probability == 1 and event.confidence >= SURE:
                self._set(atom, holds, event)
            elif not old or old.chances or old.holds != holds:
                old = old or Known(None, event)
                chances = (*old.chances, event)[-_MOST_CHANCES:]
                self._put(atom, Known(old.holds, old.event, chances, old.doubted))

    def rivals(self, atom: Atom) -> list[Atom]:
        """The states that hold, and that a constraint rules out together with this one."""
        return [
            other
            for other in self.exclusive
            if other != atom and self.index.causes.excludes(atom, other)
        ]

    def _set(self, atom: Atom, holds: bool, event: Event) -> None:
        if holds != (atom in self.exclusive) and signature(atom) in self.index.causes.exclusive:
            ended = self.rivals(atom) if holds else []
            for other in ended:
                self._put(other, Known(False, event))
            kept = [other for other in self.exclusive if other != atom and other not in ended]
            self.exclusive = (*kept, atom)[-MOST_LOGGED:] if holds else tuple(kept)
        self._put(atom, Known(holds, event))

    def _put(self, atom: Atom, known: Known) -> None:
        if self._shared:
            self.states, self._shared = dict(self.states), False
        self.states.pop(atom, None)  # The latest come last.
        self.states[atom] = known
        if len(self.states) > MOST_STATES:
            self.states = dict(list(self.states.items())[MOST_STATES // 10 :])
        self._facts = None


def atom_of(event: Event) -> Atom:
    """With `?` for a value that is unknown."""
    assert event.action
    args = tuple("?" if arg is None else arg for arg in event.args)
    return Struct(event.action, args) if args else event.action


def team_of(events: Sequence[Event], other: bool, teams: Sequence[Term | None]) -> Any:
    """That of the first event, or the other one if it is known."""
    first = events[0].team
    for event in events:
        if (event.team != first) == other:
            return event.record.get("team")
    return next((team for team in teams if team != first), None)
