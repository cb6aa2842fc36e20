"""The plain MDP: what each action is worth if the state can be seen from then on."""

from __future__ import annotations

import numpy as np

from abduce.decide.lookahead import stages
from abduce.decide.model import Array, Model


def action_values(model: Model, horizon: int | None) -> list[Array]:
    """By action and state, for each step of the horizon or for all time."""
    moves, payoffs, discount = model.moves, model.payoffs, model.discount
    if not horizon:
        return [settled(moves, payoffs, discount)]
    return stages(lambda later: payoffs + discount * (moves @ later.max(0)), 0 * payoffs, horizon)


def settled(moves: Array, payoffs: Array, discount: float) -> Array:
    """Policy iteration, which a discount near 1 does not slow down."""
    states, chosen = np.arange(moves.shape[1]), payoffs.argmax(0)
    while True:
        values = forever(moves[chosen, states], payoffs[chosen, states], discount)
        worth: Array = payoffs + discount * (moves @ values)
        better = worth.max(0) > worth[chosen, states] + 1e-11 * abs(values).max()
        if not better.any():
            return worth
        chosen = np.where(better, worth.argmax(0), chosen)


def forever(moves: Array, payoffs: Array, discount: float) -> Array:
    """The discounted value of each state of a Markov chain."""
    return np.asarray(np.linalg.solve(np.eye(len(moves)) - discount * moves, payoffs), float)
