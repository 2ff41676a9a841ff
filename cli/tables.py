"""The --table option, which `train` and `test` share."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.arrays import Floats
    from experiments.settings import Experiment


@dataclass(frozen=True)
class TableChoice:
    path: Path | None
    first_fastest: bool
    last_row_missing: bool

    def __post_init__(self) -> None:
        if self.path is None and (self.first_fastest or self.last_row_missing):
            raise InputError("--first-fastest and --last-row-missing describe a --table, so give one.")

    def read(self, experiment: "Experiment", quiet: bool) -> "Floats | None":
        """Unless `quiet`, what had to be assumed about it is printed."""
        from experiments.reading import description_of
        from experiments.tables import Numbering, read_table

        if self.path is None:
            return None
        numbering = Numbering(self.first_fastest, self.last_row_missing)
        imported = read_table(self.path, description_of(experiment.env), numbering)
        if imported.notes and not quiet:
            print(f"{self.path}:", *imported.notes, file=sys.stderr)
        return imported.q
