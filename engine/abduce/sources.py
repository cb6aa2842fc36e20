"""Reading events from files."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from abduce import files
from abduce.errors import Error, Source, Span, plural
from abduce.recognition.events import DECIMAL, Located, Record
from abduce.terms import constant

_FORMATS = "events come as JSON Lines, a JSON list, CSV, a list of atoms or a Wyscout match"
_QUOTED = r"""'[^'\n]*'|"[^"\n]*\""""
_NAME = rf"(?:{_QUOTED}|[\w.+-]*[\w+-])"
_ATOM = re.compile(
    rf"[\s.,]+|[%;].*|\(\s*(?P<lisp>{_NAME}(?:\s+{_NAME})*)\s*\)"
    rf"|(?P<action>{_NAME})(?:(?P<open>\()|(?=\s*(?:[.%]|$)))",
    re.MULTILINE,
)
_LINE = re.compile(r".*\n|.+")
_MARK = re.compile(rf"(?<!\w)(?:{_QUOTED})|[(),]")


def read_events(path: str | PathLike[str]) -> Iterator[Record]:
    """The events in a file, as mappings. It may be gzipped."""
    return events_in(files.read(Path(path)))


def events_in(source: Source) -> Iterator[Record]:
    name = source.name.lower().removesuffix(".gz")
    named = name.endswith((".csv", ".tsv"))
    if not named and re.match(r"\s*[\[{]", source.text):
        return _json(source)
    if header := _header(source, named):
        return _table(source, *header)
    if named:
        hint = "name the columns in a header row: action, time, team, and the action's parameters"
        raise Error("this table has no column called `action`", Span(source, 0, 1), hint)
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
    while (start := position) < len(source.text):
        found = _ATOM.match(source.text, start)
        listed = found and (
            _listed(source.text, found.end()) if found["open"] else ([], found.end())
        )
        if not (found and listed):
            place = Span(source, start, start + 1)
            raise Error("expected an action, as `pass(7, 9)` or `(pass 7 9)`", place, _FORMATS)
        args, position = listed
        if words := re.findall(_NAME, found["lisp"] or found["action"] or ""):
            action, rest = words[0].strip("'\""), list(map(_argument, (*words[1:], *args)))
            yield _located({"action": action, "args": rest}, source, start, position)


def _listed(text: str, start: int) -> tuple[list[str], int] | None:
    """The items of a bracket that opens just before `start`, and where it ends."""
    items, depth = [], 0
    for mark in _MARK.finditer(text, start):
        if not depth and mark[0] in ",)":
            items.append(text[start : mark.start()])
            start = mark.end()
            if mark[0] == ")":
                return items if len(items) > 1 or items[0].strip() else [], start
        depth += (mark[0] == "(") - (mark[0] == ")")
    return None


def _argument(written: str) -> Any:
    word = written.strip()
    if re.fullmatch(_QUOTED, word):
        return constant(word[1:-1])
    return None if word in ("", "_") else _cell(word, False)


def _arguments(cell: str, place: Span) -> list[Any]:
    """A list in one cell, with or without brackets, split by commas or else by spaces."""
    inside = cell[1:-1] if cell[0] + cell[-1] in ("[]", "()") else cell
    items, end = _listed(f"{inside})", 0) or ([], 0)
    if end <= len(inside):
        raise Error(f"the brackets in the arguments `{cell}` do not match", place)
    if len(items) == 1 and "(" not in inside:
        items = re.findall(rf"{_QUOTED}|[^\s;]+", inside)
    return list(map(_argument, items))


def _table(source: Source, first: int, delimiter: str, header: list[str]) -> Iterator[Record]:
    lines = list(_LINE.finditer(source.text))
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
            fields["args"] = _arguments(row["args"], place)
        if fields:
            yield _located(fields, *place)


def _header(source: Source, named: bool) -> tuple[int, str, list[str]] | None:
    """The first line with a column called `action`, which also tells the delimiter.

    In a file not named as a table, its columns must be plain words, or an atom could pass for it.
    """
    for number, line in enumerate(islice(_LINE.finditer(source.text), 20)):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[0][:65536]], delimiter=delimiter, skipinitialspace=True), []
            )
            header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            if "action" in header and (named or re.fullmatch(r"\w*", "".join(header))):
                for name in (name for name in header if name and header.count(name) > 1):
                    raise Error(f"two columns are called `{name}`", Span(source, *line.span()))
                return number, delimiter, header
    return None


def _cell(text: str, decimal_comma: bool) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text in ("NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None"):
        return None
    number = text.replace(",", ".") if decimal_comma else text
    if DECIMAL(number):
        return float(number)
    return constant(text)
