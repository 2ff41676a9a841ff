"""Whether the window stays alive: event-loop gaps, Pause, Finish against the command, and idle load.

    xvfb-run -s "-screen 0 1280x720x24" .venv/bin/python benchmarks/liveliness.py

With `dqn` as its argument, it gives only DQN's gaps. With a number of minutes, it trains flat out for so long
instead, and watches memory.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from driver import Driver
from PyQt6.QtCore import QEventLoop, QTimer

from experiments.runs.checkpoint import bytes_held
from gui.window.tabs import COMPARE, WATCH
from playback.messages import Mode
from playback.pacing import FLAT_OUT
from playback.player import Player

JOBS = Path(__file__).parent / "jobs"
STUDENT = Path(__file__).parents[1] / "tests/inputs/agents/right_in_another_form.py"
SECONDS = 4
HEADING = f"{'Milliseconds':46}{'99%':>6}{'longest':>8}{'Pause':>6}"


def report(driver: Driver, name: str, action: Callable[[], object]) -> None:
    usual, longest = driver.gaps(action)
    pause = ""
    if driver.frame.mode is not Mode.PAUSED:
        pause = f"{driver.do(Player.pause) * 1000:6.0f}"
    print(f"  {name:44}{usual:6.0f}{longest:8.0f}{pause}", flush=True)


def play(driver: Driver, name: str, speed: float, time_lapse: bool = False, seconds: float = SECONDS) -> None:
    driver.watch.set_pace(speed, time_lapse)
    driver.runs.send(Player.play)
    report(driver, name, lambda: driver.wait(seconds))


def dqn_gaps(driver: Driver) -> None:
    for preset in ["cart-pole-dqn"] + ["lunar-lander-dqn"] * bool(find_spec("Box2D")):
        driver.open(preset, "steps=2000000")
        play(driver, f"{preset}, flat out", FLAT_OUT)
        play(driver, f"{preset}, 15 steps/s", 15)
        play(driver, f"{preset}, time-lapse", 50, True, 2 * SECONDS)


def gaps(driver: Driver) -> None:
    play(driver, "while compiling, flat out", FLAT_OUT)
    driver.open("cliff")
    driver.watch.set_pace(4, False)
    driver.runs.send(Player.test)
    report(driver, "a first Test, of an untrained table", lambda: driver.wait(SECONDS))
    driver.open("frozen-lake", "episodes=20000000")
    for speed in 2, 15, 200, 10_000, FLAT_OUT:
        play(driver, f"lake, {speed:,} steps/s".replace("inf steps/s", "flat out"), speed)
    report(driver, "lake, on to 10⁷ episodes", lambda: driver.do(Player.go_to, 10**7))
    play(driver, "lake after 10⁷ episodes, 15 steps/s", 15)
    play(driver, "lake after 10⁷ episodes, flat out", FLAT_OUT)
    for preset in "cart-pole", "mountain-car", "taxi", "blackjack":
        driver.open(preset)
        play(driver, f"{preset}, time-lapse", 50, True, 2 * SECONDS)
    big = 'env.map="' + "\\n".join(["S" + "F" * 255, *["F" * 256] * 254, "F" * 255 + "G"]) + '"'
    report(driver, "making a 256 × 256 lake", lambda: driver.open("frozen-lake", big, "env.max_steps=5000"))
    play(driver, "that lake, flat out", FLAT_OUT)
    fine = [
        f"env.bins.{name}={{ low = -{top}, high = {top}, count = 1000 }}"
        for name, top in (("position", 1.2), ("velocity", 0.07))
    ]
    driver.open("mountain-car", *fine, "episodes=2000000")
    play(driver, "10⁶ states, 50 steps/s", 50)
    play(driver, "10⁶ states, flat out", FLAT_OUT)
    driver.open("frozen-lake", "env.id=Pendulum-v1")
    play(driver, "Pendulum on Gymnasium, flat out", FLAT_OUT)
    dqn_gaps(driver)
    driver.open("frozen-lake", f"agent.file={STUDENT}")
    play(driver, "a student's agent, flat out", FLAT_OUT)
    driver.window.tabs.show_tab(COMPARE)
    driver.window.tabs.compare.open("bins")
    driver.window.tabs.compare.start()
    report(driver, "a study", lambda: driver.wait(2 * SECONDS))
    driver.window.tabs.compare.cancel()
    driver.window.tabs.show_tab(WATCH)


def finish_against_train(driver: Driver) -> None:
    print("\nFinish in the window, plots live, against `tdlab train`")
    for job in "lake", "cartpole":
        command = [sys.executable, "-m", "main", "train", str(JOBS / f"{job}.toml"), "--json"]
        alone = min(json.loads(subprocess.check_output(command))["seconds"] for _ in range(3))
        times = []
        for _ in range(3):
            driver.open(JOBS / f"{job}.toml")
            driver.wait(1)
            times.append(driver.finish())
        print(f"  {job:12}{min(times):6.2f} s against {alone:.2f} s: {alone / min(times):.2f}×", flush=True)


def idle_load(driver: Driver) -> None:
    driver.wait(5)
    loop, began, used = QEventLoop(), time.perf_counter(), time.process_time()
    QTimer.singleShot(5000, loop.quit)
    loop.exec()
    print(f"\nPaused: {100 * (time.process_time() - used) / (time.perf_counter() - began):.1f}% of a core")


def held(player: Player) -> tuple[int, ...]:
    """The episodes so far, and the bytes of their log, the samples and the checkpoints."""
    branch = player.run.branch
    log = sum(column[: branch.episodes].nbytes for column in branch.log)
    samples = (
        branch.history.parameters[: branch.samples].nbytes + branch.history.visits[: branch.samples].nbytes
    )
    return branch.episodes, log, samples, bytes_held(branch.checkpoints)


def endurance(driver: Driver, minutes: float) -> None:
    """MountainCar's episodes are long, so that its log lasts."""

    def report(minute: int, answer: tuple[int, ...]) -> None:
        used = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
        sizes = "".join(f"{size / 1e6:12.0f}" for size in (used, *answer[1:]))
        print(f"{minute:7}{answer[0]:12,}{sizes}", flush=True)

    driver.open("mountain-car", "episodes=20000000", "exploration.strategy=random", "env.max_steps=2000")
    driver.window.controls.finish.trigger()
    print("minutes    episodes   MB in use         log     samples checkpoints")
    for minute in range(1, round(minutes) + 1):
        for _ in range(60):
            driver.wait(1)
            driver.beats.clear()
        driver.runs.send(held, then=partial(report, minute))
    driver.settle()


if __name__ == "__main__":
    if len(sys.argv) == 1:
        os.environ["TDLAB_CACHE"] = tempfile.mkdtemp()  # so that there is compiling to sit through
    main = Driver()
    if sys.argv[1:] == ["dqn"]:
        print(HEADING)
        dqn_gaps(main)
    elif len(sys.argv) > 1:
        endurance(main, float(sys.argv[1]))
    else:
        print(HEADING)
        gaps(main)
        finish_against_train(main)
        idle_load(main)
    main.window.close()
