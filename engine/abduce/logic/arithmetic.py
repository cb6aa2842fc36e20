"""Arithmetic and comparisons on ground terms, for rules and for conditions alike.

Python's numbers are used throughout: clingo has no decimals, and its integers wrap at 32 bits.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from abduce.errors import Error, Span, plural, suggest
from abduce.terms import OPERATORS, Atom, Signature, Struct, Term, number, signature, subterms, text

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
    ("round", 1): lambda value: (1 if value > 0 else -1) * ((2 * abs(value) + 1) // 2),
    ("ceiling", 1): math.ceil,
    ("truncate", 1): math.trunc,
    **{(name, 1): getattr(math, name) for name in ("sqrt", "floor", "exp", "log", "sin", "cos")},
}
# Other functions' names are also everyday words, so `floor(2)` is not always a calculation.
UNAMBIGUOUS = {("abs", 1), ("sqrt", 1), ("min", 2), ("max", 2)}
_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def is_arithmetic(term: Term) -> bool:
    return any(isinstance(part, Struct) and part.name in OPERATORS for part in subterms(term))


def compute(term: Term, span: Span | None, numeric: bool = False) -> Term:
    """A function counts only in a sum, or where a number is due: `at(floor(2))` is a place."""
    if not isinstance(term, Struct):
        return term
    numeric = numeric or term.name in OPERATORS
    term = Struct(term.name, tuple([compute(arg, span, numeric) for arg in term.args]))
    return apply(term, span) if numeric else term


def unknown_function(call: Atom, span: Span, others: Iterable[str] = ()) -> Error:
    name, arity = signature(call)
    names = sorted({*(known for known, _ in FUNCTIONS), *others} - OPERATORS)
    hint = suggest(name, names, f"there are {', '.join(names)}")
    if name in names:
        hint = "it takes another number of arguments"
    message = f"there is no function `{name}` with {plural(arity, 'argument')}"
    return Error(message if arity else f"`{name}` is not a number", span.at(name), hint)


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
            low, high = compute(first, span, True), compute(last, span, True)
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
