"""What atoms are worth."""

from __future__ import annotations

from abduce.errors import Error
from abduce.logic.rules import Program
from abduce.logic.theory import Theory
from abduce.terms import Atom, Struct, Term, matches, text, variables


class Utilities:
    """Where several statements fit an atom, the one with the fewest variables counts."""

    def __init__(self, program: Program, theory: Theory) -> None:
        self._exact: dict[Term, float] = {}
        self._patterns = []
        for atom, value, _ in program.utilities:
            if unknowns := variables(atom):
                self._patterns.append((len(unknowns), text(atom), atom, value))
            else:
                self._exact[atom] = value
        self._patterns.sort(key=lambda pattern: pattern[:2])
        for symbol in theory.possible if ("utility", 2) in program.predicates else ():
            match theory.atoms.get(symbol):
                case Struct("utility", (derived, worth)):
                    if not (
                        symbol in theory.facts
                        and isinstance(worth, int | float)
                        and self._exact.setdefault(derived, worth) == worth
                    ):
                        clause = theory.possible[symbol]
                        message = f"`{text(derived)}` needs one number as its utility"
                        hint = "a rule for a utility can read only facts"
                        raise Error(message, clause and clause.span, hint)

    def __bool__(self) -> bool:
        return bool(self._exact or self._patterns)

    def of(self, atom: Atom) -> float | None:
        if atom in self._exact:
            return self._exact[atom]
        return next(
            (value for *_, pattern, value in self._patterns if matches(pattern, atom)), None
        )
