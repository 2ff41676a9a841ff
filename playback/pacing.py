"""How a show is played: step by step at a speed, flat out, or as a time-lapse.

Each activity is a generator. It does a few milliseconds of work, and yields the seconds to wait.
"""

import math
import time
from collections.abc import Iterator

from engine.tasks.progress import ProgressCallback
from experiments.runs.run import Run
from experiments.runs.snapshot import Phase
from playback.messages import Subject
from playback.playables import Playable

Activity = Iterator[float]
FLAT_OUT = math.inf
PHASES: dict[Phase, float] = {"choose": 0.25, "move": 0.4, "learn": 0.35}  # and their shares of a step
IN_PHASES = 3.0  # steps a second up to which each phase has its turn
GLIDING = 20.0  # and up to which the agent still glides
GLIDE_SHARE = 0.7  # of such a step
FRAME = 1 / 60
LONGEST_LAG = 0.1  # seconds of delay that are made up for
MOST_OWED = 1e6  # steps
RACE = 0.008  # seconds flat out between looks at the window's commands
HOLD = 3  # times as long as a step, for an episode's last
LONGEST_HOLD = 0.5  # seconds that even a quick episode's end stays, in a time-lapse

MILESTONES = (0.03, 0.12, 0.3, 0.55, 1.0)  # shares of the run after which a time-lapse shows an episode
SHOWN_SECONDS = 4.0  # of each of those episodes
RUSH_SECONDS = 1.5


class Pacer:
    """Moves a show, and says which part of its latest step is on display."""

    def __init__(self, show: Playable, progress: ProgressCallback) -> None:
        self.show, self.progress = show, progress
        self.speed = 4.0  # steps a second
        self.phase: Phase | None = None
        self.told: Phase | None = None
        self.beat, self.duration, self.caption = 0, 0.0, ""
        self.ahead = False  # show the next episode's start rather than the last one's end
        self._owed = self._paid_at = 0.0  # steps that the speed calls for, and since when

    def cue(self, phase: Phase | None, duration: float = 0.0, told: Phase | None = None) -> float:
        if self.show.subject is Subject.PLAN or not self.show.position:
            phase = told = None
        self.phase, self.told, self.duration, self.ahead = phase, told or phase, duration, False
        self.beat += 1
        return duration

    @property
    def in_mid_step(self) -> bool:
        return self.told in ("choose", "move")

    @property
    def at_end(self) -> bool:
        return self.show.done and not self.in_mid_step

    def next_phase(self, duration: float) -> float:
        if self.in_mid_step:
            return self.cue("move" if self.told == "choose" else "learn", duration)
        if not self.show.done:
            self.show.forward(1, self.progress)
            return self.cue("choose", duration)
        return 0.0

    def episode(self) -> Activity:
        """Play to the end of the episode, at whatever the speed is from moment to moment."""
        self._owed, self._paid_at = 0.0, time.perf_counter()
        while not self.at_end:
            if self.in_mid_step or (self.speed <= IN_PHASES and self.show.subject is not Subject.PLAN):
                yield self._tell_phase()
            elif self.speed <= GLIDING:
                yield from self._glide()
            else:
                yield self._catch_up()
            if self.show.between_episodes and not self.in_mid_step:
                yield (HOLD - 1) / self.speed if self.speed <= 5 * GLIDING else 0.0
                return

    def _tell_phase(self) -> float:
        self.next_phase(0.0)
        self.duration = PHASES[self.told or "learn"] / self.speed
        return self.duration

    def _glide(self) -> Activity:
        """One step, told whole while the agent moves. A sweep has no move."""
        self.show.forward(1, self.progress)
        moving = 0.0 if self.show.subject is Subject.PLAN else GLIDE_SHARE
        if moving:
            yield self.cue("move", moving / self.speed, "learn")
        yield self.cue("learn", (1 - moving) / self.speed)

    def _catch_up(self) -> float:
        """As many steps as the speed calls for since the last frame."""
        now, before = time.perf_counter(), self.show.position
        owed = min(self._owed + min(now - self._paid_at, LONGEST_LAG) * min(self.speed, 1e9), MOST_OWED)
        self.show.forward(max(1, int(owed)), self.progress)
        taken = self.show.position - before
        self._owed, self._paid_at = max(0.0, owed - taken), now
        self.cue(None, told="learn")
        wait = max(FRAME, 1 / self.speed)
        if not self.show.between_episodes:
            return wait
        return 0.0 if self._owed >= 1 else min(wait, taken / self.speed)

    def every_step(self, run: Run) -> Activity:
        while not self.at_end:
            if self.speed == FLAT_OUT and self.show.subject is Subject.TRAINING:
                yield self._race(run, run.experiment.length)
            else:
                yield from self.episode()

    def flat_out(self, run: Run) -> Activity:
        while not run.finished:
            yield self._race(run, run.experiment.length)

    def sweep_out(self, steps: int) -> Activity:
        """To the end of planning, so many steps at a time."""
        while not self.show.done:
            self.show.forward(steps, self.progress)
            yield self.cue(None)

    def _race(self, run: Run, goal: int) -> float:
        """Interpreting takes the GIL from the compiler, which is worth waiting for, so it rests."""
        run.advance_to(goal, RACE, self.progress)
        return self.cue(None) + (0.0 if run.is_at_full_speed() else 8 * RACE)

    def _rush(self, run: Run, goal: int) -> Activity:
        """Train until so much is done, slowly enough to see the table fill. A slow engine stops short."""
        self.caption, first, began = "Training on…", run.done, time.perf_counter()
        while run.done < goal and not run.finished:
            share = (time.perf_counter() - began) / RUSH_SECONDS
            due = first + math.ceil((goal - first) * min(1.0, share) ** 1.5)
            if share > 3:
                goal = due = run.done + (run.episode_step > 0)
            rest = self._race(run, due)
            yield max(rest, FRAME if run.done >= due else 0.0)

    def _glimpse(self, run: Run) -> Activity:
        """Show an episode, or the last few seconds of a long one, since its end is what counts."""
        most, episode = max(6, math.ceil(SHOWN_SECONDS * min(self.speed, 1e6))), run.episodes
        left = run.steps_left() or 0
        self.caption = "Skipping ahead…"
        for share in range(20 if left > most else 0, 0, -1):
            steps = (left - most) // share
            self.show.forward(steps, self.progress)
            left -= steps
            yield self.cue(None) + FRAME * 1.5
        self.caption, began = f"Watching {run.spec.episode_word} {episode + 1:,}", run.steps
        for wait in self.episode():
            yield wait
            if run.steps - began > most and not self.in_mid_step:
                return
        yield max(0.0, LONGEST_HOLD - HOLD / self.speed)

    def time_lapse(self, run: Run) -> Activity:
        while not self.at_end and self.speed != FLAT_OUT:
            yield from self._glimpse(run)
            total, begun = run.experiment.length, run.done + (run.episode_step > 0)
            stops = (min(math.ceil(share * total), total - 1) for share in MILESTONES)
            yield from self._rush(run, next((stop for stop in stops if stop >= begun), 0))
        self.caption = ""
        yield from self.every_step(run)
