"""From belief to action: models with a hidden state, and policies for them.

>>> from abduce.decide import load_model, solve
>>> model = load_model("dialog.basics")
>>> policy = solve(model, "amdp")
>>> policy.action(model.update(model.start, "wait", "time"))
'say_time'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abduce.decide.advice import Option
    from abduce.decide.cassandra import read_pomdp, write_pomdp
    from abduce.decide.conversation import Conversation
    from abduce.decide.dialogs import Dialog, load_dialog, load_model
    from abduce.decide.model import Model, entropy
    from abduce.decide.plot import plot_rewards
    from abduce.decide.policies import METHODS, Policy, solve
    from abduce.decide.simulation import Estimate, Simulation, simulate
    from abduce.decide.storage import load_policy

__all__ = [
    "METHODS",
    "Conversation",
    "Dialog",
    "Estimate",
    "Model",
    "Option",
    "Policy",
    "Simulation",
    "entropy",
    "load_dialog",
    "load_model",
    "load_policy",
    "plot_rewards",
    "read_pomdp",
    "simulate",
    "solve",
    "write_pomdp",
]

# Advice needs no NumPy, and a recogniser starts sooner without it. So the rest loads on demand.
_MODULES = (
    "advice",
    "model",
    "cassandra",
    "policies",
    "dialogs",
    "simulation",
    "storage",
    "conversation",
    "plot",
)


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if found := vars(import_module(f"{__name__}.{module}")).get(name):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
