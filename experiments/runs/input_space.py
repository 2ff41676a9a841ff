"""An environment's variables, as an approximator takes them."""

from functools import lru_cache

import numpy as np

from agents.values.observations import InputSpace
from engine.arrays import Floats, constant
from envs.generic import GenericEnv
from envs.spec import EnvSpec
from envs.variables import Variable


def borders(variable: Variable) -> Floats:
    """Of its bins, with the two outer ones. A whole number lies in the middle of a bin of its own."""
    if variable.edges is None:
        return np.arange(variable.size + 1, dtype=np.float64) + (variable.first - 0.5)
    uncut = not variable.edges and -1e30 < variable.low < variable.high < 1e30
    low, high = (variable.low, variable.high) if uncut else variable.shown_range
    return np.array([low, *variable.edges, high])


@lru_cache(maxsize=4)
def input_space(spec: EnvSpec) -> InputSpace:
    cuts = [borders(variable) for variable in spec.variables]
    # A bin that holds one whole number stands for that number.
    shown = map(borders, spec.shown_variables) if isinstance(spec, GenericEnv) and spec.binned else cuts
    middles = np.meshgrid(*((cut[:-1] + cut[1:]) / 2 for cut in shown), indexing="ij")
    low, high = (constant(np.array([cut[end] for cut in cuts])) for end in (0, -1))
    centres = constant(np.stack(middles, axis=-1).reshape(-1, len(cuts)))
    continuous = any(variable.edges is not None for variable in spec.variables)
    usual = constant(np.array([v.usual or (low[i], high[i]) for i, v in enumerate(spec.variables)]))
    return InputSpace(
        low, high, centres, len(spec.actions), continuous, spec.features, spec.first_weights, usual
    )
