"""Tactics as Horn clauses over their roles: `head(Roles) :- choice, step, …, step`.

Each definition is compiled once, and roles are never grounded. A group, an `either`, an `optional`
and a `repeat` become tasks of their own, whose methods share the definition's variables.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from abduce.errors import Error, Span
from abduce.language.syntax import (
    Action,
    Condition,
    Definition,
    Effect,
    Either,
    Group,
    Library,
    Repeat,
    Step,
    Without,
    parts,
)
from abduce.plans.conditions import LABEL, resolve, unknown_label
from abduce.terms import Atom, Struct, Var, name_of, variables

ALL_TACTICS = 0.1  # the prior that tactics without one share


class Deadline(NamedTuple):
    seconds: float
    label: Var | None  # counted from this step's start, or else from the previous step's
    span: Span


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    atom: Atom
    target: Action | Task
    span: Span
    labels: tuple[Var, ...] = ()
    next: bool = False
    deadlines: tuple[Deadline, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Method:
    """One clause. Without a head of its own, it sees the variables of the clause that calls it."""

    calls: tuple[Call, ...]
    span: Span
    head: Atom | None = None
    choice: Atom | None = None  # the assumption that sets it apart from its task's other methods
    share: float = 1.0
    fresh: tuple[Var, ...] = ()  # variables that are new each time it is used
    roles: tuple[Var, ...] = ()
    conditions: tuple[Condition, ...] = ()
    effects: tuple[Effect, ...] = ()


@dataclass(eq=False)
class Task:
    head: Atom
    methods: list[Method] = field(default_factory=list)
    shortest: Method | None = None  # Taking it at every turn is sure to end.


@dataclass(frozen=True, eq=False)
class Tactic:
    call: Call
    prior: float
    overlapping: bool


class Compiled:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.named = {name: Task(ways[0].head) for name, ways in library.definitions.items()}
        self.tasks = list(self.named.values())
        for name, ways in library.definitions.items():
            total = sum(way.body.weight for way in ways)
            numbers = count(1)
            for position, way in enumerate(ways, 1):
                choice = Struct("way", (name, position)) if len(ways) > 1 else None
                compiler = _Compiler(self, way, numbers)
                self.named[name].methods.append(compiler.method(choice, way.body.weight / total))
        self._find_shortest()
        tactics = {n: ways for n, ways in library.definitions.items() if ways[0].kind == "tactic"}
        self.tactics = {
            name: _tactic(self.named[name], ways, ALL_TACTICS / len(tactics))
            for name, ways in sorted(tactics.items())
        }

    def _find_shortest(self) -> None:
        lengths: dict[Task, float] = {}
        changed = True
        while changed:
            changed = False
            for task in (*self.tasks, *reversed(self.tasks)):
                for method in task.methods:
                    length = 1 + sum(
                        lengths.get(c.target, float("inf")) if isinstance(c.target, Task) else 1
                        for c in method.calls
                    )
                    if length < lengths.get(task, float("inf")):
                        lengths[task], task.shortest, changed = length, method, True


def _tactic(task: Task, ways: list[Definition], default: float) -> Tactic:
    stated = [way for way in ways if way.prior is not None]
    for way in stated:
        if way.prior != stated[0].prior:
            hint = "a tactic has one prior; `weight` says how likely each definition is"
            raise Error(
                f"another prior is given at {stated[0].span.place}", way.span.at("prior"), hint
            )
    head = task.head
    if isinstance(head, Struct):
        names = (a.name if isinstance(a, Var) else "_" for a in head.args)
        head = Struct(head.name, tuple(Var(name, ("argument", n)) for n, name in enumerate(names)))
    prior = next((way.prior for way in ways if way.prior is not None), default)
    return Tactic(Call(head, task, ways[0].span), prior, any(way.overlapping for way in ways))


class _Compiler:
    """Compiles one definition."""

    def __init__(self, compiled: Compiled, definition: Definition, numbers: count[int]) -> None:
        self._compiled, self._definition, self._numbers = compiled, definition, numbers
        self._library = compiled.library
        self._uses = _uses(definition.body) + Counter(variables(definition.head, *definition.roles))
        self._known = {*variables(definition.head), *_uses(definition.body, steps_only=True)}
        for role in definition.roles:
            if role not in self._known:
                hint = "use it in the head or in a step, or take it out of `roles`"
                place = definition.span._replace(start=definition.span.at("roles").start)
                raise Error(f"the role `{role.name}` is not played", place.at(role.name), hint)

    def method(self, choice: Atom | None, share: float) -> Method:
        definition = self._definition
        labels = self._labels(definition.body)
        fresh = (*self._uses, *(Var(label, LABEL) for label in labels))
        return self._method(
            definition.body, labels, choice, share, definition.head, fresh, definition.roles
        )

    def _method(
        self,
        group: Group,
        labels: dict[str, bool],
        choice: Atom | None = None,
        share: float = 1.0,
        head: Atom | None = None,
        fresh: tuple[Var, ...] = (),
        roles: tuple[Var, ...] = (),
    ) -> Method:
        for effect in group.effects:
            for variable in set(variables(effect.state.atom)) - self._known:
                message = f"`{variable.name}` is unsafe: nothing gives it a value"
                raise Error(
                    message, effect.span.at(variable.name), "use it in the head or in a step"
                )
        calls = tuple(self._call(step, labels) for step in group.steps)
        conditions = tuple(self._condition(c, labels) for c in group.conditions)
        return Method(
            calls, group.span, head, choice, share, fresh, roles, conditions, group.effects
        )

    def _condition(self, condition: Condition, labels: dict[str, bool]) -> Condition:
        try:
            return resolve(condition, self._library, labels, self._known)
        except Error as error:
            raise self._with_repeat_hint(error, labels) from None

    def _with_repeat_hint(self, error: Error, labels: dict[str, bool]) -> Error:
        steps = [part for part in parts(self._definition.body) if isinstance(part, Step)]
        if (
            error.span
            and error.span.text not in labels
            and any(error.span.text in s.labels for s in steps)
        ):
            hint = "put the label before `repeat`, and read its `.first`, `.last` or `.count`"
            return Error(f"`{error.span.text}` labels a step inside a repeat", error.span, hint)
        return error

    def _labels(self, part: Group | Step) -> dict[str, bool]:
        """The labels in a part, but not in its repeats, and whether each is on one action."""
        found: dict[str, bool] = {}
        inside: list[dict[str, bool]] = []
        match part:
            case Group(steps):
                inside = [self._labels(step) for step in steps]
            case Step(Either(groups)):
                inside = [{k: v for group in groups for k, v in self._labels(group).items()}]
            case Step(Group() as inner) | Step(Repeat(inner, optional=True)):
                inside = [self._labels(inner)]
        if isinstance(part, Step):
            content = part.content
            while isinstance(content, Repeat) and content.optional:
                content = content.step.content
            single = isinstance(content, str | Struct) and name_of(content) in self._library.actions
            found = dict.fromkeys(part.labels, single)
        for labels in inside:
            for label in labels.keys() & found.keys():
                first = part.span.at(label)
                again = part.span._replace(start=first.end).at(label)
                raise Error(f"two steps have the label `{label}`", again, "rename one")
            found |= labels
        return found

    def _call(self, step: Step, labels: dict[str, bool]) -> Call:
        deadlines = []
        for seconds, label, span in step.windows:
            if label is not None and label not in labels:
                raise self._with_repeat_hint(unknown_label(label, labels, span), labels)
            earlier = (s for s in parts(self._definition.body) if isinstance(s, Step))
            if label and not any(label in s.labels and s.span.end <= span.start for s in earlier):
                raise Error(f"`{label}` must come before this step", span.at(label))
            deadlines.append(Deadline(seconds, None if label is None else Var(label, LABEL), span))
        content = step.content
        assert not isinstance(content, Without)
        target: Action | Task
        if isinstance(content, str | Struct):
            name = name_of(content)
            atom, target = content, self._library.actions.get(name) or self._compiled.named[name]
        else:
            target = self._nest(step, content, labels)
            atom = target.head
        names = tuple(Var(label, LABEL) for label in step.labels)
        return Call(atom, target, step.span, names, step.next, tuple(deadlines))

    def _task(self, kind: str, step: Step, *methods: Method) -> Task:
        inside = _uses(step)
        shared = tuple(v for v in inside if self._uses[v] > inside[v])
        name = f"{name_of(self._definition.head)}_{kind}_{next(self._numbers)}"
        self._compiled.tasks.append(Task(Struct(name, shared) if shared else name, list(methods)))
        return self._compiled.tasks[-1]

    def _nest(self, step: Step, content: Group | Either | Repeat, labels: dict[str, bool]) -> Task:
        if isinstance(content, Group):
            return self._task("group", step, self._method(content, labels))
        if isinstance(content, Either):
            total = sum(group.weight for group in content.groups)
            subject = step.labels[0] if step.labels else "either"
            ways = (
                self._method(group, labels, Struct("way", (subject, n)), group.weight / total)
                for n, group in enumerate(content.groups, 1)
            )
            return self._task("either", step, *ways)
        if content.optional:
            call = self._call(content.step, labels)
            subject_ = _subject(step, content.step)
            take = Method((call,), step.span, choice=Struct("take", (subject_,)), share=0.5)
            skip = Method((), step.span, choice=Struct("skip", (subject_,)), share=0.5)
            return self._task("optional", step, take, skip)
        return self._repeat(step, content, labels)

    def _repeat(self, step: Step, repeat: Repeat, labels: dict[str, bool]) -> Task:
        """Within bounds, any number of rounds is as likely; without, each halves the odds."""

        def call(task: Task) -> Call:
            return Call(task.head, task, step.span)

        own = self._labels(repeat.step)
        inside = _uses(step)
        fresh = [v for v in inside if self._uses[v] == inside[v]] + [Var(n, LABEL) for n in own]
        body = Method((self._call(repeat.step, labels | own),), step.span, fresh=tuple(fresh))
        round_ = call(self._task("round", step, body))
        subject = (name_of(_subject(step, repeat.step)),)
        rest: tuple[Call, ...] = ()
        for spare in range(1, 2 if repeat.most is None else repeat.most - repeat.least + 1):
            more = self._task("more", step)
            rest = (call(more),) if repeat.most is None else rest
            stop = 1 / (spare + 1)
            more.methods = [
                Method((round_, *rest), step.span, choice=Struct("again", subject), share=1 - stop),
                Method((), step.span, choice=Struct("stop", subject), share=stop),
            ]
            rest = (call(more),)
        return self._task("repeat", step, Method((round_,) * repeat.least + rest, step.span))


def _subject(outer: Step, inner: Step) -> Atom:
    """What a choice is shown as being about: the step itself, its label, or its first action."""
    if isinstance(inner.content, str | Struct):
        return inner.content
    calls = (s.content for s in parts(inner) if isinstance(s, Step))
    names = (name_of(call) for call in calls if isinstance(call, str | Struct))
    return next(iter((*outer.labels, *inner.labels, *names)), "nothing")


def _uses(root: Group | Step, steps_only: bool = False) -> Counter[Var]:
    uses: Counter[Var] = Counter()
    for part in parts(root):
        if isinstance(part, Step) and isinstance(part.content, Struct):
            uses.update(variables(part.content))
        elif isinstance(part, Group) and not steps_only:
            uses.update(variables(*(c.formula for c in part.conditions)))
            uses.update(variables(*(effect.state.atom for effect in part.effects)))
    return uses
