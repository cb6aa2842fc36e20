"""The commands that search whole files for tactics."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from abduce.cli.hypotheses import CROWDED, clock, plain
from abduce.cli.inputs import (
    add_companions,
    load_tactics,
    read_records,
    report_omissions,
    report_undeclared,
)
from abduce.cli.options import Commands, add_repeated, clock_time, positive
from abduce.cli.output import BAD_INPUT, complain, emit, figure, filled_table, say, status
from abduce.errors import Error, plural

if TYPE_CHECKING:
    from abduce.season import Occurrence, Season, Table

FEW_TEAMS = 4  # whose rows make a summary that fits a screen


def declare(commands: Commands) -> None:
    sub = _add_search(
        commands.add(scan, "soccer examples/attack.csv --team Reds --tactic third-man")
    )
    group = sub.add_argument_group("output")
    view = group.add_mutually_exclusive_group().add_argument
    view("--list", action="store_true", help="each occurrence (the default for one match)")
    view(
        "--summary",
        nargs="?",
        const="team",
        choices=("team", "player", "match", "tactic"),
        help="count each tactic by team, or as named (the default for several matches)",
    )
    form = group.add_mutually_exclusive_group().add_argument
    form("--json", action="store_true", help="print JSON Lines, for programs")
    form("--csv", action="store_true", help="print CSV")
    form("-o", "--output", metavar="FILE", help="write .csv, .jsonl, or .xml for video tools")
    group.add_argument(
        "--kickoff",
        type=clock_time,
        action="append",
        default=[],
        metavar="TIME",
        help="for .xml: where a period begins in the video, as MM:SS; once for each period",
    )

    sub = _add_search(commands.add(report, "soccer examples/attack.csv -o attack.html"))
    sub.add_argument(
        "-o", "--output", default="report.html", metavar="FILE", help="default report.html"
    )


def _add_search(sub: ArgumentParser) -> ArgumentParser:
    sub.add_argument("files", nargs="+", metavar="FILE", help="files of events, or folders of them")
    add_companions(sub)
    add_repeated(sub, "--team", "NAME", "only this team's tactics")
    add_repeated(sub, "--player", "NAME", "only those that this player takes part in")
    add_repeated(sub, "--tactic", "NAME", "only this tactic")
    sub.add_argument("--min-belief", type=float, default=0.5, metavar="P", help="default 0.5")
    sub.add_argument("--unfinished", action="store_true", help="add the moves that broke off")
    where = sub.add_mutually_exclusive_group().add_argument
    where("--jobs", type=positive, metavar="N", help="matches at once (default: one a core)")
    where("--scheduler", metavar="ADDRESS", help="scan on this Dask cluster")
    return sub


def scan(options: Namespace) -> int:
    """Find the tactics in a match, or in a season of them."""
    if options.kickoff and not (options.output or "").lower().endswith(".xml"):
        raise Error("--kickoff is for video clips", hint="add -o clips.xml")
    if options.summary and (options.output or "").lower().endswith((".xml", ".html")):
        raise Error("a summary is a table, so its file must end in .csv or .jsonl")
    season = _season(options)
    summary = season.summary(options.summary) if options.summary else None
    if options.output and summary is not None:
        summary.save(options.output)
        say(*_totals(season), f"wrote {options.output}")
    elif options.output:
        first, *more = season.save(options.output, options.kickoff)
        say(*_totals(season), f"wrote {first}" + f" and {len(more):,} more" * bool(more))
    elif options.json:
        for row in (o.described() for o in season) if summary is None else summary:
            emit(row)
    elif options.csv:
        say((season.table() if summary is None else summary).to_csv().removesuffix("\n"))
    else:
        say(*_overview(season, summary, options.list), *_totals(season))
    return _status(season)


def report(options: Namespace) -> int:
    """Draw the tactics in a match or a season, in one HTML file."""
    if not options.output.lower().endswith(".html"):
        raise Error(f"a report is a web page, so {options.output} should end in .html")
    season = _season(options)
    season.save(options.output)
    say(*_totals(season), f"wrote {options.output}")
    return _status(season)


def _season(options: Namespace) -> Season:
    from abduce import season

    if options.output:
        _check_output(options.output, options.files)
    if options.companions and len(options.files) > 1:
        raise Error("--with goes with one match", hint="put each match's files beside each other")
    return season.scan(
        load_tactics(options.kb),
        [
            (name, read_records(name, options.companions))
            if name == "-" or options.companions
            else name
            for name in options.files
        ],
        team=options.team,
        player=options.player,
        tactic=options.tactic,
        min_belief=options.min_belief,
        unfinished=options.unfinished,
        jobs=options.jobs,
        scheduler=options.scheduler,
        progress=sys.stderr.isatty(),
        on_skip=lambda name, cause: complain(f"error: skipped {name}: {cause}"),
    )


def _check_output(output: str, inputs: Sequence[str]) -> None:
    """Before the scan, which can be long."""
    from abduce.season.results import format_of
    from abduce.season.scanning import files_at

    format_of(output)
    if not os.access(Path(output).parent, os.W_OK):
        raise Error(f"cannot write {output}: its folder is missing or read-only")
    read = (os.path.realpath(file) for name in inputs for file in files_at(Path(name)))
    if os.path.realpath(output) in read:
        raise Error(f"{output} is one of the files to scan", hint="write to another place")


def _status(season: Season) -> int:
    lacking = defaultdict(list)
    for match in season.matches:
        lacking[match.missing_fields, match.unrecorded].append(match.file)
    for omitted, (first, *more) in lacking.items():
        report_omissions(first + f" or in {len(more):,} more" * bool(more), *omitted)
    if not season.occurrences:
        report_undeclared([*dict.fromkeys(a for m in season.matches for a in m.undeclared)])
    found = status(season.occurrences, all(match.complete for match in season.matches), CROWDED)
    return BAD_INPUT if season.skipped else found


def _overview(season: Season, summary: Table | None, each: bool) -> list[str]:
    if summary is None and not each and len(season.matches) > 1:
        teams = {o.team_name for o in season}
        summary = season.summary("team" if len(teams) <= FEW_TEAMS else "tactic")
    if not (season if summary is None else summary):
        return []
    return [*(_occurrences(season) if summary is None else _summary(summary)), ""]


def _totals(season: Season) -> Iterator[str]:
    counts = Counter(o.tactic for o in season if o.complete)
    found = ", ".join(f"{count:,} {tactic}" for tactic, count in sorted(counts.items()))
    events = plural(sum(match.events for match in season.matches), "event")
    first, *more = season.matches
    where = f"{len(more) + 1:,} matches" if more else first.file
    yield f"{where}: {found or 'no tactic found'} in {events}"
    if broken := len(season) - counts.total():
        yield f"{broken:,} more broke off"
    if season.doubtful:
        best = f"with a belief of up to {max(o.belief for o in season.doubtful):.2g}"
        yield f"{len(season.doubtful):,} doubtful, {best}; lower --min-belief to see them"
    if season.skipped:
        yield f"{plural(len(season.skipped), 'file')} skipped"


def _summary(summary: Table) -> Iterator[str]:
    styles = {str: "{}", int: "{:,}", float: "{:.2f}"}
    columns = {
        name.replace("_", " ") + ">" * (kind is not str): [styles[kind].format(c) for c in cells]
        for (name, kind), *cells in zip(summary.columns.items(), *summary.rows, strict=True)
    }
    return filled_table(columns)


def _occurrences(season: Season) -> Iterator[str]:
    names = {match.file: match.name for match in season.matches if len(season.matches) > 1}
    return filled_table(
        {
            "match": [names.get(o.file, "") for o in season],
            "period>": [plain(o.period) for o in season],
            "time>": [clock(o.start) for o in season],
            "team": [o.team_name for o in season],
            "tactic": [o.tactic + " (broke off)" * (not o.complete) for o in season],
            "belief>": [f"{o.belief:.2f}" for o in season],
            "eu>": [figure(o.eu) for o in season],
            "roles": [", ".join(map(o.name_of, o.args)) for o in season],
            "assumes": list(map(_assumed, season)),
        }
    )


def _assumed(occurrence: Occurrence) -> str:
    steps = sum(step.status == "assumed" for step in occurrence.steps)
    counts = {"unseen step": steps, "condition": len(occurrence.conditions)}
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count)
