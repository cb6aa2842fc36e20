"""The command that says why something is not found."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from os.path import isfile
from typing import TYPE_CHECKING, Any

from abduce.cli.hypotheses import CROWDED, clock, described
from abduce.cli.inputs import check_vocabulary, read_records
from abduce.cli.options import Commands, add_json, add_observed, clock_time, positive
from abduce.cli.output import ANSWERED, NO_ANSWER, emit, filled_table, say, status
from abduce.errors import Error, Span, plural
from abduce.knowledge_base import KnowledgeBase, load

if TYPE_CHECKING:
    from abduce.authoring import Miss, Reason


def declare(commands: Commands) -> None:
    sub = commands.add(why_not, "soccer one_two examples/attack.csv")
    meaning = "a tactic and a file of events, or atoms without an explanation"
    sub.add_argument("goal", nargs="+", metavar="GOAL", help=meaning)
    add_observed(sub)
    sub.add_argument("--top", type=positive, default=3, metavar="K", help="misses (default 3)")
    sub.add_argument("--at", type=clock_time, metavar="TIME", help="only at 754.5, or at 12:34.5")
    sub.add_argument("--period", help="only in this period")
    add_json(sub)


def why_not(options: Namespace) -> int:
    """Show a tactic's nearest misses in events, or why a goal has no explanation."""
    kb, name = load(options.kb), options.goal[0].partition("(")[0]
    if name in kb.library.definitions or (options.goal[1:] and isfile(options.goal[-1])):  # noqa: PTH113
        return _of_tactic(kb, name, options)
    if options.at is not None or options.period:
        raise Error("--at and --period go with a tactic and its events")
    return _of_goal(kb, options)


def _of_tactic(kb: KnowledgeBase, tactic: str, options: Namespace) -> int:
    from abduce.authoring import near_misses

    if len(options.goal) != 2 or options.observed or tactic != options.goal[0]:
        hint = f"as in: abduce why-not {options.kb} {tactic} events.csv"
        raise Error(
            "a tactic goes by its bare name, with one file of events and no --observed", hint=hint
        )
    records = read_records(name := options.goal[1])
    check_vocabulary(kb, records, name)
    found, nearest, absent = near_misses(
        kb, tactic, records, top=options.top, at=options.at, period=options.period
    )
    if options.json:
        misses = [
            {
                "steps": [step._asdict() for step in miss.steps],
                "faults": [
                    {"kind": f.kind, "message": f.message, **_place(f.span)} for f in miss.faults
                ],
            }
            for miss in nearest
        ]
        emit({"found": list(map(described, found)), "misses": misses, "absent": absent})
        return status(nearest, found.complete, CROWDED)
    there = " there" * (options.at is not None or bool(options.period))
    count = f"found {plural(len(found), 'time')}" if found else "not found"
    say(f"{tactic} is {count}{there} in {name}.")
    if absent:
        say(f"No event in the file has the action {' or '.join(absent)}.")
    for miss in nearest:
        say("", *_missed(miss))
    if not nearest:
        say("Nothing else comes near." if found else "No events come near it.")
    return status(nearest, found.complete, CROWDED)


def _missed(miss: Miss) -> Iterator[str]:
    first = next((s.event for s in miss.steps if not s.event.get("inferred")), miss.steps[0].event)
    team, period = first.get("team_name") or first.get("team"), first.get("period")
    yield (
        "A near miss"
        + f" by {team}" * (team is not None)
        + f" in period {period}" * (period is not None)
    )
    columns = {
        "event>": [str(step.number) for step in miss.steps],
        "time>": [clock(step.time) for step in miss.steps],
        "action": [step.action for step in miss.steps],
        "who": [_people(step.event) for step in miss.steps],
        "as step": [step.step for step in miss.steps],
    }
    yield from filled_table(columns, "  ")
    for fault in miss.faults:
        yield from (f"  {fault.span.place}: {fault.span.text[:200]}", f"    {fault.message}")


def _people(event: Mapping[str, Any]) -> str:
    named = (
        name for field, name in event.items() if field.endswith("_name") and field != "team_name"
    )
    return ", ".join(map(str, filter(None, named)))


def _of_goal(kb: KnowledgeBase, options: Namespace) -> int:
    from abduce import authoring

    reasons = authoring.why_not(kb, options.goal, options.observed)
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
    return {"message": message, **_place(span), "reasons": list(map(_described, reasons))}


def _place(span: Span | None) -> dict[str, Any]:
    return {"rule": span.text, "file": span.source.name, "line": span.line} if span else {}


def _lines(reasons: Sequence[Reason], indent: str) -> Iterator[str]:
    for message, span, below in reasons:
        yield indent + message + (f"  ({span.place}: {span.text[:200]})" if span else "")
        yield from _lines(below, indent + "  ")
