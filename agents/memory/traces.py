"""Eligibility traces: how much of each new error goes to the cells that led here.

Only live traces are listed, so a step costs the same however large the table is. A cell's trace is
set back to 1 when it is visited again (replacing traces), or grows by 1 (accumulating traces). It is dropped
once it has faded.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from agents.algorithm import AgentContext
from agents.memory.feature_traces import FeatureTraces, make_feature_traces
from agents.values.action_values import ActionValues
from agents.values.linear import LinearFunction
from engine.arrays import Floats, Ints, within
from engine.compilable import compilable
from engine.protocols import Transition
from engine.saved_state import Bounds, Saved
from engine.settings import Section, up_to

FADED = 1e-4


class TraceSettings(Section):
    lambda_: Annotated[float, up_to(1)] = Field(
        0.5,
        alias="lambda",
        title="Trace decay λ",
        description="How much of an error reaches each earlier step.",
    )
    accumulate: bool = Field(
        False,
        title="Accumulating traces",
        description="Each visit adds 1 to a trace, in place of setting it back to 1.",
    )


@compilable
class Traces(NamedTuple):
    cells: Ints  # states and actions
    strength: Floats
    live: Ints  # how many are in use
    decay: float  # λ
    accumulate: bool

    def saved(self) -> Saved:
        return {"cells": self.cells, "strength": self.strength, "live": self.live}

    def is_valid(self, bounds: Bounds) -> bool:
        listed = self.cells[: max(0, self.live[0])]
        fits = within(self.live, 0, min(bounds.episode_step, len(self.cells))) and within(
            self.strength, 0, np.inf if self.accumulate else 1
        )
        return fits and bounds.hold_cells(self.cells) and len(np.unique(listed, axis=0)) == len(listed)

    def spread(self, q: ActionValues, step: Transition, td_error: float) -> None:
        """Fade the earlier cells by γλ and give each its share of the error. Then list this step's cell."""
        kept, own = 0, 1.0
        for i in range(self.live[0]):
            state, action = int(self.cells[i, 0]), int(self.cells[i, 1])
            trace = self.strength[i] * step.gamma * self.decay
            again = state == step.state and action == step.action
            if trace < FADED or (again and not self.accumulate):
                continue
            q.share_error(state, action, td_error, trace)
            if again:
                own += trace
            else:
                self.cells[kept, 0], self.cells[kept, 1], self.strength[kept] = state, action, trace
                kept += 1
        self.cells[kept, 0], self.cells[kept, 1], self.strength[kept] = step.state, step.action, own
        self.live[0] = kept + 1

    def clear(self) -> None:
        self.live[0] = 0


def make_traces(context: AgentContext) -> Traces | FeatureTraces:
    decay, accumulate = float(context.settings["lambda"]), context.settings["accumulate"]
    if isinstance(context.q.function, LinearFunction):
        return make_feature_traces(context.q.function, decay, accumulate, FADED, context.max_steps)
    strongest = 1 / (1 - decay) if accumulate and decay < 1 else 1
    lifetime = math.log(FADED / strongest) / math.log(max(decay, FADED)) + 2 if decay < 1 else math.inf
    most = int(min(context.q.legal.size, context.max_steps, lifetime))
    return Traces(np.zeros((most, 2), np.int64), np.zeros(most), np.zeros(1, np.int64), decay, accumulate)
