"""The commands that learn from events."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from abduce.cli.inputs import load_tactics, read_records
from abduce.cli.options import Commands, add_json, add_repeated, positive
from abduce.cli.output import ANSWERED, complain, emit, figure, say, table
from abduce.errors import Error, plural
from abduce.knowledge_base import load

if TYPE_CHECKING:
    from abduce.learning import Fit, Score

_T = TypeVar("_T")


def declare(commands: Commands) -> None:
    sub = commands.add(fit, "soccer matches/ --outcome goal=shot.goal -o fitted.tac")
    _add_events(sub, "EVENTS")
    sub.add_argument("-o", "--output", metavar="FILE", help="write the numbers to this .tac file")
    for flag, meaning in (
        ("--outcome", "a state whose utility sets the others', and the event that shows it"),
        ("--sign", "another state, and the event that shows it"),
    ):
        sub.add_argument(
            flag,
            type=_pair,
            action="append",
            default=[],
            metavar="STATE[=EVENT]",
            help=f"{meaning}: ACTION, ACTION.FIELD or ACTION.FIELD=VALUE; repeatable",
        )
    add_repeated(
        sub, "--keep", "WHAT", "do not fit a key (seen), a name (pass) or both (pass.seen)"
    )
    meaning = "the share of the events that tests the fit instead (default 0.2)"
    sub.add_argument("--held-out", type=float, default=0.2, metavar="SHARE", help=meaning)
    sub.add_argument("--rounds", type=positive, default=6, metavar="N", help="at most (default 6)")
    add_json(sub)

    sub = commands.add(score, "fitted.tac labelled.csv")
    _add_events(sub, "LABELLED")
    meaning = "the belief at which a tactic counts as recognised (default 0.5)"
    sub.add_argument("--min-belief", type=float, default=0.5, metavar="P", help=meaning)
    sub.add_argument("--width", type=positive, metavar="N", help="as in recognize")
    add_json(sub)


def _add_events(sub: ArgumentParser, name: str) -> None:
    meaning = "files or folders of events, or - for standard input"
    sub.add_argument("events", nargs="+", metavar=name, help=meaning)
    meaning = "a table with the columns file and tactic: one label for each whole file"
    sub.add_argument("--labels", metavar="CSV", help=meaning)


def _pair(text: str) -> tuple[str, str]:
    state, equals, event = (part.strip() for part in text.partition("="))
    return state, event if equals else state


def _events(options: Namespace) -> dict[str, Any]:
    sources = [read_records(name) if name == "-" else name for name in options.events]
    return {"events": sources, "labels": options.labels}


def _progress(stage: str, items: Sequence[_T]) -> Iterable[_T]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, stage, leave=False, unit="file", delay=0.5)


def fit(options: Namespace) -> int:
    """Learn a knowledge base's probabilities and utilities from events."""
    from abduce import learning
    from abduce.learning.overlays import check_target, load_base

    if output := options.output and Path(options.output):
        check_target(output)
        if not output.resolve().parent.is_dir():
            raise Error(f"cannot write {output}: there is no folder {output.parent}")
    result = learning.fit(
        load_base(options.kb, output) if output else load(options.kb),
        **_events(options),
        outcomes=dict(options.outcome),
        signs=dict(options.sign),
        keep=options.keep,
        held_out=options.held_out,
        rounds=options.rounds,
        progress=_progress,
    )
    if output:
        result.write(output)
    if options.json:
        names = ("events", "held_out", "before", "after", "rounds", "notes", "adjustments")
        changes = [change._asdict() for change in result.changes]
        emit({name: getattr(result, name) for name in names} | {"changes": changes})
        return ANSWERED
    say(*_fitted(result), f"Wrote {output}." if output else "Nothing was written; -o FILE does.")
    for note in result.notes:
        complain(f"note: {note}")
    return ANSWERED


def _fitted(result: Fit) -> Iterator[str]:
    rows = [
        (owner, _shortened(f"{key} {subject}"), figure(before), figure(after), f"{trials:,.0f}")
        for owner, key, subject, before, after, trials in result.changes
    ]
    yield from table(("name", "number", "before>", "after>", "cases>"), rows)
    yield ""
    yield f"Fitted to {plural(result.events, 'event')} in {plural(result.rounds, 'round')}."
    if result.before is not None:
        yield (
            f"Log likelihood per event, on {result.held_out:,} held out:"
            f" {result.before:.3f} before, {result.after:.3f} after."
        )


def score(options: Namespace) -> int:
    """Say how well, and how early, labelled occurrences of tactics are recognised."""
    from abduce import learning

    kb = load_tactics(options.kb)
    result = learning.score(
        kb,
        **_events(options),
        min_belief=options.min_belief,
        width=options.width,
        progress=_progress,
    )
    if options.json:
        rows = {
            key: [row._asdict() for row in getattr(result, key)] for key in ("tactics", "bands")
        }
        emit(vars(result) | rows | {"overall": result.overall._asdict()})
        return ANSWERED
    say(*_scored(result))
    for note in result.notes:
        complain(f"note: {note}")
    return ANSWERED


def _scored(result: Score) -> Iterator[str]:
    def shown(value: float | None, form: str = "{:.2f}") -> str:
        return "-" if value is None else form.format(value)

    header = "tactic", "labelled>", "found>", "precision>", "recall>", "F1>", "seen>", "ahead>"
    rows = [
        (
            *(row.tactic, f"{row.labelled:,}", f"{row.found:,}"),
            *map(shown, (row.precision, row.recall, row.f1)),
            *(shown(row.seen, "{:.0%}"), shown(row.ahead, "{:.1f} s")),
        )
        for row in (*result.tactics, result.overall)
    ]
    yield from table(header, rows)
    yield "seen, ahead: the median share of steps seen, and time to the last, once recognised."
    if result.top is not None:
        yield f"The likeliest tactic is the label in {result.top:.0%} of whole episodes."
    if result.bands:
        bands = [
            (
                f"{band.low:g} to {band.high:g}",
                f"{band.hypotheses:,}",
                shown(band.belief),
                shown(band.right),
            )
            for band in result.bands
        ]
        yield ""
        yield from table(("belief", "hypotheses>", "mean>", "right>"), bands)
        yield f"Calibration error {result.calibration_error:.3f}, Brier score {result.brier:.3f}."


def _shortened(text: str) -> str:
    return text.strip() if len(text) <= 48 else f"{text[:47]}…"
