"""For each state, the remembered outcomes that lead to it, as a linked list."""

from typing import NamedTuple

import numpy as np

from agents.memory.learned_model import ENDED, OUTCOMES, LearnedModel
from engine.arrays import Array, Ints, within
from engine.compilable import compilable
from engine.saved_state import Bounds, Saved

NO_LINK = -1


@compilable
class Predecessors(NamedTuple):
    """A link is an outcome's place in the model: (state × actions + action) × OUTCOMES + its own number."""

    outcomes: Array  # the model's, in one row
    first_link: Ints  # of each state
    next_link: Ints

    def saved(self) -> Saved:
        return {"first": self.first_link, "next": self.next_link}

    def is_valid(self, bounds: Bounds) -> bool:
        """Each list must hold just the outcomes that lead to its state, or a walk along it might not end."""
        if not all(within(links, NO_LINK, len(self.next_link) - 1) for links in self[1:]):
            return False
        leads_to = np.where(self.outcomes["times"] > 0, self.outcomes["successor"], ENDED)
        states, links = np.arange(len(self.first_link)), self.first_link
        while len(states := states[links != NO_LINK]):
            links = links[links != NO_LINK]
            if not np.array_equal(leads_to[links], states):
                return False
            leads_to[links], links = ENDED, self.next_link[links]
        return bool((leads_to == ENDED).all())

    def leads_on(self, link: int) -> bool:
        return bool(self.outcomes[link]["times"] > 0 and self.outcomes[link]["successor"] != ENDED)

    def attach(self, cell: int) -> None:
        for link in range(cell * OUTCOMES, (cell + 1) * OUTCOMES):
            if self.leads_on(link):
                state = self.outcomes[link]["successor"]
                self.next_link[link], self.first_link[state] = self.first_link[state], link

    def detach(self, cell: int) -> None:
        """Due before the model changes this cell's outcomes."""
        for link in range(cell * OUTCOMES, (cell + 1) * OUTCOMES):
            if self.leads_on(link):
                state = self.outcomes[link]["successor"]
                before = self.first_link[state]
                if before == link:
                    self.first_link[state] = self.next_link[link]
                    continue
                while self.next_link[before] != link:
                    before = self.next_link[before]
                self.next_link[before] = self.next_link[link]


def make_predecessors(model: LearnedModel) -> Predecessors:
    outcomes = model.outcomes.reshape(-1)
    outcomes.flags.writeable = False  # of this view alone
    return Predecessors(
        outcomes, np.full(len(model.states), NO_LINK, np.int64), np.full(len(outcomes), NO_LINK, np.int64)
    )
