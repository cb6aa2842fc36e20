"""From Lark's tree to statements. Each method is named after a rule of grammar/tac.lark."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise, product
from typing import Any, NamedTuple, TypeAlias

from lark import Token, v_args
from lark.tree import Meta

from abduce.errors import Error, Span, suggest
from abduce.language.clauses import as_atom, plain_rules
from abduce.language.formulas import Formulas, as_number, as_probability, computed, conjuncts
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
    Example,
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
from abduce.logic.rules import AspRule, Literal, Rule, Utility, probability
from abduce.logic.theory import reachable
from abduce.terms import (
    Term,
    variables,
)

Statement: TypeAlias = (
    Use | Rule | AspRule | Utility | Type | Action | Definition | Define | Block | Example
)

BY_CHANCE = 0.1  # how often a `where` holds for stray events, unless it says
MOST_ROUNDS = 1000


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
class Builder(Formulas):
    def start(self, _: Meta, *parts: Any) -> list[Statement]:
        self._types(Span(self.source, len(self.source.text), len(self.source.text)))
        statements: list[Statement] = []
        for part in parts:
            if not isinstance(part, Token):
                statements += part
            elif part.type == "TEST":
                statements.append(Example(self.span(part)))
            else:
                statements += plain_rules(*self.span(part))
        return statements

    def use(self, meta: Meta, first: str, *modules: Token) -> list[Use]:
        if isinstance(first, Token):
            return [Use(first[1:-1], False, self.span(first))]
        return [Use("".join([first, *modules]), True, self.span(meta))]

    # Actions

    def type(
        self, meta: Meta, name: str, parents: tuple[str, ...] | None, members: tuple[Term, ...]
    ) -> list[Type]:
        span = self.span(meta)
        for variable in variables(*members or ()):
            hint = f"if `{variable.name}` is a name, quote it: '{variable.name}'"
            raise Error("a type's members cannot be variables", span.at(variable.name), hint)
        return [Type(name, parents or (), members or (), span)]

    def names(self, _: Meta, *names: Any) -> tuple[Any, ...]:
        return names

    members = names

    def _types(self, owner: Span) -> tuple[Typed, ...]:
        found, self._typed = tuple(self._typed), []
        if found and found[0].span.start < owner.start:
            hint = "in a rule, use a fact in the body"
            raise Error("only actions, tactics and phases have types", found[0].span, hint)
        return found

    def action(self, meta: Meta, head: Term, *items: Any) -> list[Action]:
        span = self.span(meta)
        requires = tuple(state for item in items if isinstance(item, list) for state in item)
        effects = tuple(item for item in items if isinstance(item, Effect))
        settings = _settings(items, "an action", "succeeds", "seen", "background")
        settings["types"] = self._types(span)
        return [Action(as_atom(head, span), span, requires, effects, **settings)]

    def requires(self, meta: Meta, formula: Term) -> list[Literal]:
        return [self.literal(state, self.span(meta)) for state in conjuncts(formula)]

    def effect(self, meta: Meta, chance: Term | None, state: Term) -> Effect:
        span = self.span(meta)
        return Effect(
            self.literal(state, span), as_probability(1 if chance is None else chance, span), span
        )

    def _share(self, name: str, meta: Meta, value: Term) -> _Setting:
        return _Setting(name, as_probability(value, self.span(meta)), self.span(meta))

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
        span = self.span(meta)
        extra = ("prior", "overlapping", "spans", "mirror") if kind == "tactic" else ()
        settings = _settings(items, f"a {kind}", "weight", "roles", *extra)
        body = _group(items, span, settings.pop("weight", 1.0))
        settings["types"] = self._types(span)
        return [Definition(kind, as_atom(head, span), body, span, **settings)]

    def prior(self, meta: Meta, value: Term) -> _Setting:
        return self._share("prior", meta, value)

    def weight(self, meta: Meta, value: Term) -> _Setting:
        span = self.span(meta)
        if (weight := as_number(value, span)) <= 0:
            raise Error("a weight must be above 0", span)
        return _Setting("weight", weight, span)

    def roles(self, meta: Meta, *names: Token) -> _Setting:
        roles = dict.fromkeys(self.variable(None, name) for name in names)
        return _Setting("roles", tuple(roles), self.span(meta))

    def overlapping(self, meta: Meta) -> _Setting:
        return _Setting("overlapping", True, self.span(meta))

    def spans(self, meta: Meta, count: Token, unit: Token) -> _Setting:
        if unit not in ("episode", "episodes") or not (episodes := self._whole_number(count)):
            raise Error(
                "expected a number of episodes", self.span(meta), "as in `spans 2 episodes.`"
            )
        return _Setting("spans", episodes, self.span(meta))

    def mirror(self, meta: Meta, fields: tuple[str, ...], about: Term) -> _Setting:
        span = self.span(meta)
        return _Setting("mirror", Mirror(fields, as_number(about, span)), span)

    def before(self, meta: Meta, *chain: tuple[str, ...]) -> _Before:
        return _Before(chain, self.span(meta))

    def where(self, meta: Meta, chance: Token | None, formula: Term) -> Condition:
        span = self.span(meta)
        value = BY_CHANCE if chance is None else probability(self.number(None, chance), span)
        if not value:
            raise Error("a condition's chance must be above 0", span.at(str(chance)))
        return Condition(formula, value, span)

    def group(self, meta: Meta, *items: Any) -> Group:
        return _group(items, self.span(meta), **_settings(items, "a group", "weight"))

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
        return Window(self._seconds(amount, unit), label, self.span(meta))

    def timed(self, meta: Meta, content: Content, *limits: Window | _During) -> Step:
        span = self.span(meta)
        if not isinstance(content, Group | Either):
            content = computed(content, span)  # type: ignore[arg-type]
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
        return replace(step, success=False, span=self.span(meta))

    def attempt(self, meta: Meta, step: Step) -> Step:
        return replace(step, success=None, span=self.span(meta))

    def opponent(self, meta: Meta, step: Step) -> Step:
        return replace(step, opponent=not step.opponent, span=self.span(meta))

    def without(self, meta: Meta, step: Step) -> Step:
        absent = Without(replace(step, lasting=None), step.lasting and step.lasting.seconds)
        return Step(absent, self.span(meta))

    def labelled(self, meta: Meta, label: str, step: Step) -> Step:
        return replace(step, labels=(label, *step.labels), span=self.span(meta))

    def next(self, meta: Meta, step: Step) -> Step:
        return replace(step, next=True, span=self.span(meta))

    def optional(self, meta: Meta, step: Step) -> Step:
        return Step(Repeat(step, 0, 1, optional=True), self.span(meta))

    def repeat(self, meta: Meta, first: Token, last: Token | None, step: Step) -> Step:
        least, most = self._whole_number(first), self._whole_number(last) if last else None
        if most is not None and not least <= most > 0:
            raise Error(f"nothing can repeat {least}..{most} times", self.span(first))
        if max(least, most or 0) > MOST_ROUNDS:
            hint = "for any number of rounds, leave the upper bound out: `repeat 1.. STEP`"
            raise Error(f"a repeat counts to {MOST_ROUNDS:,} at most", self.span(first), hint)
        return Step(Repeat(step, least, most), self.span(meta))

    def repeat_exactly(self, meta: Meta, rounds: Token, step: Step) -> Step:
        return self.repeat(meta, rounds, rounds, step)

    def define(self, meta: Meta, head: Term, formula: Term) -> list[Define]:
        return [Define(as_atom(head, self.span(meta)), formula, self.span(meta))]

    # Blocks

    def block(self, meta: Meta, kind: str, head: Term, entries: tuple[Entry, ...]) -> list[Block]:
        return [Block(str(kind), as_atom(head, self.span(meta)), entries, self.span(meta))]

    entries = names

    def key(self, _: Meta, word: Token) -> str:
        return str(word)

    def entry(self, meta: Meta, key: str, *parts: Any) -> Entry:
        return Entry(key, parts[:-1], parts[-1], self.span(meta))

    def value(self, meta: Meta, *parts: Any) -> Value:
        span = self.span(meta)
        if len(parts) == 1:
            return Value(None, None, parts[0], span)
        chance, denied, atom, amount = parts
        chance = chance and probability(self.number(None, chance), span)
        return Value(chance, Literal(computed(atom, span), not denied), amount, span)

    def amount(self, _: Meta, *tokens: Token) -> float:
        return float(self.number(None, tokens[-1])) * (-1 if len(tokens) > 1 else 1)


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
