"""`adjust` blocks: numbers that overlay those of a knowledge base. See docs/learning.md."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from abduce.errors import Error, Span, plural, suggest
from abduce.language.syntax import (
    Action,
    Block,
    Definition,
    Effect,
    Either,
    Entry,
    Group,
    Library,
    Repeat,
    Step,
    Without,
    parts,
)
from abduce.terms import text

RATES = ("succeeds", "seen", "background")
KEYS = (*RATES, "prior", "weights", "either", "stray", "effect", "utility")
_FORMS = {
    "weights": "weights 3, 1.",
    "either": "either 3, 1.",
    "stray": "stray 0.3 when CONDITION.",
    "effect": "effect 0.6::STATE.",
}
_REFIT = "if the knowledge base has changed, fit it again"

Place: TypeAlias = tuple[str, Span]  # of one number: its key, and the statement that it belongs to
Numbers: TypeAlias = Mapping[Place, float]


class Setting(NamedTuple):
    """What one entry of an `adjust` block can set."""

    owner: str
    key: str
    subject: str  # the state of an effect, or the formula of a condition
    spans: tuple[Span, ...]

    @property
    def places(self) -> list[Place]:
        return [(self.key, span) for span in self.spans]


def settings(library: Library) -> Iterator[Setting]:
    """In written order, which tells apart those of one owner that look alike."""
    for name, action in library.actions.items():
        yield from (Setting(name, key, "", (action.span,)) for key in RATES)
        stated = (effect for effect in action.effects if effect.span != action.span)
        yield from (Setting(name, "effect", str(e.state), (e.span,)) for e in stated)
    for name, ways in library.definitions.items():
        if ways[0].kind == "tactic":
            yield Setting(name, "prior", "", (ways[0].span,))
        if len(ways) > 1:
            yield Setting(name, "weights", "", tuple(way.span for way in ways))
        inside = [part for way in ways for part in parts(way.body)]
        for part in inside:
            if isinstance(part, Step) and isinstance(part.content, Either):
                yield Setting(name, "either", "", tuple(g.span for g in part.content.groups))
        groups = [part for part in inside if isinstance(part, Group)]
        for formula, _, span in sorted((c for g in groups for c in g.conditions), key=_written):
            yield Setting(name, "stray", text(formula), (span,))
        for state, _, span in sorted((e for g in groups for e in g.effects), key=_written):
            yield Setting(name, "effect", str(state), (span,))
    paying: dict[str, list[Span]] = {}
    for atom, _, span in library.program.utilities:
        paying.setdefault(text(atom), []).append(span)
    yield from (Setting(state, "utility", "", tuple(spans)) for state, spans in paying.items())


def _written(statement: tuple[object, float, Span]) -> tuple[str, int]:
    return statement[2].source.name, statement[2].start


def adjust(library: Library) -> None:
    """Apply the library's `adjust` blocks, and take them out of it. The last one counts."""
    blocks = [block for block in library.blocks if block.kind == "adjust"]
    if not blocks:
        return
    owned: dict[str, list[Setting]] = {}
    for setting in settings(library):
        owned.setdefault(setting.owner, []).append(setting)
    numbers: dict[Place, float] = {}
    for block in blocks:
        name = block.head if isinstance(block.head, str) else text(block.head)
        if name not in owned and (name := text(block.head)) not in owned:
            message = f"`{name}` is not an action, a tactic, a phase or a state with a utility"
            raise Error(message, block.span.at(name), suggest(name, owned, _REFIT))
        numbers.update(_numbers(block, owned[name]))
    vars(library).update(vars(overlaid(library, numbers)))
    library.blocks = [block for block in library.blocks if block.kind != "adjust"]


def _numbers(block: Block, owned: list[Setting]) -> Iterator[tuple[Place, float]]:
    read = [(entry, *_read(entry)) for entry in block.entries]
    given, used = Counter((e.key, subject) for e, subject, _ in read), Counter[tuple[str, str]]()
    name = owned[0].owner
    for entry, subject, values in read:
        key, kind = entry.key, (entry.key, subject)
        alike = [setting for setting in owned if (setting.key, setting.subject) == kind]
        what = {"stray": f"where {subject}", "effect": f"effect {subject}"}.get(key, key)
        if not alike:
            raise Error(f"`{name}` has no `{what}` to adjust", entry.span, _REFIT)
        if given[kind] != len(alike):
            counts = f"{plural(len(alike), 'time')}, and this block {given[kind]}"
            hint = f"give one entry for each, in written order; {_REFIT}"
            raise Error(f"`{name}` has `{what}` {counts}", entry.span, hint)
        places = alike[used[kind]].places
        used[kind] += 1
        values *= len(places) if key == "utility" else 1
        if len(values) != len(places):
            counts = f"{len(places)} alternatives here, not {len(values)}"
            raise Error(f"`{name}` has {counts}", entry.span, _REFIT)
        yield from zip(places, values, strict=True)


def _read(entry: Entry) -> tuple[str, list[float]]:
    """Its subject and its numbers."""
    key, values, when, span = entry
    if key not in KEYS:
        hint = suggest(key, KEYS, f"the keys are {', '.join(KEYS)}")
        raise Error(f"`adjust` has no key `{key}`", span.at(key), hint)
    counted = len(values) == 1 or (bool(values) and key in ("weights", "either"))
    if key == "effect":
        shaped = all(value.state and value.amount is None for value in values)
    else:
        shaped = not any(value.state for value in values)
    if not (counted and shaped and (when is None) == (key != "stray")):
        raise Error(f"expected `{_FORMS.get(key, f'{key} 0.5.')}`", span)
    if key == "effect":
        return str(values[0].state), [1.0 if values[0].chance is None else values[0].chance]
    for _, _, amount, place in values:
        assert amount is not None
        if key in ("weights", "either", "stray") and amount <= 0:
            raise Error(f"a number after `{key}` must be above 0", place)
        if key in (*RATES, "prior", "stray") and not 0 <= amount <= 1:
            raise Error(f"the probability {amount:g} is outside 0..1", place)
    return "" if when is None else text(when), [value.amount or 0.0 for value in values]


def overlaid(library: Library, numbers: Numbers) -> Library:
    """A copy with these numbers in their places."""

    def effects(old: tuple[Effect, ...]) -> tuple[Effect, ...]:
        return tuple(e._replace(probability=numbers.get(("effect", e.span), e[1])) for e in old)

    def action(old: Action) -> Action:
        rates = {key: numbers[key, old.span] for key in RATES if (key, old.span) in numbers}
        return replace(old, effects=effects(old.effects), **rates)  # type: ignore[arg-type]

    def definition(old: Definition, first: Definition) -> Definition:
        prior = numbers.get(("prior", first.span), old.prior)
        return replace(old, prior=prior, body=group(old.body, "weights"))

    def group(old: Group, key: str = "either") -> Group:
        conditions = (
            c._replace(chance=numbers.get(("stray", c.span), c.chance)) for c in old.conditions
        )
        return replace(
            old,
            steps=tuple(map(step, old.steps)),
            conditions=tuple(conditions),
            effects=effects(old.effects),
            weight=numbers.get((key, old.span), old.weight),
        )

    def step(old: Step) -> Step:
        match content := old.content:
            case Group():
                return replace(old, content=group(content))
            case Either(groups):
                return replace(old, content=Either(tuple(map(group, groups))))
            case Repeat() | Without():
                return replace(old, content=replace(content, step=step(content.step)))
        return old

    program = library.program
    utilities = [
        u._replace(value=numbers.get(("utility", u.span), u[1])) for u in program.utilities
    ]
    return replace(
        library,
        program=replace(program, utilities=utilities),
        actions={name: action(old) for name, old in library.actions.items()},
        definitions={
            name: [definition(way, ways[0]) for way in ways]
            for name, ways in library.definitions.items()
        },
    )
