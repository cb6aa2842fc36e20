"""Prime implicates: clauses that follow from a theory and have no literal to spare."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from abduce.logic.frontier import Chain, Columns, shrink
from abduce.logic.theory import FALSE, Clause, by_head, closure

_BATCH = 8192


def primes(clauses: Sequence[Clause]) -> list[Clause]:
    """One prime implicate inside each clause, without repeats. Together they are equivalent to it.

    A tautology has none. The choice of prime does not depend on the order of the clauses.

    >>> [str(c) for c in primes([Clause("g", ("a", "b")), Clause("b", ("a",))])]
    ['g :- a.', 'b :- a.']
    """
    facts = closure(clauses)
    if FALSE in facts:
        return [Clause(FALSE, ())]
    stripped = [
        Clause(head, () if head in facts else tuple(sorted(set(body).difference(facts))), span)
        for head, body, span in clauses
        if head not in body
    ]
    index = by_head(clause for clause in stripped if clause.body)
    uses = Counter(symbol for clause in stripped for symbol in clause.body)

    # Constraints aside, part of a body can do the work of the whole only through a second use.
    doubtful = [
        n
        for n, (_, body, _) in enumerate(stripped)
        if body and (FALSE in index or (len(body) > 1 and any(uses[s] > 1 for s in body)))
    ]
    if doubtful:
        number = {symbol: n for n, symbol in enumerate(sorted({*uses, *index, FALSE}))}
        chain = Chain(index, index, number)
        for start in range(0, len(doubtful), _BATCH):
            batch = doubtful[start : start + _BATCH]
            shrunk = _shrunk([stripped[n] for n in batch], chain, number)
            for n, prime in zip(batch, shrunk, strict=True):
                stripped[n] = prime
    return list({clause[:2]: clause for clause in stripped}.values())


def _shrunk(batch: list[Clause], chain: Chain, number: dict[str, int]) -> list[Clause]:
    columns = [0] * len(number)
    for row, clause in enumerate(batch):
        for symbol in clause.body:
            columns[number[symbol]] |= 1 << row
    absurd = chain.close(columns.copy())[number[FALSE]]
    heads = [FALSE if absurd >> row & 1 else clause.head for row, clause in enumerate(batch)]
    wanted: dict[int, int] = {}
    for row, head in enumerate(heads):
        wanted[number[head]] = wanted.get(number[head], 0) | 1 << row

    def entails_head(trial: Columns) -> int:
        chain.close(trial)
        return sum(trial[head] & rows for head, rows in wanted.items())

    shrink(columns, entails_head)
    return [
        Clause(head, tuple(s for s in clause.body if columns[number[s]] >> row & 1), clause.span)
        for row, (head, clause) in enumerate(zip(heads, batch, strict=True))
    ]
