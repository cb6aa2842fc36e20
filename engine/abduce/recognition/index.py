"""What all recognisers of one knowledge base share. None of it changes what they answer."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, cast

from abduce.language.syntax import Action, Effect, Library
from abduce.logic.reasoner import Reasoner
from abduce.logic.rules import Literal
from abduce.plans.methods import UNTIL, Tactic
from abduce.plans.planner import Planner
from abduce.plans.verdicts import Field
from abduce.recognition.bundles import Bundle, Key
from abduce.recognition.descents import Descents
from abduce.recognition.events import Event, Reader, Record, loosely
from abduce.recognition.gates import gates
from abduce.recognition.matches import Match
from abduce.recognition.residuals import Unfolding, outcome
from abduce.recognition.shortcuts import Ask
from abduce.recognition.skips import Skips
from abduce.recognition.values import Values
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

MOST_REMEMBERED = 30_000  # matches and verdicts in one lane's automaton, before it starts afresh
LEAST_STRAY = 0.01  # the share of free events that are stray, however the priors add up
NEVER_BY_CHANCE = 1e-3  # An action is unrecorded if its absence is less likely than this.

Picture: TypeAlias = Callable[[Any], str | None] | None  # draws a hypothesis, for notebooks


class Changes(NamedTuple):
    """The states of one event, as far as its arguments are known."""

    requires: list[Literal]
    effects: list[tuple[Literal, float]]


class Lane:
    """Tactics that compete for events: all ordinary ones together, or one that is `overlapping`."""

    def __init__(self, index: Index, tactics: list[Tactic]) -> None:
        self.index, self.values, self._tactics = index, index.values, tactics
        self.overlapping = tactics[0].overlapping
        unfoldings = self._restart()
        self.two_sided = any(unfolding.two_sided for unfolding in unfoldings)
        self.watched = {action for unfolding in unfoldings for action in unfolding.watched}
        self.recursive = any(unfolding.recursive for unfolding in unfoldings)
        self.loops = any(unfolding.loops for unfolding in unfoldings)
        self.spans = any(tactic.spans > 1 for tactic in tactics)
        self.stray = max(LEAST_STRAY, 1 - sum(tactic.prior for tactic in tactics))
        self.rehearsed = False

    def _restart(self) -> list[Unfolding]:
        constrained = self.index.planner.library.program.constrained
        self.unfoldings = [Unfolding(t, self.index.descents, constrained) for t in self._tactics]
        self._forget()
        return self.unfoldings

    def _forget(self) -> None:
        starts = [Match(u.start, u.tactic.prior, {}) for u in self.unfoldings]
        self.start = Bundle(self, starts, None)
        self._size = 0
        self._used: list[Bundle] = []

    @property
    def half_full(self) -> bool:
        return self._size > MOST_REMEMBERED / 2

    def remember(self, bundle: Bundle, size: int) -> None:
        """Memory stays flat however many shapes of events there are."""
        self._used += [] if bundle.next else [bundle]
        self._size += size
        if self._size > MOST_REMEMBERED:
            for used in self._used:
                used.next = {}
            grown = sum(len(unfolding.residuals) for unfolding in self.unfoldings)
            self._restart() if grown > MOST_REMEMBERED / 3 + 20 * len(
                self._tactics
            ) else self._forget()

    def __reduce__(self) -> tuple[Any, ...]:
        return _lane, (self.index, self.index.lanes.index(self))


def _lane(index: Index, number: int) -> Lane:
    return index.lanes[number]


class Index:
    def __init__(
        self, planner: Planner, unrecorded: frozenset[str] = frozenset(), picture: Picture = None
    ) -> None:
        self.planner, self.unrecorded, self.picture = planner, unrecorded, picture
        library, compiled = planner.library, planner.compiled
        actions = library.actions
        self.reader, self.values = Reader(actions, compiled.types), Values(compiled)
        self.descents = Descents(compiled.tasks, Skips(compiled.tasks, unrecorded), self.values)
        stated = {n: a.background for n, a in actions.items() if a.background is not None}
        default = (1 - sum(stated.values())) / max(1, len(actions) - len(stated))
        self.background = {n: max(stated.get(n, default), 1e-6) for n in actions}
        tactics = [tactic for tactic in compiled.tactics.values() if tactic.prior]
        groups = [
            [t for t in tactics if not t.overlapping],
            *([t] for t in tactics if t.overlapping),
        ]
        self.lanes = [Lane(self, group) for group in groups if group]
        self.spans = any(lane.spans for lane in self.lanes)
        self.watched = {action for lane in self.lanes for action in lane.watched}
        # For each action, the lanes that can use it, and how surprising it is there as a stray.
        self.uses: dict[str, list[tuple[Lane, float]]] = {name: [] for name in actions}
        for lane, group in zip(self.lanes, filter(None, groups), strict=True):
            for name in {name for tactic in group for name in tactic.task.actions}:
                self.uses[name].append((lane, -math.log(self.background[name] * lane.stray)))
        self.causes: dict[tuple[str, bool], list[tuple[Action, Effect]]] = defaultdict(list)
        for action, effect in ((a, effect) for a in actions.values() for effect in a.effects):
            self.causes[name_of(effect.state.atom), effect.state.holds].append((action, effect))
        self.stateful = {name for name, a in actions.items() if a.requires or a.effects}
        self._pairs = [
            rule
            for rule in library.program.rules
            if rule.head is None and len(rule.body) == 2 and not (rule.negated or rule.counts)
            if all(test.name == "!=" for test in rule.tests)
        ]
        self.exclusive = {signature(atom) for rule in self._pairs for atom in rule.body}
        self.gates = lru_cache(4096)(self._gates)
        self.excludes = lru_cache(4096)(self._excludes)
        # Ends come first, so that an action which ends a state and begins it leaves it holding.
        self._templates = {
            name: (
                variables(action.head),
                list(action.requires),
                sorted((e for e in action.effects if e.probability), key=lambda e: e.state.holds),
            )
            for name, action in actions.items()
        }
        self._changes = lru_cache(4096)(self._instantiated)
        self._others: dict[frozenset[str], Index] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _index, (self.planner.library, self.unrecorded, self.picture)

    def lacking(self, unrecorded: frozenset[str]) -> Index:
        """The index for a source that never records these actions."""
        if unrecorded == self.unrecorded:
            return self
        if unrecorded not in self._others:
            self._others = dict(list(self._others.items())[-7:])
            self._others[unrecorded] = Index(self.planner, unrecorded, self.picture)
        return self._others.get(unrecorded) or Index(self.planner, unrecorded, self.picture)

    def log_stray(self, event: Event) -> float:
        """The log probability that no tactic starts, and that the stray event is this one."""
        assert event.action
        succeeds = self.planner.library.actions[event.action].succeeds
        chance = self.background[event.action] * outcome(succeeds, event.success)
        for value, kinds in zip(event.args, self.values.parameters[event.action], strict=True):
            chance /= 1 if value is None else self.values.size(kinds)
        return math.log(chance) + sum(math.log(lane.stray) for lane in self.lanes)

    def _gates(self, key: Key, slight: float) -> list[tuple[Lane, Ask]]:
        uses = self.uses[key[0]]
        return [
            (lane, ask) for lane, surprise in uses for ask in gates(lane, key, surprise, slight)
        ]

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

    def never_recorded(self, records: Iterable[Record]) -> frozenset[str]:
        """The steps that these events lack, though so many should have shown them."""
        counts = Counter(self.reader.declared(record.get("action")) for record in records)
        total = counts.total() - counts[None]
        actions = self.planner.library.actions
        steps = {
            name for name in actions if self.uses[name] and not counts[name] and actions[name].seen
        }
        enough = -math.log(NEVER_BY_CHANCE)
        return frozenset(
            n
            for n in steps
            if (total >= 50 and total * self.background[n] >= enough) or total >= 500
        )

    def missing_fields(self, records: Iterable[Record]) -> list[str]:
        """Those that conditions read of actions that occur, and those that arguments come from."""
        present: set[str] = set()
        read: set[str] = set()
        occurring: set[str] = set()
        for record in records:
            present.update(record)
            if (action := self.reader.declared(record.get("action"))) and self.uses[action]:
                occurring.add(action)
                (read if record.get("args") is None else present).update(self.reader.fields[action])
        for task in self.planner.compiled.named.values():
            calls = (call for method in task.reach for call in method.calls)
            labels = {name for c in calls if occurring.intersection(c.actions) for name in c.labels}
            slots = (
                slot for method in task.reach for test in method.conditions for slot in test.slots
            )
            fields = (s for s in slots if isinstance(s, Field) and s.label in labels)
            read.update(field.name for field in fields if field.part != "count")
        known = {loosely(str(field)) for field in (*present, UNTIL)}
        return sorted(field for field in read if loosely(field) not in known)


def _index(library: Library, unrecorded: frozenset[str], picture: Picture) -> Index:
    return Index(Planner(library, Reasoner(library.program)), unrecorded, picture)
