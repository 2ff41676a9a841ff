import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("flags", [[], ["-E"]], ids=["as uv starts it", "as pipx starts it"])
def test_modules_in_the_working_folder_do_not_reach_child_processes(tmp_path, monkeypatch, flags):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    for name in "main", "envs", "random", "signal":
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    agent = ROOT / "tests/inputs/agents/right_in_another_form.py"
    study = ["compare", "cliff", "--vary", "agent.alpha=0.1,0.5", "--seeds", "2", "--workers", "1"]
    settings = ["--set", f"agent.file='{agent}'", "--set", "episodes=2"]
    command = [sys.executable, *flags, ROOT / "main.py", *study, *settings]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
