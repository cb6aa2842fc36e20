"""Reading events: from files, from streams, and from other libraries' objects."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from abduce import files
from abduce.errors import Error, Source, Span
from abduce.recognition.events import Record
from abduce.soccer import providers
from abduce.sources import tables
from abduce.sources.atoms import atom_events
from abduce.sources.checks import check_events, rescaled
from abduce.sources.objects import json_events, starts_json
from abduce.sources.records import FORMATS
from abduce.sources.streams import stream_events

if TYPE_CHECKING:
    from abduce.soccer.tracking.frames import Frame

__all__ = [
    "Reading",
    "check_events",
    "event_files",
    "events_in",
    "read_events",
    "read_source",
    "stream_events",
]

MOST_EVENTS = 2_000_000  # three seasons of a league

_OWN = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".rcg")  # Others may be anything at all.


class Reading(NamedTuple):
    """What a source cannot say for itself; see `read_events`."""

    companions: Sequence[str | os.PathLike[str]] = ()
    pitch: Sequence[float] | None = None
    thresholds: Mapping[str, float] = {}


def read_events(
    source: str | os.PathLike[str] | Any,
    *companions: str | os.PathLike[str],
    pitch: Sequence[float] | None = None,
    **thresholds: float,
) -> Iterator[Record]:
    """The events in a file, a kloppy dataset, or a pandas or polars frame, as mappings.

    Positions become the actions that they show. `companions` are the other files that a provider
    needs, if they are not found beside the first. `pitch` is the length and width in the units of
    a table's coordinates. Other keywords set the thresholds for positions.
    """
    reading = Reading(companions, pitch, thresholds)
    if isinstance(source, str | os.PathLike):
        return events_in(read_source(source), reading)
    if hasattr(source, "dataset_type"):
        return _dataset_events(source, "a kloppy dataset", _without_companions(reading))
    if hasattr(source, "collect_schema") or hasattr(source, "columns"):
        return _data_frame_events(source, _without_companions(reading))
    hint = "it takes a path, a kloppy dataset, or a pandas or polars frame"
    raise Error(f"cannot read events from {source!r:.60}", hint=hint)


def events_in(source: Source, reading: Reading = Reading()) -> Iterator[Record]:  # noqa: B008
    head = source.text[: files.HEAD]
    if provider := providers.provider_of(head):
        dataset = providers.load(provider, source, list(map(Path, reading.companions)))
        return _dataset_events(dataset, source.name, reading)
    if companion := providers.companion_of(head):
        provider, part = companion
        message = f"{source.name} holds the {part.title} of a {provider.name} match, not its play"
        raise Error(message, hint="name the file of events or positions; this one is read with it")
    _without_companions(reading)
    if providers.is_robocup_log(head):
        from abduce.soccer.robocup import log_frames

        return _tracked(log_frames(source), _without_pitch(reading, source.name))
    name = source.name.lower().removesuffix(".gz")
    named = name.endswith((".csv", ".tsv"))
    if not named and starts_json(head):
        return _as_written(json_events(source), source.name, reading)
    if header := tables.header_of(source, named):
        return _table_events(source, header, reading)
    start = Span(source, 0, 1)
    if named:
        hint = (
            "name the columns in a header row: action, time, team and the action's parameters, "
            f"or for positions {', '.join(tables.POSITIONS)}"
        )
        raise Error("this table has no column called `action`", start, hint)
    if head.lstrip().startswith("<"):
        raise Error("this XML is no provider's events or positions", start, FORMATS)
    if name.endswith((".json", ".jsonl")) and head.strip():
        raise Error("this is not JSON", start, FORMATS)
    return _as_written(atom_events(source), source.name, reading)


def event_files(folder: Path) -> list[Path]:
    """The files under a folder that `read_events` takes, without those that it reads with them."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
        and _holds_play(path)
    ]


def read_source(name: str | os.PathLike[str]) -> Source:
    """An old RoboCup log is binary, and saving it again as UTF-8 would not help."""
    path = Path(name)
    if (
        ".rcg" in path.suffixes
        and path.is_file()
        and not providers.is_robocup_log(files.head(path))
    ):
        raise Error(f"{path} is not a game log: {providers.ROBOCUP_VERSIONS}")
    return files.read(path)


def _holds_play(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if not name.endswith((*_OWN, ".xml", ".txt", ".dat", ".ball")):
        return False
    try:
        head = files.head(path)
    except Error:
        return True  # Whoever reads it will say what is wrong.
    if provider := providers.provider_of(head):
        return providers.comes_first(provider, path)
    return name.endswith(_OWN) and not providers.companion_of(head)


def _table_events(source: Source, header: tables.Header, reading: Reading) -> Iterator[Record]:
    if not tables.holds_positions(header.names):
        if source.text.count("\n") > MOST_EVENTS:
            raise _too_many(source.name)
        return _as_written(tables.table_events(source, header), source.name, reading)
    from abduce.sources.positions import Positions

    def locate(row: int) -> Span:
        return next(islice(tables.rows_of(source, header), row, None))[1]

    blocks = tables.blocks_of(source, header)
    positions = Positions(blocks, source.name, locate, header.delimiter != ",")
    return _tracked(positions.frames(reading.pitch), reading)


def _data_frame_events(frame: Any, reading: Reading) -> Iterator[Record]:
    from abduce.sources.data_frames import columns_of, frame_events
    from abduce.sources.positions import Positions

    columns, name = columns_of(frame), "the data frame"
    if tables.holds_positions(columns):
        return _tracked(Positions([columns], name).frames(reading.pitch), reading)
    return _as_written(frame_events(columns), name, reading)


def _dataset_events(dataset: Any, name: str, reading: Reading) -> Iterator[Record]:
    from abduce.soccer.datasets import dataset_events, dataset_frames

    reading = _without_pitch(reading, name)
    if dataset.dataset_type.name == "TRACKING":
        return _tracked(dataset_frames(dataset), reading)
    if dataset.dataset_type.name != "EVENT":
        raise Error(f"{name} holds neither events nor positions")
    return _as_written(iter(dataset_events(dataset)), name, reading)


def _tracked(frames: Iterable[Frame], reading: Reading) -> Iterator[Record]:
    from abduce.soccer.tracking.frames import Thresholds
    from abduce.soccer.tracking.tracker import events_of

    return events_of(frames, Thresholds.of(reading.thresholds))


def _as_written(events: Iterator[Record], name: str, reading: Reading) -> Iterator[Record]:
    for threshold in reading.thresholds:
        raise Error(f"`{threshold}` has no use here: {name} holds events, not positions")
    events = _limited(events, name)
    return events if reading.pitch is None else rescaled(list(events), name, reading.pitch)


def _limited(events: Iterator[Record], name: str) -> Iterator[Record]:
    yield from islice(events, MOST_EVENTS)
    if next(events, None) is not None:
        raise _too_many(name)


def _too_many(name: str) -> Error:
    return Error(f"{name} holds more than {MOST_EVENTS:,} events", hint="split the file")


def _without_companions(reading: Reading) -> Reading:
    for path in reading.companions:
        raise Error(f"{path} has no use here: only a provider's file is read with others")
    return reading


def _without_pitch(reading: Reading, name: str) -> Reading:
    if reading.pitch is not None:
        raise Error(f"`pitch` has no use here: {name} tells its own")
    return reading
