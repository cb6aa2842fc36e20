"""Standing in for the values in events, so that what is worked out holds whoever plays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from abduce.language.syntax import Action, Step, parts
from abduce.plans.compiling import Compiled
from abduce.recognition.events import Event
from abduce.terms import Struct, Term, Var, args_of, rename, subterms

PEOPLE = 10  # A stray event has a given value as an untyped argument one time in so many.
ANY, UNDECLARED = -1, 1  # sets of kinds, as bits
NEW = -1  # the ordinal of an event that is not yet part of a match


class Someone(str):
    """Whatever the `event`th event of a match has as its `leaf`th value."""

    event: int
    leaf: int
    kind: int

    def __reduce__(self) -> tuple[Any, ...]:
        return someone, (self.event, self.leaf, self.kind)


@lru_cache(1 << 14)
def someone(event: int, leaf: int, kind: int) -> Someone:
    made = Someone(f"\0{event} {leaf} {kind}")
    made.event, made.leaf, made.kind = event, leaf, kind
    return made


def itself(event: int) -> Someone:
    """The event as a whole."""
    return someone(event, -1, ANY)


def real(term: Any, events: Sequence[Event]) -> Any:
    if type(term) is Someone:
        event = events[term.event]
        return event if term.leaf < 0 else event.leaves[term.leaf]
    if type(term) is Struct:
        return Struct(term.name, tuple([real(arg, events) for arg in term.args]))
    return term


class Sighting(NamedTuple):
    """An event with its values taken out. Its `form` has a variable for each."""

    action: str
    success: bool
    form: Term | None
    leaves: list[tuple[Any, Any]]  # each value, and what stands for it if it is new to a match


def filled(form: Term | None, leaves: Sequence[Any]) -> Sequence[Any]:
    if form is None:
        return leaves
    return args_of(rename(form, {Var("", n): leaf for n, leaf in enumerate(leaves)}))


class Values:
    """Values of one *kind* are of the same types, so tactics cannot tell them apart."""

    def __init__(self, compiled: Compiled) -> None:
        library, types = compiled.library, compiled.types
        kinds: dict[frozenset[str], int] = {}
        self.kinds = {
            value: 2
            << kinds.setdefault(
                frozenset(n for n in types.members if types.fits(value, n)), len(kinds)
            )
            for value in sorted(types.constants, key=repr)
        }
        self._counts = {UNDECLARED: PEOPLE, **Counter(self.kinds.values())}
        self._sizes = {ANY: PEOPLE}
        self.types = {
            name: sum({self.kinds[value] for value in members}) + UNDECLARED * (name in types.open)
            for name, members in types.members.items()
        }
        self.parameters = {name: self._parameters(a) for name, a in library.actions.items()}
        self.parameters[""] = []  # of a move that has no step
        self.sizes = {name: list(map(self.size, kinds)) for name, kinds in self.parameters.items()}
        ways = [way for ways in library.definitions.values() for way in ways]
        steps = (part for way in ways for part in parts(way.body) if isinstance(part, Step))
        atoms = [
            *(way.head for way in ways),
            *(s.content for s in steps if type(s.content) is Struct),
        ]
        written = subterms(*(arg for atom in atoms for arg in args_of(atom)))
        self.named = {None, *(term for term in written if not isinstance(term, Var | Struct))}

    def _parameters(self, action: Action) -> list[int]:
        typed = {variable: self.types[name] for variable, name, _ in action.types}
        return [typed.get(p, ANY) if isinstance(p, Var) else ANY for p in args_of(action.head)]

    def kind(self, value: Term) -> int:
        return value.kind if type(value) is Someone else self.kinds.get(value, UNDECLARED)

    def fit(self, value: Term, kinds: int) -> bool:
        return bool(self.kind(value) & kinds)

    def size(self, kinds: int) -> int:
        if kinds not in self._sizes:
            self._sizes[kinds] = sum(n for kind, n in self._counts.items() if kind & kinds)
        return self._sizes[kinds]

    def sighting(self, event: Event) -> Sighting:
        assert event.action
        leaves: tuple[Any, ...] = event.args
        form = None
        if Struct in map(type, leaves):
            leaves = tuple([leaf for leaf in subterms(*leaves) if type(leaf) is not Struct])
            numbers = iter(range(len(leaves)))

            def blank(term: Any) -> Term:
                if type(term) is Struct:
                    return Struct(term.name, tuple(map(blank, term.args)))
                return Var("", next(numbers))

            form = Struct("", tuple(map(blank, event.args)))
        event.leaves, named, kinds = leaves, self.named, self.kinds
        pairs = [
            (v, v if v in named else someone(NEW, leaves.index(v), kinds.get(v, UNDECLARED)))
            for v in leaves
        ]
        return Sighting(event.action, event.success, form, pairs)
