"""Building a theory's diagrams in several orders at once, until one of them is done."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain

from abduce.logic.budget import Meter
from abduce.logic.cycles import unwound
from abduce.logic.orders import orders
from abduce.logic.theory import Assumption, Index, Theory
from abduce.logic.turns import Pause, Turns, Work
from abduce.logic.worlds import Worlds, schedule

_TURN = 2000  # steps
_ENTRY = 12_000  # the steps after which another order is worth trying, and then twice as many
_DOUBT = 4  # how much more the steps count of any order but the likeliest
_HANDICAP = 12  # at most


class _Entrant:
    def __init__(self, worlds: Worlds, turns: Turns, order: Sequence[str]) -> None:
        self.worlds, self.turns, self.order = worlds, turns, [*order]
        self.holds: dict[str, int] = {}
        self.costs: list[int] = []  # the steps it had taken at the end of each component

    def run(self, plan: Sequence[Sequence[str]], index: Index) -> None:
        worlds = self.worlds
        while self.order:
            worlds.assumed(self.order.pop())
        for position in range(len(self.costs), len(plan)):
            worlds.advance(plan[position], worlds.assumed, index, self.holds)
            self.costs.append(worlds.diagrams.steps)


def race(
    index: Index,
    roots: Sequence[str],
    variables: Mapping[str, Assumption],
    exclusive: list[tuple[str, ...]],
    meter: Meter,
) -> Work[tuple[Worlds, dict[str, int]]]:
    """Where each symbol beneath the roots holds. The result does not depend on the clock."""
    waiting = chain([[]], orders(index, roots, variables))  # A plan implies an order of its own.
    index = unwound(index, roots, variables)
    plan = list(schedule(index, roots))
    size = sum(len(clause.body) for clauses in index.values() for clause in clauses)
    entrants: list[_Entrant] = []
    entry, opening = 0, _TURN + 4 * size

    def burden(entrant: _Entrant) -> float:
        """Its steps, which count for more if another got further with fewer."""
        steps, position = entrant.turns.steps, len(entrant.costs)
        best = min((e.costs[position] for e in entrants if len(e.costs) > position), default=steps)
        doubt = 1 if entrant in entrants[1:2] or steps <= opening else _DOUBT
        return steps * doubt * min(_HANDICAP, max(1.0, (steps + _TURN) / (best + _TURN)) ** 2)

    while True:
        if min(map(burden, entrants), default=0) >= entry:
            entry = max(2 * entry, _ENTRY) if entrants else opening
            if (order := next(waiting, None)) is not None:
                turns = Turns(meter)
                worlds = Worlds(Theory(exclusive=exclusive), variables, turns)
                entrants.append(_Entrant(worlds, turns, order))
        if sum(entrant.turns.steps for entrant in entrants) > meter.budget.size and entrants[1:]:
            entrants.remove(max(entrants, key=burden))
        entrant = min(entrants, key=burden)
        entrant.turns.another(_TURN)
        try:
            entrant.run(plan, index)
        except Pause:
            yield
        else:
            entrant.worlds.diagrams.meter = meter
            return entrant.worlds, entrant.holds
