import json
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from experiments.analysis.evaluation import Evaluator
from experiments.runs.run import Run
from experiments.storage import run_file
from experiments.storage.run_file import open_run

SHORT = "frozen-lake", "--set", "episodes=300"


@pytest.fixture
def train(tdlab):
    def result(*arguments):
        status, out, err = tdlab("train", *arguments, "--json")
        assert status == 0 and "tdlab:" not in err
        return json.loads(out)

    return result


def test_json_reports_the_run_that_was_saved(train, tmp_path):
    result, log = train(*SHORT, "--save", tmp_path / "a.tdlab"), open_run(tmp_path / "a.tdlab").branch.log
    assert (result["episodes"], result["steps"], result["engine"]) == (300, log.end_step[-1], "compiled")
    assert (result["mean_reward"], result["final_reward"]) == (log.reward.mean(), log.reward[-30:].mean())
    assert (result["outcomes"]["Goals"], sum(result["outcomes"].values())) == (log.reward.sum(), 300)
    assert 0 <= result["greedy_reward"] <= result["optimal_reward"] == pytest.approx(0.744190)
    assert result["seconds"] > 0


def test_the_three_engines_report_the_same(train):
    results = [
        train(*SHORT, "--engine", engine) | {"seconds": 0} for engine in ("auto", "python", "gymnasium")
    ]
    assert [result.pop("engine") for result in results] == ["compiled", "python", "gymnasium"]
    assert results[0] == results[1] == results[2]


def test_without_a_model_the_optimum_is_null(train):
    assert train("cart-pole", "--set", "episodes=10")["optimal_reward"] is None


def test_the_summary_has_the_scores_and_any_diagnosis(tdlab):
    status, out, _ = tdlab("train", "lake-fixed")
    assert status == 0
    assert all(
        words in out for words in ("10,000 episodes", "Holes", "Greedy policy", "0.744", "ε is still 0.9")
    )


def test_going_on_from_a_saved_run_equals_training_straight_through(train, tmp_path):
    half, whole = tmp_path / "half.tdlab", tmp_path / "whole.tdlab"
    train("lake-decayed", "--set", "episodes=400", "--save", half)
    train(half, "--set", "episodes=1000", "--save", half)
    train("lake-decayed", "--set", "episodes=1000", "--save", whole)
    assert open_run(whole).q.any()
    assert np.array_equal(open_run(half).q, open_run(whole).q)


def test_going_on_takes_new_dials(train, tmp_path):
    first, second = tmp_path / "first.tdlab", tmp_path / "second.tdlab"
    train("cliff", "--set", "episodes=50", "--save", first)
    schedules = "--set", "agent.alpha=0", "--set", "exploration.epsilon=0.5", "--set", "agent.gamma=0.5"
    train(first, "--set", "episodes=60", *schedules, "--save", second)
    assert np.array_equal(open_run(second).q, open_run(first).q)
    assert set(open_run(second).branch.log.epsilon[50:]) == {0.5}


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("seed=3", "takes only episodes"),
        ("episodes=5", "already trained for 300"),
        ("agent.alpha=2", "from 0 to 1"),
    ],
)
def test_a_saved_run_refuses_other_settings_and_stays_as_it_was(tdlab, train, tmp_path, setting, words):
    train(*SHORT, "--save", saved := tmp_path / "a.tdlab")
    before = saved.read_bytes()
    status, _, err = tdlab("train", saved, "--set", setting, "--save", saved)
    assert (status, saved.read_bytes()) == (2, before)
    assert words in err


def test_show_text_draws_each_step_and_waits_longer_at_an_episodes_end(tdlab, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    settings = "--set", "episodes=2", "--set", "env.max_steps=3"
    status, out, _ = tdlab("train", "cliff", *settings, "--show", "text", "--delay", "0.5")
    assert (status, waits) == (0, [0.5, 0.5, 1.5] * 2)
    assert out.count("Q(s,a) ←") == out.count(" G ") == 6
    assert "Episode 2, step 3" in out


def test_drawing_steps_keeps_json_alone_on_standard_output(tdlab):
    status, out, err = tdlab(
        "train", "frozen-lake", "--set", "episodes=1", "--show", "text", "--delay", "0", "--json"
    )
    assert (status, json.loads(out)["steps"]) == (0, err.count("Episode 1, step"))


def test_a_students_agent_is_trained_in_place_of_the_algorithm(train, tmp_path):
    (tmp_path / "agent.py").write_text("def learn(q, step):\n    q[step.state, step.action] += 1\n")
    result = train(
        "cliff", "--set", "episodes=1", "--agent", tmp_path / "agent.py", "--save", tmp_path / "a.tdlab"
    )
    assert open_run(tmp_path / "a.tdlab", trust=True).q.sum() == result["steps"]


def test_ctrl_c_saves_the_work_so_far_and_gives_130(tdlab, train, tmp_path, monkeypatch):
    advance, saved = Run.advance, tmp_path / "a.tdlab"

    def advance_and_be_interrupted(run, **_):
        advance(run, steps=777)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Run, "advance", advance_and_be_interrupted)
        status, _, err = tdlab("train", *SHORT, "--save", saved)
    assert (status, open_run(saved).steps) == (130, 777)
    assert f"Saved to {saved}" in err
    assert train(saved) | {"seconds": 0} == train(*SHORT) | {"seconds": 0}


@pytest.mark.parametrize(("owner", "name"), [(Evaluator, "score"), (run_file, "write_archive")])
@pytest.mark.parametrize("presses", [1, 3])
def test_ctrl_c_after_training_does_not_lose_the_run(tdlab, tmp_path, monkeypatch, owner, name, presses):
    work, saved = getattr(owner, name), tmp_path / "a.tdlab"

    def be_interrupted_and_work(*arguments):
        for _ in range(presses):
            signal.raise_signal(signal.SIGINT)
        return work(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(owner, name, be_interrupted_and_work)
        status, _, err = tdlab("train", *SHORT, "--save", saved)
    assert (status, open_run(saved).episodes) == (130, 300)
    assert f"Saved to {saved}" in err


def test_saving_keeps_the_file_that_it_replaces_and_says_where(tdlab, tmp_path):
    (saved := tmp_path / "a.tdlab").write_text("a week's work")
    status, out, err = tdlab("train", *SHORT, "--save", saved, "--json")
    assert (status, json.loads(out)["episodes"], open_run(saved).episodes) == (0, 300, 300)
    assert Path(err.partition("kept as ")[2].strip()).read_text() == "a week's work"


def test_going_on_past_the_end_of_a_schedule_is_mentioned(tdlab, train, tmp_path):
    train("frozen-lake", "--set", "episodes=10", "--save", saved := tmp_path / "a.tdlab")
    assert "schedules" in tdlab("train", saved, "--set", "episodes=2000", "--json")[2]


def test_a_setting_that_nothing_reads_is_named_whether_typed_or_written(tdlab, tmp_path):
    (path := tmp_path / "a.toml").write_text('episodes = 9\nenv.id = "FrozenLake-v1"\nagent.lambda = 0.9')
    status, _, err = tdlab("train", path, "--set", "agent.n=3", "--json")
    assert status == 0 and "agent.n has no effect" in err and "agent.lambda has no effect" in err


def test_settings_that_an_export_spells_out_or_an_override_sets_aside_are_not_named(tdlab, train, tmp_path):
    train(*SHORT, "--save", tmp_path / "a.tdlab")
    tdlab("export", tmp_path / "a.tdlab", "--experiment", tmp_path / "a.toml")
    assert tdlab("train", tmp_path / "a.toml", "--json")[::2] == (0, "")
    assert tdlab("train", "lake-tutorial", "--set", "exploration.strategy=random", "--json")[::2] == (0, "")
