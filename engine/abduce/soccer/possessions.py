"""What providers leave out: who received a pass, who carried the ball, and which team has it.

Whatever is worked out here is listed in the event's `inferred` field, where `action` stands for
the whole event.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from math import dist
from typing import Any

Event = dict[str, Any]

LOOK_AHEAD = 3  # events on the ball after a pass, among which its receiver should show
SHORTEST_CARRY = 5.0  # metres
LONGEST_CARRY = 15.0  # seconds
SETTLED = 2.0  # seconds on the ball, after which losing it again is no stray touch
PASS_SPEED = 15.0  # metres a second, where a provider does not say when a pass arrived

_PLAYED = frozenset({"pass", "carry", "shot"})
_ON_THE_BALL = _PLAYED | {"duel", "touch", "interception", "clearance", "save"}
_WON_BY = {"interception": "interception", "duel": "duel", "save": "save"}
_WHO = ("period", "time", "team", "team_name", "player", "player_name", "x", "y")


def completed(events: list[Event]) -> list[Event]:
    """The events in time order, with receivers, carries, regains and episodes."""
    result: list[Event] = []
    for _, group in groupby(sorted(events, key=_when), lambda event: event["period"]):
        period = list(group)
        on_the_ball = [event for event in period if event["action"] in _ON_THE_BALL]
        _find_receivers(on_the_ball)
        period = sorted([*period, *_carries(on_the_ball)], key=_when)
        result += _in_episodes(period, result[-1]["episode"] + 1 if result else 1)
    return result


def restarts(event: Event) -> bool:
    return event["action"] in ("pass", "shot") and event["kind"] not in ("open", "cross")


def _when(event: Event) -> tuple[int, float]:
    return event["period"], event["time"]


def _infer(event: Event, **fields: Any) -> None:
    event.update(fields)
    event["inferred"] = [*event.get("inferred", ()), *(f for f in fields if "_name" not in f)]


def _find_receivers(events: list[Event]) -> None:
    """A completed pass went to the next team-mate on the ball, unless play stopped first."""
    for n, event in enumerate(events):
        if event["action"] != "pass" or event["receiver"] or not event.get("success"):
            continue
        for later in events[n + 1 : n + 1 + LOOK_AHEAD]:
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
            if last["action"] == "carry" and "end_x" not in last:
                if last["team"] == event["team"]:
                    _infer(last, **end)
            elif event["action"] != "carry" and (start := _has_ball_from(last, event)):
                far = dist((start["x"], start["y"]), (event["x"], event["y"])) >= SHORTEST_CARRY
                if far and 0 < event["time"] - start["time"] <= LONGEST_CARRY:
                    who = {field: event[field] for field in _WHO}
                    yield {"action": "carry", **who, **start, **end, "inferred": ["action"]}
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


def _in_episodes(events: list[Event], episode: int) -> Iterator[Event]:
    starts = dict(_possessions(events))
    owner = next((events[n]["team"] for n in starts), None)
    for n, event in enumerate(events):
        if n in starts and n != next(iter(starts)):
            episode, owner = episode + 1, event["team"]
            if starts[n]:
                kind = _WON_BY.get(event["action"], "loose")
                regain = {"action": "regain", **{field: event[field] for field in _WHO}}
                yield regain | {"kind": kind, "episode": episode, "inferred": ["action"]}
        if event["action"] == "duel" and event["kind"] is None:
            attacks = event["team"] == owner and not starts.get(n)
            _infer(event, kind="take_on" if attacks else "tackle")
        event["episode"] = episode
        yield event


def _possessions(events: list[Event]) -> Iterator[tuple[int, bool]]:
    """Where each possession begins, and whether it was won in open play.

    The other team has the ball once it completes a pass, carries or shoots, or has had time on it.
    Its possession then reaches back to the first of the touches that led there.
    """
    owner = None
    challenge: int | None = None  # the other team's first touch since the owner's last
    for n, event in enumerate(events):
        action, kept = event["action"], event.get("success")
        if restarts(event) or (owner is None and action in _PLAYED):
            owner, challenge = event["team"], None
            yield n, False
        elif action not in _ON_THE_BALL or owner is None:
            continue
        elif event["team"] == owner:
            if action in _PLAYED or (kept and action != "duel"):
                challenge = None
        elif action in _PLAYED:
            first = n if challenge is None else challenge
            if kept is not False or event["time"] - events[first]["time"] >= SETTLED:
                owner, challenge = event["team"], None
                yield first, True
            else:
                challenge = first
        elif action == "duel" and kept is False:
            if challenge is not None and events[challenge]["action"] == "duel":
                challenge = None
        elif challenge is None:
            challenge = n
