"""V(s): what a policy expects of a state. It is held like the policy, with weights of its own."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from agents.algorithm import AgentContext
from agents.memory.trend import Forecasts, make_forecasts
from agents.policy_gradient.learner import Learner, learner_of
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import Record
from engine.saved_state import Saved
from engine.settings import Scheduled, Section, up_to

CRITIC_LAYER = 1  # in the record


class PolicyGradientSettings(Section):
    critic_alpha: Annotated[Scheduled, up_to(1)] = Field(
        0.1,
        title="Step size of V, β",
        description="How far each update moves what the agent expects of a state.",
    )
    initial_probability: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Starting chance",
        description="With a table: the first action's probability at the start. By default, all are equal.",
    )


@compilable
class Critic(NamedTuple):
    function: Any  # a table, features or a network, of one action
    learner: Learner
    forecasts: Forecasts

    def saved(self) -> Saved:
        return {"values": self.function.parameters, "function": self.function, "forecasts": self.forecasts}

    def look_at(self, step: Transition) -> None:
        self.function.encode(step.state)
        self.forecasts.note_step(step, self.state_value(step.state))

    def state_value(self, state: int) -> float:
        return self.function.estimate(state, 0)

    def correct(self, state: int, target: float, future: float, record: Record) -> float:
        """V(s) ← V(s) + β · (target − V(s)). Returns how much better it went than expected."""
        old, beta = self.state_value(state), self.learner.now[self.learner.row]
        self.learner.ascend(self.function, state, 0, target - old)
        if record.is_on():
            record.add_update(self.function.state_of(state), 0, CRITIC_LAYER, old, old)
            update = record.last_update()
            update["alpha"], update["target"], update["future"] = beta, target, future
        return target - old

    def finish_correcting(self) -> None:
        self.learner.complete(self.function)


def make_critic(context: AgentContext) -> Critic:
    function = context.make_function(1)
    learner = learner_of(function, context.q.schedules, context.scheduled["critic_alpha"])
    return Critic(function, learner, make_forecasts())
