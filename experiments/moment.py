"""One moment of a run as immutable, picklable data: all that a scene or the explanation shows."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.algorithm import Algorithm
from agents.registry import ALGORITHMS
from engine.arrays import Array, Floats, Ints
from engine.step import Step
from engine.tick import Tick, no_tick
from experiments.explanation import Explanation, explain
from experiments.machine import Machine
from experiments.run import Run

TRAIL = 500  # steps of an episode that are remembered for drawing


@dataclass(frozen=True, eq=False)
class Moment:
    q: Floats  # after `step`
    visits: Ints
    state: int  # where the agent stands: after `step`, or at the start of the episode to come
    observation: Floats
    step: Step | None = None  # the one just taken
    explanation: Explanation | None = None
    trail: tuple[int, ...] = ()  # the episode's states, up to and with `state`
    path: Floats | None = None  # their observations
    policy: Array | None = None  # which actions to show as chosen, where that is not greedy on `q`
    picture: Array | None = None  # Gymnasium's own, as height × width × RGB

    @cached_property
    def q_before(self) -> Floats:
        return self.step.undo(self.q) if self.step is not None and len(self.step.updates) else self.q


class Camera:
    """Takes moments of a machine, and keeps the trail of the steps that it was shown one by one."""

    def __init__(self, machine: Machine, algorithm: Algorithm | None) -> None:
        self.machine, self.algorithm = machine, algorithm
        self._trail: deque[tuple[int, Floats]] = deque(maxlen=TRAIL + 1)
        self._seen = -1
        self._taken: tuple[tuple[int, bool], Moment] | None = None

    def follow(self) -> None:
        """Call after each single step."""
        machine = self.machine
        if machine.steps == self._seen or not machine.steps:
            return
        facts = machine.record.facts[0]
        if machine.steps != self._seen + 1 or facts["age"] == 1 or not self._trail:
            self._trail.clear()
            self._trail.append((int(facts["state"]), machine.record.before.copy()))
        self._trail.append((int(facts["next_state"]), machine.env.observation.copy()))
        self._seen = machine.steps

    def lose_track(self) -> None:
        """Call when the machine has been put somewhere else."""
        self._seen, self._taken = -1, None
        self._trail.clear()

    def take(self, ahead: bool = False) -> Moment:
        """With `ahead`, an episode that has just ended gives way to the start of the next."""
        when = self.machine.steps, ahead and not self.machine.age
        if self._taken is None or self._taken[0] != when:  # a step's phases share one copy of the table
            self._taken = when, self._take(ahead)
        return self._taken[1]

    def _take(self, ahead: bool) -> Moment:
        machine, step = self.machine, self.machine.last_step()
        q, visits = machine.q.values.copy(), machine.q.visits.copy()
        if step is None or (ahead and step.ending):
            state, observation = machine.upcoming()
            return Moment(
                q,
                visits,
                state,
                observation,
                trail=(state,),
                path=observation[None],
                picture=machine.picture(True),
            )
        self.follow()
        states, path = zip(*self._trail, strict=True)
        before = step.undo(q) if np.any(step.updates["state"] == step.next_state) else q
        told = explain(step, machine.description, self.algorithm, before)
        return Moment(
            q,
            visits,
            step.next_state,
            step.after,
            step,
            told,
            states,
            np.array(path),
            picture=machine.picture(),
        )


def camera_for(run: Run) -> Camera:
    return Camera(run.machine, None if run.source is not None else ALGORITHMS[run.experiment.agent.algorithm])


def travel(run: Run, camera: Camera, steps: int, tick: Tick = no_tick) -> None:
    """Seek, and walk the last part of the way so that the camera has the episode's trail."""
    steps = max(0, min(steps, run.branch.steps))
    camera.lose_track()
    began = run.branch.start_of(run.branch.episodes_at(max(0, steps - 1)))
    origin = run.steps
    run.seek(max(began, steps - TRAIL), tick)
    walked_from = run.steps
    while steps - TRAIL <= run.steps < steps:
        run.advance(steps=1)
        camera.follow()
    if steps < origin <= run.steps:  # the walk drifted, and went on from a stored step
        camera.lose_track()
        run.seek(walked_from, tick)
