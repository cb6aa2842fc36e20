"""A match: one way in which some events could be the steps of a tactic, and how well they fit.

It names no event and no player, only their places. docs/belief.md gives the model that the
factors in its weight come from.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

from abduce.errors import Span
from abduce.plans.casting import actions
from abduce.plans.methods import IN_TIME
from abduce.plans.stakes import Stakes
from abduce.plans.unfolding import Branch, Route
from abduce.plans.verdicts import Field, Verdict
from abduce.recognition.guards import Absent, Check, Clear, Consistent, InTime, Judge
from abduce.recognition.residuals import Move, Opening, Residual, Unfolding
from abduce.recognition.timing import Timing
from abduce.recognition.values import ANY, PEOPLE, Values
from abduce.terms import (
    Atom,
    Struct,
    Term,
    Var,
    args_of,
    instance,
    signature,
    substitute,
    unify,
    variables,
)

STILLNESS = 0.1  # how often stray events leave a `without … for` true
DOUBT = 0.5  # how often an event with an unknown value is not the one that a `without` bars
# By how much so many different players are likelier in a cast than among stray events.
_DISTINCT = [1.0, *accumulate((PEOPLE / (PEOPLE - n) for n in range(PEOPLE // 2)), mul)]


class Notes(NamedTuple):
    """What only some tactics need remembered."""

    kinds: Mapping[Var, int] = {}  # what each unbound variable may be
    timing: Timing = Timing()
    pending: tuple[tuple[Check, Branch], ...] = ()  # conditions not yet decided, and their places
    assumed: tuple[Span, ...] = ()  # conditions and time limits that never will be
    standing: tuple[Absent, ...] = ()  # what a finished match still depends on
    constrained: tuple[Atom, ...] = ()
    flipped: bool = False  # Its first event is an opponent's.
    age: int = 0  # in episodes


_NO_NOTES = Notes()


class Match:
    """It does not change once it is in a bundle."""

    __slots__ = (
        "_exits",
        "binding",
        "move",
        "notes",
        "parent",
        "residual",
        "roles",
        "spread",
        "weight",
        "worth",
    )

    def __init__(
        self,
        residual: Residual,
        weight: float,
        binding: dict[Var, Term],
        roles: tuple[tuple[Term, ...], ...] = (),
        spread: float = 1.0,
        notes: Notes = _NO_NOTES,
        parent: Match | None = None,
        move: Move | None = None,
    ) -> None:
        self.residual, self.weight, self.binding = residual, weight, binding
        self.roles, self.spread, self.notes = roles, spread, notes
        self.parent, self.move = parent, move
        self._exits: list[tuple[tuple[InTime | Absent, ...], float]] | None = None
        self.worth: dict[Hashable, tuple[float, float]] | None = None

    @property
    def unfolding(self) -> Unfolding:
        return self.residual.unfolding

    @property
    def args(self) -> tuple[Term | None, ...]:
        args = values_of(args_of(self.residual.unfolding.root.atom), self.binding)
        return tuple([None if type(arg) is Var else arg for arg in args])

    def moves(self) -> list[Move]:
        """Those that led here."""
        moves, match = [], self
        while match.parent and match.move:
            moves.append(match.move)
            match = match.parent
        return moves[::-1]

    @property
    def route(self) -> Route:
        return tuple(part for move in self.moves() for part in move.whole)

    def promise(
        self, opening: Opening, args: Sequence[Any], sizes: list[int], values: Values
    ) -> float:
        """About what it would weigh with these arguments, or 0. It saves making most moves."""
        binding, weight = self.binding, self.weight
        for n, pattern, kinds in opening.places:
            value = args[n]
            if value is None:
                continue
            known = binding.get(pattern, pattern)  # type: ignore[arg-type]
            if known == value:
                weight *= sizes[n]
            elif isinstance(known, (str, int)):
                return 0.0
            elif kinds != ANY:
                kinds &= self.notes.kinds.get(pattern, ANY)  # type: ignore[arg-type]
                if not kinds & values.kind(value):
                    return 0.0
                weight *= sizes[n] / values.size(kinds)
        for term, kinds in opening.needs:
            known = binding.get(term, term)  # type: ignore[arg-type]
            allowed = (
                self.notes.kinds.get(known, ANY) if isinstance(known, Var) else values.kind(known)
            )
            if not kinds & allowed:
                return 0.0
        return weight

    def advanced(
        self, move: Move, args: Sequence[Any], ordinal: int, values: Values, judge: Judge
    ) -> Match | str:
        """With event `ordinal` as the move's step; or what bars it: argument, role, type, guard."""
        after = move.after
        binding, notes, weight = self.binding.copy(), self.notes, self.weight * move.weight
        for left, right in move.equal:
            if not unify(left, right, binding):
                return "argument"
        kinds = notes.kinds
        if move.types or move.equal:
            typed = [(term, values.types[name]) for term, name in move.types]
            typed += kinds.items() if move.equal else ()
            if (narrowed := _narrowed(dict(kinds), typed, binding, values)) is None:
                return "type"
            kinds = narrowed
        sizes = values.sizes[move.action]
        for n, pattern in enumerate(move.patterns):
            if (value := args[n]) is None:
                continue
            expected = binding.get(pattern, pattern)  # type: ignore[arg-type]
            if isinstance(expected, tuple) and (expected is not pattern or type(pattern) is Struct):
                expected = substitute(expected, binding)
            if type(expected) is not Var:
                if expected != value and not unify(expected, value, binding):
                    return "argument"
                weight *= sizes[n]
                continue
            binding[expected] = value
            if expected in kinds:
                if not kinds[expected] & values.kind(value):
                    return "type"
                weight *= sizes[n] / values.size(
                    values.parameters[move.action][n] & kinds[expected]
                )
        roles, spread = self.roles + move.roles, 1.0
        for cast in roles:
            players = values_of(cast, binding)
            if len(set(players)) < len(cast):
                return "role"
            spread *= _DISTINCT[min(len(cast) - [*map(type, players)].count(Var), PEOPLE // 2)]
        match = Match(
            after, weight * spread / self.spread, binding, roles, spread, notes, self, move
        )
        return match if after.unfolding.plain or match._judged(kinds, ordinal, judge) else "guard"

    def _judged(self, kinds: Mapping[Var, int], ordinal: int, judge: Judge) -> bool:
        """The last part of making a match: take on conditions, and decide what can be."""
        move, notes, residual = self.move, self.notes, self.residual
        assert move
        flipped = move.step.opponent if move.step and not ordinal else notes.flipped
        timing, assumed, standing = notes.timing, [*notes.assumed], []
        if residual.unfolding.timed:
            timing, guards = timing.after(move.whole, move.step, ordinal, self.binding, flipped)
            for guard in guards:
                if not move.step and isinstance(guard, Absent):
                    standing.append(guard)
                elif (verdict := judge(guard)) is False:
                    return False
                elif verdict is None:
                    assumed.append(guard.span)
                elif isinstance(guard, InTime):
                    self.weight /= IN_TIME
                elif guard.branch:
                    clear = judge(Clear(guard))
                    self.weight *= held(guard, clear)
                    assumed += [] if clear else [guard.span]
        pending = []
        for check, branch in (*notes.pending, *((Check(*c), b) for c, b in move.conditions)):
            check = Check(check.test, tuple([timing.settled(s, self.binding) for s in check.slots]))
            if (verdict := judge(check)) is False:
                return False
            if verdict:
                self.weight /= check.test.chance
            elif _undecided(check, branch, residual):
                pending.append((check, branch))
            else:
                assumed.append(check.span)
        watched = residual.unfolding.constrained
        steps = (
            [s.atom for s in actions(move.route) if signature(s.atom) in watched] if watched else []
        )
        constrained = tuple(instance(atom, self.binding) for atom in (*notes.constrained, *steps))
        if constrained and not judge(Consistent(frozenset(constrained))):
            return False
        self.notes = Notes(
            kinds, timing, (*pending,), (*assumed,), (*standing,), constrained, flipped, notes.age
        )
        return True

    def waits(self, move: Move, ordinal: int) -> tuple[InTime | Absent, ...]:
        """What time and other events must allow, for this move to come next."""
        if not self.unfolding.timed:
            return ()
        assert move.step
        timing, binding = self.notes.timing, self.binding
        guards = timing.after(move.route, move.step, ordinal, binding, self.notes.flipped)[1]
        # Whom a `without` is about may only be told by the step that it waits for.
        untold = set(variables(instance(move.step.atom, binding)))
        told = (
            guard
            for guard in guards
            if isinstance(guard, InTime)
            or untold.isdisjoint(variables(*(b.atom for b in guard.barred)))
        )
        skips = self.unfolding.descents.skips
        later = (n for n in move.after.nodes if n.call.deadlines and move.step.precedes(n))
        due = [node for node in later if not any(skip.empty for skip in skips.of(node.call))]
        return *told, *timing.overlaps(move.step, ordinal), *timing.limits(due, ordinal)

    def exits(self, ordinal: int) -> list[tuple[tuple[InTime | Absent, ...], float]]:
        """What each of its moves waits on, and its part of the chance of another step."""
        if self._exits is None:
            moves = [move for moves in self.residual.moves.values() for move in moves]
            scale = self.residual.going_on / (sum([move.probability for move in moves]) or 1)
            self._exits = [(self.waits(move, ordinal), scale * move.probability) for move in moves]
        return self._exits

    def at_stake(self, stakes: Stakes) -> float:
        """No less than the size of the utility that is still to come."""
        residual = self.residual
        if not residual.agenda:
            return stakes.most([self.unfolding.tactic.task]) if self.notes.standing else 0.0
        if residual.stake is None:
            parts = (*(n.call.target for n in residual.nodes), *(b.method for b in residual.open))
            residual.stake = stakes.most(parts)
        return residual.stake

    def aged(self, episodes: int) -> Match:
        notes = self.notes._replace(age=self.notes.age + episodes)
        fields = self.binding, self.roles, self.spread, notes, self.parent, self.move
        return Match(self.residual, self.weight, *fields)

    def future(self) -> Iterator[Hashable]:
        """With its residual, all that decides how it can go on."""
        notes = self.notes
        for variable in self.residual.live:
            value = substitute(variable, self.binding)
            yield notes.kinds.get(value, ANY) if isinstance(value, Var) else (value,)
        if self.residual.agenda:
            for cast in self.roles:
                players = [substitute(role, self.binding) for role in cast]
                if any(player in self.residual.live for player in players):
                    yield tuple(None if isinstance(p, Var) else p for p in players)
        yield from (check for check, _ in notes.pending)
        yield from notes.timing.future(self.residual)
        yield notes.standing, notes.constrained, notes.flipped, notes.age


def values_of(terms: Sequence[Any], binding: dict[Var, Term]) -> list[Term]:
    """As `substitute` gives them, but sooner where they are plain values."""
    values: list[Any] = [*map(binding.get, terms, terms)]
    for n, value in enumerate(values):
        if isinstance(value, tuple) and (value is not terms[n] or type(value) is Struct):
            values[n] = substitute(value, binding)  # type: ignore[arg-type]
    return values


def held(absent: Absent, clear: Verdict) -> float:
    """The factor for a `without` that is not known to be broken."""
    return DOUBT if not clear else 1 / STILLNESS if absent.window else 1.0


def _narrowed(
    kinds: dict[Var, int], typed: list[tuple[Term, int]], binding: dict[Var, Term], values: Values
) -> dict[Var, int] | None:
    for term, allowed in typed:
        value = substitute(term, binding)
        if isinstance(value, Var):
            allowed = kinds[value] = kinds.get(value, ANY) & allowed
        else:
            allowed &= values.kind(value)
        if not allowed:
            return None
    return kinds


def _undecided(check: Check, branch: Branch, residual: Residual) -> bool:
    """Whether later events could still settle it."""
    if not residual.agenda:
        return False
    if check.test.predicates and branch in residual.open:
        return True
    return any(
        isinstance(slot, Field | Struct) or (isinstance(slot, Var) and slot in residual.live)
        for slot in check.slots
    )
