"""The online recogniser."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import Self, TypedDict, Unpack

from abduce.errors import Error, suggest
from abduce.logic.explanations import Ranking, check_top
from abduce.recognition.events import Record
from abduce.recognition.focus import EVERYTHING, Names, focus_on
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.index import Index
from abduce.recognition.predictions import Prediction, predictions
from abduce.recognition.present import Present
from abduce.recognition.ranking import RANKS, ranked
from abduce.recognition.timeline import Timeline

WIDTH = 128
LATENESS = 2.0
MOST_SETTLED = 1000  # finished occurrences that one episode keeps


class Settings(TypedDict, total=False):
    seconds: float | None  # for the work on one event
    width: int  # how many readings of one team's events stay under way
    lateness: float  # how many seconds behind the clock an event may come
    unrecorded: Names  # actions that the source never records, which are never assumed


class Recogniser:
    """Takes events one at a time, and says at any moment which tactics they suggest."""

    def __init__(self, index: Index, **settings: Unpack[Settings]) -> None:
        for name in settings.keys() - Settings.__annotations__.keys():
            hint = suggest(name, Settings.__annotations__)
            raise Error(f"a recogniser has no setting `{name}`", hint=hint)
        seconds, width = settings.get("seconds"), settings.get("width", WIDTH)
        lateness, names = settings.get("lateness", LATENESS), settings.get("unrecorded", ())
        if not (width >= 1 and lateness >= 0 and (seconds is None or seconds > 0)):
            raise Error(
                "a recogniser's seconds and width must be above 0, and its lateness at least 0"
            )
        unrecorded = frozenset([names] if isinstance(names, str) else names)
        for name in unrecorded.difference(actions := index.planner.library.actions):
            raise Error(f"`{name}` is not an action", hint=suggest(name, actions))
        self.index, self._settings = index.lacking(unrecorded), settings
        self._timeline = Timeline(Present(self.index, width, seconds), lateness)
        self._focus = EVERYTHING
        self._count = 0

    def observe(self, event: Record) -> None:
        """Take in one event. If it is refused, nothing has changed."""
        try:
            self._timeline.take(self.index.reader.event(event, self._count))
        except Error as error:
            span = error.span or getattr(event, "span", None)
            raise Error(f"event {self._count + 1}: {error.message}", span, error.hint) from None
        self._count += 1
        present = self._timeline.present
        if len(present.past) > 2 * MOST_SETTLED and not present.keep:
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
        if not 0 <= min_belief <= 1:
            raise Error(f"the belief {min_belief} is outside 0..1")
        present = self._through(events, min_belief)
        present.close()
        found = sorted(present.past, key=lambda h: (h.first_event, -h.belief))
        return Ranking(tuple(h for h in found if h.is_in(self._focus)), present.exact)

    def log_likelihood(self, events: Iterable[Record]) -> float:
        """Of these actions under the model. Overlapping tactics each add their own log ratio."""
        return self._through(events, fit=True).log_likelihood()

    def _through(
        self, events: Iterable[Record], least: float | None = None, fit: bool = False
    ) -> Present:
        """The end of a stream of its own."""
        records, settings = list(events), self._settings
        if "unrecorded" not in settings:
            settings = settings | {"unrecorded": self.index.never_recorded(records)}
        other = Recogniser(self.index, **settings)
        present = other._timeline.present
        if least is not None:
            present.keep, present.least = True, least
        present.fit = 0.0 if fit else None
        other._timeline = Timeline(present, settings.get("lateness", LATENESS))
        for record in records:
            other.observe(record)
        return other._timeline.present
