"""What a scan finds, as plain data that can cross to another process or machine."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from abduce.recognition.events import as_term
from abduce.recognition.hypotheses import Step
from abduce.soccer.pitch import picture
from abduce.soccer.pitch_layout import by_opponent
from abduce.terms import plain


def id_of(value: Any) -> str:
    """A field's value as text, the same for 7, 7.0 and "7", and empty if it is unknown."""
    if isinstance(value, str):
        return value
    return "" if (term := as_term(value)) is None else plain(term)


class Named(NamedTuple):
    """A team or a player. Without a name in the file, the id serves as one."""

    id: str
    name: str


class Shot(NamedTuple):
    team: str  # its name
    period: str
    episode: str
    time: float
    goal: bool
    own_goal: bool


@dataclass(frozen=True, slots=True)
class Match:
    """One file of events."""

    file: str
    events: int
    players: Mapping[Named, frozenset[Named]]  # of each team, in the order in which they first act
    periods: Mapping[str, float]  # the time of each one's last event
    shots: tuple[Shot, ...]
    complete: bool = True  # False if the recogniser had to drop readings
    missing_fields: tuple[str, ...] = ()  # that tactics read, and no event has
    unrecorded: tuple[str, ...] = ()  # actions that its source never records
    undeclared: tuple[str, ...] = ()  # actions of its events that the knowledge base lacks

    @property
    def teams(self) -> list[str]:
        return [team.name for team in self.players if team.name]

    @property
    def name(self) -> str:
        return " v ".join(self.teams) if len(self.teams) == 2 else self.file


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A hypothesis as it stood at the end of its episode, with the same fields, and a few more."""

    file: str
    tactic: str
    args: tuple[str | None, ...]
    team: Any
    team_name: str
    period: Any
    episode: Any
    start: float | None
    end: float | None
    belief: float
    eu: float
    complete: bool
    outcome: str | None  # `goal` or `shot`, if one followed soon
    names: Mapping[str, str]
    conditions: tuple[str, ...]
    steps: tuple[Step, ...]

    def name_of(self, arg: str | None) -> str:
        return "_" if arg is None else self.names.get(arg, arg)

    @property
    def side(self) -> Named:
        return Named(id_of(self.team), self.team_name)

    @property
    def players(self) -> list[Named]:
        """Those who fill its roles, and then the others of its team who take a step."""
        own = (step for step in self.steps if not by_opponent(step, self.team))
        args = dict.fromkeys([*self.args, *(arg for step in own for arg in step.args)])
        return [Named(arg, self.name_of(arg)) for arg in args if arg is not None]

    def described(self) -> dict[str, Any]:
        """For JSON. Unlike `asdict`, it copies no event."""
        return _fields(self) | {"steps": list(map(_fields, self.steps))}

    def __repr__(self) -> str:
        return f"Occurrence({self.tactic!r}, {tuple(map(self.name_of, self.args))})"

    def _repr_svg_(self) -> str | None:
        return picture(self)


def _fields(value: Occurrence | Step) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}
