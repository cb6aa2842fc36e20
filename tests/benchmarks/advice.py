"""What following `advise()` earns on events drawn from a knowledge base, beside simpler rules."""

import argparse
import random
import statistics
import time
from collections import Counter
from itertools import groupby

import abduce
from abduce.decide.advice import URGENCY
from abduce.language.decisions import atom_of, decisions
from abduce.terms import args_of, constant, instance, name_of, text, variables

LABELS = ("tactic", "roles", "occurrence", "finishes")


def bearing(options, tactic, roles):
    """The name, declaration and payoff of each option against or about this occurrence."""
    for option in options:
        for target in option.targets:
            if name_of(pattern := atom_of(target)) == tactic:
                pairs = zip(args_of(pattern), roles, strict=False)
                known = {v: constant(str(role)) for v, role in pairs if role is not None}
                if not variables(head := instance(option.head, known)):
                    yield text(head), option, target.amount


class Referee:
    """Knows the true occurrences of one episode, and pays as the knowledge base says."""

    def __init__(self, options, chance):
        self.options, self.chance = options, chance
        self.steps, self.latest, self.met, self.total = Counter(), {}, set(), 0.0

    def see(self, event):
        if "occurrence" in event:
            self.steps[event["occurrence"]] += 1
            self.latest[event["occurrence"]] = event

    def true(self, name):
        """The payoff against each occurrence that the option fits, if it has had no response."""
        return {
            number: payoff
            for number, event in self.latest.items()
            for found, _, payoff in bearing(self.options, event["tactic"], event["roles"])
            if found == name and number not in self.met
        }

    def declared(self, name):
        return next(option for option in self.options if option.name == name.partition("(")[0])

    def act(self, name):
        number, true = self.declared(name).number, self.true(name)
        gains = [
            (payoff - number("otherwise"))
            * (1 - number("urgency", URGENCY)) ** (self.steps[n] - 1)
            * (number("late", 1) if self.latest[n].get("finishes") else 1)
            for n, payoff in true.items()
        ]
        self.total += number("otherwise") + max(gains, default=0)
        self.met.update(true)

    def ask(self, name):
        number = self.declared(name).number
        self.total -= number("cost")
        return bool(self.true(name)) == (self.chance.random() < number("accuracy", 1))


def follow_advice(watcher, referee, _):
    while (best := watcher.advise()[0]).kind != "wait":
        if best.kind == "ask":
            watcher.answer(best.name, referee.ask(best.name))
        else:
            referee.act(best.name)
            watcher.respond(best.name)


def answer_top(least=0.0, in_time=False):
    """Make the best-paying response to the top hypothesis, once."""

    def rule(watcher, referee, answered):
        for top in watcher.hypotheses(1):
            found = [
                (payoff, name)
                for name, option, payoff in bearing(referee.options, top.tactic, top.args)
                if payoff and not (in_time and top.complete and not option.number("late", 1))
            ]
            if found and top.belief >= least and (top.tactic, top.first_event) not in answered:
                answered.add((top.tactic, top.first_event))
                referee.act(max(found)[1])

    return rule


RULES = {
    "advise()": follow_advice,
    "the top hypothesis": answer_top(),
    "the top hypothesis, if above 0.5 and not too late": answer_top(0.5, in_time=True),
}


def earned(kb, rule, episodes, length, seed):
    """The payoff of each episode."""
    options, totals = decisions(kb.library).options, []
    for episode, events in groupby(kb.sample(episodes, length, seed=seed), lambda e: e["episode"]):
        referee = Referee(options, random.Random(f"{seed} {episode}"))
        watcher, answered = kb.recognizer(), set()
        for event in events:
            referee.see(event)
            watcher.observe({field: v for field, v in event.items() if field not in LABELS})
            if "action" in event:
                rule(watcher, referee, answered)
        totals.append(referee.total)
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", nargs="*", default=["home", "soccer"])
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--length", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Library | Rule | Payoff an episode | ms an event |\n| --- | --- | ---: | ---: |")
    for name in options.kb:
        kb = abduce.load(name)
        for title, rule in RULES.items():
            began = time.process_time()
            totals = earned(kb, rule, options.episodes, options.length, options.seed)
            pace = 1000 * (time.process_time() - began) / options.episodes / options.length
            error = statistics.stdev(totals) / len(totals) ** 0.5
            cells = f"{statistics.mean(totals):.2f} ± {error:.2f} | {pace:.1f}"
            print(f"| {name} | {title} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
