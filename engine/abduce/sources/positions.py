"""The plain tracking table: a row for each player, and one for the ball, at each time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from abduce.errors import Error, Span
from abduce.soccer.geometry import scale_for
from abduce.soccer.tracking.frames import Frame, Player
from abduce.sources.records import seconds, value_of

Column = np.ndarray[Any, Any]

_TRUTH = {"yes": 1, "no": 0, "alive": 1, "dead": 0}
_HUGE = 1e15
_OFFICIALS = ("referee", "referees", "ref", "official", "officials")
_NUMBERS = ("time", "x", "y", "z", "in_play")
_LABELS = ("period", "team", "player", "team_name", "player_name")

# In place of a player's number. The ball's is the lowest, so that it sorts first.
_BALL, _UNKNOWN, _NOBODY = -3, -2, -1


class _Memo(dict[Any, Any]):
    """Cells repeat so often that each distinct one is worth converting only once."""

    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self._convert = convert

    def __missing__(self, cell: Any) -> Any:
        value = self[cell] = self._convert(cell)
        return value

    def column(self, cells: Iterable[Any], kind: type) -> Column:
        return np.fromiter(map(self.__getitem__, cells), kind)


class Positions:
    """`locate` gives the place of a row, by its number from 0."""

    def __init__(
        self,
        blocks: Iterable[Mapping[str, Sequence[Any]]],
        name: str,
        locate: Callable[[int], Span | None] = lambda row: None,
        decimal_comma: bool = False,
    ) -> None:
        self._name, self._locate, self._decimal_comma = name, locate, decimal_comma
        self._periods: dict[Any, int] = {}
        self._players: dict[tuple[Any, Any], int] = {}
        self._people: list[Player] = []
        parts: dict[str, list[Column]] = {name: [] for name in (*_NUMBERS, "period", "who")}
        periods, people = _Memo(self._period), _Memo(self._person)
        rows = 0
        for block in blocks:
            empty = [None] * len(block["time"])
            for column in _NUMBERS:
                parts[column].append(self._numbers(column, block.get(column, empty), rows))
            period, *who = (block.get(label, empty) for label in _LABELS)
            parts["period"].append(periods.column(period, np.int32))
            parts["who"].append(people.column(zip(*who, strict=True), np.int32))
            rows += len(empty)
        self._columns = {
            name: np.concatenate(parts.pop(name) or [np.empty(0)]) for name in list(parts)
        }

    def frames(self, pitch: Sequence[float] | None) -> Iterator[Frame]:
        c: dict[str, Column] = self._columns
        seen = ~np.isnan(c["x"] + c["y"])
        for column, lacking in ("time", np.isnan(c["time"])), ("team", c["who"] == _NOBODY):
            for row in np.flatnonzero(seen & lacking)[:1]:
                raise self._error(f"this position has no `{column}`", row)
        rows = np.flatnonzero(~np.isnan(c["time"]) & (c["who"] != _NOBODY))
        rows = rows[np.lexsort((c["who"][rows], c["time"][rows], self._ranks()[rows]))]
        c = {name: column[rows] for name, column in c.items()}
        begins = np.r_[True, (np.diff(c["time"]) != 0) | (np.diff(c["period"]) != 0)]
        self._check(c, rows, begins)
        seen = seen[rows]
        sample = np.flatnonzero(seen & (c["in_play"] != 0))[:: 1 + len(rows) // 10_000]
        xs, ys = c["x"][sample].tolist(), c["y"][sample].tolist()
        places = scale_for(self._name, xs, ys, pitch, crowd=len(self._people) >= 10).place(
            c["x"], c["y"]
        )

        periods, people = list(self._periods), np.fromiter(self._people, object)
        known = seen & (c["who"] >= 0)
        everyone, at = people[c["who"][known]], places[known]
        starts = np.flatnonzero(begins)  # The ball sorts first in its frame.
        has_ball = (c["who"][starts] == _BALL) & seen[starts]
        in_play = np.fmin.reduceat(c["in_play"], starts)
        for period, time, ball, height, live, (start, end) in zip(
            c["period"][starts].tolist(),
            c["time"][starts].tolist(),
            np.where(has_ball, places[starts], np.array(None)).tolist(),
            np.where(has_ball, np.fmax(c["z"][starts], 0), 0).tolist(),
            np.where(np.isnan(in_play), np.array(None), in_play > 0).tolist(),
            pairwise(np.r_[0, np.cumsum(np.add.reduceat(known, starts))].tolist()),
            strict=True,
        ):
            players = dict(zip(everyone[start:end].tolist(), at[start:end].tolist(), strict=True))
            yield Frame(periods[period], time, players, ball, height, live)

    def _check(self, c: dict[str, Column], rows: Column, begins: Column) -> None:
        ball = (c["who"] == _BALL) & ~np.isnan(c["x"] + c["y"])
        if not ball.any():
            hint = "the ball's rows have the team `ball`; events need a column `action`"
            raise Error(f"{self._name} has no position of the ball", hint=hint)
        teams = list(dict.fromkeys(str(person.team) for person in self._people))
        if not teams:
            raise Error(f"{self._name} names no `player`")
        if len(teams) > 2:
            raise Error(f"{self._name} has more than two teams: {', '.join(teams[:5])}")
        twice = np.flatnonzero(~begins[1:] & (np.diff(c["who"]) == 0) & (c["who"][1:] != _UNKNOWN))
        for n in twice:
            if abs(c["x"][n] - c["x"][n + 1]) + abs(c["y"][n] - c["y"][n + 1]) > 0:
                hint = "if times start again in each half, add a column `period`"
                raise self._error("this is a second position for the same time", rows[n + 1], hint)
        steps = np.diff(c["time"][begins])
        if len(steps) and (step := np.median(steps)) > 0.5:
            hint = "`time` is in seconds, and it takes two frames a second to see a pass"
            raise Error(f"the frames in {self._name} are {step:g} s apart", hint=hint)
        heights = c["z"][ball & ~np.isnan(c["z"])]
        if len(heights) and (height := np.median(heights)) > 3:
            message = f"the ball in {self._name} is usually {height:g} m off the ground"
            raise Error(message, hint="`z` is in metres; leave it out if it is not known")

    def _ranks(self) -> Column:
        """Periods come in the order of their numbers, or else in the order of the file."""
        numbered = all(isinstance(period, int | float) for period in self._periods)
        order = list(self._periods) if numbered else range(len(self._periods))
        return np.take(np.array(order), self._columns["period"].astype(int))

    def _value(self, cell: Any) -> Any:
        return value_of(cell, self._decimal_comma) if isinstance(cell, str) else cell

    def _label(self, cell: Any) -> Any:
        """pandas writes player 7 as 7.0, because the ball's cell in that column is empty."""
        value = self._value(cell)
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def _period(self, cell: Any) -> int:
        period = self._label(cell)
        return self._periods.setdefault(1 if period is None else period, len(self._periods))

    def _person(self, cells: tuple[Any, ...]) -> int:
        team, player, *names = map(self._label, cells)
        if team is None or str(team).lower() == "ball":
            return _BALL if "ball" in (str(team).lower(), str(player).lower()) else _NOBODY
        if player is None or str(team).lower() in _OFFICIALS:
            return _UNKNOWN
        if (team, player) not in self._players:
            self._players[team, player] = len(self._people)
            self._people.append(Player(team, player, *(n and str(n) for n in names)))
        return self._players[team, player]

    def _numbers(self, column: str, cells: Sequence[Any], first_row: int) -> Column:
        def number(cell: Any) -> float:
            value = self._value(cell)
            if isinstance(value, str):
                value = _TRUTH.get(value.lower(), value) if column == "in_play" else seconds(value)
            with suppress(TypeError, ValueError, OverflowError):
                if not abs(result := math.nan if value is None else float(value)) > _HUGE:
                    return result
            meaning = "true or false" if column == "in_play" else "a number"
            message = f"`{column}` must be {meaning}, not {cell!r:.60}"
            raise self._error(message, first_row + cells.index(cell))

        if column in ("x", "y"):  # These seldom repeat, and seldom need more than this.
            with suppress(TypeError, ValueError, OverflowError):
                if not (abs(values := np.fromiter(map(float, cells), float)) > _HUGE).any():
                    return values
        return _Memo(number).column(cells, float)

    def _error(self, message: str, row: int, hint: str | None = None) -> Error:
        place = self._locate(int(row))
        return Error(message if place else f"{self._name}, row {row + 1}: {message}", place, hint)
