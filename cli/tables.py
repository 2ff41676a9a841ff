"""The --table option, which `train` and `test` share."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.arrays import Floats
    from experiments.config.drafts import Draft
    from experiments.config.settings import Experiment


@dataclass(frozen=True)
class TableChoice:
    path: Path | None
    first_fastest: bool
    last_row_missing: bool

    def __post_init__(self) -> None:
        if self.path is None and (self.first_fastest or self.last_row_missing):
            raise InputError("--first-fastest and --last-row-missing describe a --table, so give one.")

    def read(
        self, experiment: Experiment, quiet: bool, draft: Draft | None = None
    ) -> tuple[Experiment, Floats | None]:
        """The experiment with what the table's file says of its environment, and the table.

        Without its `draft` the experiment stays as it is. `quiet` hides what was assumed of the layout.
        """
        from experiments.config.env_specs import spec_of
        from experiments.config.reading import check
        from experiments.tables import Numbering, import_table

        if self.path is None:
            return experiment, None
        numbering = Numbering(self.first_fastest, self.last_row_missing)
        imported = import_table(self.path, spec_of(experiment.env), numbering, settled=draft is None)
        if notes := imported.origin.sentences + ([] if quiet else imported.notes):
            print(f"{self.path}:", *notes, file=sys.stderr)
        return experiment if draft is None else check(imported.origin.applied_to(draft)), imported.q
