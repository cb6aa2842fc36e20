"""The soccer library, and a made-up match in Wyscout's format."""

import json

import pytest

import abduce

PASS, THROW_IN, SHOT, TOUCH = (8, 85), (3, 36), (10, 100), (7, 72)
ACCURATE, INACCURATE = 1801, 1802

# Second, team, player, kind, tag, and positions in hundredths, with y from the left touchline.
PLAY = [
    (1, 1, 11, PASS, ACCURATE, (40, 90), (50, 70)),
    (3, 1, 12, PASS, ACCURATE, (50, 70), (62, 88)),
    (8, 1, 11, PASS, ACCURATE, (65, 90), (70, 8)),
    (14, 1, 13, PASS, INACCURATE, (75, 8), (100, 100)),
    (15, 2, 21, TOUCH, None, (15, 60), (20, 60)),
    (17, 2, 21, PASS, ACCURATE, (20, 60), (30, 100)),
    (40, 2, 22, THROW_IN, ACCURATE, (30, 100), (80, 50)),
    (44, 2, 21, SHOT, INACCURATE, (90, 50), (0, 0)),
]


def person(number):
    return {"player": {"wyId": number, "firstName": "Zo\\u00eb", "lastName": f"No{number}"}}


@pytest.fixture
def match(tmp_path):
    events = [
        {
            "id": n,
            "eventId": kind[0],
            "subEventId": kind[1],
            "eventName": "",
            "subEventName": "",
            "tags": [{"id": tag}] if tag else [],
            "playerId": player,
            "teamId": team,
            "matchPeriod": "1H",
            "eventSec": second,
            "positions": [{"x": x, "y": y} for x, y in places],
        }
        for n, (second, team, player, kind, tag, *places) in enumerate(PLAY)
    ]
    teams = {str(n): {"team": {"officialName": name}} for n, name in ((1, "Reds"), (2, "Blues"))}
    players = {"1": [*map(person, (11, 12, 13))], "2": [*map(person, (21, 22))]}
    path = tmp_path / "match.json"
    path.write_text(json.dumps({"events": events, "teams": teams, "players": players}))
    return list(abduce.read_events(path))


def test_positions_are_metres_with_the_right_touchline_at_zero(match):
    assert (match[0]["x"], match[0]["y"]) == pytest.approx((42, 7), abs=1)
    assert (match[-1]["action"], match[-1]["x"], match[-1]["y"]) == (
        "shot",
        pytest.approx(94, abs=1),
        34,
    )
    assert (match[3]["end_x"], match[3]["end_y"]) == (None, None)


def test_receivers_are_inferred_only_for_completed_passes_in_running_play(match):
    passes = [event for event in match if event["action"] == "pass"]
    assert [event["receiver"] for event in passes] == ["12", "11", "13", None, None, "21"]
    assert passes[0]["inferred"] == ["receiver"]
    assert (passes[0]["receiver_name"], passes[0]["team_name"]) == ("Zoë No12", "Reds")
    assert [event["kind"] for event in passes[-2:]] == ["open", "throw_in"]


def test_a_possession_begins_with_its_regain_or_a_restart(match):
    assert [event["episode"] for event in match] == [1, 1, 1, 1, 2, 2, 2, 3, 3]
    assert (match[4]["action"], match[4]["player"], match[4]["time"]) == ("regain", "21", 15)


def test_a_scan_finds_the_tactics_in_a_match(match):
    found = abduce.load("soccer").scan(match)
    assert [(h.tactic, h.args, h.team, h.period, h.start, h.end) for h in found] == [
        ("one_two", ("11", "12"), "1", 1, 1, 3),
        ("switch_of_play", ("11", "13"), "1", 1, 8, 8),
    ]
    assert [h.eu for h in found] == pytest.approx([2.4, 1.4])


def passing(*passes):
    names = ("time", "player", "receiver", "x", "y", "end_x", "end_y")
    return [{"action": "pass", "kind": "open", **dict(zip(names, p, strict=True))} for p in passes]


@pytest.mark.parametrize(
    ("tactic", "passes", "near_miss"),
    [
        ("one_two", [(0, 1, 2, 40, 30, 45, 35), (2, 2, 1, 45, 35, 50, 30)], {"time": 4.5}),
        ("one_two", [(0, 1, 2, 40, 30, 45, 35), (2, 2, 1, 45, 35, 50, 30)], {"end_x": 44}),
        ("third_man", [(0, 1, 2, 40, 30, 58, 35), (1, 2, 3, 58, 35, 52, 40)], {"end_x": 70}),
        ("switch_of_play", [(0, 1, 2, 40, 5, 45, 60)], {"end_y": 40}),
        ("switch_of_play", [(0, 1, 2, 40, 60, 45, 5)], {"kind": "cross"}),
        ("switch_of_play", [(0, 1, 2, 40, 5, 42, 34), (2, 2, 3, 42, 34, 45, 60)], {"time": 9}),
    ],
)
def test_each_tactic_has_a_match_and_a_near_miss(tactic, passes, near_miss):
    kb, events = abduce.load("soccer"), passing(*passes)
    assert [h.tactic for h in kb.scan(events)] == [tactic]
    assert list(kb.scan([*events[:-1], events[-1] | near_miss])) == []
