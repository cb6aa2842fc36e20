"""Which events each part of a tactic began and ended with, and the guards that follow from it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from abduce.plans.methods import UNTIL
from abduce.plans.unfolding import Branch, Leave, Node, Route
from abduce.plans.verdicts import Field
from abduce.recognition.guards import Absent, Barred, Bounds, Check, InTime, Read, Slot
from abduce.recognition.residuals import Residual
from abduce.recognition.values import Someone, itself
from abduce.terms import (
    Binding,
    Struct,
    Term,
    Var,
    instance,
    name_of,
    renamed,
    substitute,
    variables,
)


class Extent(NamedTuple):
    """Of a step. An event is None if it was missed."""

    first: Someone | None = None
    last: Someone | None = None
    actions: int = 0
    start: Bounds = ()
    over: bool = False


class Timing(NamedTuple):
    extents: Mapping[Node | Term, Extent] = {}  # by step, and by label
    previous: Node | None = None

    def after(
        self, route: Route, seen: Node | None, ordinal: int, binding: Binding, flipped: bool
    ) -> tuple[Timing, list[InTime | Absent]]:
        """`seen` is the match's event `ordinal`. If `flipped`, its first was an opponent's."""
        extents, previous = dict(self.extents), self.previous
        guards: list[InTime | Absent] = []
        since, now = itself(ordinal - 1) if ordinal else None, itself(ordinal)
        waited = 0.0
        for part in route:
            if isinstance(part, Leave):
                for label in part.branch.node.labels:
                    extents[label] = extents.get(label, Extent())._replace(over=True)
            elif isinstance(part, Branch):
                if absence := part.method.absence:
                    window = (
                        absence.seconds and (waited, waited := waited + absence.seconds)
                    ) or None
                    barred = tuple(Timing(extents)._barred(part, binding, flipped))
                    guards.append(Absent(barred, since, ordinal, part.method.span, window, part))
            else:
                starting = [node for node in part.upwards() if node not in extents]
                limits = [*_limits(starting, previous, extents, ordinal)]
                start: Bounds = ((now, 0.0),)
                if part is not seen:
                    start += tuple(bound for limit in limits for bound in limit.bounds)
                else:
                    guards += limits
                    anything = (Barred(name_of(part.atom), None, part.opponent == flipped),)
                    spans = [node.call.span for node in starting if node.call.next and since]
                    guards += [Absent(anything, since, ordinal, span) for span in spans[:1]]
                event = now if part is seen else None
                for node in part.upwards():
                    first, _, actions, began, _ = extents.get(node) or Extent(event, start=start)
                    extent = Extent(first, event, actions + 1, began, node is part)
                    extents.update(dict.fromkeys((node, *node.labels), extent))
                previous = part
        return Timing(extents, previous), guards

    def limits(self, later: list[Node], ordinal: int) -> Iterator[InTime]:
        """Those of later steps that count from a label. Whatever comes first must keep them too."""
        return _limits(later, None, self.extents, ordinal) if later else iter(())

    def overlaps(self, step: Node, ordinal: int) -> Iterator[InTime]:
        """What is `during` a step must start before that is over."""
        for node in step.upwards():
            if node.call.during and node not in self.extents:
                other = self.extents.get(node.names[node.call.during])
                if other and other.over and other.last:
                    yield InTime(ordinal, ((other.last, 0.0),), False, node.call.span, UNTIL)

    def _barred(self, branch: Branch, binding: Binding, flipped: bool) -> Iterator[Barred]:
        assert branch.method.absence
        own = {branch.names[label] for label in branch.method.fresh}
        for call, tests in branch.method.absence.barred:
            checks = tuple(
                Check(test, tuple(self._inside(slot, binding, own) for slot in slots))
                for test, slots in map(branch.reading, tests)
            )
            atom = instance(renamed(call.atom, branch.names), binding)
            yield Barred(
                atom, call.success, (call.opponent != branch.node.opponent) == flipped, checks
            )

    def _inside(self, slot: Slot, binding: Binding, own: set[Term]) -> Slot:
        """Only the barred event's own fields stay open."""
        slot = self.settled(slot, binding)
        return None if isinstance(slot, Field) and slot.label not in own else slot

    def settled(self, slot: Slot, binding: Binding) -> Slot:
        """As far as it can be by now."""
        if isinstance(slot, Var | Struct):
            value = substitute(slot, binding)
            return slot if isinstance(value, Struct) and variables(value) else value
        if not isinstance(slot, Field) or not (extent := self.extents.get(slot.label)):
            return slot
        if slot.part != "first" and not extent.over:
            return slot
        if slot.part == "count":
            return extent.actions
        event = extent.first if slot.part == "first" else extent.last
        return event and Read(event, slot.name, slot.about)

    def future(self, residual: Residual) -> Iterator[Hashable]:
        """All of it that conditions and time limits can still read."""
        reads = residual.unfolding.reads
        for branch in residual.open if reads else ():
            for label in branch.method.fresh:
                if extent := self.extents.get(branch.names[label]):
                    parts = zip(("first", "last", "count", "start"), extent, strict=False)
                    yield label, *(value for part, value in parts if (label.name, part) in reads)
        if ("", "start") in reads and self.previous and residual.agenda:
            going_on = {node.parent for node in residual.nodes}
            yield from (
                self.extents[n].start for n in self.previous.upwards() if n.parent in going_on
            )


def _limits(
    starting: list[Node], previous: Node | None, extents: Mapping[Node | Term, Extent], ordinal: int
) -> Iterator[InTime]:
    step = starting[0]
    # The whole of the step before: the largest part that ended with the last action.
    before = previous and next(n for n in previous.upwards() if n.parent and step.within(n.parent))
    for node in starting:
        for seconds, label, span in node.call.deadlines:
            since = before if label is None else node.names[label]
            if since is not None and (extent := extents.get(since)) and extent.actions:
                bounds = tuple((e, t + seconds) for e, t in extent.start if e.event < ordinal)
                yield InTime(ordinal, bounds, extent.first is not None, span)
