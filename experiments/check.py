"""Feeds a student's agent and a built-in algorithm the same steps, and stops at the first difference."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from agents.exploration import Policy
from engine.dials import ALPHA, EPSILON
from engine.protocols import Transition
from experiments.machine import Machine
from experiments.mistakes import Case, hint_for
from experiments.reading import check as check_draft
from experiments.student import StudentAgent, StudentError

CHECKED = ("q-learning", "sarsa", "expected-sarsa")
STEPS, STATES, ACTIONS = 400, 16, 4


@dataclass(frozen=True)
class Checked:
    passed: bool
    steps: int  # fed to the agent
    step: int | None = None  # of the first fault, from 1
    situation: str = ""
    expected: float | None = None
    got: float | None = None
    hint: str = ""

    def report(self, algorithm: str) -> str:
        if self.passed:
            return f"Passed: all {self.steps} updates match {algorithm}, at true endings and time limits too."
        numbers = [] if self.got is None else [f"Expected {self.expected:.6g}, got {self.got:.6g}."]
        lines = [self.situation, *numbers, self.hint]
        return "\n".join([f"Differs from {algorithm} at step {self.step}.", *filter(None, lines)])


def _steps(rng: np.random.Generator) -> Iterator[tuple[int, int, float, bool, bool]]:
    """Episodes of three to six steps that end each way in turn. No state leads to itself."""
    state = STATES - 1  # beyond the actions' numbers, so that swapped indices show at once
    for episode in range(STEPS):
        length = int(rng.integers(3, 7))
        for age in range(1, length + 1):
            following = (state + int(rng.integers(1, STATES))) % STATES
            reward = round(rng.uniform(0.5, 3), 1) * rng.choice([-1.0, 1.0])
            last, cut_off = age == length, episode % 2 == 1
            yield state, following, float(reward), last and not cut_off, last and cut_off
            state = following
        state = int(rng.integers(STATES))


def check_agent(name: str, source: str, algorithm: str) -> Checked:
    rng = np.random.default_rng(0)
    # Values of both signs, none of them zero, so that a mistake cannot hide.
    table = rng.permutation(np.arange(STATES * ACTIONS) * 0.13 - 4.05).reshape(STATES, ACTIONS)
    table[table.argmax(axis=1) == 0] = table[table.argmax(axis=1) == 0, ::-1]  # or argmax would look like 0
    experiment = check_draft({"env": {"id": "FrozenLake-v1"}, "agent": {"algorithm": algorithm}})
    reference = Machine(experiment, "python", table=table)
    try:
        student = Machine(
            experiment, "python", table=table, make_agent=partial(StudentAgent, name, source, may_act=False)
        )
    except StudentError as error:
        return Checked(False, 0, 1, hint=str(error))
    policy, action = reference.agent.policy, 1
    assert isinstance(policy, Policy)
    for number, (state, following, reward, terminated, truncated) in zip(
        range(1, STEPS + 1), _steps(rng), strict=False
    ):
        alpha, gamma, epsilon = (
            round(rng.uniform(*span), 3) for span in ((0.11, 0.45), (0.6, 0.88), (0.4, 0.9))
        )
        for machine in reference, student:
            machine.dials.hold(ALPHA, alpha)
            machine.dials.hold(EPSILON, epsilon)
        step = Transition(state, action, reward, following, terminated, truncated, gamma)
        before = reference.q.values.copy()
        # Both get the same random state, and so the same next action.
        words = policy.rng.words.copy()
        action = policy.choose(reference.q, following)
        reference.streams.agent.words[:] = student.streams.agent.words[:] = words
        ahead = before[following]
        futures = ahead.max(), ahead[action], (1 - epsilon) * ahead.max() + epsilon * ahead.mean()
        cell = state, step.action
        case = Case(step, alpha, before[cell], dict(zip(CHECKED, futures, strict=True)), before)
        student.q.values[:] = before
        reference.agent.learn(step)
        policy.rng.random()
        expected = float(reference.q.values[cell])
        try:
            student.agent.learn(step)
        except StudentError as error:
            return Checked(False, number, number, "", expected, hint=str(error))
        if not np.allclose(student.q.values, reference.q.values, rtol=1e-6, atol=1e-9):
            got, hint = float(student.q.values[cell]), hint_for(case, student.q.values, algorithm)
            return Checked(False, number, number, _situation(case, action), expected, got, hint)
    return Checked(True, STEPS)


def _situation(case: Case, next_action: int) -> str:
    step = case.step
    ending = ", a true ending" if step.terminated else ", at the time limit" if step.truncated else ""
    values = ", ".join(f"{value:.6g}" for value in case.before[step.next_state])
    move = f"State {step.state}, action {step.action}, reward {step.reward:g}, next state {step.next_state}"
    table = f"q[{step.state}, {step.action}] = {case.old:.6g}, q[{step.next_state}] = [{values}]"
    dials = f"α = {case.alpha:g}, γ = {step.gamma:g}, next action {next_action}"
    return f"{move}{ending}.\nBefore: {table}, {dials}."
