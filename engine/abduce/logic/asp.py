"""Questions as answer set programs: the second back end, `asp` blocks, and minimal conflicts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from abduce.errors import Conflict, CutShort, Error, Span
from abduce.logic.budget import Meter
from abduce.logic.circuits import satisfied
from abduce.logic.diagrams import ALWAYS, NEVER, Diagrams
from abduce.logic.generator import Refuter
from abduce.logic.question import Question
from abduce.logic.rules import AspRule
from abduce.logic.search import Found
from abduce.logic.solver import MINIMAL_MODELS, Solver, circuit, fits, quote
from abduce.logic.theory import FALSE, Clause
from abduce.terms import Atom, Struct, Term, args_of, name_of, signature, subterms, text


def _term(term: Term) -> str:
    """A term as `asp` blocks see it. What clingo has no word for becomes a string."""
    if isinstance(term, Struct):
        args = ",".join(map(_term, term.args))
        plain = text(term.name) == term.name
        return f"{term.name}({args})" if plain else f"_named({quote(term.name)},{args})"
    if isinstance(term, str):
        return term if text(term) == term else quote(term)
    return repr(term) if fits(term) else quote(repr(term))


def _rule(head: str, body: Iterable[str]) -> str:
    conditions = "; ".join(body)
    if head == FALSE:
        return f":- {conditions or '#true'}."
    return f"{head} :- {conditions}." if conditions else f"{head}."


def _check_numbers(atoms: Iterable[Atom], blocks: Sequence[AspRule]) -> None:
    """clingo would take a number that it cannot hold for a name, and compare it wrongly."""
    looks = {place: rule for rule in blocks for place in rule.looks}
    for atom in atoms if looks else ():
        for position, argument in enumerate(args_of(atom)):
            rule = looks.get((*signature(atom), position))
            numbers = (part for part in subterms(argument) if isinstance(part, int | float))
            if rule and (arg := next((n for n in numbers if not fits(n)), None)):
                raise Error(
                    f"an `asp` block cannot read the number {arg} in `{text(atom)}`",
                    rule.span.at(name_of(atom)),
                    "it knows whole numbers of 32 bits only; do the sum in an ordinary rule",
                )


class Translation:
    def __init__(self, question: Question, blocks: Sequence[AspRule], meter: Meter) -> None:
        self._question, self._blocks, self._meter = question, blocks, meter
        self._assumable = sorted(question.assumptions)
        self._atoms = {**question.named, **question.theory.atoms}
        _check_numbers(self._atoms.values(), blocks)

    def _atom(self, symbol: str) -> str:
        if symbol == FALSE:
            return symbol
        atom = self._atoms.get(symbol)
        written = '"' if atom is None else _term(atom)
        return f"_named({quote(symbol)})" if written.startswith('"') else written

    def _clause(self, clause: Clause, atom: Callable[[str], str], *more: str) -> str:
        return _rule(atom(clause.head), [*map(atom, clause.body), *more])

    def _evidence(self) -> list[Clause]:
        held = [Clause(symbol, ()) for symbol in self._question.held]
        return held + [Clause(FALSE, (symbol,)) for symbol in self._question.forbidden]

    def _world(self) -> Iterator[str]:
        """Its answer sets are the ways in which things could be, if anything may be assumed."""
        for clause in [*self._question.theory.clauses, *self._evidence()]:
            yield self._clause(clause, self._atom)
        yield from (_rule(rule.head, rule.body) for rule in self._blocks)

    def _free(self, symbols: Iterable[str]) -> list[str]:
        return [f"{{ {self._atom(symbol)} }}." for symbol in symbols]

    def _solver(self, lines: Iterable[str], *options: str) -> Solver:
        span = self._blocks[0].span if self._blocks else None
        return Solver("\n".join(lines), self._meter, options, span)

    def program(self) -> str:
        """Its answer sets that are minimal in `_assume` are the explanations."""
        question = self._question
        apart = bool(self._blocks) or question.tolerant

        def entailed(symbol: str) -> str:
            return f"_entailed({self._atom(symbol)})" if apart else self._atom(symbol)

        lines = [f"% Run with: clingo 0 {' '.join(MINIMAL_MODELS)}", "", "% Assumptions"]
        for n, symbol in enumerate(self._assumable):
            heads = dict.fromkeys([self._atom(symbol), entailed(symbol)])
            lines.append(
                " ".join([f"{{ _assume({n}) }}.", *(f"{h} :- _assume({n})." for h in heads)])
            )
        lines += ["", "% Rules, constraints and observations", *self._world()]
        if self._blocks:
            lines += ["", "% An answer set of the blocks may hold more than the explanation"]
            lines += self._free(self._assumable)
        if apart:
            lines += ["", "% What the explanation and the observations entail"]
            facts = [Clause(symbol, ()) for symbol in question.observed]
            clauses = [*question.theory.clauses, *facts]
            lines += [self._clause(clause, entailed) for clause in clauses if clause.head != FALSE]
        lines += ["", "% The goal", *(f":- not {entailed(symbol)}." for symbol in question.goal)]
        return "\n".join([*lines, "#show _assume/1.", ""])

    def answers(self) -> Found:
        """Every explanation, by clingo alone."""
        found: set[frozenset[int]] = set()

        def take(numbers: list[int]) -> bool:
            # With no `_assume` left undecided, clingo would go on to list every answer set.
            fresh = frozenset(numbers) not in found
            found.add(frozenset(numbers))
            return fresh and len(found) <= self._meter.budget.size

        solver = self._solver([self.program()], *MINIMAL_MODELS, "0", "--configuration=crafty")
        try:
            solver.each_model(take)
            complete = len(found) <= self._meter.budget.size
        except CutShort:
            complete = False
        costs = [self._question.costs[symbol] for symbol in self._assumable]
        names = [self._question.assumptions[symbol].name for symbol in self._assumable]
        answers = ((sum(costs[n] for n in row), tuple(names[n] for n in row)) for row in found)
        return sorted(answers), complete

    def refuter(self) -> Refuter | None:
        """Tests assumptions against the blocks. None if these have no answer set at all."""
        solver = self._solver([*self._free(self._assumable), *self._world()])
        if solver.core(()) is not None:
            return None

        def refute(symbols: list[str]) -> list[str]:
            atoms = {self._atom(symbol): symbol for symbol in symbols}
            return [atoms[atom] for atom in solver.core(atoms) or ()]

        return refute

    @cached_property
    def read(self) -> list[str]:
        """The symbols that the blocks read."""
        reads = frozenset().union(*(rule.reads for rule in self._blocks))
        return sorted(symbol for symbol, atom in self._atoms.items() if signature(atom) in reads)

    def allowed(self, holds: Mapping[str, int], diagrams: Diagrams) -> int:
        """Where the blocks have an answer set, given where each symbol that they read holds."""
        open_ = [symbol for symbol in self.read if holds[symbol] not in (NEVER, ALWAYS)]
        lines = [f"{self._atom(symbol)}." for symbol in self.read if holds[symbol] == ALWAYS]
        lines += (_rule(rule.head, rule.body) for rule in self._blocks)
        span = self._blocks[0].span
        if found := circuit("\n".join(lines), [*map(self._atom, open_)], self._meter, span):
            inputs = dict(zip(found[1], map(holds.__getitem__, open_), strict=True))
            if (where := satisfied(found[0], inputs, diagrams)) is not None:
                return where

        # Blocks that make choices need a solver, which lists what they allow.
        lines += [f"_true({n}) :- {self._atom(symbol)}." for n, symbol in enumerate(open_)]
        lines += [*self._free(open_), "#show _true/1. #project _true/1."]
        rows: list[list[int]] = []

        def take(numbers: list[int]) -> bool:
            rows.append(numbers)
            return len(rows) * len(open_) <= self._meter.budget.size

        self._solver(lines, "0", "--project").each_model(take)
        self._meter.check(len(rows) * len(open_), span)
        sides = [(diagrams.opposite(holds[symbol]), holds[symbol]) for symbol in open_]
        ways = ([side[n in row] for n, side in enumerate(sides)] for row in map(set, rows))
        return diagrams.either(*(diagrams.both(*way) for way in ways))

    def conflict(self) -> Conflict:
        """Facts, constraints and observations that cannot all hold, with none to spare."""
        suspects: list[tuple[str, Span | None]] = []

        def suspect(written: str, span: Span | None) -> str:
            suspects.append((f"{span.place}: {written}" if span else written, span))
            return f"_kept({len(suspects) - 1})"

        lines = self._free(self._assumable)
        for clause in self._evidence():
            symbol = f"not {clause.body[0]}" if clause.body else clause.head
            kept = [] if symbol.startswith("#") else [suspect(f"observed {symbol}", None)]
            lines.append(self._clause(clause, self._atom, *kept))
        for clause in self._question.theory.clauses:
            kept = []
            if clause.span and (clause.head == FALSE or not clause.body):
                kept = [suspect(clause.span.text, clause.span)]
            lines.append(self._clause(clause, self._atom, *kept))
        for rule in self._blocks:
            lines.append(_rule(rule.head, [*rule.body, suspect(rule.span.text, rule.span)]))
        selectors = [f"_kept({n})" for n in range(len(suspects))]
        solver = self._solver([*lines, *(f"{{ {selector} }}." for selector in selectors)])
        needed = set(solver.minimal_core(selectors) or ())
        core = [entry for entry, name in zip(suspects, selectors, strict=True) if name in needed]

        members = tuple(dict.fromkeys(written for written, _ in core)) or ("the `asp` blocks",)
        spans = [span for _, span in core if span]
        listing = "".join(f"\n  {member}" for member in members)
        message, hint = "the knowledge base contradicts itself", None
        if len(spans) < len(core):
            other = "the knowledge base" if spans else "each other, given the rules"
            message = f"the observations contradict {other}"
            hint = "if an observation may be false, `explain --tolerant` allows for that"
        place = spans[-1] if spans else None
        error = Conflict(f"{message}; these cannot all hold:{listing}", place, hint)
        error.members = members
        return error
