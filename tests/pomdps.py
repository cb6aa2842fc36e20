"""Made-up decision problems, and their exact values by trying everything."""

import numpy as np

from abduce.decide import Model

DOORS = """\
# Two doors: treasure behind one, a tiger behind the other.
discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: roar-left roar-right
start: uniform
T: listen identity
T: open-left uniform
T: open-right : * reset
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: listen : * : * : * -1
R: open-left : * : * : * 10
R: open-right : * : * : * 10
R: open-left : left : * : * -100
R: 2 : 1 : * : * -100
"""


def random_model(seed, states=3, actions=2, observations=2, discount=0.8):
    random = np.random.default_rng(seed)

    def rows(*shape):
        weights = random.random(shape) ** 3 * (random.random(shape) < 0.7)
        weights[..., 0] += ~weights.any(-1)
        return weights / weights.sum(-1, keepdims=True)

    names = (
        tuple(f"{k}{n}" for n in range(c))
        for k, c in zip("saz", (states, actions, observations), strict=True)
    )
    rewards = random.normal(
        size=(actions, states, states if seed % 2 else 1, observations if seed % 3 else 1)
    )
    tables = rows(actions, states, states), rows(actions, states, observations), rewards
    return Model(*names, *tables, discount, rows(states))


def exact(model, steps, policy=None, weights=None, step=0):
    """The best value of the start within so many steps, or that of a policy."""
    weights = model.start if weights is None else weights
    if step == steps or not weights.any():
        return 0.0
    actions = range(len(model.actions))
    if policy:
        actions = [model.actions.index(policy.action(weights / weights.sum(), step))]
    values = []
    for a in actions:
        joint = weights[:, None, None] * model.moves[a][:, :, None] * model.sights[a]
        future = sum(exact(model, steps, policy, after, step + 1) for after in joint.sum(0).T)
        values.append((joint * model.rewards[a]).sum() + model.discount * future)
    return max(values)
