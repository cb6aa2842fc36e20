"""What is left of a tactic's clause, and the moves that take it to its next step that is seen.

A phase stays unexpanded in a residual until a move enters it. None of this depends on who plays.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from abduce.plans.casting import branches
from abduce.plans.methods import Tactic, Task
from abduce.plans.unfolding import Branch, Leave, Node, Route
from abduce.plans.verdicts import Field
from abduce.recognition.skips import MISSED_FIRST, MOST_MISSED, Skips
from abduce.terms import Var, args_of, name_of, signature, variables

MOST_MOVES = 2000  # from one residual
RECURSION_FLOOR = 2e-3  # A move re-enters a task until that makes it this much less likely.
RARE_FAILURE = 0.01  # Stray events are taken to fail, and to succeed, at least this often.


class Parallel(NamedTuple):
    """What is left of each step of a branch whose steps are not all in order."""

    branch: Branch
    lanes: tuple[Agenda, ...]


Agenda: TypeAlias = tuple[Node | Leave | Parallel, ...]
# Where an agenda belongs: a lane of a `Parallel` if any, what comes after, and so on outwards.
_Context: TypeAlias = "tuple[Parallel | None, int, Agenda, _Context] | None"


class Unfolding:
    """One tactic's residuals, each made once."""

    def __init__(
        self, tactic: Tactic, skips: Skips, constrained: frozenset[tuple[str, int]]
    ) -> None:
        self.tactic, self.skips = tactic, skips
        self.root, self.name = Node(tactic.call), name_of(tactic.call.atom)
        methods = tactic.task.reach
        calls = [call for method in methods for call in method.calls]
        slots = [slot for method in methods for test in method.conditions for slot in test.slots]
        self.reads = {(s.label.name, s.part) for s in slots if isinstance(s, Field)}
        self.reads |= {
            ((d.label and d.label.name) or "", "start") for c in calls for d in c.deadlines
        }
        absences = [method.absence for method in methods if method.absence]
        self.watched = {name_of(call.atom) for absence in absences for call, _ in absence.barred}
        if any(call.next for call in calls):
            self.watched |= tactic.task.actions
        self.timed = bool(self.reads or self.watched)
        self.two_sided = any(call.opponent for call in calls)
        self.constrained = constrained.intersection(signature(call.atom) for call in calls)
        self.plain = not (
            self.timed
            or self.two_sided
            or self.constrained
            or any(m.conditions or m.types for m in methods)
        )
        self.residuals: dict[Agenda, Residual] = {}
        self.start = self.residual((self.root,))

    def residual(self, agenda: Agenda) -> Residual:
        known = self.residuals
        return known.get(agenda) or known.setdefault(agenda, Residual(self, agenda))


class Move:
    """A stretch of a plan. It ends with a step that is seen, or with the end of the tactic."""

    def __init__(
        self, source: Residual, route: Route, probability: float, left: Agenda, context: _Context
    ) -> None:
        last = route[-1] if route else None
        self.step = last if isinstance(last, Node) else None
        self.probability = self.weight = probability
        self.action = name_of(self.step.atom) if self.step else ""
        self.patterns = args_of(self.step.atom) if self.step else ()
        self.success = self.step.call.success if self.step else None
        if self.step and self.success is not None:
            self.weight /= outcome(self.step.action.succeeds, self.success)
        self.route, self._unfolding, self._left = route, source.unfolding, (left, context)
        self.after: Residual | None = None

    def prepare(self) -> Residual:
        """Most moves are never made, so the rest waits until one is."""
        (left, context), route = self._left, [*self.route]
        while True:
            while left and isinstance(left[0], Leave):
                route.append(left[0])
                left = left[1:]
            if context is None:
                break
            parallel, lane, later, context = context
            if parallel:
                lanes = (*parallel.lanes[:lane], left, *parallel.lanes[lane + 1 :])
                left = (Parallel(parallel.branch, lanes),) if any(lanes) else ()
            left += later
        entered = branches(self.route)
        self.whole: Route = tuple(route)  # with the branches that its last step ends
        self.equal = [pair for branch in entered for pair in branch.equal]
        self.types = [pair for branch in entered for pair in branch.types]
        self.roles = tuple(branch.roles for branch in entered if len(branch.roles) > 1)
        self.conditions = [(c, branch) for branch in entered for c in branch.conditions]
        self.after = self._unfolding.residual(left)
        return self.after


class Residual:
    def __init__(self, unfolding: Unfolding, agenda: Agenda) -> None:
        self.unfolding, self.agenda = unfolding, agenda
        self.complete = True  # False if it has more moves than are kept

    @cached_property
    def moves(self) -> dict[str, list[Move]]:
        """By the action that is seen."""
        moves: dict[str, list[Move]] = {}
        for count, move in enumerate(self._moves()):
            if count == MOST_MOVES:
                self.complete = False
                break
            moves.setdefault(move.action, []).append(move)
        return moves

    @cached_property
    def endings(self) -> list[Move]:
        """A step is never assumed only because that would finish a tactic."""
        ways = self._skipped(self.agenda, 0, empty=True) if self.agenda else []
        return [Move(self, route, chance, (), None) for route, chance, _ in ways]

    @cached_property
    def going_on(self) -> float:
        """The probability that there is another step."""
        chance = 1 - sum(ending.probability for ending in self.endings)
        return chance if self.agenda and chance > 1e-9 else 0.0

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(part for part in _flat(self.agenda) if isinstance(part, Node))

    @cached_property
    def open(self) -> list[Branch]:
        return [part.branch for part in _flat(self.agenda) if isinstance(part, Leave)]

    @cached_property
    def live(self) -> list[Var]:
        """The variables that what is left, or the tactic's head, can read."""
        return variables(self.unfolding.root.atom, *(node.atom for node in self.nodes))

    def _moves(self) -> Iterator[Move]:
        spare = MISSED_FIRST if self is self.unfolding.start else MOST_MISSED
        entered: dict[Task, float] = {}  # in this move, each with the probability at that point
        stack: list[tuple[Agenda, _Context, Route, float, int, dict[Task, float]]]
        stack = [(self.agenda, None, (), 1.0, spare, entered)]
        while stack:
            agenda, context, route, chance, spare, entered = stack.pop()
            if not agenda:
                continue
            first, rest = agenda[0], agenda[1:]
            if rest and (len(rest) > 1 or not isinstance(rest[0], Leave)):
                for way, share, missed in self._skipped((first,), spare):
                    stack.append(
                        (rest, context, route + way, chance * share, spare - missed, entered)
                    )
            if isinstance(first, Parallel):
                for lane, others, way, share, missed in self._lanes(first, spare):
                    inner = others, lane, rest, context
                    stack.append(
                        (
                            first.lanes[lane],
                            inner,
                            route + way,
                            chance * share,
                            spare - missed,
                            entered,
                        )
                    )
            elif isinstance(first, Leave):
                pass
            elif not isinstance(task := first.call.target, Task):
                if task.seen:
                    yield Move(self, (*route, first), chance * task.seen, rest, context)
            elif chance >= RECURSION_FLOOR * entered.get(task, 0.0):
                entered = {task: chance, **entered}
                for branch, share in reversed(_ways(first, task)):
                    inside = _agenda(branch), (None, 0, rest, context), (*route, branch)
                    stack.append((*inside, chance * share, spare, entered))

    def _lanes(
        self, parallel: Parallel, spare: int
    ) -> Iterator[tuple[int, Parallel, Route, float, int]]:
        """Each lane that can go on, once those before it are skipped. Any that can is as likely."""
        after, lanes = parallel.branch.method.after or (), parallel.lanes
        due = [sorted(m for m in earlier if lanes[m]) for earlier in after]
        acting = [any(_acts(part) for part in _flat(lane)) for lane in lanes]
        ready = sum(acts and not any(acting[m] for m in due[n]) for n, acts in enumerate(acting))
        for n in (n for n in reversed(range(len(lanes))) if acting[n]):
            skipped = tuple(part for m in due[n] for part in lanes[m])
            for way, share, missed in self._skipped(skipped, spare):
                left = tuple(() if m in due[n] else lane for m, lane in enumerate(lanes))
                yield n, Parallel(parallel.branch, left), way, share / ready, missed

    def _skipped(
        self, agenda: Agenda, spare: int, empty: bool = False
    ) -> list[tuple[Route, float, int]]:
        ways: list[tuple[Route, float, int]] = [((), 1.0, 0)]
        for part in _flat(agenda):
            if isinstance(part, Leave):
                ways = [((*route, part), chance, missed) for route, chance, missed in ways]
                continue
            ways = [
                ((*route, *skip.route(part)), chance * share, missed + skip.missed)
                for route, chance, missed in ways
                for skip in self.unfolding.skips.of(part.call)
                if (share := skip.empty if empty else skip.probability)
                and missed + skip.missed <= spare
            ][:MOST_MOVES]
            if not ways:
                break
        return ways


def outcome(succeeds: float, success: bool) -> float:
    """How often a stray event has this outcome."""
    return max(succeeds if success else 1 - succeeds, RARE_FAILURE)


def _ways(node: Node, task: Task) -> list[tuple[Branch, float]]:
    return [
        (node.way(n, mirrored), method.share / (1 + bool(method.mirror)))
        for n, method in enumerate(task.methods)
        if method.calls
        for mirrored in (False, True)[: 1 + bool(method.mirror)]
    ]


def _agenda(branch: Branch) -> Agenda:
    if branch.method.after is None:
        return *branch.children, Leave(branch)
    return Parallel(branch, tuple((child,) for child in branch.children)), Leave(branch)


def _flat(agenda: Agenda) -> Iterator[Node | Leave]:
    for part in agenda:
        if isinstance(part, Parallel):
            for lane in part.lanes:
                yield from _flat(lane)
        else:
            yield part


def _acts(part: Node | Leave) -> bool:
    return isinstance(part, Node) and (
        not isinstance(t := part.call.target, Task) or bool(t.actions)
    )
