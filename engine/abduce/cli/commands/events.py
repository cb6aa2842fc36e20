"""The command that converts files of events."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from abduce.cli.inputs import read_records
from abduce.cli.options import Commands
from abduce.cli.output import (
    ANSWERED,
    NO_ANSWER,
    emit,
)

if TYPE_CHECKING:
    pass


def declare(commands: Commands) -> None:
    sub = commands.add(events, "examples/attack.csv", kb=False)
    sub.add_argument("file", metavar="FILE", help="a file of events")


def events(options: Namespace) -> int:
    """Print any supported file of events as JSON Lines."""
    records = read_records(options.file)
    for record in records:
        emit(record)
    return ANSWERED if records else NO_ANSWER
