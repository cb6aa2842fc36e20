"""Act, ask or wait: the expected value of each, given what a recogniser believes.

Asking and waiting are valued alike. Each brings a yes or a no about some hypotheses, and is worth
the best that can be done after it. A question costs what it says, and waiting may come too late.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from abduce.decide.odds import Odds, mask, positions
from abduce.decide.offers import Offer, offers
from abduce.language.decisions import Declared
from abduce.recognition.hypotheses import Hypothesis
from abduce.recognition.matches import STILLNESS
from abduce.recognition.predictions import Prediction
from abduce.recognition.values import PEOPLE
from abduce.recognition.world import World

URGENCY = 0.2
MOST_ANSWERS = 8  # that bear on the hypotheses at one time
_SIGNS = 3  # next steps that waiting is tried for
_PLANS = 4  # hypotheses whose remaining steps are counted; for others, the next may be the last


@dataclass(frozen=True, slots=True)
class Option:
    kind: str  # act, ask or wait
    name: str
    value: float
    reason: str
    says: str | None = None


class Done(NamedTuple):
    """A response that was made, or a question that was answered."""

    name: str
    events: int  # It is about the hypotheses that began within this many.
    answer: bool | None


class _Sign(NamedTuple):
    """Something that waiting may show, and its chance if one of some hypotheses is true or not."""

    what: str
    members: int
    if_some: float
    if_none: float


class _Time(NamedTuple):
    finished: int
    waited: bool = False


class _Choice(NamedTuple):
    value: float
    plan: str


class Adviser:
    """Sets of hypotheses are bit masks over their positions."""

    def __init__(
        self,
        declared: Sequence[Declared],
        hypotheses: Sequence[Hypothesis],
        predictions: Iterable[Prediction],
        history: Sequence[Done],
        world: World,
    ) -> None:
        self._hypotheses, self._predictions, self._index = hypotheses, predictions, world.index
        self._now = _Time(mask(n for n, h in enumerate(hypotheses) if h.complete))
        self._odds = Odds([h.belief for h in hypotheses], [*self._groups()])
        found = {offer.name: offer for d in declared for offer in offers(d, hypotheses, world)}
        self._answers: dict[str, tuple[int, bool]] = {}
        self._met, heard = 0, []
        for name, events, answer in history:
            about = found[name].payoffs if name in found else {}
            members = mask(n for n in about if hypotheses[n].first_event < events)
            if answer is None:
                self._met |= members
            elif members:
                self._answers[name] = members, answer
                heard.append((found[name], members, answer))
        for question, members, answer in heard[-MOST_ANSWERS:]:
            self._odds = _outcomes(self._odds, question, members)[not answer][1]
        self._offers = list(found.values())
        self._answerable = any(each.kind == "response" for each in declared)
        left = [offer for offer in map(self._left, self._offers) if offer.payoffs]
        self._responses = [offer for offer in left if offer.declared.kind == "response"]
        self._questions = [offer for offer in left if offer.declared.kind == "question"]

    def options(self) -> list[Option]:
        """Of equal values, a gain is taken at once, and nothing is done or asked for nothing."""
        found = [self._waiting(), *map(self._option, self._offers)]
        return sorted(found, key=lambda o: (-round(o.value, 9), o.value > 1e-9 and o.kind != "act"))

    def _groups(self) -> Iterator[Hashable]:
        """Hypotheses that claim one event exclude each other. An overlapping tactic is apart."""
        room: dict[Hashable, float] = {}
        for n, h in enumerate(self._hypotheses):
            lane = self._index.planner.compiled.tactics[h.tactic].overlapping and h.tactic
            claims = [(lane, h.first_event), (lane, h.last_event)]
            fitting: list[Hashable] = [c for c in claims if room.get(c, 1) >= h.belief - 1e-9]
            group = max(fitting, key=room.__contains__, default=n)
            room[group] = room.get(group, 1) - h.belief
            yield group

    def _left(self, offer: Offer) -> Offer:
        """An occurrence is responded to once, and each question about it is put once."""
        over = self._met | self._answers.get(offer.name, (0,))[0]
        return offer._replace(payoffs={n: p for n, p in offer.payoffs.items() if not over >> n & 1})

    # Values

    def _acted(self, response: Offer, odds: Odds, time: _Time) -> float:
        """A response that comes too late pays as one that was not called for."""
        number = response.declared.number
        otherwise, late = number("otherwise"), number("late", 1)
        timely = 1 - number("urgency", URGENCY) * time.waited
        sets: dict[float, int] = defaultdict(int)
        for n, payoff in response.payoffs.items():
            chance = timely * (late if time.finished >> n & 1 else 1) if payoff > otherwise else 1
            sets[otherwise + (payoff - otherwise) * chance] |= 1 << n
        return odds.expected(sorted(sets.items(), key=lambda s: -abs(s[0] - otherwise)), otherwise)

    def _asked(self, question: Offer, odds: Odds, time: _Time) -> _Choice:
        outcomes = _outcomes(odds, question, mask(question.payoffs))
        value, plan = _branched(*[(chance, self._best(after, time)) for chance, after in outcomes])
        return _Choice(value - question.declared.number("cost"), plan)

    def _waited(self, sign: _Sign) -> _Choice:
        yes, seen = self._odds.given(sign.members, sign.if_some, sign.if_none)
        no, unseen = self._odds.given(sign.members, 1 - sign.if_some, 1 - sign.if_none)
        finished = self._now.finished
        ended = sign.members & ~mask(n for n, left in self._to_come.items() if left > 1)
        value, plan = _branched(
            (yes, self._best(seen, _Time(finished | ended, True), True)),
            (no, self._best(unseen, _Time(finished, True), True)),
        )
        return _Choice(value, f"see whether {sign.what}: {plan}")

    def _best(self, odds: Odds, time: _Time, asking: bool = False) -> _Choice:
        choices = [_Choice(0.0, "do nothing")]
        choices += [_Choice(self._acted(r, odds, time), r.name) for r in self._responses]
        for question in self._questions if asking else ():
            choices.append(_Choice(self._asked(question, odds, time).value, f"ask {question.name}"))
        return _first_best(choices)

    @cached_property
    def _to_come(self) -> dict[int, int]:
        """How many steps remain. Plans are costly, so only the weightiest hypotheses are asked."""
        stakes = {
            n: self._hypotheses[n].belief * abs(payoff)
            for response in self._responses
            for n, payoff in response.payoffs.items()
            if not self._hypotheses[n].complete
        }
        weighty = nlargest(_PLANS, stakes, key=stakes.__getitem__)
        return {n: sum(s.status == "expected" for s in self._hypotheses[n].steps) for n in weighty}

    def _signs(self) -> Iterator[_Sign]:
        going = {n: h for n, h in enumerate(self._hypotheses) if not h.complete}
        wanted = mask(going) & mask(n for response in self._responses for n in response.payoffs)
        if not wanted:
            return
        expecting = (
            (p, mask(n for n in going if _expects(going[n], p))) for p in self._predictions
        )
        for step, members in islice((pair for pair in expecting if pair[1] & wanted), _SIGNS):
            share = step.probability / sum(going[n].belief for n in positions(members))
            shown = self._index.planner.library.actions[step.name].seen * min(1.0, share)
            stray = self._index.background[step.name] / PEOPLE ** sum(map(bool, step.args))
            call = _call(going[self._likeliest(members)], step.name, step.args)
            yield _Sign(f"{call} is next", members, shown + (1 - shown) * stray, stray)
        # With no step to come, it is waiting out a `without … for`.
        if members := wanted & mask(n for n, left in self._to_come.items() if not left):
            yield _Sign(f"{self._named(members)} runs its course", members, 1.0, STILLNESS)

    # Options, with their reasons

    def _waiting(self) -> Option:
        if not self._answerable:
            return Option("wait", "wait", 0.0, "no response is declared against any tactic")
        value, plan = self._best(self._odds, self._now._replace(waited=True), True)
        reason = f"{plan} later, which may be too late" if value else "it costs nothing"
        return Option(
            "wait",
            "wait",
            *_first_best([_Choice(value, reason), *map(self._waited, self._signs())]),
        )

    def _option(self, whole: Offer) -> Option:
        offer, declared = self._left(whole), whole.declared
        reason = self._grounds(whole)
        if declared.kind == "response":
            value = self._acted(offer, self._odds, self._now)
            return Option("act", offer.name, value, reason, declared.says)
        if not offer.payoffs:
            return Option("ask", offer.name, 0 - declared.number("cost"), reason, declared.says)
        value, plan = self._asked(offer, self._odds, self._now)
        return Option("ask", offer.name, value, f"{reason}; {plan}", declared.says)

    def _grounds(self, offer: Offer) -> str:
        if not offer.payoffs:
            return "nothing calls for it"
        likeliest, members = self._likeliest(mask(offer.payoffs)), mask(self._left(offer).payoffs)
        if self._odds.some(members) <= 0.01 * self._odds.some(1 << likeliest):
            if self._met >> likeliest & 1:
                return f"{self._named(1 << likeliest)} has had its response"
            if offer.name in self._answers:
                return f"the answer was {'yes' if self._answers[offer.name][1] else 'no'}"
        if not members:
            return "nothing calls for it"
        likeliest, belief = self._likeliest(members), self._odds.some(members)
        others = " or the like" * (belief > 1.05 * self._odds.some(1 << likeliest))
        late = self._now.finished >> likeliest & 1 and offer.declared.number("late", 1) < 1
        told = any(asked & members for asked, _ in self._answers.values())
        notes = " after the answer" * told + ", but it is over" * late
        return f"{self._named(members)}{others} has belief {belief:.2g}{notes}"

    def _likeliest(self, members: int) -> int:
        return max(positions(members), key=lambda n: self._odds.some(1 << n))

    def _named(self, members: int) -> str:
        hypothesis = self._hypotheses[self._likeliest(members)]
        return _call(hypothesis, hypothesis.tactic, hypothesis.args)


def _call(hypothesis: Hypothesis, name: str, args: Sequence[str | None]) -> str:
    people = ", ".join(hypothesis.names.get(arg, arg) if arg else "_" for arg in args)
    return f"{name}({people})" if people else name


def _outcomes(odds: Odds, question: Offer, members: int) -> list[tuple[float, Odds]]:
    right = question.declared.number("accuracy", 1)
    return [odds.given(members, right, 1 - right), odds.given(members, 1 - right, right)]


def _first_best(choices: Iterable[_Choice]) -> _Choice:
    return max(choices, key=lambda choice: round(choice.value, 9))


def _branched(yes: tuple[float, _Choice], no: tuple[float, _Choice]) -> _Choice:
    """From the chance of each outcome, and what is best after it."""
    so, other = yes[1].plan, no[1].plan
    plan = f"either way, {so}" if so == other else f"if so, {so}; if not, {other}"
    return _Choice(sum(chance * choice.value for chance, choice in (yes, no)), plan)


def _expects(hypothesis: Hypothesis, step: Prediction) -> bool:
    """A prediction names only tactics, so their occurrences are told apart by who is in them."""
    people, roles = set(filter(None, step.args)), set(filter(None, hypothesis.args))
    return hypothesis.tactic in step.tactics and (not people or not roles or bool(people & roles))
