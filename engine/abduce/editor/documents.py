"""A file as it stands in an editor, with the knowledge base that it belongs to."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from abduce.authoring.checking import Inspection
from abduce.authoring.problems import Problem
from abduce.authoring.reading import read
from abduce.errors import Error, Source, Span
from abduce.language.loader import members
from abduce.language.syntax import Library, Use
from abduce.logic.budget import Budget

PATIENCE = Budget(seconds=2, size=500_000)  # for grounding, while somebody types
LARGEST_FOLDER = 1_000_000  # bytes; a larger one is not read for the sake of one file


class Document:
    """A snapshot. `unsaved` holds the text of every open file, this one too, by real path."""

    def __init__(self, path: Path, unsaved: Mapping[Path, str]) -> None:
        self.path, self._unsaved = path, unsaved
        self._alone = Inspection(path, unsaved, PATIENCE)
        self.source: Source = self._alone.sources[path]
        self._reading = read(self.source.name, self.source.text)
        self.uses = [s for s in self._reading.statements if isinstance(s, Use)]

    @cached_property
    def _folder(self) -> Inspection | None:
        """A folder is a knowledge base too, so a file may lean on those beside it."""
        siblings = members(self.path.parent)
        with suppress(Error, OSError):
            small = sum(path.stat().st_size for path in siblings) <= LARGEST_FOLDER
            if small and self.path in siblings and {*siblings} - self._alone.sources.keys():
                return Inspection(self.path.parent, self._unsaved, PATIENCE)
        return None

    @cached_property
    def _leans(self) -> bool:
        """A file that names the files it needs must name them all."""
        return all(use.bundled for use in self.uses)

    @cached_property
    def problems(self) -> list[Problem]:
        """Those that it has both alone and in its folder, and the first error in what it uses."""
        found = self._alone.problems()
        own = [p for p in found if p.span.source.name == self.source.name]
        certain = {error.span for error in self._reading.errors}
        doubtful = [
            p for p in own if p.span not in certain and (self._leans or p.severity == "warning")
        ]
        if doubtful and self._folder:
            there = {(p.span, p.code) for p in self._folder.problems()}
            own = [p for p in own if p not in doubtful or (p.span, p.code) in there]
        for problem in found:
            if problem.severity == "error" and problem.span.source.name != self.source.name:
                message = f"{problem.span.place}: {problem.message}"
                return [Problem("error", message, self.uses[0].span), *own]
        return own

    @property
    def libraries(self) -> list[Library]:
        """Where to look a name up, in order."""
        folder = self._folder if self._leans else None
        return [inspection.loaded for inspection in (self._alone, folder) if inspection]

    def path_of(self, span: Span) -> Path:
        sources = (item for library in self.libraries for item in library.sources.items())
        return next(
            (path for path, source in sources if source.name == span.source.name), self.path
        )

    @cached_property
    def statements(self) -> list[Span]:
        """In order, the half-written ones too."""
        spans = {
            *(statement.span for statement in self._reading.statements),
            *self._reading.skipped,
        }
        return sorted(spans, key=lambda span: span.start)

    def statement_at(self, offset: int) -> Span:
        around = (span for span in reversed(self.statements) if span.start <= offset <= span.end)
        return next(around, Span(self.source, offset, offset))
