"""Running `test` blocks."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from abduce.authoring.claims import mistakes, named
from abduce.authoring.misses import FOUND, near_misses
from abduce.authoring.scripts import Bound, Claim, Happening, Reply, Script
from abduce.errors import Error, Span
from abduce.knowledge_base import KnowledgeBase
from abduce.language.parser import parse_literal
from abduce.language.syntax import Library
from abduce.terms import Atom, Var, args_of, name_of, plain, text

if TYPE_CHECKING:
    from abduce.decide import Conversation, Dialog, Policy
    from abduce.recognition.hypotheses import Hypothesis
    from abduce.watcher import Recognizer

UNDER_WAY = 0.001  # below it, nearly every tactic is
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Outcome(NamedTuple):
    name: str
    span: Span
    failures: tuple[Error, ...]


def run(kb: KnowledgeBase, script: Script) -> Outcome:
    """Each claim is about the lines above it."""
    failures = list(mistakes(script, kb.library))
    so_far = _Evidence(kb, (), ())
    for line in () if failures else script.lines:
        if isinstance(line, Happening):
            so_far = _Evidence(kb, (*so_far.happenings, line), so_far.replies)
            continue
        if isinstance(line, Reply):
            so_far = _Evidence(kb, so_far.happenings, (*so_far.replies, line))
            continue
        try:
            true, actual = so_far.judge(line)
            if true != line.holds:
                failures.append(Error(actual, line.span, so_far.obstacle(line)))
        except Error as error:
            failures.append(Error(error.message, _in_file(error.span) or line.span, error.hint))
    return Outcome(script.name, script.span, tuple(failures))


def _in_file(span: Span | None) -> Span | None:
    """Errors in what a test hands to a query point into that query, which nobody wrote."""
    return None if span is None or span.source.name.startswith("<") else span


def untested(tactics: Iterable[str], scripts: Iterable[Script]) -> dict[str, list[str]]:
    """What each tactic lacks of a test that expects it, and one that expects it to be missed."""
    claimed = {
        (name_of(claim.goal[0]), claim.holds)
        for script in scripts
        for claim in script.claims
        if claim.kind is None and claim.because is None
    }
    kinds = {True: "positive test", False: "near miss"}
    lacks = {t: [kinds[holds] for holds in kinds if (t, holds) not in claimed] for t in tactics}
    return {tactic: lack for tactic, lack in lacks.items() if lack}


def record(happening: Happening, library: Library) -> dict[str, Any]:
    """The event that a line stands for."""
    if happening.what is None:
        return dict(happening.fields)
    atom, holds = happening.what
    if name_of(atom) in named(library, "question"):
        return {"question": text(atom), "answer": holds, **happening.fields}
    if name_of(atom) in named(library, "response") and name_of(atom) not in library.actions:
        return {"response": text(atom), **happening.fields}
    if name_of(atom) not in library.actions:
        return {"state": text(atom), "value": holds, **happening.fields}
    args = [None if isinstance(arg, Var) else plain(arg) for arg in args_of(atom)]
    return {"action": name_of(atom), "args": args, "team": "us", **happening.fields}


class _Evidence:
    """What has happened down to some line. Each method says whether a claim is true, and why."""

    def __init__(
        self, kb: KnowledgeBase, happenings: tuple[Happening, ...], replies: tuple[Reply, ...]
    ) -> None:
        self._kb, self.happenings, self.replies = kb, happenings, replies

    def judge(self, claim: Claim) -> tuple[bool, str]:
        atom = claim.goal[0]
        if claim.bound:
            value = self._measure(str(claim.kind), atom)
            return _within(value, claim.bound), f"the {claim.kind} of {text(atom)} is {value:.6g}"
        match claim.kind:
            case "started":
                return self._started(atom)
            case "advice":
                return self._advice(atom)
            case "next":
                return self._next(atom)
            case None if claim.because is None and name_of(atom) in self._kb.tactics:
                return self._found(atom)
        return self._explained(claim)

    def obstacle(self, claim: Claim) -> str | None:
        """What kept an expected tactic from being found."""
        name = name_of(claim.goal[0])
        if (
            claim.kind
            or claim.because is not None
            or not claim.holds
            or name not in self._kb.tactics
        ):
            return None
        nearest = near_misses(self._kb, name, self._records, top=1).nearest
        faults = (fault for miss in nearest for fault in miss.faults)
        return "\n      ".join(f"{fault.span.place}: {fault.message}" for fault in faults) or None

    @cached_property
    def _records(self) -> list[dict[str, Any]]:
        return [record(happening, self._kb.library) for happening in self.happenings]

    @cached_property
    def _watcher(self) -> Recognizer:
        watcher = self._kb.recognizer()
        for happening, event in zip(self.happenings, self._records, strict=True):
            try:
                watcher.observe(event)
            except Error as error:
                raise Error(error.message, happening.span, error.hint) from None
        return watcher

    @cached_property
    def _finished(self) -> list[Hypothesis]:
        _ = self._watcher  # It says which line holds an event that is refused.
        found = self._kb.scan(self._records, min_belief=0).whole("occurrences")
        return sorted(found, key=lambda hypothesis: -hypothesis.belief)

    def _under_way(self, atom: Atom) -> list[Hypothesis]:
        return [h for h in self._watcher.hypotheses() if not h.complete and _fits(atom, h)]

    def _actions(self, status: str) -> list[str]:
        return [
            text(happening.what.atom)
            for happening, event in zip(self.happenings, self._records, strict=True)
            if happening.what and "action" in event and event.get("success", True)
            if event.get("status", "done") == status
        ]

    @property
    def _states(self) -> list[str]:
        latest = {e["state"]: e["value"] for e in self._records if "state" in e}
        return [state if holds else f"not {state}" for state, holds in latest.items()]

    def _found(self, atom: Atom) -> tuple[bool, str]:
        best = next((h for h in self._finished if _fits(atom, h)), None)
        if best:
            found, belief = best.belief >= FOUND, f"a belief of {best.belief:.2g}"
            unseen = ", ".join(step.action for step in best.steps if step.status == "assumed")
            belief += f", by assuming {unseen}" * bool(unseen)
            return found, f"{_call(best)} {'is found, with' if found else 'has only'} {belief}"
        others = dict.fromkeys(_call(h) for h in self._finished if h.belief >= FOUND)
        return False, f"{text(atom)} is not found" + f", but {', '.join(others)} is" * bool(others)

    def _started(self, atom: Atom) -> tuple[bool, str]:
        for hypothesis in self._under_way(atom):
            belief = hypothesis.belief
            return (
                belief >= UNDER_WAY,
                f"{_call(hypothesis)} is under way, with a belief of {belief:.2g}",
            )
        return False, f"{text(atom)} is not under way"

    def _next(self, atom: Atom) -> tuple[bool, str]:
        for best in self._watcher.predict(top=1):
            return _agree(atom, best.name, best.args), f"the likeliest next step is {best.action}"
        return False, "no step is expected"

    def _advice(self, atom: Atom) -> tuple[bool, str]:
        if named(self._kb.library, "intention") and not self.happenings:
            action = self._conversation.action
            return action == name_of(atom), f"the advice is {action}"
        best = self._watcher.advise(top=1)[0]
        advised = parse_literal(best.name, "advice").atom
        agrees = _agree(atom, name_of(advised), map(plain, args_of(advised)))
        return agrees, f"the advice is {best.name}: {best.reason}"

    @cached_property
    def _conversation(self) -> Conversation:
        from abduce.decide import Conversation

        conversation = Conversation(*_solved(self._kb))
        for reply in self.replies:
            conversation.hear(reply.text, reply.confidence)
        return conversation

    def _measure(self, kind: str, atom: Atom) -> float:
        kb = self._kb
        if kind == "belief" and name_of(atom) not in kb.library.definitions:
            return self._conversation.belief[name_of(atom)]
        if kind == "belief":
            hypotheses = (*self._finished, *self._under_way(atom))
            return max((h.belief for h in hypotheses if _fits(atom, h)), default=0)
        if kind == "eu":
            plans = kb.evaluate(self._actions("done"), self._actions("doing"), self._states)
            fitting = (p.eu for p in plans if _agree(atom, p.tactic, p.args))
            return max(fitting, default=0)
        observed = [*self._states, *self._actions("done")]
        return (kb.count if kind == "count" else kb.probability)(text(atom), observed)

    def _explained(self, claim: Claim) -> tuple[bool, str]:
        goal = [text(atom) for atom in claim.goal]
        top = None if claim.because is not None and claim.kind is None else 1
        found = self._kb.explain(goal, [*self._states, *self._actions("done")], top=top)
        subject = ", ".join(goal)
        if claim.because is not None:
            wanted = {_assumption(reason) for reason in claim.because}
            for explanation in found:
                if wanted == set(explanation.assumptions):
                    return True, f"{_listed(explanation.assumptions)} explains {subject}"
        if not found.whole("explanations"):
            return False, f"nothing explains {subject}"
        shown = "; ".join(_listed(e.assumptions) for e in found[:5]) + "; ..." * (len(found) > 5)
        what = "best explanation of {} is" if top else "explanations of {} are"
        return claim.because is None, f"the {what.format(subject)}: {shown}"


@lru_cache(1)
def _solved(kb: KnowledgeBase) -> tuple[Dialog, Policy]:
    """As `abduce chat` solves it."""
    from abduce.decide import load_dialog, solve

    dialog = load_dialog(kb)
    return dialog, solve(dialog.model, "amdp")


def _assumption(reason: Any) -> str:
    """One with a suffix is written in quotes: 'dead(a)#2'."""
    return reason if isinstance(reason, str) and "#" in reason else text(reason)


def _listed(assumptions: Iterable[str]) -> str:
    return ", ".join(assumptions) or "true"


def _within(value: float, bound: Bound) -> bool:
    if bound.relation in _ORDER:
        return bool(_ORDER[bound.relation](value, bound.value))
    return (abs(value - bound.value) <= bound.slack) == (bound.relation == "=")


def _call(hypothesis: Hypothesis) -> str:
    args = ", ".join(arg or "_" for arg in hypothesis.args)
    return f"{hypothesis.tactic}({args})" if args else hypothesis.tactic


def _fits(atom: Atom, hypothesis: Hypothesis) -> bool:
    return _agree(atom, hypothesis.tactic, hypothesis.args)


def _agree(atom: Atom, name: str, args: Iterable[str | None]) -> bool:
    """A bare name, or a variable, stands for anybody."""
    pairs = zip(args_of(atom), args, strict=False)
    return name_of(atom) == name and all(isinstance(a, Var) or plain(a) == b for a, b in pairs)
