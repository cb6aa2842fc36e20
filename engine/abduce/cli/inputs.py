"""Reading what the commands on events are given."""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from abduce import files
from abduce.cli.output import complain
from abduce.errors import Error
from abduce.knowledge_base import KnowledgeBase, load

if TYPE_CHECKING:
    from abduce.recognition.events import Record


def read_records(name: str, companions: Sequence[str] = (), **options: Any) -> list[Record]:
    from abduce.sources import Reading, events_in, read_source

    source = files.read_stream(sys.stdin.buffer, "<stdin>") if name == "-" else read_source(name)
    return list(events_in(source, Reading(companions, **options)))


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
    """A file in another vocabulary or unit must not look like one in which nothing happened."""
    from abduce.sources import check_events

    check_events(kb.actions, records, name)
    report_omissions(name, kb.missing_fields(records), kb.unrecorded(records))


def report_undeclared(actions: Sequence[str]) -> None:
    """For when nothing was found, of which misnamed actions may be the cause."""
    if listed := ", ".join(f"`{action:.40}`" for action in actions[:5]):
        more = f" and {len(actions) - 5:,} more" * (len(actions) > 5)
        complain(f"warning: the knowledge base does not declare these actions: {listed}{more}")


def report_omissions(where: str, fields: Sequence[str], actions: Sequence[str]) -> None:
    if listed := ", ".join(f"`{field}`" for field in fields):
        complain(f"warning: no event in {where} has {listed}, which the knowledge base reads")
    if listed := " or ".join(f"`{action}`" for action in actions):
        complain(f"note: no event in {where} is {listed}, so no plan that needs one is found")
