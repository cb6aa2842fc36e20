"""Scanning one match. This is what a worker does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from abduce.knowledge_base import KnowledgeBase
from abduce.recognition.events import Record, time_of
from abduce.recognition.hypotheses import Hypothesis
from abduce.season.names import fitting
from abduce.season.occurrences import Match, Named, Occurrence, Shot, id_of
from abduce.sources import check_events, read_events
from abduce.sources.checks import undeclared_actions

SOON = 15  # seconds after a tactic's last step in which a shot is its outcome
DOUBTFUL = 0.1  # of the least belief asked for


@dataclass(frozen=True, slots=True)
class Wanted:
    """What is known to be of no interest before a match is read, so that no work is spent on it."""

    tactics: frozenset[str]
    teams: tuple[str, ...]  # as typed
    min_belief: float
    unfinished: bool


class Scanned(NamedTuple):
    match: Match
    found: list[Occurrence]  # with the doubtful ones


class _Episode(NamedTuple):
    period: str
    id: str
    records: list[Record]


def scan_match(
    kb: KnowledgeBase, name: str, source: Path | Sequence[Record], wanted: Wanted
) -> Scanned:
    records = list(read_events(source)) if isinstance(source, Path) else source
    check_events(kb.actions, records, name)
    players = _players(records)
    if wanted.teams and not any(fitting(typed, players) for typed in wanted.teams):
        return Scanned(Match(name, len(records), players, {}, ()), [])

    unrecorded = tuple(kb.unrecorded(records))
    finished = kb.scan(records, min_belief=wanted.min_belief * DOUBTFUL, unrecorded=unrecorded)
    episodes = _episodes(records)
    times = (
        (episode.period, time_of(record)) for episode in episodes for record in episode.records
    )
    periods = {period: time for period, time in times if time is not None}
    teams = {team.id: team for team in players}
    shots, missing = tuple(_shots(episodes, teams)), tuple(kb.missing_fields(records))
    foreign = tuple(undeclared_actions(kb.actions, records))
    match = Match(
        name, len(records), players, periods, shots, finished.complete, missing, unrecorded, foreign
    )

    hypotheses = list(finished)
    if wanted.unfinished:
        hypotheses += _broken_off(kb, episodes, hypotheses, wanted.min_belief)
        hypotheses.sort(key=lambda hypothesis: hypothesis.first_event)
    names = {team.id: dict(squad) for team, squad in players.items()}
    kept = [(h, teams[id_of(h.team)]) for h in hypotheses if h.tactic in wanted.tactics]
    return Scanned(match, [_occurrence(h, match, team, names[team.id]) for h, team in kept])


def _players(records: Sequence[Record]) -> dict[Named, frozenset[Named]]:
    """A name need stand in only one event."""
    teams: dict[str, str] = {}
    squads: dict[str, dict[str, str]] = {}
    for record in records:
        team = id_of(record.get("team"))
        teams[team] = teams.get(team) or id_of(record.get("team_name"))
        squad = squads.setdefault(team, {})
        people = [(record.get(role), record.get(f"{role}_name")) for role in ("player", "receiver")]
        if isinstance(args := record.get("args"), list | tuple):
            people += [(arg, None) for arg in args]
        for who, name in people:
            if who := id_of(who):
                squad[who] = squad.get(who) or id_of(name)
    return {
        Named(team, teams[team] or team): frozenset(Named(p, n or p) for p, n in squad.items())
        for team, squad in squads.items()
    }


def _episodes(records: Sequence[Record]) -> list[_Episode]:
    """An event that names no period or episode is in that of the one before."""
    episodes = [_Episode("", "", [])]
    for record in records:
        last = episodes[-1]
        period = id_of(record.get("period")) or last.period
        episode = id_of(record.get("episode")) or last.id
        if (period, episode) != (last.period, last.id):
            episodes.append(_Episode(period, episode, []))
        episodes[-1].records.append(record)
    return episodes


def _shots(episodes: Sequence[_Episode], teams: Mapping[str, Named]) -> Iterator[Shot]:
    for period, episode, records in episodes:
        for record in records:
            action = id_of(record.get("action")).lower()
            if action in ("shot", "own_goal") and (time := time_of(record)) is not None:
                team = teams[id_of(record.get("team"))].name
                goal = id_of(record.get("goal")).lower() in ("true", "yes", "1")
                yield Shot(team, period, episode, time, goal, action == "own_goal")


def _broken_off(
    kb: KnowledgeBase,
    episodes: Sequence[_Episode],
    finished: Sequence[Hypothesis],
    min_belief: float,
) -> list[Hypothesis]:
    """Tactics that were under way at the end of an episode, and never finished."""
    watcher, latest = kb.recognizer(), {}
    for episode in episodes:
        for record in episode.records:
            watcher.observe(record)
        for hypothesis in watcher.hypotheses(top=None):
            if not hypothesis.complete and hypothesis.belief >= min_belief:
                latest[hypothesis.tactic, hypothesis.first_event] = hypothesis
    for hypothesis in finished:
        if hypothesis.belief >= min_belief:
            latest.pop((hypothesis.tactic, hypothesis.first_event), None)
    return list(latest.values())


def _occurrence(h: Hypothesis, match: Match, team: Named, squad: Mapping[str, str]) -> Occurrence:
    steps = tuple(replace(step, event=step.event and dict(step.event)) for step in h.steps)
    # The squad names those in unseen steps too, and tells apart two teams' number 7.
    args = {arg for args in (h.args, *(step.args for step in steps)) for arg in args if arg}
    names = h.names | {arg: squad[arg] for arg in sorted(args) if squad.get(arg, arg) != arg}
    return Occurrence(
        file=match.file,
        tactic=h.tactic,
        args=h.args,
        team=h.team,
        team_name=team.name,
        period=h.period,
        episode=h.episode,
        start=h.start,
        end=h.end,
        belief=h.belief,
        eu=h.eu,
        complete=h.complete,
        outcome=_outcome(h, team.name, match.shots),
        names=names,
        conditions=h.conditions,
        steps=steps,
    )


def _outcome(h: Hypothesis, team: str, shots: Sequence[Shot]) -> str | None:
    if h.end is None:
        return None
    possession = (team, id_of(h.period), id_of(h.episode))
    soon = (s for s in shots if s[:3] == possession and 0 <= s.time - h.end <= SOON)
    goals = [shot.goal for shot in soon if not shot.own_goal]
    return "goal" if any(goals) else "shot" if goals else None
