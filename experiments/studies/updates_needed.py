"""How many updates an agent needs before its greedy policy is nearly the shortest."""

from collections.abc import Callable

from agents.planning.policy_evaluation import Performance
from agents.tabular.dyna_q import DynaQ
from agents.tabular.prioritized_sweeping import PrioritizedSweeping
from engine.arrays import Floats
from engine.log import make_log
from engine.tasks.progress import ProgressCallback
from experiments.runs.trainer import Trainer

NEARLY = 1.2  # times the optimal policy's steps
COUNTED = "q-learning", "sarsa", "expected-sarsa", "dyna-q", "prioritized-sweeping"


def updates_made(trainer: Trainer) -> float:
    rule = trainer.rule
    if isinstance(rule, PrioritizedSweeping):
        return float(rule.updates_made[0])
    return trainer.steps * (1 + rule.planning_steps if isinstance(rule, DynaQ) else 1)


def updates_needed(
    trainer: Trainer,
    episodes: int,
    last_step: int,
    score: Callable[[Floats], Performance],
    optimal: Performance,
    progress: ProgressCallback,
) -> float:
    """Of a fresh trainer, looked at after each episode. All its updates, if it never gets there."""
    log, history = make_log(episodes), trainer.new_history()
    while trainer.episodes < episodes and trainer.steps < last_step:
        progress()
        trainer.loop.run_slice(log, history, last_step, trainer.episodes + 1)
        if not trainer.episode_step and score(trainer.agent.parameters).steps <= NEARLY * optimal.steps:
            break
    return updates_made(trainer)
