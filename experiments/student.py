"""A student's agent: one Python file with `learn(q, step)`."""

from collections.abc import Callable
from pathlib import Path

from agents.algorithm import Kit
from engine.protocols import Agent
from experiments.files import read_text
from experiments.settings import Experiment


def read_source(experiment: Experiment) -> str | None:
    return read_text(Path(experiment.agent.file)) if experiment.agent.file else None


def agent_maker(experiment: Experiment, source: str | None) -> Callable[[Kit], Agent] | None:
    if source is not None:
        raise NotImplementedError
    return None
