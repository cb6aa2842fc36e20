"""Tactics as goals, and what their plans are worth."""

from itertools import permutations

import pytest

import abduce

ACTIONS = "action a. action b. action c. action pass(P, Q). action run(P).\n"
DELIVERY = """
0.5::road_clear.
action drive { requires road_clear. succeeds 0.8. effect 0.9::at_door. }
action ring { requires at_door. succeeds 0.5. effect 0.6::delivered. effect 0.1::complaint. }
action post { succeeds 0.9. effect 0.15::delivered. }
tactic by_hand { drive. ring. }
tactic by_mail { post. }
utility(delivered, 10).  utility(complaint, -20).
"""


def plans(text, goal="t", observed=(), **options):
    found = abduce.loads(ACTIONS + text).explain(goal, observed, **options)
    return {" ".join(step.action for step in e.plan.steps): e for e in found}


@pytest.mark.parametrize(
    ("evidence", "ring"),
    [
        ({}, 0.5 * 0.8 * 0.9 * 0.5),
        ({"observed": ["not road_clear"]}, 0),
        ({"doing": ["drive"]}, 0.8 * 0.9 * 0.5),
        ({"done": ["drive"]}, 0.9 * 0.5),
        ({"doing": ["ring"]}, 0.5),
        ({"done": ["drive"], "observed": ["at_door"]}, 0.5),
    ],
)
def test_evidence_changes_a_plans_worth(evidence, ring):
    found = abduce.loads(DELIVERY).evaluate(**evidence)
    assert [plan.eu for plan in found] == sorted((plan.eu for plan in found), reverse=True)
    plan = next(plan for plan in found if plan.tactic == "by_hand")
    assert plan.steps[1].probability == pytest.approx(ring)
    assert plan.outcomes == pytest.approx({"delivered": 0.6 * ring, "complaint": 0.1 * ring})
    assert [step.eu for step in plan.steps] == pytest.approx([0, 4 * ring])
    assert plan.eu == pytest.approx(4 * ring)


def test_a_plan_shows_the_chance_of_each_state_it_needs():
    plan = next(p for p in abduce.loads(DELIVERY).evaluate() if p.tactic == "by_hand")
    assert plan.states == pytest.approx({"road_clear": 0.5, "at_door": 0.9})


def test_an_effect_to_come_lets_rules_derive_what_was_observed_false():
    kb = abduce.loads("""
        safe :- locked.  0.5::guarded.  safe :- guarded.
        action lock { effect 0.8::locked. }
        action leave { requires safe. effect out. }
        tactic go { lock. leave. }  utility(out, 10).
    """)
    assert kb.evaluate(observed=["not safe"])[0].eu == pytest.approx(8)


def test_an_action_can_end_a_fact():
    kb = abduce.loads("""
        shut.  :- shut, ajar.
        action open { requires shut. effect not shut. effect ajar. }
        action knock { requires shut. effect heard. }
        tactic visit { knock. }  utility(heard, 1).
    """)
    assert kb.evaluate()[0].eu == 1
    assert kb.evaluate(done=["open"], observed=["ajar"])[0].eu == 0
    with pytest.raises(abduce.Conflict):
        kb.evaluate(observed=["ajar"])


@pytest.mark.parametrize("backend", ["generator", "asp"])
@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("tactic t { a. optional b. }", {"a": 0.5, "a b": 0.5}),
        ("tactic t { weight 3. a. } tactic t { b. }", {"a": 0.75, "b": 0.25}),
        ("tactic t { either { a. } or { weight 4. b. c. } a. }", {"a a": 0.2, "b c a": 0.8}),
        ("tactic t { repeat 1..2 { a. b. } }", {"a b": 0.5, "a b a b": 0.5}),
        ("phase p { a. } phase p { } tactic t { p. b. }", {"a b": 0.5, "b": 0.5}),
        ("tactic u { a. } tactic t { u. repeat 2 u. }", {"a a a": 1}),
    ],
)
def test_a_tactics_explanations_are_its_plans(text, shares, backend):
    found = plans(text, backend=backend)
    assert {steps: e.probability for steps, e in found.items()} == pytest.approx(shares)
    for one, other in permutations(found.values(), 2):
        assert not set(one.assumptions) <= set(other.assumptions)


@pytest.mark.parametrize("text", ["tactic t { repeat 0.. a. b. }", "tactic t { a. optional t. }"])
def test_what_has_no_end_unfolds_to_the_depth_and_says_so(text):
    kb = abduce.loads(ACTIONS + text)
    assert (len(kb.explain("t")), kb.explain("t").complete) == (5, False)
    assert len(kb.evaluate(budget=abduce.Budget(depth=2))) == 3
    assert kb.explain("t", ["a"] * 9)[0].plan.steps[8].status == "observed"


def test_observed_actions_bind_roles_and_an_unbound_role_stays_a_placeholder():
    text = "tactic t(A, B, C) { roles A, B, C. pass(A, B). run(C). pass(B, C). }"
    (only,) = plans(text, "t(A, B, C)", ["pass(7, 'Zoë')"]).values()
    assert only.assumptions == ("run(C)", "pass('Zoë', C)")
    assert (only.plan.args, only.plan.head) == (("7", "Zoë", None), "t(7, 'Zoë', C)")
    (only,) = plans(text, "t", ["pass(9, 4)", "pass(7, 9)"]).values()
    assert (only.plan.args, only.assumptions) == (("7", "9", "4"), ("run(4)",))
    assert plans(text, "t(7, 7, C)") == {}


def test_only_roles_must_differ():
    free = plans("tactic t(A, B) { pass(A, B). }", "t", ["pass(7, 7)"])
    cast = plans("tactic t(A, B) { roles A, B. pass(A, B). }", "t", ["pass(7, 7)"])
    assert (list(free), list(cast)) == (["pass(7, 7)"], ["pass(A, B)"])


def test_a_variable_used_only_in_a_repeat_is_fresh_each_round():
    found = plans("tactic t(A) { repeat 2 pass(A, B). }", "t(1)", ["pass(1, 2)"])
    assert list(found) == ["pass(1, 2) pass(1, B)"]


def test_observations_prune_plans_and_settle_choices():
    found = plans("tactic t { either { a. b. } or { c. } }", observed=["a"])
    assert {steps: e.assumptions for steps, e in found.items()} == {"a b": ("b",)}


def test_observations_find_their_plan_among_millions():
    text = "phase p { a. } phase p { b. } tactic t { repeat 24 p. } tactic t { weight 1e-9. c. }"
    assert list(plans(text, observed=["c"])) == ["c"]


def test_facts_and_constraints_rule_plans_out():
    text = "fast(7). tactic t(A) { run(A). where fast(A). }"
    assert plans(text, "t(9)") == {}
    assert plans(text, "t(7)")["run(7)"].conditions == ()
    assert plans(text, "t(A)")["run(A)"].conditions == ("where fast(A).",)
    assert list(plans(":- a, b. tactic t { a. optional b. }")) == ["a"]


def test_plans_come_by_falling_eu_unless_ranked_otherwise():
    text = "tactic t { weight 9. a. } tactic t { b. effect 0.5::won. } utility(won, 4)."
    assert [(steps, e.eu) for steps, e in plans(text).items()] == [("b", 2), ("a", 0)]
    assert list(plans(text, rank="probability")) == ["a", "b"]


def test_clauses_and_primes_are_listed():
    kb = abduce.loads(DELIVERY + "0.1::x. y :- x. z :- x, y.")
    assert "z :- x, y." in kb.clauses()
    assert "z :- x." in kb.clauses(primes=True)
    assert "by_hand :- drive@by_hand.1, ring@by_hand.2." in kb.clauses()
    assert "ring :- at_door, #succeeds(ring)." in kb.clauses()


def test_an_action_observed_not_to_happen_rules_its_plans_out():
    assert list(plans("tactic t { either { a. } or { b. } }", observed=["not a"])) == ["b"]
    with pytest.raises(abduce.Conflict):
        abduce.load("soccer").explain("one_two", ["pass(7, 9)", "not pass(7, 9)"])


def test_ending_one_state_excuses_no_other_conflict():
    kb = abduce.loads("action a { effect not z. } z. 0.5::x. 0.5::y. :- x, y. tactic t { a. }")
    with pytest.raises(abduce.Conflict):
        kb.evaluate(done=["a"], observed=["x", "y"])


def test_observed_actions_keep_their_order_where_they_can():
    found = plans("tactic t { a. b. a. }", observed=["b", "a"])["a b a"]
    assert [step.status for step in found.plan.steps] == ["assumed", "observed", "observed"]
    (plan,) = abduce.loads(ACTIONS + "tactic t { a. b. a. }").evaluate(done=["b"], doing=["a"])
    assert [step.status for step in plan.steps] == ["assumed", "observed", "doing"]


def test_an_observation_that_no_step_takes_is_reported():
    (only,) = plans("tactic t { a. b. }", observed=["a", "run(7)"]).values()
    assert (only.assumptions, only.unused) == (("b",), ("run(7)",))


def test_a_long_trace_finds_its_own_plan_in_a_repeat_of_alternatives():
    trace = list("abbabaaabb")
    found = plans("tactic t { repeat 1.. either { a. } or { b. } c. }", observed=trace)
    assert next(iter(found)) == " ".join([*trace, "c"])


def test_somebody_unknown_leaves_the_role_its_name():
    assert list(plans("tactic t(A) { run(A). run(A). }", "t", ["run(_)"])) == ["run(A) run(A)"]


@pytest.mark.parametrize(
    ("states", "observed"),
    [("0.3::x; 0.5::y.", ["y"]), ("0.3::x; 0.5::y.", []), ("0.5::x. 0.5::y. :- x, y.", [])],
)
def test_a_plans_states_obey_the_constraints_as_probability_does(states, observed):
    kb = abduce.loads(states + " action a { requires x. } tactic t { a. }")
    (plan,) = kb.evaluate(observed=observed)
    assert plan.steps[0].probability == pytest.approx(kb.probability("x", observed))


def test_rules_and_requirements_can_read_an_action_that_has_happened():
    kb = abduce.loads("""
        action wash { succeeds 0.5. }  clean :- wash.
        action eat { requires clean, wash. effect fed. }
        tactic meal { wash. eat. }  utility(fed, 8).
    """)
    assert (kb.evaluate()[0].eu, kb.evaluate(done=["wash"])[0].eu) == (4, 8)


def test_only_constraints_that_bear_on_a_plan_are_weighed():
    trios = ((n, (n * 37 + 1) % 200, n * 11 % 200) for n in range(200))
    clashes = "".join(f"0.1::f{a}. :- f{a}, f{b}, f{c}. " for a, b, c in trios)
    kb = abduce.loads(f"""{clashes}
        0.5::s. 0.5::u. :- s, u.  :- x, y.
        action a {{ effect x. effect y. }}  action b {{ requires s. }}  tactic t {{ b. }}
    """)
    (plan,) = kb.evaluate(done=["a"], budget=abduce.Budget(size=10_000))
    assert plan.steps[0].probability == pytest.approx(1 / 3)
