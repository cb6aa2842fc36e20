"""Conditions that tell at a glance that an event begins nothing of any weight in a lane."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from abduce.plans.verdicts import Verdict
from abduce.recognition.bundles import Key
from abduce.recognition.guards import Check, Guard
from abduce.recognition.shortcuts import Ask, asker, compiled

if TYPE_CHECKING:
    from abduce.recognition.lanes import Lane


def gates(lane: Lane, key: Key, surprise: float, slight: float) -> list[Ask]:
    """If all say False, such an event begins nothing that goes on or has more than slight odds.

    All conditions are first taken to be false, and then each is let go if nothing depends on it.
    """
    shut: dict[Check, bool] = {}

    def judge(guard: Guard) -> Verdict:
        """The best that could be said of any event, but for the conditions that are shut."""
        if type(guard) is not Check:
            return True
        return False if shut.setdefault(guard, False) else compiled(guard).can_hold or None

    def matters() -> bool:
        matches = lane.start.advanced(key, judge, None, None)[0]
        odds = sum(match.weight for match in matches) * math.exp(lane.start.gain + surprise)
        return odds > slight or any(m.residual.agenda or m.notes.standing for m in matches)

    matters()  # to meet all the conditions
    shut = dict.fromkeys(shut, True)
    if matters():
        return [lambda events, world: True]
    for check in sorted(shut, key=_strictness):
        shut[check] = False
        shut[check] = matters()
    return [asker(check) for check in shut if shut[check]]


def _strictness(check: Check) -> tuple[bool, float]:
    """One that waits for later steps is seldom false yet."""
    return compiled(check).can_hold, -check.test.chance
