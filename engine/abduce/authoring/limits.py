"""Limits on differences between numbers, such as times, and the first that cannot be met.

`a - b <= 4` is an edge from b to a. Limits contradict each other exactly when their edges form a
cycle of negative length (Dechter, Meiri and Pearl, Temporal constraint networks, 1991).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import TypeAlias

from abduce.errors import Span
from abduce.terms import Struct, Term, Var

ZERO = "zero"
Sum: TypeAlias = dict[Hashable, float]  # each unknown's factor; ZERO holds the constant
_STRICT = 1e-7  # `<` is `<=` by this much less
_NOISE = 1e-9


class Limits:
    def __init__(self) -> None:
        self._edges: dict[Hashable, list[tuple[Hashable, float, Span | None]]] = defaultdict(list)

    def add(
        self, late: Hashable, early: Hashable, most: float, span: Span | None
    ) -> list[Span] | None:
        """Take `late - early <= most`. If it cannot hold, give the limits that it contradicts."""
        best: dict[Hashable, tuple[float, tuple[Span | None, ...]]] = {late: (0, ())}
        queue = [late]
        for node in queue:
            so_far, causes = best[node]
            for onward, length, cause in self._edges[node]:
                if onward not in best or so_far + length < best[onward][0] - _NOISE:
                    best[onward] = so_far + length, (*causes, cause)
                    queue.append(onward)
        if early in best and best[early][0] + most < -_NOISE:
            return list(dict.fromkeys(filter(None, best[early][1])))
        self._edges[early].append((late, most, span))
        return None

    def compare(self, relation: str, left: Term, right: Term, span: Span) -> list[Span] | None:
        """The same for a comparison. One that is not about a difference is passed over."""
        if relation == "=":
            first = self.compare("<=", left, right, span)
            return self.compare(">=", left, right, span) if first is None else first
        if relation in (">", ">="):
            left, right = right, left
        total = _sum(Struct("-", (left, right)))
        most = -total.pop(ZERO, 0) - _STRICT * (len(relation) == 1)
        factors = sorted((item for item in total.items() if item[1]), key=lambda item: -item[1])
        match factors:
            case []:
                return self.add(ZERO, ZERO, most, span)
            case [(unknown, factor)]:
                late, early = (unknown, ZERO) if factor > 0 else (ZERO, unknown)
                return self.add(late, early, most / abs(factor), span)
            case [(late, factor), (early, opposite)] if factor == -opposite:
                return self.add(late, early, most / factor, span)
        return None


def _sum(term: Term) -> Sum:
    """A term as a sum. What is not one, such as `abs(x)`, is an unknown of its own."""
    match term:
        case int() | float():
            return {ZERO: term}
        case Struct("+" | "-" as sign, (left, right)):
            total = _sum(left)
            for unknown, factor in _sum(right).items():
                total[unknown] = total.get(unknown, 0) + (factor if sign == "+" else -factor)
            return total
        case Struct("*", (int() | float() as scale, other) | (other, int() | float() as scale)):
            return {unknown: factor * scale for unknown, factor in _sum(other).items()}
    return {Var(term) if isinstance(term, str) else term: 1}
