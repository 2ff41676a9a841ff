"""A few random episodes, from which tdlab learns what an environment does not declare."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats
from engine.user_code.child.worlds.memory import GOING_ON
from engine.user_code.console import console
from envs.gym.making import AnyStepper

LEAST_STEPS = 400  # taken however slow they are, where results rest on them
MOST_STEPS = 3000
LEAST_PICTURES, MOST_PICTURES = 25, 60
# Seconds for the most steps and pictures, and for the least where those only lay out the scene.
SHORT, LONG = 1.0, 10.0
SKETCH = 96  # pixels to a side, at which two pictures are compared


class TrialStep(NamedTuple):
    before: Floats  # the observation's numbers
    action: int
    reward: float
    after: Floats
    ending: int
    episode_step: int
    mask: Array  # before it


@dataclass
class RandomTrial:
    starts: list[Floats] = field(default_factory=list)
    steps: list[TrialStep] = field(default_factory=list)
    changes: dict[int, tuple[float, float]] = field(default_factory=dict)  # where a step changed the picture
    draws: bool = False
    has_masks: bool = False
    is_whole: bool = False  # whether it ended without an error


def _has_enough(count: int, least: int, most: int, began: float) -> bool:
    spent = time.perf_counter() - began
    return count >= most or spent > (SHORT if count >= least else LONG)


def _sketch(stepper: AnyStepper) -> Array | None:
    try:
        picture = stepper.picture()
    except Exception:  # training needs no picture
        return None
    stride = picture is not None and max(1, max(picture.shape) // SKETCH)
    return picture[::stride, ::stride].astype(np.int16) if stride else None


def _play(trial: RandomTrial, stepper: AnyStepper, is_discrete: bool, least: int, longest: int) -> None:
    rng, began, episode_step = np.random.default_rng(0), time.perf_counter(), 0

    def observed(state: int) -> Floats:
        return np.array([state], float) if is_discrete else stepper.values.copy()

    while len(trial.steps) < least or not _has_enough(len(trial.steps), LEAST_STEPS, MOST_STEPS, began):
        if not episode_step:
            trial.starts.append(before := observed(stepper.reset()))
        mask = stepper.mask.copy()
        legal = np.flatnonzero(mask) if mask.any() else np.arange(len(mask))
        action = int(legal[rng.integers(len(legal))])
        state, reward, ending = stepper.step(action)
        after, episode_step = observed(state), episode_step + 1
        trial.steps.append(TrialStep(before, action, reward, after, ending, episode_step, mask))
        before, episode_step = after, 0 if ending != GOING_ON or episode_step == longest else episode_step


def _watch(trial: RandomTrial, stepper: AnyStepper) -> None:
    """Takes the first steps again, with pictures."""
    began, before = 0.0, None
    for index, step in enumerate(trial.steps[:LEAST_STEPS]):
        if step.episode_step == 1:
            stepper.reset()
            if (before := _sketch(stepper)) is None:
                return
            trial.draws, began = True, began or time.perf_counter()
        stepper.step(step.action)
        if (after := _sketch(stepper)) is None or before is None or after.shape != before.shape:
            return
        rows, columns = np.nonzero(np.abs(after - before).max(axis=2) > 30)
        if len(rows) and np.any(step.before != step.after):
            trial.changes[index] = float(columns.mean()), float(rows.mean())
        if _has_enough(len(trial.changes), LEAST_PICTURES, MOST_PICTURES, began):
            return
        before = after


def run_trial(stepper: AnyStepper, is_discrete: bool, least: int, longest: int) -> RandomTrial:
    """It takes at least `least` steps, in episodes of up to `longest`. An error is left for a run to meet."""
    trial = RandomTrial()
    with console.muted():
        try:
            first = stepper.random_states()[1]
            _play(trial, stepper, is_discrete, least, longest)
            trial.is_whole = True
        except Exception:
            if not getattr(stepper, "is_alive", True):
                return trial
        trial.has_masks = stepper.has_given_mask()
        try:
            stepper.set_random_state(first)
            _watch(trial, stepper)
        except Exception:
            trial.changes.clear()
    return trial
