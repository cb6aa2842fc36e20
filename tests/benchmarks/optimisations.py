"""What each optimisation of the soccer paper buys here, in CPU seconds: the least of three runs.

Each row asks one question without an optimisation and with it. Loading is included, except where
the row is about work that follows it. The knowledge base is a made-up plan library.
"""

import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from problems import library

import abduce
from abduce.knowledge_base import compile

MODULES = 20


def least(job, before=lambda: None):
    def once():
        prepared = before()
        began = time.process_time()
        job(prepared)
        return time.process_time() - began

    return min(once() for _ in range(3))


def main(folder):
    texts = [library(Random(n), 12, f"m{n}_") for n in range(MODULES)]
    whole, module = folder / "whole.tac", folder / "module.tac"
    whole.write_text("\n".join(texts))
    module.write_text(texts[0])
    primed, solved = folder / "primed.tacc", folder / "solved.tacc"
    compile(whole, primed, "m0_step0")  # The goal below is not solved in this file.
    compile(module, solved, "m0_goal")
    seen = abduce.load(module).explain("m0_goal", top=1)[0].assumptions[:3]

    def ask(path, question="explain", **options):
        return least(lambda _: getattr(abduce.load(path), question)("m0_goal", **options))

    def grounded(path):
        kb = abduce.load(path)
        kb.count("m0_step0")
        return kb

    def after_grounding(path):
        return least(lambda kb: kb.explain("m0_goal", top=10), lambda: grounded(path))

    rows = [
        (f"One module, not {MODULES}", "best ten", ask(whole, top=10), ask(module, top=10)),
        (
            "Primes built before",
            "best ten, loaded",
            after_grounding(whole),
            after_grounding(primed),
        ),
        ("Three steps observed", "all", ask(module), ask(module, observed=seen)),
        (
            "No test of the observations",
            "all, three steps observed",
            ask(module, observed=seen),
            ask(module, observed=seen, tolerant=True),
        ),
        ("Solutions built before", "all", ask(module), ask(solved)),
        ("Solutions built before", "count", ask(module, "count"), ask(solved, "count")),
    ]
    print(f"One module has {abduce.load(solved).count('m0_goal'):,} explanations.\n")
    print("| Optimisation | Question | Without | With | Gain |\n| --- | --- | --: | --: | --: |")
    for name, question, without, with_it in rows:
        print(f"| {name} | {question} | {without:.3f} | {with_it:.3f} | {without / with_it:.1f} |")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
