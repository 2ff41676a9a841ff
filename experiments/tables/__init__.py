"""Q-tables made elsewhere. Each kind of file becomes a `Sheet`, which is then fitted to the environment."""

from experiments.tables.reader import read_table
from experiments.tables.sheet import Imported, Numbering

__all__ = ["Imported", "Numbering", "read_table"]
