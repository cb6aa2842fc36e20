"""Events that a knowledge base cannot use must not look like ones in which nothing happened."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from abduce.errors import Error
from abduce.recognition.events import Record
from abduce.soccer.geometry import Scale, scale_for
from abduce.sources.records import record, value_of

_SOCCER = {"pass", "carry", "shot", "regain"}
_PLACES = (("x", "y"), ("end_x", "end_y"))


def undeclared_actions(actions: Sequence[str], records: Sequence[Record]) -> list[str]:
    """Those of these events that are none of the declared actions, the commonest first."""
    return _undeclared(actions, _used(records))


def _undeclared(actions: Sequence[str], used: Counter[str]) -> list[str]:
    declared = {action.lower() for action in actions}
    return [name for name, _ in used.most_common() if name.strip().lower() not in declared]


def _used(records: Sequence[Record]) -> Counter[str]:
    return Counter(str(record["action"]) for record in records if record.get("action"))


def check_events(actions: Sequence[str], records: Sequence[Record], name: str) -> None:
    """Refuse another vocabulary than these declared actions, and soccer in another unit."""
    used = _used(records)
    if used and len(foreign := _undeclared(actions, used)) == len(used):
        common = ", ".join(foreign[:5])
        raise Error(
            f"no event in {name} has an action that the knowledge base declares",
            hint=f"the file has {common}; the knowledge base has {', '.join(actions[:10])}",
        )
    if records and not used and not any(record.get("state") for record in records):
        fields = ", ".join(map(str, records[0]))
        raise Error(f"no event in {name} has an `action`", hint=f"the first has: {fields:.200}")
    if _SOCCER.issubset(actions):
        _check_soccer(records, name)


def _check_soccer(records: Sequence[Record], name: str) -> None:
    for fields in ("team",), ("player", "receiver"):
        spellings: dict[str, str] = {}
        written = (event.get(field) for event in records for field in fields)
        for who in dict.fromkeys(who for who in written if isinstance(who, str) and who):
            if (other := spellings.setdefault(who.casefold().strip(" ."), who)) != who:
                message = f"{name} has both `{other}` and `{who}`, which would count as two"
                raise Error(message, hint=f"spell each {fields[0]} in one way")
    for event in records:
        for field in ("x", "y", "end_x", "end_y"):
            if isinstance(value := event.get(field), str) and isinstance(value_of(value), str):
                message = f"`{field}` must be a number of metres, not {value!r:.60}"
                raise Error(message, getattr(event, "span", None))
    if _scale(records, name, None) != Scale():
        hint = "`abduce events FILE --pitch 105x68` moves the origin to a corner"
        raise Error(f"the positions in {name} are measured from the centre spot", hint=hint)


def rescaled(records: Sequence[Record], name: str, pitch: Sequence[float]) -> Iterator[Record]:
    """Events on a pitch of this size, as they would be on one of 105 × 68 metres."""
    scale = _scale(records, name, pitch)
    for original in records:
        moved = record(dict(original), getattr(original, "span", None))
        for (x, y), at in _places(original):
            place = scale.place(*at)
            moved[x], moved[y] = round(place.real, 2), round(place.imag, 2)
        yield moved


def _places(event: Record) -> Iterator[tuple[tuple[str, str], list[Any]]]:
    for fields in _PLACES:
        at = [value_of(v) if isinstance(v, str) else v for v in map(event.get, fields)]
        if all(isinstance(value, int | float) and abs(value) < 1e15 for value in at):
            yield fields, at


def _scale(records: Sequence[Record], name: str, pitch: Sequence[float] | None) -> Scale:
    sample = records[:: 1 + len(records) // 300]
    places = [at for event in sample for _, at in _places(event)]
    xs, ys = [x for x, _ in places], [y for _, y in places]
    return scale_for(name, xs, ys, pitch, crowd=len(places) >= 150)
