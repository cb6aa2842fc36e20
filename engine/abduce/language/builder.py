"""From Lark's tree to statements. Each method is named after a rule of grammar/tac.lark."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

from lark import Token, Transformer, v_args
from lark.tree import Meta

from abduce.errors import Error, Source, Span, suggest
from abduce.language.clauses import AT_LEAST, CONNECTIVES, as_atom, plain_rules, rules
from abduce.language.syntax import (
    Action,
    Block,
    Condition,
    Content,
    Define,
    Definition,
    Effect,
    Either,
    Entry,
    Group,
    Mirror,
    Repeat,
    Step,
    Type,
    Typed,
    Use,
    Value,
    Window,
    Without,
)
from abduce.logic.arithmetic import LARGEST, compute, is_arithmetic
from abduce.logic.rules import AspRule, Chance, Literal, Rule, Utility, probability
from abduce.logic.theory import reachable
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

Statement: TypeAlias = Use | Rule | AspRule | Utility | Type | Action | Definition | Define | Block

BY_CHANCE = 0.1  # how often a `where` holds for stray events, unless it says
MOST_ROUNDS = 1000
_SECONDS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600}
_SPELLINGS = {"==": "=", "=:=": "is", "\\=": "!=", "\\==": "!=", "=<": "<="}


class _Setting(NamedTuple):
    name: str
    value: Any
    span: Span


class _Before(NamedTuple):
    chain: tuple[tuple[str, ...], ...]
    span: Span


class _During(NamedTuple):
    label: str


class _Lasting(Window):
    pass


@v_args(meta=True, inline=True)
class Builder(Transformer[Token, Any]):
    def __init__(self, source: Source) -> None:
        super().__init__(visit_tokens=False)
        self.source = source
        self.whole = Span(source, 0, len(source.text))
        self._typed: list[Typed] = []  # those met since the last action or definition

    def _span(self, part: Any) -> Span:
        return Span(self.source, part.start_pos, part.end_pos)

    def start(self, _: Meta, *parts: Any) -> list[Statement]:
        self._types(Span(self.source, len(self.source.text), len(self.source.text)))
        statements: list[Statement] = []
        for part in parts:
            plain = isinstance(part, Token)
            statements += plain_rules(*self._span(part)) if plain else part
        return statements

    def use(self, meta: Meta, first: str, *modules: Token) -> list[Use]:
        if isinstance(first, Token):
            return [Use(first[1:-1], False, self._span(first))]
        return [Use("".join([first, *modules]), True, self._span(meta))]

    # Terms and formulas

    def name(self, _: Meta, word: Token) -> str:
        if word.type == "QUOTED":
            return _unquoted(word)
        if word in RESERVED or word[0].isupper():
            problem = "is a reserved word" if word in RESERVED else "starts with a capital"
            raise Error(f"`{word}` {problem}", self._span(word), f"as a name, quote it: '{word}'")
        return str(word)

    def atom(self, meta: Meta, name: str, *args: Term) -> Term:
        if args and name in (".", *CONNECTIVES, *OPERATORS) and (name, len(args)) != ("mod", 2):
            raise Error(f"`{name}` is an operator, so it cannot name a compound", self._span(meta))
        return Struct(name, args) if args else constant(name)

    def quoted(self, _: Meta, word: Token) -> Term:
        return constant(_unquoted(word))

    def number(self, _: Meta | None, digits: Token) -> int | float:
        if len(digits) > 400 or float(digits) > LARGEST:
            raise Error("this number has more than 75 digits", self._span(digits))
        return int(digits) if digits.isdigit() else number(float(digits))

    def variable(self, _: Meta | None, word: Token) -> Var:
        return Var(str(word), word.start_pos if word == "_" else None)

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
        return Literal(_computed(formula if holds else args_of(formula)[0], span), holds)

    def _whole_number(self, digits: Token) -> int:
        value = self.number(None, digits)
        if not isinstance(value, int):
            raise Error("expected a whole number", self._span(digits))
        return value

    # Logic

    def head(self, meta: Meta, prior: Term | None, term: Term) -> tuple[Atom, Term | None]:
        span = self._span(meta)
        if prior is not None and not variables(prior):
            prior = _probability(prior, span)
        return as_atom(term, span), prior

    def clause(self, meta: Meta, *parts: Any) -> list[Rule] | list[Utility]:
        *heads, body = parts
        span = self._span(meta)
        match heads, body:
            case [(Struct("utility", (atom, worth)), None)], None:
                return [Utility(_computed(atom, span), _number(worth, span), span)]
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
        return rules(None, None, body, self._span(meta))

    def abducible(self, meta: Meta, *parts: Any) -> list[Rule]:
        *heads, body = parts
        span = self._span(meta)
        return [
            rule
            for option, head in enumerate(heads)
            for rule in rules(as_atom(head, span), Chance(None, option), body, span)
        ]

    def asp(self, _: Meta, *tokens: Any) -> list[AspRule]:
        from abduce.logic.blocks import parse_block

        return parse_block(Span(self.source, tokens[0].end_pos, tokens[-1].start_pos))

    # Actions

    def type(
        self, meta: Meta, name: str, parents: tuple[str, ...] | None, members: tuple[Term, ...]
    ) -> list[Type]:
        span = self._span(meta)
        for variable in variables(*members or ()):
            hint = f"if `{variable.name}` is a name, quote it: '{variable.name}'"
            raise Error("a type's members cannot be variables", span.at(variable.name), hint)
        return [Type(name, parents or (), members or (), span)]

    def names(self, _: Meta, *names: Any) -> tuple[Any, ...]:
        return names

    members = names

    def typed(self, meta: Meta, word: Token, name: str) -> Var:
        self._typed.append(Typed(self.variable(None, word), name, self._span(meta)))
        return self._typed[-1].variable

    def _types(self, owner: Span) -> tuple[Typed, ...]:
        found, self._typed = tuple(self._typed), []
        if found and found[0].span.start < owner.start:
            hint = "in a rule, use a fact in the body"
            raise Error("only actions, tactics and phases have types", found[0].span, hint)
        return found

    def action(self, meta: Meta, head: Term, *items: Any) -> list[Action]:
        span = self._span(meta)
        requires = tuple(state for item in items if isinstance(item, list) for state in item)
        effects = tuple(item for item in items if isinstance(item, Effect))
        settings = _settings(items, "an action", "succeeds", "seen", "background")
        settings["types"] = self._types(span)
        return [Action(as_atom(head, span), span, requires, effects, **settings)]

    def requires(self, meta: Meta, formula: Term) -> list[Literal]:
        several = isinstance(formula, Struct) and formula.name == ","
        states = args_of(formula) if several else [formula]
        return [self.literal(state, self._span(meta)) for state in states]

    def effect(self, meta: Meta, chance: Term | None, state: Term) -> Effect:
        span = self._span(meta)
        return Effect(
            self.literal(state, span), _probability(1 if chance is None else chance, span), span
        )

    def _share(self, name: str, meta: Meta, value: Term) -> _Setting:
        return _Setting(name, _probability(value, self._span(meta)), self._span(meta))

    def succeeds(self, meta: Meta, value: Term) -> _Setting:
        return self._share("succeeds", meta, value)

    def seen(self, meta: Meta, value: Term) -> _Setting:
        return self._share("seen", meta, value)

    def background(self, meta: Meta, value: Term) -> _Setting:
        return self._share("background", meta, value)

    # Tactics

    def tactic(self, meta: Meta, head: Term, *items: Any) -> list[Definition]:
        return self._definition(meta, "tactic", head, *items)

    def phase(self, meta: Meta, head: Term, *items: Any) -> list[Definition]:
        return self._definition(meta, "phase", head, *items)

    def _definition(self, meta: Meta, kind: str, head: Term, *items: Any) -> list[Definition]:
        span = self._span(meta)
        extra = ("prior", "overlapping", "spans", "mirror") if kind == "tactic" else ()
        settings = _settings(items, f"a {kind}", "weight", "roles", *extra)
        body = _group(items, span, settings.pop("weight", 1.0))
        settings["types"] = self._types(span)
        return [Definition(kind, as_atom(head, span), body, span, **settings)]

    def prior(self, meta: Meta, value: Term) -> _Setting:
        return self._share("prior", meta, value)

    def weight(self, meta: Meta, value: Term) -> _Setting:
        span = self._span(meta)
        if (weight := _number(value, span)) <= 0:
            raise Error("a weight must be above 0", span)
        return _Setting("weight", weight, span)

    def roles(self, meta: Meta, *names: Token) -> _Setting:
        roles = dict.fromkeys(self.variable(None, name) for name in names)
        return _Setting("roles", tuple(roles), self._span(meta))

    def overlapping(self, meta: Meta) -> _Setting:
        return _Setting("overlapping", True, self._span(meta))

    def spans(self, meta: Meta, count: Token, unit: Token) -> _Setting:
        if unit not in ("episode", "episodes") or not (episodes := self._whole_number(count)):
            raise Error(
                "expected a number of episodes", self._span(meta), "as in `spans 2 episodes.`"
            )
        return _Setting("spans", episodes, self._span(meta))

    def mirror(self, meta: Meta, fields: tuple[str, ...], about: Term) -> _Setting:
        span = self._span(meta)
        return _Setting("mirror", Mirror(fields, _number(about, span)), span)

    def before(self, meta: Meta, *chain: tuple[str, ...]) -> _Before:
        return _Before(chain, self._span(meta))

    def where(self, meta: Meta, chance: Token | None, formula: Term) -> Condition:
        span = self._span(meta)
        value = BY_CHANCE if chance is None else probability(self.number(None, chance), span)
        if not value:
            raise Error("a condition's chance must be above 0", span.at(str(chance)))
        return Condition(formula, value, span)

    def group(self, meta: Meta, *items: Any) -> Group:
        return _group(items, self._span(meta), **_settings(items, "a group", "weight"))

    def either(self, _: Meta, *groups: Group) -> Either:
        return Either(groups)

    def any_order(self, meta: Meta, *items: Any) -> Group:
        group = self.group(meta, *(item for item in items if not isinstance(item, _Before)))
        places = {label: n for n, step in enumerate(group.steps) for label in step.labels}
        later: dict[int, set[int]] = {n: set() for n in range(len(group.steps))}
        for chain, span in (item for item in items if isinstance(item, _Before)):
            for label in (label for labels in chain for label in labels if label not in places):
                hint = suggest(label, places, "label a step, as in `wash: rinse(Cup).`")
                raise Error(
                    f"no step of this `any_order` has the label `{label}`", span.at(label), hint
                )
            for first, second in (pair for link in pairwise(chain) for pair in product(*link)):
                if places[first] in reachable([places[second]], later.__getitem__):
                    raise Error(f"`{first}` would have to come before itself", span.at(first))
                later[places[first]].add(places[second])
        return replace(group, before=tuple((a, b) for a in later for b in sorted(later[a])))

    def during(self, _: Meta, label: str) -> _During:
        return _During(label)

    def lasting(self, meta: Meta, amount: Token, unit: Token) -> _Lasting:
        return _Lasting(*self.window(meta, amount, unit, None))

    def window(self, meta: Meta, amount: Token, unit: Token, label: str | None) -> Window:
        if unit not in _SECONDS:
            raise Error(f"`{unit}` is not a unit of time", self._span(unit), "use ms, s, min or h")
        return Window(self.number(None, amount) * _SECONDS[unit], label, self._span(meta))

    def timed(self, meta: Meta, content: Content, *limits: Window | _During) -> Step:
        span = self._span(meta)
        if not isinstance(content, Group | Either):
            content = _computed(content, span)  # type: ignore[arg-type]
        windows = tuple(limit for limit in limits if type(limit) is Window)
        during = [limit.label for limit in limits if isinstance(limit, _During)]
        lasting = [limit for limit in limits if isinstance(limit, _Lasting)]
        for word, given in ("during", during), ("for", lasting):
            if len(given) > 1:
                raise Error(f"`{word}` is given twice", span.at(word), "keep one")
        return Step(
            content,
            span,
            windows=windows,
            during=next(iter(during), None),
            lasting=next(iter(lasting), None),
        )

    def failed(self, meta: Meta, step: Step) -> Step:
        return replace(step, success=False, span=self._span(meta))

    def attempt(self, meta: Meta, step: Step) -> Step:
        return replace(step, success=None, span=self._span(meta))

    def opponent(self, meta: Meta, step: Step) -> Step:
        return replace(step, opponent=not step.opponent, span=self._span(meta))

    def without(self, meta: Meta, step: Step) -> Step:
        absent = Without(replace(step, lasting=None), step.lasting and step.lasting.seconds)
        return Step(absent, self._span(meta))

    def labelled(self, meta: Meta, label: str, step: Step) -> Step:
        return replace(step, labels=(label, *step.labels), span=self._span(meta))

    def next(self, meta: Meta, step: Step) -> Step:
        return replace(step, next=True, span=self._span(meta))

    def optional(self, meta: Meta, step: Step) -> Step:
        return Step(Repeat(step, 0, 1, optional=True), self._span(meta))

    def repeat(self, meta: Meta, first: Token, last: Token | None, step: Step) -> Step:
        least, most = self._whole_number(first), self._whole_number(last) if last else None
        if most is not None and not least <= most > 0:
            raise Error(f"nothing can repeat {least}..{most} times", self._span(first))
        if max(least, most or 0) > MOST_ROUNDS:
            hint = "for any number of rounds, leave the upper bound out: `repeat 1.. STEP`"
            raise Error(f"a repeat counts to {MOST_ROUNDS:,} at most", self._span(first), hint)
        return Step(Repeat(step, least, most), self._span(meta))

    def repeat_exactly(self, meta: Meta, rounds: Token, step: Step) -> Step:
        return self.repeat(meta, rounds, rounds, step)

    def define(self, meta: Meta, head: Term, formula: Term) -> list[Define]:
        return [Define(as_atom(head, self._span(meta)), formula, self._span(meta))]

    # Blocks

    def block(self, meta: Meta, kind: str, head: Term, entries: tuple[Entry, ...]) -> list[Block]:
        return [Block(str(kind), as_atom(head, self._span(meta)), entries, self._span(meta))]

    entries, key = names, comparator

    def entry(self, meta: Meta, key: str, *parts: Any) -> Entry:
        return Entry(key, parts[:-1], parts[-1], self._span(meta))

    def value(self, meta: Meta, *parts: Any) -> Value:
        span = self._span(meta)
        if len(parts) == 1:
            return Value(None, None, parts[0], span)
        chance, denied, atom, amount = parts
        chance = chance and probability(self.number(None, chance), span)
        return Value(chance, Literal(_computed(atom, span), not denied), amount, span)

    def amount(self, _: Meta, *tokens: Token) -> float:
        return float(self.number(None, tokens[-1])) * (-1 if len(tokens) > 1 else 1)


def _unquoted(word: str) -> str:
    return re.sub(rf"\\([\\'\"])|{word[0]}({word[0]})", r"\1\2", word[1:-1])


def _computed(term: Term, span: Span) -> Atom:
    """An atom outside a rule, where there is no grounder to work out a sum."""
    atom = as_atom(term, span)
    if isinstance(atom, str):
        return atom
    for arg in filter(is_arithmetic, atom.args):
        if variables(arg):
            hint = "only a rule or a `where` can calculate with variables"
            raise Error(f"`{text(arg)}` cannot be worked out here", span, hint)
    return Struct(atom.name, tuple(compute(arg, span) for arg in atom.args))


def _number(term: Term, span: Span) -> float:
    value = compute(term, span, True)
    if not isinstance(value, int | float):
        raise Error(f"expected a number, not `{text(value)}`", span.at(text(value)))
    return float(value)


def _probability(term: Term, span: Span) -> float:
    return probability(compute(term, span, True), span)


def _settings(items: tuple[Any, ...], owner: str, *allowed: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, value, span in (item for item in items if isinstance(item, _Setting)):
        if name not in allowed:
            raise Error(f"{owner} has no `{name}`", span, "move it to the top level of a tactic")
        if name in settings:
            raise Error(f"`{name}` is given twice", span, "keep one")
        settings[name] = value
    return settings


def _group(items: tuple[Any, ...], span: Span, weight: float = 1.0) -> Group:
    for _, place in (item for item in items if isinstance(item, _Before)):
        raise Error("`before` belongs inside `any_order`", place, "other steps come as written")
    steps = tuple(item for item in items if isinstance(item, Step))
    conditions = tuple(item for item in items if isinstance(item, Condition))
    effects = tuple(item for item in items if isinstance(item, Effect))
    return Group(steps, span, conditions, effects, weight)
