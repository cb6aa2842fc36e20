"""Advice in words, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from abduce.cli.output import figure, table

if TYPE_CHECKING:
    from abduce.decide.advice import Option

_SHOWN = 5


def advice_json(options: Sequence[Option]) -> list[dict[str, Any]]:
    return [asdict(option) for option in options]


def advice_line(options: Sequence[Option]) -> str:
    best = options[0]
    what = best.kind if best.kind == "wait" else f"{best.kind} {best.name}"
    return f"Advice: {what}" + (f' ("{best.says}")' if best.says else "")


def advice_lines(options: Sequence[Option]) -> Iterator[str]:
    """The best few, among them the best of each kind."""
    firsts = {option.kind: option for option in reversed(options)}
    shown = [
        o for n, o in enumerate(options) if o is firsts[o.kind] or (n < _SHOWN and o.value > 0)
    ]
    rows = [[o.kind, o.name * (o.kind != "wait"), figure(o.value), o.reason] for o in shown]
    yield advice_line(options)
    yield from table(["kind", "name", "value>", "reason"], rows, "  ")
