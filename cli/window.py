"""`tdlab [EXPERIMENT | RUN | STUDY]`"""

from typing import Annotated

import typer

from cli.options import Settings, Trust


def window(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[EXPERIMENT|RUN|STUDY]", help="A preset, a study, or any file of tdlab's."),
    ] = None,
    settings: Settings = None,
    trust: Trust = False,
) -> None:
    """Open the window. The word `window` may be left out."""
    raise NotImplementedError
