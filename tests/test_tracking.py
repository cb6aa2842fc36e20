"""Actions from made-up positions."""

import random
import runpy
import sys
from pathlib import Path

import pandas
import polars
import pytest

import abduce
from abduce.soccer.tracking import Tracker
from scenes import BALL, KEEPERS, PLAYERS, frames, passes, rows

PASSES = [(2, 7, 9), (3.6, 9, 7), (6, 7, None), (8, 5, 6)]
COLUMNS = ["time", "team", "player", "x", "y"]
ROWS = list(rows(frames()))


def track(scene, **options):
    tracker = Tracker(**options)
    return [event for frame in scene for event in tracker.observe(*frame)] + tracker.finish()


def named(events, action):
    return [event for event in events if event["action"] == action]


def table(tmp_path, lines=ROWS, header="time,team,player,x,y", **options):
    text = "\n".join([header, *(",".join(map(str, line)) for line in lines)])
    (tmp_path / "play.csv").write_text(text)
    return list(abduce.read_events(tmp_path / "play.csv", **options))


@pytest.mark.parametrize("rate", [5, 10, 25, 50])
def test_passes_go_from_kicker_to_receiver_and_not_to_those_they_roll_past(rate):
    found = passes(track(frames(rate=rate)))
    assert found == [(pytest.approx(time, abs=0.1), *who) for time, *who in PASSES]


def test_jitter_changes_no_pass():
    rng = random.Random(1)

    def shaken(place):
        return [value + rng.gauss(0, 0.04) for value in place]

    scene = [(t, shaken(ball), {p: shaken(at) for p, at in ps.items()}) for t, ball, ps in frames()]
    assert [who for _, *who in passes(track(scene))] == [who for _, *who in PASSES]


def test_dribbles_runs_and_pressing():
    events = track(frames())
    (carry,), (run,), (press,) = (named(events, action) for action in ("carry", "run", "press"))
    assert (carry["player"], carry["x"], carry["end_x"], carry["end_time"]) == (7, 40, 47, 2)
    assert (run["player"], run["end_x"] - run["x"] > 10) == (7, True)
    assert (press["team"], press["player"]) == ("blues", 4)
    assert [event["time"] for event in events] == sorted(event["time"] for event in events)
    assert all(event["inferred"] == ["action"] for event in events)


def test_a_change_of_possession_begins_an_episode_that_faces_the_other_way():
    events = track(frames())
    (regain,) = named(events, "regain")
    assert (regain["player"], regain["kind"], regain["x"], regain["y"]) == (
        5,
        "interception",
        30,
        43,
    )
    assert [event["episode"] for event in named(events, "pass")] == [1, 1, 1, 2]


def test_either_team_may_attack_either_way():
    def turned(place):
        return 105 - place[0], 68 - place[1]

    scene = [(t, turned(ball), {p: turned(at) for p, at in ps.items()}) for t, ball, ps in frames()]
    assert track(scene) == track(frames())


@pytest.mark.parametrize(
    ("end", "action", "result"),
    [
        ((107, 36), "shot", "goal"),
        ((107, 40), "shot", "off_target"),
        ((101.6, 30), "shot", "saved"),
        ((95, 70), "pass", "out"),
    ],
)
def test_a_kick_is_a_shot_if_it_heads_for_the_goal(end, action, result):
    ball = {0: (90, 34), 1: (90, 34), 1.8 if action == "shot" else 3: end, 4: end}
    (kick,) = named(track(frames(ball, KEEPERS | {("reds", 9): (89.6, 34)})), action)
    assert (kick["time"], kick["result"]) == (1, result)


def test_play_resumes_with_a_restart_and_nothing_happens_before():
    ball = {0: (60, 30), 2: (104.7, 0.3), 3: (104.7, 0.3), 4.5: (95, 30), 5: (95, 30)}
    players = KEEPERS | {("reds", 7): (105, 0), ("reds", 9): (95, 30.4), ("blues", 4): (60, 30)}
    events = track((*frame, 1, frame[0] >= 3) for frame in frames(ball, players))
    assert [(e["action"], e.get("kind")) for e in events] == [
        ("pass", "corner"),
        ("get_ball", None),
    ]


def test_a_throw_in_is_by_the_player_outside_though_nothing_says_that_play_stopped():
    ball = {0: (60, -1.5), 2: (60, -1.5), 3: (62, 10), 4: (62, 10)}
    events = track(frames(ball, KEEPERS | {("reds", 7): (60, -1.8), ("reds", 9): (62, 10.4)}))
    assert (passes(events), events[0]["kind"]) == ([(2, 7, 9)], "throw_in")


def test_a_ball_that_is_lost_for_long_makes_no_pass_and_briefly_loses_none():
    def without(start, end):
        return track((t, None if start < t < end else ball, ps) for t, ball, ps in frames())

    assert passes(without(2.3, 2.7)) == PASSES
    assert passes(without(2.3, 6.5)) == PASSES[3:]


def test_without_off_ball_actions_a_pass_is_told_as_it_arrives():
    tracker = Tracker(off_ball=False)
    told = next(frame[0] for frame in frames() if named(tracker.observe(*frame), "pass"))
    assert told == pytest.approx(3.2)


def test_files_and_data_frames_give_what_the_frames_give_one_by_one(tmp_path):
    events = track(frames())
    assert table(tmp_path) == events
    assert table(tmp_path, sorted(ROWS, key=lambda row: str(row[1:3]))) == events
    cells = [(time, team, str(player), float(x), float(y)) for time, team, player, x, y in ROWS]
    assert list(abduce.read_events(pandas.DataFrame(cells, columns=COLUMNS))) == events
    assert list(abduce.read_events(polars.DataFrame(cells, COLUMNS, orient="row"))) == events


def test_numbers_as_pandas_and_typesetters_write_them(tmp_path):
    lines = [
        f"{time},{team},{player and float(player)},{x - 52.5},{y - 34}".replace("-", "−")
        for time, team, player, x, y in ROWS
    ]
    path = tmp_path / "centred.csv"
    path.write_text("\n".join([",".join(COLUMNS), *lines]), encoding="utf-8")
    assert [str(player) for _, player, _ in passes(abduce.read_events(path))] == list("7975")


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    lines = [
        f'0:{t:04.1f};"{team.upper()}";{n};{x};{y}'.replace(".", ",") for t, team, n, x, y in ROWS
    ]
    lines[9:9] = [";;;;", "", "0:00,1;Referee;1;40,1;20"]
    text = "\r\n".join(["\ufeffMatch 1", "Time;Team;Player;X (m);Y (m)", *lines])
    (tmp_path / "play.csv").write_bytes(text.encode())
    assert passes(abduce.read_events(tmp_path / "play.csv")) == PASSES


@pytest.mark.parametrize("pitch", [(1, 1), (100, 100), (10500, 6800)])
def test_another_unit_is_refused_until_the_pitch_is_given(tmp_path, pitch):
    lines = [(*row[:3], row[3] / 105 * pitch[0], (68 - row[4]) / 68 * pitch[1]) for row in ROWS]
    with pytest.raises(abduce.Error, match="not metres"):
        table(tmp_path, lines)
    assert passes(table(tmp_path, lines, pitch=pitch)) == PASSES


def test_the_origin_may_be_the_centre_spot_and_thresholds_may_be_set(tmp_path):
    lines = [(*row[:3], row[3] - 52.5, row[4] - 34) for row in ROWS]
    assert passes(table(tmp_path, lines)) == PASSES
    assert passes(table(tmp_path, lines, kickable=0.1)) == []
    with pytest.raises(abduce.Error, match="did you mean `kickable`"):
        table(tmp_path, kikable=1)


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        ([*ROWS[:5], (0, "reds", 3, "left", 2), *ROWS[5:]], 7, "`x` must be a number"),
        ([*ROWS[:5], ("", "reds", 3, 1, 2), *ROWS[5:]], 7, "no `time`"),
        ([*ROWS, (0, "reds", 7, 1, 2)], len(ROWS) + 2, "`period`"),
        ([*ROWS, (0, "greens", 7, 1, 2)], None, "more than two teams"),
        ([(1000 * time, *rest) for time, *rest in ROWS], None, "100 s apart"),
        ([row for row in ROWS if row[1] != "ball"], None, "no position of the ball"),
        ([], None, "no position of the ball"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, lines, line, message):
    with pytest.raises(abduce.Error, match=message) as caught:
        table(tmp_path, lines)
    assert caught.value.line == line


def test_bad_frames_are_refused_and_the_tracker_goes_on():
    tracker, events = Tracker(), []
    with pytest.raises(abduce.Error, match="centred=True"):
        tracker.observe(0, None, {("reds", 7): (-20, -10)})
    for time, ball, players in frames():
        events += tracker.observe(time, ball, players)
        for frame in (time, ball, players), ("soon", ball, {}), (99, ball, {7: (1, 2)}):
            with pytest.raises(abduce.Error):
                tracker.observe(*frame)
    assert passes(events + tracker.finish()) == PASSES


def test_any_frames_give_events_in_time_order():
    rng = random.Random(2)
    for _ in range(30):
        scene, shift = [], 0
        for time, ball, players in frames(BALL, PLAYERS):
            shift += rng.choice([0] * 60 + [2, 5, 200])
            ball = rng.choice([ball] * 9 + [None, (rng.uniform(-9, 120), 30, rng.uniform(0, 4))])
            seen = {who: place for who, place in players.items() if rng.random() < 0.9}
            scene.append((time + shift, ball, seen, 1, rng.choice([True] * 20 + [False, None])))
        order = [(event["time"], event["episode"]) for event in track(scene)]
        assert order == sorted(order) == sorted(order, key=lambda pair: pair[::-1])


def test_the_3d_example_finds_its_one_two_and_writes_its_table(capsys, monkeypatch):
    script = Path(__file__).parent.parent / "examples/robocup_3d.py"
    for arguments in [], ["--csv"]:
        monkeypatch.setattr(sys, "argv", [script.name, *arguments])
        runpy.run_path(str(script), run_name="__main__")
    story, header, rest = capsys.readouterr().out.partition("time,team")
    assert "reds played one_two(7, 9)" in story
    assert header + rest == script.with_suffix(".csv").read_text()
