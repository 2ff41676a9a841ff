"""`tdlab test`"""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli.options import ExperimentOrRun, FirstFastest, Json, LastRowMissing, Settings, Table, Trust
from cli.output import print_json, print_table
from cli.tables import TableChoice
from engine import limits
from engine.errors import InputError


def test(
    source: ExperimentOrRun,
    episodes: Annotated[int, typer.Option(min=1, max=limits.EPISODES, help="How many to play.")] = 100,
    settings: Settings = None,
    table: Table = None,
    first_fastest: FirstFastest = False,
    last_row_missing: LastRowMissing = False,
    as_json: Json = False,
    trust: Trust = False,
) -> None:
    """Play greedily without learning, and give a verdict. The exit status is 1 if the pass mark is missed."""
    from cli.settings import report_unread
    from experiments.analysis.evaluation import Evaluator
    from experiments.analysis.verdict import give_verdict
    from experiments.config.reading import apply_settings, check, read_draft
    from experiments.files.archive import is_archive
    from experiments.storage.run_file import open_run

    choice = TableChoice(table, first_fastest, last_row_missing)
    with redirect_stdout(sys.stderr):
        if is_archive(source):
            if settings:
                raise InputError("a saved run is tested with its own settings, so --set cannot be given.")
            run = open_run(Path(source), trust, wait_for_compile=False)
            run.require_scorable()
            run.seek(run.branch.steps)
            experiment, q = choice.read(run.experiment, as_json) if table else (run.experiment, run.learned)
            gamma, flipped = run.gamma, run.trainer.flipped
        else:
            written = read_draft(source, trust)
            draft = apply_settings(written, settings or [])
            experiment = check(draft)
            report_unread(written, settings or [], experiment)
            experiment, q = choice.read(experiment, as_json, draft)
            gamma, flipped = experiment.agent.gamma, frozenset()
        if q is None:
            raise InputError(f"{source} is not a saved run. Train with --save first, or give a --table.")
        verdict = give_verdict(Evaluator(experiment, flipped=flipped), q, gamma, episodes)
    if as_json:
        print_json(asdict(verdict))
    else:
        print_table([[line] for line in verdict.details], f"{verdict.word}. {verdict.reason}")
    if verdict.passed is False:
        raise typer.Exit(1)
