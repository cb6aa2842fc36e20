"""A domain and its problem, read into actions, methods and facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from abduce.errors import Error, Source
from abduce.language.clauses import CONNECTIVES
from abduce.language.hddl import methods, networks
from abduce.language.hddl.conditions import effects, requirements
from abduce.language.hddl.forms import Form, Note, check_spelling, left_out, parse, properties
from abduce.language.hddl.vocabulary import Scope, Vocabulary, fresh
from abduce.logic.arithmetic import FUNCTIONS
from abduce.terms import Atom, Struct, Term, Var, name_of

_SECTIONS = {
    "domain": (":action", ":types", ":constants", ":predicates", ":task", ":method"),
    "problem": (":init", ":domain", ":objects", ":htn"),
}
_ACTION = {key: key for key in (":parameters", ":precondition", ":effect")}
_TASK = {":parameters": ":parameters"}
# What these mean in .tac is fixed.
_OPERATORS = {"mod", *CONNECTIVES}
_BUILT_IN = {"true", "false", "fail", "between", "utility", *_OPERATORS}
# These only say that actions have costs, and that less is better. So do utilities.
_COSTS = (
    [":functions"],
    [":functions", "total-cost"],
    [":functions", "total-cost", "-", "number"],
    [":metric", "minimize", "total-cost"],
)


class Action(NamedTuple):
    head: Atom
    types: dict[Var, str | None]
    requires: list[Term]
    effects: list[Term]
    cost: float


class Domain:
    """`facts` is None without an initial state. `wanted` are the tasks that the problem sets."""

    def __init__(self, domain: Source, problem: Source | None) -> None:
        self.notes: list[Note] = []
        sections = self._sections = defaultdict[str, list[Form]](list)
        self.name = self._read(domain, "domain")
        self.problem = problem and self._read(problem, "problem")
        for section in sections[":domain"]:
            (named,) = section.operands(1, "(:domain transport)")
            if named.key != self.name.key:
                message = f"the problem is for the domain {named.shown}, not {self.name.shown}"
                self.notes.append(Note(named.span, f"{message}; it is imported all the same"))
        types = sections[":types"] or [Form(self.name.span)]
        objects = [*sections[":constants"], *sections[":objects"]]
        self.vocabulary = Vocabulary(types, objects, problem is not None, self.notes)
        tasks = [self._declare(section, _TASK) for section in sections[":task"]]
        actions = [self._declare(section, _ACTION) for section in sections[":action"]]
        self._declare_predicates()
        self.tasks = {name.word: name.span for name, _ in tasks}
        self.actions = {name.word: self._action(name, values) for name, values in actions}
        self.methods = [self._method(section) for section in sections[":method"]]
        self.facts = list(dict.fromkeys(self._facts())) if sections[":init"] else None
        self.wanted = set(self._wanted())
        self.types = self.vocabulary.types()

    def _read(self, source: Source, kind: str) -> Form:
        """File the sections away, and give the name."""
        forms = [form for form in parse(source) if form.head != "in-package"]
        if not forms:
            raise Error(f"{source.name} is empty", hint=f"expected `(define ({kind} NAME) ...)`")
        define, *others = forms
        if define.head != "define" or len(define.items) < 2:
            raise define.unexpected(f"`(define ({kind} NAME) ...)`")
        _, title, *sections = define.items
        if title.head != kind:
            order = "the domain's file comes first, then the problem's"
            raise title.unexpected(f"`({kind} NAME)`", order if title.head in _SECTIONS else None)
        for form in others:
            hint = "a file holds one `define`; is there a `)` too many above?"
            raise Error(f"{form.shown} comes after the end of the {kind}", form.span, hint)
        known = _SECTIONS[kind]
        for section in sections:
            if not section.head.startswith(":"):
                hint = "is there a `)` too many above?"
                raise section.unexpected(f"a section such as `({known[0]} ...)`", hint)
            outline = [item.key or item.head for item in section.items]
            if section.head in known:
                self._sections[section.head].append(section)
            elif section.head != ":requirements" and outline not in _COSTS:
                check_spelling(section.items[0], known)
                self.notes.append(left_out(section, f"a {kind}'s `{section.head}` is not imported"))
        (name,) = title.operands(1, f"({kind} NAME)")
        name.name()
        return name

    def _named(self, section: Form, known: dict[str, str]) -> tuple[Form, dict[str, Form]]:
        if len(section.items) < 2:
            raise Error(f"this `{section.head}` has no name", section.span)
        _, name, *rest = section.items
        name.name()
        return name, properties(rest, known, self.notes)

    def _declare(self, section: Form, known: dict[str, str]) -> tuple[Form, dict[str, Form]]:
        name, values = self._named(section, known)
        if name.word in _OPERATORS:
            raise Error(f"{name.shown} is an operator in .tac", name.span, "give it another name")
        parameters = values[":parameters"].listed() if ":parameters" in values else ()
        self.vocabulary.declare(self.vocabulary.tasks, name, parameters)
        return name, values

    def _declare_predicates(self) -> None:
        predicates = self.vocabulary.predicates
        for form in (form for s in self._sections[":predicates"] for form in s.items[1:]):
            if not form.head:
                raise form.unexpected("a predicate such as `(at ?x - place)`")
            self.vocabulary.declare(predicates, form.items[0], form.items[1:])
        # HDDL keeps predicates apart from tasks and actions, and .tac does not.
        taken = _BUILT_IN | {task.name for task in self.vocabulary.tasks.declared.values()}
        used = taken | {predicate.name for predicate in predicates.declared.values()}
        for key, (name, types, span) in predicates.declared.items():
            if name in taken or (name, len(types)) in FUNCTIONS:
                used.add(new := fresh(f"is_{name}", used))
                predicates.declared[key] = predicates.declared[key]._replace(name=new)
                message = f"renamed the predicate `{name}` to `{new}`, as its name is taken"
                self.notes.append(Note(span, message))

    def _action(self, name: Form, values: dict[str, Form]) -> Action:
        scope, nothing = Scope(self.vocabulary, values.get(":parameters")), Form(name.span)
        return Action(
            Struct(name.word, tuple(scope.types)) if scope.types else name.word,
            scope.types,
            list(requirements(values.get(":precondition", nothing), scope)),
            *effects(values.get(":effect", nothing), scope),
        )

    def _method(self, section: Form) -> methods.Method:
        name, values = self._named(section, methods.KEYWORDS)
        method = methods.method(name, values, self.vocabulary)
        if name_of(method.head) in self.actions:
            message = f"`{name_of(method.head)}` is an action, so it cannot have a method"
            raise Error(message, values[":task"].span)
        return method

    def _facts(self) -> Iterator[Atom]:
        scope = Scope(self.vocabulary, None)
        numbers: dict[str, list[Form]] = defaultdict(list)
        for section in self._sections[":init"]:
            for form in (member for item in section.items[1:] for member in item.members()):
                if form.head == "not":  # as is everything that is not listed
                    scope.state(form.operands(1, "(not (at a b))")[0])
                elif form.head == "=":
                    function, _ = form.operands(2, "(= (total-cost) 0)")
                    numbers[function.key or function.head].append(form)
                else:
                    yield scope.state(form)
        numbers.pop("total-cost", None)
        for first, *rest in numbers.values():
            more = f", and so for {len(rest):,} more of its values" * bool(rest)
            self.notes.append(left_out(first, f"a state is true or false, not a number{more}"))

    def _wanted(self) -> Iterator[str]:
        for section in self._sections[":htn"]:
            values = properties(section.items[1:], networks.KEYWORDS, [])
            found, _ = networks.subtasks(values, Scope(self.vocabulary, values.get(":parameters")))
            message = "left out the `:htn`: which tasks are under way is for recognition to find"
            self.notes.append(Note(section.span, message))
            yield from (name_of(subtask.call) for subtask in found)
