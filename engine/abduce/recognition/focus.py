"""What an observer cares about. It only selects: rivals outside it still take their belief."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from abduce.errors import Error, suggest
from abduce.plans.compiling import Compiled
from abduce.recognition.events import Event, as_term
from abduce.terms import Term

Names = str | Iterable[str]


class Focus(NamedTuple):
    tactics: frozenset[str] | None = None
    players: frozenset[Term | None] = frozenset()

    def includes(self, tactic: str) -> bool:
        return self.tactics is None or tactic in self.tactics

    def sees(self, events: Sequence[Event]) -> bool:
        """Whether one of the players has a part in these events, by id or by name."""
        return not self.players or any(
            not self.players.isdisjoint(event.args)
            or any(
                str(f).endswith("_name") and as_term(v) in self.players
                for f, v in event.record.items()
            )
            for event in events
        )


EVERYTHING = Focus()


def focus_on(compiled: Compiled, tactics: Names, modules: Names, players: object) -> Focus:
    """The named tactics and those of the named modules, where one of the players has a part."""
    by_module: dict[str, set[str]] = {}
    for name in compiled.tactics:
        for definition in compiled.library.definitions[name]:
            path = PurePath(definition.span.source.name)
            for module in path.stem, f"{path.parent.name}.{path.stem}".lstrip("."):
                by_module.setdefault(module, set()).add(name)
    chosen: set[str] = set()
    for what, names, known in (
        ("tactic", tactics, {name: {name} for name in compiled.tactics}),
        ("module with tactics", modules, by_module),
    ):
        for name in map(str, _listed(names)):
            if name not in known:
                raise Error(f"there is no {what} called `{name}`", hint=suggest(name, known))
            chosen |= known[name]
    return Focus(frozenset(chosen) or None, frozenset(map(as_term, _listed(players))) - {None})


def _listed(given: object) -> list[object]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
