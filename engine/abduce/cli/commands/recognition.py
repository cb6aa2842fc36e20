"""The commands that follow a stream of events."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from abduce.cli.hypotheses import CROWDED, call, clock, described, named, plain
from abduce.cli.inputs import check_vocabulary, load_tactics, read_records
from abduce.cli.options import Commands, add_json, add_top, clock_time
from abduce.cli.output import (
    emit,
    figure,
    say,
    status,
)
from abduce.errors import Error

if TYPE_CHECKING:
    from abduce.recognition.events import Record
    from abduce.recognition.hypotheses import Hypothesis

_FAINT = 0.01


def declare(commands: Commands) -> None:
    sub = commands.add(recognize, "soccer examples/attack.csv --at 12")
    sub.add_argument("events", metavar="EVENTS", help="a file of events, or - for standard input")
    sub.add_argument("--at", type=clock_time, metavar="TIME", help="stop at 754.5, or at 12:34.5")
    sub.add_argument("--period", help="the period that --at means (default: the first)")
    add_top(sub.add_argument)
    sub.add_argument("--rank", choices=["belief", "eu"], default="belief", help="what to order by")
    add_json(sub)


def recognize(options: Namespace) -> int:
    """Say which tactics are under way, or have just finished, after some events."""
    kb, records = load_tactics(options.kb), read_records(options.events)
    check_vocabulary(kb, records, options.events)
    watcher = kb.recognizer()
    for record in _until(records, options.period, options.at):
        watcher.observe(record)
    found = watcher.hypotheses(options.top, options.rank)
    if options.json:
        emit({"hypotheses": [described(h) for h in found], "complete": found.complete})
    elif not found:
        say("No tactic is under way.")
    else:
        shown = [h for h in found if h.belief >= _FAINT * found[0].belief]
        for n, hypothesis in enumerate(shown):
            say(*[""] * bool(n), *_story(hypothesis))
        if len(shown) < len(found):
            say("", "Others have less than a hundredth of the first one's belief; --json has them.")
    return status(found, found.complete, CROWDED)


def _until(records: list[Record], period: str | None, time: float | None) -> Iterator[Record]:
    from abduce.recognition.events import time_of

    periods = list(dict.fromkeys(str(r["period"]) for r in records if r.get("period") is not None))
    if period is not None and period not in periods:
        raise Error(
            f"there is no period {period}", hint=f"the events have: {', '.join(periods) or 'none'}"
        )
    if period is None and time is None:
        yield from records
        return
    wanted, inside = period or next(iter(periods), None), not periods
    for record in records:
        if record.get("period") is not None:
            if inside and str(record["period"]) != wanted:
                if period is None:
                    hint = "times count from the start of each period; name one with --period"
                    raise Error(f"period {wanted} ends before {clock(time)}", hint=hint)
                break
            inside = str(record["period"]) == wanted
        with suppress(Error):  # The recogniser names a bad time better.
            if inside and time is not None and (time_of(record) or 0) > time:
                break
        yield record
    if time is not None:
        yield {"time": time, "period": wanted}


def _story(hypothesis: Hypothesis) -> Iterator[str]:
    h = hypothesis
    who = call(h, h.tactic, h.args)
    team = f" by {named(h, plain(h.team))}" if h.team is not None else ""
    state = "finished" if h.complete else "under way"
    yield f"{who}{team}: {state}, belief {h.belief:.2g}, EU {figure(h.eu)}"
    for step in h.steps:
        action = call(h, step.action.partition("(")[0], step.args)
        time = step.event.get("time") if step.event else None
        when = f" at {clock(float(time))}" if time or time == 0 else ""
        yield f"  {step.status:9} {action}{when}"
    yield from (f"  {'assumed':9} {condition}" for condition in h.conditions)
