"""Opens and solves a sparse MDP of 100,000 states, beside pymdptoolbox and bettermdptools.

    .venv/bin/python benchmarks/sparse_mdp.py [STATES]

Each solver is a process of its own, which begins at the same CSV file. The second model adds three states
that can lead to any other. Each peer gets an environment from uv. Times are processor seconds.

pymdptoolbox stops once its policy is good, so its values can all be off by a constant.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
UV = shutil.which("uv") or str(HERE.parent / ".tools/bin/uv")
ACTIONS, OUTCOMES, GAMMA, TOLERANCE = 3, 3, 0.95, 1e-8
MOST_SECONDS, MOST_BYTES = 120, 8 << 30  # for each solver
PEERS = {"pymdptoolbox": ["pymdptoolbox", "scipy"], "bettermdptools": ["bettermdptools"]}


def write_model(path: Path, states: int, hubs: int) -> None:
    rng = np.random.default_rng(0)
    ahead = rng.integers(states, size=(states, ACTIONS, OUTCOMES)).tolist()
    pay = rng.integers(-5, 6, size=(states, ACTIONS)).tolist()
    with path.open("w") as file:
        file.write("state,action,next_state,probability,reward\n")
        for state, action in np.ndindex(states, ACTIONS):
            outcomes = zip(ahead[state][action], (0.5, 0.25, 0.25), strict=True)
            everywhere = ((to, 1 / states) for to in range(states))
            for to, share in everywhere if state < hubs and not action else outcomes:
                file.write(f"{state},{action},{to},{share},{pay[state][action]}\n")


def with_pymdptoolbox(path: str) -> list[float]:
    """Without its input check and its bound on sweeps, whose cost grows with the square of the states."""
    import mdptoolbox.mdp
    from scipy.sparse import csr_matrix

    table = np.loadtxt(path, delimiter=",", skiprows=1)
    state, action, to = table[:, :3].astype(int).T
    shape = (state.max() + 1,) * 2
    p = [
        csr_matrix((table[action == a, 3], (state[action == a], to[action == a])), shape)
        for a in range(ACTIONS)
    ]
    r = np.zeros((shape[0], ACTIONS))
    r[state, action] = table[:, 4]
    if "--as-shipped" not in sys.argv:
        mdptoolbox.mdp._util.check = mdptoolbox.mdp.ValueIteration._boundIter = lambda *_: None
    solver = mdptoolbox.mdp.ValueIteration(p, r, GAMMA, epsilon=TOLERANCE)
    solver.run()
    return list(solver.V)


def with_bettermdptools(path: str) -> list[float]:
    from bettermdptools.algorithms.planner import Planner

    table: dict = {}
    with Path(path).open() as file:
        for state, action, to, share, reward in list(csv.reader(file))[1:]:
            outcomes = table.setdefault(int(state), {}).setdefault(int(action), [])
            outcomes.append((float(share), int(to), float(reward), False))
    return Planner(table).value_iteration_vectorized(GAMMA, theta=TOLERANCE, dtype=np.float64)[0].tolist()


def limit_memory() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))


def processor_seconds() -> float:
    """Of finished children. Windows does not count those, and gets the clock."""
    return time.perf_counter() if os.name == "nt" else sum(os.times()[2:4])


def timed(command: list[str]) -> tuple[float, np.ndarray] | str:
    began, limit = processor_seconds(), limit_memory if sys.platform == "linux" else None
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=MOST_SECONDS, preexec_fn=limit)
    except subprocess.TimeoutExpired:
        return f"not done in {MOST_SECONDS} s"
    if done.returncode:
        return f"failed: {done.stderr.strip().splitlines()[-1][:90]}"
    return processor_seconds() - began, np.array(json.loads(done.stdout.splitlines()[-1])["values"])


def peer_python(name: str, folder: Path) -> str:
    python = str(folder / name / ("Scripts/python" if os.name == "nt" else "bin/python"))
    subprocess.run([UV, "venv", "-q", "--no-project", "-p", sys.executable, str(folder / name)], check=True)
    subprocess.run([UV, "pip", "install", "-q", "-p", python, *PEERS[name]], check=True)
    return python


def main(states: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path, pythons = Path(scratch, "model.csv"), {name: peer_python(name, Path(scratch)) for name in PEERS}
        ours = [sys.executable, str(HERE.parent / "main.py"), "solve", "--json", f"--set=agent.gamma={GAMMA}"]
        timed([*ours, "recycling-robot"])  # compiles
        for hubs in 0, 3:
            write_model(path, states, hubs)
            result = timed([*ours, str(path)])
            assert not isinstance(result, str), result
            seconds, values = result
            print(
                f"\n{states:,} states, {hubs} that lead anywhere\n  {'tdlab':34}{seconds:6.1f} s", flush=True
            )
            for title, name, *flags in (
                ("pymdptoolbox", "pymdptoolbox", "--as-shipped"),
                ("pymdptoolbox, its checks cut out", "pymdptoolbox"),
                ("bettermdptools, vectorised", "bettermdptools"),
            ):
                theirs = timed([pythons[name], __file__, f"with_{name}", str(path), *flags])
                if not isinstance(theirs, str):
                    gap = np.abs(theirs[1] - values).max()
                    theirs = (
                        f"{theirs[0]:6.1f} s, {theirs[0] / seconds:.1f}× as long; values within {gap:.1g}"
                    )
                print(f"  {title:34}{theirs}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        print(json.dumps({"values": globals()[sys.argv[1]](sys.argv[2])}))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
