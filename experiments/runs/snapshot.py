"""One moment of a run as immutable, picklable data: all that a scene or the explanation shows."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from agents.algorithm import Algorithm
from agents.exploration import UCB, Policy
from agents.policy_gradient.actor import probabilities_of
from agents.registry import ALGORITHMS
from agents.tabular.prioritized_sweeping import PrioritizedSweeping
from engine.arrays import Array, Floats, Ints
from engine.step import Step
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.spec import Flipped
from experiments.runs.backup import Backup
from experiments.runs.explanation import Explanation, explain, queue_remark
from experiments.runs.generalisation import Generalisation, generalisation_at, generalisation_of, with_weights
from experiments.runs.gradient_explanation import explain_gradient
from experiments.runs.internals import Internals, as_shown, has_internals, internals_of
from experiments.runs.run import Run
from experiments.runs.trainer import Trainer

Phase = Literal["choose", "move", "learn"]  # in which a step is told
TRAIL = 500  # steps of an episode that are remembered for drawing
SHORT_TRAIL = 100  # with a network on real Gymnasium, where a seek pays much for each step that it walks


@dataclass(frozen=True, eq=False)
class Snapshot:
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
    has_values: bool = True  # a script may keep no table
    about_states: bool = False  # whether V is what is worked out, and so what is shown at first
    values: Floats | None = None  # V, where it is not that of the chosen actions in `q`
    backup: Backup | None = None  # that planning has just made
    has_backups: bool = False  # whether they have room beside the scene, even before the first
    flipped: Flipped = frozenset()  # the walls that have changed
    queue: Ints | None = None  # of prioritized sweeping: rows of a state and an action, the most urgent first
    confidence: float | None = None  # UCB's c, where that chooses
    predicted: bool = False  # whether V is all there is: each action in `q` then has its state's value
    legal: Array | None = None  # where the legal actions are learned as states are met
    generalisation: Generalisation | None = None  # where the values are not a table
    internals: Internals | None = None  # of a network or a learned policy
    tabular: bool = True  # whether the agent sees a state's number, and not the observation itself
    of_policy: bool = False  # whether `q` holds each action's probability, and not its value

    @cached_property
    def q_before(self) -> Floats:
        if self.generalisation is not None:
            return self.q if self.generalisation.q_before is None else self.generalisation.q_before
        if self.predicted and self.step is not None:
            return np.repeat(self.step.undo(self.q[:, :1]), self.q.shape[1], axis=1)
        return self.step.undo(self.q) if self.step is not None and len(self.step.updates) else self.q


class Recorder:
    """Takes moments of a trainer, and keeps the trail of the steps that it was shown one by one."""

    def __init__(
        self,
        trainer: Trainer,
        algorithm: Algorithm | None,
        tell: Callable[[Step, Floats], Explanation] | None = None,
    ) -> None:
        self.trainer, self.algorithm, self._tell = trainer, algorithm, tell
        if tell is None and has_internals(trainer):
            self._tell = partial(explain_gradient, trainer, algorithm)
        self.trail_steps = SHORT_TRAIL if trainer.can_fail and has_internals(trainer) else TRAIL
        self._trail: deque[tuple[int, Floats]] = deque(maxlen=self.trail_steps + 1)
        self._seen = -1
        self._taken: tuple[tuple[int, bool, Flipped], Snapshot] | None = None
        self._weights: dict[int, Floats] = {}  # a linear function's, by step: the last two that were shown

    def follow(self) -> None:
        """Call after each single step."""
        trainer = self.trainer
        if trainer.steps == self._seen or not trainer.steps:
            return
        facts = trainer.record.facts[0]
        if trainer.steps != self._seen + 1 or facts["episode_step"] == 1 or not self._trail:
            self._trail.clear()
            self._trail.append((int(facts["state"]), trainer.record.before.copy()))
        self._trail.append((int(facts["next_state"]), trainer.env.observation.copy()))
        self._seen = trainer.steps

    def lose_track(self) -> None:
        """Call when the machine has been put somewhere else."""
        self._seen, self._taken = -1, None
        self._trail.clear()
        self._weights.clear()

    def note_weights(self) -> None:
        """One update of a weight moves many values, so the record cannot say what they were before it."""
        trainer = self.trainer
        if trainer.basis is not None or has_internals(trainer):
            self._weights = {at: kept for at, kept in self._weights.items() if at == trainer.steps - 1}
            self._weights[trainer.steps] = trainer.agent.parameters.copy()

    def _with_generalisation(self, snapshot: Snapshot) -> Snapshot:
        trainer, step, algorithm = self.trainer, snapshot.step, self.algorithm
        if trainer.basis is None:
            return snapshot
        self.note_weights()
        if step is None:
            return replace(
                snapshot, generalisation=generalisation_at(trainer, snapshot.state, snapshot.observation)
            )
        seen, told = (
            generalisation_of(trainer, step, self._weights.get(trainer.steps - 1)),
            snapshot.explanation,
        )
        if algorithm is not None and not algorithm.learns_policy:
            before = snapshot.q.copy()
            before[step.next_state] = (seen.values if seen.values_before is None else seen.values_before)[1]  # type: ignore[index]
            told = explain(
                replace(step, updates=step.updates[:1]), trainer.spec, algorithm, before, trainer.settings
            )
            told = with_weights(told, step, algorithm, trainer.basis)
            if seen.change is None and trainer.spec.binned:  # an earlier observation is drawn nowhere
                told = replace(told, updated=None)
        return replace(snapshot, generalisation=seen, explanation=told)

    def retake(self) -> None:
        """Call when there is more to tell of the same step."""
        self._taken = None

    def take(self, ahead: bool = False) -> Snapshot:
        """With `ahead`, an episode that has just ended gives way to the start of the next."""
        when = self.trainer.steps, ahead and not self.trainer.episode_step, self.trainer.flipped
        if self._taken is None or self._taken[0] != when:  # a step's phases share one copy of the table
            snapshot, spec = (
                self._with_internals(self._with_generalisation(self._take(ahead))),
                self.trainer.spec,
            )
            snapshot = replace(
                snapshot, has_values=self.trainer.has_values, tabular=self.trainer.observations is None
            )
            snapshot = self._with_queue(replace(snapshot, flipped=when[2], confidence=self._confidence()))
            if (given := self.trainer.given) is not None:
                snapshot = replace(snapshot, policy=given > 0, about_states=True, predicted=True)
            self._taken = when, replace(snapshot, legal=spec.legal.copy()) if spec.learns_mask else snapshot
        return self._taken[1]

    def _confidence(self) -> float | None:
        policy = getattr(getattr(self.trainer, "rule", None), "policy", None)
        return policy.confidence if isinstance(policy, Policy) and policy.strategy == UCB else None

    def _with_internals(self, snapshot: Snapshot) -> Snapshot:
        trainer, step = self.trainer, snapshot.step
        if not has_internals(trainer):
            return snapshot
        self.note_weights()
        earlier = self._weights.get(trainer.steps - 1)
        if step is not None:
            snapshot = replace(
                snapshot, generalisation=as_shown(trainer, step, earlier, snapshot.generalisation)
            )
        if trainer.learns_policy and self.algorithm is None:  # a test's agent holds preferences
            snapshot = replace(snapshot, q=probabilities_of(snapshot.q, trainer.spec.legal))
        inside = internals_of(trainer, step, snapshot.state, snapshot.observation, earlier)
        return replace(snapshot, internals=inside, of_policy=trainer.learns_policy)

    def _with_queue(self, snapshot: Snapshot) -> Snapshot:
        if not isinstance(rule := self.trainer.rule, PrioritizedSweeping):
            return snapshot
        queue, told = (
            np.stack(np.divmod(rule.queue.in_order(), snapshot.q.shape[1]), axis=1),
            snapshot.explanation,
        )
        if told and told.numbers:
            told = replace(told, remark=f"{told.remark} {queue_remark(queue, self.trainer.spec)}")
        return replace(snapshot, queue=queue, explanation=told)

    def _take(self, ahead: bool) -> Snapshot:
        trainer, step = self.trainer, self.trainer.last_step()
        q, visits = trainer.agent.tabulate(trainer.agent.parameters).copy(), trainer.agent.visits.copy()
        if step is None or (ahead and step.ending):
            state, observation = trainer.upcoming()
            return Snapshot(
                q,
                visits,
                state,
                observation,
                trail=(state,),
                path=observation[None],
                picture=trainer.picture(True),
            )
        self.follow()
        states, path = zip(*self._trail, strict=True)
        before = step.undo(q) if np.any(step.updates["state"] == step.next_state) else q
        told = (
            self._tell(step, before)
            if self._tell
            else explain(step, trainer.spec, self.algorithm, before, trainer.settings)
        )
        return Snapshot(
            q,
            visits,
            step.next_state,
            step.after,
            step,
            told,
            states,
            np.array(path),
            picture=trainer.picture(),
        )


def recorder_for(run: Run) -> Recorder:
    return Recorder(
        run.trainer, None if run.source is not None else ALGORITHMS[run.experiment.agent.algorithm], run.tell
    )


def travel(run: Run, recorder: Recorder, steps: int, progress: ProgressCallback = ignore_progress) -> None:
    """Seek, and walk the last part of the way so that the recorder has the episode's trail."""
    steps = max(0, min(steps, run.branch.steps))
    recorder.lose_track()
    began = run.branch.start_of(run.branch.episodes_at(max(0, steps - 1)))
    origin = run.steps
    run.seek(max(began, steps - recorder.trail_steps), progress)
    walked_from = run.steps
    while steps - recorder.trail_steps <= run.steps < steps:
        if run.steps == steps - 1:
            recorder.note_weights()
        run.advance(steps=1)
        recorder.follow()
    if steps < origin <= run.steps:  # the walk drifted, and went on from a stored step
        recorder.lose_track()
        run.seek(walked_from, progress)
