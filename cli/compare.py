"""`tdlab compare`"""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.options import Json, Settings, Trust
from cli.output import INTERRUPTED, deferred_interrupt, print_json, print_table, printable, progress_bar
from engine.errors import InputError, suggest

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
    plot: Annotated[
        Path | None, typer.Option(metavar="F", help="Draw the results as .png, .svg or .pdf.")
    ] = None,
    rank_by: Annotated[
        str | None,
        typer.Option(metavar="SCORE", help="Rank by this score. Saved results can be ranked again."),
    ] = None,
    as_json: Json = False,
    trust: Trust = False,
) -> None:
    """Run variants of an experiment on many seeds, and say which is best."""
    from experiments.files.archive import is_archive
    from experiments.studies.reading import load_study
    from experiments.studies.results_file import open_results

    _check_options(workers, cluster, save, csv, plot)
    # Whatever an environment prints must not end up in the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        if is_archive(source):
            if vary or settings or (seeds, workers, cluster) != (None, None, None):
                raise InputError(f"{source} holds results, which can be ranked and exported but not changed.")
            results = _ranked_by(open_results(Path(source), trust), rank_by)
            _write(results, save, csv, plot)
        else:
            ranked = [f"score={rank_by}"] if rank_by else []
            study = load_study(source, [*(settings or []), *ranked], vary or [], seeds, trust)
            _report_unreached(study, settings or [], vary or [])
            wanted = study if save or csv or plot else _scores_only(study)
            results = _run(wanted, workers, cluster, save, csv, plot)
    for report in results.failure_reports():
        _say(f"tdlab: {report}")
    if as_json:
        print_json(_as_json(results))
    else:
        _print_summary(results, [path for path in (save, csv, plot) if path])


def _check_options(
    workers: int | None, cluster: str | None, save: Path | None, csv: Path | None, plot: Path | None
) -> None:
    from experiments.files.access import check_format
    from experiments.files.archive import check_name
    from gui.preflight import drawing_obstacle

    if workers is not None and cluster is not None:
        raise InputError("a cluster brings its own workers, so give --workers or --cluster, not both.")
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"must be from 1 to {MOST_WORKERS}, not {workers}.", "--workers")
    if save:
        check_name(save)
    for path, formats in (csv, (".csv",)), (plot, (".png", ".svg", ".pdf")):
        if path:
            check_format(path, formats)
    if plot and (reason := drawing_obstacle()):
        raise InputError(reason)


def _ranked_by(results: Results, score: str | None) -> Results:
    if score is None:
        return results
    if score not in (held := results.held_scores):
        raise InputError(f"these results hold no {score}. {suggest(score, held)}", "--rank-by")
    return replace(results, study=replace(results.study, score=score))


def _scores_only(study: Study) -> Study:
    """The terminal shows no curve, and this is the only one that costs much and adds no score."""
    return replace(study, measures=tuple(name for name in study.measures if name != "greedy"))


def _report_unreached(study: Study, settings: list[str], vary: list[str]) -> None:
    from cli.settings import typed_keys
    from experiments.studies.notation import parse_sweep
    from experiments.studies.study import settings_of, sweeps

    narrowed = dict(sweeps(settings_of(study.draft).vary)).keys() - dict(map(parse_sweep, vary)).keys()
    for key in typed_keys(settings):
        if key not in narrowed and study.always_changes(key):
            _say(f"tdlab: every variant sets {key} itself, so --set does not reach it.")
        elif reason := study.why_unread(key):
            _say(f"tdlab: {key} has no effect: {reason}.")


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _follow(runner: StudyRunner, interrupted: Callable[[], bool]) -> None:
    delay = ""
    with progress_bar("Runs", runner.study.runs) as report:
        while not runner.wait(0.1):
            if interrupted():
                runner.cancel()
            if results := runner.results:
                report(results.finished + results.failed)
            if runner.delay != delay:
                delay = runner.delay
                _say(f"tdlab: {delay or 'a worker has joined, so the study goes on.'}")


def _run(
    study: Study,
    workers: int | None,
    cluster: str | None,
    save: Path | None,
    csv: Path | None,
    plot: Path | None,
) -> Results:
    """Whatever stops the study, its finished runs are written first."""
    from experiments.studies.runner import StudyRunner

    with deferred_interrupt() as interrupted:
        runner = StudyRunner(study, workers, cluster)
        try:
            with suppress(KeyboardInterrupt):  # a second Ctrl-C ends the wait for the workers, not the save
                _follow(runner, interrupted)
        finally:
            runner.cancel()  # busy threads would keep the process alive
        with deferred_interrupt() as interrupted_late:
            results = runner.results
            finished = results.finished if results else 0
            if results and finished:
                _write(results, save, csv, plot)
    stopped = interrupted() or interrupted_late()
    if stopped or (runner.error and finished):
        saved = f" Saved to {save}." if save and finished else ""
        _say(f"Stopped after {finished:,} of {study.runs:,} runs.{saved}")
    if stopped:
        raise typer.Exit(INTERRUPTED)
    if runner.error:
        if results and finished and not (save or csv):  # they would be nowhere else
            _print_summary(results, [])
        raise runner.error
    assert results is not None
    if not finished:
        raise InputError(printable(f"no run finished. {results.failure_reports()[0]}"))
    return results


def _write(results: Results, save: Path | None, csv: Path | None, plot: Path | None) -> None:
    from experiments.files.backups import back_up, backup_note
    from experiments.studies.results_file import save_results
    from gui.exports.study_csv import write_csv

    for path, write in (save, save_results), (csv, write_csv), (plot, _draw):
        if path:
            kept = back_up(path)
            write(results, path)
            if kept:
                _say(f"{path}: {backup_note(kept)}")


def _draw(results: Results, path: Path) -> None:
    from gui.exports.study_figure import save_study_figure

    save_study_figure(results, path)


def _as_json(results: Results) -> dict[str, Any]:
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
        "provisional": bool(ranking.provisional),
        "variants": variants,
    }


def _print_summary(results: Results, written: list[Path]) -> None:
    from experiments.studies.ranking import rank
    from experiments.studies.summary import LEGEND, notes, summary_headings, summary_row

    ranking, scores = rank(results), results.scores
    rows = [summary_row(results, ranking, scores, variant) for variant in range(len(results.outcomes))]
    print_table([summary_headings(scores), *rows], results.study.title)
    print()
    for line in ranking.verdict, *notes(results), f"{results.progress}. {LEGEND}":
        print(printable(line))
    for path in written:
        print(f"Wrote {path}.")
