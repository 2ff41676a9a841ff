"""File ▸ Export: asks where, and has the worker or the widgets write it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from engine.errors import InputError
from experiments.analysis.curves import Curves
from experiments.files.backups import back_up
from gui.watch.open_runs import OpenRun
from gui.widgets.run_plots import RunPlots, figure_of
from gui.widgets.theme import theme
from gui.window import run_jobs
from gui.window.documents import Documents
from gui.window.questions import Questions
from gui.window.tabs import Tabs, reporting
from playback.player import Player

PICTURES = {".png": "PNG picture", ".svg": "SVG drawing"}
VIDEOS = {".gif": "GIF animation", ".mp4": "MP4 video"}


class Exporting:
    def __init__(self, tabs: Tabs, ask: Questions, documents: Documents) -> None:
        self.tabs, self.ask, self.documents = tabs, ask, documents

    def _ask(self, what: str, kinds: dict[str, str]) -> Path | None:
        stem = f"{self.documents.stem()}-{what.replace(' ', '-')}"
        return self.ask.file_to_write(f"Export the {what}", stem, kinds)

    @property
    def _open_run(self) -> OpenRun | None:
        return self.tabs.in_view.runs.current if self.tabs.in_view else None

    def _done(self, path: Path, kept: Path | None = None) -> None:
        self.documents.announce(f"Wrote {path}.", kept)

    def _hand_over(
        self, job: Callable[..., Any], path: Path | None, *arguments: Any, run: OpenRun | None = None
    ) -> None:
        if path and (run := run or self._open_run):
            run.write(
                Player.apply, f"Writing {path.name}", job, path, *arguments, then=lambda _: self._done(path)
            )

    def table(self) -> None:
        self._hand_over(run_jobs.table, self._ask("table", {".csv": "CSV table", ".npy": "numpy array"}))

    def weights(self) -> None:
        self._hand_over(run_jobs.weights, self._ask("weights", {".npz": "numpy arrays"}))

    def log(self) -> None:
        self._hand_over(run_jobs.log, self._ask("log", {".csv": "CSV table"}))

    def video(self, one_episode: bool) -> None:
        if (tab := self.tabs.in_view) and (frame := tab.runs.frame):
            episode = frame.place.episode if one_episode else None
            path = self._ask(f"episode {episode}" if one_episode else "time-lapse", VIDEOS)
            self._hand_over(run_jobs.video, path, episode, tab.stage.scene_view.overlays, theme.palette)

    def plots(self) -> None:
        if (path := self._ask("plots", PICTURES)) and (run := self._open_run):
            self._with_plots(run, partial(self._write_plots, path=path))

    def report(self) -> None:
        from gui.exports.figures import svg_of

        if (path := self._ask("report", {".html": "Web page"})) and (run := self._open_run):
            self._with_plots(
                run, lambda plots: self._hand_over(run_jobs.report, path, svg_of(plots), run=run)
            )

    @staticmethod
    def _with_plots(run: OpenRun, write: Callable[[RunPlots], None]) -> None:
        def draw(curves: Curves) -> None:
            plots = figure_of(curves)
            write(plots)
            plots.deleteLater()

        run.write(Player.apply, "Scoring the greedy policy", run_jobs.whole_curves, then=draw)

    @reporting
    def _write_plots(self, plots: RunPlots, path: Path) -> None:
        from gui.exports.figures import save_figure

        save_figure(plots, path)
        self._done(path)

    @reporting
    def scene(self) -> None:
        from gui.exports.picture import export_scene

        tab = self.tabs.in_view
        view = tab.stage.scene_view.still() if tab else None
        if tab and view and tab.spec and (path := self._ask("scene", {".png": "PNG picture"})):
            export_scene(tab.spec, view, path)
            self._done(path)

    @reporting
    def experiment(self) -> None:
        from gui.exports.data import NO_SETTINGS, export_experiment

        tab = self.tabs.in_view
        if tab and tab.opened and tab.opened.is_script:
            raise InputError(NO_SETTINGS)
        if tab and tab.opened and (path := self._ask("experiment", {".toml": "Experiment"})):
            kept = back_up(path)
            export_experiment(tab.opened.experiment, path)
            self._done(path, kept)

    @reporting
    def study(self) -> None:
        if path := self._ask("results", {**PICTURES, ".csv": "CSV table"}):
            from gui.exports.study_figure import export_study

            export_study(self.tabs.compare.page, path)
            self._done(path)
