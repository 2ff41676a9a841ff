"""Whether time and memory grow faster than the job. This is a part of `wide.py`."""

from collections.abc import Callable

from workloads import FOLDER, Cost, boxes, cost, lake, mdp, sets

RUN, TABLE = FOLDER / "growth.tdlab", FOLDER / "growth.csv"
Commands = dict[str, list[object]]


def by_episodes(episodes: int) -> Commands:
    return {
        "train --save": ["train", "frozen-lake", *sets(f"episodes={episodes}"), "--save", RUN],
        "export --log": ["export", RUN, "--log", TABLE],
    }


def by_states(bins: int) -> Commands:
    given = sets(*boxes(bins), "episodes=2000")
    return {
        "train --save": ["train", "cart-pole", *given, "--save", RUN],
        "export --table": ["export", RUN, "--table", TABLE],
        "test --table": ["test", "cart-pole", *given, "--table", TABLE],
    }


def by_cells(side: int) -> Commands:
    return {"solve": ["solve", "frozen-lake", *sets(*lake(side), "env.max_steps=2000")]}


def by_seeds(seeds: int) -> Commands:
    return {"compare": ["compare", "sarsa-vs-q", "--seeds", seeds]}


def by_mdp_states(states: int) -> Commands:
    return {"solve": ["solve", mdp(states)]}


def by_dqn_steps(steps: int) -> Commands:
    return {"train --save": ["train", "cart-pole-dqn", *sets(f"steps={steps}"), "--save", RUN]}


def by_tiles(tiles: int) -> Commands:
    given = sets(f"agent.tiles={tiles}", "episodes=100")
    return {"train --save": ["train", "mountain-car-tiles", *given, "--save", RUN]}


# A tiny size, whose cost is taken off the others, then a large one, and ten times that.
JOBS: dict[str, tuple[Callable[[int], Commands], tuple[int, int, int]]] = {
    "10⁶ to 10⁷ episodes": (by_episodes, (10, 10**6, 10**7)),
    "10⁵ to 10⁶ states": (by_states, (2, 18, 32)),
    "6,561 to 65,536 cells": (by_cells, (4, 81, 256)),
    "2,000 to 20,000 seeds": (by_seeds, (2, 2000, 20_000)),
    "10⁴ to 10⁵ states of an MDP": (by_mdp_states, (10, 10**4, 10**5)),
    "40,000 to 400,000 steps of DQN": (by_dqn_steps, (10, 40_000, 400_000)),
    "10⁵ to 10⁶ tile weights": (by_tiles, (2, 64, 203)),
}


def _least(commands: Commands) -> dict[str, Cost]:
    return {name: min(cost(*arguments) for _ in range(2)) for name, arguments in commands.items()}


def growth() -> None:
    print("Ten times the job: seconds and MB beyond those of a tiny one, and their ratios")
    for title, (commands, sizes) in JOBS.items():
        tiny, large, larger = (_least(commands(size)) for size in sizes)
        for name in tiny:
            parts = zip(tiny[name], large[name], larger[name], strict=True)
            cells = [f"{a - base:9.2f}{b - base:9.2f}{(b - base) / (a - base):7.1f}×" for base, a, b in parts]
            print(f"  {name + ', ' + title:42}{''.join(cells)}", flush=True)
