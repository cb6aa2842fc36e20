"""Deciding a condition when some of its values may be unknown: true, false, or None."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from types import CodeType
from typing import Any, NamedTuple, TypeAlias

from abduce.errors import Error
from abduce.language.syntax import Condition
from abduce.plans.conditions import is_local
from abduce.plans.expressions import Access, Writer
from abduce.terms import (
    COMPARISONS,
    Atom,
    Binding,
    Signature,
    Struct,
    Term,
    Var,
    signature,
    subterms,
    unify,
    variables,
)

Verdict: TypeAlias = bool | None

_TOO_LARGE = "a number here is too large to work with"
_FUNCTION = """
def verdict({}):
    try:
        return {} and ({} or None)
    except OverflowError:
        raise too_large() from None
"""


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


class Reading(NamedTuple):
    """Python for a function's parameters, and for how it gets at each slot and at the facts."""

    parameters: str
    slots: tuple[Access | None, ...]
    facts: str


class Compiled(NamedTuple):
    code: CodeType
    names: dict[str, Any]
    can_hold: bool  # False if it needs a slot that is unknown

    def function(self, names: Mapping[str, Any]) -> Callable[..., Verdict]:
        """With the names that its reading uses."""
        exec(self.code, scope := {**self.names, **names})
        function: Callable[..., Verdict] = scope["verdict"]
        return function


class Test:
    """A condition as a function of the values that it reads."""

    def __init__(self, condition: Condition) -> None:
        self.formula, self.chance, self.span = condition
        fields = [t for t in subterms(self.formula) if isinstance(t, Struct) and t.name == "."]
        named = [v for v in variables(self.formula) if all(v != f.args[0] for f in fields)]
        self._read: list[Var | Struct] = [
            *dict.fromkeys(fields),
            *(v for v in named if not is_local(v)),
        ]
        self._compiled: dict[Reading, Compiled] = {}
        self.slots = tuple(t if isinstance(t, Var) else _field(t) for t in self._read)
        self.predicates = frozenset(_predicates(self.formula))
        joints = {t.name for t in subterms(self.formula) if isinstance(t, Struct)}
        if "!=" in joints and joints <= {",", "!="} and not self.predicates:
            self.chance = 1.0  # That two things differ is no surprise.

    def verdict(self, values: Sequence[Any], facts: Callable[[], Facts]) -> Verdict:
        """On the value of each slot, with None for one that is unknown."""
        return self._on_values(values, facts)

    @cached_property
    def _on_values(self) -> Callable[..., Verdict]:
        slots = tuple(Access(*[f"values[{n}]"] * 2) for n in range(len(self.slots)))
        return self.compiled(Reading("values, facts", slots, "facts")).function({})

    def compiled(self, reading: Reading) -> Compiled:
        if reading not in self._compiled:
            read: dict[Term, Access | None] = dict(zip(self._read, reading.slots, strict=True))
            try:
                writer = Writer(self.formula, self.span, read, reading.facts)
                source = _FUNCTION.format(reading.parameters, writer.may, writer.must)
                code = compile(source, "<where>", "exec")
            except (SyntaxError, RecursionError, MemoryError):
                raise Error("this condition is nested too deeply", self.span) from None
            names = writer.names | {"too_large": partial(Error, _TOO_LARGE, self.span)}
            self._compiled[reading] = Compiled(code, names, writer.must != "False")
        return self._compiled[reading]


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
