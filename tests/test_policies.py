"""Beliefs, the four policies, and simulation."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from abduce import CutShort, Error
from abduce.decide import METHODS, Model, entropy, load_model, read_pomdp, simulate, solve
from pomdps import DOORS, exact, random_model


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "doors.pomdp"
    path.write_text(DOORS)
    return read_pomdp(path)


def test_an_observation_counts_as_much_as_the_recogniser_trusts_it(doors):
    def left(*heard):
        return doors.update(doors.start, "listen", *heard)[0]

    assert [left("roar-left", c) for c in (1, 0.5, 0)] == pytest.approx([0.85, 0.675, 0.5])
    assert left({"roar-left": 0.7, "roar-right": 0.2}) == pytest.approx(0.675)
    assert entropy([[0.5, 0.5], [1, 0]]).tolist() == [1, 0]


def test_an_impossible_observation_decides_alone_or_is_ignored():
    sights = [[[1, 0, 0], [0, 1, 0]]]
    model = Model(
        ("a", "b"), ("stay",), ("a", "b", "never"), [np.eye(2)], sights, [[0, 0]], 0.9, [1, 0]
    )
    assert model.update({"a": 1}, "stay", "b").tolist() == [0, 1]
    assert model.update([0.25, 0.75], "stay", "never").tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m: m.update([1, 0, 0], "listen", "roar-left"), "each of 2 states"),
        (lambda m: m.update([1, 1], "listen", "roar-left"), "add up to 1"),
        (lambda m: m.update([np.nan, 1], "listen", "roar-left"), "add up to 1"),
        (lambda m: m.update(m.start, "lisen", "roar-left"), "did you mean `listen`"),
        (lambda m: m.update(m.start, "listen", "roar-left", 85), "from 0 to 1"),
        (lambda m: m.update(m.start, "listen", {"roar-left": 1, "roar-right": 1}), "more than 1"),
        (lambda m: solve(m, "pointbased"), "did you mean `point-based`"),
        (lambda m: solve(m, seconds=0), "above 0"),
        (lambda m: solve(m, horizon=10**9), "from 1 to 1,000"),
        (lambda m: solve(random_model(0, discount=1)), "needs a horizon"),
        (lambda m: solve(m, "mdp", horizon=2).action(m.start, 2), "from 0 to 1"),
        (lambda m: simulate(solve(m, "mdp"), random_model(0)), "other states"),
        (lambda m: simulate(solve(m, "mdp"), runs=10**9), "the runs"),
    ],
)
def test_bad_arguments_are_named(doors, call, words):
    with pytest.raises(Error, match=words):
        call(doors)


@pytest.mark.parametrize("seed", range(12))
def test_with_a_horizon_the_bounds_meet_at_the_exact_value(seed):
    model = random_model(seed, discount=1)
    policy, value = solve(model, horizon=4, seconds=60), exact(model, 4)
    assert policy.complete
    assert policy.bounds[0] - 1e-9 <= value <= policy.bounds[1] + 1e-9
    assert exact(model, 4, policy) == pytest.approx(value, rel=2e-4)
    assert all(exact(model, 4, solve(model, m, horizon=4)) <= value + 1e-9 for m in METHODS[:3])


@pytest.mark.parametrize("seed", range(8))
def test_the_bounds_hold_whenever_the_search_stops(seed):
    model = random_model(seed, discount=0.3)
    value, tail = exact(model, 6), 0.3**6 / 0.7 * abs(model.payoffs).max()
    for seconds in (1e-6, 0.1):
        lower, upper = solve(model, seconds=seconds).bounds
        assert lower - tail <= value <= upper + tail


def test_the_doors_are_worth_what_is_known(doors):
    policy = solve(doors, seconds=60)
    assert policy.bounds == pytest.approx((19.3714, 19.3714), rel=2e-4)
    assert [policy.action([p, 1 - p]) for p in (0.5, 0.85, 0.97)] == [
        "listen",
        "listen",
        "open-right",
    ]
    mean, error = simulate(policy, runs=500).value
    assert abs(mean - 19.37) < 3 * error


def test_only_the_plain_mdp_never_listens(doors):
    actions = [solve(doors, method).action([0.6, 0.4]) for method in METHODS[:3]]
    assert actions == ["open-right", "listen", "listen"]


def test_running_out_of_time_is_said(doors):
    assert not solve(doors, seconds=1e-6).complete
    with pytest.raises(CutShort):
        solve(doors, "amdp", seconds=1e-9)


def test_states_that_beliefs_rule_out_change_nothing(doors):
    """Large models take a path that skips them."""
    spare = 80
    moves = np.tile(np.eye(2 + spare), (3, 1, 1))
    moves[:, :2, :2] = doors.moves
    padded = Model(
        (*doors.states, *(f"s{n}" for n in range(spare))),
        doors.actions,
        doors.observations,
        moves,
        np.pad(doors.sights, ((0, 0), (0, spare), (0, 0)), "edge"),
        np.pad(doors.payoffs, ((0, 0), (0, spare))),
        1.0,
        np.pad(doors.start, (0, spare)),
    )
    assert solve(padded, horizon=4, seconds=60).bounds[0] == pytest.approx(exact(padded, 4))


def test_the_augmented_mdp_earns_three_times_the_plain_one_in_a_noisy_dialog():
    model = load_model("dialog", error=0.2)
    plain, augmented = (simulate(solve(model, m, seconds=60)).per_dialog for m in ("mdp", "amdp"))
    assert augmented.mean > max(3 * plain.mean, 70)


def test_a_seed_fixes_a_simulation_and_its_errors_are_honest():
    policy = solve(load_model("dialog.basics"), "mdp")
    found = [simulate(policy, runs=30, steps=30, seed=seed).per_dialog for seed in [0, *range(40)]]
    means, errors = np.transpose(found[1:])
    assert found[0] == found[1]
    assert means.std() == pytest.approx(errors.mean(), rel=0.3)


def test_the_callers_threads_are_left_as_they_were(doors):
    with threadpool_limits(2):
        before = threadpool_info()
        simulate(solve(doors, "qmdp"), runs=2)
        assert threadpool_info() == before


def test_the_bounds_hold_when_there_are_too_many_branches_to_look_into():
    model = random_model(2, actions=40, observations=20, discount=1)
    lower, upper = solve(model, horizon=2, seconds=0.2).bounds
    joint = np.einsum("s,ast,atz->azt", model.start, model.moves, model.sights)
    value = (model.payoffs @ model.start + (joint @ model.payoffs.T).max(2).sum(1)).max()
    assert model.fanout.sum() > 600
    assert lower - 1e-9 <= value <= upper + 1e-9
