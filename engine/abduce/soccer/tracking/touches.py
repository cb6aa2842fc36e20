"""When the ball was played, and by whom.

The nearest player is a poor guide, because balls roll past players all the time. So a touch is a
moment at which the ball is kickable and its velocity changes: by more than the grass and the
tracker's jitter explain, and by more than just before or after. Telling that takes a look ahead,
so frames leave here two windows after they came in.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from abduce.soccer.tracking.frames import Frame, Player, Thresholds
from abduce.soccer.tracking.propositions import from_ball, in_dribble_range, kickable

WINDOW = 0.09  # seconds over which a velocity is measured
LONGEST_GAP = 1.0  # seconds between frames, beyond which no velocity is known
FASTEST = 50.0  # metres a second; a faster ball was put somewhere else
BOUNCE = 0.4  # the share of its speed that a ball may lose in a bounce
BOUNCING = 0.4  # metres that it must have been off the ground for that
EXACT = 0.04  # a free ball that strays by less than this share of its velocity is a simulator's
ROUNDING = 0.3  # metres a second
BENEFIT = 0.3  # metres by which another player must be nearer than the one who has the ball


@dataclass(slots=True)
class Moment:
    frame: Frame
    before: complex | None = None  # the ball's velocity
    after: complex | None = None
    airborne: bool = False  # a window ago
    moved: bool = False  # the ball was put here from somewhere else
    jolt: float = 0.0  # the change in velocity that only `nearest` can have caused
    nearest: Player | None = None  # if the ball is kickable for them
    touched: bool = False


class _FreeBall:
    """How a ball moves in this source while nobody is near it, learnt as the frames come."""

    def __init__(self, limits: Thresholds) -> None:
        self._kick = limits.kick
        self._kept = 0.95  # the share of its velocity that it keeps from one window to the next
        self._variance = 0.01  # of that share
        self._seen = 2  # samples, counting these guesses

    def learn(self, moment: Moment) -> None:
        if moment.before and moment.after is not None and abs(moment.before) > 2 * self._kick:
            self._seen = min(self._seen + 1, 200)
            departure = moment.after / moment.before - self._kept
            if abs(departure) < BOUNCE:
                self._kept += departure.real / self._seen
                self._variance += (abs(departure) ** 2 - self._variance) / self._seen

    def jolt(self, moment: Moment) -> float:
        """By how much the change in velocity exceeds what could happen without a touch."""
        before, after = moment.before, moment.after
        if before is None or after is None:
            return 0.0
        speed, expected = abs(before), before * self._kept
        change = abs(after - expected)
        if moment.airborne:
            change = min(change, abs(after - expected * (1 - BOUNCE / 2)) - speed * BOUNCE / 4)
        stray = math.sqrt(self._variance)
        if stray < EXACT:
            return change - 2.5 * stray * speed - ROUNDING
        return change - 1.5 * stray * speed - self._kick


class Touches:
    def __init__(self, limits: Thresholds) -> None:
        self._limits = limits
        self._measuring: deque[Moment] = deque()  # waiting for the velocity after them
        self._judging: deque[Moment] = deque()  # waiting for the jolts after them
        self._judged: deque[Moment] = deque()
        self._holder: Player | None = None
        self._dead = False
        self._ball = _FreeBall(limits)

    def add(self, frame: Frame) -> Iterator[Moment]:
        """The earlier moments that this frame settles."""
        moment, waiting = Moment(frame), self._measuring
        moment.moved = bool(waiting) and _jumped(waiting[-1].frame, frame)
        while waiting and frame.time - waiting[0].frame.time >= WINDOW:
            earlier = waiting.popleft()
            earlier.after = moment.before = _velocity(earlier.frame, frame)
            moment.airborne = earlier.frame.height > BOUNCING
            self._measure(earlier)
        waiting.append(moment)
        waiting = self._judging
        while waiting and waiting[-1].frame.time - waiting[0].frame.time >= WINDOW:
            yield self._judge()

    def finish(self) -> Iterator[Moment]:
        while self._measuring:
            self._measure(self._measuring.popleft())
        while self._judging:
            yield self._judge()

    def _measure(self, moment: Moment) -> None:
        self._judging.append(moment)
        frame, limits = moment.frame, self._limits
        if (ball := frame.ball) is None or frame.in_play is False:
            return
        reach = limits.dribble_range
        near = {p: far for p, place in frame.players.items() if (far := abs(place - ball)) <= reach}
        if not near:
            self._ball.learn(moment)
            return
        suspects = [player for player in frame.kickers if player in near] or near
        player = min(suspects, key=lambda p: near[p] - BENEFIT * (p == self._holder))
        if kickable(player, frame, limits) or self._dead:
            moment.nearest, moment.jolt = player, self._ball.jolt(moment)

    def _judge(self) -> Moment:
        moment = self._judging.popleft()
        frame, judged = moment.frame, self._judged
        while judged and frame.time - judged[0].frame.time >= WINDOW:
            judged.popleft()
        if moment.nearest:
            moment.touched = self._dead or self._kicked(moment) or self._collected(moment)
        if moment.touched:
            self._holder = moment.nearest
        # Play resumes with a touch, though the ball's velocity before it is unknown.
        self._dead = frame.in_play is False or (self._dead and frame.ball is None)
        judged.append(moment)
        return moment

    def _kicked(self, moment: Moment) -> bool:
        soon = moment.frame.time + WINDOW
        others = (*self._judged, *(other for other in self._judging if other.frame.time < soon))
        return moment.jolt > 0 and all(o.jolt <= moment.jolt for o in others)

    def _collected(self, moment: Moment) -> bool:
        """A slow, loose ball at a player's feet is theirs, with or without a kick."""
        assert moment.nearest
        frame, limits = moment.frame, self._limits
        if self._holder and in_dribble_range(self._holder, frame, limits):
            return False
        if moment.before is None:  # It has just come into sight.
            return True
        at_feet = from_ball(moment.nearest, frame) <= limits.kickable / 2
        return at_feet and abs(moment.before) < limits.running


def _velocity(start: Frame, end: Frame) -> complex | None:
    if start.ball is None or end.ball is None or end.time - start.time > LONGEST_GAP:
        return None
    if (start.in_play is False) != (end.in_play is False):  # Trackers park a dead ball anywhere.
        return None
    velocity = (end.ball - start.ball) / (end.time - start.time)
    return velocity if abs(velocity) <= FASTEST else None


def _jumped(start: Frame, end: Frame) -> bool:
    if start.ball is None or end.ball is None:
        return False
    return abs(end.ball - start.ball) > FASTEST * max(end.time - start.time, 0.1)
