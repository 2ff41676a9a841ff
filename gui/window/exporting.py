"""File ▸ Export: asks where, and has the worker or the widgets write it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtGui import QGuiApplication
from PyQt6.QtWidgets import QWidget

from engine.errors import InputError
from experiments.analysis.curves import Curves
from experiments.config.description import description_of
from experiments.files.backups import back_up
from gui.watch.heading import description_at
from gui.watch.open_runs import OpenRun
from gui.widgets.run_plots import RunPlots, figure_of
from gui.widgets.theme import theme
from gui.window import run_jobs
from gui.window.documents import Documents
from gui.window.questions import Questions
from gui.window.tabs import Tabs, reporting
from playback.player import Player

PICTURES = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF page"}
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

    def states(self) -> None:
        self._hand_over(run_jobs.states, self._ask("states", {".csv": "CSV table"}))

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
            self._with_plots(run, partial(self._write_figure, path=path))

    def report(self) -> None:
        from gui.exports.figures import svg_of

        if (path := self._ask("report", {".html": "Web page"})) and (run := self._open_run):
            self._with_plots(
                run, lambda plots: self._hand_over(run_jobs.report, path, svg_of(plots), run=run)
            )

    def _with_plots(self, run: OpenRun, write: Callable[[RunPlots], None]) -> None:
        """Those that the user has chosen."""
        chosen, opened = dict(self.tabs.in_view.plots.chosen if self.tabs.in_view else {}), run.opened

        description = description_of(opened.experiment, is_script=opened.is_script) if opened else None

        def draw(curves: Curves) -> None:
            plots = figure_of(curves, description, chosen)
            write(plots)
            plots.deleteLater()

        run.write(
            Player.apply,
            "Scoring the greedy policy",
            run_jobs.whole_curves,
            chosen.get("error", False),
            chosen.get("td_error", False),
            then=draw,
        )

    @reporting
    def _write_figure(self, figure: QWidget, path: Path) -> None:
        from gui.exports.figures import save_figure

        save_figure(figure, path)
        self._done(path)

    @reporting
    def scene(self) -> None:
        from gui.exports.picture import export_scene

        tab = self.tabs.in_view
        view = tab.stage.scene_view.still() if tab else None
        if tab and view and tab.spec and (path := self._ask("scene", {".png": "PNG picture"})):
            export_scene(tab.spec, view, path)
            self._done(path)

    def _with_slide(self, use: Callable[[QWidget], None]) -> None:
        from gui.exports.slide import slide_of

        tab = self.tabs.in_view
        if tab and tab.opened and (frame := tab.runs.frame) and (view := tab.stage.scene_view.still()):
            slide = slide_of(tab.opened.spec, view, frame, description_at(tab.opened, frame))
            use(slide)
            slide.deleteLater()

    def slide(self) -> None:
        if path := self._ask("step", {suffix: PICTURES[suffix] for suffix in (".png", ".pdf")}):
            self._with_slide(partial(self._write_figure, path=path))

    def _copy(self, figure: QWidget) -> None:
        from gui.exports.figures import image_of

        if clipboard := QGuiApplication.clipboard():
            clipboard.setImage(image_of(figure))
            self.documents.announce("The picture is on the clipboard.", None)

    def copy_picture(self) -> None:
        """The study's charts, or the scene with its equation."""
        from gui.exports.study_figure import figure_of_page

        if self.tabs.shows_results:
            with figure_of_page(self.tabs.compare.page) as figure:
                self._copy(figure)
        else:
            self._with_slide(self._copy)

    def copy_plots(self) -> None:
        if run := self._open_run:
            self._with_plots(run, self._copy)

    @reporting
    def answers(self) -> None:
        from gui.lessons.answers import given_answers, write_answers

        if not given_answers():
            raise InputError("you have not answered a lesson's question yet.")
        if path := self.ask.file_to_write("Save my answers", "my-answers", {".csv": "CSV table"}):
            kept = back_up(path)
            write_answers(path)
            self._done(path, kept)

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
    def study(self, with_verdict: bool = True) -> None:
        if path := self._ask("results", {**PICTURES, ".csv": "CSV table"} if with_verdict else PICTURES):
            from gui.exports.study_figure import export_study

            export_study(self.tabs.compare.page, path, with_verdict)
            self._done(path)
