"""A condition as one Python expression, since conditions are most of the work of recognition.

No text of the knowledge base goes into the expression: its names and numbers are passed in by
place. An unknown value is None, or NaN inside a calculation. A formula is written twice: *hopeful*,
which is true if it may hold, and once more, true only if it surely does.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from abduce.errors import Error, Span
from abduce.logic.arithmetic import FUNCTIONS, UNAMBIGUOUS, apply, choices, compare
from abduce.plans.conditions import is_local
from abduce.terms import (
    COMPARISONS,
    OPERATORS,
    Binding,
    Struct,
    Term,
    Var,
    args_of,
    number,
    signature,
    subterms,
    text,
    variables,
)

_Ways: TypeAlias = Iterable[tuple[Binding, bool]]  # each with whether it surely holds
_Then: TypeAlias = Callable[..., bool]  # the rest of a formula, given its own variables

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_INLINE = {  # These cannot fail, and NaN passes through them.
    **{(sign, 2): f"({{}} {sign} {{}})" for sign in "+-*"},
    ("abs", 1): "abs({})",
    ("min", 2): "least({}, {})",
    ("max", 2): "most({}, {})",
}


class Access(NamedTuple):
    """Python for a value that a condition reads."""

    value: str
    glance: str = ""  # A cheaper way, which is right whenever it gives a float or an identifier.


class Writer:
    def __init__(self, formula: Term, span: Span, read: Mapping[Term, Access | None], facts: str):
        """What has no access is unknown. `facts` is Python for the facts to look up."""
        self._span, self._read, self._facts = span, read, facts
        self._locals = {v: f"l{n}" for n, v in enumerate(filter(is_local, variables(formula)))}
        self.names: dict[str, Any] = dict(_HELPERS)
        self.may, self.must = (self._whole(formula, hopeful) for hopeful in (True, False))

    def _whole(self, formula: Term, hopeful: bool) -> str:
        source = self._formula(formula, "True", hopeful)
        unbound = ", ".join(map(self._passed, self._locals))
        return f"{self._taking(source)}({unbound})" if self._locals else source

    def _passed(self, value: object) -> str:
        self.names[name := f"v{len(self.names)}"] = value
        return name

    def _taking(self, source: str) -> str:
        return f"(lambda {', '.join(self._locals.values())}: {source})"

    def _formula(self, formula: Term, then: str, hopeful: bool) -> str:
        """This formula, and what comes after it, which sees its variables."""
        name, args = formula if isinstance(formula, Struct) else (formula, ())
        if not any(map(is_local, variables(formula))):
            if then != "True":
                return _joined("and", [self._formula(formula, "True", hopeful), then])
            if name == ",":
                return _joined("and", [self._formula(arg, then, hopeful) for arg in args])
        if name == ",":
            for member in reversed(args):
                then = self._formula(member, then, hopeful)
            return then
        if name == "or":
            shared = "True" if then == "True" else f"then({', '.join(self._locals.values())})"
            ways = _joined("or", [self._formula(member, shared, hopeful) for member in args])
            return ways if then == "True" else f"(lambda then: {ways})({self._taking(then)})"
        if name == "=" and isinstance(args[0], Var) and is_local(args[0]):
            place, values = list(self._locals).index(args[0]), ", ".join(self._locals.values())
            given = f"{self._passed(args[0])}, {place}, [{values}], {hopeful}, {self._taking(then)}"
            if _is_range(args[1]):
                return f"ranging({self._options(args[1])}, {given})"
            return f"assigned({self._term(args[1])}, {given})"
        if name in ("true", "false"):
            return str(name == "true")
        if name == ".":
            return self._comparison("=", formula, "true", hopeful)
        if name in COMPARISONS:
            return _joined("and", [self._comparison(str(name), args[0], args[1], hopeful), then])
        if name == "not":
            inner = self._formula(args[0], "True", not hopeful)
            negated = {"True": "False", "False": "True"}.get(inner, f"(not {inner})")
            return _joined("and", [negated, then])
        ways = f"looked_up({self._term(formula, pattern=True)}, {self._facts})"
        return self._search(ways, formula, then, hopeful)

    def _search(self, ways: str, giver: Term, then: str, hopeful: bool) -> str:
        given = self._passed([v if v in variables(giver) else None for v in self._locals])
        values = ", ".join(self._locals.values())
        return f"search({ways}, {hopeful}, {given}, [{values}], {self._taking(then)})"

    def _options(self, term: Term) -> str:
        return f"options({self._passed(self._span)}, {', '.join(map(self._term, args_of(term)))})"

    def _comparison(self, relation: str, left: Term, right: Term, hopeful: bool) -> str:
        if any(self._read.get(part, "") is None for part in subterms(left, right)):
            return str(hopeful)
        if relation in _OPPOSITE and (_is_number(left) or _is_number(right)):
            one, other = (
                self._number(side, partial(_incomparable, self._span, rival))
                for side, rival in ((left, right), (right, left))
            )
            opposite = _OPPOSITE[relation]
            return f"(not {one} {opposite} {other})" if hopeful else f"{one} {relation} {other}"
        if relation not in _OPPOSITE and not isinstance(right, Struct | Var):
            equal = relation == "="
            among = f"({self._passed(right)}, {'None' if hopeful == equal else ''})"
            return f"{self._term(left)} {'in' if equal else 'not in'} {among}"
        if relation == "=" and _is_range(right):
            verdict = f"among({self._term(left)}, {self._options(right)})"
        else:
            compared = self._passed(partial(_compared, self._span, relation))
            verdict = f"{compared}({self._term(left)}, {self._term(right)})"
        return f"{verdict} is not False" if hopeful else f"{verdict} is True"

    def _number(self, term: Term, refusal: Callable[[Term], Error]) -> str:
        if isinstance(term, int | float):
            return self._passed(term)
        if isinstance(term, Struct):
            squared = term.name == "**" and term.args[1] == 2
            if form := "((x := {}) * x)" if squared else _INLINE.get(signature(term)):
                refusal = partial(_incalculable, self._span, term)
                return form.format(*(self._number(arg, refusal) for arg in term.args))
        access, refuse = self._read.get(term), self._passed(refusal)
        if access and access.glance:
            careful = f"as_number({access.value}, {refuse})"
            return f"(x if type(x := {access.glance}) is float else {careful})"
        return f"as_number({self._term(term)}, {refuse})"

    def _term(self, term: Term, pattern: bool = False) -> str:
        """In a pattern, the condition's own variables may be unbound, and compounds stay whole."""
        if isinstance(term, Var) and is_local(term):
            name = self._locals[term]
            return name if pattern else f"(None if {name} == {self._passed(term)} else {name})"
        if term in self._read:
            value, glance = self._read[term] or Access("None")
            plain = (
                f"type(x := {glance}) is str and x.isidentifier() or type(x) is float and x == x"
            )
            return f"(x if {plain} else {value})" if glance else value
        if not isinstance(term, Struct):
            return self._passed(term)
        pattern = pattern and not _is_calculation(term)
        if not pattern and (
            signature(term) in _INLINE or (term.name == "**" and term.args[1] == 2)
        ):
            return f"known({self._number(term, partial(_incalculable, self._span, term))})"
        made = self._passed(partial(_made, None if pattern else self._span, term.name))
        return f"{made}({', '.join(self._term(arg, pattern) for arg in term.args)})"


def _joined(joint: str, parts: list[str]) -> str:
    decisive, idle = ("False", "True") if joint == "and" else ("True", "False")
    parts = [part for part in parts if part != idle]
    if decisive in parts or not parts:
        return decisive if parts else idle
    return f"({f' {joint} '.join(parts)})" if parts[1:] else parts[0]


def _is_range(term: Term) -> bool:
    return isinstance(term, Struct) and term.name == ".."


def _is_number(term: Term) -> bool:
    return (
        signature(term) in FUNCTIONS if isinstance(term, Struct) else isinstance(term, int | float)
    )


def _is_calculation(term: Struct) -> bool:
    reads = any(isinstance(part, Struct) and part.name == "." for part in subterms(term))
    known = signature(term)
    return term.name in OPERATORS or known in UNAMBIGUOUS or (known in FUNCTIONS and reads)


def _incomparable(span: Span, other: Term, one: Term) -> Error:
    pair = f"`{text(one)}` with `{text(other)}`"
    return Error(f"cannot compare {pair}: only one of them is a number", span)


def _incalculable(span: Span, term: Term, value: Term) -> Error:
    return Error(f"cannot work out `{text(term)}`: `{text(value)}` is not a number", span)


# What the expressions call.


def _as_number(value: Term | None, refusal: Callable[[Term], Error]) -> float:
    if value is None or isinstance(value, int | float):
        return math.nan if value is None else value
    raise refusal(value)


def _compared(span: Span, relation: str, one: Term | None, other: Term | None) -> bool | None:
    if one is None or other is None:
        return None
    if relation in _OPPOSITE and isinstance(one, str) != isinstance(other, str):
        raise _incomparable(span, other, one)
    return compare(relation, one, other)


def _made(span: Span | None, name: str, *args: Any) -> Term | None:
    """With a span, it is worked out."""
    if None in args:
        return None
    try:
        return apply(Struct(name, args), span) if span else Struct(name, args)
    except Error:
        if all(isinstance(arg, int | float) for arg in args) and name != "..":
            return None  # Such as a speed between two events at one time.
        raise


def _options(span: Span, *ends: Any) -> Collection[Term] | None:
    if None in ends:
        return None
    return choices(Struct("..", tuple(map(number, ends))), span)


def _assigned(
    value: Term | None, variable: Var, place: int, old: list[Any], hopeful: bool, then: _Then
) -> bool:
    if old[place] == variable:
        old[place] = value
    if value is None or old[place] is None:
        return hopeful and then(*old)
    return old[place] == value and then(*old)


def _ranging(
    values: Collection[Term] | None, variable: Var, place: int, old: list[Any], *rest: Any
) -> bool:
    if values is not None and old[place] not in (variable, None):
        values = [old[place]] * (old[place] in values)
    tried = [None] if values is None or old[place] is None else values
    return any(_assigned(value, variable, place, old.copy(), *rest) for value in tried)


def _search(
    ways: _Ways, hopeful: bool, given: list[Var | None], old: list[Any], then: _Then
) -> bool:
    """A way that gives no value to one of the `given` variables leaves it unknown."""
    return any(
        then(
            *[binding.get(v) if v and v == was else was for v, was in zip(given, old, strict=True)]
        )
        for binding, sure in ways
        if sure or hopeful
    )


_HELPERS: dict[str, Callable[..., Any]] = {
    "as_number": _as_number,
    "assigned": _assigned,
    "ranging": _ranging,
    "options": _options,
    "search": _search,
    "known": lambda value: number(value) if value == value else None,
    "least": lambda one, other: one if one <= other or one != one else other,
    "most": lambda one, other: one if one >= other or one != one else other,
    "among": lambda value, options: None if value is None or options is None else value in options,
    "looked_up": lambda atom, facts: [({}, False)] if atom is None else facts().matching(atom),
}
