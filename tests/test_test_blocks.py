"""`test` blocks pass when what they expect is so, and otherwise say what is."""

import json

import pytest

from abduce.authoring import run_tests
from abduce.cli import main

LAWN = "0.2::rain. 0.4::hose. 0.9::mains. wet :- rain. wet :- hose, mains. :- rain, drought."
TEA = """
0.5::water.
action boil(Cook) { requires water. seen 1. background 0.01. }
action pour(Cook) { succeeds 0.5. effect tea. seen 1. background 0.01. }
tactic make_tea(Cook) { b: boil(Cook). pour(Cook) within 1 min. where b.heat > 90, b.pot = big. }
utility(tea, 10).
"""
TALK = """
dialog cafe { error 0.1. start tea, coffee. }
intention tea { sounds tea. }
intention coffee { sounds coffee. }
question ask { cost 1. }
response bring_tea { against tea 10. otherwise -30. then tea, coffee. }
"""
CUP = "response fetch_cup(Cook) { against make_tea(Cook) 10. otherwise -1. urgency 1. }"
BOILED = "fields heat, pot = big. 0: boil(ann) with 95. "


def failures(folder, kb, lines):
    (folder / "kb.tac").write_text(f'{kb}\ntest "it" {{ {lines} }}', encoding="utf-8")
    (outcome,) = run_tests(folder).outcomes
    return [f"{failure.message} {failure.hint}" for failure in outcome.failures]


@pytest.mark.parametrize(
    ("kb", "lines"),
    [
        (LAWN, "expect wet, count wet = 2, probability wet = 0.49, probability wet < 0.489."),
        (LAWN, "expect wet because rain. expect best wet because mains, hose."),
        (LAWN, "expect not wet because hose. given mains. expect wet because hose."),
        (LAWN, "given rain. expect wet because true."),
        (LAWN, "given drought, not mains. expect not wet."),
        (LAWN, "expect wet, mains because rain, mains."),
        (TEA, BOILED + "30: pour(ann). expect make_tea, make_tea(ann), not make_tea(bob)."),
        (
            TEA,
            BOILED
            + "expect started make_tea(_), not make_tea. 2 min. expect not started make_tea.",
        ),
        (TEA, BOILED + "expect next pour(ann), not next boil."),
        (TALK, "expect advice ask. said 'Tea!'. said 'tea'. expect advice bring_tea."),
        (TALK, 'said 0.5::"coffee". expect belief coffee > 0.5, belief coffee < 0.85.'),
        (TEA + CUP, "expect advice wait. " + BOILED + "expect advice fetch_cup(ann)."),
        (TEA + CUP, BOILED + "1: fetch_cup(ann). expect not advice fetch_cup."),
        (TEA, BOILED + "61: pour(ann). expect not make_tea."),
        (TEA, BOILED + "30: failed pour(ann). expect not make_tea."),
        (TEA, BOILED + "30: opponent pour(ann). expect not make_tea."),
        (TEA, BOILED + "30: pour(ann) with pot = _. expect belief make_tea > 0.9."),
        (TEA, "0: boil(ann) with heat = 80. 30: pour(ann). expect not make_tea."),
        (TEA, "expect eu make_tea = 2.5. given water. expect eu make_tea = 5."),
        (TEA, "given boil(ann). expect make_tea(ann) because pour(ann)."),
    ],
)
def test_a_true_claim_passes(tmp_path, kb, lines):
    assert failures(tmp_path, kb, lines) == []


@pytest.mark.parametrize(
    ("kb", "lines", "message"),
    [
        (LAWN, "expect not wet.", "the best explanation of wet is: hose, mains"),
        (LAWN, "expect wet because hose.", "the explanations of wet are: hose, mains; rain"),
        (LAWN, "expect best wet because rain.", "the best explanation of wet is: hose, mains"),
        (LAWN, "expect probability wet = 0.480.", "the probability of wet is 0.488"),
        (LAWN, "expect not wet because rian.", "did you mean `rain`"),
        (LAWN, "given rain, drought. expect wet.", "contradict"),
        (LAWN, "said 'hello'. expect wet.", "no dialog"),
        (TALK, "expect not advice bring_tee.", "did you mean `bring_tea`"),
        (LAWN, "given rain.", "expects nothing"),
        (LAWN, "expect probability wet.", "a figure goes with"),
        (LAWN, "expect bets wet because rain.", "did you mean `best`"),
        (LAWN, "expcet wet.", "did you mean `expect`"),
        (TEA, BOILED + "30: pour(ann). expect not make_tea.", "make_tea(ann) is found"),
        (TEA, BOILED + "30: pour(ann). expect make_tea(bob).", "make_tea(ann) is"),
        (TEA, BOILED + "90: pour(ann). expect make_tea.", "kb.tac:5: it took 90 s"),
        (TEA, "0: boil(Ann). expect not make_tea.", "quote it: 'Ann'"),
        (TEA, "0: boil. expect not make_tea.", "takes 1 argument"),
        (TEA, "0: boil(ann) with 95. expect not make_tea.", "1 value for 0 fields"),
        (TEA, "5: boil(ann). 2: pour(ann). expect not make_tea.", "time"),
    ],
)
def test_a_false_or_faulty_claim_says_why(tmp_path, kb, lines, message):
    (failure,) = failures(tmp_path, kb, lines)
    assert message in failure


def test_the_tests_of_a_used_file_are_not_run(tmp_path, capsys):
    (tmp_path / "base.tac").write_text(f'{TEA} test "theirs" {{ expect make_tea. }}')
    (tmp_path / "own.tac").write_text('use "base.tac". test ours { expect not make_tea. }')
    assert main(["test", str(tmp_path / "own.tac"), "--json"]) == 0
    assert [test["name"] for test in json.loads(capsys.readouterr().out)["tests"]] == ["ours"]
    assert main(["test", str(tmp_path)]) == 1
    assert main(["test", str(tmp_path), "--only", "ours"]) == 0
    assert run_tests(tmp_path / "base.tac").untested == {"make_tea": ["near miss"]}


def test_having_no_tests_is_no_success(tmp_path):
    (tmp_path / "kb.tac").write_text(LAWN)
    assert main(["test", str(tmp_path)]) == 1
