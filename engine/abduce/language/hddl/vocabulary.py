"""The types, objects, predicates and tasks that a domain and its problem declare."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from itertools import chain, count
from typing import NamedTuple

from abduce.errors import Error, Span, plural
from abduce.language.hddl.forms import Form, Names, typed
from abduce.language.syntax import Type
from abduce.language.types import Types
from abduce.terms import Atom, Struct, Term, Var, constant

ROOT = "object"


class Declared(NamedTuple):
    """A predicate, a task or an action, with the type of each parameter that has one."""

    name: str
    types: tuple[str | None, ...]
    span: Span


def fresh(name: str, taken: Container[object]) -> str:
    numbered = (f"{name}_{n}" for n in count(2))
    return next(free for free in chain([name], numbered) if free not in taken)


class Vocabulary:
    def __init__(self, types: Sequence[Form], objects: Sequence[Form], whole: Span) -> None:
        """From the `:types` sections, and the `:constants` and `:objects`."""
        self._types = Names[str]("a type", "declare it in `:types`")
        self._parents: dict[str, dict[str, None]] = {}
        self._members: dict[str, dict[Term, None]] = {}
        self._unions: dict[frozenset[str], str] = {}
        self._whole = whole
        self.objects = Names[Term]("a constant or an object", "declare it in `:objects`")
        self.foreign: list[Form] | None = None  # Without a problem, names that one would declare.
        self.predicates = Names[Declared]("a predicate", "declare it in `:predicates`")
        self.tasks = Names[Declared]("a task or an action", "declare it with `(:task ...)`")
        self._declare(Form(whole, ROOT))
        for word, parents in (pair for section in types for pair in typed(section.items[1:])):
            self._parents[self._declare(word)].update(dict.fromkeys(map(self._declare, parents)))
        for name, above in self._parents.items():
            above.pop(name, None)
            if not above and name != ROOT:
                above[ROOT] = None
        for word, kinds in (pair for section in objects for pair in typed(section.items[1:])):
            value = self.objects.add(word, constant(word.name()), again=True)
            for name in [self._types[kind] for kind in kinds] or [ROOT]:
                self._members.setdefault(name, {})[value] = None

    def _declare(self, word: Form) -> str:
        name = self._types.add(word, word.name(), again=True)
        self._parents.setdefault(name, {})
        return name

    def object(self, word: Form) -> Term:
        if self.foreign is not None and word.key not in self.objects.declared:
            self.objects.add(word, constant(word.name()))
            self.foreign.append(word)
        return self.objects[word]

    def type(self, kinds: Sequence[Form]) -> str | None:
        """`(either a b)` becomes a supertype of both."""
        names = list(dict.fromkeys(self._types[kind] for kind in kinds))
        if len(names) < 2:
            return next(iter(names), None)
        if frozenset(names) not in self._unions:
            union = self._unions[frozenset(names)] = fresh("_or_".join(names), self._parents)
            self._parents[union] = {}
            for name in names:
                self._parents[name][union] = None
        return self._unions[frozenset(names)]

    def types(self) -> list[Type]:
        return [
            Type(name, tuple(parents), tuple(self._members.get(name, ())), self._whole)
            for name, parents in self._parents.items()
        ]

    def hierarchy(self) -> Types:
        return Types(self.types())

    def declare(self, names: Names[Declared], name: Form, parameters: Sequence[Form]) -> Declared:
        if not isinstance(constant(name.name()), str):
            raise name.unexpected("a name")
        types = tuple(self.type(kinds) for word, kinds in typed(parameters) if _variable(word))
        return names.add(name, Declared(name.word, types, name.span))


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
