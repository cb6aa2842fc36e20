"""Compiling each definition once to a method. Roles are never grounded.

A group, an `either`, an `optional`, a `repeat` and a `without` become tasks of their own, which
share the definition's variables.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import count, pairwise

from abduce.errors import Error
from abduce.language.syntax import (
    Action,
    Condition,
    Definition,
    Either,
    Group,
    Library,
    Repeat,
    Step,
    Without,
    parts,
)
from abduce.language.types import Types
from abduce.logic.theory import reachable
from abduce.plans.conditions import LABEL, resolve, unknown_label
from abduce.plans.methods import IN_TIME, UNTIL, Absence, Call, Deadline, Method, Tactic, Task
from abduce.plans.verdicts import Test
from abduce.terms import Atom, Struct, Var, name_of, variables

ALL_TACTICS = 0.1  # the prior that tactics without one share


class Compiled:
    def __init__(self, library: Library) -> None:
        self.library, self.types = library, Types(library.types)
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
    if not task.actions and any(method.absence for method in task.reach):
        hint = "a `without` counts from the step before it"
        raise Error("this tactic has no step that could be seen", ways[0].span.at("without"), hint)
    head = task.head
    if isinstance(head, Struct):
        names = (a.name if isinstance(a, Var) else "_" for a in head.args)
        head = Struct(head.name, tuple(Var(name, ("argument", n)) for n, name in enumerate(names)))
    prior = next((way.prior for way in ways if way.prior is not None), default)
    overlapping, spans = any(way.overlapping for way in ways), max(way.spans for way in ways)
    return Tactic(Call(head, task, ways[0].span), task, prior, overlapping, spans)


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
        method = self._method(definition.body, labels, choice, share)
        return replace(
            method,
            head=definition.head,
            fresh=(*self._uses, *(Var(label, LABEL) for label in labels)),
            roles=definition.roles,
            types=self._types(self._uses),
            mirror=definition.mirror,
        )

    def _types(self, among: Collection[Var]) -> tuple[tuple[Var, str], ...]:
        return tuple((t.variable, t.type) for t in self._definition.types if t.variable in among)

    def _method(
        self, group: Group, labels: dict[str, bool], choice: Atom | None = None, share: float = 1.0
    ) -> Method:
        for effect in group.effects:
            for variable in set(variables(effect.state.atom)) - self._known:
                message = f"`{variable.name}` is unsafe: nothing gives it a value"
                raise Error(
                    message, effect.span.at(variable.name), "use it in the head or in a step"
                )
        order, after = _order(group)
        calls = tuple(self._call(group.steps[n], labels) for n in order)
        calls = tuple(_passable(call, calls, after) for call in calls)
        conditions = [self._condition(c, labels) for c in group.conditions]
        conditions += [self._overlap(step, labels) for step in group.steps if step.during]
        return Method(
            calls, group.span, None, choice, share, (), (), (*conditions,), group.effects, after
        )

    def _overlap(self, step: Step, labels: dict[str, bool]) -> Test:
        """`during` is a condition on times."""
        other = step.during
        assert other
        if other not in labels or other in step.labels:
            raise self._with_repeat_hint(unknown_label(other, labels, step.span), labels)
        pair = Var(_own_label(step), LABEL), Var(other, LABEL)
        starts_in_time = (
            Struct("<=", (Struct(".", (a, "first", "time")), Struct(".", (b, "last", UNTIL))))
            for a, b in (pair, pair[::-1])
        )
        return Test(Condition(Struct(",", tuple(starts_in_time)), IN_TIME, step.span))

    def _condition(self, condition: Condition, labels: dict[str, bool]) -> Test:
        try:
            return Test(resolve(condition, self._library, labels, self._known))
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
            found = dict.fromkeys(_labels_on(part), single)
        for labels in inside:
            for label in labels.keys() & found.keys():
                first = part.span.at(label)
                again = part.span._replace(start=first.end).at(label)
                raise Error(f"two steps have the label `{label}`", again, "rename one")
            found |= labels
        return found

    def _call(self, step: Step, labels: dict[str, bool]) -> Call:
        if step.lasting:
            hint = "write `without STEP for 10 min`, or `STEP within 10 min`"
            raise Error("`for` goes with `without`", step.lasting.span, hint)
        deadlines = []
        for seconds, label, span in step.windows:
            if label is not None and label not in labels:
                raise self._with_repeat_hint(unknown_label(label, labels, span), labels)
            earlier = (s for s in parts(self._definition.body) if isinstance(s, Step))
            if label and not any(label in s.labels and s.span.end <= span.start for s in earlier):
                raise Error(f"`{label}` must come before this step", span.at(label))
            deadlines.append(Deadline(seconds, None if label is None else Var(label, LABEL), span))
        content = step.content
        target: Action | Task
        if isinstance(content, str | Struct):
            name = name_of(content)
            atom, target = content, self._library.actions.get(name) or self._compiled.named[name]
        else:
            target = self._nest(step, content, labels)
            atom = target.head
        if step.success is not True and isinstance(target, Task):
            word = "failed" if step.success is False else "attempt"
            raise Error(
                f"`{word}` goes with one action", step.span.at(word), "move it to that step"
            )
        names = tuple(Var(label, LABEL) for label in _labels_on(step))
        limits = tuple(deadlines)
        during = Var(step.during, LABEL) if step.during else None
        return Call(
            atom, target, step.span, names, step.next, limits, step.success, step.opponent, during
        )

    def _task(self, kind: str, step: Step, *methods: Method) -> Task:
        inside = _uses(step)
        shared = tuple(v for v in inside if self._uses[v] > inside[v])
        name = f"{name_of(self._definition.head)}_{kind}_{next(self._numbers)}"
        self._compiled.tasks.append(Task(Struct(name, shared) if shared else name, list(methods)))
        return self._compiled.tasks[-1]

    def _nest(
        self, step: Step, content: Group | Either | Repeat | Without, labels: dict[str, bool]
    ) -> Task:
        if isinstance(content, Without):
            return self._without(step, content, labels)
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
            if content.step.during:
                take = replace(take, conditions=(self._overlap(content.step, labels),))
            skip = Method((), step.span, choice=Struct("skip", (subject_,)), share=0.5)
            return self._task("optional", step, take, skip)
        return self._repeat(step, content, labels)

    def _without(self, step: Step, absent: Without, labels: dict[str, bool]) -> Task:
        inner, own = absent.step, self._labels(absent.step)
        content = inner.content
        groups = content.groups if isinstance(content, Either) else [content]
        barred = []
        for group in groups:
            steps, conditions = (
                (group.steps, group.conditions) if isinstance(group, Group) else ((inner,), ())
            )
            calls = [self._call(part, labels | own) for part in steps]
            timed = step.next or any(s.windows or s.during or s.next for s in (inner, *steps))
            if len(calls) != 1 or isinstance(calls[0].target, Task) or timed:
                hint = "as in `without shot(A) for 2 s.` or `without { s: shot(A). where ... }`"
                raise Error("`without` takes one action", step.span, hint)
            call = replace(calls[0], opponent=calls[0].opponent or inner.opponent)
            barred.append((call, tuple(self._condition(c, labels | own) for c in conditions)))
        fresh = tuple(Var(label, LABEL) for label in own)
        absence = Absence(tuple(barred), absent.seconds)
        return self._task("without", step, Method((), step.span, fresh=fresh, absence=absence))

    def _repeat(self, step: Step, repeat: Repeat, labels: dict[str, bool]) -> Task:
        """Within bounds, any number of rounds is as likely; without, each halves the odds."""

        def call(task: Task) -> Call:
            return Call(task.head, task, step.span)

        own = self._labels(repeat.step)
        inside = _uses(step)
        fresh = [v for v in inside if self._uses[v] == inside[v]] + [Var(n, LABEL) for n in own]
        if _during(repeat.step):
            hint = "put the repeat in a group: `{ repeat 1..3 STEP. } during LABEL.`"
            raise Error("one round cannot be `during` a step", step.span.at("during"), hint)
        calls = (self._call(repeat.step, labels | own),)
        body = Method(calls, step.span, fresh=tuple(fresh), types=self._types(fresh))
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


def _during(step: Step) -> str | None:
    content = step.content
    optional = isinstance(content, Repeat) and content.optional and _during(content.step)
    return step.during or optional or None


def _passable(
    call: Call, calls: tuple[Call, ...], after: tuple[frozenset[int], ...] | None
) -> Call:
    followed = (calls[n] for earlier in after or () for n in earlier) if call.during else ()
    return replace(call, passable=True) if any(call.during in c.labels for c in followed) else call


def _own_label(step: Step) -> str:
    return f"#{step.span.end}"


def _labels_on(step: Step) -> tuple[str, ...]:
    return (*step.labels, _own_label(step)) if step.during else step.labels


def _order(group: Group) -> tuple[list[int], tuple[frozenset[int], ...] | None]:
    """The steps in an order that they can have, and all that must come before each, if not all."""
    count = len(group.steps)
    pairs = group.before
    if pairs is None:
        pairs = tuple(pairwise(n for n in range(count) if not _during(group.steps[n])))
        if len(pairs) >= count - 1:
            return list(range(count)), None
    direct: list[list[int]] = [[] for _ in range(count)]
    for first, second in pairs:
        direct[second].append(first)
    earlier = [set(reachable(direct[n], direct.__getitem__)) for n in range(count)]
    order: list[int] = []
    for n in range(count):
        order += sorted({*earlier[n], n}.difference(order), key=lambda m: (len(earlier[m]), m))
    return order, tuple(frozenset(map(order.index, earlier[n])) for n in order)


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
