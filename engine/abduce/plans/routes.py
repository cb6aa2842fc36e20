"""The plans that complete a residual clause, as the generator's explanations of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from abduce.logic.budget import Meter
from abduce.logic.explanations import Ranking
from abduce.logic.question import Question
from abduce.logic.reasoner import solver_for
from abduce.logic.theory import Assumption, Clause, Theory, below, reachable
from abduce.plans.methods import Task
from abduce.plans.unfolding import Branch, Node, Route, route_through
from abduce.terms import Atom, matches

MOST_NODES = 20_000  # past this, as past the depth, a task unfolds only by its shortest method
PLAN_COST = 500  # A size budget allows this many times fewer plans than candidates.
SAMPLED_PLAN_COST = 10_000  # Fewer still will do for a tactic that can never be listed whole.


class Unfolded:
    """Nodes to carry out, as a ground theory: each step and each choice is an assumption."""

    def __init__(self, left: Iterable[Node], depth: int, meter: Meter) -> None:
        self._meter = meter
        self._branches: dict[Node, Sequence[Branch]] = {}
        self.theory = Theory()
        self._choices: dict[str, Branch] = {}
        self.complete = True
        self._goal = list(left)
        self._nodes = list(self._goal)
        already = {node.call.target: node.recursion for node in self._goal if not node.is_action}
        for node in self._nodes:
            meter.check(20 * len(self._nodes))
            task = node.call.target
            if not isinstance(task, Task):
                self._assume(node.symbol, 1.0)
                continue
            branches: Sequence[Branch] = node.branches
            deep = node.recursion - already.get(task, 0) >= depth
            if len(branches) > 1 and (deep or len(self._nodes) > MOST_NODES):
                branches = [branch for branch in branches if branch.method is task.shortest]
                self.complete = False
            self._branches[node] = branches
            for branch in branches:
                choice = [self._assume(branch.symbol, branch.method.share)] if branch.choice else []
                self._choices.update(dict.fromkeys(choice, branch))
                body = (*choice, *(child.symbol for child in branch.children))
                self.theory.clauses.append(Clause(node.symbol, body, branch.method.span))
                self._nodes += branch.children
        self._settled = [ways[0] for ways in self._branches.values() if len(ways) == 1]

    def _assume(self, symbol: str, prior: float) -> str:
        self.theory.assumptions[symbol] = Assumption(symbol, prior)
        return symbol

    def fitting(self, seen: Sequence[Atom]) -> list[set[Node]]:
        """The steps that each action could be, whoever plays. One that fits none is left out."""
        steps = [node for node in self._nodes if node.is_action and node.call.success is not False]
        return [fits for atom in seen if (fits := {s for s in steps if matches(atom, s.atom)})]

    def question(self, seen: Sequence[Atom] = ()) -> Question:
        """With `seen`, only plans count that have steps for them in that order.

        For that, each symbol is split by how many of them come before it, and how many by its end.
        """
        fitting = self.fitting(seen)
        if not fitting or any(b.method.after for ways in self._branches.values() for b in ways):
            return Question(
                self.theory, self.theory.assumptions, (*(n.symbol for n in self._goal),)
            )
        ends: dict[tuple[Node, int], dict[int, str]] = {}
        index: dict[str, list[Clause]] = defaultdict(list)

        def joined(bodies: Iterable[tuple[int, tuple[str, ...]]]) -> dict[int, str]:
            heads: dict[int, str] = {}
            for end, body in bodies:
                head = heads.setdefault(end, f"#part {len(index)}")
                index[head].append(Clause(head, body))
            return heads

        def sequence(first: tuple[str, ...], parts: Iterable[Node], start: int) -> dict[int, str]:
            reached = joined([(start, first)])
            for part in parts:
                reached = joined(
                    (end, (before, symbol))
                    for middle, before in reached.items()
                    for end, symbol in ends[part, middle].items()
                )
            return reached

        for node, start in product(reversed(self._nodes), range(len(fitting) + 1)):
            self._meter.check(len(index))
            if node.is_action:
                fits = start < len(fitting) and node in fitting[start]
                ends[node, start] = {start + fits: node.symbol}
                continue
            ways = [
                sequence((branch.symbol,) * bool(branch.choice), branch.children, start)
                for branch in self._branches[node]
            ]
            ends[node, start] = joined((end, (s,)) for way in ways for end, s in way.items())
        goal = sequence((), self._goal, 0).get(len(fitting), "#no plan")
        clauses = [c for head in reachable([goal], below(index)) for c in index.get(head, ())]
        return Question(Theory(clauses), self.theory.assumptions, (goal,))

    def routes(
        self, seen: Sequence[Atom] = (), backend: str = "generator", top: int | None = None
    ) -> Ranking[Route]:
        """The likeliest plans that the budget allows. It is not complete if there are more."""
        cost = PLAN_COST if self.complete else SAMPLED_PLAN_COST
        top = top or max(1, self._meter.budget.size // cost)
        answers, finished = solver_for(self.question(seen), (), backend, self._meter)(top + 1)
        routes = tuple(self._route(names) for _, names in answers[:top])
        return Ranking(routes, self.complete and finished and len(answers) <= top)

    def _route(self, assumed: Iterable[str]) -> Route:
        chosen = [self._choices[name] for name in assumed if name in self._choices]
        return route_through(self._goal, [*self._settled, *chosen])
