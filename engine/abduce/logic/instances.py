"""Finding the ground instances of rules with variables, through clingo.

Every assumption is taken to hold, so what clingo derives is all that could be true. `not` reads
only atoms that no assumption affects, so it is settled here and leaves no trace in the theory.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from abduce.errors import CutShort, Error, Span
from abduce.logic.arithmetic import choices, compare, is_arithmetic
from abduce.logic.budget import Meter
from abduce.logic.demand import Demand
from abduce.logic.rules import Program, Rule, bound_by
from abduce.logic.solver import Grounder, TooManyRules, encode, fits, quote
from abduce.terms import (
    Atom,
    Signature,
    Struct,
    Term,
    Var,
    args_of,
    rename,
    renamed,
    signature,
    subterms,
    variables,
)

Instance = tuple[int, tuple[tuple[Var, Term], ...]]  # a rule's number, and its variables' values

# clingo tests a body in an order of its own, and may work out 1 / X before it sees X != 0. So a sum
# that fails gives this value, and is an error only if the rest of the body holds.
_FAILED = "#failed"


def _failure(values: Iterable[Term]) -> Struct | None:
    return next((v for v in values if isinstance(v, Struct) and v.name == _FAILED), None)


def instances(
    program: Program, facts: Iterable[Atom], wanted: Iterable[Atom], any_atom: bool, meter: Meter
) -> Iterator[Instance]:
    """The instances that can fire, of the rules that are not ground already."""
    demand = Demand(program, any_atom)
    given = [*facts, *(demand.need(atom) for atom in wanted if demand.is_open(atom))]
    writer = _Writer(program, given)
    reported, traps = {}, []
    for number, rule in enumerate(program.rules):
        if rule.ground and not rule.counts:
            writer.rule(rule)
        elif stepped := _endless(rule):
            traps.append((rule, stepped.name, "it derives"))
        else:
            rule = rule._replace(body=demand.guarded(rule))
            reported[number] = writer.rule(rule, f"i{number}")
    for helper in demand.helpers():
        if stepped := _endless(helper):
            why = "every atom may be assumed, so " * any_atom
            traps.append((helper, stepped.name, f"{why}it looks for causes of"))
        else:
            writer.rule(helper)
    sprung = [writer.rule(rule._replace(head=None), f"t{n}") for n, (rule, *_) in enumerate(traps)]

    grounder = Grounder(writer.functions, meter)
    try:
        grounder.run("\n".join(writer.lines))
    except TooManyRules as error:
        if not reported:
            raise
        busiest = max(reported, key=lambda n: grounder.count(f"i{n}", reported[n][1]))
        raise CutShort(error.message, program.rules[busiest].span, error.hint) from None
    for n, (rule, name, why) in enumerate(traps):
        if any(grounder.instances(f"t{n}", sprung[n][1])):
            message = f"this rule would ground for ever: {why} one `{name}` after another"
            hint = f"give it a bound in the body, such as `{name} > 0` or `{name} < 100`"
            raise CutShort(message, rule.span, hint)
    for number, (names, arity) in reported.items():
        rule = program.rules[number]
        for values, certain in () if rule.ground else grounder.instances(f"i{number}", arity):
            if arity > len(names) and (failed := _failure(values[len(names) :])):
                raise writer.failures[failed.args[0]]
            if rule.negated and not certain:
                hint = "say what may hold with `abducible`, and what may not with a constraint"
                raise Error("this `not` depends on its own conclusion", rule.span.at("not"), hint)
            yield number, tuple(zip(names, values, strict=False))


def _endless(rule: Rule) -> Var | None:
    """The variable that a rule such as `n(X + 1) :- n(X).` steps for ever if it fires at all.

    Other runaways are stopped by the size budget, which takes seconds.
    """
    if not (isinstance(rule.head, Struct) and rule.tests):
        return None
    uses = Counter(t for t in subterms(*rule.atoms(), *rule.tests) if isinstance(t, Var))
    for test in rule.tests:
        match test:
            case Struct("=", (Var() as new, Struct("+" | "-", (Var() as old, int(step))))) if step:
                feeds = new in rule.head.args and renamed(rule.head, {new: old}) in rule.body
                if feeds and uses[old] == uses[new] == 2:
                    return old
    return None


class _Writer:
    """Rules as clingo text. No name of the author's appears in it except as a string."""

    def __init__(self, program: Program, facts: list[Atom]) -> None:
        self.functions: list[tuple[Span, Callable[..., Sequence[Term]]]] = []
        self._predicates: dict[Signature, str] = {}
        self.failures: dict[Term, Error] = {}
        self._names: dict[Var, str] = {}
        self.lines = [f"{self._atom(fact)}." for fact in facts]

        # clingo's own order is right, and far quicker, as long as it can hold every number.
        tests = [test for rule in program.rules for test in rule.tests]
        atoms = (atom for rule in program.rules if tests for atom in rule.atoms())
        self._native = not any(map(is_arithmetic, tests)) and all(
            fits(term) or not isinstance(term, int | float)
            for term in subterms(*facts, *tests, *atoms)
        )

    def rule(self, rule: Rule, report: str | None = None) -> tuple[list[Var], int]:
        """Write a rule. Its instances are atoms of `report`, over its variables and its sums."""
        names = [] if rule.ground else sorted(bound_by(rule.body, rule.tests), key=repr)
        self._names = {name: f"V{n}" for n, name in enumerate(names)}
        body = list(map(self._atom, rule.body))
        for test in rule.tests:
            body += self._test(test, rule.span)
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
        return names, len(self._names)

    def _atom(self, atom: Atom) -> str:
        name = self._predicates.setdefault(signature(atom), f"p{len(self._predicates)}")
        return f"{name}({','.join(map(self._term, args_of(atom)))})"

    def _term(self, term: Term) -> str:
        if isinstance(term, Struct):
            return f"f({quote(term.name)},{','.join(map(self._term, term.args))})"
        return self._names.get(term, "_") if isinstance(term, Var) else encode(term)

    def _test(self, test: Struct, span: Span) -> Iterator[str]:
        sides = list(test.args)
        for n, side in enumerate(sides):
            if is_arithmetic(side):
                sides[n] = result = Var("sum", len(self._names))
                self._names[result] = f"V{len(self._names)}"
                yield f"{self._names[result]} = {self._sum(side, span)}"
        if test.name in ("=", "!=") or self._native:
            yield f" {test.name} ".join(map(self._term, sides))
            return

        def holds(left: Term, right: Term) -> list[Term]:
            return [1] if _failure((left, right)) or compare(test.name, left, right) else []

        yield f"1 = {self._call(span, holds, sides)}"

    def _sum(self, term: Term, span: Span) -> str:
        names = variables(term)

        def values(*known: Term) -> Sequence[Term]:
            if failed := _failure(known):
                return [failed]
            try:
                return choices(rename(term, dict(zip(names, known, strict=True))), span)
            except Error as error:
                self.failures[number := len(self.failures)] = error
                return [Struct(_FAILED, (number,))]

        return self._call(span, values, names)

    def _call(
        self, span: Span, function: Callable[..., Sequence[Term]], args: Sequence[Term]
    ) -> str:
        self.functions.append((span, function))
        return f"@call({','.join([str(len(self.functions) - 1), *map(self._term, args)])})"
