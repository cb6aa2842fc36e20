"""What can be said of a player and the ball. Actions are combinations of these.

The monotonic ones compare two frames; the others hold a value against a threshold.
"""

from __future__ import annotations

import cmath
import math

from abduce.soccer.tracking.frames import Frame, Player, Thresholds


def from_ball(player: Player, frame: Frame) -> float:
    """Infinite if either is out of sight."""
    place = frame.players.get(player)
    return math.inf if place is None or frame.ball is None else abs(place - frame.ball)


def approaching(player: Player, before: Frame, now: Frame) -> bool:
    return from_ball(player, now) < from_ball(player, before)


def leaving(player: Player, before: Frame, now: Frame) -> bool:
    return from_ball(player, now) > from_ball(player, before)


def kickable(player: Player, frame: Frame, limits: Thresholds) -> bool:
    return from_ball(player, frame) <= limits.kickable and frame.height <= limits.reach


def in_dribble_range(player: Player, frame: Frame, limits: Thresholds) -> bool:
    return from_ball(player, frame) <= limits.dribble_range


def stopped(velocity: complex, limits: Thresholds) -> bool:
    return abs(velocity) < limits.stopped


def keeping_direction(course: complex, velocity: complex, limits: Thresholds) -> bool:
    return angle(course, velocity) <= limits.turn


def angle(one: complex, other: complex) -> float:
    """In degrees, from 0 to 180."""
    return abs(math.degrees(cmath.phase(other * one.conjugate())))
