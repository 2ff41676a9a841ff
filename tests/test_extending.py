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

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "extending.md").read_text("utf-8"), re.DOTALL)
DRAW = """
from gui.scenes.registry import scene_for
from gui.scenes.view import View
from experiments.runs.snapshot import camera_for
from experiments.config.reading import check
from experiments.runs.run import Run
import pygame

run = Run(check({"env": {"id": "tdlab/Ladder-v0"}}), "python")
run.drive(0)
view, surface = View(camera_for(run).take()), pygame.Surface((700, 700), depth=32)
scene_for(run.description).draw(surface, view)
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
    for package in "agents", "assets", "cli", "engine", "envs", "experiments", "gui":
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


@pytest.mark.parametrize(("word", "scores"), [("wary-q", (-15, -17)), ("Ladder", (-3,))])
def test_each_example_compiles_and_learns(python, word, scores):
    (command,) = [block for kind, block in BLOCKS if kind == "sh" and word in block]
    result = json.loads(python("main.py", *shlex.split(command)[1:]))
    assert result["engine"] == "compiled"
    assert result["greedy_reward"] in scores  # the wary keep away from the cliff's edge; three leaps


def test_the_example_scene_draws_the_agent_on_its_rung(python):
    assert python("-c", DRAW).strip() == "[1]"
