"""One step of looking ahead, for many beliefs at once. All the planners are built on it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from abduce.decide.model import Array, Indices, Mask, Model, revised

_CHUNK = 128  # rows whose scores stay in the processor's cache
_FEW_STATES = 64  # Up to here, looking for zeros costs more than multiplying by them.


class Branches(NamedTuple):
    """Each observation that can follow each action from each belief, in observation order."""

    origin: Indices
    action: Indices
    seen: Indices
    chance: Array
    beliefs: Array
    payoffs: Array  # by origin and action
    discount: float

    @property
    def slot(self) -> Indices:
        """Each branch's place among the payoffs."""
        return self.origin * int(self.payoffs.shape[1]) + self.action

    def worth(self, values: Array) -> Array:
        """The value of each action from each origin, given that of each belief they lead to."""
        return summed(self.payoffs, self.slot, self.discount * self.chance * values)


def summed(table: Array, slots: Indices, additions: Array) -> Array:
    return table + np.bincount(slots, additions, table.size).reshape(table.shape)


def branches(model: Model, beliefs: Array, skipped: Mask | bool = False) -> Branches:
    held = _support(beliefs)
    predicted = beliefs[:, held] @ model.moves[:, held]
    chances = predicted @ model.sights
    seen, action, origin = np.nonzero(
        (chances.transpose(2, 0, 1) > 1e-200) & ~np.transpose(skipped)
    )
    chance = chances[action, origin, seen]
    after = predicted[action, origin]
    after *= model.likelihoods[action, seen]
    after /= chance[:, None]
    payoffs = np.where(skipped, -np.inf, beliefs @ model.payoffs.T)
    return Branches(origin, action, seen, chance, after, payoffs, model.discount)


def hopeless(hopes: Array, known: Array) -> Mask:
    """By belief, the actions whose upper bound is below a value that is known to be earned."""
    least = np.minimum(known, hopes.max(1))
    return np.asarray(hopes < (least - 1e-6 * abs(least))[:, None])


def crowded_out(model: Model, hopes: Array) -> Mask:
    """By belief, the least hopeful actions, if there are too many branches to look into all.

    A large dialog has a response to each intention, and nearly all of them are plainly wrong.
    """
    out = np.zeros(hopes.shape, bool)
    if model.fanout.sum() > _most_branches(model):
        order = np.argsort(-hopes, 1)
        np.put_along_axis(out, order, model.fanout[order].cumsum(1) > _most_branches(model), 1)
    return out


def _most_branches(model: Model) -> int:
    return max(600, 2 * len(model.actions) + 4 * len(model.observations))


def batches(model: Model, beliefs: Array) -> Iterator[Array]:
    size = widest(model)
    return (beliefs[first : first + size] for first in range(0, len(beliefs), size))


def widest(model: Model) -> int:
    """How many beliefs' branches are sure to fit in a few dozen megabytes."""
    count = min(int(model.fanout.sum()), _most_branches(model))
    return max(1, (1 << 22) // (count * len(model.states)))


def best(vectors: NDArray[np.floating[Any]], beliefs: Array) -> Indices:
    """For each belief, the vector whose product with it is highest."""
    found = np.empty(len(beliefs), np.intp)
    for first in range(0, len(beliefs), _CHUNK):
        chunk = beliefs[first : first + _CHUNK]
        held = _support(chunk)
        scores = chunk[:, held].astype(vectors.dtype, copy=False) @ vectors[:, held].T
        found[first : first + _CHUNK] = scores.argmax(1)
    return found


def dots(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", left, right))


def _support(beliefs: Array) -> Indices | slice:
    """In a large model, most beliefs rule out most states."""
    if beliefs.shape[1] > _FEW_STATES:
        held = np.flatnonzero(beliefs.any(0))
        if 2 * len(held) < beliefs.shape[1]:
            return held
    return slice(None)


def advanced(model: Model, beliefs: Array, actions: Indices) -> Array:
    """Each belief after its own action, before anything is observed."""
    predicted = np.empty_like(beliefs)
    for action in set(actions.tolist()):
        rows = beliefs[actions == action]
        held = _support(rows)
        predicted[actions == action] = rows[:, held] @ model.moves[action, held]
    return predicted


def draw(weights: Array, random: np.random.Generator) -> Indices:
    """One column of each row, in proportion to the weights."""
    totals = weights.cumsum(1)
    return np.asarray((totals > random.random((len(totals), 1)) * totals[:, -1:]).argmax(1))


def slipped(
    model: Model, actions: Indices, chance: Array | float, random: np.random.Generator
) -> Indices:
    """With this chance, any action takes the place of the one that was chosen."""
    others = random.integers(len(model.actions), size=len(actions))
    return np.where(random.random(len(actions)) < chance, others, actions)


def stepped(
    model: Model, states: Indices, beliefs: Array, actions: Indices, random: np.random.Generator
) -> tuple[Indices, Array]:
    """Draw each walker's next state and observation, and revise its belief."""
    states = draw(model.moves[actions, states], random)
    seen = draw(model.sights[actions, states], random)
    return states, revised(advanced(model, beliefs, actions), model.likelihoods[actions, seen])


def stages(earlier: Callable[[Array], Array], last: Array, horizon: int) -> list[Array]:
    """The values at each step of a horizon, worked out backwards from those after it."""
    found = [last]
    for _ in range(horizon):
        found.append(earlier(found[-1]))
    return found[:0:-1]


def converged(
    earlier: Callable[[Array], Array], values: Array, discount: float, deadline: float
) -> tuple[Array, bool]:
    """Value iteration: an upper bound on where it leads, and whether it got there in time.

    Once all values change alike, the rest is a geometric series (MacQueen's bound).
    """
    while True:
        values, later = earlier(values), values
        change = values - later
        done = bool(np.ptp(change) <= 1e-6 * abs(values).max())
        if done or time.process_time() > deadline:
            return values + change.max() * discount / (1 - discount), done


def at_step(per_step: list[Array], step: int) -> Array:
    return per_step[min(step, len(per_step) - 1)]
