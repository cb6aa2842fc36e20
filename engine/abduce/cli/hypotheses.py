"""Hypotheses in words, and as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from abduce.cli.output import figure

if TYPE_CHECKING:
    from abduce.recognition.hypotheses import Hypothesis, Step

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
    "stake",
    "complete",
)
CROWDED = ": there were too many rival readings of the events to keep"


def described(hypothesis: Hypothesis) -> dict[str, Any]:
    fields = {name: getattr(hypothesis, name) for name in (*_FIELDS, "names", "conditions")}
    parts = {"steps": hypothesis.steps, "absences": hypothesis.absences}
    return fields | {name: list(map(_step, steps)) for name, steps in parts.items()}


def _step(step: Step) -> dict[str, Any]:
    """JSON has no NaN, which is how data frames write an unknown value."""
    items = (step.event or {}).items()
    event = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in items}
    return asdict(replace(step, event=None)) | {"event": event if step.event else None}


def headline(h: Hypothesis, stake: bool) -> str:
    team = f" by {named(h, plain(h.team))}" if h.team is not None else ""
    state = "finished" if h.complete else "under way"
    numbers = f"belief {h.belief:.2g}, EU {figure(h.eu)}"
    numbers += f", stake {figure(h.stake)}" if stake else ""
    return f"{call(h, h.tactic, h.args)}{team}: {state}, {numbers}"


def story(h: Hypothesis, why: bool, stake: bool) -> Iterator[str]:
    yield headline(h, stake)
    for step in (*h.steps, *h.absences):
        action = call(h, step.action.partition("(")[0], step.args) if step.args else step.action
        time = step.event.get("time") if step.event else None
        when = f" at {clock(float(time))}" if time or time == 0 else ""
        yield f"  {step.status:9} {action}{when}{f' ({step.why})' * why}"
    yield from (f"  {'assumed':9} {condition}" for condition in h.conditions)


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
