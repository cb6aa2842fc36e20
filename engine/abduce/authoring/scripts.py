"""What a `test` block says: things that happen, and claims about them."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from lark import Token, v_args
from lark.tree import Meta

from abduce.errors import Error, Span, plural, suggest
from abduce.language.formulas import Formulas, as_probability, computed, conjuncts, unquoted
from abduce.logic.arithmetic import compute
from abduce.logic.rules import Literal
from abduce.terms import COMPARISONS, Atom, Struct, Term, Var, plain, text, variables

MEASURES = ("belief", "count", "eu", "probability")
KINDS = ("advice", "best", "next", "started", *MEASURES)
_MARKS: dict[str, dict[str, Any]] = {
    "failed": {"success": False},
    "doing": {"status": "doing"},
    "opponent": {"team": "them"},
}


class Happening(NamedTuple):
    """An action, a state, or without either, the clock moving."""

    what: Literal | None
    fields: dict[str, Any]
    span: Span


class Reply(NamedTuple):
    """What a person says in a dialog."""

    text: str
    confidence: float
    span: Span


class Bound(NamedTuple):
    relation: str
    value: float
    slack: float  # half a unit in the last place written


class Claim(NamedTuple):
    kind: str | None
    goal: tuple[Atom, ...]
    holds: bool
    bound: Bound | None
    because: tuple[Term, ...] | None
    span: Span


class Script(NamedTuple):
    name: str
    lines: tuple[Happening | Reply | Claim, ...]
    span: Span

    @property
    def happenings(self) -> Iterator[Happening]:
        return (line for line in self.lines if isinstance(line, Happening))

    @property
    def claims(self) -> Iterator[Claim]:
        return (line for line in self.lines if isinstance(line, Claim))


@v_args(meta=True, inline=True)
class ScriptBuilder(Formulas):
    """Lines are built in the order written, so a `fields` holds for those below it."""

    _columns: tuple[str, ...] = ()
    _defaults: tuple[tuple[str, Any], ...] = ()

    def test(self, meta: Meta, name: str, *lines: list[Happening | Reply | Claim]) -> Script:
        span = self.span(meta)
        name = unquoted(name) if isinstance(name, Token) else name
        script = Script(name, tuple(line for some in lines for line in some), span)
        for typed in self._typed:
            raise Error("only actions, tactics and phases have types", typed.span)
        if not any(script.claims):
            raise Error("this test expects nothing", span.at("test"), "add an `expect` line")
        return script

    def cells(self, meta: Meta, *cells: Term) -> tuple[list[Term], dict[str, Any]]:
        """Those that stand alone, and those with a name."""
        alone, named = [], {}
        for cell in cells:
            match cell:
                case Struct("=", (str(name), value)):
                    named[name] = _value(value, self.span(meta))
                case Struct(relation) if relation in COMPARISONS:
                    raise Error("expected a field and its value", self.span(meta), "as in `x = 60`")
                case _:
                    alone.append(cell)
        return alone, named

    def fields(self, meta: Meta, cells: tuple[list[Term], dict[str, Any]]) -> list[Happening]:
        columns, defaults = cells
        for column in columns:
            if not isinstance(column, str):
                message = f"expected the name of a field, not `{text(column)}`"
                raise Error(message, self.span(meta).at(text(column)))
        self._columns = tuple(map(str, columns)) or self._columns
        self._defaults += tuple(defaults.items())
        return []

    def event(self, meta: Meta, denied: Token | None, *parts: Any) -> Happening:
        *marks, atom = parts
        span = self.span(meta)
        fields: dict[str, Any] = {}
        for mark in marks:
            if mark not in _MARKS:
                hint = suggest(mark, _MARKS, "is a `,` or a full stop missing after it?")
                raise Error(f"`{mark}` cannot stand before an event", span.at(mark), hint)
            fields |= _MARKS[mark]
        return Happening(Literal(_ground(computed(atom, span), span), not denied), fields, span)

    def events(self, meta: Meta, *parts: Any) -> list[Happening]:
        *events, cells = parts
        span = self.span(meta)
        alone, named = cells or ([], {})
        if len(alone) > len(self._columns):
            message = f"{plural(len(alone), 'value')} for {plural(len(self._columns), 'field')}"
            hint = "name them above, as in `fields x, y.`, or write `with x = 60, y = 20`"
            raise Error(f"this gives {message}", span.at("with"), hint)
        own = {name: _value(v, span) for name, v in zip(self._columns, alone, strict=False)}
        return [e._replace(fields=dict(self._defaults) | e.fields | own | named) for e in events]

    def given(self, _: Meta, events: list[Happening]) -> list[Happening]:
        return events

    def said(self, meta: Meta, chance: Token | None, words: Token) -> list[Reply]:
        span = self.span(meta)
        confidence = as_probability(self.number(None, chance) if chance else 1, span)
        return [Reply(unquoted(words), confidence, span)]

    def moment(
        self, meta: Meta, amount: Token, unit: Token | None, events: list[Happening] | None
    ) -> list[Happening]:
        time = {"time": self._seconds(amount, unit)}
        events = events or [Happening(None, {}, self.span(meta))]
        return [event._replace(fields=event.fields | time) for event in events]

    def figure(self, _: Meta, *tokens: Token) -> tuple[float, float]:
        value = self.number(None, tokens[-1]) * (-1 if len(tokens) > 1 else 1)
        places = min(0, int(Decimal(tokens[-1]).as_tuple().exponent))
        return value, (0.5 * 10.0**places if places else 0) + 1e-9

    def claim(
        self,
        meta: Meta,
        denied: Token | None,
        kind: str | None,
        atom: Term,
        relation: str | None,
        figure: tuple[float, float] | None,
    ) -> Claim:
        span = self.span(meta)
        if kind and kind not in KINDS:
            hint = suggest(kind, KINDS, f"before an atom can stand {', '.join(KINDS)}")
            raise Error(f"a test cannot expect `{kind}`", span.at(kind), hint)
        if (kind in MEASURES) != (relation in COMPARISONS):
            hint = "as in `expect probability wet = 0.52.` or `expect belief one_two > 0.8.`"
            raise Error(f"a figure goes with {', '.join(MEASURES)}, and only those", span, hint)
        bound = Bound(relation, *figure) if relation and figure else None
        return Claim(kind, (computed(atom, span),), not denied, bound, None, span)

    def expect(self, meta: Meta, *parts: Any) -> list[Claim]:
        *claims, reasons = parts
        span, first = self.span(meta), claims[0]
        if reasons is None:
            if best := next((claim for claim in claims if claim.kind == "best"), None):
                raise Error(
                    "`best` needs a `because`", best.span, "`expect best wet because rain.`"
                )
            return claims
        if first.kind not in (None, "best") or any(c.kind or not c.holds for c in claims[1:]):
            raise Error("`because` follows the atoms of one goal", span.at("because"))
        because = tuple(reason for reason in conjuncts(reasons) if reason != "true")
        return [first._replace(goal=tuple(c.goal[0] for c in claims), because=because, span=span)]


def _ground(atom: Atom, span: Span) -> Atom:
    for variable in variables(atom):
        if variable.name != "_":
            hint = f"start it with a small letter, or quote it: '{variable.name}'"
            raise Error(f"`{variable.name}` is a variable", span.at(variable.name), hint)
    return atom


def _value(term: Term, span: Span) -> Any:
    """As a file of events would have it."""
    _ground(Struct("value", (term,)), span)
    if isinstance(term, Var):
        return None
    value = compute(term, span)
    if isinstance(value, int | float):
        return value
    return {"true": True, "false": False}.get(plain(value), plain(value))
