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


@pytest.fixture(scope="session")
def make_experiment():
    """An experiment from an environment's id and settings as `--set` takes them."""
    from experiments.config.reading import apply_settings, check

    return lambda env_id, *settings: check(apply_settings({"env": {"id": env_id}}, settings))


@pytest.fixture(scope="session")
def make_run(make_experiment):
    from experiments.runs.run import Run

    return lambda env_id, *settings, **how: Run(make_experiment(env_id, *settings), **how)


@pytest.fixture(scope="session")
def fingerprint():
    """All that can be seen of a run where it stands, bit for bit. Observations differ between engines."""

    def take(run, observations=True):
        trainer, step = run.trainer, run.trainer.last_step()
        trainer.checkpoint()  # real Gymnasium hands back its generator's state only for this
        parts = {"q": run.q, "visits": trainer.agent.visits, "dials": trainer.schedules.now}
        parts |= {"place": (run.steps, run.episodes, trainer.episode_step), "endings": trainer.cursor.endings}
        parts |= {"env draws": trainer.rngs.env.words, "agent draws": trainer.rngs.agent.words}
        parts |= {f"log {name}": column[: run.episodes] for name, column in run.branch.log._asdict().items()}
        hidden = () if observations else ("before", "after")
        parts |= {f"step {name}": v for name, v in (vars(step) if step else {}).items() if name not in hidden}
        return {name: part.tobytes() if hasattr(part, "tobytes") else part for name, part in parts.items()}

    return take


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture(scope="session")
def stored():
    """A small run with live changes, a branch and a bookmark, left in mid-episode."""
    return Path(__file__).parent / "stored" / "run-format-1.tdlab"


@pytest.fixture
def run(stored):
    from experiments.storage.run_file import open_run

    return open_run(stored, engine="python")
