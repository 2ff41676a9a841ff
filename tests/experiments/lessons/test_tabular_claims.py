"""What the lessons on Blackjack, traces and changing worlds say, and what their exercises lead to."""

import numpy as np
import pytest

from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import apply_settings, check
from experiments.lessons.reading import read_lesson
from experiments.runs.run import Run


def handed_over(lesson, *settings):
    return check(apply_settings(read_lesson(lesson).pages[-1].draft, settings))


def test_sticking_from_17_closes_most_of_the_gap_chiefly_on_18_and_19():
    late, early = (Evaluator(handed_over("15-blackjack", f"agent.policy=stick-from-{n}")) for n in (20, 17))
    worse, better = (each.performance(each.blank).reward for each in (late, early))
    assert better - worse > 0.8 * (late.best_reward() - worse)
    gain = early.solution(1.0).values - late.solution(1.0).values
    assert gain.argmax() // 22 in (18, 19)


def test_accumulating_traces_overshoot_unless_the_step_is_small():
    def error(*settings):
        run = Run(handed_over("16-n-step-and-traces", *settings), "python")
        run.advance()
        return Evaluator(run.experiment).performance(run.learned).error

    assert error("agent.accumulate=true") > 2 * error()
    assert error("agent.accumulate=true", "agent.alpha=0.05") < error("agent.accumulate=true") / 2


def test_the_blocked_agent_still_heads_for_the_old_gap():
    run = Run(handed_over("17-changing-world", "agent.bonus=0"))
    run.advance(steps=1000)
    assert 0.95**15 + 0.05 < run.q[48].max() <= 0.95**9 + 1e-12
    assert Evaluator(run.experiment).performance(run.q).steps < 16  # in the maze as it was


@pytest.mark.parametrize(("bonus", "gap", "finds_it"), [(0.001, 35, True), (0, 35, False), (0, 30, True)])
def test_only_the_bonus_finds_a_painted_gap_far_from_the_way(bonus, gap, finds_it):
    run = Run(handed_over("17-changing-world", f"agent.bonus={bonus}"))
    run.advance()
    assert not bonus or np.diff(run.branch.log.end_step[: run.episodes])[-5:].max() < 60
    run.paint_wall(gap)
    run.extend(6000)
    run.advance()
    assert (Evaluator(run.experiment, flipped=run.trainer.flipped).performance(run.q).steps < 16) == finds_it
