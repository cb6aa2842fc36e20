"""The online recogniser."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import Self, Unpack

from abduce.errors import Error
from abduce.logic.explanations import Ranking, check_top
from abduce.recognition.events import Record
from abduce.recognition.focus import EVERYTHING, Names, focus_on
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.index import Index
from abduce.recognition.predictions import Prediction, predictions
from abduce.recognition.present import Present
from abduce.recognition.ranking import RANKS, Search, ranked
from abduce.recognition.scanning import log_likelihood, scan
from abduce.recognition.settings import Settings, set_up
from abduce.recognition.timeline import Timeline

MOST_SETTLED = 1000  # finished occurrences that one episode keeps


class Recogniser:
    """Takes events one at a time, and says at any moment which tactics they suggest."""

    def __init__(self, index: Index, **settings: Unpack[Settings]) -> None:
        setup = set_up(index, settings)
        self.index, self._settings = setup.index, settings
        self._timeline = Timeline(Present(setup))
        self._focus = EVERYTHING

    def observe(self, event: Record) -> None:
        """Take in one event. If it is refused, nothing has changed."""
        self._timeline.observe(event)
        present = self._timeline.present
        if len(present.past) > 2 * MOST_SETTLED:
            del present.past[:-MOST_SETTLED]

    def hypotheses(self, top: int | None = None, rank: str = "belief") -> Ranking[Hypothesis]:
        """By falling belief; by expected utility, among the likely ones; or by what is at stake."""
        check_top(top)
        if rank not in RANKS:
            raise Error(f"hypotheses cannot be ranked by `{rank}`", hint="use belief, eu or stake")
        present = self._timeline.present
        found = ranked(present, self._focus, top, rank)
        forgotten = present.settled - present.earlier > len(present.past)
        return Ranking(tuple(found), present.exact and not (forgotten and len(found) != top))

    def likely(self, least: float) -> list[Hypothesis]:
        """The hypotheses of at least this belief. Unlike a ranking, it asks for no utility."""
        search = Search(self._timeline.present, self._focus, staked=False)
        return list(map(search.made, search.reaching(least)))

    def predict(self, top: int | None = None) -> Ranking[Prediction]:
        """The next steps of the tactics under way, the likeliest first."""
        check_top(top)
        present = self._timeline.present
        shares = (share for shares in present.shares() for share in shares)
        return Ranking(tuple(predictions(shares, present.world, self._focus)[:top]), present.exact)

    def focus(self, *, tactics: Names = (), modules: Names = (), players: object = ()) -> None:
        """Answer only about these from now on. With no arguments, answer about everything again."""
        self._focus = focus_on(self.index.planner.compiled, tactics, modules, players)

    def copy(self) -> Self:
        """An independent recogniser that has seen the same events."""
        other = copy(self)
        other._timeline = self._timeline.copy()
        return other

    def scan(self, events: Iterable[Record], min_belief: float) -> Ranking[Hypothesis]:
        """Each finished occurrence, as it is believed at the end of its episode."""
        return scan(self.index, list(events), min_belief, self._focus, self._settings)

    def log_likelihood(self, events: Iterable[Record]) -> float:
        """Of these actions under the model. Overlapping tactics each add their own log ratio."""
        return log_likelihood(self.index, list(events), self._settings)
