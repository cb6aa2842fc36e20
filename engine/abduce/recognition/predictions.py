"""What will be seen next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from abduce.plans.verdicts import Verdict
from abduce.recognition.claims import Share
from abduce.recognition.events import as_term
from abduce.recognition.focus import Focus
from abduce.recognition.guards import Check, Consistent, Guard, Judge
from abduce.recognition.values import real
from abduce.recognition.world import World, team_of
from abduce.terms import Struct, Term, Var, plain, substitute, text, variables

FAINTEST = 1e-4  # the belief below which a match predicts nothing


@dataclass(frozen=True, slots=True)
class Prediction:
    action: str  # with its arguments, and `_` for whoever is not known yet
    name: str
    args: tuple[str | None, ...]
    team: Any
    probability: float  # that it is the next step seen of some tactic under way
    tactics: tuple[str, ...]  # those that expect it, the likeliest first


def predictions(shares: Iterable[Share], world: World, focus: Focus) -> list[Prediction]:
    expected: dict[tuple[Any, str, tuple[Term | None, ...]], dict[str, float]] = defaultdict(dict)
    teams: dict[Term | None, Any] = {}  # as the events write them
    for each in shares:
        claim, events = each.claim, each.claim.events
        for match in claim.bundle.going if claim.current and focus.sees(events) else ():
            residual, tactic = match.residual, match.unfolding.name
            belief = each.going * each.decay * match.weight
            if belief < FAINTEST or not focus.includes(tactic):
                continue
            moves = (move for moves in residual.moves.values() for move in moves)
            for move, (guards, share) in zip(moves, match.exits(len(events)), strict=True):
                assert move.step
                if any(guard.verdict(events, world) is False for guard in guards):
                    continue
                unknown = [None] * len(move.patterns)
                after = match.advanced(
                    move, unknown, len(events), world.index.values, _foreseen(world)
                )
                if not isinstance(after, str):
                    values = (substitute(pattern, after.binding) for pattern in move.patterns)
                    args = tuple(None if variables(v) else real(v, events) for v in values)
                    team = team_of(events, move.step.opponent != match.notes.flipped, world.teams)
                    teams[as_term(team)] = team
                    by_tactic = expected[as_term(team), move.action, args]
                    by_tactic[tactic] = by_tactic.get(tactic, 0.0) + belief * share
    found = []
    for (team, name, args), by_tactic in expected.items():
        shown = tuple(Var("_") if arg is None else arg for arg in args)
        found.append(
            Prediction(
                text(Struct(name, shown) if args else name),
                name,
                tuple(None if arg is None else plain(arg) for arg in args),
                teams[team],
                min(1.0, sum(by_tactic.values())),
                tuple(sorted(by_tactic, key=lambda tactic: -by_tactic[tactic])),
            )
        )
    return sorted(found, key=lambda prediction: -round(prediction.probability, 9))


def _foreseen(world: World) -> Judge:
    """Only a condition on counts alone can be decided before the step is seen."""

    def judge(guard: Guard) -> Verdict:
        counts = isinstance(guard, Check) and all(isinstance(slot, int) for slot in guard.slots)
        return guard.verdict((), world) if counts else isinstance(guard, Consistent) or None

    return judge
