"""Monte Carlo: wait until the episode is over, and learn from what really followed.

Q(s,a) ← Q(s,a) + α · (G − Q(s,a)), where G is the discounted reward from that step to the end
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from agents.algorithm import LINEAR, AgentContext, Algorithm
from agents.exploration import Policy
from agents.memory.trajectory import TrajectoryBuffer, make_trajectory
from agents.values.action_values import ActionValues
from engine.arrays import Ints, within
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import DIRECT
from engine.saved_state import Bounds, Saved
from engine.settings import Section


class MonteCarloSettings(Section):
    first_visit: bool = Field(
        True,
        title="First visit only",
        description="Learn only from an action's first use in a state each episode.",
    )


@compilable
class MonteCarlo(NamedTuple):
    q: ActionValues
    policy: Policy
    episode: TrajectoryBuffer
    repeats: Ints  # how often this episode took each action
    first_visit: bool

    def saved(self) -> Saved:
        return {"trajectory": self.episode, "repeats": self.repeats}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.repeats, 0, bounds.episode_step)

    def learn(self, step: Transition) -> None:
        self.episode.remember(step)
        self.repeats[self.q.state_of(step.state), step.action] += 1
        if step.terminated or step.truncated:
            target = 0.0
            for i in range(self.episode.length() - 1, -1, -1):
                state, action, reward = self.episode.recall(i)
                target = reward + step.gamma * target
                self.repeats[self.q.state_of(state), action] -= 1
                if self.repeats[self.q.state_of(state), action] == 0 or not self.first_visit:
                    self.q.move_towards(state, action, target, 0.0)
                    self.q.note_target(DIRECT, target, 0.0, -1)
            self.episode.forget(self.episode.length())


def build(context: AgentContext) -> MonteCarlo:
    repeats = np.zeros(context.q.legal.shape, np.int64)
    return MonteCarlo(
        context.q,
        context.policy,
        make_trajectory(context.max_steps),
        repeats,
        context.settings["first_visit"],
    )


ALGORITHM = Algorithm(
    name="monte-carlo",
    title="Monte Carlo",
    summary="Learns only from whole episodes, never from its own estimates.",
    build=build,
    future="",
    looks_at="none",
    approximators=LINEAR,
    looks_back=lambda settings, max_steps: max_steps,
    settings=MonteCarloSettings,
    reward="G",
    waiting="No update yet: Monte Carlo waits for the episode to end.",
)
