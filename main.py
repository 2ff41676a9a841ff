"""tdlab's entry point: no arguments or a file opens the window, and anything else is a command."""

import atexit
import gc
import multiprocessing
import os
import sys
from pathlib import Path

# Installed, the packages beside this file are in no one else's way, and so on no path.
if (_FOLDER := str(Path(__file__).parent)) not in sys.path and Path(_FOLDER, "engine").is_dir():
    sys.path.insert(0, _FOLDER)


def _prepare_child_processes() -> None:
    multiprocessing.freeze_support()  # in a bundle, they start here too
    os.environ["PYTHONSAFEPATH"] = "1"  # or a random.py in the working folder would hide Python's own
    if sys.flags.ignore_environment and not getattr(sys, "frozen", False):
        # pipx starts Python with -E, which children inherit, so they must be told by a flag instead.
        from multiprocessing import util

        flags = [*util._args_from_interpreter_flags(), "-P"]  # type: ignore[attr-defined]
        util._args_from_interpreter_flags = lambda: flags  # type: ignore[attr-defined]


def main() -> None:
    atexit.register(gc.freeze)  # or Python spends a quarter of a short command on its last collections
    _prepare_child_processes()
    from cli.app import run

    run()


def windowed() -> None:
    """For a start by double-click, where there is no terminal to read."""
    _prepare_child_processes()
    from cli.windowed import run

    run()


if __name__ == "__main__":
    main()
