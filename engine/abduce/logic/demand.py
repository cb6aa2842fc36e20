"""Assumptions that hold for anyone, as in `0.1::has_ball(_).`

Such an argument is *open*: there is no list of its values, so instances are made on demand, for the
atoms that a query or another rule names. Demand travels by helper rules, as in magic sets.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from abduce.logic.arithmetic import is_arithmetic
from abduce.logic.rules import Program, Rule, bound_by
from abduce.terms import Atom, Signature, Struct, Var, args_of, signature, variables


class Demand:
    def __init__(self, program: Program, everything: bool) -> None:
        """With `everything`, any atom that no `not` reads exists on demand."""
        self._rules = program.rules
        self._anything = program.predicates - program.negated if everything else frozenset()
        self._open: dict[Signature, set[int]] = {p: set(range(p[1])) for p in self._anything}
        loose = [rule for rule in program.rules if not rule.ground]
        while sum(map(self._opens, loose)):
            pass

    def _opens(self, rule: Rule) -> bool:
        """Open the arguments of the head that the body gives no definite value."""
        if rule.head is None:
            return False
        closed = [
            arg
            for atom in rule.body
            for n, arg in enumerate(args_of(atom))
            if n not in self._open.get(signature(atom), ())
        ]
        bound = bound_by(closed, rule.tests)
        loose = {n for n, arg in enumerate(args_of(rule.head)) if set(variables(arg)) - bound}
        if loose <= self._open.get(signature(rule.head), set()):
            return False
        self._open.setdefault(signature(rule.head), set()).update(loose)
        return True

    def __bool__(self) -> bool:
        return bool(self._open)

    def is_open(self, atom: Atom) -> bool:
        return signature(atom) in self._open

    def need(self, atom: Atom) -> Struct:
        """The helper atom which says that this instance is wanted."""
        name, arity = predicate = signature(atom)
        args = tuple(args_of(atom)[n] for n in sorted(self._open[predicate]))
        return Struct(f"#need {name}/{arity}", args)

    def guarded(self, rule: Rule) -> tuple[Atom, ...]:
        """The body, with the demand for the head where nothing else binds its variables."""
        if rule.head is None or bound_by(rule.body, rule.tests).issuperset(variables(rule.head)):
            return rule.body
        return (*rule.body, self.need(rule.head))

    def helpers(self) -> Iterator[Rule]:
        if not self._open:
            return
        span = self._rules[0].span
        for name, arity in self._anything:
            anyone = Struct(name, tuple(Var("X", n) for n in range(arity))) if arity else name
            yield Rule(anyone, (self.need(anyone),), span)
        for rule in self._rules:
            for atom in filter(self.is_open, rule.positive):
                yield from self._passes_on(rule, atom)

    def _passes_on(self, rule: Rule, atom: Atom) -> Iterable[Rule]:
        need = self.need(atom)
        closed = [other for other in rule.body if not self.is_open(other)]
        others = [other for other in rule.body if other != atom]
        asked = [self.need(rule.head)] if rule.head is not None and self.is_open(rule.head) else []

        def helper(body: list[Atom]) -> list[Rule]:
            bound = bound_by(body, rule.tests)
            tests = tuple(test for test in rule.tests if bound.issuperset(variables(test)))
            safe = bound.issuperset(variables(need))
            return [Rule(need, tuple(body), rule.span, tests=tests)] if safe else []

        if direct := helper(closed):
            return direct
        # Sums would name ever more instances, unless the demand for the head bounds them.
        bounded = asked and any(map(is_arithmetic, rule.tests))
        unasked = [] if bounded else helper(others)
        return (helper([*closed, *asked]) or helper([*others, *asked])) + unasked
