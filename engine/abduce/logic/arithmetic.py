"""Arithmetic and comparisons on ground terms, for rules and for conditions alike.

Python's numbers are used throughout: clingo has no decimals, and its integers wrap at 32 bits.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from abduce.errors import Error, Span
from abduce.terms import OPERATORS, Signature, Struct, Term, number, signature, subterms, text

LARGEST = 10**75

FUNCTIONS: dict[Signature, Callable[..., float]] = {
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): operator.truediv,
    ("//", 2): operator.floordiv,
    ("mod", 2): operator.mod,
    ("**", 2): lambda base, power: base**power if abs(power) < 256 else math.pow(base, power),
    ("abs", 1): abs,
    ("min", 2): min,
    ("max", 2): max,
    ("sqrt", 1): math.sqrt,
}
_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def is_arithmetic(term: Term) -> bool:
    return any(
        isinstance(part, Struct) and (part.name in OPERATORS or signature(part) in FUNCTIONS)
        for part in subterms(term)
    )


def compute(term: Term, span: Span | None) -> Term:
    if not isinstance(term, Struct):
        return term
    return apply(Struct(term.name, tuple([compute(arg, span) for arg in term.args])), span)


def apply(term: Struct, span: Span | None) -> Term:
    """Compute a term whose arguments have been."""
    function = FUNCTIONS.get((term.name, len(term.args)))
    if function is None:
        if term.name == "..":
            raise Error(f"the range `{text(term)}` cannot stand here", span, "write `X = 1..3`")
        return term
    for arg in term.args:
        if isinstance(arg, (str, tuple)):
            raise Error(f"cannot work out `{text(term)}`: `{text(arg)}` is not a number", span)
    try:
        value = function(*term.args)
    except (ArithmeticError, ValueError):
        value = math.nan
    if isinstance(value, complex) or value != value:
        raise Error(f"`{text(term)}` has no value", span)
    if abs(value) > LARGEST:
        raise Error("a number here grows past 75 digits", span, "bound it, as in `X < 1000`")
    return number(value)


def choices(term: Term, span: Span | None) -> range | list[Term]:
    """The values of a term: several if it is a range."""
    match term:
        case Struct("..", (first, last)):
            low, high = compute(first, span), compute(last, span)
            if not (isinstance(low, int) and isinstance(high, int)):
                raise Error(f"the range `{text(term)}` needs whole numbers", span)
            return range(low, high + 1)
    return [compute(term, span)]


def compare(relation: str, left: Term, right: Term) -> bool:
    """Numbers come before names, and names before compounds, as in Prolog and clingo."""
    if relation in _ORDER:
        return _ORDER[relation](_place(left), _place(right))
    return (left == right) == (relation == "=")


def _place(term: Term) -> tuple[Any, ...]:
    if isinstance(term, Struct):
        return (2, len(term.args), term.name, *map(_place, term.args))
    return isinstance(term, str), term
