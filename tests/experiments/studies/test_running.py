import multiprocessing
import threading
import time
import tracemalloc

import numpy as np
import pytest

from engine.errors import InputError
from experiments.studies.measures import MEASURES
from experiments.studies.runner import StudyRunner, run_study

BANDITS = {"env": {"id": "tdlab/Bandit-v0"}, "vary": {"agent.alpha": [0.1, 0.5]}, "measures": list(MEASURES)}


def until_some_finish(runner):
    while not (runner.results and runner.results.finished):
        assert not runner.wait(0.002)


def test_results_are_the_same_for_any_number_of_workers(study, bits):
    one, two, five = (bits(run_study(study(seeds=70, **BANDITS), workers)) for workers in (1, 2, 5))
    assert one == two == five
    assert one[0][0] == list(range(70))


def test_a_students_q_learning_in_processes_equals_the_compiled_one(study, agent_file):
    results = run_study(study(seeds=6, variant=[{"name": "ours"}, {"agent.file": agent_file()}]), 2)
    assert results.finished == 12
    assert np.array_equal(*(outcome.scores for outcome in results.outcomes), equal_nan=True)
    assert not multiprocessing.active_children()


def test_an_environment_that_only_gymnasium_has_runs_too(study):
    results = run_study(
        study(env={"id": "Pendulum-v1", "max_steps": 5}, episodes=2, seeds=2, measures=["reward"]), 1
    )
    assert results.outcomes[0].values("greedy_steps").tolist() == [5, 5]


@pytest.mark.parametrize(("fault", "words"), [("1 / 0", "ZeroDivisionError"), ("os._exit(3)", "status 3")])
def test_a_failing_run_is_reported_and_loses_no_other(study, agent_file, tmp_path, fault, words):
    once = f"pathlib.Path({str(tmp_path / 'failed')!r})"
    file = agent_file("import os, pathlib", f"if not {once}.exists(): {once}.touch(); {fault}")
    results = run_study(study(seeds=4, episodes=3, agent={"file": file}), 1)
    assert results.outcomes[0].seeds.tolist() == [1, 2, 3]
    assert results.is_complete and results.failed == 1
    (report,) = results.failure_reports()
    assert "1 run failed. On seed 0" in report and words in report


def test_cancel_keeps_what_is_finished(study):
    runner = StudyRunner(study(seeds=1_000_000, **BANDITS))
    until_some_finish(runner)
    seen = runner.results.finished
    runner.cancel()
    assert runner.wait(60) and runner.error is None
    assert seen <= runner.results.finished and not runner.results.is_complete
    outcome, straight = runner.results.outcomes[0], run_study(study(seeds=5, **BANDITS)).outcomes[0]
    kept = outcome.values("mean_reward")[:5]  # how many were finished depends on the machine
    assert len(kept) and np.array_equal(kept, straight.values("mean_reward")[: len(kept)])
    assert outcome.curve("reward").mean.mean() == pytest.approx(outcome.values("mean_reward").mean())
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("study")]


def test_cancel_ends_a_run_that_would_go_on_for_hours(study, agent_file, tmp_path):
    begun = tmp_path / "begun"
    slow = {"agent.file": agent_file(f"open({str(begun)!r}, 'w').close()", "import time; time.sleep(1)")}
    long = {"agent.algorithm": "dyna-q", "agent.planning_steps": 10_000}
    runner = StudyRunner(study(episodes=1_000_000, seeds=1, variant=[slow, long]), 2)
    while not begun.exists():
        assert not runner.wait(0)
        time.sleep(0.01)
    runner.cancel()
    assert runner.wait(60)
    assert (runner.results.finished, runner.results.failed, runner.error) == (0, 0, None)
    assert not multiprocessing.active_children()


def test_an_environment_that_cannot_be_made_stops_the_study_and_names_the_variant(study):
    with pytest.raises(InputError, match="“Pendulum-v9”"):
        run_study(study(vary={"env.id": ["Taxi-v4", "Pendulum-v9"]}))


def test_memory_grows_only_by_each_seeds_summary(study):
    def peak(seeds):
        planned = study(
            env={"id": "tdlab/MaximisationBias-v0"}, episodes=300, seeds=seeds, measures=["reward"]
        )
        tracemalloc.start()
        try:
            run_study(planned, 1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    run_study(study(seeds=1))
    assert peak(8_000) - peak(4_000) < 4_000 * 600  # scores take 200 bytes a seed; a curve would 2,400
