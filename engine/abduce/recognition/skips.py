"""The ways to get through a step with no event seen: it is empty, or its actions are missed."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from abduce.language.syntax import Action
from abduce.plans.methods import Call, Method, Task
from abduce.plans.unfolding import Branch, Leave, Node
from abduce.terms import Var, args_of, name_of

MOST_MISSED = 4  # steps that may go unseen between two that are seen
MISSED_FIRST = 2  # and before the first
RARELY_SEEN = 0.5  # Actions that are seen no more often than this do not count towards those.
MOST_SKIPS = 8
_DEEPEST = 60


class Skip(NamedTuple):
    probability: float
    empty: float  # the part of it in which there is no action at all
    missed: int
    way: int = 0  # the method; with `inside`, the likeliest of the ways that this stands for
    inside: tuple[Skip, ...] = ()
    free: bool = True  # It depends on nothing.

    def route(self, node: Node) -> Iterator[Branch | Node | Leave]:
        if node.is_action:
            yield node
            return
        yield (branch := node.way(self.way))
        for skip, child in zip(self.inside, branch.children, strict=True):
            yield from skip.route(child)
        yield Leave(branch)


class Skips:
    """Ways that depend on nothing are summed into their likeliest, as are all that miss a step."""

    def __init__(self, tasks: list[Task], unrecorded: Collection[str]) -> None:
        self._unrecorded = unrecorded
        self._known: dict[Task, list[Skip]] = {}
        for task in reversed(tasks):
            self._task(task, 0)

    def of(self, call: Call, depth: int = 0) -> list[Skip]:
        target = call.target
        if not isinstance(target, Action):
            return self._task(target, depth)
        if target.seen == 1 or (target.seen and name_of(call.atom) in self._unrecorded):
            return []
        return [Skip(1 - target.seen, 0.0, target.seen > RARELY_SEEN)]

    def _task(self, task: Task, depth: int) -> list[Skip]:
        if task not in self._known and depth < _DEEPEST:
            self._known[task] = []  # A recursion is not unfolded to be missed.
            ways = (s for n, m in enumerate(task.methods) for s in self._method(m, n, depth))
            self._known[task] = _summed(list(ways))
        return self._known.get(task, [])

    def _method(self, method: Method, way: int, depth: int) -> list[Skip]:
        parameters = args_of(method.head or "")
        open_ = len({p for p in parameters if isinstance(p, Var)}) == len(parameters)
        free = open_ and not (method.conditions or method.absence or method.roles or method.types)
        ways = [Skip(method.share, method.share, 0, way, (), free)]
        for call in method.calls:
            ways = _summed(
                [
                    Skip(
                        a.probability * b.probability,
                        a.empty * b.empty,
                        a.missed + b.missed,
                        way,
                        (*a.inside, b),
                        a.free and b.free,
                    )
                    for a in ways
                    for b in self.of(call, depth + 1)
                    if a.missed + b.missed <= MOST_MISSED
                ]
            )
        return ways


def _summed(skips: list[Skip]) -> list[Skip]:
    if len(skips) < 2:
        return skips
    skips.sort(key=lambda skip: -skip.probability)
    plain = _joined([skip for skip in skips if skip.empty and skip.free])
    missing = _joined([skip for skip in skips if not skip.empty])
    if plain and missing and plain[0].empty >= missing[0].probability:
        plain, missing = _joined(plain + missing), []
    return [*plain, *[s for s in skips if s.empty and not s.free][:MOST_SKIPS], *missing]


def _joined(skips: list[Skip]) -> list[Skip]:
    probability, empty = sum(s.probability for s in skips), sum(s.empty for s in skips)
    return [best._replace(probability=probability, empty=empty) for best in skips[:1]]
