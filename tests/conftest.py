import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
# Compiled code is kept between test runs, but apart from the user's own.
os.environ.setdefault("TDLAB_CACHE", str(Path(__file__).parent.parent / ".pytest_cache" / "tdlab"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("TDLAB_HOME", str(tmp_path / "home"))


@pytest.fixture
def tdlab(capsys):
    """Runs a command in this process, and returns its exit status, standard output and standard error."""
    from cli.app import run

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return call
