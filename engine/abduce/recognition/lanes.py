"""A lane: tactics that compete for events, and the automaton that they share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from abduce.plans.methods import Tactic
from abduce.recognition.bundles import Bundle
from abduce.recognition.matches import Match
from abduce.recognition.residuals import Unfolding

if TYPE_CHECKING:
    from abduce.recognition.index import Index

MOST_REMEMBERED = 30_000  # matches and verdicts in one lane's automaton, before it starts afresh
LEAST_STRAY = 0.01  # the share of free events that are stray, however the priors add up


class Lane:
    """Tactics that compete for events: all ordinary ones together, or one that is `overlapping`."""

    def __init__(self, index: Index, tactics: list[Tactic]) -> None:
        self.index, self.values, self._tactics = index, index.values, tactics
        self.overlapping = tactics[0].overlapping
        self._restart()
        unfoldings = self.unfoldings
        self.two_sided = any(unfolding.two_sided for unfolding in unfoldings)
        self.watched = {action for unfolding in unfoldings for action in unfolding.watched}
        self.recursive = any(unfolding.recursive for unfolding in unfoldings)
        self.loops = any(unfolding.loops for unfolding in unfoldings)
        self.spans = any(tactic.spans > 1 for tactic in tactics)
        self.stray = max(LEAST_STRAY, 1 - sum(tactic.prior for tactic in tactics))
        self.rehearsed = False

    def _restart(self) -> None:
        constrained = self.index.planner.library.program.constrained
        self.unfoldings = [Unfolding(t, self.index.descents, constrained) for t in self._tactics]
        self._forget()

    def _forget(self) -> None:
        starts = [Match(u.start, u.tactic.prior, {}) for u in self.unfoldings]
        self.start = Bundle(self, starts, None)
        self._size = 0
        self._used: list[Bundle] = []

    @property
    def half_full(self) -> bool:
        return self._size > MOST_REMEMBERED / 2

    def remember(self, bundle: Bundle, size: int) -> None:
        """Memory stays flat however many shapes of events there are."""
        self._used += [] if bundle.next else [bundle]
        self._size += size
        if self._size > MOST_REMEMBERED:
            for used in self._used:
                used.next = {}
            grown = sum(len(unfolding.residuals) for unfolding in self.unfoldings)
            if grown > MOST_REMEMBERED / 3 + 20 * len(self._tactics):
                self._restart()  # A recursion has unfolded in many ways.
            else:
                self._forget()

    def __reduce__(self) -> tuple[Any, ...]:
        return _lane, (self.index, self.index.lanes.index(self))


def _lane(index: Index, number: int) -> Lane:
    return index.lanes[number]
