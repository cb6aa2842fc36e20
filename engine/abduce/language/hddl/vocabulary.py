"""The types, objects, predicates and tasks that a domain and its problem declare."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from itertools import chain, count
from typing import NamedTuple

from abduce.errors import Error, Span, plural
from abduce.language.hddl.forms import Form, Names, Note, typed
from abduce.language.syntax import Type
from abduce.language.types import Types
from abduce.logic.theory import components, reachable
from abduce.terms import Atom, Struct, Term, Var, constant

ROOT = "object"
MOST_TYPES = 2000


class Declared(NamedTuple):
    """A predicate, a task or an action, with the type of each parameter that has one."""

    name: str
    types: tuple[str | None, ...]
    span: Span


def fresh(name: str, taken: Container[object]) -> str:
    numbered = (f"{name}_{n}" for n in count(2))
    return next(free for free in chain([name], numbered) if free not in taken)


class Vocabulary:
    """It is `closed` if there is a problem, which names every object."""

    def __init__(
        self, types: Sequence[Form], objects: Sequence[Form], closed: bool, notes: list[Note]
    ) -> None:
        """From what the `:types` sections list, and the `:constants` and `:objects`."""
        self.closed, self.notes = closed, notes
        self.predicates = Names[Declared]("a predicate", "declare it in `:predicates`")
        self.tasks = Names[Declared]("a task or an action", "declare it with `(:task ...)`")
        self._objects = Names[Term]("a constant or an object", "declare it in `:objects`")
        self._types = Names[str]("a type", "declare it in `:types`")
        self.parents: dict[str, dict[str, None]] = {}
        self._members: dict[str, dict[Term, None]] = {}
        self._unions: dict[str, frozenset[str]] = {}
        self._span = types[0].span
        self._hierarchy(types)
        for word, kinds in (pair for section in objects for pair in typed(section.items[1:])):
            value = self._objects.add(word, constant(word.name()), again=True)
            for name in [self._types[kind] for kind in kinds] or [ROOT]:
                self._members.setdefault(name, {})[value] = None

    def _hierarchy(self, sections: Sequence[Form]) -> None:
        places: dict[str, Span] = {}

        def declare(word: Form) -> str:
            name = self._types.add(word, word.name(), again=True)
            self.parents.setdefault(name, {})
            places.setdefault(name, word.span)
            if len(places) > MOST_TYPES:
                raise Error(f"a domain has {MOST_TYPES:,} types at most", word.span)
            return name

        declare(Form(self._span, ROOT))
        for word, parents in (pair for section in sections for pair in typed(section.items[1:])):
            name = declare(word)
            self.parents[name].update({p: None for p in map(declare, parents) if p != name})
        for loop in components(self.parents, self.parents.__getitem__):
            if len(loop) > 1:
                message = f"`{loop[0]}` and `{loop[1]}` are each a subtype of the other"
                raise Error(message, places[loop[0] if loop[0] != ROOT else loop[1]])
        if not self.parents[ROOT]:  # Some domains have `object` as a type like any other.
            for name, above in self.parents.items():
                if not above and name != ROOT:
                    above[ROOT] = None

    def object(self, word: Form) -> Term:
        if not self.closed and word.key not in self._objects.declared:
            self._objects.add(word, constant(word.name()))
            message = f"{word.shown} has no type, as it is left to a problem to declare it"
            self.notes.append(Note(word.span, message))
        return self._objects[word]

    def type(self, kinds: Sequence[Form]) -> str | None:
        """`(either a b)` becomes a supertype of both."""
        names = list(dict.fromkeys(self._types[kind] for kind in kinds))
        if len(names) < 2:
            return next(iter(names), None)
        for union in (union for union, parts in self._unions.items() if parts == set(names)):
            return union
        union = fresh("_or_".join(names), self.parents)
        self._unions[union], self.parents[union] = frozenset(names), {}
        for name in names:
            self.parents[name][union] = None
        return union

    def within(self, kind: str | None, wider: str | None) -> bool:
        """Whether all that is of one type is of the other."""
        if kind in self._unions:
            return all(self.within(part, wider) for part in self._unions[kind])
        return wider is None or wider in reachable([kind or ROOT], self.parents.__getitem__)

    def types(self) -> list[Type]:
        """As .tac needs them, where a type with nothing below it admits any unknown name."""
        types = [
            Type(name, tuple(parents), tuple(self._members.get(name, ())), self._span)
            for name, parents in self.parents.items()
        ]
        known = Types(types)
        if self.closed:  # An empty type must not open those above it.
            filled = {name for name, members in known.members.items() if members}
            return [
                t
                if t.name in filled
                else t._replace(parents=tuple(p for p in t.parents if p not in filled))
                for t in types
            ]
        taken = set(self.parents)
        for name in (name for name in self._members if name not in known.open):
            taken.add(other := fresh(f"other_{name}", taken))
            types.append(Type(other, (name,), (), self._span))
        return types

    def declare(self, names: Names[Declared], name: Form, parameters: Sequence[Form]) -> None:
        if not isinstance(constant(name.name()), str):
            raise name.unexpected("a name")
        types = tuple(self.type(kinds) for word, kinds in typed(parameters) if _variable(word))
        names.add(name, Declared(name.word, types, name.span))


def _variable(word: Form) -> str:
    """`?gas-can` is `GasCan`."""
    if not word.word.startswith("?") or word.word == "?":
        raise word.unexpected("a variable such as `?x`")
    name = "".join(part[0].upper() + part[1:] for part in re.findall(r"[^\W_]+", word.word))
    name = re.sub(r"\W", "", name)  # Some capitals are a letter and an accent.
    return name if re.match("[A-Z]", name) else f"V{name}"


class Scope:
    """The parameters of one action or method."""

    def __init__(self, vocabulary: Vocabulary, parameters: Form | None) -> None:
        self.vocabulary = vocabulary
        self.types: dict[Var, str | None] = {}
        self.words: dict[Var, Form] = {}
        self._variables = Names[Var]("a parameter", "add it to `:parameters`")
        taken: set[str] = set()
        for word, kinds in typed(parameters.listed() if parameters else ()):
            variable = self._variables.add(word, Var(fresh(_variable(word), taken)))
            taken.add(variable.name)
            self.types[variable], self.words[variable] = vocabulary.type(kinds), word

    def term(self, word: Form) -> Term:
        if not word.word:
            raise word.unexpected("a variable or a name")
        return self._variables[word] if word.word[0] == "?" else self.vocabulary.object(word)

    def state(self, form: Form) -> Atom:
        return self._atom(form, self.vocabulary.predicates)

    def call(self, form: Form) -> Atom:
        return self._atom(form, self.vocabulary.tasks)

    def _atom(self, form: Form, names: Names[Declared]) -> Atom:
        if not form.head:
            raise form.unexpected("a name and its arguments in brackets")
        first, *args = form.items
        name, types, span = names[first]
        if len(args) != len(types):
            message = f"{first.shown} takes {plural(len(types), 'argument')}, not {len(args)}"
            raise Error(message, form.span, f"it is declared at {span.place}")
        return Struct(name, tuple(map(self.term, args))) if args else name
