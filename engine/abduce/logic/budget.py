"""How much work a query may do."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from abduce.errors import CutShort, Error, Span

_MANY = 1_000_000  # objects


@dataclass(frozen=True, slots=True)
class Budget:
    """Limits on one query. Reaching one is never silent."""

    seconds: float = 60.0
    size: int = 5_000_000  # candidates, explanations or diagram nodes held at once
    depth: int = 4  # how often a recursive phase or an open repeat unfolds

    def __post_init__(self) -> None:
        if not (self.seconds > 0 and self.size > 0 and self.depth > 0):
            raise Error("a budget's seconds, size and depth must all be above 0")


class Meter:
    """A budget with its clock running."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.restart()

    def restart(self) -> None:
        self._deadline = time.monotonic() + self.budget.seconds

    def check(self, size: int = 0, span: Span | None = None) -> None:
        if size > self.budget.size:
            message = f"stopped at the size budget of {self.budget.size:,}"
            raise CutShort(message, span, "raise it with --size, or Budget(size=...)")
        if time.monotonic() > self._deadline:
            message = f"stopped at the time budget of {self.budget.seconds:g} s"
            raise CutShort(message, span, "raise it with --seconds, or Budget(seconds=...)")


@contextmanager
def uncollected() -> Iterator[None]:
    """A search makes millions of objects and no cycles. Looking for some takes a third longer.

    The collector belongs to the whole process, so it is left alone if another thread could
    notice. For the same reason a generator must not yield inside this.
    """
    pausing = gc.isenabled() and threading.active_count() == 1
    try:
        if pausing:
            gc.disable()
        yield
    finally:
        if pausing:
            if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
                # This makes them old. A pass over so many would hold up Ctrl-C for seconds.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
