"""The expected tables and rewards are those that each script writes out itself."""

import json
import sys
from textwrap import dedent
from zipfile import ZipFile

import numpy as np
import pytest

from engine.errors import InputError
from experiments.runs.explanation import plain_text
from experiments.runs.snapshot import recorder_for
from experiments.scripts.kinds import kind_of_source
from experiments.scripts.recording import LATE
from experiments.scripts.run import ScriptRun
from experiments.scripts.session import Launch, ScriptSession, record
from experiments.scripts.status import notes_on, status_of
from experiments.storage.run_file import open_run, save_run

LEARNER = """\
import json, random
from collections import defaultdict
import gymnasium as gym
import numpy as np
env = gym.make("CliffWalking-v1", max_episode_steps=40)
{make}
totals = []
for episode in range(25):
    s, done = env.reset()[0], False
    totals.append(0)
    while not done:
        a = random.randrange(4)
        t, r, fell, late, _ = env.step(a)
        ahead = 0 if fell else max({cell} for s in [t] for a in range(4))
        {cell} += 0.5 * (r + 0.9 * ahead - {cell})
        s, done = t, fell or late
        totals[-1] += r
        {also}
json.dump([[[float({cell}) for a in range(4)] for s in range(48)], totals], open("own.json", "w"))
"""
FORMS = {
    "array": ("Q = np.zeros((48, 4))", "Q[s, a]"),
    "like the map": ("Q = np.zeros((4, 12, 4))", "Q[s // 12, s % 12, a]"),
    "actions first": ("Q = np.zeros((4, 48))", "Q[a, s]"),
    "lists": ("Q = [[0.0] * 4 for _ in range(48)]", "Q[s][a]"),
    "defaultdict": ("Q = defaultdict(lambda: np.zeros(4))", "Q[s][a]"),
    "pairs": ("Q = defaultdict(float)", "Q[s, a]"),
    "dict of dicts": ("Q = {s: dict.fromkeys(range(4), 0.0) for s in range(48)}", "Q[s][a]"),
    "keys of its own": ("Q = defaultdict(lambda: [0.0] * 4)", "Q[f'cell {s}'][a]"),
    "attribute": ("class A: pass\nagent = A(); agent.table = np.zeros((48, 4))", "agent.table[s, a]"),
}


@pytest.fixture
def write(tmp_path):
    def script(text, name="script.py"):
        (tmp_path / name).write_text(dedent(text))
        return tmp_path / name

    return script


def learner(form="array", also=""):
    return LEARNER.format(make=FORMS[form][0], cell=FORMS[form][1], also=also)


def start(path, **how):
    session = ScriptSession(Launch(path, seed=0, **how))
    session.advance(0)
    return ScriptRun(session.recording, session, "python")


def finish(path, **how):
    run = start(path, **how)
    while not run.finished:
        run.advance()
    return run


@pytest.mark.parametrize("form", FORMS)
def test_the_run_ends_with_the_scripts_own_table_and_rewards(write, form):
    run = finish(path := write(learner(form)))
    table, totals = json.loads(path.with_name("own.json").read_text())
    assert np.any(table) and np.array_equal(run.q, table)
    assert run.branch.log.reward.tolist() == totals and run.spec.scene == "grid"


def test_the_script_goes_no_further_than_the_run(write):
    run = start(write(learner(also="print('step')")))
    run.advance(3)
    assert run.recording.printed == "step\n" * 3
    run.advance(episodes=1)
    assert run.recording.printed.count("step") == run.steps == run.branch.log.end_step[0]
    assert status_of(run).place.line == 13 and status_of(run).update_place.line == 15


def test_the_learn_row_has_the_scripts_numbers_and_the_past_is_as_it_was(write):
    run = start(write(learner()))
    run.advance(1)
    first = run.q.copy()
    run.advance()
    run.diagnose()
    run.seek(1)
    told, reward = recorder_for(run).take().explanation, run.recording.steps[:1]["reward"][0]
    assert np.array_equal(run.q, first) and "max Q(s′,·)" in plain_text(told.rule)
    assert [term.value for term in told.numbers if term.value is not None] == pytest.approx(
        [0, 0.5, reward, 0.9, 0, 0, reward / 2]
    )


def test_a_recording_reopens_without_its_script_and_cannot_be_steered(write, tmp_path):
    run = finish(path := write(learner("defaultdict")))
    run.seek(70)
    run.branch.bookmarks[70] = "here"
    save_run(run, tmp_path / "a.tdlab")
    path.unlink()
    again = open_run(tmp_path / "a.tdlab", engine="python")
    assert (again.steps, again.branch.bookmarks, again.session) == (70, {70: "here"}, None)
    assert np.array_equal(again.q, run.q) and again.script == run.script
    assert str(tmp_path).encode() not in ZipFile(tmp_path / "a.tdlab").read("manifest.json")
    with pytest.raises(InputError, match="script's own"):
        again.drive(0)


def test_bins_of_its_own_are_found_and_a_large_table_loses_no_update(write):
    path = write("""
        import gymnasium as gym, numpy as np
        env, Q = gym.make("MountainCar-v0"), np.zeros((100, 100, 3))
        box = lambda seen: tuple(((seen - [-1.2, -0.07]) / [0.018, 0.0014]).astype(int))
        for _ in range(10):
            state, done = box(env.reset()[0]), False
            while not done:
                action = np.random.randint(3)
                seen, reward, _, done, _ = env.step(action)
                Q[state][action] += 0.1 * (reward + 0.9 * Q[box(seen)].max() - Q[state][action])
                state = box(seen)
        np.save("own.npy", Q)
    """)
    run = finish(path)
    assert np.array_equal(run.trainer.agent.parameters, np.load(path.with_name("own.npy")).reshape(-1, 3))
    changes = run.recording.changes[:]
    assert changes["step"].tolist() == list(range(2000)) and not (changes["flags"] & LATE).any()
    widths = (np.array(run.spec.variables[0].edges) + 1.2) / 0.018
    assert len(widths) > 5 and np.abs(widths - widths.round()).max() < 0.3


def test_an_environment_of_its_own_and_then_another(write):
    run = finish(
        write("""
        import gymnasium as gym, numpy as np
        class Corridor:
            def reset(self):
                self.at = 0
                return self.at
            def step(self, action):
                self.at += action
                return self.at, -1, self.at == 4
        env, q = Corridor(), np.zeros((5, 2))
        for _ in range(20):
            s, done = env.reset(), False
            while not done:
                t, r, done = env.step(1)
                q[s, 1], s = r + q[t, 1], t
        pole = gym.make("CartPole-v1")
        pole.reset()
        for _ in range(3):
            pole.step(0)
        """)
    )
    assert run.q[:, 1].tolist() == [-4, -3, -2, -1, 0] and run.episodes == 20 and not run.can_be_scored
    run.show(1, None)
    assert (run.spec.scene, run.steps, run.has_values) == ("cart_pole", 3, False)


def test_a_notebook_for_the_old_gym_runs_without_its_magics_sleeps_and_plots(write):
    cells = [
        "!pip install gym\n%matplotlib inline\nimport gym, time\nfrom IPython.display import clear_output",
        "%%time\nimport matplotlib.pyplot as plt\nfigure, (a, b) = plt.subplots(1, 2)",
        "env = gym.make('Taxi-v2').env",
        "env.seed(0)\nenv.reset()",
        "for _ in range(env.nA):\n    s, r, done, info = env.step(0)\n    time.sleep(99)",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]}
    recording = record(Launch(write(json.dumps(notebook), "a.ipynb")), 100)
    assert (recording.outcome, len(recording)) == ("finished", 6) and "Taxi-v2 as" in notes_on(recording)[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("__import__('os')._exit(3)", "ended its process"),
        ("__import__('os').abort()", "ended its process"),
        ("any(iter(int, 1))", "still running"),
    ],
)
def test_trouble_gets_its_line_and_the_steps_are_kept(write, line, words):
    run = start(write(learner(also=f"if episode == 2: {line}")))
    run.session.launch = Launch(run.recording.path, patience=2.5)
    run.advance()
    assert run.recording.error.startswith("script.py, line 18:") and words in run.recording.error
    assert run.finished and run.steps == run.branch.log.end_step[1] + 1 and run.q.any()


def test_train_reports_the_table_and_the_rule_and_keeps_output_out_of_the_json(
    tdlab, write, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    path = write("import sys; print(sys.argv[1:])\n" + learner())
    options = "--steps", 500, "--python", sys.executable, "--save", "a.tdlab", "--json"
    status, out, err = tdlab("train", path, *options, "--", "--fast")
    result = json.loads(out)
    assert (status, result["steps"], result["table"], result["rule"]) == (0, 500, "Q", "q-learning")
    assert "['--fast']" in err
    assert tdlab("export", "a.tdlab", "--log", "a.csv", "--report", "a.html")[0] == 0
    assert "CliffWalking" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "words"),
    [("x = 1", "trains nothing"), ("import no_such_package", "--python"), ("x = (", "line 1")],
)
def test_a_script_that_takes_no_step_is_refused(tdlab, write, text, words):
    status, out, err = tdlab("train", write(text))
    assert (status, out) == (2, "") and words in err


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("def learn(q, step): pass", "agent"),
        ("class Maze(gym.Env): pass", "environment"),
        ("class Maze(gym.Env): pass\nenv = Maze()\nenv.reset()\nprint(env.step(0))", "environment"),
        ("class Maze(gym.Env): pass\nenv = Maze()\nq[env.reset()] = env.step(0)", "script"),
        ("def learn(s, a, r, t): pass\nenv.reset()", "script"),
    ],
)
def test_a_files_kind_is_told_from_its_text(text, kind):
    assert kind_of_source(text) == kind
