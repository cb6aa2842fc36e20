"""The best hypotheses, found without building the others."""

from __future__ import annotations

from bisect import insort
from collections import Counter
from collections.abc import Collection

from abduce.recognition.claims import Share
from abduce.recognition.focus import EVERYTHING, Focus
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.present import Present
from abduce.recognition.stories import (
    Telling,
    at_stake,
    contenders,
    likeliest_tactics,
    peaks,
    tellings,
    total,
)

BELIEF_FLOOR = 0.05  # below it, a hypothesis does not count when ranking by expected utility
RANKS = ("belief", "eu", "stake")

# What it could reach (its belief, or its stake), its tactic, and it or its tellings.
_Found = tuple[float, str, list[Telling] | Hypothesis]


def ranked(present: Present, focus: Focus, top: int | None, rank: str) -> list[Hypothesis]:
    planner = present.index.planner
    search = Search(present, focus, staked=rank == "stake" and planner.has_utilities)
    if not planner.has_utilities:
        found = search.likeliest(top, ties=False)
        return [h for h in found if h.belief >= BELIEF_FLOOR] if rank == "eu" else found
    if rank == "stake":
        return _by_stake(search, top)
    if rank == "eu":
        likely = map(search.made, search.reaching(BELIEF_FLOOR))
        return sorted(likely, key=lambda h: -round(h.eu, 9))[:top]
    found = search.likeliest(top, ties=True)
    # Expected utility is costly, so it is only asked of those that are tied.
    beliefs = Counter(round(h.belief, 9) for h in found)
    if len(beliefs) < len(found):
        found.sort(key=lambda h: (-(b := round(h.belief, 9)), beliefs[b] > 1 and -round(h.eu, 9)))
    return found[:top]


class Search:
    def __init__(self, present: Present, focus: Focus, staked: bool) -> None:
        self.present, self.focus, self.staked = present, focus, staked
        self.pools = [(shares, peaks(shares, staked)) for shares in present.shares()]

    def guess(self, top: int) -> float:
        """About what the last of the `top` will reach."""
        if top == 1 and len(self.pools) == 1:
            return self.pools[0][1][-1][0] if self.pools[0][1] else 0.0
        best = [peak[0] for _, peaks in self.pools for peak in peaks[-top:]]
        return sorted(best)[-top] if len(best) >= top else 0.0

    def reaching(self, floor: float, only_first: bool = False) -> list[_Found]:
        """Those that could reach the floor, the highest first; or with `only_first`, just that."""
        present, focus, staked = self.present, self.focus, self.staked
        found: list[_Found] = []
        floor *= 1 - 1e-8
        for shares, peaks_ in self.pools:
            tactics = contenders(peaks_, floor, staked) if floor else None
            if tactics is None or len(tactics) < 3 or not only_first:
                found += self._told(shares, tactics, floor) if tactics != {} else []
                continue
            for bound, tactic in likeliest_tactics(peaks_, tactics):
                if -bound < floor:
                    break
                found += self._told(shares, (tactic,), floor)
                floor = max([floor, *[belief * (1 + 1e-10) for belief, _, _ in found]])
        if present.settled > present.earlier and not (staked and floor):
            past = present.past[present.earlier - present.settled :]
            found += [(0.0 if staked else h.belief, h.tactic, h) for h in past if h.belief >= floor]
        if focus != EVERYTHING:
            found = [entry for entry in found if self.made(entry).is_in(focus)]
        if len(found) > 1:
            found.sort(key=lambda entry: (-round(entry[0], 9), entry[1]))
        return found

    def _told(
        self, shares: list[Share], tactics: Collection[str] | None, floor: float
    ) -> list[_Found]:
        found: list[_Found] = []
        for told in tellings(shares, self.present.world, tactics, 0.0 if self.staked else floor):
            reach = belief = told[0].belief if len(told) == 1 else total(told)
            if self.staked:
                reach = sum([t.belief * at_stake(t.story, t.claim) for t in told if not t.finished])
            if belief and reach >= floor:
                found.append((reach, told[0].story.tactic, told))
        return found

    def made(self, entry: _Found) -> Hypothesis:
        told, present = entry[2], self.present
        return Hypothesis(told, present.world, present.context) if isinstance(told, list) else told

    def likeliest(self, top: int | None, ties: bool) -> list[Hypothesis]:
        guess = self.guess(top) if top else 0.0
        for floor in guess, guess / 30, 0.0:
            found = self.reaching(floor, top == 1 and not ties and self.focus is EVERYTHING)
            if not floor or len(found) >= (top or 0):
                break
        if ties and top and len(found) > top:
            least = round(found[top - 1][0], 9)
            top += sum([round(belief, 9) == least for belief, _, _ in found[top:]])
        return list(map(self.made, found[:top]))


def _by_stake(search: Search, top: int | None) -> list[Hypothesis]:
    """Each is assessed only while what it could reach leaves it a chance."""
    floor = search.guess(top) / 2 if top else 0.0
    while True:
        best: list[Hypothesis] = []
        for entry in search.reaching(floor):
            if len(best) == top and best[-1].stake > entry[0] + 1e-9:
                break
            insort(
                best, search.made(entry), key=lambda h: (-round(h.stake, 12), -round(h.belief, 9))
            )
            del best[top or len(best) :]
        last = best[-1].stake if len(best) == top else 0.0
        if last >= floor:
            return best
        floor = last or (floor / 100 if floor > 1e-6 else 0.0)
