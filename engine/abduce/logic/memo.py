"""Remembering recent answers."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Memo(Generic[V]):
    """A bounded cache for one object. Unlike `lru_cache` it can be pickled and filled by hand."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, V] = {}

    def get(self, key: Hashable) -> V | None:
        return self._values.get(key)

    def put(self, key: Hashable, value: V) -> V:
        if len(self._values) >= self._size:
            self._values = dict(list(self._values.items())[self._size // 2 :])
        self._values[key] = value
        return value

    def recall(self, key: Hashable, compute: Callable[[], V]) -> V:
        value = self._values.get(key)
        return self.put(key, compute()) if value is None else value
