"""tdlab's own environments have no Gymnasium to be held against, so their rules are spelled out here."""

from itertools import product

import numpy as np
import pytest

from engine.errors import InputError
from engine.protocols import GOING_ON

LEFT, DOWN, RIGHT, UP = range(4)


def test_the_windy_grid_moves_as_the_textbook_says(describe):
    model, wind = describe("tdlab/Windy-v0").model, [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    moves = enumerate([(0, -1), (1, 0), (0, 1), (-1, 0)])
    for row, column, (action, (down, right)) in product(range(7), range(10), moves):
        aim = 10 * np.clip(row + down - wind[column], 0, 6) + np.clip(column + right, 0, 9)
        if (row, column) != (3, 7):
            cell = 10 * row + column, action, 0
            assert (model.successor[cell], model.reward[cell]) == (aim, -1)
            assert (model.ending[cell] != GOING_ON) == (aim == 37)


def test_a_painted_lake_has_gymnasiums_dynamics(describe):
    rows = 'env.map=["SFFF", "FHFH", "FFFH", "HFFG"]'
    painted = describe("tdlab/Grid-v0", rows, "env.options.slip=0.3").model
    lake, acts = (
        describe("FrozenLake-v1", "env.options.success_rate=0.7").model,
        [0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14],
    )
    for name in "probability", "successor", "reward", "ending":
        assert getattr(painted, name)[acts] == pytest.approx(getattr(lake, name)[acts])


def test_walls_cliffs_holes_and_cell_rewards_do_what_they_say(make_run):
    rewards = "step_reward=-1, hole_reward=-7.5, cliff_reward=-30, rewards=[{row=1, column=0, reward=0.25}]"
    run = make_run("tdlab/Grid-v0", 'env.map=["SWG", "FCF", "HFF"]', f"env.options={{{rewards}}}")
    walk = []
    for action in RIGHT, DOWN, RIGHT, DOWN, DOWN:
        run.drive(action)
        step = run.trainer.last_step()
        walk.append((step.next_state, step.reward, step.terminated, run.spec.surprise(step)))
    assert walk == [
        (0, -1, False, "stayed in place"),
        (3, 0.25, False, ""),
        (0, -30, False, "fell off the cliff, back to the start"),
        (3, 0.25, False, ""),
        (6, -7.5, True, ""),
    ]


def test_wind_does_not_blow_through_a_wall(describe):
    model = describe("tdlab/Grid-v0", 'env.map=["FG", "WF", "FF", "SF"]', "env.options.wind=[3, 0]").model
    assert model.successor[6, LEFT, 0] == 4


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("wind=[1, 2]", "2 numbers for 6 columns"),
        ("rewards=[{row=9, column=0, reward=1}]", "outside the 5 × 6 map"),
        ("slip=1.5", "env.options.slip: must be at most 1"),
    ],
)
def test_options_that_do_not_fit_the_map_are_refused(describe, option, words):
    with pytest.raises(InputError, match=words):
        describe("tdlab/Grid-v0", f"env.options.{option}")


def test_each_seed_draws_its_own_arms_and_pulls_scatter_around_them(make_run):
    runs = [make_run("tdlab/Bandit-v0", f"seed={seed}") for seed in range(60)]
    means = np.array([run.spec.means for run in runs])
    assert (means.mean(), means.std()) == pytest.approx((0, 1), abs=0.12)
    run = make_run("tdlab/Bandit-v0", "seed=3", "exploration.strategy=random", "episodes=50000")
    run.advance()
    assert run.q[0] == pytest.approx(means[3], abs=0.05)
    assert run.branch.log.reward.var() == pytest.approx(1 + means[3].var(), rel=0.04)


def test_going_left_is_a_gamble_that_loses_on_average_and_right_is_nothing(make_run):
    run = make_run("tdlab/MaximisationBias-v0", "exploration.strategy=random", "episodes=40000")
    run.advance()
    log = run.branch.log
    left = np.diff(log.end_step, prepend=0) == 2
    assert (left.mean(), log.reward[left].mean(), log.reward[left].std()) == pytest.approx(
        (0.5, -0.1, 1), abs=0.02
    )
    assert not log.reward[~left].any()


def test_the_random_walk_starts_in_the_middle_and_lasts_nine_steps_on_average(make_run):
    run = make_run("tdlab/RandomWalk-v0", "episodes=20000")
    assert run.spec.state_name(run.trainer.upcoming()[0]) == "C"
    run.advance()
    assert run.steps / run.episodes == pytest.approx(9, abs=0.2)
