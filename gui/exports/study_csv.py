"""A study's results as one CSV table: the scores first, then every point of every curve."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

from experiments.files.access import replacing
from experiments.studies.results import Results
from gui.exports.data import spreadsheet_text

HEADINGS = "variant", "seeds", "measure", "episode", "steps", "mean", "low", "high"


def _rows(results: Results) -> Iterator[list[str | float]]:
    names = [spreadsheet_text(variant.name) for variant in results.study.variants]
    for score in results.scores:
        for name, outcome in zip(names, results.outcomes, strict=True):
            value = outcome.estimate(score)
            yield [name, len(outcome.seeds), score, "", "", value.mean, *(value.interval or ("", ""))]
    for measure in results.study.measures:
        for name, outcome in zip(names, results.outcomes, strict=True):
            for point in zip(*(column.tolist() for column in outcome.curve(measure) or ()), strict=True):
                yield [name, len(outcome.seeds), measure, *point]


def write_csv(results: Results, path: Path) -> None:
    # The byte-order mark is what makes Excel read α and ε.
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(HEADINGS)
        for row in _rows(results):
            writer.writerow("" if isinstance(cell, float) and math.isnan(cell) else cell for cell in row)
