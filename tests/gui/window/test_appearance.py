import pytest
from PyQt6.QtWidgets import QApplication

from gui.scenes.drawing.palette import PALETTES
from gui.widgets.theme import theme


def luminance(colour):
    parts = [int(colour[i : i + 2], 16) / 255 for i in (1, 3, 5)]
    linear = [c / 12.92 if c <= 0.03928 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("palette", PALETTES.values(), ids=PALETTES)
def test_coloured_text_has_enough_contrast(palette):
    for colour in (
        palette.ink,
        palette.muted,
        palette.accent,
        palette.old,
        palette.future,
        palette.reward,
        palette.bad,
    ):
        dark, light = sorted((luminance(colour), luminance(palette.panel)))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, colour


def test_theme_zoom_and_layout_are_remembered(user, new_user):
    user.menu("View", "Theme", "High Contrast")
    user.press("Ctrl+=", "Ctrl+=", "Ctrl+-", "F9")
    user.leave()
    theme.apply(PALETTES["light"], 1.0)
    again = new_user()
    assert (theme.palette.name, theme.zoom, again.watch.panels.side_width) == ("high-contrast", 1.15, 0)
    again.press("Ctrl+0", "F9", "Shift+F9")
    assert theme.zoom == 1 and again.watch.panels.side_width > 0 == again.watch.panels.divider.sizes()[1]


def test_presenter_mode_keeps_the_scene_equation_and_one_plot_and_obeys_a_clicker(user):
    watch = user.watch
    user.press("F11", "PgDown", "PgDown", "PgDown", "PgDown", "PgUp")
    assert user.window.isFullScreen() and user.frame.place.steps == 1
    assert all(w.isVisible() for w in (watch.stage.scene_view, watch.stage.explanation, watch.plots.reward))
    assert not any(
        w.isVisible() for w in (watch.form, watch.timeline, watch.plots.exploration, user.window.toolbar)
    )
    user.press("Esc")
    assert not user.window.isFullScreen() and watch.form.isVisible() and theme.zoom == 1


@pytest.mark.parametrize("zoom", [1.0, 1.3])
def test_the_window_fits_a_small_projector(user, zoom):
    theme.apply(zoom=zoom)
    user.press("Ctrl+B", "D", "T")
    least = user.window.minimumSizeHint()
    assert least.width() <= 1024 and least.height() <= 720


def test_help_lists_the_shortcuts_and_the_glossary(user):
    user.press("F1")
    pages = user.window.menus.show_help(1).pages
    assert (
        "Play or pause" in pages.widget(0).toPlainText() and "Bootstrapping" in pages.widget(1).toPlainText()
    )


def test_an_unexpected_error_shows_details_to_copy_and_the_run_can_still_be_saved(user, tmp_path):
    from PyQt6.QtWidgets import QPushButton

    user.press(".")
    user.watch.runs.send(lambda player: 1 / 0)
    user.qtbot.waitUntil(lambda: bool(user.faults))
    user.faults.clear()
    buttons = {button.text(): button for button in user.window._fault.findChildren(QPushButton)}
    user.click(buttons["Copy the details"])
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    user.answer_with(tmp_path / "rescued.tdlab")
    user.click(buttons["Save the run…"])
    assert (tmp_path / "rescued.tdlab").exists()
