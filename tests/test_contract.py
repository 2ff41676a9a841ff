"""Compiled, interpreted and real Gymnasium are one loop, and give one result however it is called."""

import numpy as np
import pytest

from agents.registry import ALGORITHMS, TABULAR
from engine.protocols import FIRST_ENDING
from envs.registry import ENVIRONMENTS
from experiments.storage.run_file import open_run, save_run

# Each pair of an environment and an algorithm is compiled, so these are tried on one environment alone.
ON_THE_LAKE = [
    name
    for name, each in ALGORITHMS.items()
    if each.predicts or each.off_policy_returns or name == "gradient-bandit"
]
EXPLORATIONS = [
    (),
    ("exploration.strategy=random", "agent.alpha=1/n"),
    ("exploration.strategy=ucb", "agent.initial_value=2", "agent.first_visit=false", "agent.bonus=0.01"),
    (
        "exploration.strategy=softmax",
        'exploration.temperature={shape="exponential", start=2, end=0.1, rate=0.01, per="step"}',
    ),
    (
        'exploration.epsilon={shape="linear", start=0.9, end=0.1, rate=0.004, per="step"}',
        'agent.alpha={shape="geometric", start=0.9, end=0.1, rate=0.99, per="step"}',
    ),
    (
        'exploration.epsilon={shape="exponential", start=0.7, end=0.1, rate=0.3}',
        'agent.alpha={shape="linear", start=0.9, end=0.1, rate=0.1}',
    ),
]
OPTIONS = [
    ("FrozenLake-v1", "env.options.is_slippery=false"),
    ("FrozenLake-v1", "env.options={success_rate=0.8, reward_schedule=[5, -3, -0.5]}"),
    ("FrozenLake-v1", "env.options.success_rate=1"),
    ("FrozenLake-v1", "env.options.success_rate=0"),
    ("FrozenLake-v1", "env.options.map_name=8x8"),
    ("FrozenLake-v1", 'env.map=["SFFHG", "FSFFF", "GFHFS"]'),
    ("FrozenLake-v1", 'env.map=["S", "F", "G"]'),
    ("FrozenLake8x8-v1", 'env.map=["SFG"]'),
    ("CliffWalking-v1", "env.options.is_slippery=true"),
    ("CliffWalkingSlippery-v1", "env.options.is_slippery=false"),
    ("Taxi-v4", "env.options.is_rainy=true"),
    ("Taxi-v4", "env.options={is_rainy=true, rainy_probability=0.5}"),
    ("Blackjack-v1", "env.options={sab=false, natural=true}"),
    ("Blackjack-v1", "env.options={sab=false}"),
    ("Blackjack-v1", "env.options={natural=true}"),
    ("CartPole-v1", "env.options.sutton_barto_reward=true"),
    ("CartPole-v1", "env.bins={x=[], theta_rad={low=-0.1, high=0.1, count=30}}"),
    ("CartPole-v1", "env.bins.x_dot=[-3, -1, -0.2, -0.1, 0, 0.01, 0.02, 0.5, 9]"),
    ("MountainCar-v0", "env.bins.velocity={low=-0.005, high=0.005, count=8}"),
]


@pytest.fixture
def on_every_engine(make_run, fingerprint):
    def compare(env_id, *settings, steps, table=None):
        engines = ["auto", "python", "gymnasium"][: 3 if ENVIRONMENTS[env_id].kind.in_gymnasium else 2]
        runs = [make_run(env_id, *settings, engine=engine, table=table) for engine in engines]
        for run in runs:
            run.advance(steps=steps)
        assert [run.trainer.engine for run in runs] == ["compiled", *engines[1:]]
        assert runs[0].steps == steps
        assert fingerprint(runs[1]) == fingerprint(runs[0])
        assert fingerprint(runs[-1], observations=False) == fingerprint(runs[0], observations=False)
        return runs

    return compare


@pytest.mark.parametrize(
    ("env_id", "algorithm"),
    [
        (env_id, algorithm)
        for env_id in ENVIRONMENTS
        for algorithm in (["q-learning"] if env_id in ("Acrobot-v1", "tdlab/Baird-v0") else TABULAR)
    ],
)
def test_every_engine_gives_the_same_bits(on_every_engine, env_id, algorithm):
    turn = list(ENVIRONMENTS).index(env_id)
    for seed in range(3):
        exploration = EXPLORATIONS[(turn + 2 * seed) % len(EXPLORATIONS)]
        settings = f"seed={seed}", "episodes=200", "env.max_steps=30", f"agent.algorithm={algorithm}"
        run, *_ = on_every_engine(env_id, *settings, *exploration, steps=130)
        assert run.episodes >= 4


@pytest.mark.parametrize(
    "setting", [*(f"agent.algorithm={name}" for name in ON_THE_LAKE), "exploration.strategy=exploring-starts"]
)
def test_prediction_and_the_rarer_rules_run_alike_compiled_and_interpreted(make_run, fingerprint, setting):
    settings = "episodes=200", "agent.initial_value=0.5", "agent.accumulate=true", setting
    settings += ("env.options.reward_schedule=[5, -3, -0.5]",)
    compiled, interpreted = (make_run("FrozenLake-v1", *settings, engine=each) for each in ("auto", "python"))
    compiled.advance(steps=600)
    for _ in range(200):
        interpreted.advance(steps=3)
    assert fingerprint(compiled) == fingerprint(interpreted)
    assert not np.array_equal(compiled.learned, compiled.branch.history.parameters[0])


@pytest.mark.parametrize(("env_id", "option"), OPTIONS)
def test_options_mean_what_they_mean_to_gymnasium(on_every_engine, env_id, option):
    on_every_engine(env_id, option, "episodes=2000", "agent.initial_value=1", steps=1500)


@pytest.mark.parametrize(
    ("env_id", "option", "is_trained"),
    [
        ("CartPole-v1", "env.max_steps=3000", lambda log: log.reward.max() > 500),
        ("MountainCar-v0", "env.max_steps=200", lambda log: np.sum(log.ending == FIRST_ENDING) > 10),
        (
            "MountainCar-v0",
            "env.options.goal_velocity=0.03",
            lambda log: np.sum(log.ending == FIRST_ENDING) > 10,
        ),
    ],
)
def test_a_trained_agents_long_episodes_match_to_the_last_bit(
    make_run, on_every_engine, env_id, option, is_trained
):
    teacher = make_run(env_id, option, "episodes=15000")
    teacher.advance()
    for seed in range(2):
        settings = option, f"seed={seed}", "episodes=100", "agent.alpha=0.001", "exploration.epsilon=0"
        compiled, _, real = on_every_engine(env_id, *settings, steps=4001, table=teacher.q)
        assert is_trained(compiled.branch.log)
        assert compiled.trainer.env.observation.tolist() == list(real.trainer.env.stepper.env.unwrapped.state)


@pytest.mark.parametrize("env_id", ["FrozenLake8x8-v1", "Taxi-v4", "CliffWalkingSlippery-v1", "Blackjack-v1"])
def test_a_trained_agents_endings_are_gymnasiums(make_run, on_every_engine, env_id):
    teacher = make_run(env_id, "episodes=20000")
    teacher.advance()
    run, *_ = on_every_engine(
        env_id, "episodes=2000", "exploration.epsilon=0.05", steps=2000, table=teacher.q
    )
    assert run.trainer.cursor.endings[FIRST_ENDING] > 5


@pytest.mark.parametrize("algorithm", TABULAR)
@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "CartPole-v1", "Blackjack-v1"])
def test_any_cutting_into_calls_gives_the_same_run(make_run, fingerprint, env_id, algorithm):
    rng = np.random.default_rng(0)
    for exploration in EXPLORATIONS:
        settings = "episodes=60", "env.max_steps=15", f"agent.algorithm={algorithm}", *exploration
        whole, cut = make_run(env_id, *settings), make_run(env_id, *settings)
        whole.advance()
        while not cut.finished:
            cut.advance(**{rng.choice(["steps", "steps", "episodes"]): int(rng.integers(1, 5))})
        assert fingerprint(cut) == fingerprint(whole)
        assert np.array_equal(cut.branch.history.parameters, whole.branch.history.parameters)


@pytest.mark.parametrize("engine", ["auto", "gymnasium"])
@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_saving_halfway_and_going_on_changes_nothing(make_run, fingerprint, tmp_path, env_id, engine):
    turn = list(ENVIRONMENTS).index(env_id)
    for n, halfway in enumerate([{"steps": 11}, {"episodes": 7}]):
        algorithm = TABULAR[(turn + 4 * n) % len(TABULAR)]
        settings = "episodes=20", "env.max_steps=25", f"agent.algorithm={algorithm}", *EXPLORATIONS[turn % 6]
        whole, first = make_run(env_id, *settings, engine=engine), make_run(env_id, *settings, engine=engine)
        whole.advance()
        first.advance(**halfway)
        save_run(first, tmp_path / "half.tdlab")
        second = open_run(tmp_path / "half.tdlab", engine=engine)
        assert fingerprint(second) == fingerprint(first)
        second.advance()
        assert fingerprint(second) == fingerprint(whole)


def test_a_run_that_starts_interpreted_ends_as_a_compiled_one(make_run, fingerprint):
    whole, eager = (
        make_run("FrozenLake-v1", "episodes=300", wait_for_compile=wait_for_compile)
        for wait_for_compile in (True, False)
    )
    whole.advance()
    eager.advance()
    assert fingerprint(eager) == fingerprint(whole)
