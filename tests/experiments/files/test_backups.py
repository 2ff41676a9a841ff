from pathlib import Path

import pytest

from experiments.files import backups
from experiments.files.backups import back_up, backup_note
from experiments.storage.run_file import save_run


def replace(path, text):
    kept = back_up(path)
    path.write_text(text)
    return kept


def kept_texts(tmp_path):
    return [path.read_text() for path in (tmp_path / "home").rglob("*") if path.is_file()]


def test_a_new_file_leaves_nothing_behind(tmp_path):
    assert backup_note(back_up(tmp_path / "new.toml")) == ""
    assert list(tmp_path.iterdir()) == []


def test_the_note_names_a_copy_with_the_same_text_and_extension(tmp_path):
    (path := tmp_path / "mine.toml").write_text("# mine")
    kept = replace(path, "seed = 1\n")
    assert (kept.read_text(), kept.suffix) == ("# mine", ".toml")
    assert str(kept) in backup_note(kept)


def test_a_loop_over_one_file_pushes_out_neither_its_first_nor_a_hand_written_version(tmp_path):
    (path := tmp_path / "mine.toml").write_text("seed = 1000\n")
    for seed in range(60):
        replace(path, f"seed = {seed}\n")
        if seed == 20:
            path.write_text("seed = 7  # the lucky one\n")
    texts = kept_texts(tmp_path)
    assert {"seed = 1000\n", "seed = 7  # the lucky one\n", "seed = 58\n"} <= set(texts)
    assert len(texts) == 10


def test_the_same_content_is_kept_once(tmp_path):
    path = tmp_path / "log.csv"
    for text in "ababab":
        replace(path, text)
    assert sorted(kept_texts(tmp_path)) == ["a", "b"]


@pytest.mark.parametrize("limit", [{"MOST_FILES": 3}, {"MOST_BYTES": 34}])
def test_a_loop_over_many_files_is_bounded_and_spares_hand_made_work(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(backups, *limit.popitem())
    (tmp_path / "map.txt").write_text("SFFG")
    replace(tmp_path / "map.txt", "SG")
    for number in range(9):
        (path := tmp_path / f"{number}.csv").write_text(str(number) * 10)
        replace(path, "new")
    assert sorted(kept_texts(tmp_path)) == ["6" * 10, "7" * 10, "8" * 10, "SFFG"]


def test_without_a_home_the_copy_lies_beside_the_file(tmp_path):
    (tmp_path / "home").write_text("not a folder")
    (path := tmp_path / "agent.py").write_text("# mine")
    kept = back_up(path)
    assert kept.read_text() == "# mine"
    assert kept.is_relative_to(tmp_path / "tdlab-replaced-files")


def test_an_export_over_hand_written_text_keeps_it_and_says_where(tdlab, make_run, tmp_path):
    save_run(make_run("FrozenLake-v1", engine="python"), tmp_path / "run.tdlab")
    (path := tmp_path / "mine.toml").write_text("# my notes")
    status, _, said = tdlab(
        "export", tmp_path / "run.tdlab", "--experiment", path, "--log", tmp_path / "log.csv"
    )
    assert status == 0 and "FrozenLake-v1" in path.read_text()
    assert Path(said.partition("is kept as ")[2].strip()).read_text() == "# my notes"
    assert kept_texts(tmp_path) == ["# my notes"]
