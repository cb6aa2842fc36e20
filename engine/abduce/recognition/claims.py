"""A claim: some events, and the bundle of all matches that take exactly those."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from math import log
from typing import Any

from abduce.recognition.bundles import Bundle
from abduce.recognition.events import Event
from abduce.recognition.rivals import Places
from abduce.recognition.values import Someone, real

# A claim whose best story has a lower belief is dropped, unless only a low prior holds it down.
FLOOR = 1e-3
FAINT = log(0.03)  # its odds beside that prior, below which it is dropped all the same
PATIENCE = 4  # The floor rises by itself for every so many events that a claim has waited.
FEW = 8  # So many claims are not worth a sweep.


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
    absorbed: float = 0.0  # the part of its score that is from claims merged into it
    reported: bool = False  # Whatever it has finished is in the past now.
    current: bool = True  # False once its episode is over


@dataclass(slots=True, eq=False)
class Share:
    """A claim with its belief."""

    claim: Claim
    odds: float  # as a logarithm
    decay: float  # the chance that its next step has not come yet
    going: float  # a weight in its bundle that is under way, times this and the decay, is a belief
    done: float  # and one that is finished, times this
    belief: float = 0.0


def negligible(share: Share) -> bool:
    """A claim that has waited long must do better, as it is a rival of all that came since."""
    bundle, belief, odds = share.claim.bundle, share.belief, share.odds
    idle = (
        1 + (1 / share.decay - 1) / PATIENCE
        if share.going and share.decay and not bundle.standing
        else 1
    )
    if belief * bundle.stories[0].most >= FLOOR * idle * bundle.most:
        return False
    unrivalled = belief > 0 and log(belief) > min(odds, 0.0) + FAINT
    return not (unrivalled and odds - log(idle) > bundle.rarity + FAINT)


def hopeless(score: float, bundle: Bundle) -> bool:
    """Whether a sweep would drop it at once."""
    odds = math.exp(score) * bundle.most
    return odds < FLOOR and odds < math.exp(bundle.rarity + FAINT)


def places_of(claim: Claim, finished: bool) -> Places:
    """Occurrences of an overlapping tactic only may not begin with one event, or end with one."""
    if not claim.bundle.lane.overlapping:
        return claim.places
    first = 2 * claim.places[0]
    return (first, 2 * claim.places[-1] + 1) if finished or not claim.bundle.going else (first,)


def merged(claims: list[Claim]) -> list[Claim]:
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
