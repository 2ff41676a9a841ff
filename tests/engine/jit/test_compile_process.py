import os
import subprocess
import sys
from pathlib import Path

SCRIPT = """
from engine.jit import compiler
from engine.jit import numba_glue
from experiments.config.reading import load
from experiments.runs.run import Run

if __name__ == "__main__":
    compiler.compile_apart()
    hits, compile_here = [], numba_glue._compile
    numba_glue._compile = lambda *arguments: hits.append(found := compile_here(*arguments)) or found
    fast, slow = Run(load("cliff")), Run(load("cliff"), "python")
    fast.advance(steps=500), slow.advance(steps=500)
    print([was_cached for _, was_cached in hits], (fast.q == slow.q).all())
"""


def test_what_another_process_compiles_is_only_loaded_here(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    variables = os.environ | {"TDLAB_CACHE": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py"], env=variables, text=True)
    assert printed == "[True] True\n"


def test_the_compiler_never_swaps_the_streams():
    """It runs on a thread, so it could undo a command's own redirection."""
    watching = """
import sys, types
from engine.jit.numba_glue import numba
swapped = []
sys.__class__ = type("Watched", (types.ModuleType,), {"__setattr__": lambda _, name, v: swapped.append(name)})
numba.TypingError("as when an overload does not fit")
print(swapped)
"""
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", watching], cwd=root, text=True).strip() == "[]"
