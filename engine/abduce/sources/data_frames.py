"""pandas and polars frames, which are known by their methods, so that neither is imported."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from abduce.errors import Error
from abduce.recognition.events import Located
from abduce.sources.atoms import arguments
from abduce.sources.records import column, record
from abduce.terms import number


def columns_of(frame: Any) -> dict[str, list[Any]]:
    """Plain Python values, with None for whatever is missing."""
    if hasattr(frame, "collect_schema"):
        frame = frame.lazy().collect()
    elif any(frame.index.names):  # pandas, with `time` perhaps as its index
        frame = frame.reset_index(allow_duplicates=True)
    names = list(map(column, frame.columns))
    for name in (name for name in names if names.count(name) > 1):
        raise Error(f"two columns of the data frame are called `{name}`")
    return {name: _values(frame[title]) for name, title in zip(names, frame.columns, strict=True)}


def frame_events(columns: dict[str, list[Any]]) -> Iterator[Located]:
    if "action" not in columns and "state" not in columns:
        hint = f"it has: {', '.join(columns)}"
        if "event_type" in columns or "ball_x" in columns:
            hint = "if it came from kloppy, pass the dataset itself"
        raise Error("this data frame has no column called `action`", hint=hint)
    for row in zip(*columns.values(), strict=True):
        fields = {name: cell for name, cell in zip(columns, row, strict=True) if cell is not None}
        if fields.get("args") and isinstance(fields["args"], str):
            fields["args"] = arguments(fields["args"], None)
        if fields:
            yield record(fields, None)


def _values(series: Any) -> list[Any]:
    if hasattr(series, "notna"):
        series = series.astype(object).where(series.notna(), None)
    return list(map(_plain, series.to_list()))


def _plain(value: Any) -> Any:
    if isinstance(value, float):  # pandas turns whole numbers into these beside a missing one.
        return None if value != value else number(float(value))
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value.tolist() if hasattr(value, "tolist") else value
