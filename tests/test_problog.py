"""Programs as ProbLog's users write them. All are made up, and worked out by hand."""

import pytest

import abduce

ALARM = "0.1::burglar. 0.2::quake. alarm :- burglar. alarm :- quake. "


@pytest.mark.parametrize(
    ("statements", "wanted"),
    [
        ("query(burglar).", {"burglar": 0.1}),
        ("evidence(alarm). query(burglar).", {"burglar": 0.1 / 0.28}),
        ("evidence(alarm, true). evidence(quake, false). query(burglar).", {"burglar": 1}),
        ("evidence(\\+quake). query(alarm). query(quake).", {"alarm": 0.1, "quake": 0}),
        ("0.5::call_in(X) <- alarm, near(X). near(ann). near(bo). query(call_in(_)).",
         {"call_in(ann)": 0.14, "call_in(bo)": 0.14}),
        ("0.5::hears(1..2). p(2). query(hears(X)) :- p(X).", {"hears(2)": 0.5}),
        ("0.5::hears(1..2). p(2). evidence(hears(X)) :- p(X). query(hears(X)).",
         {"hears(1)": 0.5, "hears(2)": 1}),
        ("0.3::any(X). query(any(7)).", {"any(7)": 0.3}),
        ("never :- alarm, absent. query(never).", {"never": 0}),
    ],
)  # fmt: skip
def test_queries_are_answered_given_the_evidence(statements, wanted):
    assert abduce.loads(ALARM + statements).probabilities() == pytest.approx(wanted)


def test_evidence_joins_every_querys_observations():
    kb = abduce.loads(ALARM + "evidence(quake, false).")
    assert [e.assumptions for e in kb.explain("alarm")] == [("burglar",)]
    assert (kb.count("alarm"), kb.probability("burglar", ["alarm"])) == (1, 1)
    with pytest.raises(abduce.Conflict):
        kb.probability("alarm", ["quake"])


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("evidence(alram). query(quake).", "`alram` appears nowhere else"),
        ("query(alram).", "`alram` appears nowhere else"),
        ("evidence(alarm, maybe). query(quake).", "`true` or `false`, not `maybe`"),
        ("evidence(alarm) :- quake. query(quake).", "must be certain"),
        ("quiet :- \\+alarm. query(quiet).", "`not` cannot read"),
        ("g :- findall(X, p(X), L). query(g).", "built-in"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(statements, message):
    with pytest.raises(abduce.Error, match=message):
        abduce.loads(ALARM + statements).probabilities()


def test_a_program_may_reason_about_evidence_of_its_own():
    kb = abduce.loads("evidence(fingerprint). 0.7::guilty :- evidence(X).")
    assert kb.probability("guilty") == pytest.approx(0.7)
