from dataclasses import replace

import gymnasium
import numpy as np
import pygame
import pytest

from envs.variables import Variable
from gui.scenes.drawing.palette import LIGHT
from gui.scenes.envs.taxi import _real_way
from gui.scenes.overlays.plane import ticks
from gui.scenes.overlays.readouts import action_texts
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage
from gui.scenes.view import View


def clickable(picture, pace=3):
    height, width = picture.pixels.shape[:2]
    return {picture.scene.state_at(x, y) for x in range(0, width, pace) for y in range(0, height, pace)} - {
        None
    }


def test_cart_poles_map_holds_every_angle_and_spin_at_the_carts_position_and_speed(replay):
    run = replay("CartPole-v1")
    first = run.snapshots[0].state // 18 * 18
    assert clickable(run.draw(run.snapshots[0])) == set(range(first, first + 18))


def test_the_cart_is_drawn_where_it_is(replay):
    run = replay("CartPole-v1")
    at = [replace(run.snapshots[0], observation=np.array([x, 0, 0, 0.0])) for x in (-2, 0, 2)]
    xs = [np.argwhere(run.draw(snapshot).where(LIGHT.agent)[:180])[:, 1].mean() for snapshot in at]
    assert xs[0] < 120 and xs[1] == pytest.approx(300, abs=2) and xs[2] > 480


def test_a_million_binned_states_draw(replay):
    bins = {name: {"low": -1, "high": 1, "count": 1000} for name in ("position", "velocity")}
    picture = replay("MountainCar-v0", steps=1, bins=bins).draw(phase="learn", overlays="values policy trail")
    assert picture.where(LIGHT.old).any() and max(clickable(picture)) > 900_000


def test_variables_without_edges_draw(replay):
    run = replay("CartPole-v1", bins={"x": [], "x_dot": [], "theta_deg": [], "theta_dot_deg": []})
    assert clickable(run.draw(phase="learn")) == {0}


def test_taxi_shows_the_slice_of_its_passenger_and_destination(replay):
    run = replay("Taxi-v4")
    assert clickable(run.draw(run.snapshots[0])) == set(range(run.snapshots[0].state % 20, 500, 20))


def test_a_taxi_that_skids_is_drawn_going_the_way_that_it_went(replay):
    run = replay("Taxi-v4", steps=300, options={"is_rainy": True})
    moves = [m.step for m in run.snapshots[1:] if m.step.after[0] and m.step.state != m.step.next_state]
    ways = {100: "down", -100: "up", 20: "right", -20: "left"}
    assert moves and all(_real_way(step) == ways[step.next_state - step.state] for step in moves)


def test_blackjacks_charts_hold_every_hand_that_can_be_played(replay):
    run = replay("Blackjack-v1")
    hands = {run.spec.state_name(state) for state in clickable(run.draw(run.snapshots[0]))}
    assert len(hands) == 280 and {"hard 4 against an ace", "soft 21 against 10"} <= hands


def test_actions_that_a_state_lacks_are_not_drawn(replay):
    run = replay("tdlab/MaximisationBias-v0")
    q = run.snapshots[0].q.copy()
    q[0, 2:] = 99.0
    assert not run.draw(replace(run.snapshots[0], q=q)).differs(run.draw(run.snapshots[0])).any()


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("tdlab/Bandit-v0", {"arms": 1000}),
        ("tdlab/Bandit-v0", {"means": [0.0, 0.0], "noise": 0.0}),
        ("tdlab/RandomWalk-v0", {"states": 1}),
        ("tdlab/RandomWalk-v0", {"states": 25}),
        ("tdlab/MaximisationBias-v0", {"gambles": 2}),
        ("tdlab/MaximisationBias-v0", {"gambles": 100}),
    ],
)
def test_bars_mark_the_update_however_many_they_are(replay, env_id, options):
    picture = replay(env_id, steps=2, options=options).draw(
        phase="learn", overlays="values policy visits trail"
    )
    assert picture.where(LIGHT.old).any()


class Corridor(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012 - as Gymnasium declares it

    def __init__(self, sizes, render_mode=None):
        self.render_mode, self.observation_space = render_mode, gymnasium.spaces.MultiDiscrete(sizes)
        self.action_space = gymnasium.spaces.Discrete(12)

    def reset(self, *, seed=None, options=None):
        return self.np_random.integers(self.observation_space.nvec), {}

    def step(self, action):
        return self.reset()[0], 1.0, False, False, {}

    def render(self):
        return np.full((40, 60, 3), (250, 20, 200), np.uint8)


@pytest.mark.parametrize(("sizes", "states"), [([1], 1), ([23], 23), ([3, 4], 12), ([2, 5, 4], 20)])
def test_any_other_environment_shows_its_picture_beside_a_heat_map(replay, monkeypatch, sizes, states):
    spec = gymnasium.envs.registration.EnvSpec("Corridor-v0", Corridor)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    run = replay(spec.id, options={"sizes": sizes})
    picture = run.draw(run.snapshots[0], overlays="values policy trail")
    assert picture.where("#fa14c8").sum() > 20_000 and len(clickable(picture)) == states
    learning = run.draw(replace(run.snapshots[-1], picture=None), overlays="policy trail", phase="learn")
    assert learning.where(LIGHT.old).any() and not learning.where("#fa14c8").any()


@pytest.mark.parametrize(
    ("overlays", "texts"),
    [
        ("values", ["≈0", "0"]),
        ("values visits", ["≈0 (×7)", "0 (×0)"]),
        ("visits optimum", ["×7 (–.50)", "×0"]),
        ("optimum", ["–.50", ""]),
    ],
)
def test_a_readout_tells_counts_from_values_and_gives_no_error_for_an_untried_action(replay, overlays, texts):
    run = replay("Blackjack-v1")
    q, visits = np.zeros_like(run.snapshots[0].q), np.zeros_like(run.snapshots[0].visits)
    q[100, 0], visits[100, 0] = 2e-13, 7
    view = View(
        replace(run.snapshots[0], q=q, visits=visits),
        overlays=frozenset(overlays.split()),
        solution=replace(run.solution, q=np.full_like(q, 0.5)),
    )
    table = TableView(Stage(pygame.Surface((9, 9)), view, {}), run.spec.legal, np.array([100]))
    assert action_texts(table, (0, 1), roomy=True) == texts


def test_a_long_tick_gives_up_its_leading_zero_and_no_digit():
    velocity = Variable("v", "velocity", 4, edges=(-0.0315, -0.01, 0.0315))
    assert ticks(velocity, 400, 10) == [(0.25, "–.0315"), (0.5, "–0.01"), (0.75, "0.0315")]
