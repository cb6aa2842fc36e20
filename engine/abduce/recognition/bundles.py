"""An automaton that is built as events need it. A state, a *bundle*, is all matches of some events.

Matches name no player, so the step from one bundle to the next is worked out once for each shape of
event, and afterwards costs a look-up and the verdicts of its guards.
"""

from __future__ import annotations

import math
import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from abduce.plans.verdicts import Verdict
from abduce.recognition.guards import Absent, Events, Guard, InTime, Judge
from abduce.recognition.matches import STILLNESS, Match
from abduce.recognition.residuals import Move
from abduce.recognition.values import Someone, filled, someone
from abduce.terms import Term

if TYPE_CHECKING:
    from abduce.recognition.index import Lane
    from abduce.recognition.world import World

MOST_MATCHES = 40  # of one tactic, on the same events
FAINTEST = 1e-4  # beside the best of those
# An action, whether it succeeded, whether the first event's team did it, its form, and its values.
Key: TypeAlias = tuple[Any, ...]
NEXT_EPISODE: Key = ()


class Question(NamedTuple):
    guard: Guard
    answers: dict[Verdict, Question | Bundle | None]


class Weights:
    """Of some matches, which are under way or finished as far as time and other events allow."""

    def __init__(self, matches: Sequence[Match], ordinal: int) -> None:
        self.matches = matches
        self.open = self.done = 0.0
        self.waits: dict[tuple[InTime | Absent, ...], float] = {}
        self.standing: list[Match] = []
        for match in matches:
            residual = match.residual
            if match.notes.standing:
                self.standing.append(match)
            elif not residual.agenda:
                self.done += match.weight
            elif not residual.unfolding.timed:
                self.open += match.weight * residual.going_on
            else:
                moves = [move for moves in residual.moves.values() for move in moves]
                scale = match.weight * residual.going_on / (sum(m.probability for m in moves) or 1)
                for move in moves:
                    guards = match.waits(move, ordinal)
                    self.waits[guards] = self.waits.get(guards, 0.0) + scale * move.probability

    def now(self, events: Events, world: World, decay: float) -> tuple[float, float]:
        """How much is under way, and how much finished."""
        going, done = self.open, self.done
        for guards, weight in self.waits.items():
            for guard in guards:
                if guard.verdict(events, world) is False:
                    break
            else:
                going += weight
        going *= decay
        if self.standing:
            for match, verdict in zip(self.standing, self.verdicts(events, world), strict=True):
                waits = sum(bool(guard.window) for guard in match.notes.standing)
                done += match.weight / STILLNESS**waits if verdict else 0.0
                going += match.weight if verdict is None else 0.0
        if done and any(event.status == "doing" for event in events):
            return going + done, 0.0
        return going, done

    def verdicts(self, events: Events, world: World) -> tuple[Verdict, ...]:
        """Whether each match that ends with a `without` has come true."""
        each = ([g.verdict(events, world) for g in m.notes.standing] for m in self.standing)
        return tuple(False not in verdicts and (all(verdicts) or None) for verdicts in each)


class Story(Weights):
    """The matches in a bundle that have one tactic and the same arguments."""

    tactic: str
    args: tuple[Term | None, ...]
    flipped: bool
    most: float  # its weight can never be more
    bundle: Bundle

    def __reduce__(self) -> tuple[Any, ...]:
        return _story, (self.bundle, self.bundle.stories.index(self))


def _story(bundle: Bundle, number: int) -> Story:
    return bundle.stories[number]


class Bundle(Weights):
    def __init__(self, lane: Lane, matches: list[Match], source: _Source | None) -> None:
        self.lane, self.source = lane, source
        self.length: int = source.bundle.length + bool(source.key) if source else 0  # in events
        self.complete = source.complete if source else True
        best = max([match.weight for match in matches])
        self.gain = math.log(best)
        for match in matches:
            match.weight /= best
        super().__init__(matches, self.length) if source else super().__init__((), 0)
        self.matches = matches
        self.going = [match for match in matches if match.residual.agenda]
        self.finishes = len(self.going) < len(matches)
        self.next: dict[Key, Question | Bundle | None] = {}
        self._ways: dict[str, list[tuple[Match, Move]]] = {}

    def ways(self, action: str) -> list[tuple[Match, Move]]:
        if action not in self._ways:
            self._ways[action] = [
                (match, move)
                for match in self.going
                for move in match.residual.moves.get(action, ())
            ]
        return self._ways[action]

    def after(self, key: Key, events: Events, world: World) -> Bundle | None:
        """`events` end with the one that the key is made from."""
        found = self.next.get(key, self)
        while type(found) is Question:
            found = found.answers.get(found.guard.verdict(events, world), self)
        if found is not self:
            return found  # type: ignore[return-value]
        asked: dict[Guard, Verdict] = {}

        def judge(guard: Guard) -> Verdict:
            if guard not in asked:
                asked[guard] = guard.verdict(events, world)
            return asked[guard]

        matches, tried = self._advanced(key, judge, None, world.deadline)
        world.hurried |= tried is not None
        made = self._bundled(matches, key, tuple(asked.values()), tried)
        if tried is None:
            self.lane.remember(self, 1 + len(asked) + len(matches))
            table: Any = self.next
            answer: Any = key
            for guard, verdict in asked.items():
                table, answer = table.setdefault(answer, Question(guard, {})).answers, verdict
            table[answer] = made
        return made

    def _advanced(
        self, key: Key, judge: Judge, most: int | None, deadline: float | None
    ) -> tuple[list[Match], int | None]:
        """The matches, and if time ran out, how many ways were tried."""
        if key == NEXT_EPISODE:
            lasting = (m for m in self.matches if m.residual.agenda or m.notes.standing)
            return [m.aged() for m in lasting if m.notes.age + 1 < m.unfolding.tactic.spans], None
        action, success, own, form, *leaves = key
        ordinal, values = self.length, self.lane.values
        for n, leaf in enumerate(leaves):
            if type(leaf) is Someone and leaf.event < 0:
                leaves[n] = someone(ordinal, leaf.leaf, leaf.kind)
        args = filled(form, leaves)
        made: list[Match] = []
        for tried, (match, move) in enumerate(self.ways(action)):
            if tried == most or (deadline and tried and time.perf_counter() > deadline):
                return made, tried
            binding = match.binding
            for pattern, value in zip(move.patterns, args, strict=True):
                known = binding.get(pattern, pattern)  # type: ignore[arg-type]
                if known != value and isinstance(known, str) and value is not None:
                    break  # Most ways end here, so it is worth looking before any work is done.
            else:
                assert move.step
                side = not ordinal or (move.step.opponent == match.notes.flipped) == own
                if not side or move.success is (not success):
                    continue
                after = match.advanced(move, args, ordinal, values, judge)
                if isinstance(after, Match):
                    residual = after.residual
                    made += [after] if residual.going_on or not residual.agenda else []
                    for ending in residual.endings:
                        ended = after.advanced(ending, (), ordinal + 1, values, judge)
                        made += [ended] if isinstance(ended, Match) else []
        return made, None

    def _bundled(
        self, matches: list[Match], key: Key, verdicts: tuple[Verdict, ...], tried: int | None
    ) -> Bundle | None:
        matches = [match for match in matches if match.weight > 0]
        if not matches:
            return None
        complete = self.complete and self._all_moves
        if len({match.residual.unfolding for match in matches}) < len(matches):
            matches, whole = _strongest(matches)
            complete &= whole
        return Bundle(self.lane, matches, _Source(self, key, verdicts, tried, complete))

    @cached_property
    def _all_moves(self) -> bool:
        return all(match.residual.complete for match in self.going)

    @cached_property
    def stories(self) -> list[Story]:
        """The weightiest first."""
        alike: dict[tuple[str, tuple[Term | None, ...], bool], list[Match]] = {}
        for match in self.matches:
            alike.setdefault((match.unfolding.name, match.args, match.notes.flipped), []).append(
                match
            )
        stories = []
        for told, matches in alike.items():
            stories.append(story := Story(matches, self.length))
            story.tactic, story.args, story.flipped = told
            story.bundle = self
            story.most = sum([m.weight / STILLNESS ** len(m.notes.standing) for m in matches])
        return sorted(stories, key=lambda story: -story.most)

    @cached_property
    def by_tactic(self) -> dict[str, list[Story]]:
        found: dict[str, list[Story]] = {}
        for story in self.stories:
            found.setdefault(story.tactic, []).append(story)
        return found

    @cached_property
    def rarity(self) -> float:
        """The logarithm of the lowest prior among its tactics."""
        return math.log(min([match.unfolding.tactic.prior for match in self.matches]))

    @cached_property
    def future(self) -> tuple[Hashable, list[Someone]]:
        """How it can go on, after however many rounds; and the values left out of that."""
        places: list[Someone] = []

        def blank(part: Any) -> Hashable:
            if type(part) is Someone:
                places.append(part)
                return Someone
            return tuple(map(blank, part)) if isinstance(part, tuple) else part

        ways = [
            (*(n.call for n in m.residual.nodes), m.unfolding, *m.future()) for m in self.matches
        ]
        return blank(tuple(dict.fromkeys(ways))), places

    def __reduce__(self) -> tuple[Any, ...]:
        path, bundle = [], self
        while bundle.source:
            path.append(bundle.source[1:4])
            bundle = bundle.source.bundle
        return _retraced, (self.lane, path[::-1])


class _Source(NamedTuple):
    """How a bundle came about."""

    bundle: Bundle
    key: Key
    verdicts: tuple[Verdict, ...]
    tried: int | None
    complete: bool


def _retraced(lane: Lane, path: Iterable[tuple[Key, tuple[Verdict, ...], int | None]]) -> Bundle:
    bundle: Bundle | None = lane.start
    for key, verdicts, tried in path:
        assert bundle
        bundle = bundle._bundled(
            bundle._advanced(key, _replaying(verdicts), tried, None)[0], key, verdicts, tried
        )
    assert bundle
    return bundle


def _replaying(verdicts: tuple[Verdict, ...]) -> Judge:
    asked: dict[Guard, int] = {}
    return lambda guard: verdicts[asked.setdefault(guard, len(asked))]


def _strongest(matches: list[Match]) -> tuple[list[Match], bool]:
    """Matches with the same future become their likeliest. Also whether little else is left out."""
    matches.sort(key=lambda match: -match.weight)
    residuals = len({match.residual for match in matches})
    merged: dict[Hashable, Match] = {}
    for match in matches:
        future = (match.residual, *match.future()) if residuals < len(matches) else match
        if (kept := merged.setdefault(future, match)) is not match:
            kept.weight += match.weight
    by_tactic: dict[object, list[Match]] = {}
    for match in sorted(merged.values(), key=lambda match: -match.weight):
        by_tactic.setdefault(match.unfolding, []).append(match)
    kept_ = [
        m
        for ways in by_tactic.values()
        for m in ways[:MOST_MATCHES]
        if m.weight >= FAINTEST * ways[0].weight
    ]
    whole = sum(m.weight for m in kept_) >= 0.9 * sum(m.weight for m in merged.values())
    return sorted(kept_, key=lambda match: -match.weight), whole


def exits(match: Match, events: Events, world: World) -> Iterator[Move]:
    """The moves that are still open to a match."""
    for moves in match.residual.moves.values():
        for move in moves:
            if all(g.verdict(events, world) is not False for g in match.waits(move, len(events))):
                yield move
