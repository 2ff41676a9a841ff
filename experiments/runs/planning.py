"""Dynamic programming on a run's world, which leaves the run itself alone."""

from collections.abc import Iterator

from agents.planning.dynamic_programming import METHODS, VISIBLE, Sweep, Sweeping
from engine.errors import InputError
from experiments.runs.run import Run


def sweeps_on(run: Run, method: str, gamma: float, in_place: bool) -> Iterator[Sweep]:
    """The first policy is the one that the run predicts, or else the world's usual one."""
    spec = run.spec
    if spec.model is None:
        raise InputError("Planning needs the environment's model, and this one's is not known.")
    policy = run.trainer.given
    if policy is None and spec.first_policy and method == "policy-iteration":
        policy = spec.policy_named(spec.first_policy)
    return METHODS[method](spec.model, gamma, Sweeping(in_place, spec.planning_tolerance or VISIBLE, policy))
