"""From belief to action: models with a hidden state, and policies for them.

>>> model = load_model("dialog.basics")
>>> policy = solve(model, "amdp")
>>> policy.action(model.update(model.start, "wait", "time"))
'say_time'
"""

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
