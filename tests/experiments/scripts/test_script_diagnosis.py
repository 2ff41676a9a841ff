"""Each script says for itself at which step its slip first matters, so no expected step comes from tdlab."""

import pytest

from experiments.scripts.diagnosis import diagnose, terms_of
from experiments.scripts.session import Launch, record

SCRIPT = """
from collections import defaultdict
import numpy as np
WORLD
rng, alpha, gamma, epsilon, steps, told = np.random.default_rng(3), 0.3, 0.9, 0.3, 0, False
q, other, visits = np.zeros((12, 4)), np.zeros((12, 4)), defaultdict(int)
def pick(s):
    best = np.flatnonzero(q[s] == q[s].max())
    return int(rng.integers(4) if rng.random() < epsilon else rng.choice(best))
def tell(differs):
    global told
    if differs and not told:
        told = print(steps) or True
for episode in range(1000):
    s, over, seen = env.reset(), False, []
    a = pick(s)
    EPISODE
    while not over:
        n, r, ended, late, _ = env.step(a)
        steps, over, b = steps + 1, ended or late, pick(n)
        old, best = q[s, a], 0 if ended else q[n].max()
        taken = 0 if ended else q[n, b]
        right = old + alpha * (r + gamma * best - old)
        UPDATE
        s, a = n, b
"""
# A class of its own starts much sooner than Gymnasium does. Some steps end the episode wherever they lead.
WORLD = """
class Ring:
    actions = 4
    def reset(self):
        self.s, self.t = 0, 0
        return self.s
    def step(self, a):
        self.s, self.t = (self.s + [1, 2, -1, 0][a] + int(rng.integers(2))) % 12, self.t + 1
        ended = bool(rng.random() < 0.08)
        return self.s, 5.0 if ended else -1.0 - self.s % 2, ended, self.t == 20, {}
env = Ring()
"""


@pytest.fixture
def run(tmp_path):
    def run(update, episode="pass", *changes, steps=2000, world=WORLD):
        text = SCRIPT.replace("WORLD", world).replace("EPISODE", episode)
        text = text.replace("UPDATE", update.strip().replace("\n", "\n        "))
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "s.py").write_text(text)
        recording = record(Launch(tmp_path / "s.py", seed=0), steps)
        assert not recording.error
        return recording

    return run


def line_of(recording, finding):
    return recording.source.split("\n")[finding.line - 1].strip()


Q_LEARNING = "q[s, a] = right"
SARSA = "q[s, a] += alpha * (r + gamma * taken - old)"
COUNTED = "visits[s, a] += 1\nq[s, a] += (r + gamma * best - old) / visits[s, a]"
EXPECTED = """
epsilon *= 0.9999
q[s, a] += alpha * (r + gamma * (not ended) * ((1 - epsilon) * q[n].max() + epsilon * q[n].mean()) - old)
"""
DOUBLE = """
one, two = (q, other) if rng.random() < 0.5 else (other, q)
one[s, a] += alpha * (r + gamma * (not ended) * two[n, one[n].argmax()] - one[s, a])
"""
MONTE_CARLO = """
seen, g = [*seen, (s, a, r)], 0
for x, y, z in reversed(seen * over):
    g = z + gamma * g
    q[x, y] += alpha * (g - q[x, y])
"""
N_STEP = """
seen.append((s, a, r))
while len(seen) >= (1 if over else 3):
    g = sum(gamma**k * x[2] for k, x in enumerate(seen)) + gamma ** len(seen) * taken
    x, y, _ = seen.pop(0)
    q[x, y] += alpha * (g - q[x, y])
"""
TRACES = "other[s, a] += 1\nq += alpha * (r + gamma * taken - old) * other\nother *= gamma * 0.5 * (not over)"
DYNA = """
visits[s, a] = r, n, ended
for x, y in (s, a), list(visits)[rng.integers(len(visits))]:
    z, m, end = visits[x, y]
    q[x, y] += alpha * (z + gamma * (not end) * q[m].max() - q[x, y])
"""
RIGHT = {
    "q-learning": (Q_LEARNING, "q-learning", 0.3, ""),
    "worked out": ("q[s, a] += 3 / 10 * (r + 9 / 10 * best - old)", "q-learning", 0.3, ""),
    "sarsa": (SARSA, "sarsa", 0.3, ""),
    "expected": (EXPECTED, "expected-sarsa", 0.3, ""),
    "double": (DOUBLE, "double-q", 0.3, ""),
    "by visits": (COUNTED, "q-learning", None, "visits"),
    "by episode": (Q_LEARNING + "\nalpha *= 0.99 if over else 1", "q-learning", None, "episode"),
    "by step": (Q_LEARNING + "\nalpha *= 0.999", "q-learning", None, "each step"),
    "shaped": ("q[s, a] = right + alpha * n / 7 * (not ended)", "q-learning", 0.3, "rewards of its own"),
    "penalised": ("q[s, a] = right + alpha * (-200 - r) * ended", "q-learning", 0.3, "rewards of its own"),
    "monte carlo": (MONTE_CARLO, "monte-carlo", 0.3, ""),
    "n-step": (N_STEP, "n-step-sarsa", 0.3, "n = 3"),
    "traces": (TRACES, "sarsa-lambda", 0.3, "λ = 0.5"),
}


@pytest.mark.parametrize(("update", "rule", "alpha", "form"), RIGHT.values(), ids=RIGHT)
def test_a_right_script_is_named_with_its_numbers(run, update, rule, alpha, form):
    found = diagnose(run(update))
    assert (found.passed, found.rule, found.findings) == (True, rule, ())
    assert (found.alpha, found.gamma) == pytest.approx((alpha, 0.9)) and form in found.form


@pytest.mark.parametrize("name", ["q-learning", "sarsa", "traces"])
def test_after_few_steps_it_names_the_right_rule_or_none(run, name):
    update, rule, *_ = RIGHT[name]
    for steps in 1, 12, 30, 60:
        found = diagnose(run(update, "pass", "5.0 if", "-5.0 if", steps=steps))
        assert found.passed is not False and found.rule in (None, rule) and found.gamma in (None, 0.9)
        assert "legal" not in found.form


def test_a_maximum_over_the_legal_actions_is_q_learning(run):
    masked = "q[s] == q[s].max()", "q[s, :3] == q[s, :3].max()", "integers(4)", "integers(3)"
    found = diagnose(run(Q_LEARNING, "pass", *masked, "q[n].max()", "q[n, :3].max()", "5.0 if", "-5.0 if"))
    assert (found.passed, found.rule) == (True, "q-learning") and "legal" in found.form


UNUSUAL = {
    "planning": DYNA,
    "clipped": "q[s, a] += alpha * np.clip(r + gamma * best - old, -1, 1)",
    "noisy reward": "q[s, a] = right + alpha * rng.normal()",
    "softmax": "p = np.exp(q[n])\nq[s, a] += alpha * (r + gamma * (not ended) * p @ q[n] / p.sum() - old)",
    "costs": "q[s, a] += alpha * (r + gamma * (not ended) * q[n].min() - old)",
    "masked in the update alone": "q[s, a] += alpha * (r + gamma * (not ended) * q[n, 1:].max() - old)",
    "goal set outright": "q[s, a] = 0 if ended else right",
    "frozen copy": "q[s, a] += alpha * (r + gamma * (not ended) * other[n].max() - old)\n"
    "if over: other[:] = q",
}


@pytest.mark.parametrize("update", UNUSUAL.values(), ids=UNUSUAL)
def test_a_way_of_its_own_is_not_accused(run, update):
    found = diagnose(run(update))
    assert found.passed is None and "cannot tell" in found.summary


SLIPS = {
    "past the end": "old + alpha * (r + gamma * q[n].max() - old)",
    "argmax": "old + alpha * (r + gamma * (not ended) * q[n].argmax() - old)",
    "this state": "old + alpha * (r + gamma * (not ended) * q[s].max() - old)",
    "no future": "old + alpha * (r - old)",
    "discounts the future only": "old + alpha * gamma * (r + best) - alpha * old",
    "subtracted outside": "old + alpha * (r + gamma * (best - old))",
    "multiplies the target alone": "old + alpha * (r + gamma * best)",
    "use +=": "alpha * (r + gamma * best - old)",
    "wrong sign": "old - alpha * (r + gamma * best - old)",
    "last step": "old if ended else right",
}


@pytest.mark.parametrize(("words", "value"), SLIPS.items(), ids=SLIPS)
def test_a_slip_is_found_at_the_first_step_at_which_it_matters(run, words, value):
    recording = run(f"q[s, a] = {value}\ntell(abs(q[s, a] - right) > 1e-12)", steps=800)
    first = diagnose(recording).findings[0]
    assert (first.wrong, first.step) == (True, int(recording.printed)) and words in first.text
    assert line_of(recording, first) == f"q[s, a] = {value}" and first.expected != pytest.approx(first.got)


def test_where_only_endings_pay_a_misplaced_gamma_is_no_reward_of_its_own(run):
    update = "q[s, a] += alpha * (gamma * (r + best) - old)\ntell(r)"
    recording = run(update, "pass", "-1.0 - self.s % 2", "0.0")
    first = diagnose(recording).findings[0]
    assert (first.wrong, first.step) == (True, int(recording.printed))
    assert (first.expected, first.got) == pytest.approx((0.3 * 5, 0.3 * 0.9 * 5))


def test_an_unknown_slip_is_pointed_out_but_fails_nothing(run):
    recording = run("q[s, a] = right + alpha * gamma * best**2 / 99\ntell(best)")
    found = diagnose(recording)
    assert (found.passed, found.findings[0].step) == (None, int(recording.printed))


def test_sarsa_that_takes_another_action_than_it_learned_from(run):
    update = SARSA + "\nb = pick(n)\ntell(not over and n != s and q[n, b] != taken)"
    recording = run(update)
    first = diagnose(recording).findings[0]
    assert (first.wrong, first.kind, first.step) == (True, "another action", int(recording.printed))


def test_a_state_that_is_never_advanced(run):
    recording = run(
        "tell(seen and seen[-1] != 0)\nseen.append(n)\n" + Q_LEARNING, "pass", "s, a = n, b", "a = pick(s)"
    )
    first = diagnose(recording).findings[0]
    assert (first.wrong, first.step) == (True, int(recording.printed)) and "set s to" in first.text


def test_a_state_that_is_advanced_too_soon(run):
    recording = run("tell(s != n)\ns = n\nq[s, a] += alpha * (r + gamma * best - q[s, a])")
    first = diagnose(recording).findings[0]
    assert (first.wrong, first.kind, first.step) == (True, "next state updated", int(recording.printed))


def test_an_epsilon_that_is_reset_or_never_falls_is_a_note(run):
    recording = run(Q_LEARNING + "\nepsilon *= 0.9", "epsilon = 0.8; tell(episode)")
    found = diagnose(recording)
    assert found.passed and [(f.kind, f.step) for f in found.findings] == [
        ("epsilon reset", int(recording.printed) + 1)
    ]
    assert line_of(recording, found.findings[0]).startswith("epsilon = 0.8")
    found = diagnose(run(Q_LEARNING + "\nepsilon *= 0.9 if over else 1", "epsilon = 1.0"))
    assert found.passed and [(f.kind, f.step) for f in found.findings] == [("epsilon stuck", 1)]


def test_ties_are_a_finding_only_while_they_keep_it_from_learning(run):
    first = "rng.choice(best)", "best[0]"
    found = diagnose(run(Q_LEARNING, "pass", *first, "5.0 if ended else -1.0 - self.s % 2", "0.0"))
    assert (found.passed, [f.kind for f in found.findings]) == (None, ["ties"]) and "yet" in found.summary
    assert not diagnose(run(Q_LEARNING, "pass", *first)).findings


def test_a_time_limit_taken_for_an_ending_and_an_unused_gamma_are_notes(run):
    found = diagnose(run("q[s, a] += alpha * (r + (not over) * best - old)"))
    assert (found.passed, found.gamma, [f.kind for f in found.findings]) == (
        True,
        1,
        ["unused", "time limit"],
    )


def test_while_every_next_action_is_greedy_it_does_not_guess_between_two_rules(run):
    recording = run(SARSA, "epsilon = 0")
    found = diagnose(recording)
    assert (found.passed, found.rule, found.fitting[:2]) == (True, None, ("q-learning", "sarsa"))
    assert diagnose(recording, algorithm="sarsa").passed


def test_another_rule_than_the_one_asked_for_is_wrong_where_they_first_differ(run):
    recording = run(SARSA + "\ntell(not over and taken != best)")
    first = diagnose(recording, algorithm="q-learning").findings[0]
    assert (first.wrong, first.step) == (True, int(recording.printed)) and "right for SARSA" in first.text


def test_the_terms_of_an_update_are_the_scripts_own(run):
    recording = run(
        SARSA
        + "\nif steps > 500 and not over and not told: told = not print(steps, s, a, old, r, taken, n, b)"
    )
    step, s, a, old, r, taken, n, b = map(float, recording.printed.split())
    found, changes = diagnose(recording), recording.changes_in(0, int(step) - 1)
    q = recording.tables[found.table].first_values()
    q[changes["row"], changes["action"]] = changes["new"]
    new = old + 0.3 * (r + 0.9 * taken - old)
    assert terms_of(recording, found, int(step) - 1, q) == pytest.approx(
        (s, a, old, new, 0.3, r, 0.9, taken, n, b)
    )
