"""Four ways to choose an action from a belief, behind one interface."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from abduce.decide import augmented
from abduce.decide.lookahead import at_step, batches, best, branches, crowded_out, dots, hopeless
from abduce.decide.model import (
    Array,
    Indices,
    Model,
    check_count,
    check_kind,
    check_size,
    entropy,
    position,
)
from abduce.decide.observable import action_values
from abduce.decide.point_based import Search
from abduce.decide.threads import one_thread
from abduce.errors import Error

METHODS = ("mdp", "qmdp", "amdp", "point-based")
LONGEST_HORIZON = 1000


@dataclass(frozen=True, eq=False)
class Policy:
    """`tables` has a column for each state, and one table for each step or one for all time.

    Its rows are actions' values (mdp, qmdp), the action for each entropy (amdp), or actions'
    upper bounds and then the lower bound's vectors (point-based).
    """

    model: Model
    method: str
    horizon: int | None
    tables: list[Array]
    bounds: tuple[float, float] | None = None  # on the best value of the start, if point-based
    complete: bool = True  # False if time ran out before the bounds met

    def __repr__(self) -> str:
        return f"<Policy: {self.method}, {self.model.size}>"

    def action(self, belief: ArrayLike | Mapping[str, float], step: int = 0) -> str:
        """The best action. With a horizon, it also depends on how many steps have been taken."""
        if self.horizon:
            check_count(step, "the step", 0, self.horizon - 1)
        return self.model.actions[int(self.choices(self.model.belief(belief)[None], step)[0])]

    def choices(self, beliefs: Array, step: int) -> Indices:
        """The position of the action for each row of beliefs, which are not checked."""
        step = step if self.horizon else 0
        table = self.tables[step]
        if self.method == "mdp":
            return np.asarray(table[:, beliefs.argmax(1)].argmax(0))
        if self.method == "amdp":
            return augmented.choices(table, beliefs)
        choose = self._averaged if self.method == "qmdp" else self._looked_ahead
        with one_thread:
            return np.concatenate([choose(batch, step) for batch in batches(self.model, beliefs)])

    def _averaged(self, beliefs: Array, step: int) -> Indices:
        """To QMDP, questions of one cost are all the same. The one that tells most is taken."""
        worth = beliefs @ self.tables[step].T
        top = worth.max(1, keepdims=True)
        worse = worth < top - 1e-9 * abs(top)
        if (~worse).sum() > len(beliefs):
            ahead = branches(self.model, beliefs, worse)
            worth = ahead.worth(-entropy(ahead.beliefs)) - np.where(worse, 0, ahead.payoffs)
        return np.asarray(worth.argmax(1))

    def _looked_ahead(self, beliefs: Array, step: int) -> Indices:
        """Each vector's own action would be quicker, but after pruning those can go in circles."""
        if step + 1 == self.horizon:
            return best(self.model.payoffs, beliefs)
        actions = len(self.model.actions)

        def values(step: int, beliefs: Array) -> Array:
            vectors = at_step(self.tables, step)[actions:]
            return dots(vectors[best(vectors, beliefs)], beliefs)

        hopes = beliefs @ self.tables[step][:actions].T
        skipped = hopeless(hopes, values(step, beliefs)) | crowded_out(self.model, hopes)
        ahead = branches(self.model, beliefs, skipped)
        return np.asarray(ahead.worth(values(step + 1, ahead.beliefs)).argmax(1))

    def save(self, path: str | PathLike[str]) -> None:
        """Write it, with its model, to a file that `load_policy` reads."""
        from abduce.decide.storage import save_policy

        save_policy(self, path)


@one_thread
def solve(
    model: Model,
    method: str = "point-based",
    *,
    seconds: float = 5.0,
    horizon: int | None = None,
    seed: int = 0,
) -> Policy:
    """Find a policy in at most about this many seconds of processor time."""
    check_kind(model, Model, "load_model")
    position(method, METHODS, "method")
    if not (isinstance(seconds, Real) and 0 < float(seconds) < math.inf):
        raise Error(f"the seconds must be a number above 0, not {seconds!r:.60}")
    check_count(seed, "the seed", 0, 2**63)
    check_horizon(model, horizon)
    if method == "amdp":
        return Policy(model, method, horizon, augmented.plan(model, horizon, seconds, seed))
    if method != "point-based":
        return Policy(model, method, horizon, action_values(model, horizon))
    search = Search(model, horizon, seconds, seed)
    complete = search.run()
    return Policy(model, method, horizon, search.tables(), search.bounds(), complete)


def check_horizon(model: Model, horizon: int | None) -> None:
    if horizon is not None:
        check_count(horizon, "the horizon", 1, LONGEST_HORIZON)
        check_size(horizon * model.payoffs.size, None)
    elif model.discount > 1 - 1e-9:
        hint = "say how many steps to plan for, as in `--horizon 20` or `horizon=20`"
        raise Error(
            "with a discount of 1, rewards add up without end: it needs a horizon", hint=hint
        )
