"""The command that draws tactics and proofs."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from abduce import files
from abduce.cli.options import Commands, add_observed, positive
from abduce.cli.output import ANSWERED, complain, status
from abduce.errors import Error
from abduce.knowledge_base import load
from abduce.language.parser import parse_literal

PICTURES = (".svg", ".png", ".pdf")


def declare(commands: Commands) -> None:
    sub = commands.add(diagram, "soccer one_two -o one_two.svg")
    sub.add_argument("goal", nargs="+", metavar="GOAL", help="a tactic's name, or atoms to explain")
    add_observed(sub)
    sub.add_argument("--proof", type=positive, metavar="N", help="draw the Nth best explanation")
    sub.add_argument("-o", "--output", type=Path, metavar="FILE", help=".svg, .png, .pdf or .dot")


def diagram(options: Namespace) -> int:
    """Draw a tactic, or the proof of a goal's best explanation, for Graphviz."""
    from abduce.authoring.diagrams import proof_diagram, tactic_diagram

    kb, name = load(options.kb), parse_literal(options.goal[0], "goal").atom
    asked = options.proof or options.observed or options.goal[1:]
    if isinstance(name, str) and name in kb.library.definitions and not asked:
        dot = tactic_diagram(kb, name)
    else:
        place = options.proof or 1
        found = kb.explain(options.goal, options.observed, top=place)
        if len(found) < place or not found.complete:
            if found.complete:
                complain(f"There is no explanation {place} of {', '.join(options.goal)}.")
            return status((), found.complete)
        dot = proof_diagram(found[-1].proof)
    if options.output:
        _save(dot, options.output)
    else:
        sys.stdout.write(dot)
    return ANSWERED


def _save(dot: str, path: Path) -> None:
    import subprocess

    content, kind = dot.encode(), path.suffix.lower()
    if kind in PICTURES:
        try:
            done = subprocess.run(["dot", f"-T{kind[1:]}"], input=content, capture_output=True)
        except FileNotFoundError:
            hint = "install Graphviz, or write a .dot file"
            raise Error(f"a {kind} file needs the program `dot`", hint=hint) from None
        if done.returncode:
            raise Error(f"dot failed: {done.stderr.decode(errors='replace').strip()}")
        content = done.stdout
    elif kind not in (".dot", ".gv"):
        raise Error(
            f"cannot tell what to write to {path}", hint="end it in .svg, .png, .pdf or .dot"
        )
    with files.written(path) as draft:
        draft.write_bytes(content)
