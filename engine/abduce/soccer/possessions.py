"""What providers leave out: who received a pass, who carried the ball, and which team has it.

Whatever is worked out here is listed in the event's `inferred` field, where `action` stands for
the whole event.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from math import dist
from typing import Any

from abduce.soccer.geometry import LENGTH, WIDTH

Event = dict[str, Any]

LOOK_AHEAD = 3  # events on the ball after a pass, among which its receiver should show
SHORTEST_CARRY = 5.0  # metres
LONGEST_CARRY = 15.0  # seconds
SETTLED = 2.0  # seconds on the ball, after which losing it again is no stray touch
PASS_SPEED = 15.0  # metres a second, where a provider does not say when a pass arrived

_PLAYED = frozenset({"pass", "carry", "shot"})
_ON_THE_BALL = _PLAYED | {"duel", "touch", "get_ball", "interception", "clearance", "save"}
_WON_BY = {"interception": "interception", "duel": "duel", "save": "save"}
_WHO = ("period", "time", "team", "team_name", "player", "player_name", "x", "y")


def completed(events: list[Event]) -> list[Event]:
    """The events in time order, with receivers, carries, regains and episodes."""
    result: list[Event] = []
    episodes = Episodes()
    for _, group in groupby(sorted(events, key=_when), lambda event: event["period"]):
        period = list(group)
        on_the_ball = [event for event in period if event["action"] in _ON_THE_BALL]
        _find_receivers(on_the_ball)
        for event in on_the_ball:
            if event.get("kind") == "goal_kick" and event["x"] is None:
                _infer(event, x=5.5, y=WIDTH / 2)
        for event in sorted([*period, *_carries(on_the_ball)], key=_when):
            result += episodes.add(event)
    return result + episodes.finish()


def restarts(event: Event) -> bool:
    return event["action"] in ("pass", "shot") and event["kind"] not in ("open", "cross")


def _when(event: Event) -> tuple[int, float]:
    return event["period"], event["time"]


def _who(event: Event) -> Event:
    return {field: event[field] for field in _WHO if field in event}


def _infer(event: Event, **fields: Any) -> None:
    event.update(fields)
    event["inferred"] = [*event.get("inferred", ()), *(f for f in fields if "_name" not in f)]


def _has_ball(event: Event) -> bool:
    return event["action"] != "duel" or bool(event.get("success"))


def _find_receivers(events: list[Event]) -> None:
    """A completed pass went to the next team-mate on the ball, unless play stopped first.

    Where a provider does not say if it was completed, that is told by who had the ball next.
    """
    for n, event in enumerate(events):
        if event["action"] != "pass" or event["receiver"]:
            continue
        soon = events[n + 1 : n + 1 + LOOK_AHEAD]
        if "success" not in event and (taker := next(filter(_has_ball, soon), None)):
            _infer(event, success=taker["team"] == event["team"] and not restarts(taker))
        for later in soon if event.get("success") else ():
            if restarts(later):
                break
            if later["team"] == event["team"]:
                if later["player"] not in (None, event["player"]):
                    _infer(event, receiver=later["player"], receiver_name=later["player_name"])
                break


def _carries(events: list[Event]) -> Iterator[Event]:
    """A player who has the ball in one place and next plays it in another carried it there."""
    last: Event | None = None
    for event in events:
        if last and event["team"] != last["team"] and event["action"] == "duel":
            continue  # The other half of a duel: the ball stays where it is.
        if last and event["player"] and event["x"] is not None and not restarts(event):
            end = {"end_x": event["x"], "end_y": event["y"], "end_time": event["time"]}
            if last["action"] == "carry" and last["end_x"] is None:
                if last["team"] == event["team"]:
                    _infer(last, **end)
            elif event["action"] != "carry" and (start := _has_ball_from(last, event)):
                far = dist((start["x"], start["y"]), (event["x"], event["y"])) >= SHORTEST_CARRY
                if far and 0 < event["time"] - start["time"] <= LONGEST_CARRY:
                    yield {"action": "carry", **_who(event), **start, **end, "inferred": ["action"]}
        last = event


def _has_ball_from(last: Event, event: Event) -> Event | None:
    """When and where the event before left the ball with this event's player, if it did."""
    holder = last["receiver"] if last["action"] == "pass" else last["player"]
    if holder != event["player"] or last["team"] != event["team"] or not last.get("success", True):
        return None
    x, y = last.get("end_x", last["x"]), last.get("end_y", last["y"])
    if x is None or y is None or last["x"] is None or last["action"] in ("shot", "clearance"):
        return None
    flight = dist((last["x"], last["y"]), (x, y)) / PASS_SPEED
    return {"time": last.get("end_time", round(last["time"] + flight, 6)), "x": x, "y": y}


class Episodes:
    """Numbers the possessions, and opens each that was won in open play with a regain.

    The other team has the ball once it completes a pass, carries or shoots, or has had time on it.
    Its possession then reaches back to the first of the touches that led there, so events are held
    back from such a touch until it is clear what came of it.
    """

    def __init__(self) -> None:
        self._number = 0
        self._period: Any = object()
        self._owner: Any = None
        self._held: list[Event] = []  # from the other team's first touch since the owner's last
        self._passed: Event = {}  # the owner's last pass in this possession

    def add(self, event: Event) -> Iterator[Event]:
        """The events that are now settled."""
        action, kept = event["action"], event.get("success")
        if event["period"] != self._period:
            yield from self._begin(None)
            self._period = event["period"]
        if self._owner is None:
            self._owner = event["team"] if action in _PLAYED else None
        elif restarts(event):
            yield from self._begin(event["team"])
        elif action not in _ON_THE_BALL:
            pass
        elif event["team"] == self._owner:
            if action in _PLAYED or (kept and action != "duel"):
                yield from self.finish()
        elif action == "duel" and kept is False:
            if self._held and self._held[0]["action"] == "duel":
                yield from self.finish()
        else:
            self._held.append(event)
            settled = event["time"] - self._held[0]["time"] >= SETTLED
            if action in _PLAYED and (kept is not False or settled):
                yield from self._regained()
            return
        if self._held:
            self._held.append(event)
        else:
            yield self._numbered(event)

    def finish(self) -> list[Event]:
        """What was held back: nothing came of it."""
        held, self._held = self._held, []
        return list(map(self._numbered, held))

    def _begin(self, owner: Any) -> Iterator[Event]:
        yield from self.finish()
        self._number, self._owner, self._passed = self._number + 1, owner, {}

    def _regained(self) -> list[Event]:
        first = self._held[0]
        if first["action"] == "duel" and first["kind"] is None:
            _infer(first, kind="tackle")
        regain = {"action": "regain", **_who(first)}
        regain |= {"kind": _WON_BY.get(first["action"], "loose"), "inferred": ["action"]}
        for field, size in ("x", LENGTH), ("y", WIDTH):
            theirs = self._passed.get(field)
            regain[f"from_{field}"] = None if theirs is None else round(size - theirs, 2)
        self._held.insert(0, regain)
        self._number, self._owner, self._passed = self._number + 1, first["team"], {}
        return self.finish()

    def _numbered(self, event: Event) -> Event:
        if event["action"] == "duel" and event["kind"] is None:
            _infer(event, kind="take_on" if event["team"] == self._owner else "tackle")
        if event["action"] == "pass" and event["team"] == self._owner:
            self._passed = event
        event["episode"] = self._number
        return event
