"""The recogniser that users hold. It also says what to do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from abduce.decide.advice import Adviser, Done, Option
from abduce.errors import Error, suggest
from abduce.language.decisions import Declared, decisions
from abduce.language.parser import parse_literal
from abduce.logic.explanations import Ranking, check_top
from abduce.recognition.events import Record, as_term, truth_of
from abduce.recognition.predictions import Prediction
from abduce.recognition.recogniser import Recogniser
from abduce.terms import name_of, signature, text, variables

MOST_REMEMBERED = 2000  # responses and answers
FAINTEST = 1e-4  # the belief below which a hypothesis has no say in advice


class Recognizer(Recogniser):
    """Takes events one at a time, and says at any moment what they suggest and what to do."""

    _count = 0  # of events
    _history: tuple[Done, ...] = ()  # It is never changed in place, so copies can share it.

    @cached_property
    def _declared(self) -> list[Declared]:
        return decisions(self.index.planner.library).options

    def observe(self, event: Record) -> None:
        """Take in one event, which may also be a `response` or a `question` with its `answer`."""
        own = isinstance(event, (dict, Mapping)) and ("response" in event or "question" in event)
        done = self._done(event) if own else None
        # Under an action that is not declared, only its time and episode count.
        super().observe({**event, "action": "?"} if done else event)
        self._count += 1
        if done:
            self._history = (*self._history[1 - MOST_REMEMBERED :], done)

    def advise(self, top: int | None = None, *, team: object = None) -> Ranking[Option]:
        """Each response, each question and waiting, by falling expected value.

        With a `team`, only its tactics count.
        """
        check_top(top)
        present, watched = self._timeline.present, as_term(team)
        found = [h for h in self.likely(FAINTEST) if watched in (None, as_term(h.team))]
        adviser = Adviser(self._declared, found, self._predicted(), self._history, present.world)
        return Ranking(tuple(adviser.options()[:top]), present.exact)

    def _predicted(self) -> Iterator[Prediction]:
        """Worked out only if somebody reads them."""
        yield from self.predict()

    def answer(self, question: str, yes: bool) -> None:
        """Take in the answer to a question that `advise` named."""
        self.observe({"question": question, "answer": yes})

    def respond(self, response: str) -> None:
        """Note that a response was made, so that what it was against is not responded to again."""
        self.observe({"response": response})

    def _done(self, record: Record) -> Done | None:
        given = [key for key in ("response", "question") if as_term(record.get(key)) is not None]
        if not given or any(as_term(record.get(key)) is not None for key in ("action", "state")):
            return None
        try:
            if len(given) > 1:
                raise Error("it has both a `response` and a `question`", hint="make two events")
            name = self._named(given[0], record[given[0]])
            if given == ["response"]:
                return Done(name, self._count, None)
            if as_term(record.get("answer")) is None:
                raise Error(f"the question `{name}` has no `answer`", hint="give true or false")
            return Done(name, self._count, truth_of(record, "answer"))
        except Error as error:
            span = getattr(record, "span", None)
            raise Error(f"event {self._count + 1}: {error.message}", span, error.hint) from None

    def _named(self, kind: str, written: str) -> str:
        atom, holds = parse_literal(written, kind)
        heads = {d.name: d.head for d in self._declared if d.kind == kind}
        if name_of(atom) not in heads or not holds:
            raise Error(f"`{written}` is not a {kind}", hint=suggest(name_of(atom), heads))
        if signature(atom) != signature(head := heads[name_of(atom)]) or variables(atom):
            hint = f"it is declared as `{text(head)}`; give it as `advise` names it"
            raise Error(f"`{written}` has the wrong arguments", hint=hint)
        return text(atom)
