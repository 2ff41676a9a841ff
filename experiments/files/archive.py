"""The .tdlab container: a zip of one JSON manifest and .npy arrays, and never a pickle."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import ValidationError

from engine import limits
from engine.arrays import Array
from engine.errors import InputError
from engine.tasks.progress import ProgressCallback, ignore_progress
from experiments.files import npy
from experiments.files.access import ZIP_FAULTS, check_writable, opened, replacing
from experiments.files.migrations import FORMAT, MIGRATIONS, Members

SUFFIX = ".tdlab"
MANIFEST = "manifest.json"
COMPRESSED_BELOW = 16_000_000  # bytes; beyond this, compressing makes people wait
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
Kind = Literal["run", "study"]


def is_archive(name: str | Path) -> bool:
    return Path(name).suffix.lower() == SUFFIX


def check_name(path: Path) -> None:
    """Refuse a place to save to before the work, not after it."""
    if not is_archive(path):
        raise InputError(f"{path} should end in {SUFFIX}, so that it can be opened again.")
    check_writable(path)


def write_archive(
    path: Path,
    kind: Kind,
    manifest: Mapping[str, Any],
    arrays: Mapping[str, Array],
    progress: ProgressCallback = ignore_progress,
) -> None:
    text = json.dumps({"application": "tdlab", "format": FORMAT, "kind": kind, **manifest})
    size = len(text) + sum(array.nbytes + 1024 for array in arrays.values())
    if size > limits.ARCHIVE_BYTES or len(text) > limits.TEXT_BYTES:
        advice = " Delete a branch first." if kind == "run" else ""
        raise InputError(f"this {kind} takes {size / 1e9:.1f} GB, too much to open again.{advice}")
    method = zipfile.ZIP_DEFLATED if size < COMPRESSED_BELOW else zipfile.ZIP_STORED
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", method, compresslevel=1) as archive:
        archive.writestr(MANIFEST, text)
        for name, array in arrays.items():
            progress()
            with archive.open(f"{name}.npy", "w") as member:
                npy.write(member, array)


class Archive:
    def __init__(self, path: Path, members: zipfile.ZipFile) -> None:
        self.path, self._members = path, members
        if sum(member.file_size for member in members.infolist()) > limits.ARCHIVE_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {limits.ARCHIVE_BYTES / 1e9:.0f} GB.")
        ours = MANIFEST in members.namelist() and members.getinfo(MANIFEST).file_size <= limits.TEXT_BYTES
        # Other methods unpack without a bound, whatever size they declare.
        ours &= all(member.compress_type in _METHODS for member in members.infolist())
        self.manifest: dict[str, Any] = json.loads(members.read(MANIFEST)) if ours else {}
        if not isinstance(self.manifest, dict) or self.manifest.get("application") != "tdlab":
            raise InputError(f"{path} is a zip archive, but not one that tdlab saved.")
        version = self.manifest.get("format")
        if type(version) is not int or version < 1:
            raise ValueError("its manifest has no format number")
        if version > FORMAT:
            raise InputError(
                f"{path} has format {version}, from a newer tdlab. This one reads up to {FORMAT}."
            )
        self.kind: str = self.manifest["kind"]
        if self.kind not in get_args(Kind):
            raise ValueError("it holds neither a run nor a study")
        stored = [name for name in members.namelist() if name.endswith(".npy")]
        self._readers: Members = {name.removesuffix(".npy"): partial(self._read, name) for name in stored}
        for migrate in MIGRATIONS[version - 1 :]:
            migrate(self.manifest, self._readers)

    def names(self, folder: str) -> list[str]:
        """The arrays directly or indirectly in a folder."""
        return [name[len(folder) + 1 :] for name in self._readers if name.startswith(f"{folder}/")]

    def array(self, name: str, like: Array | None = None) -> Array:
        """With `like`, it must have that array's type, and its shape too after the first axis."""
        if name not in self._readers:
            raise ValueError(f"{name} is missing")
        array = self._readers[name]()
        if like is not None and (
            array.dtype != like.dtype or array.shape[1:] != like.shape[1:] or not array.ndim
        ):
            raise ValueError(f"{name} has the wrong shape or type")
        return array

    def _read(self, member: str) -> Array:
        with self._members.open(member) as file:
            header = npy.read_header(file)
            if header.size * header.dtype.itemsize > self._members.getinfo(member).file_size:
                raise ValueError(f"{member.removesuffix('.npy')} is shorter than it says")
            return npy.read_values(file, header)


@contextmanager
def read_archive(path: Path, kind: Kind | None = None) -> Iterator[Archive]:
    """Whatever is missing or malformed while the caller reads is reported as damage to the file."""
    try:
        with opened(path, 2 * limits.ARCHIVE_BYTES) as file:
            if file.read(2) != b"PK":
                raise InputError(f"{path} is {'not a file that tdlab saved' if file.tell() else 'empty'}.")
            if not zipfile.is_zipfile(file):
                raise InputError(f"{path} is cut short: its end is missing. Copy or download it again.")
            archive = Archive(path, zipfile.ZipFile(file))
            if kind and archive.kind != kind:
                raise InputError(f"{path} holds a {archive.kind}, not a {kind}.")
            yield archive
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "form"
        raise InputError(f"{path} is damaged: its manifest has a wrong {place}.") from None
    except KeyError as error:
        raise InputError(f"{path} is damaged: {error} is missing.") from None
    except (*ZIP_FAULTS, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None


def kind_of(path: Path) -> str:
    with read_archive(path) as archive:
        return archive.kind
