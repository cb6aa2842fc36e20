"""From the blocks of a .tac file to a model whose hidden state is what the person wants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias
from zipfile import is_zipfile

import numpy as np

from abduce.decide.cassandra import read_pomdp
from abduce.decide.model import Array, Model, check_chance, check_size
from abduce.errors import Error
from abduce.language import loader
from abduce.language.decisions import ANSWERS, Decisions, Declared, decisions, holds, named, shares
from abduce.language.syntax import Library

DISCOUNT = 0.95
CONFUSED = 0.7  # the share of an utterance's errors that go to those `alike`, if it has any


class Loaded(Protocol):
    library: Library


Target: TypeAlias = str | PathLike[str] | Loaded


class Dialog(NamedTuple):
    """A model, and what it takes to talk to it."""

    model: Model
    says: Mapping[str, str]  # by action
    synonyms: Mapping[str, str]  # the utterance that each phrase stands for
    speech: Array  # what is heard, by intention, when no yes or no was asked for
    drift: Array  # how intentions change when they are left alone


def load_model(target: Target, *, error: float | None = None) -> Model:
    """A .pomdp file, or the dialog of a knowledge base, with its recognition `error` replaced."""
    return load_dialog(target, error=error).model


def load_dialog(target: Target, *, error: float | None = None) -> Dialog:
    if not isinstance(target, str | PathLike):
        library, name = target.library, "the knowledge base"
    elif str(target).lower().removesuffix(".gz").endswith(".pomdp"):
        if error is not None:
            raise Error("a .pomdp file has no recognition error to set")
        model = read_pomdp(target)
        return Dialog(model, {}, {}, 0 * model.sights[0], np.eye(len(model.states)))
    elif Path(target).is_file() and is_zipfile(target):
        hint = "name its model, and give a saved policy with --policy, or to `load_policy`"
        raise Error(f"{target} is an archive, not a model", hint=hint)
    else:
        library, name = (
            loader.load(target if isinstance(target, str) else Path(target)),
            str(target),
        )
    found = decisions(library)
    if not found.turns:
        hint = "it needs intentions, and responses to them: see docs/dialogs.md"
        raise Error(f"{name} has no dialog", hint=hint)
    return _Builder(found, error).dialog()


class _Builder:
    def __init__(self, found: Decisions, error: float | None) -> None:
        self.found = found
        self.settings = found.dialog or Declared("dialog", "", found.turns[0].span)
        self.states, self.utterances = list(found.intentions), found.utterances
        self.error = self.settings.number("error") if error is None else error
        check_chance(self.error, "recognition error")

    def dialog(self) -> Dialog:
        settings, turns, states = self.settings, self.found.turns, self.states
        size = len(turns) * len(states) * max(len(states), len(self.utterances))
        check_size(max(size, len(self.utterances) ** 2), settings.span)
        start = _rows([shares(settings.values("start")) or {states[0]: 1.0}], states)[0]
        drift, speech = self.drift(start), self.speech()
        model = Model(
            tuple(states),
            tuple(turn.name for turn in turns),
            tuple(self.utterances),
            np.array(
                [_or_else(_rows([*map(turn.leads, states)], states), drift) for turn in turns]
            ),
            np.array([self.answers(turn) if turn.each("about") else speech for turn in turns]),
            np.array([self.rewards(turn) for turn in turns])[:, :, None, :],
            settings.number("discount", DISCOUNT),
            start,
            tuple(map(named, settings.values("ends"))),
        )
        says = {turn.name: turn.says for turn in turns if turn.says is not None}
        synonyms = {
            named(v): named(e.values[0]) for e in settings.each("synonyms") for v in e.values
        }
        return Dialog(model, says, synonyms, speech, drift)

    def drift(self, start: Array) -> Array:
        becomes = [shares(block.values("becomes")) for block in self.found.intentions.values()]
        steady = _or_else(_rows(becomes, self.states), np.eye(len(self.states)))
        changes = self.settings.number("changes")
        return (1 - changes) * steady + changes * (start @ steady)

    def speech(self) -> Array:
        said = _rows([*map(self.found.sounds, self.states)], self.utterances)
        spoken, same = said.any(0), np.eye(len(self.utterances))
        others = np.outer(spoken, spoken) * (1 - same)
        alike = np.zeros_like(others)
        for entry in self.settings.each("alike"):
            group = np.isin(self.utterances, [*map(named, entry.values)])
            alike = np.maximum(alike, np.outer(group, group) * others)
        mistakes = _or_else(CONFUSED * _even(alike), _even(others))
        return np.asarray(said @ _or_else(self.error * mistakes, same))

    def answers(self, question: Declared) -> Array:
        right = question.number("accuracy", 1 - self.error / 2)  # A misheard answer is a coin toss.
        about = set(map(named, question.targets))
        yes = [right if state in about else 1 - right for state in self.states]
        return _rows([dict(zip(ANSWERS, (p, 1 - p), strict=True)) for p in yes], self.utterances)

    def rewards(self, turn: Declared) -> Array:
        """By intention and utterance."""
        against = {named(value): value.amount for value in turn.values("against")}
        usual = turn.number("otherwise") - turn.number("cost")
        paid = np.array(
            [[against.get(s, usual)] * len(self.utterances) for s in self.states], float
        )
        for _, (value,), when, _ in turn.each("reward"):
            fits = [[not when or holds(when, s, u) for u in self.utterances] for s in self.states]
            paid += (value.amount or 0.0) * np.array(fits)
        return paid


def _rows(chances: Sequence[Mapping[str, float]], names: Sequence[str]) -> Array:
    return np.array([[row.get(name, 0.0) for name in names] for row in chances])


def _or_else(chances: Array, rest: Array) -> Array:
    """What each row of chances leaves over goes as that row of `rest` does."""
    left = 1 - chances.sum(1, keepdims=True)
    return np.asarray(chances + np.where(left > 1e-12, left, 0) * rest)


def _even(allowed: Array) -> Array:
    return np.asarray(allowed / np.maximum(allowed.sum(1, keepdims=True), 1))
