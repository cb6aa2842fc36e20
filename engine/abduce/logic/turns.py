"""Work that stops now and then, so that two ways to the same answer can take turns."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from time import thread_time
from typing import TypeAlias, TypeVar

from abduce.errors import CutShort
from abduce.logic.budget import Meter

T = TypeVar("T")
Work: TypeAlias = Generator[None, None, T]  # yields between turns, and returns its result

_SHARE = 4  # how many times as long as its rival the likely way runs


class Pause(Exception):
    pass


class Turns(Meter):
    """Interrupts work at the end of its turn. Diagrams remember their steps, so little is lost."""

    def __init__(self, meter: Meter) -> None:
        self.budget, self._meter = meter.budget, meter
        self.steps = self._allowed = 0

    def another(self, steps: int) -> None:
        self._allowed = self.steps + steps + self.steps // 8

    def check(self, size: int = 0, span: object = None) -> None:
        self._meter.check(size)
        self.steps = max(self.steps, size)
        if self.steps > self._allowed:
            raise Pause


def finish(work: Work[T]) -> T:
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: T = end.value
        return result


def alternately(
    likely: Iterator[T | None], other: Iterator[T | None], start: float, even: float = 0
) -> Iterator[T]:
    """What two ways give, until one ends. None is only the end of a turn.

    The likely way has a start of so many seconds, or if that is below 0 the other has. They share
    the time evenly until the other has had `even` seconds. Once the other gives something it goes
    on alone, and so does either if its rival is cut short.
    """
    spent = {other: 0.0, likely: 0.0}

    def due(way: Iterator[T | None]) -> float:
        if way is likely:
            return spent[way] - min(0, start) * _SHARE
        return spent[way] + max(0, start) + max(0, spent[way] - even) * (_SHARE - 1)

    while True:
        way, began = min(spent, key=due), thread_time()
        try:
            item = next(way)
        except StopIteration:
            return
        except CutShort:
            del spent[way]
            if not spent:
                raise
            continue
        spent[way] += thread_time() - began
        if item is not None:
            spent = spent if way is likely else {other: 0}
            yield item
