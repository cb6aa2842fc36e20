"""From rules to a ground Horn theory."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field

from abduce.errors import Error, Span
from abduce.logic.arithmetic import compute
from abduce.logic.budget import Meter, uncollected
from abduce.logic.rules import HEAD_SUM, Program, Rule, probability
from abduce.logic.theory import FALSE, Assumption, Clause, Theory, closure
from abduce.terms import Atom, Term, Var, instance, rename, text

# In a tolerant theory, a clause that is right only with, or only without, the observations says so.
OBSERVED, UNOBSERVED = "#observed", "#unobserved"


@uncollected()
def ground(
    program: Program,
    meter: Meter,
    facts: Collection[Atom] = (),
    wanted: Collection[Atom] = (),
    any_atom: bool = False,
    tolerant: bool = False,
) -> Theory:
    """The clauses that matter when `facts` hold and `wanted` is asked. Neither becomes a clause."""
    builder = _Builder()
    for rule in program.rules:
        if rule.ground:
            builder.add(rule)
    if not program.ground:
        from abduce.logic.instances import instances

        with_facts = dict.fromkeys(instances(program, facts, [*wanted, *facts], any_atom, meter))
        without = with_facts
        if tolerant and program.negated:
            without = dict.fromkeys(instances(program, (), [*wanted, *facts], any_atom, meter))
        for count, key in enumerate(with_facts | without):
            if not count & 1023:
                meter.check()
            rule = program.rules[key[0]]
            only = () if key in without else (OBSERVED,)
            only = only if key in with_facts else (UNOBSERVED,)
            builder.add(rule, key[1], only if rule.negated else ())
    return builder.finish()


@dataclass(slots=True)
class _Switch:
    """An assumption that has yet to be named, and the clauses that wait on it."""

    head: str
    prior: float | None
    span: Span
    bodies: list[tuple[str, ...]] = field(default_factory=list)
    premises: list[tuple[str, ...]] = field(default_factory=list)  # bodies that are facts
    symbol: str = ""


class _Builder:
    def __init__(self) -> None:
        self._theory = Theory()
        self._symbols: dict[Atom, str] = {}
        self._switches: dict[Hashable, _Switch] = {}
        self._groups: dict[Hashable, list[_Switch]] = defaultdict(list)
        self._gates: dict[tuple[int, tuple[str, ...]], str] = {}

    def add(
        self, rule: Rule, values: tuple[tuple[Var, Term], ...] = (), only: tuple[str, ...] = ()
    ) -> None:
        binding = dict(values)

        def symbol(atom: Atom) -> str:
            atom = instance(atom, binding) if binding else atom
            return self._symbols.get(atom) or self._symbols.setdefault(atom, text(atom))

        head = FALSE if rule.head is None else symbol(rule.head)
        body = [*map(symbol, rule.body), *only]
        for needed, atoms in rule.counts:
            body += [self._at_least(needed, map(symbol, atoms))] if needed > 0 else []
        unique = tuple(dict.fromkeys(body))
        if rule.chance is None:
            self._theory.clauses.append(Clause(head, unique, rule.span))
            return
        key = rule.span, rule.chance.option, values
        if key not in self._switches:
            prior = rule.chance.prior
            if not isinstance(prior, float | None):
                prior = probability(compute(rename(prior, binding), rule.span, True), rule.span)
            self._switches[key] = _Switch(head, prior, rule.span)
            if rule.chance.exclusive:
                shared = tuple(pair for pair in values if pair[0].name != HEAD_SUM)
                self._groups[rule.span, shared].append(self._switches[key])
        self._switches[key].bodies.append(unique)

    def _at_least(self, needed: int, members: Iterable[str]) -> str:
        """A counter, with clauses in proportion to needed × members."""
        inputs = tuple(dict.fromkeys(members))  # As written, neighbours tend to be related.
        if (needed, inputs) in self._gates:
            return self._gates[needed, inputs]

        def reached(count: int, seen: int) -> str:
            return f"#gate_{len(self._gates)}({count} of the first {seen})"

        for seen, member in enumerate(inputs, 1):
            for count in range(max(1, needed - len(inputs) + seen), min(needed, seen) + 1):
                head = reached(count, seen)
                earlier = (reached(count - 1, seen - 1),) if count > 1 else ()
                self._theory.clauses.append(Clause(head, (*earlier, member)))
                if count < seen:
                    self._theory.clauses.append(Clause(head, (reached(count, seen - 1),)))
        return self._gates.setdefault((needed, inputs), reached(needed, len(inputs)))

    def finish(self) -> Theory:
        theory = self._theory
        theory.atoms.update((symbol, atom) for atom, symbol in self._symbols.items())
        conditional = any(switch.bodies != [()] for switch in self._switches.values())
        facts = set(closure(theory.clauses)) if conditional else set()
        by_head = defaultdict(list)
        for switch in self._switches.values():
            if any(map(facts.issuperset, switch.bodies)):
                switch.bodies, switch.premises = [()], sorted(switch.bodies)
            by_head[switch.head].append(switch)
        sources = Counter(head for head, body, _ in theory.clauses if head not in body)
        sources.update(switch.head for switch in self._switches.values())
        grouped = {switch.head for group in self._groups.values() for switch in group}
        for head, switches in by_head.items():
            self._name(switches, shared=head in grouped and sources[head] > 1)
        for group in self._groups.values():
            if (total := sum(switch.prior or 0 for switch in group)) > 1 + 1e-9:
                hint = "at most one of them holds, so together they cannot pass 1"
                raise Error(f"these probabilities add up to {total:g}", group[0].span, hint)
            theory.exclusive.append(tuple(switch.symbol for switch in group))
            # Where an atom has no other source, observing it rules out its rivals too.
            rivals = [s.head if sources[s.head] == 1 else s.symbol for s in group]
            self._at_most_one(rivals, group[0].span)
        return theory

    def _at_most_one(self, rivals: list[str], span: Span) -> None:
        """Each excludes those before it, which one symbol stands for: all pairs would be many."""
        clauses, earlier = self._theory.clauses, rivals[0]
        for position, rival in enumerate(rivals[1:], 2):
            clauses.append(Clause(FALSE, (earlier, rival), span))
            if position < len(rivals):
                either = f"#any({len(self._theory.exclusive)}, up to {rival})"
                clauses += [Clause(either, (earlier,)), Clause(either, (rival,))]
                earlier = either

    def _name(self, switches: list[_Switch], shared: bool) -> None:
        """Name the assumptions for one atom, in a way that the order of rules does not affect."""
        if len(switches) > 1:
            # `abducible a.` adds nothing to another bare assumption of `a`.
            bare = [s for s in switches if s.bodies == [()]]
            kept = [s for s in bare if s.prior is not None] or bare[:1]
            switches = kept + [s for s in switches if s.bodies != [()]]
            switches.sort(
                key=lambda s: (-(s.prior or 0), s.premises, sorted(s.bodies), s.span.text)
            )
        for position, switch in enumerate(switches, 1):
            name = switch.head if len(switches) == 1 else f"{switch.head}#{position}"
            if name == switch.head and switch.bodies == [()] and not shared:
                switch.symbol = name
            else:
                switch.symbol = f"#assume({name})"
                self._theory.clauses += [
                    Clause(switch.head, (switch.symbol, *body), switch.span)
                    for body in switch.bodies
                ]
            self._theory.assumptions[switch.symbol] = Assumption(name, switch.prior, switch.span)
