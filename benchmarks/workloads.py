"""Inputs of any size, and a way to run a command on them."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from sparse_mdp import write_model

FOLDER = Path(tempfile.mkdtemp())
# A process of its own, since a child's peak memory starts at its parent's.
METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the most


def lake(side: int) -> list[str]:
    """With a hole in about every twelfth cell, off the top row and the right column."""
    rng = random.Random(side)
    rows = [
        ["H" if r and c < side - 1 and rng.random() < 0.08 else "F" for c in range(side)] for r in range(side)
    ]
    rows[0][0], rows[-1][-1] = "S", "G"
    (FOLDER / f"{side}.txt").write_text("\n".join(map("".join, rows)))
    return [f"env.map={FOLDER / f'{side}.txt'}", f"env.max_steps={25 * side}", "episodes=2000"]


def boxes(count: int) -> list[str]:
    """CartPole with so many bins for each of its four variables."""
    tops = {"x": 2.4, "x_dot": 2, "theta_deg": 12, "theta_dot_deg": 150}
    return [f"env.bins.{v}={{ low = -{top}, high = {top}, count = {count} }}" for v, top in tops.items()]


def sets(*settings: str) -> list[str]:
    return [part for setting in settings for part in ("--set", setting)]


def cost(*arguments: object, **variables: str) -> Cost:
    """Of a whole `tdlab` command, with these environment variables."""
    command = [sys.executable, "-S", "-c", METER, sys.executable, "-m", "main", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if result.returncode > 1 or "Traceback" in result.stderr:
        raise RuntimeError(result.stderr)
    return Cost(*map(float, result.stdout.split()))


def mdp(states: int) -> str:
    if not (path := FOLDER / f"{states}.csv").exists():
        write_model(path, states, hubs=0)
    return str(path)


def tables() -> dict[str, tuple[str, list[str]]]:
    """Each is an experiment and its settings."""
    return {
        **{f"map {side}": ("frozen-lake", lake(side)) for side in (4, 256)},
        "10⁶ states": ("cart-pole", boxes(32)),
        "10⁷ episodes": ("frozen-lake", ["episodes=10000000"]),
        "MDP of 10⁵ states": (mdp(100_000), ["episodes=2000"]),
        "car rental": ("car-rental", []),
        "Gymnasium's Pendulum": ("cart-pole", ["env.id=Pendulum-v1", "episodes=100"]),
    }


def approximators() -> dict[str, tuple[str, list[str]]]:
    fourier = ["agent.approximator=fourier", "agent.order=9", "episodes=20"]
    return {
        "tiles": ("mountain-car-tiles", []),
        "10⁶ tile weights": ("mountain-car-tiles", ["agent.tilings=32", "agent.tiles=100", "episodes=500"]),
        "10⁴ Fourier features": ("cart-pole", fourier),
        "REINFORCE": ("cart-pole-reinforce", []),
        "DQN": ("cart-pole-dqn", []),
        "DQN, 512 × 512": ("cart-pole-dqn", ["agent.layers=[512, 512]", "steps=3000"]),
        "DQN on Taxi": ("taxi", ["agent.algorithm=dqn", "steps=20000"]),
    }
