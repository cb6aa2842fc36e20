"""`abduce fmt` changes only white space, and its own output not at all."""

import io

import pytest

from abduce.cli import main
from abduce.errors import Source
from abduce.language.formatter import formatted

LAYOUTS = {
    "0.2 :: a . b:-a,not( c;d ) , X=-1 .": "0.2::a.  b :- a, not (c; d), X = -1.",
    "n( 1 .. 3 ). p(X-1):-n(X),2{a;b}.": "n(1..3).  p(X - 1) :- n(X), 2 { a; b }.",
    "\n\na :-\nb,\n        c.\n\n\n\nd.   \n\n": "a :-\n  b,\n  c.\n\nd.",
    "a. % one\nlonger. % two\n   % alone\nb. /* c */ d.": (
        "a.       % one\nlonger.  % two\n% alone\nb. /* c */ d."
    ),
    "tactic t(A:kind){ x :a(A).\n\nrepeat 0 ..  b.\nwhere( x.v>1 ).}": (
        "tactic t(A: kind) {\n  x: a(A).\n\n  repeat 0.. b.\n  where (x.v > 1).\n}"
    ),
    "phase p {\neither {\na.\n} or { b. } within 4 s.\n% why\n}": (
        "phase p {\n  either {\n    a.\n  } or { b. } within 4 s.\n  % why\n}"
    ),
    "response r{against t - 20 . otherwise -5.}": "response r { against t -20. otherwise -5. }",
    "asp{:- a,b.}\nasp {\n\t:- a,\n\t  b.  % c\n}": (
        "asp { :- a,b. }\nasp {\n  :- a,\n    b.  % c\n}"
    ),
    'test "a  b"{\n1.5 :a( 7 )with x=-1,2.\nexpect eu t> -2.}': (
        'test "a  b" {\n  1.5: a(7) with x = -1, 2.\n  expect eu t > -2.\n}'
    ),
    "a. (b).": "a.  (b).",
    "p('a  %b').": "p('a  %b').",
    "a :- p(1,\n2\n), 2 {\nb;\nc }.": "a :- p(1,\n  2\n), 2 {\n  b;\n  c }.",
}


@pytest.mark.parametrize("text", LAYOUTS)
def test_the_layout_is_standard_and_stays(text):
    once = formatted(Source("kb.tac", text))
    assert once == LAYOUTS[text] + "\n"
    assert formatted(Source("kb.tac", once)) == once


def test_check_changes_nothing_and_a_broken_file_is_left_alone(tmp_path, capsys):
    loose, broken = tmp_path / "sub" / "loose.tac", tmp_path / "broken.tac"
    loose.parent.mkdir()
    loose.write_bytes(b"a:-b.\r\nb.\r\n")
    loose.chmod(0o640)
    assert main(["fmt", "--check", str(tmp_path)]) == 1
    assert main(["fmt", "--diff", str(tmp_path)]) == 1
    assert "+a :- b." in capsys.readouterr().out
    assert loose.read_bytes() == b"a:-b.\r\nb.\r\n"
    broken.write_text("a:-")
    assert main(["fmt", str(tmp_path)]) == 2
    assert (loose.read_bytes(), broken.read_text()) == (b"a :- b.\r\nb.\r\n", "a:-")
    assert loose.stat().st_mode & 0o777 == 0o640
    assert main(["fmt", "--check", str(loose)]) == 0


def test_it_is_a_filter_for_editors(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("é:-b.".encode())))
    assert main(["fmt", "-"]) == 0
    assert capsys.readouterr().out == "é :- b.\n"
