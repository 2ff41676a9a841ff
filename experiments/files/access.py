"""Reading and writing users' files: within limits, with plain errors, and never half-written."""

import logging
import lzma
import os
import re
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

from bs4.dammit import UnicodeDammit

from engine import limits
from engine.errors import InputError

# Of an empty file, it would print that some characters could not be decoded.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

EXPORTS = {
    "table": (".npy", ".csv"),
    "weights": (".npz",),
    "states": (".csv",),
    "log": (".csv",),
    "plot": (".png", ".svg", ".pdf"),
    "scene": (".png",),
    "video": (".gif", ".mp4"),
    "report": (".html", ".htm"),
    "experiment": (".toml",),
}
# What the zipfile module raises on a damaged archive.
ZIP_FAULTS = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError
# Files that people give in place of text, by their first bytes.
NOT_TEXT = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"): (
        "a picture. tdlab needs the text or the numbers themselves."
    ),
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): (
        "a workbook, a document or another archive. Save what it holds as CSV or plain text."
    ),
    (b"%PDF-",): "a PDF. Copy what it shows into a plain text file.",
    (b"{\\rtf",): "rich text. Save it as plain text.",
    (b"\x93NUMPY",): "a numpy array, not text.",
}
# What comes along when settings are copied from a slide or a web page.
_PASTED = {
    "\xa0": "That line has a no-break space: type an ordinary one.",
    "[“”‘’]": "That line has curly quotes: type straight ones.",
    "^```": "Remove the lines of backticks.",
    "\r.": "Its lines end in a bare carriage return: save it with ordinary line ends.",
}
_WINDOWS_PATH = re.compile(r'"([^"\\]{0,260}\\[^"]{0,260}\.\w{1,5}|[A-Za-z]:\\[^"]{0,260})"')
_NAMED_FILE = re.compile(r'^[^#\n]{0,200}\b(?:map|file) *= *"[^"\n\\]*\\[bfnrt].*', re.MULTILINE)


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
        foreign = isinstance(error, FileNotFoundError) and "\\" in path.name
        advice = " Only Windows divides folders by a backslash; / works everywhere." * foreign
        raise InputError(f"cannot read {path}: {error.strerror or error}.{advice}") from None


def decode(data: bytes, name: object) -> str:
    """A byte-order mark decides, as PowerShell writes one. Without it: UTF-8, or else Excel's cp1252."""
    for signatures, kind in NOT_TEXT.items():
        if data.startswith(signatures):
            raise InputError(f"{name} is {kind}")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{name} holds binary data, not text.")
    return text


def read_text(path: Path, most: int = limits.TEXT_BYTES) -> str:
    with opened(path, most) as file:
        return decode(file.read(), path)


def _refuse_windows_path(path: Path, number: int, line: str) -> None:
    if found := _WINDOWS_PATH.search(line.replace("\\\\", "/")):
        forward = found[1].replace("\\", "/")[:200]
        raise InputError(
            f"{path}, line {number}: between double quotes, TOML reads a backslash as an escape. "
            f'Put a Windows path in single quotes, or write "{forward}".'
        )


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = ""
        if place := re.search(r"\(at line (\d+)", str(error)):
            _refuse_windows_path(path, int(place[1]), line := text.split("\n")[int(place[1]) - 1])
        advice = "".join(f" {hint}" for marks, hint in _PASTED.items() if re.search(marks, line))
        raise InputError(f"{path} is not valid TOML: {error}.{advice}") from None
    for named in _NAMED_FILE.finditer(text):  # "maps\new.txt" is valid, and holds a line break
        _refuse_windows_path(path, text.count("\n", 0, named.start()) + 1, named[0])
    return content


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
