"""Warnings about names: misspellings, states that nothing makes true, and lone variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from abduce.authoring.problems import Problem
from abduce.authoring.scripts import Script
from abduce.authoring.spelling import Spelling
from abduce.errors import Span, plural, suggest
from abduce.language.syntax import Library
from abduce.language.words import is_variable, words
from abduce.logic.directives import DIRECTIVES, QUERY
from abduce.terms import Atom, Signature, Struct, Term, args_of, signature


def warnings(
    library: Library, scripts: Sequence[Script], foreign: Collection[str]
) -> Iterator[Problem]:
    """A mismatch is never blamed on the `foreign` files."""
    uses = _Uses(library, scripts)
    blamed: set[str | None] = set()  # One slip makes two names look wrong.
    for problem in uses.unmade():
        if problem.span.source.name not in foreign:
            blamed.update((problem.replacement, problem.span.text))
            yield problem
    yield from (problem for problem in uses.unread() if problem.span.text not in blamed)
    yield from _lone_variables(library)


def _atoms(formula: Term) -> Iterator[Atom]:
    match formula:
        case Struct("," | "or" | "not", members):
            for member in members:
                yield from _atoms(member)
        case str() | Struct():
            yield formula


class _Uses:
    """Where each predicate is made true, and where it is read."""

    def __init__(self, library: Library, scripts: Sequence[Script]) -> None:
        self._made: dict[Signature, Span] = {}  # by a rule, a prior or an effect
        self._needed: dict[Signature, tuple[Span, str]] = {}  # and what is lost if it never holds
        self._read = {p for rule in library.program.asp for p in rule.reads}
        self._read.update(signature(a) for s in scripts for claim in s.claims for a in claim.goal)
        self._observed = {signature(h.what.atom) for s in scripts for h in s.happenings if h.what}
        self._observed.update(signature(action.head) for action in library.actions.values())
        self._in_rules(library)
        self._in_plans(library)
        self._read.update(self._needed)

    def _need(self, atom: Atom, span: Span, loss: str = "") -> None:
        earlier = self._needed.get(predicate := signature(atom))
        if not earlier or (loss and not earlier[1]):
            self._needed[predicate] = span, loss

    def _in_rules(self, library: Library) -> None:
        for rule in library.program.rules:
            if rule.head is not None and (predicate := signature(rule.head)) in DIRECTIVES:
                named = self._read if predicate in QUERY else self._observed
                named.update(map(signature, _atoms(args_of(rule.head)[0])))
            elif rule.head is not None:
                self._made.setdefault(predicate, rule.span)
            for atom in rule.body:
                self._need(atom, rule.span, "" if rule.head is None else "this rule never applies")
            for atom in rule.positive[len(rule.body) :]:
                self._need(atom, rule.span, "it never counts")
            for atom in rule.negated:
                self._need(atom, rule.span)
        for atom, _, span in library.program.utilities:
            self._need(atom, span, "this utility never counts")

    def _in_plans(self, library: Library) -> None:
        for (atom, holds), _, span in library.effects():
            if holds:
                self._made.setdefault(signature(atom), span)
            else:
                self._need(atom, span)
        for name, action in library.actions.items():
            for atom, holds in action.requires:
                self._need(atom, action.span, f"`{name}` can never happen" * holds)
        formulas = [c.formula for group in library.groups() for c in group.conditions]
        formulas += [define.formula for define in library.defines.values()]
        for entry in (entry for block in library.blocks for entry in block.entries):
            formulas += [entry.when or 0, *(v.state.atom for v in entry.values if v.state)]
        self._read.update(signature(atom) for formula in formulas for atom in _atoms(formula))

    def unmade(self) -> Iterator[Problem]:
        arities = dict(self._made.keys())
        spelling = Spelling(arities)
        for (name, arity), (span, loss) in self._needed.items():
            if (name, arity) in self._made or (name, arity) in self._observed:
                continue
            place, message = span.at(name), f"nothing makes `{name}` true"
            if name in arities:
                message = f"`{name}` takes {plural(arities[name], 'argument')}, not {arity}"
                hint = f"see {self._made[name, arities[name]].place}"
                yield Problem("arity", message, place, hint)
            elif meant := spelling.nearest(name):
                yield Problem("unknown-name", message, place, f"did you mean `{meant}`?")
            elif loss:
                hint = "give it a rule, a prior or an `effect`; if it is only ever observed, "
                hint += "give it in a test"
                yield Problem("never-true", f"{message}, so {loss}", place, hint)

    def unread(self) -> Iterator[Problem]:
        """A goal is read by nothing, so only one that looks like a slip is reported."""
        arities = dict(sorted(self._read))
        spelling = Spelling(arities)
        for (name, arity), span in self._made.items():
            if (name, arity) in self._read:
                continue
            if name in arities:
                message = f"`{name}` is read with {plural(arities[name], 'argument')}, not {arity}"
                yield Problem("arity", message, span.at(name))
            elif len(name) > 4 and (meant := spelling.nearest(name)):
                hint = f"did you mean `{meant}`?"
                yield Problem("unknown-name", f"nothing reads `{name}`", span.at(name), hint)


def _lone_variables(library: Library) -> Iterator[Problem]:
    """A prior for anyone, an action's parameter and a typed variable each mean something alone."""
    rules = library.program.rules
    spans = [r.span for r in rules if r.body and not r.ground]
    spans += [way.span for ways in library.definitions.values() for way in ways]
    spans += [define.span for define in library.defines.values()]
    return (problem for span in dict.fromkeys(spans) for problem in _lone_in(span))


@lru_cache(4096)
def _lone_in(span: Span) -> list[Problem]:
    said = list(words(span))
    uses = Counter(word for word, _ in said if is_variable(word))
    uses.update(said[n - 1][0] for n, (word, _) in enumerate(said) if word == ":")
    problems = []
    for word, place in said:
        if is_variable(word) and word[0] != "_" and uses[word] == 1:
            others = (other for other in uses if other != word and is_variable(other))
            hint = suggest(word, others, f"write `_` for anyone, or '{word}' if it is a name")
            message = f"the variable `{word}` is used only once"
            problems.append(Problem("used-once", message, place, hint))
    return problems
