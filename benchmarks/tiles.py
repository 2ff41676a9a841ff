"""Times SARSA with tile coding on MountainCar beside its peers, in processor time on one core.

    .venv/bin/python benchmarks/tiles.py [--jax PYTHON]

Unless one is given, JAX gets an environment of its own from uv. Only ratios within one run mean anything.
"""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
from jax_timing import REPEATS, best_seconds

HERE = Path(__file__).parent
UV = shutil.which("uv") or str(HERE.parent / ".tools/bin/uv")
SHIFTS = np.outer(np.arange(8), [1, 3]) % 8 / 8
LOW, TILE = np.array([-1.2, -0.07]), np.array([1.8, 0.14]) / 8


def active(observation: Any) -> Any:
    columns = ((observation - LOW) / TILE + SHIFTS).astype("int32")
    return 81 * np.arange(8) + 9 * columns[:, 0] + columns[:, 1]


def numpy_loop(steps: int = 40_000) -> float:
    import gymnasium

    env, rng = gymnasium.make("MountainCar-v0", max_episode_steps=1000), np.random.default_rng(0)
    weights, over, began = np.zeros((648, 3)), True, time.process_time()
    for _ in range(steps):
        if over:
            tiles, action = active(env.reset()[0]), 1
        observation, reward, arrived, timed_out, _ = env.step(action)
        values = weights[next_tiles := active(observation)].sum(axis=0)
        next_action = int(rng.integers(3) if rng.random() < 0.05 else values.argmax())
        target = reward + (0 if arrived else values[next_action])
        weights[tiles, action] += (target - weights[tiles, action].sum()) / 16
        tiles, action, over = next_tiles, next_action, arrived or timed_out
    return steps / (time.process_time() - began)


def jax_scan(runs: int, steps: int = 3_000_000) -> float:
    import jax
    import jax.numpy as jnp

    def step(carried: Any, draw: Any) -> Any:
        weights, car, action, age = carried
        velocity = jnp.clip(car[1] + 0.001 * (action - 1) - 0.0025 * jnp.cos(3 * car[0]), -0.07, 0.07)
        position = jnp.clip(car[0] + velocity, -1.2, 0.6)
        moved = jnp.array([position, jnp.where((position == -1.2) & (velocity < 0), 0, velocity)])
        tiles, values, arrived = active(car), weights[active(moved)].sum(axis=0), position >= 0.5
        next_action = jnp.where(draw < 0.05, (60 * draw).astype("int32"), values.argmax())
        error = values[next_action] * ~arrived - 1 - weights[tiles, action].sum()
        over = arrived | (age == 999)
        car = jnp.where(over, jnp.array([0.2 * draw - 0.6, 0]), moved)
        return (weights.at[tiles, action].add(error / 16), car, next_action, (age + 1) * ~over), None

    def train(key: Any) -> Any:
        start = jnp.zeros((648, 3)), jnp.array([-0.5, 0]), jnp.int32(1), jnp.int32(0)
        return jax.lax.scan(step, start, jax.random.uniform(key, (steps // runs,)))[0][0]

    return steps / best_seconds(train, runs)


def in_jax(runs: int, python: str | None) -> float:
    isolated = [UV, "run", "--quiet", "--no-project", "--isolated", "--with=jax", "python"]
    command = [*([python] if python else isolated), __file__, "--as-peer", str(runs)]
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def ours() -> float:
    from experiments.config.reading import load
    from experiments.runs.run import Run

    run = Run(load(HERE / "jobs/tiles.toml"))
    began = time.process_time()
    run.advance()
    return run.steps / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time tile coding beside its peers.")
    parser.add_argument("--jax", metavar="PYTHON", help="a Python that has JAX")
    parser.add_argument("--as-peer", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peer:
        print(jax_scan(arguments.as_peer))
        return
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rates = {"numpy over Gymnasium": numpy_loop()}
    rates |= {"JAX, one run": in_jax(1, arguments.jax), "JAX, 100 runs": in_jax(100, arguments.jax)}
    fastest, rates["tdlab"] = max(rates.values()), max(ours() for _ in range(REPEATS))
    print("tiles: millions of steps a second")
    for name, rate in rates.items():
        print(f"  {name:24}{rate / 1e6:8.3f}  {rate / fastest:.2f}× the fastest peer")


if __name__ == "__main__":
    main()
