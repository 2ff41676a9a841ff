import subprocess
import sys
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QLabel, QWidget

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"
SCREENS = (
    "preset/(start|cliff|gridworld)$|plan/cliff|own/scripts/with|"
    "study/(welcome|sarsa)|lesson/(list|08)|dialog/(map|help)"
)


def test_no_label_is_clipped_on_a_projector(tmp_path):
    options = "--looks", "light-1024x768|light-1920x1080-presenter", "--seeds", "3", "--to", tmp_path
    command = [sys.executable, BENCHMARKS / "contact_sheets.py", SCREENS, *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr[-3000:]
    assert "19 screens in 3 looks: 0 clipped" in result.stdout and len(list(tmp_path.glob("*.png"))) == 15


def test_the_check_finds_words_that_are_cut_or_stick_out(qtbot, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    from clipping import grab_and_check

    qtbot.addWidget(window := QWidget())
    window.resize(300, 200)
    QLabel("It fits", window).setGeometry(0, 0, 200, 30)
    QLabel("Too long for its label", window).setGeometry(0, 30, 40, 30)
    QLabel("Past the edge", window).setGeometry(250, 60, 200, 30)
    QCheckBox("Paint walls", window).setGeometry(0, 90, 50, 30)
    window.show()
    assert grab_and_check(window)[1] == ["Too long for its label", "Past the edge", "Paint walls"]
