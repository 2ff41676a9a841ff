import threading
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel, QScrollArea

from engine.errors import InputError
from experiments.config.reading import check
from experiments.runs.run import Run
from experiments.studies.measures import MEASURES
from experiments.studies.results import Results
from experiments.studies.results_file import save_results
from gui.exports.study_figure import export_study, save_study_figure
from gui.scenes.drawing.palette import DARK, LIGHT
from gui.widgets.theme import theme

LAKE = {"env": {"id": "FrozenLake-v1"}, "episodes": 200, "seeds": 3}


def test_the_curves_follow_the_chosen_measure_and_axis(tab, run):
    outcome, view = run().outcomes[1], tab.page.view
    view.measure.setCurrentText("Episode length")
    x, y = view.curves.lines[1][1].getData()
    assert x.tolist() == list(range(1, 41)) and y.mean() == pytest.approx(
        outcome.values("mean_length").mean()
    )
    view.against.setCurrentText("steps")
    assert view.curves.lines[1][1].getData()[0] == pytest.approx(np.cumsum(y))


def test_unfinished_results_are_drawn_over_several_turns(tab, run, qtbot):
    view, whole = tab.page.view, run()
    first = replace(whole.study, variants=whole.study.variants[:1], axes=(), seeds=range(9))
    view.show_results(Results(first, whole.outcomes[:1], 1.0))
    assert view.table.model().rowCount() == 2
    view.table.selectRow(1)  # a row that the new study does not have
    qtbot.waitUntil(lambda: not view.curves.lines[1][1].isVisible())
    assert (view.table.model().rowCount(), view.table.currentIndex().row(), view.chosen) == (1, 0, 0)
    assert view.verdict.text().startswith("q-learning: ") and "provisional" in view.verdict.text()


def test_a_wild_start_is_off_the_scale_until_zoomed_out(tab, run, click):
    tab.open("sarsa-vs-q")
    tab.setup.form.seeds.setValue(100)
    worst, view = run().outcomes[0].curve("reward").mean.min(), tab.page.view
    assert view.curves.item.vb.viewRange()[1][0] > worst / 2
    click(view.whole)
    assert view.curves.item.vb.viewRange()[1][0] < worst


def test_ranking_by_another_score_changes_the_verdict_the_bars_and_the_table(tab, run):
    tab.open("sarsa-vs-q")
    tab.setup.form.seeds.setValue(60)
    run()
    view = tab.page.view
    assert view.verdict.text().startswith("“Expected SARSA” has")
    assert view.note.isVisible() and view.note.text().startswith("SARSA: the greedy policy circles")
    view.score.setCurrentText("Greedy score")
    assert view.verdict.text().startswith("Q-learning has the highest greedy score")
    assert view.chart.bars.isVisible() and view.chart.bars.bars[0][0].value.mean == -13
    model = view.table.model()
    assert model.index(1, model.columnCount() - 1).data() == "best"


def test_one_swept_number_is_drawn_in_rising_order(tab, run):
    tab.open_draft(LAKE | {"vary": {"exploration.epsilon": [1, 0.1, 0.5]}}, "sweep")
    means, sweep = [o.values("mean_reward").mean() for o in run().outcomes], tab.page.view.chart.sweep
    assert sweep.isVisible()
    assert sweep.lines[0][0].getData()[1] == pytest.approx([means[1], means[2], means[0]])


def test_a_parameter_study_has_a_line_for_each_variant_in_the_tab_and_in_its_figure(tab, run, tmp_path):
    variants = [{"name": "Wary", "exploration.epsilon": 0.5}, {"name": "Blind", "exploration.epsilon": 1}]
    tab.open_draft(LAKE | {"variant": variants, "vary": {"agent.alpha": [1, 1 / 16, 1 / 4]}}, "lines")
    results, sweep = run(), tab.page.view.chart.sweep
    means = np.reshape([o.values("mean_reward").mean() for o in results.outcomes], (2, 3))
    assert sweep.isVisible() and "Wary" in sweep.key.text()
    for (curve, _, _), row in zip(sweep.lines, means, strict=True):
        assert np.array(curve.getData()) == pytest.approx(np.array([[0, 0.5, 1], row[[1, 2, 0]]]))
    save_study_figure(results, tmp_path / "lines.svg")
    assert all(
        word in (tmp_path / "lines.svg").read_text("utf-8") for word in ("logarithmic", "1/16", "Blind")
    )


def test_a_reward_to_reach_ranks_by_the_episodes_that_it_takes(tab, run, type_in):
    type_in(tab.setup.form.reach, "-200")
    run()
    assert tab.page.view.score.currentData() == "episodes_to_reach"
    assert "a mean reward of −200 over 4 episodes" in tab.page.view.note.text()


def test_two_swept_settings_make_a_heat_map_whose_cells_choose_a_variant(tab, run, qtbot):
    tab.open_draft(
        LAKE | {"vary": {"agent.alpha": [0.1, 0.3, 0.5], "agent.gamma": [0.5, 0.8, 0.9, 1]}}, "grid"
    )
    run()
    heat_map = tab.page.view.chart.heat_map
    assert heat_map.isVisible() and heat_map.cell(6).top() > heat_map.cell(3).top()
    qtbot.mouseClick(heat_map, Qt.MouseButton.LeftButton, pos=heat_map.cell(6).center().toPoint())
    assert tab.page.variant.currentText() == "α = 0.3, γ = 0.9"
    assert "γ&nbsp;=&nbsp;0.9" in tab.page.view.curves.key.text() and len(tab.page.view.curves.lines) == 12


def test_a_large_sweep_draws_its_ends_its_extremes_and_the_selected_and_says_what_it_hides(tab, run):
    alphas = [0.5, 0.0, *(i / 40 for i in range(1, 18)), 1.0, 0.55]
    tab.open_draft(LAKE | {"vary": {"agent.alpha": alphas}}, "sweep")
    means, view = [o.values("mean_reward").mean() for o in run().outcomes], tab.page.view

    def drawn():
        return {row for row in range(len(alphas)) if view.table.model().index(row, 0).data()}

    asked_about = {1, 19, int(np.argmax(means)), int(np.argsort(np.negative(means), kind="stable")[-1])}
    hidden = sorted(set(range(len(alphas))) - drawn())[:3]
    assert asked_about <= drawn() and f"Not drawn: α = {alphas[hidden[0]]};" in view.curves.key.text()
    for row in hidden:
        view.table.selectRow(row)
    assert asked_about | set(hidden) <= drawn() and "and 7 more" in view.curves.key.text()


def test_a_maze_from_watch_is_ranked_and_plotted_by_steps(tab, run):
    tab.set_base({"env": {"id": "tdlab/DynaMaze-v0"}, "episodes": 20})
    run()
    view = tab.page.view
    assert (view.measure.currentData(), view.score.currentData()) == ("length", "later_length")


def test_any_variant_and_seed_opens_in_watch_as_exactly_that_run(tab, run, qtbot, click, type_in):
    tab.set_base({"env": {"id": "CliffWalking-v1"}, "episodes": 40, "seed": 2**40})
    results = run()
    qtbot.keyClick(tab.page.view.table, Qt.Key.Key_Down)
    type_in(tab.page.seed, str(2**40 + 2))
    qtbot.keyClick(tab.page.seed, Qt.Key.Key_Return)
    with qtbot.waitSignal(tab.open_in_watch) as asked:
        click(tab.page.watch)
    watched = Run(check(asked.args[0]))
    watched.advance()
    assert (watched.experiment.agent.algorithm, watched.experiment.seed) == ("sarsa", 2**40 + 2)
    assert watched.branch.log.reward.mean() == results.outcomes[1].values("mean_reward")[2]


def test_the_results_before_are_a_click_away(tab, run, click):
    first, second = run(), run()
    for expected in first, second:
        click(tab.page.previous)
        assert tab.results is expected


def test_results_are_exported_as_shown_and_open_again(tab, run, tmp_path):
    with pytest.raises(InputError, match="no results yet"):
        export_study(tab.page, tmp_path / "e.csv")
    save_results(results := run(), tmp_path / "s.tdlab")
    tab.page.view.measure.setCurrentText("Episode length")
    for suffix in "png", "svg", "csv":
        export_study(tab.page, tmp_path / f"e.{suffix}")
    assert (tmp_path / "e.png").read_bytes().startswith(b"\x89PNG")
    assert "Episode length" in (tmp_path / "e.svg").read_text(encoding="utf-8")
    assert "sarsa,4,mean_reward" in (tmp_path / "e.csv").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="should end in"):
        export_study(tab.page, tmp_path / "e.gif")

    tab.open("windy")
    run()
    tab.open(tmp_path / "s.tdlab")
    assert tab.results.study.variants == results.study.variants
    assert np.array_equal(run().outcomes[1].scores, results.outcomes[1].scores, equal_nan=True)


def test_a_users_text_stays_text(tab, run):
    tab.open_draft(LAKE | {"title": "<h1>T", "variant": [{"name": "<img src=x>"}]}, "<i>")
    run()
    shown = [line for line in tab.findChildren(QLabel) if "<h1>" in line.text() or "<img" in line.text()]
    assert len(shown) == 2 and all(line.textFormat() == Qt.TextFormat.PlainText for line in shown)
    assert "&lt;img" in tab.page.view.curves.key.text()


@pytest.mark.parametrize("env", ["tdlab/RandomWalk-v0", "CartPole-v1"])
def test_every_measure_draws_with_one_seed_and_one_episode(tab, run, env):
    tab.open_draft({"env": {"id": env}, "episodes": 1, "seeds": 1, "measures": list(MEASURES)}, "tiny")
    run()
    view, unknown = tab.page.view, []
    for index, measure in enumerate(MEASURES):
        view.measure.setCurrentIndex(index)
        tab.grab()
        unknown += [measure] * ("cannot be measured" in view.curves.key.text())
    assert unknown == (
        ["optimal", "error", "start_error", "discounted"] if env == "CartPole-v1" else ["optimal"]
    )


def test_it_fits_a_small_screen_and_follows_the_theme(tab, run, qtbot):
    tab.open("maximisation-bias")
    tab.setup.form.seeds.setValue(20)
    run()
    tab.resize(1024, 660)
    areas = [*tab.findChildren(QScrollArea), tab.page.view.table]
    qtbot.waitUntil(lambda: not any(area.horizontalScrollBar().isVisible() for area in areas))
    assert tab.width() == 1024
    theme.apply(DARK)
    colour = tab.page.view.curves.lines[0][1].opts["pen"].color().name()
    theme.apply(LIGHT)
    assert colour == DARK.series[0]


def test_two_variants_play_side_by_side(tab, run, qtbot, click):
    results = run()
    tab.page.seed.setValue(1)
    click(tab.page.pair)
    pair = tab.side_by_side
    click(pair.play)
    pair.slider.setValue(40)

    def show(episode, step):
        text = f"Episode {episode} · step {step} "
        qtbot.waitUntil(
            lambda: all(pane.caption.text().startswith(text) for pane in pair.panes), timeout=120_000
        )

    show(40, 0)
    for pane, variant in zip(pair.panes, results.study.variants, strict=True):
        alone = Run(variant.on(1))
        alone.advance()
        assert pane.replay.earned[-1] == alone.branch.log.reward[-1]
    click(pair.step)
    show(40, 1)
    pair.panes[1].variant.setCurrentIndex(0)
    pair.seed.setValue(3)
    qtbot.waitUntil(
        lambda: all(p.replay.subject == (results.study.variants[0], 3) for p in pair.panes), timeout=120_000
    )
    show(40, 0)
    assert pair.panes[0].stage.grab().toImage() == pair.panes[1].stage.grab().toImage()
    click(pair.back)
    assert tab.page.isVisible() and not [t for t in threading.enumerate() if t.name.startswith("study")]


def test_playing_goes_on_to_later_episodes_and_stops_at_the_last(tab, run, qtbot, click):
    tab.set_base({"env": {"id": "tdlab/Bandit-v0"}, "episodes": 2})
    run()
    click(tab.page.pair)
    qtbot.waitUntil(lambda: not tab.side_by_side.playing, timeout=120_000)
    assert tab.side_by_side.panes[0].caption.text().startswith("Episode 2 · step 1")


def test_shutting_down_in_mid_study_leaves_no_thread(tab):
    tab.setup.form.seeds.setValue(1_000_000)
    tab.start()
    tab.shutdown()
    assert not tab.is_running and not [t for t in threading.enumerate() if t.name.startswith("study")]
