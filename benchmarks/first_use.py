"""What an empty compile cache costs: the first `tdlab train` of a pair against the second, then the window.

python benchmarks/first_use.py [window | PRESET[:ALGORITHM] ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

MAIN = Path(__file__).parent.parent / "main.py"
TRIES = 3
PAIRS = (
    "frozen-lake frozen-lake:double-q cliff:q-lambda cliff:prioritized-sweeping taxi:dyna-q "
    "taxi:prioritized-sweeping blackjack:monte-carlo blackjack-prediction cart-pole "
    "mountain-car:n-step-sarsa mountain-car-tiles acrobot-tiles short-corridor cart-pole-actor-critic "
    "cart-pole-dqn"
)


def seconds(pair: str, cache: str) -> float:
    preset, _, algorithm = pair.partition(":")
    chosen = ["--set", f"agent.algorithm={algorithm}"] if algorithm else []
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, MAIN, "train", preset, *chosen],
        env=os.environ | {"TDLAB_CACHE": cache},
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - began


def first_and_second(pair: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as cache:
        return seconds(pair, cache), seconds(pair, cache)


def commands(pairs: list[str]) -> None:
    """The quickest of several tries, since other work on the machine only ever adds time."""
    print("| | first, s | second, s | ratio |\n|---|---|---|---|")
    for pair in pairs:
        first, second = map(min, zip(*(first_and_second(pair) for _ in range(TRIES)), strict=True))
        print(f"| {pair} | {first:.2f} | {second:.2f} | {first / second:.1f} |", flush=True)


def window() -> None:
    """The lake plays while the rest is compiled ahead. Then each choice is timed up to full speed."""
    os.environ["TDLAB_CACHE"] = tempfile.mkdtemp()
    from driver import Driver

    from agents.registry import TABULAR
    from experiments.config.reading import shipped
    from gui.launch import compile_ahead

    driver = Driver()
    precompiler, began = compile_ahead(driver.window), time.perf_counter()
    driver.open("frozen-lake")
    driver.window.controls.play.trigger()
    gaps = driver.gaps(lambda: driver.until(lambda: not precompiler.is_busy, 1800))
    print(f"Compiled in {time.perf_counter() - began:.0f} s. Gaps: 99% {gaps[0]:.0f} ms, {gaps[1]:.0f} ms")
    choices = [("frozen-lake", f"agent.algorithm={name}") for name in (*TABULAR, "dqn", "reinforce")]
    waits = {}
    for choice in [*choices, *((name,) for name in shipped("presets"))]:
        waits[choice] = driver.open(*choice, warm=False) + driver.until(
            lambda: driver.frame.engine != "compiling"
        )
    worst = max(waits, key=waits.get)
    print(f"Until full speed: median {median(waits.values()):.2f} s, longest {waits[worst]:.2f} s:", *worst)
    precompiler.close()
    driver.window.close()


if __name__ == "__main__":
    if sys.argv[1:] != ["window"]:
        commands(sys.argv[1:] or PAIRS.split())
    if sys.argv[1:] in ([], ["window"]):
        window()
