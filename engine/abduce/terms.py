"""Terms: names, numbers, variables and compounds. An atom is a name or a compound.

>>> pattern = Struct("pass", (Var("A"), "Müller"))
>>> text(substitute(pattern, {Var("A"): 7}))
"pass(7, 'Müller')"
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias


class Var(NamedTuple):
    """A variable. `scope` tells apart variables of one name, such as each `_`."""

    name: str
    scope: object = None


class Struct(NamedTuple):
    name: str
    args: tuple[Term, ...]


Term: TypeAlias = str | int | float | Var | Struct
Atom: TypeAlias = str | Struct
Binding: TypeAlias = Mapping[Var, Term]
Signature: TypeAlias = tuple[str, int]

RESERVED = frozenset({"not", "or", "is", "within", "of", "during", "before", "for", "about"})
COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">="})
OPERATORS = frozenset({"+", "-", "*", "/", "//", "mod", "**", ".."})
_STRENGTH = {"or": 1, ",": 2, **dict.fromkeys(COMPARISONS, 4), "..": 5, "+": 6, "-": 6}
_STRENGTH |= {"*": 7, "/": 7, "//": 7, "mod": 7, "**": 8}
_PLAIN = re.compile(r"[a-z]\w*", re.ASCII).fullmatch
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,75}").fullmatch


def number(value: float) -> int | float:
    """7.0 and 7 are one number."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def constant(name: str) -> str | int:
    """The term that a name stands for: `'7'` and `7` are the same player."""
    return int(name) if _INTEGER(name) else name


def name_of(atom: Atom) -> str:
    return atom if isinstance(atom, str) else atom.name


def args_of(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Struct) else ()


def signature(atom: Atom) -> Signature:
    return (atom, 0) if isinstance(atom, str) else (atom.name, len(atom.args))


def subterms(*terms: Term) -> Iterator[Term]:
    stack = list(reversed(terms))
    while stack:
        yield (term := stack.pop())
        if isinstance(term, Struct):
            stack += reversed(term.args)


def variables(*terms: Term) -> list[Var]:
    """In order of first appearance."""
    return list(dict.fromkeys(t for t in subterms(*terms) if isinstance(t, Var)))


def rename(term: Term, names: Binding) -> Term:
    """Replace each variable once, without looking into what replaces it."""
    if isinstance(term, Struct):
        return Struct(term.name, tuple([rename(a, names) for a in term.args]))
    return names.get(term, term) if isinstance(term, Var) else term


def renamed(atom: Atom, names: Binding) -> Atom:
    if isinstance(atom, str):
        return atom
    return Struct(atom.name, tuple(rename(arg, names) for arg in atom.args))


def substitute(term: Term, binding: Binding) -> Term:
    """Replace variables by their values, following variables bound to variables."""
    while isinstance(term, Var) and term in binding:
        term = binding[term]
    if isinstance(term, Struct):
        return Struct(term.name, tuple([substitute(a, binding) for a in term.args]))
    return term


def instance(atom: Atom, binding: Binding) -> Atom:
    if isinstance(atom, str):
        return atom
    return Struct(atom.name, tuple([substitute(a, binding) for a in atom.args]))


def unify(left: Term, right: Term, binding: dict[Var, Term]) -> bool:
    """Extend `binding` in place to make the terms equal. After False it is of no use."""
    left, right = substitute(left, binding), substitute(right, binding)
    if left == right:
        return True
    if isinstance(right, Var):
        left, right = right, left
    if isinstance(left, Var):
        if isinstance(right, Struct) and left in variables(right):
            return False
        binding[left] = right
        return True
    if not (isinstance(left, Struct) and isinstance(right, Struct)):
        return False
    pairs = zip(left.args, right.args, strict=False)
    return signature(left) == signature(right) and all(unify(a, b, binding) for a, b in pairs)


def matches(pattern: Term, term: Term) -> bool:
    """Whether the terms unify, with the variables of one kept apart from the other's."""
    return unify(rename(pattern, {v: Var(v.name, v) for v in variables(pattern)}), term, {})


def text(term: Term, around: int = 0) -> str:
    """The term as an author would write it. `around` is the strength of the operator outside."""
    if isinstance(term, str):
        if _PLAIN(term) and term not in RESERVED:
            return term
        return "'" + term.replace("\\", "\\\\").replace("'", "\\'") + "'"
    if isinstance(term, Var):
        return term.name
    if not isinstance(term, Struct):
        return repr(term)
    match term:
        case Struct(".", (owner, str(field))):
            return f"{text(owner)}.{field}"
        case Struct("not", (inner,)):
            return f"not {text(inner, 3)}"
        case Struct(name, (left, *rest)) if name in _STRENGTH and rest:
            strength = _STRENGTH[name]
            joint = ", " if name == "," else f" {name} "
            inside = joint.join([text(left, strength), *(text(a, strength + 1) for a in rest)])
            return f"({inside})" if strength < around else inside
    return f"{text(term.name)}({', '.join([text(a, 3) for a in term.args])})"


def plain(term: Term) -> str:
    """A term as a value in a record: like `text`, but a name goes without quotes."""
    return term if isinstance(term, str) else text(term)
