import csv
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from engine.errors import InputError
from experiments.config.reading import Untrusted
from experiments.studies.batch import failed_batch
from experiments.studies.measures import MEASURES
from experiments.studies.ranking import rank
from experiments.studies.results import Ledger, Results
from experiments.studies.results_file import open_results, save_results
from experiments.studies.study import make_study
from gui.exports.study_csv import write_csv

STORED = Path(__file__).parents[2] / "stored" / "study-format-1.tdlab"


def edited(target, change):
    """The stored study, with a change to its manifest."""
    with zipfile.ZipFile(STORED) as old, zipfile.ZipFile(target, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return target


def test_saved_results_open_as_they_were(results_of, bits, tmp_path):
    results = results_of(seeds=3, seed=4, vary={"agent.alpha": [0.1, "1/n"]}, measures=list(MEASURES))
    save_results(results, tmp_path / "s.tdlab")
    opened = open_results(tmp_path / "s.tdlab")
    assert bits(opened) == bits(results)
    assert opened.study == results.study


def test_a_saved_study_holds_its_agent_and_its_failures_and_needs_trust(results_of, agent_file, tmp_path):
    file = agent_file("1 / 0")
    save_results(results_of(seeds=2, variant=[{"name": "A"}, {"agent.file": file}]), tmp_path / "s.tdlab")
    Path(file).unlink()
    with pytest.raises(Untrusted):
        open_results(tmp_path / "s.tdlab")
    opened = open_results(tmp_path / "s.tdlab", trust=True)
    assert "1 / 0" in opened.study.variants[1].source
    assert (opened.finished, opened.failed) == (2, 2)


def test_a_study_saved_in_format_1_opens():
    results = open_results(STORED)
    assert [variant.name for variant in results.study.variants] == ["sarsa", "q-learning"]
    assert results.is_complete and results.study.seeds == range(4)
    assert results.outcomes[1].values("greedy_reward").tolist() == [-13] * 4  # the cliff's best path
    assert all(results.outcomes[0].curve(measure).episodes[-1] == 500 for measure in results.study.measures)
    assert "greedy_steps" not in results.scores  # which that format did not hold
    assert rank(results, "mean_reward").winners == [0]


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m.update(seeds=2),
        lambda m: m.update(score="luck"),
        lambda m: m.update(axes=[["α", ["1", "2", "3"]]]),
        lambda m: m.update(variants=[]),
        lambda m: m["variants"][0].update(curves=["reward"]),
        lambda m: m["variants"][0].update(curves=["steps", "absent"]),
        lambda m: m["variants"][0].update(source="print()"),
        lambda m: m["variants"][0]["experiment"].update(episodes=-1),
    ],
)
def test_a_damaged_study_is_called_that(tmp_path, change):
    with pytest.raises(InputError, match="is damaged"):
        open_results(edited(tmp_path / "s.tdlab", change))


def test_the_csv_has_every_score_and_point_and_no_formula(results_of, tmp_path):
    variants = [{"name": "=1+1"}, {"name": 'α, "b"', "agent.alpha": 0.5}]
    results = results_of(env={"id": "CliffWalking-v1"}, seeds=3, variant=variants, measures=["reward"])
    write_csv(results, tmp_path / "s.csv")
    with (tmp_path / "s.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["variant"] for row in rows} == {"'=1+1", 'α, "b"'}
    assert len(rows) == 2 * (4 + 40)
    points = [float(row["mean"]) for row in rows if (row["variant"], row["measure"]) == ("'=1+1", "reward")]
    assert rows[0]["measure"] == "mean_reward" and float(rows[0]["mean"]) == pytest.approx(sum(points) / 40)
    assert all(float(row["low"]) <= float(row["mean"]) <= float(row["high"]) for row in rows)


@pytest.fixture
def with_files(study, tmp_path, monkeypatch):
    """Results of no runs: two agents and two maps, each pair with one name, in a user's folders."""
    monkeypatch.setenv("TDLAB_HOME", str(tmp_path / "home"))
    for folder, rows in ("a", "SF\nFG"), ("b", "SG\nFF"):
        (tmp_path / "alice" / folder).mkdir(parents=True)
        (tmp_path / "alice" / folder / "mine.py").write_text(f"def learn(q, step): '{folder}'")
        (tmp_path / "alice" / folder / "map.txt").write_text(rows)
    agents, maps = ([str(tmp_path / "alice" / f / name) for f in "ab"] for name in ("mine.py", "map.txt"))
    planned = study(
        env={"id": "FrozenLake-v1", "map": maps[0]},
        agent={"file": agents[0]},
        variant=[{"name": "A"}, {"name": "B", "agent.file": agents[1], "env.map": maps[1]}],
    )
    ledgers = Ledger({}, 1), Ledger({}, 1)
    ledgers[0].add(failed_batch(range(1), str(FileNotFoundError(2, "No such file", maps[0]))))
    return Results(planned, tuple(ledger.outcome for ledger in ledgers), 0.0)


def test_a_saved_study_holds_no_path_and_runs_again_without_its_files(with_files, tmp_path):
    save_results(with_files, tmp_path / "s.tdlab")
    shutil.rmtree(tmp_path / "alice")
    (tmp_path / "mine.py").write_text("def learn(q, step): 'someone else'")
    save_results(open_results(tmp_path / "s.tdlab", trust=True), tmp_path / "again.tdlab")
    for name in "s.tdlab", "again.tdlab":
        with zipfile.ZipFile(tmp_path / name) as saved:
            manifest = saved.read("manifest.json").decode()
        assert "alice" not in manifest and tmp_path.name not in manifest
        opened = open_results(tmp_path / name, trust=True).study
        again = make_study(opened.draft).variants
        for was, shown, rerun in zip(with_files.study.variants, opened.variants, again, strict=True):
            assert (rerun.source, rerun.experiment.env.map) == (was.source, was.experiment.env.map)
            assert Path(shown.experiment.agent.file).read_text() == was.source


def test_a_study_runs_again_with_the_edited_agent_beside_it(results_of, agent_file, tmp_path, monkeypatch):
    monkeypatch.setenv("TDLAB_HOME", str(tmp_path / "home"))
    save_results(results_of(seeds=1, vary={"agent.file": [agent_file()]}), tmp_path / "s.tdlab")
    agent_file("'edited'")
    opened = open_results(tmp_path / "s.tdlab", trust=True).study
    assert "edited" in make_study(opened.draft).variants[0].source
    assert "edited" not in Path(opened.variants[0].experiment.agent.file).read_text()


def test_a_private_copy_keeps_its_paths(with_files, tmp_path):
    save_results(with_files, tmp_path / "s.tdlab", keep_paths=True)
    opened = open_results(tmp_path / "s.tdlab", trust=True).study
    assert (opened.draft, opened.variants) == (with_files.study.draft, with_files.study.variants)
