import json

import numpy as np
import pytest

from engine.errors import InputError
from envs.grids.maps import GRID_LETTERS, check_map, read_drawing
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.verdict import give_verdict
from experiments.config.reading import check
from experiments.runs.run import Run

BOOK_GRID = [[" ", " ", " ", 1], [" ", "#", " ", -1], ["S", " ", " ", " "]]


def grid(rows, **options):
    return check({"env": {"id": "tdlab/Grid-v0", "map": rows, "options": options}, "agent": {"gamma": 0.9}})


def test_a_grid_of_numbers_pays_on_leaving(inputs):
    values = Evaluator(grid(str(inputs / "worlds/number_grid.py"), slip=0.2)).solution(0.9).values
    assert values[[3, 2, 5]] == pytest.approx([3.34, 5, -2], abs=1e-4)


def test_a_drawn_maze_takes_five_steps(inputs, tdlab):
    settings = (
        "id=tdlab/Grid-v0",
        f"map={inputs / 'worlds/drawn_maze.txt'}",
        "options.step_reward=-1",
        "options.goal_reward=-1",
    )
    _, out, _ = tdlab("solve", "frozen-lake", "--json", *(f"--set=env.{each}" for each in settings))
    assert json.loads(out)["optimal_reward"] == -5


@pytest.mark.parametrize(
    "given",
    [
        BOOK_GRID,
        f"def book():\n    grid = {BOOK_GRID}\n",
        "_ _ _ 1\n_ # _ -1\nS _ _ _",
        ",,,+1\n,#,,−1\nS,,,",
    ],
)
def test_cs188s_book_grid_has_that_courses_values(given):
    values = Evaluator(grid(given, slip=0.2)).solution(0.9).values
    assert values[[0, 1, 2, 3, 7, 8]] == pytest.approx([0.64, 0.74, 0.85, 1, -1, 0.49], abs=0.005)


def test_a_step_onto_an_exit_pays_as_any_other_and_its_only_action_leaves():
    run = Run(grid([["S", 10]], step_reward=-1.0), "python")
    assert Evaluator(run.experiment).solution(0.9).values.tolist() == pytest.approx([8, 10])
    run.advance(episodes=1)
    step = run.trainer.last_step()
    assert (run.spec.action_name(step.state, step.action), step.reward) == ("exit", 10)
    assert run.spec.endings[step.ending] == "Exits" and len(run.spec.actions_in(1)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "######\n#S...#\n#..#G#\n######",
        "My maze\n\n######\n#S   #\n#  #G#\n######\n",
        "# a small maze\n# # # # # #\n# S . . . #\n# . . # E #\n# # # # # #",
        'maze = ["######", "#S...#",\n "#..#G#", "######"]',
    ],
)
def test_a_wall_is_never_taken_for_a_comment(text):
    assert check_map(read_drawing(text)[0], GRID_LETTERS) == ("WWWWWW", "WSFFFW", "WFFWGW", "WWWWWW")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#####\n#S..#\n#.X.#\n#..G#", "'X' in row 3, column 3"),
        ("[['S', 'x'], [' ', 1]]", "'x' in row 1, column 2"),
        ("a = [['S', 1]]\nb = [['S', 2]]", "2 maps"),
    ],
)
def test_a_slip_in_a_drawing_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        check_map(read_drawing(text)[0], GRID_LETTERS)


def test_teleports_and_costly_edges_give_the_textbooks_endless_gridworld():
    links = [(1, 4, 10.0), (3, 2, 5.0)]
    teleports = [{"row": 0, "column": c, "to_row": r, "to_column": c, "reward": pay} for c, r, pay in links]
    evaluator = Evaluator(grid(["S....", *["....."] * 4], teleports=teleports, bump_reward=-1.0), "python")
    solution, untrained = evaluator.solution(0.9), np.zeros((25, 4))
    assert solution.values[:5] == pytest.approx([22.0, 24.4, 22.0, 19.4, 17.5], abs=0.05)
    assert evaluator.performance(untrained).discounted == pytest.approx(3.3, abs=0.05)
    assert [give_verdict(evaluator, q, 0.9).passed for q in (untrained, solution.q)] == [False, True]


def test_a_teleport_into_a_wall_is_refused():
    with pytest.raises(InputError, match="wall in row 0, column 1"):
        Evaluator(grid(["SWG"], teleports=[{"row": 0, "column": 0, "to_row": 0, "to_column": 1}]))
