"""Ground `asp` blocks that make no choice of their own, as diagrams."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from abduce.logic.diagrams import NEVER, Diagrams
from abduce.logic.theory import components

VIOLATED = 0


class Gate(NamedTuple):
    """A ground rule. Atoms are numbers above 0, and a literal below 0 is an atom's negation."""

    head: int  # or VIOLATED, for a constraint
    needed: int  # how much its true literals must weigh
    weights: Sequence[tuple[int, int]]


def satisfied(gates: Sequence[Gate], inputs: Mapping[int, int], diagrams: Diagrams) -> int | None:
    """Where no constraint is violated. None if an atom depends on its own negation."""
    index = defaultdict(list)
    for gate in gates:
        index[gate.head].append(gate)

    def literals(atom: int) -> list[int]:
        return [literal for gate in index[atom] for literal, _ in gate.weights]

    def fires(gate: Gate) -> int:
        terms = [(holds[n] if n > 0 else diagrams.opposite(holds[-n]), w) for n, w in gate.weights]
        return diagrams.at_least(gate.needed, terms)

    holds: dict[int, int] = {}
    for component in components([VIOLATED, *index], lambda atom: map(abs, literals(atom))):
        if {-literal for atom in component for literal in literals(atom)} & {*component}:
            return None
        holds.update((atom, inputs.get(atom, NEVER)) for atom in component)
        diagrams.settle(component, holds, lambda atom: map(fires, index[atom]))
    return diagrams.opposite(holds[VIOLATED])
