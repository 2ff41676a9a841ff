import numpy as np
import pytest

from experiments.runs.checkpoint import bytes_held
from experiments.storage.run_file import open_run, save_run


@pytest.fixture
def dqn(make_run, monkeypatch):
    """Its buffer has blocks of 4 slots, and a last one of 2. It only stores steps, which is quick."""
    monkeypatch.setattr("experiments.runs.buffer_blocks.LEAST_SLOTS", 4)
    settings = "agent.algorithm=dqn", "agent.layers=[2]", "agent.buffer_size=30", "steps=400"
    return lambda *more: make_run("CartPole-v1", *settings, *more, engine="python")


def buffer_of(run):
    return [array.tobytes() for array in run.trainer.rule.batch.buffer[:4]]


def test_any_checkpoint_brings_its_buffer_back_from_any_other(dqn):
    run, rng = dqn(), np.random.default_rng(0)
    kept = [(run.trainer.checkpoint(), buffer_of(run))]
    for _ in range(60):
        checkpoint, held = kept[rng.integers(len(kept))]
        run.trainer.restore(checkpoint)
        assert buffer_of(run) == held
        for _ in range(2):  # the second lot of steps is in no checkpoint
            kept.append((run.trainer.checkpoint(), buffer_of(run)))
            run.trainer.agent.force(int(rng.integers(2)))
            until = run.steps + rng.choice([0, 1, 3, 4, 9, 29, 30, 35])
            run.trainer.loop(run.branch.log, run.branch.history, until, 400)


def test_a_reopened_run_rewinds_to_the_same_buffer(dqn, tmp_path):
    run, held = dqn(), {}
    for steps in 20, 45, 50, 100:
        run.advance_to(steps)
        held[steps] = buffer_of(run)
        run.branch.keep(run.trainer.checkpoint(), 10**9)
    save_run(run, tmp_path / "run.tdlab")
    run = open_run(tmp_path / "run.tdlab", engine="python")
    for steps in 50, 20, 100, 45, 50:
        run.seek(steps)
        assert buffer_of(run) == held[steps]


def test_checkpoints_pay_only_for_the_blocks_that_changed(dqn):
    run = dqn("agent.buffer_size=64000")
    whole = run.branch.tip.size
    for _ in range(10):
        run.advance(steps=5)
        run.branch.keep(run.trainer.checkpoint(), 2 * whole)
    assert len(run.branch.checkpoints) > 10 and bytes_held(run.branch.checkpoints) <= 2 * whole
    run.branch.thin(int(1.1 * whole))
    assert bytes_held(run.branch.checkpoints) <= 1.1 * whole
