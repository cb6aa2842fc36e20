"""A match as plans, with whoever played them, and what those are worth."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import NamedTuple

from abduce.logic.explanations import Ranking
from abduce.logic.rules import Literal
from abduce.plans.casting import Cast, actions, branches, distinct
from abduce.plans.planner import Planner
from abduce.plans.unfolding import Node, route_through
from abduce.recognition.claims import Claim
from abduce.recognition.matches import Match
from abduce.recognition.values import real
from abduce.recognition.world import Known, atom_of
from abduce.terms import Atom, Struct, Term, args_of, name_of, renamed, signature, unify, variables

_REMEMBERED = 256  # worths of one match


class Played(NamedTuple):
    """A match on real events, and the states as they were."""

    claim: Claim
    match: Match
    finished: bool
    states: Mapping[Atom, Known]

    @property
    def planner(self) -> Planner:
        return self.claim.bundle.lane.index.planner

    @property
    def most(self) -> int:
        """How many plans, or matches, count. Those of a repeat are many, long and much alike."""
        return max(1, min(6, 60 // len(self.claim.events))) if self.match.unfolding.loops else 64

    def seen(self) -> dict[Node, int]:
        """Which of the claim's events each step is."""
        return {m.step: n for n, m in enumerate(self.match.moves()) if m.step}

    def cast(self) -> Cast:
        """As far as it has come."""
        match, events, route = self.match, self.claim.events, self.match.route
        steps = {step: events[n] for step, n in self.seen().items()}
        doing = tuple(step for step, event in steps.items() if event.status == "doing")
        timed: list[tuple[int, Node | Atom | Literal]] = [
            (event.order, step) for step, event in steps.items() if step not in doing
        ]
        history = tuple(
            entry for _, entry in sorted([*timed, *self._evidence()], key=lambda e: e[0])
        )
        root = match.unfolding.root
        return Cast(
            root,
            route_through([root], branches(route)),
            {variable: real(value, events) for variable, value in match.binding.items()},
            history,
            doing,
            frozenset(step for step in actions(route) if step not in steps or steps[step].why),
            frozenset(step for step, event in steps.items() if not event.success),
            frozenset(g.branch for g in match.notes.standing if g.branch and not self.finished),
        )

    def plans(self) -> Ranking[Cast]:
        cast = self.cast()
        if not self.match.residual.agenda:
            return Ranking((cast,))
        observed = frozenset(k.event.state for k in self.states.values() if k.event.state)
        plans = self.planner.completions(self.match.residual.nodes, cast, observed, self.most)
        exclusive = self.claim.bundle.lane.index.causes.exclusive
        return (
            Ranking(tuple(map(self._with_holders, plans)), plans.complete) if exclusive else plans
        )

    def _with_holders(self, cast: Cast) -> Cast:
        """Where only one can hold a state, an open role that requires it goes to the holder."""
        exclusive, binding = self.claim.bundle.lane.index.causes.exclusive, dict(cast.binding)
        holding = {signature(atom): atom for atom, known in self.states.items() if known.holds}
        roles = [branch.roles for branch in branches(cast.route)]
        for step in (step for step in cast.steps if cast.statuses[step] == "expected"):
            names = dict(zip(variables(step.action.head), args_of(step.atom), strict=True))
            for atom, holds in step.action.requires:
                trial, holder = dict(binding), holding.get(signature(atom))
                open_ = holds and holder and signature(atom) in exclusive and not step.opponent
                if (
                    open_
                    and unify(renamed(atom, names), holder or "", trial)
                    and distinct(roles, trial)
                ):
                    binding = trial
            begun = (renamed(e.state.atom, names) for e in step.action.effects if e.state.holds)
            holding.update({signature(atom): atom for atom in begun})
        return replace(cast, binding=binding)

    def worth(self) -> tuple[float, float]:
        """The expected utility and the part of it still to come, averaged over its plans."""
        match, key = self.match, self._situation()
        if match.worth is None or len(match.worth) > _REMEMBERED:
            match.worth = {}
        if (known := match.worth.get(key)) is None:
            plans = self.plans()
            total = sum(cast.share for cast in plans) or 1.0
            worths = [(cast.share / total, self.planner.worth(cast)) for cast in plans]
            known = match.worth[key] = (
                math.fsum(share * eu for share, (eu, _) in worths),
                math.fsum(share * to_come for share, (_, to_come) in worths),
            )
        return known

    def _names(self) -> dict[Term, tuple[int]]:
        """A number for each value in its events."""
        leaves = dict.fromkeys(leaf for event in self.claim.events for leaf in event.leaves)
        return {leaf: (n,) for n, leaf in enumerate(leaves)}

    def _situation(self) -> Hashable:
        """All that its worth depends on, naming nobody whom the knowledge base does not name."""
        events, names, mentioned = self.claim.events, self._names(), self.planner.mentioned
        special = [(p, v) for v, p in names.items() if mentioned is None or v in mentioned]
        evidence = []
        for order, entry in self._evidence():
            atom = entry.atom if isinstance(entry, Literal) else entry
            shape = name_of(atom), *[names.get(arg, arg) for arg in args_of(atom)]
            evidence.append(
                (sum([e.order < order for e in events]), shape, atom is entry or entry[1])
            )
        return (
            self.finished,
            *special,
            *[names[leaf] for event in events for leaf in event.leaves],
            *evidence,
            *[(e.status, e.success, not e.why) for e in events],
        )

    def _evidence(self) -> list[tuple[int, Atom | Literal]]:
        """What is known of the states that bear on it, from events other than its own."""
        planner, events, names = self.planner, self.claim.events, self._names()
        mentioned, constrained = planner.mentioned, planner.library.program.constrained
        evidence: dict[tuple[int, Atom | Literal], None] = {}
        required = planner.stakes.required(self.match.unfolding.tactic.task)
        going = bool(required and self.match.residual.agenda)
        for atom, known in self.states.items():
            predicate, holds, told, chances = (
                signature(atom),
                known.holds,
                known.event,
                known.chances,
            )
            needed = going and (
                predicate in required or predicate in planner.premises or predicate in constrained
            )
            if not (needed or (holds is not None and planner.stakes.pays(predicate))):
                continue
            strangers = (
                mentioned is not None
                and isinstance(atom, Struct)
                and any(a not in names and a not in mentioned and not args_of(a) for a in atom.args)
            )
            if (
                strangers
                and predicate not in planner.premises
                and not (holds and predicate in constrained)
            ):
                continue
            if holds is not None and told not in events:
                evidence[told.order, Literal(atom, holds)] = None
            evidence.update(
                {(e.order, atom_of(e)): None for e in chances if needed and e not in events}
            )
        return list(evidence)
