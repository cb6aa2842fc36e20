"""`why-not` names what is missing, or what stands in the way."""

from random import Random

import pytest

import abduce
from abduce.authoring import why_not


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
