"""Task networks: subtasks and the order among them."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from abduce.errors import Error
from abduce.language.hddl.forms import Form, Names
from abduce.language.hddl.vocabulary import Scope
from abduce.terms import Atom

MOST_SUBTASKS = 1000
KEYWORDS = {
    ":parameters": ":parameters",
    ":constraints": ":constraints",
    **dict.fromkeys([":subtasks", ":tasks"], ":subtasks"),
    **dict.fromkeys([":ordered-subtasks", ":ordered-tasks"], ":ordered-subtasks"),
    **dict.fromkeys([":ordering", ":order"], ":ordering"),
}


class Subtask(NamedTuple):
    call: Atom
    label: str | None
    form: Form


class Network(NamedTuple):
    subtasks: list[Subtask]
    after: list[list[int]] | None  # what each directly follows; None for the order as listed


def subtasks(values: dict[str, Form], scope: Scope) -> tuple[list[Subtask], Names[int]]:
    listed = [values[key] for key in (":subtasks", ":ordered-subtasks") if key in values]
    if len(listed) > 1:
        raise Error("the subtasks are listed twice", listed[1].span, "use `:ordering` instead")
    labels = Names[int]("the label of a subtask", "label one, as in `(t1 (wash ?x))`")
    found: list[Subtask] = []
    for form in listed[0].members() if listed else ():
        if len(form.items) == 2 and not form.items[1].word:
            label, call = form.items
            labels.add(label, len(found))
            found.append(Subtask(scope.call(call), label.name(), call))
        else:
            found.append(Subtask(scope.call(form), None, form))
    return found, labels


def network(values: dict[str, Form], scope: Scope) -> Network:
    steps, labels = subtasks(values, scope)
    if len(steps) > MOST_SUBTASKS:
        raise Error(f"a method has {MOST_SUBTASKS:,} subtasks at most", steps[-1].form.span)
    after: list[set[int]] = [set() for _ in steps]
    pairs = list(pairwise(range(len(steps)))) if ":ordered-subtasks" in values else []
    if ordering := values.get(":ordering"):
        pairs += [(labels[first], labels[second]) for first, second in _links(ordering)]
    for first, second in pairs:
        after[second].add(first)
    try:
        order = list(TopologicalSorter(dict(enumerate(after))).static_order())
    except CycleError as cycle:
        loop = " < ".join(steps[n].label or "..." for n in cycle.args[1])
        raise Error(
            f"this order goes round in a circle: {loop}", values[":ordering"].span
        ) from None
    if all(first in after[second] for first, second in pairwise(order)):
        return Network([steps[n] for n in order], None)
    earlier: dict[int, set[int]] = {}
    for n in order:
        implied = set[int]().union(*(earlier[first] for first in after[n]))
        earlier[n] = implied | after[n]
        after[n] -= implied
    return Network(steps, [sorted(firsts) for firsts in after])


def _links(ordering: Form) -> Iterator[tuple[Form, Form]]:
    for form in ordering.members():
        match [item.word for item in form.items]:
            case ["<", _, _]:
                yield form.items[1], form.items[2]
            case [_, "<", _]:
                yield form.items[0], form.items[2]
            case _:
                raise form.unexpected("an order such as `(< t1 t2)` or `(t1 < t2)`")
