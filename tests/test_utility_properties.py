"""Plan utility against playing the plan out in every world."""

import math
import random
from collections import Counter
from dataclasses import dataclass
from itertools import product

import pytest

import abduce

STATES = ["s0", "s1", "s2"]
DERIVED = ["r0", "r1"]
OUTCOMES = {"s2": 7, "o0": 50, "o1": -20}


@dataclass
class Act:
    requires: list  # (state, whether it must hold)
    succeeds: float
    effects: list  # (state, whether it begins, probability)

    def text(self):
        lines = [f"requires {'not ' * (not holds)}{state}." for state, holds in self.requires]
        lines += [f"effect {p}::{'not ' * (not on)}{state}." for state, on, p in self.effects]
        return " ".join(lines)


@dataclass
class Case:
    priors: dict
    rules: list
    actions: dict
    steps: list
    finale: Act  # the tactic's own effects
    done: int  # how many steps have happened; only the last of them is reported
    doing: bool
    outside: list  # done first, and not steps of the plan
    observed: dict

    def text(self):
        lines = [f"{p}::{state}." for state, p in self.priors.items()]
        lines += [f"{head} :- {', '.join(body)}." for head, body in self.rules]
        lines += [
            f"action {n} {{ {a.text()} succeeds {a.succeeds}. }}" for n, a in self.actions.items()
        ]
        lines.append(f"tactic t {{ {'. '.join(self.steps)}. {self.finale.text()} }}")
        lines += [f"utility({state}, {OUTCOMES.get(state, 0)})." for state in (*STATES, *OUTCOMES)]
        return "\n".join(lines)


def random_case(rng):
    def chance():
        return rng.choice([0.3, 0.6, 0.8, 1, 1])

    def effects(most):
        changed = rng.sample([*STATES, "o0", "o1"], rng.randint(0, most))
        return [(state, state not in STATES or rng.random() < 0.6, chance()) for state in changed]

    def action():
        needs = rng.sample(STATES + DERIVED, rng.choice([0, 1, 1, 2]))
        return Act([(s, s in DERIVED or rng.random() < 0.85) for s in needs], chance(), effects(2))

    actions = {f"a{n}": action() for n in range(4)}
    steps = rng.sample(sorted(actions), rng.randint(1, 3))
    done = rng.choice([0, 0, *range(len(steps) + 1)])
    rules = [("r0", rng.sample(STATES, 2)), ("r1", ["r0"]), ("r1", [rng.choice(STATES)])]
    return Case(
        {state: rng.choice([0.2, 0.7]) for state in STATES if rng.random() < 0.8},
        rules,
        actions,
        steps,
        Act([], 1, effects(1)),
        done,
        done < len(steps) and rng.random() < 0.3,
        [name for name in actions if name not in steps and rng.random() < 0.3],
        {state: rng.random() < 0.5 for state in STATES if rng.random() < 0.2},
    )


def play(case, coin):
    """Which steps happen in one world, and which outcomes. `coin` decides each named chance."""
    value = {state: coin(state, prior) for state, prior in case.priors.items()}
    by_prior, certain, brought, happened = set(value), set(), {}, []

    def holds(state):
        return value.get(state) or any(
            all(map(holds, b)) for head, b in case.rules if head == state
        )

    def know(state, truth):
        value[state] = truth
        by_prior.discard(state)
        (certain.add if truth else certain.discard)(state)
        if state in brought:
            brought[state] = truth

    def affect(name, act, happens, past):
        for state, begins, p in sorted(act.effects, key=lambda effect: effect[1]):
            comes = happens and coin((name, state), p)
            if begins:
                value[state] = comes or (value.get(state) and state not in by_prior)
                by_prior.discard(state)
                if name not in case.outside:
                    brought[state] = brought.get(state) or comes
            else:
                value[state] = value.get(state) and not comes
                certain.difference_update([state] * past)

    for name in case.outside + case.steps[: case.done]:
        for state, truth in case.actions[name].requires:
            know(state, truth)
        affect(name, case.actions[name], True, past=True)
    if finished := case.done == len(case.steps):
        affect("finale", case.finale, True, past=True)
    for state, truth in case.observed.items():
        know(state, truth)
    so_far = True
    for n, name in enumerate(case.steps[case.done :]):
        act = case.actions[name]
        for state, truth in act.requires if case.doing and n == 0 else ():
            know(state, truth)
        ready = all(bool(holds(state)) == truth for state, truth in act.requires)
        so_far = so_far and ready and coin(name, act.succeeds)
        happened.append(so_far)
        affect(name, act, so_far, past=False)
    if not finished:
        affect("finale", case.finale, so_far, past=False)
    return happened, {state: comes or state in certain for state, comes in brought.items()}


def over_all_worlds(case):
    chances = dict(case.priors)
    for name, act in (*case.actions.items(), ("finale", case.finale)):
        if name in (*case.steps, *case.outside, "finale"):
            chances |= {name: act.succeeds, **{(name, state): p for state, _, p in act.effects}}
    chances = {name: p for name, p in chances.items() if p < 1}
    steps, outcomes = Counter(), Counter()
    for values in product([True, False], repeat=len(chances)):
        world = dict(zip(chances, values, strict=True))
        weight = math.prod(p if world[name] else 1 - p for name, p in chances.items())
        happened, brought = play(case, lambda name, p, world=world: world.get(name, True))
        steps.update({n: weight * bool(happens) for n, happens in enumerate(happened)})
        outcomes.update({state: weight * bool(comes) for state, comes in brought.items()})
    return [1] * case.done + [steps[n] for n in range(len(case.steps) - case.done)], dict(outcomes)


@pytest.mark.parametrize("seed", range(4))
def test_utility_is_a_sum_over_all_worlds(seed):
    rng = random.Random(seed)
    paying = 0
    for _ in range(150):
        case = random_case(rng)
        done, doing = case.steps[: case.done], case.steps[case.done :][: case.doing]
        observed = [f"{'not ' * (not truth)}{state}" for state, truth in case.observed.items()]
        evidence = {"done": case.outside + done[-1:], "doing": doing, "observed": observed}
        (plan,) = abduce.loads(case.text()).evaluate(**evidence)
        steps, outcomes = over_all_worlds(case)
        context = f"{case.text()}\n% {evidence}"
        assert [step.probability for step in plan.steps] == pytest.approx(steps), context
        assert plan.outcomes == pytest.approx(outcomes), context
        eu = sum(p * OUTCOMES.get(state, 0) for state, p in outcomes.items())
        assert plan.eu == pytest.approx(eu), context
        paying += bool(eu)
    assert paying >= 50
