"""An agenda: the parts of a tactic that are left, and which of them can be the next to act."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from abduce.plans.methods import Method, Task
from abduce.plans.unfolding import Branch, Leave, Node
from abduce.recognition.skips import MOST_MISSED, Skip, Skips

MOST_WAYS = 6  # to skip one run of steps


class Parallel(NamedTuple):
    """What is left of each of some steps that are not all in order."""

    after: tuple[frozenset[int], ...]
    lanes: tuple[Agenda, ...]


Agenda: TypeAlias = tuple[Node | Leave | Parallel, ...]


class Passing(NamedTuple):
    """Getting through some parts with no event seen."""

    parts: tuple[tuple[Node, Skip] | Leave, ...] = ()
    probability: float = 1.0
    missed: int = 0

    def route(self) -> Iterator[Branch | Node | Leave]:
        for part in self.parts:
            yield from (part,) if isinstance(part, Leave) else part[1].route(part[0])


class Frame(NamedTuple):
    """Around a part of an agenda: the `Parallel` that it is a lane of, if any, and what follows."""

    later: Agenda
    parallel: Parallel | None = None
    lane: int = 0


class Option(NamedTuple):
    """A node in which the next event may be, once what comes before it is passed."""

    node: Node
    passing: Passing
    frames: tuple[Frame, ...]  # from the inside out


def agenda_of(method: Method, children: Sequence[Node]) -> Agenda:
    if method.after is None:
        return tuple(children)
    return (Parallel(method.after, tuple((child,) for child in children)),)


def options(
    agenda: Agenda, skips: Skips, ways: Sequence[Passing] = (Passing(),)
) -> Iterator[Option]:
    for n, part in enumerate(agenda):
        if isinstance(part, Parallel):
            yield from _in_lanes(part, agenda[n + 1 :], skips, ways)
        elif _acts(part):
            assert isinstance(part, Node)
            frames = (Frame(agenda[n + 1 :]),)
            yield from (Option(part, way, frames) for way in ways)
        if n + 1 == len(agenda) or not (ways := passed((part,), skips, ways)):
            return


def _in_lanes(
    parallel: Parallel, later: Agenda, skips: Skips, ways: Sequence[Passing]
) -> Iterator[Option]:
    """Each ready lane is as likely to act next. Another can, if those before it are passed."""
    after, lanes = parallel
    due = [sorted(m for m in earlier if lanes[m]) for earlier in after]
    acting = [any(map(_acts, flat(lane))) for lane in lanes]
    ready = sum(acts and not any(acting[m] for m in due[n]) for n, acts in enumerate(acting))
    ways = [way._replace(probability=way.probability / (ready or 1)) for way in ways]
    for n in (n for n, acts in enumerate(acting) if acts):
        if passing := passed(tuple(part for m in due[n] for part in lanes[m]), skips, ways):
            left = tuple(() if m in due[n] else lane for m, lane in enumerate(lanes))
            frame = Frame(later, Parallel(after, left), n)
            for node, way, frames in options(lanes[n], skips, passing):
                yield Option(node, way, (*frames, frame))


def passed(
    agenda: Agenda, skips: Skips, ways: Sequence[Passing], empty: bool = False
) -> Sequence[Passing]:
    """With `empty`, only where no action is missed."""
    for part in flat(agenda):
        if isinstance(part, Leave):
            ways = [Passing((*parts, part), chance, missed) for parts, chance, missed in ways]
            continue
        ways = [
            Passing((*parts, (part, skip)), chance * share, missed + skip.missed)
            for parts, chance, missed in ways
            for skip in skips.of(part.call)
            if (share := skip.empty if empty and not part.call.passable else skip.probability)
            and missed + skip.missed <= MOST_MISSED
        ]
        if not ways:
            break
        if len(ways) > MOST_WAYS:
            ways = sorted(ways, key=lambda way: -way.probability)[:MOST_WAYS]
    return ways


def left_after(frames: Sequence[Frame]) -> tuple[list[Leave], Agenda]:
    """Once the action inside these frames is done: the branches that this ends, and the agenda."""
    ended: list[Leave] = []
    left: Agenda = ()
    for later, parallel, lane in frames:
        if parallel:
            lanes = (*parallel.lanes[:lane], left, *parallel.lanes[lane + 1 :])
            left = (Parallel(parallel.after, lanes),) if any(lanes) else ()
        left += later
        while left and isinstance(left[0], Leave):
            ended.append(left[0])
            left = left[1:]
    return ended, left


def flat(agenda: Agenda) -> Iterator[Node | Leave]:
    for part in agenda:
        if isinstance(part, Parallel):
            for lane in part.lanes:
                yield from flat(lane)
        else:
            yield part


def _acts(part: Node | Leave) -> bool:
    if isinstance(part, Leave):
        return False
    return not isinstance(task := part.call.target, Task) or bool(task.actions)
