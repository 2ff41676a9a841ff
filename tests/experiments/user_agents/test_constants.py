import json

import pytest

from engine.errors import InputError
from experiments.config.reading import check
from experiments.runs.run import Run
from experiments.studies.study import make_study
from experiments.user_agents.constants import constants_of, with_options

AGENT = """
FILL = 1.5  # what every visited cell gets
TWICE = 2 * FILL
def learn(q, step):
    q[step.state, step.action] = TWICE
"""


def test_only_names_that_are_set_once_to_a_plain_value_are_settings():
    source = """
λ, N = 0.9, -3
GREEDY: bool = True
KIND = "max"
_HIDDEN = 1
twice = 1
twice += 1
count = 0
model = {}
def learn(q, step):
    global count
    N = 5
"""
    assert constants_of(source) == {"λ": 0.9, "N": -3, "GREEDY": True, "KIND": "max"}
    changed = with_options(source, {"λ": 0.125, "N": 10, "KIND": "it's\n"})
    assert constants_of(changed) == {"λ": 0.125, "N": 10, "GREEDY": True, "KIND": "it's\n"}
    assert changed.count("\n") == source.count("\n")


@pytest.mark.parametrize(
    ("options", "words"), [({"FIL": 1}, "Did you mean FILL"), ({"FILL": "x"}, "a number")]
)
def test_a_study_refuses_an_option_that_the_file_cannot_take(tmp_path, options, words):
    (tmp_path / "a.py").write_text(AGENT)
    with pytest.raises(InputError, match=words):
        make_study(
            {"env": {"id": "FrozenLake-v1"}, "agent": {"file": str(tmp_path / "a.py"), "options": options}}
        )


def test_what_is_derived_from_an_option_follows_it_and_a_saved_run_keeps_it(tdlab, tmp_path):
    (tmp_path / "a.py").write_text(AGENT)
    settings = "--set", "agent.options.FILL=4", "--set", "episodes=3"
    assert (
        tdlab(
            "train", "frozen-lake", "--agent", tmp_path / "a.py", *settings, "--save", tmp_path / "r.tdlab"
        )[0]
        == 0
    )
    assert tdlab("export", tmp_path / "r.tdlab", "--trust", "--experiment", tmp_path / "e.toml")[0] == 0
    assert "FILL = 4" in (tmp_path / "e.toml").read_text() and (tmp_path / "a.py").read_text() == AGENT
    agent = {"file": str(tmp_path / "a.py"), "options": {"FILL": 4}}
    run = Run(check({"env": {"id": "FrozenLake-v1"}, "agent": agent}))
    run.advance(steps=5)
    assert run.q.max() == 8


def test_a_study_varies_an_option(tdlab, tmp_path):
    (tmp_path / "a.py").write_text("GO = 0\ndef learn(q, step):\n    q[:, GO] = 1")
    world = (
        f"agent.file='{tmp_path / 'a.py'}'",
        "env.map=['SG']",
        "env.options.is_slippery=false",
        "episodes=3",
    )
    settings = [word for setting in world for word in ("--set", setting)]
    sweep = "--vary", "agent.options.GO=0,2", "--seeds", "1", "--workers", "1", "--json"
    status, out, _ = tdlab("compare", "frozen-lake", *settings, *sweep)
    scores = {variant["name"]: variant["greedy_reward"] for variant in json.loads(out)["variants"]}
    assert (status, scores) == (0, {"GO = 0": 0, "GO = 2": 1})  # only a move right reaches the goal
