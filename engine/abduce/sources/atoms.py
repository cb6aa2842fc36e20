"""Events written as atoms: `pass(7, 9)` or `(pass 7 9)`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from abduce.errors import Error, Source, Span
from abduce.recognition.events import Located
from abduce.sources.records import FORMATS, record, value_of
from abduce.terms import constant

_QUOTED = r"""'[^'\n]*'|"[^"\n]*\""""
_NAME = rf"(?:{_QUOTED}|[\w.+-]*[\w+-])"
_ATOM = re.compile(
    rf"[\s.,]+|[%;].*|\(\s*(?P<lisp>{_NAME}(?:\s+{_NAME})*)\s*\)"
    rf"|(?P<action>{_NAME})(?:(?P<open>\()|(?=\s*(?:[.%]|$)))",
    re.MULTILINE,
)
_MARK = re.compile(rf"(?<!\w)(?:{_QUOTED})|[(),]")


def atom_events(source: Source) -> Iterator[Located]:
    position = 0
    while (start := position) < len(source.text):
        found = _ATOM.match(source.text, start)
        listed = found and (
            _listed(source.text, found.end()) if found["open"] else ([], found.end())
        )
        if not (found and listed):
            place = Span(source, start, start + 1)
            raise Error("expected an action, as `pass(7, 9)` or `(pass 7 9)`", place, FORMATS)
        args, position = listed
        if words := re.findall(_NAME, found["lisp"] or found["action"] or ""):
            action, rest = words[0].strip("'\""), list(map(_argument, (*words[1:], *args)))
            yield record({"action": action, "args": rest}, Span(source, start, position))


def arguments(cell: str, place: Span | None) -> list[Any]:
    """A list in one cell, with or without brackets, split by commas or else by spaces."""
    inside = cell[1:-1] if cell[0] + cell[-1] in ("[]", "()") else cell
    items, end = _listed(f"{inside})", 0) or ([], 0)
    if end <= len(inside):
        raise Error(f"the brackets in the arguments `{cell}` do not match", place)
    if len(items) == 1 and "(" not in inside:
        items = re.findall(rf"{_QUOTED}|[^\s;]+", inside)
    return list(map(_argument, items))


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
    return None if word == "_" else value_of(word)
