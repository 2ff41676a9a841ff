import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from envs.grids.maps import LAKE_LETTERS, check_map, read_drawing

ROWS = "SFFF", "FHFH", "HFFG"


def read(text):
    return check_map(read_drawing(text)[0], LAKE_LETTERS)


@pytest.mark.parametrize("name", ["plain.txt", "python_list.txt", "typed_loosely.txt"])
def test_every_form_that_people_bring_is_the_same_map(name, inputs, tdlab):
    _, out, _ = tdlab("solve", "frozen-lake", "--set", f"env.map={inputs / 'maps' / name}", "--json")
    assert json.loads(out)["optimal_reward"] == pytest.approx(0.958533, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ragged.txt", "row 2 has 3"),
        ("no_start.txt", "no start"),
        ("unknown_letter.txt", "'?' in row 2, column 2"),
    ],
)
def test_a_faulty_map_is_refused_with_its_place(name, cause, inputs, tdlab):
    status, _, error = tdlab("solve", "frozen-lake", "--set", f"env.map={inputs / 'maps' / name}")
    assert status == 2 and cause in error


def test_a_walled_off_goal_opens_and_is_pointed_out(inputs, tdlab):
    _, out, _ = tdlab("solve", "frozen-lake", "--set", f"env.map={inputs / 'maps/walled_off.txt'}", "--json")
    assert json.loads(out)["optimal_reward"] == 0 and "reach" in json.loads(out)["notes"][0]


@pytest.mark.parametrize(
    "text",
    [
        "My lake\n=======\n\nSFFF\nFHFH  # two holes\nHFFG",
        "Map:\rsfff\r\rfhfh\r\rhffg",
        "```text\nSFFF\nFHFH\nHFFG\n```",
        'lake = """\nSFFF\nFHFH\nHFFG\n"""',
        "sep=;\nS;F;F;F\nF;H;F;H\nH;F;F;G\n;;;",
        ",0,1,2,3\n0,S,F,F,F\n1,F,H,F,H\n2,H,F,F,G",
        "  (Down)\n\x1b[41mS\x1b[0mFFF\nFHFH\nHFFG",
        'gym.make("FrozenLake-v1", desc=[“SFFF”, “FHFH”, “HFFG”])',
        "desc = [\n 'SFFF',  # it's the start\n # 'FFFF',\n 'FHFH',\n 'HFFG']",
        json.dumps([list(row) for row in ROWS]),
        repr(np.array([list(row) for row in ROWS], "c")),
    ],
)
def test_maps_are_read_as_people_save_them(text):
    assert read(text) == ROWS


@pytest.mark.parametrize(
    "slip", ["FXYZ", "ADDD", "FFXYZ", "F?", "####", "#FFF", "FF#F", "....", "0000", "a d d d"]
)
def test_a_row_with_a_slip_in_it_is_never_dropped(slip):
    for rows in (slip, *ROWS), (*ROWS, slip):
        with pytest.raises(InputError, match="unknown letter"):
            read("\n".join(rows))


@pytest.mark.parametrize("text", ["SF\nFG\n\nSH\nFG", '{"a": ["SF", "FG"], "b": ["SH", "FG"]}'])
def test_two_maps_are_not_taken_for_one(text):
    with pytest.raises(InputError, match="2 maps"):
        read(text)


@settings(max_examples=400)
@given(st.text("SFHGsx01#[]'\", \n") | st.text())
def test_any_text_is_a_map_or_refused(text):
    with suppress(InputError):
        rows = read(text)
        assert len(set(map(len, rows))) == 1 and {"S", "G"} <= set("".join(rows)) <= set("SFHG")
