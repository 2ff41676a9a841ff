import threading

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider, QSpinBox, QTableView

from engine.errors import InputError
from engine.tasks.job import Job
from experiments.config.reading import Untrusted, shipped
from experiments.studies import runner
from experiments.studies.reading import load_study


def names(results):
    return [variant.name for variant in results.study.variants]


def test_run_needs_no_setting_up_and_compares_two_algorithms(tab, run):
    assert not tab.has_results and tab.welcome.isVisible()
    results = run()
    assert names(results) == ["q-learning", "sarsa"] and results.finished == 8
    assert results.study.variants[0].experiment.env.id == "CliffWalking-v1"
    assert tab.has_results and tab.page.isVisible()


def test_a_new_base_neither_starts_work_nor_discards_results_or_the_form(tab, run):
    results = run()
    tab.set_base({"env": {"id": "Taxi-v4"}, "episodes": 50_000})
    assert tab.results is results and not tab.is_running
    study = tab.setup.study()
    assert (study.variants[1].name, len(study.seeds)) == ("sarsa", 4)
    assert (study.variants[1].experiment.env.id, study.variants[1].experiment.episodes) == ("Taxi-v4", 50_000)


def test_a_students_agent_is_not_offered_a_choice_of_algorithms(tab):
    tab.set_base({"env": {"id": "Taxi-v4"}, "agent": {"file": "mine.py"}})
    assert tab.setup.form.sweeps[0].key == "agent.alpha"


def test_every_field_reaches_the_study(tab, qtbot, click, type_in):
    form = tab.setup.form
    form.sweeps[0].setting.setCurrentText("Step size α")
    form.sweeps[1].setting.setCurrentText("Discount γ")
    type_in(form.sweeps[0].values, "0.2, 1/n")
    type_in(form.seeds, "3")
    type_in(form.episodes, "12")
    for measure in "greedy", "error":
        click(form.measures[measure])
    type_in(form.sweeps[1].values, "0.5")
    with qtbot.waitSignal(tab.finished, timeout=120_000):
        qtbot.keyClick(form.sweeps[1].values, Qt.Key.Key_Return)
    study = tab.results.study
    assert names(tab.results) == ["α = 0.2, γ = 0.5", "α = 1/n, γ = 0.5"]
    assert (len(study.seeds), study.variants[0].experiment.episodes) == (3, 12)
    assert study.measures == ("reward", "epsilon", "length", "error")


def test_algorithms_can_be_ticked_in_a_menu(tab):
    sweep = tab.setup.form.sweeps[0]
    sweep.menu.aboutToShow.emit()
    for action in sweep.menu.actions():
        if action.text() in ("SARSA", "Dyna-Q"):
            action.trigger()
    assert [variant.name for variant in tab.setup.study().variants] == ["q-learning", "dyna-q"]


def test_variants_can_be_added_edited_and_removed(tab, click, type_in):
    form = tab.setup.form
    form.sweeps[0].setting.setCurrentIndex(0)
    click(form.add)
    click(form.add)
    type_in(form.variants[2].name, "Bold")
    type_in(form.variants[2].changes, "agent.alpha = 1, exploration.epsilon = 0.5")
    click(form.variants[1].remove)
    plain, bold = tab.setup.study().variants
    assert (plain.name, bold.name, bold.experiment.exploration.epsilon) == ("Unchanged", "Bold", 0.5)
    assert tab.setup.status.text() == "2 variants × 4 seeds"


def test_a_wrong_value_is_marked_at_its_field_and_starts_nothing(tab, click, type_in):
    field = tab.setup.form.sweeps[0].values
    type_in(field, "sarsa, q-lerning")
    click(tab.setup.run)
    assert "Did you mean q-learning?" in tab.setup.problem.text() and field.property("wrong")
    assert not tab.is_running
    type_in(field, "sarsa")
    assert not tab.setup.problem.isVisible() and not field.property("wrong")


def test_an_environment_that_cannot_be_made_is_reported_and_the_results_stay(tab, run):
    results = run()
    tab.set_base({"env": {"id": "Nowhere-v0"}})
    assert run() is results and "Nowhere-v0" in tab.setup.problem.text()


def test_the_form_gives_back_each_shipped_study_unchanged(tab):
    for name in shipped("studies"):
        tab.setup.source.setCurrentIndex(tab.setup.source.findData(name))
        assert vars(tab.setup.study()) | {"draft": 0} == vars(load_study(name)) | {"draft": 0}
    tab.setup.source.setCurrentIndex(0)
    assert tab.setup.study().runs == 8


def test_a_ready_made_study_runs_with_one_click(tab, qtbot, click):
    with qtbot.waitSignal(tab.finished, timeout=120_000):
        click(tab.welcome.studies["windy"])
    assert tab.results.finished == 200 and tab.page.view.against.currentText() == "steps"


def test_a_bad_or_untrusted_file_changes_nothing(tab, tmp_path):
    path = tmp_path / "s.toml"
    for text, error in ('agent.file = "mine.py"', Untrusted), ("agent.alpha = 7", InputError):
        path.write_text(f'env.id = "Taxi-v4"\n[[variant]]\n{text}')
        with pytest.raises(error):
            tab.open(path)
        assert tab.setup.study().runs == 8


def test_cancel_keeps_the_runs_that_were_shown(tab, qtbot, click):
    tab.setup.form.seeds.setValue(1_000_000)
    click(tab.setup.run)
    qtbot.waitUntil(lambda: tab.has_results, timeout=120_000)
    shown = tab.results.finished
    assert tab.setup.progress.isVisible() and tab.setup.run.text() == "Cancel"
    with qtbot.waitSignal(tab.finished, timeout=120_000):
        click(tab.setup.run)
    assert tab.results.finished >= shown and "of 2,000,000 runs" in tab.setup.status.text()
    assert tab.setup.run.text() == "Run"


def test_every_control_has_a_name_and_a_tooltip_and_is_reached_by_tab(tab, run, click):
    tab.open("windy")
    run()
    click(tab.page.pair)
    click(tab.side_by_side.back)
    kinds = QAbstractButton, QComboBox, QLineEdit, QSlider, QSpinBox, QTableView
    controls = [
        c for c in tab.findChildren(kinds) if not isinstance(c.parent(), kinds) and not c.window().parent()
    ]
    assert all(control.accessibleName() and control.toolTip() for control in controls)
    reached = []
    for _ in range(2 * len(controls)):
        tab.focusNextChild()
        reached.append(tab.focusWidget())
    assert {control for control in controls if control.isVisible()} <= set(reached)
    start = reached.index(tab.setup.source)
    form = [control for control in tab.setup.form.controls() if control.isVisible()]
    assert reached[start + 1 : start + len(form) + 2] == [*form, tab.setup.run]


def test_run_can_be_pressed_again_while_the_last_study_waits_for_the_compiler(tab, monkeypatch):
    waiting, compiled, make_plans = threading.Event(), threading.Event(), runner.make_plans
    compiling = Job(lambda _: compiled.wait(30), "compile")
    monkeypatch.setattr(
        runner, "make_plans", lambda *given: (waiting.set(), compiling.result(), make_plans(*given))[2]
    )
    tab.start()
    waiting.wait()
    tab.start()
    assert tab.is_running and not tab.has_results and not compiling.done
    compiled.set()
    tab.shutdown()
    assert not any(thread.name == "study" for thread in threading.enumerate())
