"""`tdlab train`"""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli import script
from cli.options import FirstFastest, Json, LastRowMissing, Settings, Table, Trust
from cli.output import INTERRUPTED, deferred_interrupt, print_json, print_table, printable, progress_bar
from cli.tables import TableChoice
from engine.errors import InputError

if TYPE_CHECKING:
    from experiments.analysis.evaluation import Evaluator
    from experiments.analysis.summary import Summary
    from experiments.runs.run import Run


def train(
    source: Annotated[
        str,
        typer.Argument(
            metavar="EXPERIMENT|RUN|SCRIPT",
            help="A preset's name, a .toml or .tdlab file, or a .py or .ipynb that trains an agent.",
        ),
    ],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS]", help="A script's own arguments.")
    ] = None,
    settings: Settings = None,
    save: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Save the run to this .tdlab file.")
    ] = None,
    engine: Annotated[
        Literal["auto", "python", "gymnasium"],
        typer.Option(help="Compiled, interpreted, or on real Gymnasium."),
    ] = "auto",
    agent: Annotated[Path | None, typer.Option(metavar="FILE.py", help="Train a student's agent.")] = None,
    show: Annotated[Literal["text"] | None, typer.Option(help="Draw each step in the terminal.")] = None,
    delay: Annotated[
        float, typer.Option(min=0, max=60, metavar="S", help="Seconds a step with --show.")
    ] = 0.2,
    table: Table = None,
    first_fastest: FirstFastest = False,
    last_row_missing: LastRowMissing = False,
    steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop a script after N steps.")
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Run a script in this Python, or its environment's folder."),
    ] = None,
    as_json: Json = False,
    trust: Trust = False,
) -> None:
    """Train an agent, or go on with a saved run, and print a summary."""
    from cli.settings import report_unread, typed_keys
    from engine.jit.compiler import compiling_alongside
    from experiments.analysis.evaluation import Evaluator
    from experiments.analysis.summary import summarise
    from experiments.config.reading import apply_settings, check, code_named_in, override, read_draft
    from experiments.files.archive import check_name, is_archive
    from experiments.precompiling.runs import compile_scores
    from experiments.runs.run import Run

    start = TableChoice(table, first_fastest, last_row_missing)
    if save:
        check_name(save)
    if script.is_script(source) or script.is_recording(source):
        others = {
            "--set": settings,
            "--agent": agent,
            "--table": table,
            "--show": show,
            "--engine": engine != "auto",
        }
        for option in filter(others.get, others):
            raise InputError(f"a script has its own settings and agent, so {option} cannot be given.")
        saving = (lambda run: _save(run, save)) if save else None
        script.train_script(Path(source), arguments or [], steps, python, saving, as_json)
        return
    if arguments:
        raise InputError(f"only a script takes arguments of its own, such as {arguments[0]}.")
    if steps or python:
        advice = " Use --set steps=N." * bool(steps)
        raise InputError(
            f"--{'steps' if steps else 'python'} goes with a script, and {source} is not one.{advice}"
        )
    # Whatever a student's agent or an environment prints must not end up in the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout), ExitStack() as stack:
        if is_archive(source):
            if agent:
                raise InputError("a saved run keeps its own agent, so --agent cannot be given.")
            if table:
                raise InputError("a saved run keeps its own table, so --table cannot be given.")
            run, length = _reopen(Path(source), settings or [], trust, engine)
        else:
            written = read_draft(source, trust)
            draft = apply_settings(written, settings or [])
            draft = override(draft, "agent.file", str(agent.absolute())) if agent else draft
            experiment, values = start.read(check(draft), as_json, draft)
            report_unread(written, settings or [], experiment)
            if table and "agent.initial_value" in typed_keys(settings or []):
                print("tdlab: agent.initial_value has no effect: --table gives the values.", file=sys.stderr)
            if engine == "auto" and not code_named_in(draft):
                stack.enter_context(compiling_alongside(compile_scores, experiment))
            run = Run(experiment, engine, table=values)
            length = run.experiment.length
        for note in () if run.spec.lacking and not run.finished else run.spec.notes:  # or a step says so
            print(printable(f"tdlab: {note}"), file=sys.stderr)
        evaluator, saved, pressed_in_save = Evaluator(run.experiment), False, False
        try:
            with deferred_interrupt() as interrupted:
                try:
                    if show:
                        _show(run, length, delay, interrupted)
                    else:
                        _race(run, length, interrupted)
                    if save:
                        _score(run, evaluator, interrupted)
                finally:
                    if save and run.steps:  # also when the agent or the environment has failed
                        pressed_in_save, saved = _save(run, save), True
            if interrupted() or pressed_in_save:
                raise KeyboardInterrupt
            summary = summarise(run, evaluator)
        except KeyboardInterrupt:
            where = f" Saved to {save}." if saved else ""
            print(f"Stopped after {run.done:,} {run.experiment.unit}.{where}", file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None
    if as_json:
        print_json(asdict(summary))
    else:
        _print_summary(run, summary, save)


def _reopen(
    path: Path, settings: list[str], trust: bool, engine: Literal["auto", "python", "gymnasium"]
) -> tuple[Run, int]:
    """The run at its end with the settings applied, and the number of episodes or steps to reach."""
    from experiments.config.reading import parse_setting
    from experiments.storage.run_file import open_run

    run = open_run(path, trust, engine)
    run.seek(run.branch.steps)
    unit, length = run.experiment.unit, run.experiment.length
    live = {parameter.key: parameter.name for parameter in run.parameters if parameter.name}
    if "exploration.temperature" in live:
        live["exploration.epsilon"] = "temperature"
    for key, value in map(parse_setting, settings):
        if key not in (unit, *live):
            raise InputError(f"a saved run takes only {unit}, {', '.join(live)}.", key)
        if type(value) not in ((int,) if key == unit else (int, float)):
            raise InputError(f"must be a {'whole ' * (key == unit)}number here, not {value!r}.", key)
        if key != unit:
            run.change(live[key], value)
        elif value < run.done:
            raise InputError(f"this run has already trained for {run.done:,}, more than {value:,}.", key)
        else:
            length = value
    if note := run.extend(max(length, run.experiment.length)):
        print(note, file=sys.stderr)
    return run, length


def _score(run: Run, evaluator: Evaluator, interrupted: Callable[[], bool]) -> None:
    """Ctrl-C cuts this short. Whoever opens the run works out the scores that it lacks."""

    def progress(_: float | None = None) -> None:
        if interrupted():
            raise KeyboardInterrupt

    progress()
    evaluator.score_samples(run.branch, progress)


def _save(run: Run, path: Path) -> bool:
    """Ctrl-C waits until the file is whole, however often it is pressed. Returns whether it was."""
    pressed = []
    before = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        from experiments.files.backups import back_up, backup_note
        from experiments.storage.run_file import save_run

        kept = back_up(path)
        save_run(run, path)
        if kept:
            print(f"Saved {path}. {backup_note(kept)}", file=sys.stderr)
    finally:
        signal.signal(signal.SIGINT, before)
    return bool(pressed)


def _race(run: Run, length: int, interrupted: Callable[[], bool]) -> None:
    with progress_bar("Training", length) as report:
        while run.done < length and not run.finished and not interrupted():
            run.advance_to(length, seconds=0.05)
            report(run.done)


def _show(run: Run, length: int, delay: float, interrupted: Callable[[], bool]) -> None:
    from experiments.runs.explanation import plain_text
    from experiments.runs.snapshot import recorder_for

    recorder, clear = recorder_for(run), "\x1b[H\x1b[J" if sys.stdout.isatty() else "\n"
    while run.done < length and not run.finished and not interrupted():
        episode = run.episodes + 1
        run.advance(steps=1)
        snapshot = recorder.take()
        assert snapshot.step and snapshot.explanation
        told = snapshot.explanation
        lines = [plain_text(line) for line in (told.choose, told.move, told.rule, told.numbers)]
        picture = run.spec.as_text(snapshot.state, snapshot.observation)
        picture += f"  box {snapshot.state}" * (run.spec.binned and snapshot.tabular)
        heading = f"{clear}Episode {episode:,}, step {snapshot.step.episode_step:,}"
        print(heading, picture, *filter(None, [*lines, told.remark]), sep="\n", flush=True)
        time.sleep(delay * (3 if snapshot.step.ending else 1))


def _print_summary(run: Run, summary: Summary, saved: Path | None) -> None:
    from experiments.analysis.summary import summary_rows
    from experiments.wording import number

    rows = summary_rows(run, summary, f" in {number(summary.seconds, 2)} s ({summary.engine})")
    print_table(
        [*rows, *([("Saved to", str(saved))] if saved else [])], run.experiment.title or run.experiment.env.id
    )
    for finding in summary.diagnosis:
        print(f"\n{finding.text}")
