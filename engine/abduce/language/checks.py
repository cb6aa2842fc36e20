"""What must hold across the statements of a knowledge base."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from abduce.errors import Error, Span, plural, suggest
from abduce.language.decisions import check_decisions
from abduce.language.syntax import (
    Action,
    Definition,
    Either,
    Group,
    Library,
    Repeat,
    Step,
    Without,
    parts,
)
from abduce.language.types import check_types
from abduce.logic.rules import Program, Utility
from abduce.terms import (
    Atom,
    Signature,
    Struct,
    Var,
    args_of,
    matches,
    name_of,
    signature,
    subterms,
    text,
    variables,
)

_PROLOG = """
    abolish/1 append/3 arg/3 assert/1 asserta/1 assertz/1 atom/1 atom_chars/2 atom_codes/2
    atom_concat/3 atom_length/2 atom_number/2 atomic/1 bagof/3 call/1 call/2 call/3 call/4 call/5
    call/6 call/7 call/8 callable/1 catch/3 clause/2 clause/3 compare/3 compound/1 consult/1
    copy_term/2 cut/1 cut/2 debugprint/1 dynamic/1 error/1 findall/3 all/3 float/1 forall/2 format/1
    format/2 functor/3 ground/1 halt/0 integer/1 is_list/1 length/2 member/2 msort/2 nl/0 nonvar/1
    nth0/3 nth1/3 number/1 once/1 plus/3 print/1 retract/1 retractall/1 reverse/2 select/3 setof/3
    sort/2 subquery/2 subquery/3 succ/2 throw/1 use_module/1 use_module/2 var/1 write/1 writeln/1
    writenl/1 unknown/1 set_state/1 reset_state/0 check_state/1 print_state/0 dif/2 aggregate_all/3
    memberchk/2 maplist/2 maplist/3 maplist/4 foldl/4 include/3 exclude/3 ignore/1 last/2 sum_list/2
    max_list/2 min_list/2 numlist/3 atom_string/2 string_concat/3 sub_atom/5 sort/4 nb_getval/2
"""
BUILT_INS = {(name, int(arity)) for name, _, arity in (w.partition("/") for w in _PROLOG.split())}


def mistakes(library: Library) -> Iterator[Error]:
    """The stages rest on each other, so the first that finds something is the last."""
    found = False
    for error in _in_statements(library):
        found = True
        yield error
    if not found:
        yield from _check_recursion(library)
        yield from _raised(check_types, library)
        yield from _raised(check_decisions, library)


def _raised(check: Callable[..., None], *args: object) -> Iterator[Error]:
    try:
        check(*args)
    except Error as error:
        yield error


def _in_statements(library: Library) -> Iterator[Error]:
    yield from _check_names(library)
    yield from _check_negation(library)
    yield from _check_utilities(library.program)
    yield from _check_states(library)
    for action in library.actions.values():
        yield from _check_action(action)
    yield from _check_backgrounds(list(library.actions.values()))
    for definitions in library.definitions.values():
        for definition in definitions:
            yield from _check_definition(definition, definitions[0], library)


def _check_names(library: Library) -> Iterator[Error]:
    program = library.program
    for asp in program.asp:
        for name, _ in sorted(asp.derives & program.predicates):
            hint = "derive it with an ordinary rule, or use another name inside the block"
            yield Error(f"an `asp` block cannot derive `{name}`", asp.span.at(name), hint)

    barred: dict[Signature, tuple[str, str]] = {}
    if called := BUILT_INS & program.predicates:
        defined = {signature(rule.head) for rule in program.rules if rule.head is not None}
        defined.update(signature(a.head) for a in library.actions.values())
        hint = "say it with rules, or define a predicate of that name yourself"
        barred = dict.fromkeys(called - defined, ("is a Prolog built-in that abduce lacks", hint))
    for first, *_ in library.definitions.values():
        problem = f"is a {first.kind}, which a rule cannot use"
        barred[signature(first.head)] = problem, "give it an `effect`, and use that state"
    for predicate in library.defines:
        barred[predicate] = "is a `define`, which a rule cannot use", "it is for `where`"
    for rule in program.rules if barred else ():
        tested = [t for t in subterms(*rule.tests) if isinstance(t, str | Struct)]
        for atom in (*rule.atoms(), *(t for t in tested if signature(t) in library.defines)):
            if signature(atom) in barred:
                problem, hint = barred[signature(atom)]
                yield Error(f"`{name_of(atom)}` {problem}", rule.span.at(name_of(atom)), hint)


def _check_negation(library: Library) -> Iterator[Error]:
    """Explanations are minimal sets only as long as assuming more never derives less."""
    program = library.program
    if not program.negated:
        return
    exact: dict[Atom, Span] = {}
    uncertain: dict[Signature, dict[Atom, Span]] = defaultdict(dict)
    patterns: dict[Signature, dict[Atom, Span]] = defaultdict(dict)

    def mark(atom: Atom, span: Span) -> None:
        uncertain[signature(atom)][atom] = span
        (patterns[signature(atom)] if variables(atom) else exact)[atom] = span

    def cause(atom: Atom) -> Span | None:
        candidates = (uncertain if variables(atom) else patterns)[signature(atom)]
        return exact.get(atom) or next((s for a, s in candidates.items() if matches(a, atom)), None)

    for effect in library.effects():
        mark(effect.state.atom, effect.span)
    pending = []
    for rule in program.rules:
        if rule.head is not None and rule.chance:
            mark(rule.head, rule.span)
        elif rule.head is not None and rule.positive and signature(rule.head) in program.negated:
            pending.append((rule.head, rule.positive))
    size = -1
    while size != len(pending):
        size, earlier, pending = len(pending), pending, []
        for head, body in earlier:
            if span := next(filter(None, map(cause, body)), None):
                mark(head, span)
            else:
                pending.append((head, body))
    for rule in program.rules:
        for atom in rule.negated:
            if span := cause(atom):
                yield Error(
                    f"`not` cannot read `{text(atom)}`, which depends on `{span.text}` at "
                    f"{span.place}: assuming more would then take conclusions away",
                    rule.span.at(name_of(atom)),
                    "to rule out a combination, write a constraint such as `:- a, b.`",
                )


def _check_utilities(program: Program) -> Iterator[Error]:
    first: dict[str, Utility] = {}
    for utility in program.utilities:
        earlier = first.setdefault(text(utility.atom), utility)
        if earlier.value != utility.value:
            hint = f"it is {earlier.value:g} at {earlier.span.place}"
            yield Error(f"`{text(utility.atom)}` has two utilities", utility.span, hint)


def _check_states(library: Library) -> Iterator[Error]:
    """An action or a tactic where a state belongs would count for nothing."""
    states = library.program.predicates | {signature(e.state.atom) for e in library.effects()}
    uses = [(atom, span) for atom, _, span in library.program.utilities]
    uses += [(state.atom, a.span) for a in library.actions.values() for state in a.requires]
    for atom, span in uses:
        name = name_of(atom)
        if signature(atom) not in states and name in (*library.actions, *library.definitions):
            kind = (
                "an action" if name in library.actions else f"a {library.definitions[name][0].kind}"
            )
            hint = "give it an `effect`, and use that state"
            yield Error(f"`{name}` is {kind}, not a state", span.at(name), hint)


def _check_action(action: Action) -> Iterator[Error]:
    parameters = args_of(action.head)
    hint: str | None
    for position, parameter in enumerate(parameters):
        if not isinstance(parameter, Var) or parameter in parameters[:position]:
            hint = "as in `action pass(Player, Receiver)`"
            place = action.span.at(text(parameter))
            yield Error("an action's parameters must be different variables", place, hint)
    states = [*action.requires, *(effect.state for effect in action.effects)]
    for variable in variables(*(state.atom for state in states)):
        if variable not in parameters:
            hint = suggest(variable.name, map(text, parameters), "add it to the parameters")
            message = f"`{variable.name}` is not a parameter of `{name_of(action.head)}`"
            yield Error(message, action.span.at(variable.name), hint)


def _check_backgrounds(actions: list[Action]) -> Iterator[Error]:
    total = 0.0
    for action in actions:
        total += action.background or 0
        if total > 1 + 1e-9:
            message = f"the actions' backgrounds add up to {total:g}"
            hint = "they are shares of the stray events, so together they cannot pass 1"
            yield Error(message, action.span.at("background"), hint)
            return


def _check_definition(
    definition: Definition, first: Definition, library: Library
) -> Iterator[Error]:
    name = name_of(definition.head)
    place = definition.span.at(name)
    if name in library.actions:
        hint = f"the action is declared at {library.actions[name].span.place}"
        yield Error(f"`{name}` is both an action and a {definition.kind}", place, hint)
    if (definition.kind, signature(definition.head)) != (first.kind, signature(first.head)):
        was = f"a {first.kind} with {plural(len(args_of(first.head)), 'argument')}"
        hint = "definitions of one name are alternatives, so they must agree"
        yield Error(f"`{name}` is {was} at {first.span.place}", place, hint)
    if definition.kind == "tactic" and not definition.body.steps:
        yield Error(
            f"the tactic `{name}` has no steps", place, "list its actions between the braces"
        )
    for step in parts(definition.body):
        if isinstance(step, Step) and isinstance(step.content, str | Struct):
            yield from _raised(check_call, step.content, library, step.span)


def check_call(call: Atom, library: Library, span: Span | None) -> None:
    """The atom must name an action, a tactic or a phase, with the right number of arguments."""
    name = name_of(call)
    place = span and span.at(name)
    if name in library.actions:
        head = library.actions[name].head
    elif name in library.definitions:
        head = library.definitions[name][0].head
    else:
        known = [*library.actions, *library.definitions]
        hint = suggest(name, known, f"declare it, as in `action {text(name)}.`")
        raise Error(f"`{name}` is not an action, a tactic or a phase", place, hint)
    if signature(call) != signature(head):
        message = (
            f"`{name}` takes {plural(len(args_of(head)), 'argument')}, not {len(args_of(call))}"
        )
        raise Error(message, place, f"it is declared as `{text(head)}`; write `_` for anyone")


def _check_recursion(library: Library) -> Iterator[Error]:
    ending = set(library.actions)

    def ends(part: object) -> bool:
        match part:
            case Group(steps):
                return all(ends(step.content) for step in steps)
            case Either(groups):
                return any(map(ends, groups))
            case Repeat(step, least):
                return not least or ends(step.content)
            case Without():
                return True
        assert isinstance(part, str | Struct)
        return name_of(part) in ending

    pending = dict(library.definitions)
    while pending:
        for name in [*pending, *reversed(pending)]:
            if name in pending and any(ends(definition.body) for definition in pending[name]):
                ending.add(name)
        if ending.isdisjoint(pending):
            name, (first, *_) = next(iter(pending.items()))
            hint = "give the recursion an alternative that stops, or make a step `optional`"
            yield Error(f"`{name}` can never finish", first.span.at(name), hint)
            return
        pending = {name: ways for name, ways in pending.items() if name not in ending}
