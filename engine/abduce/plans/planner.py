"""Queries on the tactics of one knowledge base."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from abduce.errors import Conflict, CutShort
from abduce.language.syntax import Library
from abduce.language.types import check_arguments
from abduce.logic.arithmetic import is_arithmetic
from abduce.logic.budget import Budget, Meter
from abduce.logic.explanations import Ranking
from abduce.logic.memo import Memo
from abduce.logic.question import Question
from abduce.logic.reasoner import RANKS, Reasoner
from abduce.logic.rules import Literal
from abduce.logic.theory import closure
from abduce.plans.casting import Cast, actions, branches, distinct, enter, fit
from abduce.plans.compiling import Compiled
from abduce.plans.explanations import PlanExplanation, explanations
from abduce.plans.routes import Unfolded
from abduce.plans.stakes import Stakes
from abduce.plans.unfolding import Node, Route, route_through
from abduce.plans.utility import Plan, assess
from abduce.plans.verdicts import Facts, Field, Test, Verdict
from abduce.terms import (
    Atom,
    Binding,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    instance,
    name_of,
    renamed,
    signature,
    substitute,
    subterms,
    text,
    variables,
)

_NO_FIT = -1, False

Observed = frozenset[Literal]


class Planner:
    def __init__(self, library: Library, reasoner: Reasoner) -> None:
        self.library, self.reasoner = library, reasoner
        self.compiled = Compiled(library)
        self.roots = {name: Node(tactic.call) for name, tactic in self.compiled.tactics.items()}
        program = library.program
        self.has_utilities = bool(program.utilities) or ("utility", 2) in program.predicates
        self.stakes = Stakes(library)
        self._completions: Memo[Ranking[Route]] = Memo(1 << 16)
        self._facts: Memo[Facts] = Memo(64)
        self._consistent: Memo[bool] = Memo(1 << 12)
        self._utilities: Memo[tuple[float, float]] = Memo(1 << 16)
        self._explained: Memo[Ranking[PlanExplanation]] = Memo(64)

    def explain(
        self,
        goal: Atom,
        seen: Sequence[Atom],
        observed: Observed,
        backend: str,
        rank: str,
        budget: Budget,
    ) -> Ranking[PlanExplanation]:
        """The plans that account for the most observed actions."""
        key = goal, tuple(seen), observed, backend, rank, budget
        return self._explained.recall(key, lambda: self._explain(*key))

    def _explain(
        self,
        goal: Atom,
        seen: Sequence[Atom],
        observed: Observed,
        backend: str,
        rank: str,
        budget: Budget,
    ) -> Ranking[PlanExplanation]:
        meter = Meter(budget)
        root = self.roots[name_of(goal)]
        start = dict(zip(variables(root.atom), args_of(goal), strict=False))  # a bare name: none
        unfolded = Unfolded([root], budget.depth + len(seen), meter)

        def cast_plans(required: Sequence[Atom]) -> tuple[list[Cast], list[tuple[int, bool]], bool]:
            routes = unfolded.routes(required, backend)
            return self._casts(root, routes, start, seen, (), observed, meter)

        # The observations prune the search, unless no plan has all that fit somewhere, in order.
        ideal = len(unfolded.fitting(seen)), True
        casts, scores, complete = cast_plans(seen)
        if seen and ideal not in scores:
            others, their_scores, complete = cast_plans(())
            if max(their_scores, default=_NO_FIT) >= max(scores, default=_NO_FIT):
                casts, scores = others, their_scores
        best = max(scores, default=None)
        casts = [cast for cast, score in zip(casts, scores, strict=True) if score == best]
        plans = self._assessed(casts, meter)
        casts = casts[: len(plans)]
        undecided = [self._undecided(cast, observed) for cast in casts]
        ranked = sorted(explanations(casts, plans, undecided), key=RANKS["probability"])
        return Ranking(tuple(sorted(ranked, key=RANKS[rank])), complete and plans.complete)

    def question(self, goal: Atom, seen: Sequence[Atom], budget: Budget) -> Question:
        root = self.roots[name_of(goal)]
        return Unfolded([root], budget.depth + len(seen), Meter(budget)).question(seen)

    def check(self, seen: Sequence[Atom], observed: Observed, budget: Budget) -> None:
        """Raise a conflict. Facts describe the start, so an action may have ended some by now."""
        for action in seen:
            check_arguments(action, self.library, self.compiled.types, None)
        ends = (effect.state for effect in self.library.effects() if seen)
        evidence = observed | {Literal(atom) for atom in seen if not variables(atom)}
        self.reasoner.check(evidence, Meter(budget), [atom for atom, holds in ends if not holds])

    def evaluate(
        self, done: Sequence[Atom], doing: Sequence[Atom], observed: Observed, budget: Budget
    ) -> Ranking[Plan]:
        meter = Meter(budget)
        plans: list[Plan] = []
        complete = True
        try:
            for root in self.roots.values():
                unfolded = Unfolded([root], budget.depth + len(done) + len(doing), meter)
                routes = unfolded.routes()
                casts, _, fitted = self._casts(root, routes, {}, done, doing, observed, meter)
                plans += (assessed := self._assessed(casts, meter))
                complete &= fitted and assessed.complete
        except CutShort:
            if not plans:
                raise
            complete = False
        return Ranking(tuple(sorted(plans, key=lambda plan: -round(plan.eu, 12))), complete)

    def _casts(
        self,
        root: Node,
        routes: Ranking[Route],
        start: Binding,
        done: Sequence[Atom],
        doing: Sequence[Atom],
        observed: Observed,
        meter: Meter,
    ) -> tuple[list[Cast], list[tuple[int, bool]], bool]:
        casts, scores, complete = [], [], routes.complete
        seen = [*done, *doing]
        for route in routes:
            meter.check()

            def allowed(binding: Binding, route: Route = route) -> bool:
                return self.possible(Cast(root, route, binding), observed)

            if found := fit(route, start, seen, allowed):
                parts = [step or atom for step, atom in zip(found.steps, seen, strict=True)]
                history = (*parts[: len(done)], *sorted(observed, key=str))
                casts.append(Cast(root, route, found.binding, history, tuple(parts[len(done) :])))
                scores.append(found.score)
                complete &= found.sure
        return casts, scores, complete

    def _assessed(self, casts: Sequence[Cast], meter: Meter) -> Ranking[Plan]:
        plans = []
        try:
            for cast in casts:
                meter.check()
                plans.append(assess(cast, self.library.actions, self.reasoner, meter))
        except CutShort:
            if not plans:
                raise
        return Ranking(tuple(plans), len(plans) == len(casts))

    def completions(
        self, left: tuple[Node, ...], cast: Cast, observed: Observed, top: int
    ) -> Ranking[Cast]:
        """The likeliest ways to carry out the nodes that are left, with at least one more step."""
        budget = Budget()
        routes = self._completions.recall(
            (left, top), lambda: Unfolded(left, budget.depth, Meter(budget)).routes(top=top + 1)
        )
        found = []
        for route in filter(actions, routes):
            binding = dict(cast.binding)
            chosen = branches(cast.route + route)
            whole = replace(cast, route=route_through([cast.root], chosen), binding=binding)
            roles = [branch.roles for branch in branches(whole.route)]
            if enter(branches(route), binding) and distinct(roles, binding):
                found += [whole] if self.possible(whole, observed, counting=False) else []
        # A count that no plan within the depth reaches must not leave a hypothesis without any.
        found = [whole for whole in found if self.possible(whole, observed)] or found
        return Ranking(tuple(found[:top]), routes.complete and len(found) <= top)

    def worth(self, cast: Cast) -> tuple[float, float]:
        """A plan's `eu` and `to_come`, remembered whoever the players are."""
        known = self.mentioned
        strangers: dict[Term, int] = {}

        def shape(term: Term) -> object:
            if isinstance(term, Struct):
                return term.name, *map(shape, term.args)
            if isinstance(term, Var) or (known is not None and term not in known):
                return isinstance(term, Var), strangers.setdefault(term, len(strangers))
            return text(term)

        atoms = [instance(node.atom, cast.binding) for node in (cast.root, *cast.steps)]
        history: list[object]
        if cast.ordered and all(isinstance(entry, Node) for entry in cast.done):
            history = [[*cast.statuses.values()].count("expected")]  # Seen or not, they are done.
        else:
            history = [
                (e.holds, shape(e.atom))
                if isinstance(e, Literal)
                else e
                if isinstance(e, Node)
                else shape(e)
                for e in cast.done
            ]

        def assessed() -> tuple[float, float]:
            plan = assess(cast, self.library.actions, self.reasoner, Meter(Budget()))
            return plan.eu, plan.to_come

        evidence = cast.doing, cast.failed, cast.waiting, None if cast.ordered else cast.unseen
        return self._utilities.recall(
            (cast.route, *map(shape, atoms), *history, evidence), assessed
        )

    @cached_property
    def mentioned(self) -> set[Term] | None:
        """The terms that the knowledge base could treat specially. With arithmetic, any term."""
        program = self.library.program
        priors = (rule.chance.prior or 0 for rule in program.rules if rule.chance)
        tests = (test for rule in program.rules for test in rule.tests)
        computes = any(t.name != "!=" or len(variables(t)) < 2 or is_arithmetic(t) for t in tests)
        if computes or variables(*priors):
            return None
        atoms = [atom for rule in program.rules for atom in rule.atoms()]
        atoms += [*self.library.states(), *(utility.atom for utility in program.utilities)]
        return set(subterms(*atoms, *self.library.actions))

    def possible(self, cast: Cast, observed: Observed, counting: bool = True) -> bool:
        """No condition is false whatever the events, and no step is forbidden."""
        if observed and any(
            (instance(step.atom, cast.binding), False) in observed for step in cast.steps
        ):
            return False
        fits = self.compiled.types.fits
        for term, name in (pair for branch in branches(cast.route) for pair in branch.types):
            if not variables(value := substitute(term, cast.binding)) and not fits(value, name):
                return False
        if any(verdict is False for _, verdict in self._verdicts(cast, observed, counting)):
            return False
        return self.consistent([instance(s.atom, cast.binding) for s in cast.steps], observed)

    def _undecided(self, cast: Cast, observed: Observed) -> tuple[str, ...]:
        unknown = (test for test, verdict in self._verdicts(cast, observed) if verdict is None)
        spans = (*(test.span for test in unknown), *(b.method.span for b in cast.absences))
        return tuple(span.text for span in spans)

    def _verdicts(
        self, cast: Cast, observed: Observed, counting: bool = True
    ) -> Iterator[tuple[Test, Verdict]]:
        """With no events, every field is unknown."""
        for test, slots in cast.conditions:
            values = [
                substitute(slot, cast.binding)
                if not isinstance(slot, Field)
                else cast.count(slot.label)
                if counting and slot.part == "count"
                else None
                for slot in slots
            ]
            known = [None if value is None or variables(value) else value for value in values]
            yield test, test.verdict(known, lambda: self.facts(observed))

    def consistent(self, steps: Iterable[Atom], observed: Observed) -> bool:
        constrained = self.library.program.constrained
        atoms = [atom for atom in steps if signature(atom) in constrained]
        if not atoms:
            return True
        somebody: dict[Var, Term] = {v: f"?{n}" for n, v in enumerate(variables(*atoms))}
        # States that contradict each other must not rule out every plan.
        states = observed if self._can_hold(observed) else frozenset()
        return self._can_hold(states | {Literal(renamed(atom, somebody)) for atom in atoms})

    def _can_hold(self, evidence: Observed) -> bool:
        def check() -> bool:
            try:
                self.reasoner.check(evidence, Meter(Budget()))
            except Conflict:
                return False
            return True

        return self._consistent.recall(evidence, check)

    def facts(self, observed: Observed) -> Facts:
        """Rules are applied again only to the states that some rule reads."""
        read = frozenset(state for state in observed if signature(state.atom) in self.premises)

        def derived() -> Facts:
            true = [atom for atom, holds in read if holds]
            theory = self.reasoner.theory(Meter(Budget()), true)
            known = closure(theory.clauses, map(text, true))
            atoms = {theory.atoms[symbol]: True for symbol in known if symbol in theory.atoms}
            return Facts(atoms, self._uncertain, None)

        return Facts(dict(observed), self._uncertain, self._facts.recall(read, derived))

    @cached_property
    def premises(self) -> frozenset[Signature]:
        rules = (rule for rule in self.library.program.rules if rule.head is not None)
        return frozenset(signature(atom) for rule in rules for atom in rule.positive)

    @cached_property
    def _uncertain(self) -> frozenset[Signature]:
        program = self.library.program
        sources = {signature(effect.state.atom) for effect in self.library.effects()}
        sources.update(signature(r.head) for r in program.rules if r.head is not None and r.chance)
        return program.above(sources)
