import importlib.util
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Examples that add code to tdlab have a test of their own, and .ci/check-install runs the installing ones.
ELSEWHERE = ("extending.md", "installing.md")
OPENS_AND_CLOSES = """
import sys
from gui import launch
from PyQt6.QtCore import QTimer
make_window = launch.make_window
def make_and_close(*arguments):
    window = make_window(*arguments)
    def close():
        if window.tabs.watch.runs.is_idle:
            print("opened", window.tabs.watch.notice.text or window.tabs.notice.text)
            window.close()
    window.timer = QTimer(interval=700, timeout=close)
    window.timer.start()
    return window
launch.make_window = make_and_close
from main import main
main()
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [words for line in lines if (words := shlex.split(line, comments=True))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) and p.name not in ELSEWHERE], ids=lambda p: p.name
)
def test_every_command_shown_works(page, tdlab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in [*blocks(page, "python"), *blocks(page, "toml")]:
        if named := re.match(r"# ([\w-]+\.\w+)\n", block):
            Path(named[1]).write_text(block, "utf-8")
    for program, *arguments in commands(page):
        if program not in ("tdlab", "./run"):  # a benchmark or a maintainer's script, too long to run here
            scripts = [word for word in (program, *arguments) if "/" in word and not word.startswith(".venv")]
            assert all((ROOT / script).exists() for script in scripts), scripts
        elif arguments[:1] and arguments[0] in COMMANDS:
            status, _, error = tdlab(*arguments)
            assert status == 0, (arguments, error)
        elif arguments != ["test-suite"]:
            script = [sys.executable, "-c", OPENS_AND_CLOSES, *arguments]
            assert subprocess.check_output(script, text=True, timeout=300).strip() == "opened"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_picture_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, section = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if section:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert section in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_settings_page_is_what_the_declarations_give():
    spec = importlib.util.spec_from_file_location("make_settings", ROOT / "docs/make_settings.py")
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    assert (ROOT / "docs/settings.md").read_text("utf-8") == script.page()
    assert "| `lambda` | number | `0.5`, or tuned |" in script.page()
