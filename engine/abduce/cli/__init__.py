"""The `abduce` command. Only this package prints."""

from __future__ import annotations

import gc
import io
import os
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

from abduce.cli.options import parser
from abduce.cli.output import BAD_INPUT, CUT_SHORT, complain
from abduce.errors import CutShort, Error


def run() -> NoReturn:
    """The whole process."""
    gc.set_threshold(100_000)  # A query makes millions of objects, and hardly any cycles.
    status = main()
    if threading.active_count() > 1:  # Do not wait for a grounder that a budget left behind.
        os._exit(status)
    sys.exit(status)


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
