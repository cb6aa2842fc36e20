"""Fault trees, beside SCRAM if it is installed, in CPU seconds.

abduce starts from the source text for each question. SCRAM is timed until it has counted the cut
sets, and is stopped before it writes them out. The last columns are how many times as fast a
compiled file is as the source, loading included, with one event observed true and one false. Each
is the ratio of the total times for several such pairs.
"""

import gc
import os
import resource
import shutil
import subprocess
import time
import xml.etree.ElementTree as ET
from argparse import ArgumentParser
from math import isclose
from pathlib import Path
from random import Random
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from problems import gates, plant, rules

import abduce
from abduce.knowledge_base import compile

MADE_UP = {gates: (4, 5), plant: (4, 8, 16, 32)}
PAIRS = 3
QUESTIONS = {
    "probability": lambda kb, *query: kb.probability(*query),
    "count": lambda kb, *query: kb.count(*query),
    "best ten": lambda kb, *query: [e.assumptions for e in kb.explain(*query, top=10)],
}


def from_xml(path):
    """Open-PSA gates of the kinds and, or and atleast."""
    root, found = ET.parse(path).getroot(), {}
    for gate in root.iter("define-gate"):
        (formula,) = gate
        inputs = [part.get("name").lower() for part in (list(formula) or [formula])]
        needed = {"and": len(inputs), "atleast": formula.get("min")}.get(formula.tag, 1)
        assert formula.tag in ("and", "or", "atleast", "gate", "basic-event"), formula.tag
        found[gate.get("name").lower()] = int(needed), inputs
    events = root.iter("define-basic-event")
    return found, {e.get("name").lower(): float(e.find("float").get("value")) for e in events}


def to_xml(found, events, path):
    root = ET.Element("opsa-mef")
    tree = ET.SubElement(root, "define-fault-tree", name="tree")
    for name, (needed, inputs) in found.items():
        parent = ET.SubElement(tree, "define-gate", name=name)
        if 1 < needed < len(inputs):
            parent = ET.SubElement(parent, "atleast", min=str(needed))
        elif len(inputs) > 1:
            parent = ET.SubElement(parent, "or" if needed == 1 else "and")
        for one in inputs:
            ET.SubElement(parent, "gate" if one in found else "basic-event", name=one)
    for name, prior in events.items():
        ET.SubElement(
            ET.SubElement(tree, "define-basic-event", name=name), "float", value=f"{prior}"
        )
    ET.ElementTree(root).write(path)


def time_scram(path, cap):
    """The count is None if the cap was reached."""
    command = ["scram", "--bdd", "--limit-order=1000", "--verbosity=4", "-o", os.devnull, path]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as scram:
        resource.prlimit(scram.pid, resource.RLIMIT_CPU, (cap, cap))
        report = next((line for line in scram.stderr if "# of products" in line), None)
        scram.kill()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, report and int(report.split()[-1])


def timed(path, question, *args, **options):
    began = time.process_time()
    answer = getattr(abduce.load(path), question)(*args, **options)
    return time.process_time() - began, answer


def gain(source, stored, ask, goal, pairs):
    seconds = {source: 0, stored: 0}
    for failed, working in pairs:
        answers = []
        for path in seconds:
            gc.collect()  # What the question before left behind is not this one's cost.
            began = time.process_time()
            answers.append(ask(abduce.load(path), goal, [failed, f"not {working}"]))
            seconds[path] += time.process_time() - began
        assert answers[0] == answers[1] or isclose(*answers), answers
    return seconds[source] / seconds[stored]


def main(scratch):
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="Open-PSA files; else made-up trees")
    parser.add_argument("--cap", type=int, default=20, help="seconds for each run of SCRAM")
    options = parser.parse_args()
    if options.folder:
        trees = {path.stem: from_xml(path) for path in sorted(options.folder.glob("*.xml"))}
    else:
        trees = {f"{f.__name__} {n}": f(Random(0), n) for f in MADE_UP for n in MADE_UP[f]}
    source, stored, xml = (scratch / f"tree.{ending}" for ending in ("tac", "tacc", "xml"))
    source.write_text("0.5::a. 0.5::b. g :- 1 { a; b }.")
    compile(source, stored)  # Imports are not part of the timing.
    print(
        "| Tree | Explanations | Count | SCRAM | Ratio | Best ten | Compiled: "
        + " | ".join(QUESTIONS)
        + " |"
    )
    print("| --- |" + " --: |" * 8)
    ratios = []
    for name, (found, events) in trees.items():
        (goal,) = found.keys() - {one for _, inputs in found.values() for one in inputs}
        source.write_text(rules(found, events))
        ours, count = timed(source, "count", goal)
        beside = "- | -"
        if shutil.which("scram"):
            to_xml(found, events, xml)
            theirs, products = time_scram(xml, options.cap)
            assert products in (count, None), f"SCRAM counts {products}, abduce {count}"
            ratios.append(theirs / ours)
            over = "> " * (products is None)
            beside = f"{over}{theirs:.2f} | {over}{ratios[-1]:.1f}"
        best, _ = timed(source, "explain", goal, top=10)
        compile(source, stored)
        pairs = [Random(seed).sample(sorted(events), 2) for seed in range(PAIRS)]
        gains = " | ".join(
            f"{gain(source, stored, ask, goal, pairs):.0f}" for ask in QUESTIONS.values()
        )
        print(f"| {name} | {count:,} | {ours:.3f} | {beside} | {best:.3f} | {gains} |", flush=True)
    if ratios:
        print(f"\nGeometric mean of the ratios to SCRAM: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
