"""Which methods can be carried out, and which tasks are goals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from abduce.errors import Error, suggest
from abduce.language.hddl.domain import Domain
from abduce.language.hddl.forms import Note
from abduce.language.hddl.methods import Method
from abduce.language.types import Types
from abduce.logic.theory import components, reachable
from abduce.terms import Atom, Var, args_of, name_of, text


def usable(domain: Domain) -> dict[str, list[Method]]:
    """The methods of each task, without those that no plan can hold. .tac refuses them."""
    ways: dict[str, list[Method]] = {name: [] for name in domain.tasks}
    for method in domain.methods:
        ways[name_of(method.head)].append(method)

    types = Types(domain.types)

    def suits(call: Atom) -> bool:
        action = domain.actions.get(name_of(call))
        return any(
            all(
                isinstance(value, Var) or not kind or types.fits(value, kind)
                for value, parameter in zip(args_of(call), args_of(owner.head), strict=True)
                for kind in [owner.types[parameter] if isinstance(parameter, Var) else None]
            )
            for owner in ([action] if action else finishing[name_of(call)])
        )

    def obstacle(method: Method) -> Atom | None:
        return next((step.call for step in method.network.subtasks if not suits(step.call)), None)

    finishing: dict[str, list[Method]] = defaultdict(list)
    done: set[int] = set()
    waiting: dict[str, list[Method]] = defaultdict(list)  # by the task that holds them up
    pending = list(domain.methods)
    while pending:
        method = pending.pop()
        if stuck := obstacle(method):
            waiting[name_of(stuck)].append(method)
        else:
            done.add(id(method))
            finishing[name_of(method.head)].append(method)
            pending += waiting.pop(name_of(method.head), ())
    for method in chain.from_iterable(waiting.values()):
        stuck = obstacle(method)
        assert stuck
        known = name_of(stuck) in domain.actions or finishing[name_of(stuck)]
        reason = "has a constant of the wrong type" if known else "can never finish"
        message = f"left out the method {method.name.shown}: `{text(stuck)}` {reason}"
        domain.notes.append(Note(method.name.span, message))
    for task in (task for task in ways if not ways[task]):
        domain.notes.append(Note(domain.tasks[task], f"left out `{task}`: it has no method"))
    return {task: [m for m in ways[task] if id(m) in done] for task in ways if finishing[task]}


def _subtasks(ways: dict[str, list[Method]], task: str) -> list[str]:
    return [call for method in ways[task] for call in method.calls if call in ways]


def named(goals: Sequence[str], domain: Domain, ways: dict[str, list[Method]]) -> list[str]:
    tasks = {task.lower(): task for task in domain.tasks}
    for goal in goals:
        if goal.lower() not in tasks:
            listing = f"its tasks are {', '.join([*ways][:10])}{', ...' * (len(ways) > 10)}"
            hint = suggest(goal, ways, listing if ways else None)
            raise Error(f"the domain {domain.name.shown} has no task `{goal}`", hint=hint)
        if (task := tasks[goal.lower()]) not in ways:
            message = f"`{task}` cannot be a goal, as none of its methods can finish"
            raise Error(message, domain.tasks[task])
    return [tasks[goal.lower()] for goal in goals]


def topmost(domain: Domain, ways: dict[str, list[Method]]) -> list[str]:
    """The tasks that no other leads to, and those that the problem sets.

    A task without parameters that only chooses freely among other tasks gives way to them.
    """
    groups = list(components(ways, lambda task: _subtasks(ways, task)))
    home = {task: n for n, group in enumerate(groups) for task in group}
    called = {home[c] for task in ways for c in _subtasks(ways, task) if home[c] != home[task]}
    tops = [task for task in ways if home[task] not in called or task in domain.wanted]

    def choices(task: str) -> list[str]:
        methods = ways[task]
        chooses = len(methods) > 1 and not args_of(methods[0].head)
        only = chooses and all(not m.conditions and ways.keys() >= {*m.calls} for m in methods)
        return _subtasks(ways, task) if only else []

    found = {task for task in reachable(tops, choices) if not choices(task)} or set(tops)
    return [task for task in ways if task in found]
