"""Prints the steps a second of one peer on one reference job, without its compile time.

    python peers.py tutorial|table-rl|bettermdptools|gymnax|jax lake|cartpole [RUNS_AT_ONCE]

Both jobs are Q-learning with α 0.1, γ 0.99 and ε 0.1, as in jobs/. `against_peers.py` runs this file in
an environment of each peer's own.
"""

import sys
import time
from typing import Any

import gymnasium as gym
import numpy as np

ALPHA, GAMMA, EXPLORATION = 0.1, 0.99, 0.1
EDGES = [[-0.08, 0.08], [-0.5, 0.5], np.radians([-6, -1, 0, 1, 6]), np.radians([-50, 50])]
SHAPE = {"lake": (64, 4), "cartpole": (162, 2)}


def box_of(observation: Any, digitize: Any = np.digitize, array: Any = np.asarray) -> Any:
    box = 0
    for value, edges in zip(observation, EDGES, strict=True):
        box = box * (len(edges) + 1) + digitize(value, array(edges))
    return box


def make(job: str) -> tuple[Any, Any]:
    return (gym.make("FrozenLake8x8-v1"), int) if job == "lake" else (gym.make("CartPole-v1"), box_of)


def tutorial(job: str, steps: int = 200_000) -> float:
    env, encode = make(job)
    q, rng, state = np.zeros(SHAPE[job]), np.random.default_rng(0), encode(env.reset(seed=0)[0])
    started = time.perf_counter()
    for _ in range(steps):
        action = env.action_space.sample() if rng.random() < EXPLORATION else int(np.argmax(q[state]))
        seen, reward, terminated, truncated, _ = env.step(action)
        successor = encode(seen)
        q[state, action] += ALPHA * (
            reward + GAMMA * q[successor].max() * (not terminated) - q[state, action]
        )
        state = encode(env.reset()[0]) if terminated or truncated else successor
    return steps / (time.perf_counter() - started)


def table_rl(job: str, steps: int = 100_000) -> float:
    import table_rl as rl

    env, encode = make(job)
    explorer = rl.explorers.ConstantEpsilonGreedy(EXPLORATION, SHAPE[job][1])
    agent = rl.learners.QLearning(
        *SHAPE[job], rl.step_size_schedulers.ConstantStepSize(ALPHA), explorer, GAMMA
    )
    state, started = encode(env.reset(seed=0)[0]), time.perf_counter()
    for _ in range(steps):
        seen, reward, terminated, truncated, _ = env.step(agent.act(state, True))
        state = encode(seen)
        agent.observe(state, reward, terminated, truncated, True)
        if terminated or truncated:
            state = encode(env.reset()[0])
    return steps / (time.perf_counter() - started)


def bettermdptools(job: str) -> float:
    from bettermdptools.algorithms.rl import RL

    class Counted(gym.Wrapper):
        steps = 0

        def step(self, action: Any) -> Any:
            self.steps += 1
            return self.env.step(action)

    env, encode = make(job)
    env, started = Counted(env), time.perf_counter()
    RL(env).q_learning(*SHAPE[job], encode, GAMMA, ALPHA, ALPHA, 0.5, EXPLORATION, EXPLORATION, 0.9, 2000)
    return env.steps / (time.perf_counter() - started)


def timed_jax(run: Any, seeds: int, steps: int) -> float:
    import jax

    keys = jax.random.split(jax.random.key(0), seeds)
    call = jax.jit(jax.vmap(run) if seeds > 1 else lambda keys: run(keys[0]))
    call(keys).block_until_ready()
    started = time.perf_counter()
    call(keys).block_until_ready()
    return seeds * steps / (time.perf_counter() - started)


def jax_act(q: Any, state: Any, explore: Any, pick: Any) -> Any:
    import jax.numpy as jnp

    ties = jnp.where(explore < EXPLORATION, True, q[state] == q[state].max()).cumsum()
    return (ties <= (pick * ties[-1]).astype(int)).sum()


def jax_learn(q: Any, state: Any, action: Any, reward: Any, successor: Any, done: Any) -> Any:
    return q.at[state, action].add(
        ALPHA * (reward + GAMMA * q[successor].max() * (1 - done) - q[state, action])
    )


def gymnax(job: str, seeds: int = 1) -> float:
    import gymnax as library
    import jax
    import jax.numpy as jnp

    steps = 1_000_000 // seeds
    env, params = (
        library.make("FrozenLake-misc", map_name="8x8") if job == "lake" else library.make("CartPole-v1")
    )
    encode = (
        (lambda seen: seen.astype(int))
        if job == "lake"
        else lambda seen: box_of(seen, jnp.digitize, jnp.asarray)
    )

    def step(carry: Any, key: Any) -> Any:
        q, state, inner = carry
        mine, worlds = jax.random.split(key)
        action = jax_act(q, state, *jax.random.uniform(mine, (2,)))
        seen, inner, reward, done, *_ = env.step(worlds, inner, action, params)
        return (jax_learn(q, state, action, reward, encode(seen), done), encode(seen), inner), None

    def run(key: Any) -> Any:
        seen, inner = env.reset(key, params)
        return jax.lax.scan(step, (jnp.zeros(SHAPE[job]), encode(seen), inner), jax.random.split(key, steps))[
            0
        ][0]

    return timed_jax(run, seeds, steps)


def tuned_jax(job: str, seeds: int = 1) -> float:
    import jax
    import jax.numpy as jnp

    steps = 5_000_000 // seeds
    if job == "lake":
        model = gym.make("FrozenLake8x8-v1").unwrapped.P
        table = np.array([[(model[s][a] * 3)[:3] for a in range(4)] for s in range(64)], float)
        successors, rewards, ends = (jnp.asarray(table[..., k]) for k in (1, 2, 3))
        limit, draws, encode = 200, 3, lambda at: at

        def fresh(noise: Any) -> Any:
            return jnp.zeros((), int)

        def move(at: Any, action: Any, noise: Any) -> Any:
            cell = at, action, (noise[0] * 3).astype(int)
            return successors[cell].astype(int), rewards[cell], ends[cell] > 0
    else:
        limit, draws = 500, 6

        def encode(at: Any) -> Any:
            return box_of(at, lambda value, edges: (value >= edges).sum(), jnp.asarray)

        def fresh(noise: Any) -> Any:
            return noise[:4] * 0.1 - 0.05

        def move(at: Any, action: Any, noise: Any) -> Any:
            cos, sin = jnp.cos(at[2]), jnp.sin(at[2])
            push = (action * 20.0 - 10.0 + 0.05 * at[3] ** 2 * sin) / 1.1
            spin = (9.8 * sin - cos * push) / (0.5 * (4 / 3 - 0.1 * cos * cos / 1.1))
            at = at + 0.02 * jnp.stack([at[1], push - 0.05 * spin * cos / 1.1, at[3], spin])
            return at, 1.0, (abs(at[0]) > 2.4) | (abs(at[2]) > np.radians(12))

    def step(carry: Any, noise: Any) -> Any:
        q, at, age = carry
        state = encode(at)
        action = jax_act(q, state, noise[-1], noise[-2])
        at, reward, done = move(at, action, noise)
        over = done | (age + 1 == limit)
        q = jax_learn(q, state, action, reward, encode(at), done)
        return (q, jnp.where(over, fresh(noise), at), jnp.where(over, 0, age + 1)), None

    def run(key: Any) -> Any:
        noise = jax.random.uniform(key, (steps, draws))
        return jax.lax.scan(step, (jnp.zeros(SHAPE[job]), fresh(noise[0]), 0), noise)[0][0]

    return timed_jax(run, seeds, steps)


if __name__ == "__main__":
    peers = {
        "tutorial": tutorial,
        "table-rl": table_rl,
        "bettermdptools": bettermdptools,
        "gymnax": gymnax,
        "jax": tuned_jax,
    }
    print(round(peers[sys.argv[1]](sys.argv[2], *map(int, sys.argv[3:]))))
