"""An abduction engine: what explains this, what happens next, and what should I do?

>>> import abduce
>>> kb = abduce.loads("0.2::rain. 0.4::sprinkler. wet :- rain. wet :- sprinkler.")
>>> [e.assumptions for e in kb.explain("wet")]
[('sprinkler',), ('rain',)]
"""

from importlib import import_module

TYPE_CHECKING = False  # Type checkers know the name, and `typing` is slow to import.
if TYPE_CHECKING:
    from abduce.decide.advice import Option
    from abduce.errors import Conflict, CutShort, Error
    from abduce.knowledge_base import KnowledgeBase, compile, load, loads
    from abduce.language.hddl import import_hddl
    from abduce.logic.budget import Budget
    from abduce.logic.explanations import Explanation, Ranking
    from abduce.logic.proofs import Proof
    from abduce.plans.utility import Plan
    from abduce.recognition.hypotheses import Hypothesis
    from abduce.recognition.predictions import Prediction
    from abduce.soccer.tracking import Tracker
    from abduce.sources import read_events
    from abduce.watcher import Recognizer

__all__ = [
    "Budget",
    "Conflict",
    "CutShort",
    "Error",
    "Explanation",
    "Hypothesis",
    "KnowledgeBase",
    "Option",
    "Plan",
    "Prediction",
    "Proof",
    "Ranking",
    "Recognizer",
    "Tracker",
    "compile",
    "import_hddl",
    "load",
    "loads",
    "read_events",
]

# Each is imported when first used, so that the command is ready for Ctrl-C from its start.
_HOMES = {
    "decide.advice": ("Option",),
    "errors": ("Conflict", "CutShort", "Error"),
    "knowledge_base": ("KnowledgeBase", "compile", "load", "loads"),
    "language.hddl": ("import_hddl",),
    "logic.budget": ("Budget",),
    "logic.explanations": ("Explanation", "Ranking"),
    "logic.proofs": ("Proof",),
    "plans.utility": ("Plan",),
    "recognition.hypotheses": ("Hypothesis",),
    "recognition.predictions": ("Prediction",),
    "soccer.tracking": ("Tracker",),
    "sources": ("read_events",),
    "watcher": ("Recognizer",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"abduce.{home}"), name))
    raise AttributeError(f"module 'abduce' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
