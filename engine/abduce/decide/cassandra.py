"""Cassandra's .pomdp format, read and written."""

from __future__ import annotations

import gzip
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NoReturn

import numpy as np

from abduce import files
from abduce.decide.model import LARGEST_REWARD, LARGEST_TABLE, Array, Model, check_size, faulty_rows
from abduce.errors import Error, Source, Span, plural, suggest

MOST_NAMES = 100_000

_WORD = re.compile(r"[^\s:]+|:")
_SETS = ("states", "actions", "observations")
_PREAMBLE = ("discount", "values", *_SETS)
_AXES = {
    "T": ("actions", "states", "states"),
    "O": ("actions", "states", "observations"),
    "R": ("actions", "states", "states", "observations"),
}
_KEYS = (*_PREAMBLE, "start", *_AXES)
_RESERVED = {*_KEYS, "include", "exclude", "uniform", "identity", "reset", "reward", "cost"}


def read_pomdp(path: str | PathLike[str]) -> Model:
    """Read a .pomdp file. Costs become negative rewards, and rounded rows are rescaled."""
    return _Reader(files.read(Path(path))).model()


class _Reader:
    """Places are indices into the words, and become lines only for an error."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = re.sub(r"#.*", lambda comment: " " * len(comment[0]), source.text)
        self.words: list[str] = _WORD.findall(self.text)
        self.given: dict[str, int] = {}  # where each line of the preamble is
        self.names: dict[str, dict[str, int]] = {}
        self.tables: dict[str, Array] = {}
        self.discount, self.sign = 1.0, 1.0

    def model(self) -> Model:
        for at, fields, data in self.entries():
            key = self.words[at]
            if key in _PREAMBLE:
                self.declare(at, data)
                continue
            if not self.tables:
                self.begin(at)
            elif key == "start":
                self.fail("`start` must come once, before the first T, O or R", at)
            if key == "start":
                self.start = self.first_belief(at, data)
            else:
                self.fill(at, fields, data)
        if not self.tables:
            self.begin(len(self.words) - 1)
        self.check_rows("T")
        self.check_rows("O")
        states, actions, observations = (tuple(self.names[key]) for key in _SETS)
        moves, sights, rewards = self.tables["T"], self.tables["O"], self.sign * self.tables["R"]
        return Model(
            states, actions, observations, moves, sights, rewards + 0.0, self.discount, self.start
        )

    def entries(self) -> Iterator[tuple[int, range, range]]:
        """The places of each keyword, of the fields between its colons, and of its data."""
        words, at = [*self.words, "", "", ":"], 0
        while at < len(self.words):
            if words[at] not in _KEYS:
                hint = suggest(words[at], _KEYS, f"an entry begins with one of {', '.join(_KEYS)}")
                self.fail(f"`{words[at]:.40}` does not begin an entry", at, hint)
            colon = at + 1 + (words[at] == "start" and words[at + 1] in ("include", "exclude"))
            if words[colon] != ":":
                self.fail(f"expected a colon after `{words[at]}`", at)
            first = colon + 1
            if words[at] in _AXES:
                while words[first + 1] == ":":
                    first += 2
                if words[first] in ("", ":"):
                    self.fail("expected a name, a number or `*` after the colon", first - 1)
                first += 1
            end = words.index(":", first) - 1
            if words[end] in ("include", "exclude") and words[end - 1] == "start":
                end -= 1
            yield at, range(colon + 1, first, 2), range(first, min(end, len(self.words)))
            at = end

    def declare(self, at: int, data: range) -> None:
        key, words = self.words[at], self.words[data.start : data.stop]
        if self.given.setdefault(key, at) != at:
            self.fail(f"`{key}` is given twice", at)
        if key == "discount":
            self.discount = self.numbers(at, data, 1, 0, 1)[0]
        elif key == "values":
            if words not in (["reward"], ["cost"]):
                self.fail("`values` must be `reward` or `cost`", data.start if words else at)
            self.sign = 1.0 if words == ["reward"] else -1.0
        else:
            count = _whole(words[0]) if len(words) == 1 else None
            if not 0 < (len(words) if count is None else count) <= MOST_NAMES:
                self.fail(f"there must be from 1 to {MOST_NAMES:,} {key}", at)
            names = self.names[key] = {str(n): n for n in range(count or 0)}
            for n, word in enumerate(() if count else words):
                if word == "*" or _whole(word) not in (None, n):
                    self.fail(f"`{word}` cannot be a name", data[n], "begin it with a letter")
                if names.setdefault(word, n) != n:
                    self.fail(f"`{word:.40}` is among the {key} twice", data[n])

    def begin(self, at: int) -> None:
        for key in _PREAMBLE:
            if key not in self.given and key != "values":
                self.fail(f"`{key}:` is missing", at, "it belongs before `start`, T, O and R")
        states, actions, observations = (len(self.names[key]) for key in _SETS)
        if (size := actions * states * max(states, observations)) > LARGEST_TABLE:
            check_size(size, self.span(self.given["states"]))
        self.start = np.full(states, 1 / states)
        self.tables["T"] = np.zeros((actions, states, states))
        self.tables["O"] = np.zeros((actions, states, observations))
        self.tables["R"] = np.zeros((actions, states, 1, 1))  # It grows the axes that are used.
        self.set_at = {key: np.full((actions, states), -1) for key in "TO"}

    def first_belief(self, at: int, data: range) -> Array:
        words, states = self.words[data.start : data.stop], self.names["states"]
        if words == ["uniform"]:
            return self.start
        named = all(word in states and _whole(word) is None for word in words)
        one = len(words) == 1 < len(states) and "." not in words[0]
        if self.words[at + 1] == ":" and not (named or one):
            weights = np.array(self.numbers(at, data, len(states), 0, 1))
            if faulty_rows(weights):
                self.fail(f"the start's probabilities add up to {weights.sum():g}, not 1", at)
            return weights
        weights = np.zeros(len(states))
        for place in data:
            weights[self.index("states", place)] = 1
        weights = 1 - weights if self.words[at + 1] == "exclude" else weights
        if not weights.any():
            self.fail("this leaves no state to start in", at)
        return np.asarray(weights / weights.sum())

    def fill(self, at: int, fields: range, data: range) -> None:
        key = self.words[at]
        axes, least = _AXES[key], 2 if key == "R" else 1
        if not least <= len(fields) <= len(axes):
            form = " : ".join(axis[:-1] for axis in axes)
            self.fail(f"`{key}` takes {least} to {len(axes)} fields", at, f"as in `{key}: {form}`")
        where = tuple(map(self.index, axes, fields))
        shape = [len(self.names[axis]) for axis in axes[len(fields) :]]
        word = self.words[data.start] if len(data) == 1 and shape and key != "R" else None
        places: object = at
        values: Array | float
        if word == "uniform":
            values = 1 / shape[-1]
        elif word == "identity" and shape == [shape[0]] * 2:
            values = np.eye(shape[0])
        elif word == "reset" and key == "T":
            values = self.start
        else:
            limits = (-LARGEST_REWARD, LARGEST_REWARD) if key == "R" else (0, 1)
            found = self.numbers(at, data, math.prod(shape), *limits)
            values = np.reshape(found, shape) if shape else found[0]
            places = data[:: shape[1]] if len(shape) == 2 else at
        if key == "R":
            self.widen(at, where)
        else:
            self.set_at[key][where[:2]] = places
        self.tables[key][where] = values

    def widen(self, at: int, where: tuple[int | slice, ...]) -> None:
        for axis in (2, 3):
            rewards, length = self.tables["R"], len(self.names[_AXES["R"][axis]])
            if rewards.shape[axis] < length and where[axis : axis + 1] != (slice(None),):
                check_size(rewards.size * length, self.span(at))
                self.tables["R"] = rewards.repeat(length, axis)

    def index(self, axis: str, at: int) -> int | slice:
        word, names = self.words[at], self.names[axis]
        if word == "*":
            return slice(None)
        found = names[word] if word in names else _whole(word)
        if found is None:
            self.fail(f"`{word:.40}` is not among the {axis}", at, suggest(word[:40], names))
        if found >= len(names):
            self.fail(f"the {axis} count from 0 to {len(names) - 1}, so there is no {word}", at)
        return found

    def numbers(self, at: int, data: range, count: int, least: float, most: float) -> list[float]:
        found = []
        for place in data:
            try:
                found.append(value := float(self.words[place]))
            except ValueError:
                self.fail(f"expected a number, not `{self.words[place]:.40}`", place)
            if not least <= value <= most:
                self.fail(f"{self.words[place]:.40} is outside {least:g}..{most:g}", place)
        if len(found) != count:
            self.fail(f"this entry needs {plural(count, 'number')}, and has {len(found):,}", at)
        return found

    def check_rows(self, key: str) -> None:
        for action, state in np.argwhere(faulty_rows(self.tables[key]))[:1]:
            row = f"{key}: {[*self.names['actions']][action]} : {[*self.names['states']][state]}"
            if (at := self.set_at[key][action, state]) < 0:
                self.fail(f"the file ends with no probabilities for `{row}`", len(self.words) - 1)
            total = self.tables[key][action, state].sum()
            self.fail(f"the probabilities for `{row}` add up to {total:g}, not 1", at)

    def span(self, at: int) -> Span:
        word = next(islice(_WORD.finditer(self.text), max(at, 0), None), None)
        return Span(self.source, *(word.span() if word else (0, 0)))

    def fail(self, message: str, at: int, hint: str | None = None) -> NoReturn:
        raise Error(message, self.span(at), hint) from None


def _whole(word: str) -> int | None:
    return int(word) if word.isdecimal() and len(word) < 100 else None


def write_pomdp(model: Model, path: str | PathLike[str]) -> None:
    """Write a .pomdp file that reads back as the very same numbers."""
    text = "".join(f"{line}\n" for line in _lines(model)).encode()
    with files.written(path) as draft:
        draft.write_bytes(gzip.compress(text) if Path(path).suffix.lower() == ".gz" else text)


def _lines(model: Model) -> Iterator[str]:
    yield from (f"discount: {_decimal(model.discount)}", "values: reward")
    names = {key: _spelled(getattr(model, key)) for key in _SETS}
    for key, spelled in names.items():
        yield f"{key}: {len(spelled) if spelled[0] == '0' else ' '.join(spelled)}"
    yield f"start: {' '.join(map(_decimal, model.start))}"
    for (key, axes), table in zip(
        _AXES.items(), (model.moves, model.sights, model.rewards), strict=True
    ):
        yield ""
        labels = [
            names[axis] if length == len(names[axis]) else ["*"]
            for axis, length in zip(axes, table.shape, strict=True)
        ]
        for where, value in zip(np.argwhere(table).tolist(), table[table != 0], strict=True):
            yield f"{key}: {' : '.join(map(list.__getitem__, labels, where))} {_decimal(value)}"


def _decimal(value: float) -> str:
    """The format has no exponents, and wants a digit on each side of the point."""
    return np.format_float_positional(float(value), trim="0")


def _spelled(names: Sequence[str]) -> list[str]:
    """The format's names are single words that begin with a letter and are not its keywords."""
    if all(name == str(n) for n, name in enumerate(names)):
        return list(names)
    spelled: dict[str, None] = {}
    for name in names:
        word = re.sub(r"[^\w-]", "_", name)
        word = word if word[:1].isalpha() else f"x{word}"
        while word in spelled or word in _RESERVED:
            word += "_"
        spelled[word] = None
    return list(spelled)
