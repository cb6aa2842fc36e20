"""The commands for those who write a knowledge base."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from abduce import files
from abduce.cli.inputs import read_records
from abduce.cli.options import Commands, add_json, add_repeated
from abduce.cli.output import ANSWERED, BAD_INPUT, NO_ANSWER, complain, emit, say
from abduce.errors import Error, Span, plural
from abduce.knowledge_base import COMPILED


def declare(commands: Commands) -> None:
    sub = commands.add(check, "examples/garden.tac")
    add_repeated(sub, "--events", "FILE", "real events, whose fields the conditions must read")
    add_json(sub)

    sub = commands.add(test_, "soccer")
    sub.add_argument("--only", default="", metavar="TEXT", help="run those with this in their name")
    add_json(sub)

    sub = commands.add(fmt, "--check examples", kb=False)
    sub.add_argument("paths", nargs="+", metavar="PATH", help="files or folders; - is a filter")
    sub.add_argument("--check", action="store_true", help="change nothing; fail if anything would")
    sub.add_argument("--diff", action="store_true", help="like --check, and show the changes")


def _described(message: str, span: Span | None, hint: str | None) -> dict[str, Any]:
    place = span and {"file": span.source.name, "line": span.line, "column": span.column}
    return {"message": message, **(place or {}), "hint": hint}


def check(options: Namespace) -> int:
    """List every problem of a knowledge base. Exit status: 1 warnings, 2 errors."""
    from abduce import authoring

    events = [record for name in options.events for record in read_records(name)]
    problems = authoring.check(options.kb, events)
    counts = Counter(problem.severity for problem in problems)
    if options.json:
        rows = [
            {"severity": p.severity, "code": p.code, **_described(p.message, p.span, p.hint)}
            for p in problems
        ]
        emit({"problems": rows})
    else:
        summary = ", ".join(plural(count, kind) for kind, count in sorted(counts.items()))
        say(*(f"{problem}\n" for problem in problems), f"{options.kb}: {summary or 'no problems'}")
    return BAD_INPUT if counts["error"] else NO_ANSWER if problems else ANSWERED


def test_(options: Namespace) -> int:
    """Run the `test` blocks of a knowledge base. Exit status: 1 a failure, or no tests."""
    from abduce import authoring

    outcomes, untested = authoring.run_tests(options.kb, options.only)
    failed = [outcome for outcome in outcomes if outcome.failures]
    if options.json:
        rows = [
            {"name": name, "file": span.source.name, "line": span.line}
            | {"failures": [_described(f.message, f.span, f.hint) for f in failures]}
            for name, span, failures in outcomes
        ]
        emit({"tests": rows, "untested": untested})
    else:
        for name, _, failures in failed:
            say(f'failed: test "{name}"', *map(str, failures), "")
        for tactic, lacks in untested.items() if not options.only else ():
            say(f"note: {tactic} has no {' and no '.join(lacks)}")
        passed = f"{plural(len(outcomes) - len(failed), 'test')} passed"
        summary = passed + f", {len(failed):,} failed" * bool(failed) if outcomes else "no tests"
        say(f"{options.kb}: {summary}")
    return ANSWERED if outcomes and not failed else NO_ANSWER


def fmt(options: Namespace) -> int:
    """Lay out .tac files in the one standard way. Exit status with --check: 1 some are not."""
    from difflib import unified_diff

    from abduce.language.formatter import formatted

    status, changed = ANSWERED, 0
    paths = list(dict.fromkeys(path for name in options.paths for path in _tac_files(name)))
    dry = options.check or options.diff
    for path in paths:
        piped = str(path) == "-"
        try:
            source = files.read_stream(sys.stdin.buffer, "<stdin>") if piped else files.read(path)
            text = formatted(source)
            if text != source.text:
                changed += 1
                if options.diff:
                    before, after = source.text.split("\n"), text.split("\n")
                    say(*unified_diff(before, after, source.name, source.name, lineterm=""))
                elif dry or not piped:
                    if not dry:
                        _save(path, text)
                    say(f"{'would reformat' if dry else 'reformatted'} {source.name}")
            if piped and not dry:
                sys.stdout.buffer.write(text.encode())
        except Error as error:
            complain(f"error: {error}")
            status = BAD_INPUT
    if not (changed or status or options.paths == ["-"]):
        say(f"{plural(len(paths), 'file')} already formatted")
    return status or (NO_ANSWER if dry and changed else ANSWERED)


def _tac_files(name: str) -> list[Path]:
    """A folder stands for all below it, hidden folders such as .venv aside."""
    from glob import glob
    from os.path import isdir

    if not isdir(name):  # noqa: PTH112
        if Path(name).suffix.lower() == COMPILED:
            raise Error(f"{name} is compiled", hint="name the .tac file that it came from")
        return [Path(name)]
    found = sorted(glob("**/*.tac", root_dir=name, recursive=True))  # noqa: PTH207
    if not found:
        raise Error(f"the folder {name} has no .tac file")
    return [Path(name, path) for path in found]


def _save(path: Path, text: str) -> None:
    """The file keeps its kind of line end."""
    if path.suffix.lower() == ".gz":
        raise Error(f"{path} is compressed", hint="unpack it to format it")
    newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    with files.written(path) as draft:
        draft.write_text(text, encoding="utf-8", newline=newline)
