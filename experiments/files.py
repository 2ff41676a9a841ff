"""Reading and writing users' files: within limits, with plain errors, and never half-written."""

import lzma
import os
import secrets
import shutil
import tomllib
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from engine import limits
from engine.errors import InputError

EXPORTS = {
    "table": (".npy", ".csv"),
    "log": (".csv",),
    "plot": (".png", ".svg"),
    "scene": (".png",),
    "video": (".gif", ".mp4"),
    "report": (".html", ".htm"),
    "experiment": (".toml",),
}
# What the zipfile module raises on a damaged archive.
ZIP_FAULTS = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError


@contextmanager
def opened(path: Path, most: int = limits.TEXT_BYTES) -> Iterator[IO[bytes]]:
    """A failure to read, here or in the caller, becomes a message."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a file's name.")
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        if (size := path.stat().st_size) > most:
            raise InputError(f"{path} has {size / 1e6:,.0f} MB, past the limit of {most / 1e6:,.0f} MB.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None


def decode(data: bytes, name: object) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def read_text(path: Path, most: int = limits.TEXT_BYTES) -> str:
    with opened(path, most) as file:
        return decode(file.read(), path)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def check_writable(path: Path) -> None:
    """Refuse before long work, rather than after it."""
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder.")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not an ordinary file.")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}.")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder is read-only.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: the file is read-only.")


def check_format(path: Path, formats: Sequence[str]) -> str:
    """The extension of a file to be written, which must be one of these."""
    if path.suffix.lower() not in formats:
        raise InputError(f"cannot write {path}: its name should end in {' or '.join(formats)}.")
    check_writable(path)
    return path.suffix.lower()


def check_export(path: Path, kind: str) -> str:
    """The extension, if this kind of export can be written there."""
    suffix = check_format(path, EXPORTS[kind])
    if suffix == ".mp4" and find_spec("av") is None:
        raise InputError(
            "MP4 needs the video extra. Install tdlab as `tdlab[video]`, or in a checkout run "
            "`uv sync --extra video`. A .gif needs nothing more."
        )
    return suffix


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft with the same extension, which takes the place of `path` only once it is whole."""
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".tdlab-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # there may be no old file, or no permissions on this disk
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
