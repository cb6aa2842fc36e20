"""The anytime solver: walk forward from the start, then tighten the bounds on the way back.

Two kinds of round take turns. One follows the present policy, with random slips, and raises the
lower bound where that policy will be. The other follows the upper bound towards the widest gap,
as in Smith and Simmons's HSVI, and finds what the policy has overlooked.
"""

from __future__ import annotations

import time

import numpy as np

from abduce.decide.bounds import Lower, Upper
from abduce.decide.lookahead import (
    Branches,
    at_step,
    branches,
    converged,
    crowded_out,
    draw,
    hopeless,
    slipped,
    stages,
    stepped,
    widest,
)
from abduce.decide.model import Array, Model
from abduce.decide.observable import action_values, forever

PRECISION = 1e-4  # The search ends when the bounds are this close, relative to their size.
DEEPEST = 150
WALKERS, PROBES = 8, 2  # Many narrow rounds beat a few wide ones.


class Search:
    def __init__(self, model: Model, horizon: int | None, seconds: float, seed: int) -> None:
        self.model, self.horizon = model, horizon
        began = time.process_time()
        self._deadline = began + seconds
        self._random = np.random.default_rng(seed)
        self._seen_values = action_values(model, horizon)
        steps = horizon or 1 / (1 - model.discount)
        floor = min(0.0, float(model.payoffs.min())) * steps
        self._negligible = 1e-9 * float(abs(model.payoffs).max())
        end = [np.zeros((1, len(model.states)))] if horizon else []
        self.lower = [Lower(vectors) for vectors in self._blind() + end]
        planes = self._informed(began + seconds / 8)
        self.upper = [Upper(vectors, floor) for vectors in planes + end]
        self._depth = horizon or min(model.steps_until(0.02), DEEPEST)

    def _blind(self) -> list[Array]:
        """What it earns to repeat one action, whatever happens."""
        moves, payoffs, discount = self.model.moves, self.model.payoffs, self.model.discount
        if not self.horizon:
            chains = zip(moves, payoffs, strict=True)
            return [np.array([forever(*chain, discount) for chain in chains])]

        def earlier(later: Array) -> Array:
            return np.asarray(payoffs + discount * np.einsum("ast,at->as", moves, later))

        return stages(earlier, 0 * payoffs, self.horizon)

    def _informed(self, deadline: float) -> list[Array]:
        """Hauskrecht's fast informed bound: the state is learnt, but one step late."""
        model = self.model
        if self.horizon or model.moves.size * len(model.actions) * len(model.observations) > 2e9:
            return self._seen_values  # looser, but a sweep would take a good part of a second

        def earlier(later: Array) -> Array:
            future = np.empty_like(later)
            for action, moves in enumerate(model.moves):
                weighed = model.sights[action][:, None, :] * later.T[:, :, None]
                sums = moves @ weighed.reshape(len(moves), -1)
                future[action] = sums.reshape(weighed.shape).max(1).sum(1)
            return model.payoffs + model.discount * future

        return [converged(earlier, self._seen_values[0], model.discount, deadline)[0]]

    def bounds(self) -> tuple[float, float]:
        start = self.model.start[None]
        lower = float(self.lower[0].best(start)[1][0])
        return lower, max(lower, float(self.upper[0].values(start)[0]))

    def tables(self) -> list[Array]:
        """Column by column in memory, as a sparse belief reads few columns."""
        steps = zip(self.upper[: self.horizon], self.lower, strict=False)
        return [np.asfortranarray(np.vstack([up.planes, low.vectors])) for up, low in steps]

    def run(self) -> bool:
        """Search until the bounds meet, and say whether they did before the time was up."""
        owed = 0  # levels of walking to do before the next probe
        while True:
            lower, upper = self.bounds()
            if upper - lower <= PRECISION * min(abs(lower), abs(upper)) + self._negligible:
                return True
            if self._late():
                return False
            probing = owed < 0
            levels = self._probe((upper - lower) / 2) if probing else self._walk()
            self._tighten(levels, probing)
            owed += 2 * len(levels) if probing else -len(levels)

    def _late(self) -> bool:
        return time.process_time() > self._deadline

    def _stage(self, step: int) -> int:
        return step if self.horizon else 0

    def _branches(self, beliefs: Array, step: int) -> tuple[Branches, Array]:
        """The branches worth a look, and the most that an action with no room could be worth."""
        here = self._stage(step)
        hopes = beliefs @ self.upper[here].planes.T
        out = crowded_out(self.model, hopes)
        skipped = out | hopeless(hopes, self.lower[here].best(beliefs)[1])
        return branches(self.model, beliefs, skipped), np.where(out, hopes, -np.inf).max(1)

    def _walk(self) -> list[Array]:
        """The beliefs met at each step by walkers that mostly follow the policy."""
        model, random = self.model, self._random
        count = min(WALKERS, widest(model))
        beliefs = np.tile(model.start, (count, 1))
        states = draw(beliefs, random)
        slips = random.choice([0.0, 0.05, 0.2, 1.0], count, p=[0.3, 0.35, 0.2, 0.15])
        peeks = random.random(count) < 0.15  # These act as if they saw the state.
        levels = []
        for step in range(self._depth):
            levels.append(_distinct(beliefs))
            if self._late():
                break
            lower = self.lower[self._stage(step)]
            actions = lower.actions[lower.best(beliefs)[0]]
            actions[peeks] = at_step(self._seen_values, step)[:, states[peeks]].argmax(0)
            actions = slipped(model, actions, slips, random)
            states, beliefs = stepped(model, states, beliefs, actions, random)
        return levels

    def _probe(self, allowed: float) -> list[Array]:
        """The beliefs met by taking the most hopeful action, while the bounds there are apart."""
        model = self.model
        beliefs = np.tile(model.start, (min(PROBES, widest(model)), 1))
        levels = []
        for step in range(self.horizon or DEEPEST):
            levels.append(_distinct(beliefs))
            if self._late():
                break
            ahead, later = self._branches(beliefs, step)[0], self._stage(step + 1)
            hopes = self.upper[later].values(ahead.beliefs)
            taken = np.flatnonzero(ahead.action == ahead.worth(hopes).argmax(1)[ahead.origin])
            allowed /= max(model.discount, 0.1)
            gaps = hopes[taken] - self.lower[later].best(ahead.beliefs[taken])[1]
            excess = ahead.chance[taken] * np.maximum(gaps - allowed, 0)
            weights = excess * (ahead.origin[taken] == np.arange(len(beliefs))[:, None])
            weights = weights[weights.any(1)]
            if not len(weights):
                break
            beliefs = ahead.beliefs[taken[draw(weights, self._random)]]
        return levels

    def _tighten(self, levels: list[Array], both: bool) -> None:
        model = self.model
        for step, beliefs in reversed(list(enumerate(levels))):
            if step and self._late():
                continue
            here, later = self._stage(step), self._stage(step + 1)
            if both:  # Every tooth hangs from the corners, so the nearest is tightened too.
                corner = np.arange(len(model.states)) == beliefs[0].argmax()
                beliefs = _distinct(np.vstack([beliefs, corner]))
            ahead, unseen = self._branches(beliefs, step)
            self.lower[here].back_up(model, beliefs, ahead, self.lower[later])
            if both:
                values = ahead.worth(self.upper[later].values(ahead.beliefs)).max(1)
                self.upper[here].lower_to(beliefs, np.maximum(values, unseen))
        for lower, upper in zip(self.lower, self.upper, strict=True):
            if not self._late():
                lower.prune(model.start)
                if both:
                    upper.prune()
        if both and not self.horizon and not self._late():
            self.upper[0].settle(model)


def _distinct(beliefs: Array) -> Array:
    rows = {row.tobytes(): n for n, row in enumerate(beliefs.astype(np.float32))}
    return beliefs[list(rows.values())]
