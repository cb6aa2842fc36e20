"""`where` conditions: writing out their defines, and resolving and checking their names."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from abduce.errors import Error, Span, suggest
from abduce.language.clauses import NUMERIC, as_atom
from abduce.language.syntax import Condition, Library
from abduce.logic.arithmetic import FUNCTIONS, unknown_function
from abduce.terms import (
    COMPARISONS,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    name_of,
    rename,
    signature,
    subterms,
    text,
    variables,
)

LABEL, LOCAL = "label", "local"  # scopes: a step's label, and a variable of the condition alone
LARGEST = 10_000  # parts in a condition, with its defines written out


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
            name = NUMERIC.get(term.name, term.name)
            term = Struct(name, tuple(expand(arg, inside) for arg in term.args))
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
        return Struct(".", (Var(owner, LABEL), *fields))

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


def is_local(variable: Var) -> bool:
    return isinstance(variable.scope, tuple) and variable.scope[0] == LOCAL


def _check(formula: Term, library: Library, span: Span, bound: set[Var]) -> None:
    match formula:
        case Struct("," | "or" | "not", members):
            for member in members:
                _check(member, library, span, bound)
        case Struct(relation, sides) if relation in COMPARISONS:
            if relation == "=":
                bound.update(side for side in sides[:1] if isinstance(side, Var))
            for variable in filter(is_local, variables(*sides)):
                if variable not in bound:
                    hint = "use it in a step, or in a fact earlier in the condition"
                    message = f"`{variable.name}` is unsafe: nothing gives it a value"
                    raise Error(message, span.at(variable.name), hint)
            for part in subterms(*sides):
                call = isinstance(part, Struct) and part.name not in (".", "..") and part
                if call and signature(call) not in FUNCTIONS:
                    raise unknown_function(call, span, (name for name, _ in library.defines))
        case "true" | "false" | Struct(".", _):
            pass
        case _:
            atom = as_atom(
                Struct(formula.name, (0,)) if isinstance(formula, Struct) else formula, span
            )
            if name_of(atom) in library.actions:
                message = f"`{name_of(atom)}` is an action, which a condition cannot read"
                raise Error(message, span.at(name_of(atom)), "make it a step")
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
