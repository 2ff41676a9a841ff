"""Things that public tutorials do, each in a script of a few lines."""

import pytest

from experiments.scripts.diagnosis import diagnose
from experiments.scripts.session import Launch, record

OLD_LOOP = """
import numpy as np
q = np.ones((env.observation_space.n, env.action_space.n))
while True:
    s, done = env.reset(), False
    while not done:
        a = np.random.randint(env.action_space.n)
        n, r, done, _ = env.step(a)
        env.render()
        q[s, a] += 0.5 * (r + (0 if done else 0.8 * q[n].max()) - q[s, a])
        s = n
"""
OPENINGS = {
    "renders before reset": "import gym\nenv = gym.make('Taxi-v2').env\nenv.render()",
    "insists on an old gym": "import gym\nassert gym.__version__ < '0.19'\nenv = gym.make('Taxi-v3')",
    "calls the class": "from gym.envs.toy_text import FrozenLakeEnv\nenv = FrozenLakeEnv(is_slippery=False)",
    "draws with a turtle": "import gym, turtle\nturtle.Turtle().forward(5)\nenv = gym.make('FrozenLake-v0')",
}
CORRIDOR = """
import random
import numpy as np
class Corridor:
    possibleActions = ["L", "R"]
    def reset(self):
        self.x = 0
        return 0
    def step(self, action):
        self.x = max(0, self.x + (1 if action in ("R", 1) else -1))
        return self.x, -1, self.x == 5, None
env = Corridor()
TABLE
while True:
    s, done = env.reset(), False
    while not done:
        a = random.choice(CHOICES)
        n, r, done, _ = env.step(a)
        UPDATE
        s = n
"""
TABLES = {
    "pairs with words": (
        "Q = {(x, y): 0 for x in range(6) for y in 'LR'}",
        "'LR'",
        "Q[s, a] += 0.5 * (r + 0.8 * max(Q[n, 'L'], Q[n, 'R']) - Q[s, a])",
        "q-learning",
    ),
    "rows with words": (
        "Q = {x: {'R': 0, 'L': 0} for x in range(6)}",
        "'LR'",
        "Q[s][a] += 0.5 * (r + 0.8 * max(Q[n].values()) - Q[s][a])",
        "q-learning",
    ),
    "two in a list": (
        "qs = [np.zeros((6, 2)), np.zeros((6, 2))]",
        "(0, 1)",
        "random.shuffle(qs); qs[0][s, a] += 0.5 * (r + 0.8 * qs[1][n, qs[0][n].argmax()] - qs[0][s, a])",
        "double-q",
    ),
}


def diagnosed(tmp_path, text):
    (tmp_path / "s.py").write_text(text)
    recording = record(Launch(tmp_path / "s.py", seed=0), 400)
    assert not recording.error
    found = diagnose(recording)
    return found.rule, found.alpha, found.gamma, found.passed


@pytest.mark.parametrize("opening", OPENINGS.values(), ids=OPENINGS)
def test_an_old_script_runs_and_is_named(tmp_path, opening):
    assert diagnosed(tmp_path, opening + OLD_LOOP) == ("q-learning", 0.5, 0.8, True)


@pytest.mark.parametrize(("table", "choices", "update", "rule"), TABLES.values(), ids=TABLES)
def test_the_table_is_found(tmp_path, table, choices, update, rule):
    text = CORRIDOR.replace("TABLE", table).replace("CHOICES", choices).replace("UPDATE", update)
    assert diagnosed(tmp_path, text) == (rule, 0.5, 0.8, True)
