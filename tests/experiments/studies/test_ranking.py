from statistics import NormalDist

import numpy as np
import pytest

from experiments.studies.intervals import Estimate, critical_t, moments_of, students_t
from experiments.studies.measures import COLUMN
from experiments.studies.ranking import rank, spell_estimate
from experiments.studies.results import Outcome, Results


@pytest.fixture
def ranked(study):
    """Each variant is given as its score on each seed."""

    def make(score="mean_reward", planned=None, **variants):
        outcomes = tuple(
            Outcome(
                {},
                np.array(list(by_seed), int),
                np.repeat([*by_seed.values()], len(COLUMN)).reshape(-1, len(COLUMN)),
            )
            for by_seed in (v if isinstance(v, dict) else dict(enumerate(v)) for v in variants.values())
        )
        seeds = planned or max(1, *map(len, variants.values()))
        named = study(seeds=seeds, variant=[{"name": name} for name in variants])
        return rank(Results(named, outcomes, 0.0), score)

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
    assert ranking.verdict.startswith("B has the highest average reward, by more than noise.")


def test_a_name_of_several_words_does_not_pass_for_part_of_the_verdict(ranked):
    ranking = ranked(**{"DQN": [0.0, 10, 20, 30], "No replay": [1.0, 11.1, 20.9, 31]})
    assert ranking.verdict.startswith("“No replay” has the highest average reward")


def test_an_unsteady_lead_is_within_noise(ranked):
    ranking = ranked(A=[1.0, 2, 3], B=[3.0, 1, 5], C=[-9.0, -11.5, -7])
    assert ranking.winners == [1, 0]
    assert ranking.standings[0].gap == pytest.approx((1, 7.648804))  # of 2, −1 and 2; t at 5% ÷ 3 pairs
    assert "lead over A is within noise" in ranking.verdict


def test_only_seeds_that_both_finished_are_paired(ranked):
    ranking = ranked(A={0: 50.0, 1: 2, 3: 4}, B={1: 1.0, 2: -70, 3: 3})
    assert ranking.standings[1].gap.mean == 1


def test_the_lowest_error_wins(ranked):
    assert ranked("final_error", A=[2.0, 3, 4], B=[1.0, 2.1, 3]).winners == [1]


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


@pytest.mark.parametrize("level", [0.05, 1e-3, 1e-7])
def test_critical_t_matches_the_closed_forms(level):
    assert critical_t(1, level) == pytest.approx(1 / np.tan(np.pi * level / 2), rel=1e-5)
    assert critical_t(2, level) == pytest.approx((1 - level) * (2 / (level * (2 - level))) ** 0.5, rel=1e-5)
    assert critical_t(10**7, level) == pytest.approx(-NormalDist().inv_cdf(level / 2), rel=1e-5)


def test_critical_t_matches_the_printed_table():
    assert [critical_t(n, 0.001) for n in (5, 10, 30)] == pytest.approx([6.869, 4.587, 3.646], abs=1e-3)


@pytest.mark.parametrize("scores", ["normal", "won or lost"])
@pytest.mark.parametrize(("variants", "seeds"), [(2, 30), (3, 3), (8, 10), (30, 3), (30, 30)])
def test_identical_variants_are_called_behind_in_at_most_one_study_in_twenty(study, variants, seeds, scores):
    planned = study(seeds=seeds, variant=[{"name": str(i)} for i in range(variants)])
    rng, trials, alarms = np.random.default_rng(0), 400, 0
    for _ in range(trials):
        drawn = rng.normal(size=(variants, seeds, 1)).repeat(len(COLUMN), axis=2)
        drawn = drawn if scores == "normal" else (drawn > 0).astype(float)
        outcomes = tuple(Outcome({}, np.arange(seeds), each) for each in drawn)
        alarms += len(rank(Results(planned, outcomes, 0.0), "mean_reward").winners) < variants
    assert alarms / trials <= 0.05 + 2 * (0.05 * 0.95 / trials) ** 0.5


def test_a_real_gap_is_still_found_among_many_variants(ranked):
    rng = np.random.default_rng(0)
    ranking = ranked(**{f"v{i}": rng.normal(-2 * (i == 7), 1, 30).tolist() for i in range(30)})
    assert [i for i, standing in enumerate(ranking.standings) if standing.place == "behind"] == [7]


@pytest.mark.parametrize(("seeds", "place"), [(5, "unknown"), (6, "behind")])  # 2⁻⁴ > 5% > 2⁻⁵
def test_a_gap_without_any_spread_needs_enough_seeds_for_the_sign_test(ranked, seeds, place):
    assert ranked(A=[1.0] * seeds, B=[0.0] * seeds).standings[1].place == place


@pytest.mark.parametrize("second", [[0.3, 2.0] * 5, [2.0, 0.3] * 5, [0.1 + 0.2, 2.0 + 4e-16] * 5])
def test_a_tie_is_no_lead(ranked, second):
    ranking = ranked(A=[0.3, 2.0] * 5, B=second, C=[-5.0, -4] * 5)
    assert [ranking.remark(variant) for variant in (0, 1)] == ["tied", "tied"]
    assert ranking.verdict.replace("B and A", "A and B") == "A and B tie for the highest average reward."
    assert ranking.standings[2].place == "behind"


def test_only_a_final_lead_beyond_noise_is_called_best(ranked):
    clear = {"A": [5.0, 6] * 5, "B": [1.0, 0] * 5}
    assert ranked(**clear).remark(0) == "best" and "provisional" not in ranked(**clear).verdict
    stopped, few = ranked(planned=50, **clear), ranked(**{name: v[:9] for name, v in clear.items()})
    assert stopped.verdict.endswith("This is provisional: only 20 of 100 runs finished.")
    assert few.verdict.endswith("This is provisional: it rests on only 9 seeds.")
    others = stopped, few, ranked(A=[5.0, 0] * 5, B=[0.0, 4] * 5), ranked(A=clear["A"])
    assert all(ranking.remark(0) != "best" for ranking in others)
