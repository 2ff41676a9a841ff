"""Takes a run to the place that a page names, and no further, so that no plot shows what comes next."""

from collections import deque
from collections.abc import Callable
from itertools import islice

from agents.sweeps import METHODS, Sweep
from engine.errors import InputError
from engine.step import Step
from engine.tick import Tick, no_tick
from envs.description import Description
from envs.grid import GridDescription
from experiments.lessons.format import Spot
from experiments.run import Run
from experiments.wording import plural

MOST_SEARCHED = 200_000  # steps that are looked at one by one

_STEP_EVENTS: dict[str, Callable[[Step, Description], bool]] = {
    "reward": lambda step, _: step.reward != 0,
    "change": lambda step, _: bool((step.updates["old"] != step.updates["new"]).any()),
    "slip": lambda step, grid: isinstance(grid, GridDescription) and grid.real_action(step) != step.action,
    "fall": lambda step, grid: isinstance(grid, GridDescription) and grid.landing(step) != step.next_state,
}


def _too_few(spot: Spot, found: int, searched: str) -> InputError:
    return InputError(f"{searched} has {plural(found, spot.at)}, so there is no number {spot.nth:,}.")


def _count_steps(run: Run, spot: Spot, tick: Tick) -> int:
    found = 0
    while found < spot.nth and not run.finished and run.steps < MOST_SEARCHED:
        run.advance(steps=1, tick=tick)
        step = run.machine.last_step()
        found += step is not None and _STEP_EVENTS[spot.at](step, run.description)
    return found


def _count_goals(run: Run, spot: Spot, tick: Tick) -> int:
    if (goal := run.description.goal) is None:
        raise InputError("this environment has no goal.")
    while (found := int(run.machine.cursor.endings[goal])) < spot.nth and not run.finished:
        run.advance(episodes=spot.nth - found, tick=tick)
    return found


def go_to(run: Run, spot: Spot, tick: Tick = no_tick) -> None:
    """Planning leaves the run at its start."""
    run.seek(0, tick)
    if spot.at == "start" or spot.is_plan:
        return
    if spot.at == "end":
        run.advance(tick=tick)
        return
    if spot.at == "step":
        run.advance(steps=spot.nth, tick=tick)
        found = run.steps
    elif spot.at == "episode":
        run.advance(episodes=spot.nth, tick=tick)
        found = run.episodes
    else:
        found = (_count_goals if spot.at == "goal" else _count_steps)(run, spot, tick)
    if found < spot.nth:
        raise _too_few(spot, found, "the run" if run.finished else f"up to step {run.steps:,}, the run")


def sweep_at(run: Run, spot: Spot, tick: Tick = no_tick) -> Sweep | None:
    """None before the first."""
    if run.description.model is None:
        raise InputError("planning needs the environment's model, and this one's is not known.")
    sweeps = METHODS[spot.method](run.description.model, run.experiment.agent.gamma)
    latest: deque[Sweep] = deque(maxlen=1)
    for sweep in islice(sweeps, spot.nth if spot.at == "sweep" else None):
        latest.append(sweep)
        tick()
    if spot.at == "sweep" and latest and latest[0].number < spot.nth:
        raise _too_few(spot, latest[0].number, "the planning")
    return latest[0] if latest else None
