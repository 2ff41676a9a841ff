"""A marked class as a CSV table for the grade book."""

import csv
from collections.abc import Iterable
from pathlib import Path

from experiments.checking.check import Checked
from experiments.files.access import replacing
from experiments.marking.batch import remark
from gui.exports.data import spreadsheet_text

HEADINGS = "file", "passed", "step", "hint", "rule"
_PASSED = {True: "true", False: "false", None: ""}


def write_marks(marked: Iterable[tuple[str, Checked]], path: Path) -> None:
    # The byte-order mark is what makes Excel read α, γ and students' names.
    with (
        replacing(path) as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(HEADINGS)
        for name, result in marked:
            hint = spreadsheet_text(remark(result))
            writer.writerow([spreadsheet_text(name), _PASSED[result.passed], result.step, hint, result.rule])
