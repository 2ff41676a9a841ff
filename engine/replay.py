"""Recorded steps as an environment and an agent, so that the one loop can play a script's run."""

from typing import Any, NamedTuple

from engine.arrays import Floats, Ints
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import EXPLOITED, EXPLORATION_VALUE, EXPLORED, OWN_RULE, TAKEN, TIE, WHY, Record, copy_into
from engine.schedules import EXPLORATION

FROM, ACTION, TO, ENDING, ROW, FIRST_CHANGE = range(6)  # of a step's moves
REWARD, EPSILON = range(2)  # of its numbers
UNKNOWN = -1  # a row
SHARE_SPAN = 500  # steps over which the share of actions that are not greedy is taken


@compilable
class Tape(NamedTuple):
    """A stretch of a recording."""

    offset: int  # its first step
    moves: Ints  # with one row more, for the step that comes next
    numbers: Floats
    seen_before: Floats
    seen_after: Floats
    changed_cells: Ints  # a row and an action for each change
    changed_to: Floats


@compilable
class ReplayEnv(NamedTuple):
    tape: Tape
    played: Ints  # steps so far
    observation: Floats

    def reset(self) -> int:
        at = self.played[0] - self.tape.offset
        copy_into(self.observation, self.tape.seen_before[at])
        return int(self.tape.moves[at, FROM])

    def step(self, state: int, action: int) -> tuple[int, float, int]:
        tape, at = self.tape, self.played[0] - self.tape.offset
        self.played[0] += 1
        copy_into(self.observation, tape.seen_after[at])
        return int(tape.moves[at, TO]), float(tape.numbers[at, REWARD]), int(tape.moves[at, ENDING])


@compilable
class ReplayAgent(NamedTuple):
    """Its parameters are the script's own table, whose rows need not be the environment's states."""

    tape: Tape
    played: Ints
    parameters: Floats
    visits: Ints
    row_of_state: Ints  # the row that the script last used there
    share: Floats  # of its actions that were not greedy, and how many count
    now: Floats  # the schedules'
    record: Record
    has_own_rows: bool

    def act(self, state: int) -> int:
        at = self.played[0] - self.tape.offset
        action, row = int(self.tape.moves[at, ACTION]), self.tape.moves[at, ROW]
        why = OWN_RULE
        if row != UNKNOWN:
            self.row_of_state[state], why = row, EXPLOITED
            for other in range(self.parameters.shape[1]):
                if self.parameters[row, other] > self.parameters[row, action]:
                    why = EXPLORED
                elif (
                    other != action
                    and why != EXPLORED
                    and self.parameters[row, other] == self.parameters[row, action]
                ):
                    why = TIE
            self.share[1] = min(self.share[1] + 1, SHARE_SPAN)
            self.share[0] += (int(why == EXPLORED) - self.share[0]) / self.share[1]
        epsilon = self.tape.numbers[at, EPSILON]
        if epsilon == epsilon:
            self.now[EXPLORATION] = epsilon
        elif self.share[1]:
            self.now[EXPLORATION] = self.share[0]
        self.record.choice[TAKEN, WHY], self.record.choice[TAKEN, EXPLORATION_VALUE] = why, epsilon
        return action

    def learn(self, step: Transition) -> None:
        tape, at = self.tape, self.played[0] - 1 - self.tape.offset
        self.visits[step.state, step.action] += 1
        for change in range(tape.moves[at, FIRST_CHANGE], tape.moves[at + 1, FIRST_CHANGE]):
            row, action = tape.changed_cells[change, 0], tape.changed_cells[change, 1]
            if self.record.is_on() and (not self.has_own_rows or row == tape.moves[at, ROW]):
                state = step.state if self.has_own_rows else row
                self.record.add_update(
                    state, action, 0, self.parameters[row, action], tape.changed_to[change]
                )
            self.parameters[row, action] = tape.changed_to[change]

    def end_episode(self) -> None:
        pass

    def copy_to(self, history: Any, sample: int) -> None:
        history.keep(sample, self.parameters, self.visits)

    def force(self, action: int) -> None:
        """What was recorded cannot be steered."""

    def tabulate(self, parameters: Floats) -> Floats:
        if not self.has_own_rows:
            return parameters
        values = parameters[self.row_of_state]
        values[self.row_of_state == UNKNOWN] = 0.0
        return values
