import math

import pytest

SCHEDULES = [
    ('shape="linear", start=0.9, end=0.2, rate=0.05', lambda t: max(0.2, 0.9 - 0.05 * t)),
    ('shape="geometric", start=0.9, end=0.2, rate=0.9', lambda t: max(0.2, 0.9 * 0.9**t)),
    ('shape="exponential", start=0.9, end=0.2, rate=0.1', lambda t: 0.2 + 0.7 * math.exp(-0.1 * t)),
]


@pytest.mark.parametrize("engine", ["auto", "python"])
@pytest.mark.parametrize("per", ["episode", "step"])
@pytest.mark.parametrize(("schedule", "formula"), SCHEDULES)
def test_each_step_uses_the_schedules_formula(make_run, schedule, formula, per, engine):
    settings = [f'{key}={{{schedule}, per="{per}"}}' for key in ("agent.alpha", "exploration.epsilon")]
    run = make_run("FrozenLake-v1", "episodes=25", "env.max_steps=3", *settings, engine=engine)
    while not run.finished:
        expected = formula(run.steps if per == "step" else run.episodes)
        run.advance(steps=1)
        step = run.trainer.last_step()
        assert (step.epsilon, step.updates[0]["alpha"]) == pytest.approx((expected, expected), rel=1e-12)


@pytest.mark.parametrize(("shape", "halfway"), [("linear", 0.505), ("geometric", 0.1)])
def test_over_arrives_at_its_share_and_is_not_stretched_by_more_episodes(make_run, shape, halfway):
    schedule = f'exploration.epsilon={{shape="{shape}", start=1, end=0.01, over=0.8}}'
    run = make_run("FrozenLake-v1", "episodes=100", schedule)
    run.advance(episodes=10)
    run.extend(1000)
    run.advance()
    epsilon = run.branch.log.epsilon
    assert epsilon[[0, 40, 80, 999]] == pytest.approx([1, halfway, 0.01, 0.01])
    assert epsilon[79] > 0.0101


def test_a_value_set_during_a_run_replaces_its_schedule(make_run):
    run = make_run("FrozenLake-v1", "episodes=50")
    run.advance(episodes=10)
    run.change("epsilon", 0.75)
    run.advance()
    assert set(run.branch.log.epsilon[10:]) == {0.75}
