"""A season of Wyscout matches, from files to each output, beside kloppy only loading them.

Usage: python tests/benchmarks/season.py FOLDER [HOW_MANY]
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from kloppy import wyscout

from abduce import season


def cpu():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in used)


def timed(job, work, *args, **options):
    before, began = cpu(), time.perf_counter()
    result = work(*args, **options)
    print(f"| {job} | {time.perf_counter() - began:.2f} s | {cpu() - before:.2f} s |", flush=True)
    return result


def load(files):
    for file in files:
        wyscout.load(str(file))


def main(folder, how_many=None):
    files = sorted(Path(folder).glob("*.json*"))[: how_many and int(how_many)]
    print("| Job | Elapsed | CPU |\n| --- | --: | --: |")
    timed("kloppy loads the files", load, files)
    timed("Load and scan, one process", season.scan, "soccer", files, jobs=1)
    found = timed("Load and scan, all cores", season.scan, "soccer", files)
    with TemporaryDirectory() as out:
        for suffix in (".csv", ".jsonl", ".xml", ".html"):
            (path, *_) = timed(f"Write `{suffix}`", found.save, Path(out, f"found{suffix}"))
        size = path.stat().st_size / 1e6
    print(f"\n{len(files)} matches, {len(found):,} occurrences, a report of {size:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
