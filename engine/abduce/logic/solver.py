"""Running clingo. Text goes in, and plain values come out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice
from threading import Thread
from typing import Any

import clingo

from abduce.errors import CutShort, Error, Span
from abduce.logic.budget import Meter
from abduce.logic.circuits import VIOLATED, Gate
from abduce.terms import Struct, Term

LARGEST_TERM = 200  # names and numbers in one term
MINIMAL_MODELS = ("--heuristic=Domain", "--enum-mode=domRec", "--dom-mod=5,16")
_POLL = 0.05  # seconds


def encode(term: Term) -> str:
    """A ground term in a form that survives clingo, whatever its names and numbers."""
    if isinstance(term, str):
        return quote(term)
    if isinstance(term, Struct):
        return f"f({quote(term.name)},{','.join(map(encode, term.args))})"
    return repr(term) if fits(term) else f'n("{term!r}")'


def fits(term: Term) -> bool:
    return isinstance(term, int) and abs(term) < 2**31


def quote(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + escaped.replace("\0", "\\\\0") + '"'


class TooManyRules(CutShort):
    """Grounding has stopped, so the grounder can be asked how far it got."""


class _Watch:
    """Grounding cannot be interrupted from outside, but it stops when an observer raises."""

    def __init__(self, meter: Meter, allowance: int, span: Span | None) -> None:
        self._span = span
        self._limit = meter.budget.size // 5
        self._left = self._limit + allowance

    def abandon(self) -> None:
        self._left = 0

    def rule(self, *_: object) -> None:
        self._left -= 1
        if self._left < 0:
            raise TooManyRules(
                f"grounding stopped after {self._limit:,} rules, with no end in sight",
                self._span,
                "look for a rule that feeds itself or joins too much, or raise the size budget",
            )


def _control(*options: str) -> clingo.Control:
    return clingo.Control([*options, "--warn=none"], logger=lambda *_: None)


def _ground(
    control: clingo.Control, program: str, meter: Meter, span: Span | None, context: object = None
) -> None:
    watch: Any = _Watch(meter, 2 * program.count("\n"), span)
    control.register_observer(watch)
    control.add("base", [], program)
    problems: list[BaseException] = []

    def work() -> None:
        try:
            control.ground([("base", [])], context)
        except Error as copy:  # clingo wraps what a callback raises in another of the same class.
            problems.append(copy.args[0])
        except (RuntimeError, MemoryError):
            problems.append(
                Error("clingo cannot ground this: it, or a sum in it, is too large", span)
            )
        except Exception as problem:
            problems.append(problem)

    # A join that yields nothing never reaches the observer, so the query must be able to leave it.
    # The thread is no daemon, because clingo crashes if the process ends under it.
    worker = Thread(target=work)
    worker.start()
    try:
        while worker.is_alive():
            meter.check(span=span)
            worker.join(_POLL)
    finally:
        watch.abandon()
    if problems:
        raise problems[0]


def _wait(search: clingo.SolveHandle, meter: Meter) -> None:
    while not search.wait(_POLL):  # Only a polled search answers Ctrl-C.
        meter.check()


class Grounder:
    """Runs a program of encoded terms, in which `@call(N, ...)` calls the N-th function."""

    def __init__(
        self, functions: Sequence[tuple[Span, Callable[..., Sequence[Term]]]], meter: Meter
    ) -> None:
        self._functions, self._meter = functions, meter
        self._terms: dict[clingo.Symbol, tuple[Term, int]] = {}
        self._symbols: dict[Term, clingo.Symbol] = {}
        self._control = _control("2")
        self._control.enable_cleanup = False  # Solving must leave the ground atoms as they are.

    def run(self, program: str) -> None:
        _ground(self._control, program, self._meter, None, self)

    def count(self, name: str, arity: int) -> int:
        """Enough of a count to tell which predicate has run away."""
        atoms = self._control.symbolic_atoms.by_signature(name, arity)
        return sum(1 for _ in islice(atoms, self._meter.budget.size // 50))

    def call(self, which: clingo.Symbol, *args: clingo.Symbol) -> list[clingo.Symbol]:
        span, function = self._functions[which.number]
        self._meter.check(span=span)
        decoded = [self._decode(arg) for arg in args]
        values = function(*[term for term, _ in decoded])
        limit = self._meter.budget.size // 25
        too_large = any(size > LARGEST_TERM for _, size in decoded)
        if too_large or len(values[: limit + 1]) > limit or len(self._terms) > limit:
            made = f"a term of {LARGEST_TERM} parts" if too_large else f"{limit:,} new terms"
            raise CutShort(
                f"this rule seems to ground for ever: stopped at {made}",
                span,
                "give it a bound, as in `n(X + 1) :- n(X), X < 100.`",
            )
        return [self._symbol(value) for value in values]

    def instances(self, name: str, arity: int) -> Iterator[tuple[list[Term], bool]]:
        """The arguments of each atom of a predicate that may hold, and whether it surely does."""
        for count, atom in enumerate(self._control.symbolic_atoms.by_signature(name, arity)):
            symbol, fact = atom.symbol, atom.is_fact
            if not count & 1023:
                self._meter.check()
            if fact or self._only_model is None or symbol in self._only_model:
                values = [self._decode(arg)[0] for arg in symbol.arguments]
                yield values, fact or self._only_model is not None

    @cached_property
    def _only_model(self) -> set[clingo.Symbol] | None:
        """Grounding alone does not settle recursion through `not`, even where it has no cycle."""
        models: list[set[clingo.Symbol]] = []

        def keep(model: clingo.Model) -> None:
            models.append(set(model.symbols(atoms=True)))

        with self._control.solve(on_model=keep, async_=True) as search:
            _wait(search, self._meter)
        return models[0] if len(models) == 1 else None

    def _symbol(self, term: Term) -> clingo.Symbol:
        if isinstance(term, int) and fits(term):
            return clingo.Number(term)
        if term not in self._symbols:
            self._symbols[term] = clingo.parse_term(encode(term))
        return self._symbols[term]

    def _decode(self, symbol: clingo.Symbol) -> tuple[Term, int]:
        """The term and its size."""
        known = self._terms.get(symbol)
        if known is None:
            kind = symbol.type
            if kind == clingo.SymbolType.Function:
                first, *rest = symbol.arguments
                name, parts = first.string, [self._decode(part) for part in rest]
                if parts:
                    size = 1 + sum(size for _, size in parts)
                    known = Struct(name, tuple(term for term, _ in parts)), size
                else:
                    known = int(name) if name.lstrip("-").isdigit() else float(name), 1
            else:
                known = symbol.number if kind == clingo.SymbolType.Number else symbol.string, 1
            self._terms[symbol] = known
        return known


class _Recorder:
    """Collects a ground program's rules, as long as each is a gate."""

    def __init__(self) -> None:
        self.gates: list[Gate] = []
        self.whole = True

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self.weight_rule(choice, head, len(body), [(literal, 1) for literal in body])

    def weight_rule(
        self, choice: bool, head: Sequence[int], needed: int, body: Sequence[tuple[int, int]]
    ) -> None:
        self.whole &= not choice and len(head) <= 1 and all(weight >= 0 for _, weight in body)
        self.gates.append(Gate(head[0] if head else VIOLATED, needed, body))


def circuit(
    program: str, inputs: Sequence[str], meter: Meter, span: Span
) -> tuple[list[Gate], list[int]] | None:
    """A program's ground rules, and the numbers of its input atoms. None if it has choices."""
    control = _control()
    recorder: Any = _Recorder()
    control.register_observer(recorder)
    _ground(control, "\n".join([*(f"#external {a}. [free]" for a in inputs), program]), meter, span)
    numbers = [_literal(control, atom) for atom in inputs]
    return (recorder.gates, numbers) if recorder.whole else None


def _literal(control: clingo.Control, atom: str) -> int:
    found = control.symbolic_atoms[clingo.parse_term(atom)]
    assert found is not None
    return found.literal


class Solver:
    """One grounded program, asked many times. Atoms are written as clingo writes them."""

    def __init__(
        self, program: str, meter: Meter, options: Sequence[str] = (), span: Span | None = None
    ) -> None:
        self._meter = meter
        self._control = _control(*options)
        _ground(self._control, program, meter, span)
        self._literal = cache(partial(_literal, self._control))

    def core(self, atoms: Iterable[str]) -> list[str] | None:
        """None if some answer set has all these choice atoms; else some that none has together."""
        asked = {self._literal(atom): atom for atom in atoms}
        with self._control.solve(assumptions=list(asked), async_=True) as search:
            _wait(search, self._meter)
            if search.get().satisfiable:
                return None
            return [asked[literal] for literal in search.core() if literal in asked]

    def minimal_core(self, atoms: Iterable[str]) -> list[str] | None:
        core = self.core(atoms)
        needed: list[str] = []
        while core:
            smaller = self.core([*needed, *core[1:]])
            if smaller is None:
                needed.append(core.pop(0))
            else:
                core = [atom for atom in core[1:] if atom in smaller]
        return None if core is None else needed

    def each_model(self, take: Callable[[list[int]], bool]) -> None:
        """Pass on the number in each shown atom of each answer set, while `take` says True."""

        def on_model(model: clingo.Model) -> bool:
            return take([int(digits) for digits in re.findall(r"\d+", str(model))])

        with self._control.solve(on_model=on_model, async_=True) as search:
            _wait(search, self._meter)
            search.get()
