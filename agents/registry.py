"""Every built-in algorithm, in the order that menus list them."""

from importlib import import_module

from agents.algorithm import Algorithm
from agents.prediction.algorithms import PREDICTORS

_MODULES = (
    "tabular.q_learning",
    "tabular.sarsa",
    "tabular.expected_sarsa",
    "tabular.double_q",
    "tabular.n_step_sarsa",
    "tabular.sarsa_lambda",
    "tabular.q_lambda",
    "tabular.monte_carlo",
    "tabular.off_policy_monte_carlo",
    "tabular.dyna_q",
    "tabular.prioritized_sweeping",
    "deep.dqn",
    "policy_gradient.gradient_bandit",
    "policy_gradient.reinforce",
    "policy_gradient.actor_critic",
)

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (*(import_module(f"agents.{name}").ALGORITHM for name in _MODULES), *PREDICTORS)
}
# The rules that learn a table of action values, by a step size.
TABULAR = [
    name
    for name, each in ALGORITHMS.items()
    if "table" in each.approximators and not (each.learns_policy or each.predicts or each.off_policy_returns)
]
