"""Environments as people write them."""

import json
import re
import shutil
from importlib.util import find_spec

import numpy as np
import pytest

from engine.errors import InputError
from engine.packages import MissingPackage
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise
from experiments.config.env_specs import spec_of
from experiments.config.reading import Untrusted, load
from experiments.runs.snapshot import recorder_for
from experiments.storage.run_file import open_run, save_run

HEAD = """\
import gymnasium as gym
import numpy as np
from gymnasium import spaces

class World(gym.Env):
"""
CORRIDOR = """\
    action_space, observation_space = spaces.Discrete(2), spaces.Discrete(5)

    def __init__(self):
        {init}

    def reset(self, seed=None, options=None):
        self.cell = 0
        {reset}
        return self.cell, {{}}

    def step(self, action):
        self.cell = max(0, self.cell + 2 * action - 1)
        return self.cell, {reward}, self.cell == 4, False, {{}}
"""
# A pile of seven, from which one to three are taken, but never more than are left, nor three of six.
PILE = """\
    action_space, observation_space = spaces.Discrete(3), spaces.Discrete(8)

    def info(self):
        return {"action_mask": np.array([1, self.left > 1, self.left > 2 and self.left != 6], np.int8)}

    def reset(self, seed=None, options=None):
        self.left = 7
        return 7, self.info()

    def step(self, action):
        assert self.info()["action_mask"][action], "not legal"
        self.left -= action + 1
        return self.left, -1, self.left == 0, False, self.info()
"""
# Three wide and four high. Its picture has y growing upwards, though y is given first.
YARD = """\
    metadata = {"render_modes": ["rgb_array"]}
    action_names = ["north", "east", "south", "west"]
    action_space = spaces.Discrete(4)
    observation_space = spaces.Dict(
        body=spaces.Tuple([spaces.Discrete(2), spaces.Dict(at=spaces.MultiDiscrete([4, 3]))])
    )

    def __init__(self, render_mode=None):
        pass

    def reset(self, seed=None, options=None):
        self.at, self.foot = np.array([0, 0]), 0
        return {"body": (0, {"at": self.at})}, {}

    def step(self, action):
        self.at = np.clip(self.at + [(1, 0), (0, 1), (-1, 0), (0, -1)][action], 0, [3, 2])
        self.foot = 1 - self.foot
        return {"body": (self.foot, {"at": self.at})}, -1, self.at.sum() == 5, False, {}

    def render(self):
        picture = np.zeros((4, 3, 3), np.uint8)
        picture[3 - self.at[0], self.at[1]] = 255
        return picture
"""
EXHAUSTIVE = "agent.alpha=1", "exploration.epsilon=1"


def corridor(init="pass", reset="pass", reward="-1"):
    return CORRIDOR.format(init=init, reset=reset, reward=reward)


@pytest.fixture
def write(tmp_path):
    def write(body, name="world.py", head=HEAD):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(head + body)
        return str(tmp_path / name)

    return write


@pytest.fixture
def answer(tdlab):
    def answer(*arguments):
        status, out, err = tdlab(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return answer


def test_an_annotation_may_name_what_only_a_type_checker_imports(answer, write):
    file = write(corridor().replace("__init__(self)", "__init__(self, shape: Unimported = None)"))
    assert answer("train", file, "--set", "episodes=300")["greedy_reward"] == -4


@pytest.mark.parametrize(
    ("name", "reward", "margin"),
    [
        ("unregistered.py", -4, 0),
        ("unregistered.py:Corridor", -4, 0),
        ("four_values.py", -4, 0),
        ("old_reset.py", -4, 0),
        ("old_import.py", -4, 0),
        ("envs.py", -2, 0),
        ("square.py", -4, 0),
        ("dict_obs.py", -5 / 3, 0.25),
    ],
)
def test_a_file_trains_as_it_is(answer, inputs, name, reward, margin):
    found = answer("train", inputs / "worlds" / name, "--set", "episodes=300")
    assert found["greedy_reward"] == pytest.approx(reward, abs=margin)


def test_an_old_environment_finds_what_gym_had(make_run, write):
    head = """\
import gym
from gym import spaces
from gym.envs.classic_control import rendering
from gym.envs.toy_text.utils import categorical_sample
from gym.utils import seeding

class World(gym.Env):
"""
    init = "self.seed(); self.np_random, _ = seeding.np_random(1); self.np_random.randint(2)"
    run = make_run(write(corridor(init, reward="-self.np_random.rand()"), head=head))
    run.advance(steps=1)
    assert -1 < run.trainer.last_step().reward < 0


def test_a_registration_gives_its_limit_and_a_dict_its_names(describe, inputs):
    spec = describe(str(inputs / "worlds" / "dict_obs.py"))
    assert (spec.table_shape, spec.max_steps, spec.state_name(6)) == ((16, 2), 50, "flag 1, walker 2")


def test_a_module_and_a_class_need_trust_and_no_registering(inputs, tmp_path):
    shutil.copy(inputs / "worlds" / "unregistered.py", tmp_path / "grid.py")
    for env_id in "grid:Corridor", "grid.py", "grid.py:Corridor":
        (tmp_path / "mine.toml").write_text(f'env.id = "{env_id}"')
        with pytest.raises(Untrusted):
            load(tmp_path / "mine.toml")
        assert spec_of(load(tmp_path / "mine.toml", trust=True).env).table_shape == (5, 2)


@pytest.mark.parametrize("name", ["random.py", "my env.v2.py", "package/envs/world.py"])
def test_a_file_may_have_any_name_or_lie_in_a_package(describe, write, name):
    if "/" in name:
        write("", "package/__init__.py", "SIZE = 5"), write("", "package/envs/__init__.py", "")
    head = "from .. import SIZE\n" * ("/" in name) + HEAD
    assert describe(write(corridor(), name, head)).table_shape == (5, 2)


@pytest.mark.parametrize(
    "parts",
    [
        None,
        {"reward": "-np.random.rand()"},
        {"reset": "self.rng = np.random.default_rng(seed)", "reward": "-self.rng.random()"},
        {"init": "self.rng = np.random.RandomState()", "reward": "-self.rng.rand()"},
    ],
)
def test_one_seed_gives_one_run_whatever_it_draws_from(make_run, fingerprint, inputs, write, parts):
    file = write(corridor(**parts)) if parts else str(inputs / "worlds" / "global_random.py")
    first, again, other = (make_run(file, "episodes=30", f"seed={seed}") for seed in (1, 1, 2))
    first.advance(steps=25)
    midway = fingerprint(first)
    for run in first, again, other:
        run.advance()
    assert fingerprint(first) == fingerprint(again) != fingerprint(other)
    assert len(set(first.branch.log.reward[-10:].tolist())) > 1
    first.seek(25)
    assert fingerprint(first) == midway and not first.drifts


def test_a_published_table_is_solved_and_trains_compiled(answer, inputs):
    file = inputs / "worlds" / "own_table.py"
    solved = answer("solve", file, "--set", "agent.gamma=0.9")
    assert solved["values"][:2] == pytest.approx([5.3518, 8.7633], abs=1e-4)
    assert solved["optimal_reward"] == pytest.approx(7.25)
    trained = answer("train", file)
    assert (trained["engine"], trained["greedy_reward"]) == ("compiled", pytest.approx(7.25))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("return self.s, reward,", "return self.s, 2 * reward,", r"reward -?2.*P\[0\]\[\d\] does not list"),
        (", p=[r[0] for r in rows]", "", r"in state 1, action 0 led to .* times in .* P gives that 0.[28]"),
        ("(0.8, 2,", "(0.9, 2,", r"P\[1\]\[0\] adds up to 1.1"),
        ("[1.0, 0.0, 0.0]", "[0.5, 0.5, 0.0]", "reset gave state 0"),
    ],
)
def test_a_table_that_disagrees_with_step_says_where(describe, inputs, write, old, new, words):
    text = (inputs / "worlds" / "own_table.py").read_text()
    spec = describe(write(text.replace(old, new), head=""))
    assert spec.model is None
    assert re.search(words, spec.notes[0])


def test_a_mask_is_kept_to_learned_rewound_and_saved(make_run, write, tmp_path):
    run = make_run(write(PILE), "episodes=150", *EXHAUSTIVE)
    run.advance()
    assert run.spec.legal[[1, 2, 5, 6]].tolist() == [[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 0]]
    assert run.q[[1, 2], 0] == pytest.approx(
        [-1, -1.99]
    )  # not −1, as the 0 of an untried action would make it
    assert Evaluator(run.experiment).performance(run.q).reward == -3
    save_run(run, tmp_path / "pile.tdlab")
    assert np.array_equal(open_run(tmp_path / "pile.tdlab", True).spec.legal, run.spec.legal)
    assert np.array_equal(recorder_for(run).take().legal, run.spec.legal)
    run.seek(0)
    assert run.spec.legal.all()
    with pytest.raises(InputError, match=r"world.py, line 16:\n.*\n.*not legal"):
        make_run(write(PILE), "env.mask=false").advance()


def test_a_continuous_action_is_cut_into_levels(make_run):
    run = make_run("Pendulum-v1", "env.levels=3")
    assert run.spec.actions == ("−2", "0", "2")
    run.drive(2)
    assert run.trainer.env.stepper.env.last_u == 2


def test_a_room_is_laid_out_and_named_as_its_author_did(describe, inputs):
    spec = describe(file := str(inputs / "worlds" / "square.py"))
    assert [variable.size for variable in spec.shown_variables] == [3, 3]
    assert (spec.actions, spec.keys) == (("down", "right"), {"down": 0, "right": 1})
    assert spec.state_name(5) == "state 5 (row 1, column 2)"
    named = describe(file, 'env.action_names=["fall", "walk"]', f"env.state_names={list('abcdefghi')}")
    assert (named.actions, named.state_name(5)) == (("fall", "walk"), "f")
    with pytest.raises(InputError, match=r"env.layout: that makes 8 cells"):
        describe(file, "env.layout=[2, 4]")


def test_a_table_is_the_same_way_up_as_the_picture(describe, write):
    spec = describe(write(YARD.replace('action_names = ["north", "east", "south", "west"]', "")))
    assert [variable.label for variable in spec.variables] == ["body", "body at[0]", "body at[1]"]
    assert (spec.survey.layout.axes, spec.survey.layout.reverse) == ((2, 1), (False, True))
    assert spec.ways() == ("up", "right", "down", "left")


def test_an_environment_is_closed(describe, write, tmp_path):
    describe(write(corridor() + "\n    def close(self):\n        open('closed', 'w')\n"))
    assert (tmp_path / "closed").exists()


def test_a_file_that_was_saved_is_read_anew(describe, write):
    assert describe(write(corridor())).table_shape == (5, 2)
    assert describe(write(PILE)).table_shape == (8, 3)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (corridor(init="1 / 0"), r"world.py, line 9:\n    1 / 0\nZeroDivisionError"),
        (corridor(reward="self.prize"), r"world.py, line 18:\n.*\nAttributeError"),
        (corridor(reset="self.cell = (0, 0)"), r"observation \(0, 0\) does not fit its space, Discrete\(5\)"),
        ("    pass", "has no observation_space"),
    ],
)
def test_a_fault_is_shown_at_its_line(make_run, write, body, words):
    with pytest.raises(InputError, match=words):
        make_run(write(body)).advance(steps=1)


@pytest.mark.parametrize("fate", ["removed", "changed"])
def test_a_saved_run_shows_its_results_without_its_environment(make_run, write, tmp_path, fate):
    run = make_run(write(PILE, "worlds/pile.py"), "episodes=60", *EXHAUSTIVE)
    run.advance()
    Evaluator(run.experiment).score_samples(run.branch)
    save_run(run, tmp_path / "pile.tdlab")
    (tmp_path / "elsewhere").mkdir()
    moved = (tmp_path / "pile.tdlab").rename(tmp_path / "elsewhere" / "pile.tdlab")
    if fate == "changed":
        write(corridor(), "elsewhere/worlds/pile.py")
    opened = open_run(moved, trust=True)
    assert np.array_equal(recorder_for(opened).take(ahead=True).q, run.q)
    assert summarise(opened, Evaluator(opened.experiment)).greedy_reward == -3
    opened.extend(61)
    with pytest.raises(InputError, match=r"To go on.*needs.*pile\.py"):
        opened.advance()
    assert np.array_equal(opened.q, run.q)
    write(PILE, "elsewhere/worlds/pile.py")
    mended = open_run(moved, trust=True)
    mended.extend(61)
    mended.advance()
    assert mended.episodes == 61


def test_a_missing_package_is_named_with_its_command(describe, write):
    with pytest.raises(MissingPackage, match="`tdlab install box2d`"):
        describe(write(corridor(init="raise ModuleNotFoundError(\"No module named 'Box2D'\")")))


@pytest.mark.skipif(not find_spec("minigrid"), reason="needs the minigrid extra")
def test_a_minigrid_room_needs_no_wrapper(answer, describe, tmp_path):
    assert describe("MiniGrid-DoorKey-5x5-v0").shape == (5, 5, 4, 8, 2, 2)
    (tmp_path / "room.toml").write_text('episodes = 150\nenv.id = "MiniGrid-Empty-5x5-v0"')
    assert answer("train", tmp_path / "room.toml")["greedy_reward"] > 1 - 0.9 * 7 / 100  # five steps at best
