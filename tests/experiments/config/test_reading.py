import re
import tomllib
from pathlib import Path

import pytest

from agents.registry import ALGORITHMS, TABULAR
from engine.errors import InputError
from envs.registry import ENVIRONMENTS
from experiments.config.reading import Untrusted, check, load, parse_value, resolve
from experiments.runs.run import Run

EXAMPLE = """
title = "Decayed epsilon on my lake"
episodes = 10000

[env]
id = "FrozenLake-v1"
map = "maps/lake.txt"
options = { is_slippery = false }

[exploration]
epsilon = { shape = "geometric", start = 1.0, end = 0.01, rate = 0.999 }
"""


@pytest.fixture
def example(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "lake.txt").write_text("SFH\nFFG\n")
    (tmp_path / "mine.toml").write_text(EXAMPLE)
    return tmp_path / "mine.toml"


def test_a_map_is_found_relative_to_the_file_that_names_it(example):
    assert load(example).env.map == ["SFH", "FFG"]


def test_an_override_changes_one_key_and_keeps_its_neighbours(example):
    env = load(example, ["env.options.success_rate=0.5"]).env
    assert env.options == {"is_slippery": False, "success_rate": 0.5}


def test_an_override_replaces_a_schedule_whole(example):
    epsilon = load(example, ['exploration.epsilon={shape="linear", start=0.5, over=1}']).exploration.epsilon
    assert (epsilon.shape, epsilon.end, epsilon.rate) == ("linear", 0, None)


def test_a_key_inside_a_schedule_changes_only_that_part(example):
    epsilon = load(example, ["exploration.epsilon.over=0.5"]).exploration.epsilon
    assert (epsilon.shape, epsilon.end, epsilon.rate, epsilon.over) == ("geometric", 0.01, None, 0.5)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        ("1e-3", 0.001),
        (".5", 0.5),
        ("False", False),
        ("sarsa", "sarsa"),
        ('"7"', "7"),
        ("1/n", "1/n"),
    ],
)
def test_a_value_is_toml_or_else_a_word(text, value):
    parsed = parse_value(text)
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(("setting", "words"), [("seed", "KEY=VALUE"), ("env.map=[SFG", "not valid TOML")])
def test_an_unreadable_override_is_refused(setting, words):
    with pytest.raises(InputError, match=words):
        load("frozen-lake", [setting])


def test_gymnasiums_names_for_the_map_and_the_limit_are_understood(make_experiment):
    env = make_experiment("FrozenLake-v1", 'env.options={desc=["SG"], max_episode_steps=9}').env
    assert (env.map, env.max_steps, env.options) == (["SG"], 9, {})


def test_a_file_that_names_code_needs_trust_but_what_the_user_types_does_not(tmp_path):
    (tmp_path / "theirs.toml").write_text('env.id = "FrozenLake-v1"\nagent.file = "agent.py"')
    with pytest.raises(Untrusted, match=r"agent\.py.*--trust"):
        load(tmp_path / "theirs.toml")
    assert load(tmp_path / "theirs.toml", trust=True).agent.file == str(tmp_path / "agent.py")
    assert load("frozen-lake", ["env.id=mine:Env-v0"]).env.id == "mine:Env-v0"


@pytest.mark.parametrize("env_id", [name for name in ENVIRONMENTS if "Baird" not in name])  # not on a table
def test_changing_the_algorithm_changes_nothing_else(make_experiment, env_id):
    plain = make_experiment(env_id).to_dict()
    for name in TABULAR:
        expected = plain | {"agent": plain["agent"] | {"algorithm": name}}
        assert make_experiment(env_id, f"agent.algorithm={name}").to_dict() == expected


def test_the_slippery_cliff_has_the_same_defaults_under_either_name(make_experiment):
    by_option = make_experiment("CliffWalking-v1", "env.options.is_slippery=true")
    assert by_option.agent == make_experiment("CliffWalkingSlippery-v1").agent != load("cliff").agent


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_resolved_settings_leave_nothing_to_a_default(make_experiment, env_id):
    resolved = resolve(make_experiment(env_id))
    assert resolved.env.max_steps
    assert "'over'" not in str(resolved.to_dict())
    assert resolve(check(resolved.to_dict())) == resolved


def test_the_experiments_in_the_environments_page_run():
    page = (Path(__file__).parents[3] / "docs" / "environments.md").read_text("utf-8")
    runs = [Run(check(tomllib.loads(block)), "python") for block in re.findall(r"```toml\n([^`]*)", page)]
    for run in runs:
        run.advance(steps=5)
    assert [run.q.shape for run in runs] == [(12, 4), (162, 2)]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_defaults_of_every_environment_suit_every_algorithm(make_experiment, algorithm):
    for env_id in ENVIRONMENTS:
        assert make_experiment(env_id, f"agent.algorithm={algorithm}").agent.algorithm == algorithm
