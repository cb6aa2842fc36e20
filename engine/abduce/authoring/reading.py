"""Reading a file one statement at a time, so that a mistake in one hides nothing in the others.

A statement's tree is kept by its text. After a keystroke, only the edited one is parsed again.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from lark import Token, Tree, UnexpectedInput

from abduce.authoring.scripts import Script, ScriptBuilder
from abduce.errors import Error, Source, Span
from abduce.language.builder import Builder, Statement
from abduce.language.formulas import Formulas
from abduce.language.mistakes import stopped_at, syntax_error
from abduce.language.parser import build, parse, raw_tree
from abduce.language.words import COMMENT, QUOTED

LARGE = 100_000  # characters; such a file is generated, and quicker to parse whole

_BLOCKS = "action|tactic|phase|test|response|question|intention|dialog|adjust"
_BLANK = re.compile(rf"(?:\s++|{COMMENT})*+")
_BLOCK = re.compile(rf"""(?:{_BLOCKS})\s+[\w'"]|asp\s*{{""")
_STOP = re.compile(r"\.(?=[\s%}]|/\*|\Z)")
_MARK = re.compile(rf"{COMMENT}|(?<![\w']){QUOTED}|\.\.|([{{}}]|{_STOP.pattern})")
_DECLARATION = re.compile(rf"""^(?:{_BLOCKS}|define|use|type)\s+[\w'"]""", re.MULTILINE)
_MARGIN = re.compile(r"^[^\s})]", re.MULTILINE)

_tree = lru_cache(8192)(raw_tree)


class Reading(NamedTuple):
    statements: list[Statement]
    errors: list[Error]
    skipped: list[Span]  # the statements that have those errors


@lru_cache(256)
def read(name: str, text: str) -> Reading:
    source = Source(name, text)
    if len(text) > LARGE:
        with suppress(Error):
            return Reading(parse(source), [], [])
    reading, position = Reading([], [], []), 0
    while (start := _skip(text, position)) < len(text):
        span = Span(source, start, _end(text, start))
        try:
            tree = _tree(text[start : span.end], "start")
            reading.statements.extend(build(Builder(source, start), tree))
        except UnexpectedInput as problem:
            reading.errors.append(syntax_error(span, problem, "start"))
            reading.skipped.append(span := _abandoned(span, stopped_at(span, problem)))
        except Error as error:
            reading.errors.extend(_errors(tree, Builder(source, start), error))
            reading.skipped.append(span)
        position = span.end
    return reading


@lru_cache(4096)
def script(span: Span) -> Script:
    """What a `test` block says."""
    try:
        tree = _tree(span.source.text[span.start : span.end], "test")
    except UnexpectedInput as problem:
        raise syntax_error(span, problem, "test") from None
    built: Script = build(ScriptBuilder(span.source, span.start), tree)
    return built


def _skip(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def _end(text: str, start: int) -> int:
    depth, block = 0, _BLOCK.match(text, start)
    for found in _MARK.finditer(text, start):
        if mark := found[1]:
            depth += {"{": 1, "}": -1, ".": 0}[mark]
            if depth <= 0 and (block or mark == "."):
                stop = _STOP.match(text, _skip(text, found.end())) if mark == "}" else None
                return (stop or found).end()
    return len(text)


def _abandoned(span: Span, stopped: int) -> Span:
    """A statement that does not parse ends where another plainly begins."""
    text = span.source.text
    line = max(text.rfind("\n", 0, stopped) + 1, span.start + 1)
    found = _DECLARATION.search(text, line, span.end)
    end = found.start() if found else span.end
    if "{" not in text[span.start : end]:
        found = _MARGIN.search(text, max(line, stopped), end) or found
    return span._replace(end=found.start()) if found else span


def _errors(tree: Tree[Token], builder: Formulas, own: Error, depth: int = 0) -> Iterator[Error]:
    """The errors of a tree's parts, or if they have none, its own."""
    inner: list[Error] = []
    for child in tree.children if depth < 8 else ():
        if isinstance(child, Tree):
            try:
                build(builder, child)
            except Error as error:
                inner += _errors(child, builder, error, depth + 1)
    yield from inner or [own]
