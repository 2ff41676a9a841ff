"""Joins the commands, and turns bad input into one message and exit status 2.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

import sys
from collections.abc import Callable

import typer

from cli import check, compare, export, install, shortcut, solve, test, train, window
from cli import compile as compile_command
from cli import list as list_command
from cli.output import INTERRUPTED
from engine.errors import InputError
from engine.tasks.exiting import exit_at_once

COMMANDS: dict[str, Callable[..., None]] = {
    "list": list_command.list_all,
    "train": train.train,
    "test": test.test,
    "solve": solve.solve,
    "compare": compare.compare,
    "export": export.export,
    "check": check.check,
    "install": install.install,
    "compile": compile_command.compile_all,
    "shortcut": shortcut.shortcut,
}

app = typer.Typer(
    help="See reinforcement learning happen. With no command, or just a preset or file, the window opens.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("window")(window.window)
for name, command in COMMANDS.items():
    app.command(name)(command)


def run(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] not in (*COMMANDS, "window", "-h", "--help"):
        arguments = ["window", *arguments]
    for stream in sys.stdout, sys.stderr:
        if hasattr(stream, "reconfigure"):  # a redirected stream on Windows cannot encode ε
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(arguments, prog_name="tdlab", obj=list(COMMANDS))
    except InputError as error:
        print(f"tdlab: {error}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == INTERRUPTED and "engine.jit.numba_glue" in sys.modules:
            _leave_the_compiler()
        raise


def _leave_the_compiler() -> None:
    """It cannot be stopped, and may crash an interpreter that shuts down around it."""
    from engine.jit.compiler import is_compiling

    if is_compiling():
        exit_at_once(INTERRUPTED)
