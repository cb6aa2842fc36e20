"""Deciding a condition when some of its values may be unknown: true, false, or None."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from abduce.errors import Error, Span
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
    signature,
    substitute,
    subterms,
    text,
    unify,
    variables,
)

# Each way in which a formula may hold, and whether it surely does.
_Solutions = list[tuple[Binding, bool]]


class Facts:
    """What conditions can look up. A state that is uncertain is unknown unless it was observed."""

    def __init__(
        self, true: Collection[Atom], false: Collection[Atom], uncertain: Collection[Signature]
    ) -> None:
        self._true, self._false, self._uncertain = set(true), set(false), uncertain
        self._by_predicate = defaultdict(list)
        for atom in true:
            self._by_predicate[signature(atom)].append(atom)

    def matching(self, pattern: Atom) -> Iterator[Binding]:
        candidates = self._by_predicate.get(signature(pattern), [])
        for fact in candidates if variables(pattern) else self._true & {pattern}:
            binding: dict[Var, Term] = {}
            if unify(pattern, fact, binding):
                yield binding

    def may_hold(self, pattern: Atom) -> bool:
        return signature(pattern) in self._uncertain and pattern not in self._false


def _unsure(term: Term, binding: Binding) -> tuple[Binding, bool]:
    """The variables that this term would have given values to now have unknown ones."""
    return {**dict.fromkeys(filter(is_local, variables(term)), Var("unknown")), **binding}, False


@dataclass(slots=True)
class Judge:
    binding: Binding
    field: Callable[[tuple[Term, ...]], Term | None]  # given a label and, say, "last" and "x"
    facts: Callable[[], Facts]

    def verdict(self, condition: Condition) -> bool | None:
        return self._verdict(condition.formula, self.binding, condition.span)

    def _verdict(self, formula: Term, binding: Binding, span: Span) -> bool | None:
        solutions = self._solutions(formula, binding, span)
        return (any(sure for _, sure in solutions) or None) if solutions else False

    def _solutions(self, formula: Term, binding: Binding, span: Span) -> _Solutions:
        name, args = formula if isinstance(formula, Struct) else (formula, ())
        if name in COMPARISONS:
            return self._compared(str(name), args[0], args[1], binding, span)
        if name == ",":
            solutions: _Solutions = [(binding, True)]
            for member in args:
                solutions = [
                    (later, sure and also)
                    for earlier, sure in solutions
                    for later, also in self._solutions(member, earlier, span)
                ]
            return solutions
        if name == "or":
            return [way for member in args for way in self._solutions(member, binding, span)]
        if name == "not":
            verdict = self._verdict(args[0], binding, span)
            return [] if verdict else [(binding, verdict is False)]
        if name == ".":
            return self._compared("=", formula, "true", binding, span)
        if formula in ("true", "false"):
            return [(binding, True)] * (formula == "true")
        atom = self._value(formula, binding, span, pattern=True)
        unsure = _unsure(formula, binding)
        if not isinstance(atom, (str, Struct)):
            return [unsure]
        facts = self.facts()
        return [({**binding, **found}, True) for found in facts.matching(atom)] + (
            [unsure] if facts.may_hold(atom) else []
        )

    def _compared(
        self, relation: str, first: Term, second: Term, binding: Binding, span: Span
    ) -> _Solutions:
        left = self._value(first, binding, span, pattern=isinstance(first, Var) and relation == "=")
        ranged = relation == "=" and isinstance(second, Struct) and second.name == ".."
        ends = args_of(second) if ranged else (second,)
        right = [] if left is None else [self._value(end, binding, span) for end in ends]
        known = tuple([value for value in right if value is not None])
        if left is None or len(known) < len(ends):
            return [_unsure(first, binding) if isinstance(left, Var) else (binding, False)]
        if relation == "=":
            values = choices(Struct("..", known), span) if ranged else known
            if isinstance(left, Var):
                return [({**binding, left: value}, True) for value in values]
            return [(binding, True)] * (left in values)
        if relation != "!=" and isinstance(left, str) != isinstance(known[0], str):
            pair = f"`{text(left)}` with `{text(known[0])}`"
            raise Error(f"cannot compare {pair}: only one of them is a number", span)
        return [(binding, True)] * compare(relation, left, known[0])

    def _value(
        self, term: Term, binding: Binding, span: Span, pattern: bool = False
    ) -> Term | None:
        """None if it is unknown. In a pattern, the condition's own variables may stay unbound."""
        if isinstance(term, Var):
            term = substitute(term, binding)
            return None if isinstance(term, Var) and not (pattern and is_local(term)) else term
        if not isinstance(term, Struct):
            return term
        if term.name == ".":
            return self.field(term.args)
        if pattern and (term.name in OPERATORS or signature(term) in UNAMBIGUOUS):
            pattern = False
        if pattern and signature(term) in FUNCTIONS:
            pattern = not any(isinstance(t, Struct) and t.name == "." for t in subterms(term))
        args = []
        for arg in term.args:
            if (value := self._value(arg, binding, span, pattern)) is None:
                return None
            args.append(value)
        term = Struct(term.name, tuple(args))
        return term if pattern else apply(term, span)
