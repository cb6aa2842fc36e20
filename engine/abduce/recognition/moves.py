"""What can be seen next after each place in a tactic. It is worked out once, whoever plays."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from abduce.errors import Span
from abduce.logic.budget import Budget
from abduce.plans.casting import actions, branches
from abduce.plans.unfolding import Branch, Leave, Node, Route
from abduce.terms import Term, name_of

MOST_MISSED = 2  # steps in a row that may have gone unseen
FAINTEST = 1e-9  # the probability below which a move is not worth keeping
_DEPTH = Budget().depth


class Limit(NamedTuple):
    """A step must start within so long of the start of a node, or of the node with a label."""

    seconds: float
    since: Node | Term
    span: Span


@dataclass(frozen=True, slots=True)
class Move:
    """A stretch of a plan. It ends with the step that is seen, or with the end of the tactic."""

    route: Route
    probability: float
    entered: tuple[Branch, ...]
    steps: tuple[tuple[Node, tuple[Limit, ...]], ...]  # any missed ones, then the one seen
    next: bool  # no other event of the last step's action may come first


@dataclass(frozen=True, slots=True)
class Onward:
    by_action: dict[str, list[Move]]
    endings: list[Move]
    going_on: float  # the probability that there is another step
    guarded: bool  # whether time or other events can close some move


def onward(after: Node) -> Onward:
    by_action, endings = defaultdict(list), []
    stack: list[tuple[Route, list[Node | Leave], float, int]] = [((), after.remainder(), 1.0, 0)]
    while stack:
        route, left, probability, missed = stack.pop()
        if probability < FAINTEST:
            continue
        first = next((n for n, part in enumerate(left) if isinstance(part, Node)), len(left))
        route, left = (*route, *left[:first]), left[first:]
        if not left:
            # A step is never assumed only because that would finish a tactic.
            endings += [] if missed else [_move(after, route, probability)]
            continue
        node, *rest = left
        assert isinstance(node, Node)
        if not node.branches:
            seen, route = node.action.seen, (*route, node)
            if seen:
                by_action[name_of(node.atom)].append(_move(after, route, probability * seen))
            if missed < MOST_MISSED:
                stack.append((route, rest, probability * (1 - seen), missed + 1))
        elif sum(b.node.call.target is node.call.target for b in branches(route)) <= _recursions(
            node
        ):
            for branch in reversed(node.branches):
                share = probability * branch.method.share
                stack.append(((*route, branch), [*branch.parts, *rest], share, missed))
    moves = [move for options in by_action.values() for move in options]
    guarded = any(move.next or move.steps[-1][1] for move in moves)
    going_on = 1 - math.fsum(ending.probability for ending in endings)
    return Onward(dict(by_action), endings, max(0.0, going_on), guarded)


def _recursions(node: Node) -> float:
    """How often one move may enter the node's task. Only recursion could go on for ever."""
    return _DEPTH if node.recursion else math.inf


def _move(after: Node, route: Route, probability: float) -> Move:
    steps, is_next = [], False
    previous = after if after.parent else None
    for step in actions(route):
        earlier = set(previous.upwards()) if previous else set()
        # The nodes that start with this step, and the whole of the step before them.
        starting = [node for node in step.upwards() if node not in earlier]
        before = previous and next(
            n for n in previous.upwards() if n.parent and step.within(n.parent)
        )
        limits = [
            Limit(seconds, since, span)
            for node in starting
            for seconds, label, span in node.call.deadlines
            if (since := before if label is None else node.names[label]) is not None
        ]
        steps.append((step, tuple(limits)))
        is_next = any(node.call.next for node in starting)
        previous = step
    return Move(route, probability, tuple(branches(route)), tuple(steps), is_next)
