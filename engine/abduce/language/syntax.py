"""What a knowledge base says, as its author wrote it. Rules are in `logic.rules`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from abduce.errors import Error, Source, Span, plural, suggest
from abduce.logic.rules import Literal, Program
from abduce.terms import Atom, Signature, Term, Var, signature


class Use(NamedTuple):
    target: str
    bundled: bool
    span: Span


class Effect(NamedTuple):
    state: Literal
    probability: float
    span: Span


class Type(NamedTuple):
    name: str
    parents: tuple[str, ...]
    members: tuple[Term, ...]
    span: Span


class Typed(NamedTuple):
    """`Truck: vehicle`, as an argument."""

    variable: Var
    type: str
    span: Span


@dataclass(frozen=True, slots=True)
class Action:
    head: Atom
    span: Span
    requires: tuple[Literal, ...] = ()
    effects: tuple[Effect, ...] = ()
    succeeds: float = 1.0
    seen: float = 0.9
    background: float | None = None
    types: tuple[Typed, ...] = ()


class Condition(NamedTuple):
    formula: Term
    chance: float  # of its holding for stray events
    span: Span


class Window(NamedTuple):
    seconds: float
    label: str | None
    span: Span


@dataclass(frozen=True, slots=True)
class Group:
    steps: tuple[Step, ...]
    span: Span
    conditions: tuple[Condition, ...] = ()
    effects: tuple[Effect, ...] = ()
    weight: float = 1.0
    before: tuple[tuple[int, int], ...] | None = None  # of `any_order`: pairs of steps, by index


@dataclass(frozen=True, slots=True)
class Either:
    groups: tuple[Group, ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    """`optional` is a repeat of none or one whose variables are not fresh."""

    step: Step
    least: int
    most: int | None
    optional: bool = False


@dataclass(frozen=True, slots=True)
class Without:
    step: Step
    seconds: float | None = None


Content: TypeAlias = Atom | Group | Either | Repeat | Without


@dataclass(frozen=True, slots=True)
class Step:
    content: Content
    span: Span
    labels: tuple[str, ...] = ()
    next: bool = False
    windows: tuple[Window, ...] = ()
    success: bool | None = True  # False for `failed`, None for `attempt`
    opponent: bool = False
    during: str | None = None
    lasting: Window | None = None  # a `for`, until its `without` takes it


class Mirror(NamedTuple):
    fields: tuple[str, ...]
    about: float


@dataclass(frozen=True, slots=True)
class Definition:
    """One way to carry out a tactic or a phase."""

    kind: str
    head: Atom
    body: Group
    span: Span
    roles: tuple[Var, ...] = ()
    prior: float | None = None
    overlapping: bool = False
    spans: int = 1
    mirror: Mirror | None = None
    types: tuple[Typed, ...] = ()


class Define(NamedTuple):
    head: Atom
    formula: Term
    span: Span


class Value(NamedTuple):
    """`0.8::not atom -20`, of which any part may be missing."""

    chance: float | None
    state: Literal | None
    amount: float | None
    span: Span


class Entry(NamedTuple):
    key: str
    values: tuple[Value, ...]
    when: Term | None
    span: Span


class Block(NamedTuple):
    """A response, question, intention, dialog or adjustment, before its entries get a meaning."""

    kind: str
    head: Atom
    entries: tuple[Entry, ...]
    span: Span


class Example(NamedTuple):
    """A `test` block, unread: loading spends no time on it."""

    span: Span


@dataclass(eq=False)
class Library:
    """Everything in a set of files."""

    program: Program = field(default_factory=Program)
    actions: dict[str, Action] = field(default_factory=dict)
    definitions: dict[str, list[Definition]] = field(default_factory=dict)
    defines: dict[Signature, Define] = field(default_factory=dict)
    types: list[Type] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    sources: dict[Path, Source] = field(default_factory=dict)  # the files read, by real path

    def groups(self) -> Iterator[Group]:
        for definitions in self.definitions.values():
            for definition in definitions:
                yield from (part for part in parts(definition.body) if isinstance(part, Group))

    def effects(self) -> Iterator[Effect]:
        for action in self.actions.values():
            yield from action.effects
        for group in self.groups():
            yield from group.effects

    def states(self) -> Iterator[Atom]:
        """The atoms that actions and tactics require or change."""
        yield from (state.atom for action in self.actions.values() for state in action.requires)
        yield from (effect.state.atom for effect in self.effects())

    @cached_property
    def predicates(self) -> frozenset[Signature]:
        """Every predicate that rules, states, utilities and actions name, or that blocks read."""
        atoms = [*self.states(), *(action.head for action in self.actions.values())]
        atoms += (utility.atom for utility in self.program.utilities)
        blocks = self.program.asp
        read = {p for rule in blocks for p in rule.reads}.difference(*(r.derives for r in blocks))
        return self.program.predicates | read | set(map(signature, atoms))

    def check_known(self, atom: Atom) -> None:
        if signature(atom) in self.predicates:
            return
        name, arity = signature(atom)
        if others := sorted(n for known, n in self.predicates if known == name):
            raise Error(f"`{name}` takes {plural(others[0], 'argument')}, not {arity}")
        if name in self.definitions:
            raise Error(f"`{name}` is a {self.definitions[name][0].kind}, not a state or an action")
        hint = suggest(name, [*(known for known, _ in self.predicates), *self.definitions])
        raise Error(f"`{name}` appears nowhere in the knowledge base", hint=hint)


def parts(root: Group | Step) -> Iterator[Group | Step]:
    """The root and every group and step inside it, in written order."""
    yield root
    match root:
        case Group(steps):
            inside: tuple[Group | Step, ...] = steps
        case Step(Group() as group):
            inside = (group,)
        case Step(Either(groups)):
            inside = groups
        case Step(Repeat(step) | Without(step)):
            inside = (step,)
        case _:
            inside = ()
    for part in inside:
        yield from parts(part)
