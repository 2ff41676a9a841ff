"""What a class must be able to read: no number is covered, and every colour says what it means."""

from dataclasses import replace

import numpy as np
import pygame
import pytest

from gui.scenes.drawing import symbols
from gui.scenes.drawing.painter import Painter
from gui.scenes.drawing.palette import LIGHT
from gui.scenes.drawing.text import render
from gui.scenes.envs import grid
from gui.scenes.overlays import board_step, legend
from gui.scenes.overlays.table_view import TableView
from gui.scenes.stage import Stage
from gui.scenes.view import View


@pytest.fixture
def written(monkeypatch):
    """The texts that are drawn one by one."""
    texts, draw = [], Painter.text

    def text(self, words, *arguments, **options):
        texts.append(words)
        return draw(self, words, *arguments, **options)

    monkeypatch.setattr(Painter, "text", text)
    return texts


@pytest.mark.parametrize(
    ("env_id", "size"),
    [
        ("FrozenLake-v1", (600, 450)),
        ("CliffWalking-v1", (600, 260)),
        ("CliffWalking-v1", (1100, 440)),
        ("tdlab/Gridworld-v0", (340, 340)),
    ],
)
def test_the_agent_and_its_reward_cover_no_number(replay, monkeypatch, env_id, size):
    run = replay(env_id)
    monkeypatch.setattr(grid, "write_terms", lambda *arguments: None)

    def numbers():
        pictures = (run.draw(each, size, "values", phase="learn") for each in run.snapshots[1::5])
        return np.array([picture.where(LIGHT.ink) for picture in pictures])

    with_agent = numbers()
    monkeypatch.setattr(grid.GridScene, "_draw_agent", lambda *arguments: None)
    monkeypatch.setattr(grid.Terrain, "_label", lambda *arguments: None)
    alone = numbers()
    assert alone.any() and not (alone & ~with_agent).any()


def test_cells_with_one_number_show_the_equations_numbers(replay, monkeypatch):
    run, plates = replay("CliffWalking-v1", trained=0, steps=200), {}
    monkeypatch.setattr(board_step, "_draw_plate", lambda _, __, cell, *plate: plates.update({cell: plate}))
    fall = run.first(lambda step: step.reward == -100 and step.state != step.next_state)
    run.draw(fall, phase="learn")
    terms = {term.role: term.value for term in fall.explanation.numbers}
    shown = {cell: (float(text.replace("–", "-")), colour) for cell, (text, colour) in plates.items()}
    assert shown == {
        fall.step.state: (pytest.approx(terms["new"], rel=0.01), LIGHT.old),
        36: (pytest.approx(terms["future"], rel=0.01), LIGHT.future),
    }


@pytest.mark.parametrize("size", [(600, 450), (260, 260)], ids=["four numbers", "one number"])
def test_the_reward_keeps_off_the_word_for_a_slip(replay, monkeypatch, size):
    run, pills, draw = replay("FrozenLake-v1"), [], Painter.pill
    monkeypatch.setattr(Painter, "pill", lambda *arguments: pills.append(draw(*arguments)) or pills[-1])
    for snapshot in run.snapshots[1:]:
        if run.spec.real_action(snapshot.step) != snapshot.step.action:
            run.draw(snapshot, size, phase="move")
    assert pills and not any(a.colliderect(b) for a, b in zip(pills[::2], pills[1::2], strict=True))


def test_the_room_under_the_cliff_shows_every_actions_value(replay, written):
    replay("CliffWalking-v1").draw(phase="learn")
    assert [written.count(name) for name in ("up", "right", "down", "left")] == [2] * 4


@pytest.mark.parametrize("env_id", ["CliffWalking-v1", "Taxi-v4", "MountainCar-v0", "tdlab/MDP-v0"])
def test_a_penalty_is_red_and_adds_no_green(replay, env_id):
    run = replay(env_id)
    snapshot = run.first(lambda step: step.reward < 0)
    before, after = (run.draw(snapshot, phase=phase) for phase in ("choose", "learn"))
    assert after.where(LIGHT.bad).sum() > before.where(LIGHT.bad).sum()
    assert after.where(LIGHT.reward).sum() < before.where(LIGHT.reward).sum() + 20


def test_the_legend_reaches_the_worst_action_that_has_a_colour(replay, monkeypatch):
    run, said = replay("CliffWalking-v1"), []
    q = np.full((48, 4), -4.0)
    q[0], q[25, 2] = -1, -100
    snapshot = replace(run.snapshots[0], q=q, visits=np.ones_like(q, int))
    table = TableView(Stage(pygame.Surface((600, 450)), View(snapshot), {}), run.spec.legal, np.arange(37))
    monkeypatch.setattr(legend, "words", lambda stage, text: said.append(text))
    legend.scale_entry(table, by_action=True)
    assert {"–100", "–4.0", "–1.0"} <= set(said)


def test_a_tie_with_a_stop_draws_no_blot_among_the_arrows():
    ways, plain = ("down", "up", "pick"), symbols.PLAIN
    tied, moves = (symbols.arrows(30, LIGHT, ways, (plain, plain, stop), 1.0) for stop in (plain, 0))
    assert pygame.image.tobytes(tied, "RGBA") == pygame.image.tobytes(moves, "RGBA")


def test_planned_updates_give_their_colours_back(replay):
    run = replay("tdlab/Windy-v0", "dyna-q")
    snapshot = max(run.snapshots[1:], key=lambda each: len(set(each.step.updates["state"])))

    def colours(phase):
        stage = Stage(pygame.Surface((9, 9)), View(snapshot, phase), {})
        return TableView(stage, run.spec.legal, np.arange(70)).action_colours

    assert np.argwhere((colours("learn") != colours(None)).any(axis=2)).tolist() == [
        [snapshot.step.action, snapshot.step.state]
    ]


@pytest.mark.parametrize(("algorithm", "has_boxes"), [("q-learning", True), ("dqn", False)])
def test_only_a_table_is_said_to_have_boxes(replay, written, algorithm, has_boxes):
    run = replay("CartPole-v1", algorithm, trained=0, steps=2)
    run.draw(run.snapshots[0])
    run.draw(phase="learn")
    assert any("box" in text for text in written) == has_boxes


@pytest.mark.parametrize("env_id", ["tdlab/Gambler-v0", "tdlab/CarRental-v0"])
def test_of_many_actions_only_as_many_are_shown_as_can_be_named(replay, monkeypatch, env_id):
    cut, put = [], Painter.text

    def text(self, words, at, size=0, colour="", bold=False, anchor="center", width=np.inf):
        cut.extend(
            [words] * (render(words, round(0.75 * (size or self.normal)), "#000000", bold).width > width)
        )
        return put(self, words, at, size, colour, bold, anchor, width)

    monkeypatch.setattr(Painter, "text", text)
    replay(env_id, trained=0, steps=2).draw(size=(660, 450), phase="learn", scale=1.3)
    assert not cut
