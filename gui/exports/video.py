"""An episode, or a time-lapse of training, as a video."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.runs.run import Run
from gui.exports.data import kept_in_place
from gui.exports.encoders import VideoFrame, write_video
from gui.exports.picture import new_surface, optimum_for
from gui.exports.shots import Shot, episode_shots, time_lapse_shots
from gui.scenes.drawing.palette import Palette
from gui.scenes.drawing.text import fitted
from gui.scenes.registry import scene_for
from gui.scenes.view import View

WIDTH, HEIGHT = 960, 640
STRIP, BAR, MARGIN, TEXT = 44, 4, 16, 20  # pixels of the caption below the scene


def _frames(
    run: Run, shots: Iterator[Shot], overlays: frozenset[str], palette: Palette, progress: ProgressCallback
) -> Iterator[VideoFrame]:
    scene, solution = scene_for(run.spec), optimum_for(run, overlays, progress)
    surface = new_surface(WIDTH, HEIGHT)
    above, middle = surface.subsurface(0, 0, WIDTH, HEIGHT - STRIP), HEIGHT - (STRIP + BAR) // 2
    for shot in shots:
        progress()
        view = View(
            shot.snapshot, shot.phase, shot.progress, overlays, palette, solution, show_agent=shot.show_agent
        )
        scene.draw(above, view)
        surface.fill(palette.window, (0, HEIGHT - STRIP, WIDTH, STRIP))
        surface.fill(palette.accent, (0, HEIGHT - BAR, round(WIDTH * shot.share), BAR))
        caption = fitted(shot.caption, TEXT, palette.ink, True, WIDTH * 0.55)
        remark = fitted(shot.remark, TEXT, palette.muted, False, WIDTH * 0.4)
        surface.blit(caption, caption.get_rect(midleft=(MARGIN, middle)))
        surface.blit(remark, remark.get_rect(midright=(WIDTH - MARGIN, middle)))
        pixels = np.asarray(surface.get_view("2")).T & 0xFFFFFF
        yield VideoFrame(pixels, shot.beats, shot.share)


def export_episode(
    run: Run,
    path: Path,
    episode: int,
    overlays: frozenset[str],
    palette: Palette,
    progress: ProgressCallback = ignore_progress,
) -> None:
    """`episode` counts from 1, on the run's branch."""
    with kept_in_place(run):
        shots = episode_shots(run, episode, progress)
        write_video(_frames(run, shots, overlays, palette, progress), path, progress)


def export_time_lapse(
    run: Run,
    path: Path,
    overlays: frozenset[str],
    palette: Palette,
    progress: ProgressCallback = ignore_progress,
) -> None:
    with kept_in_place(run):
        write_video(_frames(run, time_lapse_shots(run), overlays, palette, progress), path, progress)
