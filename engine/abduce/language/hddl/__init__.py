"""HDDL, the language of hierarchical planning, as .tac text."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from abduce import files
from abduce.language.hddl.domain import Domain
from abduce.language.hddl.forms import Note
from abduce.language.hddl.goals import named, topmost, usable
from abduce.language.hddl.writing import write


@dataclass(frozen=True, slots=True)
class Imported:
    text: str
    goals: tuple[str, ...]  # the tasks that became tactics
    notes: tuple[Note, ...]  # what was left out or changed, in the order of the files


def import_hddl(
    domain: str | os.PathLike[str],
    problem: str | os.PathLike[str] | None = None,
    goals: Sequence[str] = (),
) -> Imported:
    """Without `goals`, the tasks at the top of the hierarchy become the tactics."""
    source = files.read(Path(domain))
    read = Domain(source, None if problem is None else files.read(Path(problem)))
    ways = usable(read)
    goals = [goals] if isinstance(goals, str) else goals
    tactics = dict.fromkeys(named(goals, read, ways) if goals else topmost(read, ways))
    notes = sorted(read.notes, key=lambda note: (note.span.source is not source, note.span.start))
    return Imported(write(read, ways, tactics), tuple(tactics), tuple(notes))
