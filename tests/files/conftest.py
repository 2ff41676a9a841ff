from pathlib import Path

import pytest

from experiments.storage.run_file import open_run

TESTS = Path(__file__).parent.parent


@pytest.fixture
def inputs():
    return TESTS / "inputs"


@pytest.fixture(scope="session")
def stored():
    """A small run with live changes, a branch and a bookmark, left in mid-episode."""
    return TESTS / "stored" / "run-format-1.tdlab"


@pytest.fixture
def run(stored):
    return open_run(stored, engine="python")
