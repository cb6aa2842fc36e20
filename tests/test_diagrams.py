"""Diagrams show each part of a tactic or a proof, and authors' text stays text."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import abduce
from abduce.authoring import proof_diagram, tactic_diagram
from abduce.cli import main

KB = """
action a(P). action b(P). action c(P).
phase warm_up(P) { either { weight 3. a(P). } or { b(P). optional warm_up(P). } }
tactic drill(P) {
  first: warm_up(P).
  repeat 1..3 next c(P) within 4 s.
  where first.count > 1.
  effect 0.6::fit.
}
utility(fit, 10).
"""


def arrows(dot):
    labels = dict(re.findall(r'(?<!> )(n\d+) \[label="(.*?)"[,\]]', dot))
    return {(labels[start], labels[end]) for start, end in re.findall(r"(n\d+) -> (n\d+)", dot)}


def test_a_tactic_is_a_flow_chart_beside_its_phases():
    dot = tactic_diagram(abduce.loads(KB), "drill")
    assert arrows(dot) >= {
        ("first: warm_up(P)", r"next c(P)\nwithin 4 s"),
        (r"next c(P)\nwithin 4 s", "where first.count > 1"),
        ("where first.count > 1", "0.6::fit (utility 10)"),
        ("b(P)", "warm_up(P)"),
    }
    assert [dot.count(part) for part in ("phase warm_up", "repeat 1..3", "75%")] == [1, 1, 1]


def test_a_premise_that_is_used_twice_is_drawn_once():
    kb = abduce.loads("0.1::a. b :- a. c :- a. goal :- b, c.")
    dot = proof_diagram(kb.explain("goal")[0].proof)
    names = {tuple(label.partition("\\")[0] for label in pair) for pair in arrows(dot)}
    assert names == {("goal", "b"), ("goal", "c"), ("b", "a"), ("c", "a")}
    assert dot.count('label="a\\n') == 1


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_a_name_as_it_is_written():
    name = r"""'<b>"]; &amp; \\N {x|y}'"""
    dot = proof_diagram(abduce.loads(f"0.1::{name}.").explain(name)[0].proof)
    svg = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    texts = ElementTree.fromstring(svg.stdout).iter("{http://www.w3.org/2000/svg}text")
    assert next(texts).text == name


def test_the_command_writes_a_file_or_says_why_not(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kb.tac").write_text(KB + "0.1::rain. dry :- sun.")
    assert main(["diagram", "kb.tac", "drill", "-o", "drill.dot"]) == 0
    assert "tactic drill(P)" in (tmp_path / "drill.dot").read_text()
    assert main(["diagram", "kb.tac", "dry"]) == 1
    assert main(["diagram", "kb.tac", "rain", "-o", "kb.tac"]) == 2
    monkeypatch.setenv("PATH", "")
    assert main(["diagram", "kb.tac", "rain", "-o", "rain.svg"]) == 2
    assert "install Graphviz" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["drill.dot", "kb.tac"]
