"""The `abduce` command. Only this package prints."""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from abduce.cli.commands import HOMES
from abduce.cli.options import Commands
from abduce.cli.output import BAD_INPUT, CLOSED_PIPE, CUT_SHORT, complain
from abduce.errors import CutShort, Error, suggest


def parser(command: str = "") -> ArgumentParser:
    """For every command, or, which is quicker, for this one and its module's others."""
    declared = Commands()
    for module in [HOMES[command]] if command in HOMES else dict.fromkeys(HOMES.values()):
        import_module(f"abduce.cli.commands.{module}").declare(declared)
    return declared.parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # What goes to a file or a program is UTF-8 in any locale, like all that is read.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        return _answer(sys.argv[1:] if argv is None else argv)
    except Error as error:
        problem = error
    except BrokenPipeError:
        _drop_output()
        return CLOSED_PIPE
    except OSError as error:  # such as a full disk behind standard output
        _drop_output()
        problem = Error(
            ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
        )
    except RecursionError:
        problem = Error("the input is nested too deeply", hint="docs/limits.md has the limits")
    except MemoryError:
        problem = _NO_MEMORY
    with suppress(OSError):
        complain(f"error: {problem}")
    return CUT_SHORT if isinstance(problem, CutShort) else BAD_INPUT


# Made ahead, as nothing can be made until the handler lets go of what filled the memory.
_NO_MEMORY = CutShort("out of memory", hint="split the input, or ask for less (--top, --size)")


def _answer(argv: Sequence[str]) -> int:
    command = argv[0] if argv else ""
    if command and command not in HOMES and not command.startswith("-"):
        hint = suggest(command, HOMES, "`abduce --help` lists them")
        raise Error(f"there is no command `{command}`", hint=hint)
    try:
        options = parser(command).parse_args(argv or ["--help"])
        status: int = options.run(options)
        return status
    finally:
        sys.stdout.flush()


def _drop_output() -> None:
    """Python would try to write what is left once more, on exit."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
