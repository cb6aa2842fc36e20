"""Places in a source, and the errors that point at them."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    text: str

    @cached_property
    def breaks(self) -> Sequence[int]:
        """Where its lines end."""
        return array("q", map(re.Match.start, re.finditer("\n", self.text)))


class Span(NamedTuple):
    """A stretch of a source, by character offsets. Lines and columns count from 1."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return bisect_left(self.source.breaks, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def text(self) -> str:
        """What the author wrote, on one line and without comments."""
        written = self.source.text[self.start : self.end]
        return " ".join(re.sub(r"""('[^'\n]*'|"[^"\n]*")|%.*""", r"\1", written).split())

    def at(self, word: str) -> Span:
        """The first use of a word in this span, or the whole span if there is none."""
        pattern = re.compile(rf"%.*|(?<!\w)({re.escape(word)})(?!\w)")
        uses = (m for m in pattern.finditer(self.source.text, self.start, self.end) if m[1])
        return next((Span(self.source, *use.span()) for use in uses), self)

    def excerpt(self) -> str:
        """The span's first line with carets under it."""
        before = self.source.text[self.start - self.column + 1 : self.start][-80:]
        rest = self.source.text[self.start : self.start + 80].partition("\n")[0]
        carets = "^" * max(1, len(rest[: self.end - self.start]))
        indent = " " * len(before.expandtabs(4))
        margin = " " * len(str(self.line))
        return f" {self.line} | {(before + rest).expandtabs(4)}\n {margin} | {indent}{carets}"


class Error(Exception):
    """Anything a user can get wrong: what, where (if anywhere), and a way forward."""

    def __init__(self, message: str, span: Span | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.message, self.span, self.hint = message, span, hint
        self.file = span.source.name if span else None
        self.line = span.line if span else None
        self.column = span.column if span else None

    def __str__(self) -> str:
        lines = [self.message]
        if self.span:
            lines = [f"{self.span.place}:{self.column}: {self.message}", self.span.excerpt()]
        return "\n".join([*lines, f"hint: {self.hint}"] if self.hint else lines)


class Conflict(Error):
    """The knowledge base contradicts itself or the observations; `members` cannot all hold."""

    members: tuple[str, ...] = ()


class CutShort(Error):
    """A budget ran out where a partial answer would be a wrong one."""


def suggest(name: str, known: Iterable[str], otherwise: str | None = None) -> str | None:
    from difflib import get_close_matches

    nearest = get_close_matches(name, sorted(set(known)), n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else otherwise


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Around the imports that come with an extra."""
    try:
        yield
    except ModuleNotFoundError as problem:
        hint = f'in abduce\'s folder, run: pip install ".[{extra}]"'
        raise Error(f"this needs {problem.name}, which is not installed", hint=hint) from None
