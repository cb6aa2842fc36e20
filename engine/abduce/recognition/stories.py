"""From claims to hypotheses: gathering the matches that tell one story, as few as will do."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import TypeAlias

from abduce.plans.stakes import UNBOUNDED
from abduce.recognition.bundles import Story
from abduce.recognition.claims import Claim, Share, places_of
from abduce.recognition.values import Someone, real
from abduce.recognition.world import World

# Of a claim: the most that one story can bring, and what a weight in its bundle does.
Peak: TypeAlias = tuple[float, float, Claim]


@dataclass(slots=True)
class Telling:
    """The part of a claim's belief that is for one story, under way or finished."""

    belief: float
    finished: bool
    claim: Claim
    story: Story
    factors: tuple[float | None, ...]  # of each of its matches that end with a `without`


def tellings(
    shares: Iterable[Share],
    world: World,
    tactics: Collection[str] | None,
    least: float = 0.0,
    finished_only: bool = False,
) -> list[list[Telling]]:
    """For each hypothesis about these tactics, its tellings. The first speaks for all."""
    alike: dict[Hashable, list[Telling]] = {}
    for each in shares:
        claim = each.claim
        bundle, events = claim.bundle, claim.events
        if not (each.belief and claim.current) or (finished_only and not each.done):
            continue
        stories = bundle.stories
        if tactics is not None and len(stories) > len(tactics) + 2:
            by_tactic = bundle.by_tactic
            stories = [story for name in tactics if name in by_tactic for story in by_tactic[name]]
        # The fields of an inferred event are guesses, and cannot make it surer than it is.
        sure = math.prod([e.confidence for e in events if e.why]) if world.inferred else 1.0
        for story in stories:
            if tactics is not None and story.tactic not in tactics:
                continue
            going, done = (
                (story.open * each.decay, 0.0)
                if bundle.plain
                else story.now(events, world, each.decay)
            )
            args = [
                events[a.event].leaves[a.leaf]
                if type(a) is Someone
                else real(a, events)
                if story.nested
                else a
                for a in story.args
            ]
            key = story.tactic, story.flipped, *args
            factors = story.factors(events, world) if story.standing else ()
            if done and not claim.reported:
                # In the end, what could have stopped here and has not gone on did stop here.
                belief = done * each.done + (going * each.going if finished_only else 0.0)
                told = Telling(min(1.0, belief) * sure, True, claim, story, factors)
                alike.setdefault(key, []).append(told)
            if going and not finished_only:
                told = Telling(going * each.going * sure, False, claim, story, factors)
                alike.setdefault(key, []).append(told)
    found: list[list[Telling]] = []
    for same in alike.values():
        if len(same) == 1:
            found.append(same)
        elif sum([telling.belief for telling in same]) >= least:
            found += _occurrences(same)
    return found


def _occurrences(told: list[Telling]) -> list[list[Telling]]:
    """Beliefs add up only over tellings that exclude each other: those that claim one place."""
    told.sort(key=lambda telling: -telling.belief * (1 + 1e-9 * telling.finished))
    best = told[0]
    anchor = places_of(best.claim, best.finished)[0]
    if all(
        t.finished == best.finished and places_of(t.claim, t.finished)[0] == anchor for t in told
    ):
        return [told]
    groups: list[dict[int, list[Telling]]] = []
    owners: dict[int, int] = {}
    for telling in told:
        places = places_of(telling.claim, telling.finished)
        number = min([owners.get(place, len(groups)) for place in places])
        if number == len(groups):
            groups.append({place: [] for place in places})
            owners.update(dict.fromkeys(places, number))
        group = groups[number]
        for place in places:
            if place in group:
                group[place].append(telling)
    occurrences = []
    for group in groups:
        kept = max(group.values(), key=total)
        finished = sum([t.belief if t.finished else -t.belief for t in kept]) >= -1e-12
        occurrences.append(sorted(kept, key=lambda telling: telling.finished != finished))
    return occurrences


def total(told: list[Telling]) -> float:
    return sum([telling.belief for telling in told])


def at_stake(story: Story, claim: Claim) -> float:
    """No less than the size of the utility that is still to come."""
    if any(event.status == "doing" for event in claim.events):
        return UNBOUNDED
    return claim.bundle.stakes[story]


def peaks(shares: Iterable[Share], staked: bool) -> list[Peak]:
    """The lowest first. If `staked`, a belief counts times the most that could be at stake."""
    found = []
    for each in shares:
        claim = each.claim
        bundle = claim.bundle
        scale = each.going if bundle.finishes else each.going * each.decay
        if staked:
            story = next(iter(bundle.stakes))
            found.append((scale * story.most * at_stake(story, claim), scale, claim))
        else:
            scale = max(scale, each.done)
            found.append((scale * bundle.stories[0].most, scale, claim))
    found.sort(key=itemgetter(0))
    return found


def contenders(peaks: list[Peak], floor: float, staked: bool) -> dict[str, None]:
    """The tactics that could have a hypothesis that reaches the floor.

    A hypothesis has at most one story from each claim. The faint claims cannot bring half of the
    floor between them, so a story in one of the others must bring its part of the rest.
    """
    names: dict[str, None] = {}
    short, faint = floor, 0
    while faint < len(peaks) and short - peaks[faint][0] > floor / 2:
        short -= peaks[faint][0]
        faint += 1
    whole = sum([peak for peak, _, _ in peaks[faint:]])
    for peak, scale, claim in reversed(peaks[faint:]) if whole >= short else ():
        part = short * peak / whole / scale
        for story in claim.bundle.stakes if staked else claim.bundle.stories:
            if story.most * (at_stake(story, claim) if staked else 1) < part:
                break
            names[story.tactic] = None
    return names


def likeliest_tactics(peaks: list[Peak], names: Iterable[str]) -> list[tuple[float, str]]:
    """Minus the most that a hypothesis of each could be believed, and its name; the best first."""
    bounds = dict.fromkeys(names, 0.0)
    for _, scale, claim in peaks:
        stories = claim.bundle.by_tactic
        for name in bounds.keys() & stories.keys():
            bounds[name] -= scale * stories[name][0].most
    return sorted(zip(bounds.values(), bounds, strict=True))
