"""The commands and their options."""

from __future__ import annotations

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable

from abduce.cli import queries, streams
from abduce.knowledge_base import BACKENDS
from abduce.logic.budget import Budget
from abduce.logic.reasoner import RANKS

_STATUS = "exit status: 0 an answer, 1 there is none, 2 bad input, 3 cut short by a budget"


def parser() -> ArgumentParser:
    main = ArgumentParser(
        prog="abduce",
        description="What explains this, what happens next, and what is it worth?",
        epilog=_STATUS,
    )
    commands = main.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[Namespace], int], example: str, kb: bool = True) -> ArgumentParser:
        sub = commands.add_parser(
            run.__name__,
            help=run.__doc__,
            description=run.__doc__,
            epilog=f"example:\n  abduce {run.__name__} {example}\n\n{_STATUS}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        sub.set_defaults(run=run)
        if kb:
            sub.add_argument("kb", metavar="KB", help="a .tac file, a folder, or a bundled name")
        return sub

    sub = command(queries.explain, 'soccer "one_two(A, B)" --observed "pass(7, 9)"')
    sub.add_argument("goal", nargs="+", metavar="GOAL", help="atoms to explain, or one tactic")
    _observed(sub)
    amount = sub.add_mutually_exclusive_group()
    _top(amount.add_argument)
    amount.add_argument("--all", action="store_true", help="list every explanation")
    amount.add_argument("--count", action="store_true", help="only count them")
    sub.add_argument("--why", action="store_true", help="show each one's proof")
    sub.add_argument("--posterior", action="store_true", help="show each one's posterior")
    sub.add_argument("--rank", choices=list(RANKS), help="what to order them by")
    sub.add_argument("--backend", choices=BACKENDS, default=BACKENDS[0], help="what finds them")
    _modes(sub)
    _json(_budget(sub))

    sub = command(queries.probability, 'examples/garden.tac wet --observed "not cloudy"')
    sub.add_argument("goal", nargs="+", metavar="GOAL", help="atoms that must all hold")
    _observed(sub)
    _json(_budget(sub))

    sub = command(queries.evaluate, "examples/wing.tac --done carry")
    _repeated(sub, "--done", "ACTION", "an action that has happened, in order")
    _repeated(sub, "--doing", "ACTION", "an action that is under way")
    _repeated(sub, "--observed", "STATE", "a state that holds, or with `not` one that does not")
    _json(_budget(sub))

    sub = command(streams.recognize, "soccer examples/attack.csv --at 12")
    sub.add_argument("events", metavar="EVENTS", help="a file of events, or - for standard input")
    sub.add_argument("--at", type=_clock, metavar="TIME", help="stop at 754.5, or at 12:34.5")
    sub.add_argument("--period", help="the period that --at means (default: the first)")
    _top(sub.add_argument)
    sub.add_argument("--rank", choices=["belief", "eu"], default="belief", help="what to order by")
    _json(sub)

    sub = command(streams.scan, "soccer examples/attack.csv")
    sub.add_argument("files", nargs="+", metavar="FILE", help="files of events")
    sub.add_argument("--min-belief", type=float, default=0.5, metavar="P", help="default 0.5")
    _json(sub)

    sub = command(streams.events, "examples/attack.csv", kb=False)
    sub.add_argument("file", metavar="FILE", help="a file of events")

    sub = command(queries.show, "examples/garden.tac --primes")
    sub.add_argument("goal", nargs="*", metavar="GOAL", help="with --asp, the atoms to explain")
    form = sub.add_mutually_exclusive_group()
    form.add_argument("--clauses", action="store_true", help="the Horn clauses (the default)")
    form.add_argument("--primes", action="store_true", help="a prime implicate for each clause")
    form.add_argument("--asp", action="store_true", help="the program that --backend asp runs")
    _observed(sub)
    _modes(sub)
    _budget(sub)
    return main


def _repeated(sub: ArgumentParser, flag: str, value: str, meaning: str) -> None:
    sub.add_argument(
        flag, action="append", default=[], metavar=value, help=f"{meaning}; repeatable"
    )


def _observed(sub: ArgumentParser) -> None:
    _repeated(sub, "--observed", "ATOM", "an atom that holds, or with `not` one that does not")


def _top(add: Callable[..., object]) -> None:
    add("--top", type=_positive, default=10, metavar="K", help="list the best K (default 10)")


def _modes(sub: ArgumentParser) -> None:
    sub.add_argument("--any-atom", action="store_true", help="let every atom be assumed")
    sub.add_argument("--tolerant", action="store_true", help="allow for false observations")


def _json(sub: ArgumentParser) -> None:
    sub.add_argument("--json", action="store_true", help="print JSON, for programs")


def _budget(sub: ArgumentParser) -> ArgumentParser:
    group, default = sub.add_argument_group("budget"), Budget()
    for name, kind, meaning in (
        ("seconds", float, "stop after this long"),
        ("size", _positive, "hold this many candidates at most"),
        ("depth", _positive, "unfold recursion and open repeats this often"),
    ):
        value = getattr(default, name)
        group.add_argument(
            f"--{name}",
            type=kind,
            default=value,
            metavar="N",
            help=f"{meaning} (default {value:,.0f})",
        )
    return sub


def _positive(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _clock(text: str) -> float:
    minutes, _, seconds = text.rpartition(":")
    try:
        if math.isfinite(time := 60 * int(minutes or 0) + float(seconds)):
            return time
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected seconds, or minutes:seconds, not {text!r}")
