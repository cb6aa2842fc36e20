"""What actions require of states and do to them, and which states rule each other out."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple, cast

from abduce.language.syntax import Action, Effect, Library
from abduce.logic.rules import Literal
from abduce.plans.utility import ends_first
from abduce.recognition.events import Event
from abduce.terms import (
    Atom,
    Binding,
    Term,
    Var,
    args_of,
    name_of,
    renamed,
    signature,
    substitute,
    unify,
    variables,
)


class Changes(NamedTuple):
    """The states of one event, as far as its arguments are known."""

    requires: list[Literal]
    effects: list[tuple[Literal, float]]


class Causes:
    def __init__(self, library: Library) -> None:
        actions = library.actions
        self.of_state: dict[tuple[str, bool], list[tuple[Action, Effect]]] = defaultdict(list)
        for action, effect in ((a, effect) for a in actions.values() for effect in a.effects):
            self.of_state[name_of(effect.state.atom), effect.state.holds].append((action, effect))
        self.stateful = {name for name, a in actions.items() if a.requires or a.effects}
        self._pairs = [
            rule
            for rule in library.program.rules
            if rule.head is None and len(rule.body) == 2 and not (rule.negated or rule.counts)
            if all(test.name == "!=" for test in rule.tests)
        ]
        self.exclusive = {signature(atom) for rule in self._pairs for atom in rule.body}
        self.excludes = lru_cache(4096)(self._excludes)
        self._templates = {
            name: (
                variables(action.head),
                list(action.requires),
                ends_first(effect for effect in action.effects if effect.probability),
            )
            for name, action in actions.items()
        }
        self._changes = lru_cache(4096)(self._instantiated)

    def changes(self, event: Event) -> Changes:
        return self._changes(event.action, event.args)

    def _instantiated(self, name: str, args: tuple[Term | None, ...]) -> Changes:
        parameters, requires, effects = self._templates[name]
        names = dict(zip(parameters, args, strict=True))
        if None in args:
            names = {parameter: arg for parameter, arg in names.items() if arg is not None}
            requires = [state for state in requires if names.keys() >= {*variables(state.atom)}]
            effects = [e for e in effects if names.keys() >= {*variables(e.state.atom)}]
        known = cast("Binding", names)
        return Changes(
            [Literal(renamed(atom, known), holds) for atom, holds in requires],
            [(Literal(renamed(atom, known), holds), p) for (atom, holds), p, _ in effects],
        )

    def _excludes(self, one: Atom, other: Atom) -> bool:
        for rule, pair in ((r, pair) for r in self._pairs for pair in ((one, other), (other, one))):
            binding: dict[Var, Term] = {}
            if one != other and all(
                unify(a, b, binding) for a, b in zip(rule.body, pair, strict=True)
            ):
                sides = ([substitute(side, binding) for side in args_of(t)] for t in rule.tests)
                if all(left != right for left, right in sides):
                    return True
        return False
