"""A text as words, without parsing it: for tools that must cope with half-written files."""

from __future__ import annotations

import re
from collections.abc import Iterator

from abduce.errors import Span

COMMENT = r"%[^\n]*+|(?>/\*(?s:.*?)\*/)"
QUOTED = r"""(?:'(?:[^'\\\n]|\\.|'')*'|"(?:[^"\\\n]|\\.)*")"""
_NUMBER = r"[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_SIGN = r":-|::|\.\.|=:=|=\\=|\\==|\\=|\\\+|==|!=|<=|=<|>=|//|\*\*|<-(?=[\sa-z\\'])"
WORD = re.compile(rf"(?P<comment>{COMMENT})|{QUOTED}|{_NUMBER}|{_SIGN}|\.[^\W\dA-Z_]\w*|\w+|\S")


def words(span: Span) -> Iterator[tuple[str, Span]]:
    """Comments aside. A field comes with its dot."""
    for found in WORD.finditer(span.source.text, span.start, span.end):
        if not found["comment"]:
            yield found[0], Span(span.source, *found.span())


def is_variable(word: str) -> bool:
    return word[0] == "_" or "A" <= word[0] <= "Z"
