"""Warnings about fields. None is declared, so those that events or tests give stand for all."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from abduce.authoring.problems import Problem
from abduce.authoring.scripts import Script
from abduce.authoring.spelling import Spelling
from abduce.errors import Span, suggest
from abduce.language.syntax import Library
from abduce.language.words import words
from abduce.recognition.events import Record, loosely
from abduce.terms import Struct, Term, args_of, subterms, text

STANDARD = frozenset(
    {"action", "args", "time", "end_time", "period", "team", "episode", "success", "confidence"}
    | {"status", "first", "last", "count"}
)


def warnings(
    library: Library, scripts: Sequence[Script], events: Sequence[Record]
) -> Iterator[Problem]:
    formulas = _formulas(library)
    read = fields_read(library)
    given: dict[str, set[str]] = defaultdict(set)  # each field, with the names among its values
    for record in events or (h.fields for script in scripts for h in script.happenings):
        for name, value in record.items():
            given[str(name)].update([value] if isinstance(value, str) else ())
    parameters = (text(p).lower() for a in library.actions.values() for p in args_of(a.head))
    unknown = list(_unknown(read, {*STANDARD, *parameters}, given, bool(events)))
    yield from unknown
    yield from _values(formulas, given)
    yield from _unread(scripts, {name for name, _ in read} - {p.span.text for p in unknown})


def _formulas(library: Library) -> list[tuple[Term, Span]]:
    formulas = [(c.formula, c.span) for group in library.groups() for c in group.conditions]
    return formulas + [(define.formula, define.span) for define in library.defines.values()]


def fields_read(library: Library) -> list[tuple[str, Span]]:
    return [use for _, span in _formulas(library) for use in _fields_in(span)]


@lru_cache(4096)
def _fields_in(span: Span) -> list[tuple[str, Span]]:
    return [
        (word[1:], place._replace(start=place.start + 1))
        for word, place in words(span)
        if word[0] == "." and word[1:].isidentifier()
    ]


def _unknown(
    read: list[tuple[str, Span]], always: set[str], given: Mapping[str, set[str]], real: bool
) -> Iterator[Problem]:
    known = {*always, *given}
    loose, uses = set(map(loosely, known)), Counter(loosely(name) for name, _ in read)
    usual = Spelling({*known, *(name for name, _ in read if uses[loosely(name)] > 1)})
    for name, span in read:
        if loosely(name) in loose:
            continue
        if real or given.keys() - STANDARD:
            hint = suggest(name, known, None if real else "give it a value in a test")
            message = f"{'no event has' if real else 'no test gives'} the field `{name}`"
            yield Problem("unknown-field", message, span, hint)
        elif uses[loosely(name)] == 1 and (meant := usual.nearest(name)):
            message = f"the field `{name}` is read only here"
            yield Problem("unknown-field", message, span, f"did you mean `{meant}`?")


def _values(formulas: list[tuple[Term, Span]], given: Mapping[str, set[str]]) -> Iterator[Problem]:
    for formula, span in formulas:
        for part in subterms(formula):
            match part:
                case Struct("=" | "!=", (Struct(".", (_, str(name))), str(value))):
                    seen = given.get(name, set())
                    if value not in seen and (meant := Spelling(seen).nearest(value)):
                        message = f"no event has `{name} = {text(value)}`"
                        hint = f"did you mean `{meant}`?"
                        yield Problem("unknown-field", message, span.at(value), hint)


def _unread(scripts: Sequence[Script], read: set[str]) -> Iterator[Problem]:
    """A test that misspells a field leaves it unknown, and may pass for that reason."""
    known = read | STANDARD
    loose, spelling = set(map(loosely, known)), Spelling(known)
    for script in scripts:
        names = {name for happening in script.happenings for name in happening.fields}
        for name in sorted(name for name in names if loosely(name) not in loose):
            if meant := spelling.nearest(name):
                message, hint = f"nothing reads the field `{name}`", f"did you mean `{meant}`?"
                yield Problem("unknown-field", message, script.span.at(name), hint)
