"""Hypotheses about made-up events."""

import pytest

import abduce

ACTIONS = """
action pass(Player, Receiver) { background 0.01. seen 1. }
action run(Player) { background 0.01. seen 1. }
action shot(Player) { background 0.01. seen 1. }
"""


def event(action, *args, **fields):
    return {"action": action, "args": list(args), **fields}


def watching(text, *events):
    watcher = abduce.loads(ACTIONS + text).recognizer()
    for record in events:
        watcher.observe(record)
    return watcher


def found(text, *events):
    return [(h.tactic, *h.args) for h in abduce.loads(ACTIONS + text).scan(events)]


def test_belief_follows_the_stated_model():
    text = "tactic t(A, B) { prior 0.001. pass(A, B). pass(B, A). }"
    watcher = watching(text, event("pass", 7, 9))
    first = 0.001 / 0.999 / 0.01
    assert watcher.hypotheses()[0].belief == pytest.approx(first / (1 + first))
    watcher.observe(event("pass", "9", 7.0))
    both = first * 0.5 / 0.999 / 0.01 * 10 * 10
    readings = both + (1 + first / 2) * (1 + first)
    best = watcher.hypotheses()[0]
    assert (best.args, best.complete) == (("7", "9"), True)
    assert best.belief == pytest.approx((both + first / 2 * (1 + first)) / readings)


def test_tactics_that_begin_alike_share_the_belief_until_events_part_them():
    ends = {"x": "run(A)", "y": "run(B)", "z": "shot(B)"}
    text = "".join(
        f"tactic {n}(A, B) {{ prior 0.3. pass(A, B). {end}. }}" for n, end in ends.items()
    )
    watcher = watching(text, event("pass", 1, 2))
    assert [h.belief for h in watcher.hypotheses()] == pytest.approx([1 / 3] * 3, abs=0.01)
    watcher.observe(event("shot", 2))
    assert watcher.hypotheses()[0].tactic == "z"
    assert watcher.hypotheses()[0].belief > 0.99


def test_only_overlapping_tactics_share_events():
    passes = [event("pass", 1, 2), event("pass", 2, 1), event("pass", 1, 2)]
    text = "tactic t(A, B) {{ {} pass(A, B). next pass(B, A). }}"
    assert len(found(text.format(""), *passes)) == 1
    assert found(text.format("overlapping."), *passes) == [("t", "1", "2"), ("t", "2", "1")]


def test_steps_are_observed_assumed_or_expected():
    text = "action turn(P) { seen 0.5. } tactic t(A, B) { run(A). turn(A). pass(A, B). shot(B). }"
    ran = event("run", 1, time=3)
    best = watching(text, ran, event("pass", 1, 2, time=5)).hypotheses(top=1)[0]
    assert [(step.action, step.status) for step in best.steps] == [
        ("run(1)", "observed"),
        ("turn(1)", "assumed"),
        ("pass(1, 2)", "observed"),
        ("shot(2)", "expected"),
    ]
    assert (best.steps[0].event, best.start, best.end, best.complete) == (ran, 3, 5, False)


@pytest.mark.parametrize(
    ("last", "times", "matches"),
    [
        ("shot(B) within 4 s.", (0, 5, 9), True),
        ("shot(B) within 4 s.", (0, 5, 9.1), False),
        ("shot(B) within 4 s of go.", (0, 2, 5), False),
        ("shot(B) within 0.1 min of go.", (0, 2, 5), True),
        ("{ shot(B). } within 500 ms.", (0, 2, 3), False),
    ],
)
def test_within(last, times, matches):
    steps = [event("run", 1), event("pass", 1, 2), event("shot", 2)]
    events = [step | {"time": time} for step, time in zip(steps, times, strict=True)]
    assert bool(found(f"tactic t(A, B) {{ go: run(A). pass(A, B). {last} }}", *events)) == matches


def test_a_hypothesis_ends_when_its_time_is_up():
    watcher = watching("tactic t(A) { run(A). shot(A) within 2 s. }", event("run", 1, time=0))
    assert len(watcher.hypotheses()) == 1
    watcher.observe({"time": 2.5})
    assert len(watcher.hypotheses()) == 0


def test_next_forbids_only_that_action_by_that_team():
    text = "tactic t(A, B) { run(A). next pass(A, B). }"
    run, finish = event("run", 1, team="x"), event("pass", 1, 2, team="x")
    assert found(text, run, event("pass", 3, 4, team="x"), finish) == []
    assert found(text, run, event("pass", 3, 4, team="y"), event("shot", 5, team="x"), finish)


@pytest.mark.parametrize(
    "change", [{"team": "y"}, {"episode": 2}, {"period": 2}, {"success": False}]
)
def test_a_tactic_keeps_to_one_team_episode_and_period_and_to_what_succeeded(change):
    context = {"team": "x", "episode": 1, "period": 1}
    events = [event("run", 1, **context), event("shot", 1, **context)]
    text = "tactic t(A) { run(A). shot(A). }"
    assert found(text, *events) == [("t", "1")]
    assert found(text, events[0], events[1] | change) == []


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        ("runs.count = 2, runs.last.x - runs.first.x >= 10", True),
        ("runs.count > 2", False),
        ("far(end) or end.kind = header", True),
        ("end.x = 80..90, not end.blocked", True),
        ("side(A, S), S = left", True),
        ("side(A, right)", False),
        ("side(abs(end.x - 89), left), side(floor(end.x / 80), left)", True),
        ("side(floor(1), left)", False),
        ("Gap = end.x - runs.last.x, Gap < 5", False),
        ("end.speed > 3", None),
        ("end.speed > 3 or end.x > 0", True),
        ("end.speed > 3, end.x < 0", False),
        ("Who = end.assist, not side(Who, left)", None),
        ("tired(A)", None),
    ],
)
def test_where(condition, verdict):
    kb = abduce.loads(f"""{ACTIONS}
        side(1, left).  0.2::tired(_).  define far(Step) = Step.x < 50.
        tactic t(A) {{ runs: repeat 2..3 run(A). end: shot(A). where {condition}. }}
    """)
    shot = event("shot", 1, x=88, kind="header", blocked=False)
    occurrences = kb.scan([event("run", 1, x=10), event("run", 1, x=25.5), shot])
    assert [bool(h.conditions) for h in occurrences] == {True: [False], None: [True], False: []}[
        verdict
    ]


def test_a_condition_on_an_unknown_value_lowers_the_belief():
    text = "tactic t(A) { prior 0.01. go: run(A). where go.x > 5. }"
    known, unknown = (watching(text, event("run", 1, x=x)).hypotheses()[0] for x in (9, None))
    assert 0 < unknown.belief < known.belief
    assert unknown.conditions == ("where go.x > 5.",)


def test_two_unknown_players_are_not_the_same_player():
    text = "tactic t(A, B) { prior 1e-5. pass(A, B). pass(B, A). }"
    assert found(text, event("pass", 1, 2), event("pass", 2, 1))
    assert found(text, event("pass", None, None), event("pass", None, None)) == []


def test_arguments_can_come_from_fields_named_like_the_parameters():
    record = {"action": "Pass", "player": 7, "receiver": 9, "receiver_name": "Bea"}
    (best,) = watching("tactic t(A, B) { pass(A, B). }", record).hypotheses()
    assert (best.args, best.names) == (("7", "9"), {"9": "Bea"})


def test_eu_is_averaged_over_plans_and_reads_observed_states():
    text = """
        0.5::open.  utility(goal, 100).
        action tap(P) { requires open. effect 0.4::goal. }
        tactic t(A) { prior 0.2. run(A). either { tap(A). } or { weight 3. shot(A). } }
        tactic u(A) { prior 0.1. run(A). shot(A). effect 0.5::goal. }
    """
    watcher = watching(text, event("run", 1))
    assert [(h.tactic, round(h.eu, 9)) for h in watcher.hypotheses()] == [("t", 5), ("u", 50)]
    assert watcher.hypotheses(rank="eu")[0].tactic == "u"
    watcher.observe({"state": "open", "value": True})
    assert watcher.hypotheses()[0].eu == 10


def test_a_long_repeat_is_one_occurrence():
    events = [event("run", 1, time=n) for n in range(30)] + [event("shot", 1, time=30)]
    (only,) = abduce.loads(ACTIONS + "tactic t(A) { repeat 1.. next run(A). shot(A). }").scan(
        events
    )
    assert (only.start, only.end, len(only.steps)) == (0, 30, 31)


def test_a_stream_without_episodes_gives_every_occurrence():
    events = [event(action, n % 7) for n in range(300) for action in ("run", "shot")]
    assert len(found("tactic t(A) { run(A). shot(A). }", *events)) == 300


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (event("run", 1, 2), "takes 1 argument, not 2"),
        (event("run", 1, time="noon"), "`time` must be a number"),
        (event("run", 1, time=1), "before the last one"),
        (event("run", 1, status="soon"), "done or doing"),
        (event("run", 1, success="maybe"), "true or false"),
        (event("run", 1, confidence=2), "outside 0..1"),
        (event("shot", 1, x="wide"), "only one of them is a number"),
        ({"state": "raining"}, "appears nowhere"),
        ({"type": "run"}, "no `action`"),
        ("run(1)", "is a mapping"),
    ],
)
def test_a_bad_event_is_refused_and_changes_nothing(record, message):
    watcher = watching(
        "tactic t(A) { run(A). s: shot(A). where s.x > 1. }", event("run", 1, time=5)
    )
    before = repr(watcher.hypotheses())
    with pytest.raises(abduce.Error, match=f"event 2: .*{message}"):
        watcher.observe(record)
    assert repr(watcher.hypotheses()) == before


def test_a_repeat_that_could_take_any_of_its_events_is_found_whole():
    text = "action stir { background 0.1. } tactic t { run(_). repeat 1.. stir. shot(_). }"
    once = [event("run", 1), *[event("stir")] * 14, event("shot", 1)]
    occurrences = abduce.loads(ACTIONS + text).scan(once * 2)
    assert occurrences.complete
    assert [(h.first_event, len(h.steps)) for h in occurrences] == [(0, 16), (16, 16)]


def test_a_compound_argument_is_a_term():
    text = "hot(cup(red)). tactic t(X) { run(X). shot(on(X)). where hot(X). }"
    assert found(text, event("run", "cup(red)"), event("shot", "on(cup(red))")) == [
        ("t", "cup(red)")
    ]


def test_field_names_are_read_loosely_and_missing_ones_are_named():
    kb = abduce.loads("action put(ItemId). tactic t(X) { p: put(X). where p.endX > 3. prior 0.5. }")
    near, far = ({"action": "put", "itemid": "cup", "End X": x} for x in ("1.5", "4.5"))
    assert [(h.args, h.first_event) for h in kb.scan([near, far])] == [(("cup",), 1)]
    assert kb.missing_fields([near]) == []
    assert kb.missing_fields([{"action": "put"}]) == ["endX", "item_id"]


def test_matches_that_a_constraint_tells_apart_are_not_merged():
    text = ":- run(0), shot(9). tactic t { r: repeat 1.. run(_). shot(_). where r.count >= 9. }"
    events = [*(event("run", n) for n in (1, 2, 3, 4, 5, 6, 7, 0, 8, 9)), event("shot", 9)]
    assert found(text, *events) == [("t",)]


def test_a_belief_adds_only_matches_that_exclude_each_other():
    kb = abduce.loads("action a. action b. action c. tactic t { prior 0.05. repeat 1.. a. b. }")
    events, watcher = [*[event("a")] * 12, event("b")], kb.recognizer()
    for record in events:
        watcher.observe(record)
    best = watcher.hypotheses()[0]
    assert 0 < best.belief < 1
    assert not best.complete or kb.scan(events, min_belief=0)[0].belief >= best.belief / 2
