"""What the latest step did, written by the code that did it. `engine.step` reads it back."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, within
from engine.compilable import compilable, compilable_function
from engine.protocols import Transition
from engine.saved_state import Bounds, Saved

# Why an action was taken.
EXPLORED, EXPLOITED, TIE, SOFTMAX, UCB, DRIVEN, OVERRIDDEN, OWN_RULE, FOLLOWED, STARTED = range(10)
# What an update came from.
DIRECT, TRACE, PLANNED, AVERAGED, REPLAYED, REINFORCED, QUEUED = range(7)

UPDATE = np.dtype(
    # `layer` is 0 for the table that is shown. `source` is the next action whose value was used, or -1.
    [(name, np.int64) for name in ("state", "action", "kind", "layer", "source")]
    + [
        (name, np.float64)
        for name in ("alpha", "trace", "reward", "discount", "future", "target", "old", "new")
    ]
)
STEP = np.dtype(
    [
        (name, np.int64)
        for name in ("episode_step", "state", "action", "next_state", "next_action", "ending", "committed")
    ]
    + [("reward", np.float64), ("gamma", np.float64)]
)
ON, UPDATES = range(2)
TAKEN, LATEST = range(2)  # an agent that commits has chosen again by the end of its step
WHY, EXPLORATION_VALUE, PROBABILITIES = range(3)


@compilable_function
def copy_into(target: Array, source: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@compilable
class Record(NamedTuple):
    flags: Ints  # whether steps are being recorded, and how many updates this one has made
    facts: Array  # one STEP
    choice: Floats  # rows TAKEN and LATEST: why, ε, then each action's probability
    before: Floats  # the environment's observation
    updates: Array

    def saved(self) -> Saved:
        """A checkpoint keeps the updates apart, since few of them are in use."""
        return {"flags": self.flags, "facts": self.facts, "choice": self.choice, "before": self.before}

    def is_valid(self, bounds: Bounds) -> bool:
        facts = self.facts[0]
        cells = [facts["state"], facts["action"]], [facts["next_state"], max(0, facts["next_action"])]
        return bounds.hold_cells(np.array(cells)) and within(self.choice[:, WHY], 0, STARTED)

    def is_on(self) -> bool:
        return bool(self.flags[ON] != 0)

    def begin(self, observation: Floats) -> None:
        self.flags[ON], self.flags[UPDATES] = 1, 0
        self.facts[0]["next_action"] = -1
        copy_into(self.before, observation)

    def note_move(self, step: Transition, episode_step: int, ending: int) -> None:
        facts = self.facts[0]
        facts["episode_step"], facts["ending"] = episode_step, ending
        facts["state"], facts["action"], facts["next_state"] = step.state, step.action, step.next_state
        facts["reward"], facts["gamma"] = step.reward, step.gamma

    def add_update(self, state: int, action: int, layer: int, old: float, new: float) -> None:
        """List a changed cell. The caller may then fill in more of `last_update`."""
        self.flags[UPDATES] += 1
        update = self.last_update()
        update["state"], update["action"], update["layer"] = state, action, layer
        update["kind"], update["source"], update["trace"] = DIRECT, -1, 1.0
        update["reward"], update["discount"] = self.facts[0]["reward"], self.facts[0]["gamma"]
        update["alpha"] = update["future"] = update["target"] = 0.0
        update["old"], update["new"] = old, new

    def last_update(self) -> np.void:
        return self.updates[min(self.flags[UPDATES], len(self.updates)) - 1]


def make_record(actions: int, observed: int, most_updates: int) -> Record:
    """`most_updates` is of one step. Memory that no step writes to is never really taken."""
    updates = np.zeros(most_updates, UPDATE)
    choice = np.zeros((2, PROBABILITIES + actions))
    return Record(np.zeros(2, np.int64), np.zeros(1, STEP), choice, np.zeros(observed), updates)
