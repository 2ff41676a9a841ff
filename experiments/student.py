"""A student's agent: one Python file with `learn(q, step)`, and perhaps `act`."""

import ast
import operator
import random
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from agents.algorithm import Kit
from agents.exploration import Policy
from agents.table import Table
from engine import record
from engine.dials import ALPHA, EPSILON, ONE_OVER_N
from engine.errors import InputError
from engine.protocols import Agent, Transition
from experiments.files import read_text
from experiments.settings import Experiment
from experiments.watchdog import PATIENCE, Stuck, Watchdog


class StudentError(InputError):
    """The student's code failed. The message shows their own line."""


class StudentStep:
    """What `learn` is given."""

    __slots__ = (*Transition._fields, "alpha", "epsilon", "rng", "memory", "_choose", "_next_action")
    terminated: bool

    def __init__(self, step: Transition, agent: "StudentAgent") -> None:
        self.state, self.action, self.reward, self.next_state = step[:4]
        self.terminated, self.truncated, self.gamma = step.terminated, step.truncated, float(step.gamma)
        self.alpha, self.epsilon = (
            agent.q.step_size(step.state, step.action),
            float(agent.q.dials.now[EPSILON]),
        )
        self.rng, self.memory = agent.rng, agent.memory
        self._choose = partial(agent.policy.commit, agent.q, step.next_state)
        self._next_action = 0 if step.terminated else None  # nothing follows a true ending

    @property
    def next_action(self) -> int:
        """Reading it chooses the next action and commits the agent to it."""
        if self._next_action is None:
            self._next_action = self._choose()
        return self._next_action


class StudentPolicy(Policy):
    """The experiment's exploration, unless the file has its own `act`."""

    own_rule: Callable[[int], int] | None = None

    def choose(self, q: Table, state: int) -> int:
        if self.own_rule is None:
            return super().choose(q, state)
        action = self.own_rule(state)
        self.record.choice[record.LATEST] = 0.0
        self.record.choice[record.LATEST, record.WHY] = record.OWN_RULE
        return action


def _may_remember(tree: ast.Module) -> bool:
    """Whether the code could keep anything between steps, outside the table. In doubt, it can."""
    for statement in tree.body:
        constant = isinstance(statement, ast.Assign | ast.Expr) and isinstance(statement.value, ast.Constant)
        if not constant and not isinstance(statement, ast.Import | ast.FunctionDef):
            return True
    for node in ast.walk(tree):
        name = node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
        if (
            name in ("memory", "rng", "random", "getattr", "setattr", "globals", "vars", "open")
            or isinstance(node, ast.Global | ast.ImportFrom)
            or (isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load))
            or (isinstance(node, ast.alias) and node.name not in ("numpy", "math"))
            or (isinstance(node, ast.FunctionDef) and (node.name == "act" or node.decorator_list))
            or (isinstance(node, ast.arguments) and (node.defaults or node.kw_defaults))
        ):
            return True
    return False


class StudentAgent:
    _fields = ("q", "policy", "learned")

    def __init__(self, name: str, source: str, kit: Kit, may_act: bool = True) -> None:
        self.name, self.source, self.may_act = name, source, may_act
        self.q, self.policy = kit.q, StudentPolicy(*kit.policy)
        self.learned = np.zeros(1, np.int64)  # steps so far
        self._watchdog = Watchdog()
        self._step: Transition | None = None
        try:
            tree = ast.parse(source, name)
            self._code = compile(tree, name, "exec")
        except (SyntaxError, ValueError) as error:
            raise self._failure(error) from None
        self.remembers = _may_remember(tree)
        self._start()

    def _start(self) -> None:
        """Run the file afresh, with every source of chance that it might use seeded from the run's seed."""
        seeds = np.random.SeedSequence(self.policy.rng.words.tolist())
        self.rng, self.memory = np.random.default_rng(seeds), dict[Any, Any]()
        random.seed(seeds.generate_state(4).tobytes())
        np.random.seed(seeds.generate_state(4))
        names: dict[str, Any] = {"__name__": "student_agent", "__file__": self.name}
        self._call(exec, self._code, names, patience=5 * PATIENCE)  # imports can be slow
        if not callable(names.get("learn")):
            raise StudentError(f"{self.name} needs a function learn(q, step).")
        self._learn: Any = names["learn"]
        self._act: Any = names.get("act")
        self.policy.own_rule = self._own_action if self.may_act and callable(self._act) else None

    def _call(self, function: Callable[..., Any], *arguments: Any, patience: float = PATIENCE) -> Any:
        try:
            with self._watchdog.guard(patience):
                return function(*arguments)
        except (StudentError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise self._failure(error) from None

    def _failure(self, error: BaseException) -> StudentError:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == self.name]
        number = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
        if isinstance(error, Stuck):
            what = "It is still running after several seconds. Does a loop never end?"
        elif isinstance(error, SystemExit):
            what = "It called exit()."
        else:
            what = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
        code = self.source.split("\n")[number - 1 : number] if number else []
        place = f"{self.name}, line {number}:\n    {code[0].strip()}\n" if code else f"{self.name}: "
        step = self._step
        given = (
            f"\nThe step: state {step[0]}, action {step[1]}, reward {step[2]:g}, next state {step[3]}."
            if step
            else ""
        )
        return StudentError(f"{place}{what}{given}")

    def _own_action(self, state: int) -> int:
        chosen = self._call(self._act, self.q.values, state, float(self.q.dials.now[EPSILON]), self.rng)
        count = int(self.q.choices[state])
        if not isinstance(chosen, int | np.integer) or not 0 <= chosen < count:
            raise StudentError(
                f"{self.name}: act must return a whole number from 0 to {count - 1}, not {chosen!r}."
            )
        return operator.index(chosen)

    def learn(self, step: Transition) -> None:
        values = self.q.values
        if self.q.dials.now[ALPHA] == ONE_OVER_N:
            self.q.updated[step.state, step.action] += 1
        before = values.copy() if self.q.record.is_on() else None
        self._step = step
        self._call(self._learn, values, StudentStep(step, self))
        self._step = None
        self.learned[0] += 1
        if before is not None:
            changed = np.argwhere(before.view(np.int64) != values.view(np.int64)).tolist()
            changed.sort(key=lambda cell: cell != [step.state, step.action])
            for state, action in changed:
                self.q.record.add_update(state, action, 0, before[state, action], values[state, action])

    def store(self) -> None:
        """Its table is its only array, and is always up to date."""

    def resume(self) -> bool:
        if self.learned[0] == 0:
            self._start()
        return self.learned[0] == 0 or not self.remembers


def read_source(experiment: Experiment) -> str | None:
    return read_text(Path(experiment.agent.file)) if experiment.agent.file else None


def agent_maker(experiment: Experiment, source: str | None) -> Callable[[Kit], Agent] | None:
    return (
        None
        if source is None
        else partial(StudentAgent, Path(experiment.agent.file or "agent.py").name, source)
    )
