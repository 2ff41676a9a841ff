"""How well and how fast the network presets learn, in processor time.

    .venv/bin/python benchmarks/networks.py [--seeds N] [PRESET ...]
    .venv/bin/python benchmarks/networks.py --job

Each seed's exported weights play on plain Gymnasium. `--job` times jobs/dqn.toml instead.
"""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np

from engine.arrays import Array
from experiments.config.reading import load
from experiments.runs.run import Run
from experiments.runs.snapshot import recorder_for, travel
from gui.exports.weights import weight_arrays

PRESETS = "cart-pole-dqn", "cart-pole-reinforce", "cart-pole-actor-critic"
EPISODES, SEEKS, REPEATS = 20, 10, 3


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


def slowest_seek(run: Run) -> float:
    recorder, seconds = recorder_for(run), []
    for steps in np.random.default_rng(0).integers(run.steps, size=SEEKS).tolist():
        began = time.process_time()
        travel(run, recorder, steps)
        recorder.take()
        seconds.append(time.process_time() - began)
    return max(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--job", action="store_true")
    asked = parser.parse_args()
    if asked.job:
        runs = (timed_run(Path(__file__).parent / "jobs/dqn.toml", 0) for _ in range(REPEATS))
        print(f"{max(run.steps / seconds for run, seconds in runs):,.0f} steps a second")
        return
    for name in asked.presets:
        scores, seconds = [], []
        for seed in range(asked.seeds):
            run, taken = timed_run(name, seed)
            scores.append(round(play(run.experiment.env.id, weight_arrays(run))))
            seconds.append(taken)
        kept = run.branch.checkpoints
        print(f"{name}: {scores}, each in at most {max(seconds):.1f} s")
        print(f"  slowest seek {1000 * slowest_seek(run):.0f} ms, with {len(kept)} checkpoints", flush=True)


if __name__ == "__main__":
    main()
