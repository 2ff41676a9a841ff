import math

import numpy as np
import pytest

from engine import record

WEIGHTS = np.exp(np.array([1, 2, 4, 3]) / 2)


@pytest.mark.parametrize(
    ("settings", "values", "probabilities"),
    [
        (["exploration.epsilon=0.4"], [1, 2, 4, 3], [0.1, 0.1, 0.7, 0.1]),
        (["exploration.epsilon=0.4"], [4, 2, 4, 3], [0.4, 0.1, 0.4, 0.1]),
        (["exploration.epsilon=0"], [0, 0, -1, 0], [1 / 3, 1 / 3, 0, 1 / 3]),
        (["exploration.strategy=random"], [1, 2, 4, 3], [0.25] * 4),
        (["exploration={strategy='softmax', temperature=2}"], [1, 2, 4, 3], WEIGHTS / WEIGHTS.sum()),
        (["exploration={strategy='softmax', temperature=1e-9}"], [1e6, 2, 1e6, 3], [0.5, 0, 0.5, 0]),
    ],
)
def test_actions_are_taken_as_often_as_their_stated_chances(corridor, settings, values, probabilities):
    run = corridor(*settings, "agent.alpha=0", "env.max_steps=1", "episodes=4000", table=[values] * 4)
    run.advance()
    assert run.trainer.last_step().probabilities == pytest.approx(probabilities)
    assert run.trainer.agent.visits[0] / 4000 == pytest.approx(probabilities, abs=0.025)


def test_a_choice_says_whether_it_explored_exploited_or_broke_a_tie(corridor):
    for values, greedy in ([1, 2, 4, 3], record.EXPLOITED), ([4, 2, 4, 3], record.TIE):
        run = corridor("exploration.epsilon=0.3", "agent.alpha=0", "env.max_steps=1", table=[values] * 4)
        whys = []
        for _ in range(300):
            run.advance(steps=1)
            step = run.trainer.last_step()
            assert step.why == record.EXPLORED or (step.why, values[step.action]) == (greedy, 4)
            whys.append(step.why)
        assert whys.count(record.EXPLORED) / 300 == pytest.approx(0.3, abs=0.08)


def test_ucb_tries_each_action_once_and_then_takes_the_highest_bound(corridor):
    values, tries = [1, 2, 4, 3], [0] * 4
    run = corridor("exploration={strategy='ucb', confidence=3}", "agent.alpha=0", "env.max_steps=1")
    for t in range(100):
        bounds = [
            q + 3 * math.sqrt(math.log(t) / n) if n else math.inf for q, n in zip(values, tries, strict=True)
        ]
        run.advance(steps=1)
        action = run.trainer.last_step().action
        assert bounds[action] == max(bounds)
        tries[action] += 1
    assert tries[2] > tries[3] > tries[0] > 1


def test_optimistic_values_make_a_greedy_agent_try_every_arm(make_run):
    def pulls(initial):
        arms = "env.options={means=[1, 2, 3, 4], noise=0}", "exploration.epsilon=0", "episodes=20"
        run = make_run("tdlab/Bandit-v0", *arms, f"agent.initial_value={initial}")
        run.advance()
        return run.trainer.agent.visits[0].tolist()

    assert pulls(5) == [1, 1, 1, 17]
    assert sorted(pulls(0)) == [0, 0, 0, 20]


@pytest.mark.parametrize("strategy", ["epsilon-greedy", "random", "softmax", "ucb"])
@pytest.mark.parametrize("algorithm", ["q-learning", "expected-sarsa", "dyna-q"])
def test_an_action_that_a_state_lacks_is_never_taken_or_updated(make_run, strategy, algorithm):
    settings = f"exploration.strategy={strategy}", f"agent.algorithm={algorithm}", "agent.bonus=0.1"
    run = make_run("tdlab/MaximisationBias-v0", *settings, "agent.initial_value=5")
    run.advance()
    assert run.trainer.agent.visits[0, :2].all()
    assert not run.trainer.agent.visits[0, 2:].any()
    assert set(run.q[0, 2:]) == {5}
