"""Checks an agent's `act`. It may explore in any way, so only what no strategy would do is a fault."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.tasks.progress import ProgressCallback
from experiments.checking.trial import SHAPE, STATES
from experiments.user_agents.agent_code import AgentCode

DRAWS = 60  # in each state, at each ε
ACTIONS = SHAPE[1]


class Acting(NamedTuple):
    fault: str = ""
    note: str = ""


class _Misfit(Exception):
    """`act` gave no action of the check's table."""


def _draw(code: AgentCode, epsilon: float, progress: ProgressCallback) -> Array:
    """States × draws."""
    chosen = []
    for state in STATES * DRAWS:
        progress()
        action = code.process.call("act", state, epsilon)
        if not isinstance(action, int) or not 0 <= action < ACTIONS:
            raise _Misfit(action)
        chosen.append(action)
    return np.array(chosen).reshape(DRAWS, -1).T


def check_act(code: AgentCode, progress: ProgressCallback) -> Acting:
    q = code.values
    # The best and the worst action differ from state to state, so that no fixed action passes for either.
    for turn, state in enumerate(STATES):
        q[state] = np.roll([1.3, 0.2, -0.7, 0.5], turn)
    best, worst = q[list(STATES)].argmax(axis=1)[:, None], q[list(STATES)].argmin(axis=1)[:, None]
    try:
        never, always = _draw(code, 0.0, progress), _draw(code, 1.0, progress)
        q[:] = 0.0
        ties = _draw(code, 0.0, progress)
    except _Misfit as misfit:
        (given,) = misfit.args
        if isinstance(given, int) and given >= ACTIONS:  # it may be written for a world with more actions
            return Acting(
                note=f"act was not judged: it chose {given} where the actions are 0 to {ACTIONS - 1}."
            )
        value = " That is a value: its action is argmax, not max." * isinstance(given, float)
        return Acting(f"act must return an action's number, not {given!r:.60}.{value}")
    exploits, ignores_epsilon = (never == best).all(), (always == best).all()
    if (never == worst).all():
        return Acting("With ε = 0, act takes the action with the lowest value. It needs argmax, not argmin.")
    if ignores_epsilon and (never == best).mean() < 0.5:
        return Acting("act has ε the wrong way round: it explores at ε = 0, and never at ε = 1.")
    if not exploits:
        return Acting(note="act is not ε-greedy with the given ε, so tdlab cannot tell whether it is right.")
    if ignores_epsilon:
        return Acting(note="act takes the best action even at ε = 1, so ε makes it explore nothing.")
    if untried := set(range(ACTIONS)) - set(always[always != best].tolist()):
        return Acting(
            f"When it explores, act never tries action {min(untried)} of 0 to {ACTIONS - 1}. "
            "rng.integers(n) gives 0 to n − 1."
        )
    if not ties.any():
        return Acting(note="In act, ties always go to action 0, so an untrained agent keeps to that action.")
    return Acting()
