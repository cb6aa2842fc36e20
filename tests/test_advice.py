"""Act, ask or wait."""

import itertools
import math
import pickle
import random
import statistics

import pytest

import abduce
from abduce.cli.advice import advice_json, advice_lines
from abduce.decide.odds import Odds, mask
from benchmarks.advice import RULES, earned

KITCHEN = """
action turn_on { effect stove_on. background 0.05. }
action turn_off { effect not stove_on. background 0.05. }
action leave { background 0.1. }
action potter.
tactic stove_left_on { prior 0.005. turn_on. leave. without turn_off for 10 min. }
tactic cooking { prior 0.05. turn_on. turn_off within 30 min. }
response cut_gas { against stove_left_on 100. otherwise -20. requires stove_on. }
question check_in { about stove_left_on. cost 1. accuracy 0.9. says 'Still cooking?'. }
"""
PITCH = """
action pass(From, To) { background 0.5. }
action shoot(Who) { background 0.05. }
action rest.
tactic one_two(A, B) { prior 0.1. pass(A, B). pass(B, A). }
tactic lay_off(A, B) { prior 0.1. pass(A, B). shoot(B). }
response track(P) { against one_two(P, _) 10. otherwise -1. late 0. }
response step_up { against one_two 4, lay_off 4. otherwise -1. }
"""
ON, LEAVE = {"action": "turn_on", "time": 0}, {"action": "leave", "time": 60}
LATER, PASS = {"time": 700}, {"action": "pass", "args": [7, 9], "team": "red"}


def after(text, *events):
    watcher = abduce.loads(text).recognizer()
    for event in events:
        watcher.observe(event)
    return watcher


def values(watcher, **how):
    return {option.name: option.value for option in watcher.advise(**how)}


def belief(watcher, tactic):
    return sum(h.belief for h in watcher.hypotheses() if h.tactic == tactic)


def test_as_belief_grows_it_waits_then_asks_then_acts():
    stages = [[], [ON], [ON, LEAVE], [ON, LEAVE, LATER]]
    kinds = [after(KITCHEN, *events).advise()[0].kind for events in stages]
    assert kinds == ["wait", "wait", "ask", "act"]


def test_the_values_are_the_expected_payoffs():
    watcher = after(KITCHEN, ON, LEAVE, LATER)
    p = belief(watcher, "stove_left_on")

    def best(true, false, payoff):
        return max(0, true * payoff - false * 20)

    def asked(payoff):
        return best(0.9 * p, 0.1 * (1 - p), payoff) + best(0.1 * p, 0.9 * (1 - p), payoff) - 1

    late = 0.8 * 100 - 0.2 * 20
    wait = max(best(p, 1 - p, late), asked(late))
    assert values(watcher) == pytest.approx(
        {"cut_gas": 120 * p - 20, "check_in": asked(100), "wait": wait}
    )


def test_waiting_is_worth_what_the_next_step_will_tell():
    best, *others = after(KITCHEN, ON).advise()
    assert best.value > max(0, *(option.value for option in others))
    assert "whether leave is next" in best.reason


@pytest.mark.parametrize(("answer", "ratio", "kind"), [(True, 9, "act"), ("No", 1 / 9, "wait")])
def test_an_answer_moves_the_odds_and_is_not_asked_for_again(answer, ratio, kind):
    watcher = after(KITCHEN, ON, LEAVE)
    p, before = belief(watcher, "stove_left_on"), watcher.copy()
    watcher.observe({"question": "check_in", "answer": answer, "time": 65})
    for told in (watcher, pickle.loads(pickle.dumps(watcher))):
        assert values(told)["cut_gas"] == pytest.approx(120 * ratio * p / (ratio * p + 1 - p) - 20)
        assert (told.advise()[0].kind, values(told)["check_in"]) == (kind, -1)
    before.observe({"time": 65})
    assert belief(before, "stove_left_on") == belief(watcher, "stove_left_on")
    assert before.advise()[0].kind == "ask"


def test_an_occurrence_gets_one_response_and_the_next_gets_its_own():
    watcher = after(KITCHEN, ON, LEAVE, LATER)
    watcher.respond("cut_gas")
    assert watcher.advise()[0].kind == "wait"
    for event in (ON, LEAVE, LATER):
        watcher.observe(event | {"time": event["time"] + 1000})
    assert watcher.advise()[0].name == "cut_gas"


def test_nothing_is_done_once_what_it_requires_is_over():
    watcher = after(KITCHEN, ON, LEAVE, LATER, {"action": "turn_off", "time": 800})
    assert belief(watcher, "stove_left_on") > 0.25
    assert values(watcher) == {"wait": 0, "check_in": -1, "cut_gas": -20}


def test_rivals_add_up_and_roles_are_bound():
    watcher = after(PITCH, PASS)
    one_two, lay_off = belief(watcher, "one_two"), belief(watcher, "lay_off")
    assert values(watcher)["step_up"] == pytest.approx(5 * (one_two + lay_off) - 1)
    (given,) = (h for h in watcher.hypotheses() if (h.tactic, h.args) == ("one_two", ("7", "9")))
    assert values(watcher)["track(7)"] == pytest.approx(11 * given.belief - 1)
    assert values(watcher, team="red") == values(watcher)
    assert values(watcher, team="blue") == {"wait": 0, "step_up": -1}


def test_a_response_can_come_too_late():
    (option,) = (
        o for o in after(PITCH, PASS, PASS | {"args": [9, 7]}).advise() if o.name == "track(7)"
    )
    assert option.value == pytest.approx(-1)
    assert "it is over" in option.reason


@pytest.mark.parametrize("seed", range(20))
def test_the_odds_agree_with_a_sum_over_all_worlds(seed):
    chance = random.Random(seed)
    groups = [chance.randrange(3) for _ in range(5)]
    beliefs = [chance.random() / groups.count(group) for group in groups]
    choices = []
    for group in set(groups):
        members = [(1 << n, beliefs[n]) for n in range(5) if groups[n] == group]
        choices.append([*members, (0, 1 - sum(p for _, p in members))])
    worlds = {sum(m for m, _ in w): math.prod(p for _, p in w) for w in itertools.product(*choices)}
    odds = Odds(beliefs, groups)
    for _ in range(3):
        members, some, none = mask(chance.sample(range(5), 2)), chance.random(), chance.random()
        worlds = {w: p * (some if w & members else none) for w, p in worlds.items()}
        odds = odds.given(members, some, none)[1]
    paid = sum(p * (9 if w & 3 else 4 if w & 6 else -1) for w, p in worlds.items())
    assert odds.expected([(9, 3), (4, 6)], -1) == pytest.approx(
        paid / sum(worlds.values()), abs=1e-5
    )


@pytest.mark.parametrize(
    ("event", "words"),
    [
        ({"question": "chek_in", "answer": True}, "did you mean `check_in`"),
        ({"question": "check_in"}, "no `answer`"),
        ({"question": "check_in", "answer": "maybe"}, "true or false"),
        ({"question": "check_in", "answer": True, "time": -500}, "event 3"),
        ({"response": "check_in"}, "not a response"),
        ({"response": "cut_gas(7)"}, "wrong arguments"),
        ({"response": 7}, "response"),
    ],
)
def test_a_bad_answer_is_refused_and_changes_nothing(event, words):
    watcher = after(KITCHEN, ON, LEAVE)
    before = values(watcher)
    with pytest.raises(abduce.Error, match=words):
        watcher.observe(event)
    assert values(watcher) == before


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("response r { against one_too 1. }", "did you mean `one_two`"),
        ("response r { otherwise 1. }", "names no tactic"),
        ("response r { against one_two(A) 1. }", "takes 2 arguments"),
        ("response r(P) { against one_two 1. }", "does not say who `P` is"),
        ("response r { against one_two 1. requires tired. }", "appears nowhere"),
        ("question q { about one_two. reward 1. }", "is for dialogs"),
    ],
)
def test_a_mistake_in_a_response_is_refused_with_its_place(block, words):
    with pytest.raises(abduce.Error, match=words) as caught:
        abduce.loads(PITCH + block)
    assert caught.value.line == PITCH.count("\n") + 1


def test_advice_is_shown_with_the_best_of_each_kind():
    options = after(KITCHEN, ON, LEAVE).advise()
    heading, _, *rows = advice_lines(options)
    assert heading == 'Advice: ask check_in ("Still cooking?")'
    assert sorted(row.split()[0] for row in rows) == ["act", "ask", "wait"]
    assert list(advice_json(options)[0]) == ["kind", "name", "value", "reason", "says"]


def test_following_advice_earns_more_than_answering_the_top_hypothesis():
    kb = abduce.loads(KITCHEN.replace("0.005", "0.03"))
    advised, top = (
        earned(kb, RULES[r], 50, 12, seed=1) for r in ("advise()", "the top hypothesis")
    )
    gains = [a - b for a, b in zip(advised, top, strict=True)]
    assert statistics.mean(gains) > 2 * statistics.stdev(gains) / len(gains) ** 0.5


def test_waiting_says_so_if_there_is_nothing_else_to_do():
    (option,) = after("action a. tactic t { a. a. }", {"action": "a"}).advise()
    assert "no response is declared" in option.reason
