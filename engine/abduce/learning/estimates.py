"""From counts to numbers. Each is drawn towards the author's, the more so the less data it has."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from abduce.language.adjustments import Numbers, Place, settings
from abduce.language.syntax import Action, Group, parts
from abduce.learning.finding import Found
from abduce.learning.tally import Tally, traits
from abduce.plans.methods import Method, Task
from abduce.recognition.index import Index
from abduce.recognition.lanes import LEAST_STRAY
from abduce.terms import name_of

TRIALS = 2  # what the author's probability is worth
OCCURRENCES = 0.5  # and the author's prior
PLAIN = 0.97  # the share of a tactic's plain occurrences that must stay recognised
MARGIN = math.log(1.2)  # the odds that they keep


def authored(index: Index) -> dict[Place, float]:
    """Every number, defaults included. Alternatives' weights are their shares."""
    library, compiled = index.planner.library, index.planner.compiled
    numbers = {("prior", t.call.span): t.prior for t in compiled.tactics.values()}
    for name, action in library.actions.items():
        numbers["succeeds", action.span], numbers["seen", action.span] = (
            action.succeeds,
            action.seen,
        )
        numbers["background", action.span] = index.background[name]
    numbers |= {("effect", effect.span): effect.probability for effect in library.effects()}
    numbers |= {("stray", c.span): c.chance for group in library.groups() for c in group.conditions}
    numbers |= {("utility", span): value for _, value, span in library.program.utilities}
    weights = {group.span: group.weight for group in library.groups()}
    for setting in settings(library):
        if setting.key in ("weights", "either"):
            total = sum(weights[span] for span in setting.spans)
            numbers |= {place: weights[place[1]] / total for place in setting.places}
    return numbers


def smoothed(hits: float, trials: float, guess: float, worth: float = TRIALS) -> float:
    return (hits + worth * guess) / (trials + worth)


def estimated(
    tally: Tally, index: Index, first: Numbers, kept: Collection[Place]
) -> dict[Place, float]:
    """The numbers that recognition depends on. `first` are the author's."""
    numbers = {
        place: smoothed(tally.hits[place], trials, first[place])
        for place, trials in tally.trials.items()
        if place in first and place not in kept
    }
    library = index.planner.library
    stray = [("background", action.span) for action in library.actions.values()]
    numbers |= _shares({place: tally.hits[place] for place in stray}, first, kept)
    for setting in settings(library):
        if setting.key in ("weights", "either"):
            shares = _shares({p: tally.chosen[p[1]] for p in setting.places}, first, kept)
            numbers |= {p: shares.get(p, first[p]) for p in setting.places if shares}
    return numbers | _priors(tally, index, first, kept)


def _shares(
    counts: dict[Place, float], first: Numbers, kept: Collection[Place]
) -> dict[Place, float]:
    """Those that are not kept divide the rest."""
    free = {place: count for place, count in counts.items() if place not in kept}
    rest = 1 - sum(first[place] for place in counts if place in kept)
    guessed, total = sum(first[place] for place in free), sum(free.values())
    return {
        place: rest * smoothed(count, total, first[place] / guessed, len(free))
        for place, count in free.items()
        if total and rest > 0
    }


def _priors(
    tally: Tally, index: Index, first: Numbers, kept: Collection[Place]
) -> dict[Place, float]:
    starts = {match.unfolding.name: match for lane in index.lanes for match in lane.start.matches}
    priors, ordinary = {}, []
    for name, tactic in index.planner.compiled.tactics.items():
        if name not in starts or (place := ("prior", tactic.call.span)) in kept:
            continue
        # Some occurrences leave no event at all.
        moves = starts[name].residual.moves.values()
        visible = max(0.1, sum(move.probability for alike in moves for move in alike))
        free = max(
            tally.starts[name], tally.events - tally.taken[name if tactic.overlapping else None]
        )
        prior = smoothed(
            tally.starts[name], free * visible, first[place], OCCURRENCES / first[place]
        )
        priors[place] = min(prior, 1 - LEAST_STRAY)
        ordinary += [] if tactic.overlapping else [place]
    excess = max(1.0, sum(priors[place] for place in ordinary) / (1 - LEAST_STRAY))
    return priors | {place: priors[place] / excess for place in ordinary}


def unknowable(index: Index) -> Iterator[Place]:
    """What events from a source that never records some actions cannot tell."""
    compiled, possible = index.planner.compiled, set[Task]()

    def can(method: Method) -> bool:
        return all(
            name_of(call.atom) not in index.unrecorded
            if isinstance(call.target, Action)
            else call.target in possible
            for call in method.calls
        )

    while more := {t for t in compiled.tasks if t not in possible and any(map(can, t.methods))}:
        possible |= more
    for name in index.unrecorded:
        yield from ((key, compiled.library.actions[name].span) for key in ("seen", "background"))
    for method in (method for task in compiled.tasks for method in task.methods if not can(method)):
        yield from ((key, method.span) for key in ("weights", "either"))
    for name, tactic in compiled.tactics.items():
        if tactic.task not in possible:
            yield "prior", tactic.call.span
            inside = (p for way in compiled.library.definitions[name] for p in parts(way.body))
            groups = (part for part in inside if isinstance(part, Group))
            yield from (("stray", c.span) for group in groups for c in group.conditions)


class Anchor(NamedTuple):
    """An occurrence that was recognised with nothing assumed."""

    odds: float  # their logarithm, with every number at 1
    powers: list[tuple[Place, int]]  # Its odds are in proportion to each number to this power.

    def at(self, numbers: Numbers) -> float:
        powers = ((numbers.get(place), power) for place, power in self.powers)
        return self.odds + sum(power * math.log(number) for number, power in powers if number)


def anchors(found: Iterable[Found], index: Index, numbers: Numbers) -> Iterator[tuple[str, Anchor]]:
    """`numbers` are all those under which they were found."""
    alike: dict[tuple[str, int], list[Found]] = {}
    for each in found:
        if each.finished and traits(each.match).plain and not any(e.why for e in each.events):
            alike.setdefault((each.tactic, each.events[-1].index), []).append(each)
    actions = index.planner.library.actions
    for readings in alike.values():
        if (belief := sum(each.belief for each in readings)) < 0.5:
            continue
        best = max(readings, key=lambda each: each.belief)
        trait, spans = traits(best.match), [actions[e.action or ""].span for e in best.events]
        powers = [(("prior", best.match.unfolding.tactic.call.span), 1)]
        powers += [(("stray", span), -1) for span in trait.met]
        powers += [((key, span), 1) for span in trait.chosen for key in ("weights", "either")]
        for span, told in zip(spans, trait.told, strict=True):
            powers += [(("seen", span), 1), (("background", span), -1)]
            powers += [(("succeeds", span), -1)] if told else []
        odds = max(best.odds, math.log(belief / max(1 - belief, 1e-3)))
        yield best.tactic, Anchor(odds - Anchor(0.0, powers).at(numbers), powers)


def shortfall(plain: list[Anchor], first: Numbers, numbers: Numbers) -> float:
    """The factor that a prior lacks, for what the author's numbers recognise to stay recognised."""
    odds = ((anchor.at(first), anchor.at(numbers)) for anchor in plain)
    spare = sorted(new - min(old, MARGIN) for old, new in odds if old >= 0)
    return math.exp(min(50.0, -spare[int(len(spare) * (1 - PLAIN))])) if spare else 0.0
