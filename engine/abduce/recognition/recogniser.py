"""The online recogniser."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from typing import Any, TypedDict, Unpack

from abduce.errors import Error
from abduce.logic.explanations import Ranking, check_top
from abduce.logic.memo import Memo
from abduce.plans.conditions import fields_read
from abduce.plans.planner import Planner
from abduce.plans.unfolding import Node
from abduce.plans.verdicts import Facts
from abduce.recognition.events import Event, Reader, Record, loosely
from abduce.recognition.hypotheses import Hypothesis, stories
from abduce.recognition.matches import Match
from abduce.recognition.merging import merged
from abduce.recognition.moves import Move, Onward, onward
from abduce.recognition.rivals import Claims, share
from abduce.terms import Atom, Term, name_of

MOST_OPEN = 1000  # matches that one team keeps under way
MOST_FINISHED = 100  # matches that one event may finish
FAINTEST = math.log(1e-4)  # a match is dropped when its events make it this much less likely
WORTH_SAYING = 0.01  # Dropping a match with odds above this share of the best one's is reported.
BELIEF_FLOOR = 0.05  # below it, a hypothesis does not count when ranking by expected utility
RANKS = ("belief", "eu")


class Index:
    """What all recognisers of one knowledge base share."""

    def __init__(self, planner: Planner) -> None:
        self.planner = planner
        actions = planner.library.actions
        self.reader = Reader(actions)
        self._onward: Memo[Onward] = Memo(1 << 16)
        self.origins: dict[Node, Match] = {}
        self.starts: dict[str, list[Match]] = defaultdict(list)
        self.overlapping: set[Node] = set()
        for name, tactic in planner.compiled.tactics.items():
            root = planner.roots[name]
            if tactic.prior:
                self.origins[root] = Match.start(root, tactic.prior)
                for action in self.onward(root).by_action:
                    self.starts[action].append(self.origins[root])
            self.overlapping.update([root] * tactic.overlapping)
        stated = {n: a.background for n, a in actions.items() if a.background is not None}
        default = (1 - sum(stated.values())) / max(1, len(actions) - len(stated))
        self.surprise = {n: -math.log(max(stated.get(n, default), 1e-6)) for n in actions}

    def onward(self, after: Node) -> Onward:
        return self._onward.recall(after, lambda: onward(after))

    def missing_fields(self, records: Iterable[Record]) -> list[str]:
        methods = [method for task in self.planner.compiled.tasks for method in task.methods]
        steps = {name_of(call.atom) for method in methods for call in method.calls}
        read = {field for m in methods for c in m.conditions for field in fields_read(c)}
        present: set[str] = set()
        for record in records:
            present.update(record)
            action = self.reader.declared(record.get("action"))
            if action in steps and action and record.get("args") is None:
                read.update(self.reader.fields[action])
        known = {loosely(str(field)) for field in present}
        return sorted(field for field in read if present and loosely(field) not in known)


class _Team:
    """One team's matches in the present episode."""

    def __init__(self) -> None:
        self.tick = 0  # its events so far
        self.last: dict[str, int] = {}  # the tick of its latest event of each action
        self.open: list[Match] = []
        self.waiting: dict[str, list[Match]] = defaultdict(list)
        self.finished: list[Match] = []
        self.complete = True

    def blocks(self, match: Match, move: Move, action: str) -> bool:
        return move.next and bool(match.events) and self.last.get(action, 0) > match.tick


class Settings(TypedDict, total=False):
    pass


class Recogniser:
    """Takes events in time order, and says at any moment which tactics they suggest."""

    def __init__(self, index: Index, **settings: Unpack[Settings]) -> None:
        self.index = index
        self._index, self._planner = index, index.planner
        self._teams: dict[Term | None, _Team] = defaultdict(_Team)
        self._states: dict[Atom, Event] = {}
        self._context: dict[str, Any] = {}
        self._period: Term | None = None
        self._episode: Term | None = None
        self._now: float | None = None
        self._count = 0

    def observe(self, event: Record) -> None:
        """Take in one event. If it is refused, nothing has changed."""
        self._observe(event, None)

    def hypotheses(self, top: int | None = None, rank: str = "belief") -> Ranking[Hypothesis]:
        """By falling belief, then expected utility; or with `rank="eu"`, the other way round."""
        check_top(top)
        if rank not in RANKS:
            raise Error(f"hypotheses cannot be ranked by `{rank}`", hint="use belief or eu")
        found = self._hypotheses(finished_only=False)
        ranked = sorted(found, key=lambda h: -round(h.belief, 9))
        if rank == "eu":
            ranked = sorted((h for h in ranked if h.belief >= BELIEF_FLOOR), key=lambda h: -h.eu)
        else:
            # Expected utility is costly, so it is only asked of those that may be shown.
            least = round(ranked[top - 1].belief, 9) if top and top < len(ranked) else 0
            ranked = [h for h in ranked if round(h.belief, 9) >= least]
            if len(ranked) > 1:
                ranked.sort(key=lambda h: (-round(h.belief, 9), -round(h.eu, 12)))
        return Ranking(tuple(ranked[:top]), found.complete)

    def scan(self, events: Iterable[Record], min_belief: float) -> Ranking[Hypothesis]:
        """Each finished occurrence, as it is believed at the end of its episode."""
        if not 0 <= min_belief <= 1:
            raise Error(f"the belief {min_belief} is outside 0..1")
        episodes: list[Ranking[Hypothesis]] = []
        for event in events:
            self._observe(event, episodes)
        episodes.append(self._hypotheses(finished_only=True))
        found = (
            hypothesis
            for episode in episodes
            for hypothesis in sorted(episode, key=lambda h: (h.first_event, -h.belief))
            if hypothesis.belief >= min_belief
        )
        return Ranking(tuple(found), all(episode.complete for episode in episodes))

    def _observe(self, record: Record, ended: list[Ranking[Hypothesis]] | None) -> None:
        try:
            event = self._index.reader.event(record, self._count)
            new_period = event.period not in (None, self._period)
            new_episode = new_period or event.episode not in (None, self._episode)
            self._check(event, new_episode)
            team = _Team() if new_episode else self._teams[event.team]
            constrained = self._planner.library.program.constrained
            made = merged(list(self._matches(event, team)), constrained)
        except Error as error:
            span = error.span or getattr(record, "span", None)
            raise Error(f"event {self._count + 1}: {error.message}", span, error.hint) from None
        if new_episode:
            if ended is not None:
                ended.append(self._hypotheses(finished_only=True))
            self._teams = defaultdict(_Team, {event.team: team})
            self._now = None
            self._period = self._period if event.period is None else event.period
            self._episode = self._episode if event.episode is None else event.episode
            given = {
                k: event.record[k] for k in ("period", "episode") if event.field(k) is not None
            }
            self._context = self._context | given
        self._count += 1
        self._now = self._now if event.time is None else event.time
        if event.state:
            self._states[event.state.atom] = event
        if event.action:
            team.tick += 1
            team.last[event.action] = team.tick
            self._keep(made, team)

    def _check(self, event: Event, new_episode: bool) -> None:
        if not new_episode and event.time is not None and event.time < (self._now or event.time):
            hint = "sort the events by time, and give a new `period` where the clock starts again"
            raise Error(
                f"its time, {event.time:g}, is before the last one, {self._now:g}", hint=hint
            )
        if event.state:
            self._planner.library.check_known(event.state.atom)

    def _matches(self, event: Event, team: _Team) -> Iterator[Match]:
        """The matches in which this event is the latest step."""
        action = event.action
        if action is None or not (event.success and event.confidence):
            return
        index, facts = self._index, self._facts
        surprise = index.surprise[action] + math.log(event.confidence)
        constrained = bool(self._planner.library.program.constrained)
        for earlier in (*team.waiting.get(action, ()), *index.starts.get(action, ())):
            gap = team.tick - earlier.tick
            evidence = surprise - math.log((gap + 1) * (gap + 2)) if earlier.events else surprise
            floor = index.origins[earlier.after.root].score + FAINTEST
            for move in index.onward(earlier.after).by_action[action]:
                if team.blocks(earlier, move, action):
                    continue
                match = earlier.advanced(move, event, evidence, team.tick + 1, facts)
                if match is None or match.score < floor:
                    continue
                if constrained and not self._planner.consistent(
                    match.latest, match.binding, frozenset()
                ):
                    continue
                ahead = index.onward(match.after)
                if ahead.by_action:
                    yield match
                yield from filter(None, (match.ended(ending, facts) for ending in ahead.endings))

    def _facts(self) -> Facts:
        return self._planner.facts(frozenset(e.state for e in self._states.values() if e.state))

    def _keep(self, made: list[Match], team: _Team) -> None:
        finished = [(match.score, match) for match in made if match.finished]
        team.finished += _strongest(finished, MOST_FINISHED, team)
        fresh = [match for match in made if not match.finished]
        team.open += fresh
        # Sweeping only now and then keeps its cost in proportion to the matches made.
        if len(team.open) > 2 * MOST_OPEN or not team.tick % 16:
            fresh = team.open = _strongest(self._under_way(team), MOST_OPEN, team)
            team.waiting = defaultdict(list)
        for match in fresh:
            for action in self._index.onward(match.after).by_action:
                team.waiting[action].append(match)

    def _under_way(self, team: _Team) -> list[tuple[float, Match]]:
        """The open matches that can still go on, with their log odds of doing so."""
        found = []
        for match in team.open:
            ahead = self._index.onward(match.after)
            chance = ahead.going_on / (team.tick - match.tick + 1)
            if ahead.guarded:
                moves = [
                    (action, move) for action, ways in ahead.by_action.items() for move in ways
                ]
                chance *= sum(
                    move.probability
                    for action, move in moves
                    if not team.blocks(match, move, action) and match.timing(move, self._now)
                ) / sum(move.probability for _, move in moves)
            floor = self._index.origins[match.after.root].score + FAINTEST
            if chance > 0 and (score := match.score + math.log(chance)) >= floor:
                found.append((score, match))
        return found

    def _hypotheses(self, finished_only: bool) -> Ranking[Hypothesis]:
        found, complete = [], True
        states = tuple(self._states.values())
        for team in self._teams.values():
            if finished_only and not team.finished:
                complete &= team.complete
                continue
            scored = [(match.score, match) for match in team.finished] + self._under_way(team)
            lanes: dict[object, int] = {}
            beliefs, exact = share([(self._claims(match, lanes), score) for score, match in scored])
            weighed = zip(beliefs, (match for _, match in scored), strict=True)
            for story in stories(
                e for e in weighed if e[0] and (e[1].finished or not finished_only)
            ):
                found.append(Hypothesis(story, self._planner, states, self._context))
            complete &= exact and team.complete
        return Ranking(tuple(found), complete)

    def _claims(self, match: Match, lanes: dict[object, int]) -> Claims:
        """An overlapping tactic claims an event only as one of its own steps, in a lane apart."""
        root = match.after.root
        if root not in self._index.overlapping:
            return tuple([event.index << 32 for event in match.events.values()])
        return tuple(
            event.index << 32 | lanes.setdefault((root, step.call), len(lanes) + 1)
            for step, event in match.events.items()
        )


def _strongest(scored: list[tuple[float, Match]], most: int, team: _Team) -> list[Match]:
    if len(scored) > most:
        *scored, (dropped, _) = nlargest(most + 1, scored, key=lambda pair: pair[0])
        team.complete &= dropped < max(0.0, scored[0][0]) + math.log(WORTH_SAYING)
    return [match for _, match in scored]
