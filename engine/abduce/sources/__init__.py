"""Reading events: from files, from streams, and from other libraries' objects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from abduce import files
from abduce.errors import Error, Source, Span
from abduce.recognition.events import Record
from abduce.soccer import providers
from abduce.sources.atoms import atom_events
from abduce.sources.objects import json_events, starts_json
from abduce.sources.records import FORMATS
from abduce.sources.streams import stream_events
from abduce.sources.tables import header_of, table_events

__all__ = ["event_files", "events_in", "read_events", "stream_events"]

_OWN = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".rcg")  # Others may be anything at all.


def read_events(source: str | PathLike[str], *companions: str | PathLike[str]) -> Iterator[Record]:
    """The events in a file, as mappings. It may be gzipped.

    `companions` are the other files that a provider needs, if they are not found beside it.
    """
    return events_in(files.read(Path(source)), map(Path, companions))


def event_files(folder: Path) -> list[Path]:
    """The files under a folder that `read_events` takes, without those that it reads with them."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
        and _holds_play(path)
    ]


def _holds_play(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if not name.endswith((*_OWN, ".xml", ".txt", ".dat", ".ball")):
        return False
    try:
        head = files.head(path)
    except Error:
        return True  # Whoever reads it will say what is wrong.
    if name.endswith(_OWN):
        return not providers.companion_of(head)
    return providers.provider_of(head) is not None


def events_in(source: Source, companions: Iterable[Path] = ()) -> Iterator[Record]:
    if provider := providers.provider_of(source.text[: files.HEAD]):
        from abduce.soccer.datasets import dataset_events

        return iter(dataset_events(providers.load(provider, source, list(companions))))
    if companion := providers.companion_of(source.text[: files.HEAD]):
        provider, part = companion
        message = f"{source.name} holds the {part.title} of a {provider.name} match, not its play"
        raise Error(message, hint="name the file of events or positions; this one is read with it")
    name = source.name.lower().removesuffix(".gz")
    named = name.endswith((".csv", ".tsv"))
    if not named and starts_json(source.text):
        return json_events(source)
    if header := header_of(source, named):
        return table_events(source, header)
    if named:
        hint = "name the columns in a header row: action, time, team, and the action's parameters"
        raise Error("this table has no column called `action`", Span(source, 0, 1), hint)
    if name.endswith((".json", ".jsonl")) and source.text.strip():
        raise Error("this is not JSON", Span(source, 0, 1), FORMATS)
    return atom_events(source)
