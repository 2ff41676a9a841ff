import subprocess
import sys
from pathlib import Path

import pytest

MAIN = Path(__file__).parents[2] / "main.py"


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"]])
def test_help_imports_neither_qt_pygame_nor_numba(arguments):
    command = [sys.executable, "-X", "importtime", MAIN, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "Usage: tdlab" in done.stdout and "typer" in imported
    assert not imported & {"PyQt6", "pygame", "numba"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["train", "frozen-lak"], "Did you mean frozen-lake?"),
        (["train", "missing.toml"], "missing.toml"),
        (["train", "missing.tdlab"], "missing.tdlab"),
        (["train", "broken.toml"], "line 1"),
        (["train", "empty.toml"], "env.id"),
        (["train", "folder.toml"], "folder.toml"),
        (["train", "text.tdlab"], "text.tdlab"),
        (["train", "cliff", "--set", "agent.gama=1"], "Did you mean gamma?"),
        (["train", "cliff", "--set", "episodes"], "KEY=VALUE"),
        (["train", "cliff", "--set", "env.id=Taxi-v3"], "Taxi-v4"),
        (["train", "cliff", "--set", "env.id=Pendulum-v9"], "Pendulum"),
        (["train", "cliff", "--set", 'env.map=["SG"]'], "takes no map"),
        (["train", "frozen-lake", "--set", "env.map=missing.txt"], "missing.txt"),
        (["train", "frozen-lake", "--set", 'env.map=["SFF"]'], "no goal"),
        (["train", "cliff", "--save", "no/such/folder.tdlab"], str(Path("no/such"))),
        (["train", "cliff", "--agent", "missing.py"], "missing.py"),
        (["solve", "cliff", "--json", "--set", "agent.gamma=2"], "agent.gamma"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(tdlab, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    for name, text in {"broken.toml": "seed = = 1", "empty.toml": "", "text.tdlab": "hello"}.items():
        Path(name).write_text(text)
    Path("folder.toml").mkdir()
    status, out, err = tdlab(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert words in err


@pytest.mark.parametrize("option", [["--engine", "fast"], ["--delay", "-1"], ["--colour"]])
def test_a_bad_option_gives_status_2(tdlab, option):
    status, _, err = tdlab("train", "cliff", *option)
    assert status == 2 and option[0] in err
