"""Finding a name that is one slip of the finger from another, without comparing all pairs.

>>> Spelling(["sprinkler", "valve1"]).nearest("sprinkelr"), Spelling(["valve1"]).nearest("valve2")
('sprinkler', None)
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property


class Spelling:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = names

    @cached_property
    def _near(self) -> dict[str, list[str]]:
        near = defaultdict(list)
        for known in sorted(filter(_telling, set(self._names))):
            for shorter in _slips(known):
                near[shorter].append(known)
        return near

    def nearest(self, name: str) -> str | None:
        slips = _slips(name) if _telling(name) else ()
        near = (known for shorter in slips for known in self._near.get(shorter, ()))
        return next((known for known in near if not _siblings(known, name)), None)


def _telling(name: str) -> bool:
    """Short names and numbered ones are close to each other anyway."""
    return 2 < len(name) < 100 and not any(map(str.isdigit, name))


def _slips(name: str) -> list[str]:
    name = name.lower()
    return [name, *(name[:n] + name[n + 1 :] for n in range(len(name)))]


def _siblings(one: str, other: str) -> bool:
    """Such as `low_a` and `low_b`, which differ on purpose."""
    left, right = ([part for part in name.split("_") if len(part) > 1] for name in (one, other))
    return left == right
