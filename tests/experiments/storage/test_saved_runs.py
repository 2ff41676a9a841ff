import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from experiments.analysis.curves import CurveKeeper
from experiments.analysis.objective import Objective
from experiments.config.reading import Untrusted, load
from experiments.runs.run import Run
from experiments.runs.snapshot import recorder_for
from experiments.storage.run_file import open_run, save_run

ODD = st.sampled_from([-1, 0, 1, 2**63 - 1, 10**30, 0.5, float("nan"), True, "", "1/n", "\0", [], [[1]], {}])


@pytest.fixture(scope="module")
def members(stored):
    with zipfile.ZipFile(stored) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("runs") / "changed.tdlab"


def write(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def with_manifest(members, **changes):
    return members | {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | changes)}


def test_a_run_of_format_1_opens_whole(run, stored):
    facts = json.loads(stored.with_suffix(".json").read_text(encoding="utf-8"))
    assert (run.experiment.title, run.experiment.env.map) == (facts["title"], facts["map"])
    assert (run.steps, run.episodes, run.trainer.episode_step) == (
        facts["steps"],
        facts["episodes"],
        facts["age"],
    )
    assert (run.q.tolist(), run.trainer.agent.visits.tolist()) == (facts["q"], facts["visits"])
    assert run.branch is run.branches[facts["branch"]]
    for branch, own in zip(run.branches, facts["branches"], strict=True):
        assert (branch.name, branch.fork, branch.steps) == (own["name"], own["fork"], own["steps"])
        assert [list(event) for event in branch.events] == own["events"]
        assert branch.bookmarks == dict(own["bookmarks"])
        assert [score.reward for score in branch.scores] == own["scores"]
        assert branch.log.reward[: branch.episodes].tolist() == own["rewards"]
        assert branch.log.end_step[: branch.episodes].tolist() == own["end_steps"]
        assert branch.history.parameters[branch.samples - 1].tolist() == own["last_sample"]
    run.seek(0)
    run.seek(facts["steps"])
    assert run.q.tolist() == facts["q"]
    run.advance()
    assert run.finished


def test_truncated_foreign_and_newer_files_are_named_as_such(stored, members, scratch):
    for content, cause in [
        (b"", "empty"),
        (stored.read_bytes()[:-100], "cut short"),
        (b"episodes = 3", "not a file that tdlab saved"),
        ({"word/document.xml": ""}, "not one that tdlab saved"),
        (with_manifest(members, format=3), "format 3, from a newer tdlab"),
        (with_manifest(members, kind="study"), "holds a study, not a run"),
        ({n: c for n, c in members.items() if n != "branches/0/log/reward.npy"}, "log/reward is missing"),
    ]:
        write(scratch, content) if isinstance(content, dict) else scratch.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            open_run(scratch)


@pytest.mark.parametrize("section", [{"agent": {"file": "marks.py"}}, {"env": {"id": "marks:Lake-v0"}}])
def test_a_file_runs_no_code_without_trust(section, members, tmp_path, tdlab):
    source = f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef learn(q, step): pass"
    (tmp_path / "marks.py").write_text(source)
    settings = json.loads(members["manifest.json"])["experiment"] | section
    saved = write(tmp_path / "a.tdlab", with_manifest(members, experiment=settings, source=source))
    (tmp_path / "a.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
    with pytest.raises(Untrusted):
        open_run(saved)
    for command in (
        ("test", saved),
        ("export", saved, "--log", tmp_path / "a.csv"),
        ("train", tmp_path / "a.toml"),
    ):
        status, _, error = tdlab(*command)
        assert status == 2 and "--trust" in error
    assert not (tmp_path / "ran").exists()


def test_a_full_disk_leaves_the_old_file_whole(run, tmp_path):
    resource = pytest.importorskip("resource")
    (path := tmp_path / "a.tdlab").write_bytes(b"old")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        with pytest.raises(InputError, match="cannot write"):
            save_run(run, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.tdlab": b"old"}


def test_a_kill_in_mid_save_leaves_the_old_file_whole(tmp_path, pytestconfig):
    (path := tmp_path / "a.tdlab").write_bytes(b"old")
    code = (
        "import os, sys, pathlib, numpy; from experiments.files.archive import write_archive;"
        "write_archive(pathlib.Path(sys.argv[1]), 'run', {}, {'a': numpy.zeros(9)}, lambda: os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", code, path], cwd=pytestconfig.rootpath).returncode == 9
    assert path.read_bytes() == b"old"


def changed_somewhere(data, whole):
    """With one part, at any depth, replaced by an odd value."""
    if isinstance(whole, dict | list) and whole and data.draw(st.integers(0, 9)):
        key = data.draw(st.sampled_from(list(whole) if isinstance(whole, dict) else range(len(whole))))
        whole[key] = changed_somewhere(data, whole[key])
        return whole
    return data.draw(ODD)


def used_or_refused(path):
    with suppress(InputError):
        run = open_run(path, engine="python")
        recorder_for(run).take()
        keeper = CurveKeeper(run)
        keeper.curves(None, Objective()), keeper.bookmarks()
        run.advance(steps=5)
        run.switch(0)
        run.seek(3)
        assert run.steps == 3 or run.drifts


@settings(max_examples=100)
@given(st.data())
def test_a_changed_manifest_opens_or_is_refused(members, scratch, data):
    manifest = json.loads(members["manifest.json"])
    key = data.draw(st.sampled_from([*manifest, *["branches", "experiment"] * 8]))
    used_or_refused(write(scratch, with_manifest(members, **{key: changed_somewhere(data, manifest[key])})))


@settings(max_examples=150)
@given(st.data())
def test_a_changed_array_opens_or_is_refused(members, scratch, data):
    name = data.draw(st.sampled_from([name for name in members if name.endswith(".npy")]))
    array, file = np.load(io.BytesIO(members[name])), io.BytesIO()
    raw = array.reshape(-1).view(np.uint8)
    if len(raw) and data.draw(st.integers(0, 3)):
        raw[data.draw(st.integers(0, len(raw) - 1))] = data.draw(st.sampled_from([0, 1, 99, 255]))
    else:
        array = data.draw(
            st.sampled_from([array[:1], array[None], np.array(1), np.array(["a"]), np.array([{}])])
        )
    np.save(file, array)
    used_or_refused(write(scratch, members | {name: file.getvalue()}))


@settings(max_examples=200)
@given(st.data())
def test_a_changed_experiment_file_trains_or_is_refused(members, scratch, data):
    draft = json.loads(members["manifest.json"])["as_written"]
    key = data.draw(st.sampled_from([*draft, *["env", "agent", "exploration"] * 3]))
    path = scratch.with_suffix(".toml")
    path.write_text(tomli_w.dumps(draft | {key: changed_somewhere(data, draft[key])}), encoding="utf-8")
    with suppress(InputError):
        run = Run(load(path), "python")
        run.advance(steps=1)
        assert run.steps == 1
