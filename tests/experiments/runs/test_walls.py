"""Walls that come and go during a run."""

import pytest

from engine.errors import InputError
from experiments.analysis.curves import curves_of
from experiments.analysis.evaluation import Evaluator
from experiments.storage.run_file import open_run, save_run

LEFT, DOWN, RIGHT, UP = range(4)


@pytest.fixture
def run(make_run):
    return make_run(
        "tdlab/Grid-v0", 'env.map=["SFG", "FFF"]', "episodes=200", "agent.gamma=0.9", engine="python"
    )


def drive(run, action):
    run.drive(action)
    return run.trainer.last_step().next_state


def test_a_wall_stops_the_agent_and_one_that_rises_under_it_lets_it_out(run):
    assert drive(run, RIGHT) == 1
    run.paint_wall(1)
    assert [drive(run, action) for action in (UP, LEFT, RIGHT)] == [1, 0, 0]
    run.paint_wall(1)
    assert drive(run, RIGHT) == 1 and run.episodes == 0


def test_it_is_rewound_branched_marked_and_saved_and_the_optimum_follows(run, tmp_path):
    run.advance()
    run.seek(run.branch.start_of(100))
    run.paint_wall(1)
    run.advance()
    save_run(run, tmp_path / "run.tdlab")
    run = open_run(tmp_path / "run.tdlab", engine="python")
    assert run.world.rows == ("SWG", "FFF") and run.branch.name.startswith("Wall at row 0, column 1")
    curves = curves_of(run, Evaluator(run.experiment))
    assert curves.objective.optimal.steps == 4 and curves.branches[1].changes == (
        (101, "Wall at row 0, column 1"),
    )
    assert curves.branches[1].greedy_steps[[100, -1]].tolist() == [2, 4]
    run.seek(run.branch.start_of(100) - 1)
    assert run.world.rows == ("SFG", "FFF")
    run.seek(run.branch.steps - 1)
    run.switch(0)
    assert run.world.rows == ("SFG", "FFF") and not run.drifts


def test_only_floor_of_an_own_grid_takes_a_wall(run, make_run):
    for state in 0, 2, 6:
        with pytest.raises(InputError, match="plain floor"):
            run.paint_wall(state)
    with pytest.raises(InputError, match="own grids"):
        make_run("FrozenLake-v1", engine="python").paint_wall(1)


@pytest.mark.parametrize(
    ("maze", "step", "ways"), [("Blocking", 1000, (10, 16)), ("Shortcut", 3000, (16, 10))]
)
def test_the_mazes_change_at_the_books_step(make_run, maze, step, ways):
    run = make_run(f"tdlab/{maze}Maze-v0")
    for steps, way in zip((step - 1, 1), ways, strict=True):
        run.advance(steps=steps)
        assert Evaluator(run.experiment, flipped=run.trainer.flipped).objective().optimal.steps == way
