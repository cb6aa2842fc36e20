"""The command line: its JSON and its exit statuses. The manual's examples check its text."""

import json
import subprocess
import sys
from pathlib import Path

import clingo
import pytest

from abduce.cli import main

ROOT = Path(__file__).parent.parent
GARDEN, WING, ATTACK = (f"{ROOT}/examples/{n}" for n in ("garden.tac", "wing.tac", "attack.csv"))


@pytest.fixture
def run(capsys):
    def run(*args):
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run


def test_explain_as_json(run):
    status, out, _ = run("explain", GARDEN, "wet", "--top", 1, "--json", "--why")
    answer = json.loads(out)
    (best,) = answer["explanations"]
    assert (status, answer["complete"], best["assumptions"]) == (0, True, ["pressure", "sprinkler"])
    assert (best["probability"], best["eu"]) == pytest.approx((0.36, 0))
    assert (best["proof"][0]["line"], best["proof"][0]["rule"]) == (
        9,
        "wet :- sprinkler, pressure.",
    )
    assert json.loads(run("explain", GARDEN, "wet", "--count", "--json")[1]) == {"count": 3}


def test_both_backends_print_the_same(run):
    query = "explain", GARDEN, "wet", "--observed", "not meter_spins", "--all"
    assert run(*query) == run(*query, "--backend", "asp")


def test_the_program_shown_gives_the_explanations_in_clingo(run):
    program = run("show", GARDEN, "wet", "--asp")[1]
    control = clingo.Control(program.splitlines()[0].split("clingo")[1].split())
    control.add("base", [], program)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        assert sorted(len(model.symbols(shown=True)) for model in models) == [1, 2, 2]


def test_evaluate_as_json(run):
    (best, _) = json.loads(run("evaluate", WING, "--done", "carry", "--json")[1])["plans"]
    assert (best["tactic"], best["eu"]) == ("wing_attack", pytest.approx(13.2))
    assert best["steps"][1]["requires"] == {"at_byline": 0.8}


def test_recognize_and_scan_as_json(run):
    found = json.loads(run("recognize", "soccer", ATTACK, "--json")[1])["hypotheses"]
    one_two = next(h for h in found if h["tactic"] == "one_two")
    assert (one_two["args"], one_two["complete"]) == (["Dot", "Eve"], True)
    assert one_two["steps"][0]["event"]["time"] == 11.5
    lines = run("scan", "soccer", ATTACK, "--json")[1].splitlines()
    assert {"switch_of_play", "third_man", "one_two"} <= {json.loads(n)["tactic"] for n in lines}


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [
        (["explain", GARDEN, "drought"], 1, "Nothing explains drought"),
        (["explain", GARDEN, "wett"], 2, "did you mean `wet`"),
        (["explain", "nowhere.tac", "wet"], 2, "cannot read nowhere.tac"),
        (
            ["explain", GARDEN, "wet", "--observed", "rain", "--observed", "drought"],
            2,
            "contradict",
        ),
        (["explain", GARDEN, "wet", "--all", "--size", 1], 3, "cut short"),
        (["explain", WING, "chance"], 2, "use `evaluate`"),
        (["evaluate", WING, "--done", "cary"], 2, "did you mean `carry`"),
        (["evaluate", GARDEN], 1, "no tactics"),
        (["scan", GARDEN, ATTACK], 2, "no tactics"),
        (["scan", WING, ATTACK], 2, "no event in"),
        (["scan", "soccer", ATTACK, "--min-belief", 1], 1, "doubtful"),
        (["scan", "soccer", "nowhere.csv", ATTACK], 2, "1 one_two"),
        (["recognize", "soccer", ATTACK, "--period", 3], 2, "no period 3"),
    ],
)
def test_exit_status(run, args, status, said):
    got, out, err = run(*args)
    assert got == status
    assert said in out + err


def test_explanations_outlast_posteriors_that_are_cut_short(run, tmp_path):
    kb = tmp_path / "choices.tac"
    kb.write_text("0.1::f(1..20). g :- f(X). asp { { spare }. :- 8 { f(X) }. }")
    status, out, err = run("explain", kb, "g", "--posterior", "--size", 5000, "--json")
    answer = json.loads(out)
    assert (status, answer["complete"], len(answer["explanations"])) == (3, False, 10)
    assert "no posteriors" in err


def test_a_name_cannot_steer_the_terminal(run, tmp_path):
    events = tmp_path / "events.csv"
    events.write_text(Path(ATTACK).read_text().replace("Dot", "\x1b[2JDot"))
    out = run("scan", "soccer", events)[1]
    assert "Dot" in out
    assert "\x1b" not in out


def test_it_runs_as_a_module_and_reads_standard_input():
    command = [sys.executable, "-m", "abduce", "recognize", "soccer", "-", "--top", "1"]
    done = subprocess.run(command, input="pass(7, 9)\npass(9, 7)\n", capture_output=True, text=True)
    assert done.returncode == 0
    assert "`x`, `y`, which" in done.stderr
    assert done.stdout.startswith("one_two(7, 9): finished")
