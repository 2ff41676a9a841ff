"""Policy-gradient scripts, in a world whose rewards vary, and in one that pays 1 a step like CartPole."""

import pytest

from experiments.marking.script_check import check_script
from experiments.scripts.diagnosis import diagnose
from experiments.scripts.run import ScriptRun
from experiments.scripts.session import Launch, record
from experiments.storage.run_file import open_run, save_run

SCRIPT = """
import numpy as np
class World:
    def reset(self):
        self.t = 0
        return np.zeros(3)
    def step(self, a):
        self.t += 1
        return np.random.rand(3), PAY, self.t == 5 + episode % 3, False, {}
env, w, gamma, G, kept = World(), np.zeros(3), 0.9, 0.0, []
for episode in range(14):
    x, done, rewards, grads, returns = env.reset(), False, [], [], []
    while not done:
        x, reward, done, _, _ = env.step(int(np.random.rand() < 0.5))
        rewards.append(reward)
        grads.append(x)
    LEARN
"""
FUNCTION = """
def discounted(rewards):
    out, total = np.zeros(len(rewards), np.float32), 0
    for t in reversed(range(len(rewards))):
        total = rewards[t] + gamma * total
        out[t] = total
    return out
"""
PAYS = {"varied": "self.t**2 / 2", "alike": "1.0", "last": "float(self.t == 5 + episode % 3)"}
USE = "\nfor grad, R in zip(grads, returns):\n    w += 0.01 * R * grad"
NORMALISE = "\nreturns = np.array(returns)\nreturns = (returns - returns.mean()) / (returns.std() + 1e-8)"
BACKWARDS = "G = 0\nfor r in rewards[::-1]:\n    G = r + gamma * G\n    returns.insert(0, G)"
IN_PLACE = (
    "G = 0\nfor t in range(len(rewards) - 1, -1, -1):\n    G = gamma * G + rewards[t]\n    w += G * grads[t]"
)
SLICED = """for t, grad in enumerate(grads):
    G = sum(gamma**k * r for k, r in enumerate(rewards[t:]))
    w += G * grad"""
BATCHED = """kept += rewards
if episode % 2:
    returns, kept = discounted(kept), []
    returns -= returns.mean()"""

RIGHT = {
    "a list": BACKWARDS + USE,
    "normalised": BACKWARDS + NORMALISE + USE,
    "normalised unseen": "returns = (lambda x: (x - x.mean()) / x.std())(discounted(rewards))" + USE,
    "in a backward loop": IN_PLACE,
    "by slices": SLICED,
    "written out": SLICED.replace("G = sum", "w += grad * sum").removesuffix("w += G * grad"),
    "a baseline": "returns = discounted(rewards)\nfor t, x in enumerate(grads):\n"
    "    w += 0.01 * gamma**t * (returns[t] - w @ x) * x",
    "comprehension": "returns = discounted(rewards)\nw += sum(\n[R * g for g, R in zip(grads, returns)]\n)",
    "from the start": "returns = np.cumsum((rewards * gamma ** np.arange(len(rewards)))[::-1])[::-1]" + USE,
    "of the whole episode": "returns = [discounted(rewards)[0]] * len(rewards)" + USE,
    "in batches": BATCHED.replace("+= rewards", "+= [*discounted(rewards)]").replace(
        "discounted(k", "np.array(k"
    ),
    "undiscounted": "gamma = 1\n" + IN_PLACE,
}
UNUSUAL = {
    "all turned round": "rewards.reverse(); grads.reverse(); G = 0\nfor r, x in zip(rewards, grads):\n"
    "    G = r + gamma * G\n    w += G * x",
    "counted down": IN_PLACE.replace(
        "t in range(len(rewards) - 1, -1, -1):", "i in range(len(rewards)):\n    t = -1 - i"
    ),
    "no pay for the end": "rewards[-1] = 0\n" + BACKWARDS + USE,
    "bootstrapped": BACKWARDS.replace("G = 0", "G = np.random.rand()") + USE,
    "one step": "I = 1.0\nfor r, x in zip(rewards, grads):\n    w += I * (r - w @ x) * x\n    I *= gamma",
}
# The hint, and for the varied rewards 0.5, 2, 4.5, 8 and 12.5, the first step's number.
WRONG = {
    "forwards": (BACKWARDS.replace("[::-1]", "").replace("insert(0, ", "append(") + NORMALISE + USE, "", 0.5),
    "not turned round": (BACKWARDS.replace("insert(0, ", "append(") + USE, "last", 12.5),
    "no discount": (IN_PLACE.replace("gamma * G", "G"), "not discounted", 27.5),
    "a step late": (SLICED.replace("[t:]", "[t + 1 :]"), "off by one", 2 + 4.05 + 6.48 + 9.1125),
    "discounted once more": (SLICED.replace("**k", "**(k + 1)"), "discount is off", 0.9 * 19.97825),
    "no sum": ("returns = [gamma**t * r for t, r in enumerate(rewards)]" + USE, "only its own", 0.5),
    "never reset": (BACKWARDS.removeprefix("G = 0\n") + NORMALISE + USE, "runs on", None),
    "across a batch": (BATCHED, "runs on", None),
}


@pytest.fixture
def script(tmp_path):
    def script(learn, pay="varied"):
        path = tmp_path / "reinforce.py"
        text = SCRIPT.replace("PAY", PAYS[pay]).replace("LEARN", learn.replace("\n", "\n    "))
        path.write_text(FUNCTION * ("discounted(" in learn) + text)
        return path

    return script


def recorded(path):
    recording = record(Launch(path, seed=0), 1000)
    assert not recording.error
    return recording


@pytest.mark.parametrize("learn", RIGHT.values(), ids=RIGHT)
def test_right_returns_pass_in_any_usual_form(script, learn):
    found = diagnose(recorded(script(learn, "alike")))
    assert (found.passed, found.findings) == (True, ()) and "not checked" in found.summary


@pytest.mark.parametrize("learn", UNUSUAL.values(), ids=UNUSUAL)
def test_right_numbers_that_look_like_a_slip_are_not_accused(script, learn):
    assert diagnose(recorded(script(learn, "alike"))).passed is not False


def test_where_only_the_end_pays_the_rewards_are_no_forward_sum(script):
    learn = "for reward, x in zip(rewards, grads):\n    w += (reward - w @ x) * x"
    assert diagnose(recorded(script(learn, "last"))).passed is None


@pytest.mark.parametrize(("learn", "hint", "got"), WRONG.values(), ids=WRONG)
def test_wrong_returns_are_found_with_both_numbers(script, learn, hint, got):
    assert diagnose(recorded(script(learn, "alike"))).passed is False
    first = diagnose(recorded(script(learn))).findings[0]
    assert first.wrong and hint in first.hint
    if got is not None:
        assert (first.step, first.expected, first.got) == pytest.approx((1, 19.97825, got))


def test_check_gives_the_line_and_a_saved_recording_keeps_the_finding(script, tmp_path):
    path = script(WRONG["never reset"][0])
    result = check_script(path, None, None, 20, lambda: None)
    line = next(n for n, text in enumerate(path.read_text().split("\n"), 1) if "returns.mean" in text)
    assert (result.passed, result.step, result.situation) == (False, 6, f"reinforce.py, line {line}.")
    save_run(ScriptRun(recorded(path), engine="python"), tmp_path / "saved.tdlab")
    assert "runs on" in open_run(tmp_path / "saved.tdlab", engine="python").own_findings()[0]


def test_right_returns_do_not_pass_for_a_named_rule(script):
    assert diagnose(recorded(script(IN_PLACE)), algorithm="sarsa").passed is None
