"""`tdlab check`"""

import sys
from contextlib import closing, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.options import Json
from cli.output import print_json, print_table, printable, progress_bar
from engine.errors import InputError

if TYPE_CHECKING:
    from experiments.marking.batch import Rubric

Algorithm = Literal[
    "q-learning",
    "sarsa",
    "expected-sarsa",
    "monte-carlo",
    "double-q",
    "n-step-sarsa",
    "sarsa-lambda",
    "q-lambda",
    "dyna-q",
]


def check(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Agents, scripts, notebooks, folders or zips.")
    ],
    algorithm: Annotated[
        Algorithm | None, typer.Option("--as", help="What it should be. Default: any of these.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the verdicts for a grade book.")
    ] = None,
    python: Annotated[str | None, typer.Option(metavar="PATH", help="The Python that runs scripts.")] = None,
    seconds: Annotated[float, typer.Option(min=1, max=3600, help="The time limit for each file.")] = 20,
    as_json: Json = False,
) -> None:
    """Find the first wrong update of an agent or a script, or mark a class.

    Exits with 1 if there is a wrong update or an exception, and with 2 if nothing could be judged.
    """
    from experiments.marking.batch import Rubric
    from experiments.marking.submissions import is_class
    from experiments.scripts.pythons import locate_python

    rubric = Rubric(algorithm, python and locate_python(python), seconds)
    if csv or is_class(files):
        _mark(files, rubric, csv, as_json)
    else:
        _check_one(files[0], rubric, as_json)


def _check_one(file: Path, rubric: Rubric, as_json: bool) -> None:
    from engine.tasks.progress import ignore_progress
    from experiments.checking.check import check_agent
    from experiments.files.access import read_text
    from experiments.marking.script_check import check_script, is_script

    with redirect_stdout(sys.stderr):
        if is_script(file):
            result = check_script(file, *rubric, ignore_progress)
        else:
            result = check_agent(str(file), read_text(file), rubric.algorithm)
    if as_json:
        print_json(asdict(result))
    if result.passed is None:
        raise InputError(printable(result.report()))
    if not as_json:
        print(printable(result.report()))
    if not result.passed:
        raise typer.Exit(1)


def _mark(paths: list[Path], rubric: Rubric, csv: Path | None, as_json: bool) -> None:
    from engine.tasks.job import cores
    from experiments.files.access import check_format
    from experiments.marking.batch import VERDICTS, Marking, remark
    from experiments.marking.submissions import Submissions

    if csv:
        check_format(csv, [".csv"])
    with closing(Submissions(paths)) as submissions, progress_bar("Marking", len(submissions.files)) as show:
        marking = Marking(submissions.files, rubric, cores())
        try:
            while not marking.wait(0.2):
                show(len(marking.marked))
        finally:
            marking.cancel()
            marking.wait(2.0)
    marked = marking.marked
    if csv:
        from experiments.files.backups import back_up, backup_note
        from gui.exports.marks_csv import write_marks

        kept = back_up(csv)
        write_marks(marked, csv)
        print(printable(f"Wrote {csv}. {backup_note(kept)}".strip()), file=sys.stderr)
    if as_json:
        print_json({"files": [{"file": name, **asdict(result)} for name, result in marked]})
    else:
        rows = [(name, VERDICTS[r.passed], str(r.step or ""), remark(r)) for name, r in marked]
        print_table([("file", "verdict", "step", "hint"), *rows], marking.tally)
    verdicts = {result.passed for _, result in marked}
    raise typer.Exit(1 if False in verdicts else 0 if True in verdicts else 2)
