"""The language's keywords: where each can stand, and what it means in a line."""

from abduce.language import adjustments

_TOP = {
    "use": 'Loads a file, `use "pipes.tac".`, or a bundled library, `use soccer.`',
    "abducible": "`abducible a, b.` These may be assumed, and have no prior.",
    "utility": "`utility(state, 20).` What the state is worth.",
    "asp": "`asp { … }` holds constraints in clingo's language.",
    "type": "`type truck is vehicle = t1, t2.` Which constants an argument may be.",
    "define": "`define gain(A, B) = B.end_x - A.x.` Names a calculation or a condition.",
    "action": "Something that an event can show: what it requires, and its effects.",
    "tactic": "Steps to recognise, in the order written. Other events may fall between them.",
    "phase": "Like a tactic, but it occurs only inside one.",
    "response": "What the observer can do about a tactic, with its payoffs.",
    "question": "What the observer can ask about a tactic, with its cost and accuracy.",
    "intention": "What a user in a dialog may want.",
    "dialog": "The settings of a dialog.",
    "adjust": "Numbers that overlay those of a declaration.",
    "test": "What happens and what to expect, for `abduce test`.",
}
_ACTION = {
    "requires": "`requires has_ball(Player).` States that must hold.",
    "effect": "`effect 0.6::state.` Begins a state with that probability; `not` ends one.",
    "succeeds": "P(carried out | what it requires). The default is 1.",
    "seen": "P(the observer notices it). The default is 0.9.",
    "background": "Its share of stray events. By default, the rest is split evenly.",
}
_TACTIC = {
    "roles": "`roles A, B.` These must be different members of one team.",
    "prior": "P(the tactic starts at an event).",
    "weight": "How likely this alternative is beside the others. The default is 1.",
    "overlapping": "Its events may serve other occurrences too.",
    "spans": "`spans 2 episodes.` It may run on into the next episode.",
    "mirror": "`mirror y, end_y about 34.` It also matches with those fields reflected.",
    "where": "A condition on the fields of labelled steps, and on facts.",
    "effect": _ACTION["effect"],
    "optional": "The step may be left out.",
    "repeat": "`repeat 1..3 STEP` or `repeat 0.. STEP`.",
    "either": "`either { … } or { … }` Alternatives.",
    "any_order": "`any_order { a: …. b: …. a before b. }` A partial order.",
    "before": "`a before b.` Orders two steps of an `any_order`.",
    "next": "No other event of that action by that team since the previous step.",
    "within": "`within 4 s` of the previous step's start, or `within 12 s of LABEL`.",
    "during": "`STEP during LABEL` Their intervals overlap.",
    "without": "No such event between its neighbours, or `without STEP for 10 min`.",
    "failed": "An event whose `success` is false.",
    "attempt": "An event, whether it failed or not.",
    "opponent": "By the other team.",
}
_TEST = {
    "fields": "`fields x, y, kind = open.` Columns and defaults for the lines below.",
    "given": "States or actions with no time.",
    "with": "`with x = 60, y = 20` The fields of this line's events.",
    "said": '`said "what time is it".` A reply in a dialog.',
    "expect": "A claim about the lines above, such as `expect not one_two.`",
    "because": "`expect wet because rain.` That set is an explanation.",
    **{word: _TACTIC[word] for word in ("failed", "opponent")},
}

MEANINGS = _TOP | _ACTION | _TACTIC | _TEST
KEYWORDS = {
    "": tuple(_TOP),
    "action": tuple(_ACTION),
    "tactic": tuple(_TACTIC),
    "phase": tuple(_TACTIC),
    "test": tuple(_TEST),
    "response": ("against", "otherwise", "urgency", "late", "says", "then", "reward", "when"),
    "question": ("about", "cost", "accuracy", "says", "then", "reward", "when"),
    "intention": ("sounds", "becomes"),
    "dialog": ("discount", "error", "changes", "start", "ends", "alike", "synonyms"),
    "adjust": (*adjustments.KEYS, "when"),
}
