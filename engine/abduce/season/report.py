"""The report: one HTML file that needs no network.

Each occurrence is drawn here, as a card. The page's script only filters, counts and arranges them.
"""

from __future__ import annotations

import base64
import gzip
import hashlib
import io
import json
import math
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from abduce.errors import Error, plural
from abduce.recognition.hypotheses import Step
from abduce.season.matches import SOON
from abduce.season.occurrences import Match, Named, Occurrence, id_of
from abduce.soccer import pitch
from abduce.soccer.pitch import escaped, in_words
from abduce.soccer.pitch_layout import Stroke, action_of, by_opponent, strokes

if TYPE_CHECKING:
    from abduce.season.results import Season

MOST = 50_000  # occurrences
WITHOUT_SCRIPTS = 100  # cards for a viewer that runs none, such as a mail preview

_PERIODS = {
    "1": "1st half",
    "2": "2nd half",
    "3": "Extra time 1",
    "4": "Extra time 2",
    "5": "Penalties",
}
_MINUTES = {"1": (0, 45), "2": (45, 90), "3": (90, 105), "4": (105, 120)}
_VERBS = {
    "pass": "passes",
    "carry": "carries the ball",
    "shot": "shoots",
    "regain": "wins the ball",
    "duel": "goes into a duel",
    "press": "presses",
    "run": "makes a run",
}


def page(season: Season) -> str:
    if len(season) > MOST:
        hint = "narrow it to a team, a player or a tactic"
        raise Error(
            f"a report holds {MOST:,} occurrences, and there are {len(season):,}", hint=hint
        )
    labels = _labels(season.matches)
    matches = {match.file: (n, match) for n, match in enumerate(season.matches)}
    moves = [_move(o, *matches[o.file], labels[o.file]) for o in season]
    about = {
        "tactics": {name: [in_words(name), text] for name, text in season.tactics.items()},
        "matches": [_match(match, labels[match.file]) for match in season.matches],
    }
    script, style, frame = (
        files(__package__).joinpath(f"report.{kind}").read_text(encoding="utf-8")
        for kind in ("js", "css", "html")
    )
    return Template(frame).substitute(
        title=escaped(_title(season)),
        scope=escaped(_scope(season)),
        warnings="".join(f'<p class="warning">{escaped(w)}</p>' for w in _warnings(season)),
        key=pitch.key(),
        markings=pitch.MARKINGS,
        first_cards="".join(move["card"] for move in moves[:WITHOUT_SCRIPTS]),
        without_scripts=min(len(moves), WITHOUT_SCRIPTS),
        soon=SOON,
        min_belief=f"{season.min_belief:.0%}",
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_packed([about, *moves]),
    )


def _packed(values: Sequence[Any]) -> str:
    """Cards are much alike, so a season shrinks to something that can be mailed."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as file:
        for n, value in enumerate(values):  # One long call would not answer Ctrl-C.
            file.write(f"{',' if n else '['}{json.dumps(value)}".encode())
        file.write(b"]")
    return base64.b64encode(packed.getvalue()).decode()


def _names(some: frozenset[Named]) -> list[str]:
    return sorted({one.name for one in some})


def _labels(matches: Sequence[Match]) -> dict[str, str]:
    """Teams meet twice in a season, and then the file tells which time."""
    uses = Counter(frozenset(match.teams) for match in matches)
    labels = {}
    for match in matches:
        file, again = Path(match.file).name, uses[frozenset(match.teams)] > 1
        labels[match.file] = match.name + f" ({file})" * again if len(match.teams) == 2 else file
    return labels


def _title(season: Season) -> str:
    who = _names(season.players) or _names(season.teams)
    if not who and len(season.matches) == 1:
        who = [" v ".join(season.matches[0].teams)]
    what = ", ".join(map(in_words, season.tactics)) if len(season.tactics) <= 2 else ""
    return ": ".join(filter(None, [", ".join(who), what])) or "Tactics"


def _scope(season: Season) -> str:
    first, *more = season.matches
    where = f"{len(more) + 1:,} matches" if more else first.name
    where = Path(first.file).name if where in (first.file, *_title(season).split(": ")) else where
    events = plural(sum(match.events for match in season.matches), "event")
    return f"{where} · {events} · {plural(len(season), 'move')} found"


def _warnings(season: Season) -> list[str]:
    """Whoever is handed the page has not seen the terminal."""
    warnings = [f"{Path(file).name} could not be read, and is left out." for file in season.skipped]
    for match in season.matches:
        if not match.complete:
            warnings.append(f"The search of {Path(match.file).name} was cut short.")
    return warnings


def _match(match: Match, label: str) -> dict[str, Any]:
    return {
        "name": label,
        "teams": [team.name for team in match.players],
        "periods": [[p, _period(p), _offset(match, p), end] for p, end in match.periods.items()],
        "goals": [
            [_other(match, shot.team) if shot.own_goal else shot.team, shot.period, shot.time]
            for shot in match.shots
            if shot.goal or shot.own_goal
        ],
    }


def _other(match: Match, team: str) -> str:
    return next((other for other in match.teams if other != team), "")


def _period(period: str) -> str:
    return _PERIODS.get(period, period and f"Period {period}")


def _offset(match: Match, period: str) -> int | None:
    """The minute at which a period begins, if the match has halves of the usual length."""
    usual = 40 * 60 < match.periods.get("1", match.periods.get("2", 0)) < 70 * 60
    return _MINUTES[period][0] if usual and period in _MINUTES else None


def _when(o: Occurrence, match: Match) -> tuple[str, str]:
    """The minute as a commentator would give it, and the time in the period."""
    period = id_of(o.period)
    if o.start is None:
        return "", _period(period)
    minutes, seconds = divmod(math.floor(o.start), 60)
    exact = f"{_period(period)} {minutes}:{seconds:02}".strip()
    if (offset := _offset(match, period)) is None:
        return "", exact
    minute, last = offset + minutes + 1, _MINUTES[period][1]
    return f"{minute}′" if minute <= last else f"{last}+{minute - last}′", exact


def _move(o: Occurrence, number: int, match: Match, label: str) -> dict[str, Any]:
    placed = strokes(o)
    minute, exact = _when(o, match)
    return {
        "match": number,
        "team": o.team_name,
        "tactic": o.tactic,
        "players": [player.name for player in o.players],
        "period": id_of(o.period),
        "start": o.start,
        "when": minute or exact,
        "belief": round(o.belief, 3),
        "eu": round(o.eu, 3),
        "complete": o.complete,
        "outcome": o.outcome,
        "lines": [
            [s.status, *(round(c, 1) for p in ends for c in (p.real, p.imag))]
            for s in placed
            if not s.opponent and (ends := [p for p in (s.start, s.end) if p is not None])
        ],
        "card": _card(o, placed, minute, [*_sides(o, match, label), exact]),
    }


def _sides(o: Occurrence, match: Match, label: str) -> list[str]:
    """The match's label, with the team whose move it is in front."""
    if len(match.teams) != 2 or o.team_name not in match.teams:
        return [o.team_name, label]
    return [f"{o.team_name} against {_other(match, o.team_name)}{label.removeprefix(match.name)}"]


def _card(o: Occurrence, placed: Sequence[Stroke], minute: str, where: Sequence[str]) -> str:
    title = escaped(in_words(o.tactic))
    drawing = placed and (
        f'<svg viewBox="0 0 {pitch.SIZE.real:g} {pitch.SIZE.imag:g}" role="img" '
        f'aria-label="{title} on the pitch">'
        + pitch.scene(placed, o.names, '<use href="#markings"/>')
        + "</svg>"
    )
    tags = [(o.outcome, f"led to a {o.outcome}"), (not o.complete and "expected", "broke off")]
    assumed = "".join(f"<code>{escaped(condition)}</code> " for condition in o.conditions)
    return (
        f'<article class="card"><header><b>{minute}</b><h3>{title}</h3>'
        + "".join(f'<span class="tag {kind}">{words}</span>' for kind, words in tags if kind)
        + f"<p>{escaped(' · '.join(filter(None, where)))}</p></header>{drawing or ''}"
        + f"<ol>{''.join(_step(o, step) for step in o.steps)}</ol>"
        + (assumed and f"<details><summary>Not checked</summary>{assumed}</details>")
        + f"<footer><span>Belief {o.belief:.0%}</span><span>Value {o.eu:.1f}</span></footer>"
        + "</article>"
    )


def _step(o: Occurrence, step: Step) -> str:
    action, event = action_of(step), step.event or {}
    people = [escaped(o.name_of(arg)) if arg else "someone" for arg in step.args]
    if action in _VERBS and 1 <= len(people) <= 1 + (action == "pass"):
        verb = "crosses" if action == "pass" and event.get("kind") == "cross" else _VERBS[action]
        words = " to ".join([f"{people[0] if step.args[0] else 'Someone'} {verb}", *people[1:]])
    else:
        words = ": ".join(filter(None, [escaped(in_words(action)), ", ".join(people)]))
    notes = ["opponent"] * by_opponent(step, o.team) + ["failed"] * (event.get("success") is False)
    words += f" ({', '.join(notes)})" * bool(notes)
    if step.status != "observed":
        words += f' <span class="tag {step.status}">{step.status}</span>'
    return f"<li>{words}</li>"
