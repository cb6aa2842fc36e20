"""A made-up match in Wyscout's format."""

import json

import pytest

import abduce
from abduce.soccer.possessions import completed

PASS, THROW_IN, SHOT, TOUCH, DUEL = (8, 85), (3, 36), (10, 100), (7, 72), (1, 12)
GOAL_KICK, SAVE = (3, 34), (9, 91)
ACCURATE, INACCURATE, INTERCEPTION, OWN_GOAL = 1801, 1802, 1401, 102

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
    return wyscout(tmp_path, PLAY)


def wyscout(tmp_path, play):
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
        for n, (second, team, player, kind, tag, *places) in enumerate(play)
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


def owners(*play):
    """The episode of each event, from words such as `a:pass` and `b:pass-`, which fails."""
    events = [
        {"period": 1, "time": n / 2, "team": word[0], "player": f"{word[0]}{n}", "x": None}
        | {"action": word[2:].rstrip("-"), "success": word[-1] != "-", "kind": "open"}
        | {"receiver": "someone"}
        for n, word in enumerate(play)
    ]
    return [("+" if e["action"] == "regain" else e["episode"]) for e in completed(events)]


def test_a_stray_touch_leaves_a_possession_as_it_was():
    assert owners("a:pass-", "b:clearance", "a:pass", "b:pass-", "a:pass") == [1] * 5
    assert owners("a:pass", "b:duel", "a:duel-", "b:touch", "b:pass") == [1, "+", 2, 2, 2, 2]
    assert owners("a:pass", *["b:touch"] * 4, "b:pass-", "a:pass") == [1, "+", *[2] * 5, "+", 3]


def test_what_kloppy_would_lose_of_a_wyscout_match_is_kept(tmp_path):
    play = [PLAY[0], (2, 2, 21, DUEL, INTERCEPTION, (50, 30)), (3, 2, 22, TOUCH, OWN_GOAL, (2, 50))]
    assert [event["action"] for event in wyscout(tmp_path, play)] == ["pass", "duel", "own_goal"]


def test_a_goal_kick_is_filled_in_and_a_saved_shot_was_still_taken(tmp_path):
    play = [
        (1, 1, 11, GOAL_KICK, None, (0, 0), (80, 50)),
        (4, 1, 12, SHOT, ACCURATE, (80, 50), (0, 0)),
        (5, 2, 21, SAVE, ACCURATE, (0, 0), (20, 50)),
    ]
    kick, shot, save = wyscout(tmp_path, play)
    assert (kick["x"], kick["success"], kick["receiver"]) == (5.5, True, "12")
    assert sorted(kick["inferred"]) == ["receiver", "success", "x", "y"]
    assert (shot.get("success"), save["action"]) == (None, "save")
