"""Times tdlab's real loop, with schedules, log, record and checkpoints, beside its peers on one core.

    .venv/bin/python benchmarks/against_peers.py [lake] [cartpole]

Each peer gets an environment of its own from uv. Only ratios within one run mean anything.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from agents.registry import ALGORITHMS

HERE = Path(__file__).parent
UV = shutil.which("uv") or str(HERE.parent / ".tools/bin/uv")
REPEATS = 2  # the best counts
CONTENDER = 1e6  # steps a second; a slower peer takes long, and is timed once
PEERS = {  # their arguments, and what they need installed
    "bettermdptools": (["bettermdptools"], ["bettermdptools"]),
    "table-rl": (["table-rl"], ["table-rl", "gymnasium"]),
    "tutorial loop": (["tutorial"], []),
    "gymnax, one run": (["gymnax"], ["gymnax>=1.1"]),
    "gymnax, 1,000 runs at once": (["gymnax", "1000"], ["gymnax>=1.1"]),
    "JAX, tuned by hand": (["jax"], ["gymnax>=1.1"]),
    "JAX, tuned, 1,000 runs at once": (["jax", "1000"], ["gymnax>=1.1"]),
}
ONE_STEP = ("sarsa", "expected-sarsa", "double-q")
DECAYING = 'exploration.epsilon={ shape = "geometric", start = 0.1001, end = 0.1, over = 1.0 }'


def output(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def peer(name: str, job: str) -> float:
    (which, *more), packages = PEERS[name]
    python = [
        UV,
        "run",
        "--quiet",
        "--no-project",
        "--isolated",
        *(f"--with={p}" for p in packages),
        "python",
    ]
    command = [*(python if packages else [sys.executable]), str(HERE / "peers.py"), which, job, *more]
    first = float(output(command).split()[-1])
    again = REPEATS - 1 if first > CONTENDER else 0
    return max([first, *(float(output(command).split()[-1]) for _ in range(again))])


def ours(job: str, *options: str) -> float:
    command = [sys.executable, "-m", "main", "train", str(HERE / f"jobs/{job}.toml"), "--json", *options]
    results = [json.loads(output(command)) for _ in range(REPEATS)]
    return max(result["steps"] / result["seconds"] for result in results)


def main() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for job in sys.argv[1:] or ("lake", "cartpole"):
        rates = {name: peer(name, job) for name in PEERS}
        plain, fastest = ours(job), max(rates.values())
        rows = [(name, rate, "") for name, rate in rates.items()]
        rows.append(("tdlab", plain, f"{plain / fastest:.2f}× the fastest peer"))
        moving = ours(job, "--set", DECAYING)
        rows.append(("tdlab, ε on a schedule", moving, f"{moving / fastest:.2f}× the fastest peer"))
        real = ours(job, "--engine", "gymnasium", "--set", "episodes=4000")
        rows.append(
            ("tdlab on real Gymnasium", real, f"{real / rates['tutorial loop']:.2f}× the tutorial loop")
        )
        for name in ONE_STEP:
            rate = ours(job, "--set", f"agent.algorithm={name}")
            rows.append((f"tdlab, {ALGORITHMS[name].title}", rate, f"{rate / plain:.2f}× Q-learning"))
        print(f"\n{job}: millions of steps a second")
        for name, rate, ratio in rows:
            print(f"  {name:32}{rate / 1e6:8.3f}  {ratio}", flush=True)


if __name__ == "__main__":
    main()
