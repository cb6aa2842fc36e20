"""The commands that follow a stream of events, or make one up."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from abduce.cli.advice import advice_json, advice_line, advice_lines
from abduce.cli.hypotheses import CROWDED, clock, described, headline, story
from abduce.cli.inputs import (
    add_companions,
    check_vocabulary,
    load_tactics,
    read_records,
    report_undeclared,
)
from abduce.cli.options import Commands, add_json, add_repeated, add_top, clock_time, positive
from abduce.cli.output import ANSWERED, BAD_INPUT, emit, say, status, table
from abduce.errors import Error

if TYPE_CHECKING:
    from abduce.knowledge_base import KnowledgeBase
    from abduce.logic.explanations import Ranking
    from abduce.recognition.events import Record
    from abduce.recognition.hypotheses import Hypothesis
    from abduce.recognition.settings import Settings
    from abduce.watcher import Recognizer

_FAINT = 0.01


def declare(commands: Commands) -> None:
    sub = commands.add(recognize, "soccer examples/attack.csv --at 12 --predict")
    sub.add_argument("events", metavar="EVENTS", help="a file of events, or - for standard input")
    add_companions(sub)
    when = sub.add_mutually_exclusive_group()
    when.add_argument("--follow", action="store_true", help="answer each line as it comes")
    when.add_argument("--at", type=clock_time, metavar="TIME", help="stop at 754.5, or at 12:34.5")
    sub.add_argument("--period", help="the period that --at means (default: the first)")
    add_top(sub.add_argument)
    ranks = ["belief", "eu", "stake"]
    sub.add_argument("--rank", choices=ranks, default="belief", help="what to order them by")
    sub.add_argument("--predict", action="store_true", help="also say what comes next")
    sub.add_argument("--advise", action="store_true", help="also say whether to act, ask or wait")
    sub.add_argument("--why", action="store_true", help="give the reason for each step")
    add_json(sub)
    add_repeated(sub, "--tactic", "NAME", "answer only about this tactic")
    add_repeated(sub, "--module", "NAME", "answer only about the tactics of this module")
    add_repeated(sub, "--player", "WHO", "answer only where this player has a part")
    add_repeated(sub, "--unrecorded", "ACTION", "an action that the source never records")
    sub.add_argument("--lateness", type=float, metavar="S", help="how late events come (default 2)")
    sub.add_argument("--seconds", type=float, metavar="S", help="the budget for each event")
    sub.add_argument("--width", type=positive, metavar="N", help="readings to keep (default 128)")

    sub = commands.add(sample, "home --episodes 2 --seed 7")
    sub.add_argument("--episodes", type=positive, default=10, metavar="N", help="default 10")
    sub.add_argument("--length", type=positive, default=20, metavar="N", help="events in each: 20")
    sub.add_argument("--seed", type=int, default=0, metavar="N", help="default 0")


def sample(options: Namespace) -> int:
    """Draw noisy, labelled events from a knowledge base's own model, as JSON Lines."""
    kb = load_tactics(options.kb)
    for record in kb.sample(options.episodes, options.length, seed=options.seed):
        emit(record)
    return ANSWERED


def recognize(options: Namespace) -> int:
    """Say which tactics are under way, or have just finished, after some events."""
    from abduce.sources.checks import undeclared_actions

    kb = load_tactics(options.kb)
    if options.follow:
        return _follow(_watcher(kb, options, []), options)
    records = read_records(options.events, options.companions)
    check_vocabulary(kb, records, options.events)
    watcher = _watcher(kb, options, records)
    for record in _until(records, options.period, options.at):
        watcher.observe(record)
    found = watcher.hypotheses(options.top, options.rank)
    if options.json:
        emit(_answer(watcher, found, options))
    else:
        say(*_told(watcher, found, options))
    if not found:
        report_undeclared(undeclared_actions(kb.actions, records))
    return status(found, found.complete, CROWDED)


def _watcher(kb: KnowledgeBase, options: Namespace, records: list[Record]) -> Recognizer:
    given = {name: getattr(options, name) for name in ("seconds", "width", "lateness")}
    settings: Settings = {k: v for k, v in given.items() if v is not None}  # type: ignore[assignment]
    settings["unrecorded"] = [*options.unrecorded, *kb.unrecorded(records)]
    watcher = kb.recognizer(**settings)
    watcher.focus(tactics=options.tactic, modules=options.module, players=options.player)
    return watcher


def _answer(watcher: Recognizer, found: Ranking[Hypothesis], options: Namespace) -> dict[str, Any]:
    answer = {"hypotheses": [described(h) for h in found], "complete": found.complete}
    if options.predict:
        answer["predictions"] = [asdict(p) for p in watcher.predict(options.top)]
    if options.advise:
        answer["advice"] = advice_json(watcher.advise())
    return answer


def _told(watcher: Recognizer, found: Ranking[Hypothesis], options: Namespace) -> Iterator[str]:
    floor = _FAINT * found[0].belief if found and options.rank == "belief" else 0
    shown = [h for h in found if h.belief >= floor]
    for n, hypothesis in enumerate(shown):
        yield from (*[""] * bool(n), *story(hypothesis, options.why, options.rank == "stake"))
    if not found:
        yield "No tactic is under way."
    if len(shown) < len(found):
        yield from (
            "",
            "Others have less than a hundredth of the first one's belief; --json has them.",
        )
    if options.predict and (expected := watcher.predict(options.top)):
        likely = [p for p in expected if p.probability >= _FAINT * expected[0].probability]
        rows = [[f"{p.probability:.2g}", p.action, ", ".join(p.tactics[:3])] for p in likely]
        yield from ("", *table(["probability>", "next", "in"], rows))
    if options.advise:
        yield from ("", *advice_lines(watcher.advise()))


def _follow(watcher: Recognizer, options: Namespace) -> int:
    """One line out for each line in, so that a program can wait for its answer."""
    from abduce.sources import stream_events

    if options.events != "-":
        raise Error("--follow reads standard input", hint="give - as EVENTS, and pipe the file in")
    result = ANSWERED
    for line in stream_events(sys.stdin.buffer, "<stdin>"):
        try:
            if isinstance(line, Error):
                raise line
            undeclared = [name for record in line if (name := _take(watcher, record))]
            if options.json:
                answer = _answer(watcher, watcher.hypotheses(options.top, options.rank), options)
                emit(answer | ({"undeclared": undeclared} if undeclared else {}))
            else:
                say(_summary(watcher, options, undeclared))
        except Error as error:
            result = BAD_INPUT
            fields = {"error": error.message, "line": error.line, "hint": error.hint}
            emit(fields) if options.json else say(f"error: line {error.line}: {error.message}")
        sys.stdout.flush()
    return result


def _take(watcher: Recognizer, record: Record) -> Any:
    """An event, or a change of focus. It gives the action, if the knowledge base lacks it."""
    focus = record.get("focus")
    if isinstance(focus, dict) and len(record) == 1:
        if not focus.keys() <= {"tactics", "modules", "players"}:
            raise Error("a focus has tactics, modules and players", getattr(record, "span", None))
        try:
            return watcher.focus(**focus)
        except Error as error:
            raise Error(error.message, getattr(record, "span", None), error.hint) from None
    watcher.observe(record)
    return None if watcher.index.reader.declared(record.get("action")) else record.get("action")


def _summary(watcher: Recognizer, options: Namespace, undeclared: list[Any]) -> str:
    found = watcher.hypotheses(1, options.rank)
    parts = [headline(found[0], options.rank == "stake") if found else "No tactic is under way"]
    if options.predict:
        parts += [f"next {p.action} {p.probability:.2g}" for p in watcher.predict(1)]
    if options.advise:
        parts.append(advice_line(watcher.advise()))
    parts += [f"`{name}` is not a declared action" for name in undeclared]
    return "; ".join(parts + ["cut short"] * (not found.complete))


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
