"""Whether a test speaks of things that the knowledge base has."""

from __future__ import annotations

from collections.abc import Iterator

from abduce.authoring.scripts import Claim, Reply, Script
from abduce.authoring.tactics import tactic_names
from abduce.errors import Error, Span, suggest
from abduce.language.checks import check_call
from abduce.language.clauses import as_atom
from abduce.language.syntax import Library
from abduce.logic.rules import Literal
from abduce.terms import Atom, args_of, name_of, text


def mistakes(script: Script, library: Library) -> Iterator[Error]:
    """What is wrong with a test, whatever it would find. A misspelt `expect not` must not pass."""
    for line in script.lines:
        try:
            if isinstance(line, Claim):
                _check_claim(line, library)
            elif isinstance(line, Reply):
                if not named(library, "intention"):
                    raise Error("there is no dialog to say this to", line.span)
            elif line.what:
                _check_happening(line.what, line.span, library)
        except Error as error:
            yield error


def _check_happening(what: Literal, span: Span, library: Library) -> None:
    name = name_of(what.atom)
    if name in named(library, "question") or (what.holds and name in named(library, "response")):
        return
    if name not in library.actions:
        _check_known(what.atom, span, library)
    elif what.holds:
        check_call(what.atom, library, span)
    else:
        hint = "leave it out, or write `failed` for an attempt"
        raise Error(f"`{name}` is an action, so it cannot have a `not`", span, hint)


def _check_claim(claim: Claim, library: Library) -> None:
    tactics = tactic_names(library)
    choices = {
        "next": ("an action", [*library.actions]),
        "advice": ("a response or a question", ["wait", *named(library, "response", "question")]),
        "belief": ("a tactic or an intention", [*tactics, *named(library, "intention")]),
        **dict.fromkeys(("started", "eu"), ("a tactic", tactics)),
    }
    for atom in claim.goal:
        name = name_of(atom)
        noun, names = choices.get(claim.kind or "", ("", tactics))
        if noun and name not in names:
            raise Error(f"`{name}` is not {noun}", claim.span.at(name), suggest(name, names))
        if name not in names:
            _check_known(atom, claim.span, library)
        elif args_of(atom) and name in (*tactics, *library.actions):
            check_call(atom, library, claim.span)
    for reason in claim.because or ():
        if name_of(claim.goal[0]) not in tactics and "#" not in text(reason):
            _check_known(as_atom(reason, claim.span), claim.span, library)


def _check_known(atom: Atom, span: Span, library: Library) -> None:
    try:
        library.check_known(atom)
    except Error as error:
        raise Error(error.message, span.at(name_of(atom)), error.hint) from None


def named(library: Library, *kinds: str) -> list[str]:
    return [name_of(block.head) for block in library.blocks if block.kind in kinds]
