"""The command that converts files of events."""

from __future__ import annotations

from argparse import Namespace

from abduce.cli.inputs import add_companions, read_records
from abduce.cli.options import Commands
from abduce.cli.output import ANSWERED, NO_ANSWER, emit


def declare(commands: Commands) -> None:
    sub = commands.add(events, "examples/attack.csv", kb=False)
    sub.add_argument("file", metavar="FILE", help="events or positions, or - for standard input")
    add_companions(sub)


def events(options: Namespace) -> int:
    """Print any supported file of events or positions as JSON Lines of events."""
    records = read_records(options.file, options.companions)
    for record in records:
        emit(record)
    return ANSWERED if records else NO_ANSWER
