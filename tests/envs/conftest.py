import pytest

from experiments.config.env_specs import spec_of


@pytest.fixture
def describe(make_experiment):
    return lambda *settings: spec_of(make_experiment(*settings).env)
