"""The ways down from a task to the first of its actions that is seen.

They are worked out once for each task, wherever it is used, so that an event can be tried against a
phase without unfolding it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from abduce.plans.methods import Call, Method, Task
from abduce.plans.unfolding import Node
from abduce.recognition.agendas import Option, agenda_of, options
from abduce.recognition.skips import MOST_MISSED, Skips
from abduce.recognition.values import ANY, Values
from abduce.terms import Struct, Term, Var, args_of, name_of

FEW, MANY = 6, 256  # Of rival ways, a few are always kept; more only if they are close to the best.
CLOSE = 0.03
_ROUNDS = 2  # how often a recursion is entered again on the way to one action


class Shape(NamedTuple):
    """What an event must be like. A variable stands for the task's parameter of that number."""

    args: tuple[Term | None, ...]  # None for one that is new
    kinds: tuple[int, ...]
    needs: tuple[tuple[int, int], ...]  # the kinds that parameters must be of
    success: bool | None
    opponent: bool


class Descent(NamedTuple):
    probability: float
    missed: int
    turns: tuple[tuple[int, bool, int], ...]  # method, whether mirrored, and option in it


Table: TypeAlias = dict[Shape, list[Descent]]  # the likeliest first


class Descents:
    def __init__(self, tasks: list[Task], skips: Skips, values: Values) -> None:
        self.skips, self._values = skips, values
        self._tasks = _inside_out(tasks)
        self._tables: dict[str, dict[Task, Table]] = {}
        places = {task: n for n, task in enumerate(self._tasks)}
        self.recursive = {
            method
            for task in tasks
            for method in task.methods
            for call in method.calls
            if isinstance(inner := call.target, Task) and places[inner] >= places[task]
            if inner.methods[0].head is not None  # A repeat only goes on; it does not nest.
        }
        self._lifted = lru_cache(1 << 14)(self._lift)
        self._options: dict[Method, list[Option]] = {}

    def of(self, call: Call, action: str) -> Table:
        if action not in self._tables:
            self._tables[action] = self._worked_out(action)
        return self._table(call, action, self._tables[action])

    def _table(self, call: Call, action: str, tables: dict[Task, Table]) -> Table:
        target = call.target
        if isinstance(target, Task):
            return tables.get(target, {})
        if name_of(call.atom) != action or not target.seen:
            return {}
        kinds = tuple(self._values.parameters[action])
        shape = Shape(tuple(Var("", n) for n in range(len(kinds))), kinds, (), call.success, False)
        return {shape: [Descent(target.seen, 0, ())]}

    def _worked_out(self, action: str) -> dict[Task, Table]:
        tables: dict[Task, Table] = {}
        tasks = [task for task in self._tasks if action in task.actions]
        seen: dict[Task, int] = {}  # the turn in which each was last worked out
        for turn, task in enumerate(tasks * (1 + _ROUNDS)):
            inner = (call.target for method in task.methods for call in method.calls)
            if task in seen and all(
                seen.get(t, -1) < seen[task] for t in inner if isinstance(t, Task)
            ):
                continue
            ways: Table = defaultdict(list)
            for way, method in enumerate(task.methods):
                for n in range(len(self._options_of(method))):
                    for shape, found in self._through(task, way, n, action, tables):
                        ways[shape] += found
            tables[task], seen[task] = (
                {shape: _likeliest(found) for shape, found in ways.items()},
                turn,
            )
        return tables

    def _options_of(self, method: Method) -> list[Option]:
        if method not in self._options:
            agenda = agenda_of(method, [Node(call) for call in method.calls])
            self._options[method] = list(options(agenda, self.skips))
        return self._options[method]

    def _through(
        self, task: Task, way: int, n: int, action: str, tables: dict[Task, Table]
    ) -> Iterator[tuple[Shape, list[Descent]]]:
        method = task.methods[way]
        node, (_, share, missed), _ = self._options[method][n]
        sides = (False, True) if method.mirror else (False,)
        share *= method.share / len(sides)
        for inner, descents in self._table(node.call, action, tables).items():
            if shape := self._lifted(inner, node.call, method, args_of(method.head or task.head)):
                yield (
                    shape,
                    [
                        Descent(share * chance, missed + more, ((way, side, n), *turns))
                        for chance, more, turns in descents
                        for side in sides
                        if missed + more <= MOST_MISSED
                    ],
                )

    def _lift(
        self, shape: Shape, call: Call, method: Method, head: tuple[Term, ...]
    ) -> Shape | None:
        """A call's shape, in the parameters of the method that makes the call."""
        given = args_of(call.atom)
        args = [resolved(arg, given) for arg in shape.args]
        kinds: dict[Term | None, int] = defaultdict(lambda: ANY)
        for term, allowed in (
            *((variable, self._values.types[name]) for variable, name in method.types),
            *((given[n], allowed) for n, allowed in shape.needs),
            *(pair for pair in zip(args, shape.kinds, strict=True) if pair[0] is not None),
        ):
            kinds[term] &= allowed
        if not all(kinds.values()):
            return None
        names = {term: Var("", n) for n, term in enumerate(head) if isinstance(term, Var)}
        return Shape(
            tuple(
                names.get(a) if isinstance(a, Var) else None if isinstance(a, Struct) else a
                for a in args
            ),
            tuple(allowed & kinds[arg] for arg, allowed in zip(args, shape.kinds, strict=True)),
            tuple((n, kinds[term]) for n, term in enumerate(head) if kinds[term] != ANY),
            shape.success,
            shape.opponent != call.opponent,
        )


def _likeliest(found: list[Descent]) -> list[Descent]:
    """One more than a bundle has room for, so that it can tell when it is cut short."""
    found.sort(key=lambda descent: -descent.probability)
    close = [d for d in found[FEW:] if d.probability >= CLOSE * found[0].probability]
    return [*found[:FEW], *close][: MANY + 1]


def resolved(arg: Term | None, given: tuple[Term, ...]) -> Term | None:
    return given[arg.scope] if isinstance(arg, Var) else arg  # type: ignore[call-overload]


def _inside_out(tasks: list[Task]) -> list[Task]:
    """Each after those that it calls, recursion apart."""
    order: list[Task] = []
    met: set[Task] = set()
    stack = [(task, False) for task in reversed(tasks)]
    while stack:
        task, ready = stack.pop()
        if ready:
            order.append(task)
        elif task not in met:
            met.add(task)
            calls = (call.target for method in task.methods for call in method.calls)
            stack += [(task, True), *((inner, False) for inner in calls if isinstance(inner, Task))]
    return order
