"""All that tdlab finds out about an environment by making and trying it. A saved run keeps a copy."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from engine import limits
from engine.errors import InputError
from engine.model import Model
from engine.user_code.child.worlds.memory import MOST_ACTIONS, MOST_VARIABLES
from engine.user_code.console import console
from engine.user_code.errors import UserCodeError
from envs.discovery.layout import Layout, find_layout, grid_of
from envs.discovery.published_model import Disagreement, checked_model, own_limit
from envs.discovery.trial import LEAST_STEPS, MOST_STEPS, RandomTrial, run_trial
from envs.gym.ids import short_id
from envs.gym.making import AnyStepper, make_stepper
from envs.spec import OUR_LIMIT, EnvConfig

TRIAL_EPISODE = 100  # steps
_LANDER = "x, y, x speed, y speed, angle, turning speed, left leg, right leg"
# Gymnasium's own give these only in their documentation: variables, and then actions.
DOCUMENTED = {
    "AcrobotEnv": ("cos θ₁, sin θ₁, cos θ₂, sin θ₂, θ₁ speed, θ₂ speed", "torque −1, no torque, torque +1"),
    "PendulumEnv": ("cos θ, sin θ, turning speed", ""),
    "Continuous_MountainCarEnv": ("position, speed", ""),
    "LunarLander": (_LANDER, "nothing, left engine, main engine, right engine"),
}
ROOM_ACTIONS = {"left": "turn left", "right": "turn right", "pickup": "pick up"}


class Observed(BaseModel, frozen=True):
    """One number of the observation."""

    label: str
    low: float  # as its space declares
    high: float
    whole: bool
    counted: bool  # whether its space counts its values, so that it never has bins
    names: list[str] = []  # of those values
    seen: tuple[float, float] | None = None  # the range that a trial met
    seen_whole: bool = False
    mostly: tuple[float, float] | None = None  # that range without the highest and the lowest twentieth


class Survey(BaseModel, frozen=True):
    variables: list[Observed] = Field(min_length=1, max_length=MOST_VARIABLES)
    is_discrete: bool  # whether the observation is one number, which is the state's
    actions: list[str] = Field(min_length=1, max_length=MOST_ACTIONS)
    states: list[str]
    limit: int = Field(ge=1, le=limits.EPISODE_STEPS)
    threshold: float | None
    draws: bool
    has_masks: bool
    has_levels: bool  # whether its actions are levels of a continuous one
    layout: Layout
    start: list[float]  # the numbers of a first observation
    notes: list[str]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        grid, axes, moves, first = self.layout.grid, self.layout.axes, self.layout.moves, self.variables[0]
        shown, states = 2 if grid else len(self.variables), first.high - first.low + 1
        if (
            (grid and not (self.is_discrete and min(grid) > 0 and math.prod(grid) == states))
            or (axes and (axes[0] == axes[1] or not all(0 <= axis < shown for axis in axes)))
            or (moves and np.shape(moves) != (len(self.actions), shown))
            or len(self.start) != len(self.variables)
            or len(self.states) not in (0, states)
            or any(v.high < v.low or len(v.names) not in (0, v.high - v.low + 1) for v in self.variables)
        ):
            raise ValueError("its description of the environment does not fit together")
        return self


def _labels(variables: Sequence[Mapping[str, Any]]) -> list[str]:
    """`agent 0` and `agent 1` for the numbers under a Dict's key; `obs_0` and so on where there is none."""
    sizes, met, labels = Counter(v["group"] for v in variables), Counter[str](), []
    for index, group in enumerate(v["group"] for v in variables):
        labels.append(
            f"obs_{index}" if not group else group if sizes[group] == 1 else f"{group}[{met[group]}]"
        )
        met[group] += 1
    return labels


def _named(given: Sequence[str] | None, found: Sequence[str], count: int, key: str) -> list[str]:
    if given is not None and len(given) != count:
        raise InputError(f"it gives {len(given)} names, and the environment has {count}.", f"env.{key}")
    return list(found if given is None else given)


def _names(config: EnvConfig, facts: Mapping[str, Any]) -> tuple[list[str], list[str], list[str]]:
    """Of the variables, actions and states: the user's, or else the code's."""
    labels, actions, first = _labels(facts["variables"]), facts["actions"], facts["variables"][0]
    known = [text.split(", ") for text in DOCUMENTED.get(facts["name"], ("", ""))]
    labels = known[0] if known[0][0] and len(known[0]) == len(labels) else labels
    actions = (
        known[1] if known[1][0] and len(known[1]) == len(actions) and not facts["has_levels"] else actions
    )
    actions = [ROOM_ACTIONS.get(name, name) for name in actions] if facts["is_room"] else actions
    states = int(first["high"] - first["low"] + 1) * facts["is_discrete"]
    return (
        _named(config.variable_names, labels, len(labels), "variable_names"),
        _named(config.action_names, actions, len(actions), "action_names"),
        _named(config.state_names, facts["states"], states, "state_names"),
    )


def _observed(facts: Mapping[str, Any], labels: Sequence[str], trial: RandomTrial) -> list[Observed]:
    steps = trial.steps[:LEAST_STEPS]  # how many more there are depends on the machine
    rows = [*trial.starts[:1], *(row for step in steps for row in (step.before, step.after))]
    variables = []
    for index, (declared, label) in enumerate(zip(facts["variables"], labels, strict=True)):
        seen = np.array([row[index] for row in rows if math.isfinite(row[index])])
        met = {"seen": (seen.min(), seen.max()), "seen_whole": not np.any(seen % 1)} if len(seen) else {}
        met |= {"mostly": tuple(np.quantile(seen, [0.05, 0.95]))} if len(seen) else {}
        variables.append(Observed.model_validate({**declared, "label": label, **met}))
    return variables


def _grid(config: EnvConfig, facts: Mapping[str, Any], trial: RandomTrial) -> tuple[int, int] | None:
    first = facts["variables"][0]
    states = int(first["high"] - first["low"] + 1)
    if config.layout is None:
        return grid_of(states, trial) if facts["is_discrete"] else None
    if not facts["is_discrete"] or math.prod(config.layout) != states:
        has = f"has {states:,} states" if facts["is_discrete"] else "does not number its states"
        raise InputError(
            f"that makes {math.prod(config.layout):,} cells, and the environment {has}.", "env.layout"
        )
    return config.layout[0], config.layout[1]


def _published(stepper: AnyStepper) -> Any:
    try:
        return stepper.published_model()
    except UserCodeError, TypeError, ValueError:  # it is some other P
        return None


def take_survey(config: EnvConfig) -> tuple[Survey, Model | None]:
    with console.muted():  # the run's own copy has its say
        stepper, facts = make_stepper(config.id, config.options, config.levels)
    try:
        labels, actions, states = _names(config, facts)
        if config.levels is not None and not facts["has_levels"]:
            raise InputError(f"{short_id(config.id)} has no continuous action to cut.", "env.levels")
        limit, published = min(facts["limit"] or OUR_LIMIT, limits.EPISODE_STEPS), _published(stepper)
        least = 1 if all(variable["counted"] for variable in facts["variables"]) else LEAST_STEPS
        least, longest = (
            (MOST_STEPS, config.max_steps or limit) if published else (least, min(limit, TRIAL_EPISODE))
        )
        trial = run_trial(stepper, facts["is_discrete"], least, longest)
        if published and trial.is_whole and len(trial.starts) < TRIAL_EPISODE:
            with console.muted():
                trial.starts += [np.array([stepper.reset()], float) for _ in range(TRIAL_EPISODE)]
    finally:
        stepper.close()
    notes, model = [], None
    if facts["others"]:
        example = f"{short_id(config.id)}:{facts['others'][0]}"
        notes.append(f"This is {facts['name']}. For another class in the file, name it, as in {example}.")
    try:
        model = published and checked_model(published, trial, trial.has_masks and config.mask is not False)
    except Disagreement as reason:
        notes.append(f"Its table P is not used: {reason}.")
    variables = _observed(facts, labels, trial)
    whole = [variable.whole or variable.seen_whole for variable in variables]
    if facts["is_room"]:  # its picture changes most where the agent looks, not where it stands
        trial.changes.clear()
    survey = Survey(
        variables=variables,
        is_discrete=facts["is_discrete"],
        actions=actions,
        states=states,
        limit=(own_limit(trial) if model else None) or limit,
        threshold=facts["threshold"],
        draws=trial.draws,
        has_masks=trial.has_masks,
        has_levels=facts["has_levels"],
        layout=find_layout(trial, labels, whole, actions, _grid(config, facts, trial)),
        start=np.nan_to_num(trial.starts[0]).tolist() if trial.starts else [0.0] * len(labels),
        notes=notes,
    )
    return survey, model
