"""What the readers share: values as people write them, and records that know their place."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import Any

from abduce.errors import Error, Span
from abduce.recognition.events import DECIMAL, Located
from abduce.terms import constant

FORMATS = (
    "events come as JSON Lines, a JSON list, CSV, a list of atoms, a provider's match file "
    "or a RoboCup log"
)
UNKNOWN = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None"})

_UNIT = re.compile(r" ?[(\[](s|sec|seconds|m|metres|meters)[)\]]$")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)", re.ASCII).fullmatch


def tidy(text: str) -> str:
    """One name is one name, whether its accents are characters of their own or not."""
    return (text if text.isascii() else unicodedata.normalize("NFKC", text)).strip()


@lru_cache(1 << 14)
def value_of(cell: str, decimal_comma: bool = False) -> Any:
    text = tidy(cell).replace("−", "-")
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text in UNKNOWN:
        return None
    number = text.replace(",", ".") if decimal_comma else text
    return float(number) if DECIMAL(number) else constant(text)


def seconds(time: Any) -> Any:
    """A time on a clock in seconds, and anything else as it is.

    >>> seconds("12:34.5"), seconds("1:00:02"), seconds("soon")
    (754.5, 3602.0, 'soon')
    """
    if not (isinstance(time, str) and (clock := _CLOCK(time.strip()))):
        return time
    minutes = 60 * int(clock[1] or 0) + int(clock[2])
    return round(60 * minutes + float(clock[3].replace(",", ".")), 9)


def column(title: object) -> str:
    """`End Time (s)` is `end_time`."""
    return re.sub(r"[\s-]+", "_", _UNIT.sub("", tidy(str(title)).lower()))


def record(fields: dict[str, Any], span: Span | None) -> Located:
    located = Located(fields)
    located.span = span
    for name in ("time", "end_time"):
        if isinstance(written := fields.get(name), str):
            located[name] = time = seconds(value_of(written))
            if isinstance(time, str):
                hint = "write seconds since the period began, or minutes and seconds as 12:34.5"
                raise Error(f"`{name}` must be a time, not {written!r:.60}", span, hint)
    return located
