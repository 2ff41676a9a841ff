"""On a real Dask scheduler of this test's own, with two worker processes."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from engine.errors import InputError
from experiments.studies import cluster
from experiments.studies.runner import StudyRunner, run_study

distributed = pytest.importorskip("distributed")
WORKER = "--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard --dashboard-address 127.0.0.1:0"


@pytest.fixture
def scheduler(monkeypatch):
    # Dask would otherwise ask the stopped worker for its last results for half a minute.
    monkeypatch.setitem(pytest.importorskip("dask").config.get("distributed.comm.timeouts"), "connect", "4s")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_kwargs={"dashboard": False}, dashboard_address="127.0.0.1:0"
    ) as local:
        yield local


@pytest.fixture
def workers(scheduler, request, tmp_path):
    command = [
        sys.executable,
        "-m",
        "distributed.cli.dask_worker",
        scheduler.scheduler_address,
        *WORKER.split(),
    ]
    command += ["--local-directory", str(tmp_path)]
    with ExitStack() as stack:
        processes = []
        for _ in range(2):
            processes.append(stack.enter_context(subprocess.Popen(command, cwd=request.config.rootpath)))
            stack.callback(processes[-1].kill)
        with distributed.Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield processes


def test_a_cluster_that_loses_a_worker_gives_the_same_results(study, bits, scheduler, workers):
    planned = study(
        episodes=20_000, seeds=24, vary={"agent.gamma": [0.9, 0.99]}, measures=["reward", "error"]
    )
    runner = StudyRunner(planned, cluster=scheduler.scheduler_address)
    while not (runner.results and runner.results.finished):
        assert not runner.wait(0.001), runner.error
    workers[0].kill()
    assert not runner.results.is_complete
    assert runner.wait(300) and runner.error is None
    assert bits(runner.results) == bits(run_study(planned))


def test_losing_the_scheduler_is_reported_and_keeps_what_was_finished(study, scheduler, workers):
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
