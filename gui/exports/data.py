"""A run's table, log and settings as files that other programs read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import orjson
import tomli_w

from engine.arrays import Array
from engine.errors import InputError
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.mdp.csv_text import write_rows
from experiments.config.settings import Experiment
from experiments.files.access import check_export, replacing

if TYPE_CHECKING:
    from experiments.runs.run import Run

NO_SETTINGS = "a script's run has no experiment file: its settings are in the script."
_CELLS = 40_000  # spelled at once, which holds the GIL


def spreadsheet_text(text: str) -> str:
    """A user's text for a CSV cell, such that no spreadsheet takes it for a formula."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@")) else text


def spreadsheet_name(name: str) -> str:
    """Likewise for a state or an action, which may well be called −1. That is no formula."""
    return name if re.fullmatch(r"[+-]?[\d.]+", name) else spreadsheet_text(name)


@contextmanager
def kept_in_place(run: Run) -> Iterator[None]:
    """Wherever the run is taken meanwhile, it stands where it was afterwards."""
    run.settle()
    here = run.trainer.checkpoint()
    try:
        yield
    finally:
        run.stand_on(run.branch, here)


def _spelled(numbers: Array) -> list[bytes]:
    """Each row, in the fewest digits that read back equal. orjson is many times as quick at it as numpy."""
    rows = np.ascontiguousarray(numbers).reshape(len(numbers), -1)
    text = orjson.dumps(rows if numbers.ndim > 1 else rows[:, 0], option=orjson.OPT_SERIALIZE_NUMPY)
    spelled = text[2:-2].split(b"],[") if numbers.ndim > 1 else text[1:-1].split(b",")
    for row in np.flatnonzero(~np.isfinite(rows).all(axis=1)):  # JSON has no words for these
        spelled[row] = ",".join(map(str, rows[row])).encode()
    return spelled


def _csv_lines(*columns: list[bytes]) -> bytes:
    return b"\n".join(map(b",".join, zip(*columns, strict=True))) + b"\n"


def export_table(run: Run, path: Path, progress: ProgressCallback = ignore_progress) -> None:
    """The table where the run stands."""
    if not run.has_values:
        raise InputError("tdlab found no table in this script, so there is none to export.")
    as_text, q = check_export(path, "table") == ".csv", run.q
    with replacing(path) as draft, draft.open("wb") as file:
        if not as_text:
            np.save(file, q, allow_pickle=False)
            return
        names = run.spec.state_names
        file.write(
            write_rows(
                [["state", *map(spreadsheet_name, run.spec.actions), *["name"] * bool(names)]]
            ).encode()
        )
        for start in range(0, len(q), rows := max(1, _CELLS // q.shape[1])):
            progress()
            part = q[start : start + rows]
            columns = [_spelled(np.arange(start, start + len(part))), _spelled(part)]
            if names:
                columns += [
                    [write_rows([[spreadsheet_name(n)]])[:-1].encode() for n in names[start : start + rows]]
                ]
            file.write(_csv_lines(*columns))


def export_states(run: Run, path: Path, progress: ProgressCallback = ignore_progress) -> None:
    """What each row of the table stands for. A file of its own, so that the table stays all numbers."""
    check_export(path, "states")
    spec = run.spec
    labels = [[spreadsheet_name(each.bin_name(i)) for i in range(each.size)] for each in spec.variables]
    headings = [spreadsheet_text(each.label) for each in spec.variables]
    if len(labels) == 1 and spec.variables[0].edges is None:
        labels, headings = [[spreadsheet_name(spec.state_name(s)) for s in range(spec.shape[0])]], ["name"]
    rows = ([str(state), *parts] for state, parts in enumerate(product(*labels)))
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(write_rows([["state", *headings]]).encode())
        while part := list(islice(rows, _CELLS // len(headings))):
            progress()
            file.write(write_rows(part).encode())


def export_log(run: Run, path: Path, progress: ProgressCallback = ignore_progress) -> None:
    """A line for each finished episode of the run's branch."""
    check_export(path, "log")
    branch, log, endings = run.branch, run.branch.log, run.spec.endings
    names = np.array([endings.get(code, "").encode() for code in range(max(endings) + 1)], object)
    parameter = run.experiment.exploration.parameter or "epsilon"
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(f"episode,reward,steps,ending,{parameter}\n".encode())
        for start in range(0, branch.episodes, _CELLS // 5):
            progress()
            part = slice(start, min(start + _CELLS // 5, branch.episodes))
            episodes = np.arange(part.start, part.stop) + 1
            steps = np.diff(log.end_step[part], prepend=branch.start_of(start))
            counts = map(_spelled, (episodes, log.reward[part], steps))
            file.write(_csv_lines(*counts, names[log.ending[part]].tolist(), _spelled(log.epsilon[part])))
            progress(part.stop / branch.episodes)


def experiment_text(experiment: Experiment) -> str:
    """With every setting spelled out, so that no later change of a default changes the run."""
    return tomli_w.dumps(experiment.to_dict(), multiline_strings=experiment.env.model is not None)


def export_experiment(experiment: Experiment, path: Path) -> None:
    check_export(path, "experiment")
    with replacing(path) as draft:
        draft.write_text(experiment_text(experiment), encoding="utf-8")
