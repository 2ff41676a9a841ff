"""A student's agent in tdlab's loop. Its code runs in another process: see `agent_code`."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from agents.algorithm import AgentContext
from agents.exploration import Policy
from agents.value_agent import Rule
from agents.values.action_values import ActionValues
from agents.values.table import Table
from engine import record
from engine.arrays import Array
from engine.protocols import Env, Transition
from engine.saved_state import Bounds, Saved
from engine.schedules import ALPHA, EXPLORATION, ONE_OVER_N
from engine.user_code.child.messages import NO_OFFER, encode
from engine.user_code.errors import UserCodeError
from envs.adapter import GymnasiumEnv
from envs.spec import EnvSpec
from experiments.config.settings import Experiment
from experiments.files.access import read_text
from experiments.user_agents.agent_code import AgentCode
from experiments.user_agents.constants import with_options

StudentError = UserCodeError


class Observer:
    """A step's observations and info as Gymnasium gives them, whichever form of the environment runs."""

    def __init__(self, spec: EnvSpec, env: Env) -> None:
        self.spec, self.env = spec, env

    def _observation(self, state: int) -> Any:
        if isinstance(self.env, GymnasiumEnv):
            return deepcopy(self.env.seen)  # an environment may change its array in place
        return self.spec.observation_of(state, self.env.observation)

    def begin(self, state: int) -> None:
        self._before = self._observation(state)

    def end(self, step: Transition) -> bytes:
        env = self.env
        info = env.info if isinstance(env, GymnasiumEnv) else self.spec.info_of(step, env.observation)
        return encode((self._before, self._observation(step.next_state), info))


class StudentPolicy(Policy):
    """The experiment's exploration, unless the file has its own `act`."""

    code: AgentCode
    observer: Observer | None = None
    next_state: int  # of the step that is being learned from
    commits = False  # whether the agent read the next action when it last could
    _before_offer: Array | None = None  # the random state

    def select(self, q: ActionValues, state: int) -> int:
        if not self.code.is_loaded:
            self.code.load()
        if self.observer:
            self.observer.begin(state)
        return Policy.select(self, q, state)

    def choose(self, q: ActionValues, state: int) -> int:
        if not self.code.acts:
            return Policy.choose(self, q, state)
        action = self.code.act(state, float(q.schedules.now[EXPLORATION]), q.legal[state])
        self.record.choice[record.LATEST] = 0.0
        self.record.choice[record.LATEST, record.WHY] = record.OWN_RULE
        return action

    def offer(self, q: ActionValues, step: Transition) -> int:
        """Commit ahead for an agent that will probably ask, since asking costs as much as the whole step."""
        self.next_state, self._before_offer = step.next_state, None
        if not self.commits or step.terminated or self.code.acts or self.record.is_on():
            return NO_OFFER
        self._before_offer = self.rng.words.copy()
        return self.commit(q, step.next_state)

    def withdraw(self) -> None:
        self.commits = False
        if self._before_offer is not None:
            self.rng.words[:], self._before_offer = self._before_offer, None
            self.release()

    def commit_next(self, q: ActionValues) -> int:
        self.withdraw()
        self.commits = True
        return self.commit(q, self.next_state)


class StudentAgent:
    """A rule for `ValueAgent`. Nothing in it refers back to it, so its process is free once it is dropped."""

    def __init__(self, file: str, source: str, context: AgentContext) -> None:
        self.code = AgentCode(file, source, context.q.legal.shape)
        self.code.values[:] = context.q.function.parameters
        self.q, self.policy = (
            context.q._replace(function=Table(self.code.values)),
            StudentPolicy(*context.policy),
        )
        self.policy.code, self.remembers = self.code, self.code.remembers
        self.learned = np.zeros(1, np.int64)  # steps so far
        self._callbacks = {"commit": partial(self.policy.commit_next, self.q)}
        self.resume()

    def saved(self) -> Saved:
        return {"learned": self.learned}

    def is_valid(self, bounds: Bounds) -> bool:
        return bool(self.learned[0] >= 0)

    def observe(self, spec: EnvSpec, env: Env) -> None:
        if self.code.observes:
            self.policy.observer = Observer(spec, env)

    def learn(self, step: Transition) -> None:
        q, policy, values = self.q, self.policy, self.code.values
        schedules = q.schedules.now.tolist()
        alpha = schedules[ALPHA]
        if alpha == ONE_OVER_N:
            q.updated[step.state, step.action] += 1
            alpha = q.step_size(step.state, step.action)
        before = values.copy() if q.record.is_on() else None
        seen = policy.observer.end(step) if policy.observer else b""
        if not self.code.learn(
            step, alpha, schedules[EXPLORATION], seen, self._callbacks, policy.offer(q, step)
        ):
            policy.withdraw()
        self.learned[0] += 1
        if before is not None:
            changed = np.argwhere(before.view(np.int64) != values.view(np.int64)).tolist()
            changed.sort(key=lambda cell: cell != [step.state, step.action])
            for state, action in changed:
                q.record.add_update(state, action, 0, before[state, action], values[state, action])

    def store(self) -> None:
        """Its table is its only array, and is always up to date."""

    def resume(self) -> bool:
        at_start = self.learned[0] == 0
        if at_start:
            self.code.seed = self.policy.rng.words.tolist()
        if at_start or not self.code.process.is_running:
            self.code.is_loaded = False
        return at_start or not self.remembers


def read_source(experiment: Experiment) -> str | None:
    if not experiment.agent.file:
        return None
    source = read_text(Path(experiment.agent.file))
    with_options(source, experiment.agent.options)  # a study refuses a misspelt one before any run
    return source


def agent_maker(experiment: Experiment, source: str | None) -> Callable[[AgentContext], Rule] | None:
    if source is None:
        return None
    agent = experiment.agent
    return partial(StudentAgent, agent.file or "agent.py", with_options(source, agent.options))
