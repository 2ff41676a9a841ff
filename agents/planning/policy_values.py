"""The exact values of a given policy."""

import numpy as np

from agents.planning.optimum import Solution, reachable, solve
from engine.arrays import Array, Floats
from engine.model import Model, make_model, owners
from engine.protocols import GOING_ON
from engine.tasks.progress import ProgressCallback, ignore_progress

MOST_STEPS = 1000  # over which the time in hidden states is counted


def under_policy(model: Model, policy: Floats) -> Model:
    """The same world with one action, which is to follow the policy."""
    shares = policy[model.row[owners(model.more)], :, None]
    arrays: tuple[Array, ...] = model.probability * shares, model.successor, model.reward, model.ending
    probability, successor, reward, ending = (array.reshape(len(array), 1, -1) for array in arrays)
    return make_model(model.start, probability, successor, reward, ending, None, model.row, model.more)


def _time_in(chain: Model) -> Floats:
    """How often an episode is in each state, on average."""
    here, total, going_on = chain.start, chain.start.copy(), chain.probability * (chain.ending == GOING_ON)
    for _ in range(MOST_STEPS):
        flow = going_on * here[owners(chain.more), None, None]
        here = np.bincount(chain.successor.ravel(), flow.ravel(), len(here)).astype(np.float64)
        total += here
        if not here.any():
            break
    return total


def policy_values(
    model: Model, policy: Floats, gamma: float, progress: ProgressCallback = ignore_progress
) -> Solution:
    """As a `Solution` whose every action has its state's value, and whose best actions are the policy's."""
    chain = under_policy(model, policy)
    solved = solve(chain._replace(row=np.arange(len(chain.start))), gamma, progress)
    values = solved.values[: len(policy)]
    if len(chain.start) > len(policy):  # states that look alike share a value: their mean, as they are met
        time = _time_in(chain)
        in_row = np.bincount(chain.row, time)
        values = np.divide(
            np.bincount(chain.row, time * solved.values), in_row, values.copy(), where=in_row > 0
        )
    return Solution(values, np.repeat(values[:, None], policy.shape[1], axis=1), policy > 0, solved.settled)


def states_met(model: Model, policy: Floats) -> Array:
    """Those in which the policy can have to act."""
    return np.unique(model.row[reachable(under_policy(model, policy))])
