"""Follows docs/extending.md to the letter, in a copy of the source."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "extending.md").read_text("utf-8"), re.DOTALL)
DRAW = """
from gui.scenes.registry import scene_for
from gui.scenes.view import View
from experiments.runs.snapshot import recorder_for
from experiments.config.reading import check
from experiments.runs.run import Run
import pygame

run = Run(check({"env": {"id": "tdlab/Ladder-v0"}}), "python")
run.drive(0)
view, surface = View(recorder_for(run).take()), pygame.Surface((700, 700), depth=32)
scene_for(run.spec).draw(surface, view)
agent = pygame.Color(view.palette.agent)
print([rung for rung in range(7) if surface.get_at((350, 650 - 100 * rung)) == agent])
"""


def patched(source, diff):
    for hunk in diff.split("...\n"):
        lines = hunk.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if line[0] == " ")
        assert source.count(old) == 1
        source = source.replace(old, "".join(line[1:] for line in lines))
    return source


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    copy = tmp_path_factory.mktemp("extended")
    for package in "agents", "assets", "cli", "engine", "envs", "experiments", "gui", "playback":
        shutil.copytree(ROOT / package, copy / package)
    shutil.copy(ROOT / "main.py", copy)
    for kind, block in BLOCKS:
        heading, _, text = block.partition("\n")
        if kind != "sh":
            file = copy / heading.removeprefix("# ")
            file.write_text(patched(file.read_text("utf-8"), text) if kind == "diff" else text, "utf-8")

    def run(*arguments):
        env = os.environ | {"TDLAB_CACHE": str(copy / "cache")}
        done = subprocess.run([sys.executable, *arguments], cwd=copy, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize(("word", "scores"), [("curious-q", (-13,)), ("Ladder", (-3,))])
def test_each_example_compiles_and_learns(python, word, scores):
    (command,) = [block for kind, block in BLOCKS if kind == "sh" and word in block]
    result = json.loads(python("main.py", *shlex.split(command)[1:]))
    assert result["engine"] == "compiled"
    assert result["greedy_reward"] in scores  # along the cliff's edge; three leaps


def test_the_example_scene_draws_the_agent_on_its_rung(python):
    assert python("-c", DRAW).strip() == "[1]"


def test_the_example_algorithms_own_setting_and_array_change_live_save_and_rewind(python):
    script = """
from pathlib import Path
from experiments.config.reading import load
from experiments.runs.run import Run
from experiments.storage.run_file import open_run, save_run

falling = "agent.curiosity={shape='linear', start=40.0, rate=10.0}"
run = Run(load("frozen-lake", ["agent.algorithm=curious-q", "agent.alpha=0.5", falling]), "python")
run.advance(steps=1)
print(run.q.sum())
run.advance(episodes=2)
print(run.now[3])
run.change("curiosity", 0.25)
run.advance(steps=1)
save_run(run, Path("own.tdlab"))
again = open_run(Path("own.tdlab"), engine="python")
print(again.now[3], again.trainer.rule.arrivals.sum() == run.steps)
again.seek(1)
print(again.trainer.rule.arrivals.sum())
"""
    assert python("-c", script).split() == ["20.0", "20.0", "0.25", "True", "1.0"]  # 0.5 · 40, then 40 − 20
