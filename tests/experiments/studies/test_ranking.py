import numpy as np
import pytest

from experiments.studies.intervals import Estimate, moments_of, students_t
from experiments.studies.measures import COLUMN
from experiments.studies.ranking import rank, spell_estimate
from experiments.studies.results import Outcome, Results


@pytest.fixture
def ranked(study):
    """Each variant is given as its score on each seed."""

    def make(score="mean_reward", **variants):
        outcomes = tuple(
            Outcome(
                {},
                np.array(list(by_seed), int),
                np.repeat([*by_seed.values()], len(COLUMN)).reshape(-1, len(COLUMN)),
            )
            for by_seed in (v if isinstance(v, dict) else dict(enumerate(v)) for v in variants.values())
        )
        return rank(Results(study(variant=[{"name": name} for name in variants]), outcomes, 0.0), score)

    return make


def test_students_t_matches_the_printed_table():
    table = {1: 12.706, 2: 4.303, 4: 2.776, 5: 2.571, 9: 2.262, 29: 2.045, 120: 1.980, 10**7: 1.960}
    assert students_t(np.array(list(table))) == pytest.approx(list(table.values()), abs=1e-3)


def test_joined_batches_give_the_moments_of_all_their_seeds_and_skip_gaps():
    rows = np.random.default_rng(0).normal(1e6, 1, (30, 3))
    rows[:12, 1] = np.nan
    joined = moments_of(rows[:0]).joined(moments_of(rows[:10])).joined(moments_of(rows[10:]))
    assert joined.seeds.tolist() == [30, 18, 30]
    assert joined.mean == pytest.approx(np.nanmean(rows, axis=0), abs=1e-8)
    assert joined.scatter / (joined.seeds - 1) == pytest.approx(np.nanvar(rows, axis=0, ddof=1))


def test_a_small_steady_lead_counts_although_the_intervals_overlap(ranked):
    ranking = ranked(A=[0.0, 10, 20, 30], B=[1.0, 11.1, 20.9, 31])
    assert [standing.place for standing in ranking.standings] == ["behind", "leads"]
    assert ranking.winners == [1]
    assert ranking.verdict == "B has the highest average reward, by more than noise."


def test_an_unsteady_lead_is_within_noise(ranked):
    ranking = ranked(A=[1.0, 2, 3], B=[3.0, 1, 5], C=[-9.0, -11, -7])
    assert ranking.winners == [1, 0]
    assert ranking.standings[0].gap == pytest.approx((1, 4.302653))  # of 2, −1 and 2
    assert "lead over A is within noise" in ranking.verdict


def test_only_seeds_that_both_finished_are_paired(ranked):
    ranking = ranked(A={0: 50.0, 1: 2, 3: 4}, B={1: 1.0, 2: -70, 3: 3})
    assert ranking.standings[1].gap == (1, 0)


def test_the_lowest_error_wins(ranked):
    assert ranked("final_error", A=[2.0, 3], B=[1.0, 2]).winners == [1]


@pytest.mark.parametrize(
    ("variants", "words"),
    [
        ({"A": [1.0], "B": [2.0]}, "takes more seeds"),
        ({"A": [1.0, 2], "B": [1.0, 2]}, "exactly the same"),
        ({"A": [], "B": [1.0, 1]}, "B: average reward 1.00 ± 0."),
        ({"A": [], "B": []}, "No run has finished"),
    ],
)
def test_the_verdict_claims_no_more_than_is_known(ranked, variants, words):
    assert words in ranked(**variants).verdict


@pytest.mark.parametrize(
    ("mean", "margin", "score", "text"),
    [
        (1.3, 0.028, "mean_reward", "1.30 ± 0.03"),
        (-20.7, 0.007, "mean_reward", "−20.7 ± 0.007"),
        (-3960.4, 682.2, "mean_reward", "−3,960 ± 682"),
        (0.878, 0.004, "final_optimal", "87.8 ± 0.4%"),
        (0.0, np.nan, "mean_reward", "0"),
        (np.inf, np.nan, "mean_reward", "inf"),
    ],
)
def test_a_mean_and_its_margin_are_rounded_alike(mean, margin, score, text):
    assert spell_estimate(Estimate(mean, margin), score) == text
