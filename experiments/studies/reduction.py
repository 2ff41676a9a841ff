"""Reduces one run's log and kept tables to a few points for each curve. The loops run compiled."""

import math
from typing import NamedTuple

import numpy as np

from agents.planning import optimum
from agents.planning.policy_values import policy_values, states_met
from engine.arrays import Array, Floats, Ints, constant
from engine.compilable import compilable_function
from engine.log import History, Log
from engine.model import Model
from engine.tasks.progress import ProgressCallback

FROM_LOG = "reward", "length", "epsilon", "steps"  # the rows that `reduce_log` fills


class Truth(NamedTuple):
    """The exact answer that tables and choices are held against."""

    values: Floats
    best: Array  # whether each action is optimal
    legal: Array
    met: Ints  # the states in which the agent can have to act
    mattering: Ints  # those of them that have an action which is not optimal
    start: Floats  # each state's probability of being an episode's first


def find_truth(
    model: Model,
    gamma: float,
    progress: ProgressCallback,
    met: Ints | None = None,
    given: Floats | None = None,
) -> Truth | None:
    """None where values grow without limit. `met` spares the search for a model that differs only in pay."""
    solution = (
        optimum.solve(model, gamma, progress)
        if given is None
        else policy_values(model, given, gamma, progress)
    )
    if not solution.settled:
        return None
    if given is not None:
        met = states_met(model, given)
    elif met is None:
        met = np.flatnonzero(optimum.reachable(model)[: len(solution.values)])
    mattering = met[(solution.best[met] != model.legal[met]).any(axis=1) & (given is None)]
    start = np.bincount(model.row, model.start)
    arrays: tuple[Array, ...] = solution.values, solution.best, model.legal, met, mattering, start
    return Truth(*map(constant, arrays))


def reduce_log(log: Log, after: Ints, final_from: int, points: Floats) -> tuple[float, float]:
    """Average the episodes up to each point. Returns the mean reward of all, and of the final ones."""
    first, steps, total, final = 0, 0, 0.0, 0.0
    for point in range(len(after)):
        reward, epsilon, last = 0.0, 0.0, after[point]
        for episode in range(first, last):
            reward += log.reward[episode]
            epsilon += log.epsilon[episode]
            final += log.reward[episode] if episode >= final_from else 0.0
        points[0, point] = reward / (last - first)
        points[1, point] = (log.end_step[last - 1] - steps) / (last - first)
        points[2, point] = epsilon / (last - first)
        points[3, point] = steps = log.end_step[last - 1]
        first, total = last, total + reward
    return total / first, final / (first - final_from)


def episodes_to_reach(rewards: Floats, target: float, over: int) -> int | None:
    """After how many episodes the mean of the last `over` is first as high as the target."""
    sums = np.append(0.0, np.cumsum(rewards, dtype=np.float64))
    high = np.flatnonzero((sums[over:] - sums[:-over]) / over >= target - optimum.TIED * abs(target))
    return int(high[0]) + over if len(high) else None


def optimal_shares(history: History, samples: Ints, truth: Truth, points: Floats) -> float:
    """The share of optimal choices since the point before. Returns that of the last tenth of the points."""
    made, right, final_made, final_right = 0, 0, 0, 0
    for point in range(len(samples)):
        made_now, right_now = 0, 0
        for state in truth.mattering:
            for action in range(truth.legal.shape[1]):
                visits = history.visits[samples[point], state, action]
                made_now, right_now = made_now + visits, right_now + visits * truth.best[state, action]
        points[point] = (right_now - right) / (made_now - made) if made_now > made else math.nan
        if point >= len(samples) - max(1, len(samples) // 10):
            final_made, final_right = final_made + made_now - made, final_right + right_now - right
        made, right = made_now, right_now
    return final_right / final_made if final_made else math.nan


@compilable_function
def highest_legal(values: Floats, legal: Array) -> float:
    highest = -math.inf  # which a table of NaN keeps, so that its error shows
    for action in range(len(legal)):
        if legal[action] and values[action] > highest:
            highest = values[action]
    return highest


def value_errors(history: History, samples: Ints, truth: Truth, points: Floats) -> float:
    """The root mean square error of each state's best value. Returns the last."""
    for point in range(len(samples)):
        total = 0.0
        for state in truth.met:
            value = highest_legal(history.parameters[samples[point], state], truth.legal[state])
            total += (value - truth.values[state]) ** 2
        points[point] = math.sqrt(total / len(truth.met))
    return float(points[len(samples) - 1])


def start_errors(history: History, samples: Ints, truth: Truth, points: Floats) -> float:
    """The squared error of the best value, as a mean over an episode's first states. Returns the last."""
    for point in range(len(samples)):
        points[point] = 0.0
        for state in truth.met:
            if truth.start[state] > 0:
                error = (
                    highest_legal(history.parameters[samples[point], state], truth.legal[state])
                    - truth.values[state]
                )
                points[point] += truth.start[state] * error**2
    return float(points[len(samples) - 1])
