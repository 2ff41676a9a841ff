"""Checks a state that was read from a file. Compiled code trusts its indices, so no bad one may get in."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from agents.memory.learned_model import ENDED
from engine import limits
from engine.arrays import Array
from engine.loop import EPISODE_STEP, EPISODES, STATE, STEPS
from engine.record import PROBABILITIES
from engine.schedules import CONSTANT, EPSILON, EXPONENTIAL, ONE_OVER_N, SHAPE
from envs.classic import blackjack
from envs.spec import EnvSpec
from experiments.runs.branch import Branch
from experiments.runs.trainer import Checkpoint, Trainer


def _within(values: Array, low: float | Array, high: float | Array) -> bool:
    return bool(np.all((values >= low) & (values <= high)))


def _checks(state: Mapping[str, Array], trainer: Trainer, episodes: int) -> Iterator[bool]:
    states, actions = trainer.spec.table_shape
    limit, place, facts = trainer.spec.max_steps, state["cursor.place"], state["record.facts"]
    yield (
        _within(place, 0, np.array([2**61, episodes, limit - 1, states - 1]))
        and place[STEPS] >= place[EPISODES]
    )
    yield _within(state["dials.courses"][:, SHAPE], CONSTANT, EXPONENTIAL)
    yield _within(state["dials.courses"], ONE_OVER_N, 1e300) and _within(
        state["dials.courses"][EPSILON], 0, 1e300
    )
    yield _within(state["dials.now"], np.array([ONE_OVER_N, 0, 0]), 1e300)
    yield _within(facts["state"], 0, states - 1) and _within(facts["next_state"], 0, states - 1)
    yield _within(facts["action"], 0, actions - 1) and _within(facts["next_action"], -1, actions - 1)
    yield _within(facts["ending"], 0, max(trainer.spec.endings))
    yield (
        _within(state["record.choice"][:, 0], 0, 7)
        and state["record.choice"].shape[1] == PROBABILITIES + actions
    )
    yield _within(state["agent.policy.promised"], -1, trainer.spec.choices[place[STATE]] - 1)
    for name, array in state.items():
        owner, _, field = name.rpartition(".")
        if field == "cells":
            yield _within(array, 0, np.array([states - 1, actions - 1]))
        elif field == "span":  # Monte Carlo's holds the whole episode, and n-step's fewer than n steps
            yield _within(array, 0, len(state[f"{owner}.cells"]) - 1) and array[1] <= place[EPISODE_STEP]
        elif field == "live":
            listed = state[f"{owner}.cells"][: max(0, array[0])]
            yield _within(array, 0, min(place[EPISODE_STEP], len(state[f"{owner}.cells"])))
            yield len(np.unique(listed, axis=0)) == len(listed) and _within(state[f"{owner}.strength"], 0, 1)
        elif field == "totals":
            tried, known = state[f"{owner}.last_tried"], state[f"{owner}.outcomes"]
            listed = state[f"{owner}.states"][: max(0, array[0])]
            yield array[1] >= 0 and np.array_equal(np.sort(listed), np.flatnonzero((tried > 0).any(axis=1)))
            yield array[0] == len(listed) and _within(known["successor"], ENDED, states - 1)
    if isinstance(trainer.env, blackjack.BlackjackEnv) and "env.observation" in state:
        player, dealer = state["env.observation"].reshape(2, -1)
        yield _within(state["env.observation"], 0, 31)
        yield not place[EPISODE_STEP] or all(
            hand[blackjack.HELD] <= hand[blackjack.SUM] <= 21 for hand in (player, dealer)
        )
    elif not trainer.can_fail and "env.observation" in state:
        yield _within(state["env.observation"], -1e6, 1e6)


def check_state(state: Mapping[str, Array], trainer: Trainer, episodes: int) -> None:
    for name, array in state.items():
        if array.shape != trainer.arrays[name].shape or array.dtype != trainer.arrays[name].dtype:
            raise ValueError(f"{name} has the wrong shape or type")
    if not all(_checks(state, trainer, episodes)):
        raise ValueError("it holds a state that no run can be in")


def check_samples(after: Array, episodes: int, table_size: int) -> None:
    """Before room is made for a table after each of these episodes."""
    if not len(after) or after[0] or np.any(np.diff(after) <= 0) or not _within(after, 0, episodes):
        raise ValueError("its samples are out of order")
    if 16 * len(after) * table_size > limits.ARCHIVE_BYTES:
        raise ValueError("it lists more samples than a run can hold")


def lies_on(checkpoint: Checkpoint, branch: Branch) -> bool:
    """Whether its counts of steps and episodes agree with the branch's log."""
    episode_step = int(checkpoint.arrays["cursor.place"][EPISODE_STEP])
    reached = checkpoint.steps <= branch.steps and checkpoint.episodes == branch.episodes_at(checkpoint.steps)
    return reached and checkpoint.steps == branch.start_of(checkpoint.episodes) + episode_step


def check_branch(branch: Branch, spec: EnvSpec) -> None:
    log, finished = branch.log, slice(branch.episodes)
    lengths = np.diff(log.end_step[finished], prepend=0)
    known_endings = _within(log.ending[finished], min(spec.endings), max(spec.endings))
    if not known_endings or not _within(lengths, 1, spec.max_steps):
        raise ValueError("its log holds an episode that cannot happen")
    rising = all(a.steps <= b.steps for a, b in pairwise(branch.checkpoints))
    placed = all(lies_on(checkpoint, branch) for checkpoint in (branch.tip, *branch.checkpoints))
    if branch.checkpoints[0].steps or not rising or not placed:
        raise ValueError("its states do not agree with its log")
    for event in branch.events:
        top = {"action": len(spec.actions) - 1, "epsilon": 1e300, "epsilon_rate": 1e300}.get(event.kind, 1)
        if not 0 <= event.value <= top:
            raise ValueError(f"it sets {event.kind} to {event.value}")
    if not all(0 <= at < 2**62 for at in (branch.fork, *branch.bookmarks, *(e.steps for e in branch.events))):
        raise ValueError("it marks a step that cannot exist")
