"""Warnings about what is said twice: redundant rules, and tactics that cannot be told apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from abduce.authoring.problems import Problem
from abduce.language.formulas import conjuncts
from abduce.language.syntax import Definition, Either, Group, Library, Repeat, Step, Without, parts
from abduce.logic.primes import primes
from abduce.logic.rules import Rule
from abduce.logic.theory import FALSE, Clause
from abduce.terms import Struct, Term, Var, args_of, name_of, rename, renamed, text, variables

MOST_RULES = 20_000  # More are generated, and not for an author to prune.


def warnings(library: Library) -> Iterator[Problem]:
    if len(library.program.rules) <= MOST_RULES:
        yield from _rules(library.program.rules)
    yield from _twins(library)


def _clause(rule: Rule) -> Clause:
    """Its variables stand as constants: what follows for some strangers follows for anybody."""
    heads = [] if rule.head is None else [rule.head]
    body: list[Term] = [*rule.body, *rule.tests, *(Struct("not", (a,)) for a in rule.negated)]
    if not rule.ground:
        names = {v: Var(f"V{n}") for n, v in enumerate(variables(*heads, *body))}
        symbols = [text(rename(term, names)) for term in (*heads, *body)]
    else:
        symbols = [text(term) for term in (*heads, *body)]
    return Clause(symbols.pop(0) if heads else FALSE, tuple(symbols), rule.span)


def _rules(rules: list[Rule]) -> Iterator[Problem]:
    """A redundant rule shrinks to the same prime as another. Facts may change, so none counts."""
    certain = [rule for rule in rules if not (rule.chance or rule.counts)]
    clauses = [clause for clause in map(_clause, certain) if clause.body]
    # Of the clauses with one prime, the last keeps it: let that be the shortest, then the earliest.
    ordered = sorted(clauses, key=lambda clause: len(clause.body))[::-1]
    kept = primes(ordered)
    heads = {(prime.span, prime.head) for prime in kept}
    sound = {clause.span for clause in clauses if (clause.span, clause.head) in heads}
    sound.update(
        rule.span for rule in rules if rule.counts or not (rule.body or rule.tests or rule.negated)
    )
    by_head: dict[str, list[Clause]] = defaultdict(list)
    for prime in kept:
        by_head[prime.head].append(prime)
    for head, body, span in clauses:
        if span is None or span in sound:
            continue
        sound.add(span)
        within = (p for p in (*by_head[head], *by_head[FALSE]) if set(p.body) <= set(body))
        cause = next(within, None)
        if head in body:
            yield Problem("redundant", "this rule needs its own conclusion", span, "remove it")
        elif cause and cause.head != head:
            hint = f"see {cause.span.place}" if cause.span and cause.span != span else None
            message = "this rule never applies: its body breaks a constraint"
            yield Problem("redundant", message, span, hint)
        else:
            other = cause and cause.span
            hint = f"`{other.text}` at {other.place} says as much" if other else None
            yield Problem("redundant", "this rule adds nothing", span, hint)


def _twins(library: Library) -> Iterator[Problem]:
    first: dict[Hashable, tuple[Definition, Hashable]] = {}
    for name, ways in library.definitions.items():
        for way in ways:
            # Phases of different names may well be alike; the ways of one should not.
            owner = None if way.kind == "tactic" else name
            likeness = _Likeness(library, way)
            other, meaning = first.setdefault((owner, likeness.key), (way, likeness.meaning))
            if other is way:
                continue
            place = way.span.at(name)
            if name_of(other.head) != name:
                message = f"`{name}` cannot be told apart from `{name_of(other.head)}`"
                hint = f"{other.span.place} has the same steps and conditions, so they share belief"
                yield Problem("indistinct", message, place, hint)
            elif meaning == likeness.meaning:
                hint = f"the first is at {other.span.place}"
                yield Problem(
                    "redundant", f"`{name}` is defined twice in the same way", place, hint
                )


class _Likeness:
    """All that events can show of a definition, whatever its variables and labels are called."""

    def __init__(self, library: Library, definition: Definition) -> None:
        self._library = library
        self._names: dict[Var, Term] = {}
        self._place = 0
        self._labels: dict[str | None, int] = {}
        steps = [part for part in parts(definition.body) if isinstance(part, Step)]
        self._labelled = {label for step in steps for label in step.labels}
        body = self._group(definition.body)
        types = frozenset((self._term(t.variable), t.type) for t in definition.types)
        roles = frozenset(map(self._term, definition.roles))
        self.key = body, roles, types, definition.spans, definition.mirror
        effects = [(self._term(e.state.atom), e.state.holds) for e in definition.body.effects]
        self.meaning = self._term(definition.head), tuple(effects)  # what events cannot show

    def _term(self, term: Term) -> Hashable:
        if isinstance(term, Var):
            return self._names.setdefault(term, Var("V", len(self._names)))
        if isinstance(term, Struct):
            return term.name, *map(self._term, term.args)
        return (
            ("label", self._labels.get(term))
            if isinstance(term, str) and term in self._labelled
            else term
        )

    def _group(self, group: Group) -> Hashable:
        steps = tuple(
            self._step(step) for written in group.steps for step in self._inlined(written)
        )
        tests = (part for condition in group.conditions for part in conjuncts(condition.formula))
        return steps, frozenset(map(self._term, tests)), group.before

    def _inlined(self, step: Step) -> tuple[Step, ...]:
        """A phase that only names a run of actions is that run."""
        call = step.content
        if isinstance(call, str | Struct) and step == Step(call, step.span):
            match self._library.definitions.get(name_of(call)):
                case [way] if not (way.roles or way.types or way.body.conditions):
                    atoms = [
                        s.content
                        for s in way.body.steps
                        if isinstance(s.content, str | Struct) and not s.labels
                    ]
                    if len(atoms) == len(way.body.steps):
                        names: dict[Var, Term] = {
                            v: Var(v.name, step.span.start) for v in variables(*atoms)
                        }
                        names |= {
                            p: a
                            for p, a in zip(args_of(way.head), args_of(call), strict=False)
                            if isinstance(p, Var)
                        }
                        return tuple(
                            replace(s, content=renamed(a, names))
                            for s, a in zip(way.body.steps, atoms, strict=True)
                        )
        return (step,)

    def _step(self, step: Step) -> Hashable:
        self._place += 1
        self._labels.update(dict.fromkeys(step.labels, self._place))
        inner: Hashable
        match step.content:
            case Group() as group:
                inner = self._group(group)
            case Either(groups):
                inner = frozenset(map(self._group, groups))
            case Repeat(repeated, least, most, optional):
                inner = self._step(repeated), least, most, optional
            case Without(absent, seconds):
                inner = self._step(absent), seconds
            case atom:
                inner = atom if isinstance(atom, str) else self._term(atom)
        windows = frozenset((w.seconds, self._labels.get(w.label)) for w in step.windows)
        during = step.during and self._labels.get(step.during, -1)
        return inner, windows, step.next, step.success, step.opponent, during
