"""What a query gives back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Protocol, TypeVar, overload

from abduce.errors import CutShort, Error
from abduce.logic.proofs import Proof

T = TypeVar("T", covariant=True)
Names = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Ranking(Sequence[T]):
    """Answers, best first."""

    items: Sequence[T]
    complete: bool = True  # False when a budget ran out before the search did.

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return tuple(self.items[index]) if isinstance(index, slice) else self.items[index]

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[T]:
        return iter(self.items)

    def whole(self, noun: str) -> Ranking[T]:
        """For uses in which a part would be a wrong answer."""
        if not self.complete:
            raise CutShort(f"a budget ran out after {len(self):,} {noun}, and there may be more")
        return self


def check_top(top: int | None, name: str = "top") -> None:
    if top is not None and not (isinstance(top, int) and top > 0):
        raise Error(f"`{name}` must be a whole number above 0, not {top!r}")


class Account(Protocol):
    """Works out an explanation's numbers. Most are never asked for, and some are costly."""

    def probability(self, names: Names) -> float | None: ...
    def posterior(self, names: Names) -> float | None: ...
    def eu(self, names: Names) -> float | None: ...
    def proof(self, names: Names) -> tuple[Proof, ...]: ...


class Explanation:
    """Assumptions that entail the goal and violate no constraint, with none to spare."""

    __slots__ = ("_account", "_names")

    def __init__(self, names: Names, account: Account) -> None:
        self._names, self._account = names, account

    @property
    def assumptions(self) -> Names:
        return tuple(sorted(self._names))

    @property
    def probability(self) -> float | None:
        """The product of the priors, or None if one is missing."""
        return self._account.probability(self.assumptions)

    @property
    def posterior(self) -> float | None:
        """P(assumptions | goal, observations), or None if that needs a missing prior."""
        return self._account.posterior(self.assumptions)

    @property
    def eu(self) -> float | None:
        """The expected utility, or None if it needs a missing prior."""
        return self._account.eu(self.assumptions)

    @property
    def proof(self) -> tuple[Proof, ...]:
        """A proof of each atom of the goal."""
        return self._account.proof(self.assumptions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Explanation) and self.assumptions == other.assumptions

    def __hash__(self) -> int:
        return hash(self.assumptions)

    def __repr__(self) -> str:
        return f"Explanation({self.assumptions}, probability={self.probability})"


@dataclass(frozen=True, slots=True)
class Explanations(Sequence[Explanation]):
    """Each is made when it is read: millions of objects would keep the garbage collector busy."""

    names: Sequence[Names]
    account: Account = field(compare=False)

    @overload
    def __getitem__(self, index: int) -> Explanation: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Explanation]: ...
    def __getitem__(self, index: int | slice) -> Explanation | Sequence[Explanation]:
        if isinstance(index, slice):
            return Explanations(self.names[index], self.account)
        return Explanation(self.names[index], self.account)

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Explanation]:
        return map(Explanation, self.names, repeat(self.account))

    def __repr__(self) -> str:
        return repr(tuple(self))
