"""What goes into the bundle, and what is left out to keep it small."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from importlib.metadata import distribution, distributions
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = "agents", "assets", "cli", "engine", "envs", "experiments", "gui", "playback"
# numba's cache, and ours around it, read these packages' source files.
KERNELS = "agents", "engine", "envs"
COMPILED = Path("engine/jit/compiled")  # where that cache looks first

# Of no use to a student's agent: other toolkits, installers, and modules that act when imported.
_UNWANTED_STANDARD = (
    "antigravity curses _curses _curses_panel dbm _dbm _gdbm distutils ensurepip idlelib lib2to3 nis "
    "pydoc_data readline test this tkinter _tkinter turtle turtledemo venv"
)
_UNWANTED_LIBRARIES = (
    "setuptools pkg_resources _distutils_hack PyInstaller numpy.f2py numpy.distutils numba.pycc "
    "numba.np.ufunc.tbbpool numba.np.ufunc.omppool PIL._avif PIL.AvifImagePlugin PIL.ImageTk PIL._imagingtk "
    "PIL._imagingcms PIL._webp pygame.mixer pygame.mixer_music pygame._sdl2.mixer "
    "pygame.sndarray pygame.midi pygame.pypm pyqtgraph.examples pyqtgraph.opengl PyQt6.QtNetwork"
)
EXCLUDED = [*_UNWANTED_STANDARD.split(), *_UNWANTED_LIBRARIES.split(), "av"]  # see `packed_av`

_UNUSED_FILES = re.compile(
    r"Qt6/translations/"
    r"|Qt6/plugins/(egldeviceintegrations|generic|networkinformation|tls)/"
    r"|Qt6/plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc)"
    r"|Qt6/plugins/imageformats/(lib)?q(pdf|tga|tiff|wbmp|webp)"
    r"|qtawesome/fonts/(?!materialdesignicons6-)"
    r"|Qt6(Network|Pdf)\.dll|libqgtk3|opengl32sw|pyqtgraph/icons/peegee/"
    # Every Linux desktop has these, and its graphics drivers and font settings need its own versions.
    r"|^lib(X11|dbus-1|fontconfig|freetype|gcc_s|glib-2\.0|gthread-2\.0|stdc\+\+)\.so"
    r"|\.pyi$"
)
_LICENCE_FILES = re.compile(r"(?i)/(licen[cs]e|copying|notice|lgpl|metadata$)[^/]*(?<!\.py)(?<!\.pyc)$")


def our_modules() -> list[str]:
    """All of them, since the registry and the commands import lazily."""
    files = [path.relative_to(ROOT) for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in files]


def assets() -> list[tuple[str, str]]:
    files = [path for path in (ROOT / "assets").rglob("*") if path.is_file()]
    wanted = [path for path in files if path.suffix not in (".py", ".pyc")]
    return [(str(path), str(path.parent.relative_to(ROOT))) for path in [*wanted, ROOT / "LICENSE"]]


def packed_av(scratch: Path) -> list[tuple[str, str]]:
    """PyAV as an archive of a quarter of its size, and the module that unpacks it."""
    av = distribution("av")
    packed = scratch / f"av-{av.version}-{sysconfig.get_platform()}-{sys.implementation.cache_tag}.tar.xz"
    with tarfile.open(packed, "w:xz", preset=3, dereference=True) as archive:
        for file in av.files or ():
            if ".." not in file.parts and file.suffix != ".pyc":
                archive.add(str(file.locate()), file.as_posix())
    return [(str(packed), "."), (str(ROOT / "bundle" / "stand_ins" / "av.py"), ".")]


def precompile(program: Path, internal: Path) -> None:
    """By the built program itself, since the cache is named after the sources as that sees them."""
    folder = internal / COMPILED
    subprocess.run([program, "compile"], env=os.environ | {"TDLAB_CACHE": str(folder.parent)}, check=True)
    for part in folder.iterdir():
        part.chmod(0o755)  # a temporary folder is for its owner alone


def write_licences(folder: Path) -> None:
    """Those of all that is installed, since the environment was made for this build."""
    folder.mkdir()
    shutil.copy(ROOT / "bundle" / "NOTICE.txt", folder)
    shutil.copy(ROOT / "LICENSE", folder / "tdlab.txt")
    python = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    shutil.copy(min(python.glob("LICENSE*.txt")), folder / "Python.txt")  # conda's is LICENSE_PYTHON.txt
    for library in distributions():
        (folder / library.name).mkdir(exist_ok=True)
        for file in library.files or ():
            if _LICENCE_FILES.search(file.as_posix()):
                shutil.copy(str(file.locate()), folder / library.name)


def standard_modules() -> list[str]:
    """A student's file may import any of them."""
    names = sys.stdlib_module_names.difference(EXCLUDED)
    return sorted(name for name in names if not name.startswith("_") and find_spec(name))


def is_used(destination: str) -> bool:
    return not _UNUSED_FILES.search(Path(destination).as_posix())
