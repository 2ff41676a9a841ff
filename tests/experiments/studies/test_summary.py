import gymnasium
import numpy as np
import pytest

from experiments.config.reading import check
from experiments.runs.run import Run
from experiments.studies.measures import CIRCLING, COLUMN
from experiments.studies.reading import load_study
from experiments.studies.results import Outcome, Results
from experiments.studies.runner import run_study
from experiments.studies.summary import circling_note

ARRIVES, CIRCLES = (-17, 0), (-1000, 1)  # a seed's greedy score, and its chance of running out of time


@pytest.fixture
def note(study):
    def make(**variants):
        outcomes = []
        for seeds in variants.values():
            scores = np.zeros((len(seeds), len(COLUMN)))
            scores[:, [COLUMN["greedy_reward"], COLUMN[CIRCLING]]] = np.reshape(seeds, (-1, 2))
            outcomes.append(Outcome({}, np.arange(len(seeds)), scores))
        return circling_note(Results(study(variant=[{"name": n} for n in variants]), tuple(outcomes), 0.0))

    return make


def test_the_note_counts_the_seeds_that_circle_and_scores_the_rest(note):
    assert note(A=[ARRIVES], B=[(-15, 0), CIRCLES, (-19, 0)], C=[CIRCLES]) == (
        "B: the greedy policy circles until the step limit on 1 of 3 seeds. On the rest it scores −17.0. "
        "It also circles in 1 other variant."
    )
    assert note(A=[CIRCLES] * 2) == "A: the greedy policy circles until the step limit on 2 of 2 seeds."


@pytest.mark.parametrize("seeds", [[], [ARRIVES], [(-1000, np.nan), ARRIVES], [(1, 0)] * 99 + [(0, 1)]])
def test_there_is_no_note_unless_circling_is_known_to_move_the_mean(note, seeds):
    assert note(A=seeds) == ""


def test_the_seeds_that_circle_are_those_that_never_arrive_on_gymnasiums_cliff():
    results = run_study(load_study("sarsa-vs-q", seeds=20))
    cliff, lost = gymnasium.make("CliffWalking-v1"), []
    for seed in range(20):
        run = Run(check(results.study.variants[0].draft(seed)))
        run.advance()
        state, arrived = cliff.reset()[0], False
        for _ in range(48):  # a longer walk has met some square twice
            state, _, terminated, *_ = cliff.step(int(run.q[state].argmax()))
            arrived |= terminated
        lost.append(not arrived)
    assert any(lost) and results.outcomes[0].values(CIRCLING).tolist() == lost
    assert circling_note(results).startswith("SARSA: ")
    assert f" {sum(lost)} of 20 seeds" in circling_note(results)


def test_lasting_until_the_limit_is_no_circling_where_there_is_no_goal(results_of):
    results = results_of(env={"id": "CartPole-v1", "max_steps": 3}, seeds=2)
    assert results.outcomes[0].values("greedy_reward").tolist() == [3, 3]
    assert circling_note(results) == ""
