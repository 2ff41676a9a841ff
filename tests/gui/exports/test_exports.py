import csv
import html
import json
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from experiments.analysis.evaluation import Evaluator
from experiments.config.reading import load
from experiments.runs.run import Run
from experiments.tables import read_table
from gui.exports.data import export_experiment, export_log, export_table, spreadsheet_text
from gui.exports.figures import ensure_application, save_figure
from gui.exports.report import export_report
from gui.exports.shots import episode_shots
from gui.exports.video import export_episode, export_time_lapse
from gui.scenes.drawing.palette import LIGHT
from gui.scenes.view import DEFAULT_OVERLAYS
from gui.widgets.plot import Plot
from gui.window.import_dialog import ImportDialog

MARKUP = '<script>alert("&")</script> $title'
IDS = "FrozenLake-v1", "Taxi-v4", "CartPole-v1", "MountainCar-v0", "Blackjack-v1"
OWN_IDS = "tdlab/Bandit-v0", "tdlab/RandomWalk-v0", "tdlab/MaximisationBias-v0", "tdlab/CarRental-v0"


@pytest.mark.parametrize("env_id", [*IDS, *OWN_IDS, "Pendulum-v1"])  # whose actions are called by numbers
def test_a_table_and_an_experiment_read_back_equal(env_id, tmp_path):
    (tmp_path / "in.toml").write_text(f'episodes = 2\nenv.id = "{env_id}"')
    run, rng = Run(load(tmp_path / "in.toml"), "python"), np.random.default_rng(0)
    run.q[:] = rng.normal(size=run.q.shape) * 10.0 ** rng.integers(-30, 30, run.q.shape)
    for name in "q.npy", "q.CSV":
        export_table(run, tmp_path / name)
        assert np.array_equal(read_table(tmp_path / name, run.spec).q, run.q)
    export_experiment(run.experiment, tmp_path / "out.toml")
    assert load(tmp_path / "out.toml") == run.experiment


def test_values_that_have_diverged_are_written_as_what_they_are(make_run, tmp_path):
    run = make_run("FrozenLake-v1", engine="python")
    run.q[1] = 0.25, np.inf, -np.inf, np.nan
    export_table(run, tmp_path / "q.csv")
    assert (tmp_path / "q.csv").read_text().splitlines()[1:3] == ["0,0.0,0.0,0.0,0.0", "1,0.25,inf,-inf,nan"]


def test_the_log_has_every_episode_however_it_is_cut_up(run, stored, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.exports.data._CELLS", 35)
    export_log(run, tmp_path / "log.csv")
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text().splitlines()))
    facts = json.loads(stored.with_suffix(".json").read_text(encoding="utf-8"))["branches"][1]
    assert [int(row["episode"]) for row in rows] == list(range(1, len(facts["rewards"]) + 1))
    assert [float(row["reward"]) for row in rows] == facts["rewards"]
    assert np.cumsum([int(row["steps"]) for row in rows]).tolist() == facts["end_steps"]
    assert [row["ending"] == "Goals" for row in rows] == [reward == 1 for reward in facts["rewards"]]
    assert [np.float32(row["epsilon"]) for row in rows] == list(run.branch.log.epsilon[: len(rows)])


def test_one_command_writes_every_kind(tdlab, stored, tmp_path, qapp):
    names = {
        "table": "q.npy",
        "log": "l.csv",
        "plot": "p.png",
        "scene": "s.png",
        "video": "v.gif",
        "report": "r.html",
    }
    options = [f"--{kind}={tmp_path / name}" for kind, name in names.items()]
    assert tdlab("export", stored, *options, "--episode", 2, "--overlays", "optimum,trail")[0] == 0
    assert {path.name for path in tmp_path.iterdir()} >= set(names.values())
    with Image.open(tmp_path / "p.png") as plot, Image.open(tmp_path / "v.gif") as video:
        assert plot.size == (1800, 1120) and len(plot.getcolors(10**6)) > 50
        assert video.n_frames > 5


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--plot=p.jpg", ".png or .svg"),
        ("--report=nowhere/r.html", "no folder"),
        ("--log=q.csv", "both write"),
        ("--video=v.mp4", "tdlab[video]"),
        ("--episode=99", "no episode 99"),
        ("--overlays=polcy", "Did you mean policy?"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(
    option, cause, tdlab, stored, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "av", None)
    status, _, error = tdlab("export", stored, "--table=q.csv", option)
    assert status == 2 and cause in error and not (tmp_path / "q.csv").exists()


def test_filming_leaves_the_run_where_it_was_even_if_cancelled(run, tmp_path):
    before, steps = run.trainer.checkpoint(), run.branch.steps

    def cancel(share=0.0):
        if share > 0.1:
            raise KeyboardInterrupt

    export_episode(run, tmp_path / "unfinished.gif", run.branch.episodes + 1, DEFAULT_OVERLAYS, LIGHT)
    with pytest.raises(KeyboardInterrupt):
        export_time_lapse(run, tmp_path / "cancelled.gif", DEFAULT_OVERLAYS, LIGHT, progress=cancel)
    assert run.trainer.checkpoint().matches(before) and run.branch.steps == steps
    assert [path.name for path in tmp_path.iterdir()] == ["unfinished.gif"]


def test_an_mp4_plays(run, tmp_path):
    av = pytest.importorskip("av")
    export_episode(run, tmp_path / "a.mp4", run.branch.episodes + 1, DEFAULT_OVERLAYS, LIGHT)
    with av.open(str(tmp_path / "a.mp4")) as video:
        frames = [frame.to_ndarray() for frame in video.decode(video=0)]
    assert len(frames) > 50 and not np.array_equal(frames[0], frames[-1])


def test_a_very_long_episode_makes_a_short_video():
    settings = ["episodes=1", "env.max_steps=2000", "agent.alpha=0", "exploration.epsilon=0"]
    run = Run(load("frozen-lake", settings), "python", table=np.tile([0.0, 0, 0, 1], (16, 1)))  # always up
    run.advance()
    shots = list(episode_shots(run, 1, lambda: None))
    assert 100 < len(shots) < 310 and shots[-1].snapshot.step.episode_step == 2000


def test_a_report_keeps_titles_as_text_and_holds_the_experiment(run, tmp_path):
    run.experiment, steps = run.experiment.model_copy(update={"title": MARKUP}), run.steps
    run.branches[0].name = MARKUP
    export_report(run, Evaluator(run.experiment), tmp_path / "r.html", "<svg/>")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and html.unescape(re.search("<h1>(.*)</h1>", page)[1]) == MARKUP
    assert "α = 0.25 in episode 11" in page and "1 step driven by hand" in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    (tmp_path / "e.toml").write_text(html.unescape(re.search("<pre>(.*)</pre>", page, re.S)[1]), "utf-8")
    assert load(tmp_path / "e.toml") == run.experiment and run.steps == steps


def test_an_svg_is_all_vectors_clipped_to_the_axes_with_its_title_as_text(qtbot, tmp_path):
    ensure_application()
    qtbot.addWidget(plot := Plot(MARKUP))
    plot.add_curve().setData([0, 1], [1, 2])
    save_figure(plot, tmp_path / "p.svg")
    parts = list(ElementTree.parse(tmp_path / "p.svg").iter())
    assert MARKUP in [part.text for part in parts if part.tag.endswith("}text")]
    (clip,) = [part[0] for part in parts if part.tag.endswith("}clipPath")]
    axes = plot.view.mapTo(plot, plot.view.mapFromScene(plot.item.vb.scenePos()))
    assert (float(clip.get("x")), float(clip.get("y"))) == pytest.approx((axes.x(), axes.y()), abs=1)
    assert not [part for part in parts if part.tag.endswith(("}image", "}script"))]


def test_text_is_no_formula_in_a_spreadsheet():
    assert list(map(spreadsheet_text, ["=1+1", " @x", "-2+3", "SARSA"])) == [
        "'=1+1",
        "' @x",
        "'-2+3",
        "SARSA",
    ]


def test_the_import_dialog_shows_the_error_until_an_option_mends_it(run, qtbot, tmp_path):
    np.save(tmp_path / "q.npy", np.arange(1.0, 9).repeat(4).reshape(8, 4))
    qtbot.addWidget(dialog := ImportDialog(tmp_path / "q.npy", run.spec))
    dialog.accept()
    assert "8 × 4 where 9 × 4" in dialog.message.text() and not dialog.result()
    dialog.last_row_missing.click()
    dialog.first_fastest.click()
    dialog.accept()
    assert dialog.result() and dialog.table()[:, 0].tolist() == [1, 4, 7, 2, 5, 8, 3, 6, 0]
    assert dialog.preview.model().index(1, 0).data() == "4"
