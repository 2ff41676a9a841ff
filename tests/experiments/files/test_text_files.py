import zipfile

import pytest
from PIL import Image

from engine.errors import InputError
from experiments.config.reading import load
from experiments.files.access import read_text, read_toml

TEXTS = ["SG", "é", "“SF”,“FG”", "S\xa0F\xa0G\r\n", "# Übung\r\nSG", 'title = "Lake 8×8 – año"']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", TEXTS)
def test_even_a_short_text_reads_as_it_was_written(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize(
    "name", [r"C:\Users\me\lake.txt", r"maps\lake.txt", r"maps\new.txt", r"D:\temp\b.txt"]
)
def test_a_windows_path_in_double_quotes_is_named_as_the_cause(tmp_path, name):
    (path := tmp_path / "a.toml").write_text(f'[env]\nid = "FrozenLake-v1"\nmap = "{name}"\n')
    with pytest.raises(InputError, match=r"line 3: .*backslash.*single quotes") as refusal:
        load(path)
    assert name.replace("\\", "/") in str(refusal.value)


@pytest.mark.parametrize(
    ("written", "meant"),
    [(r"'C:\new.txt'", r"C:\new.txt"), (r'"C:\\new.txt"', r"C:\new.txt"), (r'"SF\nFG"', "SF\nFG")],
)
def test_backslashes_that_mean_what_they_say_are_left_alone(tmp_path, written, meant):
    (path := tmp_path / "a.toml").write_text(f'map = {written}\n# map = "maps\\new.txt"')
    assert read_toml(path) == {"map": meant}


@pytest.mark.parametrize(
    ("name", "cause"), [("a.xlsx", "workbook"), ("a.png", "picture"), ("a.jpg", "picture")]
)
def test_a_workbook_or_picture_is_named_wherever_it_is_given(tdlab, tmp_path, name, cause):
    path = tmp_path / name
    if cause == "picture":
        Image.new("RGB", (4, 4)).save(path)
    else:
        with zipfile.ZipFile(path, "w") as workbook:
            workbook.writestr("xl/workbook.xml", "<workbook/>")
    for arguments in (
        ("solve", path),
        ("solve", "frozen-lake", "--set", f"env.map={path}"),
        ("test", "frozen-lake", "--table", path),
    ):
        status, _, err = tdlab(*arguments)
        as_a_model = cause == "workbook" and arguments == ("solve", path)
        assert status == 2 and ("is damaged" if as_a_model else f"is a {cause}") in err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed =\xa01", "no-break space"),
        ("title = “Lake”", "curly quotes"),
        ("```toml\nseed = 1\n```", "backticks"),
        ("seed = 1\repisodes = 2\r", "carriage return"),
    ],
)
def test_what_came_along_with_a_paste_is_named(tmp_path, text, cause):
    (path := tmp_path / "a.toml").write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        read_toml(path)
