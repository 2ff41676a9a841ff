"""Input past a limit is refused before it is allocated: each command here may take only 150 MB more."""

import json
import subprocess
import sys
import zipfile

import pytest
from numpy.lib import format as npy

CAPPED = """
import json, resource, sys
import gymnasium.envs.toy_text, experiments.storage.run_file, experiments.tables, experiments.analysis.summary
from cli.app import run
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 150_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for command in json.loads(sys.argv[1]):
    try:
        run(command)
    except SystemExit as stop:
        print(stop.code)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_each_limit_is_refused_under_a_memory_cap(tmp_path, pytestconfig):
    (tmp_path / "wide.txt").write_text("S" + "F" * 255 + "G")
    (tmp_path / "long.csv").write_text("0,0,0,0\n" * 1_250_001)
    (tmp_path / "long.json").write_text("[" + "[0,0,0,0]," * 1_250_001 + "[0,0,0,0]]")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(201_000_000)
    with (tmp_path / "claims.npy").open("wb") as file:
        npy.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 4)})
    with zipfile.ZipFile(tmp_path / "bomb.tdlab", "w") as archive:
        archive.writestr("manifest.json", "{}")
        archive.filelist[0].file_size = 2_000_000_001
    lake, table = ["train", "frozen-lake", "--set"], ["test", "frozen-lake", "--table"]
    bins = [f"--set=env.bins.{name}={{low=0,high=1,count=1600}}" for name in ("position", "velocity")]
    cases = [
        ([*lake, f"env.map={tmp_path}/wide.txt"], "256 × 256"),
        ([*lake, f"env.map={tmp_path}/huge.txt"], "past the limit"),
        ([*lake, "episodes=20000001"], "20,000,000"),
        ([*lake, "env.max_steps=1000001"], "1,000,000"),
        (["train", "mountain-car", *bins], "5,000,000"),
        *(([*table, f"{tmp_path}/{name}"], "5,000,000") for name in ("claims.npy", "long.csv", "long.json")),
        ([*table, f"{tmp_path}/huge.txt"], "200 MB"),
        (["train", f"{tmp_path}/huge.txt"], "200 MB"),
        (["test", f"{tmp_path}/bomb.tdlab"], "2 GB"),
    ]
    arguments = [sys.executable, "-c", CAPPED, json.dumps([command for command, _ in cases])]
    done = subprocess.run(arguments, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.stdout.split() == ["2"] * len(cases), done.stderr
    for (_, limit), message in zip(cases, done.stderr.splitlines(), strict=True):
        assert limit in message
