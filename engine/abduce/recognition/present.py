"""The present as a recogniser has it: the world, and every claim on this episode's events."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from time import perf_counter
from typing import Any

from abduce.recognition.claims import Share
from abduce.recognition.events import Event
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.inference import unseen
from abduce.recognition.lanes import Lane
from abduce.recognition.pools import WORTH_SAYING, Pool, Shares
from abduce.recognition.settings import Setup
from abduce.recognition.stories import Telling, tellings, total
from abduce.recognition.values import Sighting
from abduce.recognition.world import World
from abduce.terms import Term

HORIZON = 64  # events after which a finished occurrence is no longer weighed again
MOST_DOING = 256
MOST_TEAMS = 500  # in one episode
_CLUTTER = 32  # finished claims that are left in a pool, however old


_Key = tuple[Term | None, Lane]  # a team, or None for a lane in which teams meet


class Present:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.index, self.world = setup, setup.index, World(setup.index)
        # Occurrences of the `least` belief or more go to the past when they are settled; with
        # `keep`, also when their episode ends.
        self.past: list[Hypothesis] = []
        self.keep, self.least = False, WORTH_SAYING
        self.pools: dict[_Key, Pool] = {}
        self.context: dict[str, Any] = {}
        self.period: Term | None = None
        self.episode: Term | None = None
        self.doing: tuple[Event, ...] = ()  # actions that are not yet reported done
        self.order = 0  # events taken in
        self.settled = self.earlier = 0  # occurrences, and those of them from earlier episodes
        self.complete = True  # with `keep`, over all episodes
        self.fit: float | None = None  # if kept: the log likelihood, but for the pools' weight
        self._width = setup.width
        self._shares: dict[_Key, Shares] = {}

    def copy(self) -> Present:
        other = copy(self)
        other.world, other._shares = self.world.copy(), dict(self._shares)
        other.pools = {key: pool.copy() for key, pool in self.pools.items()}
        return other

    def is_new(self, event: Event) -> bool:
        """Whether it begins an episode."""
        return event.period not in (None, self.period) or event.episode not in (None, self.episode)

    def take(self, event: Event) -> None:
        world = self.world
        if self.setup.seconds is not None:
            # The rest of the time is for sweeping, which cannot stop half-way.
            world.deadline, world.hurried = perf_counter() + self.setup.seconds / 2, False
        if self.is_new(event):
            self._begin(event)
        if event.action in self.index.causes.stateful and (missed := unseen(event, world)):
            missed.parameters = self.index.reader.parameters[missed.action or ""]
            self._take(missed)
        self._take(event)
        if world.deadline is not None:
            world.hurried |= perf_counter() > world.deadline
            self._width = (
                max(2, self._width // 2)
                if world.hurried
                else min(self.setup.width, self._width + 1)
            )

    def _take(self, event: Event) -> None:
        world, index, action = self.world, self.index, event.action
        event.order, self.order, self._shares = self.order, self.order + 1, {}
        if event.time is not None and not event.why:
            world.now = event.time
            world.began = event.time if world.began is None else world.began
        if event.state:
            index.planner.library.check_known(event.state.atom)
            world.observe(event)
        if event.status == "doing" and action:
            self.doing = (*self.doing[1 - MOST_DOING :], event)
        if event.completes:
            self.doing = tuple(e for e in self.doing if e.order != event.completes.order)
            world.finish(event.completes)
            for pool in self.pools.values() if event.completes.status == "done" else ():
                pool.amend(event.completes)
        if action is None or not event.confidence:
            return
        stateful = action in index.causes.stateful
        if stateful:
            world.start(event)
        used = []
        if index.uses[action]:
            sighting = index.values.sighting(event)
            for lane, surprise, begins in self._lanes(event, sighting):
                key = None if lane.two_sided else event.team, lane
                pool = self.pools.get(key) or self.pools.setdefault(key, Pool(lane))
                pool.take(event, sighting, surprise, world, begins)
                used.append(key)
        world.count_in(event)
        if self.fit is not None:
            self.fit += index.log_stray(event)
        if stateful and event.status == "done":
            world.finish(event)
        if world.hurried:
            self.complete = False
        if not world.count % HORIZON:
            self._tidy()
        for key in used:
            if key in self.pools and self.pools[key].crowded(self._width):
                self._sweep(key)

    def _tidy(self) -> None:
        """Sweep where events have come, and forget the teams not heard of for long."""
        for key, pool in self.pools.items():
            if pool.touched:
                self._sweep(key)
        if len(ticks := self.world.ticks) > 2 * MOST_TEAMS:
            gone = set(list(ticks)[:-MOST_TEAMS])
            self.world.ticks = {team: tick for team, tick in ticks.items() if team not in gone}
            for pool in self.pools.values():
                pool.forget(gone)
            self.pools = {
                key: pool for key, pool in self.pools.items() if pool.going or pool.resting
            }
            self.complete, self._shares = False, {}

    def _lanes(self, event: Event, sighting: Sighting) -> list[tuple[Lane, float, bool]]:
        """Each that gets the event, its surprise as a stray, and whether it may begin a claim."""
        return [(lane, surprise, True) for lane, surprise in self.index.uses[sighting.action]]

    def _sweep(self, key: _Key) -> None:
        pool = self.pools[key]
        before = self._weight([pool])
        shares = pool.sweep(self.world, self._width) or pool.shares(self.world)
        if self.fit is not None:
            self.fit += before - self._weight([pool])
        self._shares[key] = shares
        if (
            len(shares.each)
            > _CLUTTER
            < sum([s.done > 0 and not s.claim.reported for s in shares.each])
        ):
            told = tellings(shares.each, self.world, None, finished_only=True)
            latest = self.order - HORIZON
            old = [story for story in told if all(t.claim.events[-1].order < latest for t in story)]
            pool.report(telling.claim for story in old for telling in story)
            self._settle(old)
            del self._shares[key]

    def _weight(self, pools: Iterable[Pool]) -> float:
        return 0.0 if self.fit is None else sum(pool.shares(self.world).total for pool in pools)

    def log_likelihood(self) -> float:
        return (self.fit or 0.0) + self._weight(self.pools.values())

    def _settle(self, stories: list[list[Telling]]) -> None:
        likely = (told for told in stories if 0 < total(told) >= self.least)
        found = [Hypothesis(told, self.world, self.context) for told in likely]
        self.past += found
        self.settled += len(found)

    def shares(self, finished_only: bool = False) -> list[list[Share]]:
        """Those of each pool."""
        found, known = [], self._shares
        for key, pool in self.pools.items():
            if finished_only and not any(c.bundle.finishes for c in (*pool.going, *pool.resting)):
                continue
            shares = known.get(key) or known.setdefault(key, pool.shares(self.world))
            found.append(shares.each)
        return found

    @property
    def exact(self) -> bool:
        """Whether little was dropped, on the way to the shares that have been asked for."""
        exact = self.complete
        for key, pool in self.pools.items():
            exact = exact and pool.complete and (key not in self._shares or self._shares[key].exact)
        return exact

    def close(self) -> None:
        """Settle what has finished, as the episode is over."""
        told = (tellings(s, self.world, None, finished_only=True) for s in self.shares(True))
        self._settle([story for pool in told for story in pool])
        self.complete = self.exact

    def _begin(self, event: Event) -> None:
        if self.keep:
            self.close()
        self.complete |= not self.keep
        fit = self.log_likelihood()
        going_on = event.period in (None, self.period) and self.index.spans
        carried = {key: pool.carried(self.world) for key, pool in self.pools.items() if going_on}
        self.pools = {key: pool for key, pool in carried.items() if pool}
        self.world.begin(self.order, bool(self.pools))
        if self.fit is not None:
            self.fit = fit - self._weight(self.pools.values())
        self.earlier, self.doing = self.settled, self.doing if self.pools else ()
        self.period = self.period if event.period is None else event.period
        self.episode = self.episode if event.episode is None else event.episode
        given = {"period": event.period, "episode": event.episode}
        self.context = self.context | {
            k: event.record[k] for k, v in given.items() if v is not None
        }
