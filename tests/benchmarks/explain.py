"""All explanations, beside clingo's enumeration of minimal models, in CPU seconds.

abduce starts from the source text and returns every explanation, ranked. clingo starts from the
ground program that `abduce show --asp` prints, and only counts. It runs in two configurations,
and the faster one stands.
"""

import time
from argparse import ArgumentParser
from random import Random
from statistics import geometric_mean

import clingo
from problems import diagnosis, fault_tree, grid, vote

import abduce
from abduce.logic.solver import MINIMAL_MODELS

SIZES = {grid: (4, 5), fault_tree: (5, 6), diagnosis: (14, 20), vote: (15, 21)}


def time_abduce(text):
    began = time.process_time()
    found = [e.assumptions for e in abduce.loads(text).explain("goal").whole("explanations")]
    return time.process_time() - began, len(found)


def time_clingo(program, configuration, cap):
    """The count is None if the cap was reached."""
    began = time.process_time()
    control = clingo.Control(["0", *MINIMAL_MODELS, f"--configuration={configuration}"])
    control.add("base", [], program)
    control.ground([("base", [])])
    with control.solve(async_=True) as search:
        finished = search.wait(cap)
        search.cancel()
    count = int(control.statistics["summary"]["models"]["enumerated"])
    return time.process_time() - began, count if finished else None


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cap", type=float, default=20, help="seconds for each run of clingo")
    options = parser.parse_args()
    abduce.loads("0.5::p(1). goal :- p(X).").explain("goal")  # Imports are not part of the timing.
    print("| Problem | Explanations | abduce | clingo | Ratio |\n| --- | --: | --: | --: | --: |")
    ratios = []
    for make, sizes in SIZES.items():
        for size in sizes:
            text = make(Random(options.seed), size)
            ours, count = time_abduce(text)
            program = abduce.loads(text).asp("goal")
            runs = (time_clingo(program, name, options.cap) for name in ("auto", "crafty"))
            theirs, models = min(runs, key=lambda run: run[0])
            assert models in (count, None), f"clingo counts {models}, abduce {count}"
            ratios.append(theirs / ours)
            over = "> " * (models is None)
            print(
                f"| {make.__name__} {size} | {count:,} | {ours:.3f} s | {over}{theirs:.3f} s "
                f"| {over}{ratios[-1]:.1f} |"
            )
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
