"""What a source of events leaves out altogether: whole actions, and fields."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable

from abduce.plans.methods import UNTIL
from abduce.plans.verdicts import Field
from abduce.recognition.events import Record, loosely
from abduce.recognition.index import Index

NEVER_BY_CHANCE = 1e-3  # An action is unrecorded if its absence is less likely than this.


def never_recorded(index: Index, records: Iterable[Record]) -> frozenset[str]:
    """The steps that these events lack, though so many should have shown them."""
    counts = Counter(index.reader.declared(record.get("action")) for record in records)
    total = counts.total() - counts[None]
    actions = index.planner.library.actions
    steps = {
        name for name in actions if index.uses[name] and not counts[name] and actions[name].seen
    }
    enough = -math.log(NEVER_BY_CHANCE)
    return frozenset(
        n for n in steps if (total >= 50 and total * index.background[n] >= enough) or total >= 500
    )


def missing_fields(index: Index, records: Iterable[Record]) -> list[str]:
    """Those that conditions read of actions that occur, and those that arguments come from."""
    present: set[str] = set()
    read: set[str] = set()
    occurring: set[str] = set()
    for record in records:
        present.update(record)
        if (action := index.reader.declared(record.get("action"))) and index.uses[action]:
            occurring.add(action)
            (read if record.get("args") is None else present).update(index.reader.fields[action])
    for task in index.planner.compiled.named.values():
        calls = (call for method in task.reach for call in method.calls)
        labels = {name for c in calls if occurring.intersection(c.actions) for name in c.labels}
        slots = (slot for method in task.reach for test in method.conditions for slot in test.slots)
        fields = (s for s in slots if isinstance(s, Field) and s.label in labels)
        read.update(field.name for field in fields if field.part != "count")
    known = {loosely(str(field)) for field in (*present, UNTIL)}
    return sorted(field for field in read if loosely(field) not in known)
