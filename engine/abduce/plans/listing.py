"""A knowledge base as the Horn clauses that it becomes."""

from __future__ import annotations

from collections.abc import Iterable

from abduce.errors import Span
from abduce.language.syntax import Action, Effect
from abduce.logic.theory import Assumption, Clause, Theory
from abduce.plans.compiling import Compiled
from abduce.plans.methods import Task
from abduce.terms import name_of, text


def listing(compiled: Compiled, theory: Theory, prime: bool) -> str:
    """States change as a plan goes on, so actions and tactics are primed apart from the rules."""
    actions, tactics = Theory(), Theory()
    for action in compiled.library.actions.values():
        _add_action(action, actions)
    for task in compiled.tasks:
        _add_task(task, tactics)
    sections = []
    for title, part in ("Rules", theory), ("Actions", actions), ("Tactics", tactics):
        lines = [(_declaration(symbol, a), a.span) for symbol, a in part.assumptions.items()]
        lines += [(str(clause), clause.span) for clause in (part.primes if prime else part.clauses)]
        if lines:
            sections.append("\n".join([f"% {title}", *_with_places(lines)]))
    return "\n\n".join(sections) + "\n"


def _declaration(symbol: str, assumption: Assumption) -> str:
    return (
        f"abducible {symbol}."
        if assumption.prior is None
        else f"{assumption.prior:.12g}::{symbol}."
    )


def _with_places(lines: list[tuple[str, Span | None]]) -> Iterable[str]:
    width = min(60, max(len(line) for line, _ in lines))
    return (f"{line:{width}}  % {span.place}" if span else line for line, span in lines)


def _assume(theory: Theory, symbol: str, prior: float, span: Span) -> str:
    theory.assumptions[symbol] = Assumption(symbol, prior, span)
    return symbol


def _add_action(action: Action, theory: Theory) -> None:
    head = text(action.head)
    needs = [text(atom) if holds else f"#absent({text(atom)})" for atom, holds in action.requires]
    succeeds = _assume(theory, f"#succeeds({head})", action.succeeds, action.span)
    theory.clauses.append(Clause(head, (*needs, succeeds), action.span))
    _add_effects(action.effects, head, (head,), theory)


def _add_effects(
    effects: Iterable[Effect], owner: str, body: tuple[str, ...], theory: Theory
) -> None:
    for n, ((atom, holds), probability, span) in enumerate(effects, 1):
        chance = _assume(theory, f"#effect({owner}, {n})", probability, span)
        head = f"#{'begins' if holds else 'ends'}({text(atom)})"
        theory.clauses.append(Clause(head, (*body, chance), span))


def _add_task(task: Task, theory: Theory) -> None:
    for way, method in enumerate(task.methods, 1):
        place = f"{name_of(task.head)}{f'.{way}' if len(task.methods) > 1 else ''}"
        body = []
        if method.choice:
            body.append(
                _assume(theory, f"{text(method.choice)}@{place}", method.share, method.span)
            )
        for position, call in enumerate(method.calls, 1):
            if isinstance(call.target, Action):
                symbol = f"{text(call.atom)}@{place}.{position}"
                body.append(_assume(theory, symbol, call.target.succeeds, call.span))
            else:
                body.append(text(call.atom))
        head = text(method.head or task.head)
        theory.clauses.append(Clause(head, tuple(body), method.span))
        _add_effects(method.effects, place, tuple(body), theory)
