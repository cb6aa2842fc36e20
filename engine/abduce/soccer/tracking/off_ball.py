"""What the players without the ball do: move, run and press."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from abduce.soccer.tracking.frames import Action, Frame, Player, Thresholds
from abduce.soccer.tracking.propositions import (
    approaching,
    from_ball,
    in_dribble_range,
    keeping_direction,
    stopped,
)

STRIDE = 0.39  # seconds between looks; a player's velocity changes little in less
LONGEST = 8.0  # seconds, after which an action is cut in two: open ones hold later events back
SPRINT = 12.0  # metres a second; a faster player was put somewhere else


@dataclass(slots=True)
class _Stretch:
    name: str
    start: Frame
    end: Frame


class OffBall:
    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self._last: Frame | None = None
        self._holder: Player | None = None
        self._moves: dict[Player, _Stretch] = {}
        self._presses: dict[Player, _Stretch] = {}
        self.open_since: float | None = None

    def add(self, frame: Frame, holder: Player | None) -> Iterator[Action]:
        """`holder` was the last to touch the ball, and is None while play is stopped."""
        last = self._last
        if last and frame.time - last.time < STRIDE:
            return
        same_side = holder and self._holder and holder.team == self._holder.team
        if last and holder and same_side and frame.time - last.time < 3 * STRIDE:
            yield from self._advance(self._moves, dict(self._moving(last, frame, holder)), frame)
            yield from self._advance(self._presses, self._pressing(last, frame, holder), frame)
        else:  # A run for one team's attack is no part of the other's.
            yield from self.finish()
        self._last, self._holder = frame, holder
        stretches = (*self._moves.values(), *self._presses.values())
        self.open_since = min((stretch.start.time for stretch in stretches), default=frame.time)

    def finish(self) -> Iterator[Action]:
        for stretches in (self._moves, self._presses):
            for player, stretch in stretches.items():
                yield from self._ended(player, stretch)
            stretches.clear()

    def _moving(
        self, last: Frame, frame: Frame, holder: Player
    ) -> Iterator[tuple[Player, _Stretch]]:
        """Keeping direction, not stopped, and out of dribble range. A fast attacker runs."""
        limits, seconds = self._limits, frame.time - last.time
        for player, place in frame.players.items():
            if (before := last.players.get(player)) is None:
                continue
            velocity = (place - before) / seconds
            speed = abs(velocity)
            if stopped(velocity, limits) or speed > SPRINT:
                continue
            if in_dribble_range(player, frame, limits):
                continue
            move = self._moves.get(player)
            pace = limits.running * (0.8 if move and move.name == "run" else 1)  # no flickering
            name = "run" if player.team == holder.team and speed >= pace else "move"
            goes_on = (
                move is not None
                and move.name == name
                and keeping_direction(before - move.start.players[player], velocity, limits)
            )
            yield player, move if move and goes_on else _Stretch(name, last, last)

    def _pressing(self, last: Frame, frame: Frame, holder: Player) -> dict[Player, _Stretch]:
        """An opponent closes in on a player who has the ball, and then stays close."""
        limits = self._limits
        if frame.ball is None or not in_dribble_range(holder, frame, limits):
            return {}
        presses = {}
        for player, place in frame.players.items():
            if player.team == holder.team or from_ball(player, frame) > limits.press_range:
                continue
            closed = abs(last.players.get(player, place) - frame.ball) - abs(place - frame.ball)
            hard = closed >= limits.running / 2 * (frame.time - last.time)
            if player in self._presses:
                presses[player] = self._presses[player]
            elif hard and approaching(player, last, frame):
                presses[player] = _Stretch("press", last, last)
        return presses

    def _advance(
        self, stretches: dict[Player, _Stretch], now: dict[Player, _Stretch], frame: Frame
    ) -> Iterator[Action]:
        for player, stretch in stretches.items():
            if now.get(player) is not stretch:
                yield from self._ended(player, stretch)
        stretches.clear()
        for player, stretch in now.items():
            stretch.end = frame
            if frame.time - stretch.start.time >= LONGEST:
                yield from self._ended(player, stretch)
            else:
                stretches[player] = stretch

    def _ended(self, player: Player, stretch: _Stretch) -> Iterator[Action]:
        start, end = stretch.start.players[player], stretch.end.players[player]
        if stretch.name == "press" or abs(end - start) >= self._limits.shortest_move:
            yield Action(stretch.name, player, stretch.start.time, start, stretch.end.time, end)
