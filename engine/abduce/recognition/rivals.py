"""Sharing belief between claims on the same events.

A *reading* of the events is a set of claims with no place in common; whatever is left is stray.
Its weight is the product of its claims' odds, and a claim's belief is the share of all weight held
by the readings that contain it.

>>> beliefs, _, _ = share([((0,), math.log(8)), ((0,), math.log(1)), ((5,), 0.0)])
>>> [round(belief, 2) for belief in beliefs]
[0.8, 0.1, 0.5]
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from heapq import nlargest

WIDEST = 96  # partial readings kept at each event
NEGLIGIBLE = 0.01  # the share of their weight that may be dropped without saying so
_SAFE = 600.0  # the largest exponent

Places = tuple[int, ...]  # in rising order


def share(claims: Sequence[tuple[Places, float]]) -> tuple[list[float], bool, float]:
    """Takes places and log odds. Gives beliefs, whether little was dropped, and the log total."""
    beliefs = [0.0] * len(claims)
    # A claim on one place only makes that place worth more when no longer claim takes it.
    alone: dict[int, float] = {}
    longer = []
    for n, (places, score) in enumerate(claims):
        if len(places) == 1:
            beliefs[n] = odds = math.exp(score if score < _SAFE else _SAFE)
            alone[places[0]] = alone.get(places[0], 1.0) + odds
        else:
            longer.append((places, score, n))
    worth = {place: math.log(odds) for place, odds in alone.items()}
    exact, total, free = True, 0.0, dict.fromkeys(alone, 1.0)
    if longer:
        exact, total = _sweep(sorted(longer), worth, beliefs)
        for places, _, n in longer:
            for place in places:
                if place in free:
                    free[place] -= beliefs[n]
    for n, (places, _) in enumerate(claims):
        if len(places) == 1:
            left = free[places[0]]
            beliefs[n] *= left / alone[places[0]] if left > 1e-12 else 0.0
    return beliefs, exact, total + sum(worth.values())


def _sweep(
    claims: list[tuple[Places, float, int]], worth: dict[int, float], beliefs: list[float]
) -> tuple[bool, float]:
    """Forwards and backwards over first places. A state is the places ahead that are taken."""
    origin = claims[0][0][0]
    starting: dict[int, list[tuple[int, float, int]]] = {}
    largest = 0.0
    for places, score, n in claims:
        mask = 0
        for place in places:
            mask |= 1 << place - origin
            score -= worth.get(place, 0.0)
        starting.setdefault(places[0], []).append((mask, score, n))
        largest += abs(score)
    # Each place is priced at its best use. That changes no ratio, but it keeps weights below 1 and
    # makes states comparable when they have taken different numbers of places.
    prices: dict[int, float] = {}
    if largest > _SAFE or len(claims) > 12:
        for options in starting.values():
            for mask, score, _ in options:
                for bit in _bits(mask) if score > 0 else ():
                    prices[bit] = max(prices.get(bit, 0.0), score / mask.bit_count())

    def price(mask: int) -> float:
        return sum([prices.get(bit, 0.0) for bit in _bits(mask)])

    layers, ahead = [], 0
    for options in reversed(starting.values()):
        choices, later = [(0, 1.0, -1)], ahead
        for mask, score, n in options:
            choices.append((mask, math.exp(score - price(mask) if prices else score), n))
            ahead |= mask
        layers.append((choices, later, ahead & ~later))

    states, exact, trail, scale = {0: 1.0}, True, [], sum(prices.values())
    for choices, later, leaving in reversed(layers):
        after: dict[int, float] = {}
        edges = []
        unused: dict[int, float] = {}
        for taken, weight in states.items():
            for mask, factor, n in choices:
                if not taken & mask:
                    both = taken | mask
                    if prices:
                        if (left := leaving & ~both) not in unused:
                            unused[left] = math.exp(-min(price(left), _SAFE))
                        factor *= unused[left]
                    state, flow = both & later, weight * factor
                    after[state] = after.get(state, 0.0) + flow
                    edges.append((taken, n, state, flow))
        trail.append((edges, after))
        states = after
        if prices:
            kept = nlargest(WIDEST, after, key=after.__getitem__)
            scale += math.log(after[kept[0]])
            states = {state: after[state] / after[kept[0]] for state in kept}
            exact &= sum(states.values()) * after[kept[0]] >= (1 - NEGLIGIBLE) * sum(after.values())

    through = {0: 1.0}  # the probability of each state
    for edges, after in reversed(trail):
        before: dict[int, float] = {}
        for taken, n, state, flow in edges:
            if flow and state in through:
                chance = through[state] * (flow / after[state])
                before[taken] = before.get(taken, 0.0) + chance
                if n >= 0:
                    beliefs[n] += chance
        through = before
    return exact, scale + math.log(states[0])


def _bits(mask: int) -> list[int]:
    bits = []
    while mask:
        bits.append(lowest := mask & -mask)
        mask ^= lowest
    return bits
