"""Settings that act only together with others: what they switch on, and why one would do nothing."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from agents.registry import ALGORITHMS
from agents.values.registry import APPROXIMATORS
from engine.errors import InputError
from engine.settings import Schedule, Section, fields_of
from envs.registry import ENVIRONMENTS, entry_for
from envs.spec import EnvSpec
from experiments.config.settings import AgentSettings, EnvSettings, Experiment, ExplorationSettings

STRATEGY_SETTINGS = {"epsilon": "epsilon-greedy", "temperature": "softmax", "confidence": "ucb"}
# No algorithm and strategy read all of these, so only a program writes them all down.
SPECIALISED: dict[str, tuple[type[Section], tuple[str, ...]]] = {
    "agent": (AgentSettings, ("n", "lambda", "first_visit", "planning_steps", "bonus")),
    "exploration": (ExplorationSettings, ("temperature", "confidence")),
}
GENERIC_SETTINGS = "env.levels", "env.layout", "env.action_names", "env.state_names", "env.variable_names"
AGENT_SWITCHES = {  # the switch without which a setting does nothing
    "buffer_size": "replay",
    "batch_size": "replay",
    "target_every": "target_network",
    "double": "target_network",
    "critic_alpha": "baseline",
}
LEAST_FACTOR, MOST_AMOUNT = 0.75, 0.1  # between them, a rate could be meant for any shape


class Switch(NamedTuple):
    """The option, and its value, without which Gymnasium ignores another one."""

    name: str
    value: bool

    def __str__(self) -> str:
        return f"{self.name} = {str(self.value).lower()}"


SWITCHES = {
    "success_rate": Switch("is_slippery", True),
    "rainy_probability": Switch("is_rainy", True),
    "fickle_probability": Switch("fickle_passenger", True),
    "natural": Switch("sab", False),
}


def is_spelled_out(draft: Mapping[str, Any]) -> bool:
    """Whether this is a saved run's or an export's experiment, which must go on meaning what it did."""
    return all(
        isinstance(draft.get(section), dict) and draft[section].keys() >= set(keys)
        for section, (_, keys) in SPECIALISED.items()
    )


def abridged(draft: Mapping[str, Any]) -> dict[str, Any]:
    """A spelled-out experiment as a person would write it, without the specialised defaults."""
    short = dict(draft)
    for section, (model, keys) in SPECIALISED.items():
        usual = {key: fields_of(model)[key].default for key in keys}
        short[section] = {k: v for k, v in draft[section].items() if k not in usual or v != usual[k]}
    return short


def switched_off(env: EnvSettings) -> dict[str, Switch]:
    """The environment's options that have no effect as things stand, each with the switch that it needs."""
    model = entry_for(env.id).kind.options_model
    options = model(**env.options).model_dump() if model else {}
    return {name: s for name, s in SWITCHES.items() if name in options and options[s.name] != s.value}


def with_switches(env: EnvSettings, spelled_out: bool) -> EnvSettings:
    """An option turns on the switch that it needs, unless that is given too.

    Where a spelled-out experiment has an option without its switch, the run was made without it.
    """
    options = dict(env.options)
    for name, switch in switched_off(env).items():
        if options.get(name, False) is False:
            continue
        if switch.name in options and options[name] is not True:
            continue  # a number may wait for its switch, which a study may vary
        if spelled_out:
            del options[name]
        elif switch.name not in options:
            options[switch.name] = switch.value
        else:
            raise InputError(
                f"it acts only with {switch}. Set that, or leave {switch.name} out.", f"env.options.{name}"
            )
    return env.model_copy(update={"options": options})


def check_rates(experiment: Experiment) -> None:
    """A rate that was meant for another shape would end a schedule as soon as it began."""
    for section in "agent", "exploration":
        for name, value in getattr(experiment, section):
            key = f"{section}.{name}"
            if isinstance(value, Schedule) and (problem := _rate_problem(value, key)):
                raise InputError(problem, f"{key}.rate")


def _rate_problem(schedule: Schedule, key: str) -> str:
    rate, shape, per = schedule.rate, schedule.shape, schedule.per
    if rate is None or schedule.start == schedule.end:
        return ""
    at_once = f"so it would be at its end within a few {per}s"
    if shape == "geometric" and rate < MOST_AMOUNT:
        return (
            f"a geometric schedule is multiplied by {rate:g} each {per}, {at_once}. To take that much "
            f"away instead, set {key}.shape to linear. Or give a factor, such as 0.999."
        )
    quick = shape == "exponential" or (shape == "linear" and schedule.start - schedule.end < 5 * rate)
    if quick and LEAST_FACTOR <= rate <= 1:
        does = f"a linear schedule loses {rate:g}" if shape == "linear" else f"its exponent grows by {rate:g}"
        return (
            f"{does} each {per}, {at_once}. To multiply by {rate:g} instead, set {key}.shape to "
            "geometric. Or give a small rate, such as 0.001."
        )
    return ""


def check_approximator(experiment: Experiment) -> None:
    algorithm = ALGORITHMS[experiment.agent.algorithm]
    if not experiment.agent.file and experiment.approximator not in algorithm.approximators:
        fitting = " or ".join(algorithm.approximators)
        raise InputError(
            f"{algorithm.title} works with {fitting}, not with {experiment.approximator}.",
            "agent.approximator",
        )
    if experiment.approximator == "features" and entry_for(experiment.env.id).kind.features is None:
        raise InputError(f"{experiment.env.id} brings no features of its own.", "agent.approximator")
    if experiment.agent.alpha == "1/n" and not (experiment.agent.file or algorithm.counts_updates):
        raise InputError(f'{algorithm.title} needs a number or a schedule, not "1/n".', "agent.alpha")


def check_weights(experiment: Experiment, spec: EnvSpec) -> None:
    if approximator := APPROXIMATORS.get(experiment.approximator):
        approximator.check_size(experiment.agent.model_dump(), len(spec.variables), len(spec.actions))


def why_unread(experiment: Experiment, key: str) -> str:
    """Why this dotted setting makes no difference to the experiment; empty if it does."""
    section, name, *inner = [*key.split("."), "", ""]
    if section == "exploration" and experiment.predicts:
        return "prediction does not choose how to act"
    if (section, name) == ("agent", "alpha") and experiment.averages_returns:
        return "this algorithm averages its returns"
    if section == "agent":
        return _unread_by_agent(experiment.agent, name)
    if section == "exploration" and experiment.learns_policy:
        return f"{experiment.agent.algorithm} draws its actions from the probabilities that it learns"
    if section == "exploration":
        strategy = experiment.exploration.strategy
        reader = STRATEGY_SETTINGS.get(name, strategy)
        return "" if reader == strategy else f"it belongs to the strategy {reader}, and this is {strategy}"
    if key in GENERIC_SETTINGS and experiment.env.id in ENVIRONMENTS:
        return "it is for environments that are not built in"
    if key == "env.mask" and not entry_for(experiment.env.id).kind.optional_mask:
        return "this environment has no mask to turn on or off"
    return _unread_by_env(experiment.env, inner[0]) if (section, name) == ("env", "options") else ""


def _unread_by_agent(agent: AgentSettings, name: str) -> str:
    readers = [algorithm.name for algorithm in ALGORITHMS.values() if name in algorithm.setting_names]
    holders = [each.name for each in APPROXIMATORS.values() if name in each.setting_names]
    if agent.file and (holders or name == "approximator"):
        return "the agent's file is given a table"
    if holders and agent.approximator not in holders:
        return f"it belongs to {' and '.join(holders)}, and the approximator is {agent.approximator}"
    if agent.file:
        return "the agent's file replaces the algorithm" if readers or name == "algorithm" else ""
    if name == "options":
        return "it sets the constants of an agent's file, and there is none"
    if readers and agent.algorithm not in readers:
        return f"it belongs to {' and '.join(readers)}, and the algorithm is {agent.algorithm}"
    if (switch := AGENT_SWITCHES.get(name)) and switch in ALGORITHMS[agent.algorithm].setting_names:
        return "" if getattr(agent, switch) else f"it acts only with {switch} = true"
    if name == "initial_probability" and agent.approximator != "table":
        return f"it belongs to a table, and the approximator is {agent.approximator}"
    return (
        "it acts in planning, and planning_steps is 0"
        if name == "bonus" and not dict(agent)["planning_steps"]
        else ""
    )


def _unread_by_env(env: EnvSettings, name: str) -> str:
    kind = entry_for(env.id).kind
    if kind.options_model is None:
        return ""
    if (switch := switched_off(env).get(name)) and env.options.get(name) is not False:
        return f"it acts only with {switch}"
    if name in ("map_name", "fineness") and env.map:
        return "env.map gives the map"
    if name == "centre" and env.options.get("means"):
        return "means gives the true values"
    if name == "arms" and (means := env.options.get("means")) and len(means) != env.options.get("arms"):
        return f"means gives {len(means)} arms"
    cell = {"hole_reward": "hole", "cliff_reward": "cliff"}.get(name)
    if cell and cell[0].upper() not in "".join(env.map or getattr(kind, "default_map", ())):
        return f"the map has no {cell}"
    return ""
