"""Reading what the commands on events are given."""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from abduce import files
from abduce.cli.output import complain
from abduce.errors import Error
from abduce.knowledge_base import KnowledgeBase, load

if TYPE_CHECKING:
    from abduce.recognition.events import Record


def read_records(name: str, companions: Sequence[str] = ()) -> list[Record]:
    from abduce.sources import events_in

    piped = name == "-"
    source = files.read_stream(sys.stdin.buffer, "<stdin>") if piped else files.read(Path(name))
    return list(events_in(source, map(Path, companions)))


def add_companions(sub: ArgumentParser) -> None:
    """`--with FILE`, for `read_records(name, options.companions)`."""
    meaning = "a provider's line-ups or metadata, if not found beside the first file; repeatable"
    sub.add_argument(
        "--with", dest="companions", action="append", default=[], metavar="FILE", help=meaning
    )


def load_tactics(name: str) -> KnowledgeBase:
    kb = load(name)
    if not kb.tactics:
        raise Error(
            f"{name} has no tactics to recognise", hint="docs/language.md shows how to write one"
        )
    return kb


def check_vocabulary(kb: KnowledgeBase, records: list[Record], name: str) -> None:
    """A file in another vocabulary must not look like one in which nothing happened."""
    used = Counter(str(record["action"]) for record in records if record.get("action"))
    if used and not {action.strip().lower() for action in used} & {a.lower() for a in kb.actions}:
        common = ", ".join(action for action, _ in used.most_common(5))
        raise Error(
            f"no event in {name} has an action that the knowledge base declares",
            hint=f"the file has {common}; the knowledge base has {', '.join(kb.actions[:10])}",
        )
    if missing := kb.missing_fields(records):
        fields = ", ".join(f"`{field}`" for field in missing)
        complain(f"warning: no event in {name} has {fields}, which the knowledge base reads")
