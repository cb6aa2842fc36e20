"""Roy, Pineau and Thrun's augmented MDP, whose states are a likeliest state and an entropy."""

from __future__ import annotations

import math
import time
from typing import NamedTuple

import numpy as np

from abduce.decide.lookahead import (
    at_step,
    batches,
    branches,
    converged,
    crowded_out,
    draw,
    slipped,
    stages,
    stepped,
    summed,
)
from abduce.decide.model import Array, Indices, Model, entropy
from abduce.decide.observable import action_values
from abduce.errors import CutShort

BINS = 32
CALM = 0.02  # What the highest entropy costs, as a share of the spread of the states' best rewards.

_WALKERS, _STEPS = 100, 100
_ENTROPIES = ((np.arange(BINS) + 0.5) / BINS) ** 2  # of each bin, as shares of the highest
_SHARPNESS = np.geomspace(1e-2, 1e5, 64)


def _compressed(beliefs: Array, bins: int) -> tuple[Indices, Indices]:
    """Each belief's likeliest state and bin.

    Bins are narrow near certainty, where a few percent decide whether to risk a mistake.
    """
    level = np.sqrt(entropy(beliefs) / _most_bits(beliefs.shape[1]))
    return beliefs.argmax(1), np.minimum(level * bins, bins - 1).astype(np.intp)


def choices(table: Array, beliefs: Array) -> Indices:
    state, level = _compressed(beliefs, len(table))
    return np.asarray(table[level, state], np.intp)


def plan(model: Model, horizon: int | None, seconds: float, seed: int) -> list[Array]:
    """The action to take, by bin and likeliest state, at each step or for all time.

    Similar sounds are a first guess at where the rest of a belief lies. The beliefs that the
    resulting policy meets are a better one, so it is planned again with those.
    """
    deadline = time.process_time() + seconds
    alike, seen_values = _similarity(model), action_values(model, horizon)[0]

    def effects(state: int, met: Array) -> list[_Effects]:
        _check(time.process_time() <= deadline)
        sums = _peaks(state, alike[state])
        np.add.at(sums, _compressed(met, BINS)[1], met)
        return [
            _effects(model, b, seen_values)
            for b in batches(model, sums / sums.sum(1, keepdims=True))
        ]

    by_state = [effects(state, alike[:0]) for state in range(len(alike))]
    tables = _planned(model, horizon, by_state, deadline)
    for _ in range(2):
        met = _met(model, tables, horizon, seed)
        likeliest = met.argmax(1)
        for state in set(likeliest.tolist()):
            by_state[state] = effects(state, met[likeliest == state])
        tables = _planned(model, horizon, by_state, deadline)
    return tables


def _check(in_time: bool) -> None:
    if not in_time:
        raise CutShort("the augmented MDP was not solved in time", hint="give it more seconds")


class _Effects(NamedTuple):
    """Branches whose beliefs are compressed, and whose payoffs favour low entropy."""

    slot: Indices
    chance: Array
    reached: Indices
    payoffs: Array


def _effects(model: Model, beliefs: Array, seen_values: Array) -> _Effects:
    ahead = branches(model, beliefs, crowded_out(model, beliefs @ seen_values.T))
    state, level = _compressed(ahead.beliefs, BINS)
    worst = CALM * (np.ptp(model.payoffs.max(0)) or np.ptp(model.payoffs))
    payoffs = ahead.worth(-worst * _ENTROPIES[level])
    return _Effects(ahead.slot, ahead.chance, state * BINS + level, payoffs)


def _planned(
    model: Model, horizon: int | None, by_state: list[list[_Effects]], deadline: float
) -> list[Array]:
    parts = [part for batch in by_state for part in batch]
    slot, chance, reached, payoffs = map(np.concatenate, zip(*parts, strict=True))
    before = np.cumsum([0] + [part.payoffs.size for part in parts[:-1]])
    slot += np.repeat(before, [len(part.slot) for part in parts])

    chance *= model.discount

    def worth(later: Array) -> Array:
        return summed(payoffs, slot, chance * later[reached])

    nothing = np.zeros(len(payoffs))
    if horizon:
        following = [*stages(lambda later: worth(later).max(1), nothing, horizon - 1), nothing]
    else:
        values, done = converged(lambda v: worth(v).max(1), nothing, model.discount, deadline)
        _check(done)
        following = [values]
    return [worth(later).argmax(1).reshape(-1, BINS).T.astype(float) for later in following]


def _met(model: Model, tables: list[Array], horizon: int | None, seed: int) -> Array:
    """The beliefs of walkers that follow a policy, with one slip in twenty."""
    random = np.random.default_rng(seed)
    met = [np.tile(model.start, (_WALKERS, 1))]
    states = draw(met[0], random)
    for step in range(min(horizon or _STEPS, _STEPS)):
        actions = slipped(model, choices(at_step(tables, step), met[-1]), 0.05, random)
        states, beliefs = stepped(model, states, met[-1], actions, random)
        met.append(beliefs)
    return np.vstack(met)


def _most_bits(states: int) -> float:
    return math.log2(max(states, 2))


def _similarity(model: Model) -> Array:
    """How much two states' observations overlap (Bhattacharyya's coefficient), from 0 to 1."""
    roots = np.sqrt(np.hstack(list(model.sights)))
    return np.asarray(roots @ roots.T / len(model.actions))


def _peaks(state: int, alike: Array) -> Array:
    """For each bin, the belief of that entropy which falls away from the state with similarity."""
    near = np.flatnonzero(alike)
    distance = np.where(near == state, 0, -np.log(np.minimum(alike[near], 0.999)))

    def shaped(sharpness: Array) -> Array:
        falls = sharpness[:, None] * distance
        weights = np.exp(-falls, out=np.zeros_like(falls), where=falls < 20)
        return np.asarray(weights / weights.sum(1, keepdims=True))

    wanted = _ENTROPIES * _most_bits(len(alike))
    beliefs = np.zeros((BINS, len(alike)))
    beliefs[:, near] = shaped(np.interp(-wanted, -entropy(shaped(_SHARPNESS)), _SHARPNESS))
    return beliefs
