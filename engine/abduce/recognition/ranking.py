"""The best hypotheses, found without building the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from heapq import nlargest

from abduce.recognition.focus import Focus
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.present import Present
from abduce.recognition.stories import contenders, tellings, total

BELIEF_FLOOR = 0.05  # below it, a hypothesis does not count when ranking by expected utility
RANKS = ("belief", "eu", "stake")


def ranked(present: Present, focus: Focus, top: int | None, rank: str) -> list[Hypothesis]:
    planner = present.index.planner
    if not planner.has_utilities:
        found = _by_belief(present, focus, top)
        return [h for h in found if rank != "eu" or h.belief >= BELIEF_FLOOR][:top]
    if rank == "eu":
        likely = _ordered(_reaching(present, focus, BELIEF_FLOOR, None), lambda h: h.belief)
        return _ordered(likely, lambda h: h.eu)[:top]
    if rank == "stake" and (found := _by_stake(present, focus, top)):
        return found
    found = _by_belief(present, focus, top)
    # Expected utility is costly, so it is only asked of those that are tied.
    tied = len({round(h.belief, 9) for h in found}) < len(found)
    return (
        sorted(found, key=lambda h: (-round(h.belief, 9), -round(h.eu, 12))) if tied else found
    )[:top]


def _ordered(found: Iterable[Hypothesis], key: Callable[[Hypothesis], float]) -> list[Hypothesis]:
    return sorted(found, key=lambda h: -round(key(h), 9))


def _by_belief(present: Present, focus: Focus, top: int | None) -> list[Hypothesis]:
    """The `top` likeliest, and all that tie with the last."""
    if top is None:
        return _ordered(_reaching(present, focus, 0.0, None), lambda h: h.belief)
    bests = [share.best for shares in present.shares() for share in shares]
    guess = nlargest(top, bests)[-1] if len(bests) >= top else 0.0
    for floor in guess, guess / 100, 0.0:
        found = _reaching(present, focus, floor, None)
        if len(found) >= top:
            break
    if len(found) > 1:
        found = _ordered(found, lambda h: h.belief)
        least = round(found[:top][-1].belief, 9)
        found = [h for h in found if round(h.belief, 9) >= least]
    return found


def _by_stake(present: Present, focus: Focus, top: int | None) -> list[Hypothesis]:
    """Each is assessed only if its belief and its tactic's utilities leave it a chance."""
    most = present.index.planner.most_at_stake
    shares = [share for shares in present.shares() for share in shares if share.alive]
    guess = max([s.best * most(s.claim.bundle.stories[0].tactic) for s in shares], default=0.0)
    for floor in (guess / 10, guess / 1e4, 0.0) if top else (0.0,):
        candidates = _reaching(present, focus, floor, most)
        best: list[Hypothesis] = []
        for h in _ordered(candidates, lambda h: 0 if h.complete else h.belief * most(h.tactic)):
            if (
                top
                and len(best) == top
                and best[-1].stake > (not h.complete) * h.belief * most(h.tactic)
            ):
                break
            best.append(h)
            if top:
                best = sorted(best, key=_stakes)[:top]
        if top and len(best) == top and best[-1].stake >= floor:
            break
    return sorted(best, key=_stakes)


def _stakes(hypothesis: Hypothesis) -> tuple[float, float]:
    return -round(hypothesis.stake, 12), -round(hypothesis.belief, 9)


def _reaching(
    present: Present, focus: Focus, floor: float, worth: Callable[[str], float] | None
) -> list[Hypothesis]:
    """Those whose belief, times the worth of their tactic, is at least the floor."""
    found, least = [], floor * (1 - 1e-9)
    for shares in present.shares():
        tactics = (
            contenders(shares, least, worth) if floor else focus.tactics and sorted(focus.tactics)
        )
        for told in tellings(shares, present.world, tactics):
            tactic, belief = told[0].story.tactic, total(told)
            reaches = belief and belief * (worth(tactic) if worth else 1) >= least
            if reaches and focus.includes(tactic) and focus.sees(told[0].claim.events):
                found.append(Hypothesis(told, present.world, present.context))
    if present.settled > present.earlier:
        for h in present.past[present.earlier - present.settled :]:
            if h.belief * (worth(h.tactic) if worth else 1) >= least and h.is_in(focus):
                found.append(h)
    return found
