"""Decision problems whose state is hidden (POMDPs), and beliefs about that state."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abduce.errors import Error, Span, plural, suggest

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

LARGEST_TABLE = 1 << 25  # numbers
LARGEST_REWARD = 1e15


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An action moves the hidden state, and then something is observed and a reward is paid."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    observations: tuple[str, ...]
    moves: Array  # P(next state), by action, state and next state
    sights: Array  # P(observation), by action, next state and observation
    rewards: Array  # by action, state, next state and observation; the last two may have length 1
    discount: float
    start: Array
    ends: tuple[str, ...] = ()  # the states in which a dialog is over

    def __post_init__(self) -> None:
        for field in ("states", "actions", "observations"):
            names = getattr(self, field)
            if not all(isinstance(n, str) for n in names) or not 0 < len(names) == len(set(names)):
                raise Error(f"the {field} must be one or more names, all different")
        a, s, z = len(self.actions), len(self.states), len(self.observations)
        for field, shape in (("moves", (a, s, s)), ("sights", (a, s, z)), ("start", (s,))):
            table = numbers(getattr(self, field), field)
            if table.shape != shape:
                raise Error(f"`{field}` must have the shape {shape}, not {table.shape}")
            if faulty_rows(table).any():
                raise Error(f"each row of `{field}` must be probabilities that add up to 1")
            object.__setattr__(self, field, _rescaled(table))
        rewards = numbers(self.rewards, "rewards")
        rewards = rewards.reshape(rewards.shape + (1,) * (4 - rewards.ndim))
        shapes: list[tuple[int, ...]] = [(a, s, t, o) for t in (1, s) for o in (1, z)]
        if rewards.shape not in shapes:
            raise Error(f"`rewards` must have the shape {(a, s)} or {(a, s, s, z)}")
        if not (abs(rewards) <= LARGEST_REWARD).all():
            raise Error(f"rewards must be numbers within ±{LARGEST_REWARD:g}")
        object.__setattr__(self, "rewards", rewards)
        check_chance(self.discount, "discount")
        for end in self.ends:
            position(end, self.states, "state")

    def __repr__(self) -> str:
        return f"<Model: {self.size}>"

    @property
    def size(self) -> str:
        counts = len(self.states), len(self.actions), len(self.observations)
        return ", ".join(map(plural, counts, ("state", "action", "observation")))

    @cached_property
    def payoffs(self) -> Array:
        """The expected reward, by action and state."""
        rewards = self.rewards
        if rewards.shape[3] > 1:
            whole = np.broadcast_to(rewards, (*self.moves.shape, rewards.shape[3]))
            rewards = np.einsum("astz,atz->ast", whole, self.sights)[..., None]
        if rewards.shape[2] > 1:
            return np.asarray((rewards[..., 0] * self.moves).sum(2))
        return rewards[:, :, 0, 0]

    @cached_property
    def likelihoods(self) -> Array:
        """The sights by action, observation and next state."""
        return np.ascontiguousarray(self.sights.transpose(0, 2, 1))

    @cached_property
    def fanout(self) -> Indices:
        """How many observations each action can bring."""
        return np.asarray(np.count_nonzero(self.sights.any(1), axis=1))

    def steps_until(self, weight: float) -> int:
        """How long it takes the discount, which must be below 1, to fall to this weight."""
        return math.ceil(math.log(weight, self.discount)) if self.discount else 1

    def belief(self, given: ArrayLike | Mapping[str, float]) -> Array:
        """Probabilities in the order of the states, or by name, as a checked array."""
        if isinstance(given, Mapping):
            for state in given:
                position(state, self.states, "state")
            given = [given.get(state, 0.0) for state in self.states]
        belief = numbers(given, "belief")
        if belief.shape != self.start.shape:
            raise Error(f"a belief needs one probability for each of {len(self.states)} states")
        if faulty_rows(belief):
            raise Error("a belief's probabilities must be 0 or more, and add up to 1")
        return belief

    def update(
        self,
        belief: ArrayLike | Mapping[str, float],
        action: str,
        observation: str | Mapping[str, float],
        confidence: float = 1.0,
    ) -> Array:
        """The belief after an action and what was then observed, by Bayes' rule.

        An observation may be a recogniser's best guesses, each with its confidence.
        """
        done = position(action, self.actions, "action")
        check_chance(confidence, "confidence")
        guesses = observation if isinstance(observation, Mapping) else {observation: 1.0}
        heard = np.zeros(len(self.observations))
        for name, chance in guesses.items():
            check_chance(chance, "confidence")
            heard[position(name, self.observations, "observation")] = confidence * chance
        if heard.sum() > 1 + 1e-9:
            raise Error(f"the confidences add up to {heard.sum():g}, which is more than 1")
        predicted = self.belief(belief) @ self.moves[done]
        return revised(predicted, doubted(self.sights[done], heard))


def doubted(sights: Array, confidences: Array) -> Array:
    """Each state's likelihood, if what the confidences leave over is noise that tells nothing."""
    return sights @ confidences + max(0.0, 1 - float(confidences.sum())) / len(confidences)


def revised(predicted: Array, likelihood: Array) -> Array:
    """Bayes' rule, for one belief or a row of each.

    If the prediction rules the observation out, the prediction was wrong, and the observation
    alone decides. An observation that no state can produce is ignored.
    """
    joint = predicted * likelihood
    for fallback in (likelihood, predicted):
        joint = np.where(joint.any(-1, keepdims=True), joint, fallback)
    return np.asarray(joint / joint.sum(-1, keepdims=True))


def entropy(belief: ArrayLike | Mapping[str, float]) -> Array:
    """In bits, of one belief or of each row."""
    chances = numbers([*belief.values()] if isinstance(belief, Mapping) else belief, "belief")
    bits = np.log2(chances, out=np.zeros_like(chances), where=chances > 0)
    return cast(Array, abs(np.einsum("...s,...s->...", chances, bits)))


def faulty_rows(table: Array) -> Mask:
    """The rows that are further from a distribution than rounding to two places can explain."""
    allowed = np.minimum(0.005 * (table > 0).sum(-1), 0.02) - 1e-9
    return np.asarray(~(abs(table.sum(-1) - 1) < allowed) | (table < 0).any(-1))


def _rescaled(table: Array) -> Array:
    """A row that is right already keeps its very digits."""
    totals = table.sum(-1, keepdims=True)
    return np.asarray(table / np.where(abs(totals - 1) > 1e-12, totals, 1.0))


def numbers(given: object, what: str) -> Array:
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        raise Error(f"`{what}` must hold numbers, not {given!r:.60}") from None


def position(name: str, names: Sequence[str], kind: str) -> int:
    if name not in names:
        raise Error(f"there is no {kind} `{name}`", hint=suggest(str(name), names))
    return names.index(name)


def check_chance(value: object, what: str) -> None:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise Error(f"the {what} must be a number from 0 to 1, not {value!r:.60}")


def check_kind(value: object, kind: type, maker: str) -> None:
    if not isinstance(value, kind):
        message = f"expected a {kind.__name__.lower()}, not {value!r:.60}"
        raise Error(message, hint=f"`{maker}` gives one")


def check_count(value: object, what: str, least: int, most: int) -> None:
    if not (isinstance(value, int | np.integer) and least <= value <= most):
        raise Error(f"{what} must be a whole number from {least} to {most:,}, not {value!r:.60}")


def check_size(count: int, span: Span | None) -> None:
    if count > LARGEST_TABLE:
        message = f"this model needs a table of {count:,} numbers"
        raise Error(message, span, f"the limit is {LARGEST_TABLE:,}")
