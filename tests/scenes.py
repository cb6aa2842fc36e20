"""Made-up play, as positions: reds attack towards x = 105 against blues."""

KEEPERS = {("reds", 1): (3, 34), ("blues", 1): (102, 30)}

# Places by time. 7 dribbles and plays a one-two with 9 past 4, who presses. 7's next pass is cut
# out by 5, who finds 6.
BALL = {0: (40, 20), 2: (47, 20), 3: (55, 30), 3.6: (55, 30), 4.6: (62, 18), 6: (62, 18)}
BALL |= {7: (75, 25), 8: (75, 25), 9: (70, 40), 10: (70, 40)}
PLAYERS = KEEPERS | {
    ("reds", 7): {0: (39.6, 20), 2: (46.6, 20), 4.6: (61.6, 18)},
    ("reds", 9): (55.4, 30),
    ("blues", 4): {0: (56, 14), 1.9: (49, 18)},
    ("blues", 5): (75.4, 25),
    ("blues", 6): (70, 40.4),
    ("blues", 2): (51.5, 24.6),  # The first pass rolls by within reach.
}


def at(path, time):
    if not isinstance(path, dict):
        return path
    start = max(moment for moment in path if moment <= time)
    end = min((moment for moment in path if moment > time), default=start)
    share = (time - start) / (end - start) if end > start else 0
    return tuple(round(a + share * (b - a), 3) for a, b in zip(path[start], path[end], strict=True))


def frames(ball=BALL, players=PLAYERS, rate=10):
    for n in range(int(max(ball) * rate) + 1):
        time = round(n / rate, 3)
        yield time, at(ball, time), {who: at(path, time) for who, path in players.items()}


def rows(scene):
    """As (time, team, player, x, y)."""
    for time, ball, players in scene:
        for who, place in {**players, ("ball", ""): ball}.items():
            yield time, *who, *place[:2]


def passes(events):
    found = [event for event in events if event["action"] == "pass"]
    return [(event["time"], event["player"], event["receiver"]) for event in found]
