"""What it costs to watch a script: time beside its own, memory, and seeking.

python benchmarks/scripts.py [cost] [long]
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from experiments.scripts.run import ScriptRun
from experiments.scripts.session import Launch, ScriptSession
from playback.pacing import RACE

TUTORIAL = """\
import random, sys, time
from collections import defaultdict
import gymnasium as gym
import numpy as np

env = gym.make({env!r})
Q = {table}
encode = lambda seen: {encode}
steps, epsilon, began = 0, 0.2, time.perf_counter()
while steps < int(sys.argv[1]):
    state, done = encode(env.reset()[0]), False
    while not done:
        action = env.action_space.sample() if random.random() < epsilon else int(np.argmax(Q[state]))
        seen, reward, terminated, truncated, _ = env.step(action)
        after, done, steps = encode(seen), terminated or truncated, steps + 1
        future = 0 if terminated else np.max(Q[after])
        Q[state][action] += 0.1 * (reward + 0.99 * future - Q[state][action])
        state = after
print(time.perf_counter() - began)
"""
BOXES = "tuple(np.clip((seen / [4.8, 6, 0.42, 7] + 0.5) * 27, 0, 26).astype(int))"
SCRIPTS = {
    "lake, 64 values": ("FrozenLake-v1", "np.random.rand(16, 4)", "seen"),
    "Taxi, 3,000 values": ("Taxi-v4", "np.zeros((500, 6))", "seen"),
    "Blackjack, a defaultdict": ("Blackjack-v1", "defaultdict(lambda: np.zeros(2))", "seen"),
    "CartPole, a defaultdict": ("CartPole-v1", "defaultdict(lambda: np.zeros(2))", BOXES),
    "CartPole, 1,062,882 values": ("CartPole-v1", "np.zeros((27, 27, 27, 27, 2))", BOXES),
}
SHORT, LONG, SEEKS = 200_000, 10_000_000, 50


def written(name: str) -> Path:
    path = Path(tempfile.mkdtemp()) / "tutorial.py"
    path.write_text(TUTORIAL.format(**dict(zip(("env", "table", "encode"), SCRIPTS[name], strict=True))))
    return path


def watched(path: Path, steps: int) -> tuple[ScriptRun, float]:
    """As the window's Finish does it: in slices, each played through the loop before the next."""
    session = ScriptSession(Launch(path, [str(steps)]))
    session.advance(0)
    run = ScriptRun(session.recording, session)
    while not run.finished:
        run.advance(seconds=RACE)
    return run, float(run.recording.printed)


def cost() -> None:
    print(f"Seconds for {SHORT:,} steps, the least of three: alone, watched, and their ratio")
    for name in SCRIPTS:
        path = written(name)
        command = [sys.executable, str(path), str(SHORT)]
        pairs = [(float(subprocess.check_output(command)), watched(path, SHORT)[1]) for _ in range(3)]
        alone, seen = np.min(pairs, axis=0)
        print(f"  {name:30}{alone:7.2f}{seen:7.2f}{seen / alone:7.2f}×", flush=True)


def long() -> None:
    run, _ = watched(written(list(SCRIPTS)[-1]), LONG)
    times = []
    for step in np.random.default_rng(0).integers(LONG, size=SEEKS).tolist():
        began = time.perf_counter()
        run.seek(step)
        times.append(1000 * (time.perf_counter() - began))
    unit = 1e6 if sys.platform == "darwin" else 1e3
    own, script = (
        resource.getrusage(who).ru_maxrss / unit for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(f"{len(run.recording):,} steps: at most {own:.0f} MB, and {script:.0f} MB for the script")
    print(f"Seeking: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    for job in cost, long:
        if job.__name__ in sys.argv or len(sys.argv) == 1:
            job()
