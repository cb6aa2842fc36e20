"""The plans that complete a residual clause, as the generator's explanations of it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from abduce.logic.budget import Meter
from abduce.logic.explanations import Ranking
from abduce.logic.question import Question
from abduce.logic.reasoner import solver_for
from abduce.logic.theory import FALSE, Assumption, Clause, Theory
from abduce.plans.methods import Task
from abduce.plans.unfolding import Branch, Leave, Node, Route
from abduce.terms import Atom, matches

MOST_NODES = 20_000  # past this, as past the depth, a task unfolds only by its shortest method


class Unfolded:
    """What is left after a node, as a ground theory: each step and each choice is an assumption."""

    def __init__(self, after: Node, depth: int, meter: Meter) -> None:
        self._left, self._meter = after.remainder(), meter
        self._branches: dict[Node, Sequence[Branch]] = {}
        self.theory = Theory()
        self.complete = True
        self._goal = [node for node in self._left if isinstance(node, Node)]
        self._nodes = list(self._goal)
        already = {node.call.target: node.recursion for node in self._goal if node.branches}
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
                body = (*choice, *(child.symbol for child in branch.children))
                self.theory.clauses.append(Clause(node.symbol, body, branch.method.span))
                self._nodes += branch.children

    def _assume(self, symbol: str, prior: float) -> str:
        self.theory.assumptions[symbol] = Assumption(symbol, prior)
        return symbol

    def question(self, seen: Sequence[Atom] = ()) -> Question:
        """With `seen`, only plans count in which each of those that fits some step has one."""
        goal = [node.symbol for node in self._goal]
        clauses = list(self.theory.clauses)
        for n, atom in enumerate(seen):
            fitting = [
                node for node in self._nodes if not node.branches and matches(atom, node.atom)
            ]
            paths = [[step.parent for step in node.upwards()] for node in fitting]
            choices = [tuple(b.symbol for b in path if b and b.choice) for path in paths]
            clauses += [Clause(f"#fits {n}", body) for body in choices]
            goal += [f"#fits {n}"] if fitting else []
        for branches in self._branches.values() if seen else ():
            clauses += [Clause(FALSE, (a.symbol, b.symbol)) for a, b in combinations(branches, 2)]
        return Question(Theory(clauses), self.theory.assumptions, tuple(goal))

    def routes(
        self, top: int, seen: Sequence[Atom] = (), backend: str = "generator"
    ) -> Ranking[Route]:
        """The likeliest `top` plans. It is not complete if there are more."""
        answers, finished = solver_for(self.question(seen), (), backend, self._meter)(top + 1)
        routes = tuple(self._route(set(names)) for _, names in answers[:top])
        return Ranking(routes, self.complete and finished and len(answers) <= top)

    def _route(self, assumed: set[str]) -> Route:
        route: list[Branch | Node | Leave] = []
        stack = self._left[::-1]
        while stack:
            part = stack.pop()
            if isinstance(part, Leave) or not part.branches:
                route.append(part)
            else:
                route.append(
                    branch := next(b for b in part.branches if not b.choice or b.symbol in assumed)
                )
                stack += reversed(branch.parts)
        return tuple(route)
