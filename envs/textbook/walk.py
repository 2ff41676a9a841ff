"""What the textbook's walks share: a row of states, one action, and an ending on either side."""

from engine.protocols import FIRST_ENDING
from envs.spec import EnvConfig, EnvSpec

RIGHT_END, LEFT_END = FIRST_ENDING, FIRST_ENDING + 1


class Walk(EnvSpec):
    in_gymnasium = False
    true_endings = ("Right end", "Left end")
    default_limit = 10_000

    def __init__(self, config: EnvConfig) -> None:
        super().__init__(config)
        self.keys = dict.fromkeys(("left", "right", "up", "down"), 0)

    def ending_remark(self, ending: int) -> str:
        return f"Left the walk on the {'right' if ending == RIGHT_END else 'left'}."
