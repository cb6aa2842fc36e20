"""Where everyone is at one moment, and the distances and speeds that give it meaning.

A place is a complex number, `x + y * 1j`, in metres on a 105 × 68 pitch, so that a difference is a
direction and `abs` a distance.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from abduce.errors import Error, suggest


class Player(NamedTuple):
    team: Any
    id: Any
    team_name: str | None = None
    name: str | None = None


class Frame(NamedTuple):
    period: Any
    time: float
    players: dict[Player, complex]
    ball: complex | None  # None where it was lost
    height: float = 0.0
    in_play: bool | None = None  # None if the source does not say
    kickers: tuple[Player, ...] = ()  # who kicks the ball now, where the source tells


class Action(NamedTuple):
    """What a player did, before it is turned to face the way that the team attacks."""

    name: str
    player: Player
    time: float
    place: complex
    end_time: float | None = None
    end: complex | None = None
    details: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Metres on a 105 × 68 pitch, seconds and degrees."""

    kickable: float = 1.2  # from a player to a ball that they can play
    reach: float = 2.6  # the highest ball that they can play
    dribble_range: float = 2.5  # a ball that gets no further away has not been passed
    kick: float = 2.5  # the least change in the ball's velocity that takes a touch
    shortest_pass: float = 3.0
    shot_speed: float = 12.0
    shot_range: float = 35.0
    stopped: float = 1.0  # a player slower than this stands still
    turn: float = 35.0  # a player who turns less than this keeps direction
    running: float = 4.0
    shortest_move: float = 5.0  # also the shortest carry
    press_range: float = 4.0  # from a pressing player to the ball

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not (isinstance(value, int | float) and 0 < value < math.inf):
                raise Error(f"`{field.name}` must be a number above 0, not {value!r}")

    @classmethod
    def of(cls, values: Mapping[str, float]) -> Thresholds:
        known = [field.name for field in fields(cls)]
        for name in (name for name in values if name not in known):
            hint = suggest(name, known, f"they are {', '.join(known)}")
            raise Error(f"there is no threshold called `{name}`", hint=hint)
        return cls(**values)
