"""The point-based solver's bounds on a folder of .pomdp files.

If the folder has a sarsop.json, of {file: {"lower": …, "upper": …}}, only those files are solved.
"""

import argparse
import json
import time
from pathlib import Path

from abduce.decide import read_pomdp, solve


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=5)
    options = parser.parse_args()
    listed = options.folder / "sarsop.json"
    known = json.loads(listed.read_text()) if listed.exists() else {}
    paths = [options.folder / name for name in known] or sorted(options.folder.glob("*.[pP][oO]*"))
    print(
        "| Model | States | Seconds | Bounds | SARSOP's bounds |\n| --- | ---: | ---: | --- | --- |"
    )
    for path in paths:
        model, began = read_pomdp(path), time.process_time()
        policy = solve(model, seconds=options.seconds, horizon=20 if model.discount == 1 else None)
        spent = time.process_time() - began
        theirs = known.get(path.name)
        spans = [policy.bounds, theirs and (theirs["lower"], theirs["upper"])]
        cells = ["{:.4g} to {:.4g}".format(*span) if span else "" for span in spans]
        print(
            f"| {path.stem} | {len(model.states)} | {spent:.1f} | {' | '.join(cells)} |", flush=True
        )


if __name__ == "__main__":
    main()
