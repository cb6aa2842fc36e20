"""The expected utility of a plan. docs/utility.md states the rules that this follows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from abduce.language.syntax import Action, Effect
from abduce.logic.budget import Meter
from abduce.logic.diagrams import ALWAYS, NEVER
from abduce.logic.reasoner import Reasoner
from abduce.logic.rules import Literal
from abduce.logic.utilities import Utilities
from abduce.logic.worlds import Worlds
from abduce.plans.casting import Cast
from abduce.plans.states import States
from abduce.plans.unfolding import Branch, Leave, Node
from abduce.terms import Atom, Term, Var, args_of, instance, name_of, renamed, text, variables


@dataclass(frozen=True, slots=True)
class PlanStep:
    action: str
    status: str  # observed, doing, assumed or expected
    probability: float  # that it happens
    requires: Mapping[str, float]  # that each state holds, if the steps before it have happened
    outcomes: Mapping[str, float]
    eu: float


@dataclass(frozen=True, slots=True)
class Plan:
    """One full expansion of a tactic."""

    tactic: str
    args: tuple[str | None, ...]
    head: str  # the tactic with its arguments, and placeholders as its steps have them
    eu: float
    outcomes: Mapping[str, float]
    states: Mapping[str, float]  # each required state, when a step first needs it
    steps: tuple[PlanStep, ...]
    to_come: float  # the part of `eu` that steps not yet done bring


class _Act(NamedTuple):
    """An action, or the end of a tactic, with its clauses filled in."""

    node: Node | None
    requires: list[Literal]
    succeeds: float
    effects: list[tuple[Literal, float]]
    in_plan: bool
    place: Node | Branch | None = None


def assess(cast: Cast, declared: Mapping[str, Action], reasoner: Reasoner, meter: Meter) -> Plan:
    past, doing, future = _timeline(cast, declared)
    acts = [act for act in (*past, *doing, *future) if isinstance(act, _Act)]
    changed = [state for act in acts for state, _ in act.effects]
    started = [s for e in (*past, *doing) for s in (e.requires if isinstance(e, _Act) else [e])]
    named = [state.atom for state in (*changed, *started, *(s for a in future for s in a.requires))]

    # An unbound role is somebody, but nobody whom the rules know.
    somebody: dict[Var, Term] = {v: f"?{n}" for n, v in enumerate(variables(*named))}
    ground = {atom: renamed(atom, somebody) for atom in named}
    possible = [ground[atom] for atom, holds in (*changed, *started) if holds]
    theory = reasoner.theory(meter, possible, ground.values())
    priors = {symbol: a for symbol, a in theory.assumptions.items() if a.prior is not None}
    course = _Course(
        cast, Worlds(theory, priors, meter), ground, Utilities(reasoner.program, theory)
    )
    for entry in past:
        if isinstance(entry, _Act):
            course.carry_out(entry, "done")
        else:
            course.observe(entry)
    for act in doing:
        for state in act.requires:
            course.observe(state)
    course.rule_out_conflicts()
    course.mark_the_present()
    for act in doing:
        course.carry_out(act, "doing")
    for act in future:
        course.carry_out(act, "expected")
    return course.plan()


def ends_first(effects: Iterable[Effect]) -> list[Effect]:
    """So that an action which ends a state and begins it leaves it holding."""
    return sorted(effects, key=lambda effect: effect.state.holds)


def _timeline(
    cast: Cast, declared: Mapping[str, Action]
) -> tuple[list[_Act | Literal], list[_Act], list[_Act]]:
    """What has happened, in order; what is happening; and what is to come."""

    def filled(effects: Iterable[Effect], names: Mapping[Var, Term]) -> list[tuple[Literal, float]]:
        return [
            (literal(effect.state, names), effect.probability) for effect in ends_first(effects)
        ]

    def literal(state: Literal, names: Mapping[Var, Term]) -> Literal:
        return Literal(instance(renamed(state.atom, names), cast.binding), state.holds)

    def act(part: Node | Leave | Atom) -> _Act:
        if isinstance(part, Leave):
            return _Act(None, [], 1.0, filled(part.branch.effects, {}), True, part.branch)
        node, atom = (part, part.atom) if isinstance(part, Node) else (None, part)
        action = declared[name_of(atom)]
        names = dict(zip(variables(action.head), args_of(atom), strict=True))
        requires = [literal(state, names) for state in action.requires]
        succeeds, effects = action.succeeds, filled(action.effects, names)
        if node and (node.call.success is False or node in cast.failed):
            succeeds, effects = 1 - succeeds, []
        return _Act(node, requires, succeeds, effects, bool(node), node)

    ahead = [
        part
        for part in cast.route
        if isinstance(part, Node) or (isinstance(part, Leave) and part.branch.method.effects)
    ]
    past: list[_Act | Literal] = []

    def catch_up(step: Node | None) -> None:
        """To this step, or to the last that must have happened, with the ends that follow."""
        held: list[Node] = [branch.node for branch in cast.waiting]
        for part in ahead.copy():
            if isinstance(part, Leave):
                due = not any(node.within(part.branch) for node in held)
                due &= not any(node.precedes(part.branch.node) for node in held)
            else:
                due = cast.statuses[part] in ("observed", "assumed")
                due &= step is None or part is step or cast.precedes(part, step)
                held += [] if due else [part]
            if due:
                past.append(act(ahead.pop(ahead.index(part))))
            elif cast.ordered:
                break

    for position, entry in enumerate(cast.done):
        if isinstance(entry, Node):
            catch_up(entry)
        elif isinstance(entry, Literal):
            if not any(isinstance(later, Node) for later in cast.done[position:]):
                catch_up(None)  # A state observed after the last step seen is the present.
            past.append(entry)
        else:
            past.append(act(entry))
    catch_up(None)
    begun = [part for part in ahead if isinstance(part, Node) and cast.statuses[part] == "doing"]
    doing = [*(entry for entry in cast.doing if not isinstance(entry, Node)), *begun]
    return past, list(map(act, doing)), [act(part) for part in ahead if part not in begun]


class _Course:
    """The plan's course in all worlds at once."""

    def __init__(
        self, cast: Cast, worlds: Worlds, ground: Mapping[Atom, Atom], utilities: Utilities
    ) -> None:
        self._cast, self._worlds, self._diagrams = cast, worlds, worlds.diagrams
        self._ground, self._utilities = ground, utilities
        self._states = States(worlds)
        self._allowed = ALWAYS  # where the present violates no constraint
        self._happened: list[tuple[Node, int]] = []  # where each step so far has
        self._past = 0  # how many acts of the plan are done
        self._certain: set[Atom] = set()
        self._ways: list[dict[Atom, int]] = []  # where each act of the plan brings each state about
        self._steps: list[tuple[Node, int, dict[str, float], dict[Atom, int]]] = []

    def _symbol(self, atom: Atom) -> str:
        return text(self._ground[atom])

    def observe(self, state: Literal) -> None:
        (self._states.begin if state.holds else self._states.end)(self._symbol(state.atom), ALWAYS)
        (self._certain.add if state.holds else self._certain.discard)(state.atom)
        for ways in self._ways:
            if state.atom in ways:
                ways[state.atom] = ALWAYS if state.holds else NEVER

    def rule_out_conflicts(self) -> None:
        """As `probability` does. A constraint that what was done surely violates is passed over."""
        diagrams = self._diagrams
        constraints = self._worlds.theory.constraints_on(map(text, self._ground.values()))
        broken = (diagrams.both(*self._states.holds([*c.body])) for c in constraints)
        violated = diagrams.either(*(where for where in broken if where != ALWAYS))
        self._allowed = ALWAYS if violated == ALWAYS else diagrams.opposite(violated)

    def mark_the_present(self) -> None:
        self._past = len(self._ways)

    def _reached(self, place: Node | Branch | None) -> int:
        """Where all that must come before a step, or before the end of a branch, has happened."""
        if self._cast.ordered:
            return self._happened[-1][1] if place and self._happened else ALWAYS
        if isinstance(place, Node):
            earlier = [w for step, w in self._happened if self._cast.precedes(step, place)]
        else:
            earlier = [w for step, w in self._happened if place and step.within(place)]
        return self._diagrams.both(*earlier)

    def carry_out(self, act: _Act, when: str) -> None:
        diagrams = self._diagrams
        for state in act.requires if when == "done" else ():
            self.observe(state)
        ready, reached = [ALWAYS] * len(act.requires), self._reached(act.place)
        if when == "expected":
            holds = self._states.holds([self._symbol(state.atom) for state in act.requires])
            pairs = zip(act.requires, holds, strict=True)
            ready = [where if state.holds else diagrams.opposite(where) for state, where in pairs]
        requires = {
            "not " * (not state.holds) + self._cast.show(state.atom): self._chance(where, reached)
            for state, where in zip(act.requires, ready, strict=True)
        }
        happens = ALWAYS if when == "done" else diagrams.chance(act.succeeds)
        tried = diagrams.both(reached, *ready)
        happens = diagrams.both(tried, happens)
        if act.node:
            self._happened.append((act.node, tried if act.node.call.success is None else happens))
        ways: dict[Atom, int] = {}
        for (atom, holds_after), probability in act.effects:
            where = diagrams.both(happens, diagrams.chance(probability))
            if holds_after:
                self._states.begin(self._symbol(atom), where)
                ways[atom] = diagrams.either(ways.get(atom, NEVER), where)
            else:
                self._states.end(self._symbol(atom), where)
                self._certain -= {atom} if when == "done" else set()
        if act.in_plan:
            self._ways.append(ways)
        if act.node:
            self._steps.append((act.node, self._happened[-1][1], requires, ways))

    def _chance(self, where: int, given: int = ALWAYS) -> float:
        given = self._diagrams.both(given, self._allowed)
        return 0.0 if given == NEVER else self._worlds.probability(where, given)

    def _worth(self, ways: Iterable[dict[Atom, int]]) -> tuple[dict[str, float], float]:
        """The outcomes among these effects, and the sum of their utilities by their chances."""
        joined: dict[Atom, int] = {}
        for atom, where in (way for act in ways for way in act.items()):
            certain = ALWAYS if atom in self._certain else NEVER
            joined[atom] = self._diagrams.either(joined.get(atom, certain), where)
        outcomes, terms = {}, []
        for atom, where in joined.items():
            if (utility := self._utilities.of(self._ground[atom])) is not None:
                outcomes[self._cast.show(atom)] = chance = self._chance(where)
                terms.append(chance * utility)
        return outcomes, math.fsum(terms) + 0.0

    def plan(self) -> Plan:
        cast = self._cast
        steps = tuple(
            PlanStep(
                cast.show(node.atom),
                cast.statuses[node],
                self._chance(happens),
                requires,
                *self._worth([ways]),
            )
            for node, happens, requires, ways in self._steps
        )
        states: dict[str, float] = {}
        for state, chance in (item for step in steps for item in step.requires.items()):
            states.setdefault(state, chance)
        outcomes, eu = self._worth(self._ways)
        certain = {atom: NEVER for ways in self._ways for atom in ways}  # These are not to come.
        head, to_come = cast.root.atom, eu - self._worth([*self._ways[: self._past], certain])[1]
        return Plan(name_of(head), cast.args, cast.show(head), eu, outcomes, states, steps, to_come)
