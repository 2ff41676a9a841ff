"""However a run is played, its state at a step is that of a straight run with the same events."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.registry import ALGORITHMS, TABULAR
from engine.errors import InputError
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.analysis.verdict import give_verdict
from experiments.runs import branch
from experiments.runs import run as run_module
from experiments.runs.run import MOST_BRANCHES, Run
from experiments.runs.snapshot import recorder_for, travel
from experiments.storage.run_file import open_run, save_run

WORLDS = [
    ("FrozenLake-v1", "auto", "agent.initial_value=0.5"),
    ("FrozenLake-v1", "gymnasium", "agent.alpha=1/n"),
    ("CartPole-v1", "auto", 'exploration.epsilon={shape="linear", start=1, rate=0.003, per="step"}'),
    ("Blackjack-v1", "auto", "exploration.strategy=softmax"),
    ("tdlab/MaximisationBias-v0", "python", "agent.bonus=0.1"),
]
OF_THE_CHANGING_GRID = [
    "exploration.strategy=exploring-starts",
    *(
        f"agent.algorithm={name}"
        for name, each in ALGORITHMS.items()
        if each.predicts or each.off_policy_returns
    ),
    *(f"agent.algorithm={name}" for name in ("prioritized-sweeping", "gradient-bandit", "q-lambda")),
]
share = st.floats(0, 1)
MOVES = st.one_of(
    st.tuples(st.just("play"), st.integers(1, 6)),
    st.tuples(st.just("step"), st.integers(1, 30)),
    st.tuples(st.sampled_from(["seek", "travel", "switch", "delete"]), share),
    st.tuples(st.just("back"), st.integers(1, 3)),
    st.tuples(st.sampled_from(["alpha", "gamma", "epsilon"]), st.sampled_from([0.1, 0.5, 1.0])),
    st.tuples(st.just("wall"), st.sampled_from([1, 3, 4])),
    st.tuples(st.just("drive"), st.integers(0, 1)),
    st.tuples(st.just("extend"), st.integers(1, 300)),
    st.tuples(st.sampled_from(["branch", "reopen", "watch"]), st.none()),
)


class Player:
    """Makes moves on a run, and keeps its own account of each branch's events."""

    def __init__(self, run, file):
        self.run, self.file, self.events = run, file, [[]]

    @property
    def index(self):
        return self.run.branches.index(self.run.branch)

    def has(self, name):
        return any(parameter.name == name for parameter in self.run.parameters)

    def interfere(self, act, *event):
        steps, branches, parent = self.run.steps, len(self.events), self.events[self.index]
        forks = not event or steps < self.run.branch.steps
        act()
        assert len(self.run.branches) == branches + forks
        if forks:
            self.events.append([e for e in parent if e[0] < steps or (e[0] == steps and e[1] != "action")])
        if event:
            self.events[self.index].append((steps, *event))

    def make(self, move, amount):
        run, has_room = self.run, len(self.events) < MOST_BRANCHES
        match move:
            case "play":
                run.advance(episodes=amount)
            case "step":
                run.advance(steps=amount)
            case "back":
                run.seek(run.steps - amount)
            case "seek":
                run.seek(round(amount * run.branch.steps))
            case "travel":
                travel(run, recorder_for(run), round(amount * run.branch.steps))
            case "switch":
                run.switch(round(amount * (len(self.events) - 1)))
            case "delete" if len(self.events) > 1:
                run.delete_branch(doomed := round(amount * (len(self.events) - 1)))
                del self.events[doomed]
            case "alpha" | "gamma" | "epsilon" if has_room:
                move = "temperature" if move == "epsilon" and self.has("temperature") else move
                if self.has(move):
                    self.interfere(lambda: run.change(move, amount), move, amount)
            case "wall" if has_room and run.spec.takes_walls:
                self.interfere(lambda: run.paint_wall(amount), move, amount)
            case "drive" if has_room and not run.finished:
                self.interfere(lambda: run.drive(amount), "action", amount)
            case "branch" if has_room:
                self.interfere(run.fork)
            case "extend":
                run.extend(run.experiment.length + amount)
            case "reopen":
                save_run(run, self.file)
                self.run = open_run(self.file, engine=run.engine)
            case "watch":
                recorder_for(run).take(ahead=True)
                run.steps_left()


def straight(experiment, engine, episodes, events, steps):
    run = Run(experiment, engine)
    run.extend(episodes)
    for at, kind, value in events:
        if at < steps or (at == steps and kind != "action"):
            run.advance(steps=at - run.steps)
            {"action": run.drive, "wall": run.paint_wall}.get(kind, partial(run.change, kind))(value)
    run.advance(steps=steps - run.steps)
    return run


@pytest.mark.parametrize(("env_id", "engine", "setting"), WORLDS)
@settings(max_examples=30)
@given(st.sampled_from(TABULAR), st.booleans(), st.lists(MOVES, min_size=12, max_size=30))
def test_any_play_leaves_the_state_of_a_straight_run(
    make_experiment, fingerprint, env_id, engine, setting, algorithm, checkpoints, moves
):
    experiment = make_experiment(
        env_id, setting, "episodes=25", "env.max_steps=12", f"agent.algorithm={algorithm}"
    )
    play_and_compare(experiment, engine, checkpoints, moves, fingerprint)


@pytest.mark.parametrize("setting", OF_THE_CHANGING_GRID)
@settings(max_examples=4)
@given(st.booleans(), st.lists(MOVES, min_size=20, max_size=30))
def test_so_it_does_where_walls_change_and_the_length_is_in_steps(
    make_experiment, fingerprint, setting, checkpoints, moves
):
    world = 'env.map=["SFF", "FFG"]', "env.options={slip=0.2, changes=[{step=9, row=0, column=1}]}"
    own = "agent.accumulate=true", "agent.planning_steps=2"
    experiment = make_experiment("tdlab/Grid-v0", *world, *own, "steps=150", "env.max_steps=12", setting)
    play_and_compare(experiment, "python", checkpoints, moves, fingerprint)


def play_and_compare(experiment, engine, checkpoints, moves, fingerprint):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.loop_runner.SLICE", 1e-4)  # cuts even these short runs into many calls
        patch.setattr(run_module, "OUTGROWN", 10**9)  # the straight run gets all its episodes at once
        player = Player(Run(experiment, engine), Path(folder) / "run.tdlab")
        for move in moves:
            if checkpoints:
                player.run.branch.gap = 0.0
            player.make(*move)
            run = player.run
            expected = straight(
                experiment, engine, run.experiment.length, player.events[player.index], run.steps
            )
            assert fingerprint(run) == fingerprint(expected)
        last = np.searchsorted(run.branch.history.after, run.episodes, "right") - 1
        kept = run.branch.history.parameters[last].copy()
        run.seek(run.branch.start_of(run.branch.history.after[last]))
        assert np.array_equal(run.learned, kept)


@pytest.mark.parametrize("engine", ["auto", "gymnasium"])
@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "CartPole-v1", "Blackjack-v1", "tdlab/Bandit-v0"])
def test_watching_testing_and_solving_never_change_a_run(make_run, fingerprint, env_id, engine):
    unwatched, watched = (
        make_run(env_id, "episodes=12", "agent.algorithm=sarsa", engine=engine) for _ in range(2)
    )
    unwatched.advance()
    recorder, evaluator = recorder_for(watched), Evaluator(watched.experiment)
    while not watched.finished:
        state, _ = watched.trainer.upcoming()
        watched.advance(steps=1)
        assert recorder.take().step.state == state
        if recorder.take(ahead=True).step is None:
            give_verdict(evaluator, watched.q, 0.9, episodes=3)
            summarise(watched, evaluator)
            evaluator.score_samples(watched.branch)
    assert fingerprint(watched) == fingerprint(unwatched)


def test_checkpoints_are_thinned_to_stay_within_their_budget(make_run, fingerprint, monkeypatch):
    run, straight_run = make_run("FrozenLake8x8-v1"), make_run("FrozenLake8x8-v1")
    budget = 10 * run.branch.tip.size
    monkeypatch.setattr(run_module, "CHECKPOINT_BYTES", budget)
    monkeypatch.setattr("engine.loop_runner.SLICE", 1e-4)
    run.branch.gap = branch.FIRST_GAP / 1000
    for _ in range(3):
        run.advance(episodes=20_000)
        run.fork()
        held = {id(checkpoint): checkpoint.size for b in run.branches for checkpoint in b.checkpoints}
        assert len(held) > 1 and sum(held.values()) <= budget
    run.seek(run.steps - 1234)
    straight_run.advance(steps=run.steps)
    assert fingerprint(run) == fingerprint(straight_run)


class Cancelled(Exception):
    pass


def cancel():
    raise Cancelled


@pytest.fixture
def far_to_replay(make_run, monkeypatch):
    """A run with a second branch, in which every seek takes many calls of the loop."""
    monkeypatch.setattr("engine.loop_runner.SLICE", 1e-9)
    run = make_run("FrozenLake-v1", "agent.algorithm=sarsa-lambda")
    run.branch.gap = float("inf")
    run.advance(steps=900)
    run.seek(600)
    run.change("alpha", 0.9)
    run.advance(steps=103)
    return run


@pytest.mark.parametrize(
    "move",
    [lambda run: run.seek(500, cancel), lambda run: run.switch(0, cancel)],
    ids=["seek", "switch"],
)
def test_a_cancelled_move_leaves_the_run_where_it_was(far_to_replay, fingerprint, move):
    run = far_to_replay
    before = fingerprint(run)
    with pytest.raises(Cancelled):
        move(run)
    assert run.branch is run.branches[1]
    assert fingerprint(run) == before


def test_a_change_in_the_past_keeps_the_original(make_run, fingerprint):
    run = make_run("FrozenLake-v1", "episodes=500")
    run.advance()
    original = fingerprint(run)
    run.seek(run.branch.start_of(100))
    run.change("epsilon", 0.0)
    run.advance()
    assert run.branch.name == "ε = 0 from episode 101"
    assert fingerprint(run) != original
    run.switch(0)
    assert fingerprint(run) == original


def test_switching_in_mid_episode_stays_in_that_episode(make_run):
    run = make_run("tdlab/Grid-v0", 'env.map=["SG"]', "episodes=50")
    for _ in range(10):
        run.drive(2)
    run.seek(3)
    for _ in range(4):
        run.drive(0)
    run.switch(0)
    assert run.steps == 4  # there, the fourth episode had only one step


def test_too_many_branches_are_refused_and_change_nothing(make_run, fingerprint):
    run = make_run("FrozenLake-v1")
    for _ in range(MOST_BRANCHES - 1):
        run.fork()
    run.advance(steps=9)
    run.seek(5)
    before = fingerprint(run)
    with pytest.raises(InputError, match="Delete one first"):
        run.change("gamma", 0.5)
    assert fingerprint(run) == before
