"""The generator against brute force and against clingo, on seeded random theories."""

import math
import random
from itertools import pairwise

import pytest

import abduce
from abduce.logic.primes import primes
from abduce.logic.theory import FALSE, Clause, closure
from theories import literals, random_query, random_theory

CASES = 150


def cases(seed, **features):
    rng = random.Random(seed)
    for _ in range(CASES):
        theory = random_theory(rng, **features)
        yield rng, theory, *random_query(rng, theory)


def listed(found):
    assert found.complete
    return [explanation.assumptions for explanation in found]


@pytest.mark.parametrize("any_atom", [False, True], ids=["declared", "any_atom"])
@pytest.mark.parametrize("tolerant", [False, True], ids=["strict", "tolerant"])
@pytest.mark.parametrize("feature", ["horn", "blocks", "negation"])
def test_both_backends_give_what_brute_force_does(feature, tolerant, any_atom):
    answered = 0
    features = {"blocks": feature == "blocks", "negation": feature == "negation"}
    for _, theory, goal, true, false in cases(f"{feature}{tolerant}{any_atom}", **features):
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
    assert answered >= 5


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
    for _, theory, goal, true, false in cases(4, blocks=blocks):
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
        if false:
            assert all(a.posterior >= b.posterior - 1e-9 for a, b in pairwise(found))
        compared += 1
    assert compared >= 30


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
        leaves = [f"e{n}" for n in range(rng.randint(12, 30))]
        gates = [f"g{n}" for n in range(rng.randint(6, 14))]
        lines = [f"{rng.choice([0.1, 0.1, 0.3])}::{leaf}." for leaf in leaves]
        for n, gate in enumerate(gates):
            below = [*gates[n + 1 :], *leaves, *gates[n + 1 : n + 4] * 3, rng.choice(gates)]
            for _ in range(rng.randint(1, 3)):
                lines.append(f"{gate} :- {', '.join(rng.sample(below, rng.randint(1, 3)))}.")
        lines += [f":- {', '.join(rng.sample(leaves, 2))}." for _ in range(rng.randint(0, 2))]
        text = "\n".join(lines)
        got = listed(abduce.loads(text).explain("g0"))
        assert got == listed(abduce.loads(text).explain("g0", backend="asp")), text
        assert got[:7] == listed(abduce.loads(text).explain("g0", top=7)), text
        assert got == [e.assumptions for e in abduce.loads(text).stream("g0")], text
