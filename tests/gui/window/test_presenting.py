import pytest
from PyQt6.QtWidgets import QApplication, QLabel

from envs.registry import describe
from envs.spec import EnvConfig
from experiments.config.description import description_of
from experiments.config.reading import check, read_draft, shipped
from gui.compare.side_by_side import fits_better_stacked
from gui.widgets.theme import theme
from playback.player import Player

LESSON = """
title = "T"
experiment = "frozen-lake"
[[page]]
title = "a"
text = "b"
question = "How many states?"
answer = "states"
[[page]]
title = "long"
text = '''{}'''
""".format("A line.\n\n" * 50)


def present_on_a_projector(user):
    user.press("F11")
    user.window.showNormal()
    theme.apply(zoom=1.16)
    user.window.resize(1024, 768)
    user.window.activateWindow()
    user.until(user.window.isActiveWindow)


def test_a_clicker_goes_through_the_bookmarks_and_tells_each(user):
    for steps, name in (5, "early"), (40, "late"):
        while user.frame.place.steps < steps:
            user.watch.runs.send(Player.step)
            user.settle()
        user.watch.runs.send(Player.bookmark, name)
    user.press("Home")
    present_on_a_projector(user)
    seen = []
    for _ in range(7):
        user.press("PgDown")
        seen.append((user.frame.place.steps, user.frame.told))
    assert seen == [(at, told) for at in (5, 40) for told in ("choose", "move", "learn")] + [(41, "choose")]
    user.press("PgUp", "PgUp")
    heading = user.watch.heading
    assert (user.frame.place.steps, heading.bookmark.text()) == (5, "early (1 of 2)")
    assert heading.subject.isVisible() and heading.subject.text().startswith("Q-learning · Frozen")
    user.watch.runs.send(Player.change, "alpha", 0.75)
    user.settle()
    assert "α = 0.75" in " ".join(heading.settings.text().split())
    user.menu("Run", "Watch Value Iteration")
    user.press("PgDown", "PgDown")
    assert heading.subject.text().startswith("Value iteration") and user.frame.sweep.number == 2
    assert user.window.width() == 1024
    for line in user.window.findChildren(QLabel):
        if line.isVisible() and not line.wordWrap():
            assert line.fontMetrics().horizontalAdvance(line.text()) <= line.width(), line.text()


def test_a_clicker_reveals_an_answer_turns_the_page_and_skips_no_words(user, tmp_path):
    present_on_a_projector(user)
    (tmp_path / "lesson.toml").write_text(LESSON)
    user.open(tmp_path / "lesson.toml")
    tab = user.window.tabs.lessons

    def click(key):
        user.press(key)
        user.until(lambda: tab.watch.runs.is_idle)
        user.qtbot.wait(60)

    user.until(tab.panel.box.entry.isVisible)
    assert tab.watch.heading.isVisible() and not tab.watch.timeline.isVisible()
    click("PgDown")
    assert tab.panel.box.verdict.text() == "The answer is 16."
    click("PgUp")
    assert tab.is_asking and tab.panel.box.verdict.isHidden()
    click("PgDown")
    click("PgDown")
    bar = tab.panel.area.verticalScrollBar()
    assert tab.page.number == 2 and bar.maximum() > 0
    for _ in range(10):
        if tab.page is not None:
            left = bar.maximum() - bar.value()
            click("PgDown")
    assert tab.page is None and left < 10
    click("PgUp")
    assert tab.page is tab.lesson.pages[-1]

    last = tab.page
    for _ in range(10):
        if tab.page in (last, None):
            click("PgDown")
    assert tab.page.number == 1
    click("PgUp")
    assert tab.page is last

    tab.turn(1)
    tab.lesson_list.chosen.emit(tab.lesson_list.current)
    click("PgUp")
    assert tab.page.number == 1


def test_a_page_that_is_a_little_too_long_shrinks_to_fit(user, tmp_path):
    present_on_a_projector(user)
    (tmp_path / "lesson.toml").write_text(LESSON.replace('"b"', "'''{}'''".format("A line.\n\n" * 15)))
    user.open(tmp_path / "lesson.toml")
    panel = user.window.tabs.lessons.panel
    user.until(panel.box.entry.isVisible)
    user.qtbot.wait(60)
    assert panel.text.font().pixelSize() < theme.pixels(15)
    assert panel.area.verticalScrollBar().maximum() == 0


def test_a_clicker_runs_a_study_whose_curves_then_fill_the_screen(user, tmp_path):
    variants = [{"name": "slow", "agent": {"alpha": 0.1}}, {"name": "quick", "agent": {"alpha": 0.5}}]
    draft = {"env": {"id": "FrozenLake-v1"}, "episodes": 10, "seeds": 2, "variant": variants}
    user.window.tabs.compare_draft(draft, "two")
    tab = user.window.tabs.compare
    present_on_a_projector(user)
    user.press("PgDown")
    user.until(lambda: tab.has_results and not tab.is_running)
    QApplication.processEvents()
    curves = tab.page.view.curves
    user.until(lambda: curves.width() * curves.height() > 0.4 * 1024 * 768)
    user.press("PgDown", "PgDown", "PgDown")
    assert tab.side_by_side.isVisible() and tab.side_by_side.episode.value() == 10
    user.press("PgUp", "PgUp", "PgUp", "Esc")
    assert curves.isVisible() and tab.setup.isVisible() and tab.page.view.table.isVisible()
    user.answer_with(path := tmp_path / "figure.svg")
    for entry, has_verdict in ("Study Results", True), ("Study Figure Without", False):
        user.menu("File", "Export", entry)
        assert (tab.page.view.verdict.text()[:25] in path.read_text("utf-8")) is has_verdict


@pytest.mark.parametrize(("env", "stacked"), [("CliffWalking-v1", True), ("FrozenLake-v1", False)])
def test_two_wide_scenes_are_stacked(env, stacked):
    assert fits_better_stacked(describe(EnvConfig(env)), 1024, 600) is stacked


def test_a_description_names_just_the_settings_that_act():
    agent = {"algorithm": "sarsa", "alpha": "1/n", "gamma": 0.9, "planning_steps": 7}
    draft = {"env": {"id": "CliffWalking-v1"}, "agent": agent, "exploration": {"strategy": "ucb"}}
    subject, settings = description_of(check(draft))
    assert subject.startswith("SARSA · Cliff")
    assert " ".join(settings.split()) == "α = 1/n, γ = 0.9, UCB with c = 2"
    assert all(description_of(check(read_draft(name))).settings for name in shipped("presets"))
