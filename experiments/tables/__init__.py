"""Q-tables made elsewhere. Each kind of file becomes a `Sheet`, which is then fitted to the environment."""

from experiments.tables.raw_table import Imported, Numbering
from experiments.tables.reader import import_table, read_table

__all__ = ["Imported", "Numbering", "import_table", "read_table"]
