"""Times the textbook studies through the Compare tab, beside plain numpy loops, and one worker against two.

Run it on a quiet machine: `python benchmarks/studies.py`. Without a display it draws offscreen.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PyQt6.QtCore import QEventLoop, QTimer
from PyQt6.QtWidgets import QApplication

from experiments.studies.reading import load_study
from experiments.studies.runner import run_study
from gui.compare.tab import CompareTab
from gui.widgets.theme import theme

REPEATS = 3
PLAIN_SEEDS = 20  # the plain loops run this many, and their time is scaled up


def choose(values: np.ndarray, epsilon: float, rng: np.random.Generator) -> int:
    if rng.random() < epsilon:
        return int(rng.integers(len(values)))
    best = np.flatnonzero(values == values.max())
    return int(best[0] if len(best) == 1 else rng.choice(best))


def plain_bandits(rng: np.random.Generator) -> None:
    means = rng.normal(size=10)
    for epsilon in 0, 0.01, 0.1:
        q, pulls = np.zeros(10), np.zeros(10)
        for _ in range(1000):
            arm = choose(q, epsilon, rng)
            pulls[arm] += 1
            q[arm] += (rng.normal(means[arm]) - q[arm]) / pulls[arm]


def cliff_step(cell: tuple[int, int], action: int) -> tuple[tuple[int, int], int]:
    down, right = ((-1, 0), (0, 1), (1, 0), (0, -1))[action]
    row, column = min(3, max(0, cell[0] + down)), min(11, max(0, cell[1] + right))
    return ((3, 0), -100) if row == 3 and 0 < column < 11 else ((row, column), -1)


def plain_cliff(rng: np.random.Generator) -> None:
    futures = lambda v, a: v[a], lambda v, a: v.max(), lambda v, a: 0.9 * v.max() + 0.1 * v.mean()
    for future in futures:
        q = np.zeros((4, 12, 4))
        for _ in range(500):
            cell, action = (3, 0), choose(q[3, 0], 0.1, rng)
            while cell != (3, 11):
                ahead, reward = cliff_step(cell, action)
                following = choose(q[ahead], 0.1, rng)
                q[cell][action] += 0.5 * (reward + future(q[ahead], following) - q[cell][action])
                cell, action = ahead, following


def plain_bias(rng: np.random.Generator) -> None:
    for tables in 1, 2:
        at_a, at_b = np.zeros((tables, 2)), np.zeros((tables, 10))
        for _ in range(300):
            learner = int(rng.random() * tables)
            if choose(at_a.sum(axis=0), 0.1, rng) == 0:
                future = at_b[tables - 1 - learner, choose(at_b[learner], 0, rng)]
                at_a[learner, 0] += 0.1 * (future - at_a[learner, 0])
                gamble, learner = choose(at_b.sum(axis=0), 0.1, rng), int(rng.random() * tables)
                at_b[learner, gamble] += 0.1 * (rng.normal(-0.1) - at_b[learner, gamble])


JOBS = {"bandits": (2, plain_bandits), "sarsa-vs-q": (2, plain_cliff), "maximisation-bias": (3, plain_bias)}


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def through_the_tab(tab: CompareTab, gaps: list[float]) -> None:
    """From pressing Run until the last picture is painted. Notes the event loop's gaps on the way."""
    loop, timer, beats = QEventLoop(), QTimer(), [time.perf_counter()]
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start(10)
    tab.finished.connect(loop.quit)
    tab.start()
    loop.exec()
    tab.repaint()
    assert tab.results is not None and tab.results.finished == tab.results.study.runs
    gaps.extend(np.diff(beats))


def main() -> None:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication(["tdlab"])
    theme.apply()
    tab = CompareTab()
    tab.resize(1280, 620)
    tab.show()
    print("study                 runs  target  the tab  longest gap  numpy loop  ratio")
    for name, (target, plain) in JOBS.items():
        study, gaps = load_study(name), list[float]()
        tab.open(name)
        through_the_tab(tab, [])  # loads the compiled code
        ours = seconds(partial(through_the_tab, tab, gaps))
        theirs = seconds(partial(plain, np.random.default_rng(0)), PLAIN_SEEDS) * len(study.seeds)
        times = f"{target:5} s {ours:6.2f} s {1000 * max(gaps):9.0f} ms {theirs:9.0f} s"
        print(f"{name:18} {study.runs:7,} {times} {theirs / ours:5.0f}×")
    tab.shutdown()
    application.processEvents()

    long = load_study("frozen-lake-8x8", seeds=8)
    run_study(load_study("frozen-lake-8x8", ["episodes=10"], seeds=1))
    one, two = (seconds(partial(run_study, long, workers)) for workers in (1, 2))
    print(f"Long runs: one worker {one:.2f} s, two {two:.2f} s, {one / two:.2f}× (target 1.8×)")


if __name__ == "__main__":
    main()
