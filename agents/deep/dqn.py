"""DQN: Q-learning with a network, which learns from replayed steps, towards an older copy of itself.

Q(s,a) moves towards r + γ · Q⁻(s′,a′), where Q⁻ is that copy: the target network.
a′ is the best action by Q⁻, or in Double DQN by Q.
"""

from typing import NamedTuple

from agents.algorithm import AgentContext, Algorithm
from agents.deep.minibatch import Minibatch, make_minibatch
from agents.deep.settings import DqnSettings
from agents.exploration import Policy
from agents.memory.replay_buffer import NEXT_STATE, make_replay_buffer
from agents.memory.trend import Forecasts, make_forecasts
from agents.values.action_values import ActionValues
from agents.values.network import Network
from engine.arrays import Array
from engine.compilable import compilable
from engine.dense import aligned_zeros, copy_matrix
from engine.protocols import Transition
from engine.saved_state import Saved
from engine.schedules import ALPHA


@compilable
class Dqn(NamedTuple):
    q: ActionValues
    policy: Policy
    batch: Minibatch
    target_weights: Array
    forecasts: Forecasts
    replay: bool
    double: bool
    learning_starts: int
    train_every: int
    target_every: int

    def learn(self, step: Transition) -> None:
        network: Network = self.q.function  # type: ignore[assignment]
        batch, alpha = self.batch, self.q.schedules.now[ALPHA]
        self.forecasts.note_step(step, network.estimate(step.state, step.action))
        steps = batch.buffer.add_transition(step, network.observations)
        if steps >= self.learning_starts and steps % self.train_every == 0:
            if self.replay:
                batch.buffer.draw_at_random(self.policy.rng)
            else:
                batch.buffer.draw_latest()

            batch.feed(network, network.parameters if self.double else self.target_weights, NEXT_STATE)
            batch.pick_next_actions(network, self.q.legal)
            if self.double:
                batch.feed(network, self.target_weights, NEXT_STATE)
            for i in range(batch.batch_length()):
                reward, terminated = batch.outcome_of(i)
                future = 0.0 if terminated else batch.next_value(network, i)
                batch.aim_at(i, reward + step.gamma * future, future)
            batch.fit_targets(network, alpha)

            if self.q.record.is_on():
                batch.record_first(network, self.q.record, alpha, step.gamma)
            network.encode(step.next_state)  # so that it acts on what it has just learned
        if steps % self.target_every == 0:
            copy_matrix(self.target_weights, network.parameters)

    def saved(self) -> Saved:
        return {"batch": self.batch, "target": self.target_weights, "forecasts": self.forecasts}


def build(context: AgentContext) -> Dqn:
    settings, network = context.settings, context.q.function
    assert isinstance(network, Network)
    replay, every, lags = settings["replay"], settings["train_every"], settings["target_network"]
    sizes = (settings["buffer_size"], settings["batch_size"]) if replay else (every, every)
    buffer = make_replay_buffer(network.observations, *sizes)
    target = aligned_zeros(*network.parameters.shape)
    target[:] = network.parameters
    return Dqn(
        context.q,
        context.policy,
        make_minibatch(buffer),
        target,
        make_forecasts(),
        replay,
        settings["double"] and lags,
        settings["learning_starts"],
        every,
        settings["target_every"] if lags else every,  # a copy after every update is the network itself
    )


ALGORITHM = Algorithm(
    name="dqn",
    title="DQN",
    summary="Q-learning with a network, a replay buffer and a target network.",
    build=build,
    future="max Q⁻(s′,·)",
    looks_at="none",
    settings=DqnSettings,
    approximators=("network",),
    counts_updates=False,
)
