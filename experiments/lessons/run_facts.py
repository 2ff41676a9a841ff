"""What can be quoted or asked about a run, at the place where a page stands."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from agents.planning import TIED, best_actions
from engine.arrays import Floats
from engine.dials import EPSILON
from engine.errors import InputError, suggest
from engine.step import Step
from engine.tick import Tick, no_tick
from experiments.evaluation import Judge
from experiments.lessons.facts import Fact, Value, figure, whole_number
from experiments.lessons.format import Spot
from experiments.lessons.spots import go_to, sweep_at
from experiments.run import Run
from experiments.summary import final_episodes

MOST_OPTIONS = 20


def _known(thing: Any, lack: str) -> Any:
    if thing is None:
        raise InputError(lack)
    return thing


class Standpoint:
    """Moves the run to the spot. Use it before the run moves on."""

    def __init__(self, run: Run, spot: Spot, tick: Tick = no_tick) -> None:
        go_to(run, spot, tick)
        self.run, self.spot, self.tick, self.description = run, spot, tick, run.description
        self.sweep = sweep_at(run, spot, tick) if spot.is_plan else None
        if spot.select is not None:
            self.state(str(spot.select))

    @property
    def sweeps(self) -> int:
        return self.sweep.number if self.sweep else 0

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.run.experiment)

    @cached_property
    def step(self) -> Step:
        return _known(self.run.machine.last_step(), "no step has been taken at this place.")

    @property
    def update(self) -> np.void:
        if not len(self.step.updates):
            raise InputError("this step updates nothing.")
        return self.step.updates[0]

    @cached_property
    def q(self) -> Floats:
        """The table that is on show."""
        if self.spot.is_plan:
            return self.sweep.q[: len(self.run.q)] if self.sweep else np.zeros_like(self.run.q)
        return self.step.undo(self.run.q) if self.spot.phase != "learn" and self.run.steps else self.run.q

    @cached_property
    def exact(self) -> Floats:
        solution = self.judge.solution(self.run.experiment.agent.gamma, self.tick)
        return self.modelled(solution).q[: len(self.run.q)]

    @staticmethod
    def modelled(thing: Any) -> Any:
        return _known(thing, "this needs the environment's model, which is not known.")

    def state(self, word: str) -> int:
        if word in ("here", "next"):
            return self.step.state if word == "here" else self.step.next_state
        return whole_number(word, "a state", 0, len(self.run.q) - 1)

    def actions(self, state: int) -> tuple[str, ...]:
        return tuple(self.description.action_name(state, a) for a in range(self.description.choices[state]))

    def cell(self, state_word: str, name: str) -> tuple[int, int]:
        actions = self.actions(state := self.state(state_word))
        if name not in actions:
            raise InputError(f"there is no action “{name[:60]}”. {suggest(name, actions)}")
        return state, actions.index(name)

    def row(self, table: Floats, word: str) -> Floats:
        return table[self.state(word), : self.description.choices[self.state(word)]]

    def best(self, table: Floats, word: str) -> Value:
        options = self.actions(state := self.state(word))
        if len(options) > MOST_OPTIONS:
            raise InputError(f"{len(options):,} actions are too many to choose from.")
        chosen = best_actions(table[[state]], self.description.choices[[state]], TIED)[0]
        right = tuple(options[action] for action in np.flatnonzero(chosen))
        return Value(" or ".join(right), options=options, right=right)

    def chance(self, successor: str, state: str, action: str) -> Value:
        model, cell = self.modelled(self.description.model), self.cell(state, action)
        return figure(model.chance[cell][model.successor[cell] == self.state(successor)].sum(), True)

    def rewards(self) -> Floats:
        if not self.run.episodes:
            raise InputError("no episode has ended at this place.")
        return self.run.branch.log.reward[: self.run.episodes]

    def changed(self) -> int:
        start = 0.0 if self.spot.is_plan else self.run.branch.history.values[0]
        return int((self.q != start).any(axis=1).sum())

    def goals(self) -> int:
        return int(self.run.machine.cursor.endings[_known(self.description.goal, "there is no goal here.")])


def _number(compute: Callable[..., Any], *arguments: str) -> Fact:
    return Fact(lambda *given: figure(compute(*given)), arguments)


def _word(compute: Callable[[Standpoint], str]) -> Fact:
    return Fact(lambda at: Value(compute(at)), kind="word")


def _of_update(field: str) -> Fact:
    return _number(lambda at: at.update[field])


UPDATE_FACTS = {name: _of_update(name) for name in ("old", "future", "target", "new", "alpha")}
RUN_FACTS = UPDATE_FACTS | {
    "gamma": _number(lambda at: at.run.experiment.agent.gamma),
    "epsilon": _number(lambda at: at.run.machine.dials.now[EPSILON]),
    "episode": _number(lambda at: at.run.episodes + (at.run.machine.age > 0)),
    "step": _number(lambda at: at.step.age),
    "sweep": _number(lambda at: at.sweeps),
    "state": _word(lambda at: at.description.state_name(at.step.state)),
    "action": _word(lambda at: at.description.action_name(at.step.state, at.step.action)),
    "reward": _number(lambda at: at.step.reward),
    "tries": _number(lambda at: at.run.machine.q.visits[at.step.state, at.step.action]),
    "q": _number(lambda at, *cell: at.q[at.cell(*cell)], "STATE", "ACTION"),
    "value": _number(lambda at, state: at.row(at.q, state).max(), "STATE"),
    "best": Fact(lambda at, state: at.best(at.q, state), ("STATE",), "choice"),
    "exact_q": _number(lambda at, *cell: at.exact[at.cell(*cell)], "STATE", "ACTION"),
    "exact_value": _number(lambda at, state: at.row(at.exact, state).max(), "STATE"),
    "exact_best": Fact(lambda at, state: at.best(at.exact, state), ("STATE",), "choice"),
    "chance": Fact(Standpoint.chance, ("TO", "FROM", "ACTION")),
    "states": _number(lambda at: len(at.q)),
    "visited": _number(lambda at: at.run.machine.q.visits.any(axis=1).sum()),
    "changed": _number(Standpoint.changed),
    "goals": _number(Standpoint.goals),
    "mean_reward": _number(lambda at: at.rewards().mean()),
    "final_reward": _number(lambda at: at.rewards()[final_episodes(at.run.episodes)].mean()),
    "greedy_reward": _number(lambda at: at.judge.outlook(at.q, tick=at.tick).reward),
    "optimal_reward": _number(lambda at: at.modelled(at.judge.best_reward(at.tick))),
}
