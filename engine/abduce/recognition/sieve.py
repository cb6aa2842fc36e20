"""A present for scanning. Only what finishes matters, so most events can be kept from most lanes.

A lane is given an event if one of its claims can still go on, or if the event passes a gate. So
beliefs differ from a recogniser's only by the slight odds of the rivals that are left out.
"""

from __future__ import annotations

import math

from abduce.recognition.claims import Share
from abduce.recognition.events import Event
from abduce.recognition.lanes import Lane
from abduce.recognition.pools import Pool
from abduce.recognition.present import Present
from abduce.recognition.settings import Setup
from abduce.recognition.values import Sighting
from abduce.recognition.world import World

SLIGHT = 0.002  # odds, beside the least belief that is asked for


class Sieve(Present):
    def __init__(self, setup: Setup, least: float) -> None:
        super().__init__(setup)
        self.keep, self.least = True, least
        self._uses = {action: dict(uses) for action, uses in self.index.uses.items()}

    def _lanes(self, event: Event, sighting: Sighting) -> list[tuple[Lane, float, bool]]:
        action, success, form, leaves = sighting
        uses = self._uses[action]
        key = (action, success, True, form, *[new for _, new in leaves])
        events, world, team = (event,), self.world, event.team
        gates = self.index.gates(key, self.least * SLIGHT)
        lanes = {lane: True for lane, ask in gates if ask(events, world) is not False}
        for (side, lane), pool in self.pools.items():
            ours = pool.going and lane in uses and (side == team or lane.two_sided)
            if ours and _awaits(pool, action, self.least * SLIGHT, world):
                lanes.setdefault(lane, False)
        return [(lane, uses[lane], begins) for lane, begins in lanes.items()]

    def shares(self, finished_only: bool = False) -> list[list[Share]]:
        """Those of each pool in which something could be believed enough."""
        found = []
        for key, pool in self.pools.items():
            if _finished_odds(pool) >= self.least:
                self._shares[key] = self._shares.get(key) or pool.shares(self.world)
                found.append(self._shares[key].each)
        return found


def _awaits(pool: Pool, action: str, slight: float, world: World) -> bool:
    """Whether a claim can take such an event. Those that are out of time or barred stop going."""
    going, awaits = [], False
    for claim in pool.going:
        bundle = claim.bundle
        if action not in bundle.actions:
            going.append(claim)
        elif bundle.can_go_on(claim.events, world):
            going.append(claim)
            awaits = True
        elif bundle.done * math.exp(min(claim.score, 100)) > slight:
            pool.resting.append(claim)
    pool.going = going
    return awaits


def _finished_odds(pool: Pool) -> float:
    """No belief in a finished occurrence can be more."""
    odds = 0.0
    for claim in pool.going + pool.resting:
        if claim.bundle.standing:
            return math.inf
        if claim.bundle.done:
            most = sum([story.most for story in claim.bundle.stories if story.done])
            odds += most * math.exp(min(claim.score, 100))
    return odds
