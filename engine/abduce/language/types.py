"""Types: which constants an argument may be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from abduce.errors import Error, Span, suggest
from abduce.language.syntax import Action, Definition, Library, Step, Type, parts
from abduce.logic.theory import reachable
from abduce.terms import Atom, Struct, Term, Var, args_of, name_of, plain, text, variables


class Types:
    """A type with neither members nor subtypes is open: any undeclared constant may be of it."""

    def __init__(self, declared: Iterable[Type]) -> None:
        own: dict[str, list[Term]] = defaultdict(list)
        kinds: dict[str, list[str]] = defaultdict(list)
        for name, parents, members, _ in declared:
            own[name] += members
            for parent in parents:
                own[parent] += ()
                kinds[parent].append(name)
        self.below = {name: frozenset(reachable([name], kinds.__getitem__)) for name in own}
        self.members = {
            name: frozenset(member for kind in below for member in own[kind])
            for name, below in self.below.items()
        }
        self.constants = frozenset(member for members in own.values() for member in members)
        bare = {name for name in own if not own[name] and not kinds[name]}
        self.open = frozenset(name for name, below in self.below.items() if below & bare)

    def fits(self, value: Term, name: str) -> bool:
        return value in self.members[name] or (name in self.open and value not in self.constants)

    def check(self, value: Term, name: str, span: Span | None = None) -> None:
        if not variables(value) and not self.fits(value, name):
            members = sorted(map(plain, self.members[name]))
            listing = f"its members are {', '.join(members[:10])}{', ...' * (len(members) > 10)}"
            hint = suggest(plain(value), members, listing if members else None)
            place = span and span.at(plain(value))
            raise Error(f"`{text(value)}` is not of the type `{name}`", place, hint)


def check_types(library: Library) -> None:
    types = Types(library.types)
    definitions = [way for ways in library.definitions.values() for way in ways]
    owners: list[Action | Definition] = [*library.actions.values(), *definitions]
    for owner in owners:
        for _, name, span in owner.types:
            if name not in types.members:
                hint = suggest(name, types.members, f"declare it: `type {name} = a, b.`")
                raise Error(f"there is no type `{name}`", span.at(name), hint)
    for definition in definitions if library.types else ():
        for step in parts(definition.body):
            if isinstance(step, Step) and isinstance(step.content, Struct):
                check_arguments(step.content, library, types, step.span)


def check_arguments(call: Atom, library: Library, types: Types, span: Span | None) -> None:
    """A constant must suit the action, or at least one of the definitions."""
    name = name_of(call)
    owners: list[Action | Definition] = [*library.definitions.get(name, ())] or [
        library.actions[name]
    ]
    for position, value in enumerate(args_of(call)):
        wanted = [
            next((t.type for t in owner.types if t.variable == args_of(owner.head)[position]), None)
            for owner in owners
        ]
        if not isinstance(value, Var) and all(w and not types.fits(value, w) for w in wanted):
            types.check(value, str(wanted[0]), span)
