"""The tactics found in a season, and the forms they can leave in."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from abduce.errors import Error
from abduce.season import tables
from abduce.season.names import meant, tactic_meant
from abduce.season.occurrences import Match, Named, Occurrence
from abduce.season.tables import Table

Names: TypeAlias = str | int | Iterable[str | int]

FORMATS = (".csv", ".jsonl", ".xml", ".html")


def listed(names: Names) -> tuple[str, ...]:
    return tuple(map(str, [names] if isinstance(names, str | int) else names))


def format_of(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        hint = f"end its name in {', '.join(FORMATS[:-1])} or {FORMATS[-1]}"
        raise Error(f"cannot tell what to write to {path}", hint=hint)
    return suffix


@dataclass(frozen=True, slots=True)
class Season:
    """Occurrences, match by match and in the order in which they began."""

    occurrences: tuple[Occurrence, ...]
    doubtful: tuple[Occurrence, ...]  # below `min_belief`, but by less than ten times
    matches: tuple[Match, ...]
    skipped: Mapping[str, str]  # the files that could not be scanned, and why
    tactics: Mapping[str, str]  # those looked for, and what their comments say
    min_belief: float
    teams: frozenset[Named] = frozenset()  # what it was narrowed to, if anything
    players: frozenset[Named] = frozenset()

    def __iter__(self) -> Iterator[Occurrence]:
        return iter(self.occurrences)

    def __len__(self) -> int:
        return len(self.occurrences)

    def __getitem__(self, index: int) -> Occurrence:
        return self.occurrences[index]

    def __repr__(self) -> str:
        return f"Season(occurrences={len(self)}, matches={len(self.matches)})"

    @property
    def complete(self) -> bool:
        """False if a file was skipped, or a budget ran out."""
        return not self.skipped and all(match.complete for match in self.matches)

    def select(self, *, team: Names = (), player: Names = (), tactic: Names = ()) -> Season:
        """Those by any of the teams, with any of the players, of any of the tactics."""
        sides = [side for match in self.matches for side in match.players.items()]
        known = {side for side, _ in sides}
        teams = {one for typed in listed(team) for one in meant(typed, known, "team")}
        teams = teams or set(self.teams)
        known = {one for side, squad in sides if not teams or side in teams for one in squad}
        players = {one for typed in listed(player) for one in meant(typed, known, "player")}
        tactics = [tactic_meant(typed, self.tactics) for typed in listed(tactic)] or [*self.tactics]

        def fits(side: Named, people: Iterable[Named]) -> bool:
            return (not teams or side in teams) and not (players and players.isdisjoint(people))

        def kept(found: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
            return tuple(o for o in found if o.tactic in tactics and fits(o.side, o.players))

        def played(match: Match) -> bool:
            sides = match.players.items()
            return not (teams or players) or any(fits(side, squad) for side, squad in sides)

        return replace(
            self,
            occurrences=kept(self.occurrences),
            doubtful=kept(self.doubtful),
            matches=tuple(filter(played, self.matches)),
            tactics={name: self.tactics[name] for name in tactics},
            teams=frozenset(teams),
            players=frozenset(players) or self.players,
        )

    def table(self) -> Table:
        """A row for each occurrence."""
        return tables.occurrences(self.occurrences, self.matches)

    def summary(self, by: str = "team") -> Table:
        """A row for each tactic of each `team`, `player` or `match`, or just for each `tactic`."""
        return tables.summary(self.occurrences, self.matches, by)

    def to_pandas(self) -> Any:
        return self.table().to_pandas()

    def to_polars(self) -> Any:
        return self.table().to_polars()

    def save(self, path: str | os.PathLike[str], kickoffs: Sequence[float] = ()) -> list[Path]:
        """Write CSV, JSON Lines, XML for video or the report, by the suffix. Returns the files.

        `kickoffs` says at which second of the video each period begins.
        """
        suffix = format_of(path)
        if suffix == ".xml":
            from abduce.season.video import save_clips

            return save_clips(self.occurrences, self.matches, Path(path), kickoffs)
        if suffix == ".html":
            from abduce.season.report import page

            tables.write(path, [page(self)])
        elif suffix == ".jsonl":
            tables.write(path, tables.json_lines(map(Occurrence.described, self)))
        else:
            self.table().save(path)
        return [Path(path)]
