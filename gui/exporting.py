"""File ▸ Export: asks where, and has the worker or the widgets write it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from experiments.curves import Curves
from gui.documents import reporting
from gui.playback import jobs
from gui.playback.player import Player
from gui.run_plots import RunPlots, figure_of
from gui.theme import theme

if TYPE_CHECKING:
    from gui.window import Window

PICTURES = {".png": "PNG picture", ".svg": "SVG drawing"}
VIDEOS = {".gif": "GIF animation", ".mp4": "MP4 video"}


class Exporting:
    def __init__(self, window: "Window") -> None:
        self.window = window

    def _ask(self, what: str, kinds: dict[str, str]) -> Path | None:
        stem = f"{self.window.documents.stem()}-{what.replace(' ', '-')}"
        return self.window.ask.file_to_write(f"Export the {what}", stem, kinds)

    def _done(self, path: Path) -> None:
        self.window.strip.say(f"Wrote {path}.", "good", topic="done", passing=True)

    def _hand_over(self, job: Callable[..., Any], path: Path | None, *arguments: Any) -> None:
        if path and (tab := self.window.controls.tab):
            tab.desk.write(
                Player.apply, f"Writing {path.name}", job, path, *arguments, then=lambda _: self._done(path)
            )

    def table(self) -> None:
        self._hand_over(jobs.table, self._ask("table", {".csv": "CSV table", ".npy": "numpy array"}))

    def log(self) -> None:
        self._hand_over(jobs.log, self._ask("log", {".csv": "CSV table"}))

    def video(self, one_episode: bool) -> None:
        if (tab := self.window.controls.tab) and (frame := tab.desk.frame):
            episode = frame.place.episode if one_episode else None
            path = self._ask(f"episode {episode}" if one_episode else "time-lapse", VIDEOS)
            self._hand_over(jobs.video, path, episode, tab.stage.scene_view.overlays, theme.palette)

    def plots(self) -> None:
        self._with_plots(self._ask("plots", PICTURES), self._write_plots)

    def report(self) -> None:
        self._with_plots(self._ask("report", {".html": "Web page"}), self._write_report)

    def _with_plots(self, path: Path | None, write: Callable[[RunPlots, Path], None]) -> None:
        if not path or not (tab := self.window.controls.tab):
            return

        def draw(curves: Curves) -> None:
            plots = figure_of(curves)
            write(plots, path)
            plots.deleteLater()

        tab.desk.send(Player.apply, "Scoring the greedy policy", jobs.whole_curves, then=draw)

    @reporting
    def _write_plots(self, plots: RunPlots, path: Path) -> None:
        from gui.figures import save_figure

        save_figure(plots, path)
        self._done(path)

    def _write_report(self, plots: RunPlots, path: Path) -> None:
        from gui.figures import svg_of

        self._hand_over(jobs.report, path, svg_of(plots))

    @reporting
    def scene(self) -> None:
        from gui.exports.picture import export_scene

        tab = self.window.controls.tab
        view = tab.stage.scene_view.still() if tab else None
        if tab and view and tab.description and (path := self._ask("scene", {".png": "PNG picture"})):
            export_scene(tab.description, view, path)
            self._done(path)

    @reporting
    def experiment(self) -> None:
        from experiments.exports import export_experiment

        tab = self.window.controls.tab
        if tab and tab.opened and (path := self._ask("experiment", {".toml": "Experiment"})):
            export_experiment(tab.opened.experiment, path)
            self._done(path)

    @reporting
    def study(self) -> None:
        if path := self._ask("results", {".csv": "CSV table", **PICTURES}):
            self.window.compare.export(path)
            self._done(path)
