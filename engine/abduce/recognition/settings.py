"""How a recogniser can be set up."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypedDict

from abduce.errors import Error, suggest
from abduce.recognition.focus import Names
from abduce.recognition.index import Index


class Settings(TypedDict, total=False):
    seconds: float | None  # for the work on one event
    width: int  # how many claims on one team's events stay under way
    lateness: float  # how many seconds behind the clock an event may come
    unrecorded: Names  # actions that the source never records, which are never assumed


@dataclass(frozen=True, slots=True)
class Setup:
    index: Index
    seconds: float | None = None
    width: int = 128
    lateness: float = 2.0


def set_up(index: Index, settings: Settings) -> Setup:
    for name in settings.keys() - Settings.__annotations__.keys():
        hint = suggest(name, Settings.__annotations__)
        raise Error(f"a recogniser has no setting `{name}`", hint=hint)
    names = settings.get("unrecorded", ())
    unrecorded = frozenset([names] if isinstance(names, str) else names)
    for name in unrecorded.difference(actions := index.planner.library.actions):
        raise Error(f"`{name}` is not an action", hint=suggest(name, actions))
    numbers = {name: value for name, value in settings.items() if name != "unrecorded"}
    for name, value in numbers.items():
        if not isinstance(value, int | float) and (name, value) != ("seconds", None):
            raise Error(f"a recogniser's `{name}` must be a number, not {value!r:.60}")
    setup = Setup(index.lacking(unrecorded), **numbers)  # type: ignore[arg-type]
    if setup.width < 1 or setup.lateness < 0 or (setup.seconds is not None and setup.seconds <= 0):
        raise Error("a recogniser's seconds and width must be above 0, and its lateness at least 0")
    return setup
