"""From Lark's tree to terms and rules. Each method is named after a rule of grammar/tac.lark."""

from __future__ import annotations

import re
from typing import Any

from lark import Token, Transformer, v_args
from lark.tree import Meta

from abduce.errors import Error, Source, Span
from abduce.language.clauses import AT_LEAST, CONNECTIVES, as_atom, rules
from abduce.language.syntax import Typed
from abduce.logic.arithmetic import LARGEST, compute, is_arithmetic
from abduce.logic.rules import AspRule, Chance, Literal, Rule, Utility, probability
from abduce.terms import (
    OPERATORS,
    RESERVED,
    Atom,
    Struct,
    Term,
    Var,
    args_of,
    constant,
    number,
    text,
    variables,
)

_SECONDS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600}
_SPELLINGS = {"==": "=", "=:=": "is", "\\=": "!=", "\\==": "!=", "=<": "<="}


@v_args(meta=True, inline=True)
class Formulas(Transformer[Token, Any]):
    """`offset` is where in the source the parsed text begins."""

    def __init__(self, source: Source, offset: int = 0) -> None:
        super().__init__(visit_tokens=False)
        self.source, self._offset = source, offset
        self._typed: list[Typed] = []  # those met since the last action or definition

    def span(self, part: Any) -> Span:
        return Span(self.source, self._offset + part.start_pos, self._offset + part.end_pos)

    # Terms and formulas

    def name(self, _: Meta, word: Token) -> str:
        if word.type == "QUOTED":
            return unquoted(word)
        if word in RESERVED or word[0].isupper():
            problem = "is a reserved word" if word in RESERVED else "starts with a capital"
            raise Error(f"`{word}` {problem}", self.span(word), f"as a name, quote it: '{word}'")
        return str(word)

    def atom(self, meta: Meta, name: str, *args: Term) -> Term:
        if args and name in (".", *CONNECTIVES, *OPERATORS) and (name, len(args)) != ("mod", 2):
            raise Error(f"`{name}` is an operator, so it cannot name a compound", self.span(meta))
        return Struct(name, args) if args else constant(name)

    def quoted(self, _: Meta, word: Token) -> Term:
        return constant(unquoted(word))

    def number(self, _: Meta | None, digits: Token) -> int | float:
        if len(digits) > 400 or float(digits) > LARGEST:
            raise Error("this number has more than 75 digits", self.span(digits))
        return int(digits) if digits.isdigit() else number(float(digits))

    def variable(self, _: Meta | None, word: Token) -> Var:
        return Var(str(word), self.span(word).start if word == "_" else None)

    def field(self, _: Meta, owner: Term, name: Token) -> Term:
        return Struct(".", (owner, name[1:]))

    def comparator(self, _: Meta, word: Token) -> str:
        return _SPELLINGS.get(word, str(word))

    until = plus = times = to_the = comparator

    def operation(self, _: Meta, left: Term, operator: str, right: Term) -> Term:
        return Struct(operator, (left, right))

    def minus(self, _: Meta, term: Term) -> Term:
        return -term if isinstance(term, int | float) else Struct("-", (0, term))

    def disjunction(self, _: Meta, *members: Term) -> Term:
        return Struct("or", members)

    def conjunction(self, _: Meta, *members: Term) -> Term:
        return Struct(",", members)

    def negated(self, _: Meta, formula: Term) -> Term:
        return Struct("not", (formula,))

    def at_least(self, _: Meta, needed: Token, *members: Term) -> Term:
        return Struct(AT_LEAST, (self._whole_number(needed), *members))

    def literal(self, formula: Term, span: Span) -> Literal:
        holds = not (isinstance(formula, Struct) and formula.name == "not")
        return Literal(computed(formula if holds else args_of(formula)[0], span), holds)

    def _whole_number(self, digits: Token) -> int:
        value = self.number(None, digits)
        if not isinstance(value, int):
            raise Error("expected a whole number", self.span(digits))
        return value

    def typed(self, meta: Meta, word: Token, name: str) -> Var:
        self._typed.append(Typed(self.variable(None, word), name, self.span(meta)))
        return self._typed[-1].variable

    def _seconds(self, amount: Token, unit: Token | None) -> float:
        if unit and unit not in _SECONDS:
            raise Error(f"`{unit}` is not a unit of time", self.span(unit), "use ms, s, min or h")
        return self.number(None, amount) * _SECONDS[unit or "s"]

    # Logic

    def head(self, meta: Meta, prior: Term | None, term: Term) -> tuple[Atom, Term | None]:
        span = self.span(meta)
        if prior is not None and not variables(prior):
            prior = as_probability(prior, span)
        return as_atom(term, span), prior

    def clause(self, meta: Meta, *parts: Any) -> list[Rule] | list[Utility]:
        *heads, body = parts
        span = self.span(meta)
        match heads, body:
            case [(Struct("utility", (atom, worth)), None)], None:
                return [Utility(computed(atom, span), as_number(worth, span), span)]
            case [("false" | "fail", None)], _:
                return rules(None, None, body, span)
            case [(head, None)], _:
                return rules(head, None, body, span)
        if any(prior is None for _, prior in heads):
            hint = "give each a probability, as in `0.1::stuck_open; 0.2::stuck_shut.`"
            raise Error("a rule has one head", span.at(";"), hint)
        unbound = [set(variables(head)).difference(variables(body or 0)) for head, _ in heads]
        for variable in sorted(set.union(*unbound) - set.intersection(*unbound), key=repr):
            message = f"`{variable.name}` must be in the body, or in every one of these heads"
            raise Error(message, span.at(variable.name), "they exclude each other case by case")
        return [
            rule
            for option, (head, prior) in enumerate(heads)
            for rule in rules(head, Chance(prior, option, len(heads) > 1), body, span)
        ]

    def constraint(self, meta: Meta, body: Term) -> list[Rule]:
        return rules(None, None, body, self.span(meta))

    def abducible(self, meta: Meta, *parts: Any) -> list[Rule]:
        *heads, body = parts
        span = self.span(meta)
        return [
            rule
            for option, head in enumerate(heads)
            for rule in rules(as_atom(head, span), Chance(None, option), body, span)
        ]

    def asp(self, _: Meta, *tokens: Any) -> list[AspRule]:
        from abduce.logic.blocks import parse_block

        return parse_block(Span(self.source, self.span(tokens[0]).end, self.span(tokens[-1]).start))


def unquoted(word: str) -> str:
    return re.sub(rf"\\([\\'\"])|{word[0]}({word[0]})", r"\1\2", word[1:-1])


def computed(term: Term, span: Span) -> Atom:
    """An atom outside a rule, where there is no grounder to work out a sum."""
    atom = as_atom(term, span)
    if isinstance(atom, str):
        return atom
    for arg in filter(is_arithmetic, atom.args):
        if variables(arg):
            hint = "only a rule or a `where` can calculate with variables"
            raise Error(f"`{text(arg)}` cannot be worked out here", span, hint)
    return Struct(atom.name, tuple(compute(arg, span) for arg in atom.args))


def as_number(term: Term, span: Span) -> float:
    value = compute(term, span, True)
    if not isinstance(value, int | float):
        raise Error(f"expected a number, not `{text(value)}`", span.at(text(value)))
    return float(value)


def as_probability(term: Term, span: Span) -> float:
    return probability(compute(term, span, True), span)


def duration(seconds: float) -> str:
    """As an author would write it."""
    unit = next((u for u in ("h", "min") if seconds and not seconds % _SECONDS[u]), "s")
    return f"{round(seconds / _SECONDS[unit], 3):g} {unit}"


def conjuncts(formula: Term) -> list[Term]:
    if isinstance(formula, Struct) and formula.name == ",":
        return [part for member in formula.args for part in conjuncts(member)]
    return [formula]
