import json
from pathlib import Path

import numpy as np
import pytest

from envs.registry import ENVIRONMENTS
from experiments.checking.check import check_agent
from experiments.config.reading import check
from experiments.runs.run import Run
from experiments.storage.run_file import open_run, save_run
from experiments.user_agents.agent import StudentError

AGENTS = Path(__file__).parents[2] / "inputs" / "agents"
TEMPLATE = """
def learn(q, step):
    s, a, r, n, alpha, gamma = step.state, step.action, step.reward, step.next_state, step.alpha, step.gamma
    future = 0.0 if step.terminated else {future}
    {update}
"""
RIGHT = "q[s, a] += alpha * (r + gamma * future - q[s, a])"
FUTURES = {
    "q-learning": "q[n].max()",
    "sarsa": "q[n, step.next_action]",
    "expected-sarsa": "(1 - step.epsilon) * q[n].max() + step.epsilon * q[n].mean()",
}
REMEMBERING = """
import random
calls = []
def learn(q, step):
    calls.append(1)
    step.memory[step.state] = step.memory.get(step.state, 0) + random.random() + step.rng.random()
    q[step.state, step.action] = step.memory[step.state] + len(calls)
def act(q, state, epsilon, rng):
    return rng.integers(4)
"""


def source(future=FUTURES["q-learning"], update=RIGHT):
    return TEMPLATE.format(future=future, update=update)


def run_of(text, env="FrozenLake-v1"):
    return Run(check({"env": {"id": env}, "agent": {"file": "mine.py"}}), source=text)


@pytest.mark.parametrize("env", [env for env in ENVIRONMENTS if "Bias" not in env])
@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
def test_a_right_agent_learns_the_built_in_table_in_every_environment(env, algorithm):
    own = run_of(source(FUTURES[algorithm]), env)
    built_in = Run(
        check({"env": {"id": env}, "agent": {"algorithm": algorithm, "approximator": "table"}}), "python"
    )
    for run in own, built_in:
        run.advance(steps=600)
    assert np.array_equal(own.q, built_in.q)


def test_choosing_the_next_action_ahead_changes_nothing(fingerprint):
    """Single steps are all recorded, and so never choose ahead."""
    text = """
def learn(q, step):
    if step.state % 3 == 0:
        q[step.next_state, step.action] -= 0.5
    if step.action != 2:
        q[step.state, step.action] += 0.1 * (step.next_action - 1.4)
"""
    raced, stepped = (
        Run(
            check(
                {"env": {"id": "FrozenLake-v1"}, "agent": {"file": "a.py"}, "exploration": {"epsilon": 0.3}}
            ),
            source=text,
        )
        for _ in range(2)
    )
    raced.advance(steps=800)
    for _ in range(800):
        stepped.advance(steps=1)
    assert fingerprint(raced) == fingerprint(stepped)


def test_memory_globals_and_chance_rewind_with_the_run_and_survive_saving(tmp_path):
    run = run_of(REMEMBERING)
    run.advance(steps=500)
    run.seek(120)
    save_run(run, tmp_path / "a.tdlab")
    opened = open_run(tmp_path / "a.tdlab", trust=True)
    opened.advance(steps=680)
    straight = run_of(REMEMBERING)
    straight.advance(steps=800)
    assert np.array_equal(opened.q, straight.q)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def learn(q, step)\n    pass", "line 1"),
        ("x = 1", "needs a function learn"),
        ("import nothing_of_the_kind", "ModuleNotFoundError"),
        ("def learn(q):\n    pass", "TypeError"),
        ("def learn(q, step):\n    pass\ndef act(*_):\n    return 4", "from 0 to 3, not 4"),
    ],
)
def test_a_broken_agent_is_told_what_is_wrong(text, words):
    with pytest.raises(StudentError, match=words):
        run_of(text).advance(steps=1)


@pytest.mark.parametrize("algorithm", FUTURES)
def test_check_passes_only_the_algorithm_that_the_agent_is(algorithm):
    passed = {name: check_agent("a.py", source(future), algorithm).passed for name, future in FUTURES.items()}
    assert passed == {name: name == algorithm for name in FUTURES}


@pytest.mark.parametrize(
    ("update", "hint"),
    [
        ("q[s, a] += alpha * (r + gamma * q[n].max() - q[s, a])", "past a true ending"),
        ("q[s, a] += alpha * (r + future - q[s, a])", "γ is missing"),
        ("q[s, a] += alpha * (gamma * (r + future) - q[s, a])", "γ is misplaced"),
        ("q[s, a] += alpha * (r + gamma * (future - q[s, a]))", "γ is misplaced"),
        ("q[s, a] += r + gamma * future - q[s, a]", "α is missing"),
        ("q[s, a] += alpha * (r + gamma * future) - q[s, a]", "α is misplaced"),
        ("q[s, a] += alpha * r + gamma * future - q[s, a]", "α is misplaced"),
        ("q[s, a] += 0.1 * (r + gamma * future - q[s, a])", "α is fixed at 0.1"),
        ("q[s, a] += alpha * (r + gamma * q[n, step.next_action] - q[s, a])", "as SARSA does"),
        ("q[s, a] += alpha * (r - q[s, a])", "no future"),
        ("q[n, a] += alpha * (r + gamma * future - q[s, a])", "wrong cell"),
        ("q = q + alpha * r", "no update at all"),
    ],
)
def test_check_names_the_likely_mistake(update, hint):
    result = check_agent("a.py", source(update=update), "q-learning")
    assert not result.passed and hint in result.hint


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("right_in_another_form", 0, []),
        ("stops_at_time_limit", 1, ["time limit"]),
        ("argmax_for_max", 1, ["argmax"]),
        ("raises", 1, ["line 2", "IndexError"]),
        ("keeps_its_own_table", 1, ["q never changed"]),
        ("masked_agent", 0, []),
    ],
)
def test_the_check_command_judges_students_files(tdlab, name, status, words):
    code, out, _ = tdlab("check", AGENTS / f"{name}.py", "--json")
    result = json.loads(out)
    assert (code, result["passed"]) == (status, not status) and all(word in result["hint"] for word in words)
    if name == "argmax_for_max":
        assert result["step"] == 1 and result["expected"] != pytest.approx(result["got"])


def test_what_an_agent_prints_stays_out_of_the_json(tdlab, tmp_path):
    (tmp_path / "loud.py").write_text(source(update=f"print('hello'); {RIGHT}"))
    code, out, err = tdlab(
        "train", "frozen-lake", "--agent", tmp_path / "loud.py", "--set", "episodes=3", "--json"
    )
    assert (code, json.loads(out)["engine"]) == (0, "python") and "hello" in err


def test_a_run_stops_just_before_the_step_at_which_its_agent_fails():
    run, built_in = (
        run_of(source(update=f"assert not r; {RIGHT}")),
        Run(check({"env": {"id": "FrozenLake-v1"}}), "python"),
    )
    with pytest.raises(StudentError, match="AssertionError"):
        run.advance()
    built_in.advance(episodes=500)
    assert run.steps == built_in.branch.log.end_step[built_in.branch.log.reward.argmax()] - 1
