"""Writing fitted numbers as a .tac file, and loading a knowledge base without that file's."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from abduce import files
from abduce.errors import Error, Span
from abduce.knowledge_base import KnowledgeBase
from abduce.language.adjustments import Numbers, Place, Setting, settings
from abduce.language.builder import Statement
from abduce.language.loader import BUNDLED, Loader, locate, members
from abduce.language.parser import parse
from abduce.language.syntax import Block, Library, Use
from abduce.terms import text

HEADING = "% Written by `abduce fit`"


class Change(NamedTuple):
    """One number. `subject` is an effect's state, a condition, or an alternative's position."""

    owner: str
    key: str
    subject: str
    before: float
    after: float
    trials: float  # how many cases it rests on


def changes(
    library: Library, first: Numbers, numbers: Numbers, trials: Mapping[Place, float]
) -> Iterator[Change]:
    for setting in settings(library):
        owner, key, subject, _ = setting
        for n, place in enumerate(setting.places[: 1 if key == "utility" else None], 1):
            if numbers.get(place, first[place]) != first[place]:
                subject = str(n) if key in ("weights", "either") else subject
                yield Change(owner, key, subject, first[place], numbers[place], trials[place])


def blocks(library: Library, first: Numbers, numbers: Numbers) -> Iterator[str]:
    """Entries that look alike are told apart by their order, so all of them or none are written."""
    for owner, group in groupby(settings(library), lambda s: (s.owner, s.key == "utility")):
        owned = list(group)
        fitted = {
            setting[1:3] for setting in owned if not numbers.keys().isdisjoint(setting.places)
        }
        entries = [
            _entry(setting, [numbers.get(place, first[place]) for place in setting.places])
            for setting in owned
            if setting[1:3] in fitted
        ]
        head = owner[0] if owner[1] else text(owner[0])
        if len(line := f"adjust {head} {{ {' '.join(entries)} }}") <= 80 and entries:
            yield line
        elif entries:
            yield "\n".join([f"adjust {head} {{", *(f"  {entry}" for entry in entries), "}"])


def _entry(setting: Setting, values: Sequence[float]) -> str:
    figures = [f"{value:.12g}" for value in values]
    if setting.key == "effect":
        return f"effect {figures[0]}::{setting.subject}."
    if setting.key == "stray":
        condition = re.sub(r"^where\s*([\d.eE+-]+\s*::\s*)?", "", setting.spans[0].text)
        return f"stray {figures[0]} when {condition}"
    return f"{setting.key} {', '.join(figures[:1] if setting.key == 'utility' else figures)}."


def uses(library: Library, path: Path | None) -> Iterator[str]:
    """Each file by name: a file cannot use the folder that it is in."""
    if {action.span.source for action in library.actions.values()} - {*library.sources.values()}:
        hint = "load it from a file, or add the fit's `adjustments` to its text"
        raise Error("the knowledge base was loaded from text, so no file can use it", hint=hint)
    target = path.resolve() if path else Path.cwd() / "-"
    bundled, lines = BUNDLED.resolve(), []
    for source in (source for source in library.sources if source != target):
        if source.parent.parent == bundled and source.parent != target.parent:
            whole = all(member in library.sources for member in members(source.parent))
            lines.append(f"use {source.parent.name}{'' if whole else '.' + source.stem}.")
        else:
            lines.append(f'use "{Path(os.path.relpath(source, target.parent)).as_posix()}".')
    return iter(dict.fromkeys(lines))


def check_target(path: Path) -> None:
    """Only an overlay that was fitted may be replaced."""
    if not (path.is_file() and path.stat().st_size):
        return
    with suppress(Error):
        source = files.read(path)
        if HEADING in source.text and all(isinstance(s, Use) or _adjusts(s) for s in parse(source)):
            return
    raise Error(f"{path} holds more than fitted numbers", hint="write to another file")


def _adjusts(statement: Statement) -> bool:
    return isinstance(statement, Block) and statement.kind == "adjust"


class _Base(Loader):
    """Passes over the numbers in one file."""

    def __init__(self, overlay: Path, whole: bool) -> None:
        super().__init__()
        self._overlay, self._whole = overlay, whole

    def include(self, path: Path, cited_at: Span | None) -> None:
        if path.resolve() != self._overlay:
            super().include(path, cited_at)
        elif not self._whole:
            super().include(path, cited_at)
            own = self.sources[self._overlay]
            self.statements = [
                s for s in self.statements if not (_adjusts(s) and s.span.source is own)
            ]


def load_base(target: str, overlay: Path) -> KnowledgeBase:
    """Without the numbers of the overlay that is to be replaced, which may no longer suit it."""
    start, real = locate(target), overlay.resolve()
    # As one file of a folder it adds nothing else, and may use files that are gone.
    loader = _Base(real, whole=start.resolve() == real.parent)
    loader.include(start, None)
    return KnowledgeBase(loader.library())
