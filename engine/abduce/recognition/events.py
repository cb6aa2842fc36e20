"""Records, as users give them, to events."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, TypeAlias

from abduce.errors import Error, Span, plural
from abduce.language.parser import parse_literal
from abduce.language.syntax import Action
from abduce.logic.rules import Literal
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


@dataclass(frozen=True, slots=True, eq=False)
class Event:
    record: Record
    index: int  # its place in the stream
    action: str | None  # None unless the knowledge base declares it
    args: tuple[Term | None, ...]
    state: Literal | None
    time: float | None
    team: Term | None
    period: Term | None
    episode: Term | None
    success: bool
    confidence: float

    def field(self, name: str) -> Term | None:
        value = lookup(self.record, name)
        return as_term(float(value) if isinstance(value, str) and DECIMAL(value) else value)


@lru_cache(4096)
def loosely(name: str) -> str:
    """`ItemId`, `item_id` and `Item ID` are one field."""
    return re.sub(r"[\W_]", "", name.lower())


def lookup(record: Record, name: str) -> Any:
    if name in record:
        return record[name]
    wanted = loosely(name)
    return next((value for key, value in record.items() if loosely(str(key)) == wanted), None)


def as_term(value: object) -> Term | None:
    """None for a value that is unknown: null, empty, or a data frame's NaN."""
    if isinstance(value, str):
        return constant(value) if value else None
    if value is None or isinstance(value, bool):
        return None if value is None else str(value).lower()
    if not isinstance(value, float) and isinstance(value, (int, Integral)):
        return int(value)
    if isinstance(value, (float, Real)):
        return None if math.isnan(value) else number(float(value))
    return str(value)


@lru_cache(4096)
def _compound(written: str) -> Term:
    """Records hold only text and numbers, so a compound argument comes as its text."""
    with suppress(Error):
        atom, holds = parse_literal(written, "argument")
        if holds and not variables(atom):
            return atom
    return written


class Reader:
    def __init__(self, actions: Mapping[str, Action]) -> None:
        self._actions = actions
        self._loosely = {name.lower(): name for name in actions}
        self.fields = {
            name: [
                re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text(p)).lower()
                for p in args_of(action.head)
            ]
            for name, action in actions.items()
        }

    def declared(self, action: object) -> str | None:
        """The action that a record means. Files often write `Pass` for `pass`."""
        if not isinstance(action, str):
            return None
        return action if action in self._actions else self._loosely.get(action.strip().lower())

    def event(self, record: Record, index: int) -> Event:
        if not isinstance(record, Mapping):
            hint = 'as in {"action": "pass", "args": [7, 9], "time": 12.3}'
            raise Error(f"an event is a mapping, not {record!r:.60}", hint=hint)
        record = dict(record)  # The caller may reuse theirs.
        action, state = as_term(record.get("action")), _state(record)
        time = time_of(record)
        if action is None and state is None and time is None:
            fields = ", ".join(map(str, record)) or "none"
            raise Error("it has no `action`, `state` or `time`", hint=f"its fields are: {fields}")
        if as_term(record.get("status")) not in (None, "done"):
            hint = "report an action once, when it is done"
            raise Error(f"the status {record['status']!r} is not supported", hint=hint)
        confidence = _number(record, "confidence", "a probability")
        if confidence is not None and not 0 <= confidence <= 1:
            raise Error(f"the confidence {confidence:g} is outside 0..1")
        declared = self.declared(action)
        return Event(
            record,
            index,
            declared,
            self._args(record, declared) if declared else (),
            state,
            time,
            as_term(record.get("team")),
            as_term(record.get("period")),
            as_term(record.get("episode")),
            _truth(record, "success"),
            1.0 if confidence is None else confidence,
        )

    def _args(self, record: Record, action: str) -> tuple[Term | None, ...]:
        fields, args = self.fields[action], record.get("args")
        if not isinstance(args, list | tuple):
            if as_term(args) is not None:
                raise Error(f"`args` must be a list, not {args!r:.60}")
            args = [lookup(record, field) for field in fields]
        if len(args) != len(fields):
            raise Error(
                f"`{action}` takes {plural(len(fields), 'argument')}, not {len(args)}",
                hint=f"it is declared as `{text(self._actions[action].head)}`; null is unknown",
            )
        return tuple(
            [_compound(a) if isinstance(a, str) and "(" in a else as_term(a) for a in args]
        )


def time_of(record: Record) -> float | None:
    return _number(record, "time", "seconds since the period began")


def _number(record: Record, field: str, meaning: str) -> float | None:
    value = record.get(field)
    if as_term(value) is None:
        return None
    try:
        if math.isfinite(result := float(value)):  # type: ignore[arg-type]
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise Error(f"`{field}` must be a number ({meaning}), not {value!r:.60}")


def _truth(record: Record, field: str) -> bool:
    value = as_term(record.get(field))
    truth = _TRUTH.get(
        "true" if value is None else value.lower() if isinstance(value, str) else value
    )
    if truth is None:
        raise Error(f"`{field}` must be true or false, not {record[field]!r:.60}")
    return truth


def _state(record: Record) -> Literal | None:
    if as_term(record.get("state")) is None or as_term(record.get("action")) is not None:
        return None
    atom, holds = parse_literal(record["state"], "state")
    if variables(atom):
        raise Error(f"the state `{text(atom)}` has a variable", hint="quote a name with a capital")
    return Literal(atom, holds == _truth(record, "value"))
