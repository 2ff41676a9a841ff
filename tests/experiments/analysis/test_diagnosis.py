import pytest

from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise, summary_rows

LAKE, GRID = "FrozenLake-v1", "tdlab/Grid-v0"
FAR = f"env.map={['S' + 'F' * 30 + 'G']}", "env.max_steps=40", "episodes=200"
THIN_ICE = f"env.map={['H' * 12, 'S' + 'F' * 10 + 'G', 'H' * 12]}"
GAINING = (
    'env.map=["SFG"]',
    "env.options.step_reward=1",
    "env.max_steps=10",
    "episodes=2000",
    "agent.alpha=0.5",
)
FINE = "env.bins.x={low=-2.4, high=2.4, count=100}"
CASES = [  # the kind, its words, settings with which it fires, and a change with which it stays quiet
    ("no-reward", "No reward was seen", [GRID, *FAR], 'env.map=["SFG"]'),
    ("no-reward", "goal was never reached", ["MountainCar-v0", "episodes=100"], "episodes=3000"),
    ("high-epsilon", "ε is still 0.9", [LAKE, "exploration.epsilon=0.9"], "exploration.epsilon=0.1"),
    (
        "circles",
        "lower γ",
        [GRID, 'env.map=["SFG"]', "agent.initial_value=2", "agent.gamma=1"],
        "agent.gamma=0.9",
    ),
    ("unvisited", "of 5,400 states", ["CartPole-v1", FINE, "episodes=500"], "env.bins.x=[]"),
    ("unreachable", "no path leads to it", [LAKE, 'env.map=["SHG"]'], 'env.map=["SFG"]'),
    ("unreachable", "within 5 steps", [LAKE, "env.max_steps=5"], "env.max_steps=10"),
    ("unreachable", "nearly out of reach", [LAKE, THIN_ICE, "episodes=500"], "env.options.is_slippery=false"),
    ("diverging", "never truly ends", [GRID, *GAINING, "agent.gamma=1"], "agent.gamma=0.9"),
]


@pytest.fixture
def findings(make_run):
    def find(*settings, **counts):
        run = make_run(*settings)
        run.advance(**counts)
        return {finding.kind: finding.text for finding in summarise(run, Evaluator(run.experiment)).diagnosis}

    return find


@pytest.mark.parametrize(("kind", "words", "settings", "cure"), CASES, ids=[case[1] for case in CASES])
def test_a_diagnosis_speaks_only_when_it_applies(findings, kind, words, settings, cure):
    assert words in findings(*settings)[kind]
    assert kind not in findings(*settings, cure)


def test_the_first_episodes_are_given_time(findings):
    assert findings(GRID, *FAR, episodes=20) == {}


@pytest.mark.filterwarnings("ignore:overflow")
def test_values_that_overflow_are_called_diverging(findings):
    assert "diverging" in findings(GRID, *GAINING, "env.options.step_reward=1e306", "agent.gamma=1")


def test_a_policy_that_is_paid_to_circle_is_not_told_to_train_for_longer(findings):
    paid = 'env.map=["SFFG"]', "env.max_steps=50", "env.options.rewards=[{row=0, column=1, reward=0.5}]"
    assert "circles" not in findings(GRID, *paid)


def test_a_schedule_that_ends_at_once_is_named_unless_the_run_has_learned_anyway(findings):
    sudden = "exploration.epsilon={shape='linear', start=1.0, end=0.0, over=0.001}", "episodes=1000"
    assert "first 20 of these 1,000" in findings(LAKE, *sudden)["short-schedule"]
    assert "short-schedule" not in findings(GRID, 'env.map=["SG"]', *sudden)


def test_an_agent_that_never_writes_its_table_gets_no_score(make_run):
    run = make_run(
        LAKE, 'env.map=["SG"]', "episodes=30", "agent.file=own.py", source="def learn(q, step): pass"
    )
    run.advance()
    summary = summarise(run, Evaluator(run.experiment))
    assert [finding.kind for finding in summary.diagnosis] == ["unchanged"]
    assert dict(summary_rows(run, summary))["Greedy policy"] == "none: q never changed"
