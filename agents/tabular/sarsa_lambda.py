"""SARSA(λ): SARSA whose error also reaches the steps that led here, fading by γλ a step.

δ = r + γ · Q(s′,a′) − Q(s,a), and every cell moves by α · δ · its trace
"""

from typing import NamedTuple

from agents.algorithm import LINEAR, Algorithm
from agents.exploration import Policy
from agents.memory.feature_traces import FeatureTraces
from agents.memory.traces import Traces, TraceSettings, make_traces
from agents.values.action_values import ActionValues
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Saved


@compilable
class SarsaLambda(NamedTuple):
    q: ActionValues
    policy: Policy
    traces: Traces | FeatureTraces

    def saved(self) -> Saved:
        return {"traces": self.traces}

    def learn(self, step: Transition) -> None:
        future = 0.0
        if not step.terminated:
            future = self.q.value(step.next_state, self.policy.commit(self.q, step.next_state))
        target = step.reward + step.gamma * future
        td_error = target - self.q.value(step.state, step.action)
        self.q.move_towards(step.state, step.action, target, future)
        self.traces.spread(self.q, step, td_error)
        if step.terminated or step.truncated:
            self.traces.clear()


ALGORITHM = Algorithm(
    name="sarsa-lambda",
    title="SARSA(λ)",
    summary="SARSA whose errors also reach the steps that led here.",
    build=lambda context: SarsaLambda(context.q, context.policy, make_traces(context)),
    future="Q(s′,a′)",
    looks_at="next",
    settings=TraceSettings,
    approximators=LINEAR,
)
