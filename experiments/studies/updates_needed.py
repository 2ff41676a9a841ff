"""How many updates an agent needs before its greedy policy is nearly the shortest."""

from agents.planning.policy_evaluation import ExactEvaluator, Performance
from agents.tabular.dyna_q import DynaQ
from agents.tabular.prioritized_sweeping import PrioritizedSweeping
from engine.log import make_log
from engine.tasks.progress import ProgressCallback
from experiments.runs.trainer import Trainer

NEARLY = 1.2  # times the optimal policy's steps
FOLLOWED = 5  # times as many, after which a greedy episode is given up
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
    optimal: Performance,
    progress: ProgressCallback,
) -> float:
    """Of a fresh trainer, looked at after each episode. All its updates, if it never gets there."""
    model = trainer.spec.model
    assert model is not None
    evaluator, limit = ExactEvaluator(model), min(trainer.spec.max_steps, round(FOLLOWED * optimal.steps))
    log, history = make_log(episodes), trainer.new_history()
    while trainer.episodes < episodes and trainer.steps < last_step:
        progress()
        trainer.loop.run_slice(log, history, last_step, trainer.episodes + 1)
        if not trainer.episode_step:
            q = trainer.agent.tabulate(trainer.agent.parameters)
            if evaluator.performance(model, q, limit, 1.0).steps <= NEARLY * optimal.steps:
                break
    return updates_made(trainer)
