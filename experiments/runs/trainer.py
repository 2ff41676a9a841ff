"""One seed of an experiment, assembled and ready for the loop. It has no memory of its past."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.algorithm import AgentContext
from agents.exploration import make_policy
from agents.registry import ALGORITHMS
from agents.values.table import make_table
from engine import limits
from engine.arrays import Array, Floats, changing_arrays
from engine.loop import EPISODE_STEP, EPISODES, STATE, STEPS, make_cursor
from engine.loop_runner import Engine, LoopRunner
from engine.protocols import Agent, Env, Foreign
from engine.record import make_record
from engine.rng import Rng, seeded_rngs
from engine.schedules import make_schedules
from engine.step import Step, listed_updates, read_step
from envs.gym.adapter import GymnasiumEnv
from envs.spec import EnvSpec
from experiments.config.reading import spec_of
from experiments.config.settings import Experiment, schedule_row
from experiments.user_agents.agent import StudentAgent
from experiments.user_agents.timed_runner import TimedRunner

NEVER = 2**62  # a step or episode that no run reaches
IMPORTED_UPDATES = 300  # that α = 1/n takes each value of an imported table to rest on


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Everything that changes, at one step."""

    arrays: dict[str, Array]
    updates: Array | None  # the last step's, without which it cannot be shown

    @property
    def steps(self) -> int:
        return int(self.arrays["cursor.place"][STEPS])

    @property
    def episodes(self) -> int:
        return int(self.arrays["cursor.place"][EPISODES])

    @property
    def size(self) -> int:
        return sum(array.nbytes + 200 for array in self.arrays.values())  # with each array's own overhead

    def matches(self, other: "Checkpoint") -> bool:
        """Whether both took the same steps. Their values may still differ by another system's rounding."""
        names = "cursor.place", "cursor.endings", "env.rng.words", "agent.policy.rng.words", "agent.q.visits"
        return all(np.array_equal(self.arrays[name], other.arrays[name]) for name in names)


def make_env(spec: EnvSpec, rng: Rng, engine: Engine) -> Env:
    own = None if engine == "gymnasium" and spec.in_gymnasium else spec.own_env(rng)
    return spec.real_env(rng) if own is None else own


class Trainer:
    def __init__(
        self,
        experiment: Experiment,
        engine: Engine = "auto",
        wait_for_compile: bool = True,
        table: Floats | None = None,
        make_agent: Callable[[AgentContext], Agent] | None = None,
    ) -> None:
        """`table` holds the values to start from, and `make_agent` replaces the experiment's algorithm."""
        settings = experiment.with_rates()
        agent, exploration, self.rngs = settings.agent, settings.exploration, seeded_rngs(settings.seed)
        self.spec = spec = spec_of(settings.env).drawn(self.rngs.builder)
        self.env = make_env(spec, self.rngs.env, engine)
        parameter = (
            getattr(exploration, exploration.parameter)
            if exploration.parameter
            else float(exploration.strategy == "random")
        )
        self.schedules = make_schedules(schedule_row(agent.alpha), agent.gamma, schedule_row(parameter))
        self.cursor = make_cursor(max(spec.endings) + 1, spec.max_steps)
        states, actions = spec.table_shape
        # A built-in rule updates a cell for each step of the episode, or each planning step; others any cell.
        most = max(spec.max_steps, limits.PLANNING_STEPS, states * actions if agent.file else 0) + 1
        self.record = make_record(actions, spec.observed, most)
        values = np.full(spec.table_shape, float(agent.initial_value)) if table is None else table
        self.q = make_table(
            values, spec.choices, self.schedules, self.record, not isinstance(self.env, Foreign)
        )
        if table is not None and agent.alpha == "1/n":  # or a cell's first update would wipe its value out
            self.q.updated[(table != 0).any(axis=1)] = IMPORTED_UPDATES
        policy = make_policy(exploration.strategy, exploration.confidence, self.rngs.agent, self.record)
        context = AgentContext(self.q, policy, spec.max_steps, self.env.observation, agent.model_dump())
        self.agent = (make_agent or ALGORITHMS[agent.algorithm].build)(context)
        runner = LoopRunner
        if isinstance(self.agent, StudentAgent):
            self.agent.observe(spec, self.env)
            self.q, runner = self.agent.q, TimedRunner  # its values lie in memory that its process shares

        parts = {
            "cursor": self.cursor,
            "dials": self.schedules,
            "record": self.record,
            "env": self.env,
            "agent": self.agent,
        }
        self.arrays = changing_arrays(parts)
        del self.arrays["record.updates"]
        self._foreign = [part for part in (self.env, self.agent) if isinstance(part, Foreign)]
        self.loop = runner(
            (self.env, self.agent, self.schedules, self.cursor, self.record), engine, wait_for_compile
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
    def remembers(self) -> bool:
        """Whether the agent keeps more than its arrays, so that checkpoints are of no use."""
        return getattr(self.agent, "remembers", False)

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
        arrays = {name: array.copy() for name, array in self.arrays.items()}
        return Checkpoint(arrays, listed_updates(self.record) if with_updates else None)

    def restore(self, checkpoint: Checkpoint) -> bool:
        """False if the state can be looked at, but the agent needs a replay from the start to go on."""
        for name, array in checkpoint.arrays.items():
            self.arrays[name][...] = array
        if checkpoint.updates is not None:
            self.record.updates[: len(checkpoint.updates)] = checkpoint.updates
        return all([part.resume() for part in self._foreign])  # noqa: C419 - every part must resume

    @cached_property
    def _twin(self) -> tuple[Env, Rng]:
        rng = Rng(self.rngs.env.words.copy())
        return make_env(self.spec, rng, "gymnasium" if isinstance(self.env, Foreign) else "auto"), rng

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
