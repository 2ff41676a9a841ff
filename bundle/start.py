"""The bundle's entry point. Its two programs share this script, and differ by name."""

import os
import sys
from pathlib import Path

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
