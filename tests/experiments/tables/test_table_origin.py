import json
import pickle

import numpy as np
import pytest

FROZEN = "--set", "episodes=1", "--set", "agent.alpha=0"


@pytest.fixture
def firm(inputs):
    return inputs / "verdicts" / "firm_ice.pkl"


@pytest.fixture
def course(tmp_path):
    def write(states, actions=4, **facts):
        (path := tmp_path / "q.pkl").write_bytes(
            pickle.dumps({"qtable": np.zeros((states, actions)), **facts})
        )
        return path

    return write


@pytest.mark.parametrize("command", [("test", "frozen-lake"), ("train", "frozen-lake", *FROZEN)])
def test_a_table_for_firm_ice_is_judged_on_firm_ice_and_says_so(tdlab, firm, command):
    status, out, err = tdlab(*command, "--table", firm, "--json")
    assert (status, json.loads(out)["greedy_reward"]) == (0, 1)
    assert "its ice is firm, so it is firm here too" in err


@pytest.mark.parametrize("setting", ["is_slippery=true", "success_rate=0.4"])
def test_the_users_own_ice_wins_and_the_difference_is_named(tdlab, firm, setting):
    status, out, err = tdlab(
        "test", "frozen-lake", "--set", f"env.options.{setting}", "--table", firm, "--json"
    )
    assert status == 1 and json.loads(out)["greedy_reward"] < 0.2
    assert "firm, but your settings make it slippery" in err


def test_a_saved_run_keeps_its_own_ice(tdlab, firm, tmp_path):
    tdlab("train", "frozen-lake", *FROZEN, "--save", saved := tmp_path / "a.tdlab")
    status, _, err = tdlab("test", saved, "--table", firm)
    assert status == 1 and "your settings make it slippery" in err


@pytest.mark.parametrize("facts", [{"map_name": "8x8"}, {"env_id": "FrozenLake8x8-v1"}])
def test_the_files_map_is_used_unless_another_was_chosen(tdlab, course, facts):
    status, _, err = tdlab("test", "frozen-lake", "--table", course(64, **facts))
    assert status == 1 and "8x8, so that is the map here too" in err
    status, _, err = tdlab(
        "test", "frozen-lake", "--set", "env.options.map_name=4x4", "--table", course(64, **facts)
    )
    assert status == 2 and "64 × 4 where 16 × 4" in err and "but your settings give another" in err


def test_a_table_of_the_wrong_size_says_what_it_was_made_for(tdlab, course):
    status, _, err = tdlab("test", "frozen-lake", "--table", course(500, 6, env_id="Taxi-v3"))
    assert status == 2 and "made for Taxi-v3, not FrozenLake-v1" in err


@pytest.mark.parametrize(("steps", "told"), [(99, False), (20, True)])
def test_another_step_limit_is_named(tdlab, course, steps, told):
    err = tdlab("test", "frozen-lake", "--table", course(16, max_steps=steps), "--json")[2]
    assert (f"max_steps {steps}. Here env.max_steps is 100" in err) is told
