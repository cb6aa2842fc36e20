"""Every command and its Python call, on a small input, a large one, and ten times that.

    python tests/benchmarks/features.py [COMMAND...] [--times N]

Name commands to run only those, and N multiplies the two larger sizes. All input is made up.
Each figure is the CPU time of one run. A command's includes starting Python, and a call's includes
loading its files. Growth is the call's time on the last input over that on the one before.
"""

import argparse
import contextlib
import gc
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import problems

import abduce
from abduce import authoring, decide, knowledge_base, learning, season
from abduce.errors import Source
from abduce.language.formatter import formatted

sys.path.append(str(Path(__file__).parents[1]))
import scenes

EXAMPLES = Path(__file__).parents[2] / "examples"
SHOP = EXAMPLES / "shop.tac"

# A process starts out as large as its parent, so a small one starts the command.
METER = """
import os, sys
files = [(0, "replies", os.O_RDONLY), (1, os.devnull, os.O_WRONLY), (2, os.devnull, os.O_WRONLY)]
opens = [(os.POSIX_SPAWN_OPEN, *file, 0) for file in files]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=opens)
_, status, used = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def write(name, lines):
    Path(name).write_text("\n".join(lines), encoding="utf-8")


# Each of these writes an input of a given size, and is named after what the size counts.


def rules(count):
    write("in.tac", [problems.chain(Random(0), count)])


def stages(count):
    write("in.tac", [problems.rules(*problems.plant(Random(0), count))])


def blocked_rules(count):
    write("in.tac", [problems.chain(Random(0), count), f":- a0, a{count - 1}."])


def tactics(count):
    """Each has a choice, a condition and a test."""
    lines = [f"action a{n}(Who) {{ succeeds 0.9. effect 0.2::won. }}" for n in range(count + 2)]
    for n in range(count):
        lines += [
            f"tactic t{n}(A) {{ first: a{n}(A). where first.x > {n % 50}.",
            f"  either {{ a{n + 1}(A). }} or {{ a{n + 2}(A) within 5 s. }} }}",
            f'test "t{n}" {{ 0: a{n}(7) with x = 60. 1: a{n + 1}(7). expect t{n}(7). }}',
        ]
    write("in.tac", [*lines, "utility(won, 1)."])


def passes(count):
    write("in.jsonl", map(json.dumps, problems.passes(Random(0), count)))


def frames(count):
    play = list(scenes.frames())
    rows = scenes.rows((n / 10, *play[n % len(play)][1:]) for n in range(count))
    write("in.csv", ["time,team,player,x,y", *(",".join(map(str, row)) for row in rows)])


def episodes(count):
    write("in.jsonl", map(json.dumps, abduce.load(SHOP).sample(count)))


def methods(count):
    lines = ["(define (domain made-up) (:types thing) (:predicates (done ?t - thing))"]
    for n in range(count):
        thing = ":parameters (?t - thing)"
        parts = " ".join(f"(task{m} ?t)" for m in (2 * n + 1, 2 * n + 2) if m < count)
        lines += [
            f"(:task task{n} {thing}) (:action act{n} {thing} :effect (done ?t))",
            f"(:method way{n} {thing} :task (task{n} ?t)",
            f"  :ordered-subtasks (and (act{n} ?t) {parts}))",
        ]
    write("in.hddl", [*lines, ")"])


def intentions(count):
    lines = ["dialog desk { error 0.2. }"]
    for n in range(count):
        lines += [
            f"intention want{n} {{ sounds word{n}. }} question ask{n} {{ about want{n}. cost 1. }}",
            f"response give{n} {{ against want{n} 10. otherwise -10. }}",
        ]
    write("in.tac", lines)


def runs(count):
    """The size is in the command."""


def turns(count):
    write("replies", Random(0).choices(["hello", "what time is it", "yes", "thanks"], k=count))


def kb():
    return abduce.load("in.tac")


def events(name="in.jsonl"):
    return list(abduce.read_events(name))


def recognize(_):
    watcher = abduce.load("soccer").recognizer()
    for event in events():
        watcher.observe(event)
    return watcher.hypotheses(10), watcher.predict(10)


def simulate(count):
    return decide.simulate(decide.solve(decide.load_model("dialog"), "qmdp"), runs=count)


def chat(_):
    dialog = decide.load_dialog("dialog")
    talk = decide.Conversation(dialog, decide.solve(dialog.model, "qmdp"))
    for line in Path("replies").read_text().splitlines():
        talk.hear(line)


# The command, what writes its input, the small and the large size, and the same job in Python.
JOBS = [
    ("explain in.tac goal", rules, 10, 2000, lambda _: kb().explain("goal", top=10)),
    ("probability in.tac goal", stages, 2, 5, lambda _: kb().probability("goal")),
    ("importance in.tac goal", stages, 2, 5, lambda _: kb().importance("goal")),
    ("next-check in.tac goal", stages, 2, 5, lambda _: kb().checks("goal")),
    ("compile in.tac", rules, 10, 2000, lambda _: knowledge_base.compile("in.tac", "in.tacc")),
    ("show in.tac --primes", rules, 10, 2000, lambda _: kb().clauses(primes=True)),
    ("why-not in.tac goal", blocked_rules, 10, 1000, lambda _: authoring.why_not(kb(), ["goal"])),
    (
        "diagram in.tac goal",
        *(rules, 10, 1000),
        lambda _: authoring.proof_diagram(kb().explain("goal")[0].proof),
    ),
    ("evaluate in.tac", tactics, 2, 50, lambda _: kb().evaluate()),
    ("check in.tac", tactics, 2, 50, lambda _: authoring.check("in.tac")),
    ("test in.tac", tactics, 2, 50, lambda _: authoring.run_tests("in.tac")),
    (
        "fmt --check in.tac",
        *(tactics, 2, 100),
        lambda _: formatted(Source("in.tac", Path("in.tac").read_text())),
    ),
    ("import in.hddl", methods, 3, 200, lambda _: abduce.import_hddl("in.hddl")),
    ("events in.jsonl", passes, 10, 10_000, lambda _: events()),
    ("events in.csv", frames, 100, 4000, lambda _: events("in.csv")),
    ("recognize soccer in.jsonl --predict", passes, 10, 200, recognize),
    ("scan soccer in.jsonl", passes, 10, 200, lambda _: season.scan("soccer", "in.jsonl")),
    (
        "report soccer in.jsonl",
        *(passes, 10, 200),
        lambda _: season.scan("soccer", "in.jsonl").save("report.html"),
    ),
    (
        "why-not soccer one_two in.jsonl",
        *(passes, 10, 200),
        lambda _: authoring.near_misses(abduce.load("soccer"), "one_two", events()),
    ),
    (
        "sample {shop} --episodes {size}",
        *(episodes, 2, 100),
        lambda size: list(abduce.load(SHOP).sample(size)),
    ),
    ("fit {shop} in.jsonl", episodes, 5, 40, lambda _: learning.fit(abduce.load(SHOP), events())),
    (
        "score {shop} in.jsonl",
        *(episodes, 2, 50),
        lambda _: learning.score(abduce.load(SHOP), events()),
    ),
    (
        "solve in.tac --method qmdp",
        *(intentions, 2, 10),
        lambda _: decide.solve(decide.load_model("in.tac"), "qmdp"),
    ),
    ("simulate dialog --method qmdp --runs {size}", runs, 10, 100, simulate),
    ("chat dialog --method qmdp", turns, 3, 500, chat),
]


def process(*args):
    """Its CPU time, and its peak memory in MB."""
    said = subprocess.check_output([sys.executable, "-S", "-c", METER, sys.executable, *args])
    status, seconds, memory = map(float, said.split())
    if status not in (0, 1):
        sys.exit(f"{shlex.join(args)} ended with status {status:.0f}")
    return seconds, memory / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def call(job, size):
    gc.collect()
    began = time.process_time()
    job(size)
    return time.process_time() - began


def row(command, make, sizes, job):
    commands, calls = [], []
    for size in sizes:
        make(size)
        if not calls:
            job(size)  # The first call imports.
        calls.append(call(job, size))
        words = (word.format(size=size, shop=SHOP) for word in command.split())
        seconds, memory = process("-m", "abduce", *words)
        commands.append(seconds)
    return [
        f"`{command.split()[0]}`",
        f"{' / '.join(f'{size:,}' for size in sizes)} {make.__name__.replace('_', ' ')}",
        *(" / ".join(f"{seconds:.2f}" for seconds in times) for times in (commands, calls)),
        f"{calls[2] / calls[1]:.0f}",
        f"{memory:.0f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--times", type=int, default=1)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    write("replies", [])
    for title, *args in (
        ("python -c 'import clingo, lark'", "-c", "import clingo, lark"),
        (
            "abduce explain garden.tac wet",
            "-m",
            "abduce",
            "explain",
            f"{EXAMPLES}/garden.tac",
            "wet",
        ),
    ):
        print(f"`{title}`, the best of five: {min(process(*args)[0] for _ in range(5)):.3f} s")
    print("\n| Job | Input | Command, s | Python, s | Growth | Command's peak, MB |")
    print("| --- | --- | --: | --: | --: | --: |")
    for command, make, small, large, job in JOBS:
        if command.split()[0] in options.commands or not options.commands:
            sizes = small, large * options.times, 10 * large * options.times
            print(f"| {' | '.join(row(command, make, sizes, job))} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()
