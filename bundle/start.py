"""The bundle's entry point. Its two programs share this script, and differ by name."""

import os
import runpy
import sys
from pathlib import Path

# Users' code runs in this program too, for want of another Python. It must find none of our modules loaded.
if sys.argv[1:2] == ["--run-user-code"]:
    runpy.run_path(sys.argv[2], run_name="__main__")
    sys.exit()

import main

if sys.platform == "linux":
    import packed_llvm

    packed_llvm.unpack_on_demand()
    # This process has its libraries by now, and they may not suit a file manager that it starts.
    # Our own child processes are told to find them afresh.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

if Path(sys.argv[0]).stem == "tdlab-window":
    main.windowed()
else:
    main.main()
