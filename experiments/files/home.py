"""The folder in which tdlab keeps a user's preferences and work."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("TDLAB_HOME") or user_data_path("tdlab", appauthor=False)).absolute()
