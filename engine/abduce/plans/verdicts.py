"""Deciding a condition when some of its values may be unknown: true, false, or None."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from abduce.errors import Error
from abduce.language.syntax import Condition
from abduce.logic.arithmetic import FUNCTIONS, UNAMBIGUOUS, apply, choices, compare
from abduce.plans.conditions import is_local
from abduce.terms import (
    COMPARISONS,
    OPERATORS,
    Atom,
    Binding,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    number,
    signature,
    subterms,
    text,
    unify,
    variables,
)

Verdict: TypeAlias = bool | None
# What a condition reads, None where unknown; then its own variables; last, a source of `Facts`.
_Values: TypeAlias = list[Any]
_Formula: TypeAlias = Callable[[_Values], Verdict]
_Term: TypeAlias = Callable[[_Values], Any]

_NUMBERS = {int, float}
_QUICK: dict[str, Callable[..., Any]] = {  # These cannot fail on two numbers.
    **{name: FUNCTIONS[name, 2] for name in ("+", "-", "min", "max")},
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Facts:
    """What conditions can look up. A state that is uncertain is unknown unless it is known."""

    def __init__(
        self, known: Mapping[Atom, bool], uncertain: Collection[Signature], base: Facts | None
    ) -> None:
        self._known, self._uncertain, self._base = known, uncertain, base
        self._true: dict[Signature, list[Atom]] = defaultdict(list)
        for atom, holds in known.items():
            self._true[signature(atom)] += [atom] * holds

    def _holding(self, predicate: Signature) -> Iterable[Atom]:
        earlier = self._base._holding(predicate) if self._base else ()
        return *self._true.get(predicate, ()), *(a for a in earlier if a not in self._known)

    def value(self, atom: Atom) -> Verdict:
        if atom in self._known:
            return self._known[atom]
        if self._base:
            return self._base.value(atom)
        return None if signature(atom) in self._uncertain else False

    def matching(self, pattern: Atom) -> Iterator[tuple[Binding, bool]]:
        """Each way in which it may hold, and whether it surely does."""
        unbound = variables(pattern)
        for fact in self._holding(signature(pattern)) if unbound else ():
            binding: dict[Var, Term] = {}
            if unify(pattern, fact, binding):
                yield binding, True
        if (verdict := self.value(pattern)) is not False:
            yield {}, bool(verdict)


class Field(NamedTuple):
    """`give.x`, `passes.last.x` or `passes.count`."""

    label: Var
    part: str  # first, last or count
    name: str
    about: float | None = None  # It is read as reflected about this value.


class Test:
    """A condition as a function of the values that it reads."""

    def __init__(self, condition: Condition) -> None:
        self.formula, self.chance, self.span = condition
        fields = [t for t in subterms(self.formula) if isinstance(t, Struct) and t.name == "."]
        named = [v for v in variables(self.formula) if all(v != f.args[0] for f in fields)]
        self._locals = [v for v in named if is_local(v)]
        self._read: list[Var | Struct] = [
            *dict.fromkeys(fields),
            *(v for v in named if not is_local(v)),
        ]
        self._places: dict[Term, int] = {
            term: n for n, term in enumerate([*self._read, *self._locals])
        }
        self.slots = tuple(t if isinstance(t, Var) else _field(t) for t in self._read)
        self.predicates = frozenset(_predicates(self.formula))
        joints = {t.name for t in subterms(self.formula) if isinstance(t, Struct)}
        if "!=" in joints and joints <= {",", "!="} and not self.predicates:
            self.chance = 1.0  # That two things differ is no surprise.

    def verdict(self, values: _Values, facts: Callable[[], Facts]) -> Verdict:
        """It takes the list over."""
        values += self._locals
        values.append(facts)
        return self._compiled(values)

    @cached_property
    def _compiled(self) -> _Formula:
        return self._formula(self.formula, None)

    def _formula(self, formula: Term, then: _Formula | None) -> _Formula:
        """The verdict on this formula and what comes after it, which sees its variables."""
        name, args = formula if isinstance(formula, Struct) else (formula, ())
        if then and not any(map(is_local, variables(formula))):
            return _both(self._formula(formula, None), then)
        if name == ",":
            for member in reversed(args):
                then = self._formula(member, then)
            assert then
            return then
        if name == "or":
            ways = [self._formula(member, then) for member in args]
            return lambda values: _any(way(values) for way in ways)
        if name == "=" and isinstance(args[0], Var) and is_local(args[0]):
            return self._assignment(args[0], args[1], then)
        if name in ("true", "false"):
            return lambda _: name == "true"
        if name == ".":
            return self._comparison("=", formula, "true")
        if name in COMPARISONS:
            return _both(self._comparison(str(name), *args), then)
        if name == "not":
            inner = self._formula(args[0], None)
            return _both(lambda values: None if (v := inner(values)) is None else not v, then)
        atom = self._term(formula, pattern=True)

        def looked_up(values: _Values) -> Iterable[tuple[Binding, bool]]:
            pattern = atom(values)
            return [({}, False)] if pattern is None else values[-1]().matching(pattern)

        return self._search(looked_up, formula, then)

    def _assignment(self, variable: Var, value: Term, then: _Formula | None) -> _Formula:
        place, options = self._places[variable], self._options(value)

        def ways(values: _Values) -> Iterable[tuple[Binding, bool]]:
            old, new = values[place], options(values)
            if old is None or new is None:
                return [({}, False)]
            return (
                (({variable: v}, True) for v in new)
                if old == variable
                else [({}, True)] * (old in new)
            )

        return self._search(ways, variable, then)

    def _search(
        self,
        ways: Callable[[_Values], Iterable[tuple[Binding, bool]]],
        giver: Term,
        then: _Formula | None,
    ) -> _Formula:
        """A way that gives a variable of `giver` no value leaves it unknown."""
        places = [(v, self._places[v]) for v in variables(giver) if is_local(v)]

        def verdicts(values: _Values) -> Iterator[Verdict]:
            for binding, sure in ways(values):
                extended = values.copy()
                for variable, place in places:
                    if values[place] == variable:
                        extended[place] = binding.get(variable)
                rest = then(extended) if then else True
                yield rest if sure or rest is False else None

        return lambda values: _any(verdicts(values))

    def _options(self, term: Term) -> Callable[[_Values], Collection[Term] | None]:
        ranged = isinstance(term, Struct) and term.name == ".."
        ends = [self._term(end) for end in (args_of(term) if ranged else [term])]

        def options(values: _Values) -> Collection[Term] | None:
            known = [end(values) for end in ends]
            if None in known:
                return None
            return choices(Struct("..", tuple(map(number, known))), self.span) if ranged else known

        return options

    def _comparison(self, relation: str, first: Term, second: Term) -> _Formula:
        left = self._term(first)
        if relation == "=" and isinstance(second, Struct) and second.name == "..":
            options = self._options(second)
            return self._combined(None, lambda value, among: value in among, left, options)

        def compared(one: Term, other: Term) -> bool:
            if relation in _QUICK and isinstance(one, str) != isinstance(other, str):
                pair = f"`{text(one)}` with `{text(other)}`"
                raise Error(f"cannot compare {pair}: only one of them is a number", self.span)
            return compare(relation, one, other)

        return self._combined(_QUICK.get(relation), compared, left, self._term(second))

    @staticmethod
    def _combined(
        quick: Callable[..., Any] | None, careful: Callable[..., Any], left: _Term, right: _Term
    ) -> _Term:
        def combined(values: _Values) -> Any:
            one, other = left(values), right(values)
            if quick and type(one) in _NUMBERS and type(other) in _NUMBERS:
                return quick(one, other)
            return None if one is None or other is None else careful(one, other)

        return combined

    def _term(self, term: Term, pattern: bool = False) -> _Term:
        """In a pattern, the condition's own variables may be unbound, and compounds stay whole."""
        if isinstance(term, Var) and is_local(term) and not pattern:
            place = self._places[term]
            return lambda values: None if values[place] == term else values[place]
        if term in self._places:
            return operator.itemgetter(self._places[term])
        if not isinstance(term, Struct):
            return lambda _: term
        name, span = term.name, self.span
        pattern = pattern and not _is_calculation(term)
        parts = [self._term(arg, pattern) for arg in term.args]

        def made(*args: Term) -> Term:
            return Struct(name, args) if pattern else apply(Struct(name, args), span)

        if len(parts) == 2:
            return self._combined(None if pattern else _QUICK.get(name), made, *parts)
        return lambda values: None if None in (args := [p(values) for p in parts]) else made(*args)


def _is_calculation(term: Struct) -> bool:
    reads = any(isinstance(part, Struct) and part.name == "." for part in subterms(term))
    known = signature(term)
    return term.name in OPERATORS or known in UNAMBIGUOUS or (known in FUNCTIONS and reads)


def _both(first: _Formula, then: _Formula | None) -> _Formula:
    if then is None:
        return first

    def both(values: _Values) -> Verdict:
        if (one := first(values)) is False or (other := then(values)) is False:
            return False
        return one and other

    return both


def _any(verdicts: Iterable[Verdict]) -> Verdict:
    result: Verdict = False
    for verdict in verdicts:
        if verdict:
            return True
        result = None if verdict is None else result
    return result


def _field(path: Struct) -> Field:
    label, *names = path.args
    assert isinstance(label, Var)
    return Field(
        label, str(names[0]) if len(names) == 2 or names == ["count"] else "first", str(names[-1])
    )


def _predicates(formula: Term) -> Iterator[Signature]:
    match formula:
        case Struct("," | "or" | "not", members):
            for member in members:
                yield from _predicates(member)
        case str() | Struct() if signature(formula)[0] not in (".", "true", "false", *COMPARISONS):
            yield signature(formula)
