"""Every problem of a knowledge base, in one run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from abduce.authoring import claims, fields, names, redundancy, tactics
from abduce.authoring.problems import Problem
from abduce.authoring.reading import read, script
from abduce.authoring.scripts import Script
from abduce.errors import CutShort, Error, Source, Span
from abduce.knowledge_base import COMPILED, KnowledgeBase
from abduce.language.builder import Statement
from abduce.language.loader import BUNDLED, Loader, locate
from abduce.language.syntax import Definition, Library
from abduce.language.words import words
from abduce.logic import directives
from abduce.logic.budget import Budget, Meter
from abduce.recognition.events import Record

MOST_ROUNDS = 50  # of setting a wrong statement aside to see what is behind it
_DECLARING = ("action", "tactic", "phase", "define", "type", "abducible", "effect", "not")
_ALLOW = re.compile(r"%\s*allow ([a-z, -]+)")


def source_of(target: str | PathLike[str]) -> Path:
    if Path(target).suffix.lower() == COMPILED:
        raise Error(f"{target} is compiled", hint="name the .tac file or folder that it came from")
    return locate(target if isinstance(target, str) else Path(target))


class Inspection(Loader):
    """A load that goes on after a mistake. `unsaved` holds an editor's texts, by real path."""

    def __init__(
        self,
        target: str | PathLike[str],
        unsaved: Mapping[Path, str] | None = None,
        budget: Budget = Budget(),  # noqa: B008
    ) -> None:
        super().__init__()
        self._unsaved, self._budget = unsaved or {}, budget
        self._errors: list[Error] = []
        self._lost: set[str] = set()  # names that a statement with an error may have declared
        self._gaps = False  # whether a `use` has failed, so that any name may be missing
        self._wrong: list[Error] = []  # those of the latest stage, reported or not
        self._kb: KnowledgeBase | None = None
        self._root = source_of(target)
        self.include(self._root, None)
        self._gaps = bool(self._wrong) or "use" in self._lost
        self.loaded = self._sound_part()

    def read(self, path: Path, cited_at: Span | None) -> Source:
        text = self._unsaved.get(path.resolve()) if self._unsaved else None
        return super().read(path, cited_at) if text is None else Source(str(path), text)

    def parse(self, source: Source) -> Iterable[Statement]:
        reading = read(source.name, source.text)
        self._errors += reading.errors
        for span in reading.skipped:
            self._lose(span)
        return reading.statements

    def report(self, error: Error) -> None:
        if not (self._gaps or self._follows(error.span)):
            self._errors.append(error)
        self._wrong.append(error)

    def problems(self, events: Iterable[Record] = ()) -> list[Problem]:
        """By place. `events` say which fields there are, beside those that tests give."""
        scripts, errors = [], list(self._errors)
        for example in self.loaded.examples:
            try:
                scripts.append(script(example.span))
            except Error as error:
                errors.append(error)
        found = [self._problem(error) for error in errors]
        if not self._gaps:
            more = self._in_whole(scripts, events)
            found += [p for p in more if not self._follows(p.span) and self._wanted(p)]
        wrong = {p.span[:2] for p in found if p.severity == "error"}
        found = [p for p in found if p.severity == "error" or p.span[:2] not in wrong]
        unique = {(p.span.source.name, p.span.start, p.message): p for p in found}
        return [unique[place] for place in sorted(unique)]

    def _in_whole(self, scripts: list[Script], events: Iterable[Record]) -> Iterator[Problem]:
        library = self.loaded
        for test in scripts:
            yield from map(self._problem, claims.mistakes(test, library))
        yield from names.warnings(library, scripts, self._foreign)
        yield from fields.warnings(library, scripts, list(events))
        compiled = self._kb.planner.compiled if self._kb and library.definitions else None
        yield from tactics.warnings(library, compiled, self._lost)
        yield from redundancy.warnings(library)
        try:
            if self._kb:
                reasoner, meter = self._kb.reasoner, Meter(self._budget)
                reasoner.check(frozenset(), meter)
                for stated in directives.queries, directives.observables:
                    stated(reasoner.program, reasoner.theory(meter))
        except CutShort as error:
            message = f"the rules are not checked for conflicts: {error.message}"
            hint = "does a rule build ever larger terms or numbers?"
            yield self._problem(error)._replace(code="cut-short", message=message, hint=hint)
        except Error as error:
            yield self._problem(error)

    def _sound_part(self) -> Library:
        """Later stages stop at their first error, so set its statement aside and try again."""
        whole = None
        for _ in range(MOST_ROUNDS):
            self._wrong = []
            try:
                library = self.library()
                whole = whole or library
                if not self._wrong:
                    self._kb = KnowledgeBase(library)
                    break
            except Error as error:
                self.report(error)
            kept = [s for statement in self.statements for s in self._without_errors(statement)]
            if kept == self.statements:
                break
            self.statements = kept
        else:
            self._errors.append(
                Error("there may be more errors", hint="mend these, and check again")
            )
        return whole or Library()

    def _without_errors(self, statement: Statement) -> list[Statement]:
        places = [error.span for error in self._wrong if _inside(error.span, statement.span)]
        if not places:
            return [statement]
        if isinstance(statement, Definition):
            body = statement.body
            sound = [c for c in body.conditions if not any(_inside(p, c.span) for p in places)]
            if len(sound) < len(body.conditions):
                return [replace(statement, body=replace(body, conditions=tuple(sound)))]
        self._lose(statement.span)
        return []

    def _lose(self, span: Span) -> None:
        """Only what is named before a body, or as an effect, is declared by a statement."""
        declaring = True
        for word, _ in words(span):
            declaring = word == "effect" or (declaring and word not in ("{", ":-", "=", "."))
            if declaring and word not in _DECLARING and (word[0] in "'\"" or word[0].islower()):
                self._lost.add(word)

    def _follows(self, span: Span | None) -> bool:
        """Whether a problem may be only the result of another."""
        first = span and next(words(span), None)
        return bool(first and first[0] in self._lost and span and "{" not in span.text)

    @cached_property
    def _foreign(self) -> set[str]:
        """Bundled files that the target only uses. Their warnings are not the author's to mend."""
        bundled = BUNDLED.resolve()
        own = self._root.resolve().is_relative_to(bundled)
        return {s.name for p, s in self.sources.items() if p.is_relative_to(bundled) and not own}

    def _wanted(self, problem: Problem) -> bool:
        if problem.severity == "error":
            return True
        source, start, _ = problem.span
        if source.name in self._foreign:
            return False
        line = source.text.rfind("\n", 0, start) + 1
        above = source.text[source.text.rfind("\n", 0, max(0, line - 1)) + 1 : line]
        nearby = (
            above * above.lstrip().startswith("%")
            + source.text[line : line + 1000].partition("\n")[0]
        )
        return not any(problem.code in codes for codes in _ALLOW.findall(nearby))

    def _problem(self, error: Error) -> Problem:
        start = Span([*self.sources.values()][-1], 0, 0)
        return Problem("error", error.message, error.span or start, error.hint)


def _inside(inner: Span | None, outer: Span) -> bool:
    return bool(inner and inner.source is outer.source and outer.start <= inner.start < outer.end)
