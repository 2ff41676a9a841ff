import io
import json
import os
import pickle
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from envs.registry import describe
from envs.spec import EnvConfig
from experiments.tables import Numbering, read_table

FOLDER = Path(__file__).parents[2] / "inputs" / "tables"
LAKE, POLE = describe(EnvConfig("FrozenLake-v1")), describe(EnvConfig("CartPole-v1"))
REFUSED = {
    "lfs_pointer.pkl": "Git LFS pointer, not the file",
    "one_row_too_many.csv": "17 × 4 where 16 × 4",
    "not_a_number.csv": r"state 9 \(line 10\)",
}
SAME = sorted({path.name for path in FOLDER.iterdir()} - {*REFUSED, "blackjack_tuple_keys.json"})
Q = np.arange(64).reshape(16, 4) / 8 - 2.5
ROWS, NAMES = Q.tolist(), ["left", "down", "right", "up"]


def lines(form, head=""):
    """The table as text: {s} is the state, {r} and {c} its row and column, and {0} to {3} its values."""
    return head + "\n".join(form.format(*row, s=s, n=s + 1, r=s // 4, c=s % 4) for s, row in enumerate(ROWS))


def saved(save, *arguments, **named):
    save(file := io.BytesIO(), *arguments, **named)
    return file.getvalue()


PLAIN = lines("{0},{1},{2},{3}")
FORMS = {
    "titles": lines("{0},{1},{2},{3}", "My table, 2nd try\ngamma,0.99\n\n") + "\n,,,\n",
    "tabs and old line ends": lines("{0}\t{1}\t{2}\t{3}").replace("\n", "\r"),
    "quoted decimal commas": lines('"{0}","{1}","{2}","{3}"').replace(".", ","),
    "minus signs": PLAIN.replace("-", "−"),
    "pandas": lines("{s},{0},{1},{2},{3}", ",0,1,2,3\n"),
    "pandas without index": lines("{0},{1},{2},{3}", "0,1,2,3\n"),
    "actions from 1": lines("{s},{0},{1},{2},{3}", "state,1,2,3,4\n"),
    "actions from 1 alone": lines("{1},{0},{2},{3}", "2,1,3,4\n"),
    "one unknown name": lines("{s},{3},{0},{1},{2},9", "state,jump,left,down,right,max\n"),
    "json with one unknown name": json.dumps(
        [dict(zip(["left", "sink", *NAMES[2:]], r, strict=True)) for r in ROWS]
    ),
    "remarks under unknown headings": lines("{s},{0},{1},{2},{3},gut", "Zustand,Li,Ru,Re,Ho,Notiz\n"),
    "PowerShell": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "Excel": lines("{s};{0};{1};{2};{3}", "Größe 4×4\nétat;left;down;right;up\n").encode("cp1252"),
    "R": lines('"{n}" {3} {2} {1} {0}', '"up" "right" "down" "left"\n'),
    "initials": lines("s{s};{3};{1};{0};{2}", "State;U;D;L;R\n"),
    "spare columns": lines("{3},{2},x,{1},{0},{s},", "Q(Up),q_right,note,SOUTH,←,state,\n"),
    "variables": lines("{c},{r},{0},{1},{2},{3}", "column,row,a0,a1,a2,a3\n"),
    "tuples": lines('"({r}, {c})",{0},{1},{2},{3}'),
    "a line a value": lines("{s},up,{3}\n{s},left,{0}\n{s},down,{1}\n{s},right,{2}", "state,action,q\n"),
    "markdown": lines("| {s} | {1} | {0} | {2} | {3} |", "| s | down | left | right | up |\n|-|-|-|-|-|\n"),
    "print": str(Q),
    "repr": repr(Q),
    "json shaped": json.dumps(Q.reshape(4, 4, 4).tolist()),
    "json wrapped": json.dumps({"gamma": 0.9, "Q-table": ROWS}),
    "json by action": json.dumps({name: Q[:, a].tolist() for a, name in reversed(list(enumerate(NAMES)))}),
    "json columns": json.dumps({name: dict(enumerate(Q[:, a])) for a, name in enumerate(NAMES)}),
    "json named": json.dumps({s: dict(sorted(zip(NAMES, ROWS[s], strict=True))) for s in range(16)}),
    "json records": json.dumps([dict(zip(NAMES, ROWS[s], strict=True), state=s) for s in range(15, -1, -1)]),
    "json split": json.dumps({"columns": NAMES[::-1], "index": list(range(16)), "data": Q[:, ::-1].tolist()}),
    "json split by number": json.dumps({"columns": [3, 2, 1, 0], "data": Q[:, ::-1].tolist()}),
    "json split with states": json.dumps(
        {
            "columns": ["state", *NAMES],
            "index": list(range(16)),
            "data": [[s, *ROWS[s]] for s in range(15, -1, -1)],
        }
    ),
    "json shaped with actions": json.dumps(
        {"actions": NAMES[::-1], "q": Q[:, ::-1].reshape(4, 4, 4).tolist()}
    ),
    "json keyed with actions": json.dumps(
        {"actions": NAMES[::-1], "q": dict(enumerate(Q[:, ::-1].tolist()))}
    ),
    "pickled records": pickle.dumps(
        [dict(zip(NAMES, ROWS[s], strict=True), state=np.array(divmod(s, 4))) for s in range(15, -1, -1)]
    ),
    "json pairs": json.dumps({str((s, NAMES[a])): Q[s, a] for s, a in np.ndindex(16, 4)}),
    "fortran": saved(np.save, np.asfortranarray(Q).astype(">f4")),
    "npz": saved(np.savez_compressed, rewards=[1], q_table=Q),
    "npy of a dict": saved(np.save, {s: Q[s] for s in range(16)}),
    "defaultdict": pickle.dumps(
        defaultdict(float, {(np.int64(s), a): Q[s, a] for s, a in np.ndindex(16, 4)})
    ),
    "pickled by number": pickle.dumps({s: dict(enumerate(ROWS[s])) for s in range(16)}),
    **{f"protocol {n}": pickle.dumps({"qtable": np.asfortranarray(Q)}, n) for n in (2, 3, 4, 5)},
}
FAULTS = [
    ("", "empty"),
    (lines("{0},{1},{2},{3},{s}", "Li,Ru,Re,Ho,Zustand\n"), "16 × 5 .* Head the columns"),
    (b"\x89PNG\r\n\x1a\n\0\0", "it is a picture"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1", "it is a workbook"),
    (b"\1\0\2", "binary data"),
    (PLAIN.replace("-2.5,", "#DIV/0!,"), r"line 1, column 1 \(state 0\) is “#DIV/0!”"),
    (PLAIN.replace("-2.0,", ","), "line 2, column 1 .* is empty"),
    (PLAIN.replace("-2.0,", "-2.0,1,"), "line 2 has 5 cells"),
    (PLAIN.replace("-2.0,", "1e999,"), "“left” in state 1 .* not a finite number"),
    (lines("{0};{1};{2};{3}").replace("-2.0", "-2,0"), "another decimal mark"),
    (lines("{s},{0},{1},{2}", "Zustand,A,B,C\n"), "16 × 3 where 16 × 4"),
    (lines("{0},{1},{2},{3}", "left,down,hop,jump\n"), "none is named “right”"),
    (lines("{0},{1},{2},{3}", "left,down,right,best value\n"), "none is named “up”"),
    (lines("{s},{0},{1},{2}", "state,left,down,right\n"), "none is named “up”"),
    (lines("{0},{1},{2},{3},0", "left,down,right,hop,jump\n"), "none is named “up”"),
    (lines("{s},{0},{1},{2},{3}").replace("\n3,", "\n2,"), r"state 2 \(line 4\) is given twice"),
    (lines("{s},{0},{1},{2},{3}").partition("\n9,")[0], "9 × 4 where 16 × 4"),
    ('{"16": [0, 0, 0, 1]}', "no state 16"),
    ('{"1": [0, 0, 0, 1], "1": [0, 0, 1, 0]}', "given twice"),
    ('{"1": [0, 0, 0, 1], "7": [0, 0, 1]}', "state 7 has 3 values"),
    (pickle.dumps({1: [0, 0, 0, 1], 8: [0, 0, 1]}), "state 8 has 3 values"),
    (json.dumps({"index": [0, *range(15)], "data": ROWS}), "“0” is given twice"),
    ('{"7": [0, null, 0, 1]}', "“down” in state 7"),
    (saved(np.save, Q.T), "4 × 16 where 16 × 4 .* transposed"),
    (saved(np.save, Q)[:-1], "cut short"),
    (saved(np.save, Q.astype(complex)), "not of plain numbers"),
    (pickle.dumps(Q)[:-9], "cut short"),
    ("<!DOCTYPE html>", "web page"),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def call(content, spec=LAKE, **numbering):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, spec, Numbering(**numbering)).q

    return call


@pytest.mark.parametrize("name", SAME)
def test_every_form_that_people_bring_is_the_same_table(name, tdlab):
    assert read_table(FOLDER / name, LAKE).q == pytest.approx(np.load(FOLDER / "plain.npy"), abs=1e-6)
    status, out, _ = tdlab("test", "frozen-lake", "--table", FOLDER / name, "--json")
    assert (status, json.loads(out)["greedy_reward"]) == (0, pytest.approx(0.740165, abs=1e-6))


def test_tuple_keys_are_blackjacks_observations(tdlab):
    _, out, _ = tdlab("test", "blackjack", "--table", FOLDER / "blackjack_tuple_keys.json", "--json")
    assert json.loads(out)["greedy_reward"] == pytest.approx(-0.08, abs=0.01)


@pytest.mark.parametrize("name", REFUSED)
def test_a_faulty_file_gets_one_message_with_its_cause(name, tdlab):
    with pytest.raises(InputError, match=REFUSED[name]) as refusal:
        read_table(FOLDER / name, LAKE)
    assert tdlab("test", "frozen-lake", "--table", FOLDER / name) == (2, "", f"tdlab: {refusal.value}\n")


@pytest.mark.parametrize("form", FORMS)
def test_other_spellings_give_the_same_values(form, read):
    assert read(FORMS[form]).tolist() == ROWS


@pytest.mark.parametrize(("content", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_a_fault_is_named(content, cause, read):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_course_table_counts_the_first_variable_fastest_and_lacks_its_last_row(read):
    text = "\n".join(f"{box},0.5" for box in range(1000, 1161))
    with pytest.raises(InputError, match=r"161 × 2 where 162 × 2.*--last-row-missing"):
        read(text, POLE)
    q = read(text, POLE, first_fastest=True, last_row_missing=True)[:, 0].reshape(3, 3, 6, 3)
    assert [q[1, 0, 0, 0], q[0, 1, 0, 0], q[0, 0, 1, 0], q[0, 0, 0, 1]] == [1001, 1003, 1009, 1054]
    assert q[2, 2, 5, 2] == 0


def test_a_table_shaped_by_bins_is_read_in_c_order(read):
    shaped = np.zeros((3, 3, 6, 3, 2))
    shaped[1, 1, 3, 1, 1] = 7
    assert read(saved(np.save, shaped), POLE)[82].tolist() == [0, 7]


def test_training_goes_on_from_a_table(tdlab):
    frozen = "--set", "episodes=1", "--set", "agent.alpha=0", "--engine", "python"
    _, out, _ = tdlab("train", "frozen-lake", "--table", FOLDER / "plain.csv", *frozen, "--json")
    assert json.loads(out)["greedy_reward"] == pytest.approx(0.740165, abs=1e-6)


def test_an_action_that_is_found_by_elimination_is_named(tdlab):
    folder = FOLDER.with_name("verdicts")
    status, _, err = tdlab("test", folder / "stay_column.toml", "--table", folder / "stay_column.csv")
    assert status == 0 and "'stay' is taken for 'coast'" in err


@pytest.mark.parametrize("actions", [("a", "A"), ("-1", "1.5")])
def test_columns_go_by_an_mdps_own_names_in_any_order(actions, tmp_path):
    rows = "".join(f"{state},{action},x,1,0\n" for state in "xy" for action in actions)
    spec = describe(EnvConfig("tdlab/MDP-v0", model="state,action,next_state,probability,reward\n" + rows))
    (tmp_path / "q.csv").write_text(f"State,{actions[1]},{actions[0]}\n0,2,1\n1,4,3\n")
    table = read_table(tmp_path / "q.csv", spec, Numbering())
    assert table.q.tolist() == [[1, 2], [3, 4]] and not table.notes


def test_a_pickle_runs_no_code(read, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for content in pickle.dumps({"qtable": MakesFolder()}), saved(np.save, {"q": MakesFolder()}):
        with pytest.raises(InputError, match="would run Python code"):
            read(content)
    assert not (tmp_path / "made").exists()


def read_or_refused(read, content):
    with suppress(InputError):
        q = read(content)
        assert q.shape == (16, 4) and np.isfinite(q).all()


PIECES = st.binary(max_size=3) | st.sampled_from(
    [c.encode() for c in [*',;\n"[]{}#-9 :', "", "²", "9" * 400]]
)


@settings(max_examples=700)
@given(
    st.sampled_from(list(FORMS)),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), PIECES), max_size=3),
)
def test_a_damaged_file_is_read_or_refused(read, form, edits):
    data = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    for place, length, piece in edits:
        data = data[: place % (len(data) + 1)] + piece + data[place % (len(data) + 1) + length :]
    read_or_refused(read, data)


KEYS = st.sampled_from([*NAMES, "0", "1", "(1, 2)", "q", "state", "columns", "index", "data", ""])
LEAVES = st.none() | st.integers() | st.floats() | KEYS | st.just(NAMES)


@settings(max_examples=250)
@given(
    st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=5))
)
def test_any_json_is_read_or_refused(read, data):
    read_or_refused(read, json.dumps(data))
