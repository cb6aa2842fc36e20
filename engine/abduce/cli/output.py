"""Writing to the terminal, and the exit statuses."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

ANSWERED, NO_ANSWER, BAD_INPUT, CUT_SHORT = range(4)
CLOSED_PIPE = 141  # as if SIGPIPE had ended the process

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _harmless(text: str) -> str:
    """Names come from users' files, and must not be able to steer the terminal."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def say(*lines: str) -> None:
    print(_harmless("\n".join(lines)))


def complain(message: str) -> None:
    sys.stdout.flush()
    print(_harmless(message), file=sys.stderr)


def emit(value: Any) -> None:
    print(json.dumps(value))


def status(found: Sequence[object], complete: bool, remedy: str = "") -> int:
    if not complete:
        complain(f"cut short: a budget ran out, so this answer may lack something{remedy}")
        return CUT_SHORT
    return ANSWERED if found else NO_ANSWER


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], indent: str = "") -> Iterator[str]:
    """Columns in line. A heading that ends in `>` puts its column to the right."""
    titles = [title.removesuffix(">") for title in header]
    widths = [max(map(len, column)) for column in zip(titles, *rows, strict=True)]
    cells = [
        f"{{:{'>' if title.endswith('>') else '<'}{width}}}"
        for title, width in zip(header, widths, strict=True)
    ]
    line = indent + "  ".join([*cells[:-1], cells[-1] if header[-1].endswith(">") else "{}"])
    return (line.format(*row).rstrip() for row in (titles, *rows))


def filled_table(columns: Mapping[str, Sequence[str]], indent: str = "") -> Iterator[str]:
    """A table of those columns that are not empty, given by heading."""
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    return table(list(filled), list(zip(*filled.values(), strict=True)), indent)
