"""Every built-in algorithm, in the order that menus list them."""

from importlib import import_module

from agents.algorithm import Algorithm

_MODULES = (
    "q_learning",
    "sarsa",
    "expected_sarsa",
    "double_q",
    "n_step_sarsa",
    "sarsa_lambda",
    "q_lambda",
    "monte_carlo",
    "dyna_q",
)

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (import_module(f"agents.{name}").ALGORITHM for name in _MODULES)
}
