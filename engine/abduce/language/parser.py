"""Text to statements."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from lark import Lark, Tree, UnexpectedInput
from lark.exceptions import VisitError
from platformdirs import user_cache_path

from abduce.errors import Error, Source, Span
from abduce.files import DATA
from abduce.language.builder import Builder, Statement
from abduce.language.mistakes import syntax_error
from abduce.logic.rules import Literal

DEEPEST = 100


@cache
def grammar(name: str, *starts: str) -> Lark:
    """The LALR parser for grammar/NAME.lark, with positions. It is built once, and kept on disk."""
    # Lark unpickles its cache, so that must not live in a folder that others can write to.
    folder = user_cache_path("abduce")
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Lark(
        (DATA / "grammar" / f"{name}.lark").read_text(encoding="utf-8"),
        parser="lalr",
        start=list(starts or ["start"]),
        propagate_positions=True,
        cache=str(folder / f"{name}.lark.cache"),
    )


def parse(source: Source) -> list[Statement]:
    statements: list[Statement] = _build(Builder(source), "start")
    return statements


def parse_literal(written: str, what: str) -> Literal:
    """An atom or its negation, as typed in a query. `what` stands for a file name in errors."""
    if not isinstance(written, str):
        raise Error(f"{what}: expected an atom as text, got {written!r}")
    builder = Builder(Source(f"<{what}>", written.strip().removesuffix(".")))
    return builder.literal(_build(builder, "negation"), builder.whole)


def _build(builder: Builder, start: str) -> Any:
    try:
        tree = grammar("tac", "start", "negation").parse(builder.source.text, start=start)
    except UnexpectedInput as problem:
        raise syntax_error(builder.source, problem, statements=start == "start") from None
    level = [tree]
    for _ in range(DEEPEST):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        span = Span(builder.source, level[0].meta.start_pos, level[0].meta.end_pos)
        raise Error(f"this is nested more than {DEEPEST} deep", span, "give a part of it a name")
    try:
        return builder.transform(tree)
    except VisitError as wrapped:
        raise wrapped.orig_exc from None
