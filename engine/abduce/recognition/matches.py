"""A match: one way in which some events could be the steps of a tactic, and how well they fit.

Its `score` is the logarithm of its odds against those events being stray. docs/recognition.md gives
the model that the factors here come from.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from abduce.errors import Span
from abduce.language.syntax import Condition
from abduce.plans.casting import bound_arguments, distinct, enter
from abduce.plans.unfolding import Branch, Leave, Node, Route
from abduce.plans.verdicts import Facts, Judge
from abduce.recognition.events import Event
from abduce.recognition.moves import Limit, Move
from abduce.terms import Binding, Term, Var, args_of, substitute, unify

COINCIDENCE = math.log(10)  # one stray event in ten has a given value as an argument
IN_TIME = math.log(2)  # one stray event in two meets a `within`
_SLACK = 1e-9  # seconds, so that 5.1 is within 4 s of 1.1


@dataclass(slots=True, eq=False)
class Match:
    """It does not change once made, so hypotheses can hold on to it."""

    after: Node  # the residual: the step last seen, or the root if none is
    route: Route
    binding: Binding
    events: Mapping[Node, Event]
    latest: Mapping[Node, float]  # the time of each step, or the latest it can have been
    roles: tuple[tuple[Term, ...], ...]
    pending: tuple[Condition, ...]  # conditions not yet decided
    untimed: tuple[Span, ...]  # time limits that could not be checked
    score: float
    tick: int  # how many events its team had made at its last step
    absorbed: float = 0.0  # the part of its score that is from matches merged into it
    finished: bool = False
    story: tuple[object, ...] = ()  # its tactic, and the arguments as far as they are bound

    @staticmethod
    def start(root: Node, prior: float) -> Match:
        odds = math.log(prior) - math.log(max(1 - prior, 1e-9))
        return Match(root, (), {}, {}, {}, (), (), (), odds, 0)

    def timing(self, move: Move, now: float | None) -> tuple[dict[Node, float], list[Limit]] | None:
        """The latest times of the move's steps if it ends now, and the limits that this meets."""
        latest = dict(self.latest)
        deadline = math.inf
        met: list[Limit] = []
        for step, limits in move.steps:
            deadline, met = math.inf, []
            for limit in limits:
                if steps := steps_of(limit.since, self.route + move.route):
                    deadline = min(deadline, latest[steps[0]] + limit.seconds)
                    first = self.events.get(steps[0])
                    met += [limit] if first and first.time is not None and now is not None else []
            latest[step] = deadline if now is None else min(deadline, now)
        return None if now is not None and now > deadline + _SLACK else (latest, met)

    def advanced(
        self, move: Move, event: Event, evidence: float, tick: int, facts: Callable[[], Facts]
    ) -> Match | None:
        """With the event as the move's last step. `evidence` is what that adds whoever did it."""
        step = move.steps[-1][0]
        binding = dict(self.binding)
        if not enter(move.entered, binding):
            return None
        score = self.score + evidence + math.log(move.probability)
        for pattern, value in zip(args_of(step.atom), event.args, strict=True):
            if value is None:
                continue
            expected = substitute(pattern, binding)
            if isinstance(expected, Var):
                binding[expected] = value
            elif expected == value or unify(expected, value, binding):
                score += COINCIDENCE
            else:
                return None
        timing = self.timing(move, event.time)
        if timing is None:
            return None
        latest, met = timing
        untimed = [limit.span for _, limits in move.steps for limit in limits if limit not in met]
        match = Match(
            step,
            self.route + move.route,
            binding,
            {**self.events, step: event},
            latest,
            self.roles,
            self.pending,
            (*self.untimed, *untimed),
            score + IN_TIME * len(met),
            tick,
            self.absorbed,
        )
        return match._judged(move, facts)

    def ended(self, move: Move, facts: Callable[[], Facts]) -> Match | None:
        binding = dict(self.binding)
        if not enter(move.entered, binding):
            return None
        match = Match(
            self.after,
            self.route + move.route,
            binding,
            self.events,
            self.latest,
            self.roles,
            self.pending,
            self.untimed,
            self.score + math.log(move.probability),
            self.tick,
            self.absorbed,
            finished=True,
        )
        return match._judged(move, facts)

    def _judged(self, move: Move, facts: Callable[[], Facts]) -> Match | None:
        """The last part of making a match: take on roles and conditions, and decide what can be."""
        for branch in move.entered:
            self.roles += (branch.roles,) if branch.roles else ()
            self.pending += branch.conditions
        if not distinct(self.roles, self.binding):
            return None
        self.story = (self.after.root, *bound_arguments(self.after.root, self.binding))
        if self.pending:
            judge, undecided = Judge(self.binding, self._field, facts), []
            for condition in self.pending:
                verdict = judge.verdict(condition)
                if verdict is False:
                    return None
                if verdict:
                    self.score -= math.log(condition.chance)
                else:
                    undecided.append(condition)
            self.pending = tuple(undecided)
        return self

    def _field(self, path: tuple[Term, ...]) -> Term | None:
        label, *fields = path
        node = _labelled(label, self.route)
        if node is not None and node.branches:
            steps = steps_of(node, self.route)
            over = any(isinstance(p, Leave) and p.branch.node is node for p in self.route)
            if fields == ["count"]:
                return len(steps) if over else None
            last = len(fields) == 2 and fields[0] == "last"
            node = steps[-1 if last else 0] if steps and (over or not last) else None
        event = self.events.get(node) if node else None
        return event.field(str(fields[-1])) if event else None


def _labelled(label: Term, route: Route) -> Node | None:
    for part in route:
        node = part.node if isinstance(part, Branch) else part
        if isinstance(node, Node) and label in node.labels:
            return node
    return None


def steps_of(whole: Node | Term, route: Route) -> list[Node]:
    """The actions so far of a node, or of the node with a label."""
    node = whole if isinstance(whole, Node) else _labelled(whole, route)
    if node and not node.branches:
        return [node]
    return [part for part in route if isinstance(part, Node) and part.within(node)] if node else []
