"""Occurrences and their summaries as flat tables: for data frames, CSV and JSON Lines."""

from __future__ import annotations

import csv
import io
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import Any

from abduce import files
from abduce.errors import Error
from abduce.season.occurrences import Match, Occurrence, id_of
from abduce.soccer.pitch_layout import strokes

GROUPS = {"team": ("team",), "player": ("team", "player"), "match": ("file", "team"), "tactic": ()}

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


@dataclass(frozen=True, slots=True)
class Table:
    columns: Mapping[str, type]
    rows: Sequence[tuple[Any, ...]]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def to_pandas(self) -> Any:
        frame = _installed("pandas").DataFrame(self.rows, columns=list(self.columns))
        return frame.astype({name: kind for name, kind in self.columns.items() if kind is not str})

    def to_polars(self) -> Any:
        return _installed("polars").DataFrame(self.rows, schema=dict(self.columns), orient="row")

    def to_csv(self) -> str:
        """Text is quoted, and an apostrophe keeps a spreadsheet from taking it for a formula."""
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(self.columns)
        writer.writerows(map(_cell, row) for row in self.rows)
        return text.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """As CSV or JSON Lines, by the suffix."""
        match Path(path).suffix.lower():
            case ".csv":
                write(path, ["\ufeff", self.to_csv()])  # Without the mark, Excel garbles accents.
            case ".jsonl":
                write(path, json_lines(self))
            case _:
                hint = "end its name in .csv or .jsonl"
                raise Error(f"cannot write a table to {path}", hint=hint)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _installed(package: str) -> Any:
    try:
        return import_module(package)
    except ModuleNotFoundError:
        hint = f"run: pip install {package}"
        raise Error(f"this needs {package}, which is not installed", hint=hint) from None


def json_lines(values: Iterable[Any]) -> Iterator[str]:
    return (json.dumps(value, default=str) + "\n" for value in values)


def write(path: str | os.PathLike[str], text: Iterable[str]) -> None:
    with (
        files.written(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(text)


def occurrences(found: Sequence[Occurrence], matches: Iterable[Match]) -> Table:
    # Periods are numbers in soccer, and may be anything elsewhere.
    period = int if all(re.fullmatch(r"\d{1,9}", id_of(o.period)) for o in found) else str
    names = {match.file: match.name for match in matches}
    columns: dict[str, type] = {
        **dict.fromkeys(("file", "match", "team", "team_name", "tactic"), str),
        "period": period,
        **dict.fromkeys(("start", "end", "belief", "eu"), float),
        **dict.fromkeys(("args", "roles", "outcome"), str),
        "complete": bool,
        "assumed": int,
        **dict.fromkeys(("x", "y", "end_x", "end_y"), float),
    }
    rows = [
        (
            *(o.file, names[o.file], id_of(o.team), o.team_name, o.tactic),
            *(period(id_of(o.period)), o.start, o.end, o.belief, o.eu),
            "; ".join(arg or "_" for arg in o.args),
            "; ".join(map(o.name_of, o.args)),
            o.outcome,
            o.complete,
            sum(step.status == "assumed" for step in o.steps),
            *_ends(o),
        )
        for o in found
    ]
    return Table(columns, rows)


def _ends(occurrence: Occurrence) -> tuple[float | None, ...]:
    """The first and the last place in which it was observed."""
    seen = (stroke for stroke in strokes(occurrence) if stroke.status == "observed")
    if not (points := [point for stroke in seen for _, point in stroke.places()]):
        return (None,) * 4
    return points[0].real, points[0].imag, points[-1].real, points[-1].imag


def summary(found: Iterable[Occurrence], matches: Iterable[Match], by: str) -> Table:
    if by not in GROUPS:
        raise Error(f"there is no summary by `{by}`", hint=f"use {', '.join(GROUPS)}")

    def keys(file: str, team: str, players: Iterable[str]) -> set[tuple[str, ...]]:
        rows = ({"file": file, "team": team, "player": player} for player in players)
        return {tuple(row[column] for column in GROUPS[by]) for row in rows}

    played: Counter[tuple[str, ...]] = Counter()
    for match in matches:
        squads = ((team.name, [p.name for p in squad]) for team, squad in match.players.items())
        played.update(set().union(*(keys(match.file, t, ["", *squad]) for t, squad in squads)))
    groups = defaultdict(list)
    for o in (o for o in found if o.complete):
        players = [player.name for player in o.players] if by == "player" else [""]
        for key in keys(o.file, o.team_name, players):
            groups[key, o.tactic].append(o)
    rows = [
        (
            *key,
            tactic,
            len(group),
            len(group) / (played[key] or len({o.file for o in group})),
            sum(o.outcome is not None for o in group),
            sum(o.outcome == "goal" for o in group),
            fmean(o.belief for o in group),
            fmean(o.eu for o in group),
        )
        for (key, tactic), group in sorted(
            groups.items(), key=lambda entry: (entry[0][0], -len(entry[1]), entry[0][1])
        )
    ]
    figures = {"count": int, "per_match": float, "to_shot": int, "to_goal": int}
    texts: dict[str, type] = dict.fromkeys((*GROUPS[by], "tactic"), str)
    return Table(texts | figures | {"belief": float, "eu": float}, rows)
