"""A network: an observation goes in, and a number for each action comes out. See `engine.dense` for how.

Each variable is scaled so that its usual range becomes −1 to 1. Where there are only states, each has an
input of its own, which is 1 in that state and 0 in the others. The network learns from batches, by Adam.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from agents.values.approximator import Approximator, FunctionContext
from agents.values.observations import InputSpace, Observations
from engine import limits
from engine.arrays import Array, Floats, Ints, constant, within
from engine.compilable import compilable, out_of_line
from engine.dense import DECAY, FIRST, ONE, SQUARE_DECAY, aligned_zeros, backward, climb, forward, padded
from engine.errors import InputError
from engine.rng import load_generator, store_generator
from engine.saved_state import Bounds, Saved
from engine.settings import Section

ADAM_EPSILON = 1e-8
LEAST_BATCH = 64  # rows to work on at once
STATES_AT_ONCE = 4096  # in tabulating, to bound the memory
COUNT, LAST_STATE = range(2)
Layer = tuple[Array, Array]  # weights, as inputs × outputs, and biases


def _within_limits(layers: list[int]) -> list[int]:
    if len(layers) > limits.LAYERS:
        raise ValueError(f"a network has at most {limits.LAYERS} hidden layers, not {len(layers)}")
    for size in layers:
        if not 1 <= size <= limits.LAYER_UNITS:
            raise ValueError(f"a layer has from 1 to {limits.LAYER_UNITS} units, not {size:,}")
    return layers


class NetworkSettings(Section):
    layers: Annotated[list[int], AfterValidator(_within_limits)] = Field(
        [64, 64], title="Hidden layers", description="How many units each has, such as [64, 64]."
    )


class Workspace(NamedTuple):
    """See `engine.dense`. Nothing in it outlasts a step."""

    single: Array  # the units for one observation
    units: Array  # and for a batch
    errors: Array
    gradient: Array
    turned: Array
    queue: Ints  # how many rows of the batch `push` has filled, and the state in the last

    @property
    def is_scratch(self) -> bool:
        return True


@compilable
class Network(NamedTuple):
    parameters: Array
    sizes: Ints  # of the inputs, of each hidden layer, and of the outputs
    observations: Observations
    outputs: Floats  # [row, action], as they were when the row was last encoded
    middle: Floats  # of each variable's usual range
    reach: Floats  # from there to either end
    moments: Array  # Adam's running means of the gradient and of its square
    faded: Floats  # β₁ and β₂ to the power of the updates made
    work: Workspace

    def saved(self) -> Saved:
        return {"outputs": self.outputs, "moments": self.moments, "faded": self.faded}

    def is_valid(self, bounds: Bounds) -> bool:
        return within(self.faded, 0, 1)

    def state_of(self, state: int) -> int:
        return int(self.observations.env_states[state])

    @out_of_line
    def encode(self, row: int) -> None:
        self.set_inputs(self.work.single[0, 0], self.observations.inputs[row], self.state_of(row))
        forward(self.parameters, self.sizes, self.work.single, 1)
        for action in range(self.outputs.shape[1]):
            self.outputs[row, action] = self.work.single[-1, 0, FIRST + action]

    def estimate(self, state: int, action: int) -> float:
        return float(self.outputs[state, action])

    @out_of_line
    def set_inputs(self, units: Array, observation: Array, env_state: int) -> None:
        if self.observations.continuous:
            for i in range(len(self.middle)):
                units[FIRST + i] = (observation[i] - self.middle[i]) / self.reach[i]
        else:
            units[FIRST:] = 0.0
            units[FIRST + env_state] = 1.0

    def put_in_batch(self, i: int, observation: Array, env_state: int) -> None:
        self.set_inputs(self.work.units[0, i], observation, env_state)

    def run_batch(self, weights: Array, count: int) -> None:
        forward(weights, self.sizes, self.work.units, count)

    def batch_output(self, i: int, action: int) -> float:
        return np.float64(self.work.units[-1, i, FIRST + action])

    def add_error(self, i: int, action: int, amount: float) -> None:
        """Ask for this output to rise, as strongly as `amount`."""
        self.work.errors[-1, i, action] += np.float32(amount)

    def backpropagate(self, count: int) -> None:
        """Of the batch that was just run."""
        work = self.work
        backward(self.parameters, self.sizes, work.units, work.errors, count, work.gradient, work.turned)
        for i in range(count):
            for action in range(self.outputs.shape[1]):
                work.errors[-1, i, action] = 0.0

    @out_of_line
    def push(self, state: int, action: int, amount: float) -> None:
        """Add so much of an output's gradient to the next step's. It waits until a batch is full."""
        queue = self.work.queue
        if queue[COUNT] == 0 or queue[LAST_STATE] != state:
            if queue[COUNT] == self.work.units.shape[1]:
                self.empty_queue()
            self.put_in_batch(int(queue[COUNT]), self.observations.inputs[state], self.state_of(state))
            queue[COUNT], queue[LAST_STATE] = queue[COUNT] + 1, state
        self.add_error(int(queue[COUNT]) - 1, action, amount)

    @out_of_line
    def empty_queue(self) -> None:
        count = int(self.work.queue[COUNT])
        if count > 0:
            self.run_batch(self.parameters, count)
            self.backpropagate(count)
            self.work.queue[COUNT] = 0

    @out_of_line
    def take_step(self, alpha: float) -> None:
        """One step of Adam. Rows that were encoded before it keep their old outputs."""
        self.faded[0] *= DECAY
        self.faded[1] *= SQUARE_DECAY
        correction = math.sqrt(1.0 - self.faded[1])
        rate = alpha * correction / (1.0 - self.faded[0])
        climb(self.parameters, self.sizes, self.work.gradient, self.moments, rate, ADAM_EPSILON * correction)
        for i in range(2):
            self.faded[i] *= self.faded[i] > 1e-30  # before it is subnormal, and slow

    # What follows is not compiled.

    def split_layers(self, parameters: Array) -> list[Layer]:
        """As views."""
        blocks = np.split(parameters, np.cumsum(self.sizes[:-2] + 1))
        return [
            (block[1:, :size], block[0, :size]) for block, size in zip(blocks, self.sizes[1:], strict=True)
        ]

    def plain_layers(self, parameters: Array) -> list[Layer]:
        """Copies that take raw observations: the scaling is folded into the first."""
        layers = [(w.astype(np.float64), b.astype(np.float64)) for w, b in self.split_layers(parameters)]
        if self.observations.continuous:
            weights = layers[0][0] / self.reach[:, None]
            layers[0] = weights, layers[0][1] - self.middle @ weights
        return layers

    def activations(self, parameters: Array, observed: Floats, env_states: Ints) -> list[Floats]:
        """Of each layer after the inputs, with a row for each observation."""
        (weights, biases), *others = self.plain_layers(parameters)
        units = [(observed @ weights if self.observations.continuous else weights[env_states]) + biases]
        for weights, biases in others:
            units.append(np.maximum(units[-1], 0, out=units[-1]) @ weights + biases)
        return units

    def tabulate(self, parameters: Floats) -> Floats:
        centres = self.observations.centres
        parts = np.split(np.arange(len(centres)), range(STATES_AT_ONCE, len(centres), STATES_AT_ONCE))
        with np.errstate(all="ignore"):  # diverging values are reported by the diagnosis
            return np.concatenate([self.activations(parameters, centres[part], part)[-1] for part in parts])


def _sizes(layers: list[int], space: InputSpace) -> Ints:
    inputs, word = (len(space.low), "variable") if space.continuous else (len(space.centres), "state")
    if inputs > limits.NETWORK_INPUTS:
        needs = f"a network has an input for each {word}, and {inputs:,}"
        raise InputError(f"{needs} is past the limit of {limits.NETWORK_INPUTS:,}.", "agent.approximator")
    return constant(np.array([inputs, *layers, space.actions], np.int64))


def _units(sizes: Ints, rows: int) -> Array:
    units = aligned_zeros(len(sizes), rows, FIRST + padded(int(sizes.max())))
    units[:, :, ONE] = 1.0
    return units


def make_network(context: FunctionContext) -> Network:
    space, settings = context.space, context.settings
    sizes, rows = (
        _sizes(settings["layers"], space),
        max(LEAST_BATCH, settings["batch_size"], settings["train_every"]),
    )
    shape = int((sizes[:-1] + 1).sum()), (width := padded(int(sizes[1:].max())))
    work = Workspace(
        _units(sizes, 1),
        _units(sizes, rows),
        aligned_zeros(len(sizes), rows, width),
        aligned_zeros(*shape),
        aligned_zeros(width, padded(max(settings["layers"], default=1))),
        np.zeros(2, np.int64),
    )
    low, high = (space.low, space.high) if space.usual is None else space.usual.T
    network = Network(
        aligned_zeros(*shape),
        sizes,
        context.observations,
        np.zeros((len(context.observations.inputs), space.actions)),
        constant((high + low) / 2),
        constant((high - low) / 2),
        aligned_zeros(2, *shape),
        np.ones(2),
        work,
    )
    generator = np.random.Generator(np.random.PCG64())
    load_generator(generator, context.rng.words)
    for weights, biases in (layers := network.split_layers(network.parameters)):
        for part in weights, biases:  # as PyTorch starts them
            part[:] = generator.uniform(-1, 1, part.shape) / math.sqrt(len(weights))
    store_generator(generator, context.rng.words)
    layers[-1][1][:] += settings["initial_value"]
    return network


def _count(settings: Mapping[str, Any], variables: int, actions: int) -> int:
    return sum(
        (inputs + 1) * outputs for inputs, outputs in pairwise([variables, *settings["layers"], actions])
    )


NETWORK = Approximator(
    name="network",
    title="Neural network",
    build=make_network,  # type: ignore[arg-type]  # it learns by `push`, and has no `adjust`
    count_weights=_count,
    settings=NetworkSettings,
    is_dense=True,
)
