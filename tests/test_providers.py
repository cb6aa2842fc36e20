"""Made-up files in providers' formats, and kloppy's datasets."""

import gzip
import inspect
import json
import re

import pytest
from kloppy import metrica, statsbomb, tracab

import abduce
from abduce.soccer import providers
from abduce.sources import event_files
from scenes import frames, passes

TEAMS = {1: "Reds", 2: "Blues"}
HIGH = {"id": 3, "name": "High Pass"}


def statsbomb_files():
    """Yards on 120 by 80, with y from the left touchline."""
    squads = {team: [10 * team + n for n in (1, 2)] for team in TEAMS}
    keeper = {"position": {"id": 1, "name": "Goalkeeper"}, "jersey_number": 1}

    def event(second, team, kind, player=None, at=None, **more):
        return {
            "id": f"{second}-{team}-{kind[0]}",
            "period": 1,
            "timestamp": f"00:00:{second:06.3f}",
            "type": {"id": kind[0], "name": kind[1]},
            "team": {"id": team, "name": TEAMS[team]},
            "possession_team": {"id": team},
            "play_pattern": {"id": 6, "name": "From Counter"},
            "duration": 1.5,
            **({"player": {"id": player}, "location": at} if player else {}),
            **more,
        }

    def eleven(team):
        lineup = [{"player": {"id": player}} | keeper for player in squads[team]]
        return event(0, team, (35, "Starting XI"), tactics={"formation": 442, "lineup": lineup})

    cross = {"recipient": {"id": 12}, "height": HIGH, "cross": True, "end_location": [108, 40]}
    shot = {"outcome": {"id": 97}, "type": {"id": 87}, "end_location": [120, 40, 1]}
    events = [
        *map(eleven, TEAMS),
        *(event(0, team, (18, "Half Start")) for team in TEAMS),
        event(1, 2, (17, "Pressure"), 21, [20, 8]),
        event(2, 1, (30, "Pass"), 11, [102, 75], **{"pass": cross | {"length": 30}}),
        event(4, 1, (16, "Shot"), 12, [108, 40], shot=shot),
        *(event(9, team, (34, "Half End")) for team in TEAMS),
    ]
    person = {"player_name": "A Long Legal Name", "jersey_number": 1}
    lineups = [
        {
            "team_id": n,
            "team_name": name,
            "lineup": [person | {"player_id": p, "player_nickname": f"No{p}"} for p in squads[n]],
        }
        for n, name in TEAMS.items()
    ]
    return json.dumps(events), json.dumps(lineups)


def tracab_files():
    """Centimetres from the centre spot, heights too."""
    lines = []
    for n, (_, ball, players) in enumerate(frames(rate=25)):
        cm = {who: f"{x * 100 - 5250:.0f},{y * 100 - 3400:.0f}" for who, (x, y) in players.items()}
        people = "".join(f"{int(t == 'reds')},1,{no},{at},0.00;" for (t, no), at in cm.items())
        at = f"{ball[0] * 100 - 5250:.0f},{ball[1] * 100 - 3400:.0f}"
        lines.append(f"{100 + n}:{people}:{at},11,0.00,H,Alive;:")
    match = 'iId="1" dtDate="2020-01-01 12:00:00" iFrameRateFps="25"'
    pitch = 'fPitchXSizeMeters="105" fPitchYSizeMeters="68"'
    period = '<period iId="1" iStartFrame="100" iEndFrame="400"/>'
    meta = f"<TracabMetaData><match {match} {pitch}>{period}</match></TracabMetaData>"
    return "\n".join(lines), meta


def metrica_file(side, team):
    """Shares of the pitch, with y from the top."""
    scene = list(frames(rate=25))
    numbers = [number for its, number in scene[0][2] if its == team]
    lines = [
        ",,," + f"{side},," * len(numbers) + ",",
        ",,," + "".join(f"{n},," for n in numbers) + ",",
        "Period,Frame,Time [s]," + "".join(f"Player{n},," for n in numbers) + "Ball,",
    ]
    for frame, (time, ball, players) in enumerate(scene[1:], 1):
        places = [*(players[team, n] for n in numbers), ball]
        lines.append(f"1,{frame},{time}," + ",".join(f"{x / 105},{1 - y / 68}" for x, y in places))
    return "\n".join(lines)


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        data = text.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return [folder / name for name in texts]


EVENTS, LINEUPS = statsbomb_files()
OTHERS = LINEUPS.replace("No1", "Wrong1")


def test_statsbomb_comes_in_the_common_vocabulary(tmp_path):
    path, _ = write(tmp_path, {"events.json.gz": EVENTS, "lineups.json": LINEUPS})
    press, cross, shot = abduce.read_events(path)
    assert (press["action"], press["team_name"], press["end_time"]) == ("press", "Blues", 2.5)
    assert (cross["kind"], cross["high"], cross["end_time"]) == ("cross", True, 3.5)
    assert (cross["receiver"], cross["receiver_name"]) == ("12", "No12")
    assert "inferred" not in cross
    assert (cross["x"], cross["y"]) == pytest.approx((88.5, 4), abs=0.6)  # the edge of the box
    assert (shot["goal"], shot["result"], shot["x"]) == (True, "goal", pytest.approx(94, abs=0.6))
    assert "ounter" not in json.dumps([press, cross, shot])


@pytest.mark.parametrize("orientation", [None, "STATIC_AWAY_HOME", "BALL_OWNING_TEAM"])
def test_a_dataset_gives_what_its_file_gives(tmp_path, orientation):
    decimal = re.sub(r"(\d)(?=(, \d+)*\])", r"\1.0", EVENTS)  # kloppy alone needs them so.
    paths = write(tmp_path, {"events.json": decimal, "lineups.json": LINEUPS})
    dataset = statsbomb.load(*paths).transform(to_orientation=orientation)
    from_dataset, from_file = (
        [(event["action"], event["player"], event["x"], event["y"]) for event in events]
        for events in map(abduce.read_events, (dataset, paths[0]))
    )
    assert from_dataset == [pytest.approx(event, abs=0.02) for event in from_file]


@pytest.mark.parametrize(
    "texts",
    [
        {"events/101.json": EVENTS, "lineups/101.json": LINEUPS, "lineups/102.json": OTHERS},
        {"m101_events.json": EVENTS, "lineup_101.json": LINEUPS, "lineup_102.json": OTHERS},
        {"final_events.json": EVENTS, "final_teams.json": LINEUPS, "semi_teams.json": OTHERS},
    ],
)
def test_the_second_file_is_found_and_is_no_match_of_its_own(tmp_path, texts):
    first, *_ = write(tmp_path, texts | {"notes.txt": "Not a match"})
    assert list(abduce.read_events(first))[-1]["player_name"] == "No12"
    assert event_files(tmp_path) == [first]
    (broken := first.with_suffix(".json.gz")).write_text("Not gzip")
    assert list(abduce.read_events(first))[-1]["player_name"] == "No12"
    assert event_files(tmp_path) == [first, broken]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"101_events.json": EVENTS, "102_lineups.json": LINEUPS}, "none for this match"),
        ({"game_1_events.json": EVENTS, "game_2_teams.json": LINEUPS}, "none for this match"),
        ({"events.json": EVENTS, "a.json": LINEUPS, "b.json": OTHERS}, "a.json, b.json"),
    ],
)
def test_a_second_file_is_never_guessed(tmp_path, texts, message):
    first, second, *_ = write(tmp_path, texts)
    with pytest.raises(abduce.Error, match=message):
        abduce.read_events(first)
    assert list(abduce.read_events(first, second))[-1]["player_name"] == "No12"


def test_the_wrong_file_is_named(tmp_path):
    texts = {"events.json": EVENTS, "lineups.json": LINEUPS, "a.csv": "", "cut.json": EVENTS[:-9]}
    events, lineups, other, cut = write(tmp_path, texts)
    for paths, message in [
        ([lineups], "line-ups of a StatsBomb match"),
        ([events, other], "does not belong"),
        ([cut], "as StatsBomb events"),
    ]:
        with pytest.raises(abduce.Error, match=message):
            abduce.read_events(*paths)


def test_tracking_files_and_datasets_give_the_same_passes_on_the_same_pitch(tmp_path):
    raw, meta = tracab_files()
    home, away = metrica_file("Home", "reds"), metrica_file("Away", "blues")
    paths = write(tmp_path, {"m.dat": raw, "m.xml": meta, "home.csv": home, "away.csv": away})
    datasets = tracab.load(paths[1], paths[0]), metrica.load_tracking_csv(*paths[2:])
    for source in paths[0], paths[2], *datasets:
        events = list(abduce.read_events(source))
        assert [who for _, *who in passes(events)] == [
            ["home_7", "home_9"],
            ["home_9", "home_7"],
            ["home_7", None],
            ["away_5", "away_6"],
        ]
        first = next(event for event in events if event["action"] == "pass")
        assert (first["x"], first["y"]) == pytest.approx((47, 20), abs=0.5)


@pytest.mark.parametrize(
    ("head", "loader"),
    [
        ('{"events": [{"matchPeriod": "1H"', "wyscout.load"),
        ('<Games><Game><Event id="1" type_id="1"', "opta.load"),
        ('{"matchInfo": {}, "liveData": {"event": [', "statsperform.load_event"),
        ("<matchEvents><matchInfo/><liveData><events>", "statsperform.load_event"),
        ("1598184000000;0,1,1:0,a,9,52.8,23.6;", "statsperform.load_tracking"),
        ('<PutDataRequest><Event MatchId="1">', "sportec.load_event"),
        ("<PutDataRequest><Positions>", "sportec.load_tracking"),
        ('[{"gameTime": {"gameTimeInSec": 0}, "squadId": 1, "actionType": ""', "impect.load"),
        ('{"match": {"homeTeamId": 1, "stadiumGMT": 0, "loadLevel": 1', "datafactory.load"),
        ('{"data": [{"subtypes": null, "start": {"frame": 1', "metrica.load_event"),
        ("1:0.3,0.9;0.4,0.7:0.5,0.5", "metrica.load_tracking_epts"),
        ('{"FrameData": [', "tracab.load"),
        ('{"frameIdx": 0, "gameClock": 0, "homePlayers": [', "secondspectrum.load"),
        ('{"frame": 0, "possession": {"group": null', "skillcorner.load"),
        ('{"gameRefId": 1, "frameNum": 1, "periodElapsedTime": 0', "pff.load_tracking"),
        ('[{"utc_time": 1, "phase": 1, "match_time": 0', "signality.load"),
        ('{"details": {"heId": ""}, "samples": {"ball": [', "hawkeye.load"),
        ('{"action": "pass", "frame": 1, "group": "a", "possession": {"team": 1}}', None),
        ("action,matchPeriod\n", None),
    ],
)
def test_a_provider_is_told_by_its_content_and_kloppy_takes_its_files(head, loader):
    provider = providers.provider_of(head)
    assert (provider and provider.loader) == loader
    if provider:
        taken = inspect.signature(providers.loader_of(provider)).parameters
        given = {part.parameter for part in (provider.main, *provider.others)} | {"coordinates"}
        assert {name for name, p in taken.items() if p.default is p.empty} <= given <= set(taken)
