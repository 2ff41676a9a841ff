"""One seed of an experiment, assembled and ready for the loop. It has no memory of its past."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from agents.algorithm import AgentContext
from agents.deep.dqn import Dqn
from agents.exploration import make_policy
from agents.observing_agent import ObservingAgent
from agents.planning.optimum import reachable
from agents.prediction.predictor import OneAction, make_predictor
from agents.registry import ALGORITHMS
from agents.value_agent import Rule, ValueAgent
from agents.values.action_values import ValueFunction, make_action_values
from agents.values.approximator import FunctionContext
from agents.values.linear import Basis
from agents.values.observations import Observations, make_observations
from agents.values.registry import APPROXIMATORS, TABLE
from agents.values.table import Table
from engine import limits
from engine.arrays import Array, Floats, Ints, constant
from engine.errors import InputError
from engine.log import History, make_history
from engine.loop import EPISODE_STEP, EPISODES, STATE, STEPS, make_cursor
from engine.loop_runner import Engine, LoopRunner
from engine.protocols import Agent, Env, Foreign
from engine.record import make_record
from engine.rng import Rng, seeded_rngs
from engine.saved_state import Bounds, Saved, are_valid, saved_arrays
from engine.schedules import make_schedules
from engine.settings import schedule_row
from engine.step import Step, listed_updates, read_step
from envs.adapter import GymnasiumEnv
from envs.spec import EnvSpec, Flipped
from envs.table import TableEnv
from experiments.config.applicability import check_weights
from experiments.config.env_specs import spec_of
from experiments.config.settings import Experiment
from experiments.runs.buffer_blocks import BufferCopier
from experiments.runs.changing_env import ChangingEnv, flipped_at
from experiments.runs.checkpoint import Checkpoint
from experiments.runs.given_policy import given_policy
from experiments.runs.input_space import input_space
from experiments.user_agents.agent import StudentAgent
from experiments.user_agents.timed_runner import TimedRunner

IMPORTED_UPDATES = 300  # that α = 1/n takes each value of an imported table to rest on


def make_env(spec: EnvSpec, rng: Rng, engine: Engine, starts_anywhere: bool = False) -> Env:
    if starts_anywhere:
        env = None if spec.model is None else spec.own_env_from(rng, reachable(spec.model))
        if env is None:
            raise InputError("this environment cannot be started in a chosen state.", "exploration.strategy")
        return env
    own = None if engine == "gymnasium" and spec.in_gymnasium else spec.own_env(rng)
    return GymnasiumEnv(spec, rng) if own is None else own


class Trainer:
    given: Floats | None = None  # in prediction, the policy: each action's probability in each state
    settings: Mapping[str, Any] = {}  # the agent's
    changing: ChangingEnv | None = None  # where walls can come and go
    starts_anywhere = learns_policy = False
    has_values = True  # a script may keep no table
    _held: Flipped = frozenset()
    observations: Observations | None = None  # where the values are not a table
    basis: Basis | None = None  # where they are linear
    _buffer: BufferCopier | None = None

    def __init__(
        self,
        experiment: Experiment,
        engine: Engine = "auto",
        wait_for_compile: bool = True,
        table: Floats | None = None,
        make_rule: Callable[[AgentContext], Rule] | None = None,
    ) -> None:
        """`table` holds the parameters to start from, and `make_rule` replaces the experiment's algorithm."""
        experiment, self.rngs = experiment.with_rates(), seeded_rngs(experiment.seed)
        self.spec = spec = spec_of(experiment.env).drawn(self.rngs.builder)
        self.starts_anywhere, self.learns_policy = experiment.explores_starts, experiment.learns_policy
        self.env = make_env(spec, self.rngs.env, engine, self.starts_anywhere)
        self.schedules = make_schedules(*(schedule_row(each.value) for each in experiment.parameters))
        self.cursor = make_cursor(max(spec.endings) + 1, spec.max_steps)
        # A built-in rule updates a cell for each step of the episode, or each planning step; others any cell.
        # A policy and its critic have one each.
        most = (
            max(2 * spec.max_steps, limits.PLANNING_STEPS, spec.legal.size if experiment.agent.file else 0)
            + 1
        )
        self.record = make_record(len(spec.actions), spec.observed, most)
        algorithm = ALGORITHMS[experiment.agent.algorithm]
        if experiment.approximator != TABLE:
            age = 1 if make_rule else algorithm.looks_back(experiment.agent.model_dump(), spec.max_steps)
            self.observations = make_observations(input_space(spec), self.env.observation, age + 1)
        context, build = self._context(experiment, table), make_rule or algorithm.build
        self.settings = context.settings
        self.agent: Agent
        if experiment.predicts:
            self.given = given_policy(experiment, spec)
            self.rule = build(context._replace(policy=OneAction(np.ones(1))))  # type: ignore[arg-type]
            at_random = algorithm.plays_at_random and not make_rule
            behaviour = np.ones(spec.table_shape) * (spec.random_play or 1) if at_random else self.given
            self.agent = make_predictor(self.rule, context.policy, self.given, behaviour, spec.legal)
        else:
            self.rule = build(context)
            self.agent = ValueAgent(self.rule) if make_rule else algorithm.agent(self.rule)
        if self.observations is not None:
            self.agent = ObservingAgent(self.agent, self.observations)
        self._foreign = [part for part in (self.env, self.rule) if isinstance(part, Foreign)]
        env = {"env.rng": self.rngs.env, "env.observation": self.env.observation, "env": self.env}
        self._parts: Saved = {"cursor": self.cursor, "schedules": self.schedules, "record": self.record}
        self._parts |= {**env, "agent": self.agent}
        self.arrays = saved_arrays(self._parts, self.record.updates)
        parts = self.env, self.agent, self.schedules, self.cursor, self.record
        if isinstance(self.rule, StudentAgent):
            self.rule.observe(spec, self.env)
            self.loop: LoopRunner = TimedRunner(parts, "python", False)
        else:
            self.loop = LoopRunner(parts, engine, wait_for_compile)
        if isinstance(self.rule, Dqn):
            self._buffer = BufferCopier(self.rule.batch.buffer, self.arrays)
            self.loop.idle_until = self.rule.learning_starts - 1
        if spec.takes_walls and isinstance(self.env, TableEnv):
            self.changing = ChangingEnv(spec, self.env)
            self.loop.env_at = self.changing.env_at

    @property
    def flipped(self) -> Flipped:
        """The walls as they are now."""
        return flipped_at(self.spec, self.changing.events, self.steps) if self.changing else self._held

    def hold_walls(self, flipped: Flipped) -> None:
        """Keep them so, whatever was scheduled."""
        if self.changing:
            self.loop.swap_env(self.changing.env_with(flipped))
            self.loop.env_at, self.changing, self._held = None, None, flipped

    def _function(self, experiment: Experiment, parameters: Floats | None, actions: int) -> ValueFunction:
        agent, spec = experiment.agent, self.spec
        if self.observations is None:
            values = (
                np.full((len(spec.legal), actions), agent.initial_value) if parameters is None else parameters
            )
            return Table(np.array(values, np.float64, order="C"))
        approximator, settings = APPROXIMATORS[experiment.approximator], agent.model_dump()
        check_weights(experiment, spec)
        context = FunctionContext(
            input_space(spec)._replace(actions=actions), self.observations, settings, self.rngs.agent
        )
        function = approximator.build(context)
        self.basis = approximator.basis and approximator.basis(context.space, settings)
        if parameters is not None:
            if parameters.shape != function.parameters.shape:
                raise InputError('a Q-table can only be given to "table".', "agent.approximator")
            function.parameters[:] = parameters
        return function

    def _context(self, experiment: Experiment, table: Floats | None) -> AgentContext:
        agent, exploration, spec = experiment.agent, experiment.exploration, self.spec
        # An actor makes its own softmax of this. A test of it takes the likeliest action, since ε is then 0.
        legal, strategy = spec.legal, "epsilon-greedy" if experiment.learns_policy else exploration.strategy
        if experiment.predicts:
            legal, strategy = constant(np.ones((len(legal), 1), np.bool_)), "random"
            if table is not None and self.observations is None and table.shape != legal.shape:
                raise InputError(
                    "prediction starts from no Q-table. Give its file as agent.policy.", "agent.algorithm"
                )
        function, unroll = (
            self._function(experiment, table, legal.shape[1]),
            not isinstance(self.env, Foreign),
        )
        q = make_action_values(function, legal, self.schedules, self.record, unroll)
        if table is not None and agent.alpha == "1/n" and self.observations is None:
            # or a cell's first update would wipe its value out
            q.updated[(table != 0).any(axis=1)] = IMPORTED_UPDATES
        policy = make_policy(strategy, exploration.confidence, self.rngs.agent, self.record)
        scheduled = {parameter.name: row for row, parameter in enumerate(experiment.parameters)}
        settings, another = agent.model_dump(), partial(self._function, experiment, None)
        return AgentContext(q, policy, spec.max_steps, self.env.observation, settings, scheduled, another)

    def new_history(self, after: Ints | tuple[()] = ()) -> History:
        """With room for a sample after each of these numbers of episodes."""
        return make_history(np.array(after, np.int64), self.agent.parameters.shape, self.spec.table_shape)

    def can_restore(self, checkpoint: Checkpoint, episodes: int) -> bool:
        """Of one that comes from a file. This overwrites the trainer's arrays."""
        arrays = checkpoint.all_arrays
        if self._buffer:
            self._buffer.forget()
        for name, live in self.arrays.items():
            if (arrays[name].shape, arrays[name].dtype) != (live.shape, live.dtype):
                raise ValueError(f"{name} has the wrong shape or type")
            live[...] = arrays[name]
        bounds = Bounds(self.spec.legal, episodes, int(self.cursor.place[STATE]), self.episode_step)
        observed = isinstance(self.env, Foreign) or self.spec.is_possible(
            self.env.observation, self.episode_step
        )
        return (
            are_valid(self._parts, bounds)
            and observed
            and 0 <= self.record.facts[0]["ending"] < len(self.cursor.endings)
        )

    @property
    def engine(self) -> str:
        return (
            "gymnasium" if isinstance(self.env, Foreign) else "compiled" if self.loop.compiles else "python"
        )

    @property
    def can_fail(self) -> bool:
        """Whether other people's code runs in the loop."""
        return bool(self._foreign)

    @property
    def has_overflowed(self) -> bool:
        """Whether some weight is no longer a number. A table's cell spoils no others, so it goes on."""
        return self.observations is not None and not np.isfinite(self.agent.parameters).all()

    @property
    def remembers(self) -> bool:
        """Whether the agent keeps more than its arrays, so that checkpoints are of no use."""
        return getattr(self.rule, "remembers", False)

    @property
    def steps(self) -> int:
        return int(self.cursor.place[STEPS])

    @property
    def episodes(self) -> int:
        """Finished so far."""
        return int(self.cursor.place[EPISODES])

    @property
    def episode_step(self) -> int:
        """Steps into the episode; 0 between episodes."""
        return int(self.cursor.place[EPISODE_STEP])

    def reseed(self, seed: int, *purpose: int) -> None:
        """Draw from other streams from now on. Call it between episodes."""
        for part in self._foreign:
            part.store()
        for mine, fresh in zip(self.rngs, seeded_rngs(seed, *purpose), strict=True):
            mine.words[:] = fresh.words
        for part in self._foreign:
            part.resume()

    def last_step(self) -> Step | None:
        return read_step(self.record, self.env.observation) if self.steps else None

    def checkpoint(self, with_updates: bool = True) -> Checkpoint:
        for part in self._foreign:
            part.store()
        in_blocks, blocks = (self._buffer.arrays, self._buffer.take()) if self._buffer else ({}, ())
        arrays = {name: array.copy() for name, array in self.arrays.items() if name not in in_blocks}
        return Checkpoint(arrays, listed_updates(self.record) if with_updates else None, blocks)

    def restore(self, checkpoint: Checkpoint) -> bool:
        """False if the state can be looked at, but the agent needs a replay from the start to go on."""
        if self._buffer and checkpoint.blocks:
            self._buffer.put(checkpoint.blocks, checkpoint.arrays)
        elif self._buffer:  # one from a file holds the buffer whole
            self._buffer.forget()
        for name, array in checkpoint.arrays.items():
            self.arrays[name][...] = array
        if checkpoint.updates is not None:
            self.record.updates[: len(checkpoint.updates)] = checkpoint.updates
        return all([part.resume() for part in self._foreign])  # noqa: C419 - every part must resume

    @cached_property
    def _twin(self) -> tuple[Env, Rng]:
        rng = Rng(self.rngs.env.words.copy())
        engine: Engine = "gymnasium" if isinstance(self.env, Foreign) else "auto"
        return make_env(self.spec, rng, engine, self.starts_anywhere), rng

    def _looking_ahead(self) -> tuple[int, Env]:
        """The state in which the next step will act, and an environment that is in it.

        Between episodes that is a twin, since even a reset may leave its mark on someone else's environment.
        """
        if self.episode_step:
            return int(self.cursor.place[STATE]), self.env
        twin, rng = self._twin
        if isinstance(self.env, Foreign):
            self.env.store()
        rng.words[:] = self.rngs.env.words
        if self.spec.drifts:
            twin.observation[:] = self.env.observation
        if isinstance(twin, Foreign):
            twin.resume()
        return twin.reset(), twin

    def upcoming(self) -> tuple[int, Floats]:
        state, env = self._looking_ahead()
        return state, env.observation.copy()

    def picture(self, upcoming: bool = False) -> Array | None:
        """Gymnasium's own frame, of an environment for which tdlab has no scene."""
        if not self.spec.renders:
            return None
        env = self._looking_ahead()[1] if upcoming else self.env
        return env.picture() if isinstance(env, GymnasiumEnv) else None
