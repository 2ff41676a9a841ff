from pathlib import Path

from gui.launch import open_when_ready

SAVED = Path(__file__).parents[2] / "stored/run-format-1.tdlab"


def test_a_file_that_the_desktop_hands_over_opens_in_the_running_window(user):
    open_when_ready(user.window, str(SAVED))
    user.until(lambda: user.window.windowTitle().startswith(SAVED.name))
    assert user.watch.runs.current.path == SAVED
