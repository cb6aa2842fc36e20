"""What fitting achieves: on traces drawn from a known model, on real matches, and on Monroe.

Usage: python tests/benchmarks/fitting.py sampled [EPISODES]
       python tests/benchmarks/fitting.py soccer FOLDER [HOW_MANY]
       python tests/benchmarks/fitting.py monroe FOLDER [WIDTH]
"""

import math
import re
import sys
import time
from pathlib import Path
from statistics import fmean

import abduce
from abduce import learning
from abduce.learning.overlays import load_base

TESTS = Path(__file__).parent.parent
FOLDS = 2


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def sampled(episodes=400):
    sys.path.insert(0, str(TESTS))
    from test_learning import GUESSED, KNOWN, LABELS, TRUE, fitted, without

    events = list(abduce.loads(TRUE).sample(int(episodes), 25, seed=7))
    fits = [
        learning.fit(abduce.loads(GUESSED), without(events, *hidden)) for hidden in ((), LABELS)
    ]
    guesses = {f"{c.owner} {c.key} {c.subject}".strip(): c.before for c in fits[0].changes}
    row("Number", "True", "Guessed", "With labels", "Without")
    for name, (value, _) in KNOWN.items():
        row(name, value, guesses[name], *(fitted(fit)[name] for fit in fits))
    print(f"{fits[0].events:,} events")


def soccer(folder, how_many=None):
    files = sorted(Path(folder).glob("*.json*"))
    files = files[:: len(files) // int(how_many or len(files))][: how_many and int(how_many)]
    matches = [list(abduce.read_events(file)) for file in files]
    kb = load_base("soccer", TESTS.parent / "kb/soccer/fitted.tac")
    row("Fitted", "Before", "After", "CPU")
    for name, keep in ("All numbers", ()), ("All but stray chances", "stray"):
        began = time.process_time()
        fit = learning.fit(kb, matches, outcomes={"goal": "shot.goal"}, keep=keep)
        row(name, f"{fit.before:.3f}", f"{fit.after:.3f}", f"{time.process_time() - began:.0f} s")
    print(f"{len(files)} matches: {fit.events:,} events fitted, {fit.held_out:,} held out")


def monroe(folder, width=None):
    """The domain alone, so no objects. Each trace is scored by a fit to the other half."""
    domain = Path(folder, "domain.hddl")
    goals = re.findall(r"\(:method m-tlt-(\S+)", domain.read_text())
    kb = abduce.loads(abduce.import_hddl(domain, goals=goals).text)
    traces, labels = {}, {}
    for problem in sorted(Path(folder).glob("*.problem.hddl")):
        name = str(problem).replace("problem.hddl", "trace.txt")
        network = re.sub(r";.*", "", problem.read_text()).partition("(:htn")[2]
        labels[name] = re.search(r"\(([a-z][^\s()]*)", network)[1]
        traces[name] = list(abduce.read_events(name))
    halves = {name: events[: math.ceil(len(events) / 2)] for name, events in traces.items()}
    scores = {}
    for fold in range(FOLDS):
        tested = list(traces)[fold::FOLDS]
        others = {name: events for name, events in traces.items() if name not in tested}
        fit = learning.fit(kb, others, labels=labels, held_out=0)
        for view, seen in ("Whole", traces), ("First half", halves):
            these = {name: seen[name] for name in tested}
            for numbers, each in ("imported", kb), ("fitted", fit.kb):
                score = learning.score(each, these, labels=labels, width=width and int(width))
                scores.setdefault((view, numbers), []).append(score)
    row("Trace", "Numbers", "Likeliest is right", "Recall")
    for key, each in scores.items():
        row(
            *key,
            f"{fmean(s.top for s in each):.2f}",
            f"{fmean(s.overall.recall for s in each):.2f}",
        )


if __name__ == "__main__":
    {job.__name__: job for job in (sampled, soccer, monroe)}[sys.argv[1]](*sys.argv[2:])
