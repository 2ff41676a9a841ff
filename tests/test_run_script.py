"""`./run` in a copy of the checkout's scripts, with stand-ins for uv, apt and Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has run.bat")
ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my tdlab"
    for name in "run", "run.command", "bundle/find-uv", "uv.lock", "pyproject.toml":
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    programs = {
        ".venv/bin/python": 'if [ "$1" = -I ]; then echo "$LACKING"; else shift; printf "[%s]" "$@"; fi',
        "bin/uv": 'echo "uv $1" >&2',
        "bin/apt-get": 'echo "apt-get $*"',
        "bin/id": 'echo "$USER_ID"',
    }
    for name, text in programs.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    return folder


def start(script, *arguments, **variables):
    env = {"PATH": f"{script.parent / 'bin'}:{os.defpath}", "USER_ID": "1000"} | variables
    command = [script, *arguments]
    return subprocess.run(command, env=env, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True)


@pytest.mark.parametrize("script", ["run", "run.command"])
def test_arguments_reach_tdlab_unchanged_and_set_up_stays_out_of_its_output(checkout, script):
    assert start(checkout / script, "train", "my lake.toml", "*").stdout == "[train][my lake.toml][*]"


def test_libraries_are_synced_only_when_the_lock_file_has_changed(checkout):
    assert "uv sync" in start(checkout / "run").stderr
    assert "uv sync" not in start(checkout / "run").stderr
    (checkout / "uv.lock").write_text("another")
    assert "uv sync" in start(checkout / "run").stderr


def test_root_gets_the_missing_libraries_installed(checkout):
    done = start(checkout / "run", LACKING="libegl1", DISPLAY=":24", USER_ID="0")
    assert done.returncode == 0 and "apt-get install -y -qq --no-install-recommends libegl1" in done.stderr


@pytest.mark.parametrize("arguments", [[], ["test-suite"], ["export", "a.tdlab", "--plot=a.png"]])
def test_a_user_who_cannot_be_asked_is_given_the_command(checkout, arguments):
    done = start(checkout / "run", *arguments, LACKING="libegl1", DISPLAY=":24")
    assert (done.returncode, done.stdout) == (2, "") and "apt-get install libegl1" in done.stderr


@pytest.mark.parametrize("arguments", [["train", "cliff"], ["export", "a.tdlab", "--table", "q.csv"], ["-h"]])
def test_a_command_that_needs_no_qt_asks_for_no_libraries(checkout, arguments):
    assert start(checkout / "run", *arguments, LACKING="libegl1", DISPLAY=":24").returncode == 0
