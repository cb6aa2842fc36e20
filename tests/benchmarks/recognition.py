"""The recogniser on made-up libraries: its speed, its memory and its calibration.

python tests/benchmarks/recognition.py [EVENTS for the long stream, default 1000000]
"""

import gc
import resource
import sys
import time
from pathlib import Path
from random import Random
from statistics import mean, quantiles

import abduce

sys.path.insert(0, str(Path(__file__).parent.parent))
from exhaustive import calibration_error

ACTIONS = "".join(
    f"action a{n}(P, Q) {{ seen 0.85. effect 0.{n % 9 + 1}::s{n % 5}. }}\n" for n in range(20)
)
UTILITIES = "".join(f"utility(s{n}, {10 * n - 15}).\n" for n in range(5))


def step(rng):
    return f"a{rng.randrange(20)}({', '.join(rng.sample('ABC', 2))})."


def flat(tactics):
    rng = Random(1)
    bodies = (" ".join(step(rng) for _ in range(rng.randint(4, 7))) for _ in range(tactics))
    heads = (f"tactic t{n}(A, B, C) {{ roles A, B, C. {body} }}\n" for n, body in enumerate(bodies))
    return ACTIONS + "".join(heads)


def nested():
    """Four tactics of ten phases, each with eight ways: 4 x 8^10 plans."""
    rng = Random(1)
    phases = [f"phase p{n // 8}(A, B, C) {{ {step(rng)} {step(rng)} }}\n" for n in range(160)]
    calls = (" ".join(f"p{n}(A, B, C)." for n in rng.sample(range(20), 10)) for _ in range(4))
    heads = (f"tactic t{n}(A, B, C) {{ roles A, B, C. {body} }}\n" for n, body in enumerate(calls))
    return ACTIONS + "".join([*phases, *heads])


def actions(text, episodes, length):
    return [r for r in abduce.loads(text).sample(episodes, length, seed=1) if "action" in r]


def timed(name, text, events, rank="belief"):
    gc.collect()  # The last library's garbage is not this one's cost.
    began = time.process_time()
    watcher = abduce.loads(text).recognizer()
    loading, times = time.process_time() - began, []
    for record in events:
        began = time.process_time()
        watcher.observe(record)
        watcher.hypotheses(top=1, rank=rank)
        times.append(1e3 * (time.process_time() - began))
    worst = quantiles(times, n=100)[-1]
    print(f"| {name} | {loading:.2f} s | {mean(times):.2f} ms | {worst:.1f} ms |")


def long_stream(count):
    watcher = abduce.loads(flat(20)).recognizer()
    rng, began = Random(1), time.process_time()
    block = actions(flat(20), 1, 5000)
    for n in range(count):
        if not n % len(block):
            cast = rng.sample(range(100_000), 11)  # New people keep coming.
        record = block[n % len(block)]
        watcher.observe({"action": record["action"], "args": [cast[p] for p in record["args"]]})
        if n + 1 in (count // 10, count // 2, count):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            each = 1e3 * (time.process_time() - began) / n
            print(f"| {n + 1:,} | {peak:.0f} MB | {each:.2f} ms |")


print("| Events in one episode | Peak memory | An event |\n| --: | --: | --: |")
long_stream(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
print("\n| Library | Load | An event | 99th percentile |\n| --- | --: | --: | --: |")
for size in 200, 2000:
    events = actions(flat(size), 500, 10)
    for rank in "belief", "eu", "stake":
        timed(f"{size:,} tactics, by {rank}", flat(size) + UTILITIES, events, rank)
timed("4.3 billion plans", nested(), actions(nested(), 50, 40))
print("\n| Library | Calibration error | Among beliefs of 0.05 or more |\n| --- | --: | --: |")
for name, kb in (
    ("200 tactics", abduce.loads(flat(200))),
    *((n, abduce.load(n)) for n in ("home", "soccer")),
):
    errors = (calibration_error(kb, 200, 20, least) for least in (0, 0.05))
    print(f"| {name} | {' | '.join(f'{error:.3f}' for error in errors)} |")
