"""The bundled soccer library. Each tactic's match and near miss are `test` blocks beside it."""

import random

import pytest

import abduce
from abduce import authoring
from abduce.language.loader import locate
from abduce.recognition.present import Present
from abduce.recognition.settings import set_up
from abduce.recognition.timeline import Timeline

FOLDER = locate("soccer")
MODULES = ["build_up", "combinations", "counter", "pressing", "set_pieces", "wings"]
KINDS = ["open"] * 8 + ["cross", "corner", "throw_in", "free_kick"]


@pytest.fixture(scope="module")
def kb():
    return abduce.load("soccer")


def test_the_library_is_free_of_warnings_and_passes_its_tests():
    assert list(authoring.check(FOLDER)) == []
    assert [test.name for test in authoring.run_tests(FOLDER).outcomes if test.failures] == []


@pytest.mark.parametrize("module", MODULES)
def test_each_module_passes_its_tests_without_the_fitted_numbers(module):
    outcomes = authoring.run_tests(FOLDER / f"{module}.tac").outcomes
    assert outcomes
    assert [test.name for test in outcomes if test.failures] == []


def passed(time, player, receiver, x, end_x, **more):
    place = {"x": x, "y": 30, "end_x": end_x, "end_y": 30, "kind": "open", "team": "reds"}
    return {"action": "pass", "time": time, "player": player, "receiver": receiver} | place | more


def one_twos(kb, *events):
    return [h for h in kb.scan(events) if h.tactic == "one_two"]


def test_a_missed_pass_is_placed_between_its_neighbours(kb):
    (found,) = one_twos(kb, passed(0, 4, 7, 40, 50), passed(4, 9, 7, 55, 60))
    give, back = found.steps
    assert (found.args, give.status, back.status) == (("7", "9"), "assumed", "observed")
    assert (give.event["time"], give.event["x"], give.event["end_x"]) == (2, 50, 55)
    assert found.belief <= give.event["confidence"] + 1e-3 < 1


@pytest.mark.parametrize(
    "between",
    [
        {"action": "touch", "time": 2, "team": "blues", "player": 24},
        {"action": "duel", "time": 2, "team": "reds", "player": 7},
        passed(1, 7, 9, 50, 52, success=False),
    ],
)
def test_no_pass_is_assumed_where_the_ball_may_have_run_loose(kb, between):
    assert not one_twos(kb, passed(0, 4, 7, 40, 50), between, passed(4, 9, 7, 55, 60))


def test_a_pass_to_nobody_known_is_not_taken_for_the_return(kb):
    assert not one_twos(kb, passed(0, 7, 9, 50, 55), passed(2, 9, None, 55, 60))


def play(rng):
    """Made-up possessions, with some events missing and some values unknown."""
    time = 0.0
    for episode in range(40):
        team, x, y, holder = episode % 2, rng.uniform(5, 80), rng.uniform(0, 68), 1
        for n in range(rng.randint(2, 9)):
            action = rng.choice(["pass"] * 8 + ["carry", "run", "press", "shot"]) if n else "regain"
            receiver, time = (
                rng.choice([p for p in (1, 2, 3) if p != holder]),
                time + 3 * rng.random(),
            )
            end_x, end_y = min(105, x + rng.uniform(-10, 30)), min(68, abs(rng.gauss(y, 20)))
            event = {"action": action, "time": time, "team": team, "episode": episode}
            event |= {
                "player": 10 * team + holder,
                "receiver": 10 * team + receiver,
                "x": x,
                "y": y,
            }
            event |= {"end_x": end_x, "end_y": end_y, "from_x": x, "kind": rng.choice(KINDS)}
            if rng.random() < 0.1:
                event[rng.choice(["receiver", "end_x", "kind"])] = None
            if rng.random() < 0.9:
                yield event
            x, y, holder = end_x, end_y, receiver if action == "pass" else holder


@pytest.mark.parametrize(("seed", "least"), [(1, 0.5), (2, 0.5), (3, 0.05)])
def test_a_scan_finds_what_a_recogniser_that_skips_nothing_does(kb, seed, least):
    events = list(play(random.Random(seed)))
    present = Present(set_up(kb.index, {}))
    present.keep, present.least = True, least
    timeline = Timeline(present)
    for event in events:
        timeline.observe(event)
    timeline.present.close()
    plain, sieved = (
        {(h.tactic, h.args, h.first_event, h.last_event): h.belief for h in found}
        for found in (timeline.present.past, kb.scan(events, min_belief=least, unrecorded=()))
    )
    assert len({tactic for tactic, *_ in plain}) >= 10
    assert sieved == pytest.approx(plain, rel=0.02)
