"""The `abduce` command. Only this package prints."""

from __future__ import annotations

import gc
import io
import os
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from abduce.cli import commands
from abduce.cli.options import Commands
from abduce.cli.output import BAD_INPUT, CUT_SHORT, complain
from abduce.errors import CutShort, Error


def run() -> NoReturn:
    """The whole process."""
    gc.set_threshold(100_000)  # A query makes millions of objects, and hardly any cycles.
    status = main()
    if threading.active_count() > 1:  # Do not wait for a grounder that a budget left behind.
        os._exit(status)
    sys.exit(status)


def parser() -> ArgumentParser:
    declared = Commands()
    for path in sorted(Path(commands.__file__).parent.glob("[a-z]*.py")):
        import_module(f"{commands.__name__}.{path.stem}").declare(declared)
    return declared.parser


def main(argv: Sequence[str] | None = None) -> int:
    options = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except Error as error:
        complain(f"error: {error}")
        return CUT_SHORT if isinstance(error, CutShort) else BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes on exit.
        return 141
    except KeyboardInterrupt:
        return 130
    return status
