"""Typed words to utterances, utterances to a belief, and the belief to the next action."""

from __future__ import annotations

import re
import unicodedata
from difflib import SequenceMatcher, get_close_matches

import numpy as np

from abduce.decide.dialogs import Dialog
from abduce.decide.model import Array, check_chance, doubted, entropy, revised
from abduce.decide.policies import Policy
from abduce.decide.simulation import check_fit
from abduce.errors import Error

LONGEST_LINE = 2000  # characters
_NEAR = 0.8  # how alike a word must be to a known one to count as a slip of the finger
_SHORTEST_SLIP = 5  # letters; shorter words are too often other words


class Conversation:
    """`action` is what the policy does now, and `hear` takes the person's reply to it."""

    def __init__(self, dialog: Dialog, policy: Policy) -> None:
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
        """Take in a reply, and return the utterances found in it with the confidence in each."""
        check_chance(confidence, "confidence")
        if len(text) > LONGEST_LINE:
            raise Error(f"a reply can have at most {LONGEST_LINE:,} characters")
        model = self._dialog.model
        action = model.actions.index(self.action)
        belief, heard = self._predicted(action), {}
        for utterance, sure in self._spotted(_words(text)).items():
            which = np.array(model.observations) == utterance
            # People ignore a yes-or-no question and say what they want, and that counts too.
            for sights in (model.sights[action], self._dialog.speech):
                if sights[:, which].any():
                    heard[utterance] = sure * confidence
                    belief = revised(belief, doubted(sights, which * heard[utterance]))
                    break
        self.action = self._policy.action(belief, self.step + 1)
        self._belief, self.step = belief, self.step + 1
        return heard

    def _predicted(self, action: int) -> Array:
        """After the end of a dialog, a person may skip the turns before their next request."""
        model, drift = self._dialog.model, self._dialog.drift
        predicted = self._belief @ model.moves[action]
        ended = predicted * np.isin(model.states, model.ends)
        return np.asarray(predicted - ended + (ended + ended @ drift + ended @ drift @ drift) / 3)

    def _spotted(self, words: tuple[str, ...]) -> dict[str, float]:
        """The longest known phrase at each place, or else a known word that is nearly there."""
        if not words:
            return {self._phrases[()]: 1.0} if () in self._phrases else {}
        single = [phrase[0] for phrase in self._phrases if len(phrase) == 1]
        found: dict[str, float] = {}
        while words:
            fitting = (phrase for phrase in self._phrases if words[: len(phrase)] == phrase)
            if phrase := max(fitting, key=len, default=()):
                found[self._phrases[phrase]] = 1.0
            elif len(words[0]) >= _SHORTEST_SLIP:
                for near in get_close_matches(words[0], single, 1, _NEAR):
                    found.setdefault(
                        self._phrases[near,], SequenceMatcher(None, near, words[0]).ratio()
                    )
            words = words[len(phrase) or 1 :]
        return found


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))
