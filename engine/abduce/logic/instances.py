"""Finding the ground instances of rules with variables, through clingo.

Every assumption is taken to hold, so what clingo derives is all that could be true. `not` reads
only atoms that no assumption affects, so it is settled here and leaves no trace in the theory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from abduce.errors import Error, Span
from abduce.logic.arithmetic import choices, compare, compute, is_arithmetic
from abduce.logic.budget import Meter
from abduce.logic.demand import Demand
from abduce.logic.rules import Program, Rule, bound_by
from abduce.logic.solver import Grounder, encode, fits, quote
from abduce.terms import (
    Atom,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    rename,
    signature,
    subterms,
    variables,
)

Instance = tuple[int, tuple[tuple[Var, Term], ...]]  # a rule's number, and its variables' values


def instances(
    program: Program, facts: Iterable[Atom], wanted: Iterable[Atom], any_atom: bool, meter: Meter
) -> Iterator[Instance]:
    """The instances that can fire, of the rules that are not ground already."""
    demand = Demand(program, any_atom)
    given = [*facts, *(demand.need(atom) for atom in wanted if demand.is_open(atom))]
    writer = _Writer(program, given)
    reported = {}
    for number, rule in enumerate(program.rules):
        if rule.ground and not rule.counts:
            writer.rule(rule)
        else:
            rule = rule._replace(body=demand.guarded(rule))
            reported[number] = writer.rule(rule, f"i{number}")
    for helper in demand.helpers():
        writer.rule(helper)

    grounder = Grounder("\n".join(writer.lines), writer.functions, meter)
    for number, names in reported.items():
        rule = program.rules[number]
        for values, certain in () if rule.ground else grounder.instances(f"i{number}", len(names)):
            if rule.negated and not certain:
                hint = "say what may hold with `abducible`, and what may not with a constraint"
                raise Error("this `not` depends on its own conclusion", rule.span.at("not"), hint)
            yield number, tuple(zip(names, values, strict=True))


class _Writer:
    """Rules as clingo text. No name of the author's appears in it except as a string."""

    def __init__(self, program: Program, facts: list[Atom]) -> None:
        self.functions: list[tuple[Span, Callable[..., Sequence[Term]]]] = []
        self._predicates: dict[Signature, str] = {}
        self._names: dict[Var, str] = {}
        self.lines = [f"{self._atom(fact)}." for fact in facts]

        # clingo's own order is right, and far quicker, as long as it can hold every number.
        tests = [test for rule in program.rules for test in rule.tests]
        atoms = (atom for rule in program.rules if tests for atom in rule.atoms())
        self._native = not any(map(is_arithmetic, tests)) and all(
            fits(term) or not isinstance(term, int | float)
            for term in subterms(*facts, *tests, *atoms)
        )

    def rule(self, rule: Rule, report: str | None = None) -> list[Var]:
        """Write a rule; its instances are atoms of `report` over the variables returned."""
        names = [] if rule.ground else sorted(bound_by(rule.body, rule.tests), key=repr)
        self._names = {name: f"V{n}" for n, name in enumerate(names)}
        body = [*map(self._atom, rule.body), *(self._test(t, rule.span) for t in rule.tests)]
        body += [f"not {self._atom(atom)}" for atom in rule.negated]
        body += [f"{n} {{ {'; '.join(map(self._atom, atoms))} }}" for n, atoms in rule.counts]
        if report:
            record = f"{report}({','.join(self._names.values())})"
            self.lines.append(f"{record} :- {'; '.join(body) or '#true'}.")
            body = [record]
        if rule.head is not None:
            # Terms that a rule builds pass through Python, which stops them growing for ever.
            sides = [side for test in rule.tests if test.name == "=" for side in test.args]
            for term in (*args_of(rule.head), *sides) if names else ():
                if isinstance(term, Struct) and not is_arithmetic(term):
                    body.append(f"1 = {self._call(rule.span, lambda _: [1], [term])}")
            self.lines.append(f"{self._atom(rule.head)} :- {'; '.join(body) or '#true'}.")
        return names

    def _atom(self, atom: Atom) -> str:
        name = self._predicates.setdefault(signature(atom), f"p{len(self._predicates)}")
        return f"{name}({','.join(map(self._term, args_of(atom)))})"

    def _term(self, term: Term) -> str:
        if isinstance(term, Struct):
            return f"f({quote(term.name)},{','.join(map(self._term, term.args))})"
        return self._names.get(term, "_") if isinstance(term, Var) else encode(term)

    def _test(self, test: Struct, span: Span) -> str:
        if test.name in ("=", "!=") or self._native:
            left, right = (self._value(side, span) for side in test.args)
            return f"{left} {test.name} {right}"

        def holds(left: Term, right: Term) -> list[Term]:
            return [1] if compare(test.name, compute(left, span), compute(right, span)) else []

        return f"1 = {self._applied(holds, test.args, span)}"

    def _value(self, term: Term, span: Span) -> str:
        if not is_arithmetic(term):
            return self._term(term)
        return self._applied(lambda value: choices(value, span), [term], span)

    def _applied(
        self, function: Callable[..., Sequence[Term]], terms: Sequence[Term], span: Span
    ) -> str:
        """A call of a function on the terms, as they are once their variables have values."""
        names = variables(*terms)

        def call(*values: Term) -> Sequence[Term]:
            binding = dict(zip(names, values, strict=True))
            return function(*[rename(term, binding) for term in terms])

        return self._call(span, call, names)

    def _call(
        self, span: Span, function: Callable[..., Sequence[Term]], args: Sequence[Term]
    ) -> str:
        self.functions.append((span, function))
        return f"@call({','.join([str(len(self.functions) - 1), *map(self._term, args)])})"
