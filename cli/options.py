"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Override one setting, such as agent.gamma=0.9. Repeatable."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Trust = Annotated[bool, typer.Option("--trust", help="Let the file run the Python code that it names.")]
ExperimentName = Annotated[str, typer.Argument(metavar="EXPERIMENT", help="A preset's name or a .toml file.")]
ExperimentOrRun = Annotated[
    str, typer.Argument(metavar="EXPERIMENT|RUN", help="A preset's name, a .toml file or a .tdlab file.")
]
Table = Annotated[
    Path | None,
    typer.Option(
        "--table", metavar="FILE", help="A Q-table made elsewhere: .npy, .csv, .txt, .json or .pkl."
    ),
]
FirstFastest = Annotated[
    bool,
    typer.Option("--first-fastest", help="The table numbers its states with the first variable fastest."),
]
LastRowMissing = Annotated[bool, typer.Option("--last-row-missing", help="The table lacks its last row.")]
