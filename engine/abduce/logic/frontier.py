"""Forward chaining on thousands of sets of symbols at once.

Symbols are numbered. A set is a *row*: an integer with a bit per symbol. Transposed, each symbol
has a *column*: an integer with a bit per set. A clause is then an AND of columns, and Python's big
integers apply it to every set in one operation.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import repeat, starmap
from operator import or_
from struct import iter_unpack

from abduce.logic.theory import Clause, below, components

Columns = list[int]
_Definition = tuple[int, list[tuple[int, tuple[int, ...]]]]  # head, bodies as (first, rest)


class Chain:
    """The clauses that the roots depend on, ordered for one sweep. Bodies must not be empty."""

    def __init__(
        self, index: Mapping[str, Sequence[Clause]], roots: Iterable[str], number: Mapping[str, int]
    ) -> None:
        self._strata: list[tuple[bool, list[_Definition]]] = []
        for component in components(roots, below(index)):
            cyclic = len(component) > 1
            if cyclic or not self._strata or self._strata[-1][0]:
                self._strata.append((cyclic, []))
            for head in reversed(component):
                bodies = [[number[s] for s in clause.body] for clause in index.get(head, ())]
                if bodies:
                    self._strata[-1][1].append((number[head], [(b[0], (*b[1:],)) for b in bodies]))

    def close(self, columns: Columns) -> Columns:
        """Add, in place, all that follows from each set."""
        for cyclic, definitions in self._strata:
            again = True
            while again:
                again = False
                for head, bodies in definitions:
                    holds = before = columns[head]
                    for first, rest in bodies:
                        if fires := columns[first]:
                            for symbol in rest:
                                fires &= columns[symbol]
                            holds = holds | fires if holds else fires
                    columns[head] = holds
                    if cyclic and holds != before:
                        again = True
        return columns


def shrink(columns: Columns, suffices: Callable[[Columns], int]) -> None:
    """Drop, in place, every member that a set can do without.

    `suffices` says which of the given sets have some property that supersets inherit; it may
    overwrite its argument. Each round tries every set without its next untried member, so there
    are as many rounds as the largest set has members.
    """
    untried = [(symbol, column) for symbol, column in enumerate(columns) if column]
    while untried:
        trial = columns.copy()
        busy, taken, later = 0, [], []
        for symbol, sets in untried:
            waiting = sets & busy
            if waiting:
                later.append((symbol, waiting))
            if waiting != sets:
                sets ^= waiting
                busy |= sets
                trial[symbol] ^= sets
                taken.append((symbol, sets))
        if spare := suffices(trial) & busy:
            for symbol, sets in taken:
                columns[symbol] ^= sets & spare
        untried = later


def to_columns(rows: Sequence[int], width: int) -> Columns:
    """Bit i of column j is bit j of row i."""
    size, blocks = -(-width // 8), -(-len(rows) // 8)
    table = b"".join(map(int.to_bytes, rows, repeat(size))).ljust(8 * size * blocks, b"\0")
    masks = _masks(blocks)
    columns: Columns = []
    for offset, used in reversed(list(enumerate(reduce(or_, rows, 0).to_bytes(size)))):
        lanes = [0] * 8
        if used:
            starts = range(offset, 8 * size, size)
            lanes = _swap([int.from_bytes(table[s :: 8 * size], "little") for s in starts], masks)
        columns += lanes
    return columns


def to_rows(columns: Columns, count: int) -> Iterable[int]:
    """The inverse of `to_columns`, padded with empty rows."""
    size, blocks = len(columns) // 8, -(-count // 8)
    table = bytearray(8 * size * blocks)
    masks = _masks(blocks)
    for byte in range(size):
        if any(lanes := columns[8 * byte : 8 * byte + 8]):
            for row, lane in enumerate(_swap(lanes, masks), 1):
                table[row * size - 1 - byte :: 8 * size] = lane.to_bytes(blocks, "little")
    return starmap(int.from_bytes, iter_unpack(f"{size}s", table))


def _masks(blocks: int) -> list[tuple[int, int]]:
    patterns = (4, b"\x0f"), (2, b"\x33"), (1, b"\x55")
    return [(shift, int.from_bytes(pattern * blocks)) for shift, pattern in patterns]


def _swap(lanes: list[int], masks: list[tuple[int, int]]) -> list[int]:
    """Transpose the 8 × 8 bit matrix that each byte position of eight integers holds."""
    for shift, mask in masks:
        for low in range(8):
            if not low & shift:
                moved = ((lanes[low] >> shift) ^ lanes[low + shift]) & mask
                lanes[low + shift] ^= moved
                lanes[low] ^= moved << shift
    return lanes


def members(row: int) -> list[int]:
    """The numbers of a row's bits, highest first."""
    found = []
    while row:
        found.append(top := row.bit_length() - 1)
        row ^= 1 << top
    return found
