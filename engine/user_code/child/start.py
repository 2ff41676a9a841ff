"""`python start.py ROLE MEMORY SIZE SPINS`: loads this folder under a name that no user's module has."""

import importlib
import importlib.util
import sys

PACKAGE = "_tdlab_child"

if __name__ == "__main__":
    folder = __file__[: -len("start.py")]
    sys.path[:] = [entry for entry in sys.path if entry != folder[:-1]]
    spec = importlib.util.spec_from_file_location(PACKAGE, f"{folder}__init__.py")
    assert spec is not None
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    importlib.import_module(f"{PACKAGE}.serving").serve(*sys.argv[-4:])
