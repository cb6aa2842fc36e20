"""An abduction engine: what explains this, what happens next, and what is it worth?

>>> import abduce
>>> kb = abduce.loads("0.2::rain. 0.4::sprinkler. wet :- rain. wet :- sprinkler.")
>>> [e.assumptions for e in kb.explain("wet")]
[('sprinkler',), ('rain',)]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from abduce.errors import Conflict, CutShort, Error
from abduce.knowledge_base import KnowledgeBase, load, loads
from abduce.logic.budget import Budget
from abduce.logic.explanations import Explanation, Ranking
from abduce.logic.proofs import Proof

if TYPE_CHECKING:
    from abduce.language.hddl import import_hddl
    from abduce.plans.utility import Plan
    from abduce.recognition.hypotheses import Hypothesis
    from abduce.recognition.predictions import Prediction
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
    "Plan",
    "Prediction",
    "Proof",
    "Ranking",
    "Recognizer",
    "import_hddl",
    "load",
    "loads",
    "read_events",
]

# A query that needs none of these starts sooner without them.
_ON_DEMAND = {
    "Hypothesis": "recognition.hypotheses",
    "Plan": "plans.utility",
    "Recognizer": "watcher",
    "Prediction": "recognition.predictions",
    "import_hddl": "language.hddl",
    "read_events": "sources",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'abduce' has no attribute {name!r}")
    return getattr(import_module(f"abduce.{_ON_DEMAND[name]}"), name)
