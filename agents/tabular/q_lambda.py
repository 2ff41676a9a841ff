"""Watkins's Q(λ): Q-learning with traces, which are cut whenever the agent does not act greedily.

δ = r + γ · max Q(s′,·) − Q(s,a), and every cell moves by α · δ · its trace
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
class QLambda(NamedTuple):
    q: ActionValues
    policy: Policy
    traces: Traces | FeatureTraces

    def saved(self) -> Saved:
        return {"traces": self.traces}

    def learn(self, step: Transition) -> None:
        if self.q.value(step.state, step.action) < self.q.best_value(step.state):
            self.traces.clear()  # what follows a detour says nothing of the greedy way to here
        future = 0.0 if step.terminated else self.q.best_value(step.next_state)
        target = step.reward + step.gamma * future
        td_error = target - self.q.value(step.state, step.action)
        self.q.move_towards(step.state, step.action, target, future)
        self.traces.spread(self.q, step, td_error)
        if step.terminated or step.truncated:
            self.traces.clear()


ALGORITHM = Algorithm(
    name="q-lambda",
    title="Watkins's Q(λ)",
    summary="Q-learning whose errors reach back as far as the last exploring step.",
    build=lambda context: QLambda(context.q, context.policy, make_traces(context)),
    future="max Q(s′,·)",
    looks_at="best",
    settings=TraceSettings,
    approximators=LINEAR,
)
