"""Providers' match files, through kloppy, as events.

Positions are metres on a 105 × 68 pitch. The acting team attacks towards x = 105, and its right
touchline is at y = 0.
"""

from __future__ import annotations

import io
import re
from typing import Any

from abduce.errors import Error, Source
from abduce.soccer.possessions import with_possessions, with_receivers

LENGTH, WIDTH = 105, 68

_ACTIONS = {"RECOVERY": "touch", "FOUL_COMMITTED": "foul"}
_KINDS = {
    "CORNER_KICK": "corner",
    "FREE_KICK": "free_kick",
    "THROW_IN": "throw_in",
    "GOAL_KICK": "goal_kick",
    "KICK_OFF": "kick_off",
    "PENALTY": "penalty",
    "CROSS": "cross",
}


def wyscout_events(source: Source) -> list[dict[str, Any]]:
    from kloppy import wyscout

    try:
        dataset = wyscout.load(io.BytesIO(source.text.encode()))
    except Exception as problem:  # kloppy checks nothing, so a flaw can surface as any error.
        cause = f"it lacks {problem}" if isinstance(problem, KeyError) else str(problem)
        raise Error(f"cannot read {source.name} as a Wyscout match: {cause}") from None
    events = sorted(map(_record, dataset.events), key=lambda e: (e["period"], e["time"]))
    return with_possessions(with_receivers(events))


def _record(event: Any) -> dict[str, Any]:
    action = _ACTIONS.get(event.event_type.name, event.event_type.name.lower())
    if action == "touch" and event.raw_event.get("subEventName") == "Acceleration":
        action = "carry"
    record = {
        "action": action,
        "period": event.period.id,
        "time": event.timestamp.total_seconds(),
        "team": event.team and event.team.team_id,
        "team_name": event.team and _name(event.team.name),
        **_person("player", event.player),
    }
    kind = None
    if action in ("pass", "shot"):
        marks = {getattr(qualifier.value, "name", None) for qualifier in event.qualifiers or ()}
        record["kind"] = kind = next((_KINDS[mark] for mark in _KINDS if mark in marks), "open")
    record["x"], record["y"] = _position(event.coordinates, real_corner=kind == "corner")
    if action == "pass":
        record |= _person("receiver", event.receiver_player)
        record["end_x"], record["end_y"] = _position(event.receiver_coordinates)
    if action == "shot":
        # A shot that misses was still taken, and a step matches no event that failed.
        record["goal"] = event.result is not None and event.result.name == "GOAL"
    elif event.result is not None and event.result.name != "NEUTRAL":
        record["success"] = event.result.is_success
    return record


def _person(field: str, player: Any) -> dict[str, str | None]:
    return {field: player and player.player_id, f"{field}_name": player and _name(str(player))}


def _name(name: str) -> str:
    """The public Wyscout files escape their accents twice."""
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), name)


def _position(point: Any, real_corner: bool = False) -> tuple[float, float] | tuple[None, None]:
    """kloppy's y runs from the left touchline. Wyscout writes a corner of the pitch for unknown."""
    if point is None:
        return None, None
    x, y = round(point.x * LENGTH, 2), round((1 - point.y) * WIDTH, 2)
    return (None, None) if (x, y) in ((0, WIDTH), (LENGTH, 0)) and not real_corner else (x, y)
