import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from engine.errors import InputError
from engine.rng import load_generator, seeded_rngs
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.verdict import give_verdict
from experiments.config.reading import Untrusted, load
from experiments.runs.snapshot import recorder_for
from experiments.storage.run_file import open_run, save_run

LINE = "own_envs:Line-v0"


@pytest.fixture(autouse=True)
def own_envs_importable(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)


@pytest.mark.parametrize(
    ("view", "shape", "states"),
    [
        ("offset", (5,), [1, 2, 3, 4]),
        ("multi", (3, 2), [1, 2, 3, 4]),
        ("tuple", (3, 2), [1, 2, 3, 4]),
        ("whole box", (5,), [1, 2, 3, 4]),
        ("binary", (2, 2, 2), [1, 2, 3, 4]),
        ("box", (5,), [1, 2, 3, 4]),
        ("unbounded", (5,), [1, 2, 3, 4]),
    ],
)
def test_each_kind_of_space_is_numbered_from_zero_and_learned(make_run, view, shape, states):
    run = make_run(LINE, f"env.options.view={view}", "episodes=150")
    assert (run.spec.shape, run.spec.max_steps, run.trainer.engine) == (shape, 30, "gymnasium")
    for state in states:
        run.drive(2)
        assert run.trainer.last_step().next_state == state
    run.advance()
    verdict = give_verdict(Evaluator(run.experiment), run.q, 0.99, episodes=5)
    assert (verdict.passed, verdict.mean_reward) == (True, -4)


def test_an_environments_own_truncation_is_a_time_limit(make_run):
    run = make_run(LINE, "env.options.patience=2")
    run.advance(episodes=1)
    assert (run.steps, run.trainer.last_step().truncated) == (2, True)


def test_acrobot_steps_as_plain_gymnasium_does(make_run):
    run, plain = (
        make_run("Acrobot-v1", "env.max_steps=40", "episodes=3", engine="gymnasium"),
        gymnasium.make("Acrobot-v1"),
    )
    load_generator(plain.unwrapped.np_random, seeded_rngs(0).env.words)
    while not run.finished:
        if run.trainer.episode_step == 0:
            plain.reset()
        run.advance(steps=1)
        step = run.trainer.last_step()
        assert step.after.tolist() == plain.step(step.action)[0].tolist()
    assert np.count_nonzero(run.q) > 20


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ([LINE, "env.levels=3"], "env.levels: .*no continuous action"),
        ([LINE, "env.options.view=image"], "an image of 84 × 84 × 3.*wrap it"),
        ([LINE, "env.options.colour=red"], "env.options: .*colour"),
        (["own_envs:Needy-v0"], "package that is missing.*a_package_that_is_missing.*Install"),
        (["no_such_module:Line-v0"], "no_such_module.*beside the experiment file"),
        (["FrozenLake-v0"], "Use FrozenLake-v1"),
        (["Taxi-v2"], "Use Taxi-v4"),
        (["Taxi-v3"], "Use Taxi-v4"),
        (["CliffWalking-v0"], "Use CliffWalking-v1"),
        (["Blackjack-v0"], "Use Blackjack-v1"),
        (["Acrobot-v0"], "Use Acrobot-v1"),
        (["Acrobat-v1"], "Did you mean Acrobot-v1"),
        (["tdlab/Windey-v0"], "Did you mean tdlab/Windy-v0"),
        (["not an id!"], "env.id: "),
    ],
)
def test_what_cannot_run_says_what_to_do(make_run, settings, words):
    with pytest.raises(InputError, match=words):
        make_run(*settings)


def test_unbounded_observations_keep_to_the_bins_that_they_are_given(make_run):
    run = make_run(LINE, "env.options.view=unbounded", "env.bins.obs_0=[1, 3]")
    states = []
    for _ in range(4):
        run.drive(2)
        states.append(run.trainer.last_step().next_state)
    assert states == [1, 1, 2, 2]


def test_an_environment_that_fails_leaves_a_whole_run(make_run, fingerprint):
    settings = LINE, "env.options.view=lying"
    failed, straight = make_run(*settings), make_run(*settings)
    with pytest.raises(InputError, match="outside the space that it declares"):
        failed.advance()
    straight.advance(steps=failed.steps)
    assert fingerprint(failed) == fingerprint(straight)


def test_a_file_that_names_a_module_needs_trust(tmp_path, make_run):
    shutil.copy(Path(__file__).with_name("own_envs.py"), tmp_path / "beside_the_file.py")
    (tmp_path / "mine.toml").write_text('env.id = "beside_the_file:Line-v0"')
    with pytest.raises(Untrusted, match=r"module beside_the_file.*--trust"):
        load(tmp_path / "mine.toml")
    run = make_run(LINE)
    run.advance(steps=5)
    save_run(run, tmp_path / "mine.tdlab")
    with pytest.raises(Untrusted, match="module own_envs"):
        open_run(tmp_path / "mine.tdlab")
    assert open_run(tmp_path / "mine.tdlab", trust=True).steps == 5


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
def test_a_trusted_file_finds_its_module_beside_it(tdlab, tmp_path):
    shutil.copy(Path(__file__).with_name("own_envs.py"), tmp_path / "my_course_envs.py")
    (tmp_path / "mine.toml").write_text('episodes = 5\nenv.id = "my_course_envs:Line-v0"')
    assert tdlab("train", tmp_path / "mine.toml")[0] == 2
    assert tdlab("train", tmp_path / "mine.toml", "--trust")[0] == 0


def test_a_fickle_passenger_runs_on_gymnasium_and_has_no_model(make_run):
    teacher = make_run("Taxi-v4")
    teacher.advance()
    fickle = "env.options={fickle_passenger=true, fickle_probability=1}", "exploration.epsilon=0"
    run = make_run("Taxi-v4", *fickle, table=teacher.q)
    assert (run.trainer.engine, Evaluator(run.experiment).best_reward()) == ("gymnasium", None)
    remarks = set()
    for _ in range(40):
        run.advance(steps=1)
        remarks.add(run.spec.surprise(run.trainer.last_step()))
    assert "the passenger changed destination" in remarks


@pytest.mark.parametrize(
    "settings",
    [
        [LINE, "env.options.slip=0.3", "agent.algorithm=sarsa"],
        ["Pendulum-v1", "env.max_steps=25", "env.bins={obs_0=[], obs_1=[0], obs_2=[0]}"],
        ["Taxi-v4", "env.max_steps=25", "env.options={fickle_passenger=true, is_rainy=true}"],
    ],
)
def test_real_gymnasium_rewinds_to_any_step_even_while_watched(make_run, fingerprint, settings):
    run, unwatched, seen = make_run(*settings), make_run(*settings), {}
    recorder = recorder_for(run)
    for steps in range(1, 81):
        run.advance(steps=1)
        seen[steps] = fingerprint(run)
        if steps % 25 < 2:
            recorder.take(ahead=True)
    unwatched.advance(steps=80)
    assert fingerprint(unwatched) == seen[80]
    for steps in 33, 25, 26, 80, 1, 79, 50:
        run.seek(steps)
        assert fingerprint(run) == seen[steps]


@pytest.mark.parametrize("back_to", [1, 150])
def test_chance_that_tdlab_cannot_seed_leads_a_replay_back_to_the_stored_result(make_run, back_to):
    run = make_run(LINE, "env.options.unseeded=true", "episodes=80")
    run.advance(episodes=60)
    steps, q = run.steps, run.q.copy()
    run.seek(back_to)
    run.advance(episodes=60 - run.episodes)
    assert run.drifts and run.steps == steps and np.array_equal(run.q, q)
    run.seek(0)
    assert run.steps == 0
    run.advance()
    assert run.finished
