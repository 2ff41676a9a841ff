"""Turns whatever `env.model` is given as into CSV text: a file's name, a workbook, arrays, or rows."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from engine import limits
from engine.arrays import Array
from engine.errors import InputError
from envs.mdp.csv_text import COLUMNS, HEADING_LINES, find_heading, write_rows
from envs.mdp.spec import MDP_ID
from envs.mdp.transitions import KEY
from experiments.files import npy
from experiments.files.access import ZIP_FAULTS, decode, opened

MODEL_SUFFIXES = ".csv", ".tsv", ".xlsx", ".npz"
MOST_COLUMNS = 64  # of a sheet that are read
_ZIP = b"PK\x03\x04"


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    if f"{name}.npy" not in archive.namelist():
        raise InputError(f"it has no array {name}. Save it with numpy.savez(file, P=P, R=R).", KEY)
    with archive.open(f"{name}.npy") as member:
        header = npy.read_header(member)
        if header.dtype.kind not in "biuf":
            raise InputError(f"{name} is not an array of numbers. Save a sparse model as CSV.", KEY)
        if 8 * header.size > limits.ARCHIVE_BYTES:
            raise InputError(f"{name} is past the limit of {limits.ARCHIVE_BYTES // 8:,} numbers.", KEY)
        return npy.read_values(member, header)


def _from_arrays(p: Array, r: Array) -> str:
    """As pymdptoolbox takes them. An action whose row of P is all zero does not exist in that state."""
    sizes = [" × ".join(map(str, array.shape)) or "one number" for array in (p, r)]
    if p.ndim != 3 or p.shape[1] != p.shape[2]:
        raise InputError(f"P is {sizes[0]}, and must be actions × states × states.", KEY)
    if r.shape not in (p.shape, (p.shape[1], p.shape[0]), p.shape[1:2]):
        raise InputError(f"R is {sizes[1]}, and must be states, states × actions, or {sizes[0]} like P.", KEY)
    if np.count_nonzero(p) > limits.TRANSITIONS:
        raise InputError(f"it is past the limit of {limits.TRANSITIONS:,} transitions.", KEY)
    state, action, successor = np.nonzero(p.transpose(1, 0, 2))
    reward = r[{1: (state,), 2: (state, action), 3: (action, state, successor)}[r.ndim]]
    numbers = p[action, state, successor].astype(float), reward.astype(float)
    rows = zip(*(column.tolist() for column in (state, action, successor, *numbers)), strict=True)
    return write_rows([COLUMNS, *rows, *np.flatnonzero(~p.any(axis=(0, 2)))[:, None].tolist()])


def _from_workbook(file: IO[bytes]) -> str:
    """Of the sheet that has the headings. A formula counts as the value that was saved with it."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it skips
        sheets, texts = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets, {}
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            rows = (row[:MOST_COLUMNS] for row in sheet.iter_rows(values_only=True))
            opening = list(islice(rows, HEADING_LINES))
            width = max(map(len, opening), default=0)
            top = write_rows([*row, *[None] * (width - len(row))] for row in opening)
            if len(sheets) == 1 or _has_heading(top):
                texts[sheet.title] = top + write_rows(row[:width] for row in islice(rows, limits.TRANSITIONS))
    if len(texts) > 1:
        raise InputError(f"the sheets {' and '.join(texts)} each hold a table. Keep one.", KEY)
    return next(iter(texts.values()), "")


def _has_heading(text: str) -> bool:
    with suppress(InputError):
        return bool(find_heading(text))
    return False


@lru_cache(maxsize=2)
def _from_archive(path: Path, stamp: object) -> str:
    with opened(path) as file:
        try:
            archive = zipfile.ZipFile(file)
            if sum(member.file_size for member in archive.infolist()) > limits.ARCHIVE_BYTES:
                raise InputError(f"{path} unpacks to more than {limits.ARCHIVE_BYTES / 1e9:.0f} GB.", KEY)
            if any(name.endswith(".npy") for name in archive.namelist()):
                return _from_arrays(_array(archive, "P"), _array(archive, "R"))
            return _from_workbook(file)
        except (*ZIP_FAULTS, LookupError, SyntaxError, TypeError):
            raise InputError(f"{path} is damaged, or is neither an .xlsx nor an .npz file.", KEY) from None


@lru_cache(maxsize=2)
def _decoded(data: bytes, path: Path) -> str:
    return decode(data, path)


def read_model_file(path: Path) -> str:
    """By its content, since a saved study keeps a workbook's table as text. Checking asks often."""
    with opened(path) as file:
        data = file.read()
    text = _from_archive(path, hash(data)) if data.startswith(_ZIP) else _decoded(data, path)
    return text if text.endswith("\n") else f"{text}\n"


def is_model_file(path: Path) -> bool:
    """Rather than a Q-table, which comes in the same kinds of file."""
    if path.suffix.lower() not in MODEL_SUFFIXES:
        return False
    with opened(path) as file:
        if path.suffix.lower() == ".npz":
            with suppress(*ZIP_FAULTS):
                return "P.npy" in zipfile.ZipFile(file).namelist()
            return False
        if path.suffix.lower() == ".xlsx":
            return True
        opening = decode(file.read(4096), path)
    return _has_heading(opening) or "probability" in opening.lower().partition("\n")[0]


def model_draft(path: Path) -> dict[str, Any]:
    """The experiment that such a file stands for."""
    return {"title": path.stem[:200], "env": {"id": MDP_ID, "model": str(path.absolute())}}


def _listed(rows: list[Any]) -> Iterator[list[Any]]:
    for number, row in enumerate(rows, 1):
        if isinstance(row, dict) and row.keys() == set(COLUMNS):
            row = [row[column] for column in COLUMNS]
        fits = isinstance(row, list) and len(row) in (1, len(COLUMNS))
        if not fits or not all(isinstance(cell, str | int | float) for cell in row):
            raise InputError(f"row {number:,} must give just these: {', '.join(COLUMNS)}.", KEY)
        yield row


def model_text(given: Any) -> str:
    if isinstance(given, list):
        return write_rows([COLUMNS, *_listed(given)])
    if not isinstance(given, str):
        raise InputError("must be a file's name, or a list of rows.", KEY)
    return given if "\n" in given else read_model_file(Path(given))
