"""A domain and its problem, read into actions, methods and facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abduce.errors import Error, Source, Span, suggest
from abduce.language.clauses import CONNECTIVES
from abduce.language.hddl import networks
from abduce.language.hddl.conditions import (
    Condition,
    conditions,
    effects,
    joins,
    left_out,
    requirements,
)
from abduce.language.hddl.forms import Form, Note, parse, properties, typed
from abduce.language.hddl.networks import Network
from abduce.language.hddl.vocabulary import ROOT, Scope, Vocabulary, fresh
from abduce.logic.arithmetic import FUNCTIONS
from abduce.terms import Atom, Struct, Term, Var, args_of, name_of, variables

_SECTIONS = {
    "domain": (":types", ":constants", ":predicates", ":task", ":method", ":action"),
    "problem": (":domain", ":objects", ":htn", ":init"),
}
_ACTION = {key: key for key in (":parameters", ":precondition", ":effect")}
_METHOD = {**networks.KEYWORDS, ":task": ":task", ":precondition": ":precondition"}
# What these mean in .tac is fixed, so a predicate cannot have the name.
_TAKEN = {"true", "false", "fail", "between", "utility", "mod", *CONNECTIVES}


class Action(NamedTuple):
    head: Atom
    types: dict[Var, str | None]
    requires: list[Term]
    effects: list[Term]
    cost: float


class Method(NamedTuple):
    name: Form
    head: Atom
    types: dict[Var, str | None]
    conditions: list[Term]
    network: Network

    @property
    def calls(self) -> list[str]:
        return [name_of(subtask.call) for subtask in self.network.subtasks]


class Domain:
    """`facts` is None without an initial state. `wanted` are the tasks that the problem sets."""

    def __init__(self, domain: Source, problem: Source | None) -> None:
        self.notes: list[Note] = []
        self._sections: dict[str, list[Form]] = defaultdict(list)
        self.name = self._read(domain, "domain")
        self.problem = problem and self._read(problem, "problem")
        sections = self._sections
        for section in sections[":domain"]:
            (named,) = section.operands(1, "(:domain transport)")
            if named.key != self.name.key:
                message = f"the problem is for the domain {named.shown}, not {self.name.shown}"
                self.notes.append(Note(named.span, f"{message}; it is imported all the same"))
        objects = [*sections[":constants"], *sections[":objects"]]
        self.vocabulary = Vocabulary(sections[":types"], objects, self.name.span)
        self.vocabulary.foreign = None if problem else []
        tasks = [
            self._declare(section, {":parameters": ":parameters"}) for section in sections[":task"]
        ]
        actions = [self._declare(section, _ACTION) for section in sections[":action"]]
        self.tasks = {name: span for name, span, _ in tasks}
        self._declare_predicates()
        self.actions = {name: self._action(name, values) for name, _, values in actions}
        read = [self._method(section) for section in sections[":method"]]
        self.types = self.vocabulary.hierarchy()
        self.methods = [self._typed(*method) for method in read]
        self.facts = list(dict.fromkeys(self._facts())) if sections[":init"] else None
        self.wanted = list(self._wanted())
        for word in self.vocabulary.foreign or ():
            message = f"{word.shown} has no type, as only a problem declares it"
            self.notes.append(Note(word.span, message))

    def _read(self, source: Source, kind: str) -> Form:
        """File the sections away, and give the name."""
        hint: str | None
        forms = [form for form in parse(source) if form.head != "in-package"]
        if not forms:
            raise Error(f"{source.name} is empty", hint=f"expected `(define ({kind} NAME) ...)`")
        define, *others = forms
        if define.head != "define" or len(define.items) < 2:
            raise define.unexpected(f"`(define ({kind} NAME) ...)`")
        _, title, *sections = define.items
        if title.head != kind:
            hint = "the domain's file comes first, then the problem's"
            raise title.unexpected(f"`({kind} NAME)`", hint if title.head in _SECTIONS else None)
        for form in others:
            hint = "a file holds one `define`; is there a `)` too many above?"
            raise Error(f"{form.shown} comes after the end of the {kind}", form.span, hint)
        for section in sections:
            if not section.head.startswith(":"):
                hint = "is there a `)` too many above?"
                raise section.unexpected(f"a section such as `({_SECTIONS[kind][1]} ...)`", hint)
            if section.head in _SECTIONS[kind]:
                self._sections[section.head].append(section)
            elif section.head != ":requirements" and not _is_about_cost(section):
                hint = suggest(section.head, _SECTIONS[kind])
                known = section.head in (":goal", ":constraints", ":metric", ":functions")
                reason = ".tac has no place for it" if known or not hint else hint
                self.notes.append(left_out(section, reason))
        (name,) = title.operands(1, f"({kind} NAME)")
        name.name()
        return name

    def _declare(self, section: Form, known: dict[str, str]) -> tuple[str, Span, dict[str, Form]]:
        name, values = self._named(section, known)
        parameters = values[":parameters"].listed() if ":parameters" in values else ()
        self.vocabulary.declare(self.vocabulary.tasks, name, parameters)
        return name.word, name.span, values

    def _named(self, section: Form, known: dict[str, str]) -> tuple[Form, dict[str, Form]]:
        if len(section.items) < 2:
            raise Error(f"this `{section.head}` has no name", section.span)
        _, name, *rest = section.items
        name.name()
        return name, properties(rest, known, self.notes)

    def _declare_predicates(self) -> None:
        predicates = self.vocabulary.predicates
        for form in (form for s in self._sections[":predicates"] for form in s.items[1:]):
            if not form.head:
                raise form.unexpected("a predicate such as `(at ?x - place)`")
            self.vocabulary.declare(predicates, form.items[0], form.items[1:])
        # HDDL keeps predicates apart from tasks and actions, and .tac does not.
        taken = _TAKEN | {task.name for task in self.vocabulary.tasks.declared.values()}
        used = taken | {predicate.name for predicate in predicates.declared.values()}
        for key, (name, types, span) in predicates.declared.items():
            if name in taken or (name, len(types)) in FUNCTIONS:
                used.add(new := fresh(f"is_{name}", used))
                predicates.declared[key] = predicates.declared[key]._replace(name=new)
                message = f"renamed the predicate `{name}` to `{new}`, as its name is taken"
                self.notes.append(Note(span, message))

    def _action(self, name: str, values: dict[str, Form]) -> Action:
        scope = Scope(self.vocabulary, values.get(":parameters"))
        nothing = Form(self.name.span)
        return Action(
            Struct(name, tuple(scope.types)) if scope.types else name,
            scope.types,
            list(requirements(values.get(":precondition", nothing), scope, self.notes)),
            *effects(values.get(":effect", nothing), scope, self.notes),
        )

    def _method(self, section: Form) -> tuple[Form, dict[str, Form], Scope]:
        name, values = self._named(section, _METHOD)
        if ":task" not in values:
            raise Error(f"the method {name.shown} has no `:task`", name.span)
        return name, values, Scope(self.vocabulary, values.get(":parameters"))

    def _typed(self, name: Form, values: dict[str, Form], scope: Scope) -> Method:
        head = scope.call(values[":task"])
        if name_of(head) in self.actions:
            message = f"`{name_of(head)}` is an action, so it cannot have a method"
            raise Error(message, values[":task"].span)
        network = networks.network(values, scope)
        declared = self.vocabulary.tasks[values[":task"].items[0]]
        for argument, kind in zip(args_of(head), declared.types, strict=True):
            self._narrow(scope, argument, kind)
        found: list[Condition] = []
        for key in ":constraints", ":precondition":
            for form in values[key].members() if key in values else ():
                if key == ":constraints" and form.head in ("sortof", "typeof", "type", "sort"):
                    for word, kinds in typed(form.items[1:]):
                        if not self._narrow(
                            scope, scope.term(word), self.vocabulary.type(kinds[:1])
                        ):
                            self.notes.append(left_out(form, "a variable has one type"))
                else:
                    found += conditions(form, scope, self.notes)
        given = set(variables(head, *(subtask.call for subtask in network.subtasks)))
        return Method(name, head, scope.types, self._local(found, given, scope), network)

    def _within(self, kind: str | None, wider: str | None) -> bool:
        return wider in (None, ROOT) or kind in self.types.below[str(wider)]

    def _narrow(self, scope: Scope, term: Term, kind: str | None) -> bool:
        """Give a variable the narrower of its type and this one, if one is."""
        if not isinstance(term, Var):
            return False
        if self._within(scope.types[term], kind):
            return True
        if narrower := self._within(kind, scope.types[term]):
            scope.types[term] = kind
        return narrower

    def _local(self, found: Sequence[Condition], given: set[Var], scope: Scope) -> list[Term]:
        """A variable in no task is local to the `where`, and only a state can give it a value."""
        states = [c for c in found if not joins(c.formula, *CONNECTIVES)]
        implied: dict[Term, list[str | None]] = defaultdict(list)
        for state, form in states:
            types = self.vocabulary.predicates[form.items[0]].types
            for argument, kind in zip(args_of(state), types, strict=True):
                implied[argument].append(kind)
        for variable, kind in scope.types.items():
            local = variable in implied and variable not in given
            if local and not any(self._within(known, kind) for known in implied[variable]):
                word = scope.words[variable]
                message = f"left out the type `{kind}` of {word.shown}, which is in no task"
                self.notes.append(Note(word.span, message))
        kept = []
        # A `where` is read from left to right, so what gives values comes first.
        for formula, form in sorted(found, key=lambda c: joins(c.formula, *CONNECTIVES)):
            if free := [v for v in variables(formula) if v not in given and v not in implied]:
                reason = f"no task or required state gives {scope.words[free[0]].shown} a value"
                self.notes.append(left_out(form, reason))
            else:
                kept.append(formula)
        return kept

    def _facts(self) -> Iterator[Atom]:
        scope = Scope(self.vocabulary, None)
        numbers: list[Form] = []
        for section in self._sections[":init"]:
            for form in (member for item in section.items[1:] for member in item.members()):
                if form.head == "not":  # as is everything that is not listed
                    scope.state(form.operands(1, "(not (at a b))")[0])
                elif form.head != "=":
                    yield scope.state(form)
                elif form.operands(2, "(= (total-cost) 0)")[0].head != "total-cost":
                    numbers.append(form)
        if numbers:
            more = f", nor are the {len(numbers) - 1:,} after it" * (len(numbers) > 1)
            self.notes.append(left_out(numbers[0], f"this number is not a state{more}"))

    def _wanted(self) -> Iterator[str]:
        for section in self._sections[":htn"]:
            values = properties(section.items[1:], networks.KEYWORDS, self.notes)
            found, _ = networks.subtasks(values, Scope(self.vocabulary, values.get(":parameters")))
            reason = "a knowledge base says what can be done, and not what is to be"
            self.notes.append(Note(section.span, f"left out the problem's `:htn`: {reason}"))
            yield from (name_of(subtask.call) for subtask in found)


def _is_about_cost(section: Form) -> bool:
    """Whether it only declares the total cost, or asks for the least: utilities say as much."""
    said = [item.key or item.head for item in section.items]
    declared = said[0] == ":functions" and said[1:] in (
        [],
        ["total-cost"],
        ["total-cost", "-", "number"],
    )
    return declared or said == [":metric", "minimize", "total-cost"]
