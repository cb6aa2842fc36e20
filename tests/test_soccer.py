"""A made-up match in Wyscout's format."""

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
    assert (match[4]["end_x"], match[4]["end_y"]) == (None, None)


def test_receivers_are_inferred_only_for_completed_passes_in_running_play(match):
    passes = [event for event in match if event["action"] == "pass"]
    assert [event["receiver"] for event in passes] == ["12", "11", "13", None, None, "21"]
    assert passes[0]["inferred"] == ["receiver"]
    assert (passes[0]["receiver_name"], passes[0]["team_name"]) == ("Zoë No12", "Reds")
    assert [event["kind"] for event in passes[-2:]] == ["open", "throw_in"]


def test_a_possession_begins_with_its_regain_or_a_restart(match):
    assert [event["episode"] for event in match] == [1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3]
    assert (match[5]["action"], match[5]["player"], match[5]["time"]) == ("regain", "21", 15)


def test_a_carry_fills_the_gap_between_getting_the_ball_and_playing_it(match):
    carry = next(event for event in match if event["action"] == "carry")
    assert (carry["player"], carry["inferred"], carry["end_time"]) == ("13", ["action"], 14)
    assert (carry["x"], carry["end_x"]) == (73.5, 78.75)


def test_a_scan_finds_the_tactics_in_a_match(match):
    found = abduce.load("soccer").scan(match)
    assert [(h.args, h.team, h.period, h.start, h.end) for h in found if h.tactic == "one_two"] == [
        (("11", "12"), "1", 1, 1, 3)
    ]
