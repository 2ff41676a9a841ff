"""tdlab's entry point: no arguments or a file opens the window, and anything else is a command."""

import multiprocessing
import os


def _prepare_child_processes() -> None:
    multiprocessing.freeze_support()  # in a bundle, they start here too
    os.environ["PYTHONSAFEPATH"] = "1"  # or a random.py in the working folder would hide Python's own


def main() -> None:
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
