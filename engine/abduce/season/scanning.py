"""From files and folders to a season."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from abduce.errors import Error
from abduce.knowledge_base import KnowledgeBase, load
from abduce.recognition.events import Record
from abduce.season.matches import Scanned, Wanted
from abduce.season.names import tactic_meant
from abduce.season.results import Names, Season, listed
from abduce.season.workers import Source, scan_all
from abduce.sources import event_files

File: TypeAlias = str | os.PathLike[str]
Given: TypeAlias = File | tuple[str, Iterable[Record]]


def _warn(file: str, cause: str) -> None:
    warnings.warn(f"skipped {file}: {cause}", stacklevel=3)


def scan(
    kb: KnowledgeBase | File,
    matches: File | Iterable[Given],
    *,
    team: Names = (),
    player: Names = (),
    tactic: Names = (),
    min_belief: float = 0.5,
    unfinished: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    on_skip: Callable[[str, str], None] = _warn,
) -> Season:
    """The tactics in some matches: files, folders, or pairs of a name and events.

    A match that cannot be read goes to `on_skip` with the cause. If none can, that is an error.
    """
    kb = kb if isinstance(kb, KnowledgeBase) else load(kb)
    if not 0 <= min_belief <= 1:
        raise Error(f"the belief {min_belief:g} is outside 0..1")
    if jobs is not None and jobs < 1:
        raise Error(f"`jobs` must be a whole number above 0, not {jobs!r}")
    tactics = [tactic_meant(typed, kb.tactics) for typed in listed(tactic)] or kb.tactics
    wanted = Wanted(frozenset(tactics), listed(team), min_belief, unfinished)
    sources = _sources([matches] if isinstance(matches, str | os.PathLike) else matches)

    scanned: dict[str, Scanned] = {}
    skipped: dict[str, str] = {}
    with closing(scan_all(kb, sources, wanted, jobs, scheduler)) as results:
        for name, result in _with_bar(results, len(sources)) if progress else results:
            if isinstance(result, str) and len(sources) == 1:
                raise Error(result)
            if isinstance(result, str):
                skipped[name] = result
            elif not result.match.events and len(sources) > 1:  # such as a download that failed
                skipped[name] = "it holds no events"
            else:
                scanned[name] = result
    skipped = {name: skipped[name] for name in sources if name in skipped}
    for name, cause in skipped.items():
        on_skip(name, cause)
    if not scanned:
        raise Error(f"none of the {len(sources):,} files could be scanned")

    done = [scanned[name] for name in sources if name in scanned]
    found = [occurrence for each in done for occurrence in each.found]
    season = Season(
        occurrences=tuple(o for o in found if o.belief >= min_belief),
        doubtful=tuple(o for o in found if o.belief < min_belief),
        matches=tuple(each.match for each in done),
        skipped=skipped,
        tactics={name: _about(kb, name) for name in tactics},
        min_belief=min_belief,
    )
    return season.select(team=team, player=player)


def _sources(given: Iterable[Given]) -> dict[str, Source]:
    """By name. A file counts once, however often and by whatever path it is given."""
    sources: dict[str, Source] = {}
    seen: set[str] = set()
    for item in given:
        if isinstance(item, str | os.PathLike):
            for path in files_at(Path(item)):
                if (real := os.path.realpath(path)) not in seen:
                    seen.add(real)
                    sources[str(path)] = path
        elif not (isinstance(item, tuple) and len(item) == 2):
            hint = 'events go with a name, as in [("final", events)]'
            raise Error(f"expected a file or a folder, not {item!r:.60}", hint=hint)
        elif str(item[0]) in sources:
            raise Error(f"two matches are called {item[0]}")
        else:
            sources[str(item[0])] = list(item[1])
    if not sources:
        raise Error("there are no matches to scan")
    return sources


def files_at(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112  Unlike Path's, it takes a name that is too long.
        return [path]
    if not (found := event_files(path)):
        raise Error(f"the folder {path} has no files of events")
    return found


def _with_bar(
    results: Iterator[tuple[str, Scanned | str]], total: int
) -> Iterator[tuple[str, Scanned | str]]:
    from tqdm.auto import tqdm

    with tqdm(results, total=total, unit="match", leave=False, smoothing=0) as bar:
        yield from bar


def _about(kb: KnowledgeBase, tactic: str) -> str:
    """The first paragraph of the comment just above its definition."""
    span = kb.library.definitions[tactic][0].span
    comment: list[str] = []
    for line in reversed(span.source.text[: span.start].split("\n")[:-1]):
        if not line.lstrip().startswith("%"):
            break
        words = line.strip().lstrip("%").split()
        comment = words + comment if words else []
    return " ".join(comment)
