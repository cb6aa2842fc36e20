"""The commands for finding faults: what matters, what to check next, and compiling."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from abduce import knowledge_base
from abduce.cli.commands.queries import RAISE, budget_of
from abduce.cli.options import (
    Commands,
    add_budget,
    add_json,
    add_observed,
    add_repeated,
    add_top,
    positive,
)
from abduce.cli.output import ANSWERED, emit, figure, say, status, table
from abduce.errors import plural
from abduce.knowledge_base import COMPILED, load


def declare(commands: Commands) -> None:
    sub = commands.add(importance, "diagnosis no_flow --top 5")
    sub.add_argument("goal", nargs="+", metavar="GOAL", help="atoms that must all hold")
    add_observed(sub)
    amount = sub.add_mutually_exclusive_group()
    add_top(amount.add_argument)
    amount.add_argument("--all", action="store_true", help="list every assumption")
    add_json(add_budget(sub))

    sub = commands.add(next_check, 'diagnosis no_flow --observed "not low_level_alarm"')
    sub.add_argument("goal", nargs="+", metavar="GOAL", help="the atoms to be explained")
    add_observed(sub)
    add_repeated(sub, "--among", "ATOM", "an atom that can be checked")
    add_top(sub.add_argument)
    meaning = "tell the best N explanations apart (default 50)"
    sub.add_argument("--rivals", type=positive, default=50, metavar="N", help=meaning)
    add_json(add_budget(sub))

    sub = commands.add(compile_, "diagnosis no_flow -o station.tacc")
    meaning = "atoms to solve; with none, the `query` atoms, or else those that no rule reads"
    sub.add_argument("goal", nargs="*", metavar="GOAL", help=meaning)
    meaning = f"the file to write (default: KB with the ending {COMPILED})"
    sub.add_argument("-o", "--output", metavar="FILE", help=meaning)
    add_json(add_budget(sub))


def importance(options: Namespace) -> int:
    """Give each assumption's posterior, and how much it matters to a goal."""
    found = load(options.kb).importance(options.goal, options.observed, budget=budget_of(options))
    rows = [asdict(entry) for entry in found[: None if options.all else options.top]]
    if options.json:
        emit({"importance": rows})
    elif rows:
        name, *numbers = rows[0]
        cells = [[*(figure(row[number]) for number in numbers), row[name]] for row in rows]
        say(*table([*(f"{number}>" for number in numbers), name], cells))
        if len(rows) < len(found):
            say(f"and {len(found) - len(rows):,} more (--all lists them)")
    else:
        say(f"No assumption bears on {', '.join(options.goal)}.")
    return status(rows, found.complete)


def next_check(options: Namespace) -> int:
    """Say what to check next: what best tells the remaining explanations apart."""
    kb, budget = load(options.kb), budget_of(options)
    query = options.goal, options.observed
    found = kb.checks(*query, among=options.among, rivals=options.rivals, budget=budget)
    shown = found[: options.top]
    if options.json:
        emit({"checks": list(map(asdict, shown)), "complete": found.complete})
    elif shown:
        numbers = ["gain", "probability", *["cost"] * any(check.cost != 1 for check in shown)]
        cells = [[*(figure(getattr(c, number)) for number in numbers), c.atom] for c in shown]
        say(*table([*(f"{number}>" for number in numbers), "check"], cells))
    elif found.complete:
        left = kb.explain(*query, top=2, budget=budget)
        if left[1:]:
            say("No check tells the remaining explanations apart.")
        elif left:
            last = ", ".join(left[0].assumptions) or "it follows already"
            say(f"One explanation is left: {last}.")
        else:
            say(f"Nothing explains {', '.join(options.goal)}.")
    return status(shown, found.complete, RAISE)


def compile_(options: Namespace) -> int:
    """Solve a knowledge base ahead of time, into a file that every command accepts."""
    source = Path(options.kb)
    if source.is_dir():
        default = f"{source.resolve() if source.name in ('', '..') else source}{COMPILED}"
    else:
        default = options.kb.removesuffix(".tac") + COMPILED
    output = options.output or default
    counts = knowledge_base.compile(options.kb, output, options.goal, budget=budget_of(options))
    if options.json:
        emit({"file": output, "counts": counts})
        return ANSWERED
    say(f"Wrote {output}, with {plural(len(counts), 'goal')} solved")
    if counts:
        rows = [["-" if count is None else f"{count:,}", goal] for goal, count in counts.items()]
        say("", *table(["explanations>", "goal"], rows))
    return ANSWERED
