"""HDDL text to words and bracketed forms that know their place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Generic, NamedTuple, TypeVar

from lark import Token, Tree, UnexpectedToken

from abduce.errors import Error, Source, Span, suggest
from abduce.language.parser import grammar

LARGEST = 5_000_000  # characters
DEEPEST = 50  # so that a condition stays within what .tac allows

_NAME = re.compile(r"(?![?:-]).*\w").match

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Form:
    """A word, or the items between two brackets."""

    span: Span
    word: str = ""
    items: Sequence[Form] = ()

    @property
    def key(self) -> str:
        """HDDL ignores letter case."""
        return self.word.lower()

    @property
    def head(self) -> str:
        return self.items[0].key if self.items else ""

    @property
    def shown(self) -> str:
        written = self.span.source.text[
            self.span.start : min(self.span.end, self.span.start + 2000)
        ]
        line = " ".join(re.sub(";.*", "", written).split())
        return f"`{line if len(line) <= 80 else line[:76] + ' ...'}`"

    def unexpected(self, wanted: str, hint: str | None = None) -> Error:
        return Error(f"expected {wanted}, not {self.shown}", self.span, hint)

    def listed(self) -> Sequence[Form]:
        if self.word:
            raise self.unexpected("a list in brackets")
        return self.items

    def operands(self, count: int, example: str) -> Sequence[Form]:
        if len(self.items) != count + 1:
            raise self.unexpected(f"a form like `{example}`")
        return self.items[1:]

    def members(self) -> Iterator[Form]:
        """What `()`, `(and a b)` or a lone `a` lists."""
        if self.head == "and":
            for item in self.items[1:]:
                yield from item.members()
        elif self.listed():
            yield self

    def name(self) -> str:
        if not _NAME(self.word):
            raise self.unexpected("a name")
        if not self.word.isprintable():
            raise Error(f"{self.word!r} holds an invisible character", self.span)
        return self.word


class Note(NamedTuple):
    """Something that was not carried over as it was written."""

    span: Span
    message: str

    def __str__(self) -> str:
        return f"{self.span.place}: {self.message}"


def left_out(form: Form, reason: str) -> Note:
    return Note(form.span, f"left out {form.shown}: {reason}")


class Names(Generic[T]):
    """What names of one kind stand for, in whatever letter case they are used."""

    def __init__(self, kind: str, hint: str) -> None:
        self._kind, self._hint = kind, hint
        self.declared: dict[str, T] = {}
        self._first: dict[str, Form] = {}

    def add(self, name: Form, meaning: T, again: bool = False) -> T:
        first = self._first.setdefault(name.key, name)
        if first is not name and not again:
            hint = f"it is first declared at {first.span.place}"
            raise Error(f"{name.shown} is declared twice", name.span, hint)
        return self.declared.setdefault(name.key, meaning)

    def __getitem__(self, name: Form) -> T:
        if name.key not in self.declared:
            hint = suggest(name.word, (first.word for first in self._first.values()), self._hint)
            raise Error(f"{name.shown} is not {self._kind}", name.span, hint)
        return self.declared[name.key]


def parse(source: Source) -> list[Form]:
    if len(source.text) > LARGEST:
        raise Error(f"{source.name} holds more than {LARGEST:,} characters, the limit for HDDL")
    lark = grammar("hddl")
    word = re.compile(lark.get_terminal("WORD").pattern.to_regexp())

    def build(node: Tree[Token] | Token, depth: int) -> Form:
        if isinstance(node, Token):
            span = place(node, node)
            if node.type == "WORD":
                return Form(span, str(node))
            found = word.finditer(source.text, span.start, span.end)
            return Form(span, "", [Form(Span(source, *each.span()), each[0]) for each in found])
        opening, *items, closing = node.children
        if depth >= DEEPEST:
            raise Error(f"this is nested more than {DEEPEST} deep", place(opening, closing))
        return Form(place(opening, closing), "", [build(item, depth + 1) for item in items])

    def place(first: object, last: object) -> Span:
        assert isinstance(first, Token)
        assert isinstance(last, Token)
        return Span(source, first.start_pos or 0, last.end_pos or 0)

    try:
        return [build(node, 1) for node in lark.parse(source.text).children]
    except UnexpectedToken as problem:
        raise _unbalanced(source, place(problem.token, problem.token)) from None


def _unbalanced(source: Source, stop: Span) -> Error:
    """The parser stops far from a missing or spare bracket, but the sections show where it is."""
    opened: list[Span] = []
    closing = None
    section = r"\s*:(?:action|method|task|predicates|types|constants|objects|htn|init|goal)\b"
    for found in re.finditer(rf"(?i);.*|\((?=({section})?)|\)", source.text[: stop.end]):
        here = Span(source, *found.span())
        if found[1] and len(opened) > 1:
            break
        if found[0] == "(":
            opened.append(here)
        elif found[0] == ")" and opened:
            if len(opened) == 1 and not closing:
                closing = here
            opened.pop()
    if opened:
        return Error("this bracket is never closed", opened[:2][-1], "a `)` is missing inside")
    if closing:
        hint = "look for a `)` too many, here or in the section above"
        return Error("this bracket ends the `define`, but more follows", closing, hint)
    return Form(stop, stop.text).unexpected("`(define`", "is this an HDDL file?")


def check_spelling(keyword: Form, known: Iterable[str]) -> None:
    """A slip is an error, but a keyword of some extension of HDDL is only left out."""
    if keyword.key not in (":constraints", ":tihtn", ":htnti"):
        for meant in get_close_matches(keyword.key, list(known), n=1, cutoff=0.8):
            message = f"{keyword.shown} is not a keyword here"
            raise Error(message, keyword.span, f"did you mean `{meant}`?")


def properties(items: Sequence[Form], known: dict[str, str], notes: list[Note]) -> dict[str, Form]:
    """The values in `:key value :key value`. `known` gives each spelling of a key its usual one."""
    found: dict[str, Form] = {}
    for position in range(0, len(items), 2):
        key, *value = items[position : position + 2]
        if not key.word.startswith(":"):
            hint = "several conditions or subtasks go inside one `(and ...)`"
            raise key.unexpected("a keyword such as `:parameters`", None if key.word else hint)
        if not value or value[0].word.startswith(":"):
            raise Error(f"{key.shown} has no value", key.span, "write `()` for none")
        if key.key not in known:
            check_spelling(key, known)
            notes.append(left_out(key, "it is not imported in this place"))
        elif found.setdefault(known[key.key], value[0]) is not value[0]:
            raise Error(f"{key.shown} is given twice", key.span, "join them with `(and ...)`")
    return found


def typed(items: Sequence[Form]) -> Iterator[tuple[Form, Sequence[Form]]]:
    """Each word of `a b - t c - (either u v) d`, with the types it is given."""
    waiting: list[Form] = []
    rest = iter(items)
    for item in rest:
        if not item.word.startswith("-"):
            waiting.append(item)
            continue
        kind = next(rest, None) if item.word == "-" else Form(item.span, item.word[1:])
        if kind is None:
            raise Error("expected a type after `-`", item.span)
        kinds = kind.items[1:] if kind.head == "either" and kind.items[1:] else [kind]
        yield from ((word, kinds) for word in waiting)
        waiting = []
    yield from ((word, ()) for word in waiting)
