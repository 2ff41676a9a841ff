"""Starts the application, and ends it."""

import gc
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from functools import partial
from types import TracebackType

from PyQt6.QtCore import QEvent, QTimer, pyqtSignal
from PyQt6.QtGui import QFileOpenEvent, QIcon
from PyQt6.QtWidgets import QApplication

import assets
from engine.jit.compiler import compile_apart
from engine.tasks.exiting import exit_at_once
from experiments.config.reading import DEFAULT_PRESET, apply_settings, read_draft
from experiments.files.archive import SUFFIX
from experiments.precompiling.background import Precompiler
from gui.persistence.preferences import Preferences
from gui.window.appearance import apply_remembered
from gui.window.main_window import MainWindow
from playback.worker import SWITCH_INTERVAL


class Application(QApplication):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    file_opened = pyqtSignal(str)

    def event(self, event: QEvent | None) -> bool:
        # Only our own kind, since macOS also announces the script that Python was started with.
        if isinstance(event, QFileOpenEvent) and event.file().lower().endswith(SUFFIX):
            self.file_opened.emit(event.file())
            return True
        return super().event(event)


def make_window(source: str | None = None, settings: Sequence[str] = (), trust: bool = False) -> MainWindow:
    """It always has a run to show, even if `source` cannot be opened."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    apply_remembered(Preferences())
    window = MainWindow()
    window.show()
    window.tabs.watch.start(apply_settings(read_draft(DEFAULT_PRESET), () if source else settings))
    window.documents.offer_recovery()
    if source:
        window.tabs.watch.runs.when_ready(lambda: window.documents.open(source, trust, settings))
    return window


def open_when_ready(window: MainWindow, name: str) -> None:
    runs, open_it = window.tabs.watch.runs, partial(window.documents.open, name)
    if runs.current:
        open_it()
    else:
        runs.when_ready(open_it)


def compile_ahead(window: MainWindow) -> Precompiler:
    """Close it before exiting."""
    precompiler = Precompiler()
    window.tabs.watch.runs.switched.connect(
        lambda run: precompiler.follow(run.opened.experiment, run.opened.spec)
    )
    return precompiler


def settle_in() -> None:
    """A full garbage collection over all that was imported would be a visible stutter."""
    gc.freeze()


def _report_faults(window: MainWindow) -> None:
    """Without a hook, an exception in a slot aborts the process."""

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        print(details, file=sys.stderr)
        window.tabs.watch.runs.crashed.emit(details)  # a signal, since this may be any thread

    sys.excepthook = report
    threading.excepthook = lambda fault: report(
        fault.exc_type, fault.exc_value or fault.exc_type(), fault.exc_traceback
    )


def launch(source: str | None, settings: Sequence[str], trust: bool) -> None:
    application = Application(["tdlab"])
    application.setApplicationName("tdlab")
    application.setDesktopFileName("tdlab")
    application.setWindowIcon(QIcon(str(assets.FOLDER / "icon.png")))
    compile_process = compile_apart()
    window = make_window(source, settings, trust)
    precompiler = compile_ahead(window)
    application.file_opened.connect(partial(open_when_ready, window))
    _report_faults(window)
    settle_in()
    for number, status in (signal.SIGINT, 130), (signal.SIGTERM, 0):
        signal.signal(
            number,
            lambda *_, status=status: QTimer.singleShot(
                0, lambda: (window.close(), application.exit(status))
            ),
        )
    status = application.exec()
    precompiler.close()
    compile_process.close()
    # Loading compiled code cannot be stopped, and may crash an interpreter that shuts down around it.
    exit_at_once(status)
