"""Takes a run to the place that a page names, and no further, so that no plot shows what comes next."""

from collections.abc import Callable

from agents.planning.dynamic_programming import Sweep
from engine.errors import InputError
from engine.step import Step
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.grids.grid import GridSpec
from envs.spec import EnvSpec
from experiments.lessons.format import Position
from experiments.runs.planning import sweeps_on
from experiments.runs.run import Run
from experiments.wording import plural

MOST_SEARCHED = 200_000  # steps that are looked at one by one

_STEP_EVENTS: dict[str, Callable[[Step, EnvSpec], bool]] = {
    "reward": lambda step, _: step.reward != 0,
    "change": lambda step, _: bool((step.updates["old"] != step.updates["new"]).any()),
    "slip": lambda step, grid: isinstance(grid, GridSpec) and grid.real_action(step) != step.action,
    "fall": lambda step, grid: isinstance(grid, GridSpec) and grid.landing(step) != step.next_state,
}
_SWEEP_EVENTS: dict[str, Callable[[Sweep], bool]] = {
    "sweep": lambda sweep: True,
    "last sweep": lambda sweep: sweep.last,
    "evaluation": lambda sweep: sweep.kind == "evaluate" and sweep.ends_stage,
    "improvement": lambda sweep: sweep.kind == "improve",
}


def _too_few(position: Position, found: int, searched: str) -> InputError:
    return InputError(f"{searched} has {plural(found, position.at)}, so there is no number {position.nth:,}.")


def _count_steps(run: Run, position: Position, progress: ProgressCallback) -> int:
    found = 0
    while found < position.nth and not run.finished and run.steps < MOST_SEARCHED:
        run.advance(steps=1, progress=progress)
        step = run.trainer.last_step()
        found += step is not None and _STEP_EVENTS[position.at](step, run.spec)
    return found


def _count_goals(run: Run, position: Position, progress: ProgressCallback) -> int:
    if (goal := run.spec.goal) is None:
        raise InputError("this environment has no goal.")
    while (found := int(run.endings[goal])) < position.nth and not run.finished:
        run.advance(episodes=position.nth - found, progress=progress)
    return found


def go_to(run: Run, position: Position, progress: ProgressCallback = ignore_progress) -> None:
    """Planning leaves the run at its start."""
    run.seek(0, progress)
    if position.at == "start" or position.is_plan:
        return
    if position.at == "end":
        run.advance(progress=progress)
        return
    if position.at == "step":
        run.advance(steps=position.nth, progress=progress)
        found = run.steps
    elif position.at == "episode":
        run.advance(episodes=position.nth, progress=progress)
        found = run.episodes
    else:
        found = (_count_goals if position.at == "goal" else _count_steps)(run, position, progress)
    if found < position.nth:
        raise _too_few(position, found, "the run" if run.finished else f"up to step {run.steps:,}, the run")


def sweep_at(run: Run, position: Position, progress: ProgressCallback = ignore_progress) -> Sweep | None:
    """None before the first."""
    if run.spec.model is None:
        raise InputError("planning needs the environment's model, and this one's is not known.")
    sweep, found = None, 0
    if position.nth or position.at == "last sweep":
        for sweep in sweeps_on(run, position.method, run.experiment.agent.gamma, position.in_place):
            progress()
            found += _SWEEP_EVENTS[position.at](sweep)
            if found == position.nth and position.at != "last sweep":
                return sweep
    if found < position.nth and position.at != "last sweep":
        raise _too_few(position, found, "the planning")
    return sweep
