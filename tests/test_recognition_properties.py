"""The recogniser against `explain`, and its beliefs against a sum over all readings."""

import math
import random
from collections import Counter

import pytest

import abduce
from abduce.recognition import bundles, claims, rivals
from abduce.recognition.rivals import share
from exhaustive import calibration_error, every_match, weight
from theories import subsets

ROLES = "ABC"
NO_PRUNING = [
    (claims, "FLOOR", 0),
    (claims, "FAINT", -99),
    (bundles, "FAINTEST", 0),
    (bundles, "OUTDONE", 0),
    (rivals, "WEAK", -99),
    (rivals, "WIDEST", 999),
]


def random_steps(rng, depth, phases):
    steps = []
    for _ in range(rng.randint(2, 3) if depth == 2 else rng.randint(1, 2)):
        kind = rng.choice(["action"] * 4 + ["optional", "either", "repeat", "phase"] * bool(depth))
        args = ", ".join(rng.sample(ROLES, 2))
        if kind == "either":
            ways = (f"{{ {random_steps(rng, depth - 1, phases)} }}" for _ in range(2))
            steps.append(f"either {' or '.join(ways)}")
        elif kind == "phase" and phases:
            steps.append(f"{rng.choice(phases)}({args}).")
        else:
            prefix = {"optional": "optional ", "repeat": "repeat 1..2 "}.get(kind, "")
            steps.append(f"{prefix}a{rng.randrange(6)}({args}).")
    return " ".join(steps)


def random_library(rng):
    lines = [
        f"action a{n}(P, Q) {{ seen 1. background 0.001. effect 0.{n + 1}::won. }}"
        for n in range(6)
    ]
    lines += [f"phase part(A, B) {{ {random_steps(rng, 0, [])} }}" for _ in range(2)]
    lines.append(f"tactic t(A, B, C) {{ roles A, B, C. {random_steps(rng, 2, ['part'])} }}")
    return "\n".join([*lines, "utility(won, 10)."])


def as_event(action, cast):
    name, *args = action.replace("(", ",").rstrip(")").split(",")
    return {"action": name, "args": [cast.setdefault(arg.strip(), len(cast) + 1) for arg in args]}


def steps_in(assumptions):
    """Which choices are still open depends on the plans that are listed together; steps do not."""
    return tuple(name for name in assumptions if name[0] == "a" and name[1].isdigit())


def test_after_a_noiseless_prefix_the_remaining_plans_are_the_explanations():
    rng = random.Random(1)
    several = 0
    for _ in range(150):
        text = random_library(rng)
        kb = abduce.loads(text)
        plan, cast = rng.choice(kb.evaluate()), {}
        events = [as_event(step.action, cast) for step in plan.steps]
        watcher = kb.recognizer()
        for length, event in enumerate(events, 1):
            watcher.observe(event)
            observed = [f"{e['action']}({e['args'][0]}, {e['args'][1]})" for e in events[:length]]
            wanted = {
                (explanation.plan.args, steps_in(explanation.assumptions))
                for explanation in kb.explain("t(A, B, C)", observed)
                # Nothing goes unseen here, so a plan that needs an earlier step is not in play.
                if all(step.status != "assumed" for step in explanation.plan.steps)
            }
            whole = [
                hypothesis
                for hypothesis in watcher.hypotheses()
                if sum(step.status == "observed" for step in hypothesis.steps) == length
            ]
            got = {(h.args, steps_in(plan)) for h in whole for plan in h.remaining}
            complete = all(h.remaining.complete for h in whole)
            assert got, f"{text}\n% {observed}"
            assert got == wanted if complete else got <= wanted, f"{text}\n% {observed}"
            several += complete and len(got) > 1
    assert several >= 100


def test_beliefs_are_shares_of_all_readings():
    rng = random.Random(2)
    for _ in range(200):
        matches = [
            (tuple(sorted(rng.sample(range(7), rng.randint(1, 3)))), rng.uniform(-3, 6))
            for _ in range(rng.randint(1, 9))
        ]
        weights = {}
        for reading in subsets(range(len(matches))):
            taken = [place for n in reading for place in matches[n][0]]
            if len(taken) == len(set(taken)):
                weights[reading] = math.exp(sum(matches[n][1] for n in reading))
        total = sum(weights.values())
        wanted = [sum(w for r, w in weights.items() if n in r) / total for n in range(len(matches))]
        beliefs, exact, log_total = share(matches)
        assert exact
        assert log_total == pytest.approx(math.log(total))
        assert beliefs == pytest.approx(wanted)


def test_renaming_players_changes_nothing():
    rng = random.Random(3)
    for _ in range(30):
        kb = abduce.loads(random_library(rng).replace("seen 1", "seen 0.8"))
        events = [(f"a{rng.randrange(6)}", rng.sample(range(4), 2)) for _ in range(6)]
        results = []
        for names in (["7", "9", "10", "11"], ["Zoë", "a b", "won", "0.5"]):
            watcher = kb.recognizer()
            for action, args in events:
                watcher.observe({"action": action, "args": [names[n] for n in args]})
            results.append(
                [
                    ([a and names.index(a) for a in h.args], round(h.belief, 9), round(h.eu, 9))
                    for h in watcher.hypotheses()
                ]
            )
        assert results[0] == results[1]


@pytest.mark.parametrize(("pruning", "tolerance"), [(False, 1e-6), (True, 0.02)])
def test_beliefs_are_those_of_an_exhaustive_matcher(pruning, tolerance, monkeypatch):
    for module, name, value in () if pruning else NO_PRUNING:
        monkeypatch.setattr(module, name, value)
    rng = random.Random(4)
    compared = 0
    for _ in range(120):

        def plan():
            return [
                (f"a{rng.randrange(3)}", rng.choices(ROLES, k=2)) for _ in range(rng.randint(1, 4))
            ]

        tactics = {f"t{n}": (rng.choice([0.02, 0.2]), [plan(), plan()][: n + 1]) for n in range(2)}
        lines = [f"action a{n}(P, Q) {{ seen 0.7. background 0.2. }}" for n in range(3)]
        for name, (prior, plans) in tactics.items():
            bodies = (" ".join(f"{a}({', '.join(args)})." for a, args in steps) for steps in plans)
            lines += [f"tactic {name}(A, B) {{ prior {prior}. {body} }}" for body in bodies]
        events = [
            (f"a{rng.randrange(3)}", rng.choices(["1", "2", "1", "2", None], k=2)) for _ in range(5)
        ]
        watcher = abduce.loads("\n".join(lines)).recognizer()
        for action, args in events:
            watcher.observe({"action": action, "args": args})
        found, everything = list(every_match(tactics, events, 0.7, 0.2)), frozenset(range(5))
        whole = weight(found, everything)
        wanted = Counter()
        for story, taken, odds in found:
            belief = odds * weight(found, everything - taken) / whole
            wanted.update({(story, event): belief for event in taken})
        got = watcher.hypotheses()
        # A second occurrence of one story has only the belief that the first has left over.
        for h in {(h.tactic, *h.args): h for h in reversed(got)}.values():
            shares = [wanted[(h.tactic, *h.args), event] for event in range(5)]
            assert min(abs(h.belief - share) for share in shares) < tolerance, (lines, events)
        for (story, _), belief in wanted.items():
            assert belief < 0.05 or story in [(h.tactic, *h.args) for h in got]
        compared += len(got)
    assert compared > 500


@pytest.mark.parametrize("rank", ["belief", "eu", "stake"])
def test_the_top_few_are_the_start_of_the_whole_ranking(rank):
    rng = random.Random(5)
    for _ in range(8):
        text = random_library(rng).replace("seen 1", "seen 0.8").replace("0.001", "0.1")
        text += f" tactic u(A, B, C) {{ {random_steps(rng, 1, ['part'])} }}"
        kb = abduce.loads(text)
        watcher = kb.recognizer()
        for record in kb.sample(1, 10, seed=1):
            watcher.observe(record)
            values = [
                [round(getattr(h, rank), 8) for h in watcher.hypotheses(top, rank)][:size]
                for size in (1, 3)
                for top in (size, None)
            ]
            assert (values[0], values[2]) == (values[1], values[3])


def test_beliefs_are_calibrated_on_sampled_events():
    kb = abduce.loads("""
        action a(P, Q). action b(P). action c(P) { succeeds 0.7. }. action d(P) { seen 0.6. }
        tactic t(A, B) { roles A, B. a(A, B). optional d(A). repeat 1..3 b(B). c(B). }
        tactic u(A, B) { a(A, B). any_order { b(A). d(B). } failed c(A). }
        tactic v(A) { b(A). without d(A). next c(A). }
    """)
    assert calibration_error(kb, 150, 12, least=0.05) <= 0.05
