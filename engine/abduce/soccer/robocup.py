"""Game logs of the RoboCup 2D simulator (.rcg): text versions 4, 5 and 6, and JSON.

The server's origin is the centre spot, and its y grows towards the left team's right touchline.
Its clock stands still during some stoppages, and runs on from one half into the next.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from abduce.errors import Error, Source, Span
from abduce.soccer.geometry import CENTRE
from abduce.soccer.providers import ROBOCUP_VERSIONS
from abduce.soccer.tracking.frames import Frame, Player

_NUMBER = r"(-?\d+(?:\.\d*)?(?:e[-+]?\d+)?)"
_LINE = re.compile(r"\S.*")
_SHOW = re.compile(rf"\(show (\d+) .*?\(\(b\) {_NUMBER} {_NUMBER} {_NUMBER} {_NUMBER}\)", re.ASCII)
_PLAYER = re.compile(rf"\(\(([lr]) (\d+)\) -?\d+ (\w+) {_NUMBER} {_NUMBER} ", re.ASCII)
_SETTING = re.compile(rf"\((\w+) {_NUMBER}\)", re.ASCII)
_SET_PLAY = re.compile(r"(kick_off|kick_in|(indirect_)?free_kick|corner_kick|goal_kick)_[lr]")
_IGNORED = ("(msg ", "(player_param ", "(player_type ", "(team_graphic", "(draw ")
_SIDES = {"l": "l", "r": "r"}
_ENTRY = re.compile(r"[^\s,]")
_CUT = "if the log was cut off here, delete this line"
_KICK = 2  # a bit of a player's state; the next one says that the kick missed
_DEFAULTS = {"half_time": 300, "nr_normal_halfs": 2, "extra_half_time": 100, "simulator_step": 100}


_Who = tuple[str, int]  # a side and a number


class _Show(NamedTuple):
    cycle: int
    ball: complex
    players: dict[_Who, complex]
    in_play: bool
    kickers: tuple[_Who, ...] = ()


class _Log:
    def __init__(self) -> None:
        self.settings: dict[str, float] = dict(_DEFAULTS)
        self.teams = {"l": "left", "r": "right"}
        self.mode = "play_on"
        self.shows: list[_Show] = []

    def set(self, settings: dict[str, Any]) -> None:
        self.settings |= {name: _finite(settings[name]) for name in _DEFAULTS if name in settings}
        if not 1 <= self.settings["simulator_step"] <= 1000:
            raise ValueError

    def name(self, left: str | None, right: str | None) -> None:
        """A side has no name until its team connects."""
        named = {"l": left, "r": right}
        self.teams |= {
            side: str(name) for side, name in named.items() if name not in (None, "null")
        }

    def show(
        self, cycle: int, ball: complex, moving: bool, rows: list[tuple[_Who, int, complex]]
    ) -> None:
        """`rows` has each player's state and place. One who is not connected has state 0."""
        shows = self.shows
        players = {who: place for who, state, place in rows if state}
        in_play = self.mode == "play_on" or (moving and bool(_SET_PLAY.fullmatch(self.mode)))
        if not 0 <= cycle < 1 << 31 or (shows and cycle < shows[-1].cycle):
            raise ValueError
        _finite(abs(ball) + sum(map(abs, players.values())))
        if shows and cycle == shows[-1].cycle:
            shows[-1] = shows[-1]._replace(in_play=shows[-1].in_play and in_play)
            return
        if shows and in_play and moving and abs(ball - shows[-1].ball) < 4:
            # A kick, and the play that it restarts, show a cycle late.
            kickers = tuple([who for who, state, _ in rows if state & 6 == _KICK])
            shows[-1] = shows[-1]._replace(in_play=True, kickers=kickers)
        shows.append(_Show(cycle, ball, players, in_play))

    def frames(self) -> Iterator[Frame]:
        teams = self.teams
        if teams["l"] == teams["r"]:
            teams = {side: f"{name}_{side}" for side, name in teams.items()}
        everyone = {who for show in self.shows for who in show.players}
        player = {(side, n): Player(teams[side], f"{teams[side]}_{n}") for side, n in everyone}
        for show in self.shows:
            places = {player[who]: _place(at) for who, at in show.players.items()}
            kickers = tuple([player[who] for who in show.kickers])
            yield Frame(
                *self._clock(show.cycle), places, _place(show.ball), 0, show.in_play, kickers
            )

    def _clock(self, cycle: int) -> tuple[int, float]:
        """The period, and the seconds since it began."""
        settings, period = self.settings, 1
        time = round(cycle * settings["simulator_step"] / 1000, 3)
        while period < 100:
            length = settings[
                "half_time" if period <= settings["nr_normal_halfs"] else "extra_half_time"
            ]
            if length <= 0 or time <= length:
                break
            period, time = period + 1, round(time - length, 3)
        return period, time


def log_frames(source: Source) -> Iterator[Frame]:
    log = _Log()
    (_read_text if source.text.lstrip().startswith("ULG") else _read_json)(source, log)
    return log.frames()


def _place(at: complex) -> complex:
    return CENTRE + at.conjugate()


def _finite(value: Any) -> float:
    if not abs(number := float(value)) < 1e9:
        raise ValueError
    return number


def _read_text(source: Source, log: _Log) -> None:
    lines = _LINE.finditer(source.text)
    first = next(lines)
    if first[0].rstrip() not in ("ULG4", "ULG5", "ULG6"):
        raise Error(ROBOCUP_VERSIONS, Span(source, *first.span()))
    for line in lines:
        try:
            _read_line(line[0].rstrip(), log)
        except (ValueError, OverflowError):
            raise Error(
                "this line of the log is damaged", Span(source, *line.span()), _CUT
            ) from None


def _read_line(line: str, log: _Log) -> None:
    if line.startswith(_IGNORED):
        return
    if line.count("(") != line.count(")") or not line.endswith(")"):
        raise ValueError
    if line.startswith("(show ") and (show := _SHOW.match(line)):
        found = _PLAYER.findall(line, show.end())
        if len(found) != line.count("((") - 1:
            raise ValueError
        players = [
            ((side, int(number)), int(state, 16), complex(float(x), float(y)))
            for side, number, state, x, y in found
        ]
        x, y, *velocity = map(float, show.groups()[1:])
        log.show(int(show[1]), complex(x, y), any(velocity), players)
    elif line.startswith("(playmode "):
        _, _, log.mode = line[:-1].split()
    elif line.startswith("(team "):
        _, _, left, right, *_ = line.split()
        log.name(left, right)
    elif line.startswith("(server_param "):
        log.set(dict(_SETTING.findall(line)))
    else:
        raise ValueError


def _read_json(source: Source, log: _Log) -> None:
    decode, text = json.JSONDecoder().raw_decode, source.text
    end = text.index("[") + 1
    # One entry at a time: a whole match as Python objects would take ten times the memory.
    while (found := _ENTRY.search(text, end)) and found[0] != "]":
        try:
            entry, end = decode(text, found.start())
            _read_entry(entry, log)
        except (ValueError, OverflowError, LookupError, TypeError, AttributeError, RecursionError):
            raise Error(
                "this entry of the log is damaged", Span(source, *found.span()), _CUT
            ) from None


def _read_entry(entry: dict[str, Any], log: _Log) -> None:
    """Newer servers write `{"show": {…}}`, and older ones `{"type": "show", …}`."""
    kind, body = (entry["type"], entry) if "type" in entry else next(iter(entry.items()), ("", {}))
    if kind in ("show", "playmode"):
        log.mode = str(body.get("mode", log.mode))
    if kind == "show":
        ball = body["ball"]
        players = [
            ((_SIDES[p["side"]], int(p["unum"])), int(p["state"]), complex(p["x"], p["y"]))
            for p in body["players"]
        ]
        moving = bool(ball["vx"] or ball["vy"])
        log.show(int(body["time"]), complex(ball["x"], ball["y"]), moving, players)
    elif kind == "team":
        left, right = body.get("teams") or (body["l"], body["r"])
        log.name(left.get("name"), right.get("name"))
    elif kind == "server_param":
        log.set(body.get("params", body))
