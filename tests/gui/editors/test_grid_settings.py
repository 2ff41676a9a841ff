import pytest

from experiments.config.reading import check
from gui.editors.grid_plan import GridPlan
from gui.editors.grid_settings import with_env, with_pasted

IDS = (
    "FrozenLake-v1",
    "FrozenLake8x8-v1",
    "CliffWalking-v1",
    "tdlab/Grid-v0",
    "tdlab/Windy-v0",
    "tdlab/DynaMaze-v0",
)
EDITS = {
    "a wall": lambda plan: plan.painted([(1, 1)], "W"),
    "a hole": lambda plan: plan.painted([(1, 1)], "H"),
    "larger": lambda plan: plan.resized(50, 50),
    "smaller": lambda plan: plan.with_rows(["SG"]),
}


def beside_env(draft):
    return check(draft).model_dump(exclude={"env"})


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("env_id", IDS)
def test_editing_a_map_changes_no_other_setting(env_id, edit):
    draft = {"env": {"id": env_id}, "agent": {"algorithm": "sarsa"}}
    plan = EDITS[edit](GridPlan.from_env(draft["env"]))
    edited = with_env(draft, plan.to_env())
    assert beside_env(edited) == beside_env(draft)
    assert GridPlan.from_env(edited["env"]) == plan


@pytest.mark.parametrize(("env_id", "limit"), [("tdlab/Windy-v0", 1000), ("tdlab/DynaMaze-v0", 10_000)])
def test_a_wall_leaves_a_textbook_grid_itself(env_id, limit):
    plan = EDITS["a wall"](GridPlan.from_env({"id": env_id}))
    assert plan.to_env() == {"id": env_id, "map": list(plan.rows), "max_steps": limit, "options": {}}


def test_pasting_a_map_of_the_same_size_keeps_the_wind():
    rows = ["W" + "F" * 9] * 6 + ["S" + "F" * 8 + "G"]
    plan = GridPlan.from_env(with_pasted({"env": {"id": "tdlab/Windy-v0"}}, "\n".join(rows))["env"])
    assert (list(plan.rows), plan.winds) == (rows, (0, 0, 0, 1, 1, 1, 2, 2, 1, 0))


def test_retuning_takes_the_new_maps_defaults_and_keeps_the_rest():
    draft = {"env": {"id": "FrozenLake-v1"}, "seed": 5, "episodes": 7}
    env = GridPlan.from_env(draft["env"]).resized(20, 20).to_env()
    assert check(with_env(draft, env, retune=True)) == check({"env": env, "seed": 5})


def test_a_mazes_changes_and_its_length_in_steps_outlive_an_edit():
    draft = {"env": {"id": "tdlab/BlockingMaze-v0"}}
    narrower = GridPlan.from_env(draft["env"]).resized(6, 8)
    edited = check(with_env(draft, narrower.to_env()))
    assert edited.env.options["changes"] == [{"step": 1000, "row": 3, "column": 0, "wall": False}]
    assert check(with_env(draft, {"id": "tdlab/Grid-v0"})).steps == edited.steps == 3000
