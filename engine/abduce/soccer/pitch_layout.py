"""Where on the pitch a hypothesis's steps took place, or would.

A step without positions of its own starts where its player was last, and ends where the ball or the
player is next. What even that leaves open is sketched: a short way up the pitch.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from abduce.soccer.geometry import GOAL, LENGTH, WIDTH

if TYPE_CHECKING:
    from abduce.recognition.hypotheses import Step

Point = complex  # x + yj, which makes short work of geometry

CORNER = Point(LENGTH, WIDTH)
BEYOND = 2  # metres outside the lines that are drawn
SKETCHED = 12  # metres
RANGE = 36  # metres from goal; an unseen shot from further away is sketched at half of that


class Story(Protocol):
    """What a picture needs of a hypothesis."""

    @property
    def tactic(self) -> str: ...
    @property
    def args(self) -> Sequence[str | None]: ...
    @property
    def team(self) -> Any: ...
    @property
    def belief(self) -> float: ...
    @property
    def names(self) -> Mapping[str, str]: ...
    @property
    def steps(self) -> Sequence[Step]: ...


@dataclass(slots=True)
class Stroke:
    """A step, in the frame of the team whose tactic it is."""

    number: int
    action: str
    status: str
    opponent: bool
    player: str | None
    receiver: str | None
    start: Point | None
    end: Point | None

    @property
    def moves_player(self) -> bool:
        return self.action in ("carry", "run")

    @property
    def finisher(self) -> str | None:
        """Who is at its end."""
        return self.player if self.moves_player else self.receiver

    @property
    def travels(self) -> bool:
        return self.moves_player or self.action == "pass"

    def places(self) -> list[tuple[str | None, Point]]:
        ends = [(self.player, self.start), (self.finisher, self.end if self.travels else None)]
        return [(who, point) for who, point in ends if point is not None]


def action_of(step: Step) -> str:
    return step.action.partition("(")[0]


def by_opponent(step: Step, team: Any) -> bool:
    return str((step.event or {}).get("team") or team) != str(team)


def strokes(story: Story) -> list[Stroke]:
    """One for each step that can be placed; none if no event has a position."""
    found = [_stroke(n, step, story.team) for n, step in enumerate(story.steps, 1)]
    for n, stroke in enumerate(found):
        if stroke.end is None and stroke.travels:
            stroke.end = _first_place(stroke.finisher, found[n + 1 :])
        if stroke.start is None:
            stroke.start = _origin(stroke, found[:n])
        if stroke.start is not None and stroke.end is None and _sketched(stroke):
            stroke.end = _target(stroke, stroke.start, found[:n])
    for n, stroke in reversed(list(enumerate(found))):
        if stroke.start is None and not stroke.travels:
            stroke.start = _first_place(stroke.player, found[n + 1 :])
        elif stroke.start is None and _sketched(stroke):
            if stroke.end is None:
                stroke.end = _first_place(stroke.finisher, found[n + 1 :])
            if stroke.end is not None:
                stroke.start = _beside(stroke.end, -SKETCHED)
        if stroke.action == "shot" and stroke.start is not None and stroke.end is None:
            stroke.end = CORNER - GOAL if stroke.opponent else GOAL
    return [stroke for stroke in found if stroke.places()]


def _stroke(number: int, step: Step, team: Any) -> Stroke:
    event, opponent = step.event or {}, by_opponent(step, team)
    ends = [_point(event.get(f"{at}x"), event.get(f"{at}y")) for at in ("", "end_")]
    start, end = (CORNER - p if opponent and p is not None else p for p in ends)
    player, receiver, *_ = *step.args, None, None
    return Stroke(number, action_of(step), step.status, opponent, player, receiver, start, end)


def _point(x: Any, y: Any) -> Point | None:
    try:
        point = Point(float(x), float(y))
    except (TypeError, ValueError, OverflowError):
        return None
    return _inside(point) if math.isfinite(point.real + point.imag) else None


def _inside(point: Point) -> Point:
    x, y = min(point.real, LENGTH + BEYOND), min(point.imag, WIDTH + BEYOND)
    return Point(max(x, -BEYOND), max(y, -BEYOND))


def _sketched(stroke: Stroke) -> bool:
    """An observed step is drawn only as far as it is known."""
    return stroke.travels and stroke.status != "observed"


def _beside(point: Point, ahead: float) -> Point:
    """Up or down the pitch, short of the goal lines, and a little towards the middle."""
    x = min(max(point.real + ahead, SKETCHED / 2), LENGTH - SKETCHED / 2)
    return Point(x, point.imag + math.copysign(SKETCHED / 2, GOAL.imag - point.imag))


def _target(stroke: Stroke, start: Point, earlier: Sequence[Stroke]) -> Point:
    """A pass goes to the end of its receiver's run, or else ahead of where they were."""
    for before in reversed(earlier):
        for who, point in reversed(before.places()):
            if who and who == stroke.receiver:
                return point if before.action == "run" else _beside(point, SKETCHED)
    return _beside(start, SKETCHED)


def _first_place(player: str | None, later: Sequence[Stroke]) -> Point | None:
    places = (place for stroke in later for place in stroke.places())
    return next((point for who, point in places if player and who == player), None)


def _origin(stroke: Stroke, earlier: Sequence[Stroke]) -> Point | None:
    """Where its player was last; for one who has not been seen, near where the play was."""
    if not (places := [place for before in earlier for place in before.places()]):
        return None
    own = [point for who, point in places if who and who == stroke.player]
    holder, play = places[-1]
    point = own[-1] if own else play if holder == stroke.player else _beside(play, 0)
    if stroke.action == "shot" and stroke.status != "observed" and abs(GOAL - point) > RANGE:
        return GOAL + (point - GOAL) * RANGE / 2 / abs(GOAL - point)
    return point
