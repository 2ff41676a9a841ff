"""`tdlab [EXPERIMENT | RUN | STUDY]`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import Settings, Trust
from engine.errors import InputError, suggest
from envs.gym.ids import file_in


def window(
    context: typer.Context,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[EXPERIMENT|RUN|STUDY|SCRIPT]",
            help="A preset, a study, a script, or any file of tdlab's.",
        ),
    ] = None,
    settings: Settings = None,
    trust: Trust = False,
) -> None:
    """Open the window. The word `window` may be left out."""
    from gui.preflight import obstacle

    _check_source(source, settings or [], trust, context.obj)
    if reason := obstacle():
        raise InputError(reason)
    from gui.launch import launch

    launch(
        source, settings or [], trust or bool(file_in(str(source))) or str(source).lower().endswith(".ipynb")
    )


def _check_source(source: str | None, settings: list[str], trust: bool, commands: list[str]) -> None:
    """What was mistyped is said in the terminal. What is wrong inside a file is said in the window."""
    from experiments.config.model_files import MODEL_SUFFIXES
    from experiments.config.reading import DEFAULT_PRESET, load, shipped
    from experiments.scripts.kinds import kind_of

    names = [name for kind in ("presets", "studies", "lessons") for name in shipped(kind)]
    named = file_in(source or "")
    if source and source not in names and not Path(named[0] if named else source).exists():
        advice = "" if Path(source).suffix else f" {suggest(source, [*commands, *names])}"
        raise InputError(f"there is no command, preset or file {source}.{advice}")
    if settings:
        if (
            source
            and source not in shipped("presets")
            and not source.lower().endswith((".toml", *MODEL_SUFFIXES))
            and not (named and (named[1] or kind_of(Path(source)) == "environment"))
        ):
            raise InputError(f"--set goes with an experiment, and {source} is not one.")
        load(source or DEFAULT_PRESET, settings, trust)
