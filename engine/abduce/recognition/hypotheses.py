"""Hypotheses, as users see them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from abduce.errors import Span
from abduce.logic.explanations import Ranking
from abduce.plans.casting import Cast, arguments
from abduce.plans.explanations import remaining
from abduce.plans.unfolding import Node
from abduce.recognition.events import Event, Record, as_term
from abduce.recognition.focus import Focus
from abduce.recognition.matches import held
from abduce.recognition.stories import Telling, total
from abduce.recognition.values import real
from abduce.recognition.world import World, team_of
from abduce.recognition.worth import Played
from abduce.terms import plain

NEGLIGIBLE = 1e-3  # A match with less of the best one's belief has no part in expected utility.


@dataclass(frozen=True, slots=True)
class Step:
    action: str
    status: str  # observed, assumed (it must have happened unseen) or expected (still to come)
    event: Record | None
    args: tuple[str | None, ...]
    why: str = ""


class Hypothesis:
    """One tactic, with one binding of its arguments, is under way or has just finished.

    It is a snapshot: later events do not change it. Its plans are worked out when first asked for.
    """

    def __init__(self, told: list[Telling], world: World, context: Mapping[str, Any]) -> None:
        self._told, self._context = told, context
        self._states, self._teams = world.snapshot(), world.teams
        self.tactic: str = told[0].story.tactic
        self.belief: float = min(1.0, total(told))
        self.complete: bool = told[0].finished

    @property
    def args(self) -> tuple[str | None, ...]:
        args = (real(arg, self._events) for arg in self._told[0].story.args)
        return tuple([None if arg is None else plain(arg) for arg in args])

    @property
    def _events(self) -> tuple[Event, ...]:
        return self._told[0].claim.events

    @property
    def first_event(self) -> int:
        """The place of its first event in the stream, from 0."""
        return self._events[0].index

    @property
    def last_event(self) -> int:
        return self._events[-1].index

    @property
    def team(self) -> Any:
        return team_of(self._events, self._told[0].story.flipped, self._teams)

    @property
    def period(self) -> Any:
        return self._context.get("period")

    @property
    def episode(self) -> Any:
        return self._context.get("episode")

    @property
    def start(self) -> float | None:
        return self._events[0].time

    @property
    def end(self) -> float | None:
        """The time of its last step, or the time at which a closing `without … for` was up."""
        last = self._events[-1].time
        waits = [guard.window[1] for guard in self._best.match.notes.standing if guard.window]
        return last + max(waits) if last is not None and waits and self.complete else last

    @property
    def names(self) -> dict[str, str]:
        """What its events call people: `player_name` names the value of `player`, and so on."""
        return {
            plain(known): str(name)
            for event in self._events
            for field, name in event.record.items()
            if str(field).endswith("_name") and as_term(name) is not None
            if (known := event.field(field.removesuffix("_name"))) is not None
        }

    def is_in(self, focus: Focus) -> bool:
        return focus.includes(self.tactic) and focus.sees(self._events)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Those of its likeliest plan."""
        cast = self._plan
        events = {step: self._events[n] for step, n in self._best.seen().items()}
        return tuple(
            Step(
                cast.show(step.atom),
                "observed" if cast.statuses[step] == "doing" else cast.statuses[step],
                events[step].record if step in events else None,
                arguments(step, cast.binding),
                _why(step, cast, events),
            )
            for step in cast.steps
        )

    @property
    def absences(self) -> tuple[Step, ...]:
        """Each `without` of that plan: observed once it has held, and until then expected."""
        cast, passed = self._plan, set(self._best.match.route)
        found = []
        for branch in cast.absences:
            over = branch in passed and branch not in cast.waiting
            why = "no such event came" if over else "no such event may come"
            text = branch.method.span.text.removesuffix(".")
            found.append(Step(text, "observed" if over else "expected", None, (), why))
        return tuple(found)

    @property
    def conditions(self) -> tuple[str, ...]:
        """Conditions and time limits that are assumed, as their values are unknown or to come."""
        notes = self._best.match.notes
        spans = (*(check.span for check, _ in notes.pending), *notes.assumed)
        return tuple(dict.fromkeys(span.text for span in (*spans, *self._doubted)))

    @property
    def _doubted(self) -> list[Span]:
        """Each closing `without`, if an event with an unknown value may have broken one."""
        match, told = self._best.match, self._told[0]
        factor = dict(zip(told.story.standing, told.factors, strict=True)).get(match)
        clear = math.prod(held(guard, True) for guard in match.notes.standing)
        return [guard.span for guard in match.notes.standing if factor and factor < clear]

    @property
    def eu(self) -> float:
        """With the observed and assumed steps as done, averaged over its plans."""
        return self._worth[0]

    @property
    def stake(self) -> float:
        """Its belief times the size of the utility still to come, good or bad."""
        return 0.0 if self.complete else self.belief * abs(self._worth[1])

    @cached_property
    def remaining(self) -> Ranking[tuple[str, ...]]:
        """For each plan that takes the same events as the likeliest, what is left to assume."""
        plans = [
            played.plans() for _, played in self._played if played.claim.events == self._events
        ]
        left = remaining([cast for casts in plans for cast in casts])
        return Ranking(tuple(dict.fromkeys(map(tuple, left))), all(p.complete for p in plans))

    @cached_property
    def _worth(self) -> tuple[float, float]:
        if not self._told[0].claim.bundle.lane.index.planner.has_utilities:
            return 0.0, 0.0
        likeliest = sorted(self._played, key=lambda entry: -entry[0])
        del likeliest[(likeliest[0][1].most + 1) // 2 :]
        worths = [(b, p.worth()) for b, p in likeliest if b >= NEGLIGIBLE * likeliest[0][0]]
        whole = math.fsum(belief for belief, _ in worths) or 1.0
        eu, to_come = (math.fsum(b * worth[n] for b, worth in worths) / whole for n in (0, 1))
        return eu, to_come

    @cached_property
    def _played(self) -> list[tuple[float, Played]]:
        return [entry for telling in self._told for entry in self._matches(telling)]

    @cached_property
    def _best(self) -> Played:
        return max(self._matches(self._told[0]), key=lambda entry: entry[0])[1]

    @cached_property
    def _plan(self) -> Cast:
        return next(iter(self._best.plans()), None) or self._best.cast()

    def _matches(self, telling: Telling) -> Iterator[tuple[float, Played]]:
        claim, story, finished = telling.claim, telling.story, telling.finished
        doing = claim.events[-1].status == "doing"
        standing = dict(zip(story.standing, telling.factors, strict=True))
        weights = [
            (m, m.weight * (m.residual.going_on or 1.0))
            for m in story.matches
            if standing.get(m) != 0
            if doing or finished == bool(standing.get(m, not m.residual.agenda))
        ]
        whole = sum(weight for _, weight in weights)
        for match, weight in weights:
            yield telling.belief * weight / whole, Played(claim, match, finished, self._states)

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_played", "_best", "_plan")}

    def _repr_svg_(self) -> str | None:
        picture = self._told[0].claim.bundle.lane.index.picture
        return picture(self) if picture else None

    def __repr__(self) -> str:
        state = "finished" if self.complete else "under way"
        return f"Hypothesis({self.tactic!r}, {self.args}, belief={self.belief:.3f}, {state})"


def _why(step: Node, cast: Cast, events: Mapping[Node, Event]) -> str:
    if event := events.get(step):
        return event.why or f"event {event.index + 1}{', under way' * (event.status == 'doing')}"
    if cast.statuses[step] == "assumed":
        later = next((s for s in events if cast.precedes(step, s)), None)
        order = f"it comes before {cast.show(later.atom)}, and " if later else ""
        return f"{order}{1 - step.action.seen:.0%} of such actions go unseen"
    earlier = [s for s in cast.steps if cast.precedes(s, step)]
    limits = [deadline.span.text for deadline in step.call.deadlines]
    place = f"follows {cast.show(earlier[-1].atom)}" if earlier else "can come at any time"
    return " ".join([f"in the likeliest plan, it {place}", *limits])
