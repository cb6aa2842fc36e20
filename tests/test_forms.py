"""Each form of step, in the recogniser and in plans, on made-up events."""

import pytest

import abduce
from test_recognition import ACTIONS, event, found, watching

RUN, PASS, SHOT = event("run", 1), event("pass", 1, 2), event("shot", 1)


def at(time, record, **fields):
    return record | {"time": time, **fields}


@pytest.mark.parametrize(
    ("events", "matches"),
    [
        ((RUN, PASS, SHOT), True),
        ((PASS, RUN, SHOT), True),
        ((RUN, SHOT, PASS), True),
        ((SHOT, RUN, PASS), False),
    ],
)
def test_any_order_keeps_only_the_stated_order(events, matches):
    text = "tactic t(A) { any_order { c: shot(A). b: pass(A, _). a: run(A). a before c. } }"
    assert bool(found(text, *events)) == matches


def test_phases_in_any_order_interleave():
    text = """
        phase attack(A) { run(A). shot(A). }
        tactic t(A, B) { roles A, B. any_order { attack(A). attack(B). } pass(A, B). }
    """
    events = [event("run", 1), event("run", 2), event("shot", 1), event("shot", 2), PASS]
    assert found(text, *events) == [("t", "1", "2")]


def test_only_steps_ordered_before_a_seen_one_are_assumed():
    text = """
        action a { succeeds 0.5. }  action b { succeeds 0.8. effect won. }  action c.
        tactic t { any_order { x: a. y: b. z: c. x before z. } }  utility(won, 10).
    """
    kb = abduce.loads(text)
    assert kb.evaluate()[0].eu == pytest.approx(8)
    watcher = kb.recognizer()
    watcher.observe({"action": "c"})
    for steps in watcher.hypotheses()[0].steps, kb.evaluate(done=["c"])[0].steps:
        assert {s.action: s.status for s in steps} == {
            "a": "assumed",
            "b": "expected",
            "c": "observed",
        }


@pytest.mark.parametrize(
    ("run", "matches"), [((0, 3), True), ((2.5, 9), True), ((0, 1), False), ((4.5, 5), False)]
)
def test_during_is_overlap_in_either_order(run, matches):
    text = "tactic t(A) { ball: pass(A, B). run(B) during ball. shot(B). }"
    steps = [at(2, PASS, end_time=4), at(run[0], event("run", 2), end_time=run[1])]
    events = [*sorted(steps, key=lambda e: e["time"]), at(10, event("shot", 2))]
    assert bool(found(text, *events)) == matches


def test_a_step_during_another_is_missed_once_that_is_over():
    text = "action call { seen 0.5. } tactic t(A) { go: run(A). call during go. shot(A). }"
    watcher = watching(text, at(0, RUN, end_time=5), at(6, SHOT))
    assert [step.status for step in watcher.hypotheses()[0].steps] == [
        "observed",
        "assumed",
        "observed",
    ]
    assert "call" not in [p.name for p in watcher.predict()]


@pytest.mark.parametrize("last", ["optional pass(A, _)", "repeat 0.. pass(A, _)"])
def test_scan_finds_a_tactic_that_could_have_gone_on(last):
    (only,) = abduce.loads(f"{ACTIONS} tactic t(A) {{ run(A). shot(A). {last}. }}").scan(
        [RUN, SHOT]
    )
    assert only.belief > 0.99


def test_the_deadline_of_a_later_step_ends_a_hypothesis():
    watcher = watching(
        "tactic t(A) { go: run(A). pass(A, _). shot(A) within 5 s of go. }", at(0, RUN)
    )
    assert watcher.hypotheses()
    watcher.observe({"time": 6})
    assert not watcher.hypotheses()


def test_a_count_chooses_among_plans_and_predictions():
    text = "tactic t(A) { runs: repeat 1..3 run(A). shot(A). where runs.count >= 3. }"
    assert abduce.loads(ACTIONS + text).count("t") == 1
    assert [p.action for p in watching(text, RUN).predict()] == ["run(1)"]


@pytest.mark.parametrize("last", ["shot(A).", ""])
def test_a_without_that_an_unknown_may_have_broken_is_assumed(last):
    kb = abduce.loads(f"{ACTIONS} tactic t(A) {{ run(A). without pass(A, _). {last} }}")
    (clear,), (unsure,) = (kb.scan([RUN, event("pass", who, 2), SHOT]) for who in (3, None))
    assert (clear.conditions, unsure.conditions) == ((), ("without pass(A, _).",))
    assert unsure.belief < clear.belief


def test_a_division_by_zero_is_unknown():
    text = "tactic t(A) { a: run(A). b: shot(A). where 10 / (b.time - a.time) > 3. }"
    assert watching(text, at(1, RUN), at(1, SHOT)).hypotheses()[0].conditions


def test_without_waits_to_hear_whom_it_is_about():
    text = "tactic t(B) { run(_). without pass(B, _). shot(B). }"
    assert [p.name for p in watching(text, RUN, PASS).predict()] == ["shot"]
    assert (found(text, RUN, PASS, SHOT), found(text, RUN, PASS, event("shot", 2))) == (
        [],
        [("t", "2")],
    )


@pytest.mark.parametrize(
    ("barred", "between", "matches"),
    [
        ("pass(A, _).", PASS, False),
        ("pass(A, _).", event("pass", 3, 1), True),
        ("pass(_, A).", event("pass", 3, None), True),
        ("pass(A, _).", PASS | {"success": False}, True),
        ("attempt pass(A, _).", PASS | {"success": False}, False),
        ("pass(_, _).", PASS | {"team": "them"}, True),
        ("opponent pass(_, _).", PASS | {"team": "them"}, False),
        ("{ p: pass(A, _). where p.x > go.x. }", PASS | {"x": 9}, False),
        ("{ p: pass(A, _). where p.x > go.x. }", PASS | {"x": 1}, True),
        ("either { run(2). } or { pass(A, 2). }", PASS, False),
    ],
)
def test_without(barred, between, matches):
    text = f"tactic t(A) {{ go: run(A). without {barred} shot(A). }}"
    events = [{"team": "us"} | record for record in (RUN | {"x": 5}, between, SHOT)]
    assert bool(found(text, *events)) == matches


def test_without_for_finishes_when_the_time_is_up():
    text = "tactic t(A) { run(A). without shot(A) for 1 min. effect tired. } utility(tired, -5)."
    watcher = watching(text, at(10, RUN), *(at(20, event("pass", 3, n)) for n in range(100)))
    (waiting,) = watcher.hypotheses()
    assert (waiting.complete, waiting.absences[0].status) == (False, "expected")
    assert waiting.stake == pytest.approx(5 * waiting.belief)
    spoilt = watcher.copy()
    spoilt.observe(at(69, SHOT))
    assert not spoilt.hypotheses()
    watcher.observe(at(71, SHOT))
    (over,) = watcher.hypotheses()
    assert (over.complete, over.end, over.absences[0].status) == (True, 70, "observed")


@pytest.mark.parametrize(("time", "matches"), [(4, False), (6, True)])
def test_a_step_after_without_for_must_wait(time, matches):
    text = "tactic t(A) { run(A). without pass(A, _) for 5 s. shot(A). }"
    assert bool(found(text, at(0, RUN), at(time, SHOT))) == matches


def test_a_closing_without_holds_to_the_end_of_the_episode():
    text = "tactic t(A) { run(A). without shot(A). }"
    assert (found(text, RUN, PASS), found(text, RUN, PASS, SHOT)) == ([("t", "1")], [])


@pytest.mark.parametrize(
    ("word", "takes"), [("", [True]), ("failed", [False]), ("attempt", [True, False])]
)
def test_failed_and_attempt(word, takes):
    text = f"tactic t(A) {{ run(A). {word} shot(A). }}"
    assert [ok for ok in (True, False) if found(text, RUN, SHOT | {"success": ok})] == takes


def test_a_failed_step_has_no_effects_and_an_attempt_goes_on_either_way():
    text = """
        action a {{ succeeds 0.8. effect hit. }}  action b {{ effect won. }}
        tactic t {{ {} a. b. }}  utility(hit, 100).  utility(won, 10).
    """
    worths = [abduce.loads(text.format(w)).evaluate()[0].eu for w in ("", "failed", "attempt")]
    assert worths == pytest.approx([88, 2, 90])


def test_an_opponents_step_is_by_the_other_team():
    kb = abduce.loads(ACTIONS + "tactic t(A) { opponent pass(_, _). run(A). opponent shot(_). }")
    events = [PASS | {"team": "x"}, event("run", 5, team="y"), SHOT | {"team": "x"}]
    assert [(h.team, h.args) for h in kb.scan(events)] == [("y", ("5",))]
    assert not kb.scan([record | {"team": "x"} for record in events])
    assert not kb.scan([events[0], event("run", 5), events[2]])


@pytest.mark.parametrize(("episodes", "count"), [((1, 2, 2), 1), ((1, 1, 2), 1), ((1, 2, 3), 0)])
def test_spans(episodes, count):
    text = "tactic t(A) { spans 2 episodes. run(A). pass(A, _). shot(A). }"
    events = [e | {"episode": n} for e, n in zip((RUN, PASS, SHOT), episodes, strict=True)]
    assert len(found(text, *events, event("run", 9, episode=7))) == count


@pytest.mark.parametrize(("ys", "matches"), [((5, 9), True), ((63, 59), True), ((5, 59), False)])
def test_a_mirror_reflects_throughout(ys, matches):
    text = """
        phase finish(A) { s: shot(A). where s.y < 10. }
        tactic t(A) { mirror y about 34. r: run(A). where r.y < 10. finish(A). }
    """
    assert bool(found(text, RUN | {"y": ys[0]}, SHOT | {"y": ys[1]})) == matches
    assert len(abduce.loads(ACTIONS + text).evaluate()) == 1


TYPED = """
    type tow_truck is vehicle = tow1.  type car is vehicle = car1, car2, car3.
    action drive(V: vehicle).  action park(V: vehicle).
    tactic rescue { drive(T: tow_truck). park(T). }
    tactic trip { drive(V). park(V). }
"""


def test_a_type_is_evidence():
    ranked = []
    for vehicle in "tow1", "car2":
        watcher = abduce.loads(TYPED).recognizer()
        watcher.observe(event("drive", vehicle))
        ranked.append({h.tactic: h.belief for h in watcher.hypotheses()})
    assert ranked[0]["rescue"] == pytest.approx(4 * ranked[0]["trip"])
    assert list(ranked[1]) == ["trip"]


def test_a_misspelt_constant_is_an_error():
    kb = abduce.loads(TYPED)
    for mistake in (
        lambda: abduce.loads(TYPED + "tactic u { drive(tow2). }"),
        lambda: kb.recognizer().observe(event("drive", "tow2")),
        lambda: kb.evaluate(done=["drive(tow2)"]),
    ):
        with pytest.raises(
            abduce.Error, match=r"(?s)not of the type `vehicle`.*did you mean `tow1`"
        ):
            mistake()


def test_recursion_nests():
    text = """
        phase carry(A) { shot(A). }
        phase carry(A) { pass(A, B). carry(B). run(A). }
        tactic t(A) { carry(A). }
    """
    passes = [event("pass", n, n + 1) for n in range(1, 7)]
    runs = [event("run", n) for n in range(6, 0, -1)]
    (only,) = abduce.loads(ACTIONS + text).scan([*passes, event("shot", 7), *runs])
    assert (only.args, len(only.steps)) == (("1",), 13)


def test_left_recursion_is_entered_before_its_first_event():
    text = (
        "phase up(A) { run(A). } phase up(A) { up(A). pass(A, _). } tactic t(A) { up(A). shot(A). }"
    )
    (only,) = abduce.loads(ACTIONS + text).scan([RUN, PASS, PASS, SHOT])
    assert len(only.steps) == 4


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("run(A) for 2 s.", "`for` goes with `without`"),
        ("run(A). without { run(A). shot(A). }", "takes one action"),
        ("without run(A) for 1 s.", "no step that could be seen"),
        ("failed { run(A). }", "goes with one action"),
        ("run(A) during it.", "no step here has the label `it`"),
        ("any_order { a: run(A). b: shot(A). a before b before a. }", "before itself"),
        ("a: run(A). b: shot(A). b before a.", "belongs inside `any_order`"),
        ("run(A: person).", "there is no type `person`"),
    ],
)
def test_a_misused_form_is_named(steps, message):
    with pytest.raises(abduce.Error, match=message) as caught:
        abduce.loads(f"{ACTIONS} tactic t(A) {{ {steps} }}")
    assert caught.value.line
