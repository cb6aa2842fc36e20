"""Typed words to utterances, utterances to a belief, and the belief to the next action."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from itertools import accumulate, chain

import numpy as np

from abduce.decide.dialogs import Dialog
from abduce.decide.model import Array, check_chance, check_kind, doubted, entropy, revised
from abduce.decide.policies import Policy
from abduce.decide.simulation import check_fit
from abduce.errors import Error

LONGEST_LINE = 2000  # characters
_NEAR = 0.8  # how alike a word must be to a known one to count as a slip of the finger
_SHORTEST_SLIP = 5  # letters; shorter words are too often other words
_DENIAL = 0.9  # the share of an intention's weight that a denial of its own word takes away
_BREAKS = r"[,.;:!?\u2013\u2014]| - |(?i:\b(?=but\b))"  # between clauses


class Conversation:
    """`action` is what the policy does now, and `hear` takes the person's reply to it."""

    def __init__(self, dialog: Dialog, policy: Policy) -> None:
        check_kind(dialog, Dialog, "load_dialog")
        check_fit(policy, dialog.model)
        self._dialog, self._policy = dialog, policy
        own = {name: name for name in dialog.model.observations}
        self._phrases = {
            _words(phrase): name for phrase, name in {**own, **dialog.synonyms}.items()
        }
        self._belief, self.step = dialog.model.start, 0
        self.action = policy.action(self._belief)

    @property
    def belief(self) -> dict[str, float]:
        """By falling probability."""
        pairs = zip(self._dialog.model.states, self._belief.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    @property
    def entropy(self) -> float:
        return float(entropy(self._belief))

    @property
    def says(self) -> str | None:
        return self._dialog.says.get(self.action)

    @property
    def over(self) -> bool:
        """Whether `action` is the last of the policy's horizon."""
        return self.step + 1 == self._policy.horizon

    def hear(self, text: str, confidence: float = 1.0) -> dict[str, float]:
        """Take in a reply, and return the utterances found in it with the confidence in each.

        One that is denied, as in "not my son", is returned as `not son`.
        """
        check_chance(confidence, "confidence")
        if len(text) > LONGEST_LINE:
            raise Error(f"a reply can have at most {LONGEST_LINE:,} characters")
        model = self._dialog.model
        action = model.actions.index(self.action)
        belief, heard = self._predicted(action), {}
        found: dict[tuple[str, bool], float] = {}
        for utterance, denied, sure in self._spotted(text):
            found[utterance, denied] = max(sure * confidence, found.get((utterance, denied), 0.0))
        for (utterance, denied), sure in found.items():
            which = np.array(model.observations) == utterance
            # People ignore a yes-or-no question and say what they want, and that counts too.
            for sights in (model.sights[action], self._dialog.speech):
                if (chances := sights @ which).any():
                    heard[f"not {utterance}" if denied else utterance] = sure
                    against = 1 - _DENIAL * sure * chances / chances.max()
                    belief = revised(belief, against if denied else doubted(sights, which * sure))
                    break
        self.action = self._policy.action(belief, self.step + 1)
        self._belief, self.step = belief, self.step + 1
        return heard

    def _predicted(self, action: int) -> Array:
        """After the end of a dialog, a person may skip the turns before their next request."""
        model, drift = self._dialog.model, self._dialog.drift
        ends = np.isin(model.states, model.ends)
        resting = (self._belief * ends) @ model.moves[action]
        predicted = (self._belief * ~ends) @ model.moves[action]
        ended = predicted * ends
        skipped = (ended + ended @ drift + ended @ drift @ drift) / 3
        return np.asarray(predicted - ended + skipped + (resting + resting @ drift) / 2)

    def _spotted(self, text: str) -> Iterator[tuple[str, bool, float]]:
        """The longest known phrase at each place, or else a known word that is nearly there.

        With each, whether a "not" comes before it in its clause, and how sure it is.
        """
        clauses = [_words(clause) for clause in re.split(_BREAKS, text)]
        words, starts = tuple(chain(*clauses)), {*accumulate(map(len, clauses))}
        if not words and () in self._phrases:
            yield self._phrases[()], False, 1.0
        single = [phrase[0] for phrase in self._phrases if len(phrase) == 1]
        n, denied = 0, False
        while n < len(words):
            word, denied = words[n], denied and n not in starts
            fitting = (phrase for phrase in self._phrases if words[n : n + len(phrase)] == phrase)
            if phrase := max(fitting, key=len, default=()):
                yield self._phrases[phrase], denied, 1.0
            elif word == "not":
                denied = True
            elif len(word) >= _SHORTEST_SLIP:
                for near in get_close_matches(word, single, 1, _NEAR):
                    yield self._phrases[near,], denied, SequenceMatcher(None, near, word).ratio()
            n += len(phrase) or 1


def _words(text: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return tuple(re.findall(r"[^\W_]+", re.sub(r"n['\u2019]t\b|\bdont\b", " not", plain)))
