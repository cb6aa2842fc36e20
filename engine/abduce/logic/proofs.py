"""Why an explanation entails its goal, in the author's own rules."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from abduce.errors import Span
from abduce.logic.question import Question
from abduce.logic.theory import closure


@dataclass(frozen=True, slots=True, eq=False)
class Proof:
    """An atom and what it rests on. A premise that is used twice is one object."""

    atom: str
    status: str  # derived, fact, assumed or observed
    span: Span | None = field(repr=False)
    premises: tuple[Proof, ...] = field(default=(), repr=False)

    @property
    def rule(self) -> str | None:
        return self.span and self.span.text

    @property
    def file(self) -> str | None:
        return self.span and self.span.source.name

    @property
    def line(self) -> int | None:
        return self.span and self.span.line


def prove(question: Question, assumed: Iterable[str]) -> tuple[Proof, ...]:
    """A proof of each atom of the goal."""
    steps = closure(question.theory.clauses, [*question.observed, *assumed])
    # A symbol of the engine's own stands for its premises, so that only the author's are seen.
    proofs: dict[str, tuple[Proof, ...]] = {}
    for symbol, clause in steps.items():
        if clause is None:
            seen = symbol in question.observed
            status, span = (
                ("observed", None) if seen else ("assumed", question.assumptions[symbol].span)
            )
            premises: tuple[Proof, ...] = ()
        else:
            status, span = "derived" if clause.body else "fact", clause.span
            if any(s.startswith("#") and s in question.assumptions for s in clause.body):
                status = "assumed"
            premises = tuple(proof for premise in clause.body for proof in proofs[premise])
        own = symbol.startswith("#")
        proofs[symbol] = premises if own else (Proof(symbol, status, span, premises),)
    return tuple(proofs[symbol][0] for symbol in question.goal)
