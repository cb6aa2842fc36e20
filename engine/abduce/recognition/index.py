"""What all recognisers of one knowledge base share. None of it changes what they answer."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

from abduce.language.syntax import Library
from abduce.logic.reasoner import Reasoner
from abduce.plans.planner import Planner
from abduce.recognition.bundles import Key
from abduce.recognition.causes import Causes
from abduce.recognition.descents import Descents
from abduce.recognition.events import Event, Reader
from abduce.recognition.gates import gates
from abduce.recognition.lanes import Lane
from abduce.recognition.residuals import outcome
from abduce.recognition.shortcuts import Ask
from abduce.recognition.skips import Skips
from abduce.recognition.values import Values

Picture: TypeAlias = Callable[[Any], str | None] | None  # draws a hypothesis, for notebooks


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
        self.causes = Causes(library)
        self.gates = lru_cache(4096)(self._gates)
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


def _index(library: Library, unrecorded: frozenset[str], picture: Picture) -> Index:
    return Index(Planner(library, Reasoner(library.program)), unrecorded, picture)
