"""Declaring commands, and the options that several of them share."""

from __future__ import annotations

import math
from argparse import (
    SUPPRESS,
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable, Iterator
from textwrap import fill
from typing import NoReturn

from abduce.cli.commands import GROUPS
from abduce.cli.output import say
from abduce.logic.budget import Budget

_KB = "a .tac or .tacc file, a folder, or a bundled library such as soccer"
_STATUS = "exit status: 0 an answer, 1 there is none, 2 bad input, 3 cut short by a budget"


class _Version(Action):
    """argparse's own wants the version ahead, and looking it up takes as long as a query."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        say(f"abduce {version('abduce')}")
        parser.exit()


class _Top(ArgumentParser):
    """Lists the commands in groups, where argparse would give one long list."""

    def format_help(self) -> str:
        return "\n".join([self.format_usage(), *self._lines(), ""])

    def _lines(self) -> Iterator[str]:
        yield str(self.description)
        for title, names in GROUPS.items():
            yield f"\n{title}"
            for name in names:
                summary = self.get_default("commands")[name].description.partition(". ")[0]
                first = f"  {name:13}"
                yield fill(
                    summary.rstrip("."), 100, initial_indent=first, subsequent_indent=" " * 15
                )
        yield "\n`abduce COMMAND --help` gives a command's options, and an example."
        yield _STATUS


class Commands:
    def __init__(self) -> None:
        self.parser = _Top(
            prog="abduce",
            description="What explains this, what happens next, and what should I do?",
        )
        self.parser.add_argument(
            "--version", action=_Version, nargs=0, default=SUPPRESS, help="print the version"
        )
        self._commands = self.parser.add_subparsers(
            required=True, metavar="COMMAND", prog="abduce", parser_class=ArgumentParser
        )
        self.parser.set_defaults(commands=self._commands.choices)

    def add(self, run: Callable[[Namespace], int], example: str, kb: bool = True) -> ArgumentParser:
        """The function gives the command its name (`why_not` is `why-not`) and its description."""
        name = run.__name__.strip("_").replace("_", "-")
        sub = self._commands.add_parser(
            name,
            help=run.__doc__,
            description=run.__doc__,
            epilog=f"example:\n  abduce {name} {example}\n\n{_STATUS}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        sub.set_defaults(run=run)
        if kb:
            sub.add_argument("kb", metavar="KB", help=_KB)
        return sub


def add_repeated(sub: ArgumentParser, flag: str, value: str, meaning: str) -> None:
    sub.add_argument(
        flag, action="append", default=[], metavar=value, help=f"{meaning}; repeatable"
    )


def add_observed(sub: ArgumentParser) -> None:
    add_repeated(sub, "--observed", "ATOM", "an atom that holds, or with `not` one that does not")


def add_top(add: Callable[..., object]) -> None:
    add("--top", type=positive, default=10, metavar="K", help="list the best K (default 10)")


def add_json(sub: ArgumentParser) -> None:
    sub.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_budget(sub: ArgumentParser) -> ArgumentParser:
    group, default = sub.add_argument_group("budget"), Budget()
    for name, kind, meaning in (
        ("seconds", float, "stop after this long"),
        ("size", positive, "hold this many candidates at most"),
        ("depth", positive, "unfold recursion and open repeats this often"),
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


def positive(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def clock_time(text: str) -> float:
    minutes, _, seconds = text.rpartition(":")
    try:
        if math.isfinite(time := 60 * int(minutes or 0) + float(seconds)):
            return time
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected seconds, or minutes:seconds, not {text!r}")
