"""Methods: the ways to carry out a task."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from abduce.errors import Error
from abduce.language.clauses import CONNECTIVES
from abduce.language.hddl import networks
from abduce.language.hddl.conditions import Condition, conditions, joins, tests_type
from abduce.language.hddl.forms import Form, Note, left_out, typed
from abduce.language.hddl.networks import Network
from abduce.language.hddl.vocabulary import Scope, Vocabulary
from abduce.terms import Atom, Term, Var, args_of, name_of, variables

KEYWORDS = {**networks.KEYWORDS, ":task": ":task", ":precondition": ":precondition"}


class Method(NamedTuple):
    name: Form
    head: Atom
    types: dict[Var, str | None]
    conditions: list[Term]
    network: Network

    @property
    def calls(self) -> list[str]:
        return [name_of(subtask.call) for subtask in self.network.subtasks]


def method(name: Form, values: dict[str, Form], vocabulary: Vocabulary) -> Method:
    if ":task" not in values:
        raise Error(f"the method {name.shown} has no `:task`", name.span)
    scope, task = Scope(vocabulary, values.get(":parameters")), values[":task"]
    head = scope.call(task)
    for word, kind in zip(task.items[1:], vocabulary.tasks[task.items[0]].types, strict=True):
        _narrow(scope, word, kind)
    network = networks.network(values, scope)
    found: list[Condition] = []
    for key in ":constraints", ":precondition":
        for form in values[key].members() if key in values else ():
            if tests_type(form):
                for word, kinds in typed(form.items[1:]):
                    _narrow(scope, word, vocabulary.type(kinds))
            else:
                found += conditions(form, scope)
    given = set(variables(head, *(subtask.call for subtask in network.subtasks)))
    return Method(name, head, scope.types, _safe(found, given, scope), network)


def _narrow(scope: Scope, word: Form, kind: str | None) -> None:
    """Give a variable the narrower of its own type and this one."""
    variable, within = scope.term(word), scope.vocabulary.within
    if not isinstance(variable, Var) or within(scope.types[variable], kind):
        return
    if within(kind, scope.types[variable]):
        scope.types[variable] = kind
    else:
        message = (
            f"left out that {word.shown} is also of the type `{kind}`: a variable has one type"
        )
        scope.vocabulary.notes.append(Note(word.span, message))


def _safe(found: list[Condition], given: set[Var], scope: Scope) -> list[Term]:
    """A variable in no task is local to the `where`, and only a state can give it a value."""
    vocabulary = scope.vocabulary
    states = [c for c in found if not joins(c.formula, *CONNECTIVES)]
    implied: dict[Term, list[str | None]] = defaultdict(list)
    for state, _, types in states:
        for argument, kind in zip(args_of(state), types, strict=True):
            implied[argument].append(kind)
    for variable in (v for v in scope.types if v in implied and v not in given):
        kind, word = scope.types[variable], scope.words[variable]
        if not any(vocabulary.within(known, kind) for known in implied[variable]):
            message = f"left out the type `{kind}` of {word.shown}, which only a condition uses"
            vocabulary.notes.append(Note(word.span, message))
    kept = [state for state, *_ in states]  # first, as a `where` is read from left to right
    for formula, form, _ in (c for c in found if joins(c.formula, *CONNECTIVES)):
        if free := [v for v in variables(formula) if v not in given and v not in implied]:
            reason = f"no task or required state gives {scope.words[free[0]].shown} a value"
            vocabulary.notes.append(left_out(form, reason))
        else:
            kept.append(formula)
    return kept
