"""The logic layer, one promise at a time."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from random import Random

import clingo
import pytest

import abduce
from abduce.logic import reasoner
from theories import subsets

NETWORK = """
link(a, b).  link(b, c).  link(a, c).
0.9::up(X, Y) :- link(X, Y).
reach(X, Y) :- up(X, Y).
reach(X, Z) :- up(X, Y), reach(Y, Z).
"""


def explained(text, goal, **options):
    return [e.assumptions for e in abduce.loads(text).explain(goal, **options)]


def pairs(count):
    """2 ** count explanations, all equally likely."""
    lines = [f"0.5::a{n}. 0.5::b{n}. s{n} :- a{n}. s{n} :- b{n}." for n in range(count)]
    return "\n".join([*lines, f"goal :- {', '.join(f's{n}' for n in range(count))}."])


def tangle(seed, faults=30):
    """Symptoms that share their causes, so that no part is independent of the rest."""
    rng = Random(seed)
    lines = [f"{rng.uniform(0.01, 0.3):.3f}::f{n}." for n in range(faults)]
    lines += [f"s{n} :- f{m}." for n in range(14) for m in rng.sample(range(faults), 5)]
    return "\n".join([*lines, f"goal :- {', '.join(f's{n}' for n in range(14))}."])


@pytest.mark.parametrize("backend", ["generator", "asp"])
def test_a_prior_with_a_body_is_one_assumption_for_each_instance(backend):
    found = explained(NETWORK, "reach(a, c)", backend=backend)
    assert found == [("up(a, c)",), ("up(a, b)", "up(b, c)")]


def test_an_observation_grounds_new_instances():
    assert explained(NETWORK, "reach(a, d)") == []
    assert explained(NETWORK, "reach(b, d)", observed=["link(c, d)"]) == [("up(b, c)", "up(c, d)")]


def test_an_asp_block_sees_facts_and_rules_out_what_it_forbids():
    limited = NETWORK + "asp { :- 2 { up(X, Y) : link(X, Y) }. }"
    assert explained(limited, "reach(a, c)") == [("up(a, c)",)]
    assert abduce.loads(limited).probability("reach(a, c)") == pytest.approx(9 / 28)


@pytest.mark.parametrize("term", ["f(" * 50_000 + "a" + ")" * 50_000, "1+" * 90_000 + "1"], ids=len)
def test_a_term_too_deep_for_clingo_is_refused(term):
    with pytest.raises(abduce.Error, match="1,000 brackets and operators"):
        abduce.loads(f"0.5::g. asp {{ p({term}). }}")
    choices = "; ".join(f"p({n} + 1)" for n in range(600))
    assert abduce.loads(f"0.5::g. asp {{ {{ {choices} }}. }}").count("g") == 1


def test_an_asp_block_knows_a_quoted_name_as_a_string():
    text = "0.5::fit('Müller'). 0.4::fit(kane). ok :- fit(X). asp { :- fit(\"Müller\"). }"
    assert explained(text, "ok") == [("fit(kane)",)]


def test_assumptions_that_would_look_alike_get_a_suffix_whatever_their_order():
    for text in ("0.2::a. 0.7::a.", "0.7::a. 0.2::a."):
        found = abduce.loads(text).explain("a")
        assert [(e.assumptions, e.probability) for e in found] == [(("a#1",), 0.7), (("a#2",), 0.2)]
    assert explained("abducible a. 0.2::a.", "a") == [("a",)]


def test_a_prior_for_anyone_is_instantiated_on_demand():
    text = "0.1::ill(_). absent(X) :- ill(X). staff(ann). short :- staff(X), absent(X)."
    assert explained(text, "absent(bob)") == [("ill(bob)",)]
    assert explained(text, "short") == [("ill(ann)",)]
    assert abduce.loads(text).probability("short") == pytest.approx(0.1)


def test_any_atom_reaches_through_rules_with_variables():
    text = "flies(X) :- bird(X). bird(X) :- robin(X)."
    assert explained(text, "flies(tweety)", any_atom=True) == [
        ("bird(tweety)",),
        ("robin(tweety)",),
    ]


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("t(37.5). g :- t(X), X > 37.", True),
        ("t(36.5). g :- t(X), X > 37.", False),
        ("t(4000000000). g :- t(X), X > 2000000000.", True),
        ("t(2000000000). g :- t(X), Y is X * 2, Y > X.", True),
        ("t(0). t(2). u(Y) :- t(X), X != 0, Y is 1 / X. g :- u(0.5).", True),
        ("g :- 7 // 2 =:= 3, 7 mod 2 = 1, 7 / 2 > 3, 2 ** 3 = 8, abs(-2) =< 2.", True),
        ("n(0). n(X + 1) :- n(X), X < 5. g :- n(5), \\+ n(6).", True),
        ("n(1..3). g :- n(3), between(1, 2, X), not n(X + 2).", True),
        ("p(f(a, 1)). g :- p(T), T = f(X, _), X \\= b.", True),
        ("p('7'). g :- p(7).", True),
        ("p(a). p('Zed'). g :- p(X), p(Y), X < Y, X = 'Zed'.", True),
        ("a. g :- (b ; a), not (a, b).", True),
        ("a. g :- a, fail.", False),
        ("n(7). g :- n(X), Y is floor(X / 2), Y < 4, round(2.5) > 2, exp(0) =:= 1.", True),
        ("g :- 1 =\\= floor(1.5).", False),
        ("g :- round(-2.5) < -2, round(12345678901234567891) =:= 12345678901234567891.", True),
        ("at(floor(2)). g :- at(P), P = floor(2), not at(2).", True),
        ("m(a, b). m(b, c). win(X) :- m(X, Y), not win(Y). g :- win(b), not win(a).", True),
        ("n(1..5). odd(X) :- n(X), not odd(X - 1). g :- odd(4).", False),
        ("p(1). q(1). g :- p(X), p(Y), 2 { q(X); q(Y) }.", False),
    ],
)
def test_rule_bodies(text, holds):
    assert explained(text, "g") == [()] * holds


def test_not_reads_the_observations():
    text = "0.3::pump. flow :- pump, not closed."
    assert explained(text, "flow") == [("pump",)]
    assert explained(text, "flow", observed=["closed"]) == []


def test_not_may_read_one_instance_of_a_partly_assumable_predicate():
    assert explained("0.5::p(a). g :- not p(b).", "g") == [()]


def test_keywords_stay_usable_as_names():
    text = "0.5::action. use :- action. prior(next) :- use. tactic :- prior(next). asp. where."
    assert explained(text, "tactic") == [("action",)]


def test_the_short_cut_for_plain_clauses_changes_nothing():
    plain = "0.25::a(1, x). 1e-3::b. 1::c. g :- a(1,x),c.\ng :- b . :- b, c."
    plain += " 0.5::'On-top'('cup-1', 'Ann', 2). 'e-1':-'On-top'('cup-1','Ann',2),b."
    commented = plain.replace("::", "/**/::").replace(":-", "/**/:-")
    assert abduce.loads(plain).clauses() == abduce.loads(commented).clauses()


def test_a_silent_alarm_speaks_against_a_leak():
    kb = abduce.loads("0.3::leak. 0.2::rain. 0.9::alarm :- leak. wet :- leak. wet :- rain.")
    assert kb.explain("wet")[0].assumptions == ("leak",)
    assert kb.explain("wet", ["not alarm"])[0].assumptions == ("rain",)
    assert kb.explain("wet", ["not alarm"], rank="probability")[0].assumptions == ("leak",)


def test_an_assumption_without_a_prior_is_ordered_as_even_odds():
    kb = abduce.loads("0.6::a. abducible b. 0.4::c. g :- a. g :- b. g :- c.")
    assert [(e.assumptions[0], e.probability) for e in kb.explain("g")] == [
        ("a", 0.6),
        ("b", None),
        ("c", 0.4),
    ]
    with pytest.raises(abduce.Error, match="needs a prior for `b`"):
        kb.probability("g")
    assert kb.probability("g", ["not b"]) == pytest.approx(0.76)


def test_eu_is_probability_times_the_utility_of_what_is_entailed():
    kb = abduce.loads("0.2::rain. 0.5::hose. wet :- rain. wet :- hose. mud :- rain.\n"
                      "utility(wet, -3). utility(mud, 13).")  # fmt: skip
    assert [e.eu for e in kb.explain("wet")] == pytest.approx([-1.5, 2])
    assert kb.explain("wet", rank="eu", top=1)[0].assumptions == ("rain",)


def test_evidence_too_unlikely_for_a_float_still_conditions():
    symptoms = "".join(f"0.01::s{n} :- ill. 0.01::s{n} :- well. " for n in range(200))
    kb = abduce.loads(f"0.3::ill; 0.7::well. {symptoms}")
    assert kb.probability("ill", [f"s{n}" for n in range(200)]) == pytest.approx(0.3)


def test_a_conflict_is_minimal_and_names_its_lines():
    kb = abduce.loads("sunny.\nwarm.\nwet :- rain.\n:- wet, sunny.\n:- wet, frost.")
    with pytest.raises(abduce.Conflict) as caught:
        kb.explain("warm", ["rain", "not frost"])
    assert caught.value.members == ("observed rain", "<text>:1: sunny.", "<text>:4: :- wet, sunny.")
    assert [e.assumptions for e in kb.explain("wet", ["rain"], tolerant=True)] == [()]


def test_a_proof_cites_the_authors_rules():
    (proof,) = abduce.loads(NETWORK).explain("reach(a, c)")[1].proof
    assert (proof.rule, proof.line) == ("reach(X, Z) :- up(X, Y), reach(Y, Z).", 5)
    assert [(p.atom, p.status, p.line) for p in proof.premises] == [
        ("up(a, b)", "assumed", 3),
        ("reach(b, c)", "derived", 4),
    ]


def test_the_best_of_billions_come_without_the_rest():
    kb = abduce.loads(pairs(40))
    best = kb.explain("goal", top=5)
    assert best.complete
    assert len(set(best)) == 5
    assert list(islice(kb.stream("goal"), 5)) == list(best)
    assert kb.count("goal") == 2**40


@pytest.mark.parametrize("backend", ["generator", "asp"])
def test_a_budget_cuts_the_answer_short_and_says_so(backend):
    found = abduce.loads(pairs(12)).explain("goal", backend=backend, budget=abduce.Budget(size=500))
    assert not found.complete
    assert 0 < len(found) <= 501
    assert all(len(e.assumptions) == 12 for e in found)


def test_a_count_that_is_cut_short_is_an_error():
    votes = "; ".join(f"f{n}" for n in range(20))
    kb = abduce.loads("".join(f"0.1::f{n}. " for n in range(20)) + f"g :- 10 {{ {votes} }}.")
    assert kb.count("g") == 184_756
    with pytest.raises(abduce.CutShort, match="size budget"):
        abduce.loads(tangle(0)).count("goal", budget=abduce.Budget(size=100))
    assert not kb.explain("g", budget=abduce.Budget(seconds=1e-9)).complete


def test_answers_are_remembered(monkeypatch):
    kb = abduce.loads(NETWORK)
    every = kb.explain("reach(a, c)")
    monkeypatch.setattr(reasoner, "Search", None)
    assert kb.explain("reach(a,c)", top=1)[0] == every[0]


def test_a_long_chain_overflows_no_stack():
    kb = abduce.loads("p0. " + "".join(f"1::a{n}. p{n + 1} :- p{n}, a{n}. " for n in range(3000)))
    (only,) = kb.explain("p3000")
    assert len(only.assumptions) == 3000
    assert only.proof[0].atom == "p3000"
    assert kb.probability("p3000") == 1


def test_errors_survive_pickling():
    with pytest.raises(abduce.Error) as caught:
        abduce.loads("a :- .")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_heads_with_sums_of_their_own_still_exclude_each_other():
    kb = abduce.loads("""
        n(1).  0.5::p(X + 1); 0.5::p(X - 1) :- n(X).
        both :- p(0), p(2).  one :- p(0) ; p(2).
    """)
    assert (kb.count("both"), kb.probability("one")) == (0, 1)


def test_a_thousand_heads_exclude_each_other():
    kb = abduce.loads("; ".join(f"0.001::v({n})" for n in range(1000)) + ". g :- v(3), v(900).")
    assert kb.count("g") == 0
    assert kb.probability("v(900)") == pytest.approx(0.001)


def test_a_rule_for_false_is_a_constraint():
    assert explained("0.5::a. 0.5::b. false :- a, b. g :- a, b.", "g") == []


def test_a_chain_of_choices_has_a_small_diagram():
    kb = abduce.loads("""
        day(1..60).  0.5::sky(0, rain); 0.5::sky(0, sun).
        0.6::sky(D, rain); 0.4::sky(D, sun) :- day(D), sky(D - 1, rain).
        0.2::sky(D, rain); 0.8::sky(D, sun) :- day(D), sky(D - 1, sun).
    """)
    assert kb.probability("sky(60, rain)", budget=abduce.Budget(size=20_000)) == pytest.approx(
        1 / 3
    )


def test_observations_that_nothing_could_cause_leave_the_posteriors_alone():
    kb = abduce.loads("""
        0.3::leak. 0.2::rain. wet :- leak. wet :- rain. 0.9::alarm :- leak.
        dark :- power_cut.  :- night, noon.
    """)
    assert kb.posteriors("wet", ["not alarm", "dark", "night"]) == kb.posteriors(
        "wet", ["not alarm"]
    )


def test_demand_bounds_a_sum_over_a_prior_for_anyone():
    text = "0.9::works(_). twice(T) :- works(T), works(T + 1)."
    assert explained(text, "twice(3)") == [("works(3)", "works(4)")]


def test_what_only_a_block_reads_can_be_observed():
    text = '0.5::a(bob). g :- a(X). asp { :- a("bob"), night. }'
    assert (explained(text, "g"), explained(text, "g", observed=["night"])) == ([("a(bob)",)], [])


def test_a_remembered_answer_does_not_keep_a_smaller_budget(monkeypatch):
    kb = abduce.loads(tangle(0))
    assert len(kb.explain("s0", budget=abduce.Budget(size=100))) == 5
    monkeypatch.setattr(reasoner, "Search", None)
    with pytest.raises(TypeError):
        kb.explain("s0")


@pytest.mark.parametrize(
    "block",
    [
        ":- 3 { f(X) }.",
        ":- #sum { X: f(X); -2, two: f(1), f(2) } != 4.",
        "on(1) :- f(1). on(X + 1) :- on(X), f(X + 1). on(X - 1) :- on(X), X > 1. :- not on(3).",
        "1 { pick(X) : f(X) } 1. :- pick(X), X < 4.",
        "x :- not y, f(1). y :- not x. :- y, f(2).",
        "x :- not x, f(1).",
        ":- #max { X: f(X) } > 3, not f(1).",
    ],
)
def test_probability_counts_the_worlds_that_a_block_allows(block):
    allowed = []
    for world in subsets(range(1, 6)):
        control = clingo.Control(["--warn=none"])
        control.add("base", [], block + "".join(f" f({n})." for n in world))
        control.ground([("base", [])])
        allowed += [world] * control.solve().satisfiable
    kb = abduce.loads(f"0.3::f(1..5). asp {{ {block} }}")
    weights = [(2 in world, 0.3 ** len(world) * 0.7 ** (5 - len(world))) for world in allowed]
    wanted = sum(weight for has, weight in weights if has) / sum(weight for _, weight in weights)
    assert kb.probability("f(2)") == pytest.approx(wanted)


def test_a_block_that_counts_needs_no_list_of_what_it_allows():
    kb = abduce.loads("0.5::f(1..60). asp { :- not 20 { f(X) } 20. }")
    assert kb.probability("f(1)", budget=abduce.Budget(size=100_000)) == pytest.approx(1 / 3)


def test_deep_diagrams_overflow_no_stack():
    steps = "".join(f"0.5::a{n + 1}. pair :- a{n}, a{n + 1}. " for n in range(1200))
    kb = abduce.loads(f"0.5::a0. ends :- a0, a1200. {steps}")
    assert kb.count(["pair", "ends"]) == 1198
    golden = (1 + 5**0.5) / 2  # Fibonacci numbers count the rows that have no pair.
    assert kb.probability("ends", ["not pair"]) == pytest.approx(golden**-4)


def test_a_network_is_weighed_without_unrolling_its_cycles():
    links = [(n, n + step) for n in range(40) for step in (1, 2)]
    kb = abduce.loads(
        "".join(f"0.5::up({a}, {b}). " for a, b in links)
        + "at(0). at(Y) :- at(X), up(X, Y). at(X) :- at(Y), up(X, Y)."
    )
    budget = abduce.Budget(size=50_000)
    assert 0 < kb.probability("at(40)", budget=budget) < kb.probability("at(4)", budget=budget)
    assert kb.count("at(40)", budget=budget) > 10**9


def test_a_rare_event_keeps_its_digits():
    kb = abduce.loads("1e-30::a. 1e-25::b. 0.5::c. g :- a. g :- b, c.")
    assert kb.probability("g") == pytest.approx(1e-30 + 0.5e-25, rel=1e-12, abs=0)
    assert kb.posteriors("g")["a"] == pytest.approx(1e-30 / (1e-30 + 0.5e-25), rel=1e-12, abs=0)


def test_the_best_by_posterior_stop_among_billions_of_ties():
    found = abduce.loads(pairs(40)).explain("goal", ["not a0"], top=3)
    assert found.complete
    assert all("b0" in e.assumptions for e in found)


def test_a_coin_toss_is_no_check_and_a_cost_counts():
    text = """
        0.1::fuse. 0.1::bulb. 0.5::coin. dark :- fuse. dark :- bulb.
        radio_off :- fuse.  0.6::smell :- fuse.  lucky :- coin, dark.
    """
    found = [check.atom for check in abduce.loads(text).checks("dark")]
    assert found == ["bulb", "fuse", "radio_off", "smell"]
    priced = abduce.loads(text + "observable(smell). observable(fuse, 10).").checks("dark")
    assert [(check.atom, check.cost) for check in priced] == [("smell", 1), ("fuse", 10)]
    assert not abduce.loads(text).checks("dark", ["not radio_off"])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("n(0). n(X + 1) :- n(X). s(3) :- n(3).", {}),
        ("s(T) :- t(T), s(T - 1).", {"any_atom": True}),
    ],
)
def test_a_rule_that_steps_for_ever_is_refused_before_it_runs(text, options):
    with pytest.raises(abduce.CutShort, match="would ground for ever"):
        abduce.loads(text).explain("s(3)", **options)


def test_a_rule_that_would_step_for_ever_is_harmless_if_it_never_fires():
    assert explained("n(X + 1) :- n(X). g :- n(3). g.", "g") == [()]


def answers(kb, seed):
    rng = Random(seed)
    observed = [f"not f{rng.randrange(30)}"]
    best = [(e.assumptions, round(e.posterior, 12)) for e in kb.explain("goal", observed, top=2)]
    return best, kb.count("goal", observed), round(kb.probability("goal", observed), 12)


def test_threads_can_share_a_knowledge_base_and_a_used_one_pickles():
    seeds = [0, 1, 0, 2, 1, 0]
    wanted = {seed: answers(abduce.loads(tangle(1)), seed) for seed in {*seeds}}
    kb = abduce.loads(tangle(1))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(partial(answers, kb), seeds)) == [wanted[seed] for seed in seeds]
    assert answers(pickle.loads(pickle.dumps(kb)), 2) == wanted[2]
    (best,) = kb.explain("goal", top=1)
    assert best.posterior == pickle.loads(pickle.dumps(best)).posterior
