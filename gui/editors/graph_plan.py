"""An MDP as it is being edited. It may be unfinished or wrong, and every edit gives a new one."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, product
from typing import Any, NamedTuple, Self

import numpy as np

from engine.errors import InputError
from envs.mdp.csv_text import COLUMNS, read_columns, read_number
from envs.mdp.spec import MDP_ID, RECYCLING_ROBOT
from envs.mdp.transitions import Start
from experiments.config.model_files import model_text
from gui.scenes.graph.placing import place_states

Place = tuple[float, float]
MOST_STATES, MOST_ROWS = 60, 250


class TransitionRow(NamedTuple):
    """As it was typed."""

    state: str = ""
    action: str = ""
    next_state: str = ""
    probability: str = "1"
    reward: str = "0"

    @property
    def is_arrow(self) -> bool:
        return all(self[:3])


def number_in(cell: str) -> float:
    try:
        return read_number(cell)
    except ValueError:
        return math.nan


def _unused(pattern: str, taken: Iterable[str]) -> str:
    names = set(taken)
    return next(name for number in count(1) if (name := pattern.format(number)) not in names)


@dataclass(frozen=True)
class GraphPlan:
    rows: tuple[TransitionRow, ...] = ()
    pinned: Mapping[str, Place] = field(default_factory=dict)  # the states that were put somewhere
    start: Start = None
    gamma: float = 0.9
    max_steps: int | None = None

    @classmethod
    def from_env(cls, env: Mapping[str, Any], gamma: float) -> Self:
        """Its sums need not be right, since mending them is what the editor is for."""
        given = env.get("model", RECYCLING_ROBOT)
        if isinstance(given, list):
            listed = [TransitionRow(*map(str, row)) for row in given if len(row) == len(COLUMNS)]
            ends = [str(row[0]) for row in given if len(row) == 1]
        else:
            table = read_columns(text) if (text := model_text(given)).count("\n") < 10 * MOST_ROWS else None
            if table is None:
                raise cls._too_large()
            listed = [TransitionRow(*map(str.strip, row)) for row in zip(*table.cells, strict=True)]
            ends = table.ends
        layout = env.get("options", {}).get("layout", {})
        plan = cls(tuple(listed), {}, env.get("start"), gamma, env.get("max_steps"))
        if len({*plan.states, *ends}) > MOST_STATES or len(listed) > MOST_ROWS:
            raise cls._too_large()
        known = {name: tuple(layout[name]) for name in [*plan.states, *ends] if name in layout}
        plan = replace(plan, pinned=known)
        for name in ends:
            plan = plan if name in plan.states else plan.moved(name, _roomiest(plan.places.values()))
        return plan

    @staticmethod
    def _too_large() -> InputError:
        size = f"{MOST_STATES} states and {MOST_ROWS} transitions"
        return InputError(f"the editor draws up to {size}. Change a larger table in a spreadsheet.")

    def to_env(self) -> dict[str, Any]:
        """A state that the user placed is meant, so it gets a row of its own if it has no other."""
        acting = {row.state for row in self.rows}
        ends = [[name] for name in self.pinned if name not in acting]
        layout = {name: [round(part, 3) for part in place] for name, place in self.places.items()}
        env: dict[str, Any] = {"id": MDP_ID, "model": [*map(list, self.rows), *ends], "start": self.start}
        env |= {"max_steps": self.max_steps, "options": {"layout": layout} if self.pinned else None}
        return {key: value for key, value in env.items() if value is not None}

    @cached_property
    def states(self) -> tuple[str, ...]:
        named = [*(row.state for row in self.rows), *(row.next_state for row in self.rows), *self.pinned]
        return tuple(filter(None, dict.fromkeys(named)))

    @cached_property
    def places(self) -> dict[str, Place]:
        if not self.pinned:
            index = self.states.index
            links = [(index(row.state), index(row.next_state)) for row in self.rows if row.is_arrow]
            return dict(
                zip(self.states, map(tuple, place_states(len(self.states), links).tolist()), strict=True)
            )
        places = dict(self.pinned)
        for name in self.states:
            places[name] = places.get(name) or _roomiest(places.values())
        return places

    @property
    def starts(self) -> set[str]:
        if isinstance(self.start, Mapping):
            return {name for name, share in self.start.items() if share}
        return set(self.states[:1] if self.start is None else [str(self.start)])

    def moved(self, state: str, place: Place) -> Self:
        return replace(self, pinned={**self.places, state: place})

    def with_new_state(self, place: Place | None = None) -> tuple[Self, str]:
        name = _unused("s{}", self.states)
        return self.moved(name, place or _roomiest(self.places.values())), name

    def with_row(self, number: int, row: TransitionRow) -> Self:
        """In place of that one, or after the last."""
        return replace(self, rows=(*self.rows[:number], row, *self.rows[number + 1 :]))

    def linked(self, state: str, action: str, next_state: str) -> tuple[Self, int]:
        """With one more outcome, of a new action if none is named. Also returns the number of its row.

        It gets the probability that is left, or else an even share where the others were even.
        """
        action = action or _unused("a{}", (row.action for row in self.rows if row.state == state))
        rows = list(self.rows)
        own = [number for number, row in enumerate(rows) if row[:2] == (state, action)]
        shares = [number_in(rows[number].probability) for number in own]
        share = f"{1 - sum(shares):.6g}" if sum(shares) < 1 - 1e-9 else "0"
        if share == "0" and len(set(shares)) == 1:
            share = f"1/{len(own) + 1}"
            for number in own:
                rows[number] = rows[number]._replace(probability=share)
        number = own[-1] + 1 if own else len(rows)
        rows.insert(number, TransitionRow(state, action, next_state, share))
        return replace(self, rows=tuple(rows), pinned=self.places), number

    def with_state_renamed(self, old: str, new: str) -> Self:
        def name(state: str) -> str:
            return new if state == old else state

        rows = tuple(
            row._replace(state=name(row.state), next_state=name(row.next_state)) for row in self.rows
        )
        start = self.start
        if isinstance(start, Mapping):
            start = {name(state): share for state, share in start.items()}
        elif start is not None:
            start = name(str(start))
        return replace(
            self, rows=rows, pinned={name(s): place for s, place in self.pinned.items()}, start=start
        )

    def with_action_renamed(self, state: str, old: str, new: str) -> Self:
        rows = (row._replace(action=new) if row[:2] == (state, old) else row for row in self.rows)
        return replace(self, rows=tuple(rows))

    def without(self, numbers: Iterable[int], state: str = "") -> Self:
        """Those rows, and that state with every arrow to and from it."""
        gone = set(numbers)
        rows = [row for number, row in enumerate(self.rows) if number not in gone]
        return replace(
            self,
            rows=tuple(row for row in rows if not state or state not in (row.state, row.next_state)),
            pinned={name: place for name, place in self.pinned.items() if name != state},
            start=None if state in self.starts else self.start,
        )


def _roomiest(taken: Iterable[Place]) -> Place:
    spots, others = (
        np.array(list(product(np.linspace(0, 1, 9), [0.5, 0, 1, 0.25, 0.75]))),
        np.array(list(taken)),
    )
    room = np.linalg.norm((spots[:, None] - others) * (1, 0.3), axis=2).min(axis=1) if len(others) else [0]
    x, y = spots[np.argmax(np.round(room, 1))].tolist()
    return x, y
