"""Fitting and scoring. All events here are made up, or drawn from a known model."""

import json
import random
from pathlib import Path

import pytest

import abduce
from abduce import learning
from abduce.cli import main
from abduce.learning.estimates import authored

MODEL = """
action pass(A, B) {{ succeeds {}. seen {}. background {}. }}
action run(A) {{ seen {}. background {}. }}
action shot(A) {{ effect {}::scored(A). background {}. }}
action duel(A) {{ background {}. }}
tactic one_two(A, B) {{
  roles A, B. prior {}.
  pass(A, B). run(A). pass(B, A). either {{ weight {}. shot(A). }} or {{ duel(A). }}
}}
tactic solo(A) {{ prior {}. weight {}. duel(A). run(A). run(A). shot(A). }}
tactic solo(A) {{ run(A). duel(A). duel(A). shot(A). }}
"""
TRUE = MODEL.format(0.7, 0.85, 0.5, 0.7, 0.15, 0.3, 0.05, 0.3, 0.08, 3, 0.04, 0.25)
GUESSED = MODEL.format(0.95, 0.5, 0.25, 0.95, 0.25, 0.6, 0.25, 0.25, 0.02, 1, 0.1, 1)
KNOWN = {  # each with how far off it may be
    "pass succeeds": (0.7, 0.05),
    "pass seen": (0.85, 0.08),
    "pass background": (0.5, 0.04),
    "run seen": (0.7, 0.1),
    "run background": (0.15, 0.03),
    "shot effect scored(A)": (0.3, 0.08),
    "duel background": (0.3, 0.04),
    "one_two prior": (0.08, 0.02),
    "one_two either 1": (0.75, 0.12),
    "solo prior": (0.04, 0.015),
    "solo weights 1": (0.2, 0.12),
}
LABELS = ("occurrence", "roles", "finishes", "tactic")

SHOP = """
action browse(Who).
action pay(Who) { effect 0.5::sale. }
action run(Who).
tactic long_look(Who) { b: browse(Who). where 0.01::b.seconds > 60. effect 0.5::keen. prior 0.1. }
tactic glance(Who) { b: browse(Who). where 0.01::b.seconds < 2. effect 0.5::keen. prior 0.1. }
tactic theft(Who) { prior 0.01. browse(Who). run(Who). }
utility(sale, 100).
utility(keen, 5).
"""


@pytest.fixture(scope="module")
def drawn():
    return list(abduce.loads(TRUE).sample(100, 25, seed=1))


def without(events, *fields):
    return [{k: v for k, v in event.items() if k not in fields} for event in events]


def fitted(result):
    return {f"{c.owner} {c.key} {c.subject}".strip(): c.after for c in result.changes}


def visits(count):
    """Two in five long looks end in a sale, and one in ten glances."""
    events = []
    for n in range(count):
        seconds, sold = [(90, n % 15 < 6), (1, n % 30 < 3), (20, False)][n % 3]
        events.append({"action": "browse", "who": n, "seconds": seconds, "episode": n})
        events.append({"action": "pay", "who": n, "accepted": sold, "episode": n})
    return events


@pytest.mark.parametrize("hidden", [0, 3, 4], ids=["labelled", "tactic only", "unlabelled"])
def test_known_numbers_are_recovered(drawn, hidden):
    events = without(drawn, *LABELS[:hidden])
    result = learning.fit(abduce.loads(GUESSED), events, held_out=0.1, rounds=2 + 2 * (hidden == 4))
    numbers = fitted(result)
    for name, (value, slack) in KNOWN.items():
        assert numbers[name] == pytest.approx(value, abs=slack * (1.5 if hidden == 4 else 1)), name
    assert result.after > result.before + 0.2


def test_utilities_and_effects_follow_from_outcomes():
    result = learning.fit(abduce.loads(SHOP), visits(600), outcomes={"sale": "pay.accepted"})
    numbers = fitted(result)
    assert numbers["pay effect sale"] == pytest.approx(1 / 6, abs=0.01)
    assert numbers["keen utility"] == pytest.approx(50, rel=0.15)
    worth = {h.tactic: h.eu for h in result.kb.scan(visits(2))}
    assert worth == pytest.approx({"long_look": 40, "glance": 10}, abs=3.5)
    assert "sale utility" not in numbers


def test_a_state_that_shows_is_counted_and_valued():
    kb = abduce.loads(SHOP)
    options = {"outcomes": {"sale": "pay.accepted=true"}, "signs": {"keen": "pay"}}
    numbers = fitted(learning.fit(kb, visits(300), held_out=0, **options))
    assert numbers["glance effect keen"] > 0.95
    assert numbers["keen utility"] == pytest.approx(100 / 6, rel=0.1)


def test_an_outcome_can_be_a_reported_state_and_a_cost_stays_one():
    text = "action a. tactic t { a. effect 0.5::fire. effect smoke. effect warm. prior 0.9. }"
    kb = abduce.loads(f"{text} utility(fire, -100). utility(smoke, -1). utility(warm, 2).")
    events = [
        event | {"episode": n}
        for n in range(400)
        for event in [{"action": "a", "tactic": "t"}, *[{"state": "fire"}] * (n % 4 == 0)]
    ]
    numbers = fitted(learning.fit(kb, events, outcomes={"fire": "fire"}))
    assert numbers["t effect fire"] == pytest.approx(0.25, abs=0.01)
    assert -25 <= numbers["smoke utility"] < -18
    assert "warm utility" not in numbers


def test_what_a_source_cannot_show_is_kept():
    result = learning.fit(abduce.loads(SHOP), visits(90), keep=["glance", "pay.background"])
    assert {change.owner for change in result.changes} == {"browse", "long_look"}
    assert "`run`" in result.notes[-1]


def test_a_pattern_that_chance_could_explain_stays_recognised():
    kb = abduce.loads("action a. tactic t { prior 0.3. s: a. where 0.2::s.x > 0. }")
    events = [{"action": "a", "x": int(n % 50 == 0), "episode": n} for n in range(500)]
    for keep in (), "stray":
        result = learning.fit(kb, events, keep=keep)
        assert len(result.kb.scan(events)) == len(kb.scan(events)) == 10
    assert "above the rate found" in result.notes[-1]


def test_labels_set_a_stray_chance_so_that_beliefs_come_true():
    kb = abduce.loads("action a { seen 1. } tactic t { s: a. where s.x > 0. }")
    events = [
        {"action": "a", "x": int(n % 10 < 4), "tactic": "t" * (n % 10 < 3), "episode": n // 10}
        for n in range(500)
    ]
    result = learning.fit(kb, events)
    assert fitted(result) == pytest.approx({"t prior": 0.3, "t stray s.x > 0": 1 / 7}, abs=0.01)
    (band,) = learning.score(result.kb, events).bands
    assert band.belief == pytest.approx(band.right, abs=0.01) and band.right == 0.75


def test_a_score_counts_hits_misses_and_false_alarms():
    kb = abduce.loads("action a(X). action b(X). tactic t(X) { prior 0.4. a(X). b(X). a(X). }")
    episodes = [("aba", "t"), ("aba", "t"), ("aba", None), ("bbb", "t"), ("aab", None)]
    events = [
        {"action": action, "args": [1], "time": 10 * n + k, "episode": n}
        | ({"tactic": label, "occurrence": n} if label else {})
        for n, (actions, label) in enumerate(episodes)
        for k, action in enumerate(actions)
    ]
    result = learning.score(kb, events, min_belief=0.8)
    assert result.overall[1:] == pytest.approx((3, 3, 2 / 3, 2 / 3, 2 / 3, 2 / 3, 1))


def test_beliefs_under_the_true_model_are_calibrated(drawn):
    result = learning.score(abduce.loads(TRUE), drawn[:1200])
    assert result.calibration_error < 0.1
    assert result.overall.precision > 0.8 and result.overall.recall > 0.7


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kb").mkdir()
    Path("kb/shop.tac").write_text(SHOP.replace("run(Who). }", "run(Who). effect sale. }"))
    Path("visits.jsonl").write_text("\n".join(map(json.dumps, visits(60))))
    return ["visits.jsonl", "--outcome", "sale=pay.accepted"]


@pytest.mark.parametrize("output", ["fitted.tac", "kb/a.tac", "kb/z.tac"])
def test_the_overlay_is_a_sound_knowledge_base_and_can_be_fitted_again(shop, output, capsys):
    assert main(["fit", "kb", *shop, "-o", output, "--json"]) == 0
    changes = json.loads(capsys.readouterr().out)["changes"]
    prior = next(c["after"] for c in changes if (c["owner"], c["key"]) == ("glance", "prior"))
    first = Path(output).read_text()
    for target in {output, "kb" if "/" in output else output}:
        assert abduce.load(target).planner.compiled.tactics["glance"].prior == prior
        assert main(["check", target]) == main(["fmt", "--check", output]) == 0
        Path(output).write_text(first + "adjust gone { prior 0.1. }")
        assert main(["fit", target, *shop, "-o", output]) == 0
        assert Path(output).read_text() == first


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["-o", "kb/shop.tac"], "holds more than fitted numbers"),
        (["-o", "visits.jsonl"], "holds more than fitted numbers"),
        (["--keep", "glanc"], "did you mean `glance`"),
        (["--sign", "keen=pay.acepted"], "did you mean `accepted`"),
        (["--sign", "kean=pay"], "did you mean `keen`"),
        (["--held-out", "nan"], "0..0.5"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_lost(shop, more, said, capsys):
    before = {path: path.read_text() for path in Path().rglob("*.*")}
    assert main(["fit", "kb", *shop, *more]) == 2
    assert said in capsys.readouterr().err
    assert before == {path: path.read_text() for path in Path().rglob("*.*")}


def test_a_file_can_have_one_label(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("kb.tac").write_text("action a. action b. tactic t { a. b. } tactic u { a. b. }")
    labels = "tttu" * 5
    for n in range(len(labels)):
        Path(f"{n}.txt").write_text("(a) (b)")
    rows = (f"{n}.txt; {label}" for n, label in enumerate(labels))
    Path("labels.csv").write_text("\r\n".join(["\ufeffFile;Tactic", *rows, ";"]))
    given = [*(f"{n}.txt" for n in range(len(labels))), "--labels", "labels.csv"]
    assert main(["fit", "kb.tac", *given, "--held-out", "0", "-o", "fitted.tac"]) == 0
    capsys.readouterr()
    assert main(["score", "fitted.tac", *given, "--json"]) == 0
    scored = json.loads(capsys.readouterr().out)
    assert scored["top"] == scored["overall"]["precision"] == 0.75
    assert scored["calibration_error"] < 0.1


def test_a_label_that_is_no_tactic_names_its_event():
    events = [{"action": "browse"}, {"action": "browse", "tactic": "glanse"}]
    with pytest.raises(abduce.Error, match=r"(?s)event 2.*did you mean `glance`"):
        learning.fit(abduce.loads(SHOP), events)


def test_any_events_give_an_overlay_that_loads():
    rng, text = random.Random(2), GUESSED + "tactic wait(A) { run(A). without duel(A) for 3 s. }"
    for _ in range(10):
        events = [
            {
                "action": (action := rng.choice(["pass", "run", "shot", "duel"])),
                "args": [rng.choice([1, 2, None]) for _ in range(1 + (action == "pass"))],
                "time": n + rng.choice([0, 0, -1.5]),
                "episode": n // 7,
                "success": rng.random() < 0.8,
                "confidence": rng.choice([1, 1, 0.4, 0]),
                "status": rng.choice(["done", "done", "doing"]),
                "tactic": rng.choice([None, None, "solo", "wait"]),
            }
            for n in range(rng.randrange(1, 20))
        ]
        result = learning.fit(abduce.loads(text), events, rounds=2)
        loaded = authored(abduce.loads(text + result.adjustments).index)
        assert [*loaded.values()] == [*authored(result.kb.index).values()]


def test_an_episode_that_is_exactly_its_tactic_has_no_stray_event():
    kb = abduce.loads("action pour. action sip. tactic t { pour. repeat 1..3 sip. }")
    steps = ["pour", "sip", "sip", "sip"]
    events = [{"action": a, "episode": n, "tactic": "t"} for n in range(20) for a in steps]
    changes = {c[:2]: c for c in learning.fit(kb, events, held_out=0).changes}
    assert ("sip", "background") not in changes
    assert changes["sip", "seen"].trials == pytest.approx(40)


def test_a_score_says_when_the_recogniser_ran_out_of_room():
    kb = abduce.loads("action a(X). action b(X). tactic t(X) { prior 0.4. a(X). b(X). }")
    events = [{"action": "a", "args": [n], "tactic": "t"} for n in range(12)]
    assert "dropped in 1 episode" in learning.score(kb, events, width=1).notes[0]
    assert not learning.score(kb, events).notes


def test_an_empty_alternative_learns_how_often_a_step_is_taken():
    kb = abduce.loads("action a. action b. action c. tactic t { a. either { b. } or { } c. }")
    episodes = enumerate(["abc"] * 36 + ["ac"] * 4)
    events = [{"action": a, "episode": n, "tactic": "t"} for n, steps in episodes for a in steps]
    numbers = fitted(learning.fit(kb, events, held_out=0))
    assert numbers["t either 1"] == pytest.approx(0.9, abs=0.05)


def test_python_takes_a_table_of_labels_and_names_a_wrong_argument(tmp_path):
    kb = abduce.loads("action a. action b. tactic t { prior 0.4. a. b. }")
    (tmp_path / "e.txt").write_text("a\nb\n")
    (tmp_path / "labels.csv").write_text("file,tactic\ne.txt,t\n")
    assert learning.score(kb, tmp_path, labels=tmp_path / "labels.csv").top == 1
    with pytest.raises(abduce.Error, match="expected a knowledge base"):
        learning.fit("soccer", tmp_path)
    with pytest.raises(abduce.Error, match="map states to events"):
        learning.fit(kb, tmp_path, outcomes=["goal"])
