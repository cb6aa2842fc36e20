"""The `abduce` command. Only this package prints."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

from abduce.cli.options import parser
from abduce.cli.output import BAD_INPUT, CUT_SHORT, complain
from abduce.errors import CutShort, Error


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
