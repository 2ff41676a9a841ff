"""The first `tdlab train` of a pair, with an empty compile cache, against the second.

python benchmarks/first_use.py [PRESET[:ALGORITHM]]...
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAIN = Path(__file__).parent.parent / "main.py"
PAIRS = (
    "frozen-lake frozen-lake:double-q cliff:q-lambda taxi:dyna-q taxi:prioritized-sweeping "
    "blackjack:monte-carlo blackjack-prediction cart-pole mountain-car:n-step-sarsa "
    "mountain-car-tiles acrobot-tiles short-corridor cart-pole-actor-critic cart-pole-dqn"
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


def main() -> None:
    print("| | first, s | second, s | ratio |\n|---|---|---|---|")
    for pair in sys.argv[1:] or PAIRS.split():
        with tempfile.TemporaryDirectory() as cache:
            first, second = seconds(pair, cache), seconds(pair, cache)
        print(f"| {pair} | {first:.2f} | {second:.2f} | {first / second:.1f} |", flush=True)


if __name__ == "__main__":
    main()
