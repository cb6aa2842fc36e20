"""Exact probabilities on networks of growing size, beside ProbLog, in CPU seconds.

Both start from the same text. ProbLog runs with each knowledge compiler that it has (install
`problog` and `pysdd`), and the faster one stands. Neither's imports are timed.
"""

import multiprocessing
import os
import signal
import time
from argparse import ArgumentParser
from itertools import product
from random import Random

from problog import get_evaluatable
from problog.program import PrologString
from problog.sdd_formula import SDD

import abduce


def road(rng, towns):
    """Two-way links between towns that are near each other along a road."""
    pairs = [(a, b) for a in range(towns) for b in range(a + 1, min(towns, a + 4))]
    kept = [(a, b) for a, b in pairs if b == a + 1 or rng.random() < 0.5]
    lines = [f"{rng.uniform(0.5, 0.95):.2f}::link({a}, {b})." for a, b in kept]
    lines += ["at(0).", "at(Y) :- link(X, Y), at(X).", "at(X) :- link(X, Y), at(Y)."]
    return "\n".join([*lines, f"query(at({towns - 1}))."])


def lattice(rng, side):
    """One-way links, right and down."""
    cells = product(range(side), repeat=2)
    steps = [((x, y), to) for x, y in cells for to in ((x + 1, y), (x, y + 1)) if max(to) < side]
    lines = [f"{rng.uniform(0.5, 0.95):.2f}::edge(c{a}_{b}, c{c}_{d})." for (a, b), (c, d) in steps]
    lines += ["path(X, Y) :- edge(X, Y).", "path(X, Y) :- edge(X, Z), path(Z, Y)."]
    return "\n".join([*lines, f"query(path(c0_0, c{side - 1}_{side - 1}))."])


def rumour(rng, people):
    """Each may have heard it, or hear it from a friend. One has, and one has not."""
    friends = {(n, rng.randrange(n)) for n in range(1, people) for _ in range(2)}
    lines = [f"person({n})." for n in range(people)]
    lines += [f"friend({a}, {b}). friend({b}, {a})." for a, b in sorted(friends)]
    lines += ["0.2::knows(X) :- person(X).", "0.3::knows(X) :- friend(X, Y), knows(Y)."]
    lines += ["evidence(knows(0)).", "evidence(knows(1), false)."]
    return "\n".join([*lines, f"query(knows({people - 1}))."])


SIZES = {road: (5, 10, 20, 40, 160), lattice: (3, 5, 7, 9), rumour: (4, 6, 8, 10, 12)}


def by_problog(text, compiler, results):
    os.setpgrp()  # so that its compiler can be stopped with it
    began = time.process_time()
    (chance,) = get_evaluatable(compiler).create_from(PrologString(text)).evaluate().values()
    children = os.times()
    results.send((time.process_time() - began + children[2] + children[3], chance))


def time_problog(text, compiler, cap):
    """The probability is None if the cap was reached."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    worker = multiprocessing.Process(target=by_problog, args=(text, compiler, sender))
    worker.start()
    try:
        return receiver.recv() if receiver.poll(cap) else (cap, None)
    finally:
        os.killpg(worker.pid, signal.SIGKILL)
        worker.join()


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cap", type=float, default=20, help="seconds for each run of ProbLog")
    options = parser.parse_args()
    abduce.loads(rumour(Random(0), 3)).probabilities()
    print("| Network | Probability | abduce | ProbLog | Ratio |\n| --- | --: | --: | --: | --: |")
    for make, sizes in SIZES.items():
        for size in sizes:
            text = make(Random(options.seed), size)
            began = time.process_time()
            (chance,) = abduce.loads(text).probabilities().values()
            ours = time.process_time() - began
            compilers = ["ddnnf", *["sdd"] * SDD.is_available()]
            runs = (time_problog(text, compiler, options.cap) for compiler in compilers)
            theirs, other = min(runs, key=lambda run: run[0])
            assert other is None or abs(other - chance) < 1e-8, f"ProbLog {other}, abduce {chance}"
            over = "> " * (other is None)
            print(
                f"| {make.__name__} {size} | {chance:.4f} | {ours:.3f} | {over}{theirs:.3f} "
                f"| {over}{theirs / ours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
