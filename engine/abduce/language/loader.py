"""Finding the files of a knowledge base, and gathering what they say."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from glob import glob
from os.path import isdir, isfile  # Unlike Path's, these take a name that is too long.
from pathlib import Path

from abduce import files
from abduce.errors import Error, Source, Span, suggest
from abduce.language.adjustments import adjust
from abduce.language.builder import Statement
from abduce.language.checks import mistakes
from abduce.language.parser import parse
from abduce.language.syntax import (
    Action,
    Block,
    Define,
    Definition,
    Effect,
    Example,
    Library,
    Type,
    Use,
)
from abduce.logic.rules import AspRule, Literal, Rule
from abduce.terms import name_of, signature

BUNDLED = files.DATA / "kb"
DEEPEST_USE = 100


def load(target: str | Path) -> Library:
    """A file, a folder of .tac files, or a bundled library or module."""
    loader = Loader()
    loader.include(locate(target), None)
    return loader.library()


def loads(text: str) -> Library:
    loader = Loader()
    clean = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    loader.add(Source("<text>", clean), Path())
    return loader.library()


def locate(target: str | Path) -> Path:
    path = Path(target)
    named = isinstance(target, str) and re.fullmatch(r"[\w.]+", target) and path.suffix != ".tac"
    # A folder that merely has a library's name, such as one of match files, does not hide it.
    own = isfile(path) or members(path)  # noqa: PTH113
    return _bundled(str(target), None) if named and not own else path


def used(use: Use, folder: Path) -> Path:
    return _bundled(use.target, use.span) if use.bundled else folder / use.target


def members(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(glob("*.tac", root_dir=folder))]  # noqa: PTH207


def _bundled(name: str, cited_at: Span | None) -> Path:
    known = {path.name: path for path in BUNDLED.iterdir() if path.is_dir()}
    known |= {f"{path.parent.name}.{path.stem}": path for path in BUNDLED.glob("*/*.tac")}
    if name not in known:
        libraries = ", ".join(sorted(known))
        what = "bundled library" if cited_at else "file, folder of .tac files or bundled library"
        listing = f"bundled are {libraries}" + (
            '; a file goes in quotes: use "my.tac".' * bool(cited_at)
        )
        raise Error(f"there is no {what} called `{name}`", cited_at, suggest(name, known, listing))
    return known[name]


class Loader:
    """Stops at the first mistake. `abduce check` overrides `read`, `parse` and `report`."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.sources: dict[Path, Source] = {}
        self._open: list[Path] = []

    def read(self, path: Path, cited_at: Span | None) -> Source:
        return files.read(path, cited_at)

    def parse(self, source: Source) -> Iterable[Statement]:
        return parse(source)

    def report(self, error: Error) -> None:
        raise error

    def include(self, path: Path, cited_at: Span | None) -> None:
        if isdir(path):  # noqa: PTH112
            if not (inside := members(path)):
                raise Error(f"the folder {path} has no .tac file", cited_at)
            for member in inside:
                self.include(member, cited_at)
            return
        source = self.read(path, cited_at)
        real = path.resolve()
        if real in self._open:
            loop = " uses ".join(p.name for p in [*self._open[self._open.index(real) :], real])
            hint = "move what they share into a file that uses neither"
            raise Error(f"these files use each other: {loop}", cited_at, hint)
        if len(self._open) == DEEPEST_USE:
            raise Error(f"`use` is nested more than {DEEPEST_USE} files deep", cited_at)
        if real not in self.sources:
            if real.is_relative_to(BUNDLED.resolve()):
                source = Source(real.relative_to(BUNDLED.resolve().parent).as_posix(), source.text)
            self._open.append(real)
            self.add(source, path.parent)
            self.sources[self._open.pop()] = source

    def add(self, source: Source, folder: Path) -> None:
        for statement in self.parse(source):
            if not isinstance(statement, Use):
                self.statements.append(statement)
                continue
            try:
                self.include(used(statement, folder), statement.span)
            except Error as error:
                self.report(error)

    def library(self) -> Library:
        library = Library(sources=self.sources)
        rules = library.program.rules
        for statement in self.statements:
            if isinstance(statement, Rule):
                rules.append(statement)
            else:
                self._declare(statement, library)
        adjust(library)
        # An action that a rule or a `requires` reads is also a state: that it has happened.
        read = library.program.predicates | set(map(signature, library.states()))
        for name, action in library.actions.items():
            own = signature(action.head)
            if own in read and all(signature(e.state.atom) != own for e in action.effects):
                happened = Effect(Literal(action.head), 1.0, action.span)
                library.actions[name] = replace(action, effects=(*action.effects, happened))
        for error in mistakes(library):
            self.report(error)
        return library

    def _declare(self, statement: Statement, library: Library) -> None:
        earlier: Action | Define | None = None
        if isinstance(statement, Action):
            earlier = library.actions.setdefault(name_of(statement.head), statement)
        elif isinstance(statement, Define):
            earlier = library.defines.setdefault(signature(statement.head), statement)
        elif isinstance(statement, Definition):
            library.definitions.setdefault(name_of(statement.head), []).append(statement)
        elif isinstance(statement, Type):
            library.types.append(statement)
        elif isinstance(statement, Block):
            library.blocks.append(statement)
        elif isinstance(statement, AspRule):
            library.program.asp.append(statement)
        elif isinstance(statement, Example):
            library.examples.append(statement)
        elif not isinstance(statement, Rule | Use):
            library.program.utilities.append(statement)
        if earlier and earlier is not statement:
            name = name_of(earlier.head)
            hint = f"it is first declared at {earlier.span.place}"
            self.report(Error(f"`{name}` is declared twice", statement.span.at(name), hint))
