"""A pool: the claims that compete for some events, and which of them are kept."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import replace
from math import log
from operator import attrgetter, itemgetter
from typing import NamedTuple

from abduce.recognition.bundles import NEXT_EPISODE, Bundle
from abduce.recognition.claims import (
    FAINT,
    FEW,
    Claim,
    Share,
    hopeless,
    merged,
    negligible,
    places_of,
)
from abduce.recognition.events import Event
from abduce.recognition.lanes import Lane
from abduce.recognition.rivals import Places, share
from abduce.recognition.values import Sighting, someone
from abduce.recognition.world import World
from abduce.terms import Term

WORTH_SAYING = 0.01  # Dropping a claim of more belief than this for lack of room is reported.
LONGEST_WAIT = 200  # events of its team, after which a next step is no longer expected
LONGEST = 500  # events in one occurrence
APART = 12  # So many claims from one event are not merged, and their rivalries stay exact.
DECISIVE = log(100)  # odds that are worth a sweep at once
HEAVY = 24  # So many new intricate matches are worth a sweep, in however few claims.
ROOM = 0.3  # for intricate matches, as a share of the room for claims
RESERVED = 3  # intricate matches of each tactic that are kept before any others


class Shares(NamedTuple):
    each: list[Share]  # of the claims that still hold
    exact: bool  # or close to it
    total: float  # the logarithm of the weight of all readings


class Pool:
    """The claims of one lane on one team's events."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self.going: list[Claim] = []
        self.resting: list[Claim] = []  # those that can take no more events
        self.complete = True
        self.touched = False  # by an event, since the last sweep
        self._decided = False  # A claim has come that leaves its rivals little.
        self._sweep_at = FEW
        self._made = 0  # intricate matches since the last sweep

    def copy(self) -> Pool:
        other = copy(self)
        other.going, other.resting = self.going.copy(), self.resting.copy()
        return other

    def take(
        self, event: Event, sighting: Sighting, evidence: float, world: World, begins: bool
    ) -> None:
        """Add the claims that end with this event, and unless it `begins` none, only longer ones.

        `evidence` is what it adds whoever did it.
        """
        action, success, form, leaves = sighting
        ticks, count, team = world.ticks, world.count, event.team
        own_tick, made, self.touched = ticks.get(team, 0), [], True
        evidence += log(event.confidence)
        start = self.lane.start
        empty = (Claim((), (), start, start.gain, {}, own_tick, count),) if begins else ()
        for claim in (*empty, *self.going):
            bundle, names, before = claim.bundle, claim.names, claim.events
            if action not in bundle.actions or (world.hurried and before):
                continue
            own = not before or before[0].team == team
            if not own and (team is None or before[0].team is None):
                continue  # An event of no known team is nobody's opponent.
            key = (action, success, own, form, *[names.get(v, new) for v, new in leaves])
            after = bundle.next.get(key, bundle)
            if after is None:
                continue
            events = (*before, event)
            if after is bundle or type(after) is not Bundle:
                after = bundle.after(key, events, world)
                if after is None:
                    continue
            score, ordinal = claim.score + evidence + after.gain, len(before)
            tick = own_tick if own else ticks[before[0].team]
            if ordinal:
                gap = tick - claim.tick if own else count - claim.count - tick + claim.tick
                score -= log((gap + 1) * (gap + 2))
            if ordinal == LONGEST or not after.complete:
                self.complete = False
            if ordinal == LONGEST or (score < FAINT and hopeless(score, after)):
                continue
            known = {v: someone(ordinal, new.leaf, new.kind) for v, new in leaves if new is not v}
            known.update(names)
            if self.lane.overlapping and not self.lane.recursive:  # where most values never return
                known = {value: name for value, name in known.items() if name in after.needed}
            self._decided |= score > DECISIVE
            places = (*claim.places, event.order)
            made.append(
                Claim(events, places, after, score, known, tick + own, count + 1, claim.absorbed)
            )
            if self.lane.recursive:
                self._made += len(after.intricate)
        for claim in merged(made) if len(made) > APART and self.lane.loops else made:
            (self.going if claim.bundle.going else self.resting).append(claim)

    def crowded(self, width: int) -> bool:
        going = len(self.going)
        if self._decided and 2 < going <= FEW and not self.lane.overlapping:
            return True
        return going + len(self.resting) > self._sweep_at or self._made > HEAVY or going > 2 * width

    def shares(self, world: World) -> Shares:
        shares: list[Share] = []
        rivals: list[tuple[Places, float]] = []
        ticks, overlapping = world.ticks, self.lane.overlapping
        for claim in (*self.going, *self.resting):
            bundle = claim.bundle
            gap = ticks[claim.events[0].team] - claim.tick
            decay = 1 / (gap + 1) if gap <= LONGEST_WAIT else 0.0
            if bundle.plain:
                going, done = bundle.open * decay, 0.0
            else:
                going, done = bundle.now(claim.events, world, decay)
            if not claim.current:
                going = 0.0
            if going or done:
                odds = claim.score + log(going + done)
                shares.append(Share(claim, odds, decay, going, done))
                if not overlapping:
                    rivals.append((claim.places, odds))
                    continue
                for weight, finished in (going, False), (done, True):
                    places = places_of(claim, finished) if weight else (2 * claim.places[0],)
                    rivals.append((places, claim.score + log(weight) if weight else -math.inf))
        beliefs, exact, total = share(rivals)
        for n, each in enumerate(shares):
            going, done = each.going, each.done
            if overlapping:
                each.belief = beliefs[2 * n] + beliefs[2 * n + 1]
                each.going, each.done = (
                    going and beliefs[2 * n] / going,
                    done and beliefs[2 * n + 1] / done,
                )
            else:
                each.belief = beliefs[n]
                scale = beliefs[n] / (going + done)
                each.going, each.done = going and scale, done and scale
        return Shares(shares, exact, total)

    def sweep(self, world: World, width: int) -> Shares | None:
        """Keep the `width` likeliest claims that can go on, and the likely ones that cannot.

        It gives their shares, unless it has changed some.
        """
        shares, exact, total = self.shares(world)
        self.going, self.resting, self._made, self.touched = [], [], 0, False
        taken: set[int] = set()
        ranked = sorted(shares, key=attrgetter("belief"), reverse=True)
        ranked.sort(key=attrgetter("claim.reported"))
        for each in ranked:
            claim, belief, alive = each.claim, each.belief, each.going > 0
            if belief < WORTH_SAYING and negligible(each):
                continue
            if alive and claim.bundle.going:
                if len(self.going) >= width:
                    self.complete &= belief < WORTH_SAYING
                    continue
                self.going.append(claim)
            elif claim.reported and not alive:
                self.resting += [] if taken.isdisjoint(claim.places) else [claim]
                continue
            elif len(self.resting) < 4 * width + 64:
                self.resting.append(claim)
            else:
                self.complete &= belief < WORTH_SAYING
            taken.update(claim.places)
        self._decided = False
        kept = {*self.going, *self.resting}
        self._sweep_at = max(FEW, len(kept) + min(len(kept) // 2 + 2, width))
        most = max(1, int(width * ROOM))
        if self.lane.recursive and sum([len(c.bundle.intricate) for c in self.going]) > most:
            self._thin(world, {s.claim: s.going * s.decay for s in shares}, most)
            return None
        return Shares([each for each in shares if each.claim in kept], exact, total)

    def _thin(self, world: World, scales: dict[Claim, float], most: int) -> None:
        """Keep the likeliest of the intricate matches, but first a few of each tactic.

        What is likeliest now is often only what has assumed least, and the next event can tell.
        """
        beliefs = [
            (scales[claim] * match.weight * match.residual.going_on, claim, n, match.unfolding)
            for claim in self.going
            for n, match in enumerate(claim.bundle.intricate)
        ]
        beliefs.sort(key=itemgetter(0), reverse=True)
        ranks: Counter[object] = Counter()
        reserved: list[tuple[float, Claim, int, object]] = []
        others = reserved.copy()
        for entry in beliefs:
            current = entry[3], entry[1].count == world.count
            ranks[current] += 1
            (reserved if current[1] and ranks[current] <= RESERVED else others).append(entry)
        kept, dropped = (ordered := reserved + others)[:most], ordered[most:]
        self.complete &= sum([belief for belief, *_ in dropped]) < WORTH_SAYING
        room: dict[Claim, list[int]] = defaultdict(list)
        for _, claim, n, _ in kept:
            room[claim].append(n)
        claims, self.going = self.going, []
        for claim in claims:
            if len(room[claim]) == len(claim.bundle.intricate):
                self.going.append(claim)
            elif fewer := claim.bundle.after((frozenset(room[claim]),), claim.events, world):
                thinned = replace(claim, bundle=fewer, score=claim.score + fewer.gain)
                (self.going if fewer.going else self.resting).append(thinned)

    def forget(self, teams: Collection[Term | None]) -> None:
        for kept in self.going, self.resting:
            kept[:] = [claim for claim in kept if claim.events[0].team not in teams]

    def amend(self, done: Event) -> None:
        """An action that was being done is over. Nothing that was decided is weighed again."""
        for kept in self.going, self.resting:
            kept[:] = [
                replace(
                    claim, events=tuple(done if e.order == done.order else e for e in claim.events)
                )
                if done.order in claim.places
                else claim
                for claim in kept
                if done.success or done.order not in claim.places
            ]

    def report(self, claims: Iterable[Claim]) -> None:
        """They stay only as rivals, and to go on."""
        past = set(claims)
        for kept in self.going, self.resting:
            kept[:] = [replace(claim, reported=True) if claim in past else claim for claim in kept]

    def carried(self, world: World) -> Pool | None:
        """What goes on into the next episode."""
        if not self.lane.spans:
            return None
        pool, claims = Pool(self.lane), (*self.going, *self.resting)
        for claim in claims:
            if claim.current and (after := claim.bundle.after(NEXT_EPISODE, claim.events, world)):
                reported = bool(after.now(claim.events, world, 0.0)[1])
                aged = replace(
                    claim, bundle=after, score=claim.score + after.gain, reported=reported
                )
                (pool.going if after.going else pool.resting).append(aged)
        if not (pool.going or pool.resting):
            return None
        pool.resting += [
            replace(c, current=False, reported=True) for c in claims if c.bundle.finishes
        ]
        return pool
