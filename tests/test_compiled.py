"""A compiled file answers as its source does, or says what is wrong with it."""

import json
import pickle
import random
import shutil
import zlib
from dataclasses import astuple
from pathlib import Path

import pytest

import abduce
from abduce.cli import main
from abduce.knowledge_base import compile
from abduce.logic import compilation, search
from abduce.logic.families import Families
from theories import literals, random_circuit, random_query, random_theory

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compiled(text, goals=()):
    Path("kb.tac").write_text(text, encoding="utf-8")
    compile("kb.tac", "kb.tacc", goals)
    return abduce.load("kb.tacc")


def outcomes(kb, goal, observed):
    questions = [
        lambda: kb.count(goal, observed),
        lambda: [e.assumptions for e in kb.explain(goal, observed, rank="probability")],
        lambda: [e.assumptions for e in kb.explain(goal, observed, top=2)],
        lambda: round(kb.probability(goal, observed), 10),
        lambda: {atom: round(p, 10) for atom, p in kb.posteriors(goal, observed).items()},
    ]
    found = []
    for question in questions:
        try:
            found.append(question())
        except abduce.Error as error:
            found.append(error.message)
    return found


def test_small_theories_answer_as_their_sources_do():
    rng = random.Random(1)
    for _ in range(40):
        theory = random_theory(rng, blocks=rng.random() < 0.1, negation=rng.random() < 0.1)
        if theory.explanations([], (), ()) is not None:
            kb = compiled(theory.text(), [atom for atom in theory.atoms if atom[0] == "d"])
            for goal, *seen in (random_query(rng, theory) for _ in range(3)):
                query = goal, literals(*seen)
                assert outcomes(kb, *query) == outcomes(abduce.load("kb.tac"), *query)


def test_stored_answers_with_evidence_are_those_of_brute_force():
    rng, compared = random.Random(5), 0
    for _ in range(60):
        theory = random_theory(rng)
        stated, holds = rng.choice(theory.atoms), rng.random() < 0.5
        given = ([stated], []) if holds else ([], [stated])
        if theory.explanations([], *given) is None:
            continue
        goals = [atom for atom in theory.atoms if atom[0] == "d"]
        kb = compiled(f"{theory.text()} evidence({stated}, {str(holds).lower()}).", goals)
        for goal, true, false in (random_query(rng, theory) for _ in range(3)):
            query, seen = (goal, literals(true, false)), (true + given[0], false + given[1])
            if (wanted := theory.explanations(goal, *seen)) is None:
                continue
            assert kb.count(*query) == len(wanted)
            assert {frozenset(e.assumptions) for e in kb.explain(*query)} == set(wanted)
            worlds = list(theory.worlds(*seen))
            reached = [(assumed, p) for assumed, known, p in worlds if known.issuperset(goal)]
            if total := sum(p for _, p in reached):
                assert kb.probability(*query) == pytest.approx(total / sum(p for *_, p in worlds))
                for entry in kb.importance(*query):
                    share = sum(p for assumed, p in reached if entry.assumption in assumed)
                    assert entry.posterior == pytest.approx(share / total)
                compared += 1
    assert compared >= 30


@pytest.mark.parametrize("glimpse", [1, 1000])
def test_observations_inside_merged_units_answer_as_their_sources_do(glimpse, monkeypatch):
    monkeypatch.setattr(search, "_GLIMPSE", glimpse)
    rng = random.Random(glimpse)
    for _ in range(10):
        text, atoms = random_circuit(rng)
        kb = compiled(text, "g0")
        for n in range(1, 5):
            observed = [rng.choice(["", "", "not "]) + atom for atom in rng.sample(atoms, n)]
            assert outcomes(kb, "g0", observed) == outcomes(abduce.load("kb.tac"), "g0", observed)


def test_earlier_queries_change_no_later_answer():
    rng = random.Random(4)
    for _ in range(15):
        text, atoms = random_circuit(rng, (6, 14), (3, 7))
        text += "".join(f" {atom} :- {atom}." for atom in rng.sample(atoms, 5))
        kb, few = abduce.loads(text), ["g0", *rng.sample(atoms, 4)]
        for _ in range(6):
            observed = [rng.choice(["", "not "]) + a for a in rng.sample(few, rng.randrange(3))]
            query = rng.sample(few, rng.randint(1, 2)), observed
            assert outcomes(kb, *query) == outcomes(abduce.loads(text), *query), (text, query)


def test_new_observations_build_nothing(monkeypatch):
    kb = compiled((EXAMPLES / "garden.tac").read_text(), "wet")
    wanted = outcomes(abduce.load("kb.tac"), "wet", ["not rain"])
    monkeypatch.setattr(compilation, "compiled", None)
    monkeypatch.setattr(search, "reduced", None)
    assert outcomes(kb, "wet", ["not rain"]) == wanted
    assert outcomes(pickle.loads(pickle.dumps(kb)), "wet", ["not rain"]) == wanted
    assert kb.count("wet", ["pressure"]) == 3


def test_an_assumption_that_holds_shortens_deep_stored_explanations(monkeypatch):
    rungs = (f"0.1::a{n}. 0.1::b{n}. g :- a{n}, a{n + 1}, b{n}. " for n in range(400))
    kb = compiled("".join(rungs) + "0.1::a400.", "g")
    monkeypatch.setattr(Families, "minimal", None)
    monkeypatch.setattr(search, "reduced", None)
    for seen in ["a0"], ["a400"], ["a200", "a201"]:
        assert len(kb.explain("g", seen)) == 400
    assert kb.explain("g", ["a200", "a201"], top=1)[0].assumptions == ("b200",)
    assert [e.assumptions for e in kb.explain("g", ["a7", "a8", "b7"])] == [()]


def test_goals_are_the_queries_or_else_what_no_rule_reads():
    text = "0.1::a. 0.2::b. mid :- a. mid :- b. top :- mid. alarm :- a. known. "
    for more, counts in ("", {"alarm": 1, "top": 2}), ("query(mid).", {"mid": 2}):
        Path("kb.tac").write_text(text + more)
        assert compile("kb.tac", "kb.tacc") == counts


def test_tactics_and_proofs_survive_without_their_sources():
    shutil.copytree(EXAMPLES, "source")
    Path("source/all.tac").write_text('0.5::first. use "wing.tac". use "garden.tac".')
    source = abduce.load("source/all.tac")
    compile("source/all.tac", "all.tacc", "wet")
    shutil.rmtree("source")
    kb = abduce.load("all.tacc")
    assert kb.clauses(primes=True) == source.clauses(primes=True)
    assert list(map(astuple, kb.evaluate("carry"))) == list(map(astuple, source.evaluate("carry")))
    (proof,) = kb.explain("wet", top=1)[0].proof
    assert (Path(proof.file).name, proof.rule) == ("garden.tac", "wet :- sprinkler, pressure.")


def test_a_changed_source_is_named():
    Path("kb").mkdir()
    Path("kb/a.tac").write_text("0.1::a. g :- a.")
    assert main(["compile", "kb"]) == 0
    Path("kb/b.tac").write_text("g.")
    with pytest.raises(abduce.Error, match=r"kb\.tacc is stale: b\.tac has been added"):
        abduce.load("kb.tacc")
    Path("kb/a.tac").write_text("0.2::a. g :- a.")
    with pytest.raises(abduce.Error, match=r"stale: kb.a\.tac has changed"):
        abduce.load("kb.tacc")


def test_any_damage_is_noticed():
    compiled("0.1::a. 0.2::b. g :- a. g :- b.")
    whole, rng = Path("kb.tacc").read_bytes(), random.Random(3)
    for _ in range(200):
        at = rng.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]
        Path("kb.tacc").write_bytes(rng.choice([flipped, whole[:at], whole + b"\n"]))
        with pytest.raises(abduce.Error, match=r"damaged|newer|older"):
            abduce.load("kb.tacc")


def test_a_newer_file_and_nonsense_with_a_checksum_are_named():
    Path("kb.tacc").write_bytes(b"abduce compiled 99 anything\n")
    with pytest.raises(abduce.Error, match="from a newer abduce: its format is 99"):
        abduce.load("kb.tacc")
    Path("kb.tacc").write_bytes(b"abduce compiled 1 %08x\n[]\n" % zlib.crc32(b"[]\n"))
    with pytest.raises(abduce.Error, match="damaged"):
        abduce.load("kb.tacc")


def test_a_failed_compilation_leaves_the_old_file():
    compiled("0.1::a. g :- a.")
    before = Path("kb.tacc").read_bytes()
    Path("kb.tac").write_text("a. :- a.")
    assert main(["compile", "kb.tac"]) == 2
    assert main(["compile", "kb.tac", "-o", "kb.tac"]) == 2
    assert (Path("kb.tacc").read_bytes(), Path("kb.tac").read_text()) == (before, "a. :- a.")


def test_the_commands_give_json(capsys):
    def run(*words):
        main([*words, "--json"])
        return json.loads(capsys.readouterr().out)

    Path("kb.tac").write_text("0.1::a. 0.2::b. g :- a. g :- b. query(g).")
    assert run("compile", "kb.tac") == {"file": "kb.tacc", "counts": {"g": 2}}
    assert run("probability", "kb.tacc") == {"probabilities": {"g": pytest.approx(0.28)}}
    assert run("importance", "kb.tacc", "g")["importance"][0]["birnbaum"] == pytest.approx(0.9)
    assert [check["atom"] for check in run("next-check", "kb.tacc", "g")["checks"]] == ["a", "b"]
