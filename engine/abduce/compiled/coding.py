"""Theories and compilations as JSON values, with their nodes in a tail of bytes."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import Any

from abduce.errors import Source, Span
from abduce.logic.compilation import Compilation, Stored
from abduce.logic.nodes import Node
from abduce.logic.reduction import Unit
from abduce.logic.theory import Assumption, Clause, Theory
from abduce.terms import Struct

_NODE = struct.Struct("<iii")
_PLAIN = "weighs", "counts", "priors", "variables", "holds", "assumed", "solutions"


class Encoder:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._numbers = {source: n for n, source in enumerate(sources)}
        self.tail = bytearray()

    def stored(self, stored: Stored) -> dict[str, Any]:
        theory = stored.theory
        table = {c: n for n, c in enumerate(dict.fromkeys([*theory.clauses, *theory.primes]))}
        return {
            "table": [(head, body, self._span(span)) for head, body, span in table],
            "clauses": [table[clause] for clause in theory.clauses],
            "primes": [table[clause] for clause in theory.primes],
            "assumptions": {
                symbol: (name, prior, self._span(span))
                for symbol, (name, prior, span) in theory.assumptions.items()
            },
            "exclusive": theory.exclusive,
            "atoms": theory.atoms,
            "compilations": [
                {name: getattr(compilation, name) for name in (*_PLAIN, "units")}
                | {name: self._nodes(getattr(compilation, name)) for name in ("nodes", "families")}
                for compilation in stored.compilations
            ],
        }

    def _span(self, span: Span | None) -> tuple[int, int, int] | None:
        return span and (self._numbers[span.source], span.start, span.end)

    def _nodes(self, nodes: Iterable[Node]) -> tuple[int, int]:
        start = len(self.tail)
        self.tail += b"".join(starmap(_NODE.pack, nodes))
        return start, len(self.tail)


class Decoder:
    def __init__(self, sources: Sequence[Source], tail: memoryview) -> None:
        self._sources, self._tail = sources, tail

    def stored(self, data: dict[str, Any]) -> Stored:
        table = [Clause(head, tuple(body), self._span(span)) for head, body, span in data["table"]]
        theory = Theory(
            list(map(table.__getitem__, data["clauses"])),
            {
                symbol: Assumption(name, prior, self._span(span))
                for symbol, (name, prior, span) in data["assumptions"].items()
            },
            list(map(tuple, data["exclusive"])),
            {symbol: _term(atom) for symbol, atom in data["atoms"].items()},
        )
        theory.primes = list(map(table.__getitem__, data["primes"]))
        return Stored(theory, tuple(map(self._compilation, data["compilations"])))

    def _compilation(self, data: dict[str, Any]) -> Compilation:
        return Compilation(
            facts=frozenset(),
            nodes=_Table(bytes(self._tail[slice(*data["nodes"])])),
            families=_Table(bytes(self._tail[slice(*data["families"])])),
            units={name: Unit(both, tuple(parts)) for name, (both, parts) in data["units"].items()},
            **{name: data[name] for name in _PLAIN},
        )

    def _span(self, span: list[int] | None) -> Span | None:
        return None if span is None else Span(self._sources[span[0]], span[1], span[2])


def _term(value: Any) -> Any:
    return Struct(value[0], tuple(map(_term, value[1]))) if isinstance(value, list) else value


class _Table:
    """Nodes that are unpacked when first read: most queries need only one of the two tables."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    @cached_property
    def _nodes(self) -> list[Node]:
        return list(_NODE.iter_unpack(self._packed))

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes)
