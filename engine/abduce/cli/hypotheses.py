"""Hypotheses in words, and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abduce.recognition.hypotheses import Hypothesis

_FIELDS = (
    "tactic",
    "args",
    "team",
    "period",
    "episode",
    "start",
    "end",
    "belief",
    "eu",
    "complete",
)
CROWDED = ": there were too many rival readings of the events to keep"


def described(hypothesis: Hypothesis) -> dict[str, Any]:
    fields = {name: getattr(hypothesis, name) for name in (*_FIELDS, "names", "conditions")}
    return fields | {"steps": [asdict(step) for step in hypothesis.steps]}


def call(hypothesis: Hypothesis, name: str, args: Sequence[str | None]) -> str:
    return f"{name}({people(hypothesis, args)})" if args else name


def people(hypothesis: Hypothesis, args: Sequence[str | None]) -> str:
    return ", ".join(named(hypothesis, arg or "_") for arg in args)


def named(hypothesis: Hypothesis, value: str) -> str:
    return hypothesis.names.get(value, value)


def plain(value: object) -> str:
    return "" if value is None else str(value)


def clock(seconds: float | None) -> str:
    if seconds is None or not 0 <= seconds < 360_000:
        return plain(seconds)
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
