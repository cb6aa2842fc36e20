"""Queries on the tactics of one knowledge base."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from abduce.errors import Conflict, CutShort
from abduce.language.syntax import Condition, Library
from abduce.logic.budget import Budget, Meter
from abduce.logic.explanations import Ranking
from abduce.logic.memo import Memo
from abduce.logic.question import Question
from abduce.logic.reasoner import RANKS, Reasoner
from abduce.logic.rules import Literal
from abduce.logic.theory import closure
from abduce.plans.casting import Cast, actions, branches, distinct, enter, fit
from abduce.plans.explanations import PlanExplanation, explanations
from abduce.plans.methods import Compiled
from abduce.plans.routes import Unfolded
from abduce.plans.unfolding import Node, Route
from abduce.plans.utility import Plan, assess
from abduce.plans.verdicts import Facts, Judge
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
    subterms,
    text,
    variables,
)

LIKELIEST = 64  # how many completions of a hypothesis count towards its expected utility
_NO_FIT = -1, False

Observed = frozenset[Literal]


class Planner:
    def __init__(self, library: Library, reasoner: Reasoner) -> None:
        self.library, self.reasoner = library, reasoner
        self.compiled = Compiled(library)
        self.roots = {name: Node(tactic.call) for name, tactic in self.compiled.tactics.items()}
        program = library.program
        self.has_utilities = bool(program.utilities) or ("utility", 2) in program.predicates
        self._completions: Memo[Ranking[Route]] = Memo(1 << 16)
        self._facts: Memo[Facts] = Memo(64)
        self._consistent: Memo[bool] = Memo(1 << 12)
        self._utilities: Memo[float] = Memo(1 << 16)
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
        unfolded = Unfolded(root, budget.depth + len(seen), meter)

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
        return Unfolded(root, budget.depth + len(seen), Meter(budget)).question(seen)

    def check(self, seen: Sequence[Atom], observed: Observed, budget: Budget) -> None:
        """Raise a conflict. Facts describe the start, so an action may have ended some by now."""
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
                unfolded = Unfolded(root, budget.depth + len(done) + len(doing), meter)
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

    def completions(self, after: Node, cast: Cast, observed: Observed) -> Ranking[Cast]:
        """The likeliest ways to go on from a node with at least one more step."""
        budget = Budget()
        routes = self._completions.recall(
            after, lambda: Unfolded(after, budget.depth, Meter(budget)).routes(top=LIKELIEST)
        )
        found = []
        for route in filter(actions, routes):
            binding = dict(cast.binding)
            whole = Cast(cast.root, cast.route + route, binding, cast.done)
            roles = [branch.roles for branch in branches(whole.route)]
            if enter(branches(route), binding) and distinct(roles, binding):
                found += [whole] if self.possible(whole, observed) else []
        return Ranking(tuple(found), routes.complete)

    def eu(self, cast: Cast) -> float:
        """As `assess` gives it, but remembered whoever the players are."""
        known = self._mentioned
        strangers: dict[Term, int] = {}

        def shape(term: Term) -> object:
            if isinstance(term, Struct):
                return term.name, *map(shape, term.args)
            if isinstance(term, Var) or (known is not None and term not in known):
                return isinstance(term, Var), strangers.setdefault(term, len(strangers))
            return text(term)

        atoms = [instance(node.atom, cast.binding) for node in (cast.root, *cast.steps)]
        history = [(e.holds, shape(e.atom)) if isinstance(e, Literal) else e for e in cast.done]
        return self._utilities.recall(
            (cast.route, *map(shape, atoms), *history),
            lambda: assess(cast, self.library.actions, self.reasoner, Meter(Budget())).eu,
        )

    @cached_property
    def _mentioned(self) -> set[Term] | None:
        """The terms that the knowledge base could treat specially. With arithmetic, any term."""
        program = self.library.program
        priors = (rule.chance.prior or 0 for rule in program.rules if rule.chance)
        if any(rule.tests for rule in program.rules) or variables(*priors):
            return None
        atoms = [atom for rule in program.rules for atom in rule.atoms()]
        atoms += [*self.library.states(), *(utility.atom for utility in program.utilities)]
        return set(subterms(*atoms, *self.library.actions))

    def possible(self, cast: Cast, observed: Observed) -> bool:
        """No condition is false whatever the events, and no step is forbidden."""
        if observed and any(
            (instance(step.atom, cast.binding), False) in observed for step in cast.steps
        ):
            return False
        if any(verdict is False for _, verdict in self._verdicts(cast, observed)):
            return False
        return self.consistent(cast.steps, cast.binding, observed)

    def _undecided(self, cast: Cast, observed: Observed) -> tuple[str, ...]:
        return tuple(
            c.span.text for c, verdict in self._verdicts(cast, observed) if verdict is None
        )

    def _verdicts(self, cast: Cast, observed: Observed) -> Iterator[tuple[Condition, bool | None]]:
        """With no events, every field is unknown."""
        judge = Judge(cast.binding, lambda _: None, lambda: self.facts(observed))
        return ((condition, judge.verdict(condition)) for condition in cast.conditions)

    def consistent(self, steps: Iterable[Node], binding: Binding, observed: Observed) -> bool:
        constrained = self.library.program.constrained
        atoms = [instance(s.atom, binding) for s in steps if signature(s.atom) in constrained]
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
        def gather() -> Facts:
            true = [atom for atom, holds in observed if holds]
            theory = self.reasoner.theory(Meter(Budget()), true)
            known = closure(theory.clauses, map(text, true))
            derived = [theory.atoms[symbol] for symbol in known if symbol in theory.atoms]
            false = [atom for atom, holds in observed if not holds]
            return Facts({*true, *derived} - {*false}, false, self._uncertain)

        return self._facts.recall(observed, gather)

    @cached_property
    def _uncertain(self) -> frozenset[Signature]:
        program = self.library.program
        sources = {signature(effect.state.atom) for effect in self.library.effects()}
        sources.update(signature(r.head) for r in program.rules if r.head is not None and r.chance)
        return program.above(sources)
