"""The commands that search whole files for tactics."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from abduce.cli.hypotheses import CROWDED, clock, described, named, people, plain
from abduce.cli.inputs import check_vocabulary, load_tactics, read_records
from abduce.cli.options import Commands, add_json
from abduce.cli.output import (
    BAD_INPUT,
    NO_ANSWER,
    complain,
    emit,
    figure,
    say,
    status,
    table,
)
from abduce.errors import CutShort, Error, plural
from abduce.knowledge_base import KnowledgeBase

if TYPE_CHECKING:
    from abduce.recognition.hypotheses import Hypothesis


def declare(commands: Commands) -> None:
    sub = commands.add(scan, "soccer examples/attack.csv")
    sub.add_argument("files", nargs="+", metavar="FILE", help="files of events")
    sub.add_argument("--min-belief", type=float, default=0.5, metavar="P", help="default 0.5")
    add_json(sub)


def scan(options: Namespace) -> int:
    """List every finished occurrence of a tactic in files of events."""
    kb = load_tactics(options.kb)
    statuses = []
    for name in options.files:
        try:
            statuses.append(_scan_file(kb, name, options))
        except Error as error:
            if len(options.files) == 1 or isinstance(error, CutShort):
                raise
            complain(f"error: skipped {name}: {error}")
            statuses.append(BAD_INPUT)
    return BAD_INPUT if BAD_INPUT in statuses else max(statuses, key=lambda s: (s != NO_ANSWER, s))


def _scan_file(kb: KnowledgeBase, name: str, options: Namespace) -> int:
    records = read_records(name)
    check_vocabulary(kb, records, name)
    if not 0 <= options.min_belief <= 1:
        raise Error(f"--min-belief {options.min_belief:g} is outside 0..1")
    every = kb.scan(records, min_belief=0)
    found = [hypothesis for hypothesis in every if hypothesis.belief >= options.min_belief]
    if options.json:
        for hypothesis in found:
            emit({"file": name, **described(hypothesis)})
        return status(found, every.complete, CROWDED)

    if found:
        say(*_occurrences(found), "")
    counts = Counter(hypothesis.tactic for hypothesis in found)
    summary = ", ".join(f"{count} {tactic}" for tactic, count in sorted(counts.items()))
    say(f"{name}: {summary or 'no tactic found'} in {plural(len(records), 'event')}")
    floor = options.min_belief / 10 if found else 0
    if doubtful := [h.belief for h in every if floor <= h.belief < options.min_belief]:
        best = f"with a belief of up to {max(doubtful):.2g}"
        say(f"{len(doubtful):,} doubtful, {best}; lower --min-belief to see them")
    return status(found, every.complete, CROWDED)


def _occurrences(found: Sequence[Hypothesis]) -> Iterator[str]:
    columns = {
        "period>": [plain(h.period) for h in found],
        "time>": [clock(h.start) for h in found],
        "team": [named(h, plain(h.team)) for h in found],
        "tactic": [h.tactic for h in found],
        "belief>": [f"{h.belief:.2f}" for h in found],
        "eu>": [figure(h.eu) for h in found],
        "roles": [people(h, h.args) for h in found],
        "assumes": [_assumed(h) for h in found],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    return table(list(filled), list(zip(*filled.values(), strict=True)))


def _assumed(hypothesis: Hypothesis) -> str:
    steps = sum(step.status == "assumed" for step in hypothesis.steps)
    counts = {"unseen step": steps, "condition": len(hypothesis.conditions)}
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count)
