"""One episode of one of a study's runs, as moments to draw."""

import math
import threading
from typing import NamedTuple

from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.spec import EnvSpec
from experiments.runs.run import Run
from experiments.runs.snapshot import Snapshot, recorder_for
from experiments.studies.study import Variant

MOST_FRAMES = 500
REPLAY_BYTES = 100_000_000
_latest = threading.local()  # a worker keeps its run, so that a later episode does not train from the start


class EpisodeReplay(NamedTuple):
    subject: tuple[Variant, int]  # with its seed
    spec: EnvSpec
    episode: int  # counted from 1
    snapshots: list[Snapshot]  # before the first step, then after each
    earned: list[float]  # by each of them

    def frame_at(self, position: float) -> tuple[int, float]:
        """Which moment shows after so many steps, and how far its step has got."""
        frame = min(math.ceil(position), len(self.snapshots) - 1)
        return frame, min(1.0, position - frame + 1)


def replay_episode(
    variant: Variant, seed: int, episode: int, progress: ProgressCallback = ignore_progress
) -> EpisodeReplay:
    """A long episode is cut short. Past the variant's last episode, it is that one."""
    if getattr(_latest, "subject", None) != (variant, seed):
        _latest.run, _latest.subject = Run(variant.on(seed), source=variant.source), (variant, seed)
    run: Run = _latest.run
    earlier = min(episode, variant.experiment.episodes) - 1
    run.seek(run.branch.start_of(min(earlier, run.branch.episodes)), progress)
    run.advance(episodes=earlier - run.episodes, progress=progress)
    if run.finished:  # its steps ran out sooner
        earlier = run.expected_episodes - 1
        run.seek(run.branch.start_of(earlier), progress)
    recorder = recorder_for(run)
    first = recorder.take(ahead=True)
    size = 2 * first.q.nbytes + (0 if first.picture is None else first.picture.nbytes)
    replay = EpisodeReplay((variant, seed), run.spec, earlier + 1, [first], [0.0])
    most = min(MOST_FRAMES, max(1, REPLAY_BYTES // size))
    while run.episodes == earlier and not run.finished and len(replay.snapshots) <= most:
        run.advance(steps=1, progress=progress)
        snapshot = recorder.take()
        assert snapshot.step is not None
        replay.snapshots.append(snapshot)
        replay.earned.append(replay.earned[-1] + snapshot.step.reward)
    return replay
