"""Bounds on the best value of every belief, tightened one belief at a time."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from abduce.decide.lookahead import Branches, best, branches, dots
from abduce.decide.model import Array, Indices, Model
from abduce.decide.observable import settled

_SLIVER = 1e-8  # Chances below this do not stop one belief from standing in for another.
_FEW_POINTS = 400


class _Rows:
    """An array that rows can be added to cheaply."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self._room = self.all = rows

    def add(self, rows: NDArray[Any]) -> None:
        count = len(self.all) + len(rows)
        if count > len(self._room):
            self._room = np.resize(self.all, (2 * count, *rows.shape[1:]))
        self._room[len(self.all) : count] = rows
        self.all = self._room[:count]


class Lower:
    """Each vector is what some plan earns in each state, so the best of them can be earned."""

    def __init__(self, vectors: Array) -> None:
        self._keep(vectors, np.full(vectors.shape, 1 / vectors.shape[1]), np.arange(len(vectors)))

    def _keep(self, vectors: Array, witnesses: Array, actions: Indices) -> None:
        self._vectors, self._witnesses, self.actions = _Rows(vectors), _Rows(witnesses), actions
        # Any choice of vector gives a true bound, so half the digits will do for choosing.
        self._rough = _Rows(vectors.astype(np.float32))
        self._kept = len(vectors)

    @property
    def vectors(self) -> Array:
        return self._vectors.all

    def best(self, beliefs: Array) -> tuple[Indices, Array]:
        found = best(self._rough.all, beliefs)
        return found, dots(self.vectors[found], beliefs)

    def back_up(self, model: Model, beliefs: Array, ahead: Branches, later: Lower) -> None:
        """Add the best plan for each belief that begins with an action and goes on by `later`."""
        follow, values = later.best(ahead.beliefs)
        worth = ahead.worth(values)
        actions = worth.argmax(1)
        gains = worth.max(1) - self.best(beliefs)[1]
        better = np.flatnonzero(gains > 1e-6 * abs(worth.max(1)))
        if not len(better):
            return
        taken = ahead.action == actions[ahead.origin]
        plans = np.zeros((len(beliefs), len(model.observations)), np.intp)
        plans[ahead.origin[taken]] = follow[taken, None]  # for observations that cannot come
        plans[ahead.origin[taken], ahead.seen[taken]] = follow[taken]
        plans, actions = plans[better], actions[better]
        vectors = np.einsum("nzs,nzs->ns", later.vectors[plans], model.likelihoods[actions])
        for action in set(actions.tolist()):
            rows = actions == action
            future = vectors[rows] @ model.moves[action].T
            vectors[rows] = model.payoffs[action] + model.discount * future
        self._vectors.add(vectors)
        self._witnesses.add(beliefs[better])
        self.actions = np.concatenate([self.actions, actions])
        self._rough.add(vectors)

    def prune(self, start: Array) -> None:
        """Keep the vectors that are best at some belief for which one was made."""
        if len(self.vectors) > 1.5 * self._kept:
            witnesses = self._witnesses.all
            alike = np.argsort(witnesses.argmax(1), kind="stable")
            kept = np.unique(best(self._rough.all, np.vstack([start, witnesses[alike]])))
            self._keep(self.vectors[kept], witnesses[kept], self.actions[kept])


class _Teeth(NamedTuple):
    """Each belief as a share of one point, and a rest."""

    point: Indices
    share: Array
    rest: Array
    slack: Array  # what it adds to the bound that the split is a sliver off
    values: Array


class Upper:
    """The lesser of one plane for each action, and of a sawtooth through known points.

    The best value is convex. So if a belief is a share of a known point plus a rest, it is worth
    at most that share of the point's value plus what the rest is worth with its state known.
    """

    def __init__(self, planes: Array, floor: float) -> None:
        self.planes, self._floor = planes, floor
        self._corners: Array = planes.max(0)
        self._scale = float(self._corners.max()) - floor or 1.0
        even = np.full((1, planes.shape[1]), 1 / planes.shape[1])
        self._keep(even, (even @ planes.T).max(1))

    def _keep(self, points: Array, values: Array) -> None:
        self._tables = [_Rows(rows) for rows in self._rows(points, values)]
        self._points, self._values, self._shapes, self._places = self._tables

    def _rows(self, points: Array, values: Array) -> tuple[Array, ...]:
        """With the last two, one matrix product finds the deepest tooth, or the nearest point.

        A tooth's depth at b is gain / max(point / b), and a sum of high powers stands in for max.
        """
        gains = np.maximum((points @ self._corners - values) / self._scale, _SLIVER)
        shapes = -_high_power(np.maximum(points, _SLIVER**2) / gains[:, None])
        return points, values, shapes, 2 * points - dots(points, points)[:, None]

    def _teeth(self, beliefs: Array) -> _Teeth:
        padded = beliefs + _SLIVER
        candidates = (
            best(self._shapes.all, _high_power(1 / padded)),
            best(self._places.all, beliefs),
        )
        point = np.stack(candidates)
        points = self._points.all[point]
        share = 1 / (points / padded).max(2)
        rest = beliefs - share[..., None] * points
        slack = np.minimum(rest, 0).sum(2) * self._floor
        rest = np.maximum(rest, 0)
        values = share * self._values.all[point] + rest @ self._corners + slack
        lesser = values.argmin(0), np.arange(len(beliefs))
        return _Teeth(point[lesser], share[lesser], rest[lesser], slack[lesser], values[lesser])

    def values(self, beliefs: Array) -> Array:
        return np.minimum((beliefs @ self.planes.T).max(1), self._teeth(beliefs).values)  # type: ignore[no-any-return]

    def lower_to(self, beliefs: Array, values: Array) -> None:
        certain = beliefs.max(1) == 1
        np.minimum.at(self._corners, beliefs[certain].argmax(1), values[certain])
        better = ~certain & (values < self.values(beliefs) - 1e-7 * abs(values))
        points = beliefs[better]
        nearest = best(self._places.all, points)
        known = abs(self._points.all[nearest] - points).max(1) < _SLIVER
        for table, rows in zip(self._tables, self._rows(points, values[better]), strict=True):
            table.all[nearest[known]] = rows[known]
            table.add(rows[~known])

    def prune(self) -> None:
        """Keep the points that no other improves on."""
        points, values = self._points.all, self._values.all
        kept = values <= self._teeth(points).values + 1e-7 * self._scale
        kept[0] = True
        self._keep(points[kept], values[kept])

    def settle(self, model: Model) -> None:
        """Do at once what endless backups of a few points would.

        With each branch held to its present tooth, the corners and points are an ordinary MDP.
        """
        states = len(self._corners)
        count = states + len(self._points.all)
        if count > _FEW_POINTS or count * model.sights.size > 1 << 19:
            return
        ahead = branches(model, np.vstack([np.eye(states), self._points.all]))
        teeth, flat = self._teeth(ahead.beliefs), (ahead.beliefs @ self.planes.T).max(1)
        toothed = teeth.values <= flat + 1e-7 * self._scale
        payoffs = ahead.worth(np.where(toothed, teeth.slack, flat)).T
        moves, chance = np.zeros((len(model.actions), count, count)), ahead.chance * toothed
        np.add.at(moves[..., :states], (ahead.action, ahead.origin), chance[:, None] * teeth.rest)
        np.add.at(moves, (ahead.action, ahead.origin, states + teeth.point), chance * teeth.share)
        values = settled(moves, payoffs, model.discount).max(0)
        self._corners = np.minimum(self._corners, values[:states])
        self._keep(self._points.all, np.minimum(self._values.all, values[states:]))


def _high_power(values: Array) -> Array:
    """The sixteenth, far sooner than by `**`."""
    for _ in range(4):
        values = values * values
    return values
