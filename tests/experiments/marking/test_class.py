import csv
import json
import shutil
import zipfile
from contextlib import closing

import pytest

from engine.errors import InputError
from experiments.marking import submissions
from experiments.marking.submissions import Submissions


def test_one_bad_file_costs_one_row_and_the_originals_stay(tdlab, inputs, tmp_path):
    (folder := tmp_path / "class").mkdir()
    right = (inputs / "agents" / "right_in_another_form.py").read_text()
    files = {
        "=sum.py": right,
        "dies.py": "import os\nos._exit(3)",
        "hangs.py": "import gym\nwhile True: pass",
        "random.py": "raise ValueError('mine')",
        "tidies.py": f"import os, random\nrandom.seed\nfor name in os.listdir(): os.remove(name)\n{right}",
        "torn.ipynb": "{",
        "torn.zip": "PK",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    status, out, _ = tdlab("check", folder, "--csv", tmp_path / "m.csv", "--seconds", 3)
    rows = list(csv.DictReader((tmp_path / "m.csv").read_text("utf-8-sig").splitlines()))
    assert {row["file"]: row["passed"] for row in rows} == {
        **dict.fromkeys(list(files)[1:], ""),
        "'=sum.py": "true",
        "random.py": "false",
        "tidies.py": "true",
    }
    assert status == 1 and "7 files: 2 passed, 1 failed, 4 not judged" in out
    assert {path.name: path.read_text() for path in folder.iterdir()} == files


def test_the_example_scripts_in_a_zip(tdlab, inputs, tmp_path):
    status, out, _ = tdlab("check", shutil.make_archive(tmp_path / "c", "zip", inputs / "scripts"), "--json")
    marks = {row["file"]: row for row in json.loads(out)["files"]}
    assert status == 1 and "trains nothing" in marks["agent_class.py"]["hint"]
    assert (marks["with_class.py"]["passed"], marks["with_class.py"]["rule"]) == (True, "q-learning")
    assert (
        marks["epsilon_stuck.py"]["passed"]
        and "at random throughout" in marks["epsilon_stuck.py"]["notes"][0]
    )
    assert marks["epsilon_stuck.py"]["rule"] == "q-learning"
    binned, old = marks["binned_sarsa.py"], json.dumps(marks["old_gym.py"])
    assert (binned["passed"], binned["rule"]) == (False, "sarsa") and "past the end" in binned["hint"]
    assert "still slippery" in old and "every update is to the first state" in old


def test_a_single_script_has_the_statuses_of_an_agent(tdlab, inputs):
    status, out, _ = tdlab("check", inputs / "scripts" / "with_class.py", "--as", "sarsa")
    assert status == 1 and "agent_class.py, line 17" in out and "right for Q-learning" in out
    assert tdlab("check", inputs / "scripts" / "agent_class.py")[0] == 2


def test_a_course_sites_download_is_unpacked_within_its_folder_and_within_limits(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "inner.zip", "w") as inner:
        inner.writestr("q.py", "x = 1")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as outer:
        outer.write(tmp_path / "inner.zip", "b/work.zip")
        for name in "a/q.py", "../up.py", "__MACOSX/a/._q.py", "a/.ipynb_checkpoints/q.ipynb", "a/notes.txt":
            outer.writestr(name, "x = 1")
    found = Submissions([tmp_path / "all.zip"])
    assert [file.name for file in found.files] == ["up.py", "a/q.py", "b/work.zip/q.py"]
    found.close()
    assert not any(file.path.exists() for file in found.files)
    monkeypatch.setattr(submissions, "ZIP_MEMBERS", 3)
    with pytest.raises(InputError, match="past the limit"):
        Submissions([tmp_path / "all.zip"])


def test_no_student_is_lost_or_misnamed_by_the_program_that_made_the_zip(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as made:
        for name in "a\\q.py", "MXXller/q.py", "NXez/q.py", "c/work.rar", "d", "d/q.py":
            made.writestr(name, "x = 1")
    path.write_bytes(path.read_bytes().replace(b"MXX", "Mü".encode()).replace(b"NX", "Nú".encode("cp437")))
    with closing(Submissions([path])) as found:
        problems = {file.name: file.problem for file in found.files}
    assert [name for name, problem in problems.items() if not problem] == [
        "Müller/q.py",
        "Núez/q.py",
        "a/q.py",
    ]
    assert "Unpack it" in problems["c/work.rar"] and "cannot be unpacked" in problems["d/q.py"]
