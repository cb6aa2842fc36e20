"""Events written as JSON objects, one after another or in a list."""

from __future__ import annotations

import json
import re
from collections.abc import Generator, Iterator

from abduce.errors import Error, Source, Span
from abduce.recognition.events import Located
from abduce.sources.records import FORMATS, column, record, tidy

starts_json = re.compile(r"\s*[\[{]").match

_VISIBLE = re.compile(r"\S")
_decode = json.JSONDecoder().raw_decode


def json_events(source: Source) -> Iterator[Located]:
    end = 0
    while found := _VISIBLE.search(source.text, end):
        if found[0] == "[":
            end = yield from _listed(source, found.end())
        else:
            event, end = _event(source, found.start())
            yield event


def _listed(source: Source, start: int) -> Generator[Located, None, int]:
    """The events in a list, one at a time so that each knows its line, and where the list ends."""
    found = _VISIBLE.search(source.text, start)
    while found and found[0] != "]":
        event, end = _event(source, found.start())
        yield event
        if (found := _VISIBLE.search(source.text, end)) and found[0] == ",":
            found = _VISIBLE.search(source.text, found.end())
        elif found and found[0] != "]":
            raise Error("this is not JSON: expecting ',' delimiter", Span(source, *found.span()))
    if not found:
        raise Error("this is not JSON: the list is never closed", Span(source, start - 1, start))
    return found.end()


def _event(source: Source, start: int) -> tuple[Located, int]:
    try:
        value, end = _decode(source.text, start)
    except json.JSONDecodeError as problem:
        cause = problem.msg.removesuffix(" at").lower()
        place = Span(source, problem.pos, problem.pos + 1)
        raise Error(f"this is not JSON: {cause}", place) from None
    except (RecursionError, ValueError):
        raise Error("this JSON is too deep or too long", Span(source, start, start + 1)) from None
    if not isinstance(value, dict):
        raise Error("expected an event: a JSON object", Span(source, start, end), FORMATS)
    if "action" not in value and "action" in map(column, value):
        value = {column(name): field for name, field in value.items()}
    value |= {name: tidy(field) for name, field in value.items() if isinstance(field, str)}
    return record(value, Span(source, start, end)), end
