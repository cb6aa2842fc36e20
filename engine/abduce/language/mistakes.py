"""Syntax errors, in the author's words."""

from __future__ import annotations

import re
from collections.abc import Collection

from lark import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from abduce.errors import Error, Span, suggest

_WORDS = re.compile(
    r"""%.*|/\*(?s:.*?)\*/|('(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|\d+\.\d+|\w+|:-|::|\.\.|\S)"""
)
_EXPECTED = {
    "NAME": "a name",
    "VARIABLE": "a variable",
    "NUMBER": "a number",
    "COMMA": "`,`",
    "RPAR": "`)`",
    "OPEN": "`{`",
    "_STOP": "a full stop",
    "CLOSE": "`}`",
}
_PROPERTIES = ("requires", "effect", "succeeds", "seen", "background")
_KEYWORDS = ("use", "abducible", "asp", "define", "action", "tactic", "phase", "type", "test")
_IN_TACTICS = (
    "where",
    "effect",
    "roles",
    "prior",
    "weight",
    "optional",
    "repeat",
    "next",
    "either",
)
_HINTS = {
    "[": "there are no lists; use a compound term, as in `pair(a, b)`",
    "!": "there is no cut; every rule always applies",
    "#": "comments start with `%`, and clingo's directives have no place here",
    "&": "write `,` for and",
    "|": "write `;` or `or`",
    "'": "this quote is not closed on its line",
    '"': "this quote is not closed on its line",
    **dict.fromkeys("‘’“”", "use straight quotes: 'like this'"),
}


def syntax_error(parsed: Span, problem: UnexpectedInput, rule: str) -> Error:
    assert isinstance(problem, UnexpectedToken | UnexpectedCharacters)
    source, position = parsed.source, stopped_at(parsed, problem)
    at_end = position == parsed.end
    expected = problem.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    words = [
        Span(source, *found.span())
        for found in _WORDS.finditer(source.text, parsed.start, position)
        if found[1]
    ]
    if not words and at_end:
        return Error("expected an atom, but this is empty", Span(source, 0, 0))
    found = _WORDS.match(source.text, position, parsed.end)
    here = Span(source, *found.span()) if found else words[-1]._replace(start=words[-1].end)
    unclosed, statement = _context(words)
    if rule == "negation":
        hint = "write one atom, such as `wet`, `pass(7, 9)` or `not alarm`"
        return Error(_unexpected(here), here, hint)
    known = _known_mistake(here, statement, unclosed, expected)
    if rule == "test" and unclosed and not (known and "_STOP" in expected):
        return Error(_unexpected(here), here, _in_test(here, statement, expected))
    return known or Error(_unexpected(here), here, _expecting(expected))


def stopped_at(parsed: Span, problem: UnexpectedInput) -> int:
    at_end = isinstance(problem, UnexpectedToken) and problem.token.type == "$END"
    return parsed.end if at_end else parsed.start + (problem.pos_in_stream or 0)


def _in_test(here: Span, statement: list[Span], expected: Collection[str]) -> str | None:
    if not statement:
        hint = "a line of a test starts with a time, `given`, `fields`, `said` or `expect`"
        return suggest(here.text, ("given", "fields", "said", "expect"), hint)
    if statement[0].text == "expect":
        return "as in `expect not one_two.`, `expect wet because rain.`, `expect count wet = 2.`"
    if statement[0].text == "fields" or "RPAR" in expected:
        return _expecting(expected)
    return "as in `1.5: pass(7, 9) with x = 60, y = 20.`"


def _unexpected(here: Span) -> str:
    written = here.source.text[here.start : here.end]
    if not written.isprintable():
        return f"unexpected character U+{ord(written[0]):04X}"
    return f"unexpected `{written}`" if written else "this ends too soon"


def _context(words: list[Span]) -> tuple[list[Span], list[Span]]:
    """The brackets still open after these words, and the words of the unfinished statement."""
    unclosed: list[Span] = []
    statement: list[Span] = []
    for word in words:
        written = word.source.text[word.start : word.end]
        if written in "({":
            unclosed.append(word)
        elif written in ")}" and unclosed:
            unclosed.pop()
        field = written == "." and word.source.text[word.end : word.end + 1].isalpha()
        if written in ".{}" and not field:
            statement = []
        else:
            statement.append(word)
    return unclosed, statement


def _known_mistake(
    here: Span, statement: list[Span], unclosed: list[Span], expected: Collection[str]
) -> Error | None:
    source, word = here.source, here.text
    said = [part.text for part in statement]
    last = statement[-1] if statement else None
    new_line = last is not None and (not word or last.line < here.line)
    inside = unclosed[-1].text if unclosed else ""

    if word in _HINTS:
        return Error(_unexpected(here), here, _HINTS[word])
    if source.text.startswith("/*", here.start):
        return Error("this comment is not closed", here, "end it with `*/`")
    if inside == "(" and "RPAR" in expected and (word in (".", ":-", "{") or new_line):
        return Error(
            "this `(` is not closed", unclosed[-1], f"add `)` before line {here.line} ends"
        )
    if inside == "{" and not statement and not word:
        return Error("this `{` is not closed", unclosed[-1], "add a `}` after its last line")
    if inside == "{" and said[:1] and said[0] in _KEYWORDS and len(said) == 1:
        return Error(f"`{said[0]}` cannot stand inside braces", last, "is a `}` missing above?")
    if "SUCCEEDS" in expected:
        hint = "an action has " + ", ".join(f"`{name}`" for name in _PROPERTIES)
        return Error(
            f"`{word}` is not a property of an action", here, suggest(word, _PROPERTIES, hint)
        )
    if said == ["test"] and not inside and word[:1] in ('"', "'"):
        hint = "is a `}` or a quote missing? A test holds no braces of its own"
        return Error("this test is not closed", here, hint)
    if word == "." and source.text[here.end : here.end + 1].strip() not in ("", "%", "}"):
        if source.text[here.end].isdigit() and not source.text[: here.start][-1:].isalnum():
            return Error("a number starts with a digit", here, "write 0.5, not .5")
        return Error("a full stop needs white space after it", here, "add a space")
    if word == ":" and inside == "{" and "OR" not in expected and "SEMICOLON" in expected:
        hint = "list the atoms, as in `2 { a; b; c }`, or count in an `asp` block"
        return Error("a count in a rule cannot have a condition", here, hint)
    if word == ":" and not inside:
        return Error(_unexpected(here), here, "write `:-` in a rule, and `::` after a probability")
    if last and "_STOP" in expected and (new_line or word == "}"):
        return Error("a full stop is missing", last._replace(start=last.end), "add one here")
    if said[:1] == ["abducible"] and word == "/":
        return Error(_unexpected(here), here, f"write `abducible {said[-1]}(_).` for any argument")
    if said == ["not"] and not inside:
        return Error("a rule cannot conclude `not`", last, "write a constraint: `:- a, b.`")
    if said == [":-", "dynamic"]:
        return Error("a predicate needs no declaration", last, "remove this line")
    if word == "{" and not inside and len(said) < 2 and all(map(str.isdigit, said)):
        return Error("there are no choice rules", here, "write `abducible a, b.`, and constraints")
    if word == ";" and inside == "(":
        return Error(
            _unexpected(here), here, "write one statement for each value, or a range: 1..3"
        )
    if source.text.startswith(("<-", "->", "=>"), here.start):
        return Error(_unexpected(here), here, "a rule is written `head :- body.`")
    if set(expected) == {"OR"}:
        return Error(_unexpected(here), here, "write `either { ... } or { ... }`")
    if said[-1:] == ["within"] or said[-2:-1] == ["within"]:
        return Error(_unexpected(here), here, "write `within 4 s`, in ms, s, min or h")
    if said[-1:] == ["repeat"] or (said[:1] == ["repeat"] and len(said) == 2):
        return Error(
            _unexpected(here), here, "say how often: `repeat 1..3 STEP`, `repeat 0.. STEP`"
        )
    if len(said) == 1 and (word[:1].isalnum() or word[:1] == '"'):
        keywords = _IN_TACTICS if inside else _KEYWORDS
        if said[0] in _IN_TACTICS + _PROPERTIES and said[0] not in keywords:
            home = "an action" if said[0] in _PROPERTIES else "a tactic"
            return Error(f"`{said[0]}` belongs inside {home}", last)
        if said[0] not in keywords and (hint_ := suggest(said[0], keywords)):
            return Error(f"`{said[0]}` is not a keyword", last, hint_)
    if word[:1].isupper() and "NAME" in expected and "VARIABLE" not in expected:
        hint = f"start it with a small letter, or quote it: '{word}'"
        return Error(f"expected a name, but `{word}` is a variable", here, hint)
    if word == "(" and said and said[-1][:1].isupper():
        hint = f"start it with a small letter, or quote it: '{said[-1]}'"
        return Error(f"expected a name, but `{said[-1]}` is a variable", last, hint)
    return None


def _expecting(expected: Collection[str]) -> str:
    if "PLAIN" in expected:
        return "expected a fact, a rule or a declaration"
    if "WHERE" in expected and "CLOSE" in expected:
        return "expected a step, a `where` or a `}`"
    options = list(dict.fromkeys(words for name, words in _EXPECTED.items() if name in expected))
    if "_STOP" in expected or "RPAR" in expected:
        options = [option for option in options if option not in ("a number", "a variable")]
    if len(options) > 1:
        return f"expected {', '.join(options[:-1])} or {options[-1]}"
    return f"expected {options[0]}" if options else "docs/language.md lists the forms"
