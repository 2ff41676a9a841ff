"""A run: one seed of an experiment, which can go forward, go back, and branch.

Its state at any step is a pure function of the experiment and of the events before that step.
"""

import time
from collections.abc import Callable
from itertools import product

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.log import make_log
from engine.loop_runner import NEVER
from engine.schedules import CONSTANT, GAMMA, GEOMETRIC, RATE, SHAPE
from engine.settings import Schedule
from engine.step import Step
from engine.tasks.progress import ProgressCallback, ignore_progress
from engine.user_code.console import console
from envs.spec import EnvSpec
from experiments.config.reading import resolve
from experiments.config.settings import Experiment
from experiments.config.validation import validate
from experiments.runs.branch import SAMPLES, Branch, sample_episodes
from experiments.runs.changing_env import changed
from experiments.runs.checkpoint import Checkpoint
from experiments.runs.events import WALL, Event
from experiments.runs.explanation import Explanation
from experiments.runs.given_policy import with_policy_read
from experiments.runs.trainer import Engine, Trainer
from experiments.user_agents.agent import StudentAgent, StudentError, agent_maker, read_source

CHECKPOINT_BYTES = 240_000_000  # over all branches
BLOCKS_COST = 2_000_000  # keeping a buffer's newest blocks takes at most as long as copying so many bytes
MOST_BRANCHES = 12
LOOK_AHEAD = 2000  # steps
SLOW_SAMPLES = 40  # on real Gymnasium, where each greedy score costs much more
OUTGROWN = 10  # a run that gets more than so many times its episodes has its schedules stretched
OVERFLOW_ADVICE = (
    "A smaller α may help. If not, suspect the deadly triad: shared weights, targets built on estimates, "
    "and learning off-policy."
)
OVERFLOW = f"the weights are no longer numbers: they have diverged. {OVERFLOW_ADVICE}"


class Diverged(InputError):
    """The run stands just before the step at which its weights overflow."""


class Run:
    script: str | None = None  # its text, if this is the recording of one
    has_values = can_be_scored = True  # a script may keep no table, or one that tdlab cannot play
    tell: Callable[[Step, Floats], Explanation] | None = None  # a step, where no algorithm of ours took it

    def __init__(
        self,
        experiment: Experiment,
        engine: Engine = "auto",
        wait_for_compile: bool = True,
        table: Floats | None = None,
        source: str | None = None,
        reopened: bool = False,
        trainer: Trainer | None = None,
    ) -> None:
        """Unless `wait_for_compile`, it runs interpreted until the compiler is done.

        `table` holds the values to start from. `source` is a student's agent, if not its file's text now.
        In a `reopened` run, that code is not run until a step needs it.
        A `trainer` replaces the experiment's.
        """
        experiment = with_policy_read(experiment)
        self.experiment, self.resolved = experiment, resolve(experiment)
        self.source = source if source is not None else read_source(experiment)
        self.trainer = trainer or Trainer(
            experiment, engine, wait_for_compile, table, agent_maker(experiment, self.source)
        )
        self.spec = self.trainer.spec
        self.can_be_scored = not self.spec.drifts
        self.engine, self.parameters = engine, experiment.parameters
        self.drifts = 0  # how often a replay has parted from what was stored
        self.seconds = 0.0  # spent in the loop on new steps
        history = self.trainer.new_history(self.sampled_episodes())
        history.parameters[0] = self.trainer.agent.parameters
        start = self.trainer.checkpoint()
        self.branch = Branch("Original", make_log(experiment.episodes), history, start, [start])
        self.branches = [self.branch]
        self._unsaved = 0.0  # seconds of computing since the last checkpoint
        self._copying = (start.own_size + min(start.size - start.own_size, BLOCKS_COST)) / 2e9  # seconds
        self._needs_replay = False
        if isinstance(self.trainer.rule, StudentAgent) and not reopened:
            self.trainer.rule.code.load()
        self.is_at_full_speed()

    def sampled_episodes(self) -> Ints:
        """Those after which the history keeps the parameters."""
        size, most = (
            max(self.learned.size, self.visits.size),
            SLOW_SAMPLES if self.spec.only_on_gymnasium else SAMPLES,
        )
        return sample_episodes(self.experiment.episodes, size, most, self._last_step // self.spec.max_steps)

    @property
    def _last_step(self) -> int:
        return self.experiment.steps or NEVER

    def own_findings(self) -> list[str] | None:
        """A script is diagnosed by its updates, and not by tdlab's settings."""
        return None

    def require_scorable(self) -> None:
        if not self.can_be_scored:
            why = (
                "its table has rows of its own, or its environment is its own"
                if self.has_values
                else "it has no table"
            )
            raise InputError(f"tdlab cannot play this script's policy: {why}.")

    def is_at_full_speed(self) -> bool:
        """False while the compiler is still at work."""
        return self.trainer.loop.prepare(self.branch.log, self.branch.history)

    @property
    def steps(self) -> int:
        return self.trainer.steps

    @property
    def episodes(self) -> int:
        return self.trainer.episodes

    @property
    def finished(self) -> bool:
        return self.episodes >= self.experiment.episodes or self.steps >= self._last_step

    @property
    def done(self) -> int:
        """How much of the experiment's length lies behind, in its unit."""
        return self.steps if self.experiment.steps else self.episodes

    def is_complete(self, branch: Branch) -> bool:
        return branch.episodes >= self.experiment.episodes or branch.steps >= self._last_step

    @property
    def expected_episodes(self) -> int:
        """In all, with one that is cut short. Until a run of so many steps is complete, a round guess."""
        branch, steps = self.branch, self.experiment.steps
        if steps is None:
            return self.experiment.episodes
        under_way = branch.steps - branch.start_of(branch.episodes)
        if self.is_complete(branch):
            return branch.episodes + (under_way > 0)
        older = branch.episodes // 2
        recent = (branch.steps - branch.start_of(older)) / max(1, branch.episodes - older)
        guess = branch.episodes + 1 + (steps - branch.steps) / (recent or self.spec.max_steps)
        round_numbers = (digit * 10**power for power in range(1, 11) for digit in (1, 2, 5))
        return min(next(n for n in round_numbers if n >= guess), self.experiment.episodes)

    @property
    def q(self) -> Floats:
        """The action values. A table's are live: copy them to keep them."""
        return self.trainer.agent.tabulate(self.trainer.agent.parameters)

    @property
    def first_q(self) -> Floats:
        return self.trainer.agent.tabulate(self.branch.history.parameters[0])

    @property
    def learned(self) -> Floats:
        """The agent's parameters, live: a table's values, or weights. Tests and scores take these."""
        return self.trainer.agent.parameters

    @property
    def world(self) -> EnvSpec:
        """The environment with its walls as they are now."""
        return changed(self.spec, self.trainer.flipped)

    @property
    def visits(self) -> Ints:
        return self.trainer.agent.visits

    @property
    def episode_step(self) -> int:
        """Steps into the episode; 0 between episodes."""
        return self.trainer.episode_step

    @property
    def endings(self) -> Ints:
        """How many episodes have ended each way."""
        return self.trainer.cursor.endings

    @property
    def now(self) -> Floats:
        """The value of each of its `parameters`."""
        return self.trainer.schedules.now

    @property
    def gamma(self) -> float:
        return float(self.now[GAMMA])

    def advance(
        self,
        steps: int = NEVER,
        episodes: int = NEVER,
        seconds: float = float("inf"),
        progress: ProgressCallback = ignore_progress,
    ) -> None:
        """Go on by so many steps, episodes or seconds, whichever comes first, or to the end of the run."""
        until_step = min(self.steps + steps, self._last_step)
        until_episode = min(self.episodes + episodes, self.experiment.episodes)
        deadline = time.perf_counter() + seconds
        if self._needs_replay and not self.finished:
            self._replay_to(self.steps, progress)
        while self.steps < until_step and self.episodes < until_episode:
            self.run_slice(until_step, until_episode)
            if time.perf_counter() >= deadline:
                break
            progress()

    def advance_to(
        self, done: int, seconds: float = float("inf"), progress: ProgressCallback = ignore_progress
    ) -> None:
        """Until so much is `done`, or the seconds are up."""
        self.advance(**{self.experiment.unit: done - self.done}, seconds=seconds, progress=progress)

    def run_slice(self, until_step: int, until_episode: int) -> None:
        """One short call of the loop. Every way of going forward is made of these."""
        trainer, branch, start = self.trainer, self.branch, self.steps
        replaying = start < branch.steps
        stop = min(until_step, branch.next_event(start), branch.steps if replaying else NEVER)
        fallback = trainer.checkpoint() if trainer.can_fail else None
        for event in branch.events_at(start):
            if event.kind == "action":
                trainer.agent.force(int(event.value))
        try:
            same = trainer.loop.run_slice(branch.log, branch.history, stop, until_episode, branch.episodes)
        except BaseException as error:
            if fallback is not None:
                self._fall_back(fallback, isinstance(error, StudentError))
            raise
        self._apply_changes()
        if replaying and (not same or self.steps == branch.steps):
            self.drifts += not (same and trainer.checkpoint().matches(branch.tip))
            self._rejoin(branch.tip if same else branch.checkpoint_after(start))
            return
        if not replaying:
            branch.steps, branch.episodes = self.steps, self.episodes
            self.seconds += trainer.loop.seconds
            if trainer.has_overflowed:
                self._stop_before_overflow(start)
        self.consider_checkpoint(start, trainer.loop.seconds)

    def _stop_before_overflow(self, sound: int) -> None:
        """End the branch at the last step with finite weights, which they still were at step `sound`."""
        broken = self.steps
        while broken - sound > 1:
            self.seek(middle := (sound + broken) // 2)
            sound, broken = (sound, middle) if self.trainer.has_overflowed else (middle, broken)
        self.seek(sound)
        self.drop_future()
        self.settle()
        raise Diverged(f"The run stops before step {broken:,}, after which {OVERFLOW}")

    def _fall_back(self, checkpoint: Checkpoint, catch_up: bool) -> None:
        """To before the slice that failed. With `catch_up`, on to just before the failing step.

        Only code that keeps nothing outside its table is given steps again, which it cannot notice.
        """
        agent, steps = self.trainer.rule, 0
        if catch_up and isinstance(agent, StudentAgent) and not agent.remembers:
            steps = int(agent.learned[0])
        self._restore(checkpoint)
        with console.muted():
            while self.steps < steps:
                self.run_slice(steps, NEVER)

    def _rejoin(self, stored: Checkpoint) -> None:
        """Go on from what was stored: another system's rounding, or an unseeded draw, can change a replay."""
        if stored.steps == self.branch.steps:  # no step may be added beyond it
            stored = self.branch.tip
        self._restore(stored)
        self._needs_replay = False
        if stored.updates is None:  # its own step cannot be shown, but the next can
            self.run_slice(self.steps + 1, NEVER)

    def consider_checkpoint(self, start: int, spent: float) -> None:
        """After a slice that began at step `start`, and took so many seconds."""
        if self.branch.checkpoint_before(self.steps + 1).steps > start or self.trainer.remembers:
            self._unsaved = 0.0
            return
        self._unsaved += spent
        self.branch.gap = max(self.branch.gap, 20 * self._copying)  # so that thinning doubles the real gap
        if self._unsaved >= self.branch.gap:
            self._unsaved = 0.0
            self.branch.keep(
                self.trainer.checkpoint(with_updates=False), CHECKPOINT_BYTES // len(self.branches)
            )

    def row_of(self, name: str) -> int:
        """Where a parameter stands in `parameters`."""
        if not name or name not in (names := [parameter.name for parameter in self.parameters]):
            raise InputError(f"this run has no {name} to change.", name)
        return names.index(name)

    def _apply_changes(self) -> None:
        schedules = self.trainer.schedules
        if self.trainer.changing:
            self.trainer.changing.events = self.branch.events
        for event in self.branch.events_at(self.steps):
            name, _, part = event.kind.partition(".")
            if part == "rate":
                schedules.rows[row := self.row_of(name), RATE] = event.value
                schedules.now[row] = schedules.scheduled(row, self.done)
            elif name != "action" and not event.kind.startswith(WALL):
                schedules.hold(self.row_of(name), event.value)

    def _restore(self, checkpoint: Checkpoint) -> None:
        self._needs_replay, self._unsaved = not self.trainer.restore(checkpoint), 0.0
        self._apply_changes()

    def steps_left(self) -> int | None:
        """Of this episode, if nobody interferes. None where only playing it can tell."""
        if self.episodes < self.branch.episodes:
            return self.branch.start_of(self.episodes + 1) - self.steps
        if self.trainer.can_fail or self.finished:
            return None
        here, branch = self.trainer.checkpoint(), self.branch
        # What this writes to the log lies beyond the branch's end, and is written again when it is reached.
        ahead = min(self.steps + LOOK_AHEAD, self._last_step)
        self.trainer.loop(branch.log, branch.history, ahead, self.episodes + 1, branch.episodes)
        left = None if self.trainer.episode_step else self.steps - here.steps
        self.trainer.restore(here)
        return left

    def settle(self) -> None:
        """Bring the branch's tip up to date. Do so before leaving it."""
        if self.steps == self.branch.steps:
            self.branch.tip = self.trainer.checkpoint()

    def _replay_to(self, steps: int, progress: ProgressCallback) -> None:
        """If `progress` cancels, the run is back where it was."""
        self.settle()
        here, checkpoint = self.trainer.checkpoint(), self.branch.checkpoint_before(steps)
        if self._needs_replay or not checkpoint.steps <= self.steps <= steps:
            self._restore(checkpoint)
        try:
            while self.steps < steps:
                self.run_slice(steps, NEVER)
                if self.steps < steps:
                    progress()
        except BaseException:
            self._restore(here)
            raise
        if steps < here.steps <= self.steps:  # a drift has led back to here, so go to before it
            self._restore(checkpoint)
            if checkpoint.steps:
                self.run_slice(checkpoint.steps + 1, NEVER)

    def seek(self, steps: int, progress: ProgressCallback = ignore_progress) -> None:
        """Go to where so many steps were finished, or where a replay drifts, to the nearest stored step."""
        steps = max(0, min(steps, self.branch.steps))
        if steps == self.steps:
            return
        if steps == self.branch.steps:
            self._restore(self.branch.tip)
        else:
            self._replay_to(steps, progress)

    def switch(self, index: int, progress: ProgressCallback = ignore_progress) -> None:
        """Go to another branch: as far into the same episode if it got there, else to its tip."""
        self.settle()
        left, here, episodes, episode_step = (
            self.branch,
            self.trainer.checkpoint(),
            self.episodes,
            self.trainer.episode_step,
        )
        branch = self.branches[index]
        self.stand_on(branch, branch.tip)
        if episodes > branch.episodes:
            return
        end = branch.start_of(episodes + 1) if episodes < branch.episodes else branch.steps
        try:
            self.seek(min(branch.start_of(episodes) + episode_step, end), progress)
        except BaseException:
            self.stand_on(left, here)
            raise

    def stand_on(self, branch: Branch, checkpoint: Checkpoint) -> None:
        self.branch = branch
        self._restore(checkpoint)

    def fork(self, name: str = "") -> None:
        """Start a branch here. The one left keeps its future."""
        if len(self.branches) >= MOST_BRANCHES:
            raise InputError(f"A run holds up to {MOST_BRANCHES} branches. Delete one first.")
        self.settle()
        name = f"{name or 'Branch'} from episode {min(self.episodes + 1, self.experiment.episodes):,}"
        self.branch = self.branch.forked(name, self.trainer.checkpoint())
        self.branches.append(self.branch)
        self._apply_changes()
        for branch in self.branches:
            branch.thin(CHECKPOINT_BYTES // len(self.branches))

    def drop_future(self) -> None:
        """Forget what this branch has computed beyond here."""
        self.branch.cut(self.steps, self.episodes)
        self._apply_changes()

    def delete_branch(self, index: int) -> None:
        if len(self.branches) == 1:
            raise InputError("This is the run's only branch.")
        doomed = self.branches.pop(index)
        if doomed is self.branch:
            self.stand_on(self.branches[0], self.branches[0].tip)

    def _add_event(self, event: Event, name: str) -> None:
        if self.steps < self.branch.steps:
            self.fork(name)
        self.branch.events = [old for old in self.branch.events if old[:2] != event[:2]] + [event]
        self._apply_changes()

    def check_value(self, name: str, value: float) -> None:
        if isinstance(value, str | dict):
            raise InputError(f"a value set during a run must be a number, not {value!r}.", name)
        place = self.parameters[self.row_of(name)].section
        section = getattr(self.experiment, place)
        validate(type(section), section.model_dump() | {name: value}, place)

    def change(self, name: str, value: float) -> None:
        """Hold a parameter at a value from here on. In the past, this starts a branch."""
        self.check_value(name, value)
        event = Event(self.steps, name, float(value))
        self._add_event(event, self.name_of(event))

    def paint_wall(self, state: int) -> None:
        """Turn floor into wall from here on, or wall into floor. In the past, this starts a branch."""
        self.spec.check_flippable(state)
        event = Event(self.steps, f"{WALL}{state}", float(not self.world.is_wall(state)))
        self._add_event(event, self.name_of(event))

    def name_of(self, change: Event) -> str:
        name, _, part = change.kind.partition(".")
        if change.kind.startswith(WALL):
            row, column = divmod(int(part), self.spec.shape[1])
            return f"{'Wall' if change.value else 'Gap'} at row {row}, column {column}"
        symbol = self.parameters[self.row_of(name)].symbol
        return f"{symbol} stretched" if part else f"{symbol} = {change.value:g}"

    def drive(self, action: int, progress: ProgressCallback = ignore_progress) -> None:
        """Take one step with this action, and learn from it. In the past, this starts a branch."""
        if self.finished:
            raise InputError("Training is finished. Go back in time, or train for longer, to drive.")
        if action not in self.spec.actions_in(self.trainer.upcoming()[0]):
            raise InputError("That action is not legal in this state.")
        self._add_event(Event(self.steps, "action", action), "Driven")
        self.advance(steps=1, progress=progress)

    def extend(self, length: int) -> str:
        """Allow so many episodes in all, or steps. Returns a sentence on the schedules, if one is due."""
        unit, had = self.experiment.unit, self.experiment.length
        if length < had:
            raise InputError(f"this run already has {had:,}; it can only get more.", unit)
        validate(Experiment, self.experiment.to_dict() | {unit: length})
        if length == had:
            return ""
        said = self._stretch_schedules(length)
        self.experiment = self.experiment.with_rates().with_length(length)
        self.resolved = self.resolved.with_length(length)
        for branch in self.branches:
            branch.extend(self.experiment.episodes, self.sampled_episodes())
        return said

    def _stretch_schedules(self, length: int) -> str:
        """Training on keeps a schedule's pace, unless it ended with a run that was only a trial."""
        unit, had = self.experiment.unit, self.experiment.length
        factor, written = length / had, self.experiment.parameters
        shares = [each.name for each in written if isinstance(each.value, Schedule) and each.value.over]
        if not shares:
            return ""
        if factor <= OUTGROWN:
            return f"The schedules keep the pace that they had for {had:,} {unit}."
        self.settle()
        for branch, name in product(self.branches, shares):
            row = branch.tip.arrays["schedules.rows"][self.row_of(name)]
            if row[SHAPE] != CONSTANT and not any(e.kind == name for e in branch.events):
                rate = row[RATE] ** (1 / factor) if row[SHAPE] == GEOMETRIC else row[RATE] / factor
                branch.events = [*branch.events, Event(branch.steps, f"{name}.rate", float(rate))]
        self._apply_changes()
        return f"The schedules are stretched over all {length:,} {unit}, so the agent explores again."
