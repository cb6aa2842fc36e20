"""Events written as JSON objects, one after another or in a list."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from abduce.errors import Error, Source, Span
from abduce.recognition.events import Located
from abduce.sources.records import FORMATS, record

starts_json = re.compile(r"\s*[\[{]").match

_VISIBLE = re.compile(r"\S")
_decode = json.JSONDecoder().raw_decode


def json_events(source: Source) -> Iterator[Located]:
    end = 0
    while found := _VISIBLE.search(source.text, end):
        try:
            value, end = _decode(source.text, found.start())
        except json.JSONDecodeError as problem:
            cause = problem.msg.removesuffix(" at").lower()
            place = Span(source, problem.pos, problem.pos + 1)
            raise Error(f"this is not JSON: {cause}", place) from None
        except (RecursionError, ValueError):
            raise Error("this JSON is too deep or too long", Span(source, *found.span())) from None
        place = Span(source, found.start(), end)
        if isinstance(value, dict):
            yield record(value, place)
        elif isinstance(value, list) and all(isinstance(fields, dict) for fields in value):
            yield from (record(fields, None) for fields in value)
        else:
            raise Error("expected an event: a JSON object", place, FORMATS)
