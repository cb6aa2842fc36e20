"""Plans as explanations of their tactic: what remains to be assumed, and why that is enough."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from abduce.logic.explanations import Explanation, Names
from abduce.logic.proofs import Proof
from abduce.plans.casting import Cast, branches
from abduce.plans.unfolding import Branch, Leave, Node
from abduce.plans.utility import Plan
from abduce.terms import text


class PlanExplanation(Explanation):
    """Its assumptions are the steps not seen and the choices not settled, in the plan's order."""

    __slots__ = ("conditions", "plan", "unused")

    def __init__(self, names: Names, account: _Account, conditions: tuple[str, ...]) -> None:
        super().__init__(names, account)
        self.plan: Plan = account.plan
        self.conditions = conditions  # those that would have to hold as well
        self.unused = tuple(map(text, account.cast.unused))  # observed, but none of its steps

    @property
    def assumptions(self) -> Names:
        return self._names


def remaining(casts: Sequence[Cast]) -> list[dict[str, float]]:
    """For each of a tactic's possible plans, what must still be assumed, with its prior."""
    shared = set.intersection(*(set(branches(cast.route)) for cast in casts)) if casts else set()
    results = []
    for cast in casts:
        seen = [step for step, status in cast.statuses.items() if status == "observed"]
        wanted: list[tuple[str, float]] = []
        for part in cast.route:
            if isinstance(part, Node) and part not in seen:
                name, chance = cast.show(part.atom), part.action.succeeds
                ways = {False: (f"failed({name})", 1 - chance), None: (f"attempt({name})", 1.0)}
                wanted.append(ways.get(part.call.success, (name, chance)))
            elif isinstance(part, Branch) and part.choice:
                settled = part in shared and any(step.within(part) for step in seen)
                wanted += [] if settled else [(cast.show(part.choice), part.method.share)]
        alike, met = Counter(name for name, _ in wanted), Counter[str]()
        assumptions = {}
        for name, prior in wanted:
            met[name] += 1
            assumptions[f"{name}#{met[name]}" if alike[name] > 1 else name] = prior
        results.append(assumptions)
    return results


def explanations(
    casts: Sequence[Cast], plans: Sequence[Plan], conditions: Sequence[tuple[str, ...]]
) -> list[PlanExplanation]:
    assumptions = remaining(casts)
    chances = [math.prod(priors.values()) * 1.0 for priors in assumptions]
    total = math.fsum(chances)
    return [
        PlanExplanation(tuple(names), _Account(cast, plan, chance, total), undecided)
        for cast, plan, undecided, names, chance in zip(
            casts, plans, conditions, assumptions, chances, strict=True
        )
    ]


@dataclass(frozen=True, slots=True)
class _Account:
    cast: Cast
    plan: Plan
    chance: float
    total: float

    def probability(self, names: Names) -> float:
        return self.chance

    def posterior(self, names: Names) -> float | None:
        return self.chance / self.total if self.total else None

    def eu(self, names: Names) -> float:
        return self.plan.eu

    def proof(self, names: Names) -> tuple[Proof, ...]:
        """Groups, options and repeats stand for their parts, as they have no names."""
        cast = self.cast
        open_: list[list[Proof]] = [[]]
        for part in cast.route:
            if isinstance(part, Branch):
                choices = [part.choice] if part.choice else []
                open_.append([Proof(cast.show(c), "assumed", part.method.span) for c in choices])
            elif isinstance(part, Leave):
                premises, branch = open_.pop(), part.branch
                whole = Proof(
                    cast.show(branch.node.atom), "derived", branch.method.span, (*premises,)
                )
                open_[-1] += premises if branch.method.head is None else [whole]
            else:
                status = "observed" if cast.statuses[part] == "observed" else "assumed"
                open_[-1].append(Proof(cast.show(part.atom), status, part.call.span))
        return tuple(open_[0])
