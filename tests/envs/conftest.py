import pytest

from experiments.reading import description_of


@pytest.fixture
def describe(make_experiment):
    return lambda *settings: description_of(make_experiment(*settings).env)
