"""Events from a stream that is still being written, line by line."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import IO

from abduce.errors import Error, Source, Span
from abduce.recognition.events import Located, Record
from abduce.sources.atoms import atom_events
from abduce.sources.objects import json_events, starts_json
from abduce.sources.tables import Header, header_of, table_events

LONGEST_LINE = 1 << 20  # bytes


class _InLine(Span):
    """A place in a source that holds one line of a stream, so that no earlier line is kept."""

    number = 1

    @property
    def line(self) -> int:
        return self.number


def _numbered(span: Span, number: int) -> Span:
    place = _InLine(*span)
    place.number = number
    return place


def stream_events(stream: IO[bytes], name: str) -> Iterator[list[Record] | Error]:
    """For each line its events, or the error in it. It never reads past the line that it yields.

    Lines are JSON or atoms until one is a table's header; those after it are rows. Blank lines,
    comments and headers yield nothing.
    """
    header: Header | None = None
    for number in count(1):
        if not (data := stream.readline(LONGEST_LINE + 1)):
            return
        line = Source(name, data.decode("utf-8-sig", "replace").rstrip("\r\n"))
        whole = Span(line, 0, len(line.text))
        try:
            _check(data, stream)
            if not starts_json(line.text) and (found := _header(line, header)):
                header = found._replace(end=0)
            elif events := list(_events(line, header)):
                for event in events:
                    event.span = _numbered(event.span or whole, number)
                yield [*events]
        except Error as error:
            yield Error(error.message, _numbered(error.span or whole, number), error.hint)


def _check(data: bytes, stream: IO[bytes]) -> None:
    if len(data) > LONGEST_LINE:
        while data and not data.endswith(b"\n"):
            data = stream.readline(LONGEST_LINE)
        raise Error(f"this line is longer than {LONGEST_LINE:,} bytes")
    try:
        data.decode()
    except UnicodeDecodeError:
        raise Error("this line is not UTF-8 text") from None


def _header(line: Source, current: Header | None) -> Header | None:
    """Once there is a header, only the same one again is not a row: `action` may be a value."""
    found = header_of(line, named=False) if "action" in line.text.lower() else None
    repeated = current is None or (found and found.names == current.names)
    return found if found and "action" in found.names and repeated else None


def _events(line: Source, header: Header | None) -> Iterator[Located]:
    if header:
        return table_events(line, header)
    return json_events(line) if starts_json(line.text) else atom_events(line)
