"""Our matrix products are small, so further BLAS threads only spin.

They use up a solver's time, and on a busy machine make one decision fifty times as slow.
"""

from __future__ import annotations

from contextlib import ContextDecorator, ExitStack
from functools import cached_property
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """The setting belongs to the whole process, so the last caller to leave puts it back."""

    def __init__(self) -> None:
        self._lock, self._inside, self._undo = Lock(), 0, ExitStack()

    @cached_property
    def _blas(self) -> Any:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._undo.enter_context(self._blas.limit(limits=1))
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._undo.close()


one_thread = _OneThread()
