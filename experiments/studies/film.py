"""One episode of one of a study's runs, as moments to draw."""

import math
import threading
from typing import NamedTuple

from engine.tick import Tick, no_tick
from envs.description import Description
from experiments.moment import Moment, camera_for
from experiments.run import Run
from experiments.studies.study import Variant

MOST_FRAMES = 500
FILM_BYTES = 100_000_000
_latest = threading.local()  # a worker keeps its run, so that a later episode does not train from the start


class Film(NamedTuple):
    subject: tuple[Variant, int]  # with its seed
    description: Description
    episode: int  # counted from 1
    moments: list[Moment]  # before the first step, then after each
    earned: list[float]  # by each of them

    def frame_at(self, position: float) -> tuple[int, float]:
        """Which moment shows after so many steps, and how far its step has got."""
        frame = min(math.ceil(position), len(self.moments) - 1)
        return frame, min(1.0, position - frame + 1)


def shoot(variant: Variant, seed: int, episode: int, tick: Tick = no_tick) -> Film:
    """A long episode is cut short. Past the variant's last episode, it is that one."""
    if getattr(_latest, "subject", None) != (variant, seed):
        _latest.run, _latest.subject = Run(variant.on(seed), source=variant.source), (variant, seed)
    run: Run = _latest.run
    earlier = min(episode, variant.experiment.episodes) - 1
    run.seek(run.branch.start_of(min(earlier, run.branch.episodes)), tick)
    run.advance(episodes=earlier - run.episodes, tick=tick)
    camera = camera_for(run)
    first = camera.take(ahead=True)
    size = 2 * first.q.nbytes + (0 if first.picture is None else first.picture.nbytes)
    film = Film((variant, seed), run.description, earlier + 1, [first], [0.0])
    while run.episodes == earlier and len(film.moments) <= min(MOST_FRAMES, max(1, FILM_BYTES // size)):
        run.advance(steps=1, tick=tick)
        moment = camera.take()
        assert moment.step is not None
        film.moments.append(moment)
        film.earned.append(film.earned[-1] + moment.step.reward)
    return film
