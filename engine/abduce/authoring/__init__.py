"""Tools for those who write knowledge bases: check, test, why-not and diagrams."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import NamedTuple

from abduce.authoring import testing
from abduce.authoring.checking import Inspection, source_of
from abduce.authoring.diagrams import proof_diagram, tactic_diagram
from abduce.authoring.goals import Reason, why_not
from abduce.authoring.misses import Miss, near_misses
from abduce.authoring.problems import Problem
from abduce.authoring.reading import script
from abduce.authoring.testing import Outcome
from abduce.errors import Error
from abduce.knowledge_base import load
from abduce.recognition.events import Record

__all__ = [
    "Miss",
    "Outcome",
    "Problem",
    "Reason",
    "Report",
    "check",
    "near_misses",
    "proof_diagram",
    "run_tests",
    "tactic_diagram",
    "why_not",
]


class Report(NamedTuple):
    outcomes: list[Outcome]
    untested: dict[str, list[str]]  # each tactic that lacks a positive test or a near miss


def check(target: str | PathLike[str], events: Iterable[Record] = ()) -> list[Problem]:
    """Every error and warning of a file, a folder or a bundled library, by place."""
    return Inspection(target).problems(events)


def run_tests(target: str | PathLike[str], only: str = "") -> Report:
    """Run the tests in a file or a folder, but not those of the files that it uses."""
    root = source_of(target).resolve()
    kb = load(target)
    own = {source for path, source in kb.library.sources.items() if path.is_relative_to(root)}
    scripts, outcomes = [], []
    for (span,) in kb.library.examples:
        if span.source in own:
            try:
                scripts.append(test := script(span))
                outcomes += [testing.run(kb, test)] if only in test.name else []
            except Error as error:
                name = span.text.partition("{")[0].removeprefix("test").strip(" \"'")
                outcomes += [Outcome(name, span, (error,))] if only in name else []
    tactics = (t for t in kb.tactics if kb.library.definitions[t][0].span.source in own)
    return Report(outcomes, testing.untested(tactics, scripts))
