"""How well and how fast positions become passes.

    python tests/benchmarks/tracking.py FOLDER

FOLDER holds tracking tables `NAME.csv.gz`, each with a `NAME.truth.json` that lists its passes as
[time, player] and the `tolerance` in seconds. Each table is also repeated to fill 90 minutes.
"""

import gzip
import json
import sys
import tempfile
import time
from pathlib import Path

import abduce


def f1(found, wanted, tolerance):
    free = list(found)
    for moment, player in wanted:
        near = [p for p in free if p[1] == player and abs(p[0] - moment) <= tolerance]
        if near:
            free.remove(min(near, key=lambda p: abs(p[0] - moment)))
    return 2 * (len(found) - len(free)) / (len(found) + len(wanted))


def timed(path):
    start = time.process_time()
    events = list(abduce.read_events(path))
    return events, time.process_time() - start


def lengthened(path, target):
    """The table again and again, up to 90 minutes, and the seconds of play before and after."""
    header, *lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    rows = [(float(moment), rest) for moment, _, rest in (line.partition(",") for line in lines)]
    seconds = round(rows[-1][0] - rows[0][0] + 1)
    rounds = round(5400 / seconds)
    with target.open("w") as file:
        print(header, file=file)
        for n in range(rounds):
            file.writelines(f"{moment + n * seconds:.2f},{rest}\n" for moment, rest in rows)
    return seconds, seconds * rounds


def main(folder):
    print("| Positions | Passes | F1 | First half | Second half | Times real time | For 90 min |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for truth_path in sorted(folder.glob("*.truth.json")):
        name = truth_path.name.removesuffix(".truth.json")
        path, truth = folder / f"{name}.csv.gz", json.loads(truth_path.read_text())
        events, cpu = timed(path)
        found = [(e["time"], str(e["player"])) for e in events if e["action"] == "pass"]
        wanted = truth["passes"]
        middle = sorted(wanted)[len(wanted) // 2][0] - 0.5
        scores = [
            f1(*([p for p in ps if a <= p[0] < b] for ps in (found, wanted)), truth["tolerance"])
            for a, b in ((0, 1e9), (0, middle), (middle, 1e9))
        ]
        with tempfile.TemporaryDirectory() as scratch:
            seconds, long_seconds = lengthened(path, match := Path(scratch, "match.csv"))
            long_cpu = timed(match)[1]
        cells = [f"{score:.2f}" for score in scores]
        cells += [f"{seconds / cpu:,.0f}", f"{long_seconds / long_cpu:,.0f}"]
        print(f"| {name} | {len(wanted)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
