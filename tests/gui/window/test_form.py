from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from experiments.config.reading import shipped
from gui.window.import_dialog import ImportDialog


def test_every_preset_can_be_chosen_and_stays_named(user):
    presets = user.watch.form.presets
    for name in shipped("presets"):
        if name == "lunar-lander-dqn" and not find_spec("Box2D"):
            continue
        user.pick(presets, name)
        assert presets.currentText() == user.experiment.title


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("agent.gamma", ".5", 0.5),
        ("episodes", "1,500", 1500),
        ("seed", "7", 7),
        ("env.max_steps", "30", 30),
        ("agent.initial_value", "−2,5", -2.5),
        ("pass_mark", "0.3", 0.3),
        ("env.options.success_rate", "0.9", 0.9),
        ("env.options.reward_schedule", "[1, -1, 0]", [1, -1, 0]),
        ("title", "<i>12</i>", "<i>12</i>"),
    ],
)
def test_a_typed_setting_reaches_the_run(user, key, text, value):
    user.tick(user.watch.form.more)
    user.type(user.field(key).entry, text)
    found = user.experiment.to_dict()
    for part in key.split("."):
        found = found[part]
    assert found == value and user.watch.form.presets.currentIndex() == -1


def test_the_slippery_switch_changes_the_best_possible_score(user):
    user.tick(user.field("env.options.is_slippery").switch)
    user.until(lambda: user.frame.evaluation.best == 1)
    assert user.experiment.env.options == {"is_slippery": False}


def test_a_wrong_value_is_marked_at_its_field_and_the_run_stays(user):
    user.press(".")
    field = user.field("agent.gamma")
    user.type(field.entry, 1.5)
    assert field.problem.text() == "Must be from 0 to 1, not 1.5." and field.entry.property("wrong")
    assert user.frame.place.steps == 1
    user.type(field.entry, 0.9)
    assert field.problem.isHidden() and user.experiment.agent.gamma == 0.9


@pytest.mark.parametrize("key", ["agent.alpha", "exploration.epsilon"])
def test_every_form_of_schedule_can_be_chosen_and_typed(user, key):
    field, (section, name) = user.field(key), key.split(".")

    def setting():
        return user.experiment.to_dict()[section][name]

    for shape in "exponential", "linear", "geometric":
        user.pick(field.kind, shape)
        assert setting()["shape"] == shape
    user.pick(field.pace, "step")
    for entry, value in (field.start, 0.8), (field.end, 0.2), (field.amount, 0.99):
        user.type(entry, value)
    assert setting() == {"shape": "geometric", "start": 0.8, "end": 0.2, "rate": 0.99, "per": "step"}
    user.pick(field.pace, "over")
    user.type(field.amount, 25)
    assert setting()["over"] == 0.25
    user.type(field.end, 0.9)
    assert "only falls" in field.problem.text()
    user.pick(field.kind, "constant")
    user.type(field.fixed, 0.3)
    assert setting() == 0.3


def test_an_algorithm_or_strategy_shows_only_its_own_settings(user):
    alpha = user.experiment.agent.alpha
    user.pick(user.field("agent.algorithm").choice, "dyna-q")
    assert user.field("agent.planning_steps").isVisible() and not user.field("agent.lambda").isVisible()
    assert user.experiment.agent.alpha == alpha
    user.pick(user.field("exploration.strategy").choice, "softmax")
    assert (
        user.field("exploration.temperature").isVisible()
        and not user.field("exploration.epsilon").isVisible()
    )
    user.press(".")
    assert "Softmax drew" in user.told


def test_more_episodes_keep_what_was_learned(user):
    user.open("lake-tutorial")
    user.finish()
    table = user.frame.snapshot.q
    user.type(user.field("episodes").entry, 1500)
    assert user.frame.place.total == 1500 and np.array_equal(user.frame.snapshot.q, table)
    user.menu("Run", "Train Twice")
    user.finish()
    assert user.frame.place.finished == 3000


def test_an_environment_that_cannot_be_made_leaves_the_run_on_show(user):
    user.pick(user.field("env").choice, "Pendulum-v1")
    user.press(".")
    user.type(user.field("env.id").entry, "Pendulom-v1")
    assert "Did you mean Pendulum" in user.field("env.id").problem.text()
    assert (user.experiment.env.id, user.frame.place.steps) == ("Pendulum-v1", 1)


def test_switching_the_approximator_brings_its_defaults_and_only_its_fields(user):
    user.pick(user.field("env").choice, "MountainCar-v0")
    user.type(user.field("episodes").entry, "7")
    assert user.field("agent.tilings").isHidden()
    user.pick(user.field("agent.approximator").choice, "tiles")
    assert (user.experiment.episodes, user.experiment.exploration.epsilon) == (20000, 0)
    assert not user.field("agent.tilings").isHidden() and user.field("agent.order").isHidden()
    user.pick(user.field("agent.algorithm").choice, "double-q")
    assert user.experiment.approximator == "table"


@pytest.mark.parametrize("preset", ["frozen-lake", "cart-pole"])
def test_an_editor_opens_from_the_form_and_its_result_starts_a_run(user, preset, monkeypatch):
    from PyQt6.QtWidgets import QDialog

    user.open(preset)
    user.type(user.watch.timeline.episode, 50)
    user.click(user.watch.form.editor_button)
    user.until(lambda: user.window.findChild(QDialog))
    editor = user.window.findChild(QDialog)
    change = {"map": ["SF", "FG"]} if preset == "frozen-lake" else {"bins": {"x": []}}
    monkeypatch.setattr(editor, "env", lambda: {"id": user.experiment.env.id, **change})
    editor.accept()
    user.settle()
    assert len(user.frame.snapshot.q) == (4 if preset == "frozen-lake" else 54)


def test_an_option_is_shown_only_where_it_acts(user):
    user.tick(user.watch.form.more)
    assert user.field("env.options.success_rate").isVisible()
    user.tick(user.field("env.options.is_slippery").switch)
    assert not user.field("env.options.success_rate").isVisible()


def test_of_blackjacks_two_rules_the_one_ticked_last_holds(user):
    user.open("blackjack")
    user.tick(user.watch.form.more)
    sab, natural = (user.field(f"env.options.{name}").switch for name in ("sab", "natural"))
    for _ in range(2):
        user.tick(natural)
        assert user.experiment.env.options == {"natural": True, "sab": False} and not sab.isChecked()
        user.tick(sab)
        assert user.experiment.env.options == {"sab": True} and not natural.isChecked()


def test_a_table_for_firm_ice_makes_the_ice_firm(user):
    path = Path(__file__).parents[2] / "inputs" / "verdicts" / "firm_ice.pkl"
    dialog = ImportDialog(path, user.watch.spec, user.window)
    assert "its ice is firm" in dialog.message.text()
    assert dialog.draft(user.watch.form.draft) == {
        "env": {"id": "FrozenLake-v1", "options": {"is_slippery": False}}
    }
    dialog.deleteLater()
