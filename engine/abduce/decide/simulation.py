"""What a policy earns, when states and observations are drawn from a model."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abduce.decide.lookahead import advanced, draw
from abduce.decide.model import Array, Mask, Model, check_count, check_kind, check_size, revised
from abduce.decide.policies import Policy
from abduce.decide.threads import one_thread
from abduce.errors import Error

MOST_STEPS = 10_000_000  # over all runs


class Estimate(NamedTuple):
    mean: float
    error: float  # the standard error


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    rewards: Array  # by run and step
    ended: Mask  # the steps that ended a dialog
    discount: float

    def __repr__(self) -> str:
        runs, (mean, error) = len(self.rewards), self.value
        return f"<Simulation: {runs:,} runs, value {mean:.4g} ± {error:.2g}>"

    @property
    def value(self) -> Estimate:
        """The discounted sum of a run's rewards."""
        return estimate(self.rewards @ self.discount ** np.arange(self.rewards.shape[1]))

    @property
    def per_step(self) -> Estimate:
        return estimate(self.rewards.mean(1))

    @property
    def per_dialog(self) -> Estimate | None:
        """All the reward, over the number of dialogs that ended. None if none did."""
        totals, dialogs = self.rewards.sum(1), self.ended.sum(1)
        if not dialogs.any():
            return None
        mean = float(totals.sum() / dialogs.sum())
        return Estimate(mean, estimate((totals - mean * dialogs) / dialogs.mean()).error)


def estimate(samples: Array) -> Estimate:
    return Estimate(float(samples.mean()), float(samples.std(ddof=1)) / math.sqrt(len(samples)))


@one_thread
def simulate(
    policy: Policy,
    world: Model | None = None,
    *,
    runs: int = 200,
    steps: int | None = None,
    seed: int = 0,
    forgetful: bool = False,
) -> Simulation:
    """Run the policy in its own model, or in a `world` with the same names and other numbers.

    A `forgetful` agent takes each observation at face value, and keeps no belief from before it.
    """
    check_fit(policy, world)
    model, world = policy.model, world or policy.model
    if steps is None:
        steps = policy.horizon or min(model.steps_until(0.001), 10_000)
    check_count(steps, "the steps", 1, policy.horizon or MOST_STEPS // 2)
    check_count(runs, "the runs", 2, MOST_STEPS // steps)
    check_count(seed, "the seed", 0, 2**63)
    check_size(runs * max(model.sights.shape[1:]), None)
    random = np.random.default_rng(seed)
    payments = np.broadcast_to(world.rewards, (*world.moves.shape, len(world.observations)))
    final = np.isin(world.states, world.ends)
    rewards, ended = np.empty((runs, steps)), np.empty((runs, steps), bool)
    beliefs = np.tile(model.start, (runs, 1))
    states = draw(np.tile(world.start, (runs, 1)), random)
    for step in range(steps):
        actions = policy.choices(beliefs, step)
        before, states = states, draw(world.moves[actions, states], random)
        seen = draw(world.sights[actions, states], random)
        rewards[:, step] = payments[actions, before, states, seen]
        ended[:, step] = final[states] & ~final[before]
        predicted = np.ones_like(beliefs) if forgetful else advanced(model, beliefs, actions)
        beliefs = revised(predicted, model.likelihoods[actions, seen])
    return Simulation(rewards, ended, world.discount)


def check_fit(policy: Policy, model: Model | None) -> None:
    check_kind(policy, Policy, "solve")
    check_kind(model := model or policy.model, Model, "load_model")
    for field in ("states", "actions", "observations"):
        if getattr(policy.model, field) != getattr(model, field):
            raise Error(f"the policy is for a model with other {field}", hint="solve this one")
