"""The one module that talks to clingo. Text goes in, and plain values come out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import clingo
from clingo import ast

from abduce.errors import CutShort, Error, Span
from abduce.logic.budget import Meter
from abduce.logic.rules import AspRule
from abduce.terms import Signature, Struct, Term

LARGEST_TERM = 200  # names and numbers in one term
MINIMAL_MODELS = ("--heuristic=Domain", "--enum-mode=domRec", "--dom-mod=5,16")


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


class _Watch:
    """Grounding cannot be interrupted from outside, but it stops when an observer raises."""

    def __init__(self, meter: Meter, allowance: int, span: Span | None) -> None:
        self._meter, self._span = meter, span
        self._limit = meter.budget.size // 5
        self._left = self._limit + allowance

    def rule(self, *_: object) -> None:
        self._left -= 1
        if self._left < 0:
            raise CutShort(
                f"grounding stopped after {self._limit:,} rules, with no end in sight",
                self._span,
                "look for a rule that feeds itself or joins too much, or raise the size budget",
            )
        if not self._left & 1023:
            self._meter.check(span=self._span)


def _control(*options: str) -> clingo.Control:
    return clingo.Control([*options, "--warn=none"], logger=lambda *_: None)


def _ground(
    control: clingo.Control, program: str, meter: Meter, span: Span | None, context: object = None
) -> None:
    watch: Any = _Watch(meter, 2 * program.count("\n"), span)
    control.register_observer(watch)
    control.add("base", [], program)
    try:
        control.ground([("base", [])], context)
    except Error as copy:  # clingo wraps what a callback raises in another error of the same class.
        raise copy.args[0] from None


class Grounder:
    """Runs a program of encoded terms, in which `@call(N, ...)` calls the N-th function."""

    def __init__(
        self, functions: Sequence[tuple[Span, Callable[..., Sequence[Term]]]], meter: Meter
    ) -> None:
        self._functions, self._meter = functions, meter
        self._terms: dict[clingo.Symbol, tuple[Term, int]] = {}
        self._symbols: dict[Term, clingo.Symbol] = {}
        self._calls = 0
        self._control = _control()

    def run(self, program: str) -> None:
        _ground(self._control, program, self._meter, None, self)

    def count(self, name: str, arity: int) -> int:
        """Enough of a count to tell which predicate has run away."""
        atoms = self._control.symbolic_atoms.by_signature(name, arity)
        return sum(1 for _ in islice(atoms, self._meter.budget.size // 50))

    def call(self, which: clingo.Symbol, *args: clingo.Symbol) -> list[clingo.Symbol]:
        span, function = self._functions[which.number]
        self._calls += 1
        if not self._calls & 255:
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
        """The arguments of each atom of a predicate, and whether the atom is certain."""
        for count, atom in enumerate(self._control.symbolic_atoms.by_signature(name, arity)):
            if not count & 1023:
                self._meter.check()
            yield [self._decode(arg)[0] for arg in atom.symbol.arguments], atom.is_fact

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


class Solver:
    """One grounded program, asked many times. Atoms are written as clingo writes them."""

    def __init__(
        self, program: str, meter: Meter, options: Sequence[str] = (), span: Span | None = None
    ) -> None:
        self._meter = meter
        self._control = _control(*options)
        _ground(self._control, program, meter, span)
        self._literals: dict[str, int] = {}

    def core(self, atoms: Iterable[str]) -> list[str] | None:
        """None if some answer set has all these choice atoms; else some that none has together."""
        asked = {self._literal(atom): atom for atom in atoms}
        with self._control.solve(assumptions=list(asked), async_=True) as search:
            self._wait(search)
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
            self._wait(search)
            search.get()

    def _wait(self, search: clingo.SolveHandle) -> None:
        while not search.wait(0.05):  # Only a polled search answers Ctrl-C.
            self._meter.check()

    def _literal(self, atom: str) -> int:
        if atom not in self._literals:
            found = self._control.symbolic_atoms[clingo.parse_term(atom)]
            assert found is not None
            self._literals[atom] = found.literal
        return self._literals[atom]


def parse_block(block: Span) -> list[AspRule]:
    """The rules between an `asp` block's braces. Anything that could do more is refused."""
    written = block.source.text[block.start : block.end]

    def here(start: int, end: int) -> Span:
        return Span(block.source, block.start + start, block.start + end)

    # Looked for in the raw text, because clingo reads an included file while it parses.
    if found := re.search(r"#\s*(include|script)|\0", written):
        raise Error("an `asp` block cannot run scripts or read files", here(*found.span()))
    for found in re.finditer(r'"(?:[^"\\\n]|\\["\\n])*"|%.*|([^\0-\x7f]|\'\w[^\'\n]*\')', written):
        if found[1] and not (found[1][0] == "'" and written[found.start() - 1].isalnum()):
            hint = 'inside an `asp` block, such a name goes in double quotes: "Müller"'
            raise Error(f"clingo cannot read `{found[1]}`", here(*found.span()), hint)

    lines = written.split("\n")

    def offset(line: int, column: int) -> int:
        start = sum(len(earlier) + 1 for earlier in lines[: line - 1])
        within = "".join(lines[line - 1 : line]).encode()[: column - 1].decode(errors="ignore")
        return min(len(written), start + len(within))

    messages: list[str] = []
    statements: list[ast.AST] = []
    rules = []
    try:
        ast.parse_string(written, statements.append, logger=lambda _, m: messages.append(m))
        for statement in statements[1:]:  # The first is an implicit `#program base.`
            begin, end = statement.location.begin, statement.location.end
            span = here(offset(begin.line, begin.column), offset(end.line, end.column))
            if statement.ast_type != ast.ASTType.Comment:
                rules.append(_asp_rule(statement, span))
        control = clingo.Control(["--warn=none"], logger=lambda _, m: messages.append(m))
        control.add("base", [], written)
        control.ground([])  # This checks safety and grounds nothing.
    except RuntimeError:
        report = "\n".join(messages)
        unsafe = re.search(r":(\d+):(\d+)\S* note: '(.*)' is unsafe", report)
        place = unsafe or re.search(r":(\d+):(\d+)", report)
        start = offset(int(place[1]), int(place[2])) if place else 0
        if unsafe:
            name = "_" if unsafe[3].startswith("#") else unsafe[3]
            hint = f"bind `{name}` in a positive atom of the rule's body"
            raise Error(f"`{name}` is unsafe", here(start, start + len(name)), hint) from None
        hint = "an `asp` block holds clingo rules, each ending in a full stop"
        raise Error("clingo cannot read the rule from here", here(start, start + 1), hint) from None
    return rules


def _asp_rule(statement: ast.AST, span: Span) -> AspRule:
    if statement.ast_type != ast.ASTType.Rule:
        raise Error("an `asp` block holds only rules and constraints", span)
    for node in _nodes(statement):
        if node.ast_type == ast.ASTType.Function and node.external:
            raise Error("an `asp` block cannot call functions with `@`", span.at(node.name))
        if node.ast_type == ast.ASTType.TheoryAtom:
            raise Error("an `asp` block cannot use theory atoms", span)
    plain = statement.unpool()
    reads = frozenset(p for rule in plain for p in _predicates(_nodes(rule)))
    for name, _ in reads:
        if name.startswith("_"):
            raise Error("names that start with `_` belong to the engine", span.at(name))
    derives = frozenset(p for rule in plain for p in _predicates(_nodes(rule.head, "condition")))
    return AspRule(str(statement.head), tuple(map(str, statement.body)), span, derives, reads)


def _nodes(root: ast.AST, skipped: str = "") -> Iterator[ast.AST]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        for key in node.child_keys:
            child = getattr(node, key)
            if key != skipped and child is not None:
                stack += [child] if isinstance(child, ast.AST) else child


def _predicates(nodes: Iterable[ast.AST]) -> Iterator[Signature]:
    for node in nodes:
        if node.ast_type == ast.ASTType.SymbolicAtom:
            atom = node.symbol
            if atom.ast_type == ast.ASTType.Function:
                yield atom.name, len(atom.arguments)
