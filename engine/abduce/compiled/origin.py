"""The files behind a compiled one: noting them, noticing changes, and loading them again."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from abduce import files
from abduce.errors import Source, Span
from abduce.language.loader import BUNDLED, Loader, locate, members
from abduce.language.parser import parse
from abduce.language.syntax import Example, Library, Use
from abduce.logic.rules import Program, Rule

_Runs = Sequence[Sequence[int]]


class Origin(Loader):
    """A knowledge base's files, as read for compiling."""

    def __init__(self, target: str | Path) -> None:
        super().__init__()
        self._folders: dict[Path, list[str]] = {}
        self.include(locate(target), None)

    def include(self, path: Path, cited_at: Span | None) -> None:
        super().include(path, cited_at)
        if path.is_dir():
            self._folders[path.resolve()] = [member.name for member in members(path)]

    def described(self, home: Path, program: Program) -> dict[str, Any]:
        """Paths start at the compiled file's folder, so that the two can move together."""

        def place(path: Path) -> dict[str, Any]:
            bundled = path.is_relative_to(BUNDLED.resolve())
            relative = os.path.relpath(path, BUNDLED.resolve() if bundled else home)
            return {"bundled": bundled, "path": Path(relative).as_posix()}

        numbers = {source: n for n, source in enumerate(self.sources.values())}
        only_rules = all(isinstance(statement, Rule | Example) for statement in self.statements)
        runs = groupby(numbers[statement.span.source] for statement in self.statements)
        return {
            "files": [
                {**place(p), "name": s.name, "text": s.text} for p, s in self.sources.items()
            ],
            "folders": [{**place(p), "members": names} for p, names in self._folders.items()],
            "runs": [(number, len(list(run))) for number, run in runs],
            "predicates": sorted(program.predicates) if only_rules and program.ground else None,
        }


def changed(described: Mapping[str, Any], home: Path) -> str | None:
    """What differs now. Sources that are gone do not count: a compiled file can travel alone."""

    def place(entry: Mapping[str, Any]) -> Path:
        return Path(os.path.normpath((BUNDLED if entry["bundled"] else home) / entry["path"]))

    for entry in described["files"]:
        if os.path.isfile(path := place(entry)) and files.read(path).text != entry["text"]:  # noqa: PTH113
            return f"{entry['name']} has changed"
    for entry in described["folders"]:
        now = {member.name for member in members(place(entry))}
        if not now.isdisjoint(entry["members"]):
            for name in sorted(now.symmetric_difference(entry["members"])):
                return f"{name} has been {'added' if name in now else 'removed'}"
    return None


def library(sources: Sequence[Source], described: Mapping[str, Any]) -> Library:
    if described["predicates"] is None:
        return _parsed(sources, described["runs"])
    return Library(_Unread(sources, described["runs"], described["predicates"]))


class _Unread(Program):
    """Ground rules and nothing else. Their theory is stored, so few queries need them parsed."""

    def __init__(self, sources: Sequence[Source], runs: _Runs, predicates: list[Any]) -> None:
        self._sources, self._runs = sources, runs
        self.asp, self.utilities = [], []
        self.ground, self.negated = True, frozenset()
        self.predicates = frozenset(map(tuple, predicates))

    @cached_property
    def rules(self) -> list[Rule]:  # type: ignore[override]
        return _parsed(self._sources, self._runs).program.rules


def _parsed(sources: Sequence[Source], runs: _Runs) -> Library:
    """Each run is so many statements of one source, which puts them as `use` did."""
    loader = Loader()
    statements = [(s for s in parse(source) if not isinstance(s, Use)) for source in sources]
    for number, length in runs:
        loader.statements += islice(statements[number], length)
    return loader.library()
