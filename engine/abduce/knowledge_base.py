"""The front door: a loaded knowledge base, and the questions it answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Unpack

from abduce.errors import Error, suggest
from abduce.language import loader
from abduce.language.checks import check_call
from abduce.language.parser import parse_literal
from abduce.language.syntax import Library
from abduce.logic.budget import Budget, Meter
from abduce.logic.checks import Check
from abduce.logic.compilation import Stored
from abduce.logic.directives import queries
from abduce.logic.explanations import Explanation, Ranking, check_top
from abduce.logic.reasoner import RANKS, Query, Reasoner
from abduce.logic.rules import Literal
from abduce.logic.weighing import Importance
from abduce.terms import Atom, Var, name_of, renamed, signature, text, variables

if TYPE_CHECKING:
    from abduce.plans.planner import Planner
    from abduce.plans.utility import Plan
    from abduce.recognition.events import Record
    from abduce.recognition.hypotheses import Hypothesis
    from abduce.recognition.index import Index
    from abduce.recognition.settings import Settings
    from abduce.watcher import Recognizer

Atoms: TypeAlias = str | Iterable[str]
BACKENDS = ("generator", "asp")
COMPILED = ".tacc"
_DEFAULT = Budget()


def load(target: str | PathLike[str]) -> KnowledgeBase:
    """Load a .tac or .tacc file, a folder, a bundled library (`soccer`) or one of its modules."""
    if Path(target).suffix.lower() == COMPILED:
        from abduce import compiled

        return KnowledgeBase(*compiled.read(Path(target)))
    return KnowledgeBase(loader.load(target if isinstance(target, str) else Path(target)))


def compile(
    target: str | PathLike[str],
    output: str | PathLike[str],
    goals: Atoms = (),
    *,
    budget: Budget = _DEFAULT,
) -> dict[str, int | None]:
    """Write a .tacc file with these goals solved, and give how many explanations each has.

    With no goals, they are the `query` atoms, or else those that no rule reads. A count is None
    where `asp` blocks have the last word.
    """
    from abduce import compiled
    from abduce.logic.solving import solve

    if Path(output).suffix.lower() != COMPILED:
        raise Error(f"a compiled file's name must end in {COMPILED}, and {output} does not")
    if Path(target).suffix.lower() == COMPILED:
        raise Error(f"{target} is compiled already", hint="compile its source")
    origin = compiled.Origin(target if isinstance(target, str) else Path(target))
    kb, named = KnowledgeBase(origin.library()), _parsed(goals, "goal")
    atoms = [atom for goal in named if not kb._tactic([goal]) for atom in kb._goal([goal])]
    stored, counts = solve(kb.reasoner, atoms, Meter(budget))
    compiled.write(Path(output), origin, kb.library.program, stored)
    return counts


def loads(text: str) -> KnowledgeBase:
    """Load a knowledge base from its text. `use "file"` is relative to the working folder."""
    if not isinstance(text, str):
        raise Error(f"expected a knowledge base as text, got {text!r:.60}")
    return KnowledgeBase(loader.loads(text))


class KnowledgeBase:
    """Atoms are given as text: `"wet"`, `"pass(7, 9)"`, `"not alarm"`."""

    def __init__(self, library: Library, stored: Stored | None = None) -> None:
        self.library = library
        self.reasoner = Reasoner(library.program, stored)
        if library.definitions:
            _ = self.planner  # Mistakes in tactics should show when the file is loaded.

    def __getstate__(self) -> dict[str, object]:
        """Compiled tactics hold functions, and are made again when they are needed."""
        return {"library": self.library, "reasoner": self.reasoner}

    @cached_property
    def planner(self) -> Planner:
        from abduce.plans.planner import Planner

        return Planner(self.library, self.reasoner)

    @cached_property
    def index(self) -> Index:
        from abduce.recognition.index import Index

        self.reasoner.check(frozenset(), Meter(_DEFAULT))
        return Index(self.planner, picture=_picture)

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(sorted(self.library.actions))

    @property
    def tactics(self) -> tuple[str, ...]:
        return tuple(self.planner.roots)

    def explain(
        self,
        goal: Atoms,
        observed: Atoms = (),
        *,
        top: int | None = None,
        any_atom: bool = False,
        tolerant: bool = False,
        rank: str | None = None,
        backend: str = "generator",
        budget: Budget = _DEFAULT,
    ) -> Ranking[Explanation]:
        """The minimal explanations of the goal, best first: all of them, or the `top` best."""
        check_top(top)
        _check_choice("rank", rank, [None, *RANKS])
        _check_choice("backend", backend, BACKENDS)
        goals, evidence = _parsed(goal, "goal"), _parsed(observed, "observed")
        if tactic := self._tactic(goals):
            if any_atom:
                raise Error("`any_atom` does not apply to a tactic: its steps are what is assumed")
            seen, states = self._sightings(evidence)
            if not tolerant:
                self.planner.check(seen, states, budget)
            found = self.planner.explain(tactic, seen, states, backend, rank or "eu", budget)
            return Ranking(found.items[:top], found.complete)
        query = Query(self._goal(goals), self._observed(evidence), any_atom, tolerant, backend)
        return self.reasoner.explain(query, top, rank, budget)

    def stream(
        self,
        goal: Atoms,
        observed: Atoms = (),
        *,
        any_atom: bool = False,
        tolerant: bool = False,
        budget: Budget = _DEFAULT,
    ) -> Iterator[Explanation]:
        """The explanations by falling probability, each found only when it is asked for."""
        return self.reasoner.stream(self._query(goal, observed, any_atom, tolerant), budget)

    def count(
        self,
        goal: Atoms,
        observed: Atoms = (),
        *,
        any_atom: bool = False,
        tolerant: bool = False,
        backend: str = "generator",
        budget: Budget = _DEFAULT,
    ) -> int:
        """How many explanations there are. A count that is cut short is an error."""
        _check_choice("backend", backend, BACKENDS)
        goal = list(goal) if isinstance(goal, Iterator) else goal
        if self._tactic(_parsed(goal, "goal")):
            plans = self.explain(
                goal, observed, any_atom=any_atom, tolerant=tolerant, backend=backend, budget=budget
            )
            return len(plans.whole("plans"))
        return self.reasoner.count(self._query(goal, observed, any_atom, tolerant, backend), budget)

    def probability(self, goal: Atoms, observed: Atoms = (), *, budget: Budget = _DEFAULT) -> float:
        """P(goal | observed, no constraint violated), exactly."""
        return self.reasoner.weighing(self._query(goal, observed), budget).goal_probability()

    def probabilities(self, observed: Atoms = (), *, budget: Budget = _DEFAULT) -> dict[str, float]:
        """The probability of each atom that a `query` statement names."""
        asked = queries(self.library.program, self.reasoner.theory(Meter(budget)))
        query = Query((), self._observed(_parsed(observed, "observed")))
        return self.reasoner.weighing(query, budget, sorted(asked, key=text)).marginals()

    def posteriors(
        self, goal: Atoms, observed: Atoms = (), *, budget: Budget = _DEFAULT
    ) -> dict[str, float]:
        """P(assumption | goal, observed) for each assumption that bears on them, highest first."""
        return self.reasoner.weighing(self._query(goal, observed), budget).posteriors()

    def importance(
        self, goal: Atoms, observed: Atoms = (), *, budget: Budget = _DEFAULT
    ) -> Ranking[Importance]:
        """What each assumption that bears on them means for the goal, most critical first."""
        weighing = self.reasoner.weighing(self._query(goal, observed), budget)
        return Ranking(tuple(weighing.importance()))

    def checks(
        self,
        goal: Atoms,
        observed: Atoms = (),
        *,
        among: Atoms = (),
        rivals: int = 50,
        budget: Budget = _DEFAULT,
    ) -> Ranking[Check]:
        """What to check next: the atoms that best tell the `rivals` best explanations apart."""
        check_top(rivals, "rivals")
        atoms = _positive(_parsed(among, "among"), "among")
        for atom in atoms:
            self._check_ground(atom)
        return self.reasoner.checks(self._query(goal, observed), atoms, rivals, budget)

    def evaluate(
        self,
        done: Atoms = (),
        doing: Atoms = (),
        observed: Atoms = (),
        *,
        budget: Budget = _DEFAULT,
    ) -> Ranking[Plan]:
        """Every plan of every tactic, by falling expected utility."""
        past, present = (
            self._actions(_positive(_parsed(atoms, what), what))
            for atoms, what in ((done, "done"), (doing, "doing"))
        )
        states = self._observed(_parsed(observed, "observed"))
        for atom, _ in states:
            if name_of(atom) in self.library.actions:
                raise Error(
                    f"`{text(atom)}` is an action, not a state", hint="give it as done or doing"
                )
        self.planner.check([*past, *present], states, budget)
        return self.planner.evaluate(past, present, states, budget)

    def recognizer(self, **settings: Unpack[Settings]) -> Recognizer:
        """A new recogniser, to be given events one at a time."""
        from abduce.recognition.rehearsal import rehearse
        from abduce.watcher import Recognizer

        watcher = Recognizer(self.index, **settings)
        for lane in watcher.index.lanes:
            rehearse(lane)
        return watcher

    def scan(
        self, events: Iterable[Record], *, min_belief: float = 0.5, **settings: Unpack[Settings]
    ) -> Ranking[Hypothesis]:
        """Each finished occurrence of a tactic, once, in the order in which they began."""
        from abduce.recognition.recogniser import Recogniser
        from abduce.sources import check_events

        records = list(events)
        if all(isinstance(record, Mapping) for record in records):  # The recogniser names others.
            check_events(self.actions, records, "the stream")
        return Recogniser(self.index, **settings).scan(records, min_belief)

    def sample(self, episodes: int = 10, length: int = 20, *, seed: int = 0) -> Iterator[Record]:
        """Noisy events from the model that beliefs come from. True steps carry labels."""
        from abduce.recognition.sampling import sample

        return sample(self.index, episodes, length, seed)

    def unrecorded(self, events: Iterable[Record]) -> list[str]:
        """The actions that the source of these events never records. None of them is assumed."""
        from abduce.recognition.omissions import never_recorded

        return sorted(never_recorded(self.index, events))

    def missing_fields(self, events: Iterable[Record]) -> list[str]:
        """The fields that tactics read but none of these events has. All would be unknown."""
        from abduce.recognition.omissions import missing_fields

        return missing_fields(self.index, events)

    def clauses(self, *, primes: bool = False, budget: Budget = _DEFAULT) -> str:
        """The Horn clauses that the rules, actions and tactics become, or a prime for each."""
        from abduce.plans.listing import listing

        return listing(self.planner.compiled, self.reasoner.theory(Meter(budget)), primes)

    def asp(
        self,
        goal: Atoms = (),
        observed: Atoms = (),
        *,
        any_atom: bool = False,
        tolerant: bool = False,
        budget: Budget = _DEFAULT,
    ) -> str:
        """The program that `backend="asp"` gives to clingo."""
        from abduce.logic.asp import Translation

        meter, goals = Meter(budget), _parsed(goal, "goal")
        if tactic := self._tactic(goals):
            seen, _ = self._sightings(_parsed(observed, "observed"))
            return Translation(self.planner.question(tactic, seen, budget), (), meter).program()
        evidence = self._observed(_parsed(observed, "observed"))
        query = Query(self._goal(goals) if goals else (), evidence, any_atom, tolerant)
        question = self.reasoner.question(query, meter)
        return Translation(question, self.library.program.asp, meter).program()

    def _query(
        self,
        goal: Atoms,
        observed: Atoms,
        any_atom: bool = False,
        tolerant: bool = False,
        backend: str = "generator",
    ) -> Query:
        evidence = self._observed(_parsed(observed, "observed"))
        return Query(self._goal(_parsed(goal, "goal")), evidence, any_atom, tolerant, backend)

    def _tactic(self, goals: list[Literal]) -> Atom | None:
        """The goal, if it is a tactic. A bare name leaves every role open."""
        definitions = self.library.definitions
        for atom in _positive(goals, "goal"):
            if name_of(atom) in definitions and definitions[name_of(atom)][0].kind == "tactic":
                if len(goals) > 1:
                    raise Error(f"the tactic `{name_of(atom)}` must be the only goal")
                if not isinstance(atom, str):
                    check_call(atom, self.library, None)
                return atom
        return None

    def _goal(self, goals: list[Literal]) -> tuple[Atom, ...]:
        if not goals:
            raise Error("there is no goal", hint="name one or more atoms to explain")
        for atom in _positive(goals, "goal"):
            self._check_ground(atom)
            if signature(atom) not in self.library.program.predicates and self.library.actions:
                hint = "explain a tactic, or use `evaluate` for the chances of its outcomes"
                raise Error(f"no rule or prior is about `{name_of(atom)}`", hint=hint)
        return tuple(atom for atom, _ in goals)

    def _observed(self, literals: Iterable[Literal]) -> frozenset[Literal]:
        observed = list(literals)
        for atom, _ in observed:
            self._check_ground(atom)
        return self.reasoner.evidence.union(observed)

    def _check_ground(self, atom: Atom) -> None:
        self.library.check_known(atom)
        for variable in variables(atom):
            hint = (
                f"only a tactic can have variables here; a name goes in quotes: '{variable.name}'"
            )
            if variable.name == "_":
                hint = f"to ask about any instance, add a rule such as `some :- {text(atom)}.`"
            raise Error(f"`{text(atom)}` has the variable `{variable.name}`", hint=hint)

    def _actions(self, atoms: list[Atom]) -> list[Atom]:
        """Actions that were seen. A `_` is somebody unknown, and a different one each time."""
        for atom in atoms:
            if name_of(atom) not in self.library.actions:
                hint = suggest(name_of(atom), self.library.actions)
                raise Error(f"`{name_of(atom)}` is not an action", hint=hint)
            check_call(atom, self.library, None)
            self._check_ground(renamed(atom, {v: 0 for v in variables(atom) if v.name == "_"}))
        return [
            renamed(atom, {v: Var("_", (v, n)) for v in variables(atom)})
            for n, atom in enumerate(atoms)
        ]

    def _sightings(self, evidence: list[Literal]) -> tuple[list[Atom], frozenset[Literal]]:
        """The actions that were seen, in order, and all other observations."""
        seen = [a for a, holds in evidence if holds and name_of(a) in self.library.actions]
        rest = self._observed(e for e in evidence if e.atom not in seen or not e.holds)
        return self._actions(seen), rest


def _picture(hypothesis: Hypothesis) -> str | None:
    from abduce.soccer.pitch import picture

    return picture(hypothesis)


def _parsed(atoms: Atoms, what: str) -> list[Literal]:
    if not isinstance(atoms, Iterable):
        raise Error(f"{what}: expected an atom as text, or a list of them, got {atoms!r}")
    return [parse_literal(atom, what) for atom in ([atoms] if isinstance(atoms, str) else atoms)]


def _positive(literals: list[Literal], what: str) -> list[Atom]:
    for literal in literals:
        if not literal.holds:
            raise Error(f"{what}: `{literal}` cannot have a `not`", hint="give it as observed")
    return [atom for atom, _ in literals]


def _check_choice(name: str, value: str | None, choices: Iterable[str | None]) -> None:
    if value not in choices:
        raise Error(f"there is no {name} `{value}`", hint=f"use {', '.join(filter(None, choices))}")
