import csv
import json
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from envs.mdp.csv_text import read_columns, read_transitions
from experiments.config.env_specs import spec_of
from experiments.config.model_files import is_model_file
from experiments.config.reading import check, load
from experiments.runs.run import Run
from experiments.storage.run_file import open_run, save_run
from experiments.studies.results_file import open_results
from gui.exports.data import export_experiment, export_table

HEAD = "state,action,next_state,probability,reward\n"
ROBOT = [31.4961, 28.3465]


@pytest.fixture
def solved(tdlab):
    def solve(source, *settings):
        status, out, error = tdlab("solve", source, "--json", *(f"--set={each}" for each in settings))
        assert status == 0, error
        return json.loads(out)

    return solve


@pytest.fixture
def robot_rows(inputs):
    return list(csv.reader((inputs / "worlds/robot.csv").read_text().splitlines()))


@pytest.fixture
def workbook(tmp_path, robot_rows):
    book = openpyxl.Workbook()
    book.active.append(["Notes for the class"])
    sheet = book.create_sheet("Model")
    for row in ["The robot"], [], robot_rows[0], *([*r[:3], *map(float, r[3:])] for r in robot_rows[1:]):
        sheet.append([None, *row])
    sheet.merge_cells("B4:B6")
    book.save(tmp_path / "robot.xlsx")
    return tmp_path / "robot.xlsx"


@pytest.mark.parametrize("name", ["robot.csv", "robot_from_a_spreadsheet.csv", "recycling-robot"])
def test_the_robot_searches_when_high_and_recharges_when_low(solved, inputs, name):
    found = solved(inputs / "worlds" / name if "." in name else name, "agent.gamma=0.9")
    assert found["values"] == pytest.approx(ROBOT, abs=1e-4)
    assert (found["states"], found["actions"]) == (["high", "low"], ["search", "wait", "recharge"])
    assert np.nanargmax(np.array(found["q"], float), axis=1).tolist() == [0, 2] and found["q"][0][2] is None


def test_a_workbook_is_read_from_the_sheet_with_the_headings(solved, workbook):
    assert solved(workbook)["values"] == pytest.approx(ROBOT, abs=1e-4)


def test_rows_in_the_experiment_are_lists_or_tables(robot_rows):
    listed = [[*row[:3], *map(float, row[3:])] for row in robot_rows[1:]]
    for rows in listed, [dict(zip(robot_rows[0], row, strict=True)) for row in listed]:
        spec = spec_of(check({"env": {"model": rows, "start": {"high": 0.25, "low": 0.75}}}).env)
        assert spec.legal.tolist() == [[True, True, False], [True, True, True]]
        assert spec.model.start.tolist() == [0.25, 0.75]


def test_pymdptoolboxs_arrays_may_give_rewards_in_each_of_its_shapes(solved, inputs, tmp_path):
    assert solved(inputs / "worlds/machine.npz")["values"] == pytest.approx([27.2441, 22.5197], abs=1e-4)
    swap = np.array([[[0.0, 1], [1, 0]]])
    for rewards in np.array([1.0, 0]), np.array([[1.0], [0]]), np.array([[[7.0, 1], [0, 7]]]):
        np.savez(tmp_path / "swap.npz", P=swap, R=rewards)
        assert solved(tmp_path / "swap.npz", "agent.gamma=0.5")["values"] == pytest.approx([4 / 3, 2 / 3])


def test_a_wrong_sum_is_named(tdlab, inputs):
    status, _, error = tdlab("solve", inputs / "worlds/robot_sums_wrong.csv")
    assert status == 2 and "low, search adds up to 0.9" in error


@pytest.mark.parametrize(
    ("rows", "changes", "cause"),
    [
        ("high,go,hihg,1,0", {}, "no state hihg. Did you mean high"),
        ("high,go,High,1,0", {}, "no state High"),
        ("high,go,end,1,0", {"start": "hig"}, "no state hig. Did you mean high"),
        ("a,go,end,1,0", {"start": "end"}, "end has no actions"),
        ("a,go,end,1,0", {"start": {"a": 0.5}}, "add up to 0.5"),
        ("a,go,a,1.5,0\na,go,end,-0.5,0", {}, "a, go has a probability of 1.5"),
        ("a,go,a,1,inf", {}, "a, go has a reward of inf"),
        ("a,go,a,1,", {}, "line 2: the reward is empty"),
        ("a,go,a,half,1", {}, "line 2: the probability is “half”"),
        ('a,go,a,1,"1,500"', {}, "thousands or a decimal"),
        ("a,go,a,0,5,1", {}, "line 2 has 6 cells"),
        ("a,go,b,1,0\nb,,a,1,0", {}, "line 3 has no action"),
    ],
)
def test_a_fault_is_named(rows, changes, cause):
    with pytest.raises(InputError, match=cause):
        check({"env": {"model": f"{HEAD}{rows}\n", **changes}})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,go,b,1,9\nb,out,end,1,0\nb,spin,c,1,3\nc,back,b,1,-2", "b, spin pays again and again"),
        ("a,out,end,1,0\na,in,pit,1,0\npit,dig,pit,1,-1", "pit, dig costs again and again"),
        ("b,out,end,1,0\nb,spin,c,1,2\nc,back,b,1,-3", None),
        ("a,rest,a,1,0\na,out,end,1,5", None),
        ("a,try,a,0.9999,1\na,try,end,0.0001,0", None),
    ],
)
def test_without_discount_only_an_endless_reward_is_refused(rows, cause):
    draft = {"env": {"model": f"{HEAD}{rows}\n"}, "agent": {"gamma": 1.0}}
    if cause is None:
        assert check(draft).agent.gamma == 1
        return
    with pytest.raises(InputError, match=cause):
        check(draft)


def test_numbered_states_are_in_their_own_order_and_the_first_named_starts():
    table = read_transitions(f"{HEAD}2,go,10,0.333,0\n2,go,1,0.333,0\n2,go,2,0.333,0\n1,go,2,1,0\n")
    assert table.states == ("1", "2", "10") and table.start_probabilities(None).tolist() == [0, 1, 0]
    assert table.probability.tolist() == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3])


@settings(max_examples=300)
@given(st.text("ab01.,;/%-\"#' \n\r", max_size=40))
def test_any_text_is_a_table_or_refused(text):
    with suppress(InputError):
        table = read_transitions(f"{HEAD}a,a,b,1,0\n{text}")
        assert np.allclose(np.bincount(table.cell, table.probability)[table.cell], 1)


def test_a_q_table_is_not_taken_for_transitions(inputs):
    assert all(map(is_model_file, [*(inputs / "worlds").glob("*.csv"), inputs / "worlds/machine.npz"]))
    assert not any(map(is_model_file, (inputs / "tables").iterdir()))


def manifest(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("manifest.json").decode()


def test_saved_runs_studies_and_exports_hold_the_model_and_no_path(tdlab, workbook, tmp_path):
    run = Run(load(workbook, ["episodes=3"]), "python")
    run.advance()
    save_run(run, tmp_path / "run.tdlab")
    export_experiment(run.resolved, tmp_path / "again.toml")
    vary = "--vary", "agent.alpha=0.1,0.5", "--seeds", 2, "--set", "episodes=3"
    assert tdlab("compare", workbook, *vary, "--save", tmp_path / "study.tdlab")[0] == 0
    workbook.unlink()
    assert not any(tmp_path.name in manifest(path) for path in tmp_path.glob("*.tdlab"))
    assert np.array_equal(open_run(tmp_path / "run.tdlab", engine="python").q, run.q)
    study = open_results(tmp_path / "study.tdlab").study
    assert study.score == "greedy_return"
    for experiment in (
        load(tmp_path / "again.toml"),
        study.variants[0].experiment,
        check({"env": study.draft["env"]}),
    ):
        assert spec_of(experiment.env).state_names == ("high", "low")


@pytest.mark.parametrize("actions", [("=1+1", "a,b"), ("-1", "1"), ("2", "1"), ("state", "name"), ("→", "+")])
def test_names_stay_text_in_an_exported_table_which_opens_again(tdlab, tmp_path, actions):
    rows = [
        ["@SUM(A1)", actions[0], "7", 1, 3],
        ["@SUM(A1)", actions[1], "7", 1, 0],
        ["7", actions[1], "@SUM(A1)", 1, 1],
    ]
    run = Run(check({"env": {"model": rows}, "episodes": 5}), "python")
    run.advance()
    export_table(run, tmp_path / "q.csv")
    export_experiment(run.resolved, tmp_path / "mdp.toml")
    cells = list(csv.reader((tmp_path / "q.csv").read_text("utf-8").splitlines()))
    assert [row[-1] for row in cells] == ["name", "'@SUM(A1)", "7"]
    assert not any(cell[0] in "=+@" for row in cells for cell in row)
    status, out, error = tdlab("test", tmp_path / "mdp.toml", "--table", tmp_path / "q.csv", "--json")
    assert status == 0, error
    assert json.loads(out)["greedy_reward"] == pytest.approx(200)


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "1", "1", "1", ""]), min_size=4, max_size=6), max_size=3))
def test_a_space_after_each_comma_changes_nothing(rows):
    def read(separator):
        try:
            return read_columns(HEAD + "".join(f"{separator.join(row)}\n" for row in [["1"] * 5, *rows]))
        except InputError as error:
            return error.message

    assert read(",") == read(", ")
