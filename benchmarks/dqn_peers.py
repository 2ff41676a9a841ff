"""Steps a second of processor time on jobs/dqn.toml, in what a user would pick instead. networks.py runs it.

python dqn_peers.py jax RUNS    needs jax, optax and gymnax>=1.1
python dqn_peers.py sb3         needs stable-baselines3
"""

import sys
import time
from itertools import pairwise
from typing import Any

from jax_timing import best_seconds

SIZES, ALPHA, GAMMA, EPSILON, BATCH, TARGET_EVERY = (4, 64, 64, 2), 0.001, 0.99, 0.1, 64, 250


def in_sb3(steps: int = 3000) -> float:
    import torch
    from stable_baselines3 import DQN

    torch.set_num_threads(1)
    model = DQN(
        "MlpPolicy",
        "CartPole-v1",
        learning_rate=ALPHA,
        buffer_size=100_000,
        learning_starts=BATCH,
        batch_size=BATCH,
        train_freq=1,
        target_update_interval=TARGET_EVERY,
        exploration_initial_eps=EPSILON,
        exploration_final_eps=EPSILON,
    )
    began = time.process_time()
    model.learn(steps)
    return steps / (time.process_time() - began)


def in_jax(runs: int, steps: int = 30_000) -> float:
    """All in one scan, with the random numbers drawn ahead and the compiling left out."""
    import gymnax
    import jax
    import jax.numpy as jnp
    import optax

    each, (env, physics), adam = steps // runs, gymnax.make("CartPole-v1"), optax.adam(ALPHA)

    def values(network: Any, units: Any) -> Any:
        for weights, biases in network[:-1]:
            units = jax.nn.relu(units @ weights + biases)
        return units @ network[-1][0] + network[-1][1]

    def loss(network: Any, older: Any, batch: Any) -> Any:
        target = 1 + GAMMA * (1 - batch[:, 9]) * values(older, batch[:, 4:8]).max(1)
        taken = jnp.take_along_axis(values(network, batch[:, :4]), batch[:, 8:9].astype(jnp.int32), 1)
        return ((taken[:, 0] - target) ** 2).mean()

    def step(carried: Any, given: Any) -> Any:
        (network, older, moments, buffer, seen, state), (count, key, draws) = carried, given
        action = jnp.where(draws[0] < EPSILON, draws[0] < EPSILON / 2, values(network, seen).argmax())
        after, state, _, ended, *_ = env.step(key, state, action, physics)
        buffer = buffer.at[count].set(jnp.concatenate([seen, after, jnp.array([action, ended], jnp.float32)]))
        gradient = jax.grad(loss)(network, older, buffer[(draws[1:] * (count + 1)).astype(jnp.int32)])
        change, moments = adam.update(gradient, moments)
        network = optax.apply_updates(network, change)
        older = jax.tree.map(lambda new, old: jnp.where(count % TARGET_EVERY == 0, new, old), network, older)
        return (network, older, moments, buffer, after, state), None

    def train(key: Any) -> Any:
        network = [(jax.random.normal(key, (a, b)) / a**0.5, jnp.zeros(b)) for a, b in pairwise(SIZES)]
        start = network, network, adam.init(network), jnp.zeros((each, 10)), *env.reset(key, physics)
        given = jnp.arange(each), jax.random.split(key, each), jax.random.uniform(key, (each, BATCH + 1))
        return jax.lax.scan(step, start, given)[0][0]

    return runs * each / best_seconds(train, runs)


if __name__ == "__main__":
    print(in_jax(int(sys.argv[2])) if sys.argv[1] == "jax" else in_sb3())
