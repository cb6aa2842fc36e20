"""The command that says why something is not found."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from abduce.cli.options import Commands, add_json, add_observed
from abduce.cli.output import ANSWERED, NO_ANSWER, emit, say
from abduce.knowledge_base import load

if TYPE_CHECKING:
    from abduce.authoring.goals import Reason


def declare(commands: Commands) -> None:
    sub = commands.add(why_not, "soccer one_two examples/attack.csv")
    meaning = "a tactic and a file of events, or atoms without an explanation"
    sub.add_argument("goal", nargs="+", metavar="GOAL", help=meaning)
    add_observed(sub)
    add_json(sub)


def why_not(options: Namespace) -> int:
    """Show a tactic's nearest misses in events, or why a goal has no explanation."""
    from abduce.authoring import goals

    reasons = goals.why_not(load(options.kb), options.goal, options.observed)
    subject = ", ".join(options.goal)
    if options.json:
        emit({"reasons": [_described(reason) for reason in reasons]})
    elif reasons:
        say(f"Nothing explains {subject}:", *_lines(reasons, "  "))
    else:
        say(f"{subject} has an explanation; `abduce explain` lists them.")
    return ANSWERED if reasons else NO_ANSWER


def _described(reason: Reason) -> dict[str, Any]:
    message, span, reasons = reason
    place = {"rule": span.text, "file": span.source.name, "line": span.line} if span else {}
    return {"message": message, **place, "reasons": [_described(inner) for inner in reasons]}


def _lines(reasons: Sequence[Reason], indent: str) -> Iterator[str]:
    for message, span, below in reasons:
        yield indent + message + (f"  ({span.place}: {span.text[:200]})" if span else "")
        yield from _lines(below, indent + "  ")
