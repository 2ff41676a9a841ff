"""Reading and writing users' files: within limits, with plain errors, and never half-written."""

import os
import secrets
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine import limits
from engine.errors import InputError


def read_bytes(path: Path, most: int = limits.TEXT_BYTES) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        if (size := path.stat().st_size) > most:
            raise InputError(f"{path} has {size / 1e6:,.0f} MB, past the limit of {most / 1e6:,.0f} MB.")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def check_writable(path: Path) -> None:
    """Refuse before long work, rather than after it."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder is read-only.")


def check_format(path: Path, formats: Sequence[str]) -> str:
    """The extension of a file to be written, which must be one of these."""
    if path.suffix.lower() not in formats:
        raise InputError(f"cannot write {path}: its name should end in {' or '.join(formats)}.")
    check_writable(path)
    return path.suffix.lower()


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
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)
