"""The model of docs/belief.md, by listing every match and every reading."""

from itertools import combinations, groupby, pairwise
from math import prod


def every_match(tactics, events, seen, background):
    """A tactic is its prior and its plans; a plan is a list of actions, each with its variables."""
    stray = 1 - sum(prior for prior, _ in tactics.values())
    for name, (prior, plans) in tactics.items():
        for plan, size in ((p, n) for p in plans for n in range(1, len(p) + 1)):
            for steps in (s for s in combinations(range(len(plan)), size) if s[0] <= 2):
                for taken in combinations(range(len(events)), size):
                    cast, agreeing = {}, 0
                    pairs = [(plan[s], events[e]) for s, e in zip(steps, taken, strict=True)]
                    fits = all(step[0] == event[0] for step, event in pairs)
                    for step, event in pairs:
                        for variable, value in zip(step[1], event[1], strict=True):
                            agreeing += value is not None and variable in cast
                            fits &= value is None or cast.setdefault(variable, value) == value
                    odds = prior / len(plans) * (seen / background / stray) ** size * 10**agreeing
                    odds *= (1 - seen) ** (steps[-1] + 1 - size)
                    odds /= prod((b - a) * (b - a + 1) for a, b in pairwise(taken))
                    odds /= 1 if steps[-1] + 1 == len(plan) else len(events) - taken[-1]
                    if fits:
                        yield (name, cast.get("A"), cast.get("B")), frozenset(taken), odds


def weight(found, free):
    """Of all readings of these events."""
    if not free:
        return 1.0
    first = min(free)
    using = ((taken, odds) for _, taken, odds in found if first in taken and taken <= free)
    return weight(found, free - {first}) + sum(o * weight(found, free - t) for t, o in using)


def calibration_error(kb, episodes, length, least=0.0):
    """Expected, in ten bins, over the five likeliest hypotheses after each sampled event."""
    outcomes, watcher = [], kb.recognizer()
    for record in kb.sample(episodes, length, seed=1):
        watcher.observe(record)
        for h in watcher.hypotheses(top=5) if "action" in record else ():
            labels = [s.event for s in h.steps if s.event and s.event.get("tactic") == h.tactic]
            true = any(
                all(
                    arg in (None, str(role))
                    for arg, role in zip(h.args, label["roles"], strict=True)
                )
                for label in labels
            )
            outcomes += [(h.belief, true)] if h.belief >= least else []
    bins = groupby(sorted(outcomes), lambda outcome: min(9, int(10 * outcome[0])))
    return sum(abs(sum(belief - true for belief, true in found)) for _, found in bins) / len(
        outcomes
    )
