"""From claims to hypotheses: gathering the matches that tell one story, as few as will do."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from abduce.plans.verdicts import Verdict
from abduce.recognition.bundles import Story
from abduce.recognition.claims import Claim, Share, places_of
from abduce.recognition.values import real
from abduce.recognition.world import World


class Telling(NamedTuple):
    """The part of a claim's belief that is for one story, under way or finished."""

    belief: float
    finished: bool
    claim: Claim
    story: Story
    verdicts: tuple[Verdict, ...]  # on each of its matches that end with a `without`


def tellings(
    shares: Iterable[Share],
    world: World,
    tactics: Collection[str] | None,
    finished_only: bool = False,
) -> list[list[Telling]]:
    """For each hypothesis about these tactics, its tellings. The first speaks for all."""
    alike: dict[Hashable, list[Telling]] = {}
    for claim, belief, going_scale, done_scale, decay, _, _ in shares:
        bundle, events = claim.bundle, claim.events
        if not (belief and claim.current) or (finished_only and not bundle.finishes):
            continue
        stories = bundle.stories
        if tactics is not None:
            stories = [story for name in tactics for story in bundle.by_tactic.get(name, ())]
        for story in stories:
            going, done = story.now(events, world, decay)
            key = story.tactic, story.flipped, *[real(arg, events) for arg in story.args]
            verdicts = story.verdicts(events, world) if story.standing else ()
            if done and not claim.reported:
                alike.setdefault(key, []).append(
                    Telling(done * done_scale, True, claim, story, verdicts)
                )
            if going and not finished_only:
                alike.setdefault(key, []).append(
                    Telling(going * going_scale, False, claim, story, verdicts)
                )
    found: list[list[Telling]] = []
    for told in alike.values():
        found += _occurrences(told) if len(told) > 1 else [told]
    return found


def _occurrences(told: list[Telling]) -> list[list[Telling]]:
    """Beliefs add up only over tellings that exclude each other: those that claim one place."""
    told.sort(key=lambda telling: -telling.belief * (1 + 1e-9 * telling.finished))
    groups: list[dict[int, list[Telling]]] = []
    owners: dict[int, dict[int, list[Telling]]] = {}
    for telling in told:
        places = places_of(telling.claim, telling.finished)
        group = next((owners[place] for place in places if place in owners), None)
        if group is None:
            group = {place: [] for place in places}
            groups.append(group)
            owners.update(dict.fromkeys(places, group))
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


def contenders(
    shares: Sequence[Share], floor: float, worth: Callable[[str], float] | None
) -> list[str]:
    """The tactics that could have a hypothesis whose belief, times their worth, reaches the floor.

    A hypothesis has at most one story from each claim, so some story must bring a fair part.
    """
    names: dict[str, None] = {}
    floor *= (1 - 1e-9) / (sum([share.belief for share in shares]) or 1)
    for claim, belief, going, done, decay, _, _ in shares:
        bundle = claim.bundle
        scale = max(going, done) if bundle.finishes else going * decay
        for story in bundle.stories if belief else ():
            if scale * story.most * (worth(story.tactic) if worth else 1) >= floor * belief:
                names[story.tactic] = None
            elif not worth:
                break
    return list(names)
