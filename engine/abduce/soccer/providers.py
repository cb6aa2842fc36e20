"""Providers' files: telling whose they are, finding the rest of the match, and loading it.

kloppy does the parsing. It is given bytes or an absolute path, because it takes some names for
addresses or for data.
"""

from __future__ import annotations

import glob
import io
import json
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from abduce import files
from abduce.errors import Error, Source


class Part(NamedTuple):
    """One of a match's files."""

    parameter: str  # of kloppy's loader
    title: str
    marks: str  # patterns, split by spaces, that are all found near the start of such a file
    needed: bool = True
    many: bool = False  # one for each period or minute
    mend: Callable[[Any], None] | None = None  # changes its JSON before kloppy sees it

    def fits(self, head: str) -> bool:
        return all(re.search(mark, head) for mark in self.marks.split())


class Provider(NamedTuple):
    name: str
    loader: str  # in kloppy
    coordinates: str | None  # its own, which spares kloppy's slow conversion
    main: Part
    others: tuple[Part, ...] = ()


def _mend_wyscout(match: Any) -> None:
    """kloppy drops the event before a duel (1) that is tagged as an interception (1401)."""
    for event in match["events"]:
        if event.get("eventId", event.get("eventName")) == 1:
            event["tags"] = [tag for tag in event["tags"] if tag["id"] != 1401]
    for squad in match.get("players", {}).values():
        for player in (entry["player"] for entry in squad if entry):
            if player.get("shortName"):  # It goes by legal names, which few would know.
                player["firstName"], player["lastName"] = player["shortName"], ""


def _mend_statsbomb(events: Any) -> None:
    """kloppy fails on `61` for `61.0`, as many tools save it, and is slow over freeze frames."""
    for event in events:
        event.get("shot", {}).pop("freeze_frame", None)
        for part in (event, *(value for value in event.values() if isinstance(value, dict))):
            for field in part.keys() & {"location", "end_location"}:
                part[field] = list(map(float, part[field]))


def _mend_lineups(teams: Any) -> None:
    for player in (player for team in teams for player in team["lineup"]):
        player["player_name"] = player.get("player_nickname") or player["player_name"]


_MA1 = Part("ma1_data", "MA1 match file", r"matchInfo (?s)^(?!.*(\"event\"|<events))")
_SPORTEC = Part("meta_data", "match information", "<PutDataRequest <MatchInformation")
_EPTS = Part("meta_data", "metadata", "<GlobalConfig <Sessions")

PROVIDERS = (
    Provider("Wyscout", "wyscout.load", "wyscout",
        Part("event_data", "events", r'"matchPeriod" "events"\s*:\s*\[', mend=_mend_wyscout)),
    Provider("StatsBomb", "statsbomb.load", "statsbomb",
        Part("event_data", "events", r'"play_pattern"\s*:\s*\{ "possession_team"',
             mend=_mend_statsbomb),
        (Part("lineup_data", "line-ups", '"lineup" "team_id" "player_name"',
              mend=_mend_lineups),)),
    Provider("Opta", "opta.load", "opta",
        Part("f24_data", "F24 events", r"<Games <Event\s type_id="),
        (Part("f7_data", "F7 match file", "<SoccerDocument"),)),
    Provider("Stats Perform", "statsperform.load_event", "opta",
        Part("ma3_data", "MA3 events", 'matchInfo "event"|<events'), (_MA1,)),
    Provider("Sportec", "sportec.load_event", "sportec",
        Part("event_data", "events", r"<PutDataRequest <Event\s"), (_SPORTEC,)),
    Provider("Impect", "impect.load", "impect",
        Part("event_data", "events", '"gameTimeInSec" "squadId" "actionType"'),
        (Part("lineup_data", "line-ups", '"squadHome" "startingPositions"'),
         Part("squads_data", "squads", r'"countryId" "type"\s*:\s*"(CLUB|NATIONAL)', needed=False),
         Part("players_data", "players", '"commonname" "birthdate"', needed=False))),
    Provider("DataFactory", "datafactory.load", "datafactory",
        Part("event_data", "events", '"homeTeamId" "stadiumGMT" "loadLevel"')),
    Provider("Metrica", "metrica.load_event", None,
        Part("event_data", "events", r'"subtypes" "frame" "data"\s*:\s*\['), (_EPTS,)),
    Provider("Metrica", "metrica.load_tracking_csv", None,
        Part("home_data", "home team's positions", r"Period,Frame,Time ^,,,Home"),
        (Part("away_data", "away team's positions", r"Period,Frame,Time ^,,,Away"),)),
    Provider("Tracab", "tracab.load", "tracab",
        Part("raw_data", "positions", r'^\d+:-?\d+,-?\d+,-?\d+,-?\d+,-?\d+,[\d.]+;|"FrameData"'),
        (Part("meta_data", "metadata", "PitchLongSide|<(Tracab|Opta)MetaData"),)),
    Provider("Stats Perform", "statsperform.load_tracking", None,
        Part("ma25_data", "MA25 positions", r"^\d+;\d+,\d+,\d+:"), (_MA1,)),
    Provider("Metrica", "metrica.load_tracking_epts", None,
        Part("raw_data", "EPTS positions", r"^\d+:[-\d.Na]*,[-\d.,Na]*;"), (_EPTS,)),
    Provider("Sportec", "sportec.load_tracking", "sportec",
        Part("raw_data", "positions", "<PutDataRequest <Positions"), (_SPORTEC,)),
    Provider("Second Spectrum", "secondspectrum.load", "secondspectrum",
        Part("raw_data", "positions", '"frameIdx" "gameClock" "homePlayers"'),
        (Part("meta_data", "metadata", 'fPitchXSizeMeters|"startFrameIdx"|"EndFrame"'),
         Part("additional_meta_data", "line-ups", '"ssiId" "homePlayers"', needed=False))),
    Provider("SkillCorner", "skillcorner.load", "skillcorner",
        Part("raw_data", "positions", r'"possession"\s*:\s*\{[^{}]*"group" "frame"'),
        (Part("meta_data", "match data", '"home_team_kit"|"away_team_kit" "trackable_object"'),)),
    Provider("PFF", "pff.load_tracking", "pff",
        Part("raw_data", "positions", '"gameRefId" "frameNum" "periodElapsedTime"'),
        (Part("meta_data", "metadata", '"homeTeamStartLeft"'),
         Part("roster_meta_data", "rosters", '"positionGroupType" "shirtNumber"'))),
    Provider("Signality", "signality.load", "signality",
        Part("raw_data_feeds", "positions", '"utc_time" "match_time" "phase"', many=True),
        (Part("meta_data", "metadata", '"team_home_lineup"'),
         Part("venue_information", "venue information", '"pitch_size"'))),
    Provider("Hawk-Eye", "hawkeye.load", "hawkeye",
        Part("ball_feeds", "ball samples", r'"heId" "samples"\s*:\s*\{\s*"ball"', many=True),
        (Part("player_centroid_feeds", "centroids", '"heId" "jerseyNumber"', many=True),
         Part("meta_data", "metadata", "(?i)kickOffTime (?i)pitchLength", needed=False))),
)  # fmt: skip

ROBOCUP_VERSIONS = "RoboCup's logs are read in versions 4, 5 and 6, and in JSON"
is_robocup_log = re.compile(
    r'\s*(ULG\d|\[\s*\{\s*"(version|type)"\s*:(?s:.{0,400})"server_param")'
).match
_STRUCTURED = re.compile(r"\s*[\[{<]|\d+[:;]|,,,").match


def provider_of(head: str) -> Provider | None:
    """Whose events or positions a file holds, by how it begins."""
    return next((p for p in PROVIDERS if p.main.fits(head)), None) if _STRUCTURED(head) else None


def companion_of(head: str) -> tuple[Provider, Part] | None:
    """Whose line-ups or metadata a file holds, which are of no use alone."""
    if not _STRUCTURED(head) or provider_of(head):
        return None
    return next(((p, part) for p in PROVIDERS for part in p.others if part.fits(head)), None)


def load(provider: Provider, source: Source, given: Sequence[Path]) -> Any:
    """The match as a kloppy dataset."""
    main = Path(source.name)
    named = {path: files.head(path) for path in given}
    parts = (provider.main,) * provider.main.many + provider.others
    for path, head in named.items():
        if not any(part.fits(head) for part in parts):
            wanted = " and ".join(part.title for part in provider.others) or "no other file"
            hint = f"{provider.name} {provider.main.title} go with {wanted}"
            raise Error(f"{path} does not belong with {source.name}", hint=hint)

    inputs: dict[str, Any] = {provider.main.parameter: _stream(provider.main, source)}
    for part in parts:
        if paths := _find(provider, part, main, named):
            streams = [_opened(provider, part, path) for path in paths]
            inputs[part.parameter] = streams if part.many else streams[0]

    loader = loader_of(provider)
    try:
        with warnings.catch_warnings(action="ignore"):
            return loader(**inputs, coordinates=provider.coordinates)
    except Exception as problem:  # kloppy checks nothing, so a flaw can surface as any error.
        cause = f"{problem} is missing" if isinstance(problem, KeyError) else str(problem)
        hint = "is it whole, and do its other files belong to the same match?"
        raise Error(
            f"cannot read {source.name} as {provider.name} {provider.main.title}: {cause:.200}",
            hint=hint if provider.others else None,
        ) from None


def loader_of(provider: Provider) -> Any:
    module, function = provider.loader.split(".")
    return getattr(import_module(f"kloppy.{module}"), function)


def comes_first(provider: Provider, path: Path) -> bool:
    """False for the later ones of a match's files, if it has one for each period or minute."""
    return not provider.main.many or _find(provider, provider.main, path, {})[0].samefile(path)


def _opened(provider: Provider, part: Part, path: Path) -> io.BytesIO | Path:
    """A match in many files is too large to hold at once, and its loader goes by their endings."""
    source = files.read(path)
    return path.absolute() if provider.main.many else _stream(part, source)


def _stream(part: Part, source: Source) -> io.BytesIO:
    text = source.text
    if part.mend:
        # If this fails, kloppy will say what is wrong with the file.
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            part.mend(content := json.loads(text))
            text = json.dumps(content)
    return io.BytesIO(text.encode())


def _find(provider: Provider, part: Part, main: Path, given: Mapping[Path, str]) -> list[Path]:
    """The files for a part: those given, or else the one nearby whose name is most like `main`."""
    found = [path for path, head in given.items() if part.fits(head)]
    if found and part is provider.main:
        found = list(dict.fromkeys([main, *found]))
    for paths in () if found else _neighbours(main, part.many):
        if found := [path for path in paths if _fits(part, path)]:
            break
    if part.many and found:
        return sorted(found, key=lambda path: [int(n) for n in re.findall(r"\d+", path.name)])
    # The same facts often come as both XML and JSON.
    if len({path.name.partition(".")[0] for path in found}) == 1:
        return found[:1]
    if not part.needed or part is provider.main:
        return []
    need = f"{main} holds {provider.name} {provider.main.title}, which need the {part.title}"
    if found:
        names = ", ".join(path.name for path in found[:4])
        raise Error(f"{need}, and several files could be it: {names}", hint=_HOW)
    raise Error(f"{need}, and none for this match is beside it", hint=_HOW)


_HOW = "name it with `--with FILE`, or in Python as a second argument of `read_events`"


def _fits(part: Part, path: Path) -> bool:
    """A broken neighbour is no reason to give up on this match."""
    with suppress(Error):
        return part.fits(files.head(path))
    return False


def _neighbours(main: Path, together: bool) -> Iterator[list[Path]]:
    """Files that could be of the same match, in groups, those with the most similar names first.

    They are in its folder, or have its name and are in a folder next to its own. A file whose name
    has another match's number is left out.
    """
    if not main.is_file():
        return
    folder, words, numbers = main.absolute().parent, _words(main), _numbers(main)
    twins = [*folder.parent.glob(f"*/{glob.escape(main.name)}")] if _counts(main) else []
    near = [
        path
        for path in dict.fromkeys([*sorted(folder.glob("*")), *sorted(twins)])
        if not path.name.startswith(".") and _same_match(main, path, together) and path.is_file()
    ]

    def likeness(path: Path) -> tuple[int, int]:
        return (0, 0) if together else (-len(words & _words(path)), len(_numbers(path) - numbers))

    yield from (list(group) for _, group in groupby(sorted(near, key=likeness), likeness))


def _same_match(one: Path, other: Path, together: bool) -> bool:
    """Short numbers count only where there is no long one, and may be those of periods."""
    ids = _numbers(one), _numbers(other)
    if not (any(ids) or together):
        ids = _counts(one), _counts(other)
    return ids[0] <= ids[1] or ids[1] <= ids[0]


def _counts(path: Path) -> set[str]:
    return {word for word in re.findall(r"[^\W_]+", path.name) if word.isdecimal()}


def _words(path: Path) -> set[str]:
    stem = re.sub(r"(\.(gz|xml|jsonl?|csv|txt|dat))+$", "", path.name.lower())
    return set(re.findall(r"[^\W\d_]+|\d+", stem))


def _numbers(path: Path) -> set[str]:
    """What may be a match's id in a name: words with a digit, other than names of feeds."""
    words = re.findall(r"[^\W_]*\d[^\W_]*", path.name.lower())
    ids = (re.sub(r"^[a-z]+(?=\d+$)", "", word) for word in words)
    return {word for word in ids if len(word) > 2}
