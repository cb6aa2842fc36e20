"""What is left of a tactic's clause, and the moves that take it to its next step that is seen.

A phase stays unexpanded in a residual until a move enters it. None of this depends on who plays.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from itertools import islice

from abduce.plans.casting import branches
from abduce.plans.methods import Tactic
from abduce.plans.unfolding import Branch, Leave, Node, Route
from abduce.plans.verdicts import Field
from abduce.recognition.agendas import (
    Agenda,
    Option,
    Passing,
    agenda_of,
    flat,
    left_after,
    options,
    passed,
)
from abduce.recognition.descents import Descent, Descents, Shape, resolved
from abduce.recognition.skips import MISSED_FIRST, MOST_MISSED
from abduce.terms import Signature, Var, args_of, name_of, signature, variables

SIMPLE = 12  # methods in a tactic that is cheap to follow
RARE_FAILURE = 0.01  # Stray events are taken to fail, and to succeed, at least this often.


class Unfolding:
    """One tactic's residuals, each made once."""

    def __init__(
        self, tactic: Tactic, descents: Descents, constrained: frozenset[Signature]
    ) -> None:
        self.tactic, self.descents = tactic, descents
        self.root, self.name = Node(tactic.call), name_of(tactic.call.atom)
        methods = tactic.task.reach
        self.simple = len(methods) <= SIMPLE and not any(method.after for method in methods)
        self.recursive = not descents.recursive.isdisjoint(methods)
        self.loops = self.recursive or any(
            m.choice and name_of(m.choice) == "again" for m in methods
        )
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
        self,
        route: Route,
        step: Node | None,
        probability: float,
        ended: list[Leave],
        after: Residual,
    ) -> None:
        self.route, self.after = route, after
        self.whole: Route = (*route, *ended)  # with the branches that its last step ends
        self.step = step
        self.action = name_of(step.atom) if step else ""
        self.patterns = args_of(step.atom) if step else ()
        self.success = step.call.success if step else None
        self.probability = self.weight = probability
        if step and self.success is not None:
            self.weight /= outcome(step.action.succeeds, self.success)
        entered = branches(route)
        self.equal = [pair for branch in entered for pair in branch.equal]
        self.types = [pair for branch in entered for pair in branch.types]
        self.roles = tuple([branch.roles for branch in entered if len(branch.roles) > 1])
        self.conditions = [(c, branch) for branch in entered for c in branch.conditions]


class Opening:
    """The moves from a residual that ask the same of an event. Most are never made."""

    def __init__(
        self, source: Residual, option: Option, shape: Shape, descents: list[Descent]
    ) -> None:
        self._source, self._option, self._descents = source, option, descents
        given = args_of(option.node.atom)
        # Each argument's number, what it must be, and the kinds that it can be of.
        self.places = [(n, resolved(a, given), shape.kinds[n]) for n, a in enumerate(shape.args)]
        self.success = shape.success
        self.needs = [(given[n], kinds) for n, kinds in shape.needs]
        self.opponent = option.node.opponent != shape.opponent
        self.chances = [option.passing.probability * d.probability for d in descents]
        self._moves: dict[int, Move] = {}

    def move(self, number: int) -> Move:
        if number not in self._moves:
            unfolding = self._source.unfolding
            node, passing, frames = self._option
            route = [*passing.route()]
            for way, mirrored, n in self._descents[number].turns:
                branch = node.way(way, mirrored)
                agenda = (*agenda_of(branch.method, branch.children), Leave(branch))
                node, passing, inner = next(
                    islice(options(agenda, unfolding.descents.skips), n, None)
                )
                route += (branch, *passing.route())
                frames = inner + frames
            ended, left = left_after(frames)
            made = Move((*route, node), node, self.chances[number], ended, unfolding.residual(left))
            self._moves.setdefault(number, made)
        return self._moves[number]


class Residual:
    def __init__(self, unfolding: Unfolding, agenda: Agenda) -> None:
        self.unfolding, self.agenda = unfolding, agenda
        self.stake: float | None = None  # once somebody has asked
        self._openings: dict[str, list[Opening]] = {}

    def openings(self, action: str) -> list[Opening]:
        if action not in self._openings:
            spare = MISSED_FIRST if self is self.unfolding.start else MOST_MISSED
            self._openings[action] = [
                Opening(self, option, shape, kept)
                for option in self._options.get(action, ())
                for shape, found in self.unfolding.descents.of(option.node.call, action).items()
                if (kept := [d for d in found if d.missed + option.passing.missed <= spare])
            ]
        return self._openings[action]

    @cached_property
    def _options(self) -> dict[str, list[Option]]:
        found: dict[str, list[Option]] = {}
        for option in options(self.agenda, self.unfolding.descents.skips):
            for action in option.node.call.actions:
                found.setdefault(action, []).append(option)
        return found

    @cached_property
    def actions(self) -> Collection[str]:
        """All that could be seen next, and perhaps more."""
        return self._options.keys()

    @cached_property
    def moves(self) -> dict[str, list[Move]]:
        """All of them, by the action that is seen. In a recursion, that is very many."""
        each = {action: self.openings(action) for action in sorted(self.actions)}
        return {
            action: [opening.move(n) for opening in openings for n in range(len(opening.chances))]
            for action, openings in each.items()
            if openings
        }

    @cached_property
    def endings(self) -> list[Move]:
        """A step is never assumed only because that would finish a tactic."""
        skips = self.unfolding.descents.skips
        ways = passed(self.agenda, skips, [Passing()], empty=True) if self.agenda else []
        end = self.unfolding.residual(())
        return [Move(tuple(way.route()), None, way.probability, [], end) for way in ways]

    @cached_property
    def going_on(self) -> float:
        """The probability that there is another step."""
        chance = 1 - sum([ending.probability for ending in self.endings])
        return chance if self.agenda and chance > 1e-9 else 0.0

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple([part for part in flat(self.agenda) if isinstance(part, Node)])

    @cached_property
    def open(self) -> list[Branch]:
        return [part.branch for part in flat(self.agenda) if isinstance(part, Leave)]

    @cached_property
    def live(self) -> Collection[Var]:
        """The variables that what is left, or the tactic's head, can read."""
        return dict.fromkeys(variables(self.unfolding.root.atom, *[n.atom for n in self.nodes]))


def outcome(succeeds: float, success: bool) -> float:
    """How often a stray event has this outcome."""
    return max(succeeds if success else 1 - succeeds, RARE_FAILURE)
