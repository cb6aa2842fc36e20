"""Touches to actions: getting the ball, dribbling, passing and shooting.

A spell is one player's run of touches. What the last of them was shows only in what came next, so
a spell's actions are settled when another player touches the ball or play stops.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from abduce.soccer.geometry import (
    BAR,
    BOX_DEPTH,
    BOX_WIDTH,
    CENTRE,
    GOAL,
    LENGTH,
    POST,
    WIDTH,
    beyond,
)
from abduce.soccer.tracking.frames import Action, Frame, Player, Thresholds
from abduce.soccer.tracking.propositions import in_dribble_range, leaving
from abduce.soccer.tracking.touches import Moment

WIDE = 4.0  # metres past the post within which a miss was still aimed at the goal
OUT = 0.3  # metres beyond a line at which the ball is out, if the source does not say
THROW = 1.0  # seconds in which a ball played from outside comes onto the pitch
HIGH = 1.5  # metres that a high ball rises
HEAD = 1.4  # metres above which a ball is headed
LONGEST_FLIGHT = 20.0  # seconds, after which nobody is taken to have received the ball
LONGEST_LOSS = 3.0  # seconds that the ball may be out of sight


@dataclass(slots=True)
class _Spell:
    player: Player
    first: Moment
    last: Moment
    won: str  # how it began: a restart's kind, or the action that got the ball
    seen: Frame  # the last frame with the ball in it and in play
    gone: bool = False  # since the last touch, the ball has left the dribble range
    apex: float | None = None  # None where the source has no heights


class OnBall:
    def __init__(self, limits: Thresholds, facing: Callable[[Any, complex], complex]) -> None:
        """`facing` turns a place so that a team attacks towards x = 105."""
        self._limits, self._facing = limits, facing
        self._spell: _Spell | None = None
        self._dead = False
        self._throw: Moment | None = None  # a touch just now, while the ball was still outside
        self.holder: Player | None = None  # the last to touch the ball, while it is in play

    @property
    def open_since(self) -> float | None:
        first = self._spell.first if self._spell else self._throw
        return first.frame.time if first else None

    def add(self, moment: Moment) -> Iterator[Action]:
        frame, spell = moment.frame, self._spell
        if self._throw and frame.time - self._throw.frame.time > THROW:
            self._throw = None
        if _stopped(moment):
            if spell and frame.ball is not None and beyond(frame.ball) > 0 and not moment.moved:
                self._follow(spell, frame)
            yield from self.finish(stopped=True)
            self._dead, self.holder = True, None
            self._throw = moment if moment.touched and not spell else self._throw
            return
        if throw := self._throw:
            self._throw = None
            yield from self._touch(throw)
        spell = self._spell
        if spell and frame.time - spell.seen.time > LONGEST_LOSS:
            yield from self.finish()
        elif spell and frame.ball is not None:
            self._follow(spell, frame)
            if frame.time - spell.last.frame.time > LONGEST_FLIGHT and spell.gone:
                yield from self.finish()
        if moment.touched:
            yield from self._touch(moment)

    def _touch(self, moment: Moment) -> Iterator[Action]:
        frame, player, spell = moment.frame, moment.nearest, self._spell
        assert player
        if spell and spell.player == player:
            spell.last, spell.gone, spell.apex = moment, False, None
            return
        won = "get_ball"
        if self._dead or (self.holder is None and _on_the_spot(moment)):
            won = _restart(self._facing(player.team, _ball(frame)))
        elif spell:
            yield from self._settle(spell, player, stopped=False)
            if spell.player.team != player.team:
                won = "interception" if self._played(spell, player) else "duel"
        if won in _GAINS:
            yield Action(won, player, frame.time, _ball(frame), details=_GAINS[won])
        self._spell = _Spell(player, moment, moment, won, frame)
        self._dead, self.holder = False, player

    def finish(self, stopped: bool = False) -> Iterator[Action]:
        if spell := self._spell:
            self._spell = None
            yield from self._settle(spell, None, stopped)

    def _follow(self, spell: _Spell, frame: Frame) -> None:
        if not spell.gone and leaving(spell.player, spell.seen, frame):
            spell.gone = not in_dribble_range(spell.player, frame, self._limits)
        if frame.height:
            spell.apex = max(spell.apex or 0, frame.height)
        spell.seen = frame

    def _played(self, spell: _Spell, next_: Player | None) -> bool:
        """Whether the last touch sent the ball away. An opponent may cut any pass short."""
        cut = next_ is not None and next_.team != spell.player.team
        least = self._limits.dribble_range if cut else self._limits.shortest_pass
        return spell.gone and abs(_ball(spell.seen) - _ball(spell.last.frame)) >= least

    def _settle(self, spell: _Spell, next_: Player | None, stopped: bool) -> Iterator[Action]:
        first, last = spell.first.frame, spell.last.frame
        played = self._played(spell, next_)
        held = last if played else spell.seen
        if abs(_ball(held) - _ball(first)) >= self._limits.shortest_move and spell.won in _GAINS:
            yield Action("carry", spell.player, first.time, _ball(first), held.time, held.ball)
        if played and (next_ or stopped):  # Otherwise nobody saw what became of the ball.
            name, details = self._kick(spell, next_)
            yield Action(
                name,
                spell.player,
                last.time,
                _ball(last),
                spell.seen.time,
                spell.seen.ball,
                details,
            )

    def _kick(self, spell: _Spell, next_: Player | None) -> tuple[str, dict[str, Any]]:
        team, kick = spell.player.team, spell.last
        start, end = (self._facing(team, _ball(frame)) for frame in (kick.frame, spell.seen))
        kind = "open" if spell.won in _GAINS else spell.won
        body = "hand" if kind == "throw_in" else "head" if kick.frame.height > HEAD else "foot"
        received = next_ is not None and next_.team == team
        if not received and self._aimed_at_goal(spell, start, end):
            result = _shot_result(end, spell.seen.height, next_)
            return "shot", {"kind": kind, "body": body, "result": result, "goal": result == "goal"}
        hurried = spell.won == "duel" or (spell.won == "interception" and start.real < LENGTH / 3)
        if not received and hurried and kick is spell.first:
            return "clearance", {}  # Or a block: the other side's ball, sent straight back.
        if kind == "open" and _crosses(start, end):
            kind = "cross"
        result = "complete" if received else "incomplete" if next_ or beyond(end) < -1 else "out"
        return "pass", {
            "kind": kind,
            "body": body,
            "result": result,
            "receiver": next_ if received else None,
            "high": None if spell.apex is None else spell.apex > HIGH,
            "success": received,
        }

    def _aimed_at_goal(self, spell: _Spell, start: complex, end: complex) -> bool:
        course, limits = end - start, self._limits
        speed = abs(spell.last.after or course / (spell.seen.time - spell.last.frame.time))
        if course.real <= 0 or abs(GOAL - start) > limits.shot_range:
            return False
        miss = abs((start + course * (LENGTH - start.real) / course.real - GOAL).imag)
        if beyond(end) > -1 and miss <= POST:
            return True
        return speed >= limits.shot_speed and miss <= POST + WIDE


_GAINS: dict[str, dict[str, Any]] = {
    "get_ball": {},
    "interception": {"success": True},
    "duel": {"kind": "tackle", "success": True},
}


def _ball(frame: Frame) -> complex:
    assert frame.ball is not None
    return frame.ball


def _stopped(moment: Moment) -> bool:
    frame = moment.frame
    if frame.in_play is not None:
        return not frame.in_play
    if frame.ball is None:
        return False
    placed_on_a_line = moment.after == 0 and beyond(frame.ball) > -0.05
    return beyond(frame.ball) > OUT or placed_on_a_line or moment.moved


def _on_the_spot(moment: Moment) -> bool:
    return abs(_ball(moment.frame) - CENTRE) < 1


def _restart(place: complex) -> str:
    """The kind of a restart, by where it is taken."""
    x, off_centre = place.real, abs(place.imag - WIDTH / 2)
    if off_centre > WIDTH / 2 - 2:
        return "corner" if x > LENGTH - 2.5 else "throw_in"
    if abs(place - CENTRE) < 2:
        return "kick_off"
    if abs(place - (GOAL - 11)) < 1.5:
        return "penalty"
    return "goal_kick" if x < 7 and off_centre < 11 else "free_kick"


def _crosses(start: complex, end: complex) -> bool:
    """From a flank in the last third into the penalty area."""
    wide = abs(start.imag - WIDTH / 2) > BOX_WIDTH / 2 and start.real > LENGTH * 2 / 3
    return wide and end.real > LENGTH - BOX_DEPTH and abs(end.imag - WIDTH / 2) < BOX_WIDTH / 2


def _shot_result(end: complex, height: float, next_: Player | None) -> str:
    if next_:
        return "saved" if abs(end - GOAL) < 7 else "blocked"
    inside = end.real > LENGTH - 1 and abs(end.imag - WIDTH / 2) < POST and height < BAR
    return "goal" if inside else "off_target"
