import os

from experiments.storage import kept_work
from experiments.storage.kept_work import Worth, list_kept, surplus
from experiments.storage.run_file import save_run


def save_all(run, folder, marks):
    """Oldest first."""
    for number, mark in enumerate(marks):
        run.branch.bookmarks = {0: mark} if mark else {}
        save_run(run, path := folder / f"window-{number}-run.tdlab")
        os.utime(path, (number, number))


def numbers(pieces):
    return sorted(int(kept.path.stem.split("-")[1]) for kept in pieces)


def test_runs_that_merely_played_make_way_and_an_older_bookmark_stays(make_run, tmp_path):
    save_all(make_run("FrozenLake-v1", engine="python"), tmp_path, ["mine", *[""] * 32])
    assert numbers(surplus(list_kept([tmp_path]))) == [1, 2]


def test_copies_of_one_bookmark_do_not_push_out_another(make_run, tmp_path, monkeypatch):
    monkeypatch.setitem(kept_work.MOST, Worth.HAND_MADE, 2)
    save_all(make_run("FrozenLake-v1", engine="python"), tmp_path, ["old", *["replayed"] * 5])
    assert surplus(list_kept([tmp_path])) == []


def test_short_of_room_the_newest_of_each_kind_stays(make_run, tmp_path, monkeypatch):
    monkeypatch.setattr(kept_work, "MOST_BYTES", 1)
    save_all(make_run("FrozenLake-v1", engine="python"), tmp_path, ["a", "b", "", ""])
    assert numbers(surplus(list_kept([tmp_path]))) == [0, 2]


def test_a_damaged_file_is_neither_listed_nor_deleted(tmp_path):
    for name in "a-0-run.tdlab", "a-1-map.toml", "notes.txt":
        (tmp_path / name).write_text("env = 3")
    assert list_kept([tmp_path]) == []
