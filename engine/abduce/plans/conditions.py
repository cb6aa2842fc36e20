"""`where` conditions: resolving their names, and deciding them when some values are unknown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from abduce.errors import Error, Span, suggest
from abduce.language.clauses import as_atom
from abduce.language.syntax import Condition, Library
from abduce.logic.arithmetic import FUNCTIONS, choices, compare, compute
from abduce.terms import (
    COMPARISONS,
    Atom,
    Binding,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    name_of,
    rename,
    signature,
    substitute,
    subterms,
    text,
    unify,
    variables,
)

LABEL, LOCAL = "label", "local"  # scopes: a step's label, and a variable of the condition alone
LARGEST = 10_000  # parts in a condition, with its defines written out

# The value of a chain of fields on a labelled step, such as ("last", "x"), or None if unknown.
Fields = Callable[[Var, tuple[str, ...]], Term | None]


def resolve(
    condition: Condition, library: Library, labels: Mapping[str, bool], known: Collection[Var]
) -> Condition:
    """Write out defines, and mark labels and local variables. A label maps to: is it one action?"""
    span = condition.span
    size = 0

    def expand(term: Term, inside: tuple[Signature, ...]) -> Term:
        nonlocal size
        size += 1
        if isinstance(term, Struct) and term.name == ".":
            return Struct(".", (expand(term.args[0], inside), term.args[1]))
        if isinstance(term, Struct):
            term = Struct(term.name, tuple(expand(arg, inside) for arg in term.args))
        if not isinstance(term, str | Struct) or signature(term) not in library.defines:
            return term
        head, formula, place = library.defines[signature(term)]
        if signature(term) in inside or size > LARGEST or len(inside) > 20:
            raise Error(f"`{name_of(head)}` is defined in terms of itself, or too deeply", place)
        names: dict[Var, Term] = {v: Var(v.name, (v.scope, size)) for v in variables(formula)}
        names.update(
            (p, a) for p, a in zip(args_of(head), args_of(term), strict=True) if isinstance(p, Var)
        )
        return expand(rename(formula, names), (*inside, signature(term)))

    def mark(term: Term) -> Term:
        if isinstance(term, Var):
            return term if term in known else Var(term.name, (LOCAL, term.scope))
        if not isinstance(term, Struct):
            return term
        if term.name != ".":
            return Struct(term.name, tuple(map(mark, term.args)))
        owner, fields = _path(term)
        if not isinstance(owner, str) or owner not in labels:
            raise unknown_label(text(owner), labels, span)
        whole = fields == ("count",) or (len(fields) == 2 and fields[0] in ("first", "last"))
        if not (whole or (labels[owner] and len(fields) == 1)):
            ways = [fields[-1]] if labels[owner] else [f"first.{fields[-1]}", f"last.{fields[-1]}"]
            hint = "write " + " or ".join(f"`{owner}.{way}`" for way in ways)
            raise Error(f"`{text(term)}` is not a field of one event", span.at(owner), hint)
        marked: Term = Var(owner, LABEL)
        for name in fields:
            marked = Struct(".", (marked, name))
        return marked

    formula = mark(expand(condition.formula, ()))
    _check(formula, library, span, set())
    return condition._replace(formula=formula)


def unknown_label(name: str, labels: Collection[str], span: Span) -> Error:
    hint = suggest(name, labels, "label a step, as in `give: pass(A, B).`, and read `give.x`")
    return Error(f"no step here has the label `{name}`", span.at(name), hint)


def _path(term: Term) -> tuple[Term, tuple[str, ...]]:
    fields: tuple[str, ...] = ()
    while isinstance(term, Struct) and term.name == ".":
        fields = (str(term.args[1]), *fields)
        term = term.args[0]
    return term, fields


def _is_local(variable: Var) -> bool:
    return isinstance(variable.scope, tuple) and variable.scope[0] == LOCAL


def _check(formula: Term, library: Library, span: Span, bound: set[Var]) -> None:
    match formula:
        case Struct("," | "or" | "not", members):
            for member in members:
                _check(member, library, span, bound)
        case Struct(relation, sides) if relation in COMPARISONS:
            if relation == "=":
                bound.update(side for side in sides[:1] if isinstance(side, Var))
            for variable in filter(_is_local, variables(*sides)):
                if variable not in bound:
                    hint = "use it in a step, or in a fact earlier in the condition"
                    message = f"`{variable.name}` is unsafe: nothing gives it a value"
                    raise Error(message, span.at(variable.name), hint)
            for part in subterms(*sides):
                if (
                    isinstance(part, Struct)
                    and part.name != "."
                    and signature(part) not in FUNCTIONS
                ):
                    _check_function(part, library, span)
        case "true" | "false" | Struct(".", _):
            pass
        case _:
            atom = as_atom(
                Struct(formula.name, (0,)) if isinstance(formula, Struct) else formula, span
            )
            known = library.predicates
            if (name_of(atom), len(args_of(formula))) not in known:
                names = [name for name, _ in (*known, *library.defines)]
                hint = "state it as a fact, `define` it, or make it `abducible`"
                if name_of(atom) in names:
                    hint = "it has another number of arguments elsewhere"
                else:
                    hint = suggest(name_of(atom), names, hint) or hint
                raise Error(f"`{name_of(atom)}` is not known here", span.at(name_of(atom)), hint)
            bound.update(variables(formula))


def _check_function(call: Struct, library: Library, span: Span) -> None:
    if call.name != "..":
        names = [name for name, _ in (*FUNCTIONS, *library.defines) if name.isidentifier()]
        hint = suggest(call.name, set(names) - {call.name}, f"there are {', '.join(names)}")
        message = f"there is no function `{call.name}` with {len(call.args)} arguments"
        raise Error(message.replace("1 arguments", "1 argument"), span.at(call.name), hint)


class Facts:
    """What conditions can look up. A state that is uncertain is unknown unless it was observed."""

    def __init__(
        self, true: Collection[Atom], false: Collection[Atom], uncertain: Collection[Signature]
    ) -> None:
        self._true, self._false, self._uncertain = set(true), set(false), uncertain
        self._by_predicate = defaultdict(list)
        for atom in true:
            self._by_predicate[signature(atom)].append(atom)

    def matching(self, pattern: Atom) -> Iterator[tuple[dict[Var, Term], bool]]:
        candidates = self._by_predicate.get(signature(pattern), [])
        for fact in candidates if variables(pattern) else self._true & {pattern}:
            binding: dict[Var, Term] = {}
            if unify(pattern, fact, binding):
                yield binding, True
        if signature(pattern) in self._uncertain and pattern not in self._false:
            yield {}, False


@dataclass(frozen=True, slots=True)
class Judge:
    binding: Binding
    fields: Fields
    facts: Callable[[], Facts]

    def verdict(self, condition: Condition) -> bool | None:
        """None if it depends on something unknown."""
        return self._verdict(condition.formula, self.binding, condition.span)

    def _verdict(self, formula: Term, binding: Binding, span: Span) -> bool | None:
        verdict: bool | None = False
        for _, sure in self._solutions(formula, binding, span):
            if sure:
                return True
            verdict = None
        return verdict

    def _solutions(
        self, formula: Term, binding: Binding, span: Span
    ) -> Iterator[tuple[Binding, bool]]:
        """Each way in which the formula may hold, and whether it surely does."""
        match formula:
            case Struct(",", (first, *rest)):
                for earlier, sure in self._solutions(first, binding, span):
                    remainder = Struct(",", tuple(rest)) if len(rest) > 1 else rest[0]
                    for later, also in self._solutions(remainder, earlier, span):
                        yield later, sure and also
            case Struct("or", members):
                for member in members:
                    yield from self._solutions(member, binding, span)
            case Struct("not", (inner,)):
                if not (verdict := self._verdict(inner, binding, span)):
                    yield binding, verdict is False
            case "true" | "false":
                yield from [(binding, True)] * (formula == "true")
            case Struct(".", _):
                yield from self._solutions(Struct("=", (formula, "true")), binding, span)
            case Struct(relation, sides) if relation in COMPARISONS:
                left, right = (self._read(side, binding) for side in sides)
                yield from self._compared(relation, left, right, binding, span)
            case _:
                atom = self._read(formula, binding)
                if atom is None or not all(map(_is_local, variables(atom))):
                    yield binding, False
                    return
                assert isinstance(atom, str | Struct)
                if isinstance(atom, Struct):
                    atom = Struct(atom.name, tuple(compute(arg, span) for arg in atom.args))
                for found, sure in self.facts().matching(atom):
                    yield {**binding, **found}, sure

    @staticmethod
    def _compared(
        relation: str, left: Term | None, right: Term | None, binding: Binding, span: Span
    ) -> Iterator[tuple[Binding, bool]]:
        if left is None or right is None or variables(right):
            yield binding, False
        elif relation == "=" and isinstance(left, Var) and _is_local(left):
            yield from (({**binding, left: value}, True) for value in choices(right, span))
        elif variables(left):
            yield binding, False
        elif relation == "=":
            yield from [(binding, True)] * (compute(left, span) in choices(right, span))
        else:
            left, right = compute(left, span), compute(right, span)
            if relation != "!=" and isinstance(left, str) != isinstance(right, str):
                raise Error(
                    f"cannot compare `{text(left)}` with `{text(right)}`: only one is a number",
                    span,
                )
            yield from [(binding, True)] * compare(relation, left, right)

    def _read(self, term: Term, binding: Binding) -> Term | None:
        """The term with its fields and variables filled in, or None if a field is unknown."""
        if not isinstance(term, Struct):
            return substitute(term, binding)
        if term.name == ".":
            label, fields = _path(term)
            assert isinstance(label, Var)
            return self.fields(label, fields)
        args = [self._read(arg, binding) for arg in term.args]
        known = tuple(arg for arg in args if arg is not None)
        return Struct(term.name, known) if len(known) == len(args) else None
