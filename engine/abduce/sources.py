"""Reading events from files."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from abduce import files
from abduce.errors import Error, Source, Span, plural
from abduce.recognition.events import Located, Record
from abduce.terms import constant

_FORMATS = "events come as JSON Lines, a JSON list, CSV, a list of atoms or a Wyscout match"
_NAME = r"""(?:'[^'\n]*'|"[^"\n]*"|[\w.+-]*[\w+-])"""
_ATOM = re.compile(
    rf"[\s.,]+|[%;].*|\(\s*(?P<lisp>{_NAME}(?:\s+{_NAME})*)\s*\)"
    rf"|(?P<prolog>{_NAME}(?:\(\s*{_NAME}(?:\s*,\s*{_NAME})*\s*\)|(?=\s*(?:[.%]|$))))",
    re.MULTILINE,
)


def read_events(path: str | PathLike[str]) -> Iterator[Record]:
    """The events in a file, as mappings. It may be gzipped."""
    return events_in(files.read(Path(path)))


def events_in(source: Source) -> Iterator[Record]:
    name = source.name.lower().removesuffix(".gz")
    if name.endswith((".csv", ".tsv")):
        return _table(source)
    if re.match(r"\s*[\[{]", source.text):
        return _json(source)
    if name.endswith((".json", ".jsonl")) and source.text.strip():
        raise Error("this is not JSON", Span(source, 0, 1), _FORMATS)
    return _atoms(source)


def _located(fields: dict[str, Any], source: Source, start: int, end: int) -> Located:
    record = Located(fields)
    record.span = Span(source, start, end)
    return record


def _json(source: Source) -> Iterator[Record]:
    decode, text = json.JSONDecoder().raw_decode, source.text
    end = 0
    while found := re.compile(r"\S").search(text, end):
        try:
            value, end = decode(text, found.start())
        except json.JSONDecodeError as problem:
            place = Span(source, problem.pos, problem.pos + 1)
            raise Error(
                f"this is not JSON: {problem.msg.removesuffix(' at').lower()}", place
            ) from None
        except (RecursionError, ValueError):
            raise Error("this JSON is too deep or too long", Span(source, *found.span())) from None
        if isinstance(value, dict) and isinstance(value.get("events"), list) and "teams" in value:
            from abduce.soccer.providers import wyscout_events

            yield from wyscout_events(source)
        elif isinstance(value, dict):
            yield _located(value, source, found.start(), end)
        elif isinstance(value, list) and all(isinstance(record, dict) for record in value):
            yield from value
        else:
            raise Error(
                "expected an event: a JSON object", Span(source, found.start(), end), _FORMATS
            )


def _atoms(source: Source) -> Iterator[Record]:
    position = 0
    while position < len(source.text):
        found = _ATOM.match(source.text, position)
        if not found:
            place = Span(source, position, position + 1)
            raise Error("expected an action, as `pass(7, 9)` or `(pass 7 9)`", place, _FORMATS)
        position = found.end()
        if written := found["lisp"] or found["prolog"]:
            action, *args = (word.strip("'\"") for word in re.findall(_NAME, written))
            known = [None if arg == "_" else _cell(arg, False) for arg in args]
            yield _located({"action": action, "args": known}, source, *found.span())


def _table(source: Source) -> Iterator[Record]:
    lines = list(re.finditer(r".*\n|.+", source.text))
    first, delimiter, header = _header(source, lines)
    rows = csv.reader(
        (line[0] for line in lines[first + 1 :]),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=True,
    )
    while (number := first + 1 + rows.line_num) < len(lines):
        place = Span(source, *lines[number].span())
        try:
            cells = [cell.strip() for cell in next(rows)]
        except csv.Error as problem:
            raise Error(f"this row is not CSV: {problem}", place, "check its quotes") from None
        if any(cells[len(header) :]):
            message = f"this row has {plural(len(cells), 'cell')}, but the header has {len(header)}"
            raise Error(message, place, f"put quotes round a value with `{delimiter}` in it")
        row = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
        fields = {name: _cell(cell, delimiter != ",") for name, cell in row.items()}
        if "args" in row:
            words = (word.strip("'\"") for word in re.findall(_NAME, row["args"]))
            fields["args"] = [
                None if w in ("_", "null", "None") else _cell(w, False) for w in words
            ]
        if fields:
            yield _located(fields, *place)


def _header(source: Source, lines: list[re.Match[str]]) -> tuple[int, str, list[str]]:
    """The first line with a column called `action`, which also tells the delimiter."""
    for number, line in enumerate(lines[:20]):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[0][:65536]], delimiter=delimiter, skipinitialspace=True), []
            )
            header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            if "action" in header:
                for name in (name for name in header if name and header.count(name) > 1):
                    raise Error(f"two columns are called `{name}`", Span(source, *line.span()))
                return number, delimiter, header
    hint = "name the columns in a header row: action, time, team, and the action's parameters"
    raise Error("this table has no column called `action`", Span(source, 0, 1), hint)


def _cell(text: str, decimal_comma: bool) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text in ("NA", "N/A", "NaN", "nan", "null", "NULL", "None"):
        return None
    number = text.replace(",", ".") if decimal_comma else text
    if re.fullmatch(r"[-+]?(\d+\.\d*|\.\d+|\d+(\.\d*)?[eE][-+]?\d{1,2})", number):
        return float(number)
    return constant(text)
