"""Times every feature, on small and large inputs, through the commands and through the window.

    xvfb-run -s "-screen 0 1280x720x24" .venv/bin/python benchmarks/wide.py [PART ...]

The parts are pairs, commands, window, seek, seek-dqn and growth. Compiled code is cached first, but for the
cold start. Commands and window list their jobs by how long a user waits.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from growth import growth
from workloads import FOLDER, approximators, cost, sets, tables

from agents.registry import TABULAR
from engine.packages import MissingPackage
from envs.registry import ENVIRONMENTS
from experiments.config.reading import load
from experiments.runs.checkpoint import bytes_held
from experiments.runs.run import Run
from experiments.runs.snapshot import recorder_for, travel

STUDENT = Path(__file__).parents[1] / "tests/inputs/agents/right_in_another_form.py"
WITH_MODEL = "map", "MDP", "car"
Timings = Iterator[tuple[str, float]]
SHOWING = """
import os, time
from PyQt6.QtWidgets import QApplication
from gui.widgets.canvas import Canvas
paint = Canvas.paintEvent
def painted(self, event):
    paint(self, event)
    if self.view():
        os._exit(0)
Canvas.paintEvent = painted
from main import main
main()
"""


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def tdlab(*arguments: object, **variables: str) -> float:
    return cost(*arguments, **variables).seconds


def commands() -> Timings:
    run = FOLDER / "run.tdlab"
    tdlab("compile")
    yield "--help", tdlab("--help")
    yield "list", tdlab("list")
    yield "check", tdlab("check", STUDENT)
    yield "train a student's agent, 10³ episodes", tdlab("train", "lake-tutorial", "--agent", STUDENT)
    yield "compare sarsa-vs-q, 1,000 seeds", tdlab("compare", "sarsa-vs-q", "--seeds", 1000)
    for name, (preset, settings) in (tables() | approximators()).items():
        given = sets(*settings)
        yield f"train --save, {name}", tdlab("train", preset, *given, "--save", run)
        yield f"test, {name}", tdlab("test", run)
        if name.startswith(WITH_MODEL):
            yield f"solve, {name}", tdlab("solve", preset, *given)
        exports = (
            ("table", "csv"),
            ("log", "csv"),
            ("video", "gif"),
            ("report", "html"),
        )
        for kind, suffix in exports:
            yield f"export --{kind}, {name}", tdlab("export", run, f"--{kind}", FOLDER / f"{kind}.{suffix}")
        if name in tables():
            yield f"test --table, {name}", tdlab("test", preset, *given, "--table", FOLDER / "table.csv")


def window() -> Timings:
    for name, cache in ("cold", {"TDLAB_CACHE": tempfile.mkdtemp()}), ("warm", {}):
        variables = os.environ | {"TDLAB_HOME": tempfile.mkdtemp()} | cache
        show = partial(subprocess.run, [sys.executable, "-c", SHOWING], env=variables, check=True)
        yield f"start until the scene is drawn, {name}", min(timed(show) for _ in range(3))

    from driver import Driver

    from gui.widgets.theme import theme
    from gui.window import run_jobs
    from gui.window.tabs import TABS
    from playback.player import Player

    driver, path = Driver(), FOLDER / "window.tdlab"

    def assessed(part: str) -> float:
        return driver.until(lambda: getattr(driver.frame.evaluation, part) is not None)

    for name, (preset, settings) in (tables() | approximators()).items():
        yield f"make the run, {name}", driver.open(preset, *settings, warm=False)
        yield f"first step, {name}", driver.do(Player.step)
        yield f"first greedy score, {name}", assessed("greedy")
        yield f"finish, {name}", driver.finish()
        yield f"verdict, {name}", driver.do(Player.test) + assessed("verdict")
        if name.startswith(WITH_MODEL):
            yield f"optimum overlay, {name}", driver.do(Player.want_solution, True) + assessed("solution")
        yield f"seek, {name}", driver.do(Player.go_to, driver.frame.place.finished * 2 // 3)
        yield f"back, {name}", driver.do(Player.back)
        yield f"branch, {name}", driver.do(Player.fork)
        yield f"save, {name}", driver.do(Player.save, path)
        yield f"open, {name}", driver.open(path, warm=False)
        yield f"export the table, {name}", driver.do(Player.apply, "", run_jobs.table, FOLDER / "q.npy")
        video = FOLDER / "window.gif", None, frozenset({"values", "policy"}), theme.palette
        yield f"export a time-lapse, {name}", driver.do(Player.apply, "", run_jobs.video, *video)
    for tab in "Compare", "Lessons":
        yield f"first visit to {tab}", timed(partial(driver.window.tabs.show_tab, TABS.index(tab)))
    yield "change the theme, with every tab made", timed(partial(driver.window.appearance.set_theme, "dark"))
    driver.window.close()


def pairs() -> None:
    print(
        f"Millions of steps a second, with defaults\n{'':26}" + "".join(f"{name[:9]:>10}" for name in TABULAR)
    )
    for env_id in ENVIRONMENTS:
        rates = []
        for name in TABULAR:
            run = Run(
                load("frozen-lake", [f"env.id={env_id}", f"agent.algorithm={name}", "episodes=3000000"])
            )
            run.advance(seconds=0.2)
            rates.append(run.steps / run.seconds / 1e6)
        print(f"{env_id:26}" + "".join(f"{rate:10.1f}" for rate in rates), flush=True)


def seek() -> None:
    print("Seeking in a run of 10⁹ steps, with the episode's trail")
    seek_in(
        ("frozen-lake-8x8", "episodes=20000000"),
        ("cart-pole", "episodes=5000000"),
        ("mountain-car", "episodes=10000000"),
    )


def seek_dqn() -> None:
    print("Seeking in a whole run of DQN")
    seek_in(("cart-pole-dqn",), ("lunar-lander-dqn",))


def seek_in(*jobs: tuple[str, ...]) -> None:
    for preset, *settings in jobs:
        try:
            run, rng = Run(load(preset, settings)), random.Random(0)
        except MissingPackage as error:
            print(f"  {error}")
            continue
        run.advance(steps=10**9)
        recorder = recorder_for(run)
        times = [
            1000 * timed(partial(travel, run, recorder, rng.randrange(run.branch.steps))) for _ in range(200)
        ]
        size = bytes_held(run.branch.checkpoints) / 1e6
        print(
            f"  {preset:16}{run.branch.steps:14,} steps: median {np.median(times):.0f} ms, longest "
            f"{max(times):.0f} ms, checkpoints {size:.0f} MB"
        )


def ranked(part: Callable[[], Timings]) -> None:
    rows = []
    for row in part():
        rows.append(row)
        print(f"{row[0]}: {row[1]:.2f}", file=sys.stderr, flush=True)
    print(f"Seconds, through the {part.__name__}")
    for name, seconds in sorted(rows, key=lambda row: -row[1]):
        print(f"  {seconds:7.2f}  {name}")


PARTS = {
    "pairs": pairs,
    "commands": partial(ranked, commands),
    "window": partial(ranked, window),
    "seek": seek,
    "seek-dqn": seek_dqn,
    "growth": growth,
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
        print(flush=True)
