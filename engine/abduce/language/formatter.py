"""One layout for .tac files. Line breaks are the author's; indentation and spaces are not.

>>> print(formatted(Source("lawn.tac", "0.2 :: rain . wet:-rain ,cold.")), end="")
0.2::rain.  wet :- rain, cold.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from lark import Token, Tree

from abduce.errors import Source, Span
from abduce.language.parser import tree_of
from abduce.language.words import WORD

INDENT = "  "
WIDTH = 100  # A comment is not pushed past this column just to stand under another.


@dataclass(slots=True)
class _Word:
    text: str
    start: int
    breaks: int  # line ends before it
    comment: bool = False
    verbatim: bool = False  # the inside of an `asp` block, over several lines


class _Shape:
    """What only the parser knows about the words: by position, which play which part."""

    def __init__(self, source: Source) -> None:
        self.signs: set[int] = set()  # a `-` that belongs to what follows
        self.names: set[int] = set()  # a word that a `(` is attached to
        self.counts: set[int] = set()  # the number before the braces of a count
        self.asp: dict[int, int] = {}  # from after its `{` to its `}`
        whole = tree_of(Span(source, 0, len(source.text)), "start")
        self._note(whole, 0)
        for token in whole.children:
            if isinstance(token, Token):
                span = Span(source, token.start_pos or 0, token.end_pos or 0)
                if token.type == "TEST":
                    self._note(tree_of(span, "test"), span.start)
                else:
                    said = pairwise(WORD.finditer(source.text, span.start, span.end))
                    self.names.update(word.start() for word, after in said if after[0] == "(")

    def _note(self, tree: Tree[Token], offset: int) -> None:
        kinds = {"atom": self.names, "at_least": self.counts}
        kinds |= dict.fromkeys(("minus", "amount", "figure"), self.signs)
        for node in tree.iter_subtrees():
            if node.data in kinds:
                kinds[node.data].add(offset + node.meta.start_pos)
            elif node.data == "asp":
                first, last = node.children[0], node.children[-1]
                assert isinstance(first, Token) and isinstance(last, Token)
                self.asp[first.end_pos or 0] = last.start_pos or 0


def formatted(source: Source) -> str:
    """The same words and comments, laid out. A file that does not parse is an error."""
    shape = _Shape(source)
    words = list(_words(source.text, shape))
    _open_blocks(words, shape)
    rows = [
        row for _, run in groupby(_rows(words, shape), _commented) for row in _aligned(list(run))
    ]
    return "".join(f"{row}\n" for row in rows)


def _words(text: str, shape: _Shape) -> Iterator[_Word]:
    position = 0
    while found := WORD.search(text, position):
        breaks = text.count("\n", position, found.start())
        yield _Word(found[0].rstrip(), found.start(), breaks, bool(found["comment"]))
        position = found.end()
        if position in shape.asp:
            inside = text[position : shape.asp[position]]
            if "\n" in inside and inside.strip():
                first, _, rest = inside.partition("\n")
                lines = [first.strip(), *textwrap.dedent(rest).split("\n")]
                block = "\n".join(line.rstrip() for line in lines).strip("\n")
                yield _Word(block, position, 1, verbatim=True)
            elif inside.strip():
                yield _Word(inside.strip(), position, 0)
            position = shape.asp[position]


def _open_blocks(words: list[_Word], shape: _Shape) -> None:
    """Braces that are not on one line each get an end of a line to themselves."""
    opened: list[tuple[int, int]] = []
    line = 0
    for n, word in enumerate(words):
        line += word.breaks
        if word.text == "{":
            opened.append((n, line))
        elif word.text == "}":
            start, first_line = opened.pop()
            if line > first_line and words[start - 1].start not in shape.counts:
                inner = next(w for w in words[start + 1 : n + 1] if w.breaks or not w.comment)
                inner.breaks = word.breaks = 1


def _rows(words: list[_Word], shape: _Shape) -> Iterator[tuple[str, str]]:
    """Each line's code, and the comment at its end."""
    code, remark = "", ""
    nesting: list[tuple[str, int]] = []  # each open bracket, and the level of its line
    level, fresh = 0, True  # whether the next word begins a statement
    for n, word in enumerate(words):
        if not n or word.breaks:
            if n:
                yield code, remark
                yield from [("", "")] * (word.breaks > 1)
            bracket, outer = nesting[-1] if nesting else ("{", -1)
            goes_on = not fresh and bracket == "{" and word.text != "{"
            level = outer if word.text in ("}", ")") else outer + 1 + goes_on
            lines = textwrap.indent(word.text, INDENT * level)
            code, remark = lines if word.verbatim else INDENT * level + word.text, ""
        elif word.text.startswith("%"):
            remark = word.text
        else:
            code += _gap(words, n, shape, fresh and not nesting) + word.text
        if word.comment:
            continue
        count = word.text == "{" and words[n - 1].start in shape.counts
        if word.text in ("{", "("):
            nesting.append(("(" if count else word.text, level))
            fresh = word.text == "{" and not count
        elif word.text in ("}", ")"):
            bracket, level = nesting.pop()
            fresh = bracket == "{"
        else:
            fresh = word.text == "."
    if words:
        yield code, remark


def _gap(words: list[_Word], n: int, shape: _Shape, between_statements: bool) -> str:
    left, right = words[n - 1], words[n]
    if left.comment or right.comment:
        return " "
    if right.text in (",", ";", ")", ":", "::", "..") or right.text[0] == ".":
        return " " * (left.text in ("{", "."))
    if left.text == "..":
        open_ended = n > 2 and words[n - 3].text == "repeat" and not right.text[0].isdigit()
        return " " * open_ended
    if (
        left.text in ("(", "::")
        or (left.text == "-" and left.start in shape.signs)
        or (right.text == "(" and left.start in shape.names)
        or (left.text, right.text) == ("{", "}")
    ):
        return ""
    return "  " if between_statements else " "


def _commented(row: tuple[str, str]) -> bool:
    return bool(row[1])


def _aligned(rows: list[tuple[str, str]]) -> Iterator[str]:
    """Comments on neighbouring lines stand under each other."""
    longest = max(len(remark) for _, remark in rows)
    column = max((len(code) for code, _ in rows if len(code) + 2 + longest <= WIDTH), default=0)
    return (f"{code:{column}}  {remark}" if remark else code for code, remark in rows)
