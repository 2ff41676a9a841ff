import sys
from dataclasses import replace

import numpy as np
import pytest

import assets
from engine.errors import InputError
from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import check, load
from gui.editors import grid_files
from gui.editors.grid_plan import GridPlan
from gui.editors.grid_score import score
from gui.editors.undo_stack import UndoStack

LAKE = GridPlan.from_env({"id": "FrozenLake-v1"})
GRIDS = [
    {"id": "FrozenLake-v1"},
    {"id": "FrozenLake8x8-v1"},
    {"id": "FrozenLake-v1", "options": {"success_rate": 0.8, "map_name": "8x8"}},
    {"id": "FrozenLake-v1", "options": {"is_slippery": False, "reward_schedule": [5, -2, -0.1]}},
    {"id": "CliffWalking-v1"},
    {"id": "CliffWalkingSlippery-v1"},
    {"id": "tdlab/Windy-v0"},
    {"id": "tdlab/DynaMaze-v0"},
    {"id": "tdlab/Grid-v0", "options": {"slip": 0.2, "rewards": [{"row": 0, "column": 1, "reward": -3.0}]}},
]


@pytest.mark.parametrize("env", GRIDS)
def test_a_grid_is_the_same_problem_after_passing_through_the_editor(env):
    plan = GridPlan.from_env(env)
    before, after = (Evaluator(check({"env": section})).best_reward() for section in (env, plan.to_env()))
    assert after == pytest.approx(before)
    assert GridPlan.from_env(plan.to_env()).to_env() == plan.to_env()


def test_a_plain_map_stays_gymnasiums_lake():
    assert LAKE.painted([(0, 1)], "H").to_env() == {
        "id": "FrozenLake-v1",
        "map": ["SHFF", "FHFH", "FFFH", "HFFG"],
        "max_steps": 100,
        "options": {"is_slippery": True},
    }
    assert replace(LAKE, slip=0.0).to_env()["options"] == {"is_slippery": False}
    assert replace(LAKE, slip=0.2).to_env()["options"] == {"is_slippery": True, "success_rate": 0.8}


def test_anything_more_is_a_painted_grid_until_it_is_rubbed_out():
    cell = [(0, 1)]
    for plan in (
        LAKE.painted(cell, "W"),
        LAKE.painted(cell, "C"),
        LAKE.with_wind(cell, 1),
        LAKE.with_reward(cell, 2),
    ):
        assert plan.to_env()["id"] == "tdlab/Grid-v0"
        assert plan.painted(cell, "F").with_wind(cell, 0) == LAKE


def test_the_start_moves():
    assert LAKE.painted([(0, 1), (0, 2)], "S").rows[0] == "FFSF"


def test_shrinking_keeps_a_goal_and_drops_what_lay_outside():
    plan = LAKE.with_wind([(0, 0), (0, 3)], 2).with_reward([(0, 1), (3, 1)], 5).resized(2, 3)
    assert (plan.rows, plan.winds, plan.rewards) == (("SFF", "FHG"), (2, 0, 0), {(0, 1): 5})


def test_the_step_limit_follows_the_size_but_never_falls_below_the_users_own():
    assert [LAKE.resized(side, side).max_steps for side in (2, 8, 64)] == [100, 200, 1600]
    assert LAKE.resized(64, 64).resized(4, 4).max_steps == 100
    assert replace(LAKE, max_steps=5000).resized(8, 8).resized(4, 4).max_steps == 5000


@pytest.mark.parametrize("shape", [(1, 2), (9, 1), (12, 7)])
def test_a_random_map_always_has_a_way_to_the_goal(shape):
    plan = replace(LAKE, slip=0.0).resized(*shape).scattered("H", 1.0, np.random.default_rng(1))
    assert plan.shape == shape and score(plan).text.startswith("Best possible score: 1.")


def test_the_score_is_exact_and_says_why_a_goal_is_out_of_reach():
    assert "score: 0.744." in score(LAKE).text
    assert "score: −13." in score(GridPlan.from_env({"id": "CliffWalking-v1"})).text
    assert score(LAKE.painted([(3, 2)], "W")) == ("The goal cannot be reached from the start.", True)
    assert "within 5 steps. Raise" in score(replace(LAKE, max_steps=5)).text


def test_a_gesture_is_undone_whole_and_a_new_change_ends_the_redoing():
    history = UndoStack(0)
    for value, gesture in (1, "drag"), (2, "drag"), (3, None):
        history.change(value, gesture)
    history.undo()
    history.undo()
    assert history.now == 0
    history.redo()
    history.change(9, "drag")
    assert (history.now, list(history.past), history.future) == (9, [0, 2], [])


def test_a_saved_experiment_opens_the_same_and_can_be_trained(tmp_path):
    plan = LAKE.with_wind([(0, 2)], -1).with_reward([(0, 1)], 0.5)
    grid_files.save(plan, path := tmp_path / "map.toml")
    assert grid_files.opened(LAKE, path) == plan
    assert load(path).env.options["wind"] == [0, 0, -1, 0]


def test_opening_an_experiment_runs_none_of_its_code(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "homework.py").write_text("raise SystemExit")
    (tmp_path / "rows.txt").write_text("SG")
    (path := tmp_path / "a.toml").write_text(
        'env = { id = "FrozenLake-v1", map = "rows.txt" }\nagent.file = "homework.py"'
    )
    assert grid_files.opened(LAKE, path).rows == ("SG",)
    path.write_text('env.id = "homework:Maze-v0"')
    with pytest.raises(InputError, match="not a grid"):
        grid_files.opened(LAKE, path)
    assert "homework" not in sys.modules


@pytest.mark.parametrize("path", sorted((assets.FOLDER / "maps").iterdir()), ids=lambda path: path.name)
def test_every_example_can_be_solved(path):
    assert not score(grid_files.opened(replace(LAKE, slip=0.0), path)).bad
