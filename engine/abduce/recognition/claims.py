"""A claim: some events, and the bundle of all matches that take exactly those."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from abduce.recognition.bundles import NEXT_EPISODE, Bundle
from abduce.recognition.events import Event
from abduce.recognition.index import Lane
from abduce.recognition.rivals import Places, share
from abduce.recognition.values import Sighting, Someone, real, someone
from abduce.recognition.world import World

FLOOR = (
    3e-4  # A claim of a lower belief is dropped, unless that is only because its tactic is rare.
)
FAINT = math.log(1e-2)  # its odds beside that prior, below which it is dropped all the same
WORTH_SAYING = 0.01  # Dropping a claim of more belief than this for lack of room is reported.
ROOM = 0.4  # for intricate matches, as a share of the room for claims
LONGEST = 500  # events in one occurrence
HEAVY = 24  # So many new intricate matches are worth a sweep, in however few claims.
FEW = 8  # So many claims stay apart, and are not worth a sweep.


@dataclass(slots=True, eq=False)
class Claim:
    """It does not change once made, so copies and hypotheses can hold on to it."""

    events: tuple[Event, ...]
    places: Places
    bundle: Bundle
    score: float  # the logarithm of its best match's odds against those events being stray
    names: dict[Any, Someone]  # what stands for each value
    tick: int  # how many actions its first event's team had made at its last
    count: int  # and all teams
    reported: bool = False  # Whatever it has finished is in the past now.
    current: bool = True  # False once its episode is over
    absorbed: float = 0.0  # the part of its score that is from claims merged into it


class Share(NamedTuple):
    """A claim with its belief. Weights in its bundle turn into beliefs by the two scales."""

    claim: Claim
    belief: float
    going: float
    done: float
    decay: float
    odds: float
    alive: bool  # It can still go on.

    @property
    def best(self) -> float:
        """About the belief of its likeliest story."""
        bundle = self.claim.bundle
        scale = max(self.going, self.done) if bundle.finishes else self.going * self.decay
        return min(self.belief, scale * bundle.stories[0].most)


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
        self._sweep_at = FEW
        self._made = 0  # intricate matches since the last sweep

    def copy(self) -> Pool:
        other = Pool(self.lane)
        other.going, other.resting = self.going.copy(), self.resting.copy()
        other.complete, other._sweep_at, other._made = self.complete, self._sweep_at, self._made
        return other

    def take(self, event: Event, sighting: Sighting, evidence: float, world: World) -> None:
        """Add the claims that end with this event. `evidence` is what it adds whoever did it."""
        action, success, form, leaves = sighting
        ticks, count, team = world.ticks, world.count, event.team
        evidence += math.log(event.confidence)
        made = []
        empty = Claim((), (), self.lane.start, self.lane.start.gain, {}, ticks.get(team, 0), count)
        for claim in (empty, *self.going):
            bundle, names = claim.bundle, claim.names
            if not bundle.ways(action):
                continue
            events = (*claim.events, event)
            first = events[0].team
            key = (action, success, first == team, form, *[names.get(v, new) for v, new in leaves])
            if (world.hurried and names) or (after := bundle.after(key, events, world)) is None:
                continue
            score, tick = claim.score + evidence + after.gain, ticks.get(first, 0)
            if claim.events:
                gap = (
                    tick - claim.tick if first == team else count - claim.count - tick + claim.tick
                )
                score -= math.log((gap + 1) * (gap + 2))
            if len(events) > LONGEST or not after.complete:
                self.complete = False
            if len(events) > LONGEST or score < after.rarity + 2 * FAINT:
                continue
            ordinal = len(claim.events)
            known = {v: someone(ordinal, new.leaf, new.kind) for v, new in leaves if new is not v}
            places = (*claim.places, event.order)
            tick += first == team
            self._made += len(after.intricate)
            made.append(
                Claim(
                    events,
                    places,
                    after,
                    score,
                    known | names,
                    tick,
                    count + 1,
                    False,
                    True,
                    claim.absorbed,
                )
            )
        for claim in _merged(made) if len(made) > FEW else made:
            (self.going if claim.bundle.going else self.resting).append(claim)

    @property
    def crowded(self) -> bool:
        return len(self.going) + len(self.resting) > self._sweep_at or self._made > HEAVY

    def shares(self, world: World) -> Shares:
        weighed: list[tuple[Claim, float, float, float]] = []
        rivals: list[tuple[Places, float]] = []
        ticks, overlapping = world.ticks, self.lane.overlapping
        for claim in (*self.going, *self.resting):
            decay = 1 / (ticks[claim.events[0].team] - claim.tick + 1)
            going, done = claim.bundle.now(claim.events, world, decay)
            going = going if claim.current else 0.0
            if going or done:
                weighed.append((claim, going, done, decay))
                if not overlapping:
                    rivals.append((claim.places, claim.score + math.log(going + done)))
                    continue
                for weight, finished in (going, False), (done, True):
                    score = claim.score + math.log(weight) if weight else -math.inf
                    rivals.append((places_of(claim, finished and bool(weight)), score))
        beliefs, exact, weight_of_all = share(rivals)
        shares = []
        for n, (claim, going, done, decay) in enumerate(weighed):
            if overlapping:
                belief = beliefs[2 * n] + beliefs[2 * n + 1]
                scales = going and beliefs[2 * n] / going, done and beliefs[2 * n + 1] / done
                odds = max(rivals[2 * n][1], rivals[2 * n + 1][1])
            else:
                belief, odds = beliefs[n], rivals[n][1]
                scales = (belief / (going + done),) * 2
            shares.append(Share(claim, belief, *scales, decay, odds, going > 0))
        return Shares(shares, exact, weight_of_all)

    def sweep(self, world: World, width: int) -> None:
        """Keep the `width` likeliest claims that can go on, and the likely ones that cannot."""
        shares = self.shares(world).each
        self.going, self.resting, self._made = [], [], 0
        taken: set[int] = set()
        for claim, belief, _, _, _, odds, alive in sorted(
            shares, key=lambda s: (s.claim.reported, -s.belief)
        ):
            unrivalled = belief > 0 and math.log(belief) > min(odds, 0.0) + FAINT
            if belief < FLOOR and not (unrivalled and odds > claim.bundle.rarity + FAINT):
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
        if sum([len(claim.bundle.intricate) for claim in self.going]) > width * ROOM:
            self._thin(world, {s.claim: s.going * s.decay for s in shares}, int(width * ROOM))
        kept = len(self.going) + len(self.resting)
        self._sweep_at = max(FEW, kept + min(kept // 2, width))

    def _thin(self, world: World, scales: dict[Claim, float], most: int) -> None:
        """Keep only the likeliest of the intricate matches."""
        beliefs = [
            (scales[claim] * match.weight * match.residual.going_on, claim)
            for claim in self.going
            for match in claim.bundle.intricate
        ]
        beliefs.sort(key=lambda pair: -pair[0])
        self.complete &= sum([belief for belief, _ in beliefs[most:]]) < WORTH_SAYING * 10
        room = Counter(claim for _, claim in beliefs[:most])
        claims, self.going = self.going, []
        for claim in claims:
            if room[claim] == len(claim.bundle.intricate):
                self.going.append(claim)
            elif fewer := claim.bundle.after((room[claim],), claim.events, world):
                thinned = replace(claim, bundle=fewer, score=claim.score + fewer.gain)
                (self.going if fewer.going else self.resting).append(thinned)

    def report(self, claims: Iterable[Claim]) -> None:
        """They stay only as rivals, and to go on."""
        past = set(claims)
        for kept in self.going, self.resting:
            kept[:] = [replace(claim, reported=True) if claim in past else claim for claim in kept]

    def carried(self, world: World) -> Pool | None:
        """What goes on into the next episode."""
        pool = Pool(self.lane)
        claims = (*self.going, *self.resting) if self.lane.spans else ()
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


def places_of(claim: Claim, finished: bool) -> Places:
    """Occurrences of an overlapping tactic only may not begin with one event, or end with one."""
    if not claim.bundle.lane.overlapping:
        return claim.places
    first = 2 * claim.places[0]
    return (first, 2 * claim.places[-1] + 1) if finished else (first,)


def _merged(claims: list[Claim]) -> list[Claim]:
    """Any subset of a run of events can be a repeat's rounds, so one event can make many claims.

    Those that begin alike and can go on alike become their likeliest, which takes over their odds.
    """
    beginning: dict[Event, list[Claim]] = {}
    for claim in claims:
        beginning.setdefault(claim.events[0], []).append(claim)
    kept = []
    for group in beginning.values():
        if len(group) <= 2 or any(len(claim.bundle.intricate) > FEW for claim in group):
            kept += group
            continue
        alike: dict[Hashable, list[Claim]] = {}
        for claim in group:
            future, places = claim.bundle.future
            alike.setdefault((future, *[real(p, claim.events) for p in places]), []).append(claim)
        for same in alike.values():
            best, top = max(same, key=lambda c: c.score - c.absorbed), max([c.score for c in same])
            score = top + math.log(sum([math.exp(claim.score - top) for claim in same]))
            kept.append(replace(best, score=score, absorbed=best.absorbed + score - best.score))
    return kept
