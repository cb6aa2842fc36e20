"""Effects and utilities, from what follows an action or an occurrence in its episode."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from abduce.errors import Error, suggest
from abduce.language.adjustments import Numbers, Place
from abduce.language.syntax import Effect
from abduce.learning.estimates import smoothed
from abduce.learning.finding import Found
from abduce.learning.traces import TRUE, Trace
from abduce.plans.casting import branches
from abduce.recognition.events import Event, as_term
from abduce.recognition.index import Index
from abduce.recognition.values import real
from abduce.recognition.world import team_of
from abduce.terms import Atom, Struct, Term, args_of, instance, name_of, plain, renamed, variables

_FORM = "write STATE, ACTION, ACTION.FIELD or ACTION.FIELD=VALUE, perhaps after `opponent`"


class Sign(NamedTuple):
    """The events that show a state coming about: an action, or a report that some state holds."""

    name: str
    opponent: bool
    field: str
    values: tuple[str, ...]

    def fits(self, event: Event) -> bool:
        if _name(event) != self.name:
            return False
        if not self.field:
            return event.state.holds if event.state else event.success
        value = event.field(self.field)
        return value is not None and plain(value).lower() in self.values


def _name(event: Event) -> str | None:
    """A sign may be an action that the knowledge base does not declare."""
    action = event.action or event.record.get("action")
    return name_of(event.state.atom) if event.state else action


def sign_of(written: str, traces: Iterable[Trace]) -> Sign:
    path, equals, value = (part.strip() for part in written.partition("="))
    name, _, field = path.removeprefix("opponent ").strip().partition(".")
    if not name or (equals and not (field and value)):
        raise Error(f"`{written}` does not name an event", hint=_FORM)
    sign = Sign(name, path.startswith("opponent "), field, (value.lower(),) if value else TRUE)
    events = [event for trace in traces for event in trace.events]
    if not any(map(sign.fits, events)):
        fields = {str(key) for event in events if _name(event) == name for key in event.record}
        hint = None if field in fields else suggest(field, fields)
        hint = hint if fields else suggest(name, map(str, set(map(_name, events))), _FORM)
        raise Error(f"no event is a `{written}`, so nothing can be learnt from it", hint=hint)
    return sign


class Outcomes:
    """Gathers what follows each effect's action or occurrence.

    `signs` are by the names of states. The utilities of the `given` states are the yardstick for
    all others.
    """

    def __init__(self, index: Index, signs: Mapping[str, Sign], given: Collection[str]) -> None:
        self._index, self._signs = index, signs
        library = index.planner.library
        self._utilities = library.program.utilities
        worth = {name_of(atom): value for atom, value, _ in self._utilities}
        for name in {*signs} - {*worth, *(name_of(e.state.atom) for e in library.effects())}:
            hint = suggest(name, map(name_of, library.states()))
            raise Error(f"no effect or utility is about the state `{name}`", hint=hint)
        for name in (name for name in given if not worth.get(name)):
            hint = f"say what it is worth, as in `utility({name}, 100).`"
            raise Error(f"the outcome `{name}` has no utility", hint=hint)
        self._given = {name: worth[name] for name in given}
        self._states = {("effect", e.span): e.state for e in library.effects()}
        # For each effect, hits and trials; or, if its state never shows, the utility that followed.
        self._shown: dict[Place, list[float]] = defaultdict(lambda: [0.0, 0.0])
        self._followed: dict[Place | str, list[float]] = defaultdict(lambda: [0.0, 0.0])

    def take(self, trace: Trace, found: Iterable[Found]) -> None:
        episodes = {
            e: _Episode(trace.events[e.start : e.stop], self._signs) for e in trace.episodes
        }
        for episode in episodes.values():
            self._take_actions(episode)
        for each in (each for each in found if each.finished):
            last, match = each.events[-1], each.match
            episode = episodes[trace.episode_of(last)]
            team = as_term(team_of(each.events, match.notes.flipped, episode.teams))
            own = self._index.planner.library.actions[last.action or ""].effects
            for effect in (e for branch in branches(match.route) for e in branch.effects):
                atom = real(instance(effect.state.atom, match.binding), each.events)
                # The last step's own effect must not count twice.
                twice = any(name_of(e.state.atom) == name_of(atom) for e in own)
                self._count(effect, atom, episode, last.index, team, each.belief, twice)

    def _take_actions(self, episode: _Episode) -> None:
        actions = self._index.planner.library.actions
        for name, events in episode.signs.items():
            for event in events if name not in self._given else ():
                team = episode.beneficiary(event, self._signs[name])
                _add(self._followed[name], self._worth(episode, event.index, team), 1.0)
        for event in (event for event in episode.events if event.action and event.success):
            action = actions[event.action or ""]
            known = zip(variables(action.head), event.args, strict=True)
            names = {variable: value for variable, value in known if value is not None}
            for effect in (effect for effect in action.effects if effect.probability < 1):
                atom = renamed(effect.state.atom, names)
                sign = self._signs.get(name_of(atom))
                if sign and sign.name == event.action and effect.state.holds:
                    _add(self._shown["effect", effect.span], sign.fits(event), 1.0)
                else:
                    self._count(effect, atom, episode, event.index, event.team, 1.0, False)

    def _count(
        self,
        effect: Effect,
        atom: Atom,
        episode: _Episode,
        since: int,
        team: Term | None,
        belief: float,
        twice: bool,
    ) -> None:
        place, holds = ("effect", effect.span), effect.state.holds
        if holds and name_of(atom) in self._signs:
            _add(self._shown[place], episode.shows(name_of(atom), since + twice, team), belief)
        elif (reported := self._reported(atom, holds, episode, since)) is not None:
            _add(self._shown[place], reported, belief)
            if reported and holds:
                _add(self._followed[name_of(atom)], self._worth(episode, since, team), belief)
        elif holds:
            _add(self._followed[place], self._worth(episode, since, team), belief)

    def _reported(self, atom: Atom, holds: bool, episode: _Episode, since: int) -> bool | None:
        """Whether the next report agrees, if no other action can have changed the state by then."""
        reports = episode.reports.get(atom, [])
        n = bisect_right(reports, since, key=lambda event: event.index)
        if n == len(reports):
            return None
        held = n and reports[n - 1].state == (atom, holds)
        if held and not self._changed(atom, episode, reports[n - 1].index, since):
            return None  # It was so already.
        if self._changed(atom, episode, since, reports[n].index):
            return None
        return reports[n].state == (atom, holds)

    def _changed(self, atom: Atom, episode: _Episode, after: int, before: int) -> bool:
        between = (episode.events[n - episode.start] for n in range(after + 1, before))
        changes = (self._index.causes.changes(e).effects for e in between if e.action and e.success)
        return any(state.atom == atom for effects in changes for state, _ in effects)

    def _worth(self, episode: _Episode, since: int, team: Term | None) -> float:
        return sum(u for name, u in self._given.items() if episode.shows(name, since, team))

    def estimated(
        self, first: Numbers, kept: Collection[Place]
    ) -> Iterator[tuple[Place, float, float]]:
        """Each number, with the count that it rests on."""
        for place, (hits, trials) in self._shown.items():
            if place not in kept:
                guess = first[place]
                yield place, smoothed(hits, trials, guess, _rarity(guess)), trials
        for atom, guess, span in self._utilities if self._given else ():
            # A cost is not made a gain just because the only outcome is one.
            alike = any(guess * utility >= 0 for utility in self._given.values())
            fixed = name_of(atom) in self._given or ("utility", span) in kept or _is_special(atom)
            if alike and not fixed:
                yield from self._valued(name_of(atom), ("utility", span), guess, first, kept)

    def _valued(
        self, name: str, place: Place, guess: float, first: Numbers, kept: Collection[Place]
    ) -> Iterator[tuple[Place, float, float]]:
        """Of a state that never shows, only an effect's probability times the utility is known.

        The effects keep their mean probability, which sets the utility, and then each is fitted.
        """
        causes = {
            cause: counts
            for cause, state in self._states.items()
            if name_of(state.atom) == name and (counts := self._followed.get(cause))
        }
        shown = name in self._followed
        if shown:
            total, times = self._followed[name]
        else:
            total = sum(worth for worth, _ in causes.values())
            times = sum(first[cause] * count for cause, (_, count) in causes.items())
        if not times:
            return
        scale = max(map(abs, self._given.values()))
        utility = smoothed(total, times, guess, _rarity(min(1.0, abs(guess) / scale)))
        # No state is worth more than all that can follow it.
        utility = min(utility, sum(u for u in self._given.values() if u > 0))
        utility = max(utility, sum(u for u in self._given.values() if u < 0))
        yield place, utility, times
        for cause, (worth, count) in causes.items() if utility and not shown else ():
            if cause not in kept:
                pull = _rarity(min(1.0, first[cause] * abs(utility) / scale))
                chance = smoothed(worth / utility, count, first[cause], pull)
                yield cause, min(1.0, max(0.0, chance)), count


def _is_special(atom: Atom) -> bool:
    """What follows says nothing about the utility of one instance among others."""
    return isinstance(atom, Struct) and len(variables(atom)) < len(args_of(atom))


def _rarity(guess: float) -> float:
    """The trials that a guess is worth: enough to expect one hit, as rare ones say little."""
    return max(2.0, 1 / guess) if guess else 2.0


def _add(counts: list[float], value: float, weight: float) -> None:
    counts[0] += value * weight
    counts[1] += weight


class _Episode:
    def __init__(self, events: list[Event], signs: Mapping[str, Sign]) -> None:
        self.events, self.start, self._signs = events, events[0].index if events else 0, signs
        self.signs = {name: list(filter(sign.fits, events)) for name, sign in signs.items()}
        self.teams = [*dict.fromkeys(event.team for event in events if event.action)]
        self._last = {name: {e.team: e.index for e in some} for name, some in self.signs.items()}
        self.reports: dict[Atom, list[Event]] = {}
        for event in events:
            if event.state:
                self.reports.setdefault(event.state.atom, []).append(event)

    def shows(self, name: str, since: int, team: Term | None) -> bool:
        """Whether the state comes about for this team, at that event or later."""
        lasts, opponent = self._last[name].items(), self._signs[name].opponent
        return any(last >= since and (by is None or (by != team) == opponent) for by, last in lasts)

    def beneficiary(self, event: Event, sign: Sign) -> Term | None:
        others = (team for team in self.teams if team != event.team)
        return next(others, None) if sign.opponent else event.team
