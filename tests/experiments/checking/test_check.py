"""Each agent here is written from the textbook's box, as a student would, and not from the check's rules."""

import json
from pathlib import Path
from typing import get_args

import pytest

from cli.check import Algorithm
from experiments.checking.check import CHECKED, check_agent

AGENTS = Path(__file__).parents[2] / "inputs" / "agents"
HEAD = """
import numpy as np
def learn(q, step):
    s, a, r, n, alpha, gamma = step.state, step.action, step.reward, step.next_state, step.alpha, step.gamma
    m, over = step.memory, step.terminated or step.truncated
"""
MONTE_CARLO = """
    m.setdefault("seen", []).append((s, a, r))
    if over:
        seen, g = m.pop("seen"), 0
        for t in reversed(range(len(seen))):
            s, a, r = seen[t]
            g = r + gamma * g
            if (s, a) not in [x[:2] for x in seen[:t]]:
                m[s, a] = m.get((s, a), 0) + 1
                q[s, a] += alpha * (g - q[s, a])
"""
DOUBLE = """
    both = m.setdefault("both", [q.copy(), q.copy()])
    one, other = both if step.rng.random() < 0.5 else both[::-1]
    one[s, a] += alpha * (r + (0 if step.terminated else gamma * other[n, one[n].argmax()]) - one[s, a])
    q[s, a] = (one[s, a] + other[s, a]) / 2
"""
N_STEP = """
    waiting = m.setdefault("waiting", [])
    waiting.append((s, a, r))
    while len(waiting) >= (1 if over else 4):
        g = sum(gamma**k * x[2] for k, x in enumerate(waiting))
        if not step.terminated:
            g += gamma ** len(waiting) * q[n, step.next_action]
        s, a, _ = waiting.pop(0)
        q[s, a] += alpha * (g - q[s, a])
"""
TRACES = """
    e = m.setdefault("e", np.zeros(q.shape))
    greedy = q[n, step.next_action] == q[n].max()
    delta = r + (0 if step.terminated else gamma * q[n, step.next_action]) - q[s, a]
    e[s, a] += 1
    q += alpha * delta * e
    e *= 0 if over else gamma * 0.85
"""
WATKINS = TRACES.replace("gamma * q[n, step.next_action]", "gamma * q[n].max()").replace(
    "0 if over", "0 if over or not greedy"
)
DYNA = """
    m[s, a] = r, n, step.terminated
    known = list(m)
    for s, a in [(s, a)] + [known[i] for i in step.rng.integers(len(known), size=7)]:
        r, n, ended = m[s, a]
        q[s][a] += alpha * (r + (0 if ended else gamma * max(q[n])) - q[s][a])
"""
RIGHT = [
    ("monte-carlo", MONTE_CARLO, "first visit"),
    ("monte-carlo", MONTE_CARLO.replace("seen[:t]", "[]"), "every visit"),
    ("monte-carlo", MONTE_CARLO.replace("+= alpha", "+= 1 / m[s, a]"), "first visit, averaged"),
    ("double-q", DOUBLE, ""),
    ("double-q", DOUBLE.replace("q.copy()", "np.zeros(q.shape)"), ""),
    ("double-q", DOUBLE.replace("q.copy()", "0 * q").rpartition("q[s, a]")[0] + "q[:] = one + other", ""),
    ("double-q", DOUBLE.replace("[q.copy(), q.copy()]", "[q, 0 * q]").rpartition("q[s, a]")[0], ""),
    ("n-step-sarsa", N_STEP, "n = 4"),
    ("n-step-sarsa", N_STEP.replace("else 4", "else 16"), "n = 16"),
    ("sarsa-lambda", TRACES, "λ = 0.85, accumulating traces"),
    ("sarsa-lambda", TRACES.replace("+= 1", "= 1") + "    e[e < 1e-3] = 0", "λ = 0.85, replacing traces"),
    ("q-lambda", WATKINS, "λ = 0.85, accumulating traces"),
    ("dyna-q", DYNA, "7 planning steps"),
]


def test_the_command_offers_every_rule():
    assert get_args(Algorithm) == CHECKED


@pytest.mark.parametrize(("algorithm", "body", "form"), RIGHT, ids=[f"{r[0]} {r[2]}" for r in RIGHT])
def test_a_right_agent_passes_as_itself_and_is_otherwise_only_named(algorithm, body, form):
    result = check_agent("a.py", HEAD + body, algorithm)
    assert (result.passed, result.form) == (True, form)
    assert check_agent("a.py", HEAD + body, None).rule == algorithm
    for other in {"q-learning", "sarsa-lambda", "monte-carlo"} - {algorithm}:
        result = check_agent("a.py", HEAD + body, other)
        assert (result.passed, result.rule) == (False, algorithm)
        assert result.hint.endswith(f"If you meant that, check it as {algorithm}.")


SLIPS = [
    ("monte-carlo", MONTE_CARLO, "r + gamma * g", "r + g"),
    ("monte-carlo", MONTE_CARLO, "m.pop", "m.get"),
    ("double-q", DOUBLE, "other[n, one", "one[n, one"),
    ("double-q", DOUBLE, "one[n].argmax", "other[n].argmax"),
    ("double-q", DOUBLE, "< 0.5", "< 5"),
    ("n-step-sarsa", N_STEP, "gamma ** len(waiting)", "gamma"),
    ("n-step-sarsa", N_STEP, "not step.terminated", "not over"),
    ("sarsa-lambda", TRACES, "0 if over else ", ""),
    ("sarsa-lambda", TRACES, "gamma * 0.85", "0.5"),
    ("q-lambda", WATKINS, " or not greedy", ""),
    ("dyna-q", DYNA, "0 if ended", "0 if step.terminated"),
]


@pytest.mark.parametrize(("algorithm", "body", "right", "slip"), SLIPS, ids=[s[2] for s in SLIPS])
def test_a_slip_fails_with_both_numbers_and_gets_no_advice_for_another_rule(algorithm, body, right, slip):
    source = HEAD + body.replace(right, slip)
    result = check_agent("a.py", source, algorithm)
    assert result.passed is False and result.expected != pytest.approx(result.got)
    assert check_agent("a.py", source, "q-learning").hint.startswith("tdlab cannot tell")


def test_without_a_named_rule_a_slip_is_held_against_the_nearest_one():
    body = "    q[s, a] += alpha * (r + (0 if step.terminated else q[n, step.next_action]) - q[s, a])"
    result = check_agent("a.py", HEAD + body, None)
    assert (result.passed, result.against, result.step) == (
        False,
        "sarsa",
        1,
    ) and "γ is missing" in result.hint
    assert check_agent("a.py", HEAD + MONTE_CARLO.replace("+= alpha", "+= 0.3"), None).passed is None


def test_a_one_step_agent_with_globals_still_gets_its_hint():
    body = "    m[0] = 1\n    q[s, a] += alpha * (r + (0 if over else gamma * q[n].max()) - q[s, a])"
    assert "time limit" in check_agent("a.py", HEAD + body, "q-learning").hint


@pytest.mark.parametrize(
    ("algorithm", "body", "rule"),
    [
        ("sarsa-lambda", TRACES.replace("0.85", "0"), "sarsa"),
        ("n-step-sarsa", N_STEP.replace("else 4", "else 1"), "sarsa"),
        ("dyna-q", DYNA.replace("size=7", "size=0"), "q-learning"),
    ],
    ids=["traces", "n-step", "dyna"],
)
def test_a_one_step_rule_does_not_pass_for_a_richer_one(algorithm, body, rule):
    result = check_agent("a.py", HEAD + body, algorithm)
    assert (result.passed, result.rule) == (None, rule)


def test_returns_that_are_not_summed_fail(tdlab):
    status, out, _ = tdlab("check", AGENTS / "bad_returns.py", "--as", "monte-carlo")
    assert status == 1 and "Expected" in out and "2.9701, 1.99, 1" in out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def learn(q, step)\n    pass", "a.py, line 1"),
        ("x = 1", "needs a function learn"),
        ("import nothing_of_the_kind", "ModuleNotFoundError"),
        ("def learn(q, step):\n    import nothing_of_the_kind", "line 2"),
        ("def learn(q, step):\n    step.observation[2]", "made-up steps"),
    ],
)
def test_where_nothing_can_be_judged_the_status_is_2(tdlab, tmp_path, text, words):
    (tmp_path / "a.py").write_text(text)
    status, out, err = tdlab("check", tmp_path / "a.py", "--json")
    assert (status, json.loads(out)["passed"], json.loads(out)["step"]) == (2, None, None)
    assert words in err and "Differs" not in err
