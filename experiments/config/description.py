"""An experiment in a line or two, for a heading or a figure."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from agents.registry import ALGORITHMS
from agents.values.registry import APPROXIMATORS, TABLE
from engine.schedules import ONE_OVER_N
from engine.settings import Schedule, fields_of
from envs.registry import ENVIRONMENTS
from experiments.config.applicability import why_unread
from experiments.config.settings import LIVE_SYMBOLS, AgentSettings, Experiment
from experiments.wording import number

STRATEGIES = {"random": "random actions", "softmax": "softmax", "exploring-starts": "exploring starts"}


class Description(NamedTuple):
    subject: str  # the algorithm and the environment
    settings: str


def _spelled(value: Any) -> str:
    if isinstance(value, Schedule):
        return f"{number(value.start)} → {number(value.end)}"
    if isinstance(value, list | tuple):
        return " × ".join(map(_spelled, value))
    if isinstance(value, str):
        return value
    return number(value, 4 if 0.9 < value < 1 else 3)


def environment_title(experiment: Experiment) -> str:
    entry = ENVIRONMENTS.get(experiment.env.id)
    return (
        entry.title
        if entry
        else experiment.env.id
        if "/" not in experiment.env.id
        else Path(experiment.env.id).name
    )


def _own_settings(experiment: Experiment) -> list[str]:
    """Those of the algorithm and the approximator that act, apart from a policy's table and the like."""
    agent, fields, found = experiment.agent, fields_of(AgentSettings), []
    names = ALGORITHMS[agent.algorithm].setting_names
    if experiment.approximator != TABLE:
        names += APPROXIMATORS[experiment.approximator].setting_names
    for name in names:
        value, title = agent.model_dump(by_alias=True)[name], fields[name].title or name
        if not value or name in LIVE_SYMBOLS or name == "policy" or why_unread(experiment, f"agent.{name}"):
            continue
        title = title[0].lower() + title[1:] if title[1:2].islower() else title
        found.append(title if value is True else f"{title} = {_spelled(value)}")
    if agent.initial_value:
        found.append(f"initial value = {number(agent.initial_value)}")
    return found


def description_of(
    experiment: Experiment, now: Mapping[str, float] | None = None, is_script: bool = False
) -> Description:
    """`now` holds α, γ and ε as they stand. Without it, they are as the run began, with their schedules."""
    if is_script:  # its experiment's agent is not the script's
        return Description(f"A script's run · {environment_title(experiment)}", "")
    agent, strategy, parts = experiment.agent, experiment.exploration.strategy, []
    for parameter in experiment.parameters:
        if parameter.name and not why_unread(experiment, parameter.key):
            value = (now or {}).get(parameter.name, parameter.value)
            parts.append(f"{parameter.symbol} = {'1/n' if value == ONE_OVER_N else _spelled(value)}")
    if not why_unread(experiment, "exploration.strategy") and strategy != "epsilon-greedy":
        parts.append(STRATEGIES.get(strategy) or f"UCB with c = {number(experiment.exploration.confidence)}")
    name = Path(agent.file).name if agent.file else ALGORITHMS[agent.algorithm].title
    if len(ALGORITHMS[agent.algorithm].approximators) > 1 and experiment.approximator != TABLE:
        name += f" ({experiment.approximator})"
    settings = [part.replace(" ", "\N{NO-BREAK SPACE}") for part in (*parts, *_own_settings(experiment))]
    return Description(f"{name} · {environment_title(experiment)}", ", ".join(settings))
