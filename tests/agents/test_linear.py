"""Linear methods against hand calculation, a table, and plain numpy."""

import numpy as np
import pytest

from engine.errors import InputError
from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import load, resolve
from experiments.runs.explanation import plain_text
from experiments.runs.run import Diverged
from experiments.runs.snapshot import recorder_for, travel
from experiments.storage.run_file import open_run, save_run

CAR, BAIRD = "MountainCar-v0", "tdlab/Baird-v0"
RULES = ["q-learning", "sarsa", "expected-sarsa", "n-step-sarsa", "sarsa-lambda", "q-lambda", "monte-carlo"]


@pytest.fixture
def linear(make_run):
    def make(env_id, approximator, *settings, engine="python", **agent):
        given = [f"agent.{key.rstrip('_')}={value}" for key, value in agent.items()]
        return make_run(env_id, f"agent.approximator={approximator}", *settings, *given, engine=engine)

    return make


@pytest.mark.parametrize("algorithm", [*RULES, "td", "n-step-td", "td-lambda", "monte-carlo-prediction"])
def test_groups_of_one_state_learn_what_a_table_does(linear, algorithm):
    settings = "episodes=30", "exploration.epsilon=0.3", "agent.initial_value=0.5"
    table, groups = (
        linear("FrozenLake-v1", name, *settings, algorithm=algorithm, tiles=4)
        for name in ("table", "aggregation")
    )
    table.advance(), groups.advance()
    assert groups.q == pytest.approx(table.q, abs=1e-12) and (groups.q != 0.5).any()
    assert np.array_equal(groups.visits, table.visits)


def tile_features(observation):
    """Four tilings of 5 × 5, each shifted by a quarter and by three quarters of a tile more than the last."""
    scaled = (observation.astype(np.float32) - np.array([-1.2, -0.07])) / [1.8, 0.14] * 5
    features = np.zeros((4, 6, 6))
    for tiling in range(4):
        features[tiling, int(scaled[0] + tiling / 4), int(scaled[1] + 3 * tiling / 4 % 1)] = 1
    return features.ravel()


def fourier_features(observation):
    x, v = (observation.astype(np.float32) - np.array([-1.2, -0.07])) / [1.8, 0.14]
    return np.cos(np.pi * np.array([0, v, x, x + v]))


FOURIER_SHARES = np.array([[1], [1], [1], [0.5**0.5]]) / (3 + 0.5**0.5)


@pytest.mark.parametrize(
    ("approximator", "features", "shares", "accumulate"),
    [
        ("tiles", tile_features, 1 / 4, False),
        ("tiles", tile_features, 1 / 4, True),
        ("fourier", fourier_features, FOURIER_SHARES, True),
    ],
)
@pytest.mark.parametrize("decay", [0.0, 0.8])
def test_sarsa_lambda_follows_the_textbooks_vectors(
    linear, approximator, features, shares, accumulate, decay
):
    sizes = {"tilings": 4, "tiles": 5, "order": 1, "accumulate": accumulate, "lambda_": decay}
    settings = "env.max_steps=25", "exploration.epsilon=0.3"
    run = linear(CAR, approximator, *settings, algorithm="sarsa-lambda", alpha=0.2, gamma=0.95, **sizes)
    weights, traces = np.zeros((2, *run.learned.shape))
    for _ in range(70):
        run.advance(steps=1)
        step = run.trainer.last_step()
        x, after = features(step.before), features(step.after)
        error = step.reward + 0.95 * after @ weights[:, step.next_action] - x @ weights[:, step.action]
        traces *= 0.95 * decay * (step.episode_step > 1)
        column = traces[:, step.action]
        column[:] = column + x if accumulate else np.maximum(column, x)
        weights += 0.2 * shares * error * traces
    assert run.learned == pytest.approx(weights, abs=1e-3 * decay + 1e-12) and np.abs(weights).max() > 0.1


def test_bairds_first_update_by_hand(linear):
    run = linear(BAIRD, "features", "seed=1")
    state = run.trainer.upcoming()[0]
    assert state < 6 and run.q[:, 1].tolist() == [3] * 6 + [12]
    run.drive(1)
    expected, step = np.array([1.0] * 6 + [10, 1]), 0.01 * (0.99 * 12 - 3)
    expected[[state, 7]] += 2 * step, step
    assert run.learned[:, 1] == pytest.approx(expected)
    numbers = plain_text(recorder_for(run).take().explanation.numbers)
    assert numbers == "0.01 · (0 + 0.99 · 12 − 3) = 0.0888; Q(s,a) 3 → 3.44"


def test_a_run_stops_at_its_last_finite_weights_and_can_be_rewound_and_mended(linear, tmp_path):
    run = linear(BAIRD, "features", alpha=1.0)
    for _ in range(2):
        with pytest.raises(Diverged, match="no longer numbers"):
            run.advance()
        assert 1e300 < np.abs(run.learned).max() < np.inf and run.steps == run.branch.steps
    save_run(run, tmp_path / "run.tdlab")
    run = open_run(tmp_path / "run.tdlab", engine="python")
    run.seek(10)
    run.change("gamma", 0.0)
    run.change("alpha", 0.1)
    run.advance()
    assert np.abs(run.q).max() < 1e-3 and not run.drifts


@pytest.mark.parametrize(
    ("env_id", "approximator", "agent", "words"),
    [
        ("Acrobot-v1", "tiles", {"tiles": 8}, "12,754,584 weights, past the limit of 2,000,000"),
        ("Acrobot-v1", "fourier", {"order": 100}, "over a trillion weights"),
        (CAR, "tiles", {"algorithm": "dyna-q"}, "Dyna-Q works with table, not with tiles"),
        (CAR, "features", {}, "brings no features"),
        (CAR, "tile", {}, "Did you mean tiles"),
    ],
)
def test_what_cannot_be_is_refused(linear, env_id, approximator, agent, words):
    with pytest.raises(InputError, match=words):
        linear(env_id, approximator, **agent)


def test_many_variables_get_a_default_size_that_fits(tmp_path):
    (tmp_path / "wide.py").write_text(
        "import numpy as np\nfrom gymnasium import Env, spaces\nclass Wide(Env):\n"
        "    observation_space, action_space = spaces.Box(0, 1, (7,)), spaces.Discrete(2)\n"
        "    def reset(self, seed=None, options=None): return np.full(7, 0.5, np.float32), {}\n"
        "    def step(self, action): return np.full(7, 0.3, np.float32), 1.0, True, False, {}\n"
    )

    def sizes(*settings):
        agent = resolve(load(tmp_path / "wide.py", settings)).agent
        return agent.tiles, agent.order

    assert sizes("agent.approximator=tiles")[0] == 3  # 8 · 4⁷ · 2 weights; 8 · 5⁷ · 2 is over a million
    assert sizes("agent.approximator=fourier")[1] == 1
    assert sizes("agent.approximator=tiles", "agent.tiles=4")[0] == 4


@pytest.mark.parametrize(
    ("env_id", "approximator", "algorithm"),
    [
        (CAR, "tiles", "q-lambda"),
        ("Acrobot-v1", "tiles", "n-step-sarsa"),
        ("Pendulum-v1", "fourier", "monte-carlo"),
    ],
)
def test_going_back_and_reopening_change_nothing(linear, tmp_path, env_id, approximator, algorithm):
    run = linear(env_id, approximator, "env.max_steps=20", "episodes=4", algorithm=algorithm)
    run.advance(steps=33)
    save_run(run, tmp_path / "run.tdlab")
    halfway, reopened = run.learned.copy(), open_run(tmp_path / "run.tdlab", engine="python")
    run.advance(), reopened.advance()
    assert np.array_equal(run.learned, reopened.learned) and not np.array_equal(run.learned, halfway)
    run.seek(33)
    assert np.array_equal(run.learned, halfway)


@pytest.mark.parametrize(
    "name", ["agent.observations.ring", "agent.q.function.active", "agent.traces.listed"]
)
def test_an_index_from_a_file_is_checked(linear, name):
    trainer = linear(CAR, "tiles", algorithm="sarsa-lambda").trainer
    checkpoint = trainer.checkpoint()
    assert trainer.can_restore(checkpoint, 1)
    checkpoint.arrays[name].flat[0] = 10**6
    assert not trainer.can_restore(checkpoint, 1)


def test_a_test_plays_the_function_and_not_the_bins_that_show_it(linear):
    run = linear(CAR, "aggregation", "env.bins={position=[], velocity=[]}", tiles=2)
    with_the_motion = np.array([[1.0, 0, 0], [0, 0, 1]] * 2)
    assert Evaluator(run.experiment, "python").play(with_the_motion, 3, 0).lengths.max() < 130


def test_a_step_that_is_gone_back_to_shows_how_its_update_spread(linear):
    run = linear(CAR, "tiles", algorithm="sarsa", alpha=0.5, tiles=8)
    run.advance(steps=5)
    travel(run, recorder := recorder_for(run), 1)
    snapshot = recorder.take()
    assert not snapshot.q_before.any()
    assert set(np.unique(snapshot.q * -16)) <= set(range(9)) and 25 < np.count_nonzero(snapshot.q) < 100
    assert snapshot.generalisation.values[0, snapshot.step.action] == -0.5
    assert snapshot.explanation.remark == "α · δ = −0.5 was shared among the 8 active tiles: −0.0625 each."
