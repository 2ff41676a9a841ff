"""The algorithms of prediction. Most are a rule of control under another name: see `predictor`."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from agents.algorithm import Algorithm
from agents.prediction import off_policy_td
from agents.tabular import monte_carlo, n_step_sarsa, off_policy_monte_carlo, sarsa, sarsa_lambda
from engine.settings import Section


def _is_policy(given: Any) -> Any:
    if not isinstance(given, str | list) or not given:
        raise ValueError('must be "random", "optimal", the name of a file, or a list')
    return given


class PredictionSettings(Section):
    policy: Annotated[Any, AfterValidator(_is_policy)] = Field(
        "random",
        title="Policy",
        description="Whose values are learned: random, optimal, a file, arrows, or each state's action.",
    )


def _predicting(control: Algorithm, name: str, title: str, summary: str) -> Algorithm:
    bases: tuple[Any, ...] = PredictionSettings, *([] if control.settings is Section else [control.settings])
    return replace(
        control,
        name=name,
        title=title,
        summary=summary,
        future=control.future and "V(s′)",
        looks_at="all" if control.future else "none",
        settings=create_model(f"Predicting{control.settings.__name__}", __base__=bases),
        predicts=True,
    )


TD = _predicting(
    sarsa.ALGORITHM, "td", "TD(0) prediction", "Learns a given policy's state values, each from the next."
)
N_STEP_TD = _predicting(
    n_step_sarsa.ALGORITHM,
    "n-step-td",
    "n-step TD prediction",
    "Learns a given policy's state values from the next n rewards.",
)
TD_LAMBDA = _predicting(
    sarsa_lambda.ALGORITHM,
    "td-lambda",
    "TD(λ) prediction",
    "TD(0) whose errors also reach the states that led here.",
)
MONTE_CARLO = _predicting(
    monte_carlo.ALGORITHM,
    "monte-carlo-prediction",
    "Monte Carlo prediction",
    "Learns a given policy's state values from whole episodes.",
)
OFF_POLICY = _predicting(
    replace(
        off_policy_monte_carlo.ALGORITHM,
        build=partial(off_policy_monte_carlo.build, of_states=True),
        plays_at_random=True,
    ),
    "off-policy-prediction",
    "Off-policy Monte Carlo prediction",
    "Learns a given policy's state values from episodes of random play.",
)
OFF_POLICY_TD = replace(off_policy_td.RULE, settings=PredictionSettings, predicts=True)
PREDICTORS = TD, N_STEP_TD, TD_LAMBDA, MONTE_CARLO, OFF_POLICY, OFF_POLICY_TD
