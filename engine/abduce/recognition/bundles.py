"""An automaton that is built as events need it. A state, a *bundle*, is all matches of some events.

Matches name no player, so the step from one bundle to the next is worked out once for each shape of
event, and afterwards costs a look-up and the verdicts of its guards.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from abduce.plans.verdicts import Verdict
from abduce.recognition.descents import CLOSE, FEW, MANY
from abduce.recognition.guards import Absent, Clear, Events, Guard, InTime, Judge
from abduce.recognition.matches import STILLNESS, Match, held
from abduce.recognition.residuals import Opening, Unfolding
from abduce.recognition.shortcuts import Ask, asker
from abduce.recognition.values import Someone, filled, someone
from abduce.terms import Struct, Term, substitute, subterms

if TYPE_CHECKING:
    from abduce.recognition.lanes import Lane
    from abduce.recognition.world import World

FAINTEST = 1e-4  # a match beside the best of its tactic on the same events
OUTDONE = 1e-6  # and beside the best of any tactic, priors apart
# An action, whether it succeeded, whether the first event's team did it, its form, and its values.
Key: TypeAlias = tuple[Any, ...]
# Or one set, of the numbers of the intricate matches to keep; or nothing, for the next episode.
NEXT_EPISODE: Key = ()


class Question(NamedTuple):
    ask: Ask
    answers: dict[Verdict, Question | Bundle | None]


class Weights:
    """Of some matches, which are under way or finished as far as time and other events allow."""

    __slots__ = ("done", "matches", "most", "open", "standing", "waits")

    def __init__(self, matches: Sequence[Match], ordinal: int) -> None:
        self.matches = matches
        self.open = self.done = 0.0
        self.standing: tuple[Match, ...] = ()
        waits: dict[tuple[InTime | Absent, ...], float] = {}
        for match in matches:
            residual = match.residual
            if match.notes.standing:
                self.standing += (match,)
            elif not residual.agenda:
                self.done += match.weight
            elif not (residual.unfolding.timed and ordinal):
                self.open += match.weight * residual.going_on
            else:
                for guards, share in match.exits(ordinal):
                    waits[guards] = waits.get(guards, 0.0) + match.weight * share
        self.waits = tuple(waits.items()) if waits else ()
        self.most = self.open + self.done  # Their weight can never be more.
        if waits or self.standing:
            self.most += sum(waits.values())
            self.most += sum(m.weight / STILLNESS ** len(m.notes.standing) for m in self.standing)

    def now(self, events: Events, world: World, decay: float) -> tuple[float, float]:
        """How much is under way, and how much finished."""
        going, done = self.open, self.done
        for guards, weight in self.waits:
            for guard in guards:
                if guard.verdict(events, world) is False:
                    break
            else:
                going += weight
        going *= decay
        if self.standing:
            for match, factor in zip(self.standing, self.factors(events, world), strict=True):
                done += match.weight * (factor or 0.0)
                going += match.weight if factor is None else 0.0
        if done and events[-1].status == "doing":
            return going + done, 0.0
        return going, done

    def factors(self, events: Events, world: World) -> tuple[float | None, ...]:
        """For each match that ends with a `without`: 0 if that is broken, None while it waits."""
        found: list[float | None] = []
        for guards in (match.notes.standing for match in self.standing):
            verdicts = [guard.verdict(events, world) for guard in guards]
            if all(verdicts):
                found.append(math.prod(held(g, Clear(g).verdict(events, world)) for g in guards))
            else:
                found.append(0.0 if False in verdicts else None)
        return tuple(found)


class Story(Weights):
    """The matches in a bundle that have one tactic and the same arguments."""

    __slots__ = ("args", "bundle", "flipped", "nested", "tactic")

    def __init__(
        self, bundle: Bundle, told: tuple[str, tuple[Term | None, ...], bool], matches: list[Match]
    ) -> None:
        super().__init__(matches, bundle.length)
        self.bundle, (self.tactic, self.args, self.flipped) = bundle, told
        self.nested = Struct in map(type, self.args)

    def __reduce__(self) -> tuple[Any, ...]:
        return _story, (self.bundle, self.bundle.stories.index(self))


def _story(bundle: Bundle, number: int) -> Story:
    return bundle.stories[number]


class Bundle(Weights):
    def __init__(self, lane: Lane, matches: list[Match], source: _Source | None) -> None:
        self.lane, self.source = lane, source
        # How many events it has taken.
        self.length: int = source.bundle.length + (len(source.key) > 1) if source else 0
        self.complete: bool = source is None or source.complete
        best = matches[0].weight if len(matches) == 1 else max([match.weight for match in matches])
        self.gain = math.log(best)
        alike: dict[tuple[str, tuple[Term | None, ...], bool], list[Match]] = {}
        self.going: list[Match] = []
        for match in matches:
            match.weight /= best
            told = match.residual.unfolding.name, match.args, match.notes.flipped
            alike.setdefault(told, []).append(match)
            if match.residual.agenda:
                self.going.append(match)
        self.stories = stories = [Story(self, told, same) for told, same in alike.items()]
        if len(stories) == 1:
            self.matches, self.open, self.done = matches, stories[0].open, stories[0].done
            self.waits, self.standing, self.most = (
                stories[0].waits,
                stories[0].standing,
                stories[0].most,
            )
        else:
            super().__init__(matches, self.length)
            stories.sort(key=attrgetter("most"), reverse=True)
        self.finishes = len(self.going) < len(matches)
        self.plain = not (self.finishes or self.waits)
        residuals = {match.residual for match in self.going}
        self.actions = (
            residuals.pop().actions
            if len(residuals) == 1
            else {a for r in residuals for a in r.actions}
        )
        self.next: dict[Key, Question | Bundle | None] = {}

    def ways(self, action: str) -> list[tuple[Match, Opening]]:
        going = self.going if len(self.going) <= FEW else self._waiting.get(action, ())
        return [(match, opening) for match in going for opening in match.residual.openings(action)]

    @cached_property
    def _waiting(self) -> dict[str, list[Match]]:
        found: dict[str, list[Match]] = {}
        for match in self.going:
            for action in match.residual.actions:
                found.setdefault(action, []).append(match)
        return found

    def after(self, key: Key, events: Events, world: World) -> Bundle | None:
        """`events` end with the one that the key is made from."""
        found = self.next.get(key, self)
        while type(found) is Question:
            found = found.answers.get(found.ask(events, world), self)
        if found is not self:
            return found  # type: ignore[return-value]
        asked: dict[Guard, Verdict] = {}

        def judge(guard: Guard) -> Verdict:
            if guard not in asked:
                asked[guard] = asker(guard)(events, world)
            return asked[guard]

        matches, tried, whole = self.advanced(key, judge, None, world.deadline)
        world.hurried |= tried is not None
        made = None
        if matches:
            made = self._bundled(matches, _Source(self, key, tuple(asked.values()), tried, whole))
        if tried is None:
            self.lane.remember(self, 1 + len(asked) + len(matches))
            table: Any = self.next
            answer: Any = key
            for guard, verdict in asked.items():
                question = table.get(answer) or table.setdefault(answer, Question(asker(guard), {}))
                table, answer = question.answers, verdict
            table[answer] = made
        return made

    def advanced(
        self, key: Key, judge: Judge, most: int | None, deadline: float | None
    ) -> tuple[list[Match], int | None, bool]:
        """The matches; if time ran out, how many were tried; and whether there was room for all."""
        if key == NEXT_EPISODE:
            lasting = (m for m in self.matches if m.residual.agenda or m.notes.standing)
            return (
                [m.aged(1) for m in lasting if m.notes.age + 1 < m.unfolding.tactic.spans],
                None,
                True,
            )
        if len(key) == 1:
            dropped = {match for n, match in enumerate(self.intricate) if n not in key[0]}
            return [match.aged(0) for match in self.matches if match not in dropped], None, True
        action, success, own, form, *leaves = key
        ordinal, values = self.length, self.lane.values
        for n, leaf in enumerate(leaves):
            if type(leaf) is Someone and leaf.event < 0:
                leaves[n] = someone(ordinal, leaf.leaf, leaf.kind)
        args = filled(form, leaves)
        sizes = values.sizes[action]
        tries = [
            (promise * chance, match, opening, n)
            for match, opening in self.ways(action)
            if (promise := match.promise(opening, args, sizes, values))
            and opening.success is not (not success)
            and (not ordinal or (opening.opponent == match.notes.flipped) == own)
            for n, chance in enumerate(opening.chances)
        ]
        if len(tries) > 1:
            tries.sort(key=itemgetter(0), reverse=True)
        made: list[Match] = []
        kept: dict[Unfolding, list[float]] = {}  # the promise of each tactic's matches so far
        least, whole = 0.0, True
        for tried, (promise, match, opening, n) in enumerate(tries):
            if tried == most or (deadline and tried and time.perf_counter() > deadline):
                return made, tried, False
            unfolding = match.residual.unfolding
            if rivals := kept.get(unfolding):
                if promise < rivals[0] * (
                    CLOSE if unfolding.recursive and len(rivals) >= FEW else FAINTEST
                ):
                    continue
                if len(rivals) == MANY:
                    whole = False
                    continue
            if promise < least * unfolding.tactic.prior:
                continue
            after = match.advanced(opening.move(n), args, ordinal, values, judge)
            if isinstance(after, Match):
                kept.setdefault(unfolding, []).append(promise)
                least = least or OUTDONE * promise / unfolding.tactic.prior
                made += [after] if after.residual.going_on or not after.residual.agenda else []
                for ending in after.residual.endings:
                    ended = after.advanced(ending, (), ordinal + 1, values, judge)
                    made += [ended] if isinstance(ended, Match) else []
        return made, None, whole

    def _bundled(self, matches: list[Match], source: _Source) -> Bundle | None:
        matches = [match for match in matches if match.weight > 0]
        if not matches:
            return None
        if len(matches) > 1 and len({match.residual for match in matches}) < len(matches):
            matches = _merged(matches)
        return Bundle(self.lane, matches, source)

    def can_go_on(self, events: Events, world: World) -> bool:
        for asks in self._exits:
            for ask in asks:
                if ask(events, world) is False:
                    break
            else:
                return True
        return bool(self.open or self.standing)

    @cached_property
    def needed(self) -> set[Term]:
        """The values that a later event may have to match. Forgetting the rest saves bundles."""
        return {
            value
            for match in self.going
            for term in chain(match.residual.live, *match.roles)
            for value in subterms(substitute(term, match.binding))
        }

    @cached_property
    def _exits(self) -> list[list[Ask]]:
        return [list(map(asker, guards)) for guards, _ in self.waits]

    @cached_property
    def intricate(self) -> list[Match]:
        """Those under way of recursive tactics, which are costly, the weightiest first."""
        return sorted([m for m in self.going if m.unfolding.recursive], key=lambda m: -m.weight)

    @cached_property
    def by_tactic(self) -> dict[str, list[Story]]:
        """The weightiest of each first."""
        found: dict[str, list[Story]] = {}
        for story in self.stories:
            found.setdefault(story.tactic, []).append(story)
        return found

    @cached_property
    def stakes(self) -> dict[Story, float]:
        """How much utility each story could still bring, the most by weight first."""
        stakes = self.lane.index.planner.stakes
        most = {
            story: max([match.at_stake(stakes) for match in story.matches])
            for story in self.stories
        }
        return dict(sorted(most.items(), key=lambda pair: -pair[0].most * pair[1]))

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
            path.append((bundle.source.key, bundle.source.verdicts, bundle.source.tried))
            bundle = bundle.source.bundle
        return _retraced, (self.lane, path[::-1])


@dataclass(slots=True)
class _Source:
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
        step = (key, verdicts, tried, "retraced")  # Many bundles share their first steps.
        if step not in bundle.next:
            matches, _, whole = bundle.advanced(key, _replaying(verdicts), tried, None)
            lane.remember(bundle, len(matches))
            bundle.next[step] = bundle._bundled(
                matches, _Source(bundle, key, verdicts, tried, whole)
            )
        bundle = cast("Bundle", bundle.next[step])
    assert bundle
    return bundle


def _replaying(verdicts: tuple[Verdict, ...]) -> Judge:
    asked: dict[Guard, int] = {}
    return lambda guard: verdicts[asked.setdefault(guard, len(asked))]


def _merged(matches: list[Match]) -> list[Match]:
    """Matches with the same future become their likeliest."""
    counts = Counter(match.residual for match in matches)
    merged: dict[Hashable, Match] = {}
    for match in sorted(matches, key=lambda match: -match.weight):
        future = (match.residual, *match.future()) if counts[match.residual] > 1 else match
        if (kept := merged.setdefault(future, match)) is not match:
            kept.weight += match.weight
    return list(merged.values())
