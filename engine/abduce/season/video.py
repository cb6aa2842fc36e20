"""Occurrences as clips, in the Sportscode XML that video tools import."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate
from pathlib import Path

from kloppy.domain import Code, CodeDataset, DatasetFlag, Metadata, Orientation, Period, Provider
from kloppy.infra.serializers.code.sportscode import SportsCodeOutputs, SportsCodeSerializer

from abduce.errors import Error, plural
from abduce.season.occurrences import Match, Occurrence, id_of
from abduce.season.tables import write
from abduce.soccer.pitch import legal

BEFORE, AFTER = 5, 5  # seconds of a clip round its first and last step
LONGEST = 1e9  # seconds


def save_clips(
    found: Sequence[Occurrence], matches: Sequence[Match], path: Path, kickoffs: Sequence[float]
) -> list[Path]:
    """A video shows one match. So of several, each gets a file, with its own name added."""
    if kickoffs and len(matches) > 1:
        raise Error("kick-off times fit one video", hint="scan one match at a time")
    texts, uses = {}, Counter[str]()
    for match in matches:
        stem = Path(match.file.removesuffix(".gz")).stem
        uses[stem.lower()] += 1
        stem += f" ({uses[stem.lower()]})" if uses[stem.lower()] > 1 else ""
        target = path.with_stem(f"{path.stem}-{stem}") if len(matches) > 1 else path
        texts[target] = _xml([o for o in found if o.file == match.file], _starts(match, kickoffs))
    for target, text in texts.items():
        write(target, [text])
    return list(texts)


def _starts(match: Match, kickoffs: Sequence[float]) -> dict[str, float]:
    """Unless told, each period follows straight on the last event of the one before."""
    if kickoffs and len(kickoffs) != len(match.periods):
        periods = plural(len(match.periods), "period")
        raise Error(f"{match.file} has {periods}, so it needs as many kick-off times")
    starts = kickoffs or accumulate(match.periods.values(), initial=0.0)
    return dict(zip(match.periods, starts, strict=False))


def _xml(found: Sequence[Occurrence], starts: dict[str, float]) -> str:
    video = Period(id=1, start_timestamp=timedelta(), end_timestamp=timedelta())
    codes = [_code(o, n, video, starts.get(id_of(o.period), 0)) for n, o in enumerate(found, 1)]
    metadata = Metadata(
        periods=[video],
        teams=[],
        coordinate_system=None,
        pitch_dimensions=None,
        orientation=Orientation.NOT_SET,
        flags=DatasetFlag(0),
        provider=Provider.OTHER,
    )
    data = io.BytesIO()
    dataset = CodeDataset(records=codes, metadata=metadata)
    SportsCodeSerializer().serialize(dataset, SportsCodeOutputs(data))
    return data.getvalue().decode()


def _code(o: Occurrence, number: int, video: Period, kickoff: float) -> Code:
    if o.start is None or o.end is None or not abs(kickoff) + abs(o.end) < LONGEST:
        hint = "give each event a `time`: the seconds since its period began"
        raise Error(f"a {o.tactic} in {o.file} has no time that a video could show", hint=hint)
    labels: dict[str, list[str | None]] = {
        "Team": [o.team_name],
        "Tactic": [o.tactic],
        "Player": [player.name for player in o.players],
        "Outcome": [o.outcome, None if o.complete else "broke off"],
        "Belief": [f"{o.belief:.2f}"],
    }
    return Code(
        period=video,
        code_id=str(number),
        code=legal(f"{o.team_name} {o.tactic}".strip()),
        timestamp=timedelta(seconds=round(max(0, kickoff + o.start - BEFORE), 2)),
        end_timestamp=timedelta(seconds=round(max(0, kickoff + o.end + AFTER), 2)),
        labels={group: [legal(text) for text in texts if text] for group, texts in labels.items()},
        ball_state=None,
        ball_owning_team=None,
        statistics=[],
    )
