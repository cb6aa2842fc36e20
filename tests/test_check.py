"""`abduce check` names each mistake once, at its place, and says nothing else.

In tests/mistakes, a comment marks each place from the line below: with `^`, or with `%<` for the
first column. The rest of that comment is part of the message.
"""

import json
import re
from pathlib import Path

import pytest

from abduce.authoring import check
from abduce.cli import main

MISTAKES = sorted((Path(__file__).parent / "mistakes").glob("*.tac"))
MARK = re.compile(r"(%<|% *\^) (.*)")


def problems(folder, text):
    (folder / "kb.tac").write_text(text, encoding="utf-8")
    return [(p.code, p.span.text) for p in check(folder / "kb.tac")]


@pytest.mark.parametrize("path", MISTAKES, ids=lambda path: path.stem)
def test_a_typical_mistake_is_named_at_its_place(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    marks = [(n, found) for n, line in enumerate(lines) if (found := MARK.fullmatch(line))]
    found = check(path)
    places = [(line, 1 if mark[1] == "%<" else len(mark[1])) for line, mark in marks]
    assert marks
    assert [(p.span.line, p.span.column) for p in found] == places, [*map(str, found)]
    for problem, (_, mark) in zip(found, marks, strict=True):
        assert mark[2] in f"{problem.message} {problem.hint}"


@pytest.mark.parametrize(
    "text",
    [
        "0.1::low_a. 0.1::low_b. 0.1::valve1. 0.1::valve2. trip :- low_a, valve1.",
        "0.2::rain. :- rain, drought.",
        "0.1::ill(X). p(a). q :- p(_), p(_Other), ill(a).",
        "0.2::rain. running. wet :- rain, running. wet :- rain, spare. 0.1::spare.",
        'wet :- rain. test "seen" { given rain. expect wet. }',
        "wet :- rain.  % allow never-true",
        "% allow never-true, used-once\nwet :- rain(Day).",
        "type pot = p. action boil(P: pot). tactic tea(P: pot, Q: pot) { boil(P). }",
        "action a. tactic t { x: a. y: a within 4 s. where y.time - x.time >= 4. }",
        "action a. tactic t { x: a. where x.v < 1 or x.v > 2. }",
        "action a. tactic t { x: a. either { where x.v < 1. a. } or { where x.v > 2. a. a. } }",
        "v(1). v(9). action a. tactic t { a. where v(X), X < 2. where v(X), X > 8. }",
        "action a(P). tactic t(X) { a(X). a(X). } tactic u(X) { a(X). a(_). }",
    ],
)
def test_what_is_meant_draws_no_warning(tmp_path, text):
    assert problems(tmp_path, text) == []


def test_a_broken_declaration_is_not_blamed_on_its_users(tmp_path):
    text = "action boil { effect hot. seen 80. }\ntactic tea { boil. }\nutility(hot, 1).\n"
    assert problems(tmp_path, text) == [("error", "80")]


def test_a_broken_statement_hides_no_problem_of_another(tmp_path):
    text = "action a(P).\ntactic t(A) { a(A) }\ntactic u(A) { a(_). }\nquery(rian). 0.1::rain.\n"
    assert [code for code, _ in problems(tmp_path, text)] == ["error", "used-once", "error"]


def test_a_list_of_errors_that_is_cut_short_says_so(tmp_path):
    (tmp_path / "kb.tac").write_text(
        "action a. " + "".join(f"tactic t{n} {{ a. where b.x > {n}. }}" for n in range(60))
    )
    assert "more errors" in check(tmp_path)[0].message


def test_a_number_after_a_block_keeps_its_dot(tmp_path):
    assert problems(tmp_path, "action a { }\n.01::rain.\n") == [("error", ".")]


def test_grounding_without_end_is_reported(tmp_path):
    assert problems(tmp_path, "n(z).\nn(s(X)) :- n(X).") == [("cut-short", "n(s(X)) :- n(X).")]


def test_real_events_say_which_fields_there_are(tmp_path):
    path = tmp_path / "tea.tac"
    path.write_text("action boil. tactic tea { b: boil. where b.heat > 90. }")
    assert check(path) == check(path, [{"action": "boil", "Heat": 3}]) == []
    (problem,) = check(path, [{"action": "boil", "heart": 3}])
    assert (problem.message, problem.replacement) == ("no event has the field `heat`", "heart")


@pytest.mark.parametrize(
    ("text", "status", "severities"),
    [("a.", 0, []), ("a :- b.", 1, ["warning"]), ("a :- b.\n2::c.", 2, ["warning", "error"])],
)
def test_the_status_tells_warnings_from_errors(tmp_path, capsys, text, status, severities):
    (tmp_path / "kb.tac").write_text(text)
    assert main(["check", str(tmp_path), "--json"]) == status
    assert [p["severity"] for p in json.loads(capsys.readouterr().out)["problems"]] == severities
