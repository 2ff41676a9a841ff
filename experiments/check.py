"""Feeds a student's agent and a built-in algorithm the same steps, and stops at the first difference."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.exploration import Policy
from engine.arrays import Floats
from engine.dials import ALPHA, EPSILON
from engine.protocols import Transition
from experiments.machine import Machine
from experiments.reading import check as check_draft
from experiments.student import StudentAgent, StudentError

CHECKED = ("q-learning", "sarsa", "expected-sarsa")
STEPS, STATES, ACTIONS = 400, 16, 4
_NEEDED = {
    "q-learning": "the best value of the next state, q[step.next_state].max()",
    "sarsa": "the value of the action really taken next, q[step.next_state, step.next_action]",
    "expected-sarsa": "the next state's values averaged by their ε-greedy chances",
}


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


class _Case(NamedTuple):
    step: Transition
    alpha: float
    old: float
    futures: dict[str, float]  # what each algorithm bootstraps from, were the step not an ending
    before: Floats


def _mistakes(case: _Case, algorithm: str) -> Iterator[tuple[float, str]]:
    """The value that each usual mistake would give."""
    step, alpha, old, futures, before = case
    reward, gamma, ahead = step.reward, step.gamma, futures[algorithm]
    future, needed = 0.0 if step.terminated else ahead, _NEEDED[algorithm]

    def towards(target: float, size: float = alpha) -> float:
        return old + size * (target - old)

    target = reward + gamma * future
    if step.terminated:
        for value in futures.values():
            yield (
                towards(reward + gamma * value),
                "It bootstraps past a true ending. When step.terminated, the target is the reward alone.",
            )
    if step.truncated:
        yield (
            towards(reward),
            "It does not bootstrap at a time limit. When step.truncated, the future still counts.",
        )
    yield towards(reward), f"The target has no future in it. Add γ times {needed}."
    used = {
        "the max over next actions": futures["q-learning"],
        "the next action's value, as SARSA does": futures["sarsa"],
        "the expected value, as Expected SARSA does": futures["expected-sarsa"],
        "argmax, which is an action's number and not its value": float(before[step.next_state].argmax()),
        "the lowest next value": before[step.next_state].min(),
        "the plain mean of the next values": before[step.next_state].mean(),
        "the best value of this state instead of the next": before[step.state].max(),
        "this step's action in the next state": before[step.next_state, step.action],
        "the highest value of the whole table": before.max(),
    }
    for name, value in used.items():
        yield towards(reward + gamma * value), f"It uses {name}. It needs {needed}."
    yield towards(reward + future), "γ is missing: the future must be multiplied by step.gamma."
    yield towards(gamma * (reward + future)), "γ is misplaced: it discounts the future only, not the reward."
    yield towards(gamma * reward + future), "γ is misplaced: it belongs on the future, not on the reward."
    yield (
        old + alpha * (reward + gamma * (future - old)),
        "γ is misplaced: the old value is subtracted outside it.",
    )
    yield towards(gamma * future), "The reward is missing from the target."
    yield (
        target,
        "α is missing: the value jumps to the target instead of moving a share step.alpha of the way.",
    )
    yield towards(reward + alpha * future, gamma), "α and γ are swapped."
    yield (
        towards(target, 1 - alpha),
        "α is misplaced: the old value keeps the share 1 − α, and the target gets α.",
    )
    yield (
        old + alpha * target,
        "α multiplies the target alone. It must multiply the error: target − old value.",
    )
    yield alpha * (target - old), "α times the error replaces the value. It must be added to it: use +=."
    yield alpha * target, "α is misplaced: the old value's share, 1 − α, is lost."
    for value in alpha * reward + gamma * future, old + alpha * reward + gamma * future:
        yield value, "α is misplaced: it must multiply the whole error, in brackets."
    yield old + towards(target), "The old value is counted twice: use = or +=, not both forms at once."
    yield towards(target, -alpha), "The error has the wrong sign. It is target − old value."
    for fixed in 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9:
        yield towards(target, fixed), f"α is fixed at {fixed}. Use step.alpha."
    for fixed in 0.5, 0.8, 0.9, 0.95, 0.99:
        yield towards(reward + fixed * future), f"γ is fixed at {fixed}. Use step.gamma."


def _hint(case: _Case, after: Floats, algorithm: str) -> str:
    cell, changed = (case.step.state, case.step.action), np.argwhere(after != case.before).tolist()
    if not changed:
        when = " at an episode's last step" if case.step.terminated or case.step.truncated else ""
        return f"There was no update at all{when}. Change q in place: q[step.state, step.action] += …"
    if others := [other for other in changed if tuple(other) != cell]:
        return f"It changed the wrong cell, q{others[0]}. Only q{list(cell)} should change."
    likely = (
        hint for value, hint in _mistakes(case, algorithm) if math.isclose(value, after[cell], rel_tol=1e-7)
    )
    return next(likely, f"The target should be the reward plus γ times {_NEEDED[algorithm]}.")


def _steps(rng: np.random.Generator) -> Iterator[tuple[int, int, float, bool, bool]]:
    """Episodes of three to six steps that end each way in turn. No state leads to itself."""
    state = STATES - 1  # beyond the actions' numbers, so that swapped indices show at once
    for episode in range(STEPS):
        length = int(rng.integers(3, 7))
        for age in range(1, length + 1):
            following = (state + int(rng.integers(1, STATES))) % STATES
            reward = round(rng.uniform(0.5, 3), 1) * rng.choice([-1.0, 1.0])
            yield (
                state,
                following,
                float(reward),
                age == length and episode % 2 == 0,
                age == length and episode % 2 == 1,
            )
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
        step, before = (
            Transition(state, action, reward, following, terminated, truncated, gamma),
            reference.q.values.copy(),
        )
        # Both get the same random state, and so the same next action.
        words = policy.rng.words.copy()
        action = policy.choose(reference.q, following)
        reference.streams.agent.words[:] = student.streams.agent.words[:] = words
        ahead = before[following]
        futures = ahead.max(), ahead[action], (1 - epsilon) * ahead.max() + epsilon * ahead.mean()
        cell = state, step.action
        case = _Case(step, alpha, before[cell], dict(zip(CHECKED, futures, strict=True)), before)
        student.q.values[:] = before
        reference.agent.learn(step)
        policy.rng.random()
        expected = float(reference.q.values[cell])
        try:
            student.agent.learn(step)
        except StudentError as error:
            return Checked(False, number, number, "", expected, hint=str(error))
        if not np.allclose(student.q.values, reference.q.values, rtol=1e-6, atol=1e-9):
            got = float(student.q.values[cell])
            return Checked(
                False,
                number,
                number,
                _situation(case, action),
                expected,
                got,
                _hint(case, student.q.values, algorithm),
            )
    return Checked(True, STEPS)


def _situation(case: _Case, next_action: int) -> str:
    step = case.step
    ending = ", a true ending" if step.terminated else ", at the time limit" if step.truncated else ""
    values = ", ".join(f"{value:.6g}" for value in case.before[step.next_state])
    move = f"State {step.state}, action {step.action}, reward {step.reward:g}, next state {step.next_state}"
    table = f"q[{step.state}, {step.action}] = {case.old:.6g}, q[{step.next_state}] = [{values}]"
    dials = f"α = {case.alpha:g}, γ = {step.gamma:g}, next action {next_action}"
    return f"{move}{ending}.\nBefore: {table}, {dials}."
