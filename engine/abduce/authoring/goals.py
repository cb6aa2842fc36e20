"""Why a goal has no explanation: what is missing, or what rules each candidate out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from abduce.errors import Conflict, Error, Span, plural
from abduce.knowledge_base import Atoms, KnowledgeBase
from abduce.language.parser import parse_literal
from abduce.logic.arithmetic import choices, compare, is_arithmetic
from abduce.logic.budget import Budget, Meter
from abduce.logic.question import Question
from abduce.logic.reasoner import Query, solver_for
from abduce.logic.rules import Program, Rule
from abduce.logic.theory import FALSE, Theory, closure
from abduce.terms import (
    Atom,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    instance,
    matches,
    name_of,
    renamed,
    signature,
    substitute,
    text,
    unify,
    variables,
)

MOST_SHOWN = 3  # candidates, rules for one atom, or other instances
MOST_BINDINGS = 10_000
DEEPEST = 12


class Reason(NamedTuple):
    message: str
    span: Span | None = None
    reasons: tuple[Reason, ...] = ()


def why_not(
    kb: KnowledgeBase,
    goal: Atoms,
    observed: Atoms = (),
    budget: Budget = Budget(),  # noqa: B008
) -> list[Reason]:
    """Empty if the goal has an explanation."""
    goals, evidence = (
        [atoms] if isinstance(atoms, str) else list(atoms) for atoms in (goal, observed)
    )
    found = kb.explain(goals, evidence, top=1, rank="probability", budget=budget)
    if found:
        return []
    found.whole("explanations")
    atoms = tuple(parse_literal(atom, "goal").atom for atom in goals)
    if name_of(atoms[0]) in kb.library.definitions:
        raise Error(f"`{name_of(atoms[0])}` is a tactic", hint="its near misses need events")
    query = Query(atoms, frozenset(parse_literal(atom, "observed") for atom in evidence))
    question = kb.reasoner.question(query, meter := Meter(budget))
    gaps = _Gaps(kb.library.program, question, meter)
    missing = gaps.reasons([atom for atom in atoms if not gaps.can_hold(atom)])
    return missing or list(_ruled_out(kb.library.program, question, meter))


def _ruled_out(program: Program, question: Question, meter: Meter) -> Iterator[Reason]:
    """The likeliest explanations that there would be without constraints, and what stops each."""
    theory = question.theory
    rules = [clause for clause in theory.clauses if clause.head != FALSE]
    free = replace(
        question, theory=Theory(rules, theory.assumptions, [], theory.atoms), forbidden=()
    )
    answers, _ = solver_for(free, (), "generator", meter)(MOST_SHOWN + 1)
    for _, names in answers[:MOST_SHOWN]:
        held = (*question.observed, *(question.symbols[name] for name in names))
        yield Reason(
            f"it would follow from {', '.join(sorted(names))}",
            None,
            (_obstacle(program, question, held, meter),),
        )
    if len(answers) > MOST_SHOWN:
        yield Reason("less likely candidates are ruled out too")


def _obstacle(program: Program, question: Question, held: tuple[str, ...], meter: Meter) -> Reason:
    known = closure(question.theory.clauses, held)
    for symbol in question.forbidden:
        if symbol in known:
            clause = known[symbol]
            return Reason(
                f"but then {symbol} holds, and it was observed not to", clause and clause.span
            )
    if broken := known.get(FALSE):
        named = [s + " (observed)" * (s in question.observed) for s in broken.body if s[0] != "#"]
        what = " and ".join(named) if len(named) == len(broken.body) else "these"
        return Reason(f"but {what} cannot hold{' together' * (len(broken.body) > 1)}", broken.span)
    place = None
    try:
        solver_for(replace(question, observed=held, held=held), program.asp, "generator", meter)
    except Conflict as conflict:
        place = conflict.span
    return Reason("but an `asp` block rules that out", place)


class _Gaps:
    """Follows the rules down from an atom that does not hold even if everything is assumed."""

    def __init__(self, program: Program, question: Question, meter: Meter) -> None:
        self._meter, theory = meter, question.theory
        atoms = {**theory.atoms, **question.named}
        possible = closure(theory.clauses, [*question.observed, *question.assumptions])
        self._possible: dict[Signature, dict[Atom, None]] = defaultdict(dict)
        for atom in (atoms[symbol] for symbol in possible if symbol in atoms):
            self._possible[signature(atom)][atom] = None
        self._rules: dict[Signature, list[Rule]] = defaultdict(list)
        for rule in program.rules:
            if rule.head is not None:
                self._rules[signature(rule.head)].append(rule)
        self._met: set[str] = set()

    def can_hold(self, atom: Atom) -> bool:
        return any(True for _ in self._instances(atom, {}))

    def _instances(self, atom: Atom, binding: dict[Var, Term]) -> Iterator[dict[Var, Term]]:
        self._meter.check()
        atom, known = instance(atom, binding), self._possible[signature(atom)]
        if variables(atom):
            yield from (more for other in known if unify(atom, other, more := dict(binding)))
        elif atom in known or any(_for_anyone(rule, atom) for rule in self._rules[signature(atom)]):
            yield binding

    def reasons(self, atoms: Sequence[Atom], depth: int = 0) -> list[Reason]:
        return [reason for atom in atoms for reason in self._reasons(atom, depth)]

    def _reasons(self, atom: Atom, depth: int) -> Iterator[Reason]:
        """One for each rule that could give it, the nearest first."""
        shown = text(atom)
        rules = [r for r in self._rules[signature(atom)] if r.head and matches(r.head, atom)]
        if not rules:
            known = self._possible[signature(atom)]
            near = nsmallest(MOST_SHOWN, known, lambda other: (-_shared(atom, other), text(other)))
            others = f"; there is {', '.join(map(text, near))}" + ", ..." * (len(known) > len(near))
            yield Reason(f"no fact, rule or prior gives {shown}" + others * bool(near))
        elif shown in self._met or depth == DEEPEST:
            yield Reason(f"{shown} does not follow" + ", as above" * (shown in self._met))
        else:
            self._met.add(shown)
            attempts = sorted(
                (self._attempt(rule, atom) for rule in rules), key=lambda a: len(a[1])
            )
            for rule, lacking, binding in attempts[:MOST_SHOWN]:
                below = tuple(self._failures(rule, lacking, binding, depth + 1))
                yield Reason(f"{shown} does not follow", rule.span, below)
            if further := attempts[MOST_SHOWN:]:
                yield Reason(f"nor by {plural(len(further), 'other rule')}")

    def _attempt(self, rule: Rule, atom: Atom) -> tuple[Rule, list[Atom], dict[Var, Term]]:
        """The premises that the rule lacks, and the values that the others give its variables."""
        start: dict[Var, Term] = {}
        apart = renamed(atom, {v: Var("_", (v, rule.span)) for v in variables(atom)})
        unify(apart, rule.head or "", start)
        bindings, lacking = [start], []
        for premise in rule.body:
            more = (more for binding in bindings for more in self._instances(premise, binding))
            if further := list(islice(more, MOST_BINDINGS)):
                bindings = further
                continue
            lacking.append(premise)
            if variables(instance(premise, bindings[0])):
                break  # The rest would be about values that nothing has given.
        return rule, lacking, bindings[0]

    def _failures(
        self, rule: Rule, lacking: list[Atom], binding: dict[Var, Term], depth: int
    ) -> Iterator[Reason]:
        yield from _false_tests(rule.tests, binding, rule.span)
        yield from self.reasons([instance(atom, binding) for atom in lacking[:MOST_SHOWN]], depth)
        for needed, members in rule.counts:
            atoms = {instance(member, binding): None for member in members}
            absent = [atom for atom in atoms if not self.can_hold(atom)]
            if (have := len(atoms) - len(absent)) < needed:
                below = tuple(self.reasons(absent[:MOST_SHOWN], depth))
                yield Reason(f"only {have} of the {needed} that it needs can hold", None, below)
        for atom in (instance(atom, binding) for atom in rule.negated if not lacking):
            if self.can_hold(atom):
                yield Reason(f"{text(atom)} holds, and must not")


def _for_anyone(rule: Rule, atom: Atom) -> bool:
    """Such a prior has no instance until something names one."""
    bare = not (rule.ground or rule.body or rule.tests or rule.negated)
    return bool(bare and rule.head and matches(rule.head, atom))


def _shared(one: Atom, other: Atom) -> int:
    return sum(a == b for a, b in zip(args_of(one), args_of(other), strict=True))


def _false_tests(tests: Sequence[Struct], binding: dict[Var, Term], span: Span) -> Iterator[Reason]:
    """An equation with one side open gives that side its value, in `binding`."""
    for test in tests:
        sides = [substitute(side, binding) for side in test.args]
        left, right = (
            choices(side, span) if is_arithmetic(side) and not variables(side) else [side]
            for side in sides
        )
        if variables(*left, *right):
            if test.name == "=" and len(left) == len(right) == 1:
                unify(left[0], right[0], binding)
        elif not any(compare(test.name, a, b) for a in left for b in right):
            actual = text(Struct(test.name, tuple(sides)))
            yield Reason(f"{text(test)} is false" + f": it is {actual}" * (actual != text(test)))
