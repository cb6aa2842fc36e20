"""Warnings about tactics that can never finish, or never pay."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import combinations

from abduce.authoring.limits import Limits
from abduce.authoring.problems import Problem
from abduce.errors import Span
from abduce.language.formulas import conjuncts
from abduce.language.syntax import Definition, Either, Group, Library, Repeat, Step, Without, parts
from abduce.logic.theory import reachable
from abduce.plans.compiling import Compiled
from abduce.plans.conditions import LABEL, is_local
from abduce.terms import (
    COMPARISONS,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    name_of,
    signature,
    subterms,
    text,
    variables,
)


def warnings(
    library: Library, compiled: Compiled | None, lost: Collection[str]
) -> Iterator[Problem]:
    """`lost` are names whose declarations have errors, so that little can be said about them."""
    methods = (method for task in (compiled.tasks if compiled else ()) for method in task.methods)
    formulas = {test.span: test.formula for method in methods for test in method.conditions}
    for name, ways in library.definitions.items():
        for way in ways:
            yield from _Schedule(library, way, formulas).problems
            yield from _casting(library, way)
            if way.prior == 0:
                message = f"`{name}` is never recognised: its prior is 0"
                yield Problem("never-finishes", message, way.span.at("prior"))
    if not lost:
        yield from _unpaid(library)


def _steps(root: Group) -> Iterator[Step]:
    return (part for part in parts(root) if isinstance(part, Step))


def called(library: Library, name: str) -> list[str]:
    """The actions, phases and tactics that its steps name."""
    steps = (step for way in library.definitions.get(name, ()) for step in _steps(way.body))
    return [name_of(step.content) for step in steps if isinstance(step.content, str | Struct)]


def tactic_names(library: Library) -> list[str]:
    return [name for name, ways in library.definitions.items() if ways[0].kind == "tactic"]


def _unpaid(library: Library) -> Iterator[Problem]:
    """Without any utility, a knowledge base is for recognition alone."""
    paying = {signature(atom) for atom, value, _ in library.program.utilities if value}
    if not paying:
        return
    effects: dict[str, set[Signature]] = {
        name: {signature(e.state.atom) for e in action.effects if e.probability}
        for name, action in library.actions.items()
    }
    for name, ways in library.definitions.items():
        groups = (part for way in ways for part in parts(way.body) if isinstance(part, Group))
        effects[name] = {
            signature(e.state.atom) for g in groups for e in g.effects if e.probability
        }
    entries = [entry for block in library.blocks for entry in block.entries]
    answered = {name_of(v.state.atom) for entry in entries for v in entry.values if v.state}
    calls = {name: called(library, name) for name in library.definitions}
    for name in tactic_names(library):
        inside = reachable([name], lambda caller: calls.get(caller, ()))
        states = {state for part in inside for state in effects.get(part, ())}
        if name not in answered and paying.isdisjoint(states):
            hint = "give it an `effect` with a utility, as in `effect won.` and `utility(won, 10).`"
            place = library.definitions[name][0].span.at(name)
            message = f"`{name}` never pays: none of its effects has a utility"
            yield Problem("never-pays", message, place, hint)


def _casting(library: Library, way: Definition) -> Iterator[Problem]:
    for step in _steps(way.body):
        if not isinstance(step.content, str | Struct):
            continue
        name, args = name_of(step.content), args_of(step.content)
        action = library.actions.get(name)
        if action and not action.succeeds and step.success:
            message = f"this step never happens: `{name}` has `succeeds 0`"
            yield Problem("never-finishes", message, step.span)
        inner = library.definitions.get(name, [])
        for one, other in combinations(range(len(args)) if inner else (), 2):
            if args[one] == args[other] and all(_differ(w, one, other) for w in inner):
                message = f"`{text(args[one])}` cannot play two roles of `{name}`"
                hint = f"they must differ by the `roles` at {inner[0].span.at('roles').place}"
                yield Problem("never-finishes", message, step.span, hint)


def _differ(way: Definition, *positions: int) -> bool:
    args = args_of(way.head)
    return len({args[n] for n in positions if n < len(args)} & {*way.roles}) == len(positions)


def _time(label: str) -> Term:
    return Struct(".", (Var(label, LABEL), "time"))


class _Schedule:
    """The times and fields that a definition's steps must have, checked limit by limit."""

    def __init__(self, library: Library, way: Definition, formulas: Mapping[Span, Term]) -> None:
        """`formulas` are the conditions with their defines written out."""
        self._library, self._way, self._formulas = library, way, formulas
        self.problems: list[Problem] = []
        self._limits = Limits()
        self._values: dict[Term, tuple[Term, Span]] = {}
        # After a step of several actions or none, it is open which a bare `within` counts from.
        self._loose = False
        self._group(way.body, None)
        first = next(iter(way.body.steps), None)
        for window in first.windows if first and way.kind == "tactic" else ():
            if window.label is None:
                hint = "`within` counts from the previous step, so put it on the next one"
                message = "this limit has no effect: no step comes before it"
                self.problems.append(Problem("time-window", message, window.span, hint))

    def _group(self, group: Group, previous: Hashable) -> None:
        """Take in a group that must happen. `previous` is the start of the step before it."""
        for step in group.steps:
            after = self._step(step, previous if group.before is None else None)
            previous = after if group.before is None else None
        for _, _, span in group.conditions:
            for part in conjuncts(self._formulas.get(span, "true")):
                if not any(map(is_local, variables(part))):
                    self._condition(part, span)

    def _step(self, step: Step, previous: Hashable) -> Hashable:
        start: Hashable = _time(step.labels[0]) if step.labels else step.span
        content = step.content
        if step.during:
            return previous
        if isinstance(content, Without):
            if not content.seconds or previous is None:
                return previous
            self._limit(previous, start, -content.seconds, step.span)
            self._loose = True
            return start
        if previous is not None:
            self._limits.add(previous, start, 0, None)
        for seconds, label, span in step.windows:
            since = _time(label) if label else previous
            if since is not None and (label or not self._loose):
                self._limit(start, since, seconds, span)
        if isinstance(content, Group):
            self._loose = True
            self._group(content, start)
        self._loose = isinstance(content, Group | Either | Repeat) or (
            name_of(content) not in self._library.actions
        )
        return start

    def _limit(self, late: Hashable, early: Hashable, most: float, span: Span) -> None:
        self._report(self._limits.add(late, early, most, span), span, timed=True)

    def _condition(self, formula: Term, span: Span) -> None:
        match formula:
            case Struct("=", (Var() as one, Var() as other)) if {one, other} <= {*self._way.roles}:
                self._report([self._way.span.at("roles")] if one != other else None, span, False)
            case Struct("=", (Struct(".") as field, str(value))):
                earlier, place = self._values.setdefault(field, (value, span))
                self._report([place] if earlier != value else None, span, False)
            case Struct(relation, (left, right)) if relation in COMPARISONS - {"!="}:
                timed = "time" in subterms(left, right)
                self._report(self._limits.compare(relation, left, right, span), span, timed)

    def _report(self, causes: list[Span] | None, span: Span, timed: bool) -> None:
        if causes is None:
            return
        others = " and ".join(f"`{c.text}` (line {c.line})" for c in causes if c != span)
        alone = "steps start in the order written" if timed else "it contradicts itself"
        message = f"`{name_of(self._way.head)}` can never get past this"
        message += ": the time limits cannot all be met" if timed else ": it can never be true"
        code = "time-window" if timed else "never-finishes"
        self.problems.append(
            Problem(code, message, span, f"it contradicts {others}" if others else alone)
        )
