"""Merging matches that have the same future.

Any subset of a run of events can be a repeat's rounds, so one event can make very many matches.
Those that begin with the same event and can go on in the same ways become their likeliest, which
takes over their odds.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from abduce.plans.conditions import LABEL
from abduce.plans.unfolding import Node
from abduce.recognition.matches import Match, steps_of
from abduce.recognition.rivals import log_sum
from abduce.terms import Signature, Term, instance, signature, substitute

FEW = 64  # So many matches stay apart, and their rivalries exact.


def merged(matches: list[Match], constrained: frozenset[Signature]) -> list[Match]:
    """They must all end with the same event."""
    if len(matches) <= FEW:
        return matches
    alike = defaultdict(list)
    for match in matches:
        steps = (step.atom for step in match.latest if signature(step.atom) in constrained)
        past = frozenset(instance(atom, match.binding) for atom in steps) if constrained else None
        alike[past, *_future(match)].append(match)
    return list(map(_joined, alike.values()))


def _joined(group: list[Match]) -> Match:
    best = max(group, key=lambda match: match.score - match.absorbed)
    score = log_sum([match.score for match in group])
    return replace(best, score=score, absorbed=best.absorbed + score - best.score)


def _future(match: Match) -> Iterator[Hashable]:
    """All that later steps, conditions and time limits can read."""

    def extent(whole: Node | Term) -> Hashable:
        events = [match.events.get(step) for step in steps_of(whole, match.route)]
        return *events[:1], *events[-1:], len(events)

    first = next(iter(match.events.values()))
    yield from (match.story, match.finished, first, frozenset(c.span for c in match.pending))
    for node in () if match.finished else match.after.upwards():
        branch = node.parent
        if branch and (branch.method.fresh or node is not branch.children[-1]):
            yield node.call
            for variable in branch.method.fresh:
                name = branch.names[variable]
                yield extent(name) if variable.scope == LABEL else substitute(name, match.binding)
            if match.after.root.timed:
                yield match.events.get(steps_of(node, match.route)[0])
