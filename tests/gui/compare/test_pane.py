import threading

import pytest

from engine.tasks.job import Job
from experiments.studies.workers import LocalWorkers
from gui.compare import pane as pane_module
from gui.compare.pane import Pane


@pytest.fixture
def pane(run, qtbot):
    made = Pane("Left")
    qtbot.addWidget(made)
    made.want(run().study.variants[0], 0, 1)
    yield made
    made.leave()


def test_an_idle_worker_has_ended_when_the_pane_is_left(pane, qtbot, monkeypatch):
    qtbot.waitUntil(pane.is_ready, timeout=120_000)
    closed_on, close = [], LocalWorkers.close
    monkeypatch.setattr(
        LocalWorkers, "close", lambda self: (close(self), closed_on.append(threading.current_thread()))
    )
    pane.leave()
    assert closed_on == [threading.main_thread()]


def test_a_pane_can_be_left_while_its_worker_waits_for_the_compiler(pane, qtbot, monkeypatch):
    waiting, compiled = threading.Event(), threading.Event()
    compiling = Job(lambda _: compiled.wait(30), "compile")
    monkeypatch.setattr(pane_module, "replay_episode", lambda *given: (waiting.set(), compiling.result()))
    assert not pane.is_ready() and waiting.wait(30)
    pane.leave()
    assert not compiling.done
    compiled.set()
    qtbot.waitUntil(lambda: not any(thread.name.startswith("study") for thread in threading.enumerate()))
