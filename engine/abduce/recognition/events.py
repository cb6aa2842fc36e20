"""Records, as users give them, to events."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, TypeAlias

from abduce.errors import Error, Span, plural
from abduce.language.parser import parse_literal
from abduce.language.syntax import Action
from abduce.language.types import Types
from abduce.logic.rules import Literal
from abduce.plans.methods import UNTIL
from abduce.terms import Term, args_of, constant, number, text, variables

Record: TypeAlias = Mapping[str, Any]

DECIMAL = re.compile(r"[-+]?(\d+\.\d*|\.\d+|\d+(\.\d*)?[eE][-+]?\d{1,2})").fullmatch

_TRUTH: dict[Term, bool] = {
    "true": True,
    "yes": True,
    1: True,
    "false": False,
    "no": False,
    0: False,
}


class Located(dict[str, Any]):
    """A record that knows where in a file it stands, so that an error can say."""

    span: Span | None = None


@dataclass(slots=True, eq=False)
class Event:
    record: dict[str, Any]
    index: int  # its place in the stream as it was given
    action: str | None = None  # None unless the knowledge base declares it
    args: tuple[Term | None, ...] = ()
    time: float | None = None
    team: Term | None = None
    period: Term | None = None
    episode: Term | None = None
    success: bool = True
    confidence: float = 1.0
    status: str = "done"  # or doing; or begun, if a later event reports it done
    state: Literal | None = None
    completes: Event | None = None  # the action that was begun, and is done now
    why: str | None = None  # Only an event that nobody saw has one.
    parameters: Sequence[str] = ()  # the fields that its arguments are, spelt loosely
    leaves: tuple[Any, ...] = ()  # its arguments, or the names and numbers inside them
    order: int = 0  # its place among the events taken in, unseen ones too

    def field(self, name: str) -> Term | None:
        value = self.record.get(name)
        if type(value) is float:
            return value if value == value else None
        if type(value) is str:
            return _field(value)
        if name == UNTIL:
            ended = self.field("end_time")
            return self.time if ended is None and self.status != "doing" else ended
        if value is None and loosely(name) in self.parameters:
            return self.args[self.parameters.index(loosely(name))]
        value = lookup(self.record, name) if value is None else value
        return _field(value) if isinstance(value, str) else as_term(value)


@lru_cache(4096)
def _field(written: str) -> Term | None:
    return as_term(float(written) if DECIMAL(written) else written)


@lru_cache(4096)
def loosely(name: str) -> str:
    """`ItemId`, `item_id` and `Item ID` are one field."""
    return re.sub(r"[\W_]", "", name.lower())


def lookup(record: Record, name: str) -> Any:
    if name in record:
        return record[name]
    return record.get(_spelling(name, tuple(record)))


@lru_cache(4096)
def _spelling(name: str, keys: tuple[str, ...]) -> str:
    return next((key for key in keys if loosely(str(key)) == loosely(name)), name)


def as_term(value: object) -> Term | None:
    """None for a value that is unknown: null, empty, or a data frame's NaN."""
    if type(value) is int:
        return value
    if isinstance(value, str):
        return _constant(value) if value else None
    if value is None or isinstance(value, bool):
        return None if value is None else str(value).lower()
    if not isinstance(value, float) and isinstance(value, (int, Integral)):
        return int(value)
    if isinstance(value, (float, Real)):
        return None if math.isnan(value) else number(float(value))
    return str(value)


@lru_cache(4096)
def _written(word: str) -> Term | None:
    """Records hold only text and numbers, so a compound argument comes as its text."""
    if "(" in word:
        with suppress(Error):
            atom, holds = parse_literal(word, "argument")
            if holds and not variables(atom):
                return atom
    return as_term(word)


class Reader:
    def __init__(self, actions: Mapping[str, Action], types: Types) -> None:
        self._actions, self._types = actions, types
        self._loosely = {name.lower(): name for name in actions}
        self.fields = {
            name: [
                re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text(p)).lower()
                for p in args_of(action.head)
            ]
            for name, action in actions.items()
        }
        self.parameters = {name: list(map(loosely, fields)) for name, fields in self.fields.items()}

    def declared(self, action: object) -> str | None:
        """The action that a record means. Files often write `Pass` for `pass`."""
        if not isinstance(action, str):
            return None
        return action if action in self._actions else self._loosely.get(action.strip().lower())

    def event(self, record: Record, index: int) -> Event:
        if type(record) is not dict and not isinstance(record, Mapping):
            hint = 'as in {"action": "pass", "args": [7, 9], "time": 12.3}'
            raise Error(f"an event is a mapping, not {record!r:.60}", hint=hint)
        event = Event(dict(record), index)  # The caller may reuse theirs.
        record = event.record
        for name in _READERS.keys() & record.keys():
            value = record[name]
            plain = _AS_GIVEN.get(name) is type(value) and value - value == 0
            setattr(event, name, value if plain else _READERS[name](record, name))
        if action := self.declared(record.get("action")):
            event.action, event.args = action, self._args(record, action)
            event.parameters = self.parameters[action]
        elif event.state is None and event.time is None and as_term(record.get("action")) is None:
            fields = ", ".join(map(str, record)) or "none"
            raise Error("it has no `action`, `state` or `time`", hint=f"its fields are: {fields}")
        return event

    def _args(self, record: Record, name: str) -> tuple[Term | None, ...]:
        action, fields, args = self._actions[name], self.fields[name], record.get("args")
        if not isinstance(args, (list, tuple)):
            if args is not None and as_term(args) is not None:
                raise Error(f"`args` must be a list, not {args!r:.60}")
            args = [record[f] if f in record else lookup(record, f) for f in fields]
        if len(args) != len(fields):
            raise Error(
                f"`{name}` takes {plural(len(fields), 'argument')}, not {len(args)}",
                hint=f"it is declared as `{text(action.head)}`; null is unknown",
            )
        values = tuple(
            [
                a if type(a) is int else _written(a) if isinstance(a, str) else as_term(a)
                for a in args
            ]
        )
        for variable, kind, _ in action.types:
            if (value := values[args_of(action.head).index(variable)]) is not None:
                self._types.check(value, kind)
        return values


def time_of(record: Record) -> float | None:
    return _number(record, "time", "seconds since the period began")


def _number(record: Record, field: str, meaning: str) -> float | None:
    value = record.get(field)
    if type(value) is float and math.isfinite(value):
        return value
    if as_term(value) is None:
        return None
    try:
        if math.isfinite(result := float(value)):  # type: ignore[arg-type]
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise Error(f"`{field}` must be a number ({meaning}), not {value!r:.60}")


def truth_of(record: Record, field: str) -> bool:
    if type(given := record.get(field)) is bool:
        return given
    value = as_term(given)
    truth = _TRUTH.get(
        "true" if value is None else value.lower() if isinstance(value, str) else value
    )
    if truth is None:
        raise Error(f"`{field}` must be true or false, not {record[field]!r:.60}")
    return truth


def _state(record: Record, _: str) -> Literal | None:
    if as_term(record.get("state")) is None or as_term(record.get("action")) is not None:
        return None
    atom, holds = (_parsed if isinstance(record["state"], str) else parse_literal)(
        record["state"], "state"
    )
    if variables(atom):
        raise Error(f"the state `{text(atom)}` has a variable", hint="quote a name with a capital")
    return Literal(atom, holds == truth_of(record, "value"))


def _confidence(record: Record, field: str) -> float:
    confidence = _number(record, field, "a probability")
    if confidence is not None and not 0 <= confidence <= 1:
        raise Error(f"the confidence {confidence:g} is outside 0..1")
    return 1.0 if confidence is None else confidence


def _status(record: Record, field: str) -> str:
    status = str(as_term(record[field]) or "done").strip().lower()
    if status not in ("done", "doing"):
        raise Error(f"`status` must be done or doing, not {record[field]!r:.60}")
    return status


_constant = lru_cache(4096)(constant)
# A value of this type needs no reading, if it is finite.
_AS_GIVEN: dict[str, Any] = {"period": int, "episode": int, "time": float, "success": bool}
_parsed = lru_cache(4096)(parse_literal)
_READERS: dict[str, Callable[[Record, str], object]] = {
    **dict.fromkeys(("team", "period", "episode"), lambda record, field: as_term(record[field])),
    "time": lambda record, _: time_of(record),
    "success": truth_of,
    "confidence": _confidence,
    "status": _status,
    "state": _state,
}
