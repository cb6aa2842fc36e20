"""A domain as .tac text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from abduce.files import DATA
from abduce.language.hddl.conditions import joins
from abduce.language.hddl.domain import Action, Domain
from abduce.language.hddl.methods import Method
from abduce.language.hddl.networks import Network
from abduce.terms import Atom, Struct, Term, Var, args_of, name_of, number, text, variables

WIDTH = 100
_KEYWORDS = frozenset(re.findall(r'"(\w+)"', (DATA / "grammar" / "tac.lark").read_text("utf-8")))


def write(domain: Domain, ways: dict[str, list[Method]], goals: Container[str]) -> str:
    problem = f" and the problem {domain.problem.word}" if domain.problem else ""
    paragraphs = [f"% Imported from the HDDL domain {domain.name.word}{problem}."]

    def section(title: str, statements: Iterable[str], gap: str = "\n") -> None:
        if body := gap.join(statements):
            paragraphs.append(f"% {title}\n\n{body}")

    section("Types", _types(domain))
    section("Actions", map(_action, domain.actions.values()))
    costly = [action for action in domain.actions.values() if action.cost]
    section("Costs", (f"utility({_any(a.head)}, {number(-a.cost)})." for a in costly))
    for kind, wanted in ("tactic", True), ("phase", False):
        methods = [method for task in ways if (task in goals) == wanted for method in ways[task]]
        definitions = (_method(kind, method) for method in methods)
        section(f"{kind.title()}s", definitions, "\n\n")
    states = [
        Struct(name, ("none",) * len(types)) if types else name
        for name, types, _ in domain.vocabulary.predicates.declared.values()
    ]
    if domain.facts is None:
        title = "There is no initial state, so any of these may be assumed"
        section(title, (f"abducible {_any(state)}." for state in states))
    else:
        section("The initial state", (f"{_text(fact)}." for fact in domain.facts))
        listed = set(map(name_of, domain.facts))
        empty = (f"{_text(state)} :- false." for state in states if name_of(state) not in listed)
        section("At the start these hold of nothing", empty)
    return "\n\n".join(paragraphs) + "\n"


def _text(atom: Atom) -> str:
    """For the start of a statement, where a keyword is only a name in quotes."""
    name, written = name_of(atom), text(atom)
    bare = name in _KEYWORDS and written.startswith(name)
    return f"'{name}'{written.removeprefix(name)}" if bare else written


def _any(atom: Atom) -> str:
    blanks = (Var("_"),) * len(args_of(atom))
    return text(Struct(name_of(atom), blanks) if blanks else atom)


def _filled(start: str, items: Sequence[str]) -> str:
    """A list that goes on in further lines once one is full."""
    lines = [start]
    for position, item in enumerate(items):
        piece = item + ("," if position + 1 < len(items) else ".")
        if position and len(lines[-1]) + len(piece) + 3 > WIDTH:
            lines.append(f"  {piece}")
        else:
            lines[-1] += f" {piece}"
    return "\n".join(lines)


def _types(domain: Domain) -> Iterator[str]:
    for name, parents, members, _ in domain.types:
        start = f"type {text(name)}{' is ' * bool(parents)}{', '.join(map(text, parents))}"
        if members:
            yield _filled(f"{start} =", [text(member) for member in members])
        elif cut := [p for p in domain.vocabulary.parents.get(name, ()) if p not in parents]:
            yield f"{start}.  % is {', '.join(map(text, cut))}, but the problem has none"
        else:
            yield f"{start}."


def _annotated(atom: Atom, pending: dict[Var, str | None]) -> str:
    """The atom, with the type of each variable that has not shown it yet."""
    args: list[Term] = []
    for arg in args_of(atom):
        kind = pending.pop(arg, None) if isinstance(arg, Var) else None
        args.append(Var(f"{text(arg)}: {text(kind)}") if kind else arg)
    return _text(Struct(name_of(atom), tuple(args)) if args else atom)


def _block(start: str, lines: Sequence[str]) -> list[str]:
    inside = [f"  {line}" for statement in lines for line in statement.split("\n")]
    return [f"{start} {{", *inside, "}"] if lines else [f"{start} {{}}"]


def _action(action: Action) -> str:
    start = f"action {_annotated(action.head, dict(action.types))}"
    lines = [f"effect {text(state)}." for state in action.effects]
    if action.cost:  # Only a state has a utility.
        lines.append(f"effect {text(action.head)}.")
    if action.requires:
        lines.insert(0, _filled("requires", [text(state) for state in action.requires]))
    return "\n".join(_block(start, lines)) if lines else f"{start}."


def _method(kind: str, method: Method) -> str:
    pending = dict(method.types)
    start = f"{kind} {_annotated(method.head, pending)}"
    calls = [subtask.call for subtask in method.network.subtasks]
    steps = [f"{_annotated(call, pending)}." for call in calls]
    if method.network.after is not None:
        steps = _block("any_order", _partial_order(method.network, steps))
    elif kind == "tactic" and not steps:
        steps = ["{}"]  # A tactic must have a step.
    # Comparisons of the steps' own arguments stand apart, as they need no state to be known.
    given = set(variables(method.head, *calls))
    wheres: dict[bool, list[str]] = defaultdict(list)
    for formula in method.conditions:
        plain = joins(formula, "=", "!=") and given.issuperset(variables(formula))
        wheres[plain].append(text(formula, 2))
    lines = [*(_filled("where", formulas) for formulas in wheres.values()), *steps]
    return "\n".join([f"% {method.name.word}", *_block(start, lines)])


def _partial_order(network: Network, steps: Sequence[str]) -> list[str]:
    after = network.after or []
    ordered = {n for second, firsts in enumerate(after) if firsts for n in (second, *firsts)}
    labels = {n: _text(str(network.subtasks[n].label)) for n in ordered}
    followers: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for n in (n for n, firsts in enumerate(after) if firsts):
        followers[tuple(after[n])].append(labels[n])
    return [
        *(f"{labels[n]}: {step}" if n in labels else step for n, step in enumerate(steps)),
        *(
            f"{', '.join(labels[n] for n in firsts)} before {', '.join(seconds)}."
            for firsts, seconds in followers.items()
        ),
    ]
