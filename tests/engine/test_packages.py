import json
import sys

import pytest

from engine import packages
from engine.errors import InputError

INSTALLER = """
import json, sys
with open(sys.argv[1], "a") as calls:
    print(json.dumps(sys.argv[3:]), file=calls)
if sys.argv[2] in sys.argv[3:]:
    sys.exit("error: command 'g++' failed")
"""


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """A program in pip's place, which fails on one package. Returns what reads its calls."""

    def use(failing="nothing"):
        command = [sys.executable, "-c", INSTALLER, str(tmp_path / "calls"), failing]
        monkeypatch.setattr(packages, "_installer", lambda: command)
        return lambda: [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]

    return use


def test_box2d_is_built_after_its_tools_and_apart_from_other_packages(installer):
    calls = installer()
    packages.install(["Box2D", "--upgrade", "minigrid"])
    others, tools, build = calls()
    assert others == ["--", "--upgrade", "minigrid"]
    assert tools[1].startswith("swig") and build[:2] == ["--no-build-isolation", "--"]
    assert build[2].startswith("box2d-py")


def test_a_failed_build_names_the_compiler_and_keeps_the_installers_words(installer):
    installer(failing="--no-build-isolation")
    with pytest.raises(InputError, match=r"(?s)needs a C\+\+ compiler.*'g\+\+' failed"):
        packages.install(["box2d"])


def test_a_failure_before_the_build_does_not_blame_the_compiler(installer):
    installer(failing="setuptools")
    with pytest.raises(InputError, match=r"^swig.* could not be installed"):
        packages.install(["box2d"])
