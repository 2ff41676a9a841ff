"""The gambler's problem: Sutton and Barto's Example 4.3. State n is a capital of n."""

import numpy as np
from pydantic import Field

from engine.arrays import Floats
from engine.model import sparse_model
from engine.protocols import FIRST_ENDING, GOING_ON
from engine.step import Step
from envs.spec import EnvConfig, EnvSpec, Options
from envs.variables import Variable

WON, RUINED = FIRST_ENDING, FIRST_ENDING + 1


class GamblerOptions(Options):
    heads: float = Field(0.4, gt=0, lt=1, title="Chance of heads", description="Heads wins the stake.")
    target: int = Field(100, ge=2, le=256, title="Target", description="The capital that wins, and pays 1.")


class Gambler(EnvSpec):
    """Action a stakes a + 1. An episode starts with any capital alike."""

    options_model = GamblerOptions
    scene = "gambler"
    in_gymnasium = False
    true_endings = ("Won", "Ruined")
    goal = WON
    by_reward = True
    planning_tolerance = 1e-14

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        target, heads = self.options.target, self.options.heads
        self.actions = tuple(f"stake {stake}" for stake in range(1, target // 2 + 1))
        self.variables = (Variable("capital", "capital", target + 1),)
        capitals = np.arange(target + 1)
        most = np.minimum(capitals, target - capitals)
        capital, action = np.nonzero(np.arange(len(self.actions)) < most[:, None])
        after = (capital[:, None] + np.outer(action + 1, (1, -1))).ravel()
        self.model = sparse_model(
            (most > 0) / (target - 1),
            len(self.actions),
            np.repeat(capital * len(self.actions) + action, 2),
            np.tile((heads, 1 - heads), len(capital)),
            after,
            (after == target).astype(np.float64),
            np.select([after == target, after == 0], [WON, RUINED], GOING_ON),
        )

    def state_name(self, state: int) -> str:
        return f"capital {state}"

    def ending_of(self, next_state: int, reward: float, observation: Floats) -> int:
        return WON if next_state else RUINED

    def ending_remark(self, ending: int) -> str:
        return "The target is reached." if ending == WON else "Nothing is left."

    def surprise(self, step: Step) -> str:
        return f"{'heads' if step.next_state > step.state else 'tails'}, so the capital is {step.next_state}"
