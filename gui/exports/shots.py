"""What each frame of a video shows, and for how long."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.protocols import TIMED_OUT
from engine.tasks.progress import ProgressCallback
from experiments.runs.run import Run
from experiments.runs.snapshot import Phase, Snapshot, recorder_for
from experiments.wording import number, plural

BEAT = 0.04  # seconds: every frame lasts a whole number of these
MOST_FRAMES = 300
TOLD_STEPS = 30  # up to here, each step is shown as choose, move and learn
GLIDE = 5  # frames for a move between cells
WALKED = 50  # of the steps between two frames, those that are taken singly to leave a trail
LAST_BEATS = 40


class Shot(NamedTuple):
    snapshot: Snapshot
    caption: str
    remark: str  # at the caption's right
    share: float  # of the whole video
    beats: int = 1
    phase: Phase | None = None
    progress: float = 1.0
    show_agent: bool = True


def _timing(steps: int, continuous: bool) -> list[tuple[Phase | None, float, int]]:
    """The frames of one step: their phase, how far through it they are, and their beats."""
    if steps > MOST_FRAMES:
        return [(None, 1.0, 1)]
    frames = 1 if continuous else min(GLIDE, MOST_FRAMES // steps)
    move: list[tuple[Phase | None, float, int]] = [
        ("move", (frame + 1) / frames, 1 if continuous else GLIDE // frames) for frame in range(frames)
    ]
    return [("choose", 1.0, 6), *move, ("learn", 0.3, 7)] if steps <= TOLD_STEPS else move


def episode_span(run: Run, episode: int) -> tuple[int, int]:
    """The steps finished at the start and end of an episode counted from 1, as far as it was played."""
    branch = run.branch
    begun = branch.episodes + (branch.steps > branch.start_of(branch.episodes))
    if not 1 <= episode <= begun:
        played = f"only 1 to {begun:,}" if begun else "none yet"
        raise InputError(f"there is no episode {episode:,}: this run has {played}.")
    last = branch.start_of(episode) if episode <= branch.episodes else branch.steps
    return branch.start_of(episode - 1), last


def _outcome(run: Run, episode: int) -> str:
    if episode > run.branch.episodes:
        return "not finished"
    ending, reward = run.branch.log.ending[episode - 1], run.branch.log.reward[episode - 1]
    told = "Timed out." if ending == TIMED_OUT else run.spec.ending_remark(ending)
    return f"{told} Reward {number(reward)}"


def episode_shots(run: Run, episode: int, progress: ProgressCallback) -> Iterator[Shot]:
    """This moves the run. A long episode is shown in strides."""
    first, last = episode_span(run, episode)
    steps, recorder = last - first, recorder_for(run)
    title = f"{run.spec.episode_word.capitalize()} {episode:,}"
    timing, stride = _timing(steps, run.spec.is_continuous), math.ceil(steps / MOST_FRAMES)
    run.seek(first, progress)
    caption, snapshot = title, recorder.take(ahead=True)
    yield Shot(snapshot, caption, "", 0.0, 12)
    while run.steps < last:
        goal = min(run.steps + stride, last)
        run.advance(steps=max(0, goal - WALKED - run.steps), progress=progress)
        while run.steps < goal:
            run.advance(steps=1, progress=progress)
            recorder.follow()
        caption, snapshot = f"{title}, step {goal - first:,} of {steps:,}", recorder.take()
        for phase, through, beats in timing:
            yield Shot(snapshot, caption, "", (goal - first) / steps, beats, phase, through)
    yield Shot(snapshot, caption, _outcome(run, episode), 1.0, LAST_BEATS, "learn")


def time_lapse_shots(run: Run) -> Iterator[Shot]:
    """The tables that were kept during training, and then the latest."""
    branch, history = run.branch, run.branch.history
    if not branch.episodes:
        raise InputError("no episode has ended yet, so there is no training to show.")
    run.seek(branch.steps)
    latest = recorder_for(run).take(ahead=True)
    kept = np.flatnonzero(history.after < branch.episodes)
    kept = kept[:: math.ceil(len(kept) / MOST_FRAMES)]
    tables = [
        (int(history.after[i]), run.trainer.agent.tabulate(history.parameters[i]), history.visits[i])
        for i in kept
    ]
    for episodes, q, visits in [*tables, (branch.episodes, latest.q, latest.visits)]:
        snapshot = Snapshot(q, visits, latest.state, latest.observation, picture=latest.picture)
        caption = f"After {episodes:,} of {plural(branch.episodes, run.spec.episode_word)}"
        recent = branch.log.reward[max(0, episodes - max(1, branch.episodes // 25)) : episodes]
        remark = f"mean reward {number(recent.mean())}" if episodes else ""
        beats = LAST_BEATS if episodes == branch.episodes else max(2, min(12, MOST_FRAMES // len(kept)))
        yield Shot(snapshot, caption, remark, episodes / branch.episodes, beats, show_agent=False)
