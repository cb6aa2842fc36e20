"""Sharing belief between claims on the same events.

A *reading* of the events is a set of claims with no place in common; whatever is left is stray.
Its weight is the product of its claims' odds, and a claim's belief is the share of all weight held
by the readings that contain it.

>>> beliefs, _, _ = share([((0,), log(8)), ((0,), log(1)), ((5,), 0.0)])
>>> [round(belief, 2) for belief in beliefs]
[0.8, 0.1, 0.5]
"""

from __future__ import annotations

from collections.abc import Sequence
from heapq import nlargest
from math import exp, log

FEW = 8
WEAK = log(2e-3)  # Among many claims, one of lower odds takes only what the others leave.
WIDEST = 64  # partial readings kept at each event
NEGLIGIBLE = 0.01  # the share of their weight that may be dropped without saying so
_SAFE = 600.0  # the largest exponent

Places = tuple[int, ...]  # in rising order
_Option = tuple[int, float, int]  # a claim: its places as bits, its log odds, and its number


def share(claims: Sequence[tuple[Places, float]]) -> tuple[list[float], bool, float]:
    """Takes places and log odds. Gives beliefs, whether little was dropped, and the log total."""
    beliefs = [0.0] * len(claims)
    # A claim on one place only makes that place worth more when no longer claim takes it.
    alone: dict[int, float] = {}
    singles, longer = [], []
    for n, (places, score) in enumerate(claims):
        if len(places) == 1:
            place, odds = places[0], exp(score if score < _SAFE else _SAFE)
            alone[place] = alone.get(place, 1.0) + odds
            singles.append((n, place, odds))
        else:
            longer.append((places, score, n))
    worth = {place: log(odds) for place, odds in alone.items()}
    exact, total = True, 0.0
    taken: dict[int, float] = {}
    if longer:
        longer.sort()
        origin, options, largest = longer[0][0][0], [], 0.0
        for places, score, n in longer:
            mask = 0
            for place in places:
                mask |= 1 << place - origin
                if place in worth:
                    score -= worth[place]
            options.append((mask, score, n))
            largest += abs(score)
        weak = (
            {n: exp(score) for _, score, n in options if score < WEAK} if len(options) > FEW else {}
        )
        options = [option for option in options if option[2] not in weak] if weak else options
        if largest < _SAFE and (listed := _listed(options, beliefs)) is not None:
            total = listed
        else:
            exact, total = _swept(options, beliefs)
        for places, _, n in longer:
            for place in places:
                taken[place] = taken.get(place, 0.0) + beliefs[n]
        for places, _, n in longer if weak else ():
            if n in weak:
                beliefs[n] = weak[n] * max(0.0, 1 - max([taken[place] for place in places]))
                total += beliefs[n]
    for n, place, odds in singles:
        if (free := 1 - taken.get(place, 0.0)) > 1e-12:
            beliefs[n] = free * odds / alone[place]
    return beliefs, exact, total + sum(worth.values())


def _listed(options: list[_Option], beliefs: list[float]) -> float | None:
    """Where there are few readings it is quickest to list them. None if there are more."""
    readings: list[tuple[int, float, tuple[int, ...]]] = [(0, 1.0, ())]
    total = 1.0
    for mask, score, n in options:
        if len(readings) > WIDEST:
            return None
        odds = exp(score)
        for taken, weight, members in readings[:]:
            if not taken & mask:
                readings.append((taken | mask, weight * odds, (*members, n)))
                total += weight * odds
    for _, weight, members in readings:
        for n in members:
            beliefs[n] += weight / total
    return log(total)


def _swept(claims: list[_Option], beliefs: list[float]) -> tuple[bool, float]:
    """Forwards and backwards over first places. A state is the places ahead that are taken."""
    starting: dict[int, list[_Option]] = {}
    for claim in claims:
        starting.setdefault(claim[0] & -claim[0], []).append(claim)
    # Each place is priced at its best use. That changes no ratio, but it keeps weights below 1 and
    # makes states comparable when they have taken different numbers of places.
    prices: dict[int, float] = {}
    for mask, score, _ in claims:
        each = score / mask.bit_count()
        for bit in _bits(mask) if score > 0 else ():
            if each > prices.get(bit, 0.0):
                prices[bit] = each

    def price(mask: int) -> float:
        return sum([prices.get(bit, 0.0) for bit in _bits(mask)])

    layers, ahead = [], 0
    for options in reversed(starting.values()):
        choices, later = [(0, 1.0, -1)], ahead
        for mask, score, n in options:
            choices.append((mask, exp(score - price(mask)), n))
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
                    if (left := leaving & ~both) not in unused:
                        unused[left] = exp(-min(price(left), _SAFE))
                    state, flow = both & later, weight * factor * unused[left]
                    after[state] = after.get(state, 0.0) + flow
                    edges.append((taken, n, state, flow))
        trail.append((edges, after))
        kept = nlargest(WIDEST, after, key=after.__getitem__)
        best = after[kept[0]]
        states, scale = {state: after[state] / best for state in kept}, scale + log(best)
        if len(after) > WIDEST:
            exact &= sum(states.values()) * best >= (1 - NEGLIGIBLE) * sum(after.values())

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
    return exact, scale + log(states[0])


def _bits(mask: int) -> list[int]:
    bits = []
    while mask:
        bits.append(lowest := mask & -mask)
        mask ^= lowest
    return bits
