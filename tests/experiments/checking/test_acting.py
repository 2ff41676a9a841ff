import pytest

from experiments.checking.check import check_agent

AGENT = """
import numpy as np
def learn(q, step):
    future = 0.0 if step.terminated else q[step.next_state].max()
    q[step.state, step.action] += step.alpha * (step.reward + step.gamma*future - q[step.state, step.action])
def act(q, state, epsilon, rng):
    row = q[state]
    if rng.random() < epsilon:
        return rng.integers(len(row))
    return rng.choice(np.flatnonzero(row == row.max()))
"""
GREEDY = "rng.choice(np.flatnonzero(row == row.max()))"


@pytest.mark.parametrize(
    ("right", "written", "passed", "words"),
    [
        ("", "", True, "act is ε-greedy"),
        (GREEDY, "row.argmax()", True, "ties always go to action 0"),
        (GREEDY, "rng.choice(4, p=np.exp(row) / np.exp(row).sum())", True, "cannot tell"),
        ("< epsilon", "< 0", True, "even at ε = 1"),
        ("len(row))", "6)", True, "not judged"),
        ("< epsilon", "> epsilon", False, "wrong way round"),
        (GREEDY, "row.argmin()", False, "argmin"),
        (GREEDY, "row.max()", False, "argmax, not max"),
        ("len(row))", "len(row) - 1)", False, "never tries action 3"),
        ("row = q[state]", "row = q(state)", False, "line 7"),
    ],
)
def test_act_fails_only_for_what_no_strategy_would_do(right, written, passed, words):
    result = check_agent("a.py", AGENT.replace(right, written), None)
    assert (result.passed, result.rule) == (passed, "q-learning") and words in result.report()
