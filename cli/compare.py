"""`tdlab compare`"""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.options import Json, Settings, Trust
from cli.output import INTERRUPTED, patient_interrupt, print_json, print_table, printable, progress_bar
from engine.errors import InputError

if TYPE_CHECKING:
    from experiments.studies.results import Results
    from experiments.studies.runner import StudyRunner
    from experiments.studies.study import Study

MOST_WORKERS = 512


def compare(
    source: Annotated[
        str,
        typer.Argument(
            metavar="STUDY|EXPERIMENT", help="A study's or preset's name, a .toml file, or saved results."
        ),
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B,C", help="Try each of these values. Several make a grid."),
    ] = None,
    settings: Settings = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Runs of each variant.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Default: one for each core.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask scheduler.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE.tdlab", help="Save the results.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="F", help="Write scores and curves as .csv.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="F", help="Draw the results as .png or .svg.")] = None,
    as_json: Json = False,
    trust: Trust = False,
) -> None:
    """Run variants of an experiment on many seeds, and say which is best."""
    from experiments.archive import is_archive
    from experiments.reading import parse_setting
    from experiments.studies.reading import load_study
    from experiments.studies.results_file import open_results

    _check_options(workers, cluster, save, csv, plot)
    # Whatever an environment prints must not end up in the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        if is_archive(source):
            if vary or settings or (seeds, workers, cluster) != (None, None, None):
                raise InputError(f"{source} holds results, which can be shown and exported but not changed.")
            results = open_results(Path(source), trust)
            _write(results, save, csv, plot)
        else:
            study = load_study(source, settings or [], vary or [], seeds, trust)
            for key in filter(study.always_changes, (parse_setting(each)[0] for each in settings or [])):
                print(f"tdlab: every variant sets {key} itself, so --set does not reach it.", file=sys.stderr)
            runner, interrupted = _run(
                study if save or csv or plot else _scores_only(study), workers, cluster
            )
            results = _conclude(runner, interrupted, save, csv, plot)
    for report in results.failure_reports():
        print(printable(f"tdlab: {report}"), file=sys.stderr)
    if as_json:
        print_json(_as_json(results))
    else:
        _print_summary(results, [path for path in (save, csv, plot) if path])


def _check_options(
    workers: int | None, cluster: str | None, save: Path | None, csv: Path | None, plot: Path | None
) -> None:
    from experiments.archive import check_name
    from experiments.files import check_format
    from gui.preflight import drawing_obstacle

    if workers is not None and cluster is not None:
        raise InputError("a cluster brings its own workers, so give --workers or --cluster, not both.")
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"must be from 1 to {MOST_WORKERS}, not {workers}.", "--workers")
    if save:
        check_name(save)
    for path, formats in (csv, (".csv",)), (plot, (".png", ".svg")):
        if path:
            check_format(path, formats)
    if plot and (reason := drawing_obstacle()):
        raise InputError(reason)


def _scores_only(study: "Study") -> "Study":
    """The terminal shows no curve, and this is the only one that costs much and adds no score."""
    return replace(study, measures=tuple(name for name in study.measures if name != "greedy"))


def _run(study: "Study", workers: int | None, cluster: str | None) -> tuple["StudyRunner", bool]:
    from experiments.studies.runner import StudyRunner

    with patient_interrupt() as interrupted, progress_bar("Runs", study.runs) as report:
        runner = StudyRunner(study, workers, cluster)
        try:
            while not runner.wait(0.1):
                if interrupted():
                    runner.cancel()
                if results := runner.results:
                    report(results.finished + results.failed)
        finally:
            runner.cancel()  # after a second Ctrl-C, busy threads would keep the process alive
    return runner, interrupted()


def _conclude(
    runner: "StudyRunner", interrupted: bool, save: Path | None, csv: Path | None, plot: Path | None
) -> "Results":
    """Whatever stopped the study, its finished runs are written first."""
    results = runner.results
    finished = results.finished if results else 0
    if results and finished:
        _write(results, save, csv, plot)
    if interrupted:
        saved = f" Saved to {save}." if save and finished else ""
        print(f"Stopped after {finished:,} of {runner.study.runs:,} runs.{saved}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED)
    if runner.error:
        raise runner.error
    assert results is not None
    if not finished:
        raise InputError(printable(f"no run finished. {results.failure_reports()[0]}"))
    return results


def _write(results: "Results", save: Path | None, csv: Path | None, plot: Path | None) -> None:
    from experiments.studies.results_file import save_results
    from experiments.studies.spreadsheet import write_csv

    if save:
        save_results(results, save)
    if csv:
        write_csv(results, csv)
    if plot:
        from gui.compare.figure import save_study_figure

        save_study_figure(results, plot)


def _as_json(results: "Results") -> dict[str, Any]:
    from experiments.studies.ranking import rank

    ranking, variants = rank(results), []
    for standing, outcome in zip(ranking.standings, results.outcomes, strict=True):
        entry: dict[str, Any] = {"name": standing.name, "seeds": len(outcome.seeds)}
        for score in results.scores:
            value = outcome.estimate(score)
            entry |= {score: value.mean, f"{score}_ci": value.interval}
        failures = [failure._asdict() for failure in outcome.failures]
        variants.append(entry | {"place": standing.place, "failed": outcome.failed, "failures": failures})
    return {
        "title": results.study.title,
        "complete": results.is_complete,
        "seconds": results.seconds,
        "score": ranking.score,
        "verdict": ranking.verdict,
        "variants": variants,
    }


def _print_summary(results: "Results", written: list[Path]) -> None:
    from experiments.studies.ranking import rank
    from experiments.studies.summary import LEGEND, circling_note, summary_headings, summary_row

    ranking, scores = rank(results), results.scores
    rows = [summary_row(results, ranking, scores, variant) for variant in range(len(results.outcomes))]
    print_table([summary_headings(scores), *rows], results.study.title)
    print()
    for line in filter(None, [ranking.verdict, circling_note(results), f"{results.progress}. {LEGEND}"]):
        print(printable(line))
    for path in written:
        print(f"Wrote {path}.")
