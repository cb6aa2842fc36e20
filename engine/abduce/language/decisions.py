"""Responses, questions, intentions and dialogs, as their blocks declare them.

Blocks of one name add up, so that a module can extend what another declares.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from abduce.errors import Error, Span, plural, suggest
from abduce.language.syntax import Block, Entry, Library, Value
from abduce.terms import Atom, Struct, Term, Var, args_of, name_of, plain, text, variables

ANSWERS = ("yes", "no")
LARGEST_PAYOFF = 1e12

# What each entry takes. Those that take one thing can be given only once.
_FORMS = {
    "chance": "one number from 0 to 1",
    "cost": "one number, 0 or more",
    "number": "one number",
    "text": "one text in single quotes",
    "names": "one or more names",
    "states": "one or more states, each with or without `not`",
    "shares": "one or more names, each with or without a chance, as in `0.7::a, b`",
    "payoffs": "one or more names, each with its payoff, as in `a 100, b -5`",
    "reward": "one number",
}
_ONCE = ("chance", "cost", "number", "text")
_LISTS = ("names", "states", "shares", "payoffs")
_IN_DIALOGS = {"says": "text", "then": "shares", "reward": "reward"}
_FOR_TACTICS = {"requires": "states", "urgency": "chance", "late": "chance"}
_KEYS = {
    "response": {"against": "payoffs", "otherwise": "number", **_IN_DIALOGS, **_FOR_TACTICS},
    "question": {
        "about": "names",
        "cost": "cost",
        "accuracy": "chance",
        "requires": "states",
        **_IN_DIALOGS,
    },
    "intention": {"sounds": "shares", "becomes": "shares"},
    "dialog": {
        **dict.fromkeys(("discount", "error", "changes"), "chance"),
        **dict.fromkeys(("ends", "alike", "synonyms"), "names"),
        "start": "shares",
    },
}


@dataclass(eq=False)
class Declared:
    """All the blocks of one name."""

    kind: str
    head: Atom
    span: Span
    entries: dict[str, list[Entry]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return name_of(self.head)

    def each(self, key: str) -> list[Entry]:
        return self.entries.get(key, [])

    def values(self, key: str) -> list[Value]:
        return [value for entry in self.each(key) for value in entry.values]

    def number(self, key: str, default: float = 0.0) -> float:
        return next((value.amount or 0.0 for value in self.values(key)), default)

    @property
    def targets(self) -> list[Value]:
        """What a response is against, or a question about."""
        return self.values("against") + self.values("about")

    @property
    def says(self) -> str | None:
        return next(map(named, self.values("says")), None)

    def leads(self, intention: str) -> dict[str, float]:
        """Where this response or question takes an intention. The rest is up to the person."""
        meant = not self.targets or intention in map(named, self.targets)
        fitting = (e for e in self.each("then") if (holds(e.when, intention) if e.when else meant))
        return shares([value for entry in fitting for value in entry.values])


@dataclass(eq=False)
class Decisions:
    dialog: Declared | None = None
    intentions: dict[str, Declared] = field(default_factory=dict)
    turns: list[Declared] = field(default_factory=list)  # the dialog's responses and questions
    options: list[Declared] = field(default_factory=list)  # those that are about tactics

    def sounds(self, intention: str) -> dict[str, float]:
        return shares(self.intentions[intention].values("sounds"), whole=True) or {intention: 1.0}

    @property
    def utterances(self) -> list[str]:
        spoken = [utterance for name in self.intentions for utterance in self.sounds(name)]
        asks = any(turn.values("about") for turn in self.turns)
        return list(dict.fromkeys([*spoken, *(ANSWERS if asks else ())]))


def atom_of(value: Value) -> Atom:
    assert value.state
    return value.state.atom


def named(value: Value) -> str:
    return plain(atom_of(value))


def shares(values: list[Value], whole: bool = False) -> dict[str, float]:
    """Names without a chance share what the others leave."""
    stated = sum(value.chance or 0.0 for value in values)
    unstated = sum(value.chance is None for value in values)
    if stated > 1 + 1e-9 or (whole and values and not unstated and stated < 1 - 1e-9):
        hint = "make them add up to 1, or leave one chance out: that name gets the rest"
        raise Error(f"these chances add up to {stated:g}", values[-1].span, hint)
    found: dict[str, float] = {}
    for value in values:
        chance = max(0.0, 1 - stated) / unstated if value.chance is None else value.chance
        found[named(value)] = found.get(named(value), 0.0) + chance
    return found


def holds(formula: Term, intention: str, heard: str | None = None) -> bool:
    match formula:
        case Struct(",", parts):
            return all(holds(part, intention, heard) for part in parts)
        case Struct("or", parts):
            return any(holds(part, intention, heard) for part in parts)
        case Struct("not", (part,)):
            return not holds(part, intention, heard)
        case Struct("heard", (utterance,)):
            return plain(utterance) == heard
    return formula == intention


def check_decisions(library: Library) -> None:
    decisions(library)


def decisions(library: Library) -> Decisions:
    found = Decisions()
    declared = _gathered(block for block in library.blocks if block.kind in _KEYS)
    found.intentions = {d.name: d for d in declared if d.kind == "intention"}
    tactics = {
        n: ways[0].head for n, ways in library.definitions.items() if ways[0].kind == "tactic"
    }
    for block in declared:
        if block.kind == "dialog":
            if found.dialog:
                hint = f"to add to `{found.dialog.name}`, use its name"
                raise Error("a knowledge base can have only one dialog", block.span, hint)
            found.dialog = block
        elif block.kind != "intention":
            targets = {name_of(atom_of(value)) for value in block.targets}
            if found.intentions and not targets & (tactics.keys() - found.intentions.keys()):
                found.turns.append(block)
            else:
                _check_option(block, tactics, library)
                found.options.append(block)
    for block in declared:
        if block not in found.options:
            _check_in_dialog(block, found)
    return found


def _gathered(blocks: Iterable[Block]) -> list[Declared]:
    found: dict[tuple[str, str], Declared] = {}
    for kind, head, entries, span in blocks:
        space = "response" if kind == "question" else kind
        block = found.setdefault((space, name_of(head)), Declared(kind, head, span))
        if (block.kind, text(block.head)) != (kind, text(head)):
            was = f"`{block.kind} {text(block.head)}` at {block.span.place}"
            raise Error(f"`{block.name}` is already {was}", span.at(block.name))
        for entry in entries:
            _check_entry(entry, block)
            block.entries.setdefault(entry.key, []).append(entry)
    for block in found.values():
        targets: set[str] = set()
        for value in block.targets:
            if named(value) in targets:
                raise Error(f"`{block.name}` names `{named(value)}` twice", value.span)
            targets.add(named(value))
    return list(found.values())


def _check_entry(entry: Entry, block: Declared) -> None:
    key, keys = entry.key, _KEYS[block.kind]
    if key not in keys:
        hint = suggest(key, keys, f"it can have {', '.join(keys)}")
        raise Error(f"`{key}` has no meaning in this {block.kind}", entry.span.at(key), hint)
    form = keys[key]
    if form in _ONCE and block.each(key):
        hint = f"it is first given at {block.each(key)[0].span.place}"
        raise Error(f"`{block.name}` has `{key}` twice", entry.span, hint)
    if entry.when is not None and key not in ("then", "reward"):
        raise Error("only `then` and `reward` can have a `when`", entry.span.at("when"))
    many = form in _LISTS
    wrong = [v.span for n, v in enumerate(entry.values) if not _fits(v, form) or (n and not many)]
    if wrong or not entry.values:
        raise Error(f"`{key}` takes {_FORMS[form]}", [*wrong, entry.span][0])
    for value in entry.values:
        if abs(value.amount or 0) > LARGEST_PAYOFF:
            raise Error(f"a payoff must be within ±{LARGEST_PAYOFF:g}", value.span)


def _fits(value: Value, form: str) -> bool:
    chance, state, amount, _ = value
    if form in ("text", *_LISTS):
        extras = (chance is None or form == "shares") and (amount is None) != (form == "payoffs")
        return extras and state is not None and (state.holds or form == "states")
    least, most = {"chance": (0, 1), "cost": (0, float("inf"))}.get(form, (amount, amount))
    return state is None and least <= amount <= most  # type: ignore[operator]


def _check_option(option: Declared, tactics: dict[str, Atom], library: Library) -> None:
    if not option.targets:
        example = "against one_two 5" if option.kind == "response" else "about one_two"
        message = f"`{option.name}` names no tactic"
        raise Error(message, option.span.at(option.name), f"as in `{example}.`")
    for value in option.targets:
        atom = atom_of(value)
        _check_known(name_of(atom), tactics, "a tactic", value.span)
        arity = len(args_of(tactics[name_of(atom)]))
        if len(args_of(atom)) not in (0, arity):
            message = f"`{name_of(atom)}` takes {plural(arity, 'argument')}"
            raise Error(message, value.span, "write `_` for anyone, or leave them all out")
        if any(isinstance(arg, Struct) and variables(arg) for arg in args_of(atom)):
            raise Error("here an argument is a variable, or has none in it", value.span)
        for role in args_of(option.head):
            if not (isinstance(role, Var) and role in args_of(atom)):
                message = f"`{text(atom)}` does not say who `{text(role)}` is"
                hint = f"each argument of `{option.name}` is a variable that its tactics have too"
                raise Error(message, value.span, hint)
    roles = variables(*map(atom_of, option.targets))
    for value in option.values("requires"):
        try:
            library.check_known(atom_of(value))
        except Error as error:
            raise Error(error.message, value.span, error.hint) from None
        for variable in set(variables(atom_of(value))).difference(roles):
            raise Error(f"none of its tactics says who `{variable.name}` is", value.span)
    for entry in option.each("then") + option.each("reward"):
        raise Error(f"`{entry.key}` is for dialogs, and this is about tactics", entry.span)


def _check_in_dialog(block: Declared, found: Decisions) -> None:
    intentions = found.intentions
    if not intentions:
        raise Error("this dialog has no intentions", block.span, "as in `intention want_tea.`")
    if args_of(block.head):
        raise Error("names in a dialog take no arguments", block.span.at(block.name))
    for key in _FOR_TACTICS.keys() & block.entries.keys():
        raise Error(f"`{key}` is for tactics, and this is in a dialog", block.each(key)[0].span)
    for key in ("against", "about", "then", "becomes", "start", "ends"):
        for value in block.values(key):
            _check_known(named(value), intentions, "an intention", value.span)
    for value in block.values("sounds") + block.values("synonyms"):
        if variables(atom_of(value)):
            raise Error("an utterance has no variables", value.span, "put it in single quotes")
    for value in block.values("alike") + [entry.values[0] for entry in block.each("synonyms")]:
        _check_known(named(value), found.utterances, "an utterance", value.span)
    for entry in block.each("then") + block.each("reward"):
        if entry.when is not None:
            _check_when(entry.when, entry, found)
    if block.each("accuracy") and not block.targets:
        hint = "without `about` the question is open, and the dialog's `error` applies"
        raise Error("`accuracy` is for a yes-or-no question", block.each("accuracy")[0].span, hint)
    shares(block.values("becomes"))
    shares(block.values("sounds") + block.values("start"), whole=True)
    for intention in intentions if block.each("then") else ():
        block.leads(intention)


def _check_when(formula: Term, entry: Entry, found: Decisions) -> None:
    match formula:
        case Struct("," | "or" | "not", parts):
            for part in parts:
                _check_when(part, entry, found)
        case Struct("heard", (utterance,)):
            if entry.key == "then":
                hint = "the intention changes first, and what is heard comes from the new one"
                raise Error("`then` cannot depend on `heard`", entry.span.at("heard"), hint)
            _check_known(plain(utterance), found.utterances, "an utterance", entry.span)
        case _:
            _check_known(plain(formula), found.intentions, "an intention", entry.span)


def _check_known(name: str, known: Collection[str], kind: str, span: Span) -> None:
    if name not in known:
        raise Error(f"`{name}` is not {kind}", span.at(name), suggest(name, known))
