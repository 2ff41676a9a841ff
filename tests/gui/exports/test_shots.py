import numpy as np
import pytest

from experiments.config.reading import check
from experiments.runs.run import Run
from gui.exports.shots import episode_shots

LEFT, DOWN, RIGHT = range(3)


@pytest.mark.parametrize(
    ("action", "remark"),
    [
        (RIGHT, "Reached the goal. Reward 1"),
        (DOWN, "Fell into a hole. Reward 0"),
        (LEFT, "Timed out. Reward 0"),
    ],
)
def test_the_last_shot_says_how_the_episode_ended(action, remark):
    env = {"id": "tdlab/Grid-v0", "map": ["SG", "HF"], "max_steps": 3}
    experiment = check({"env": env, "episodes": 1, "agent": {"alpha": 0}, "exploration": {"epsilon": 0}})
    run = Run(experiment, "python", table=np.tile(np.eye(4)[action], (4, 1)))
    run.advance()
    *_, last = episode_shots(run, 1, lambda: None)
    assert last.remark == remark
