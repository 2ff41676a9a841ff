"""Carries out the window's commands on a run. Every public method but `frame` and `work` is a command."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.user_code.console import console
from experiments.analysis.curves import CurveKeeper
from experiments.checking.check import Checked, check_agent
from experiments.config.applicability import why_unread
from experiments.runs.run import Run
from experiments.runs.snapshot import travel
from experiments.runs.state_history import state_history
from experiments.scripts.run import ScriptRun
from experiments.scripts.status import status_of
from experiments.storage.run_file import save_run
from experiments.user_agents.constants import with_options
from playback.messages import Frame, Mode, Opened, Place, Subject
from playback.pacing import Activity, Pacer
from playback.plan import Plan
from playback.playables import TestEpisode, Training
from playback.script_evaluator import evaluator_for
from playback.task import Task

BY_HAND = 0.35  # seconds of animation for a phase that the user steps to


class Player:
    def __init__(self, run: Run, task: Task) -> None:
        self.run, self.task = run, task
        self.training, self.evaluator = Training(run), evaluator_for(run)
        self.keeper = CurveKeeper(run, self.evaluator.td_errors)
        self.revision, self._trainer = 0, run.trainer
        self.pacer = Pacer(self.training, task.progress)
        self.pacer.cue("learn")
        self.mode, self.time_lapse, self.driving = Mode.PAUSED, True, False
        self.selected: int | None = None
        self._activity: Activity | None = None
        self._tests, self._wants_errors = 0, False
        self._planning = False, False  # by state, and in place
        self._revealing = -1  # a step that was computed only to be told phase by phase
        self._driven = -1  # the last step that the user drove
        self._diagnosis: object = None
        self._unread = {each.name for each in run.parameters if why_unread(run.experiment, each.key)}

    def opened(self) -> Opened:
        run = self.run
        return Opened(run.experiment, run.spec, run.source, run.script is not None, self.revision)

    def keep_up(self) -> None:
        """A script's run is made anew in place when it turns to another table or environment."""
        run = self.run
        if run.trainer is not self._trainer:
            if run.spec.shape != self._trainer.spec.shape:
                self.selected = None
            self.revision, self._trainer, wanted = (
                self.revision + 1,
                run.trainer,
                self.evaluator.wants_solution,
            )
            self.evaluator.close()
            self.keeper, self.evaluator = CurveKeeper(run), evaluator_for(run)
            self.evaluator.wants_solution = wanted
            self.pacer.cue(self.pacer.phase, told=self.pacer.told)
        if isinstance(run, ScriptRun) and run.diagnosis is not self._diagnosis:
            self._diagnosis = run.diagnosis  # which may now know the step's equation
            self.training.recorder.retake()

    # Time passing

    def work(self) -> float | None:
        """Go on with what is playing. Returns the seconds until it should be called again, if ever."""
        if self._activity is None:
            return None
        computed = self.run.branch.steps
        wait = next(self._activity, None)
        if self.run.steps == self.run.branch.steps > computed:
            self._revealing = self.run.steps
        if wait is None:
            self.pause()
        return wait

    def _begin(self, activity: Activity, mode: Mode = Mode.PLAYING) -> None:
        self._activity, self.mode, self.pacer.caption = activity, mode, ""

    def pause(self) -> None:
        self._activity, self.mode, self.pacer.caption = None, Mode.PAUSED, ""
        if self.pacer.phase is None or not self.pacer.in_mid_step:
            self.pacer.cue("learn")
        self.pacer.ahead = self.driving and self.run.steps != self._driven
        if self._shows_driven_ending and not self._start_is_known:
            self.pacer.caption = "Any move shows the next start."

    def play(self) -> None:
        """At the end, this plays it all again."""
        if self.pacer.show is not self.training:
            self._begin(self.pacer.every_step(self.run))
            return
        if self.pacer.at_end:
            self.go_to_step(0)
        self._begin((self.pacer.time_lapse if self.time_lapse else self.pacer.every_step)(self.run))

    def toggle(self) -> None:
        (self.play if self.mode is Mode.PAUSED else self.pause)()

    def step(self) -> None:
        self.pause()
        computed = self.run.branch.steps
        self.pacer.next_phase(BY_HAND)
        if self.run.branch.steps > computed:
            self._revealing = self.run.steps

    def back(self) -> None:
        self.pause()
        self._travelling(self.run.steps)
        self.pacer.show.back(self.task.progress)
        self.pacer.cue("learn")
        self.pacer.ahead = self.driving

    def episode(self) -> None:
        """Finish this episode: at the chosen speed, or at once if it is already playing out."""
        if self.mode is Mode.PAUSED:
            self._begin(self.pacer.episode())
            return
        self.pause()
        self.task.begin("Finishing the episode")
        while not (self.pacer.show.between_episodes or self.pacer.show.done):
            self.pacer.show.forward(10**6 if self.run.episode_step > 1000 else 40, self.task.progress)
            self.task.progress()
        self.pacer.cue("learn")

    def finish(self) -> None:
        """While planning, that is the sweeps: the run stays untouched."""
        if isinstance(self.pacer.show, Plan):
            self._begin(self.pacer.sweep_out(self.pacer.show.sweep_steps), Mode.FINISHING)
            return
        self.resume_training()
        self.evaluator.note_jump()
        self._begin(self.pacer.flat_out(self.run), Mode.FINISHING)

    def set_pace(self, speed: float, time_lapse: bool) -> None:
        changed, self.pacer.speed, self.time_lapse = time_lapse != self.time_lapse, speed, time_lapse
        if changed and self.mode is Mode.PLAYING and not self.pacer.at_end:
            self.play()

    # Other things to watch

    def resume_training(self) -> None:
        if self.pacer.show is not self.training:
            self.pacer.show = self.training
            self.pacer.cue("learn")
            self.evaluator.test(False)
        self.pause()

    def test(self) -> None:
        self.run.require_scorable()
        again = self.pacer.show.subject is Subject.TEST
        self._tests = self._tests + 1 if again else 0
        self.pacer.show = TestEpisode(self.run, self._tests)
        if not again:
            self.evaluator.test(True)
        self.pacer.cue(None)
        self.play()

    def plan(self, method: str) -> None:
        plan = Plan(self.run, method, *self._planning, self.evaluator.score_plan)
        self.resume_training()
        self.pacer.show = plan
        self.pacer.cue(None)

    def set_planning(self, by_state: bool, in_place: bool) -> None:
        """Sweeps in place give other values, so changing that starts them again."""
        self._planning, show = (by_state, in_place), self.pacer.show
        if isinstance(show, Plan):
            show.by_state = by_state
            self.pause() if in_place == show.in_place else self.plan(show.method)

    def select(self, state: int | None) -> None:
        self.selected = state

    def want_solution(self, wanted: bool, errors: bool = False) -> None:
        """With `errors`, the curves say how far the values are from it."""
        self.evaluator.wants_solution, self._wants_errors = wanted, errors

    def want_td_errors(self, wanted: bool) -> None:
        self.evaluator.wants_td_errors = wanted

    # Time travel

    def _travelling(self, steps: int) -> None:
        self.task.begin("Replaying", lambda: self.run.steps / max(1, steps))

    def go_to_step(self, steps: int, told: bool = True) -> None:
        """To where so many steps are done. Unless `told`, the last of them is about to be told."""
        self.resume_training()
        self._travelling(steps)
        travel(self.run, self.training.recorder, steps, self.task.progress)
        self.evaluator.note_jump()
        self._revealing = -1
        self.pacer.cue("learn" if told else "choose")

    def go_to(self, episode: int, episode_step: int = 1) -> None:
        """To a step of an episode, both from 1, training up to there if need be."""
        run, before = self.run, min(episode, self.run.experiment.episodes) - 1
        self.resume_training()
        known = run.branch.episodes, run.branch.steps - run.branch.start_of(run.branch.episodes)
        if (before, episode_step) > known:
            run.seek(run.branch.steps)
            self.task.begin("Training", lambda: run.episodes / max(1, before))
            self.pacer.cue("learn")
            run.advance(episodes=before - run.episodes, progress=self.task.progress)
            run.advance(episode_step - run.episode_step, episodes=1, progress=self.task.progress)
        before = min(before, run.branch.episodes)  # a run of so many steps may have ended sooner
        last = run.branch.start_of(before + 1) if before < run.branch.episodes else run.branch.steps
        self.go_to_step(min(run.branch.start_of(before) + episode_step, last))

    def go_to_recorded(self, step: int) -> None:
        """To a step of a script's whole recording."""
        assert isinstance(self.run, ScriptRun)
        self.go_to_step(self.run.go_to_recorded(step, self.task.progress))

    def show_part(self, stretch: int, table: int | None) -> None:
        """Another of a script's environments or tables."""
        assert isinstance(self.run, ScriptRun)
        self.resume_training()
        self.task.begin("Replaying")
        self.run.show(stretch, table, self.task.progress)
        self.go_to_step(self.run.steps)

    def bookmark(self, name: str) -> None:
        self.run.branch.bookmarks[self.run.steps] = name

    def remove_bookmark(self, steps: int) -> None:
        self.run.branch.bookmarks.pop(steps, None)

    def go_on(self) -> None:
        """Tell the rest of this step, and then go to the next bookmark. Past the last one, step."""
        ahead = [at for at in self.run.branch.bookmarks if at > self.run.steps]
        if ahead and self.pacer.show is self.training and not self.pacer.in_mid_step:
            self.go_to_step(min(ahead), told=False)
        else:
            self.step()

    def go_back(self) -> None:
        """To the bookmark before, or else the start. Where there are no bookmarks, by a step."""
        marks = self.run.branch.bookmarks
        if marks and self.pacer.show is self.training:
            self.go_to_step(max((at for at in marks if at < self.run.steps), default=0))
        else:
            self.back()

    def _before_this_step(self, act: Callable[[], None]) -> None:
        """What the user does while a step is being told must count for that step, which they see ahead."""
        told, run = self.pacer.told if self.pacer.in_mid_step else None, self.run
        if told:
            fresh = run.steps == run.branch.steps == self._revealing and run.steps not in run.branch.bookmarks
            self._travelling(run.steps)
            self.training.back(self.task.progress)
            if fresh:  # nobody has seen its future, so there is none to keep in a branch
                run.drop_future()
                self.keeper.forget()
        position = run.steps
        try:
            act()
        finally:
            if told and run.steps == position:
                self.training.forward(1, self.task.progress)
                self._revealing = run.steps if run.steps == run.branch.steps else -1

    def change(self, parameter: str, value: float) -> None:
        if self.pacer.show is not self.training:
            self.resume_training()
        self._before_this_step(lambda: self.run.change(parameter, value))

    def paint_wall(self, state: int) -> None:
        if self.pacer.show is not self.training:
            self.resume_training()
        self._before_this_step(lambda: self.run.paint_wall(state))

    def fork(self) -> None:
        self.resume_training()
        self._before_this_step(self.run.fork)

    def _check_branch(self, index: int, name: str) -> None:
        """The window chose from a list that an earlier command may have changed since."""
        if [branch.name for branch in self.run.branches[index : index + 1]] != [name]:
            raise InputError("That branch is no longer there.")

    def switch(self, index: int, name: str) -> None:
        self._check_branch(index, name)
        self.resume_training()
        self._travelling(self.run.steps)
        self.run.switch(index, self.task.progress)
        self.go_to_step(self.run.steps, not self.pacer.in_mid_step)

    def delete_branch(self, index: int, name: str) -> None:
        self._check_branch(index, name)
        self.resume_training()
        self.run.delete_branch(index)
        self.training.recorder.lose_track()
        self.pacer.cue("learn")

    def amend(self, title: str, length: int) -> Opened:
        """Change what can be changed without making it another run."""
        run = self.run
        run.extend(length)
        run.experiment, run.resolved = (
            e.model_copy(update={"title": title}) for e in (run.experiment, run.resolved)
        )
        return self.opened()

    # Driving

    def set_driving(self, driving: bool) -> None:
        self.driving, self._driven = driving, -1
        self.resume_training()

    @property
    def _shows_driven_ending(self) -> bool:
        run = self.run
        is_held = self.driving and run.steps == self._driven and not self.pacer.ahead
        return is_held and self.training.between_episodes and not run.finished

    @property
    def _start_is_known(self) -> bool:
        """Whether the next episode's first action can be chosen while the last one's end is on display."""
        spec = self.run.spec
        starts = len(spec.legal) if spec.model is None else np.count_nonzero(spec.model.start)
        return bool(starts == 1 and spec.legal.all())

    def drive(self, action: int) -> None:
        """An episode's last update stays until the next move. Nobody is made to move from a start unseen."""
        if self._shows_driven_ending and not self._start_is_known:
            self.set_driving(True)
            return
        self.resume_training()
        self._before_this_step(lambda: self.run.drive(action, self.task.progress))
        self._driven = self.run.steps
        self.training.recorder.follow()
        self.pacer.cue("move", 0.2, "learn")
        self._begin(self._after_driving(), Mode.PAUSED)

    def _after_driving(self) -> Activity:
        yield self.pacer.duration
        yield self.pacer.cue("learn", BY_HAND)

    # Results

    def save(self, path: Path) -> None:
        self.task.begin("Saving")
        save_run(self.run, path, self.task.progress)

    def check(self, algorithm: str) -> Checked:
        self.pause()
        self.task.begin("Checking")
        agent = self.run.experiment.agent
        source = with_options(self.run.source or "", agent.options)
        return check_agent(agent.file or "", source, algorithm, self.task.progress)

    def apply(self, label: str, job: Callable[..., Any], *arguments: Any) -> Any:
        """Call `job(run, task, *arguments)`."""
        self.pause()
        self.task.begin(label)
        try:
            return job(self.run, self.task, *arguments)
        finally:
            self.training.recorder.lose_track()

    def frame(self, answered: int) -> Frame:
        run, pacer, show = self.run, self.pacer, self.pacer.show
        if isinstance(show, Plan):
            show.selected = self.selected
        snapshot = show.snapshot(pacer.ahead)
        if snapshot.flipped != run.trainer.flipped:  # a plan's
            snapshot = replace(snapshot, flipped=run.trainer.flipped)
        self.keeper.measure_against(self.evaluator.evaluation.solution if self._wants_errors else None)
        return Frame(
            answered=answered,
            mode=self.mode,
            subject=show.subject,
            snapshot=snapshot,
            phase=pacer.phase if snapshot.step else None,
            told=pacer.told if snapshot.step else None,
            beat=pacer.beat,
            duration=pacer.duration,
            caption=pacer.caption,
            at_start=show.position == 0,
            at_end=pacer.at_end,
            place=self._place(),
            curves=self.keeper.curves(self.evaluator.evaluation.best, self.evaluator.evaluation.objective),
            bookmarks=self.keeper.bookmarks(),
            evaluation=self.evaluator.evaluation,
            history=None if self.selected is None else state_history(run, self.selected),
            sweep=show.sweep if isinstance(show, Plan) else None,
            plan=show.place if isinstance(show, Plan) else None,
            engine=run.trainer.engine if run.is_at_full_speed() else "compiling",
            printed=run.recording.printed
            if isinstance(run, ScriptRun)
            else console.printed * run.trainer.can_fail,
            script=status_of(run) if isinstance(run, ScriptRun) else None,
            revision=self.revision,
        )

    def _place(self) -> Place:
        run, facts = self.run, self.run.trainer.record.facts[0]
        ended = int(facts["ending"]) if run.steps and not run.episode_step else 0
        unrevealed = ended if self.pacer.told == "choose" and self.pacer.show is self.training else 0
        counts = run.endings.tolist()
        now = zip((each.name for each in run.parameters), run.now.tolist(), strict=True)
        return Place(
            steps=run.steps,
            episode=run.episodes + (not ended),
            episode_step=int(facts["episode_step"]) if run.steps else 0,
            finished=run.episodes - bool(unrevealed),
            computed=run.branch.episodes,
            total=run.expected_episodes,
            total_steps=run.experiment.steps,
            outcomes={name: counts[end] - (end == unrevealed) for end, name in run.spec.endings.items()},
            parameters={name: value for name, value in now if name not in self._unread},
        )
