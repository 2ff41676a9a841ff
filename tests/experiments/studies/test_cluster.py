"""On a real Dask scheduler of this test's own, with worker processes."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from cli.app import run
from engine.errors import InputError
from experiments.studies import cluster
from experiments.studies.results_file import open_results
from experiments.studies.runner import StudyRunner, run_study

distributed = pytest.importorskip("distributed")
WORKER = "--host 127.0.0.1 --nthreads 2 --no-nanny --no-dashboard --dashboard-address 127.0.0.1:0"


@pytest.fixture
def scheduler(monkeypatch):
    # Dask would otherwise ask the stopped worker for its last results for half a minute.
    monkeypatch.setitem(pytest.importorskip("dask").config.get("distributed.comm.timeouts"), "connect", "4s")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_kwargs={"dashboard": False}, dashboard_address="127.0.0.1:0"
    ) as local:
        yield local


@pytest.fixture
def start_worker(scheduler, request, tmp_path):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
    command += [*WORKER.split(), "--local-directory", str(tmp_path)]
    with ExitStack() as stack, distributed.Client(scheduler, set_as_default=False) as client:

        def start():
            count = len(client.nthreads())
            process = stack.enter_context(subprocess.Popen(command, cwd=request.config.rootpath))
            stack.callback(process.kill)
            client.wait_for_workers(count + 1, timeout=120)
            return process

        yield start


@pytest.fixture
def lose_after_first_batch(monkeypatch):
    """The study's own thread kills the worker, so it cannot have handed out the rest by then."""

    def arrange(worker):
        fold = StudyRunner._fold

        def fold_and_kill(runner, *task):
            fold(runner, *task)
            worker.kill()
            worker.wait()

        monkeypatch.setattr(StudyRunner, "_fold", fold_and_kill)
        monkeypatch.setattr(cluster, "COUNT_EVERY", 0.1)

    return arrange


@pytest.fixture
def long_study(study):
    """Of more batches than are ever handed out at once."""
    return study(episodes=100_000, seeds=20, vary={"agent.gamma": [0.9, 0.99]}, measures=["reward", "error"])


def test_a_cluster_that_loses_a_worker_gives_the_same_results(
    long_study, bits, scheduler, start_worker, lose_after_first_batch
):
    start_worker()
    lose_after_first_batch(start_worker())
    assert bits(run_study(long_study, cluster=scheduler.scheduler_address)) == bits(run_study(long_study))


def test_a_result_that_never_arrives_is_worked_out_again(study, bits, scheduler, start_worker, monkeypatch):
    start_worker()
    result, lost = distributed.Future.result, []

    def lose_the_first(task, timeout):
        if not lost:
            lost.append(task.key)
        if task.key in lost:
            raise TimeoutError
        return result(task, timeout)

    monkeypatch.setattr(distributed.Future, "result", lose_the_first)
    small = study(episodes=100, seeds=4, vary={"agent.gamma": [0.9, 0.99]})
    assert bits(run_study(small, cluster=scheduler.scheduler_address)) == bits(run_study(small)) and lost


def test_a_study_without_workers_says_so_and_goes_on_when_one_joins(
    long_study, scheduler, start_worker, lose_after_first_batch, monkeypatch
):
    monkeypatch.setattr(cluster, "RETURN_WAIT", 300)
    lose_after_first_batch(start_worker())
    runner = StudyRunner(long_study, cluster=scheduler.scheduler_address)
    while "lost its last worker" not in runner.delay:
        assert not runner.wait(0.01), runner.error
    start_worker()
    assert runner.wait(300) and runner.error is None and runner.results.is_complete


def test_the_command_stops_and_saves_when_no_worker_comes_back(
    scheduler, start_worker, lose_after_first_batch, monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr(cluster, "RETURN_WAIT", 3)
    lose_after_first_batch(start_worker())
    where = ["--cluster", scheduler.scheduler_address, "--save", str(tmp_path / "s.tdlab")]
    with pytest.raises(SystemExit, match="2"):
        run(["compare", "frozen-lake", "--set", "episodes=40", "--seeds", "1000000", *where])
    said = capsys.readouterr().err
    assert "Waiting up to 3 s" in said and "none came back" in said and "Saved to" in said
    saved = open_results(tmp_path / "s.tdlab")
    assert saved.finished and not saved.is_complete


def test_agents_that_use_the_global_random_do_not_disturb_each_other_on_one_worker(
    study, bits, scheduler, start_worker, agent_file
):
    start_worker()
    noisy = agent_file("import random", "q[step.state, step.action] += random.random()")
    planned = study(agent={"file": noisy}, episodes=300, seeds=6, measures=["length"])
    results = run_study(planned, cluster=scheduler.scheduler_address)
    assert results.finished == 6 and bits(results) == bits(run_study(planned, 1))


def test_losing_the_scheduler_is_reported_and_keeps_what_was_finished(study, scheduler, start_worker):
    start_worker()
    runner = StudyRunner(study(seeds=1_000_000), cluster=scheduler.scheduler_address)
    while not (runner.results and runner.results.finished):
        assert not runner.wait(0.001), runner.error
    scheduler.close()
    assert runner.wait(300) and isinstance(runner.error, InputError)
    assert runner.results.finished and not runner.results.failed


def test_a_scheduler_without_workers_is_named(study, scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    with pytest.raises(InputError, match="has no workers"):
        run_study(study(), cluster=scheduler.scheduler_address)


def test_an_address_where_nothing_listens_is_named(study, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
            run_study(study(), cluster=f"127.0.0.1:{held.getsockname()[1]}")


def test_the_missing_extra_is_named(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"tdlab\[cluster\]"):
        run_study(study(), cluster="never used")
