"""The commands that read events."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from abduce import files
from abduce.cli.output import (
    ANSWERED,
    BAD_INPUT,
    NO_ANSWER,
    complain,
    emit,
    figure,
    say,
    status,
    table,
)
from abduce.errors import CutShort, Error, plural
from abduce.knowledge_base import KnowledgeBase, load

if TYPE_CHECKING:
    from abduce.recognition.events import Record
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
_FAINT = 0.01
_CROWDED = ": there were too many rival readings of the events to keep"


def _read(name: str) -> list[Record]:
    from abduce.sources import events_in, read_events

    return list(
        events_in(files.read_stream(sys.stdin.buffer, "<stdin>"))
        if name == "-"
        else read_events(name)
    )


def _load(name: str) -> KnowledgeBase:
    kb = load(name)
    if not kb.tactics:
        raise Error(
            f"{name} has no tactics to recognise", hint="docs/language.md shows how to write one"
        )
    return kb


def _check_vocabulary(kb: KnowledgeBase, records: list[Record], name: str) -> None:
    """A file in another vocabulary must not look like one in which nothing happened."""
    used = Counter(str(record["action"]) for record in records if record.get("action"))
    if used and not {action.strip().lower() for action in used} & {a.lower() for a in kb.actions}:
        common = ", ".join(action for action, _ in used.most_common(5))
        raise Error(
            f"no event in {name} has an action that the knowledge base declares",
            hint=f"the file has {common}; the knowledge base has {', '.join(kb.actions[:10])}",
        )
    if missing := kb.missing_fields(records):
        fields = ", ".join(f"`{field}`" for field in missing)
        complain(f"warning: no event in {name} has {fields}, which the knowledge base reads")


def events(options: Namespace) -> int:
    """Print any supported file of events as JSON Lines."""
    records = _read(options.file)
    for record in records:
        emit(record)
    return ANSWERED if records else NO_ANSWER


def recognize(options: Namespace) -> int:
    """Say which tactics are under way, or have just finished, after some events."""
    kb, records = _load(options.kb), _read(options.events)
    _check_vocabulary(kb, records, options.events)
    watcher = kb.recognizer()
    for record in _until(records, options.period, options.at):
        watcher.observe(record)
    found = watcher.hypotheses(options.top, options.rank)
    if options.json:
        emit({"hypotheses": [_described(h) for h in found], "complete": found.complete})
    elif not found:
        say("No tactic is under way.")
    else:
        shown = [h for h in found if h.belief >= _FAINT * found[0].belief]
        for n, hypothesis in enumerate(shown):
            say(*[""] * bool(n), *_story(hypothesis))
        if len(shown) < len(found):
            say("", "Others have less than a hundredth of the first one's belief; --json has them.")
    return status(found, found.complete, _CROWDED)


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
                    raise Error(f"period {wanted} ends before {_clock(time)}", hint=hint)
                break
            inside = str(record["period"]) == wanted
        with suppress(Error):  # The recogniser names a bad time better.
            if inside and time is not None and (time_of(record) or 0) > time:
                break
        yield record
    if time is not None:
        yield {"time": time, "period": wanted}


def scan(options: Namespace) -> int:
    """List every finished occurrence of a tactic in files of events."""
    kb = _load(options.kb)
    statuses = []
    for name in options.files:
        try:
            statuses.append(_scan_file(kb, name, options))
        except Error as error:
            if len(options.files) == 1 or isinstance(error, CutShort):
                raise
            complain(f"error: skipped {name}: {error}")
            statuses.append(BAD_INPUT)
    return BAD_INPUT if BAD_INPUT in statuses else max(statuses, key=lambda s: (s != NO_ANSWER, s))


def _scan_file(kb: KnowledgeBase, name: str, options: Namespace) -> int:
    records = _read(name)
    _check_vocabulary(kb, records, name)
    if not 0 <= options.min_belief <= 1:
        raise Error(f"--min-belief {options.min_belief:g} is outside 0..1")
    every = kb.scan(records, min_belief=0)
    found = [hypothesis for hypothesis in every if hypothesis.belief >= options.min_belief]
    if options.json:
        for hypothesis in found:
            emit({"file": name, **_described(hypothesis)})
        return status(found, every.complete, _CROWDED)

    if found:
        say(*_occurrences(found), "")
    counts = Counter(hypothesis.tactic for hypothesis in found)
    summary = ", ".join(f"{count} {tactic}" for tactic, count in sorted(counts.items()))
    say(f"{name}: {summary or 'no tactic found'} in {plural(len(records), 'event')}")
    floor = options.min_belief / 10 if found else 0
    if doubtful := [h.belief for h in every if floor <= h.belief < options.min_belief]:
        best = f"with a belief of up to {max(doubtful):.2g}"
        say(f"{len(doubtful):,} doubtful, {best}; lower --min-belief to see them")
    return status(found, every.complete, _CROWDED)


def _occurrences(found: Sequence[Hypothesis]) -> Iterator[str]:
    columns = {
        "period>": [_plain(h.period) for h in found],
        "time>": [_clock(h.start) for h in found],
        "team": [_named(h, _plain(h.team)) for h in found],
        "tactic": [h.tactic for h in found],
        "belief>": [f"{h.belief:.2f}" for h in found],
        "eu>": [figure(h.eu) for h in found],
        "roles": [_people(h, h.args) for h in found],
        "assumes": [_assumed(h) for h in found],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    return table(list(filled), list(zip(*filled.values(), strict=True)))


def _assumed(hypothesis: Hypothesis) -> str:
    steps = sum(step.status == "assumed" for step in hypothesis.steps)
    counts = {"unseen step": steps, "condition": len(hypothesis.conditions)}
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count)


def _story(hypothesis: Hypothesis) -> Iterator[str]:
    h = hypothesis
    who = _call(h, h.tactic, h.args)
    team = f" by {_named(h, _plain(h.team))}" if h.team is not None else ""
    state = "finished" if h.complete else "under way"
    yield f"{who}{team}: {state}, belief {h.belief:.2g}, EU {figure(h.eu)}"
    for step in h.steps:
        action = _call(h, step.action.partition("(")[0], step.args)
        time = step.event.get("time") if step.event else None
        when = f" at {_clock(float(time))}" if time or time == 0 else ""
        yield f"  {step.status:9} {action}{when}"
    yield from (f"  {'assumed':9} {condition}" for condition in h.conditions)


def _described(hypothesis: Hypothesis) -> dict[str, Any]:
    fields = {name: getattr(hypothesis, name) for name in (*_FIELDS, "names", "conditions")}
    return fields | {"steps": [asdict(step) for step in hypothesis.steps]}


def _call(hypothesis: Hypothesis, name: str, args: Sequence[str | None]) -> str:
    return f"{name}({_people(hypothesis, args)})" if args else name


def _people(hypothesis: Hypothesis, args: Sequence[str | None]) -> str:
    return ", ".join(_named(hypothesis, arg or "_") for arg in args)


def _named(hypothesis: Hypothesis, value: str) -> str:
    return hypothesis.names.get(value, value)


def _plain(value: object) -> str:
    return "" if value is None else str(value)


def _clock(seconds: float | None) -> str:
    if seconds is None or not 0 <= seconds < 360_000:
        return _plain(seconds)
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
