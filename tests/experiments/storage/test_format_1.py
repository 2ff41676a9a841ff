"""The files in stored/format-1, and the facts beside them, were written by release 0.1.0."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from experiments.runs.snapshot import recorder_for
from experiments.storage.run_file import open_run, save_run

FOLDER = Path(__file__).parents[2] / "stored" / "format-1"
RUNS = json.loads((FOLDER / "runs.json").read_text("utf-8"))


def place(run):
    weighted = float((run.q * np.linspace(1, 2, run.q.size).reshape(run.q.shape)).sum())
    return pytest.approx([run.steps, weighted], rel=1e-9)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_whole_rewinds_and_trains_on(name, saved_again, tmp_path):
    facts, run = RUNS[name], open_run(FOLDER / f"{name}.tdlab", trust=True, engine="python")
    if saved_again:
        save_run(run, tmp_path / "run.tdlab")
        run = open_run(tmp_path / "run.tdlab", trust=True, engine="python")
    assert place(run) == [facts["steps"], facts["q"]]
    assert recorder_for(run).take().explanation.choose
    for branch, own in zip(run.branches, facts["branches"], strict=True):
        assert (branch.name, branch.steps) == (own["name"], own["steps"])
        assert (branch.bookmarks, [list(event) for event in branch.events]) == (
            dict(own["bookmarks"]),
            own["events"],
        )
        assert branch.log.reward[: branch.episodes].sum() == own["reward"]
        assert [score.reward for score in branch.scores] == own["scores"]
    run.seek(facts["earlier"][0])
    assert place(run) == facts["earlier"]
    run.advance()
    assert place(run) == facts["finished"]
    run.switch(0)
    run.advance()
    assert place(run) == facts["original_finished"] and not run.drifts


@pytest.mark.parametrize("path", sorted(FOLDER.glob("study-*.tdlab")), ids=lambda path: path.stem)
def test_a_study_opens_with_every_score(tdlab, path):
    status, printed, _ = tdlab("compare", path, "--json", "--trust")
    then, now = json.loads(path.with_suffix(".json").read_text("utf-8")), json.loads(printed)
    assert status == 0 and (now["title"], now["score"]) == (then["title"], then["score"])
    for old, new in zip(then["variants"], now["variants"], strict=True):
        del old["place"]  # a verdict, and not a result
        assert new.pop("failures") == old.pop("failures")
        assert {key: new[key] for key in old} == {key: pytest.approx(value) for key, value in old.items()}


def test_a_change_of_softmaxs_temperature_gets_its_own_name(tmp_path):
    with ZipFile(FOLDER / "softmax.tdlab") as old, ZipFile(tmp_path / "run.tdlab", "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        manifest["branches"][0]["events"].append([manifest["branches"][0]["fork"], "epsilon", 2.5])
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    run = open_run(tmp_path / "run.tdlab", engine="python")
    assert run.name_of(run.branches[0].events[0]) == "τ = 2.5"
