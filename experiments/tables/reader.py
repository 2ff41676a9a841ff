"""Opens a Q-table of any kind. The content decides which, since extensions are often wrong."""

import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

import numpy as np

from engine import limits
from engine.errors import InputError
from envs.registry import describe
from envs.spec import EnvSpec
from experiments.files import npy
from experiments.files.access import ZIP_FAULTS, decode, opened
from experiments.tables.nested import once_each, read_nested, table_name
from experiments.tables.origin import find_origin
from experiments.tables.pickles import read_pickle
from experiments.tables.raw_table import Imported, Numbering, RawTable, check_count, fit
from experiments.tables.text import read_text_table
from experiments.wording import number, plural

AS_USUAL = Numbering()
PICKLES = ".pkl", ".pickle"
_MARKS_PER_VALUE = 30  # separators and padding, at the very most
_COURSE_BYTES = 20_000_000  # more than the table of the largest lake takes


def _read_npy(file: IO[bytes], spec: EnvSpec, numbering: Numbering) -> RawTable:
    try:
        header = npy.read_header(file)
        check_count(header.shape, spec, numbering)
        if header.dtype.kind == "O":  # numpy.save of a dict
            return read_nested(read_pickle(file.read()), spec, numbering)
        if header.dtype.kind not in "fiub":
            raise InputError(f"it holds an array of {header.dtype.name}, not of plain numbers.")
        return read_nested(npy.read_values(file, header), spec, numbering)
    except ValueError as error:
        raise InputError(f"it is damaged: {error}.") from None


def _read_npz(file: IO[bytes], spec: EnvSpec, numbering: Numbering) -> RawTable:
    try:
        with zipfile.ZipFile(file) as archive:
            names = [name.removesuffix(".npy") for name in archive.namelist()]
            if not names or set(names) & set(archive.namelist()):
                raise InputError("it is a workbook, a saved run or another archive. Export the table as CSV.")
            if (name := names[0] if len(names) == 1 else table_name(names)) is None:
                raise InputError(f"it holds {len(names)} arrays, and none is named q or q_table.")
            if archive.getinfo(f"{name}.npy").file_size > limits.TEXT_BYTES:
                raise InputError(f"it is past the limit of {limits.TABLE_VALUES:,} values.")
            with archive.open(f"{name}.npy") as member:
                return _read_npy(member, spec, numbering)
    except ZIP_FAULTS:
        raise InputError("this archive is damaged or cut short.") from None


def _check_length(text: str, spec: EnvSpec) -> None:
    """By counting separators, since parsing a huge text would take too much memory."""
    states, actions = spec.table_shape
    most = max(limits.TABLE_VALUES, _MARKS_PER_VALUE * states * actions)
    if len(text) > most and any(marks > most for marks in accumulate(map(text.count, ", \n;\t\r"))):
        lines = text.count("\n") or 1
        raise InputError(
            f"it holds millions of values, in {plural(lines, 'line')}, where "
            f"{states:,} × {actions:,} are needed. The limit is {limits.TABLE_VALUES:,}."
        )


def _read_text(text: str, must_be_json: bool, spec: EnvSpec, numbering: Numbering) -> RawTable:
    _check_length(text, spec)
    if must_be_json or re.match(r"\s*[\[{]", text):
        try:
            data = json.loads(text, object_pairs_hook=once_each)
        except (ValueError, RecursionError) as error:
            if must_be_json or not re.match(r"\s*\[", text):
                raise InputError(f"it is not valid JSON: {error}.") from None
        else:
            return read_nested(data, spec, numbering)
    return read_text_table(text, spec, numbering)


def _is_pickle(start: bytes, suffix: str) -> bool:
    return start.startswith(b"\x80") or suffix in PICKLES


def _read_raw(file: IO[bytes], suffix: str, spec: EnvSpec, numbering: Numbering) -> RawTable:
    start = file.read(64)
    file.seek(0)
    if not start:
        raise InputError("the file is empty.")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the file. Download the file, or run `git lfs pull`.")
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise InputError("this is a web page, not the file. Download the raw file.")
    if start.startswith(npy.MAGIC):
        return _read_npy(file, spec, numbering)
    if start.startswith(b"PK"):
        return _read_npz(file, spec, numbering)
    if _is_pickle(start, suffix):
        return read_nested(read_pickle(file.read()), spec, numbering)
    return _read_text(decode(file.read(), "it"), suffix == ".json", spec, numbering)


def read_table(path: Path, spec: EnvSpec, numbering: Numbering = AS_USUAL, settled: bool = True) -> Imported:
    with opened(path) as file:
        try:
            imported = fit(_read_raw(file, path.suffix.lower(), spec, numbering), spec, numbering)
        except InputError as error:
            shown = "".join(letter if letter.isprintable() else " " for letter in error.message)
            raise InputError(f"{path}: {shown}") from None
    return _without_infinities(imported, settled) if np.isneginf(imported.q).any() else imported


def _facts(path: Path) -> dict[Any, Any]:
    """What is saved beside the table. Reading the table itself will name any fault."""
    data = None
    with suppress(InputError, ValueError, RecursionError), opened(path, _COURSE_BYTES) as file:
        start = file.read(len(npy.MAGIC))
        file.seek(0)
        if start == npy.MAGIC:
            data = read_pickle(file.read()) if npy.read_header(file).dtype.kind == "O" else None
        elif _is_pickle(start, path.suffix.lower()):
            data = read_pickle(file.read())
        else:
            data = json.loads(decode(file.read(), "it"))
    return data if isinstance(data, dict) else {}


def import_table(path: Path, spec: EnvSpec, numbering: Numbering, settled: bool = False) -> Imported:
    """The table, for this environment with the options that its file adds: see `find_origin`."""
    origin, config = find_origin(_facts(path), spec, settled), spec.config
    if origin.options:
        spec = describe(replace(config, options={**config.options, **origin.options}))
    try:
        imported = read_table(path, spec, numbering, settled)
    except InputError as error:
        raise InputError(f"{error.message} {origin.other_env}".strip()) from None
    notes = [*origin.notes, *imported.origin.notes]
    return replace(imported, origin=replace(origin, mask=imported.origin.mask, notes=notes))


def _without_infinities(imported: Imported, settled: bool) -> Imported:
    """−inf marks a forbidden action. It turns the mask on, and what no mask forbids is ranked last."""
    q, spec, origin = imported.q, imported.spec, imported.origin
    if spec.optional_mask and spec.config.mask is None and not settled:
        spec = describe(replace(spec.config, mask=True))
        notes = [*origin.notes, "Its −inf values mark forbidden actions, so env.mask is on."]
        origin = replace(origin, mask=True, notes=notes)
    forbidden, notes = np.isneginf(q), imported.notes
    lowest = q[~forbidden].min(initial=0.0)
    last = lowest - max(1.0, abs(lowest))
    if count := int((forbidden & spec.legal).sum()):
        notes = [*notes, f"It has −inf for {plural(count, 'legal action')}, which count as {number(last)}."]
    return Imported(np.where(forbidden, last * spec.legal + 0.0, q), notes, spec, origin)
