"""Frames in, events out: the one definition behind whole files and live play."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from abduce.errors import Error
from abduce.soccer.geometry import CENTRE, Scale, beyond
from abduce.soccer.possessions import Episodes, Event
from abduce.soccer.tracking.frames import Action, Frame, Player, Thresholds
from abduce.soccer.tracking.off_ball import OffBall
from abduce.soccer.tracking.on_ball import LONGEST_LOSS, OnBall
from abduce.soccer.tracking.touches import Moment, Touches

MEMORY = 0.95  # the weight, a second later, of what showed which way a team plays
BREAK = 120.0  # seconds without frames, after which the teams may have changed ends


class Tracker:
    """Turns positions into events, frame by frame.

    `pitch` is the length and width in the units of the positions, whose origin is a corner unless
    `centred`. Other keywords set thresholds. Without `off_ball` there are no moves, runs or
    presses, and so no event has to wait for one that began earlier.
    """

    def __init__(
        self,
        pitch: Sequence[float] | None = None,
        centred: bool = False,
        off_ball: bool = True,
        **thresholds: float,
    ) -> None:
        self._scale = Scale.of(pitch, centred)
        self._play = _Play(Thresholds.of(thresholds), off_ball)
        self._checked = False

    def observe(
        self,
        time: float,
        ball: Sequence[float] | None,
        players: Mapping[tuple[Any, Any], Sequence[float] | None],
        period: Any = 1,
        in_play: bool | None = None,
    ) -> list[Event]:
        """Take a frame, and give the events that it settles, in time order.

        `ball` is (x, y) or (x, y, z), and `players` maps (team, player) to (x, y). Whatever is out
        of sight is None or left out.
        """
        try:
            places = {Player(team, who): self._place(at) for (team, who), at in players.items()}
            seen = {player: place for player, place in places.items() if place is not None}
            height = float(ball[2]) if ball is not None and len(ball) > 2 else 0.0
            live = None if in_play is None else bool(in_play)
            frame = Frame(period, float(time), seen, self._place(ball), max(0.0, height), live)
        except (TypeError, ValueError, LookupError, AttributeError):
            hint = 'as in observe(0.1, (52.5, 34), {("reds", 7): (50, 30)})'
            raise Error("a frame is a time, the ball's place and the players'", hint=hint) from None
        if not self._checked and sum(beyond(p) > 5 for p in seen.values()) > len(seen) / 2:
            hint = (
                "give its size as pitch=(length, width), and centred=True if (0, 0) is its middle"
            )
            raise Error("most players are off the pitch", hint=hint)
        self._checked = self._checked or bool(seen)
        return list(self._play.add(frame))

    def finish(self) -> list[Event]:
        """The events that were still waiting when the frames ended."""
        return self._play.finish()

    def _place(self, at: Sequence[float] | None) -> complex | None:
        if at is None or at[0] is None or not math.isfinite(at[0] + at[1]):
            return None
        return complex(self._scale.place(at[0], at[1]))


def events_of(frames: Iterable[Frame], limits: Thresholds) -> Iterator[Event]:
    play = _Play(limits, off_ball=True)
    for frame in frames:
        yield from play.add(frame)
    yield from play.finish()


class _Play:
    """Holds each action back until no earlier one can still turn up."""

    def __init__(self, limits: Thresholds, off_ball: bool) -> None:
        self._limits, self._with_off_ball = limits, off_ball
        self._episodes = Episodes()
        self._waiting: list[tuple[float, int, Event]] = []  # a heap
        self._order = count()
        self._last: Frame | None = None
        self._period: Any = None  # of the moments that are being worked on
        self._begin()

    def finish(self) -> list[Event]:
        for moment in self._touches.finish():
            self._take(moment)
        self._queue(self._on_ball.finish())
        self._queue(self._off_ball.finish())
        events = [*self._settled(math.inf), *self._episodes.finish()]
        self._begin()
        return events

    def _begin(self) -> None:
        self._touches = Touches(self._limits)
        self._on_ball = OnBall(self._limits, self._facing)
        self._off_ball = OffBall(self._limits)
        self._leaning: dict[Any, float] = {}  # below 0 for a team that defends x = 0
        self._leaning_at = -math.inf

    def add(self, frame: Frame) -> Iterator[Event]:
        last = self._last
        same_period = last is not None and frame.period == last.period
        if not math.isfinite(frame.time) or (last and same_period and frame.time <= last.time):
            after = f" after {last.time:g} s" if last else ""
            raise Error(f"a frame at {frame.time:g} s cannot come{after} in period {frame.period}")
        self._last = frame
        if last and (not same_period or frame.time - last.time > BREAK):
            yield from self.finish()
        elif last and last.in_play and frame.time - last.time > LONGEST_LOSS:
            # A source that tells when the ball is in play often leaves out the rest.
            for moment in self._touches.add(last._replace(time=last.time + 0.01, in_play=False)):
                self._take(moment)
        if frame.time - self._leaning_at >= 1:
            self._lean(frame)
        for moment in self._touches.add(frame):
            self._take(moment)
            if self._waiting:
                marks = moment.frame.time, self._on_ball.open_since, self._off_ball.open_since
                yield from self._settled(min(mark for mark in marks if mark is not None))

    def _take(self, moment: Moment) -> None:
        self._period = moment.frame.period
        self._queue(self._on_ball.add(moment))
        if self._with_off_ball:
            self._queue(self._off_ball.add(moment.frame, self._on_ball.holder))

    def _queue(self, actions: Iterable[Action]) -> None:
        for action in actions:
            heapq.heappush(self._waiting, (action.time, next(self._order), self._event(action)))

    def _settled(self, until: float) -> Iterator[Event]:
        while self._waiting and self._waiting[0][0] <= until:
            yield from self._episodes.add(heapq.heappop(self._waiting)[2])

    def _lean(self, frame: Frame) -> None:
        """A team's two outermost players, its goalkeeper one of them, lie towards its own goal."""
        xs = defaultdict(list)
        for player, place in frame.players.items():
            xs[player.team].append(place.real)
        middles = {team: (min(x) + max(x)) / 2 for team, x in xs.items()}
        if len(middles) > 1 or len(self._leaning) < 2:
            centre = sum(middles.values()) / len(middles) if len(middles) > 1 else CENTRE.real
            for team, middle in middles.items():
                self._leaning[team] = MEMORY * self._leaning.get(team, 0) + middle - centre
        self._leaning_at = frame.time

    def _facing(self, team: Any, place: complex) -> complex:
        return 2 * CENTRE - place if self._leaning.get(team, 0) > 0 else place

    def _event(self, action: Action) -> Event:
        player = action.player
        place = self._facing(player.team, action.place)
        event = {
            "action": action.name,
            "period": self._period,
            "time": round(action.time, 3),
            "team": player.team,
            "player": player.id,
            "x": round(place.real, 2),
            "y": round(place.imag, 2),
        }
        if player.name is not None:
            event["team_name"], event["player_name"] = player.team_name, player.name
        if action.end is not None and action.end_time is not None:
            end = self._facing(player.team, action.end)
            event["end_x"], event["end_y"] = round(end.real, 2), round(end.imag, 2)
            event["end_time"] = round(action.end_time, 3)
        event |= action.details or {}
        if receiver := event.get("receiver"):
            event["receiver"] = receiver.id
            if receiver.name is not None:
                event["receiver_name"] = receiver.name
        event["inferred"] = ["action"]
        return event
