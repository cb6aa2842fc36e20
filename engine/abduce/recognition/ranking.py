"""The best hypotheses, found without building the others."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable
from operator import attrgetter

from abduce.recognition.focus import EVERYTHING, Focus
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.present import Present
from abduce.recognition.stories import Telling, Worth, contenders, peaks, tellings, total

BELIEF_FLOOR = 0.05  # below it, a hypothesis does not count when ranking by expected utility
RANKS = ("belief", "eu", "stake")

_Found = tuple[float, str, list[Telling] | Hypothesis]  # with its belief and its tactic


def ranked(present: Present, focus: Focus, top: int | None, rank: str) -> list[Hypothesis]:
    if not present.index.planner.has_utilities:
        found = _Search(present, focus, None).likeliest(top, ties=False)
        return [h for h in found if h.belief >= BELIEF_FLOOR] if rank == "eu" else found
    if rank == "stake":
        return _by_stake(_Search(present, focus, present.index.planner.most_at_stake), top)
    search = _Search(present, focus, None)
    if rank == "eu":
        return _by_utility(search, top)
    found = search.likeliest(top, ties=True)
    # Expected utility is costly, so it is only asked of those that are tied.
    if len({round(h.belief, 9) for h in found}) < len(found):
        found.sort(key=lambda h: (-round(h.belief, 9), -round(h.eu, 9)))
    return found[:top]


class _Search:
    def __init__(self, present: Present, focus: Focus, worth: Worth) -> None:
        self.present, self.focus, self.worth = present, focus, worth
        self.pools = [(shares, peaks(shares, worth)) for shares in present.shares()]

    def guess(self, top: int) -> float:
        """About what the last of the `top` will reach."""
        best = [peak[0] for _, peaks in self.pools for peak in peaks[-top:]]
        return sorted(best)[-top] if len(best) >= top else 0.0

    def reaching(self, floor: float) -> list[_Found]:
        """Those whose belief, times the worth of their tactic, is at least the floor; by belief."""
        present, focus, worth = self.present, self.focus, self.worth
        found: list[_Found] = []
        floor *= 1 - 1e-8
        for shares, peaks_ in self.pools:
            tactics = contenders(peaks_, floor, worth) if floor else None
            if tactics is not None and not tactics:
                continue
            for told in tellings(shares, present.world, tactics, 0.0 if worth else floor):
                belief, tactic = (
                    told[0].belief if len(told) == 1 else total(told),
                    told[0].story.tactic,
                )
                if belief and (belief * worth(tactic) if worth else belief) >= floor:
                    found.append((belief, tactic, told))
        if present.settled > present.earlier:
            past = present.past[present.earlier - present.settled :]
            found += [
                (h.belief, h.tactic, h)
                for h in past
                if h.belief * (worth(h.tactic) if worth else 1) >= floor
            ]
        if focus != EVERYTHING:
            found = [entry for entry in found if self.made(entry).is_in(focus)]
        if len(found) > 1:
            found.sort(key=lambda entry: (-round(entry[0], 9), entry[1]))
        return found

    def made(self, entry: _Found) -> Hypothesis:
        told, present = entry[2], self.present
        return Hypothesis(told, present.world, present.context) if isinstance(told, list) else told

    def likeliest(self, top: int | None, ties: bool) -> list[Hypothesis]:
        guess = self.guess(top) if top else 0.0
        for floor in guess, guess / 30, 0.0:
            found = self.reaching(floor)
            if not floor or len(found) >= (top or 0):
                break
        if ties and top and len(found) > top:
            least = round(found[top - 1][0], 9)
            top += sum([round(belief, 9) == least for belief, _, _ in found[top:]])
        return list(map(self.made, found[:top]))


def _by_utility(search: _Search, top: int | None) -> list[Hypothesis]:
    most = search.present.index.planner.most_at_stake
    return _best(
        search, search.reaching(BELIEF_FLOOR), top, lambda _, tactic: most(tactic), attrgetter("eu")
    )


def _by_stake(search: _Search, top: int | None) -> list[Hypothesis]:
    most, guess = search.present.index.planner.most_at_stake, search.guess(top) if top else 0.0
    floor = guess / 4
    for lower in guess / 1000, 0.0, 0.0:
        best = _best(
            search,
            search.reaching(floor),
            top,
            lambda belief, tactic: belief * most(tactic),
            attrgetter("stake"),
        )
        if not floor or (len(best) == top and best[-1].stake >= floor):
            break
        floor = best[-1].stake if len(best) == top and best[-1].stake else lower
    return best


def _best(
    search: _Search,
    found: list[_Found],
    top: int | None,
    bound: Callable[[float, str], float],
    value: Callable[[Hypothesis], float],
) -> list[Hypothesis]:
    """Each is assessed only while its bound leaves it a chance."""

    def order(hypothesis: Hypothesis) -> tuple[float, float]:
        return -round(value(hypothesis), 12), -round(hypothesis.belief, 9)

    best: list[Hypothesis] = []
    for entry in sorted(found, key=lambda entry: -bound(entry[0], entry[1])):
        if top and len(best) == top and value(best[-1]) > bound(entry[0], entry[1]):
            break
        insort(best, search.made(entry), key=order)
        del best[top or len(best) :]
    return best
