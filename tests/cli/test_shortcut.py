import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from PyQt6.QtCore import QFile

from cli.menu_entry import linux, macos
from cli.shortcut import launcher
from engine.errors import InputError

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a freedesktop.org system")
with_a_shell = pytest.mark.skipif(sys.platform == "win32", reason="needs /bin/sh")
DESKTOP_TOOLS = "gio", "desktop-file-validate", "update-mime-database", "update-desktop-database"
ODD_NAMES = ["plain", "two words", 'it\'s "$HOME" `x` \\ & (é)', "100% a=b"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "user"
    for name in "HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME":
        monkeypatch.setenv(name, str(folder))
    if sys.platform == "win32":
        monkeypatch.setattr("cli.menu_entry.windows.CLASSES", r"Software\tdlab-tests")
    return folder


def echoing_program(folder):
    folder.mkdir()
    program = folder / "tdlab-window"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    program.chmod(0o755)
    return str(program)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@on_linux
@pytest.mark.skipif(not all(map(shutil.which, DESKTOP_TOOLS)), reason="needs the desktop's own tools")
@pytest.mark.parametrize("name", ODD_NAMES)
def test_the_desktop_opens_a_saved_run_with_tdlab_wherever_both_lie(home, tmp_path, name):
    linux.add([echoing_program(tmp_path / name), name])
    saved = shutil.copy(Path(__file__).parents[1] / "stored/run-format-1.tdlab", tmp_path / f"{name}.tdlab")
    assert output_of("desktop-file-validate", home / "applications/tdlab.desktop") == ""
    assert output_of("gio", "open", saved).splitlines() == [name, str(saved)]


@on_linux
def test_removing_takes_away_all_that_adding_made(tdlab, home):
    assert tdlab("shortcut")[0] == 0
    assert {path.suffix for path in home.rglob("tdlab.*")} == {".desktop", ".xml", ".png", ".svg"}
    assert tdlab("shortcut", "--remove")[:2] == (0, "Removed tdlab from the menu.\n")
    assert not list(home.rglob("*tdlab*"))
    assert tdlab("shortcut", "--remove")[:2] == (0, "tdlab was not in the menu.\n")


@on_linux
def test_it_says_what_a_double_click_still_needs(tdlab, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "install shared-mime-info and desktop-file-utils" in tdlab("shortcut")[1]


def test_a_menu_that_cannot_be_written_gets_one_message(tdlab, home):
    home.write_text("a file, not a folder")
    status, _, err = tdlab("shortcut")
    assert (status, len(err.splitlines())) == (2, 1) and "cannot change the menu" in err


def test_a_checkout_that_was_never_installed_starts_by_its_main_file(tmp_path, monkeypatch):
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    assert Path(launcher()[1]).name == "main.py"
    assert "Usage: tdlab" in output_of(sys.executable, launcher()[1], "--help")


@with_a_shell
@pytest.mark.parametrize("name", ODD_NAMES)
def test_the_mac_application_starts_tdlab_and_has_its_icon(home, tmp_path, name):
    macos.add([echoing_program(tmp_path / name), name])
    contents = home / "Applications/tdlab.app/Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    assert output_of(contents / "MacOS" / info["CFBundleExecutable"]) == f"{name}\n"
    assert info["LSArchitecturePriority"][0] == "arm64"
    with Image.open(contents / "Resources" / f"{info['CFBundleIconFile']}.icns") as icon:
        assert icon.format == "ICNS"
    assert macos.remove() and not contents.parent.exists()


def test_a_mac_checkout_is_started_by_its_main_file(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert launcher()[1:] == [str(Path(__file__).absolute().parents[2] / "main.py")]


def test_a_mac_bundle_of_the_same_name_is_left_alone(home):
    info = home / "Applications/tdlab.app/Contents/Info.plist"
    info.parent.mkdir(parents=True)
    info.write_bytes(before := plistlib.dumps({"CFBundleIdentifier": macos.IDENTIFIER}))
    with pytest.raises(InputError, match="not a shortcut"):
        macos.add(["tdlab"])
    assert not macos.remove() and info.read_bytes() == before


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' shell")
def test_windows_gets_a_link_and_a_file_type_and_loses_them_again(home, tmp_path):
    import winreg

    from cli.menu_entry import windows

    program = tmp_path / "O'Neil $x é.exe"
    program.touch()
    windows.add([str(program), r"C:\my work\main.py"])
    link = home / "Microsoft/Windows/Start Menu/Programs/tdlab.lnk"
    assert Path(QFile.symLinkTarget(str(link))) == program
    assert r'"C:\my work\main.py"'.encode("utf-16-le") in link.read_bytes()
    assert next(home.rglob("tdlab.ico")).read_bytes().startswith(b"\0\0\1\0")
    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, windows.CLASSES) as classes:
        opening = winreg.QueryValue(classes, winreg.QueryValue(classes, ".tdlab") + r"\shell\open\command")
        assert opening == rf'"{program}" "C:\my work\main.py" "%1"'
        assert windows.remove() and not list(home.rglob("tdlab.*"))
        assert winreg.QueryInfoKey(classes)[0] == 0
    winreg.DeleteKey(winreg.HKEY_CURRENT_USER, windows.CLASSES)
