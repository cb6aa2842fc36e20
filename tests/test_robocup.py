"""Made-up game logs of the 2D simulator."""

import json
import random
import re

import pytest

import abduce
from scenes import frames, passes

NAMES = {"reds": "Red_Team", "blues": "Blue-2"}
PASSES = [
    (2, "Red_Team_7", "Red_Team_9"),
    (3.6, "Red_Team_9", "Red_Team_7"),
    (6, "Red_Team_7", None),
    (8, "Blue-2_5", "Blue-2_6"),
]


def shows(first_cycle=0):
    """The server's origin is the centre spot, and its y runs the other way."""
    for time, ball, players in frames():
        people = [
            {"side": "lr"[team == "blues"], "unum": n, "state": 1, "x": x - 52.5, "y": 34 - y}
            for (team, n), (x, y) in players.items()
        ]
        place = {"x": ball[0] - 52.5, "y": 34 - ball[1]}
        people.append({"side": "r", "unum": 11, "state": 0} | place)  # not connected
        cycle = first_cycle + round(time * 10)
        yield {"time": cycle, "ball": place | {"vx": 1e-05, "vy": 0}, "players": people}


def text_log(version=5, first_cycle=0):
    tail = {4: "(s 8000 1 1)", 5: "(s 8000 1 1 130600)", 6: "(fp 0 0) (s 8000 1 1 130600)"}[version]
    player = "(({side} {unum}) 0 {state:#x} {x:g} {y:g} 0 0 0 0 (v h 90) " + tail + " (c 0 0))"
    lines = [f"ULG{version}", '(server_param (half_time 300)(team_l_start "")(ball_decay 0.94))']
    lines += ["(playmode 0 play_on)", "(team 0 Red_Team Blue-2 0 0)", '(msg 0 1 "smile :)")']
    for show in shows(first_cycle):
        people = " ".join(player.format(**person) for person in show["players"])
        ball = "((b) {x:g} {y:g} {vx} {vy})".format(**show["ball"])
        lines.append(f"(show {show['time']} {ball} {people})")
    return "\n".join(lines) + "\n"


def json_log(tagged=False):
    left, right = ({"name": name} for name in NAMES.values())
    entries = [
        ("version", {}),
        ("server_param", {"params": {"half_time": 300}} if tagged else {"half_time": 300}),
        ("team", {"teams": [left, right]} if tagged else {"l": left, "r": right}),
        ("playmode", {"time": 0, "mode": "play_on"}),
        *(("show", show) for show in shows()),
    ]
    objects = [{"type": kind, **body} if tagged else {kind: body} for kind, body in entries]
    return "[\n" + ",\n".join(map(json.dumps, objects)) + "\n]\n"


def read(folder, text):
    (folder / "game.rcg").write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(abduce.read_events(folder / "game.rcg"))


@pytest.mark.parametrize(
    "log", [*map(text_log, (4, 5, 6)), json_log(), json_log(True)], ids=lambda log: log[:12]
)
def test_every_version_gives_the_same_passes(tmp_path, log):
    events = read(tmp_path, log)
    assert passes(events) == PASSES
    first = next(event for event in events if event["action"] == "pass")
    assert (first["team"], first["x"], first["y"]) == ("Red_Team", 47, 20)


def test_times_start_again_in_the_second_half(tmp_path):
    events = read(tmp_path, text_log(first_cycle=3010))
    assert (events[0]["period"], passes(events)[0][0]) == (2, 3)


def test_a_stoppage_repeats_its_cycle_and_cuts_a_pass_short(tmp_path):
    log = text_log()
    show = re.search(r"\(show 27 .*\n", log)[0]
    log = log.replace(show, f"{show}(playmode 27 offside_l)\n{show * 30}")
    log = log.replace("(show 31 ", "(playmode 31 play_on)\n(show 31 ")
    assert passes(read(tmp_path, log)) == [(2, "Red_Team_7", None), *PASSES[1:]]


def test_the_log_tells_which_of_two_players_kicked(tmp_path):
    log = re.sub(r"(\(show 20 .*\(r 11\) 0) 0x0", r"\1 0x1", text_log())  # right on the ball
    assert passes(read(tmp_path, log))[0][:2] != (2, "Red_Team_7")
    log = re.sub(r"(\(show 21 .*\(l 7\) 0) 0x1", r"\1 0x3", log)
    assert passes(read(tmp_path, log)) == PASSES


@pytest.mark.parametrize(
    ("log", "line", "message"),
    [
        (text_log()[:-30], 106, "cut off"),
        (json_log()[:-30], 106, "cut off"),
        (text_log().replace("(show 9 ", "(show 2 "), 15, "damaged"),
        ("ULG7\n", 1, "versions 4, 5 and 6"),
        (b"ULG\x03\x00\x01\xff\xfe", None, "versions 4, 5 and 6"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_log_is_refused_at_its_line(tmp_path, log, line, message):
    with pytest.raises(abduce.Error, match=message) as caught:
        read(tmp_path, log)
    assert caught.value.line == line


def damaged(log, rng):
    pieces = re.findall(r"[\w.+-]+|\s+|.", log)
    junk = [
        "",
        "(",
        ")",
        "[",
        "{",
        "}",
        '"',
        "\n",
        "-1",
        "1e999",
        "9" * 400,
        "null",
        "NaN",
        "0",
        "٣",
    ]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(rng.choice([60, len(pieces)]))
        pieces[at] = rng.choice([*junk, rng.choice(pieces)])
    return "".join(pieces)


@pytest.mark.parametrize("log", [text_log(), json_log()], ids=["text", "json"])
def test_a_damaged_log_gives_finite_events_or_an_error(tmp_path, log):
    rng, refused = random.Random(1), 0
    short = "\n".join(log.splitlines()[:40])
    for _ in range(100):
        try:
            json.dumps(read(tmp_path, damaged(short, rng)), allow_nan=False)
        except abduce.Error:
            refused += 1
    assert 20 < refused < 100
