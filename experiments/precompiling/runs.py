"""Compiles what a run of an experiment will call, without training it."""

from engine.log import make_log
from experiments.analysis.evaluation import Evaluator
from experiments.config.settings import Experiment
from experiments.runs.trainer import Engine, Trainer


def compile_loop(trainer: Trainer) -> None:
    trainer.loop.prepare(make_log(1), trainer.new_history())


def compile_scores(experiment: Experiment) -> None:
    """All that a summary needs, beyond the loop that trains."""
    evaluator = Evaluator(experiment)
    if evaluator.spec.model is None:
        compile_loop(evaluator.greedy_trainer())
    elif experiment.predicts:
        evaluator.performance(evaluator.blank)
    else:
        evaluator.objective()


def compile_loops(experiment: Experiment, engine: Engine = "auto") -> None:
    """The one that trains, and the one that tests."""
    compile_loop(Trainer(experiment, engine))
    compile_loop(Evaluator(experiment, engine).greedy_trainer())
