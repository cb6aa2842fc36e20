"""kloppy's event datasets in one vocabulary, whichever provider they came from.

Positions are metres on a 105 × 68 pitch. The acting team attacks towards x = 105, and its right
touchline is at y = 0. A provider's own labels for tactics (counter-attack, through ball, switch of
play) are not read.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from abduce.errors import Error
from abduce.soccer.geometry import BAR, LENGTH, WIDTH, Scale
from abduce.soccer.possessions import Event, completed
from abduce.soccer.tracking.frames import Frame, Player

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


def dataset_frames(dataset: Any) -> Iterator[Frame]:
    """A tracking dataset's frames, in time order."""
    metadata = dataset.metadata
    if metadata.orientation.name in ("BALL_OWNING_TEAM", "ACTION_EXECUTING_TEAM"):
        dataset = dataset.transform(to_orientation="STATIC_HOME_AWAY")
    scale, metres_up = _scale(metadata), BAR / (metadata.pitch_dimensions.goal_height or BAR)
    # kloppy calls SkillCorner's ball dead whenever no team is known to have it.
    told = _provider(metadata) != "SKILLCORNER"

    @cache
    def person(player: Any) -> Player:
        team = player.team
        return Player(str(team.team_id), str(player.player_id), name_of(team.name), name_of(player))

    def place(point: Any) -> complex | None:
        known = point is not None and point.x is not None and point.y is not None
        return scale.place(point.x, point.y) if known and math.isfinite(point.x + point.y) else None

    timed = {(f.period.id, f.timestamp.total_seconds()): f for f in dataset.frames if f.period}
    for (period, time), frame in sorted(timed.items()):
        players = {
            person(player): at
            for player, data in frame.players_data.items()
            if player is not None and (at := place(data.coordinates)) is not None
        }
        ball, state = frame.ball_coordinates, frame.ball_state
        height = max(0.0, (getattr(ball, "z", None) or 0.0) * metres_up)
        in_play = state.name == "ALIVE" if state and told else None
        yield Frame(period, time, players, place(ball), height, in_play)


def _scale(metadata: Any) -> Scale:
    x, y = metadata.pitch_dimensions.x_dim, metadata.pitch_dimensions.y_dim
    if None in (x.min, x.max, y.min, y.max):
        raise Error("this match does not say how large its pitch is")
    # kloppy mirrors the y of Metrica's CSV files, whose teams have no ids, and does not say so.
    mirrored = _provider(metadata) == "METRICA" and metadata.teams[0].team_id == "home"
    if _y_down(metadata) != mirrored:
        return Scale(x.max - x.min, y.min - y.max, x.min, y.max)
    return Scale(x.max - x.min, y.max - y.min, x.min, y.min)


def _provider(metadata: Any) -> str | None:
    return getattr(metadata.provider, "name", None)


def _y_down(metadata: Any) -> bool:
    return bool(metadata.coordinate_system.vertical_orientation.name == "TOP_TO_BOTTOM")


def dataset_events(dataset: Any) -> list[Event]:
    translator = _Translator(dataset.metadata)
    events = [translator.event(e) for e in dataset.events if e.event_type.name in _ACTIONS]
    if dataset.metadata.orientation.name != "ACTION_EXECUTING_TEAM":
        _check_ends(events)
    passes = [event for event in events if event["action"] == "pass"]
    if not any(event["high"] for event in passes):  # This provider does not say.
        for event in passes:
            event["high"] = None
    return completed(events)


def _check_ends(events: list[Event]) -> None:
    """Turn round each period in which shots and goal kicks are at the wrong end.

    kloppy may not know who played which way, and assumes that extra time begins as the match did.
    """
    votes: Counter[int] = Counter()
    for event in events:
        if event["x"] is not None and (
            event["action"] == "shot" or event.get("kind") == "goal_kick"
        ):
            right = (event["x"] > LENGTH / 2) == (event["action"] == "shot")
            votes[event["period"]] += 1 if right else -1
    for event in events:
        if votes[event["period"]] < 0:
            for field, size in ("x", LENGTH), ("y", WIDTH), ("end_x", LENGTH), ("end_y", WIDTH):
                if event.get(field) is not None:
                    event[field] = round(size - event[field], 2)


def name_of(who: object) -> str:
    """The public Wyscout files escape their accents twice."""
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), str(who)).strip()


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
        self._wyscout = _provider(metadata) == "WYSCOUT"
        self._y_down = _y_down(metadata)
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
        if self._wyscout and not str(event.event_id).startswith(("card-", "interception-")):
            record["action"] = _overlooked(event.raw_event) or record["action"]
        if record["action"] == "carry":
            record["end_x"], record["end_y"] = record.get("end_x"), record.get("end_y")

        if kind == "MISCONTROL" or (kind == "GOALKEEPER" and "SAVE_ATTEMPT" in marks):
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
        at_home = event.team.ground.name == "HOME"
        if self._orientation.name == "NOT_SET":
            return not at_home
        owner = event.ball_owning_team or event.team
        home = self._direction(self._orientation, event.period, owner, event.team)
        return bool((home.name == "LTR") != at_home)


def _overlooked(raw: Any) -> str | None:
    """kloppy takes Wyscout's accelerations (70) and own goals (tag 102) for mere touches."""
    if not isinstance(raw, dict):
        return None
    if any(tag.get("id") == 102 for tag in raw.get("tags", ())):
        return "own_goal"
    return "carry" if raw.get("subEventId") == 70 else None
