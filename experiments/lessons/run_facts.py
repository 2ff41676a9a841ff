"""What can be quoted or asked about a run, at the place where a page stands."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from agents.planning.optimum import TIED, best_actions
from engine.arrays import Floats
from engine.errors import InputError, suggest
from engine.model import owners
from engine.schedules import EXPLORATION
from engine.step import Step
from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import final_episodes
from experiments.lessons.facts import Fact, Value, figure, whole_number
from experiments.lessons.format import Position
from experiments.lessons.positions import go_to, sweep_at
from experiments.runs.run import Run

MOST_OPTIONS = 20


def _known(thing: Any, lack: str) -> Any:
    if thing is None:
        raise InputError(lack)
    return thing


class Standpoint:
    """Moves the run to the spot. Use it before the run moves on."""

    def __init__(self, run: Run, position: Position, progress: ProgressCallback = ignore_progress) -> None:
        go_to(run, position, progress)
        self.run, self.position, self.progress, self.spec = run, position, progress, run.spec
        self.sweep = sweep_at(run, position, progress) if position.is_plan else None
        if position.select is not None:
            self.state(str(position.select))

    @property
    def sweeps(self) -> int:
        return self.sweep.number if self.sweep else 0

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.run.experiment, flipped=self.run.trainer.flipped)

    @cached_property
    def step(self) -> Step:
        return _known(self.run.trainer.last_step(), "no step has been taken at this place.")

    @property
    def update(self) -> np.void:
        if not len(self.step.updates):
            raise InputError("this step updates nothing.")
        return self.step.updates[0]

    @cached_property
    def q(self) -> Floats:
        """The table that is on show."""
        if self.position.is_plan:
            return self.sweep.q[: len(self.run.q)] if self.sweep else np.zeros_like(self.run.q)
        if self.run.trainer.observations is not None:
            return self.run.trainer.agent.tabulate(self.learned)
        return self.step.undo(self.run.q) if self.position.phase != "learn" and self.run.steps else self.run.q

    @cached_property
    def learned(self) -> Floats:
        """The parameters behind it. The record cannot undo a change of weights, but a step back can."""
        run, steps = self.run, self.run.steps
        if run.trainer.observations is None:
            return self.q
        run.seek(steps - (self.position.phase != "learn"), self.progress)
        weights = run.learned.copy()
        run.seek(steps, self.progress)
        return weights

    @cached_property
    def exact(self) -> Floats:
        solution = self.evaluator.solution(self.run.experiment.agent.gamma, self.progress)
        return self.modelled(solution).q[: len(self.run.q)]

    @staticmethod
    def modelled(thing: Any) -> Any:
        return _known(thing, "this needs the environment's model, which is not known.")

    def state(self, word: str) -> int:
        if word in ("here", "next"):
            return self.step.state if word == "here" else self.step.next_state
        return whole_number(word, "a state", 0, len(self.run.q) - 1)

    def actions(self, state: int) -> tuple[str, ...]:
        return tuple(self.spec.action_name(state, a) for a in self.spec.actions_in(state))

    def cell(self, state_word: str, name: str) -> tuple[int, int]:
        actions = self.actions(state := self.state(state_word))
        if name not in actions:
            raise InputError(f"there is no action “{name[:60]}”. {suggest(name, actions)}")
        return state, self.spec.actions_in(state)[actions.index(name)]

    def row(self, table: Floats, word: str) -> Floats:
        return table[self.state(word), self.spec.legal[self.state(word)]]

    def value(self, word: str) -> float:
        return float(self.sweep.values[self.state(word)] if self.sweep else self.row(self.q, word).max())

    def best(self, table: Floats, word: str) -> Value:
        options = self.actions(state := self.state(word))
        if len(options) > MOST_OPTIONS:
            raise InputError(f"{len(options):,} actions are too many to choose from.")
        chosen = best_actions(table[[state]], self.spec.legal[[state]], TIED)[0]
        right = tuple(self.spec.action_name(state, action) for action in np.flatnonzero(chosen).tolist())
        return Value(" or ".join(right), options=options, right=right)

    def probability(self, successor: str, state: str, action: str) -> Value:
        model, cell = self.modelled(self.spec.model), self.cell(state, action)
        blocks = owners(model.more) == cell[0], cell[1]
        return figure(model.probability[blocks][model.successor[blocks] == self.state(successor)].sum(), True)

    def rewards(self) -> Floats:
        if not self.run.episodes:
            raise InputError("no episode has ended at this place.")
        return self.run.branch.log.reward[: self.run.episodes]

    def changed(self) -> int:
        start = 0.0 if self.position.is_plan else self.run.first_q
        return int((self.q != start).any(axis=1).sum())

    def goals(self) -> int:
        return int(self.run.endings[_known(self.spec.goal, "there is no goal here.")])


def _number(compute: Callable[..., Any], *arguments: str) -> Fact:
    return Fact(lambda *given: figure(compute(*given)), arguments)


def _word(compute: Callable[[Standpoint], str]) -> Fact:
    return Fact(lambda at: Value(compute(at)), kind="word")


def _of_update(field: str) -> Fact:
    return _number(lambda at: at.update[field])


UPDATE_FACTS = {name: _of_update(name) for name in ("old", "future", "target", "new", "alpha")}
RUN_FACTS = UPDATE_FACTS | {
    "gamma": _number(lambda at: at.run.experiment.agent.gamma),
    "epsilon": _number(lambda at: at.run.now[EXPLORATION]),
    "episode": _number(lambda at: at.run.episodes + (at.run.episode_step > 0)),
    "step": _number(lambda at: at.step.episode_step),
    "sweep": _number(lambda at: at.sweeps),
    "state": _word(lambda at: at.spec.state_name(at.step.state)),
    "action": _word(lambda at: at.spec.action_name(at.step.state, at.step.action)),
    "reward": _number(lambda at: at.step.reward),
    "tries": _number(lambda at: at.run.visits[at.step.state, at.step.action]),
    "q": _number(lambda at, *cell: at.q[at.cell(*cell)], "STATE", "ACTION"),
    "value": _number(Standpoint.value, "STATE"),
    "best": Fact(lambda at, state: at.best(at.q, state), ("STATE",), "choice"),
    "exact_q": _number(lambda at, *cell: at.exact[at.cell(*cell)], "STATE", "ACTION"),
    "exact_value": _number(lambda at, state: at.row(at.exact, state).max(), "STATE"),
    "exact_best": Fact(lambda at, state: at.best(at.exact, state), ("STATE",), "choice"),
    "chance": Fact(Standpoint.probability, ("TO", "FROM", "ACTION")),
    "states": _number(lambda at: len(at.q)),
    "visited": _number(lambda at: at.run.visits.any(axis=1).sum()),
    "changed": _number(Standpoint.changed),
    "weights": _number(lambda at: at.run.learned.size),
    "goals": _number(Standpoint.goals),
    "mean_reward": _number(lambda at: at.rewards().mean()),
    "final_reward": _number(lambda at: at.rewards()[final_episodes(at.run.episodes)].mean()),
    "greedy_reward": _number(lambda at: at.evaluator.performance(at.learned, progress=at.progress).reward),
    "optimal_reward": _number(lambda at: at.modelled(at.evaluator.best_reward(at.progress))),
}
