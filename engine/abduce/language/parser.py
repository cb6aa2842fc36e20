"""Text to statements."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput
from lark.exceptions import VisitError
from lark.lark import PostLex
from platformdirs import user_cache_path

from abduce.errors import Error, Source, Span
from abduce.files import DATA
from abduce.language.builder import Builder, Statement
from abduce.language.formulas import Formulas
from abduce.language.mistakes import syntax_error
from abduce.logic.rules import Literal

DEEPEST = 100


class _WholeWords(PostLex):
    """Where only a keyword can stand, Lark would otherwise read `orchard` as `or chard`."""

    always_accept = ("NAME",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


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
        postlex=_WholeWords() if name == "tac" else None,
        cache=str(folder / ".".join([name, *starts, "cache"])),
    )


def parse(source: Source) -> list[Statement]:
    tree = tree_of(Span(source, 0, len(source.text)), "start")
    statements: list[Statement] = build(Builder(source), tree)
    return statements


def parse_literal(written: str, what: str) -> Literal:
    """An atom or its negation, as typed in a query. `what` stands for a file name in errors."""
    if not isinstance(written, str):
        raise Error(f"{what}: expected an atom as text, got {written!r}")
    source = Source(f"<{what}>", written.strip().removesuffix("."))
    builder, whole = Formulas(source), Span(source, 0, len(source.text))
    return builder.literal(build(builder, tree_of(whole, "negation")), whole)


def raw_tree(text: str, rule: str) -> Tree[Token]:
    """Tests have a parser of their own, which a plain load does not have to read from disk."""
    starts = ("test",) if rule == "test" else ("start", "negation")
    return grammar("tac", *starts).parse(text, start=rule)


def tree_of(span: Span, rule: str) -> Tree[Token]:
    try:
        return raw_tree(span.source.text[span.start : span.end], rule)
    except UnexpectedInput as problem:
        raise syntax_error(span, problem, rule) from None


def build(builder: Formulas, tree: Tree[Token]) -> Any:
    level, depth = [tree], 0
    while level := [child for node in level for child in node.children if isinstance(child, Tree)]:
        if (depth := depth + 1) == DEEPEST:
            hint = "give a part of it a name"
            raise Error(
                f"this is nested more than {DEEPEST} deep", builder.span(level[0].meta), hint
            )
    try:
        return builder.transform(tree)
    except VisitError as wrapped:
        raise wrapped.orig_exc from None
