"""What holds for users' code, wherever it runs."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from engine.errors import InputError
from engine.user_code import process
from engine.user_code.child import channel, messages
from engine.user_code.errors import frames_in
from experiments.config.reading import check, load
from experiments.runs.run import Run
from experiments.storage.run_file import open_run, save_run
from experiments.studies.reading import load_study
from experiments.studies.runner import run_study
from experiments.user_agents import agent_code
from experiments.user_agents.agent import StudentError

ROOT = Path(__file__).parents[3]
AGENTS = ROOT / "tests" / "inputs" / "agents"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
WORLD = """
import gymnasium
class World(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    calls = 0
    def reset(self, seed=None, options=None):
        return 0, {{}}
    def step(self, action):
        {line}
        return 1, 7.0, True, False, {{"who": self, "mask": self.np_random.random(2) < 2}}
gymnasium.register("World-v0", World)
"""


@pytest.fixture
def agent_run(tmp_path):
    def make(text, env="FrozenLake-v1", engine="auto", **files):
        for name, content in ({"mine": text} | files).items():
            (tmp_path / f"{name}.py").write_text(content)
        return Run(check({"env": {"id": env}, "agent": {"file": str(tmp_path / "mine.py")}}), engine)

    return make


@pytest.fixture
def world(tmp_path):
    def make(line="pass", more=""):
        (tmp_path / "envs.py").write_text(WORLD.format(line=line))
        (tmp_path / "e.toml").write_text(f'episodes = 4\nenv.id = "envs:World-v0"\n{more}')
        return Run(load(tmp_path / "e.toml", trust=True), "python")

    return make


def is_alive(pid):
    if sys.platform == "win32":
        listed = subprocess.check_output(["tasklist", "/fo", "csv", "/nh"])
        return re.search(rb'(?m)^"[^"]*","%d"' % pid, listed) is not None
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def eventually(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never came to that")


def test_an_agents_own_modules_win_and_none_of_tdlabs_is_loaded(agent_run, tmp_path):
    (tmp_path / "agents").mkdir()  # with no __init__.py
    (tmp_path / "agents" / "rule.py").write_text("X = 4")
    text = """
import sys
assert not {"envs", "agents", "engine", "experiments", "main", "numba"} & set(sys.modules)
import envs, main, agents.rule, random
def learn(q, step):
    q[0, 0] = envs.X + main.X + agents.rule.X + int(random.random())
"""
    run = agent_run(text, envs="X = 1", main="X = 2", random="raise SystemExit", signal="raise SystemExit")
    run.advance(steps=1)
    assert run.q[0, 0] == 7


def test_a_module_beside_the_agent_starts_afresh_with_each_replay_and_shows_its_line(agent_run):
    beside = "calls = []\ndef count():\n    calls.append(1)\n    return len(calls) / (len(calls) != 9)"
    run = agent_run("import beside\ndef learn(q, step):\n    q[0, 0] = beside.count()", beside=beside)
    run.advance(steps=6)
    run.seek(2)
    assert run.q[0, 0] == 2
    with pytest.raises(StudentError, match=r"beside.py, line 4:\n    return len.*\nZeroDivisionError"):
        run.advance()


@pytest.mark.parametrize(("name", "line"), [("sleeps", 6), ("swallows_interrupts", 4)])
def test_a_stuck_agent_is_stopped_at_its_line_and_the_run_is_saved(tdlab, tmp_path, name, line):
    saved = tmp_path / "a.tdlab"
    status, _, err = tdlab("train", "frozen-lake", "--agent", AGENTS / f"{name}.py", "--save", saved)
    assert status == 2 and f"{name}.py, line {line}:" in err and "still running" in err
    assert open_run(saved, trust=True).steps > 0


@pytest.mark.parametrize("kept", [0, 40, 70, 110, 130])
def test_a_dump_that_the_kill_cut_short_gives_way_to_the_one_before(kept):
    dump = (
        b'Thread 1 (most recent call first):\n  File "stacks.py", line 9 in watch\n\n'
        b'Thread 2 (most recent call first):\n  File "Jos\\xe9.py", line 6 in learn\n'
        b'  File "serving.py", line 70 in serve\n'
    )
    assert frames_in(dump + dump[:kept]) == [("serving.py", 70), ("José.py", 6)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def learn(q, step):\n    sum(range(10**15))", "line 2:.*\n.*\nIt is still running"),
        ("x = 1\nwhile x: pass", "line 2:.*\n.*\nIt is still running"),
        ("import ctypes\ndef learn(q, step):\n    ctypes.memset(0, 0, 1)", "line 3"),
        ("import os\ndef learn(q, step):\n    os._exit(3)", "mine.py: It ended its process, with status 3"),
    ],
    ids=["one C call", "at import", "crash", "exit"],
)
def test_whatever_the_code_does_it_ends_in_a_message(agent_run, monkeypatch, text, words):
    monkeypatch.setattr(agent_code, "LOADING", process.PATIENCE)
    with pytest.raises(StudentError, match=words):
        agent_run(text).advance()


@pytest.mark.parametrize("head", ["", "import os"], ids=["stateless", "may remember"])
def test_a_failing_learn_is_called_once_and_nothing_is_printed_twice(agent_run, capsys, head):
    run = agent_run(
        f"{head}\ndef learn(q, step):\n    q[5, 0] += 1\n    print(q[5, 0])\n    1 / int(q[5, 0] < 50)"
    )
    with pytest.raises(StudentError, match="ZeroDivisionError"):
        run.advance()
    assert capsys.readouterr().out.split() == [f"{n}.0" for n in range(1, 51)]
    assert run.q[5, 0] == run.steps > 0


def test_an_agent_that_turns_slow_hands_back_within_a_few_steps(agent_run):
    run = agent_run(
        "import time\ndef learn(q, step):\n    q[5, 0] += 1\n    time.sleep(0.2 * (q[5, 0] > 3000))"
    )
    while run.steps <= 3000:
        run.advance(seconds=0)
    assert run.steps <= 3003 and run.trainer.last_step().updates["new"].tolist() == [run.steps]


def test_the_debugger_works_and_time_at_its_prompt_is_no_hang(agent_run, monkeypatch, capsys):
    class Thoughtful(io.StringIO):
        def readline(self):
            time.sleep(0.6)
            return super().readline()

    monkeypatch.setattr(agent_code, "PATIENCE", 2.0)
    monkeypatch.setattr(sys, "stdin", Thoughtful("p step.gamma * 0 + 42\nn\nn\nn\nn\n"))
    text = "def learn(q, step):\n    if not q.any():\n        breakpoint()\n    q[0, 0] += 1"
    run = agent_run(text, code="raise SystemExit")
    run.advance(steps=3)
    assert run.q[0, 0] == 3 and "(Pdb) 42.0" in capsys.readouterr().out


@pytest.fixture
def command(tmp_path):
    """Starts `train` on an agent that first writes down its process, and then does this at each step."""
    started = []

    def start(line):
        mark = "open('pid.new', 'w').write(str(os.getpid())); os.replace('pid.new', 'pid')"
        (tmp_path / "a.py").write_text(f"import os, time\ndef learn(q, step):\n    {mark}\n    {line}")
        arguments = ROOT / "main.py", "train", "cliff", "--agent", "a.py", "--save", "a.tdlab"
        started.append(subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, process_group=0))
        eventually((tmp_path / "pid").exists)
        return started[-1], int((tmp_path / "pid").read_text())

    yield start
    for tdlab in started:
        tdlab.kill()
        tdlab.wait()


def test_the_code_does_not_outlive_a_killed_tdlab(command):
    tdlab, pid = command("sum(range(10**15))")
    assert is_alive(pid)
    tdlab.kill()
    eventually(lambda: not is_alive(pid))


@posix
def test_a_suspension_is_no_hang_and_ctrl_c_saves(command, tmp_path):
    tdlab, pid = command("time.sleep(0.05)")
    for stop in signal.SIGSTOP, signal.SIGCONT:
        os.killpg(tdlab.pid, stop)
        os.kill(pid, stop)
        time.sleep(process.PATIENCE + 1 if stop == signal.SIGSTOP else 0.5)
    os.killpg(tdlab.pid, signal.SIGINT)
    assert tdlab.wait() == 130 and not is_alive(pid)
    assert open_run(tmp_path / "a.tdlab", trust=True).steps > 0


def test_the_agents_open_files_are_written_out_when_a_command_ends(tmp_path):
    text = "import atexit\natexit.register(print, 'bye')\nlog = open('log', 'w')\n"
    (tmp_path / "a.py").write_text(text + "def learn(q, step):\n    log.write('x')")
    arguments = "train", "frozen-lake", "--agent", "a.py", "--set", "episodes=2", "--json"
    done = subprocess.run([sys.executable, ROOT / "main.py", *arguments], cwd=tmp_path, capture_output=True)
    assert (tmp_path / "log").read_text() == "x" * json.loads(done.stdout)["steps"]
    assert done.stderr.strip() == b"bye"


def test_a_study_keeps_one_process_for_all_its_seeds(tmp_path):
    mark = f"open({str(tmp_path)!r} + f'/{{os.getpid()}}.pid', 'w').close()"
    (tmp_path / "a.py").write_text(f"import os\n{mark}\ndef learn(q, step):\n    step.next_action")
    (tmp_path / "s.toml").write_text('seeds = 6\nepisodes = 2\nenv.id = "FrozenLake-v1"\nagent.file = "a.py"')
    assert run_study(load_study(tmp_path / "s.toml", trust=True), 1).finished == 6
    assert len(list(tmp_path.glob("*.pid"))) == 1


@pytest.mark.parametrize("env", ["Taxi-v4", "FrozenLake-v1", "Blackjack-v1", "CartPole-v1", "MountainCar-v0"])
def test_observations_and_info_are_gymnasiums_on_either_engine(agent_run, capsys, env):
    text = "def learn(q, step):\n    print(repr((step.observation, step.next_observation, step.info)))"
    printed = []
    for engine in "auto", "gymnasium":
        agent_run(text, env, engine).advance(steps=60)
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and len(set(printed[0].splitlines())) > 5


def test_an_agent_can_keep_to_taxis_mask(tdlab, agent_run):
    assert tdlab("train", "taxi", "--agent", AGENTS / "masked_agent.py", "--set", "episodes=3")[0] == 0
    run = agent_run("def learn(q, step):\n    q[step.next_state] = step.info['action_mask']", "Taxi-v4")
    run.advance(steps=1)
    state = run.trainer.last_step().next_state
    assert run.q[state].tolist() == gymnasium.make("Taxi-v4").unwrapped.action_mask(state).tolist()


def test_a_users_envs_module_is_theirs_and_its_info_reaches_their_agent(world, tmp_path, capsys):
    (tmp_path / "a.py").write_text("def learn(q, step):\n    q[0] = step.reward * step.info['mask']")
    run = world("print('stepped')", 'agent.file = "a.py"')
    run.advance()
    assert run.q[0].tolist() == [7, 7] and capsys.readouterr().out == "stepped\n" * 4
    assert str(tmp_path) not in sys.path


@pytest.mark.parametrize(
    ("fault", "words"), [("1 / 0", "ZeroDivision"), ("sum(range(10**15))", "still running")]
)
def test_a_failing_environment_shows_its_line_and_the_run_goes_on_afterwards(world, fault, words):
    run = world(f"self.calls += 1; self.calls < 3 or {fault}")
    run.advance(steps=2)
    with pytest.raises(InputError, match=f"envs.py, line 9:\n.*\n.*{words}"):
        run.advance(steps=1)
    run.seek(0)
    assert run.branch.steps == 2 and run.trainer.upcoming()[0] == 0


@pytest.mark.parametrize("place", ["a.tdlab", "runs/a.tdlab"])
def test_a_saved_run_names_no_folder_and_finds_its_files_after_a_move(tmp_path, place):
    (home := tmp_path / "ada_lovelace").mkdir()
    (home / "runs").mkdir()
    (home / "beside.py").write_text("X = 1")
    (home / "mine.py").write_text("import beside\ndef learn(q, step):\n    q[0, 0] += beside.X")
    run = Run(check({"env": {"id": "FrozenLake-v1"}, "agent": {"file": str(home / "mine.py")}}))
    run.advance(steps=5)
    save_run(run, home / place)
    with zipfile.ZipFile(home / place) as archive:
        assert not any(b"ada_lovelace" in archive.read(name) for name in archive.namelist())
        assert json.loads(archive.read("manifest.json"))["as_written"]["agent"]["file"].endswith("mine.py")
    moved = home.rename(tmp_path / "moved")
    opened = open_run(moved / place, trust=True)
    opened.advance(steps=2)
    assert (opened.q[0, 0], opened.experiment.agent.file) == (7, str(moved / "mine.py"))
    alone = (moved / place).rename(tmp_path / "alone.tdlab")
    assert open_run(alone, trust=True).q[0, 0] == 5


def test_long_messages_and_another_python_work(tmp_path):
    child = process.UserProcess(process.Setup("agent", str(tmp_path), 8, sys.executable))
    source = f"def act(*_): return 'x' * {3 * channel.MAILBOX}\n#" + "y" * 2 * channel.ROOM
    assert child.call("load", str(tmp_path), "a.py", source, (1, 1), [0], patience=60) == ["act"]
    assert child.call("act", 0, 0.0) == "x" * 3 * channel.MAILBOX
    child.end()
    with pytest.raises(InputError, match="could not be started"):
        process.UserProcess(process.Setup("agent", str(tmp_path), 8, str(tmp_path / "python"))).call("act")


def test_messages_hold_only_plain_values():
    class Own(dict):
        pass

    sent = Own(a=np.float32(0.5), b=(np.bool_(True), np.arange(4, dtype=np.int8).reshape(2, 2).T), c=len)
    got = messages.decode(messages.encode(sent))
    assert (type(got), type(got["a"]), got["c"]) == (dict, float, repr(len))
    assert got["b"][0] is True and got["b"][1].tolist() == [[0, 2], [1, 3]] and got["b"][1].dtype == np.int8
