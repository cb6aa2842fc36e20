"""Sharing belief between matches that claim the same events.

A *reading* of the events is a set of matches with no claim in common; whatever is left is stray.
Its weight is the product of its matches' odds, and a match's belief is the share of all weight held
by the readings that contain it.

>>> beliefs, exact = share([((0,), math.log(8)), ((0,), math.log(1)), ((5,), 0.0)])
>>> [round(belief, 2) for belief in beliefs]
[0.8, 0.1, 0.5]
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

from abduce.logic.theory import components

WIDEST = 256  # partial readings kept at each event
NEGLIGIBLE = 0.01  # the share of their weight that may be dropped without saying so

Claims = tuple[int, ...]  # in rising order


def share(matches: Sequence[tuple[Claims, float]]) -> tuple[list[float], bool]:
    """The belief of each match, from its claims and log odds; and whether little was dropped."""
    scores: dict[Claims, list[float]] = defaultdict(list)
    for claims, score in matches:
        scores[claims].append(score)
    totals = {claims: log_sum(alike) for claims, alike in scores.items()}
    linked = defaultdict(set)
    for first, *rest in totals:
        linked[first].update(rest)
        for claim in rest:
            linked[claim].add(first)
    starting: dict[int, dict[Claims, float]] = defaultdict(dict)
    for claims, total in totals.items():
        starting[claims[0]][claims] = total
    beliefs: dict[Claims, float] = {}
    exact = True
    for component in components(starting, linked.__getitem__):
        exact &= _sweep(
            [starting.get(claim, {}) for claim in sorted(component)], sorted(component), beliefs
        )
    return [beliefs[claims] * math.exp(score - totals[claims]) for claims, score in matches], exact


def log_sum(scores: list[float]) -> float:
    top = max(scores)
    return top if len(scores) == 1 else top + math.log(sum([math.exp(s - top) for s in scores]))


def _sweep(
    starting: list[dict[Claims, float]], order: list[int], beliefs: dict[Claims, float]
) -> bool:
    """Forwards and backwards over the claims. A state is the set of claims ahead that are taken."""
    place = {claim: n for n, claim in enumerate(order)}
    # Each claim is priced at its best use. That changes no ratio, but it keeps weights below 1 and
    # makes states comparable when they have taken different numbers of claims.
    price = dict.fromkeys(order, 0.0)
    for options in starting:
        for claims, score in options.items():
            for claim in claims:
                price[claim] = max(price[claim], score / len(claims))
    layers = []
    states, exact = {0: 1.0}, True
    for n, options in enumerate(starting):
        choices = [(1, math.exp(-price[order[n]]))] + [
            (
                sum([1 << place[c] - n for c in claims]),
                math.exp(score - sum([price[c] for c in claims])),
            )
            for claims, score in options.items()
        ]
        after: dict[int, float] = defaultdict(float)
        for taken, weight in states.items():
            for mask, factor in [(0, 1.0)] if taken & 1 else choices:
                if not taken & mask:
                    after[(taken | mask) >> 1] += weight * factor
        total = sum(after.values())
        if len(after) > WIDEST:
            after = {
                taken: after[taken] for taken in nlargest(WIDEST, after, key=after.__getitem__)
            }
            exact &= sum(after.values()) >= (1 - NEGLIGIBLE) * total
        layers.append((states, choices, total))
        states = {taken: weight / total for taken, weight in after.items()}

    ahead = {0: 1 / states[0]}
    for options, (states, choices, total) in zip(reversed(starting), reversed(layers), strict=True):
        shares = [0.0] * len(choices)
        here = dict.fromkeys(states, 0.0)
        for taken, weight in states.items():
            for n, (mask, factor) in enumerate([(0, 1.0)] if taken & 1 else choices):
                if not taken & mask:
                    rest = factor * ahead.get((taken | mask) >> 1, 0.0) / total
                    here[taken] += rest
                    shares[n] += weight * rest
        beliefs.update(zip(options, shares[1:], strict=True))
        ahead = here
    return exact
