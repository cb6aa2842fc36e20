"""kloppy's event datasets in one vocabulary, whichever provider they came from.

Positions are metres on a 105 × 68 pitch. The acting team attacks towards x = 105, and its right
touchline is at y = 0. A provider's own labels for tactics (counter-attack, through ball, switch of
play) are not read.
"""

from __future__ import annotations

import re
from functools import cache, partial
from typing import Any

from abduce.soccer.possessions import Event, completed

LENGTH, WIDTH = 105, 68

_ACTIONS = {
    "PASS": "pass",
    "CARRY": "carry",
    "SHOT": "shot",
    "DUEL": "duel",
    "TAKE_ON": "duel",
    "PRESSURE": "press",
    "INTERCEPTION": "interception",
    "CLEARANCE": "clearance",
    "RECOVERY": "touch",
    "MISCONTROL": "touch",
    "GOALKEEPER": "save",
    "FOUL_COMMITTED": "foul",
    "BALL_OUT": "out",
    "CARD": "card",
    "SUBSTITUTION": "substitution",
}
# Each of these maps kloppy's qualifiers to a value. The first that an event has counts.
_KINDS = {
    "CORNER_KICK": "corner",
    "FREE_KICK": "free_kick",
    "THROW_IN": "throw_in",
    "GOAL_KICK": "goal_kick",
    "KICK_OFF": "kick_off",
    "PENALTY": "penalty",
    "CROSS": "cross",
}
_DUELS = {"AERIAL": "aerial", "LOOSE_BALL": "loose", "TACKLE": "tackle"}
_BODY = {
    **dict.fromkeys(("HEAD", "HEAD_OTHER", "HEAD_PASS"), "head"),
    **dict.fromkeys(("HAND_PASS", "KEEPER_ARM", "THROW_IN"), "hand"),
}
_HIGH = {"HIGH_PASS", "LAUNCH", "CHIPPED_PASS"}


def dataset_events(dataset: Any) -> list[Event]:
    translator = _Translator(dataset.metadata)
    events = [translator.event(e) for e in dataset.events if e.event_type.name in _ACTIONS]
    passes = [event for event in events if event["action"] == "pass"]
    if not any(event["high"] for event in passes):  # This provider does not say.
        for event in passes:
            event["high"] = None
    return completed(events)


def name_of(who: object) -> str:
    """The public Wyscout files escape their accents twice."""
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), str(who))


def _first(marks: set[str], values: dict[str, str], otherwise: str | None) -> str | None:
    return next((value for mark, value in values.items() if mark in marks), otherwise)


def _person(field: str, player: Any) -> Event:
    if player is None:
        return {field: None, f"{field}_name": None}
    return {field: str(player.player_id), f"{field}_name": name_of(str(player))}


def _to_metres(pitch: Any, wyscout: bool, x: float, y: float) -> tuple[float, float]:
    """Pitches differ in size; kloppy maps one to another so that their markings agree.

    Wyscout's numbers are percentages, and kloppy's guess at their markings would bend distances.
    """
    from kloppy.domain import Point, WyscoutPitchDimensions

    point = pitch.to_metric_base(Point(x, y), LENGTH, WIDTH)
    if not wyscout:
        return point.x, point.y
    point = WyscoutPitchDimensions().from_metric_base(point, LENGTH, WIDTH)
    return point.x * LENGTH / 100, point.y * WIDTH / 100


class _Translator:
    def __init__(self, metadata: Any) -> None:
        from kloppy.domain import AttackingDirection

        self._direction = AttackingDirection.from_orientation
        self._orientation = metadata.orientation
        self._wyscout = metadata.provider is not None and metadata.provider.name == "WYSCOUT"
        self._y_down = metadata.coordinate_system.vertical_orientation.name == "TOP_TO_BOTTOM"
        to_metres = partial(_to_metres, metadata.pitch_dimensions, self._wyscout)
        self._x = cache(lambda x: to_metres(x, 0)[0])
        self._y = cache(lambda y: to_metres(0, y)[1])

    def event(self, event: Any) -> Event:
        kind, team = event.event_type.name, event.team
        marks = {getattr(q.value, "name", "") for q in event.qualifiers or ()}
        result = event.result and event.result.name.lower()
        record: Event = {
            "action": "own_goal" if result == "own_goal" else _ACTIONS[kind],
            "period": event.period.id,
            "time": event.timestamp.total_seconds(),
            "team": team and str(team.team_id),
            "team_name": team and name_of(team.name),
            **_person("player", event.player),
        }
        record["x"], record["y"] = self._position(event, event.coordinates, "CORNER_KICK" in marks)
        if kind in ("PASS", "SHOT"):
            record["kind"] = _first(marks, _KINDS, "open")
            record["body"] = _first(marks, _BODY, "foot")
            record["result"] = result
        if kind == "PASS":
            record |= _person("receiver", event.receiver_player if result == "complete" else None)
            record["high"] = not marks.isdisjoint(_HIGH)
            self._end(record, event, event.receiver_coordinates, event.receive_timestamp)
        elif kind == "SHOT":
            record["goal"] = result == "goal"
            self._end(record, event, event.result_coordinates, None)
        elif kind == "CARRY":
            self._end(record, event, event.end_coordinates, event.end_timestamp)
        elif kind == "PRESSURE":
            self._end(record, event, None, event.end_timestamp)
        elif kind in ("DUEL", "TAKE_ON"):
            record["kind"] = _first(marks, _DUELS, "take_on" if kind == "TAKE_ON" else None)
        elif kind == "RECOVERY" and self._wyscout and _is_acceleration(event.raw_event):
            record["action"] = "carry"

        if kind == "MISCONTROL" or "SAVE_ATTEMPT" in marks:
            record["success"] = False
        elif result not in (None, "neutral") and kind != "SHOT":  # A shot that misses was taken.
            record["success"] = event.result.is_success
        return record

    def _end(self, record: Event, event: Any, point: Any, time: Any) -> None:
        if record["action"] != "press":
            record["end_x"], record["end_y"] = self._position(event, point)
        if time is not None and time >= event.timestamp:
            record["end_time"] = time.total_seconds()

    def _position(
        self, event: Any, point: Any, at_corner: bool = False
    ) -> tuple[float, float] | tuple[None, None]:
        if point is None or point.x is None or point.y is None or event.team is None:
            return None, None
        x, y = self._x(point.x), self._y(point.y)
        if self._y_down:
            y = WIDTH - y
        if self._attacks_left(event):
            x, y = LENGTH - x, WIDTH - y
        place = round(x, 2), round(y, 2)
        # Wyscout writes two corners of the pitch for "unknown".
        unknown = self._wyscout and not at_corner and place in ((0, WIDTH), (LENGTH, 0))
        return (None, None) if unknown or x != x or y != y else place

    def _attacks_left(self, event: Any) -> bool:
        if self._orientation.name == "ACTION_EXECUTING_TEAM" or event.period.id > 4:
            return False
        owner = event.ball_owning_team or event.team
        home = self._direction(self._orientation, event.period, owner, event.team)
        return bool((home.name == "LTR") != (event.team.ground.name == "HOME"))


def _is_acceleration(raw: Any) -> bool:
    """kloppy files Wyscout's runs with the ball under recoveries."""
    return isinstance(raw, dict) and raw.get("subEventId") == 70
