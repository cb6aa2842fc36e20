"""The command that converts plan libraries."""

from __future__ import annotations

from argparse import Namespace
from os.path import realpath

from abduce.cli.options import Commands, add_repeated
from abduce.cli.output import ANSWERED, complain, say
from abduce.errors import Error


def declare(commands: Commands) -> None:
    sub = commands.add(import_, "examples/cafe.hddl examples/cafe-morning.hddl", kb=False)
    sub.add_argument("domain", metavar="DOMAIN", help="an HDDL domain")
    problem = sub.add_argument("problem", metavar="[PROBLEM]", help="objects and an initial state")
    problem.required = False  # With nargs="?", it could not come after an option.
    add_repeated(sub, "--goal", "TASK", "a task to recognise (default: those at the top)")
    sub.add_argument("-o", "--output", metavar="FILE", help="write to a file instead")


def import_(options: Namespace) -> int:
    """Print an HDDL domain and problem as a .tac file."""
    from abduce.files import written
    from abduce.language.hddl import import_hddl

    inputs = {realpath(path) for path in (options.domain, options.problem) if path}
    if options.output and realpath(options.output) in inputs:
        raise Error(f"{options.output} is being imported, so the output cannot go there")
    imported = import_hddl(options.domain, options.problem, options.goal)
    for note in imported.notes:
        complain(str(note))
    if not imported.goals:
        complain("there are no tactics, as the domain has no task with a method")
    elif not options.goal:
        complain(f"goals: {', '.join(imported.goals)} (choose others with --goal)")
    if options.output:
        with written(options.output) as draft:
            draft.write_text(imported.text, encoding="utf-8")
    else:
        say(imported.text.removesuffix("\n"))
    return ANSWERED
