import numpy as np
import pytest

from agents.memory.trend import POINTS, make_trend
from engine.errors import InputError
from experiments.analysis import instability
from experiments.analysis.evaluation import Evaluator
from experiments.runs.explanation import plain_text
from experiments.runs.snapshot import recorder_for, travel
from experiments.storage.run_file import open_run, save_run
from gui.exports.weights import weight_arrays

SMALL = "agent.algorithm=dqn", "agent.layers=[8]", "agent.batch_size=8", "agent.learning_starts=10"
QUICK = *SMALL, "agent.train_every=1", "agent.target_every=15", "agent.buffer_size=25", "agent.alpha=0.01"


@pytest.fixture
def dqn(make_run):
    return lambda env_id, *settings: make_run(env_id, *QUICK, *settings, engine="python")


def values(network, weights, observed):
    (first, first_biases), (second, second_biases) = network.split_layers(weights)
    return (
        np.maximum((observed - network.middle) / network.reach @ first + first_biases, 0) @ second
        + second_biases
    )


@pytest.mark.parametrize("variant", ["agent.double=true", "agent.double=false", "agent.target_network=false"])
def test_targets_come_from_the_right_networks_and_stop_only_at_true_endings(dqn, variant):
    run = dqn("CartPole-v1", variant, "env.max_steps=14", "agent.gamma=0.9", "agent.alpha=0.1")
    network, batch, copied, steps = (
        run.trainer.rule.q.function,
        run.trainer.rule.batch,
        run.learned.copy(),
        [],
    )
    for count in range(1, 120):
        before = run.learned.copy()
        run.advance(steps=1)
        steps.append(run.trainer.last_step())
        if count >= 10:
            drawn = [steps[count - 1 - (count - 1 - slot) % 25] for slot in batch.buffer.drawn]
            after = np.array([step.after for step in drawn])
            judge = before if "target_network" in variant else copied
            best = values(network, copied if variant.endswith("double=false") else before, after).argmax(
                axis=1
            )
            future = values(network, judge, after)[range(8), best] * [not step.terminated for step in drawn]
            assert batch.terms[:, 1] == pytest.approx(1 + 0.9 * future, rel=1e-4, abs=1e-4)
        copied = copied if count % 15 else run.learned.copy()
    assert any(step.terminated for step in steps) and any(step.truncated for step in steps)


def test_without_replay_each_step_is_learned_from_once_and_in_its_turn(dqn):
    run = dqn("CartPole-v1", "agent.replay=false", "agent.train_every=3", "agent.learning_starts=0")
    buffer, seen = run.trainer.rule.batch.buffer, []
    for _ in range(6):
        run.advance(steps=1)
        seen.append(run.trainer.last_step().before)
    assert buffer.observed[buffer.drawn, 0] == pytest.approx(np.array(seen[:2:-1]))


def test_it_finds_the_exact_values_of_a_small_lake(dqn):
    lake = 'env.map=["SFG"]', "env.options.is_slippery=false", "agent.gamma=0.5", "exploration.epsilon=1.0"
    run = dqn("FrozenLake-v1", *lake, "steps=900", "agent.buffer_size=500", "agent.layers=[16]")
    run.advance()
    assert run.q[:2] == pytest.approx(np.array([[0.25, 0.25, 0.5, 0.25], [0.25, 0.5, 1, 0.5]]), abs=0.02)
    assert Evaluator(run.experiment, "python").performance(run.learned).steps == 2


def test_it_neither_takes_nor_looks_ahead_to_a_masked_action(dqn):
    run = dqn("Taxi-v4", "env.mask=true")
    run.advance(steps=20)
    batch, legal = run.trainer.rule.batch, run.spec.legal
    assert not run.visits[~legal].any()
    assert legal[batch.buffer.cells[batch.buffer.drawn, 1], batch.next_actions].all()


@pytest.mark.parametrize("algorithm", ["dqn", "reinforce", "actor-critic"])
def test_a_networks_run_rewinds_branches_saves_and_goes_on(dqn, fingerprint, tmp_path, algorithm):
    settings = f"agent.algorithm={algorithm}", "agent.approximator=network", "steps=90"
    whole, run = dqn("CartPole-v1", *settings), dqn("CartPole-v1", *settings)
    whole.advance()
    run.advance(steps=60)
    at_sixty = fingerprint(run)
    run.seek(33)
    run.change("alpha", 0.5)
    run.drive(1)
    run.switch(0)
    run.seek(47)
    save_run(run, tmp_path / "run.tdlab")
    run = open_run(tmp_path / "run.tdlab", engine="python")
    run.advance(steps=13)
    assert fingerprint(run) == at_sixty
    run.advance()
    assert fingerprint(run) == fingerprint(whole) and not run.drifts


def test_real_gymnasium_gives_the_same_weights_as_tdlabs_own_cart_pole(dqn, make_run, monkeypatch):
    monkeypatch.setattr("engine.loop_runner.LoopRunner.prepare", lambda *_: True)  # so nothing compiles
    ours, real = dqn("CartPole-v1"), make_run("CartPole-v1", *QUICK, engine="gymnasium")
    for run in ours, real:
        run.advance(steps=60)
    assert np.array_equal(ours.learned, real.learned)


def test_the_equation_is_of_a_replayed_step_and_its_numbers_are_the_networks(dqn):
    run = dqn("FrozenLake-v1", "agent.gamma=0.9")
    recorder = recorder_for(run)
    run.advance(steps=40)
    travel(run, recorder, 3)
    assert recorder.take().explanation.remark == "Stored for later. The next update is at step 10."
    travel(run, recorder, 22)
    shown = recorder.take()
    told, numbers = shown.explanation, [t.value for t in shown.explanation.numbers if t.value is not None]
    assert numbers[:2] == pytest.approx([shown.q_before[told.updated], shown.q[told.updated]], abs=1e-6)
    assert "is pulled towards r" in plain_text(told.rule) and "one of a batch of 8" in told.remark
    assert shown.internals.replay.added == 22 and shown.internals.losses.entries == 13
    assert shown.internals.arrived.layers[-1] == pytest.approx(shown.q[shown.state])


def test_exported_weights_take_raw_observations(dqn):
    run = dqn("CartPole-v1")
    run.advance(steps=30)
    arrays = weight_arrays(run)
    seen, network = run.trainer.env.observation, run.trainer.rule.q.function
    hidden = np.maximum(seen @ arrays["weights_0"] + arrays["biases_0"], 0)
    acted_on = network.outputs[run.trainer.observations.newest_row()]
    assert hidden @ arrays["weights_1"] + arrays["biases_1"] == pytest.approx(acted_on, abs=1e-5)


@pytest.mark.parametrize(
    ("env_id", "setting", "message"),
    [
        ("CartPole-v1", "agent.layers=[100000]", "from 1 to 512 units"),
        ("CartPole-v1", "agent.layers=[8, 8, 8, 8, 8]", "at most 4 hidden layers"),
        ("CartPole-v1", "agent.buffer_size=1000000000", "at most 1,000,000"),
        ("CartPole-v1", "agent.alpha=1/n", "needs a number or a schedule"),
        ("CartPole-v1", "agent.approximator=table", "DQN works with network"),
        (
            "FrozenLake-v1",
            f"env.map={['S' + 'F' * 49, *['F' * 50] * 48, 'G' * 50]}",
            "2,500 is past the limit",
        ),
    ],
)
def test_what_cannot_work_is_refused(dqn, env_id, setting, message):
    with pytest.raises(InputError, match=message):
        dqn(env_id, setting)


def test_weights_that_overflow_stop_the_run_where_it_can_be_rewound(dqn):
    run = dqn("FrozenLake-v1", "env.options.reward_schedule=[1, -1e39, 0]", "steps=200")
    with pytest.raises(InputError, match="they have diverged"):
        run.advance()
    assert 0 < run.steps < 200 and np.isfinite(run.learned).all()
    run.seek(3)
    assert run.steps == 3


def test_a_trend_holds_the_means_of_any_number_of_entries():
    trend, entries = make_trend(), np.arange(3 * POINTS + 2.0)
    for entry in entries:
        trend.add_entry(entry)
    assert trend.point_means.tolist() == [*entries[:-2].reshape(-1, 4).mean(axis=1), entries[-2:].mean()]


@pytest.mark.parametrize(("last", "greedy", "found"), [(20, 20, True), (20, 400, False), (380, 20, False)])
def test_a_collapse_is_a_fall_in_training_and_in_the_test(dqn, last, greedy, found):
    run = dqn("CartPole-v1", "episodes=30", "env.max_steps=1", "agent.replay=false")
    run.advance()
    run.branch.log.reward[:] = np.repeat([20, 400, last], 10) + np.tile([-3, 3], 15)
    performance = Evaluator(run.experiment, "python").performance(run.learned, 0)._replace(reward=greedy)
    text = instability.collapse(run, performance) or ""
    assert ("earned 400 up to episode 20, and now 20" in text and "turn replay on" in text) == found


@pytest.mark.parametrize(("value", "found"), [(1000, True), (0, False)])
def test_values_beyond_what_rewards_can_add_up_to_are_called_diverging(dqn, value, found):
    run = dqn("CartPole-v1", "agent.gamma=0.9")
    run.trainer.rule.q.function.split_layers(run.learned)[-1][1][:] += value
    run.advance(episodes=2)
    assert bool(instability.inflated(run)) == found
