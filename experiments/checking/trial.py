"""The steps that `check` feeds an agent, and what the agent made of each."""

from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.protocols import Transition
from engine.user_code.child.messages import encode
from experiments.user_agents.agent_code import AgentCode

STEPS, SHAPE = 400, (16, 4)
# Few, so that cells come up again. Their numbers are beyond the actions', so swapped indices show at once.
STATES = 15, 4, 7, 9, 10, 13
LONG_EPISODES = {5: 12, 10: 70, 14: 25, 21: 40}  # their lengths. The others have three to six steps

Cell = tuple[int, int]


class Update(NamedTuple):
    step: Transition
    alpha: float
    epsilon: float
    next_action: int
    before: Floats
    after: Floats
    writes: list[list[tuple[int, float]]]  # for each assignment to the table, the flat indices and new values

    @property
    def cell(self) -> Cell:
        return self.step.state, self.step.action

    @property
    def is_last(self) -> bool:
        return self.step.terminated or self.step.truncated

    @property
    def futures(self) -> dict[str, float]:
        """What each one-step algorithm bootstraps from, were the step not an ending."""
        ahead, epsilon = self.before[self.step.next_state], self.epsilon
        return {
            "q-learning": ahead.max(),
            "sarsa": ahead[self.next_action],
            "expected-sarsa": (1 - epsilon) * ahead.max() + epsilon * ahead.mean(),
        }

    def target(self, future: float) -> float:
        return self.step.reward + (0.0 if self.step.terminated else self.step.gamma * future)


def _steps(q: Floats, rng: np.random.Generator) -> Iterator[tuple[Transition, float, int]]:
    """Each with α and the next action. The world is certain, so every kind of Dyna learns the same model.

    No state leads to itself, and each has one action that truly ends the episode. Episodes end each way
    in turn. α and γ hold for an episode, since a rule of several steps may read them at any of those.
    """
    actions = range(SHAPE[1])
    following = {(s, a): int(rng.choice([n for n in STATES if n != s])) for s in STATES for a in actions}
    rewards = {cell: float(round(rng.uniform(0.5, 3), 1) * rng.choice([-1, 1])) for cell in following}
    ending = {state: int(rng.choice(actions)) for state in STATES}

    def choose(state: int, ends: bool) -> int:
        allowed = [action for action in actions if (action == ending[state]) == ends]
        return max(allowed, key=lambda a: q[state, a]) if rng.random() < 0.5 else int(rng.choice(allowed))

    state = STATES[0]
    for episode in count():
        length, cut_off = LONG_EPISODES.get(episode, int(rng.integers(3, 7))), episode % 2 == 1
        alpha, gamma = round(rng.uniform(0.11, 0.45), 3), round(rng.uniform(0.6, 0.88), 3)
        action = choose(state, False)
        for episode_step in range(1, length + 1):
            cell, last = (state, action), episode_step == length
            state = following[cell]
            action = choose(state, episode_step + 1 == length and not cut_off)
            yield (
                Transition(*cell, rewards[cell], state, last and not cut_off, last and cut_off, gamma),
                alpha,
                action,
            )
        state = int(rng.choice(STATES))


def run_trial(code: AgentCode) -> Iterator[Update]:
    rng, q = np.random.default_rng(0), code.values
    # Values of both signs, none of them zero, so that a mistake cannot hide.
    q[:] = rng.permutation(np.arange(q.size) * 0.13 - 4.05).reshape(SHAPE)
    q[q.argmax(axis=1) == 0] = q[q.argmax(axis=1) == 0, ::-1]  # or argmax would look like 0
    info = {"prob": 1.0, "action_mask": np.ones(SHAPE[1], np.int8)}
    code.process.call("log_writes")
    for step, alpha, next_action in islice(_steps(q, rng), STEPS):
        before, epsilon = q.copy(), round(rng.uniform(0.4, 0.9), 3)
        seen = encode((step.state, step.next_state, info))
        code.learn(step, alpha, epsilon, seen, {"commit": next_action.__int__})
        yield Update(step, alpha, epsilon, next_action, before, q.copy(), code.process.call("take_writes"))
