"""Drives the real window from a script, and notes every gap in its event loop."""

import os
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from PyQt6.QtCore import QEventLoop, Qt, QTimer
from PyQt6.QtWidgets import QApplication

from engine.jit.compiler import compile_apart
from gui.launch import make_window, settle_in
from playback.messages import Frame, Mode

BEAT_MS = 2


class Driver:
    def __init__(self) -> None:
        os.environ["TDLAB_HOME"] = tempfile.mkdtemp()
        self.application = QApplication.instance() or QApplication(["tdlab"])
        compile_apart()
        self.faults: list[str] = []
        self.beats: list[float] = []
        self.start()
        settle_in()

    def start(self) -> None:
        """Again, once the window is closed, with what that one kept."""
        self.window = make_window()
        self.watch, self.runs = self.window.tabs.watch, self.window.tabs.watch.runs
        self.runs.crashed.connect(self.faults.append)
        self.settle()

    @property
    def frame(self) -> Frame:
        assert self.runs.frame is not None
        return self.runs.frame

    def until(self, condition: Callable[[], Any], most: float = 600) -> float:
        """Run the event loop until the condition holds. Returns the seconds that it took."""
        began, loop, timer = time.perf_counter(), QEventLoop(), QTimer()

        def beat() -> None:
            self.beats.append(time.perf_counter())
            if self.faults or condition() or self.beats[-1] > began + most:
                loop.quit()

        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(beat)
        timer.start(BEAT_MS)
        loop.exec()
        if self.faults or not condition():
            raise RuntimeError(self.faults[0] if self.faults else "the window hangs")
        return time.perf_counter() - began

    def wait(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end, seconds + 60)

    def settle(self) -> float:
        return self.until(lambda: self.runs.is_idle)

    def do(self, method: Callable[..., Any], *arguments: Any) -> float:
        """The seconds until the command's frame has arrived."""
        self.runs.send(method, *arguments)
        return self.settle()

    def open(self, source: Any, *settings: str, warm: bool = True) -> float:
        began = time.perf_counter()
        self.window.documents.open(source, True, settings)
        self.settle()
        took = time.perf_counter() - began
        if warm:
            self.until(lambda: self.frame.engine != "compiling" and self.frame.evaluation.greedy is not None)
        return took

    def finish(self) -> float:
        self.window.controls.finish.trigger()
        return self.until(lambda: self.runs.is_idle and self.frame.at_end and self.frame.mode is Mode.PAUSED)

    def gaps(self, action: Callable[[], Any]) -> tuple[float, float]:
        """The 99th percentile and the longest of the event loop's gaps meanwhile, in milliseconds.

        Beats with nothing between them are left out, or idle time would flatter the percentile.
        """
        self.beats = [time.perf_counter()]
        action()
        gaps = np.diff(self.beats) * 1000
        busy = gaps[gaps > 2 * BEAT_MS]
        return float(np.percentile(busy if len(busy) > 20 else gaps, 99)), float(gaps.max())
