"""Times `tdlab check` on a class of sixty small scripts, and counts the verdicts that are right.

Run it on a quiet machine: `python benchmarks/marking.py`.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, product
from pathlib import Path

FILES = 60
SCRIPT = """
import gymnasium as gym
import numpy as np

env, rng = gym.make({world}), np.random.default_rng({seed})
q = np.zeros((env.observation_space.n, env.action_space.n))
alpha, gamma = 0.2, 0.95

def choose(state):
    if rng.random() < epsilon:
        return rng.integers(q.shape[1])
    return rng.choice(np.flatnonzero(q[state] == q[state].max()))

for episode in range(5000):
    epsilon = max(0.1, 0.995**episode)
    s, over = env.reset()[0], False
    a = choose(s)
    while not over:
        n, r, ended, late, _ = env.step(a)
        b = choose(n)
        q[s, a] += {change}
        s, a, over = n, {then}, ended or late
"""
WORLDS = '"FrozenLake-v1"', '"CliffWalking-v1"', '"Taxi-v4"'
UPDATES = [  # the change, the next action, and the verdict that is due
    ("alpha * (r + gamma * q[n].max() - q[s, a])", "choose(n)", "true"),
    ("alpha * (r + gamma * q[n, b] - q[s, a])", "b", "true"),
    ("alpha * (r + gamma * q[n, b] - q[s, a])", "choose(n)", "false"),
    ("alpha * (r + gamma * q[n].argmax() - q[s, a])", "b", "false"),
    ("alpha * (r + gamma * (q[n].max() - q[s, a]))", "b", "false"),
]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, due = Path(name), {}
        for seed, (world, (change, then, verdict)) in zip(range(FILES), cycle(product(WORLDS, UPDATES))):
            text = SCRIPT.format(world=world, seed=seed, change=change, then=then)
            (folder / f"{seed:02}.py").write_text(text)
            due[f"{seed:02}.py"] = verdict
        command = [sys.executable, Path(__file__).parents[1] / "main.py", "check", folder]
        began = time.perf_counter()
        subprocess.run([*command, "--csv", folder / "marks.csv"], capture_output=True, check=False)
        seconds, used = time.perf_counter() - began, os.times()
        rows = list(csv.DictReader((folder / "marks.csv").read_text("utf-8-sig").splitlines()))
    wrong = [row for row in rows if row["passed"] != due[row["file"]]]
    print(f"{len(rows)} scripts in {seconds:.1f} s, {used.children_user + used.children_system:.1f} s of CPU")
    print(f"{len(rows) - len(wrong)} verdicts are right", *wrong, sep="\n")


if __name__ == "__main__":
    main()
