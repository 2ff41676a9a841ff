import random

import numpy as np
import pytest

from experiments.config.reading import load
from experiments.runs.backup import action_line, result_line
from experiments.runs.explanation import plain_text
from experiments.runs.run import Run
from playback import plan as planning
from playback.plan import Plan


def no_progress():
    pass


def plan_of(preset, method, by_state=True, in_place=False, *settings):
    return Plan(Run(load(preset, settings), "python"), method, by_state, in_place, lambda policy: None)


def step(plan, times=1):
    for _ in range(times):
        plan.forward(1, no_progress)
    return plan.snapshot(False)


def test_a_step_changes_one_state_and_tells_its_backup():
    plan = plan_of("small-gridworld", "policy-evaluation")
    shown = step(plan, 15)
    assert shown.values.tolist() == [0, -1.75, *[-1] * 13, 0] and shown.backup.successors == (5, 2, 1)
    text = plain_text(result_line(shown.backup))
    assert text == "0.25 · (−1) + 0.25 · (−2) + 0.25 · (−2) + 0.25 · (−2) = −1.75"


def test_a_slippery_backup_has_a_branch_for_each_outcome():
    shown = step(plan_of("frozen-lake", "value-iteration"), 11)
    line = "down: 1/3 · (0 + 0.99 · 0) + 1/3 · (0 + 0.99 · 0) + 1/3 · (1) = 0.3333"
    assert (shown.backup.state, plain_text(action_line(shown.backup))) == (14, line)
    assert plain_text(result_line(shown.backup)) == "max(0, 0.3333, 0.3333, 0.3333) = 0.3333"


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("method", ["policy-evaluation", "value-iteration"])
@pytest.mark.parametrize("preset", ["gambler", "blackjack", "recycling-robot", "car-rental", "taxi"])
def test_the_numbers_of_every_backup_add_up(preset, method, in_place):
    plan = plan_of(preset, method, True, in_place, *["env.options.cars=6"] * (preset == "car-rental"))
    for _ in range(40):
        plan.forward(17, no_progress)
        shown = plan.snapshot(False)
        backup = shown.backup
        for action in backup.actions:
            worth = sum(b.probability * (b.reward + backup.gamma * b.future) for b in action.branches)
            assert (worth, sum(b.probability for b in action.branches)) == pytest.approx((action.value, 1))
        mean = sum(action.share * action.value for action in backup.actions) + backup.left_out_part
        best = max(action.value for action in backup.actions)
        assert shown.values[backup.state] == pytest.approx(mean if method == "policy-evaluation" else best)


@pytest.mark.parametrize("by_state", [False, True])
def test_going_back_shows_what_was_there_even_beyond_the_sweeps_that_are_kept(monkeypatch, by_state):
    monkeypatch.setattr(planning, "KEPT_VALUES", 0)
    plan, dice = plan_of("recycling-robot", "policy-iteration", by_state), random.Random(0)
    seen = {0: plan.snapshot(False)}
    for _ in range(60):
        forwards = dice.random() < 0.6
        for _ in range(dice.randint(1, 12)):
            before = plan.position
            plan.forward(1, no_progress) if forwards else plan.back(no_progress)
            assert plan.position == max(0, before + (1 if forwards else -1))
            now = plan.snapshot(False)
            then = seen.setdefault(plan.position, now)
            assert np.array_equal(now.q, then.q) and now.backup == then.backup


def test_improvement_changes_arrows_state_by_state_and_no_value():
    plan = plan_of("small-gridworld", "policy-iteration", False)
    while not plan.between_episodes:
        evaluated = step(plan)
    plan.by_state = True
    shown = step(plan, 2)
    assert np.array_equal(shown.values, evaluated.values)
    assert shown.policy.sum(axis=1)[:4].tolist() == [4, 1, 1, 4]
    assert plain_text(result_line(shown.backup)) == "argmax(−15, −21, −23, −21) → left"


def test_a_run_that_predicts_has_its_own_policy_evaluated():
    settings = "agent.algorithm=td", 'agent.policy=["<<<<", "^<<<", "^<<<", "^<<<"]'
    plan = plan_of("small-gridworld", "policy-evaluation", False, False, *settings)
    assert step(plan, 20).values[8:12].tolist() == [-2, -3, -4, -5] and "given" in plan.sweep.remark
