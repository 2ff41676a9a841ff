"""tdlab's entry point: no arguments or a file opens the window, and anything else is a command."""

import multiprocessing


def main() -> None:
    multiprocessing.freeze_support()  # in a bundle, child processes start here too
    from cli.app import run

    run()


if __name__ == "__main__":
    main()
