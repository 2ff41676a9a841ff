"""REINFORCE: play an episode, then make each action likelier in proportion to the return that followed it.

θ ← θ + α · (G − V(s)) · ∇ ln π(a|s)

V(s) is the baseline, or 0 without one. As in most programs, step t is not weighted by the book's γᵗ.
"""

from typing import NamedTuple

from pydantic import Field

from agents.algorithm import LINEAR, AgentContext, Algorithm
from agents.exploration import Policy
from agents.memory.trajectory import TrajectoryBuffer, make_trajectory
from agents.policy_gradient.actor import Actor, PolicyAgent, make_actor
from agents.policy_gradient.critic import Critic, PolicyGradientSettings, make_critic
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Saved


class ReinforceSettings(PolicyGradientSettings):
    baseline: bool = Field(
        True, title="Baseline", description="Judge an outcome against what was expected, and not against 0."
    )


@compilable
class Reinforce(NamedTuple):
    q: ActionValues
    policy: Policy
    actor: Actor
    critic: Critic
    episode: TrajectoryBuffer
    baseline: bool

    def learn(self, step: Transition) -> None:
        self.episode.remember(step)
        if self.baseline:
            self.critic.look_at(step)
        if not (step.terminated or step.truncated):
            return
        returns = self.episode.rewards  # each reward becomes the return from its step on
        for t in range(self.episode.length() - 2, -1, -1):
            returns[t] += step.gamma * returns[t + 1]
        for t in range(self.episode.length()):
            state, action, outcome = self.episode.recall(t)
            advantage = self.critic.correct(state, outcome, 0.0, self.q.record) if self.baseline else outcome
            self.actor.reinforce(self.q, state, action, advantage)
        self.actor.finish_update(self.q)
        self.critic.finish_correcting()
        self.episode.forget(self.episode.length())

    def saved(self) -> Saved:
        return {"actor": self.actor, "critic": self.critic, "trajectory": self.episode}


def build(context: AgentContext) -> Reinforce:
    episode = make_trajectory(context.max_steps)
    return Reinforce(*make_actor(context), make_critic(context), episode, context.settings["baseline"])


ALGORITHM = Algorithm(
    name="reinforce",
    title="REINFORCE",
    summary="Learns how likely each action should be, from whole episodes.",
    build=build,
    future="",
    looks_at="none",
    reward="G",
    waiting="No update yet: REINFORCE waits for the episode to end.",
    settings=ReinforceSettings,
    approximators=(*LINEAR, "network"),
    looks_back=lambda settings, max_steps: max_steps,
    agent=PolicyAgent,
    learns_policy=True,
    counts_updates=False,
)
