import pytest
from pygame import Surface, Vector2

from envs.registry import ENVIRONMENTS
from gui.scenes.drawing.lens import Lens
from gui.scenes.drawing.mosaic import Mosaic
from gui.scenes.overlays.board_table import FOUR_NUMBERS

SIZE = 600, 450
HUGE_LAKE = ["S" + "F" * 255, *["F" * 256] * 254, "F" * 255 + "G"]


def layers(kept):
    """The surfaces that a scene keeps between frames."""
    if isinstance(kept, Mosaic):
        return [kept._surface]
    if isinstance(kept, tuple | list):
        return [layer for part in kept for layer in layers(part)]
    return [kept] if isinstance(kept, Surface) else []


def test_zoom_keeps_the_cell_under_the_mouse_and_reaches_the_numbers_of_a_huge_lake(replay):
    run = replay("FrozenLake-v1", trained=50, steps=1, map=HUGE_LAKE)
    scene, lens, at = run.draw(size=SIZE).scene, Lens(), Vector2(300.5, 200.5)
    state = scene.state_at(*at)
    for _ in range(3):
        lens = scene.viewport.zoomed(lens, 4, at)
        run.draw(size=SIZE, scene=scene, lens=lens)
        assert scene.state_at(*at) == state
        assert all(layer.width <= SIZE[0] for layer in layers(list(scene._memory.values())))
    cell = scene.cell_of(state, lens)
    assert cell.width > FOUR_NUMBERS and cell.collidepoint(at)
    assert scene.state_at(*(at + cell.size)) == state + 257
    lens = scene.viewport.showing(lens, scene.cell_of(0, lens))
    run.draw(size=SIZE, scene=scene, lens=lens)
    assert scene.state_at(*scene.viewport.rect.topleft) == 0
    assert scene.cell_of(0, scene.viewport.panned(lens, Vector2(500, 500))) == scene.cell_of(0, lens)
    assert scene.viewport.zoomed(lens, 1 / 64, at) == Lens()


def test_a_zoomed_map_may_show_no_floor_at_all(replay):
    rows = ["SG" + "W" * 18, *["W" * 20] * 19]
    picture = replay("tdlab/Grid-v0", trained=5, steps=1, map=rows).draw(lens=Lens(9, 1, 1), phase="learn")
    assert picture.scene.state_at(*(Vector2(picture.scene.viewport.rect.bottomright) - (1, 1))) == 399


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_every_scene_zooms_without_larger_layers_and_clicks_hit_the_same_states(replay, env_id):
    run = replay(env_id)
    whole = run.draw(size=SIZE, phase="learn")
    spots = [Vector2(x, y) for x in range(60, 560, 53) for y in range(40, 400, 47)]

    def around(at):
        return {whole.scene.state_at(*(at + Vector2(x, y))) for x in (-3, 0, 3) for y in (-3, 0, 3)}

    at = next((at for at in spots if around(at) != {None} and len(around(at)) == 1), spots[0])
    lens = whole.scene.viewport.zoomed(Lens(), 4, at)
    zoomed = run.draw(size=SIZE, phase="learn", lens=lens)
    assert zoomed.scene.state_at(*at) in around(at)
    assert zoomed.differs(whole).any() or lens == Lens()
    kept = layers(list(zoomed.scene._memory.values()))
    assert all(layer.width <= SIZE[0] and layer.height <= SIZE[1] for layer in kept)
