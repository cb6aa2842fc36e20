"""Working out how tactics begin before the first event, so that a control loop does not wait."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from abduce.recognition.bundles import Bundle, Key
from abduce.recognition.lanes import Lane
from abduce.recognition.residuals import Unfolding
from abduce.recognition.values import NEW, UNDECLARED, Someone, someone
from abduce.recognition.world import World

RESIDUALS = 12  # of each simple tactic
SHAPES = 4000  # of a lane's first two events


def rehearse(lane: Lane) -> None:
    if lane.rehearsed:
        return
    lane.rehearsed = True
    for unfolding in lane.unfoldings:
        _unfold(unfolding)
    if all(unfolding.plain and unfolding.simple for unfolding in lane.unfoldings):
        world = World(lane.index)
        firsts = ((lane.start.after(key, (), world), key) for key in _shapes(lane.start, []))
        seconds = (
            (first, key)
            for first, (_, _, _, _, *leaves) in firsts
            if first
            for key in _shapes(first, [someone(0, leaf.leaf, leaf.kind) for leaf in leaves])
        )
        for first, key in islice(seconds, SHAPES):
            if lane.half_full:
                break
            first.after(key, (), world)


def _unfold(unfolding: Unfolding) -> None:
    residuals = [unfolding.start] * unfolding.simple
    for residual in islice(residuals, RESIDUALS):
        for after in (move.after for moves in residual.moves.values() for move in moves):
            residuals += [after] if after.going_on and after not in residuals else []


def _shapes(bundle: Bundle, known: list[Someone]) -> Iterator[Key]:
    """Of the next event, if its arguments all differ and no tactic names them."""
    for action in sorted(bundle.actions):
        places = range(len(bundle.lane.values.sizes[action]))
        for leaves in product(*([someone(NEW, n, UNDECLARED), *known] for n in places)):
            if len(set(leaves)) == len(leaves):
                yield action, True, True, None, *leaves
