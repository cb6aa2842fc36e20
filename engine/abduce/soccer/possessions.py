"""What providers leave out: who received a pass, and who has the ball.

Whatever is worked out here is listed in the event's `inferred` field.
"""

from __future__ import annotations

from typing import Any

Events = list[dict[str, Any]]

LOOK_AHEAD = 3  # events after a pass in which its receiver should show
_IN_CONTROL = ("pass", "shot", "carry")


def _restarts(event: dict[str, Any]) -> bool:
    return event.get("kind") not in (None, "open", "cross")


def with_receivers(events: Events) -> Events:
    """A completed pass went to the next team-mate to do anything, unless play stopped first."""
    for n, event in enumerate(events):
        if event["action"] != "pass" or event["receiver"] or not event.get("success"):
            continue
        for later in events[n + 1 : n + 1 + LOOK_AHEAD]:
            if later["period"] != event["period"] or _restarts(later):
                break
            if later["team"] == event["team"]:
                if later["player"] not in (None, event["player"]):
                    event.update(receiver=later["player"], receiver_name=later["player_name"])
                    event["inferred"] = ["receiver"]
                break
    return events


def with_possessions(events: Events) -> Events:
    """Number the possessions as episodes, and begin each that was won in open play with a regain.

    The ball changes sides when the other team passes, shoots or carries; a touch is not enough.
    """
    result: Events = []
    owner, episode, period = None, 0, None
    for event in events:
        if event["period"] != period:
            owner, episode, period = None, episode + 1, event["period"]
        if event["action"] in _IN_CONTROL:
            if owner is not None and (_restarts(event) or event["team"] != owner):
                episode += 1
                if not _restarts(event):
                    _begin_with_regain(result, event, episode)
            owner = event["team"]
        result.append(event | {"episode": episode})
    return result


def _begin_with_regain(earlier: Events, event: dict[str, Any], episode: int) -> None:
    """The possession reaches back over the team's touches that led to this event."""
    start = len(earlier)
    while (
        start
        and earlier[start - 1]["team"] == event["team"]
        and earlier[start - 1].get("success", True)
    ):
        start -= 1
        earlier[start]["episode"] = episode
    first = earlier[start] if start < len(earlier) else event
    kept = ("period", "time", "team", "team_name", "player", "player_name", "x", "y")
    regain = {"action": "regain", **{field: first[field] for field in kept}}
    earlier.insert(start, regain | {"episode": episode, "inferred": ["action"]})
