"""`why-not` names what is missing, or what stands in the way."""

import json
import os
from random import Random

import pytest

import abduce
from abduce.authoring import near_misses, why_not
from abduce.cli import main


def flat(reasons):
    return [
        line
        for message, span, below in reasons
        for line in (f"{message} @ {span and span.text}", *flat(below))
    ]


@pytest.mark.parametrize(
    ("text", "observed", "said"),
    [
        ("0.1::a. goal :- a, b.", [], "no fact, rule or prior gives b"),
        ("p(a, 1). goal :- p(b, 1).", [], "gives p(b, 1); there is p(a, 1)"),
        ("n(3). goal :- n(X), Y is X * 2, Y < 5.", [], "Y < 5 is false: it is 6 < 5"),
        ("p(a). q(a). goal :- p(X), not q(X).", [], "q(a) holds, and must not"),
        ("0.1::a. goal :- 2 { a; b; c }.", [], "only 1 of the 2"),
        ("goal :- a. a :- goal.", [], "goal does not follow, as above"),
        ("0.1::ill(_). goal :- ill(ann), b.", [], "gives b"),
        (
            "0.1::a. goal :- a. :- a, b.",
            ["b"],
            "a and b (observed) cannot hold together @ :- a, b.",
        ),
        ("0.1::a. goal :- a. c :- a.", ["not c"], "c holds, and it was observed not to @ c :- a."),
        ("0.1::a; 0.1::b; 0.1::c. goal :- a, c.", [], "cannot hold together @ 0.1::a; 0.1::b"),
        ("0.1::a. 0.1::b. goal :- a, b. asp { :- 2 { a; b }. }", [], "out @ :- 2 { a; b }."),
    ],
)
def test_a_goal_without_an_explanation_has_a_reason(text, observed, said):
    lines = flat(why_not(abduce.loads(text), "goal", observed))
    assert any(said in line for line in lines), lines


def test_there_are_reasons_exactly_when_there_is_no_explanation():
    for seed in range(150):
        random = Random(seed)
        atoms = [f"p{n}" for n in range(7)]
        rules = [
            f"{random.choice([*atoms[:4], ''])} :- {', '.join(random.sample(atoms, 2))}."
            for _ in range(8)
        ]
        kb = abduce.loads(" ".join(["0.1::p4. 0.1::p5. p0 :- p6.", *rules]))
        reasons = why_not(kb, "p0")
        assert bool(reasons) != bool(kb.explain("p0"))
        assert all(reason.reasons for reason in reasons if reason.span)


ACTIONS = """
type cook = ann, bob.
action a(P) { seen 1. background 0.01. }
action b(P) { seen 1. background 0.01. }
action c(P) { seen 1. background 0.01. }
define rise(S) = S.end_x - S.x.
"""


def event(action, who, time, **fields):
    return {"action": action, "args": [who], "time": time, "team": "us", **fields}


A, B = event("a", "ann", 0, x=10, end_x=13), event("b", "ann", 6)


@pytest.mark.parametrize(
    ("body", "events", "kind", "place", "said"),
    [
        ("a(P). b(P) within 4 s.", [A, B], "time", "within 4 s", "it took 6 s"),
        (
            "g: a(P). b(P). where g.x > 1, rise(g) >= 5.",
            [A, B],
            "condition",
            "where",
            "`g.end_x - g.x >= 5` is false: it is 3 >= 5, with g.end_x = 13, g.x = 10",
        ),
        (
            "g: repeat 1.. a(P). b(P). where g.count > 1.",
            [A, B],
            "condition",
            "where",
            "g.count = 1",
        ),
        (
            "mirror x about 6. g: a(P). b(P). where g.x < 1.",
            [A, B],
            "condition",
            "where",
            "g.x = 2 (mirrored)",
        ),
        (
            "a(P). b(P).",
            [A, event("b", "bob", 1)],
            "role",
            "b(P)",
            "P is ann, but the event has bob",
        ),
        ("roles P, Q. a(P). b(Q).", [A, B], "role", "b(Q)", "ann cannot be Q"),
        ("a(P). b(_).", [event("a", "cy", 0), B], "role", "a(P)", "its type"),
        ("a(P). b(P).", [A, B | {"success": False}], "failed", "b(P)", "the event failed"),
        ("a(P). opponent b(_).", [A, B], "team", "opponent b", "the same team's"),
        ("a(P). next b(P).", [A, event("b", "bob", 1), B], "between", "next b", "b(bob) came"),
        (
            "a(P). without c(_). b(P).",
            [A, event("c", "bob", 1), B],
            "between",
            "without",
            "event 2",
        ),
        ("a(P). without c(_) for 1 min.", [A, {"time": 40}], "time", "without", "20 s too soon"),
        ("a(P). b(P).", [A, B | {"episode": 2}], "episode", "t", "begins at event 2"),
        ("a(P). b(P). c(P).", [A, B], "unfinished", "c(P)", "no event for c(ann)"),
        ("prior 0.0000001. a(P). b(P).", [A, B], "belief", "t", "raise its `prior`"),
        (
            "prior 0.01. a(P). b(P). } tactic u(P) { prior 0.5. a(P). b(P).",
            [A, B],
            "belief",
            "t",
            "u takes its events",
        ),
    ],
)
def test_a_near_miss_names_its_one_fault(body, events, kind, place, said):
    kb = abduce.loads(f"{ACTIONS} tactic t(P: cook) {{ {body} }}")
    found, (miss, *_), _ = near_misses(kb, "t", events)
    (fault,) = miss.faults
    assert (len(found), fault.kind) == (0, kind)
    assert fault.span.text.startswith(place)
    assert said in fault.message


def test_an_action_that_the_events_lack_is_named():
    kb = abduce.loads(ACTIONS + "tactic t(P) { c(P). a(P). }")
    assert near_misses(kb, "t", [A, B]).absent == ["c"]


def test_the_nearest_come_first_and_what_is_found_is_no_miss(tmp_path, capsys):
    (tmp_path / "kb.tac").write_text(ACTIONS + "tactic t(P) { a(P). b(P) within 4 s. }")
    events = [
        event(action, who, 100 * n + time, episode=n)
        for n, (who, delay) in enumerate([("ann", 30), ("bob", 2), ("cy", 5)])
        for action, time in (("a", 0), ("b", delay))
    ]
    (tmp_path / "day.jsonl").write_text("\n".join(map(json.dumps, events)))

    def asked(*options):
        paths = str(tmp_path / "kb.tac"), "t", str(tmp_path / "day.jsonl")
        status = main(["why-not", *paths, "--json", *options])
        answer = json.loads(capsys.readouterr().out)
        return status, len(answer["found"]), [m["steps"][0]["action"] for m in answer["misses"]]

    assert asked() == (0, 1, ["a(cy)", "a(ann)"])
    assert asked("--at", "0:10") == (0, 0, ["a(ann)"])
    assert main(["why-not", str(tmp_path), "t", str(tmp_path / "day.jsonl"), "--period", "3"]) == 2
    assert asked("--at", "101") == (1, 1, [])


def test_whatever_the_tactic_and_events_a_miss_has_a_fault_and_is_no_occurrence():
    forms = [
        "a(P).", "b(Q) within 2 s.", "optional c(P).", "repeat 1.. a(_).", "next b(P).",
        "either { a(Q). } or { c(Q). b(_). }", "any_order { a(P). c(Q). }", "without c(_).",
        "without b(P) for 3 s.", "opponent attempt c(_).", "failed a(P).", "b(_) during g.",
        "where rise(g) > 2 or not g.x < 3.", "mirror x about 2.",
        "spans 2 episodes.", "roles P, Q.",
    ]  # fmt: skip
    for seed in range(int(os.environ.get("FUZZ", 60))):
        random = Random(seed)
        body = " ".join(random.sample(forms, 3))
        kb = abduce.loads(f"{ACTIONS} tactic t(P, Q) {{ g: a(P). {body} }}")
        events = [
            event(random.choice("abc"), random.choice(["ann", "bob", None]), time, x=x, end_x=4)
            | {"team": random.choice(["us", "us", "them"]), "success": x > 0, "episode": time // 9}
            for time, x in enumerate(random.choices(range(6), k=14))
        ]
        found, nearest, _ = near_misses(kb, "t", events)
        for miss in nearest:
            assert miss.faults and all(fault.message for fault in miss.faults), body
            assert miss.steps[0].number - 1 not in {h.first_event for h in found}, body
