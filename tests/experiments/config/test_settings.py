import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from envs.registry import ENVIRONMENTS
from experiments.config.reading import check, override
from experiments.config.settings import Experiment
from experiments.config.validation import dotted_keys
from experiments.runs.run import Run

EXPLORATION = "exploration.epsilon"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("agent.gama=0.9", "agent.gama: unknown setting. Did you mean gamma?"),
        ("alpha=0.1", "alpha: unknown setting. Did you mean agent.alpha?"),
        ("agent.epsilon=0.1", "Did you mean exploration.epsilon?"),
        (
            "env.options.is_slipery=false",
            "env.options.is_slipery: unknown setting. Did you mean is_slippery?",
        ),
        ("agent.algorithm=qlearning", "Did you mean q-learning?"),
        ("agent.gamma=1.5", "agent.gamma: must be from 0 to 1, not 1.5."),
        ("agent.gamma=nan", "agent.gamma: must be a finite number"),
        ("agent.gamma=true", "agent.gamma: must be a number"),
        ("agent.alpha=fast", 'agent.alpha: must be a number, a schedule or "1/n"'),
        ("episodes=0", "episodes: must be at least 1"),
        ("episodes=2.5", "episodes: must be a whole number"),
        ("episodes=20000001", "episodes: must be at most 20,000,000"),
        ("env.max_steps=1000001", "env.max_steps: must be at most 1,000,000"),
        ("seed=-1", "seed: must be at least 0"),
        ("env.options.success_rate=1.5", "env.options.success_rate: must be at most 1"),
        ("env.bins.x=[0]", "no continuous variables"),
        ("exploration.strategy=greedy", "exploration.strategy: must be 'epsilon-greedy', "),
        ("exploration.temperature=0", "must be above 0"),
        (f"{EXPLORATION}=high", f"{EXPLORATION}: must be a number or a schedule"),
        (f'{EXPLORATION}={{shape="linear", start=1}}', "needs either rate or over"),
        (f'{EXPLORATION}={{shape="linear", start=1, rate=0.1, over=0.5}}', "needs either rate or over"),
        (f'{EXPLORATION}={{shape="linear", start=2, rate=0.1}}', "must be from 0 to 1, not 2"),
        (f'{EXPLORATION}={{shape="linear", start=0.1, end=0.5, rate=0.1}}', "a schedule only falls"),
        (f'{EXPLORATION}={{shape="linear", start=1, over=0.5, per="step"}}', "over counts episodes"),
        (f'{EXPLORATION}={{shape="exponential", start=1, end=0.1, over=0.5}}', "never arrives"),
        (f'{EXPLORATION}={{shape="geometric", start=1, end=0, over=0.5}}', "never arrives"),
        (f'{EXPLORATION}={{shape="geometric", start=1, rate=1.1}}', "at most 1"),
        (f'{EXPLORATION}={{shape="linear", start=1, rte=0.1}}', "Did you mean rate?"),
    ],
)
def test_a_bad_setting_is_named_with_its_fault(make_experiment, setting, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make_experiment("FrozenLake-v1", setting)


def test_only_the_environments_id_is_required():
    with pytest.raises(InputError, match=r"env\.id: this setting is required"):
        check({})
    assert check({"env": {"id": "Taxi-v4"}}).agent.algorithm == "q-learning"


def test_another_algorithms_keys_are_allowed(make_experiment):
    agent = make_experiment("FrozenLake-v1", "agent.n=3", "agent.lambda=0.9", "agent.planning_steps=2").agent
    assert (agent.algorithm, agent.n, agent.lambda_, agent.planning_steps) == ("q-learning", 3, 0.9, 2)


SCHEDULE_KEYS = [
    f"{parameter}.{key}"
    for parameter in ("agent.alpha", EXPLORATION)
    for key in ("start", "end", "rate", "over")
]
NUMBERS = st.sampled_from([0, 1, -1, 2, 7, 0.0, 0.5, 5e-324, 1e-300, 1e308, float("inf"), 10**30])
VALUES = st.recursive(
    NUMBERS | st.sampled_from([True, "", "1/n", "softmax", "sarsa-lambda", "dyna-q", "a\0b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["low", "x", "id"]), inner),
    max_leaves=3,
)


@settings(max_examples=400)
@given(st.sampled_from(list(ENVIRONMENTS)), st.data())
def test_any_value_for_any_setting_runs_or_gets_a_message(env_id, data):
    options = [f"env.options.{key}" for key in ENVIRONMENTS[env_id].kind.options_model.model_fields]
    keys = st.sampled_from(
        [*dotted_keys(Experiment), *SCHEDULE_KEYS, *options * 3, "env.bins.x", "env.bins.x.low"]
    )
    draft = {"episodes": 3, "env": {"id": env_id}}
    try:
        for _ in range(data.draw(st.integers(1, 2))):
            draft = override(draft, data.draw(keys), data.draw(NUMBERS | VALUES))
        run = Run(check(draft), "python")
    except InputError as error:
        assert error.message.endswith((".", "?")) and "\n" not in str(error)
    else:
        run.advance(steps=5)
        assert run.steps == 5 or run.finished
