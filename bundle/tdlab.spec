# PyInstaller's recipe. `bundle/build` runs it.
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path[:0] = SPECPATH, str(Path(SPECPATH).parent)
import contents
import packed_llvm
import shrink

LINUX = sys.platform == "linux"
ICON = str(contents.ROOT / "assets" / "icon.png")


def is_code(name):
    return not {"tests", "test", "__main__"}.intersection(name.split("."))


# Gymnasium imports an environment by the name in its registry.
modules = contents.our_modules() + collect_submodules("gymnasium", is_code, on_error="ignore")
for package in "collections", "concurrent", "importlib", "json", "logging", "unittest", "urllib", "xml":
    modules += collect_submodules(package, is_code)
gymnasium_files = collect_data_files("gymnasium", excludes=["envs/mujoco"])

found = Analysis(
    [str(Path(SPECPATH) / "start.py")],
    pathex=[SPECPATH, str(contents.ROOT)],
    hiddenimports=modules + contents.standard_modules(),
    datas=contents.assets() + contents.packed_av(Path(workpath)) + gymnasium_files + copy_metadata("tdlab"),
    excludes=contents.EXCLUDED,
    module_collection_mode=dict.fromkeys(contents.KERNELS, "py"),
)
binaries = [entry for entry in found.binaries if contents.is_used(entry[0])]
datas = [entry for entry in found.datas if contents.is_used(entry[0])]
if LINUX:
    binaries = shrink.without_orphans(binaries)
datas = shrink.without_broken_links(datas, binaries)
archive = PYZ(found.pure)


def program(name, console):
    icon = None if LINUX else ICON
    return EXE(archive, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


# Linux has no kinds of program, so a link does for the second. macOS starts the first of the list.
programs = [] if LINUX else [program("tdlab-window", console=False)]
folder = COLLECT(*programs, program("tdlab", console=True), binaries, datas, name="tdlab", upx=False)

built = Path(DISTPATH) / "tdlab"
contents.write_licences(built / "licences")
if LINUX:
    (built / "tdlab-window").symlink_to("tdlab")
    shrink.strip_symbols(built / "_internal")
    packed_llvm.pack(built / "_internal/llvmlite/binding")
contents.precompile(built / "tdlab", built / "_internal")
if sys.platform == "darwin":
    from cli.menu_entry.macos import DOCUMENTS, IDENTIFIER

    shown = {"CFBundleExecutable": "tdlab-window", "LSBackgroundOnly": False, "NSHighResolutionCapable": True}
    BUNDLE(
        folder,
        name="tdlab.app",
        icon=ICON,
        bundle_identifier=IDENTIFIER,
        version=version("tdlab"),
        info_plist=DOCUMENTS | shown,
    )
    resources = Path(DISTPATH) / "tdlab.app/Contents/Resources"
    contents.write_licences(resources / "licences")
    shutil.copytree(built / "_internal" / contents.COMPILED, resources / contents.COMPILED)
