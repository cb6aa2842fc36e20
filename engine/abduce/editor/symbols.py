"""What the word under the cursor names, and what could be written there."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from abduce.authoring.fields import STANDARD, fields_read
from abduce.authoring.reading import script
from abduce.editor.documents import Document
from abduce.editor.keywords import KEYWORDS, MEANINGS
from abduce.errors import Error, Span
from abduce.language.formulas import unquoted
from abduce.language.loader import BUNDLED, members, used
from abduce.language.syntax import Library
from abduce.language.words import WORD, is_variable, words
from abduce.terms import Atom, args_of, name_of, plain, text

MOST_SHOWN = 5  # declarations in one hover
_COMMENTS_ABOVE = re.compile(r"(?:^[ \t]*%.*\n)+[ \t]*\Z", re.MULTILINE)


class Symbol(NamedTuple):
    kind: str  # action, tactic, phase, define, type, state, label, field, keyword, or a block's
    name: str
    head: Atom | None = None
    span: Span | None = None  # of its whole declaration


def declared(library: Library) -> Iterator[Symbol]:
    for name, action in library.actions.items():
        yield Symbol("action", name, action.head, action.span)
    for name, ways in library.definitions.items():
        yield from (Symbol(way.kind, name, way.head, way.span) for way in ways)
    for head, _, span in library.defines.values():
        yield Symbol("define", name_of(head), head, span)
    for name, _, constants, span in library.types:
        yield Symbol("type", name, None, span)
        yield from (Symbol("member", plain(member), None, span) for member in constants)
    for block in library.blocks:
        if block.kind != "adjust":
            yield Symbol(block.kind, name_of(block.head), block.head, block.span)
    heads = [(rule.head, rule.span) for rule in library.program.rules if rule.head is not None]
    heads += [(atom, span) for atom, _, span in library.program.utilities]
    heads += [(e.state.atom, e.span) for e in library.effects() if e.state.holds]
    yield from (Symbol("state", name_of(head), head, span) for head, span in heads)


def word_at(document: Document, offset: int) -> Span | None:
    """The cursor may stand just after the word."""
    for word, span in words(document.statement_at(offset)):
        if span.start <= offset <= span.end and (word[0] in "'\"" or word[-1].isalnum()):
            return span
    return None


def _name(word: str) -> str:
    return unquoted(word) if word[0] in "'\"" else word


def _labels(statement: Span) -> Iterator[Symbol]:
    said = list(words(statement))
    for n, ((word, span), (after, _)) in enumerate(pairwise(said)):
        if after == ":" and word.isidentifier() and not is_variable(word):
            end = next((place.end for stop, place in said[n:] if stop in (".", "{")), span.end)
            yield Symbol("label", word, None, span._replace(end=end))


def _local(document: Document, word: Span) -> list[Symbol]:
    """A label, or a variable with the place where it first stands."""
    statement = document.statement_at(word.start)
    if is_variable(word.text):
        return [Symbol("variable", word.text, None, statement.at(word.text))]
    call = document.source.text[word.end : word.end + 1] == "("
    return [label for label in _labels(statement) if label.name == word.text and not call]


def meanings(document: Document, word: Span) -> list[Symbol]:
    """Each declaration of what the word names."""
    if local := _local(document, word):
        return local
    name = _name(word.source.text[word.start : word.end])
    for library in document.libraries:
        if found := {s.span: s for s in declared(library) if s.name == name}:
            return list(found.values())
    return []


def definitions(document: Document, offset: int) -> list[Span]:
    """In a `use`, the start of each file that it loads."""
    for use in document.uses:
        if use.span.start <= offset <= use.span.end:
            with suppress(Error):
                target = used(use, document.path.parent).resolve()
                sources = document.libraries[0].sources.items()
                return [Span(s, 0, 0) for path, s in sources if target in (path, path.parent)]
    word = word_at(document, offset)
    return [s.span.at(s.name) for s in meanings(document, word) if s.span] if word else []


def references(document: Document, word: Span) -> list[Span]:
    if _local(document, word):
        places = [document.statement_at(word.start)]
    else:
        sources = {s.name: s for kb in document.libraries for s in kb.sources.values()}
        places = [Span(source, 0, len(source.text)) for source in sources.values()]
    name = _name(word.source.text[word.start : word.end])
    return [span for place in places for other, span in words(place) if _name(other) == name]


def description(document: Document, word: Span) -> str | None:
    """As Markdown. What authors wrote stands only inside code fences."""
    found = [s.span for s in meanings(document, word) if s.span and s.kind != "variable"]
    if not found:
        return MEANINGS.get(word.text)
    shown = [_as_written(span) for span in found[:MOST_SHOWN]]
    shown += [f"% and {len(found) - MOST_SHOWN:,} more"] * (len(found) > MOST_SHOWN)
    code = "\n".join(shown)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}tac\n{code}\n{fence}"


def _as_written(span: Span) -> str:
    """With the comment above it."""
    text = span.source.text
    above = _COMMENTS_ABOVE.search(text, max(0, span.start - 2000), span.start)
    lines = textwrap.dedent(text[above.start() if above else span.start : span.end]).split("\n")
    return "\n".join(lines[:40] + ["..."] * (len(lines) > 40))


def completions(document: Document, offset: int) -> list[Symbol]:
    source = document.source
    line = source.text[source.text.rfind("\n", 0, offset) + 1 : offset]
    if any(found["comment"] for found in WORD.finditer(line)):
        return []
    if use := re.search(r'\buse\s+(?:(")[^"]*|(\w+\.)?\w*)$', line):
        return [Symbol("module", name) for name in _modules(document, bool(use[1]), use[2])]
    statement = document.statement_at(offset)
    said = [word for word, _ in words(Span(source, statement.start, offset))]
    block = said[0] if "{" in said and said[0] in KEYWORDS else ""
    labels = list(_labels(statement)) if block in ("tactic", "phase") else []
    if owner := re.search(r"(\w+)\.\w*$", line):
        reads = owner[1] in ("first", "last", *(label.name for label in labels))
        return (
            _fields(document) if reads or (said[:1] == ["define"] and is_variable(owner[1])) else []
        )
    if re.search(r"\b(of|during)\s+\w*$", line):
        return labels
    start = max((n + 1 for n, word in enumerate(said) if word in (".", "{", "}")), default=0)
    sentence = said[start : len(said) - bool(re.search(r"\w$", line))]
    if block == "test" and {"with", "fields"} & {*sentence}:
        return _fields(document)
    symbols = [symbol for library in document.libraries for symbol in declared(library)]
    kinds = _kinds(block, sentence)
    offered = [symbol for symbol in symbols if kinds is None or symbol.kind in kinds]
    offered += labels * ("where" in sentence)
    names = (word for word, span in words(statement) if is_variable(word) and span.end != offset)
    offered += [Symbol("variable", name) for name in names]
    offered += [Symbol("keyword", word) for word in KEYWORDS[block]]
    return list(islice({(s.name, s.kind): s for s in reversed(offered)}.values(), 5000))


def _kinds(block: str, sentence: list[str]) -> tuple[str, ...] | None:
    """What can be named next; None for anything."""
    if sentence[-1:] == [":"] and sentence[-2:-1] and is_variable(sentence[-2]):
        return ("type",)
    if sentence.count("(") > sentence.count(")"):
        return "member", "define"
    if block in ("tactic", "phase"):
        steps = "action", "tactic", "phase"
        return ("state", "define") if {"where", "effect"} & {*sentence} else steps
    return ("state", "action") if block in ("", "action") else None


def _modules(document: Document, quoted: bool, library: str | None) -> list[str]:
    if quoted:
        return [path.name for path in members(document.path.parent) if path != document.path]
    if library:
        return [path.stem for path in members(BUNDLED / library.removesuffix("."))]
    return sorted(path.name for path in BUNDLED.iterdir() if path.is_dir())


def _fields(document: Document) -> list[Symbol]:
    names = set(STANDARD)
    for library in document.libraries:
        names.update(name for name, _ in fields_read(library))
        for (span,) in library.examples:
            with suppress(Error):
                names.update(name for line in script(span).happenings for name in line.fields)
    return [Symbol("field", name) for name in sorted(names)]


def signature_of(symbol: Symbol) -> str:
    return text(symbol.head) if symbol.head is not None and args_of(symbol.head) else symbol.kind


def outline(document: Document) -> Iterator[Symbol]:
    for span in document.statements:
        match [word for word, _ in islice(words(span), 2)]:
            case [kind, name] if kind in KEYWORDS[""] and kind != "use":
                if name[0].isalpha() or (name[0] in "'\"" and len(name) > 2):
                    yield Symbol(kind, _name(name), None, span)
