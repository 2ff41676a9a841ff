"""Compiles the code that `engine.compilable` marks, and caches the result. Nothing else knows numba."""

import os
import platform
import sys

# To colour its messages, numba swaps sys.stdout and sys.stderr back and forth, from the compiler's thread.
os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"


def _processor_family() -> str:
    from numpy._core._multiarray_umath import __cpu_features__ as has  # type: ignore[import-not-found]

    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "generic"
    return "x86-64-v3" if has["AVX2"] and has["FMA3"] else "x86-64"


if getattr(sys, "frozen", False):  # a bundle's compiled code must run on other machines than its own
    os.environ.update(NUMBA_CPU_NAME=_processor_family(), NUMBA_CPU_FEATURES="")
