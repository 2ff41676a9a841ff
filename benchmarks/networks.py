"""How well and how fast the network presets learn, in processor time.

    .venv/bin/python benchmarks/networks.py [--seeds N] [PRESET ...]
    .venv/bin/python benchmarks/networks.py --job [--jax PYTHON] [--sb3 PYTHON]

Each seed's exported weights play on plain Gymnasium. `--job` times jobs/dqn.toml beside its peers instead, on
one core. Without a PYTHON that has it, JAX gets an environment from uv, and Stable-Baselines3 is left out.
"""

import argparse
import os
import time
from pathlib import Path

import gymnasium
import numpy as np
from against_peers import UV, output

from engine.arrays import Array
from experiments.config.reading import load
from experiments.runs.run import Run
from gui.exports.weights import weight_arrays

PRESETS = "cart-pole-dqn", "cart-pole-reinforce", "cart-pole-actor-critic"
EPISODES, REPEATS = 100, 3
HERE = Path(__file__).parent
WITH_JAX = [UV, "run", "-q", "--no-project", "--isolated", "--with=gymnax>=1.1", "--with=optax", "python"]


def timed_run(source: str | Path, seed: int) -> tuple[Run, float]:
    run = Run(load(source, [f"seed={seed}"]))
    began = time.process_time()
    run.advance()
    return run, time.process_time() - began


def play(env_id: str, arrays: dict[str, Array]) -> float:
    env, total = gymnasium.make(env_id), 0.0
    for seed in range(EPISODES):
        seen, over = env.reset(seed=seed)[0], False
        while not over:
            for n in range(len(arrays) // 2):
                seen = (np.maximum(seen, 0) if n else seen) @ arrays[f"weights_{n}"] + arrays[f"biases_{n}"]
            seen, reward, terminated, truncated, _ = env.step(int(seen.argmax()))
            total, over = total + float(reward), terminated or truncated
    return total / EPISODES


def against_peers(jax: str | None, sb3: str | None) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    script, with_jax = str(HERE / "dqn_peers.py"), [jax] if jax else WITH_JAX
    peers = {"Stable-Baselines3": [sb3, script, "sb3"]} if sb3 else {}
    peers |= {
        "JAX, one run": [*with_jax, script, "jax", "1"],
        "JAX, 30 runs": [*with_jax, script, "jax", "30"],
    }
    rates = {name: float(output(command).split()[-1]) for name, command in peers.items()}
    runs = (timed_run(HERE / "jobs/dqn.toml", 0) for _ in range(REPEATS))
    fastest, rates["tdlab"] = max(rates.values()), max(run.steps / seconds for run, seconds in runs)
    print("dqn: steps a second")
    for name, rate in rates.items():
        print(f"  {name:24}{rate:8,.0f}  {rate / fastest:.2f}× the fastest peer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--job", action="store_true")
    parser.add_argument("--jax", metavar="PYTHON")
    parser.add_argument("--sb3", metavar="PYTHON")
    asked = parser.parse_args()
    if asked.job:
        against_peers(asked.jax, asked.sb3)
        return
    for name in asked.presets:
        scores, seconds = [], []
        for seed in range(asked.seeds):
            run, taken = timed_run(name, seed)
            scores.append(round(play(run.experiment.env.id, weight_arrays(run))))
            seconds.append(taken)
        print(f"{name}: {scores}, each in at most {max(seconds):.1f} s", flush=True)


if __name__ == "__main__":
    main()
