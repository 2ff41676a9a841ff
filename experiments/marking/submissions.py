"""The files that a class handed in, from files, folders and zips; and a scratch copy in which each runs."""

import os
import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from experiments.files.access import ZIP_FAULTS, opened
from experiments.scripts.source import SUFFIXES

MOST_FILES = 2000  # to be marked
ZIP_BYTES, ZIP_MEMBERS = 500_000_000, 50_000  # unpacked, of all zips together
UTF8_NAME = 0x800  # a flag of a zip's member
BESIDE_BYTES, BESIDE_FILES = 50_000_000, 1000  # that are copied along with a file
# All but a zip get a row that says so, or a student would be missing from the grade book.
ARCHIVES = ".zip", ".rar", ".7z", ".tar", ".tar.gz", ".tgz"
SKIPPED = {"__MACOSX", "__pycache__", "site-packages", "node_modules"}
# One student's file of such a name would stand in for the library in everybody else's imports.
LIBRARIES = {*sys.stdlib_module_names, "gym", "gymnasium", "numpy", "matplotlib", "pandas", "pygame", "torch"}


class Submission(NamedTuple):
    name: str  # for the grade book
    path: Path
    problem: str = ""  # why it cannot be run


def is_class(paths: Sequence[Path]) -> bool:
    """Whether these are to be marked as a class, and not opened or checked as one file."""
    return len(paths) > 1 or any(path.is_dir() or path.suffix.lower() == ".zip" for path in paths)


def _walk(folder: Path) -> Iterator[Path]:
    """A folder's own files come before those of its subfolders."""
    for root, folders, files in os.walk(folder):
        wanted = (name for name in folders if name not in SKIPPED and not name.startswith("."))
        folders[:] = sorted(name for name in wanted if not Path(root, name, "pyvenv.cfg").exists())
        yield from (Path(root, name) for name in sorted(files) if not name.startswith("."))


def _is_handed_in(name: str) -> bool:
    return name.lower().endswith((*SUFFIXES, *ARCHIVES)) and not name.endswith("__init__.py")


def _meant_name(member: zipfile.ZipInfo) -> str:
    """PowerShell divides folders by a backslash, and macOS writes UTF-8 without saying so."""
    name = member.filename.replace("\\", "/")
    with suppress(UnicodeError):
        name = name if member.flag_bits & UTF8_NAME else name.encode("cp437").decode()
    return name


class Submissions:
    """Zips are unpacked into a temporary folder, which lasts until `close`."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._unpacked = tempfile.TemporaryDirectory(prefix="tdlab-class-", ignore_cleanup_errors=True)
        self._bytes = self._members = 0
        self._lost: list[Submission] = []  # whose names this system cannot give a file
        try:
            self.files = self._gather(list(dict.fromkeys(paths)))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._unpacked.cleanup()

    def _gather(self, paths: Sequence[Path]) -> list[Submission]:
        found: list[Submission] = []
        names = Counter(path.name for path in paths)
        for path in paths:
            name = path.name if names[path.name] == 1 else path.as_posix()
            if len(paths) == 1 and is_class(paths):
                entries = self._within(path if path.is_dir() else self._unpack(path), "")
            else:
                entries = self._entries(path, name)
            found += islice(entries, MOST_FILES + 1 - len(found))
        found += self._lost
        if len(found) > MOST_FILES:
            raise InputError(f"that is past the limit of {MOST_FILES:,} files to mark at once.")
        if not found:
            raise InputError(f"there is no .py or .ipynb file in {', '.join(map(str, paths))}.")
        return found

    def _entries(self, path: Path, name: str, zips: bool = True) -> Iterator[Submission]:
        if path.is_dir():
            yield from self._within(path, f"{name}/")
        elif path.suffix.lower() == ".zip" and zips:
            try:
                yield from self._within(self._unpack(path), f"{name}/", zips=False)
            except InputError as error:
                yield Submission(name, path, str(error).replace(str(path), path.name))
        else:
            problem = "It is no .py or .ipynb file." * (path.suffix.lower() not in SUFFIXES)
            problem += " Unpack it first." * path.name.lower().endswith(ARCHIVES)
            yield Submission(name, path.absolute(), problem)

    def _within(self, folder: Path, prefix: str, zips: bool = True) -> Iterator[Submission]:
        """A course site's download has a zip for each student, so one more level of zips is opened."""
        for path in _walk(folder):
            if _is_handed_in(path.name):
                yield from self._entries(path, prefix + path.relative_to(folder).as_posix(), zips)

    def _unpack(self, path: Path) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._unpacked.name))
        try:
            with opened(path, ZIP_BYTES) as file, zipfile.ZipFile(file) as archive:
                members = archive.infolist()
                size, count = self._bytes + sum(m.file_size for m in members), self._members + len(members)
                if size > ZIP_BYTES or count > ZIP_MEMBERS:
                    limit = f"{ZIP_BYTES / 1e6:.0f} MB and {ZIP_MEMBERS:,} files"
                    raise InputError(f"{path} is past the limit of {limit}, unpacked.")
                self._bytes, self._members = size, count
                for member in members:
                    member.filename = _meant_name(member)
                    try:
                        archive.extract(member, folder)  # which keeps it within the folder, and makes no link
                    except OSError as error:
                        lost = f"{member.filename[:200]} cannot be unpacked: {error.strerror}."
                        self._lost += [Submission(member.filename, path, lost)] * _is_handed_in(
                            member.filename
                        )
        except InputError:
            raise
        except ZIP_FAULTS as error:
            raise InputError(f"{path} cannot be unpacked: {error}.") from None
        return folder


@contextmanager
def scratch_copy(file: Path) -> Iterator[Path]:
    """The file in a temporary folder, with those beside it that it may import or read."""
    with tempfile.TemporaryDirectory(prefix="tdlab-marking-", ignore_cleanup_errors=True) as scratch:
        folder, room = Path(scratch).resolve(), BESIDE_BYTES
        with opened(file) as original:
            (folder / file.name).write_bytes(original.read())
        beside = islice(_walk(file.parent), BESIDE_FILES)
        for path in sorted(beside, key=lambda path: path.suffix != ".py"):
            inner = path.relative_to(file.parent)
            is_library = inner.parts[0].removesuffix(".py") in LIBRARIES and path.suffix == ".py"
            with suppress(OSError):  # the script will say so, if it needs that file
                if path != file and not is_library and path.is_file() and path.stat().st_size <= room:
                    room -= path.stat().st_size
                    (folder / inner).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, folder / inner)
        yield folder / file.name
