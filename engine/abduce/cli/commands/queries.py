"""The commands that ask a knowledge base a question."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from abduce.cli.options import Commands, add_budget, add_json, add_observed, add_repeated, add_top
from abduce.cli.output import ANSWERED, NO_ANSWER, complain, emit, figure, say, status, table
from abduce.errors import CutShort, Error, plural
from abduce.knowledge_base import BACKENDS, KnowledgeBase, load
from abduce.language.parser import parse_literal
from abduce.logic.budget import Budget
from abduce.logic.explanations import Explanation
from abduce.logic.proofs import Proof
from abduce.logic.reasoner import RANKS

RAISE = "; raise --seconds, --size or --depth"
_DEEPEST_INDENT = 20
_PATIENCE = 3.0  # seconds


def declare(commands: Commands) -> None:
    sub = commands.add(explain, 'soccer "one_two(A, B)" --observed "pass(7, 9)"')
    sub.add_argument("goal", nargs="+", metavar="GOAL", help="atoms to explain, or one tactic")
    add_observed(sub)
    amount = sub.add_mutually_exclusive_group()
    add_top(amount.add_argument)
    amount.add_argument("--all", action="store_true", help="list every explanation")
    amount.add_argument("--count", action="store_true", help="only count them")
    sub.add_argument("--why", action="store_true", help="show each one's proof")
    sub.add_argument("--posterior", action="store_true", help="show each one's posterior")
    sub.add_argument("--rank", choices=list(RANKS), help="what to order them by")
    sub.add_argument("--backend", choices=BACKENDS, default=BACKENDS[0], help="what finds them")
    _modes(sub)
    add_json(add_budget(sub))

    sub = commands.add(probability, 'examples/garden.tac wet --observed "not cloudy"')
    meaning = "atoms that must all hold; with none, the knowledge base's `query` statements"
    sub.add_argument("goal", nargs="*", metavar="GOAL", help=meaning)
    add_observed(sub)
    add_json(add_budget(sub))

    sub = commands.add(evaluate, "examples/wing.tac --done carry")
    add_repeated(sub, "--done", "ACTION", "an action that has happened, in order")
    add_repeated(sub, "--doing", "ACTION", "an action that is under way")
    add_repeated(sub, "--observed", "STATE", "a state that holds, or with `not` one that does not")
    add_json(add_budget(sub))

    sub = commands.add(show, "examples/garden.tac --primes")
    sub.add_argument("goal", nargs="*", metavar="GOAL", help="with --asp, the atoms to explain")
    form = sub.add_mutually_exclusive_group()
    form.add_argument("--clauses", action="store_true", help="the Horn clauses (the default)")
    form.add_argument("--primes", action="store_true", help="a prime implicate for each clause")
    form.add_argument("--asp", action="store_true", help="the program that --backend asp runs")
    add_observed(sub)
    _modes(sub)
    add_budget(sub)


def _modes(sub: ArgumentParser) -> None:
    sub.add_argument("--any-atom", action="store_true", help="let every atom be assumed")
    sub.add_argument("--tolerant", action="store_true", help="allow for false observations")


def budget_of(options: Namespace) -> Budget:
    return Budget(options.seconds, options.size, options.depth)


def _settings(options: Namespace) -> dict[str, Any]:
    return {
        "any_atom": options.any_atom,
        "tolerant": options.tolerant,
        "budget": budget_of(options),
    }


def explain(options: Namespace) -> int:
    """List the minimal explanations of a goal, best first."""
    kb, settings = load(options.kb), {**_settings(options), "backend": options.backend}
    if options.count:
        count = kb.count(options.goal, options.observed, **settings)
        emit({"count": count}) if options.json else say(str(count))
        return ANSWERED if count else NO_ANSWER

    top = None if options.all else options.top
    found = kb.explain(
        options.goal, options.observed, top=top and top + 1, rank=options.rank, **settings
    )
    shown = found[:top]
    denied = any(not parse_literal(atom, "observed").holds for atom in options.observed)
    denied &= not any(hasattr(explanation, "plan") for explanation in shown)
    numbers, complete = ["probability", "eu"], found.complete
    asked = options.posterior or options.rank == "posterior"
    if asked or (denied and not options.rank and _weighs_quickly(kb, options)):
        numbers.insert(1, "posterior")
    try:
        rows = [_described(explanation, numbers, options.why) for explanation in shown]
    except CutShort as error:  # Only a posterior is worked out this late.
        complain(f"no posteriors: {error.message}")
        numbers, complete = ["probability", "eu"], False
        rows = [_described(explanation, numbers, options.why) for explanation in shown]
    if options.json:
        emit({"explanations": rows, "complete": complete})
    elif shown:
        more = len(found) > len(shown)
        title = f"The best {len(shown)} explanations" if more else plural(len(shown), "explanation")
        title = title.replace("best 1 explanations", "best explanation")
        say(f"{title} of {', '.join(options.goal)}" + " (--all lists the rest)" * more, "")
        say(*_listed(shown, rows, numbers, options.why))
    elif found.complete:
        say(f"Nothing explains {', '.join(options.goal)}.")
    return status(shown, complete, RAISE)


def _weighs_quickly(kb: KnowledgeBase, options: Namespace) -> bool:
    """The order needs no diagram of the goal, so numbers not asked for must not hold it up."""
    budget = Budget(min(options.seconds, _PATIENCE), options.size)
    try:
        kb.posteriors(options.goal, options.observed, budget=budget)
    except CutShort:
        complain("in order of posterior, but the numbers take longer: --posterior waits for them")
        return False
    except Error:
        pass
    return True


def _described(explanation: Explanation, numbers: list[str], why: bool) -> dict[str, Any]:
    row = {name: getattr(explanation, name) for name in ("assumptions", *numbers)}
    if plan := getattr(explanation, "plan", None):
        row |= {name: getattr(explanation, name) for name in ("conditions", "unused")}
        row["plan"] = asdict(plan)
    if why:
        row["proof"] = [
            {
                "depth": depth,
                **{
                    name: getattr(step, name) for name in ("atom", "status", "rule", "file", "line")
                },
            }
            for depth, step, _ in _walk(explanation.proof)
        ]
    return row


def _listed(
    shown: Sequence[Explanation], rows: list[dict[str, Any]], numbers: list[str], why: bool
) -> Iterator[str]:
    planned = "plan" in rows[0]
    numbers = [name for name in numbers if name != "eu" or any(row["eu"] for row in rows)]
    cells = [
        [
            str(n),
            *(figure(row[name]) for name in numbers),
            *([row["plan"]["head"]] if planned else []),
            ", ".join(row["assumptions"]) or "(nothing: it follows already)",
        ]
        for n, row in enumerate(rows, 1)
    ]
    header = ["#>", *(f"{name}>" for name in numbers), *["tactic"] * planned, "assumptions"]
    lines = table(header, cells)
    yield next(lines)
    for explanation, row, line in zip(shown, rows, lines, strict=True):
        yield line
        yield from (f"     {condition}" for condition in row.get("conditions", ()))
        if row.get("unused"):
            yield f"     does not account for {', '.join(row['unused'])}"
        if why:
            yield from ("", *_proof(explanation.proof), "")


def _walk(proofs: Sequence[Proof]) -> Iterator[tuple[int, Proof, bool]]:
    """Depth, step, and whether it has been shown before, in which case its premises are not."""
    met: set[Proof] = set()
    stack = [(0, proof) for proof in reversed(proofs)]
    while stack:
        depth, proof = stack.pop()
        yield depth, proof, (again := proof in met)
        met.add(proof)
        stack += [] if again else [(depth + 1, premise) for premise in reversed(proof.premises)]


def _proof(proofs: Sequence[Proof]) -> Iterator[str]:
    rows = []
    for depth, step, again in _walk(proofs):
        rule = step.rule or ""
        if rule.startswith(("tactic ", "phase ")) or len(rule) > 100:
            rule = rule[:100].partition("{")[0] + ("{ ... }" if "{" in rule[:100] else " ...")
        place = f"{step.file}:{step.line}" if step.file else ""
        source = ["as above", "", ""] if again and step.premises else [step.status, place, rule]
        rows.append(["  " * min(depth, _DEEPEST_INDENT) + step.atom, *source])
    lines = table([""] * 4, rows, "     ")
    next(lines)
    return lines


def probability(options: Namespace) -> int:
    """Give the exact probability of a goal, given what is observed."""
    kb, budget = load(options.kb), budget_of(options)
    if options.goal:
        chance = kb.probability(options.goal, options.observed, budget=budget)
        emit({"probability": chance}) if options.json else say(f"{chance:.10g}")
    elif chances := kb.probabilities(options.observed, budget=budget):
        rows = [[atom, f"{chance:.10g}"] for atom, chance in chances.items()]
        lines = table(["query", "probability"], rows)
        emit({"probabilities": chances}) if options.json else say(*lines)
    else:
        raise Error("there is no goal", hint="name one, or write `query(atom).` in the file")
    return ANSWERED


def evaluate(options: Namespace) -> int:
    """Rank every plan by its expected utility."""
    kb = load(options.kb)
    plans = kb.evaluate(options.done, options.doing, options.observed, budget=budget_of(options))
    if options.json:
        emit({"plans": [asdict(plan) for plan in plans], "complete": plans.complete})
    elif not plans:
        say("No plan is possible." if kb.tactics else "This knowledge base has no tactics.")
    for n, plan in enumerate(() if options.json else plans):
        header = ["step", "status", "probability>", "eu>", "requires", "outcomes"]
        rows = [
            [
                s.action,
                s.status,
                figure(s.probability),
                figure(s.eu),
                _chances(s.requires),
                _chances(s.outcomes),
            ]
            for s in plan.steps
        ]
        title = f"{plan.head}  EU {figure(plan.eu)}"
        say(*[""] * bool(n), title, *table(header, rows, "  "))
        say(f"  outcomes of the plan: {_chances(plan.outcomes) or 'none with a utility'}")
    return status(plans, plans.complete, RAISE)


def _chances(chances: Mapping[str, float]) -> str:
    return ", ".join(f"{atom} {figure(chance)}" for atom, chance in chances.items())


def show(options: Namespace) -> int:
    """Print what a knowledge base is translated to."""
    kb = load(options.kb)
    if options.asp:
        text = kb.asp(options.goal, options.observed, **_settings(options))
    elif options.goal or options.observed or options.any_atom or options.tolerant:
        raise Error("a goal and its options go with --asp only")
    else:
        text = kb.clauses(primes=options.primes, budget=budget_of(options))
    say(text.removesuffix("\n"))
    return ANSWERED
