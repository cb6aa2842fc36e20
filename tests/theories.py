"""Small made-up theories, and their explanations and probabilities by brute force."""

import math
from dataclasses import dataclass, field
from itertools import chain, combinations, product


def subsets(items):
    return map(
        frozenset, chain.from_iterable(combinations(items, n) for n in range(len(items) + 1))
    )


@dataclass
class Theory:
    atoms: list
    priors: dict
    rules: list  # head, how many of the body must hold, body, negated inputs
    nogoods: list
    rivals: list = field(default_factory=list)  # priors of which at most one holds
    blocks: list = field(default_factory=list)  # asp text, and the same test in Python

    def statements(self):
        lines = [f"{p}::{a}." for a, p in self.priors.items() if a not in self.rivals]
        if self.rivals:
            lines.append("; ".join(f"{self.priors[a]}::{a}" for a in self.rivals) + ".")
        for head, needed, body, negated in self.rules:
            parts = body if needed == len(body) else [f"{needed} {{ {'; '.join(body)} }}"]
            parts = [*parts, *(f"not {atom}" for atom in negated)]
            lines.append(f"{head} :- {', '.join(parts)}." if parts else f"{head}.")
        lines += [f":- {', '.join(nogood)}." for nogood in self.nogoods]
        lines += [f"asp {{ {text} }}" for text, _ in self.blocks]
        return [*lines, *(f"{atom} :- {atom}." for atom in self.atoms)]

    def text(self):
        return "\n".join(self.statements())

    def closure(self, atoms):
        known = set(atoms)
        while new := {
            head
            for head, needed, body, negated in self.rules
            if head not in known and len(known.intersection(body)) >= needed
            if known.isdisjoint(negated)
        }:
            known |= new
        return known

    def allows(self, known):
        return (
            not any(known.issuperset(nogood) for nogood in self.nogoods)
            and len(known.intersection(self.rivals)) < 2
            and all(test(known) for _, test in self.blocks)
        )

    def explanations(self, goal, true, false, tolerant=False, any_atom=False):
        """None if the theory contradicts itself or the observations."""
        inputs = {atom for rule in self.rules for atom in rule[3]}
        pool = sorted({*self.atoms, *self.priors} - {*goal} - inputs if any_atom else self.priors)
        held, forbidden = ((), ()) if tolerant else (true, false)
        worlds = [
            world
            for world in subsets(pool)
            if self.allows(known := self.closure({*world, *held})) and known.isdisjoint(forbidden)
        ]
        found = []
        for chosen in subsets(pool):
            if (
                not any(smaller <= chosen for smaller in found)
                and self.closure({*chosen, *true}).issuperset(goal)
                and any(chosen <= world for world in worlds)
            ):
                found.append(chosen)
        return found if worlds else None

    def worlds(self, true=(), false=()):
        """What is assumed, what holds, and the weight, where evidence and constraints hold."""
        free = [[((), 1 - p), ((a,), p)] for a, p in self.priors.items() if a not in self.rivals]
        none = 1 - sum(self.priors[a] for a in self.rivals)
        for parts in product([((), none), *(((a,), self.priors[a]) for a in self.rivals)], *free):
            assumed = {atom for atoms, _ in parts for atom in atoms}
            known = self.closure(assumed)
            if self.allows(known) and known.issuperset(true) and known.isdisjoint(false):
                yield assumed, known, math.prod(p for _, p in parts)


def random_block(rng, atoms):
    a, b, c = rng.sample(atoms, 3)
    return rng.choice(
        [
            (f":- 2 {{ {a}; {b}; {c} }}.", lambda known: len(known & {a, b, c}) < 2),
            (f":- {a}, not {b}.", lambda known: a not in known or b in known),
            (f":- not {a}, not {b}.", lambda known: a in known or b in known),
            (
                f"1 {{ side_{a}(1..2) }} 1. :- side_{a}(1), {b}. :- side_{a}(2), {c}.",
                lambda known: not {b, c} <= known,
            ),
        ]
    )


def random_theory(rng, blocks=False, negation=False):
    derived = [f"d{n}" for n in range(rng.randint(2, 4))]
    leaves = [f"a{n}" for n in range(rng.randint(2, 5))]
    atoms = derived + leaves
    rules = []
    for _ in range(rng.randint(3, 11)):
        body = rng.sample(atoms, rng.choice([0, *[1] * 8, *[2] * 10, *[3] * 5]))
        needed = 2 if len(body) == 3 and rng.random() < 0.4 else len(body)
        negated = ["flag"] if negation and rng.random() < 0.25 else []
        rules.append((rng.choice(derived), needed, body, negated))
    assumable = leaves + rng.sample(derived, rng.choice([0, 0, 1]))
    theory = Theory(
        atoms + ["flag"] * any(rule[3] for rule in rules),
        {atom: rng.choice([0.1, 0.2, 0.25, 0.3, 0.45]) for atom in assumable},
        rules,
        [rng.sample(atoms, 2) for _ in range(rng.choice([0, 1, 1, 2]))],
        leaves[:2] if rng.random() < 0.3 else [],
    )
    if blocks:
        chosen = [random_block(rng, atoms) for _ in range(rng.randint(1, 2))]
        theory.blocks = list({text[:12]: (text, test) for text, test in chosen}.values())
    return theory


def random_query(rng, theory):
    goal = rng.sample([atom for atom in theory.atoms if atom[0] == "d"], rng.choice([1, 1, 2]))
    seen = rng.sample(theory.atoms, rng.choice([0, 1, 1, 2, 3]))
    true = [atom for atom in seen if atom == "flag" or rng.random() < 0.5]
    return goal, true, [atom for atom in seen if atom not in true]


def literals(true, false):
    return [*true, *(f"not {atom}" for atom in false)]


def random_circuit(rng, events=(12, 30), gates=(6, 14)):
    """Too large for brute force: trees of gates, with some sharing, cycles and constraints."""
    leaves = [f"e{n}" for n in range(rng.randint(*events))]
    inner = [f"g{n}" for n in range(rng.randint(*gates))]
    lines = [f"{rng.choice([0.1, 0.1, 0.3])}::{leaf}." for leaf in leaves]
    for n, gate in enumerate(inner):
        below = [*inner[n + 1 :], *leaves, *inner[n + 1 : n + 4] * 3, rng.choice(inner)]
        for _ in range(rng.randint(1, 3)):
            lines.append(f"{gate} :- {', '.join(rng.sample(below, rng.randint(1, 3)))}.")
    lines += [f":- {', '.join(rng.sample(leaves, 2))}." for _ in range(rng.randint(0, 2))]
    return "\n".join(lines), [*leaves, *inner]
