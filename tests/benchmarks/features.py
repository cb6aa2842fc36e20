"""Each feature, on a small and a large input: the least CPU time of three runs."""

import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path
from random import Random

from problems import chain, fault_tree, passes

import abduce

EXAMPLES = Path(__file__).parents[2] / "examples"
ROUTES = """
action left { succeeds 0.9. effect 0.2::won. }  action right { succeeds 0.8. effect 0.3::won. }
phase turn { left. }  phase turn { right. }  utility(won, 1).
"""


def cpu():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in used)


def python(*args):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    subprocess.run([sys.executable, *args], check=True, capture_output=True, env=environment)


def ask(text, query, *args, **options):
    getattr(abduce.loads(text), query)(*args, **options)


def scan(events):
    return [hypothesis.eu for hypothesis in abduce.load("soccer").scan(events)]


def jobs():
    command = partial(partial, python, "-m", "abduce")
    yield "`python -c 'import clingo, lark'`", partial(python, "-c", "import clingo, lark")
    yield "`abduce explain`, small", command("explain", EXAMPLES / "garden.tac", "wet")
    yield "`abduce evaluate`, small", command("evaluate", EXAMPLES / "wing.tac")
    yield "`abduce scan`, small", command("scan", "soccer", EXAMPLES / "attack.csv")
    for length in (10_000, 100_000):
        text = chain(Random(0), length)
        yield f"Load and explain a chain of {length:,} rules", partial(ask, text, "explain", "goal")
    for depth in (5, 6):
        tree = partial(ask, fault_tree(Random(0), depth))
        yield f"Best ten, fault tree of depth {depth}", partial(tree, "explain", "goal", top=10)
        yield f"Probability, fault tree of depth {depth}", partial(tree, "probability", "goal")
    for turns in (7, 10):
        text = f"{ROUTES} tactic route {{ repeat {turns} turn. }}"
        yield f"Evaluate {2**turns:,} plans", partial(ask, text, "evaluate")
    for count in (2_000, 20_000):
        yield f"Scan {count:,} passes, with EU", partial(scan, list(passes(Random(0), count)))


def timed(job):
    began = cpu()
    job()
    return cpu() - began


if __name__ == "__main__":
    print("| Job | CPU time |\n| --- | --: |")
    for title, job in jobs():
        try:
            print(f"| {title} | {min(timed(job) for _ in range(3)):.2f} s |")
        except abduce.CutShort:
            print(f"| {title} | past the budget |")
