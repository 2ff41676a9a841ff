import os
import threading
import time

import pytest

from engine.tasks.child_process import ChildFailed, ChildProcess
from engine.tasks.job import Job
from engine.tasks.progress import Cancelled


def test_cancelling_a_job_ends_its_wait_for_another_which_goes_on():
    release = threading.Event()
    slow = Job(lambda _: release.wait() and 7, "slow")
    waiting = Job(lambda _: slow.result(), "waiting")
    waiting.cancel()
    with pytest.raises(Cancelled):
        waiting.result()
    assert not slow.done
    release.set()
    assert slow.result() == 7


def test_a_child_answers_can_be_left_and_says_when_it_dies():
    child = ChildProcess().start()
    assert child.call(divmod, 7, 2) == (3, 1)
    with pytest.raises(ChildFailed, match="status 3"):
        child.call(os._exit, 3)
    child = ChildProcess().start()
    waiting = Job(lambda _: child.call(time.sleep, 1000), "waiting")
    waiting.cancel()
    with pytest.raises(Cancelled):
        waiting.result()
    child.close()
    assert not child.is_alive
