"""`tdlab check`"""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from cli.options import Json
from cli.output import print_json, printable
from engine.errors import InputError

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
    file: Annotated[Path, typer.Argument(metavar="FILE.py", help="A student's agent.")],
    algorithm: Annotated[Algorithm, typer.Option("--as", help="What it should be.")] = "q-learning",
    as_json: Json = False,
) -> None:
    """Find the first wrong update of a student's agent. Exits with 1 if there is one, 2 if unsure."""
    from experiments.checking.check import check_agent
    from experiments.files.access import read_text

    with redirect_stdout(sys.stderr):
        result = check_agent(str(file), read_text(file), algorithm)
    if as_json:
        print_json(asdict(result))
    if result.passed is None:
        raise InputError(printable(result.report(algorithm)))
    if not as_json:
        print(printable(result.report(algorithm)))
    if not result.passed:
        raise typer.Exit(1)
