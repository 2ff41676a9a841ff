"""One seed of an experiment, assembled and ready for the loop. It has no memory of its past."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.algorithm import Kit
from agents.exploration import make_policy
from agents.registry import ALGORITHMS
from agents.table import make_table
from engine import limits
from engine.arrays import Array, Floats, changing_arrays
from engine.caller import Caller, Engine
from engine.dials import make_dials
from engine.loop import AGE, EPISODES, STATE, STEPS, make_cursor
from engine.protocols import Agent, Env, Foreign
from engine.record import make_record
from engine.step import Step, listed_updates, read_step
from engine.stream import Stream, streams
from envs.adapter import GymnasiumEnv
from envs.description import Description
from experiments.reading import description_of
from experiments.settings import Experiment, course
from experiments.student import StudentAgent
from experiments.timed_caller import TimedCaller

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


def make_env(description: Description, rng: Stream, engine: Engine) -> Env:
    own = None if engine == "gymnasium" and description.in_gymnasium else description.own_env(rng)
    return description.real_env(rng) if own is None else own


class Machine:
    def __init__(
        self,
        experiment: Experiment,
        engine: Engine = "auto",
        patient: bool = True,
        table: Floats | None = None,
        make_agent: Callable[[Kit], Agent] | None = None,
    ) -> None:
        """`table` holds the values to start from, and `make_agent` replaces the experiment's algorithm."""
        settings = experiment.with_rates()
        agent, exploration, self.streams = settings.agent, settings.exploration, streams(settings.seed)
        self.description = description = description_of(settings.env).drawn(self.streams.builder)
        self.env = make_env(description, self.streams.env, engine)
        dial = (
            getattr(exploration, exploration.dial)
            if exploration.dial
            else float(exploration.strategy == "random")
        )
        self.dials = make_dials(course(agent.alpha), agent.gamma, course(dial))
        self.cursor = make_cursor(max(description.endings) + 1, description.max_steps)
        states, actions = description.table_shape
        # A built-in rule updates a cell for each step of the episode, or each planning step; others any cell.
        most = max(description.max_steps, limits.PLANNING_STEPS, states * actions if agent.file else 0) + 1
        self.record = make_record(actions, description.observed, most)
        values = np.full(description.table_shape, float(agent.initial_value)) if table is None else table
        self.q = make_table(
            values, description.choices, self.dials, self.record, not isinstance(self.env, Foreign)
        )
        if table is not None and agent.alpha == "1/n":  # or a cell's first update would wipe its value out
            self.q.updated[(table != 0).any(axis=1)] = IMPORTED_UPDATES
        policy = make_policy(exploration.strategy, exploration.confidence, self.streams.agent, self.record)
        kit = Kit(self.q, policy, description.max_steps, self.env.observation, agent.model_dump())
        self.agent = (make_agent or ALGORITHMS[agent.algorithm].build)(kit)
        caller = Caller
        if isinstance(self.agent, StudentAgent):
            self.agent.observe(description, self.env)
            self.q, caller = self.agent.q, TimedCaller  # its values lie in memory that its process shares

        parts = {
            "cursor": self.cursor,
            "dials": self.dials,
            "record": self.record,
            "env": self.env,
            "agent": self.agent,
        }
        self.arrays = changing_arrays(parts)
        del self.arrays["record.updates"]
        self._foreign = [part for part in (self.env, self.agent) if isinstance(part, Foreign)]
        self.loop = caller((self.env, self.agent, self.dials, self.cursor, self.record), engine, patient)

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
    def age(self) -> int:
        """Steps into the episode; 0 between episodes."""
        return int(self.cursor.place[AGE])

    def reseed(self, seed: int, *purpose: int) -> None:
        """Draw from other streams from now on. Call it between episodes."""
        for part in self._foreign:
            part.store()
        for mine, fresh in zip(self.streams, streams(seed, *purpose), strict=True):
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
    def _twin(self) -> tuple[Env, Stream]:
        rng = Stream(self.streams.env.words.copy())
        return make_env(self.description, rng, "gymnasium" if isinstance(self.env, Foreign) else "auto"), rng

    def _looking_ahead(self) -> tuple[int, Env]:
        """The state in which the next step will act, and an environment that is in it.

        Between episodes that is a twin, since even a reset may leave its mark on someone else's environment.
        """
        if self.age:
            return int(self.cursor.place[STATE]), self.env
        twin, rng = self._twin
        if isinstance(self.env, Foreign):
            self.env.store()
        rng.words[:] = self.streams.env.words
        if isinstance(twin, Foreign):
            twin.resume()
        return twin.reset(), twin

    def upcoming(self) -> tuple[int, Floats]:
        state, env = self._looking_ahead()
        return state, env.observation.copy()

    def picture(self, upcoming: bool = False) -> Array | None:
        """Gymnasium's own frame, of an environment for which tdlab has no scene."""
        if not self.description.renders:
            return None
        env = self._looking_ahead()[1] if upcoming else self.env
        return env.picture() if isinstance(env, GymnasiumEnv) else None
