"""One-step actor-critic: a critic judges each step at once, and the actor does more of what went well.

δ = r + γ · V(s′) − V(s)
V(s) ← V(s) + β · δ
θ ← θ + α · δ · ∇ ln π(a|s)

As in most programs, step t is not weighted by the book's γᵗ.
"""

from typing import NamedTuple

from agents.algorithm import LINEAR, AgentContext, Algorithm
from agents.exploration import Policy
from agents.policy_gradient.actor import Actor, PolicyAgent, make_actor
from agents.policy_gradient.critic import Critic, PolicyGradientSettings, make_critic
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Saved


@compilable
class ActorCritic(NamedTuple):
    q: ActionValues
    policy: Policy
    actor: Actor
    critic: Critic

    def learn(self, step: Transition) -> None:
        self.critic.look_at(step)
        self.critic.function.encode(step.next_state)
        future = 0.0 if step.terminated else self.critic.state_value(step.next_state)
        td_error = self.critic.correct(step.state, step.reward + step.gamma * future, future, self.q.record)
        self.actor.reinforce(self.q, step.state, step.action, td_error)
        self.critic.finish_correcting()
        self.actor.finish_update(self.q)
        # So that it acts on what it has just learned.
        self.q.function.encode(step.next_state)  # type: ignore[attr-defined]

    def saved(self) -> Saved:
        return {"actor": self.actor, "critic": self.critic}


def build(context: AgentContext) -> ActorCritic:
    return ActorCritic(*make_actor(context), make_critic(context))


ALGORITHM = Algorithm(
    name="actor-critic",
    title="Actor-critic",
    summary="Learns how likely each action should be, from a critic's judgement of each step.",
    build=build,
    future="V(s′)",
    looks_at="none",
    settings=PolicyGradientSettings,
    approximators=(*LINEAR, "network"),
    agent=PolicyAgent,
    learns_policy=True,
    counts_updates=False,
)
