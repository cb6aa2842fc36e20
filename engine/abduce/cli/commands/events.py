"""The command that converts files of events."""

from __future__ import annotations

from argparse import ArgumentTypeError, Namespace

from abduce.cli.inputs import add_companions, read_records
from abduce.cli.options import Commands
from abduce.cli.output import ANSWERED, NO_ANSWER, complain, emit


def declare(commands: Commands) -> None:
    sub = commands.add(events, "examples/attack.csv", kb=False)
    sub.add_argument("file", metavar="FILE", help="events or positions, or - for standard input")
    add_companions(sub)
    sub.add_argument(
        "--pitch",
        type=_size,
        metavar="LxW",
        help="the pitch's length and width in a table's units, if not 105x68",
    )
    sub.add_argument(
        "--threshold",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=N",
        help="a distance or speed for finding actions in positions, as kickable=1.5; repeatable",
    )


def events(options: Namespace) -> int:
    """Print any supported file of events or positions as JSON Lines of events."""
    records = read_records(
        options.file, options.companions, pitch=options.pitch, thresholds=dict(options.threshold)
    )
    for record in records:
        emit(record)
    if not records:
        complain(f"there is no event in {options.file}")
    return ANSWERED if records else NO_ANSWER


def _size(text: str) -> tuple[float, float]:
    try:
        length, width = map(float, text.lower().replace("×", "x").split("x"))
    except ValueError:
        raise ArgumentTypeError(f"expected a length and a width, as 30x20, not {text!r}") from None
    return length, width


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().replace("-", "_"), float(value)
    except ValueError:
        raise ArgumentTypeError(f"expected a name and a number, as kick=2, not {text!r}") from None
