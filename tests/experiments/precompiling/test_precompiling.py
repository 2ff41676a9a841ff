import multiprocessing
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agents.registry import ALGORITHMS
from engine.errors import InputError
from experiments.config.env_specs import spec_of
from experiments.config.reading import check, load, shipped
from experiments.precompiling import background
from experiments.precompiling.targets import Target, everything, neighbours

ROOT = Path(__file__).parents[3]
AHEAD = """
from experiments.config.reading import load
from experiments.config.env_specs import spec_of
from experiments.precompiling.targets import neighbours
experiment = load("cliff", ["agent.algorithm=sarsa"])
neighbours(experiment, spec_of(experiment.env))[0].compile()
"""
THEN = """
from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import load
from experiments.runs.run import Run
run = Run(load("frozen-lake-8x8", ["agent.algorithm=sarsa", "exploration.strategy=softmax"]))
run.advance(steps=10)
Evaluator(run.experiment).play(run.learned, 1)
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TDLAB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_what_was_compiled_ahead_serves_training_and_test(cache):
    subprocess.run([sys.executable, "-c", AHEAD], cwd=ROOT, check=True)
    ahead = set(cache.rglob("*.nbc"))
    subprocess.run([sys.executable, "-c", THEN], cwd=ROOT, check=True)
    assert len(ahead) == 2 and set(cache.rglob("*.nbc")) == ahead


def test_a_scripts_run_needs_no_compiling_after_the_content(cache, tmp_path):
    ahead = "from experiments.precompiling.targets import *\n"
    ahead += "next(target for target in content() if target.name == 'scripts').compile()"
    subprocess.run([sys.executable, "-c", ahead], cwd=ROOT, check=True)
    compiled = set(cache.rglob("*.nbc"))
    script = tmp_path / "script.py"
    script.write_text("import gymnasium\nenv = gymnasium.make('CartPole-v1')\nenv.reset()\nenv.step(0)")
    subprocess.run([sys.executable, "-m", "main", "train", script], cwd=ROOT, check=True)
    assert len(compiled) == 1 and set(cache.rglob("*.nbc")) == compiled


def test_everything_covers_the_content_and_each_algorithm():
    names = {target.name for target in everything()}
    assert {f"{kind} {name}" for kind in ("lessons", "presets", "studies") for name in shipped(kind)} <= names
    assert all(any(f"'{each}'" in name and "Taxi" in name for name in names) for each in ALGORITHMS)


def test_no_neighbour_names_other_peoples_code(tmp_path):
    env = {"id": "CartPole-v1"}
    own_agent = check({"env": env, "agent": {"file": str(tmp_path / "mine.py")}})
    own_env = own_agent.model_copy(update={"env": own_agent.env.model_copy(update={"id": "mine:Mine-v0"})})
    for experiment in own_agent, own_env:
        targets = neighbours(experiment, spec_of(own_agent.env))
        assert len(targets) > len(ALGORITHMS) and "mine" not in repr(targets)


def test_a_target_that_does_not_suit_is_not_tried_again():
    def refuse():
        raise InputError("no")

    target = Target("unsuitable", refuse)
    assert not target.is_compiled
    target.compile()
    assert target.is_compiled and not Target("another", refuse).is_compiled


@pytest.fixture
def precompile(monkeypatch, tmp_path):
    """With targets that each make a folder, inside that of the one before."""

    def once():
        first, second = tmp_path / "neighbour", tmp_path / "neighbour" / "lesson"
        monkeypatch.setattr(background, "neighbours", lambda *_: [Target("near", Path.mkdir, (first,))])
        monkeypatch.setattr(background, "content", lambda: [Target("far", Path.mkdir, (second,))])
        precompiler, lake = background.Precompiler(), load("frozen-lake")
        precompiler.follow(lake, spec_of(lake.env))
        while precompiler.is_busy:
            time.sleep(0.02)
        precompiler.close()
        return first.exists(), second.exists()

    return once


def test_neighbours_come_first_and_nothing_is_done_twice(precompile, tmp_path):
    before = set(multiprocessing.active_children())
    assert precompile() == (True, True)
    (tmp_path / "neighbour/lesson").rmdir()
    assert precompile() == (True, False)
    assert set(multiprocessing.active_children()) <= before


def test_it_gives_up_where_nothing_can_be_kept(precompile, cache):
    cache.touch()
    assert precompile() == (True, False)
