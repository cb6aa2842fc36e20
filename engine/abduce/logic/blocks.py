"""Reading `asp` blocks, with clingo's own parser."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import clingo
from clingo import ast

from abduce.errors import Error, Span
from abduce.logic.rules import AspRule
from abduce.logic.solver import fits
from abduce.terms import Signature, constant, text

_STRING = r'"(?:[^"\\\n]|\\["\\n])*"'
_PARTS = 1000
_SHAPE = re.compile(_STRING + r"|%\*[\s\S]*?\*%|%.*|(\.\.|[-+*/\\^&?~|(])|([),;.])")


def parse_block(block: Span) -> list[AspRule]:
    """The rules between an `asp` block's braces. Anything that could do more is refused."""
    written = block.source.text[block.start : block.end]

    def here(start: int, end: int) -> Span:
        return Span(block.source, block.start + start, block.start + end)

    # Looked for in the raw text, because clingo reads an included file while it parses.
    if found := re.search(r"#\s*(include|script)|\0", written):
        raise Error("an `asp` block cannot run scripts or read files", here(*found.span()))
    for found in re.finditer(_STRING + r"|%.*|([^\0-\x7f]|\'\w[^\'\n]*\')", written):
        if found[1] and not (found[1][0] == "'" and written[found.start() - 1].isalnum()):
            hint = 'inside an `asp` block, such a name goes in double quotes: "Müller"'
            raise Error(f"clingo cannot read `{found[1]}`", here(*found.span()), hint)
    for found in re.finditer(_STRING + r"|%.*|\b(\d{10,})", written):
        if found[1] and not fits(constant(found[1])):
            raise Error("an `asp` block knows numbers of 32 bits only", here(*found.span()))

    if found := _too_involved(written):
        message = f"a term in an `asp` block has at most {_PARTS:,} brackets and operators"
        raise Error(message, here(*found.span()))

    lines = written.split("\n")

    def offset(line: int, column: int) -> int:
        start = sum(len(earlier) + 1 for earlier in lines[: line - 1])
        within = "".join(lines[line - 1 : line]).encode()[: column - 1].decode(errors="ignore")
        return min(len(written), start + len(within))

    messages: list[str] = []
    statements: list[ast.AST] = []
    rules = []
    # clingo ends the process if a message quotes half a character, so it tries a plain copy first.
    masked = re.sub(rb"[\x80-\xff]", b"`", written.encode()).decode()
    try:
        for version in (masked, written):
            statements.clear()
            ast.parse_string(version, statements.append, logger=lambda _, m: messages.append(m))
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


def _too_involved(written: str) -> re.Match[str] | None:
    """Where a term passes the limit. clingo walks terms by recursion, and a deep one crashes it."""
    depth = parts = 0
    for found in _SHAPE.finditer(written):
        depth += (found[0] == "(") - (found[0] == ")")
        if found[1] and (parts := parts + 1) > _PARTS:
            return found
        if found[0] in (",", ";", ".") and depth <= 0:
            depth = parts = 0
    return None


def _asp_rule(statement: ast.AST, span: Span) -> AspRule:
    if statement.ast_type != ast.ASTType.Rule:
        raise Error("an `asp` block holds only rules and constraints", span)
    for node in _nodes(statement):
        if node.ast_type == ast.ASTType.Function and node.external:
            raise Error("an `asp` block cannot call functions with `@`", span.at(node.name))
        if node.ast_type == ast.ASTType.TheoryAtom:
            raise Error("an `asp` block cannot use theory atoms", span)
    plain = statement.unpool()
    atoms = [atom for rule in plain for atom in _atoms(rule)]
    reads = _predicates(atoms)
    for name, _ in reads:
        if name.startswith("_"):
            raise Error("names that start with `_` belong to the engine", span.at(name))
    derives = _predicates(atom for rule in plain for atom in _atoms(rule.head, "condition"))
    looks = frozenset(
        (atom.name, len(atom.arguments), position)
        for atom in atoms
        for position, argument in enumerate(atom.arguments)
        if str(argument) != "_"
    )
    head, *body = map(_written, (statement.head, *statement.body))
    return AspRule(head, tuple(body), span, derives, reads, looks)


def _written(part: ast.AST) -> str:
    """Outside a block `"bob"` is `bob`, so it is inside one too."""

    def bare(string: re.Match[str]) -> str:
        name = string[0][1:-1]
        return name if text(name) == name or fits(constant(name)) else string[0]

    return re.sub(_STRING, bare, str(part))


def _nodes(root: ast.AST, skipped: str = "") -> Iterator[ast.AST]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        for key in node.child_keys:
            child = getattr(node, key)
            if key != skipped and child is not None:
                stack += [child] if isinstance(child, ast.AST) else child


def _atoms(root: ast.AST, skipped: str = "") -> Iterator[ast.AST]:
    nodes = _nodes(root, skipped)
    symbols = (node.symbol for node in nodes if node.ast_type == ast.ASTType.SymbolicAtom)
    return (symbol for symbol in symbols if symbol.ast_type == ast.ASTType.Function)


def _predicates(atoms: Iterable[ast.AST]) -> frozenset[Signature]:
    return frozenset((atom.name, len(atom.arguments)) for atom in atoms)
