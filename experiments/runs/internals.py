"""What a snapshot holds of a network, a replay buffer or a learned policy."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from agents.deep.dqn import Dqn
from agents.memory.trend import Trend
from agents.policy_gradient.actor import probabilities_of
from agents.values.network import Network
from engine.arrays import Floats, Ints
from engine.record import REINFORCED
from engine.step import Step
from experiments.runs.generalisation import Generalisation
from experiments.runs.trainer import Trainer


class Means(NamedTuple):
    """A `Trend` as a curve."""

    points: Floats
    entries: int  # behind them


class Activations(NamedTuple):
    state: int
    observed: Floats | None  # None where the state is the input
    layers: list[Floats]  # the hidden ones, then the outputs: values, or probabilities


class Replay(NamedTuple):
    capacity: int
    added: int
    drawn: Ints  # the latest batch's slots; empty before the first
    fresh: bool  # whether this very step drew them


@dataclass(frozen=True, eq=False)
class Internals:
    """Each part is None where the agent has no such thing."""

    choosing: Activations | None = None  # in the step's state, before it learned
    arrived: Activations | None = None  # where it stands now
    replay: Replay | None = None
    losses: Means | None = None
    predicted: Means | None = None  # at each episode's start
    returned: Means | None = None
    certainty: Means | None = None
    advantages: Floats | None = None  # by which this step changed the policy


def _means(trend: Trend) -> Means:
    return Means(trend.point_means, trend.entry_count)


def _activations(trainer: Trainer, weights: Floats, state: int, observation: Floats) -> Activations:
    network = trainer.rule.q.function
    assert isinstance(network, Network)
    observed = observation[: len(network.middle)]
    layers = [rows[0] for rows in network.activations(weights, observed[None], np.array([state]))]
    if trainer.learns_policy:
        layers[-1] = probabilities_of(layers[-1], trainer.spec.legal[state])
    return Activations(state, observed if network.observations.continuous else None, layers)


def has_internals(trainer: Trainer) -> bool:
    observes = trainer.observations is not None
    return trainer.learns_policy or (observes and isinstance(trainer.rule.q.function, Network))


@np.errstate(all="ignore")  # diverging values are reported by the diagnosis
def internals_of(
    trainer: Trainer, step: Step | None, state: int, observation: Floats, earlier: Floats | None
) -> Internals:
    """`earlier` is the parameters before the step, if they are known."""
    rule: Any = trainer.rule
    weights, changed = trainer.agent.parameters, step is not None and len(step.updates) > 0
    found = Internals()
    if isinstance(rule.q.function, Network):
        found = replace(found, arrived=_activations(trainer, weights, state, observation))
        if step is not None:
            before = weights if earlier is None else earlier
            found = replace(found, choosing=_activations(trainer, before, step.state, step.before))
    forecasts = None
    if isinstance(rule, Dqn):
        buffer, losses, forecasts = rule.batch.buffer, _means(rule.batch.losses), rule.forecasts
        drawn = buffer.drawn[: None if losses.entries else 0].copy()
        found = replace(found, replay=Replay(len(buffer.cells), int(buffer.added[0]), drawn, changed))
        found = replace(found, losses=losses)
    elif hasattr(rule, "actor"):
        advantages = step.updates["target"][step.updates["kind"] == REINFORCED] if step else np.zeros(0)
        found = replace(found, certainty=_means(rule.actor.certainty), advantages=advantages)
        forecasts = (
            rule.critic.forecasts if hasattr(rule, "critic") and getattr(rule, "baseline", True) else None
        )
    if forecasts is None:
        return found
    return replace(found, predicted=_means(forecasts.predicted), returned=_means(forecasts.returned))


@np.errstate(all="ignore")
def as_shown(
    trainer: Trainer, step: Step, earlier: Floats | None, linear: Generalisation | None
) -> Generalisation:
    """The values or probabilities at the very observations. `linear` is what features make of the step."""
    found = linear or Generalisation(None, np.zeros((2, 0)), None)
    q_before = trainer.agent.tabulate(earlier) if earlier is not None and len(step.updates) else None

    def outputs(weights: Floats | None, preferences: Floats | None) -> Floats | None:
        if weights is not None and isinstance(trainer.rule.q.function, Network):
            both = (step.state, step.before), (step.next_state, step.after)
            return np.array([_activations(trainer, weights, *each).layers[-1] for each in both])
        legal = trainer.spec.legal[[step.state, step.next_state]]
        return None if preferences is None else probabilities_of(preferences, legal)

    after, before = outputs(trainer.agent.parameters, found.values), outputs(earlier, found.values_before)
    return replace(found, values=after, values_before=before, q_before=q_before, change=None)
