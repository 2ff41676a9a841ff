"""What the shipped lessons say in words, and what their exercises lead to, against real runs."""

import numpy as np
import pytest

from agents.memory.learned_model import OUTCOMES
from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import apply_settings, check, load
from experiments.lessons.facts import compute
from experiments.lessons.format import Position
from experiments.lessons.reading import read_lesson
from experiments.lessons.run_facts import RUN_FACTS, Standpoint
from experiments.runs.run import Run
from experiments.studies.ranking import rank
from experiments.studies.runner import run_study
from experiments.studies.study import make_study

DOWN, RIGHT = 1, 2


def handed_over(lesson, *settings):
    """The last page's experiment or study, with a student's changes."""
    return apply_settings(read_lesson(lesson).pages[-1].draft, settings)


def run_of(lesson, *settings):
    return Run(check(handed_over(lesson, *settings)))


def fact(run, phrase, **position):
    return compute(phrase, RUN_FACTS, Standpoint(run, Position(**position)))


def compared(lesson, **keys):
    return run_study(make_study(handed_over(lesson) | keys))


def means(results, score):
    return [outcome.estimate(score).mean for outcome in results.outcomes]


@pytest.mark.parametrize(("alpha", "value"), [(0.5, 0.5**6 * 0.9**5), (1, 0.9**5)])
def test_the_start_gets_a_value_on_the_sixth_drive_whatever_alpha_is(alpha, value):
    run, starts = run_of("01-one-update", f"agent.alpha={alpha}"), []
    for _ in range(6):
        for action in DOWN, DOWN, RIGHT, DOWN, RIGHT, RIGHT:
            run.drive(action)
        starts.append(run.q[0].max())
    assert starts == pytest.approx([0] * 5 + [value])


def test_some_gamma_makes_the_start_worth_a_half_and_at_zero_one_cell_learns():
    halving = run_of("02-discount", f"agent.gamma={0.5 ** (1 / 5)}")
    assert fact(halving, "value 0", at="end").number == pytest.approx(0.5)
    assert fact(run_of("02-discount", "agent.gamma=0"), "changed", at="end").number == 1


def test_an_impatient_agent_visibly_gives_up_going_left():
    run = run_of("03-slippery-ice", "agent.gamma=0.7")
    assert fact(run, "best 0", at="last sweep").right == ("down", "right")
    left, down = (fact(run, f"q 0 {way}", at="last sweep").text for way in ("left", "down"))
    assert left != down


def test_reward_peaks_at_a_small_epsilon_and_greed_fails_even_without_noise():
    swept = compared("04-bandits", seeds=200, vary={"exploration.epsilon": [0, 0.03, 0.1, 0.3, 1]})
    assert set(rank(swept).winners) <= {1, 2}
    quiet = compared("04-bandits", seeds=200, vary={"exploration.epsilon": [0], "env.options.noise": [0]})
    assert means(quiet, "final_optimal")[0] < 0.5


def test_reward_jumps_when_the_buggy_agent_stops_exploring():
    run = run_of("05-epsilon")
    run.advance(episodes=5000)
    run.change("epsilon", 0.01)
    run.advance(episodes=200)
    rewards = run.branch.log.reward
    assert rewards[4800:5000].mean() < 0.05 and rewards[5000:5200].mean() > 0.4


def test_exploring_for_only_fifty_episodes_leaves_a_poor_table():
    brief = {"epsilon": {"shape": "geometric", "start": 1.0, "end": 0.001, "rate": 0.001 ** (1 / 50)}}
    assert means(compared("05-epsilon", seeds=10, exploration=brief), "greedy_reward")[0] < 0.74 / 2


def test_the_arrows_settle_long_before_the_values():
    run = run_of("06-value-iteration")

    def arrows(**position):
        at = Standpoint(run, Position(**position))
        return [compute(f"best {state}", RUN_FACTS, at).right for state in range(16)]

    last = int(fact(run, "sweep", at="last sweep").number)
    assert arrows(at="sweep", nth=last // 3) == arrows(at="last sweep")


def test_no_step_size_lets_monte_carlo_catch_up_and_the_larger_td_step_leads_at_first():
    *td, carlo = handed_over("07-td-and-monte-carlo")["variant"]
    others = [carlo | {"name": str(alpha), "agent.alpha": alpha} for alpha in (0.02, 0.03, 0.05)]
    results = compared("07-td-and-monte-carlo", seeds=100, variant=[*td, *others])
    errors = means(results, "final_error")
    assert min(errors[2:]) > max(errors[:2])
    small, large = (outcome.curve("error").mean for outcome in results.outcomes[:2])
    assert large[10] < small[10] and large[-1] > small[-1]


def test_the_gap_on_the_cliff_closes_with_epsilon_and_the_sarsas_keep_off_the_edge():
    results = compared("08-cliff", seeds=30, vary={"exploration.epsilon": [0.1, 0.01, 0]})
    sarsa, q_learning, _ = np.reshape(means(results, "final_reward"), (3, 3))
    assert sarsa[0] - q_learning[0] > 15 and abs(sarsa[1] - q_learning[1]) < 3
    assert sarsa[2] == q_learning[2] == -13
    assert all(results.outcomes[variant].values("greedy_reward").max() < -13 for variant in (0, 6))


def test_the_dip_deepens_with_more_gambles_and_needs_noise():
    def dips(key, values):
        results = compared("09-maximisation-bias", seeds=500, variant=[], vary={f"env.options.{key}": values})
        return [outcome.curve("optimal").mean.min() for outcome in results.outcomes]

    few, some, many = dips("gambles", [2, 10, 50])
    assert 0.45 > few > some > many and dips("noise", [0])[0] > 0.45


def test_the_first_planning_step_saves_more_than_the_other_49():
    results = compared("10-dyna", seeds=30, vary={"agent.planning_steps": [0, 1, 5, 50]})
    none, one, _, fifty = means(results, results.score)
    assert none - one > one - fifty > 0 and rank(results).winners == [3]


def test_the_lesson_says_how_many_outcomes_dynas_model_keeps():
    assert OUTCOMES == 4 and "up to four outcomes" in read_lesson("10-dyna").pages[-1].settings.text


def test_blind_to_its_position_the_cart_leaves_the_track():
    endings = []
    for seed in range(5):  # one seed takes another course on another system
        run = run_of("11-cart-pole", "env.bins.x=[]", f"seed={seed}")
        run.advance()
        endings += [run.spec.endings[each] for each in Evaluator(run.experiment).play(run.q, 100, 0).endings]
    assert endings.count("Left the track") > 5 * endings.count("Pole fell")


@pytest.mark.parametrize(("initial", "arrives"), [(-50, True), (-90, True), (-100, False)])
def test_a_little_optimism_reaches_the_flag_and_none_does_not(initial, arrives):
    run = run_of("12-mountain-car", f"agent.initial_value={initial}")
    assert (fact(run, "goals", at="end").number > 0) == arrives


def test_optimism_alone_explores_the_large_lake():
    run = Run(load("frozen-lake-8x8", ["exploration.epsilon=0", "agent.initial_value=1"]))
    assert fact(run, "greedy_reward", at="end").number > 0.8
