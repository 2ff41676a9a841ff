import sys
from pathlib import Path

import pytest

from gui import preflight

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems have all that Qt needs")
SAVED = Path(__file__).parents[1] / "stored/run-format-1.tdlab"


@pytest.fixture(autouse=True)
def debian_without_a_display(monkeypatch, tmp_path):
    for name in "QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY", "TDLAB_COMMAND":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def test_without_a_display_it_points_to_training_in_the_terminal(tdlab, monkeypatch):
    monkeypatch.setenv("TDLAB_COMMAND", "./run")
    status, _, err = tdlab()
    assert status == 2 and "no display" in err and "./run train" in err


def test_a_library_for_x11_is_asked_for_only_on_x11(monkeypatch):
    monkeypatch.setattr(preflight, "X11", {"libabsent.so.1": "libabsent1"})
    monkeypatch.setenv("DISPLAY", ":24")
    assert "libabsent.so.1" in preflight.obstacle() and "apt-get install libabsent1" in preflight.obstacle()
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert preflight.obstacle() is None


def test_fedora_is_given_its_own_command(tmp_path):
    (tmp_path / "dnf").touch(0o755)
    assert "dnf install 'libabsent.so.1()(64bit)'" in preflight.lacking({"libabsent.so.1": "libabsent1"})


@pytest.mark.parametrize(
    "arguments",
    [
        ["export", SAVED, "--table", "q.csv", "--plot", "plot.png"],
        ["export", SAVED, "--report", "report.html"],
        ["compare", "sarsa-vs-q", "--plot", "plot.png"],
    ],
)
def test_a_command_that_draws_names_a_missing_library_before_any_work(tdlab, monkeypatch, arguments):
    monkeypatch.setitem(preflight.CORE, "libabsent.so.1", "libabsent1")
    status, _, err = tdlab(*arguments)
    assert status == 2 and "apt-get install libabsent1" in err
    assert not list(Path().glob("*.*"))
