"""Doing ahead of time all that does not depend on the observations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from abduce.errors import Error
from abduce.logic import directives
from abduce.logic.budget import Meter
from abduce.logic.compilation import Compilation, Scope, Stored, compiled
from abduce.logic.families import Families
from abduce.logic.reasoner import Query, Reasoner
from abduce.logic.theory import FALSE, Theory
from abduce.logic.turns import finish
from abduce.terms import Atom, text


def solve(
    reasoner: Reasoner, goals: Sequence[Atom], meter: Meter
) -> tuple[Stored, dict[str, int | None]]:
    """The theory and its goals' diagrams, and how many explanations each goal has."""
    program, theory = reasoner.program, reasoner.theory(meter)
    reasoner.check(reasoner.evidence, meter)
    for goal in goals:
        if reasoner.theory(meter, wanted=[goal]) is not theory:
            message = f"`{text(goal)}` rests on a prior for anyone, so each query grounds it afresh"
            raise Error(message, hint=f"compile a goal that reads it: `goal :- {text(goal)}.`")
    asked = [atom for atom in directives.queries(program, theory) if text(atom) in theory.possible]
    symbols = tuple(dict.fromkeys(map(text, goals or asked))) or _unread(theory)
    if not symbols:
        return Stored(theory, ()), {}

    watched = [*directives.observables(program, theory), *(atom for atom, _ in reasoner.evidence)]
    apart = symbols
    if program.asp:
        from abduce.logic.asp import Translation

        apart += tuple(Translation(reasoner.question(Query(()), meter), program.asp, meter).read)
    scope = Scope((), watched=tuple(sorted(map(text, watched))), apart=apart)

    def built(counting: bool) -> Compilation:
        return finish(
            compiled(theory, theory.assumptions, scope._replace(counting=counting), meter)
        )

    weighing = built(counting=False)
    if program.asp:
        return Stored(theory, (_packed(weighing, symbols, meter),)), dict.fromkeys(symbols)
    counting = _packed(
        _solved(weighing if weighing.counts else built(True), symbols, meter), symbols, meter
    )
    counts: dict[str, int | None] = {
        symbol: finish(counting.count(Scope((symbol,)), meter)) for symbol in symbols
    }
    others = () if weighing.counts else (_packed(weighing, symbols, meter),)
    return Stored(theory, (counting, *others)), counts


def _unread(theory: Theory) -> tuple[str, ...]:
    """What rules conclude and no rule reads, such as a fault tree's top and its alarms."""
    plain = {symbol for symbol, atom in theory.atoms.items() if directives.is_plain(atom)}
    others = theory.atoms.keys() - plain
    heads = (plain & theory.by_head.keys() & theory.possible.keys()) - theory.facts.keys()
    readers = (clause for clause in theory.clauses if clause.head not in others)
    read = {s for head, body, _ in readers if head != FALSE for s in body}
    return tuple(sorted(heads - read))


def _solved(compilation: Compilation, goals: Sequence[str], meter: Meter) -> Compilation:
    diagrams, families, holds = compilation.diagrams(meter), Families(meter), compilation.holds
    found = {
        goal: finish(families.explanations(diagrams, holds[goal], holds[FALSE])) for goal in goals
    }
    nodes, numbers = families.packed(found.values())
    solutions = {goal: numbers[family] for goal, family in found.items()}
    return replace(compilation, families=nodes, solutions=solutions)


def _packed(compilation: Compilation, goals: Sequence[str], meter: Meter) -> Compilation:
    """Without the nodes that were only steps on the way. A weighing stops at its goal's node."""
    holds, assumed = compilation.holds, compilation.assumed
    first = [holds[symbol] for symbol in (FALSE, *goals)]
    nodes, numbers = compilation.diagrams(meter).packed(first, holds.values(), assumed.values())
    return replace(
        compilation,
        nodes=nodes,
        holds={symbol: numbers[node] for symbol, node in holds.items()},
        assumed={symbol: numbers[node] for symbol, node in assumed.items()},
    )
