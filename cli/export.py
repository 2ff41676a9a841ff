"""`tdlab export`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cli.options import Trust
from cli.output import printable, progress_bar
from engine.errors import InputError, suggest
from engine.tasks.progress import ProgressCallback

if TYPE_CHECKING:
    from experiments.runs.run import Run
    from gui.scenes.drawing.palette import Palette


def _file(help_text: str) -> Any:
    return typer.Option(metavar="FILE", help=help_text)


def export(
    source: Annotated[Path, typer.Argument(metavar="RUN", help="A .tdlab file.")],
    table: Annotated[Path | None, _file("The Q-table: .npy or .csv.")] = None,
    states: Annotated[Path | None, _file("What each row of the table stands for: .csv.")] = None,
    weights: Annotated[Path | None, _file("An approximator's weights: .npz.")] = None,
    log: Annotated[Path | None, _file("A line for each episode: .csv.")] = None,
    plot: Annotated[Path | None, _file("The reward and exploration plots: .png, .svg or .pdf.")] = None,
    scene: Annotated[Path | None, _file("The scene: .png.")] = None,
    video: Annotated[Path | None, _file("A time-lapse of training, or one --episode: .gif or .mp4.")] = None,
    report: Annotated[Path | None, _file("Results, plots, policy and settings: .html.")] = None,
    experiment: Annotated[Path | None, _file("The settings, to repeat the run: .toml.")] = None,
    episode: Annotated[
        int | None,
        typer.Option(metavar="N", help="Film this episode, and take the table and scene at its end."),
    ] = None,
    overlays: Annotated[
        str,
        typer.Option(
            metavar="A,B", help="Of the scene and video: values, policy, visits, optimum, trail; v or q."
        ),
    ] = "values,policy",
    theme: Annotated[
        Literal["light", "dark", "high-contrast"], typer.Option(help="Of the plots, scene and video.")
    ] = "light",
    trust: Trust = False,
) -> None:
    """Write a saved run's table, log, pictures, video or report. The format follows each file's extension."""
    from experiments.files.backups import back_up, backup_note
    from experiments.storage.run_file import open_run
    from gui.exports import data
    from gui.exports.weights import export_weights, weight_arrays
    from gui.preflight import drawing_obstacle
    from gui.scenes.drawing.palette import PALETTES

    wanted = {"table": table, "log": log, "plot": plot, "scene": scene, "video": video, "report": report}
    files = {
        kind: path
        for kind, path in (wanted | {"experiment": experiment, "weights": weights, "states": states}).items()
        if path
    }
    _check_names(files)
    if (plot or report) and (reason := drawing_obstacle()):
        raise InputError(reason)
    if episode is not None and not (table or weights or scene or video):
        raise InputError("--episode applies to --table, --weights, --scene and --video. Give one.")
    shown, palette = _overlays(overlays), PALETTES[theme]
    with redirect_stdout(sys.stderr):
        run = open_run(source, trust, wait_for_compile=episode is not None)
        if experiment and run.script is not None:
            raise InputError(data.NO_SETTINGS)
        _go_to(run, episode)
        if weights:
            weight_arrays(run)  # a refusal comes before any file is touched
        for path in files.values():
            if kept := back_up(path):
                print(printable(f"Writing {path}. {backup_note(kept)}"))
        if table:
            data.export_table(run, table)
        if states:
            data.export_states(run, states)
        if weights:
            export_weights(run, weights)
        if log:
            with _progress(log) as progress:
                data.export_log(run, log, progress=progress)
        if experiment:
            data.export_experiment(run.experiment, experiment)
        if scene:
            _export_scene(run, scene, episode, shown, palette)
        if video:
            _export_video(run, video, episode, shown, palette)
        if plot or report:
            _export_plots(run, plot, report, palette)
    for path in files.values():
        print(printable(f"Wrote {path}"))


def _check_names(files: dict[str, Path]) -> None:
    from experiments.files.access import check_export

    if not files:
        raise InputError(
            "say what to export: --table, --states, --weights, --log, --plot, --scene, --video, --report "
            "or --experiment."
        )
    taken: dict[Path, str] = {}
    for kind, path in files.items():
        check_export(path, kind)
        if (other := taken.setdefault(path.resolve(), kind)) != kind:
            raise InputError(f"--{other} and --{kind} would both write {path}.")


def _overlays(names: str) -> frozenset[str]:
    from gui.scenes.view import OVERLAYS, VALUE_KINDS

    chosen = frozenset(filter(None, map(str.strip, names.lower().split(","))))
    if unknown := sorted(chosen.difference(OVERLAYS, VALUE_KINDS)):
        raise InputError(f"there is no overlay {unknown[0]}. {suggest(unknown[0], OVERLAYS + VALUE_KINDS)}")
    return chosen


@contextmanager
def _progress(path: Path) -> Iterator[ProgressCallback]:
    with progress_bar("Writing " + path.suffix, 100) as report:
        yield lambda share=None: None if share is None else report(round(100 * share))


def _go_to(run: Run, episode: int | None) -> None:
    from gui.exports.shots import episode_span

    run.seek(run.branch.steps if episode is None else episode_span(run, episode)[1])


def _export_scene(
    run: Run, path: Path, episode: int | None, overlays: frozenset[str], palette: Palette
) -> None:
    from experiments.runs.snapshot import recorder_for, travel
    from gui.exports.picture import export_scene, optimum_for
    from gui.scenes.view import View

    recorder = recorder_for(run)
    if episode is not None:
        travel(run, recorder, run.steps)
    snapshot, solution = recorder.take(ahead=episode is None), optimum_for(run, overlays)
    export_scene(run.spec, View(snapshot, overlays=overlays, palette=palette, solution=solution), path)


def _export_video(
    run: Run, path: Path, episode: int | None, overlays: frozenset[str], palette: Palette
) -> None:
    from gui.exports.video import export_episode, export_time_lapse

    with _progress(path) as progress:
        if episode is None:
            export_time_lapse(run, path, overlays, palette, progress=progress)
        else:
            export_episode(run, path, episode, overlays, palette, progress=progress)


def _export_plots(run: Run, plot: Path | None, report: Path | None, palette: Palette) -> None:
    from experiments.analysis.curves import curves_of
    from experiments.analysis.evaluation import Evaluator
    from experiments.config.description import description_of
    from gui.exports.figures import ensure_application, save_figure, svg_of
    from gui.exports.report import export_report
    from gui.scenes.drawing.palette import LIGHT
    from gui.widgets.run_plots import figure_of
    from gui.widgets.theme import theme

    ensure_application()
    evaluator = Evaluator(run.experiment)
    plots = figure_of(
        curves_of(run, evaluator), description_of(run.experiment, is_script=run.script is not None)
    )
    if plot:
        theme.apply(palette)
        save_figure(plots, plot)
    if report:
        theme.apply(LIGHT)
        export_report(run, evaluator, report, svg_of(plots))
