"""Made-up knowledge bases and events. Each knowledge base has the goal `goal`."""

from itertools import product


def grid(rng, side):
    """Which links connect opposite corners of a grid that can be crossed in every direction?"""
    cells = list(product(range(side), repeat=2))
    near = [(a, b) for a, b in product(cells, cells) if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]
    lines = [f"{rng.uniform(0.5, 0.99):.3f}::up(c{a}_{b}, c{c}_{d})." for (a, b), (c, d) in near]
    lines += ["reach(c0_0).", "reach(Y) :- reach(X), up(X, Y)."]
    return "\n".join([*lines, f"goal :- reach(c{side - 1}_{side - 1})."])


def gates(rng, depth):
    """Alternating and-gates and or-gates, in which one event in four is shared.

    Each gate is how many of its inputs must hold, and the inputs. Each event is its probability.
    """
    found, events = {}, {}

    def gate(name, level):
        if level == depth:
            if events and rng.random() < 0.25:
                return rng.choice(list(events))
            events[name] = round(rng.uniform(0.001, 0.1), 4)
            return name
        inputs = [gate(f"{name}_{n}", level + 1) for n in range(2 if level % 2 else 3)]
        inputs = list(dict.fromkeys(inputs))
        found[name] = len(inputs) if level % 2 else 1, inputs
        return name

    gate("goal", 0)
    return found, events


def rules(gates, events):
    lines = [f"{prior}::{name}." for name, prior in events.items()]
    for name, (needed, inputs) in gates.items():
        if needed == len(inputs):
            lines.append(f"{name} :- {', '.join(inputs)}.")
        elif needed == 1:
            lines += [f"{name} :- {one}." for one in inputs]
        else:
            lines.append(f"{name} :- {needed} {{ {'; '.join(inputs)} }}.")
    return "\n".join(lines)


def fault_tree(rng, depth):
    return rules(*gates(rng, depth))


def plant(rng, stages):
    """Each stage needs some of its four trains, which lean on supports that nearby stages share."""
    found, events = {}, {}

    def faults(name, count):
        fresh = {f"{name}_f{n}": round(rng.uniform(0.001, 0.03), 4) for n in range(count)}
        events.update(fresh)
        return list(fresh)

    def support(number):
        name = f"support{number}"
        if name not in found:
            found[name] = 1, faults(name, 2)
        return name

    for stage in range(stages):
        trains = [f"train{stage}_{n}" for n in range(4)]
        for train in trains:
            shared = map(support, rng.sample(range(2 * stage, 2 * stage + 10), 2))
            found[train] = 1, [*faults(train, 3), *shared]
        found[f"stage{stage}"] = 3, trains
    found["goal"] = 2, [f"stage{stage}" for stage in range(stages)]
    return found, events


def diagnosis(rng, symptoms):
    """Every symptom must be explained. Each has four possible causes, and some causes clash."""
    causes = [f"c{n}" for n in range(2 * symptoms)]
    lines = [f"{rng.uniform(0.01, 0.3):.3f}::{cause}." for cause in causes]
    lines += [f"s{n} :- {cause}." for n in range(symptoms) for cause in rng.sample(causes, 4)]
    lines += [f":- {', '.join(rng.sample(causes, 2))}." for _ in range(symptoms // 4)]
    return "\n".join([*lines, f"goal :- {', '.join(f's{n}' for n in range(symptoms))}."])


def library(rng, width, prefix=""):
    """Three layers of tasks, each with three ways of two parts, over steps of which some clash."""
    below = steps = [f"{prefix}step{n}" for n in range(4 * width)]
    lines = [f"{rng.uniform(0.1, 0.9):.3f}::{step}." for step in steps]
    lines += [f":- {', '.join(rng.sample(steps, 2))}." for _ in range(width // 2)]
    for layer in range(3):
        tasks = [f"{prefix}task{layer}_{n}" for n in range(width)]
        lines += [f"{task} :- {', '.join(rng.sample(below, 2))}." for task in tasks * 3]
        below = tasks
    return "\n".join([*lines, *(f"{prefix}goal :- {task}." for task in below[:6])])


def vote(rng, sensors):
    """A third of the sensors have failed."""
    names = [f"f{n}" for n in range(sensors)]
    lines = [f"{rng.uniform(0.01, 0.3):.3f}::{name}." for name in names]
    return "\n".join([*lines, f"goal :- {sensors // 3} {{ {'; '.join(names)} }}."])


def chain(rng, length):
    """One explanation, at the end of a long chain of rules."""
    links = (f"{rng.uniform(0.9, 1):.3f}::a{n}. p{n + 1} :- p{n}, a{n}." for n in range(length))
    return "\n".join(["p0.", *links, f"goal :- p{length}."])


def passes(rng, count):
    """Two teams pass at random, and lose the ball after every sixth pass on average."""
    time, episode, player, x, y = 0.0, 0, 1, 50.0, 34.0
    for _ in range(count):
        episode += rng.random() < 1 / 6
        time += rng.uniform(0.8, 5)
        receiver = rng.choice([n for n in range(1, 12) if n != player])
        end_x = min(105, max(0, x + rng.gauss(1, 14)))
        end_y = min(68, max(0, y + rng.gauss(0, 18)))
        place = {"x": x, "y": y, "end_x": end_x, "end_y": end_y}
        when = {"time": time, "episode": episode, "team": episode % 2}
        yield {"action": "pass", "args": [player, receiver], "kind": "open", **when, **place}
        player, x, y = receiver, end_x, end_y
