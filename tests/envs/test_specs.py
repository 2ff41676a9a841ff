import pickle
from itertools import product

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from envs.grids.frozen_lake import FrozenLake
from envs.grids.grid import MOVES
from envs.registry import ENVIRONMENTS
from envs.spec import EnvConfig

IN_GYMNASIUM = [name for name, entry in ENVIRONMENTS.items() if entry.kind.in_gymnasium]


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize("env_id", IN_GYMNASIUM)
def test_limits_and_actions_are_gymnasiums(describe, env_id):
    spec, env = describe(env_id), gymnasium.make(env_id)
    assert len(spec.actions) == env.action_space.n
    assert spec.max_steps == (env.spec.max_episode_steps or {"Blackjack-v1": 100}.get(env_id, 1000))


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_a_description_survives_pickling_and_has_a_text_view(make_run, env_id):
    run = make_run(env_id)
    run.advance(steps=3)
    step, copy = run.trainer.last_step(), pickle.loads(pickle.dumps(run.spec))
    assert copy.as_text(step.next_state, step.after) == run.spec.as_text(step.next_state, step.after) != ""
    assert all(0 <= action < len(copy.actions) for action in copy.keys.values())


def steps_of(run, count):
    for _ in range(count):
        run.advance(steps=1)
        step = run.trainer.last_step()
        yield step, run.spec.surprise(step)


@pytest.mark.parametrize("engine", ["auto", "gymnasium"])
@pytest.mark.parametrize("env_id", ["FrozenLake8x8-v1", "CliffWalkingSlippery-v1"])
def test_a_slip_is_told_in_the_direction_that_the_agent_went(make_run, env_id, engine):
    run, told = make_run(env_id, "exploration.strategy=random", engine=engine), set()
    grid = run.spec
    for step, words in steps_of(run, 400):
        assert ("fell off the cliff" in words) == (step.reward == -100)
        if step.next_state != step.state and step.reward != -100:
            way = next(
                n for n, (dy, dx) in MOVES.items() if dy * grid.shape[1] + dx == step.next_state - step.state
            )
            what = "as intended" if way == grid.actions[step.action] else f"but slid {way}wards"
            assert words == f"{what} (chance 1/3)"
            told.add(words)
    assert len(told) == 5


@pytest.mark.parametrize("engine", ["auto", "gymnasium"])
def test_a_skid_is_told_to_the_side_that_the_taxi_went(make_run, engine):
    run = make_run("Taxi-v4", "env.options.is_rainy=true", "exploration.strategy=random", engine=engine)
    east_or_west = set()
    for step, words in steps_of(run, 1500):
        if step.action == 1 and abs(step.next_state - step.state) == 20:  # heading north, it changed column
            east_or_west.add((step.next_state > step.state, words))
    assert east_or_west == {
        (True, "skidded to its right (chance 0.1)"),
        (False, "skidded to its left (chance 0.1)"),
    }


@pytest.mark.parametrize(
    ("env_id", "options"),
    [("FrozenLake-v1", {}), ("FrozenLake8x8-v1", {}), ("FrozenLake8x8-v1", {"map_name": "4x4"})],
)
def test_the_lakes_named_maps_are_gymnasiums(env_id, options):
    theirs = gymnasium.make(env_id, **options).unwrapped.desc
    assert FrozenLake(EnvConfig(env_id, options)).rows == tuple(row.tobytes().decode() for row in theirs)


@given(
    cells=arrays("U1", array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.sampled_from("SFFFHG")),
    options=st.fixed_dictionaries(
        {
            "is_slippery": st.booleans(),
            "success_rate": st.floats(0, 1),
            "reward_schedule": st.lists(st.floats(-9, 9), min_size=3, max_size=3),
        }
    ),
)
def test_any_lakes_model_is_gymnasiums_table(cells, options):
    cells[0, 0] = "S"
    theirs = gymnasium.make("FrozenLake-v1", desc=cells.tolist(), **options).unwrapped
    model = FrozenLake(EnvConfig("FrozenLake-v1", options, tuple(map("".join, cells)))).model
    assert model.start.tolist() == theirs.initial_state_distrib.tolist()
    for state, action in product(np.flatnonzero(np.isin(cells, ["S", "F"])), range(4)):
        columns = model.probability, model.successor, model.reward, model.ending > 0
        assert (
            list(zip(*(column[state, action] for column in columns), strict=True)) == theirs.P[state][action]
        )
