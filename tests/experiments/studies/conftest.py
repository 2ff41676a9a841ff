import pytest

from experiments.studies.runner import run_study
from experiments.studies.study import make_study

LAKE = {"env": {"id": "FrozenLake-v1"}, "episodes": 40}
Q_LEARNING = """
def learn(q, step):
    future = 0.0 if step.terminated else q[step.next_state].max()
    target = step.reward + step.gamma * future
    q[step.state, step.action] += step.alpha * (target - q[step.state, step.action])
"""


@pytest.fixture
def study():
    """A small study of the lake, with these keys laid over it."""
    return lambda **keys: make_study(LAKE | keys)


@pytest.fixture
def results_of(study):
    return lambda **keys: run_study(study(**keys))


@pytest.fixture
def agent_file(tmp_path):
    """A student's Q-learning, with some lines added to the end of `learn`."""

    def write(*lines):
        path = tmp_path / "mine.py"
        path.write_text(Q_LEARNING + "".join(f"    {line}\n" for line in lines))
        return str(path)

    return write


@pytest.fixture
def bits():
    """Everything that a study found, bit for bit."""

    def take(results):
        return [
            (
                outcome.seeds.tolist(),
                outcome.scores.tobytes(),
                {name: [part.tobytes() for part in moments] for name, moments in outcome.moments.items()},
                outcome.failures,
            )
            for outcome in results.outcomes
        ]

    return take
