"""An episode, or a time-lapse of training, as a video."""

from collections.abc import Iterator
from pathlib import Path

from agents.planning import Tick, no_tick
from experiments.exports import Progress, kept_in_place
from experiments.run import Run
from gui.exports.encoders import Frames, write_video
from gui.exports.picture import as_image, new_surface, optimum_for
from gui.exports.shots import Shot, episode_shots, time_lapse_shots
from gui.scenes.palette import Palette
from gui.scenes.registry import scene_for
from gui.scenes.text import fitted
from gui.scenes.view import View

WIDTH, HEIGHT = 960, 640
STRIP, BAR, MARGIN, TEXT = 44, 4, 16, 20  # pixels of the caption below the scene
DRAWING = 0.7  # its share of the work; the rest is writing


def _frames(
    run: Run,
    shots: Iterator[Shot],
    overlays: frozenset[str],
    palette: Palette,
    tick: Tick,
    progress: Progress | None,
) -> Frames:
    scene, solution = scene_for(run.description), optimum_for(run, overlays, tick)
    frame, stage = new_surface(WIDTH, HEIGHT), new_surface(WIDTH, HEIGHT - STRIP)
    for shot in shots:
        tick()
        view = View(
            shot.moment, shot.phase, shot.progress, overlays, palette, solution, show_agent=shot.show_agent
        )
        scene.draw(stage, view)
        frame.fill(palette.window)
        frame.blit(stage, (0, 0))
        frame.fill(palette.accent, (0, HEIGHT - BAR, round(WIDTH * shot.share), BAR))
        caption = fitted(shot.caption, TEXT, palette.ink, True, WIDTH * 0.55)
        remark = fitted(shot.remark, TEXT, palette.muted, False, WIDTH * 0.4)
        middle = HEIGHT - (STRIP + BAR) // 2
        frame.blit(caption, caption.get_rect(midleft=(MARGIN, middle)))
        frame.blit(remark, remark.get_rect(midright=(WIDTH - MARGIN, middle)))
        yield as_image(frame), shot.beats
        if progress:
            progress(DRAWING * shot.share)


def _export(
    run: Run,
    path: Path,
    shots: Iterator[Shot],
    overlays: frozenset[str],
    palette: Palette,
    tick: Tick,
    progress: Progress | None,
) -> None:
    with kept_in_place(run):
        write_video(_frames(run, shots, overlays, palette, tick, progress), path, tick)
    if progress:
        progress(1.0)


def export_episode(
    run: Run,
    path: Path,
    episode: int,
    overlays: frozenset[str],
    palette: Palette,
    tick: Tick = no_tick,
    progress: Progress | None = None,
) -> None:
    """`episode` counts from 1, on the run's branch."""
    _export(run, path, episode_shots(run, episode, tick), overlays, palette, tick, progress)


def export_time_lapse(
    run: Run,
    path: Path,
    overlays: frozenset[str],
    palette: Palette,
    tick: Tick = no_tick,
    progress: Progress | None = None,
) -> None:
    _export(run, path, time_lapse_shots(run), overlays, palette, tick, progress)
