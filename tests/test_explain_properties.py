"""The generator against brute force and against clingo, on seeded random theories."""

import math
import random
from itertools import pairwise

import pytest

import abduce
from abduce.logic import search
from abduce.logic.primes import primes
from abduce.logic.theory import FALSE, Clause, closure
from theories import literals, random_circuit, random_query, random_theory

CASES = 50


def cases(seed, count=CASES, **features):
    rng = random.Random(seed)
    for _ in range(count):
        theory = random_theory(rng, **features)
        yield rng, theory, *random_query(rng, theory)


def listed(found):
    assert found.complete
    return [explanation.assumptions for explanation in found]


@pytest.mark.parametrize("any_atom", [False, True], ids=["declared", "any_atom"])
@pytest.mark.parametrize("tolerant", [False, True], ids=["strict", "tolerant"])
@pytest.mark.parametrize("feature", ["horn", "blocks", "negation"])
def test_both_backends_give_what_brute_force_does(feature, tolerant, any_atom):
    answered, count = 0, 100 if feature == "horn" else 30
    features = {"blocks": feature == "blocks", "negation": feature == "negation"}
    for _, theory, goal, true, false in cases(f"{feature}{tolerant}{any_atom}", count, **features):
        wanted = theory.explanations(goal, true, false, tolerant, any_atom)
        kb = abduce.loads(theory.text())
        query = {"observed": literals(true, false), "tolerant": tolerant, "any_atom": any_atom}
        context = f"{theory.text()}\n% {goal} {query}"
        if wanted is None:
            for backend in ("generator", "asp"):
                with pytest.raises(abduce.Conflict):
                    kb.explain(goal, **query, backend=backend)
            continue
        got = listed(kb.explain(goal, **query))
        assert sorted(got) == sorted(tuple(sorted(e)) for e in wanted), context
        assert listed(kb.explain(goal, **query, backend="asp")) == got, context
        assert kb.count(goal, **query) == len(got), context
        for top in (1, 2):
            assert listed(abduce.loads(theory.text()).explain(goal, **query, top=top)) == got[:top]
        answered += len(got) > 1
    assert answered >= 1


@pytest.mark.parametrize("blocks", [False, True])
def test_reordering_rules_changes_nothing(blocks):
    for rng, theory, goal, true, false in cases(2, blocks=blocks):
        if theory.explanations(goal, true, false) is None:
            continue
        statements = theory.statements()
        results = []
        for _ in range(3):
            kb = abduce.loads("\n".join(statements))
            found = kb.explain(goal, literals(true, false))
            results.append([(e.assumptions, e.probability) for e in found])
            rng.shuffle(statements)
        assert results[0] == results[1] == results[2], theory.text()


def test_the_stream_comes_by_falling_probability():
    for _, theory, goal, *_ in cases(3):
        if (wanted := theory.explanations(goal, (), ())) is not None:
            chances = [e.probability for e in abduce.loads(theory.text()).stream(goal)]
            products = [math.prod(theory.priors[atom] for atom in e) for e in wanted]
            assert chances == pytest.approx(sorted(products, reverse=True))


@pytest.mark.parametrize("blocks", [False, True])
def test_probabilities_and_posteriors_are_sums_over_worlds(blocks):
    compared = 0
    for _, theory, goal, true, false in cases(4, 50 if blocks else 200, blocks=blocks):
        kb, observed = abduce.loads(theory.text()), literals(true, false)
        worlds = list(theory.worlds(true, false))
        if not worlds:
            with pytest.raises(abduce.Error):
                kb.probability(goal, observed)
            continue
        reached = [(assumed, p) for assumed, known, p in worlds if known.issuperset(goal)]
        total = sum(p for _, p in reached)
        wanted = total / sum(p for *_, p in worlds)
        assert kb.probability(goal, observed) == pytest.approx(wanted), theory.text()
        if not reached:
            continue
        found = kb.explain(goal, observed)
        for explanation in found:
            share = sum(p for assumed, p in reached if assumed.issuperset(explanation.assumptions))
            assert explanation.posterior == pytest.approx(share / total), theory.text()
        for atom, posterior in kb.posteriors(goal, observed).items():
            share = sum(p for assumed, p in reached if atom in assumed)
            assert posterior == pytest.approx(share / total)
        for entry in kb.importance(goal, observed):
            sides = [
                [(known, p) for assumed, known, p in worlds if (entry.assumption in assumed) == has]
                for has in (True, False)
            ]
            if not all(sides):
                assert entry.birnbaum is None
                continue
            with_it, without = (
                sum(p for known, p in side if known.issuperset(goal)) / sum(p for _, p in side)
                for side in sides
            )
            assert entry.birnbaum == pytest.approx(with_it - without)
            assert entry.criticality == pytest.approx(1 - without / wanted)
            assert entry.achievement == pytest.approx(with_it / wanted)
            assert entry.reduction == (pytest.approx(wanted / without) if without else None)
        if false:
            assert all(a.posterior >= b.posterior - 1e-9 for a, b in pairwise(found))
        compared += 1
    assert compared >= 10


@pytest.mark.parametrize("way", ["listing", "diagrams"])
def test_either_way_alone_gives_what_brute_force_does(way, monkeypatch):
    def alone(listing, diagrams, *_):
        return (item for item in (listing if way == "listing" else diagrams) if item is not None)

    monkeypatch.setattr(search, "alternately", alone)
    for rng, theory, goal, true, false in cases(8, 200):
        modes = {"tolerant": rng.random() < 0.3, "any_atom": rng.random() < 0.3}
        if (wanted := theory.explanations(goal, true, false, **modes)) is not None:
            query = {"observed": literals(true, false), "rank": "probability", **modes}
            got = listed(abduce.loads(theory.text()).explain(goal, **query))
            assert sorted(got) == sorted(tuple(sorted(e)) for e in wanted), theory.text()
            assert listed(abduce.loads(theory.text()).explain(goal, **query, top=3)) == got[:3]


def test_a_check_gains_what_its_outcome_shares_with_the_explanations():
    def entropy(p):
        return -sum(side * math.log2(side) for side in (p, 1 - p) if side > 1e-15)

    compared = 0
    for _, theory, goal, true, false in cases(9, 300):
        worlds = list(theory.worlds(true, false))
        if not worlds or theory.explanations(goal, true, false) is None:
            continue
        rivals = [
            [(known, p) for assumed, known, p in worlds if explanation <= assumed]
            for explanation in theory.explanations(goal, true, false)
        ]
        weights = [sum(p for _, p in rival) for rival in rivals]
        wanted = {}
        for atom in theory.atoms if sum(weights) else ():
            hits = [sum(p for known, p in rival if atom in known) for rival in rivals]
            left = sum(w * entropy(hit / w) for hit, w in zip(hits, weights, strict=True) if w)
            gain = entropy(sum(hits) / sum(weights)) - left / sum(weights)
            wanted |= {atom: gain} if gain > 1e-9 else {}
        kb = abduce.loads(theory.text())
        found = kb.checks(goal, literals(true, false), among=theory.atoms)
        assert {c.atom: c.gain for c in found} == pytest.approx(wanted), theory.text()
        compared += bool(wanted)
    assert compared >= 10


def test_every_proof_rests_on_its_own_assumptions():
    for _, theory, goal, true, _ in cases(5):
        if theory.explanations(goal, true, ()) is None:
            continue
        for explanation in abduce.loads(theory.text()).explain(goal, true):
            steps = list(explanation.proof)
            assert [step.atom for step in steps] == goal
            for step in steps:
                steps += step.premises
            assert {s.atom for s in steps if s.status == "assumed"} == set(explanation.assumptions)
            assert {s.atom for s in steps if s.status == "observed"} <= set(true)


def test_each_clause_has_a_prime_and_each_prime_is_one():
    rng = random.Random(6)
    for _ in range(400):
        atoms = list("abcdef")
        clauses = [
            Clause(rng.choice([*atoms, *atoms, FALSE]), tuple(rng.sample(atoms, rng.randint(1, 3))))
            for _ in range(rng.randint(2, 9))
        ] + [Clause("a", ())] * (rng.random() < 0.3)

        def follows(head, body, clauses=clauses):
            return not {head, FALSE}.isdisjoint(closure(clauses, body))

        found = primes(clauses)
        for head, body, _ in found:
            assert follows(head, body)
            assert head == FALSE or not follows(FALSE, body)
            assert not any(follows(head, set(body) - {atom}) for atom in body)
        for head, body, _ in clauses:
            inside = (p for p in found if p.head in (head, FALSE) and set(p.body) <= set(body))
            assert head in body or next(inside, None)


def test_larger_theories_agree_with_clingo():
    """Enough symbols and answers for several bytes to a row, and for units inside units."""
    rng = random.Random(7)
    for _ in range(25):
        text, _ = random_circuit(rng)
        got = listed(abduce.loads(text).explain("g0"))
        assert got == listed(abduce.loads(text).explain("g0", backend="asp")), text
        assert got[:7] == listed(abduce.loads(text).explain("g0", top=7)), text
        assert got == [e.assumptions for e in abduce.loads(text).stream("g0")], text
