"""Which responses and questions bear on which hypotheses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abduce.language.decisions import Declared, atom_of
from abduce.logic.rules import Literal
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.world import World
from abduce.terms import (
    Atom,
    Binding,
    Term,
    Var,
    args_of,
    constant,
    instance,
    name_of,
    plain,
    text,
    variables,
)


class Offer(NamedTuple):
    """A response or a question, with its arguments."""

    name: str
    declared: Declared
    payoffs: dict[int, float]  # by the position of each hypothesis that it bears on


def offers(declared: Declared, hypotheses: Sequence[Hypothesis], world: World) -> Iterator[Offer]:
    """One for each binding of its arguments that a hypothesis gives."""
    payoffs: dict[Atom, dict[int, float]] = defaultdict(dict)
    if not args_of(declared.head):
        payoffs[declared.head] = {}
    required = [value.state for value in declared.values("requires") if value.state]
    for target in declared.targets:
        pattern = atom_of(target)
        for n, hypothesis in enumerate(hypotheses):
            if hypothesis.tactic != name_of(pattern):
                continue
            binding = _bound(pattern, hypothesis)
            if binding is None or variables(head := instance(declared.head, binding)):
                continue
            if not any(_denied(state, binding, world) for state in required):
                payoffs[head].setdefault(n, target.amount or 0.0)
    return (Offer(text(head), declared, each) for head, each in payoffs.items())


def _bound(pattern: Atom, hypothesis: Hypothesis) -> Binding | None:
    """The pattern's variables, if it fits. A role that is still open binds none."""
    binding: dict[Var, Term] = {}
    for wanted, arg in zip(
        args_of(pattern), hypothesis.args if args_of(pattern) else (), strict=True
    ):
        if isinstance(wanted, Var):
            if arg is not None and plain(binding.setdefault(wanted, constant(arg))) != arg:
                return None
        elif plain(wanted) != arg:
            return None
    return binding


def _denied(state: Literal, binding: Binding, world: World) -> bool:
    known = world.states.get(instance(state.atom, binding))
    return known is not None and known.holds == (not state.holds) and not known.chances
