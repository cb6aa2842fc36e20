"""Tables as spreadsheets save them: a header, then a row for each event."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

from abduce.errors import Error, Source, Span, plural
from abduce.recognition.events import Located
from abduce.sources.atoms import arguments
from abduce.sources.records import column, record, value_of

POSITIONS = ("time", "team", "player", "x", "y")

_LINE = re.compile(r".*\n|.+")
_TITLE_LINES = 20
_BLOCK = 1 << 20  # characters


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    end: int  # where the rows begin


def holds_positions(names: Collection[str]) -> bool:
    return "action" not in names and all(name in names for name in POSITIONS)


def header_of(source: Source, named: bool) -> Header | None:
    """The first line that names the columns of events or positions, and so tells the delimiter.

    In a file not named as a table, its columns must be plain words, or an atom could pass for it.
    """
    for line in islice(_LINE.finditer(source.text), _TITLE_LINES):
        for delimiter in ",;\t|":
            cells = csv.reader([line[0][:65536]], delimiter=delimiter, skipinitialspace=True)
            names = list(map(column, next(cells, [])))
            known = "action" in names or holds_positions(names)
            if known and (named or re.fullmatch(r"\w*", "".join(names))):
                for name in (name for name in names if name and names.count(name) > 1):
                    raise Error(f"two columns are called `{name}`", Span(source, *line.span()))
                return Header(names, delimiter, line.end())
    return None


def rows_of(source: Source, header: Header) -> Iterator[tuple[list[str], Span]]:
    """Each row's cells, and its first line."""
    taken: list[re.Match[str]] = []

    def lines() -> Iterator[str]:
        for line in _LINE.finditer(source.text, header.end):
            taken.append(line)
            yield line[0]

    width, delimiter = len(header.names), header.delimiter
    try:
        for row in csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True):
            cells, place = [cell.strip() for cell in row], Span(source, *taken[0].span())
            taken.clear()
            if any(cells[width:]):
                message = f"this row has {plural(len(cells), 'cell')}, but the header has {width}"
                raise Error(message, place, f"put quotes round a value with `{delimiter}` in it")
            yield cells, place
    except csv.Error as problem:
        place = Span(source, *taken[0].span())
        raise Error(f"this row is not CSV: {problem}", place, "check its quotes") from None


def blocks_of(source: Source, header: Header) -> Iterator[dict[str, Sequence[str]]]:
    """The rows of `rows_of` as columns, a block at a time. It is many times quicker."""
    text, start, width = source.text, header.end, len(header.names)
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        # Quotes can go if no row has a cell too many, for then they hide no delimiter.
        lines = text[start:end].removesuffix("\n").replace('"', "").split("\n")
        if "" in lines:
            lines = [line or header.delimiter * (width - 1) for line in lines]
        if set(map(str.count, lines, repeat(header.delimiter))) != {width - 1}:
            break
        cells, start = header.delimiter.join(lines).split(header.delimiter), end
        yield {name: cells[n::width] for n, name in enumerate(header.names)}
    rows = (
        (cells + [""] * width)[:width] for cells, _ in rows_of(source, header._replace(end=start))
    )
    while batch := list(islice(rows, 1 << 14)):
        yield dict(zip(header.names, zip(*batch, strict=True), strict=True))


def table_events(source: Source, header: Header) -> Iterator[Located]:
    for cells, place in rows_of(source, header):
        row = {name: cell for name, cell in zip(header.names, cells, strict=False) if name and cell}
        fields = {name: value_of(cell, header.delimiter != ",") for name, cell in row.items()}
        if "args" in row:
            fields["args"] = arguments(row["args"], place)
        if fields:
            yield record(fields, place)
