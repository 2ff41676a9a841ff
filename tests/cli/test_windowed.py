import sys

import pytest

from cli import app, windowed


@pytest.fixture
def double_click(monkeypatch):
    """Starts as Windows does without a console, and returns the exit status and the dialogs shown."""

    def start(*arguments):
        alerts = []
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stopped:
            patch.setattr(windowed, "alert", alerts.append)
            patch.setattr(sys, "argv", ["tdlab-window", *arguments])
            for stream in "stdout", "stderr":
                patch.setattr(sys, stream, None)
            windowed.run()
        return stopped.value.code, alerts

    return start


def test_a_command_needs_no_console_and_shows_no_dialog(double_click):
    assert double_click("train", "cliff", "--engine", "python", "--set", "episodes=2") == (0, [])


@pytest.mark.parametrize("argument", ["missing.tdlab", "--colour"])
def test_bad_input_is_said_in_a_dialog(double_click, argument):
    status, [message] = double_click(argument)
    assert status == 2 and argument in message


def test_an_unexpected_error_is_shown_with_its_cause(double_click, monkeypatch):
    monkeypatch.setattr(app, "run", lambda: __import__("a_library_that_is_gone"))
    status, [message] = double_click()
    assert status == 1 and "could not start" in message and "a_library_that_is_gone" in message
