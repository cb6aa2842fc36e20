"""The recogniser inside an agent: noisy streams, predictions, focus, copies, threads and pipes."""

import json
import pickle
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import abduce
from abduce.cli import main
from abduce.recognition import lanes, present, recogniser
from test_forms import PASS, RUN, SHOT, at
from test_recognition import ACTIONS, event, watching

MOVE = "tactic t(A, B) { run(A). p: pass(A, B). where p.x > 5. shot(B). }"


def told(watcher):
    return [
        (
            h.tactic,
            h.args,
            round(h.belief, 9),
            round(h.eu, 9),
            h.complete,
            [s.status for s in h.steps],
        )
        for h in watcher.hypotheses(top=5)
    ]


def fed(watcher, events):
    for record in events:
        watcher.observe(record)
    return watcher


def test_a_late_event_is_put_in_its_place():
    events = [at(1, RUN), at(2, PASS, x=9), at(2.5, event("shot", 2))]
    late = watching(MOVE, events[2], events[0], events[1])
    assert told(late) == told(watching(MOVE, *events))
    assert late.hypotheses()[0].complete


def test_a_late_event_of_the_episode_before_does_not_end_this_one():
    first = [at(1, RUN, episode=1), at(2, PASS, episode=1), at(3, event("shot", 2), episode=1)]
    second = [record | {"episode": 2, "time": record["time"] + 2.5} for record in first]
    mixed = [*first[:2], second[0], first[2], *second[1:]]
    assert [h.episode for h in abduce.loads(ACTIONS + MOVE).scan(mixed)] == [1, 2]


@pytest.mark.parametrize(("field", "times"), [("episode", (10, 20, 11)), ("period", (99, 1, 100))])
def test_a_straggler_does_not_pass_for_a_new_episode(field, times):
    watcher = watching(MOVE, at(times[0], RUN, **{field: 1}), at(times[1], RUN, **{field: 2}))
    with pytest.raises(abduce.Error, match=f"{field} 1 is over"):
        watcher.observe(at(times[2], PASS, **{field: 1}))
    assert watcher.hypotheses()[0].start == times[1]


@pytest.mark.parametrize("between", [5, 200])
def test_doing_then_done_is_one_action(between):
    text = "action kick(P) { succeeds 0.5. effect goal. background 0.01. } utility(goal, 10). "
    watcher = watching(text + "tactic t(A) { k: kick(A). where k.end_time - k.time > 1. }")
    watcher.observe(event("kick", 1, time=1, status="doing"))
    assert [(h.complete, h.eu) for h in watcher.hypotheses()] == [(False, 5)]
    fed(watcher, [at(1 + n / 100, RUN) for n in range(between)])
    watcher.observe(event("kick", 1, time=3.5, status="doing"))
    failed = watcher.copy()
    watcher.observe(event("kick", 1, time=4))
    (done,) = watcher.hypotheses()
    assert (done.complete, done.eu, done.start, done.steps[0].event["end_time"]) == (True, 10, 1, 4)
    assert bool(done.conditions) == (between > 32)
    failed.observe(event("kick", None, time=4, success=False))
    assert not failed.hypotheses()


def test_confidence_scales_the_odds():
    sure, unsure = (
        watching(MOVE, RUN | {"confidence": c}).hypotheses()[0].belief for c in (1, 0.1)
    )
    assert unsure / (1 - unsure) == pytest.approx(0.1 * sure / (1 - sure))


def test_states_begin_and_end_with_other_actions():
    text = """
        action unlock { effect open. }  action lock { effect not open. }
        action walk { requires open. effect out. }  utility(out, 10).
        tactic leave(A) { run(A). walk. }
        tactic rattle(A) { shot(A). where not open. }
    """
    watcher, worths = watching(text, RUN), []
    for record in {"action": "unlock"}, {"action": "lock"}, {"state": "open"}:
        watcher.observe(record)
        worths += [h.eu for h in watcher.hypotheses() if h.steps[0].event == RUN]
    assert worths == [10, 0, 10]
    for action, rattles in ("unlock", False), ("lock", True):
        tactics = [h.tactic for h in watching(text, {"action": action}, SHOT).hypotheses()]
        assert ("rattle" in tactics) == rattles


def test_a_missed_step_is_assumed_when_the_world_demands_it():
    kb = abduce.loads("""
        action give(P, Q) { requires has(P). effect has(Q). effect not has(P). background 0.1. }
        action use(P) { requires has(P). }
        tactic lend(A, B) { give(A, B). give(B, A). }
    """)
    (lent,) = kb.scan([event("give", 1, 2), event("use", 1)])
    assert [step.status for step in lent.steps] == ["observed", "assumed"]
    assert "use(1) requires has(1)" in lent.steps[1].why
    assert not kb.scan([event("give", 1, 2), event("use", 2)])


def test_an_action_that_is_never_recorded_is_not_assumed():
    kb = abduce.loads(
        "action a(P). action b(P). action c(P). tactic t(A) { prior 0.5. a(A). b(A). c(A). }"
    )
    once = [event("a", 1), event("c", 1)]
    many = [record | {"episode": n} for n in range(40) for record in once]
    assert kb.scan(once) and not kb.scan(once, unrecorded=["b"])
    assert not kb.scan(many) and kb.unrecorded(many) == ["b"]


def test_predictions_share_the_belief_among_next_steps():
    text = (
        "tactic t(A, B) { pass(A, B). either { weight 3. shot(B) within 2 s. } or { pass(B, _). } }"
    )
    watcher = watching(text, at(0, PASS, team="x"))
    belief = watcher.hypotheses()[0].belief
    assert [(p.action, p.team, p.probability) for p in watcher.predict()] == [
        ("shot(2)", "x", pytest.approx(0.75 * belief)),
        ("pass(2, _)", "x", pytest.approx(0.25 * belief)),
    ]
    watcher.observe({"time": 3})
    assert [p.args for p in watcher.predict()] == [("2", None)]


def test_stake_puts_an_unlikely_danger_first():
    text = """
        tactic jog(A) { prior 0.3. run(A). pass(A, _). effect fit. }  utility(fit, 1).
        tactic raid(A) { prior 0.001. run(A). shot(A). effect harm. }  utility(harm, -1000).
    """
    watcher = watching(text, RUN)
    firsts = [watcher.hypotheses(1, rank)[0].tactic for rank in ("belief", "eu", "stake")]
    assert firsts == ["jog", "jog", "raid"]
    watcher.observe({"state": "harm"})  # It has come, so it is no longer at stake.
    assert watcher.hypotheses(1, "stake")[0].tactic == "jog"


def test_focus_selects_without_changing_beliefs():
    watcher = abduce.load("home").recognizer()
    fed(watcher, [event("turn_on", "ann", "stove"), event("impact", "bob", person_name="Robert")])
    everything = {h.tactic: h.belief for h in watcher.hypotheses()}
    for focus, tactics in (
        ({"modules": "home.meals"}, {"hot_meal", "stove_left_on"}),
        ({"tactics": ["fall", "hot_meal"], "players": ["ann"]}, {"hot_meal"}),
        ({"players": "Robert"}, {"fall"}),
        ({}, set(everything)),
    ):
        watcher.focus(**focus)
        assert {h.tactic: h.belief for h in watcher.hypotheses()} == {
            t: everything[t] for t in tactics
        }
    with pytest.raises(abduce.Error, match="did you mean `meals`"):
        watcher.focus(modules="meal")


def test_copies_pickles_and_threads_answer_as_the_original_does():
    kb = abduce.load("home")
    events = list(kb.sample(1, 240, seed=1))
    wanted = told(fed(abduce.load("home").recognizer(), events))
    half = fed(kb.recognizer(), events[:200])
    before = told(half)
    with ThreadPoolExecutor(4) as pool:
        others = [half.copy(), pickle.loads(pickle.dumps(half)), kb.recognizer(), kb.recognizer()]
        rests = [events[200:], events[200:], events, events]
        assert [told(w) for w in pool.map(fed, others, rests)] == [wanted] * 4
    assert wanted and told(half) == before
    assert pickle.loads(pickle.dumps(half.hypotheses()[0])).steps == half.hypotheses()[0].steps


@pytest.mark.parametrize("budget", [{"width": 1}, {"seconds": 1e-9}])
def test_a_budget_gives_fewer_hypotheses_and_says_so(budget):
    kb = abduce.loads(ACTIONS + MOVE)
    events = [event("run", n, episode=1) for n in range(8)]
    whole, cut = (fed(kb.recognizer(**settings), events) for settings in ({}, budget))
    assert whole.hypotheses().complete and not cut.hypotheses().complete
    assert 0 < len(cut.hypotheses()) < len(whole.hypotheses())


def test_memory_stays_flat_and_forgetting_changes_no_answer(monkeypatch):
    text = ACTIONS + "tactic t(A) { run(A). shot(A). } tactic u(A, B) { pass(A, B). pass(B, _). }"
    events = list(abduce.loads(text).sample(1, 2400, seed=2))
    wanted = fed(abduce.loads(text).recognizer(width=8), events).predict()
    monkeypatch.setattr(lanes, "MOST_REMEMBERED", 5)
    monkeypatch.setattr(recogniser, "MOST_SETTLED", 10)
    watcher = fed(abduce.loads(text).recognizer(width=8), events[:600])
    size = len(pickle.dumps(watcher))
    assert len(pickle.dumps(fed(watcher, events[600:]))) < 2 * size
    assert watcher.predict().items == wanted.items and not watcher.hypotheses().complete


def test_follow_answers_each_line_before_the_next_comes():
    command = [sys.executable, "-m", "abduce", "recognize", "home", "-", "--follow", "--json"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        assert (
            ask('{"action": "impact", "args": ["ann"], "time": 9}')["hypotheses"][0]["tactic"]
            == "fall"
        )
        assert ask('{"action": ')["line"] == 2
        assert "before the last one" in ask('{"time": 1}')["error"]
        assert ask('{"action": "sing", "time": 200}')["undeclared"] == ["sing"]
        assert ask('{"focus": {"modules": ["meals"]}}')["hypotheses"] == []
        assert ask('{"focus": {}}')["hypotheses"][0]["complete"]
        process.stdin.close()
        assert process.wait() == 2


def test_the_home_agent_spots_the_stove(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "examples" / "home_agent.py"))
    assert capsys.readouterr().out.startswith("Minute 16: stove_left_on")


def test_a_hypothesis_draws_itself_if_its_events_have_places():
    kb = abduce.load("soccer")
    found = kb.scan(abduce.read_events(Path(__file__).parent.parent / "examples" / "attack.csv"))
    assert found[0]._repr_svg_().startswith("<svg")
    assert watching(MOVE, RUN).hypotheses()[0]._repr_svg_() is None
    assert pickle.loads(pickle.dumps(kb)).tactics == kb.tactics


def test_scan_refuses_events_in_another_vocabulary():
    with pytest.raises(abduce.Error, match="has an action that the knowledge base declares"):
        abduce.load("home").scan([RUN])


def test_a_doing_is_over_once_a_later_step_is_done():
    watcher = watching(MOVE, RUN | {"status": "doing"}, PASS, event("shot", 2))
    assert watcher.hypotheses()[0].complete


def test_a_players_own_utility_is_not_given_to_another():
    kb = abduce.loads(ACTIONS + "tactic t(A) { shot(A). effect goal(A). } utility(goal(7), 9).")
    assert [h.eu for h in kb.scan([event("shot", n) for n in (1, 7, 2)])] == [0, 9, 0]


def test_whoever_holds_the_ball_is_expected_to_play_it():
    kb = abduce.loads("""
        action give(P, Q) { requires has(P). effect has(Q). background 0.01. }
        action score(P) { requires has(P). effect goal. }
        :- has(P), has(Q), P != Q.  utility(goal, 10).
        tactic t { give(_, _). score(_). }
    """)
    (best,) = fed(kb.recognizer(), [event("give", 1, 2)]).hypotheses()
    assert (best.steps[1].action, best.eu) == ("score(2)", 10)


def test_teams_not_heard_of_for_long_are_forgotten(monkeypatch):
    monkeypatch.setattr(present, "MOST_TEAMS", 10)
    found = watching(MOVE, *(RUN | {"team": n} for n in range(128))).hypotheses()
    assert (sorted(h.team for h in found), found.complete) == (list(range(118, 128)), False)


def test_the_stove_is_not_forgotten_however_busy_the_cook_was():
    busy = [event("move", "ann", time=n) for n in range(1, 300)]
    leaving = [event("enter", "ann", "hall", time=300), {"time": 901}]
    found = abduce.load("home").scan([event("turn_on", "ann", "stove", time=0), *busy, *leaving])
    assert [h.tactic for h in found] == ["stove_left_on"]


def test_a_tactic_that_waits_too_long_is_given_up():
    watcher = watching(MOVE, RUN, PASS | {"x": 9}, *(event("shot", 3) for _ in range(200)))
    assert watcher.hypotheses()[0].args == ("1", "2")
    watcher.observe(event("shot", 3))
    assert ("1", "2") not in [h.args for h in watcher.hypotheses()]


def test_scan_names_an_action_that_is_never_recorded(tmp_path, capsys):
    (tmp_path / "e.txt").write_text("move(ann)\n" * 60)
    assert main(["scan", "home", str(tmp_path / "e.txt")]) == 1
    assert "is `enter`, so no plan that needs one is found" in capsys.readouterr().err
