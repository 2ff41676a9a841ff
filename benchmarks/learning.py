"""Prints how well the defaults learn, as the Markdown tables of docs/defaults.md.

python benchmarks/learning.py presets|tiles|algorithms|environments|maps [--seeds N]
"""

import argparse
import re
import tempfile
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

from agents.registry import TABULAR
from envs.registry import ENVIRONMENTS
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.analysis.verdict import give_verdict
from experiments.config.drafts import Draft
from experiments.config.reading import apply_settings, check, read_draft
from experiments.runs.run import Run
from experiments.wording import number
from gui.exports.weights import export_weights

FIRST_SEED = 1000  # the defaults were tuned on seeds below this
PLAYED = 100  # episodes on plain Gymnasium
# MountainCar's score here is the share of episodes that reach the flag.
PRESET_MARKS = {
    "frozen-lake": 0.72,
    "frozen-lake-8x8": 0.85,
    "cart-pole": 475,
    "mountain-car": 0.99,
    "taxi": 7.9,
    "cliff": -13,
    "blackjack": -0.0452,
}
TILE_MARKS = {"mountain-car-tiles": -110, "acrobot-tiles": -100}
MANUAL = Path(__file__).parents[1] / "docs" / "linear-methods.md"
# 90% of the optimum, and on the cliff the safe path along the far edge.
ALGORITHM_MARKS = {"FrozenLake-v1": 0.67, "Taxi-v4": 7.137, "CliffWalking-v1": -17, "CartPole-v1": 475}
VARIANTS = [
    ("FrozenLake-v1", "env.options.is_slippery=false"),
    ("FrozenLake-v1", "env.options.map_name=8x8"),
    ("Taxi-v4", "env.options.is_rainy=true"),
    ("tdlab/Grid-v0", "env.options.slip=0.2"),
]
Row = list[str]


class Trained(NamedTuple):
    run: Run
    evaluator: Evaluator
    seconds: float  # of the processor

    @property
    def greedy_reward(self) -> float:
        return self.evaluator.performance(self.run.learned).reward

    @property
    def passes(self) -> bool:
        return bool(give_verdict(self.evaluator, self.run.learned, self.run.experiment.agent.gamma).passed)


def train(draft: Draft, seed: int) -> Trained:
    run = Run(check(draft | {"seed": FIRST_SEED + seed}))
    began = time.process_time()
    run.advance()
    seconds = time.process_time() - began
    return Trained(run, Evaluator(run.experiment).with_walls(run.trainer.flipped), seconds)


def draft_of(env_id: str, *settings: str) -> Draft:
    return apply_settings({"env": {"id": env_id}}, settings)


def played_on_gymnasium(run: Run) -> float:
    """With nothing of tdlab but the table and the edges of its bins."""
    env, edges = gymnasium.make(run.experiment.env.id), [v.edges or () for v in run.spec.variables]
    policy, total, arrivals = run.q.argmax(axis=1).reshape(run.spec.shape), 0.0, 0
    for seed in range(PLAYED):
        seen, terminated, truncated = env.reset(seed=seed)[0], False, False
        while not (terminated or truncated):
            box = tuple(map(bisect_right, edges, seen.tolist(), strict=True))
            seen, reward, terminated, truncated, _ = env.step(int(policy[box]))
            total += float(reward)
        arrivals += terminated
    return (total if run.spec.goal is None else arrivals) / PLAYED


def reaching(scores: list[float], mark: float) -> int:
    return sum(round(score, 9) >= mark for score in scores)


def presets(seeds: int) -> Iterator[Row]:
    yield ["preset", "mark", "mean", "lowest", "seeds at the mark", "with a diagnosis", "training, s"]
    for name, mark in PRESET_MARKS.items():
        scores, diagnosed, seconds = [], 0, 0.0
        for seed in range(seeds):
            result = train(read_draft(name), seed)
            summary = summarise(result.run, result.evaluator)
            scores.append(summary.greedy_reward if result.run.spec.model else played_on_gymnasium(result.run))
            diagnosed, seconds = diagnosed + bool(summary.diagnosis), seconds + result.seconds
        figures = (number(figure) for figure in (mark, fmean(scores), min(scores)))
        yield [
            f"`{name}`",
            *figures,
            f"{reaching(scores, mark)}/{seeds}",
            str(diagnosed),
            number(seconds / seeds, 2),
        ]


def weights_on_gymnasium(run: Run) -> float:
    """With nothing of tdlab but the exported file and the manual's code for it."""
    manual: dict[str, Any] = {}
    exec(re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[0], manual)
    with tempfile.TemporaryDirectory() as folder:
        export_weights(run, path := Path(folder, "weights.npz"))
        with np.load(path) as file:
            saved = dict(file)
    env, total = gymnasium.make(run.experiment.env.id), 0.0
    for seed in range(PLAYED):
        seen, terminated, truncated = env.reset(seed=seed)[0], False, False
        while not (terminated or truncated):
            seen, reward, terminated, truncated, _ = env.step(int(manual["values"](saved, seen).argmax()))
            total += float(reward)
    return total / PLAYED


def tiles(seeds: int) -> Iterator[Row]:
    yield ["preset", "mark", "mean", "lowest", "seeds at the mark", "longest training, s"]
    for name, mark in TILE_MARKS.items():
        results = (train(read_draft(name), seed) for seed in range(seeds))
        scores, seconds = zip(*((weights_on_gymnasium(r.run), r.seconds) for r in results), strict=True)
        figures = (number(figure) for figure in (mark, fmean(scores), min(scores)))
        yield [f"`{name}`", *figures, f"{reaching(list(scores), mark)}/{seeds}", number(max(seconds), 2)]


def algorithms(seeds: int) -> Iterator[Row]:
    yield [
        "algorithm",
        *(f"{ENVIRONMENTS[env].title}, {number(mark)}" for env, mark in ALGORITHM_MARKS.items()),
    ]
    for name in TABULAR:
        row = [f"`{name}`"]
        for env_id, mark in ALGORITHM_MARKS.items():
            count = seeds if env_id != "CartPole-v1" else max(1, seeds // 10)  # it takes far longer
            scores = [
                train(draft_of(env_id, f"agent.algorithm={name}"), seed).greedy_reward
                for seed in range(count)
            ]
            row.append(f"{number(fmean(scores))} ({reaching(scores, mark)}/{count})")
        yield row


def environments(seeds: int) -> Iterator[Row]:
    yield ["environment", "episodes", "γ", "greedy score", "best possible", "seeds that pass", "training, s"]
    for settings in [*((env_id,) for env_id in ENVIRONMENTS), *VARIANTS]:
        results = (train(draft_of(*settings), seed) for seed in range(seeds))
        figures = [(r.greedy_reward, r.evaluator.best_reward(), r.passes, r.seconds) for r in results]
        greedy, best, passed, seconds = np.array(figures, float).mean(axis=0)
        experiment = check(draft_of(*settings))
        yield [
            " ".join(f"`{part.removeprefix('env.options.')}`" for part in settings),
            f"{experiment.episodes:,}",
            number(experiment.agent.gamma),
            number(greedy),
            "" if np.isnan(best) else number(best),
            f"{round(passed * seeds)}/{seeds}",
            number(seconds, 2),
        ]


def maps(seeds: int) -> Iterator[Row]:
    """Each seed gets a random map with a tenth of holes. A cell is greedy score / best possible."""
    kinds = {
        "lake": ("FrozenLake-v1", "env.options.is_slippery=false"),
        "slippery lake": ("FrozenLake-v1",),
        "grid": ("tdlab/Grid-v0",),
        "grid, slip 0.2": ("tdlab/Grid-v0", "env.options.slip=0.2"),
    }
    yield ["side", *kinds]
    for side in 5, 6, 8, 12, 16:
        row = [str(side)]
        for settings in kinds.values():
            rows = (generate_random_map(side, 0.9, seed=FIRST_SEED + seed) for seed in range(seeds))
            results = (train(draft_of(*settings, f"env.map={m}"), seed) for seed, m in enumerate(rows))
            greedy, best = np.array([(r.greedy_reward, r.evaluator.best_reward()) for r in results]).mean(
                axis=0
            )
            row.append(f"{greedy:.2f} / {best:.2f}")
        yield row


TABLES: dict[str, Callable[[int], Iterator[Row]]] = {
    table.__name__: table for table in (presets, tiles, algorithms, environments, maps)
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how well the defaults learn.")
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    for line, row in enumerate(TABLES[arguments.table](arguments.seeds)):
        print("|", " | ".join(row), "|", flush=True)
        if line == 0:
            print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
