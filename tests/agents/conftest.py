import numpy as np
import pytest


@pytest.fixture(params=["auto", "python"])
def corridor(request, make_run):
    """Four cells in a row, compiled and not. A step costs 1, the goal pays 10, and α and γ are ½."""

    def make(*settings, table=None):
        # Columns are left, down, right, up. The goal's row must never be used.
        values = [[1, 2, 4, 3], [2, 0, 8, 6], [0, 4, 6, 2], [100] * 4] if table is None else table
        world = 'env.map=["SFFG"]', "env.options={step_reward=-1, goal_reward=10}"
        schedules = "agent.alpha=0.5", "agent.gamma=0.5", "exploration.epsilon=0", "episodes=1000"
        run = make_run(
            "tdlab/Grid-v0",
            *world,
            *schedules,
            *settings,
            engine=request.param,
            table=np.array(values, float),
        )
        run.trainer.rule.q.updated[:] = 0  # these are first values, and not a trained table
        return run

    return make
