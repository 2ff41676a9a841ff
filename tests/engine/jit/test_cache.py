"""Each start is a process of its own, since a damaged cache could crash it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
CALLEE = """
from engine.compilable import compilable_function

@compilable_function
def scale(x):
    return {factor} * x
"""
KERNEL = """
from callee import scale

def kernel(x):
    return scale(x) + 1
"""
START = "from kernel import kernel; from engine.jit.compiler import compiled; print(compiled(kernel, 10)(10))"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)

    def once(factor=2, cache=tmp_path / "cache"):
        """What the kernel returned, and whether numba loaded it instead of compiling."""
        if factor:
            (tmp_path / "callee.py").write_text(CALLEE.format(factor=factor))
        env = os.environ | {"TDLAB_CACHE": str(cache), "PYTHONPATH": str(ROOT), "NUMBA_DEBUG_CACHE": "1"}
        command = [sys.executable, "-B", "-c", START]
        out = subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True
        ).stdout
        return int(out.split()[-1]), "data loaded" in out

    return once


def test_a_damaged_cache_costs_one_recompile(start, tmp_path):
    assert start() == (21, False)
    (code,) = (tmp_path / "cache").rglob("*.nbc")
    damaged = bytearray(code.read_bytes())
    damaged[200:600] = bytes(400)
    code.write_bytes(damaged)
    assert start() == (21, False)
    assert start() == (21, True)


def test_copies_that_start_at_once_all_work_and_leave_the_cache_usable(start, tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE.format(factor=2))
    with ThreadPoolExecutor(3) as pool:
        assert [result for result, _ in pool.map(start, [None] * 3)] == [21] * 3
    assert start(None) == (21, True)
    assert len(list((tmp_path / "cache/compiled").iterdir())) == 1


def test_an_edited_callee_is_compiled_anew(start):
    assert start(factor=2) == (21, False)
    assert start(factor=3) == (31, False)


def test_an_unwritable_cache_costs_only_a_recompile(start, tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder inside a file
    assert start(cache=tmp_path / "file" / "cache") == (21, False)
