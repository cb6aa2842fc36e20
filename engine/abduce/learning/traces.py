"""The streams of events that are learnt from, and the labels in them."""

from __future__ import annotations

import csv
import io
import os
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from abduce import files
from abduce.errors import Error, suggest
from abduce.knowledge_base import KnowledgeBase
from abduce.recognition.events import Event, Record, as_term, lookup
from abduce.sources import check_events, event_files, read_events
from abduce.terms import Term, plain

Sources: TypeAlias = str | os.PathLike[str] | Iterable[Any]
Labels: TypeAlias = Mapping[str, str] | str | os.PathLike[str]  # or a table of them

TRUE = ("true", "yes", "1")
Progress: TypeAlias = "Callable[[str, Sequence[Trace]], Iterable[Trace]]"  # given a stage's name


class Truth(NamedTuple):
    """Events that labels give to one tactic.

    `single` ones are the steps of one occurrence, `steps` are those of any number, and `whole` ones
    are an episode that holds an occurrence somewhere.
    """

    tactic: str
    events: list[Event]
    kind: str

    @property
    def says_finished(self) -> bool:
        return any((_label(e, "finishes") or "").lower() in TRUE for e in self.events)


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    events: list[Event]
    label: str | None = None  # of each of its episodes

    @property
    def records(self) -> list[Record]:
        return [event.record for event in self.events]

    @cached_property
    def episodes(self) -> list[range]:
        """An event that names no period or episode is in that of the one before."""
        starts, where = [0], (None, None)
        for n, event in enumerate(self.events):
            here: Any = tuple(
                old if new is None else new
                for old, new in zip(where, (event.period, event.episode), strict=True)
            )
            starts += [n] if n and here != where else []
            where = here
        return [range(*ends) for ends in pairwise([*starts, len(self.events)])]

    @cached_property
    def truths(self) -> list[Truth]:
        groups: dict[tuple[str, str, Hashable], list[Event]] = {}
        for episode in self.episodes:
            acts = [event for n in episode if (event := self.events[n]).action]
            labels = [_label(event, "tactic") or self.label for event in acts]
            alike = len(set(labels)) == 1
            for event, label in zip(acts, labels, strict=True):
                if label is None:
                    continue
                key: tuple[str, Hashable] = "steps", episode
                if (number := _label(event, "occurrence")) is not None:
                    key = "single", (episode, number)
                elif alike:
                    key = "whole", episode
                groups.setdefault((label, *key), []).append(event)
        return [Truth(tactic, events, kind) for (tactic, kind, _), events in groups.items()]

    @cached_property
    def labelled(self) -> bool:
        """With a label for the whole, or with a `tactic` column, even an empty one."""
        return bool(self.truths) or any("tactic" in event.record for event in self.events)

    @cached_property
    def states(self) -> list[Event]:
        return [event for event in self.events if event.state]

    def episode_of(self, event: Event) -> range:
        return self.episodes[bisect_right(self.episodes, event.index, key=lambda e: e.start) - 1]

    def part(self, start: int, stop: int) -> Trace:
        events = [replace(event, index=n) for n, event in enumerate(self.events[start:stop])]
        return Trace(self.name, events, self.label)


def _label(event: Event, field: str) -> str | None:
    value: Term | None = as_term(lookup(event.record, field))
    return None if value is None else plain(value).strip() or None


def read_traces(kb: KnowledgeBase, sources: Sources, labels: Labels | None) -> list[Trace]:
    if not isinstance(kb, KnowledgeBase):
        raise Error(f"expected a knowledge base, not {kb!r:.60}", hint="`abduce.load` reads one")
    if isinstance(labels, str | os.PathLike):
        labels = _read_labels(Path(labels))
    if not kb.actions:
        raise Error("the knowledge base declares no action, so events say nothing about it")
    traces, left = [], {os.path.realpath(name): name for name in labels or ()}
    for name, records in _named(sources, list(labels or ())):
        check_events(kb.actions, records, name)
        events = []
        for n, record in enumerate(records):
            with naming(name, n, record):
                events.append(event := kb.index.reader.event(record, n))
                _check_label(_label(event, "tactic"), kb)
        label = labels[key] if labels and (key := left.pop(os.path.realpath(name), "")) else None
        with naming(name):
            _check_label(label, kb)
        traces.append(Trace(name, events, label))
    if not any(event.action for trace in traces for event in trace.events):
        raise Error("there are no events with an action")
    if labels and len(left) == len(labels):
        hint = f"the events are in {traces[0].name}; the labels are for {next(iter(labels))}"
        raise Error("no label is for any of these events", hint=hint)
    return traces


def _read_labels(path: Path) -> dict[str, str]:
    """A table of files, named from where it stands, and their tactics."""
    text = files.read(path).text
    header = text.partition("\n")[0]
    rows = csv.DictReader(io.StringIO(text), delimiter=max(",;\t", key=header.count))
    labels: dict[str, str] = {}
    try:
        for row in rows:
            name, tactic = ((lookup(row, column) or "").strip() for column in ("file", "tactic"))
            name = name and os.path.normpath(path.parent / name)
            if (name or tactic) and not (name and labels.setdefault(name, tactic) == tactic != ""):
                hint = "the columns are `file` and `tactic`, with a row for each file"
                raise Error(
                    f"{path}:{rows.line_num}: expected a file and its one tactic", hint=hint
                )
    except csv.Error as problem:
        raise Error(f"{path}:{rows.line_num}: {problem}") from None
    if not labels:
        raise Error(f"{path} has no labels", hint="give it the columns `file` and `tactic`")
    return labels


def _check_label(label: str | None, kb: KnowledgeBase) -> None:
    if label is not None and label not in kb.planner.roots:
        hint = suggest(label, kb.tactics, "leave it empty for an event that is no tactic's step")
        raise Error(f"the label `{label}` is not a tactic", hint=hint)


@contextmanager
def naming(name: str, n: int | None = None, record: Record | None = None) -> Iterator[None]:
    """An error inside says which trace it is about."""
    try:
        yield
    except Error as error:
        place = name if n is None else f"{name}: event {n + 1}"
        span = error.span or getattr(record, "span", None)
        raise Error(f"{place}: {error.message}", span, error.hint) from None


def _named(
    sources: Sources, labelled: list[str], name: str = "events"
) -> Iterator[tuple[str, list[Record]]]:
    if isinstance(sources, str | os.PathLike):
        paths = [path := Path(sources)]
        if path.is_dir():  # Labels say which of its files are meant.
            inside = [p for p in map(Path, labelled) if p.resolve().is_relative_to(path.resolve())]
            paths = inside or event_files(path)
        if not paths:
            raise Error(f"the folder {sources} has no files of events")
        yield from ((str(path), list(read_events(path))) for path in paths)
    elif isinstance(sources, Mapping):
        for key, source in sources.items():
            yield str(key), [record for _, records in _named(source, []) for record in records]
    elif any(hasattr(sources, mark) for mark in ("columns", "dataset_type", "__iter__")):
        framed = hasattr(sources, "columns") or hasattr(sources, "dataset_type")
        items: list[Any] = list(read_events(sources) if framed else sources)
        if all(isinstance(item, Mapping) for item in items):
            yield name, items
            return
        for n, item in enumerate(items, 1):
            yield from _named(item, labelled, f"trace {n}")
    else:
        raise Error(f"expected events, files of them, or a list of those, not {sources!r:.60}")


def listed(names: Iterable[str]) -> str:
    """The first few, for a note."""
    every = sorted(names)
    more = f" and {len(every) - 8:,} more" * (len(every) > 8)
    return ", ".join(f"`{name}`" for name in every[:8]) + more


def split(traces: Sequence[Trace], share: float) -> tuple[list[Trace], list[Trace]]:
    """Those to fit and those held out: whole traces if there are enough, or else their ends."""
    if not 0 <= share <= 0.5:
        raise Error(f"the share that is held out must be in 0..0.5, not {share:g}")
    kept: list[Trace] = []
    held: list[Trace] = []
    for n, trace in enumerate(traces):
        size = len(trace.events)
        if len(traces) * share >= 1:
            cut = 0 if int((n + 1) * share) > int(n * share) else size
        else:
            cut = size - int(size * share)
            if len(trace.episodes) > 1 or trace.truths:
                cut = next((e.start for e in trace.episodes if e.start >= cut), size)
        kept += [trace.part(0, cut) if cut < size else trace] if cut else []
        held += [trace.part(cut, size) if cut else trace] if cut < size else []
    return kept, held
