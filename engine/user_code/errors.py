"""Says what went wrong in users' code, at their own file and line."""

import linecache
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.user_code.child.imports import is_users

Frames = Sequence[tuple[str, int]]  # files and lines, the innermost last
_MAIN_STACKS_END = re.compile(r'serving\.py", line \d+ in serve\s|\n  \.\.\.')  # a deep one ends in dots


class UserCodeError(InputError):
    """A user's code failed. The message shows their own line."""

    kinds: Sequence[str] = ()  # the names of the exception's classes, if it raised one


def frames_in(dumps: bytes) -> Frames:
    """The main thread's, in the last of faulthandler's dumps that was not cut short by the kill."""
    stacks = dumps.decode("ascii", "replace").split("(most recent call first):")
    stack = next((stack for stack in reversed(stacks) if _MAIN_STACKS_END.search(stack)), stacks[-1])
    stack = re.sub(r"\\(?:x([89a-f][0-9a-f])|u([0-9a-f]{4}))", lambda m: chr(int(m[1] or m[2], 16)), stack)
    return [(file, int(line)) for file, line in reversed(re.findall(r'File "(.*)", line (\d+) in', stack))]


def place_of(frames: Frames, folder: str, sources: Mapping[str, str]) -> str:
    """The innermost line of the user's own, ready to be followed by what happened. Empty if there is none."""
    for file, number in reversed(frames):
        if file in sources or is_users(file, folder):
            linecache.checkcache(file)
            lines = sources[file].split("\n") if file in sources else linecache.getlines(file)
            code = "".join(lines[number - 1 : number]).strip()
            return f"{Path(file).relative_to(folder).as_posix()}, line {number}:\n    {code}\n"
    return ""
