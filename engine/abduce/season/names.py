"""Names as people type them: in any case, without accents, or only in part."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import lru_cache

from abduce.errors import Error
from abduce.season.occurrences import Named

LISTED = 8  # names in a hint

# Letters that Unicode does not split into a plain letter and an accent.
_PLAIN = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", "'": "", "’": ""}) | str.maketrans(
    "øłđðı", "olddi"
)


@lru_cache(1 << 14)
def words(name: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN)
    return tuple(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


def fitting(typed: str, known: Collection[Named]) -> set[Named]:
    """Those that fit best: by name, by id, by words, by their beginnings, or as `K. Mbappé`."""
    given = words(typed)
    for fits in (
        lambda one: one.name == typed,
        lambda one: one.id == typed.strip(),
        lambda one: given and "".join(words(one.name)) == "".join(given),
        lambda one: given and set(given) <= set(words(one.name)),
        lambda one: given and all(_begins(word, words(one.name)) for word in given),
        lambda one: len(given) > 1 and words(one.name) == (given[0][0], *given[1:]),
    ):
        if found := set(filter(fits, known)):
            return found
    return set()


def _begins(word: str, name: Iterable[str]) -> bool:
    """Player 1 is not short for player 10."""
    return any(part == word or (part.startswith(word) and not word.isdigit()) for part in name)


def meant(typed: str, known: Collection[Named], noun: str) -> set[Named]:
    """Everything that goes by the one name that was meant."""
    found = fitting(typed, known)
    names = sorted({one.name for one in found})
    if len(names) > 1:
        raise Error(f"the {noun} `{typed}` could be {_listed(names)}", hint="give more of the name")
    if not names:
        raise Error(f"there is no {noun} called `{typed}`", hint=_hint(typed, known, noun))
    return found


def tactic_meant(typed: str, tactics: Iterable[str]) -> str:
    """`One-twos` is `one_two`, and `third-man runs` is `third_man`."""
    known = [Named(tactic, tactic) for tactic in tactics]
    forms = [typed, *(re.sub(f"(?i){end}$", "", typed) for end in ("s", "es", r"[\W_]+runs?"))]
    form = next((form for form in forms if fitting(form, known)), typed)
    return meant(form, known, "tactic").pop().name


def _hint(typed: str, known: Collection[Named], noun: str) -> str:
    names = sorted({one.name for one in known if one.name})
    spellings: dict[str, list[str]] = {}
    for name in names:
        parts = words(name)
        for spelling in {" ".join(parts), *parts, *(f"{parts[0]} {part}" for part in parts[1:])}:
            spellings.setdefault(spelling, []).append(name)
    if nearest := get_close_matches(" ".join(words(typed)), spellings, n=1, cutoff=0.7):
        return f"did you mean {_listed(spellings[nearest[0]])}?"
    return f"try {_listed(names)}" if names else f"the events name no {noun}"


def _listed(names: list[str]) -> str:
    shown = [f"`{name}`" for name in names[:LISTED]]
    shown += [f"{len(names) - LISTED:,} more"] * (len(names) > LISTED)
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
