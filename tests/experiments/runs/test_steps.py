"""Runs whose length is a number of steps."""

import numpy as np
import pytest

from engine.errors import InputError
from experiments.config.reading import check, load
from experiments.runs.run import Run
from experiments.storage.run_file import open_run, save_run
from experiments.studies.batch import run_batch
from experiments.studies.plans import make_plans
from experiments.studies.results import Ledger
from experiments.studies.study import make_study

FALLING = 'exploration.epsilon={shape="linear", start=1, end=0, over=0.5}'


def lake(*settings):
    return Run(load("frozen-lake", settings), "python")


def test_it_stops_at_its_last_step_with_the_table_of_any_other_run():
    by_steps, by_episodes = (
        lake(n, "agent.alpha=0.5", "exploration.epsilon=1") for n in ("steps=777", "episodes=500")
    )
    by_steps.advance()
    by_episodes.advance(steps=777)
    assert by_steps.finished and by_steps.steps == 777 and np.array_equal(by_steps.visits, by_episodes.visits)
    assert by_steps.expected_episodes == by_episodes.episodes + (by_episodes.episode_step > 0)
    assert by_steps.branch.samples > 30


def test_over_is_a_share_of_the_steps():
    run = lake("steps=400", FALLING)
    run.advance(steps=50)
    assert run.now[2] == pytest.approx(0.75)


def test_either_length_replaces_the_other():
    assert load("frozen-lake", ["steps=50", "episodes=7"]).steps is None
    assert "episodes" not in load("lake-fixed", ["steps=50"]).to_dict()
    with pytest.raises(InputError, match="not both"):
        check({"env": {"id": "FrozenLake-v1"}, "steps": 50, "episodes": 7})


def test_it_is_saved_and_trained_on(tmp_path):
    run = lake("steps=300", FALLING)
    run.advance()
    save_run(run, tmp_path / "a.tdlab")
    again = open_run(tmp_path / "a.tdlab", engine="python")
    assert again.finished and again.experiment.exploration.epsilon.over == 0.5
    assert "300 steps" in again.extend(500)
    again.advance()
    assert again.steps == 500


def test_a_study_has_its_points_at_steps():
    draft = {
        "env": {"id": "FrozenLake-v1"},
        "steps": 1000,
        "seeds": 2,
        "measures": ["episodes", "length", "greedy"],
    }
    study, (plan,) = make_plans(make_study(draft), lambda *_: None)
    ledger = Ledger(plan.after, 2)
    ledger.add(run_batch(plan, study.seeds))
    runs = [Run(plan.variant.on(seed)) for seed in study.seeds]
    for run in runs:
        run.advance()
    curve = ledger.outcome.curve("episodes")
    assert study.against == "steps" and curve.steps[-1] == ledger.outcome.curve("greedy").steps[-1] == 1000
    assert curve.mean[24] == np.mean([run.branch.episodes_at(500) for run in runs])
    assert ledger.outcome.values("episodes_done").tolist() == [run.episodes for run in runs]
