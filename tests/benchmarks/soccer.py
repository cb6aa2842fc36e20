"""The soccer library on Wyscout matches: its speed and accuracy, beside kloppy's.

Usage: python tests/benchmarks/soccer.py FOLDER [SLICE]

SLICE picks among the sorted files, as `1::2` does every second one. kloppy's pattern matcher needs
networkx. Times are CPU times, and each match is new to the knowledge base that scans it.
"""

import gzip
import json
import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from kloppy import event_pattern_matching as patterns
from kloppy import wyscout

import abduce

LOST = 0.2  # the share of passes that are removed
COUNTER_ATTACK = 1901  # Wyscout's tag, which abduce never reads
ON_THE_BALL = ("Pass", "Shot", "Others on the ball")
HALVES = {"1H": 1, "2H": 2, "E1": 3, "E2": 4, "P": 5}


def key(period, seconds, player):
    return period, round(seconds, 3), str(player)


def one_twos(events):
    """The definition, applied to a complete match. Each is (who and when, start, end)."""
    passes = [e for e in events if e["action"] == "pass" and e["kind"] in ("open", "cross")]
    return [
        ((give["period"], give["player"], back["player"]), give["time"], back["time"])
        for give, back in pairwise(passes)
        if (give["receiver"], back["receiver"]) == (back["player"], give["player"])
        if back["time"] - give["time"] <= 4 and None not in (give["x"], back["end_x"])
        if back["end_x"] - give["x"] >= 5
    ]


def counters(path):
    """Tagged events that are under 10 s apart are one counter-attack."""
    found = []
    for event in json.loads(gzip.decompress(path.read_bytes()))["events"]:
        if event["eventName"] in ON_THE_BALL and {"id": COUNTER_ATTACK} in event["tags"]:
            who, now = (HALVES[event["matchPeriod"]], str(event["teamId"])), event["eventSec"]
            goes_on = found and found[-1][0] == who and now - found[-1][2] < 10
            found.append((who, found.pop()[1] if goes_on else now, now))
    return found


def scored(found, wanted, slack):
    unused = list(found)
    for who, start, end in wanted:
        hits = (f for f in unused if f[0] == who and f[1] - slack <= end and start <= f[2] + slack)
        if hit := next(hits, None):
            unused.remove(hit)
    return Counter(right=len(found) - len(unused), found=len(found), wanted=len(wanted))


def by_abduce(found):
    return [((h.period, *h.args), h.start, h.end) for h in found if h.tactic == "one_two"]


def is_open(_, qualifiers, __):
    return not any(type(each).__name__ == "SetPieceQualifier" for each in qualifiers or ())


def is_soon(_, timestamp, seen):
    return (timestamp - seen["give"].timestamp).total_seconds() <= 4


def gains(_, end, seen):
    return bool(end) and 1.05 * (end.x - seen["give"].coordinates.x) >= 5


ONE_TWO = patterns.match_pass(qualifiers=is_open, capture="give") + patterns.match_pass(
    player=patterns.same_as("give.receiver_player"),
    receiver_player=patterns.same_as("give.player"),
    timestamp=is_soon,
    receiver_coordinates=gains,
    qualifiers=is_open,
    capture="back",
)


def by_kloppy(dataset):
    pairs = (match.events for match in patterns.search(dataset, ONE_TWO))
    return [
        (
            (give.period.id, str(give.player.player_id), str(back.player.player_id)),
            give.timestamp.total_seconds(),
            back.timestamp.total_seconds(),
        )
        for give, back in pairs
    ]


def passes_of(dataset, events):
    """kloppy's form of these passes. Wyscout names no receivers, so it is given abduce's."""
    players = {str(p.player_id): p for team in dataset.metadata.teams for p in team.players}
    receivers = {
        key(e["period"], e["time"], e["player"]): players.get(e["receiver"])
        for e in events
        if e["action"] == "pass"
    }
    kept = []
    for event in dataset.find_all("pass"):
        player = event.player and event.player.player_id
        if (at := key(event.period.id, event.timestamp.total_seconds(), player)) in receivers:
            event.receiver_player = receivers[at]
            kept.append(event)
    return replace(dataset, records=kept)


def timed(job, work, *args, **options):
    began = time.process_time()
    result = work(*args, **options)
    times[job].append(time.process_time() - began)
    return result


picked = slice(*(int(n) if n else None for n in (sys.argv[2:] or [":"])[0].split(":")))
files = sorted(Path(sys.argv[1]).glob("*.json.gz"))[picked]
library, alone = abduce.load("soccer"), abduce.load("soccer.combinations")
times, scores, counts, rng = defaultdict(list), defaultdict(Counter), Counter(), random.Random(0)
for path in files:
    events = list(abduce.read_events(path))
    holed = [e for e in events if e["action"] != "pass" or rng.random() > LOST]
    timed("kloppy loads the match", wyscout.load, path)
    dataset = timed("or, in Wyscout's own coordinates", wyscout.load, path, coordinates="wyscout")
    found = timed(f"abduce scans it for {len(library.tactics)} tactics", library.scan, events)
    timed(f"abduce scans it for {len(alone.tactics)} combinations", alone.scan, events)
    exact = timed("kloppy searches its passes for one-twos", by_kloppy, passes_of(dataset, events))
    counts.update(h.tactic for h in found)
    truth = one_twos(events)
    breaks = [
        ((h.period, str(h.team)), h.start, h.end) for h in found if h.tactic == "counter_attack"
    ]
    scores["One-twos, abduce"] += scored(by_abduce(found), truth, 1)
    scores["One-twos, kloppy"] += scored(exact, truth, 1)
    scores["With gaps, abduce"] += scored(by_abduce(library.scan(holed)), truth, 1)
    scores["With gaps, kloppy"] += scored(by_kloppy(passes_of(dataset, holed)), truth, 1)
    scores["Counter-attacks, abduce"] += scored(breaks, counters(path), 2)

print(f"| {len(files)} matches | First | Median |\n| --- | --- | --- |")
for job, seconds in times.items():
    print(f"| {job} | {1e3 * seconds[0]:.0f} ms | {1e3 * median(seconds):.0f} ms |")
print("\n| Task | Precision | Recall | F1 |\n| --- | --- | --- | --- |")
for task, score in scores.items():
    right, found, wanted = score["right"], score["found"], score["wanted"]
    f1 = 2 * right / (found + wanted)
    print(f"| {task} | {right / found:.2f} | {right / wanted:.2f} | {f1:.2f} |")
print("\nA match has:", ", ".join(f"{n / len(files):.1f} {t}" for t, n in sorted(counts.items())))
