"""Mistakes get a message in the author's words, at the right place."""

import re

import pytest

import abduce

# The place of the caret is marked with §.
MISTAKES = {
    "wet :- rain§\nrain.": "full stop is missing",
    "wet :- rain§\norchard.": "full stop is missing",
    "action b { §seen0.5. }": "did you mean `seen`",
    "wet :- rain,§.": "unexpected `.`",
    "wet§(a :- rain.": "`(` is not closed",
    "a :- b.§c.": "white space after it",
    "a §: b.": "write `:-` in a rule",
    "§Wet :- rain.": "is a variable",
    "a :- §or.": "reserved word",
    "a :- p(§[1]).": "no lists",
    "a :- §“b”.": "straight quotes",
    "a. §/* b": "comment is not closed",
    "§not a :- b.": "write a constraint",
    "p(§X) :- q.": "`X` is unsafe",
    "a :- p(X), not q(§Y).": "`Y` is unsafe",
    "a :- p(X), §Y > X.": "`Y` is unsafe",
    "§20::a.": "for 20%, write 0.2",
    "§-0.1::a.": "outside 0..1",
    "p(2). §P::a :- p(P).": "outside 0..1",
    "§0.6::a; 0.6::b.": "add up to 1.2",
    "0.5::b. c :- b. a :- not §c.": "write a constraint",
    "a :- §not b. b :- not a.": "its own conclusion",
    "a :- §findall(X, p(X), L).": "Prolog built-in",
    "p(1). a :- p(X), Y is §flor(X).": "did you mean `floor`",
    "a :- X is §pi.": "`pi` is not a number",
    "a :- §'<'(b).": "is an operator",
    "a :- b. b :- §not b.": "its own conclusion",
    "0.3::a(§X); 0.7::b.": "in every one of these heads",
    "0.5::l(1..3). §a :- 2 { l(1..3) }.": "cannot hold a range",
    "§{ a; b }.": "no choice rules",
    ":- §dynamic a/1.": "needs no declaration",
    "a. w(0.5). asp { :- §w(X), X > 1. }": "cannot read the number 0.5",
    "0.5::a. 0.5::b. asp { §:- #sum { 2000000000,1: a; 2000000000,2: b } > 3. }": "too large",
    "a. w(f(0.5)). asp { :- §w(f(X)), X > 1. }": "cannot read the number 0.5",
    "a. asp { :- a, 1 < §3000000000. }": "32 bits",
    "action b. action c. tactic t { b. where §c. }": "make it a step",
    "action b. tactic t { b. } utility(§t, 3).": "a tactic, not a state",
    "action b(P). tactic t(N) { §b(N + 1). }": "cannot be worked out here",
    "p(b). §a :- p(X), Y is X + 1.": "`b` is not a number",
    "utility(a, 1). §utility(a, 2).": "two utilities",
    'use §"nowhere.tac".': "cannot read nowhere.tac",
    "§use socer.": "did you mean `soccer`",
    "0.5::a. asp { §a. }": "cannot derive `a`",
    '0.5::a. asp { §#include "a.lp". }': "read files",
    "0.5::a. asp { §#script (python) pass #end. }": "run scripts",
    "0.5::a. asp { :- p(@§f(1)). }": "cannot call functions",
    "0.5::a. asp {\n  :- p(X), not q(§Y). }": "`Y` is unsafe",
    "0.5::a. asp { :- p(§'Müller'). }": "double quotes",
    "0.5::a. asp { :- p'M§üller'. }": "clingo cannot read",
    "0.5::a. asp §{ :- a.": "`{` is not closed",
    "action b { §suceeds 0.5. }": "did you mean `succeeds`",
    "action b { seen §85. }": "outside 0..1",
    "action b(P) { requires has(§X). }": "not a parameter",
    "action b. action §b.": "declared twice",
    "action pass. tactic t { §pas. }": "did you mean `pass`",
    "action b(P). tactic t { §b. }": "takes 1 argument, not 0",
    "action b. §tactc t { b. }": "did you mean `tactic`",
    "action b. tactic t { b.\n§tactic u { b. }": "`}` missing",
    "action b. tactic t { b. b within 4 §sec. }": "unit of time",
    "action b. tactic t { give: b. b within 4 s of §giv. }": "did you mean `give`",
    "action b. tactic t { b within 4 s of §late. late: b. }": "must come before",
    "action b. tactic t { give: b. where §X > 3. }": "`X` is unsafe",
    "action b. tactic t { give: b. where §gain(give) > 3. }": "no function `gain`",
    "action b. tactic t { repeat 1..2 g: b. where §g.x > 3. }": "inside a repeat",
    "action b. tactic t { g: repeat 1..2 b. where §g.x > 3. }": "`g.first.x`",
    "action b. tactic t { g: b. §g: b. }": "two steps have the label",
    "action b. tactic t { repeat §3..1 b. }": "nothing can repeat",
    "action b. tactic §t { b. t. }": "can never finish",
    "action b. tactic t { roles §A. b. }": "not played",
    "action b. tactic t { b. } a :- §t.": "a rule cannot use",
    "§define f(X) = f(X). action b. tactic t { b. where f(1). }": "in terms of itself",
}


@pytest.mark.parametrize("marked", MISTAKES)
def test_a_mistake_is_named_at_its_place(marked):
    before, after = marked.split("§")
    with pytest.raises(abduce.Error) as caught:
        abduce.loads(before + after).explain("a")
    error = caught.value
    assert MISTAKES[marked] in str(error)
    assert (error.file, error.line) == ("<text>", before.count("\n") + 1)
    assert error.column == len(before.rpartition("\n")[2]) + 1
    assert "^" in str(error)
    assert not re.search(r"\b[A-Z_]{4,}\b|<string>|<block>", str(error))


@pytest.mark.parametrize(
    "text",
    [
        "n(0).\nn(X + 1) :- n(X).",
        "n(z).\nn(s(X)) :- n(X).",
        "n(0).\nn(1..2000000000).",
        "n(1..100).\nr(A, B, C, D) :- n(A), n(B), n(C), n(D).",
        "n(0).\nasp { m(0). m(X + 1) :- m(X). }",
    ],
)
def test_grounding_that_would_not_end_is_stopped_at_its_rule(text):
    with pytest.raises(abduce.CutShort) as caught:
        abduce.loads(text).explain("n(0)", budget=abduce.Budget(size=50_000))
    assert caught.value.line == 2


def test_a_join_that_yields_nothing_is_left_when_the_time_is_up():
    kb = abduce.loads("n(1..250). a :- n(X), n(Y), n(Z), X < Y, Y < Z, Z < X.")
    with pytest.raises(abduce.CutShort, match="time budget"):
        kb.explain("a", budget=abduce.Budget(seconds=0.01))


def test_a_utility_cannot_rest_on_an_assumption():
    with pytest.raises(abduce.Error, match="can read only facts"):
        _ = abduce.loads("0.5::a. utility(a, 3) :- a.").explain("a")[0].eu


def test_a_name_too_long_for_a_file_is_an_ordinary_error():
    with pytest.raises(abduce.Error, match="cannot read"):
        abduce.load("x" * 300 + ".tac")


def test_deep_nesting_is_refused():
    with pytest.raises(abduce.Error, match="nested more than"):
        abduce.loads("a :- " + "f(" * 5000 + "x" + ")" * 5000 + ".")


@pytest.mark.parametrize(
    ("goal", "observed", "message"),
    [
        ("wett", [], "did you mean `wet`"),
        ("wet", ["rian"], "did you mean `rain`"),
        ("wet(1)", [], "takes 0 arguments"),
        ("up(X)", [], "has the variable `X`"),
        ("not wet", [], "cannot have a `not`"),
        ("wet rain", [], "unexpected `rain`"),
        ("", [], "empty"),
        ([], [], "no goal"),
        ("wet", [7], "as text"),
        ("wet", ["rain", "not rain"], "contradict each other"),
    ],
)
def test_a_bad_query_is_refused(goal, observed, message):
    with pytest.raises(abduce.Error, match=message):
        abduce.loads("0.2::rain. wet :- rain. up(1).").explain(goal, observed)
