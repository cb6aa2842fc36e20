"""Tactics in RoboCup 3D, frame by frame: python examples/robocup_3d.py

An agent would pass on its world model in each cycle. Here a made-up one-two stands in for it, on
the 30 × 20 m pitch with its origin at the centre spot. With `--csv`, the same frames are printed as
a tracking table instead.
"""

import sys

import abduce
from abduce import Tracker

# Where everything is at a few moments, in seconds. In between, it moves in a straight line.
BALL = {0: (0.2, -3), 1: (0.2, -3), 2.2: (2.8, -1), 2.8: (2.8, -1), 4: (3.7, -4), 5: (3.7, -4)}
ROBOTS = {
    ("reds", 1): {0: (-14, 0)},
    ("reds", 7): {0: (0, -3), 1.2: (0, -3), 4: (3.6, -4.1)},
    ("reds", 9): {0: (3, -1)},
    ("blues", 1): {0: (14, 0)},
    ("blues", 4): {0: (3.5, -2.6), 2: (1.2, -3)},
}


def at(path, time):
    start = max(moment for moment in path if moment <= time)
    end = min((moment for moment in path if moment > time), default=None)
    if end is None:
        return path[start]
    share = (time - start) / (end - start)
    return [round(a + share * (b - a), 2) for a, b in zip(path[start], path[end], strict=True)]


def frames():
    for cycle in range(51):
        time = cycle / 10
        yield time, at(BALL, time), {robot: at(path, time) for robot, path in ROBOTS.items()}


def print_table():
    print("time,team,player,x,y")
    for time, ball, robots in frames():
        for (team, number), (x, y) in {("ball", ""): ball, **robots}.items():
            print(f"{time},{team},{number},{x},{y}")


def follow():
    # Thresholds are on the full-size pitch, 3.5 times as long: a robot plays a ball 0.4 m away.
    tracker = Tracker(pitch=(30, 20), centred=True, kickable=0.4 * 3.5)
    watcher = abduce.load("soccer").recognizer()

    def tell(events):
        for event in events:
            watcher.observe(event)
            print(f"{event['time']:.1f} s: {event['action']} by {event['team']} {event['player']}")

    for time, ball, robots in frames():
        tell(tracker.observe(time, ball, robots))
    tell(tracker.finish())
    for hypothesis in watcher.hypotheses():
        if hypothesis.complete and hypothesis.belief >= 0.5:
            print(f"{hypothesis.team} played {hypothesis.tactic}({', '.join(hypothesis.args)})")


if __name__ == "__main__":
    print_table() if "--csv" in sys.argv else follow()
