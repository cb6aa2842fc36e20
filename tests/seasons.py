"""A made-up season, and a library of its own, so that tests of scanning depend on no other."""

import csv

TACTICS = """
action pass(Player, Receiver) { requires has_ball(Player). effect has_ball(Receiver).
                                effect not has_ball(Player). background 0.9. }
action shot(Player) { requires has_ball(Player). background 0.1. }
0.1::has_ball(_).

% There and back.
%
% Notes for authors.
tactic one_two(A, B) { roles A, B. prior 0.1. overlapping. pass(A, B). next pass(B, A) within 4 s. }
tactic long_ball(A, B) {
  roles A, B. prior 0.1. overlapping.
  ball: pass(A, B).
  where 0.001::ball.end_x - ball.x >= 40.
}
"""
SQUADS = {
    "Reds": ("Zoë Ødegård", "Ann Smith"),
    "Real Blues": ("Bo Smith", "N'Golo Łuk"),
    "Real Greens": ("C. Ng", "Di O'Day"),
}
FIXTURES = [("Reds", "Real Blues"), ("Real Greens", "Reds"), ("Real Blues", "Real Greens")]


def match(home, away, squads=SQUADS):
    """The home side has a one-two and a goal in each half; the visitors have one long ball."""

    def event(team, episode, period, time, action, who, *places, **more):
        people = {"player": who + 7, "player_name": squads[team][who]}
        if action == "pass":
            people |= {"receiver": 8 - who, "receiver_name": squads[team][1 - who]}
        side = {"team": list(squads).index(team) + 7, "team_name": team}
        when = {"episode": episode, "period": period, "time": time}
        where = dict(zip(("x", "y", "end_x", "end_y"), places, strict=False))
        return {"action": action, **side, **people, **when, **where, **more}

    def attack(episode, period):
        return [
            event(home, episode, period, 60, "pass", 0, 60, 30, 70, 40),
            event(home, episode, period, 62, "pass", 1, 70, 40, 85, 30),
            event(home, episode, period, 64, "shot", 0, 90, 32, goal=True),
        ]

    return [*attack(1, 1), event(away, 2, 1, 2800, "pass", 0, 10, 10, 60, 20), *attack(3, 2)]


def write(path, events):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({field: 0 for event in events for field in event}))
        writer.writeheader()
        writer.writerows(events)


def set_up(folder):
    (folder / "own.tac").write_text(TACTICS)
    (folder / "league" / "spring").mkdir(parents=True)
    for name, teams in zip(("a", "b", "spring/c"), FIXTURES, strict=True):
        write(folder / "league" / f"{name}.csv", match(*teams))
