"""What all grids share: a map of letters, four moves, and slipping to either side."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.arrays import Array, Floats
from engine.protocols import FIRST_ENDING, TIMED_OUT
from engine.step import Step
from envs.grids.maps import CLIFF, EXIT, GOAL, HOLE
from envs.spec import EnvSpec
from envs.variables import Variable

MOVES = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}
AT_GOAL, IN_HOLE, EXITED = range(FIRST_ENDING, FIRST_ENDING + 3)
ENDINGS = {GOAL: (AT_GOAL, "Goals"), HOLE: (IN_HOLE, "Holes"), EXIT: (EXITED, "Exits")}
TEXT_VIEW = 30  # rows and columns around the agent that a terminal gets


def probability_text(probability: float) -> str:
    return next((f"{n}/3" for n in (1, 2) if abs(probability - n / 3) < 1e-9), f"{probability:.3g}")


class GridSpec(EnvSpec):
    """A state's number is row × width + column."""

    scene = "grid"
    actions: tuple[str, ...] = tuple(MOVES)
    goal: int | None = AT_GOAL
    icy: bool = False  # for the scene: ice, or firm ground
    flipped: frozenset[int] = frozenset()
    wind: tuple[int, ...] = ()  # for each column, the cells that it pushes upwards
    teleports: Mapping[int, int] = {}  # the cell to which any action leads, from each cell that has one

    def lay_out(self, rows: Sequence[str]) -> None:
        self.rows = tuple(rows)
        self.cells = np.array([list(row) for row in rows])
        self.variables = (Variable("row", "row", len(rows)), Variable("column", "column", len(rows[0])))
        self._endings = dict(ending for letter, ending in ENDINGS.items() if letter in self.cells)
        self.true_endings = tuple(self._endings.values())
        self.keys = {name: action for action, name in enumerate(self.actions)}
        self.prizes: dict[int, float] = {}  # rewards for entering a cell that are worth showing on it

    @property
    def endings(self) -> dict[int, str]:
        return self._endings | {TIMED_OUT: super().endings[TIMED_OUT]}

    def walks_from(self, state: int) -> bool:
        """Rather than leaving by an exit or a teleport, where no action slips and no wind blows."""
        return state not in self.teleports and self.cells.flat[state] != EXIT

    def action_name(self, state: int, action: int) -> str:
        return "exit" if self.cells.flat[state] == EXIT else self.actions[action]

    def ending_at(self, states: Array) -> Array:
        return np.where(self.cells.ravel()[states] == GOAL, AT_GOAL, IN_HOLE)

    def ending_of(self, next_state: int, reward: float, observation: Floats) -> int:
        return AT_GOAL if self.cells.flat[next_state] == GOAL else IN_HOLE

    def ending_remark(self, ending: int) -> str:
        return {AT_GOAL: "Reached the goal.", IN_HOLE: "Fell into a hole."}.get(ending, "Left by the exit.")

    def state_name(self, state: int) -> str:
        return f"state {state}"

    def real_action(self, step: Step) -> int:
        """The way that the agent really went. Slippery outcomes are one side, straight on, the other side."""
        assert self.model is not None
        slippery = self.model.probability.shape[2] > 1 and self.walks_from(step.state)
        return (step.action - 1 + int(step.after[0])) % 4 if slippery else step.action

    def landing(self, step: Step) -> int:
        """The cell that the step led onto: a cliff's, where the agent is then sent back to the start."""
        if not self.walks_from(step.state):
            return step.next_state
        height, width = self.shape
        row, column = divmod(step.state, width)
        down, right = MOVES[self.actions[self.real_action(step)]]
        pushed = self.wind[column] if self.wind else 0
        aim = min(max(row + down - pushed, 0), height - 1) * width + min(max(column + right, 0), width - 1)
        return aim if self.cells.flat[aim] == CLIFF else step.next_state

    def surprise(self, step: Step) -> str:
        assert self.model is not None
        if not self.walks_from(step.state):
            return f"teleported to {self.state_name(step.next_state)}" * (step.state in self.teleports)
        remarks, real = [], self.real_action(step)
        if self.model.probability.shape[2] > 1:
            probability = probability_text(
                self.model.probability[step.state, step.action, int(step.after[0])]
            )
            what = "as intended" if real == step.action else f"but slid {self.actions[real]}wards"
            remarks.append(f"{what} (chance {probability})")
        if self.wind and (pushed := self.wind[step.state % self.shape[1]]):
            remarks.append(f"the wind blew {abs(pushed)} {'up' if pushed > 0 else 'down'}")
        if self.landing(step) != step.next_state:
            remarks.append("fell off the cliff, back to the start")
        elif step.next_state == step.state:
            remarks.append("stayed in place")
        return ", ".join(remarks)

    def as_text(self, state: int, observation: Array) -> str:
        at_row, at_column = divmod(state, self.shape[1])
        top, left = (
            max(0, min(at - TEXT_VIEW // 2, size - TEXT_VIEW))
            for at, size in zip((at_row, at_column), self.shape, strict=True)
        )
        return "\n".join(
            "".join(
                f"[{letter}]" if (r, c) == (at_row, at_column) else f" {letter.replace('F', '.')} "
                for c, letter in enumerate(row[left : left + TEXT_VIEW], left)
            )
            for r, row in enumerate(self.rows[top : top + TEXT_VIEW], top)
        )
