"""`tdlab train SCRIPT`"""

import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from cli.output import INTERRUPTED, deferred_interrupt, print_json, print_table, printable
from engine.errors import InputError

if TYPE_CHECKING:
    from experiments.scripts.run import ScriptRun

WORTH_COMPILING = 300_000  # steps


def is_script(source: str) -> bool:
    from experiments.scripts.kinds import kind_of

    return Path(source).is_file() and kind_of(Path(source)) == "script"


def is_recording(source: str) -> bool:
    from experiments.files.archive import is_archive, read_archive
    from experiments.storage.recording_file import SCRIPT

    if not is_archive(source):
        return False
    with read_archive(Path(source)) as archive:
        return SCRIPT in archive.manifest


def _reopen(path: Path) -> ScriptRun:
    from experiments.scripts.run import ScriptRun
    from experiments.storage.run_file import open_run

    run = open_run(path)
    assert isinstance(run, ScriptRun)
    run.catch_up()
    return run


def train_script(
    path: Path,
    arguments: list[str],
    steps: int | None,
    python: str | None,
    save: Callable[[ScriptRun], object] | None,
    as_json: bool,
) -> None:
    """It works in the current folder, as `python SCRIPT` would. A saved recording is only summed up."""
    from experiments.scripts.pythons import locate_python
    from experiments.scripts.run import ScriptRun, why_nothing_ran
    from experiments.scripts.session import MOST_STEPS, Launch, ScriptSession

    if is_recording(str(path)):
        if arguments or steps or python or save:
            raise InputError(
                f"{path} is a recording, which cannot go on. Give the script itself to run it again."
            )
        report(_reopen(path), as_json)
        return
    output = sys.stderr if as_json else sys.stdout
    launch = Launch(path, arguments, locate_python(python) if python else None, Path.cwd())
    session = ScriptSession(launch, lambda text: print(text, end="", file=output, flush=True))
    recording, limit = session.recording, steps or MOST_STEPS
    with deferred_interrupt() as interrupted:
        try:
            while session.is_running and len(recording) < limit and not interrupted():
                session.advance(limit - len(recording))
            stopped = interrupted()
        except KeyboardInterrupt:
            stopped = True
        finally:
            session.stop()
    if not len(recording):
        raise typer.Exit(INTERRUPTED) if stopped else why_nothing_ran(recording)
    run = ScriptRun(recording, engine="auto" if len(recording) > WORTH_COMPILING else "python")
    run.catch_up()
    run.seconds = session.seconds
    if save:
        save(run)
    kept = f"Its {len(recording):,} steps are saved." if save else f"It had taken {len(recording):,} steps."
    if stopped:
        print(f"Stopped. {kept}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED)
    if recording.error:
        raise InputError(f"{recording.error}\n{kept}")
    report(run, as_json)


def report(run: ScriptRun, as_json: bool) -> None:
    from experiments.analysis.evaluation import Evaluator
    from experiments.analysis.summary import summarise, summary_rows
    from experiments.scripts.status import notes_on
    from experiments.wording import number

    run.diagnose()
    recording, diagnosis, summary = run.recording, run.diagnosis, summarise(run, Evaluator(run.experiment))
    table = None if run.layout.table is None else recording.tables[run.layout.table].name
    if as_json:
        found: dict[str, Any] = {name: getattr(diagnosis, name) for name in ("rule", "alpha", "gamma")}
        findings = [{**asdict(each), "file": Path(each.file).name} for each in diagnosis.findings]
        found |= {"table": table, "findings": findings, "notes": notes_on(recording)}
        print_json(asdict(summary) | found)
        return
    rows = summary_rows(run, summary, f" in {number(summary.seconds, 2)} s" * bool(summary.seconds))
    name = recording.envs[run.stretch.env].name
    print_table([("Environment", name), *rows, ("Table", table or "none found")], recording.path.name)
    for text in diagnosis.summary, *(finding.text for finding in summary.diagnosis), *notes_on(recording):
        print(f"\n{printable(text)}")
