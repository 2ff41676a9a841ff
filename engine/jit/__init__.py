"""Compiles the code that `engine.compilable` marks, and caches the result. Nothing else knows numba."""

import os

# To colour its messages, numba swaps sys.stdout and sys.stderr back and forth, from the compiler's thread.
os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"
